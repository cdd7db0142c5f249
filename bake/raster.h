/* Triangles in a plane, as arrays of three points: barycentric coordinates, overlap tests and
 * conservative rasterisation on a unit grid. */
#ifndef BAKE_RASTER_H
#define BAKE_RASTER_H

#include "base/memory.h"
#include "base/sampling.h"

typedef struct point2 {
    double x, y;
} point2;

/* Twice the area of the triangle a b c, with a sign for its winding. */
static inline double doubled_area(point2 a, point2 b, point2 c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static inline double distance2d(point2 a, point2 b) {
    return sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y));
}

/* The barycentric coordinates of a point. The triangle must have an area. */
static inline vec3 barycentrics(const point2 *t, point2 p) {
    vec3 areas = {doubled_area(p, t[1], t[2]), doubled_area(t[0], p, t[2]),
                  doubled_area(t[0], t[1], p)};
    return vec_scale(areas, 1 / doubled_area(t[0], t[1], t[2]));
}

/* Point `index` of a golden-ratio lattice of `count` points in the unit square. */
static inline point2 lattice_point(size_t index, size_t count) {
    double turns = 0.5 + GOLDEN_TURN * (double)index;
    return (point2){((double)index + 0.5) / (double)count, turns - floor(turns)};
}

/* The point of a triangle that is nearest to `p`. */
point2 nearest_point(const point2 *t, point2 p);

/* Whether two triangles reach more than `tolerance` into each other. */
bool triangles_overlap(const point2 *a, const point2 *b, double tolerance);

/* The rows or columns from `first` to before `end`. */
typedef struct span {
    size_t first, end;
} span;

/* The rows, and the columns in one row, of the cells whose centres lie within `reach` of a triangle
 * along both axes. The grid has `count` rows or columns. */
span rows_reached(const point2 *t, double reach, size_t count);
span columns_reached(const point2 *t, size_t row, double reach, size_t count);

#endif
