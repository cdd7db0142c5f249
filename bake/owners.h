/* The face, and the point on it, that each texel stands for. */
#ifndef BAKE_OWNERS_H
#define BAKE_OWNERS_H

#include "bake/sheet.h"

/* Gives each texel of a picture of the atlas, `size` a side, the nearest face; or NONE if it lies
 * beyond the padding. */
lambert_status owners_find(const sheet *s, size_t size, uint32_t *owners, lambert_error *error);

/* A texel's centre in the sheet's own texels. */
static inline point2 texel_centre(const sheet *s, size_t size, size_t x, size_t y) {
    double step = (double)s->size / (double)size;
    return (point2){((double)x + 0.5) * step, ((double)y + 0.5) * step};
}

/* The blend of its triangle's corners at a point of a face; its middle, if it has no area. */
vec3 face_share(const face *f, point2 at);

/* The same at the point nearest to `at` that is clear of the edges, where a wall may stand. */
vec3 anchor_share(const face *f, point2 at);

#endif
