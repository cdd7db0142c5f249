/* Triangles in a plane, each three points, and the cells of a unit grid that they reach. */
#ifndef BAKE_FLAT_H
#define BAKE_FLAT_H

#include "base/memory.h"
#include "base/vec.h"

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

/* The blend of the corners that gives a point. The triangle must have an area. */
static inline vec3 shares_of(const point2 *t, point2 p) {
    vec3 areas = {doubled_area(p, t[1], t[2]), doubled_area(t[0], p, t[2]),
                  doubled_area(t[0], t[1], p)};
    return vec_scale(areas, 1 / doubled_area(t[0], t[1], t[2]));
}

/* Point `index` of `count` that are spread evenly over the unit square, by the golden ratio. */
static inline point2 even_point(size_t index, size_t count) {
    double turns = 0.5 + 0.6180339887 * (double)index;
    return (point2){((double)index + 0.5) / (double)count, turns - floor(turns)};
}

/* The point of a triangle that is nearest to `p`. */
point2 nearest_point(const point2 *t, point2 p);

/* Whether two triangles reach more than `slack` into each other. */
bool triangles_overlap(const point2 *a, const point2 *b, double slack);

/* From `first` to before `end`. */
typedef struct run {
    size_t first, end;
} run;

/* The rows, and the columns in one row, of the cells whose centres lie within `reach` of a
 * triangle along both axes. There are `count` of them in all. */
run rows_reached(const point2 *t, double reach, size_t count);
run columns_reached(const point2 *t, size_t row, double reach, size_t count);

#endif
