/* The texels of a sheet whose faces have their places, and what rays tell of their surroundings. */
#ifndef BAKE_LIGHT_TEXELS_H
#define BAKE_LIGHT_TEXELS_H

#include "bake/sheet.h"
#include "bake/types.h"
#include "sim/solution.h"

/* Texels that open ways join. No light is ever averaged between two of these. */
typedef struct pocket {
    uint count;
    bool enclosed; /* it sees mostly back sides, as the inside of a solid does */
    bool cramped;  /* it is too small to be a room */
    bool dark;     /* it is enclosed and has no light; known once the texels are lit */
} pocket;

typedef struct texel_map {
    lambert_solution *solution;
    workspace memory;
    size_t size, count, used; /* a side, in all, and those with a face */
    texel *texels;
    texel_survey *surveys;
    uint *pocket_of;
    pocket *pockets;
    device_buffer *device_faces, *device_texels;
} texel_map;

/* `map` starts with its solution, or as an earlier one. Its memory is to be released in any case.
 */
lambert_status texels_survey(const sheet *s, texel_map *map, lambert_error *error);

/* Appends the arguments that the kernels call TEXEL_ARGS. */
void launch_texels(device_launch *launch, const texel_map *map);

/* For each of the scene's triangles, the mesh's; NONE where that left it out. */
lambert_status find_facets(const lambert_solution *solution, uint **attributes, arena *memory,
                           lambert_error *error);

/* From a texel to its neighbour on the right (axis 0) or below (axis 1). */
static inline size_t texel_stride(const texel_map *map, int axis) {
    return axis ? map->size : 1;
}

static inline bool way_is_barred(uint way) {
    return way != WAY_OPEN && way != WAY_APART;
}

/* The rim of a cover parts the texels under it from the others. */
static inline bool way_is_open(const texel_map *map, size_t index, int axis) {
    const texel_survey *here = &map->surveys[index];
    return here->way[axis] == WAY_OPEN && here->covered == here[texel_stride(map, axis)].covered;
}

/* A room whose walls face outward is enclosed too, but has both light and space. */
static inline bool pocket_is_buried(const pocket *own) {
    return own->dark || (own->enclosed && own->cramped);
}

static inline const pocket *pocket_at(const texel_map *map, size_t index) {
    return &map->pockets[map->pocket_of[index]];
}

#endif
