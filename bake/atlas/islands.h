/* Joins a sheet's faces into islands. */
#ifndef BAKE_ATLAS_ISLANDS_H
#define BAKE_ATLAS_ISLANDS_H

#include "bake/sheet.h"

/* Faces join where they share a corner and are shaded alike there, while the island stays nearly
 * flat and hides no part of itself. `by_material` keeps the borders between colours sharp. */
lambert_status islands_grow(sheet *s, bool by_material, lambert_error *error);

/* Lays points flat, as seen from the side that an island's normal points to. */
typedef struct island_frame {
    vec3 origin, right, down;
} island_frame;

/* The frame in which one edge of a face runs to the right. */
island_frame frame_along(const sheet *s, const face *f, int edge, vec3 normal);

static inline point2 frame_place(const island_frame *frame, vec3 point) {
    vec3 offset = vec_sub(point, frame->origin);
    return (point2){vec_dot(offset, frame->right), vec_dot(offset, frame->down)};
}

#endif
