/* The texel-to-face map: faces are rasterised with padding, and the nearest face wins each texel.
 */
#ifndef BAKE_FACE_MAP_H
#define BAKE_FACE_MAP_H

#include "bake/lightmap_mesh.h"

/* For each texel of an image of the atlas, `size` a side, finds the nearest face, or NONE beyond
 * the padding. */
lambert_status face_map_build(const lightmap_mesh *lm, size_t size, uint32_t *face_of,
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
