/* Flat, convex polygons in double precision. */
#ifndef THERMAL_VIEWFACTORS_SHAPE_CONVEX_H
#define THERMAL_VIEWFACTORS_SHAPE_CONVEX_H

#include "base/vec.h"

enum { MOST_CORNERS = 16 };

typedef struct convex {
    int count;
    vec3 corner[MOST_CORNERS]; /* counter-clockwise from the front */
} convex;

/* The points p with normal . p <= offset. */
typedef struct half_space {
    vec3 normal;
    double offset;
} half_space;

static inline double height_over(half_space h, vec3 point) {
    return vec_dot(h.normal, point) - h.offset;
}

static inline half_space other_half(half_space h) {
    return (half_space){vec_scale(h.normal, -1), -h.offset};
}

static inline half_space inset(half_space h, double distance) {
    return (half_space){h.normal, h.offset - distance};
}

static inline vec3 convex_edge(const convex *c, int i) {
    return vec_sub(c->corner[i + 1 < c->count ? i + 1 : 0], c->corner[i]);
}

/* Along its normal, and as long as its area. */
vec3 convex_area_vector(const convex *c);

/* Twice its area over its perimeter: that of a strip, or half that of a square. */
double convex_width(const convex *c);

box3 convex_bounds(const convex *c);

/* The mean of its corners. */
vec3 convex_middle(const convex *c);

/* What lies behind it. */
half_space convex_plane(const convex *c);

/* What lies on its side of an edge, whatever the height along `normal`. */
half_space convex_border(const convex *c, int edge, vec3 normal);

/* Of its highest corner. */
double convex_height(const convex *c, half_space h);

/* Keeps the part that is inside, which has at most one more corner; or none, if nothing is. */
void convex_clip(convex *c, half_space h);

#endif
