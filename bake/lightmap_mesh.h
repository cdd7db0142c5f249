/* The lightmap mesh: the faces that a bake writes, grouped in UV islands in a square atlas. */
#ifndef BAKE_LIGHTMAP_MESH_H
#define BAKE_LIGHTMAP_MESH_H

#include "bake/raster.h"
#include "scene/scene.h"

/* One side of a scene's triangle, or a piece of a side. The corners run counter-clockwise. */
typedef struct face {
    uint32_t triangle;
    uint32_t island;
    bool back;
    vec3 bary[3];   /* of each corner in the scene's triangle */
    point2 uv[3];   /* in texels from the atlas's top left corner */
    double density; /* that its island is to have */
    uint32_t
        region; /* the same for coplanar faces that touch, even without a common corner; or NONE */
} face;

/* The densities of an island that only needs about the right light, and of one that gets a single
 * texel. */
#define LOW_DENSITY 0.125
#define LEAST_DENSITY 0x1p-12

/* A range of faces that is flattened in one piece, by projection along `normal`. */
typedef struct island {
    size_t first, count;
    vec3 normal;
    double density;  /* texels a metre, relative to the default */
    double offset_m; /* along `normal`, against z-fighting with coplanar faces in a viewer */
} island;

typedef struct lightmap_mesh {
    const lambert_scene *scene;
    arena *memory;
    size_t size; /* texels a side */
    size_t face_count, island_count;
    face *faces;
    island *islands;
} lightmap_mesh;

/* Adds a face for the front of each triangle that has an area. There are no islands yet. */
lambert_status lightmap_mesh_init(lightmap_mesh *lm, lambert_error *error);

/* Sorts the faces by island, and sets the islands' ranges. */
lambert_status lightmap_mesh_sort(lightmap_mesh *lm, lambert_error *error);

static inline vec3 interpolate(const vec3 corner[3], vec3 bary) {
    return vec_madd(vec_madd(vec_scale(corner[0], bary.x), corner[1], bary.y), corner[2], bary.z);
}

/* Interpolates a vertex attribute over a face's triangle. */
static inline vec3 interpolate_vertices(const lightmap_mesh *lm, const face *f, const vec3 *values,
                                        vec3 bary) {
    const uint32_t *v = lm->scene->triangles[f->triangle].vertex;
    return interpolate((vec3[]){values[v[0]], values[v[1]], values[v[2]]}, bary);
}

static inline vec3 face_corner(const lightmap_mesh *lm, const face *f, int corner) {
    return interpolate_vertices(lm, f, lm->scene->positions, f->bary[corner]);
}

static inline const scene_material *face_material(const lightmap_mesh *lm, const face *f) {
    return &lm->scene->materials[lm->scene->triangles[f->triangle].material];
}

static inline const scene_part *face_part(const lightmap_mesh *lm, const face *f) {
    return scene_part_of(lm->scene, f->triangle);
}

/* The other side of a face, without its place in the atlas. */
static inline face face_reversed(const face *f) {
    return (face){f->triangle,
                  f->island,
                  !f->back,
                  .bary = {f->bary[0], f->bary[2], f->bary[1]},
                  .density = f->density,
                  .region = f->region};
}

double face_area(const lightmap_mesh *lm, const face *f);

/* A face that is no wider than its rounding error has no area, and its normal is noise. */
bool face_has_area(const lightmap_mesh *lm, const face *f);

/* The geometric normal on the face's side of its triangle. */
vec3 face_normal(const lightmap_mesh *lm, const face *f);

/* The interpolated vertex normal, turned to the face's side. */
vec3 face_shading_normal(const lightmap_mesh *lm, const face *f, vec3 bary);

/* Splits the faces whose edges have another face's corner within them. The atlas stays the same. */
lambert_status junctions_remove(lightmap_mesh *lm, lambert_error *error);

/* ---- The texel-to-face map ---- */

/* For each texel of an image of the atlas, `size` a side, finds the nearest face, or NONE beyond
 * the padding. */
lambert_status face_map_build(const lightmap_mesh *lm, size_t size, uint32_t *face_of,
                              lambert_error *error);

/* Dilation fills the rings of texels that bilinear filtering of the third mipmap reads. */
enum { DILATED_RINGS = 12 };

/* Gives the texels without a face the value of the nearest that has one, so that mipmaps and
 * multisampling read no black. `values` has three floats a texel. */
lambert_status face_map_dilate(const uint32_t *face_of, size_t size, float *values, arena *scratch,
                               lambert_error *error);

/* The centre of a texel of an image of the atlas, `size` a side, in the units of a face's `uv`. */
static inline point2 texel_centre(const lightmap_mesh *lm, size_t size, size_t x, size_t y) {
    double step = (double)lm->size / (double)size;
    return (point2){((double)x + 0.5) * step, ((double)y + 0.5) * step};
}

/* The barycentric coordinates, in the scene's triangle, of a point of a face. A face without area
 * in the atlas gives its centroid. */
vec3 face_barycentrics(const face *f, point2 at);

/* As face_barycentrics, for the point nearest to `at` that is clear of the face's edges, where a
 * wall may stand. */
vec3 inset_barycentrics(const face *f, point2 at);

#endif
