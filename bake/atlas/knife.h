/* Rebuilds a sheet from pieces of its islands. */
#ifndef BAKE_ATLAS_KNIFE_H
#define BAKE_ATLAS_KNIFE_H

#include "bake/sheet.h"

typedef struct face_list {
    size_t count;
    face *faces;
} face_list;

/* The points p of the scene with normal . p = offset. A corner within `slack_m` is on it. */
typedef struct plane {
    vec3 normal;
    double offset, slack_m;
} plane;

/* Start from the first two members, and release `scratch` at the end. */
typedef struct knife {
    const sheet *whole;
    lambert_error *error;
    arena scratch;
    face_list faces;
    size_t island_count;
    island *islands;
} knife;

static inline face_list island_faces(const sheet *s, const island *own) {
    return (face_list){own->count, &s->faces[own->first]};
}

/* Gives what lies below the plane, and what lies on or above it. */
lambert_status knife_cut(knife *k, face_list part, plane blade, face_list halves[2]);

/* Makes an island of a part, unless that is empty. */
lambert_status knife_keep(knife *k, face_list part, island like);

/* The sheet of all that was kept. Its faces have no places yet. */
sheet knife_result(const knife *k);

#endif
