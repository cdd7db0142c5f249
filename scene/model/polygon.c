/* Ear clipping, in the plane of the two axes along which the polygon is widest. */
#include "base/sort.h"
#include "scene/model/builder.h"

#include <stdlib.h>

typedef struct polygon_corner {
    double x, y;
    uint32_t vertex;
    struct polygon_corner *previous, *next; /* NULL once it is cut off */
} polygon_corner;

/* Twice the area of the triangle; positive if it runs counter-clockwise. */
static double signed_area(const polygon_corner *a, const polygon_corner *b,
                          const polygon_corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const polygon_corner *a, const polygon_corner *b) {
    return a->x == b->x && a->y == b->y;
}

/* Lays the corners out as a ring that runs counter-clockwise, with x along its longer side. */
static void project(polygon_corner *corners, const vec3 *positions, const uint32_t *vertices,
                    size_t count) {
    vec3 first = positions[vertices[0]], normal = {0};
    box3 bounds = {first, first};
    for (size_t i = 1; i < count; i++) {
        normal = vec_add(normal, vec_cross(vec_sub(positions[vertices[i - 1]], first),
                                           vec_sub(positions[vertices[i]], first)));
        bounds = box_include(bounds, positions[vertices[i]]);
    }
    int axis = vec_main_axis(normal), x = (axis + 1) % 3, y = (axis + 2) % 3;
    bool swap = vec_axis(box_size(bounds), y) > vec_axis(box_size(bounds), x);
    double side = (vec_axis(normal, axis) < 0) != swap ? -1 : 1;
    for (size_t i = 0; i < count; i++)
        corners[i] = (polygon_corner){
            .x = vec_axis(positions[vertices[i]], swap ? y : x),
            .y = vec_axis(positions[vertices[i]], swap ? x : y) * side,
            .vertex = vertices[i],
            .previous = &corners[(i + count - 1) % count],
            .next = &corners[(i + 1) % count],
        };
}

static int by_x(const void *a, const void *b) {
    const polygon_corner *const *first = a, *const *second = b;
    return compare_doubles(&(*first)->x, &(*second)->x);
}

static size_t first_from(const triangulator *ears, double x) {
    size_t low = 0, high = ears->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ears->by_x[middle]->x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Whether a corner is an ear. A corner on the ear's edge blocks it too, as in a symmetric L. */
static bool is_ear(const triangulator *ears, const polygon_corner *b) {
    const polygon_corner *a = b->previous, *c = b->next;
    if (coincide(a, b) || coincide(b, c) || coincide(a, c))
        return true; /* a repeated corner, or the tip of a spike without width */
    if (signed_area(a, b, c) <= 0)
        return false;
    double left = lesser(a->x, lesser(b->x, c->x)), right = greater(a->x, greater(b->x, c->x));
    for (size_t i = first_from(ears, left); i < ears->count && ears->by_x[i]->x <= right; i++) {
        const polygon_corner *other = ears->by_x[i];
        if (other->next && signed_area(a, b, other) >= 0 && signed_area(b, c, other) >= 0 &&
            signed_area(c, a, other) >= 0 && !coincide(other, a) && !coincide(other, b) &&
            !coincide(other, c))
            return false;
    }
    return true;
}

/* The nearest ear in either direction, since clipping often makes a neighbour one; NULL if none. */
static polygon_corner *find_ear(const triangulator *ears, polygon_corner *start, size_t left) {
    polygon_corner *ahead = start, *behind = start->previous;
    for (size_t i = 0; i < left; i += 2, ahead = ahead->next, behind = behind->previous) {
        if (is_ear(ears, ahead))
            return ahead;
        if (is_ear(ears, behind))
            return behind;
    }
    return NULL;
}

/* Clips an ear, and returns where to search next. Skipping a corner avoids fans of long slivers. */
static polygon_corner *cut_off(polygon_corner *ear, model_triangle *triangle) {
    polygon_corner *previous = ear->previous, *next = ear->next;
    *triangle = (model_triangle){.vertex = {previous->vertex, ear->vertex, next->vertex}};
    previous->next = next;
    next->previous = previous;
    ear->previous = ear->next = NULL;
    return next->next;
}

lambert_status polygon_triangulate(triangulator *ears, const vec3 *positions,
                                   const uint32_t *vertices, size_t count,
                                   model_triangle *triangles, lambert_error *error) {
    if (count == 3) {
        *triangles = (model_triangle){.vertex = {vertices[0], vertices[1], vertices[2]}};
        return LAMBERT_OK;
    }
    TRY(RESERVE(ears->memory, ears->corners, count, error));
    TRY(RESERVE(ears->memory, ears->by_x, count, error));
    project(ears->corners, positions, vertices, count);
    ears->count = count;
    for (size_t i = 0; i < count; i++)
        ears->by_x[i] = &ears->corners[i];
    qsort(ears->by_x, count, sizeof *ears->by_x, by_x);

    /* A polygon without an ear is degenerate or crosses itself, so any triangulation will do. */
    bool has_ears = true;
    polygon_corner *corner = &ears->corners[1];
    for (size_t i = 0; i < count - 2; i++) {
        polygon_corner *ear = has_ears ? find_ear(ears, corner, count - i) : NULL;
        has_ears = ear != NULL;
        corner = cut_off(ear ? ear : corner, &triangles[i]);
    }
    return LAMBERT_OK;
}
