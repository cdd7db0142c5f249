/* The texels of a packed atlas: their points on the surface, their adjacency, and the connected
 * components that walls divide them into. */
#ifndef BAKE_LIGHT_TEXELS_H
#define BAKE_LIGHT_TEXELS_H

#include "bake/lightmap_mesh.h"
#include "bake/types.h"
#include "sim/receivers/gather.h"

/* A connected component of texels. Light is never averaged between two components. */
typedef struct component {
    uint count;
    bool enclosed;  /* sees mostly back faces, as the inside of a solid does */
    bool narrow;    /* too small to be a room */
    bool has_backs; /* sees some back faces, as where two solids overlap */
    bool dark;      /* unlit, and enclosed or narrow with backs; known once the texels are lit */
} component;

typedef struct texel_map {
    const world *world;
    workspace memory;
    size_t size, count, used; /* texels: a side, in all, and with a face */
    size_t tiles_across;
    float *steps_m; /* by face: the longer side of its texels */
    texel *texels;
    uint *is_open; /* by tile */
    texel_info *info;
    uint *component_of;
    size_t component_count;
    component *components;
    device_buffer *device_faces, *device_texels, *device_open;
} texel_map;

/* Builds or rebuilds a map. The caller releases the map's memory, even on failure. */
lambert_status texel_map_build(job *j, const world *w, const lightmap_mesh *lm, texel_map *map);

/* Appends the arguments that the kernels call TEXEL_ARGS. */
void launch_texels(device_launch *launch, const texel_map *map);

/* Maps each of the scene's triangles to the solver's mesh, or to NONE if the mesh omits it. */
lambert_status find_mesh_triangles(const world *w, uint **mesh_triangles, arena *memory,
                                   lambert_error *error);

/* The step in index from a texel to its neighbour on the right (axis 0) or below (axis 1). */
static inline size_t texel_stride(const texel_map *map, int axis) {
    return axis ? map->size : 1;
}

static inline size_t tile_count(const texel_map *map) {
    return map->tiles_across * map->tiles_across;
}

/* m: the longer side of a texel; 0 without a face, or if that has no area in the atlas. */
static inline float texel_step(const texel_map *map, size_t index) {
    return map->texels[index].face == NONE ? 0 : map->steps_m[map->texels[index].face];
}

static inline bool is_blocked(uint adjacency) {
    return adjacency != ADJACENCY_OPEN && adjacency != ADJACENCY_NONE;
}

/* Whether a texel is connected to the next along an axis. A covered texel is never connected to an
 * uncovered one. */
static inline bool is_connected(const texel_map *map, size_t index, int axis) {
    const texel_info *here = &map->info[index];
    return here->adjacency[axis] == ADJACENCY_OPEN &&
           here->covered == here[texel_stride(map, axis)].covered;
}

/* Whether a component is inside a solid. A room whose walls face outward is enclosed too, but has
 * both light and space. */
static inline bool is_inside_solid(const component *own) {
    return own->dark || (own->enclosed && own->narrow);
}

static inline const component *component_at(const texel_map *map, size_t index) {
    return &map->components[map->component_of[index]];
}

#endif
