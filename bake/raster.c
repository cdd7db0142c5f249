#include "bake/raster.h"

static point2 nearest_on_edge(point2 a, point2 b, point2 p) {
    double x = b.x - a.x, y = b.y - a.y;
    double along = clamp(((p.x - a.x) * x + (p.y - a.y) * y) / (x * x + y * y + 1e-300), 0, 1);
    return (point2){a.x + along * x, a.y + along * y};
}

point2 nearest_point(const point2 *t, point2 p) {
    vec3 bary = barycentrics(t, p);
    if (bary.x >= 0 && bary.y >= 0 && bary.z >= 0)
        return p;
    point2 nearest = t[0];
    double least = HUGE_VAL;
    for (int i = 0; i < 3; i++) {
        point2 q = nearest_on_edge(t[i], t[(i + 1) % 3], p);
        double square = (q.x - p.x) * (q.x - p.x) + (q.y - p.y) * (q.y - p.y);
        nearest = square < least ? q : nearest;
        least = lesser(square, least);
    }
    return nearest;
}

/* Whether an edge of `a` is a separating axis, with all of `b` beyond it. */
static bool separates(const point2 *a, const point2 *b, double tolerance) {
    double inward = doubled_area(a[0], a[1], a[2]) < 0 ? -1 : 1;
    for (int i = 0; i < 3; i++) {
        point2 from = a[i], to = a[(i + 1) % 3];
        double deepest = -HUGE_VAL;
        for (int k = 0; k < 3; k++)
            deepest = greater(deepest, inward * doubled_area(from, to, b[k]));
        if (deepest <= tolerance * distance2d(from, to))
            return true;
    }
    return false;
}

bool triangles_overlap(const point2 *a, const point2 *b, double tolerance) {
    return !separates(a, b, tolerance) && !separates(b, a, tolerance);
}

static span centres_between(double low, double high, size_t count) {
    return (span){(size_t)clamp(ceil(low - 0.5), 0, (double)count),
                  (size_t)clamp(floor(high + 0.5), 0, (double)count)};
}

span rows_reached(const point2 *t, double reach, size_t count) {
    return centres_between(lesser(t[0].y, lesser(t[1].y, t[2].y)) - reach,
                           greater(t[0].y, greater(t[1].y, t[2].y)) + reach, count);
}

span columns_reached(const point2 *t, size_t row, double reach, size_t count) {
    double top = (double)row + 0.5 - reach, bottom = top + 2 * reach;
    double left = HUGE_VAL, right = -HUGE_VAL;
    for (int i = 0; i < 3; i++) {
        point2 a = t[i], b = t[(i + 1) % 3];
        if (greater(a.y, b.y) < top || lesser(a.y, b.y) > bottom)
            continue;
        double slope = a.y == b.y ? 0 : (b.x - a.x) / (b.y - a.y);
        double from = a.x + slope * (clamp(a.y, top, bottom) - a.y);
        double to = b.x + slope * (clamp(b.y, top, bottom) - b.y);
        left = lesser(left, lesser(from, to));
        right = greater(right, greater(from, to));
    }
    return centres_between(left - reach, right + reach, count);
}
