/* Flat, convex polygons in double precision, and Sutherland-Hodgman clipping by half-spaces. */
#ifndef BASE_CONVEX_H
#define BASE_CONVEX_H

#include <stddef.h>

#include "base/vec.h"

enum { MAX_CORNERS = 16 };

typedef struct convex {
    int count;
    vec3 corner[MAX_CORNERS]; /* counter-clockwise from the front */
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

/* A polygon's normal times its area. */
vec3 area_vector_of(const vec3 *corners, size_t count);

static inline vec3 convex_area_vector(const convex *c) {
    return area_vector_of(c->corner, (size_t)c->count);
}

/* Twice the area over the perimeter: the width of a strip, or half the side of a square. */
double convex_width(const convex *c);

box3 convex_bounds(const convex *c);

/* The mean of the corners. */
vec3 convex_centre(const convex *c);

/* The half-space behind the polygon. */
half_space convex_plane(const convex *c);

/* The half-space on the polygon's side of an edge, bounded by a plane parallel to `normal`. */
half_space convex_border(const convex *c, int edge, vec3 normal);

/* The height of the highest corner over the half-space's boundary. */
double convex_height(const convex *c, half_space h);

/* Clips to a half-space, which adds at most one corner. An empty result has a count of 0. */
void convex_clip(convex *c, half_space h);

/* Clips a polygon of any size to where a linear function, given by its `heights` at the corners, is
 * at most 0. Returns the number of corners in `kept`, which needs room for 2 * count: a rounded
 * sliver may cross zero more than twice. */
size_t clip_by_heights(const vec3 *corners, const double *heights, size_t count, vec3 *kept);

#endif
