/* A trapezoidal decomposition. A line sweeps up the region, and stops at every corner and crossing
 * of edges. Between two stops the edges keep their order, and a trapezoid grows for as long as the
 * same two edges bound it. */
#include "scene/model/region.h"

#include "base/sort.h"

/* Of a region's size: enough for coordinates with six decimals. */
#define RELATIVE_TOLERANCE 1e-6

/* The most edges that a sweep may meet, summed over its strips. */
enum { MAX_SWEEP_STEPS = 20000000 };

typedef struct region_corner {
    vec3 position;
    double x, y;           /* in the region's plane */
    size_t previous, next; /* in its ring */
    size_t shape;          /* 0 for the polygon, else its cutout's number */
} region_corner;

typedef struct segment {
    const region_corner *low, *high;
} segment;

typedef struct region_edge {
    double x; /* half way up the strip; first, for compare_doubles */
    segment own;
    segment right; /* of the trapezoid that this edge is the left side of; zero if there is none */
    double bottom; /* of that trapezoid */
} region_edge;

/* ---- Rings ---- */

lambert_status region_add_corner(region *r, vec3 position) {
    const model_source *source = r->builder->source;
    if (!(vec_length(position) <= 1e30))
        return FAIL_IN(source, "a vertex has a coordinate that is NaN or huge");
    size_t at = r->corner_count;
    if (at > r->ring_start && same_vec(r->corners[at - 1].position, position))
        return LAMBERT_OK;
    return APPEND(
        source->memory, r->corners, r->corner_count, source->error,
        (region_corner){position, .previous = at - 1, .next = at + 1, .shape = r->cutout_count});
}

void region_end_ring(region *r) {
    size_t first = r->ring_start;
    if (r->corner_count > first &&
        same_vec(r->corners[first].position, r->corners[r->corner_count - 1].position))
        r->corner_count--;
    if (r->corner_count < first + 3) {
        r->corner_count = first;
        return;
    }
    r->corners[first].previous = r->corner_count - 1;
    r->corners[r->corner_count - 1].next = first;
    r->ring_start = r->corner_count;
}

vec3 region_area_vector(const region *r) {
    vec3 doubled = {0};
    for (size_t i = 1; r->corner_count > 0 && r->corners[i].next != 0; i++) {
        vec3 first = r->corners[0].position;
        doubled = vec_add(doubled, vec_cross(vec_sub(r->corners[i].position, first),
                                             vec_sub(r->corners[i + 1].position, first)));
    }
    return vec_scale(doubled, 0.5);
}

/* ---- The plane ---- */

static int by_y_then_x(const void *first, const void *second) {
    const region_corner *a = *(region_corner *const *)first, *b = *(region_corner *const *)second;
    return a->y != b->y ? compare_doubles(&a->y, &b->y) : compare_doubles(&a->x, &b->x);
}

/* Lays the corners into the plane, with x along the longest edge so that a rectangular building
 * needs few stops. Corners of nearly the same y are given the same. */
static void project(region *r, vec3 normal) {
    vec3 longest = {0};
    for (const region_corner *c = r->corners; c < r->corners + r->corner_count; c++) {
        vec3 edge = perpendicular_part(vec_sub(r->corners[c->next].position, c->position), normal);
        if (c->shape == 0 && vec_dot(edge, edge) > vec_dot(longest, longest))
            longest = edge;
    }
    r->tolerance = RELATIVE_TOLERANCE * vec_length(longest);
    vec3 x_axis = vec_unit(longest), y_axis = vec_cross(normal, x_axis);
    for (size_t i = 0; i < r->corner_count; i++) {
        region_corner *c = r->by_y[i] = &r->corners[i];
        c->x = vec_dot(vec_sub(c->position, r->corners[0].position), x_axis);
        c->y = vec_dot(vec_sub(c->position, r->corners[0].position), y_axis);
    }
    qsort(r->by_y, r->corner_count, sizeof *r->by_y, by_y_then_x);
    for (size_t i = 1; i < r->corner_count; i++)
        if (r->by_y[i]->y - r->by_y[i - 1]->y <= r->tolerance)
            r->by_y[i]->y = r->by_y[i - 1]->y;
}

/* Whether there is one ring, and it has no corner twice, as it would at a seam to a hole. */
static bool is_simple(const region *r) {
    for (size_t i = 1; i < r->corner_count; i++)
        if (same_vec(r->by_y[i]->position, r->by_y[i - 1]->position))
            return false;
    return r->corners[0].previous == r->corner_count - 1;
}

static double fraction_at(segment s, double y) {
    return (y - s.low->y) / (s.high->y - s.low->y);
}

static double x_at(segment s, double y) {
    return s.low->x + fraction_at(s, y) * (s.high->x - s.low->x);
}

/* Gives a segment's ends exactly, so that neighbouring faces meet there. */
static vec3 position_at(segment s, double y) {
    vec3 low = s.low->position, high = s.high->position;
    return y == s.high->y ? high : vec_madd(low, vec_sub(high, low), fraction_at(s, y));
}

/* ---- The sweep ---- */

/* Makes `right` the other side of the trapezoid beside an edge, from `y` on. */
static lambert_status set_right_side(const region *r, region_edge *edge, segment right, double y) {
    region_edge old = *edge;
    if (right.low == old.right.low && right.high == old.right.high)
        return LAMBERT_OK;
    edge->right = right;
    edge->bottom = y;
    if (!old.right.low)
        return LAMBERT_OK;
    const vec3 corners[] = {position_at(old.own, old.bottom), position_at(old.right, old.bottom),
                            position_at(old.right, y), position_at(old.own, y)};
    double bottom_width = x_at(old.right, old.bottom) - x_at(old.own, old.bottom);
    double top_width = x_at(old.right, y) - x_at(old.own, y);
    size_t tip = bottom_width <= r->tolerance ? 1 : top_width <= r->tolerance ? 2 : SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        if (i != tip)
            TRY(model_add_corner(r->builder, &(face_corner){i, .position = &corners[i]}));
    return model_end_face(r->builder);
}

static lambert_status drop_edges_below(region *r, double y) {
    size_t kept = 0;
    for (region_edge *edge = r->edges; edge < r->edges + r->edge_count; edge++)
        if (edge->own.high->y > y)
            r->edges[kept++] = *edge;
        else
            TRY(set_right_side(r, edge, (segment){0}, y));
    r->edge_count = kept;
    return LAMBERT_OK;
}

static void add_edges_from(region *r, const region_corner *corner) {
    const region_corner *ends[] = {&r->corners[corner->previous], &r->corners[corner->next]};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (ends[i]->y > corner->y)
            r->edges[r->edge_count++] = (region_edge){.own = {corner, ends[i]}};
}

/* Sorts the edges across a strip, and gives the lowest y at which neighbours cross, or `top`. */
static double sort_edges(region *r, double bottom, double top) {
    for (size_t i = 0; i < r->edge_count; i++)
        r->edges[i].x = x_at(r->edges[i].own, (bottom + top) / 2);
    qsort(r->edges, r->edge_count, sizeof *r->edges, compare_doubles);
    double lowest = top;
    for (size_t i = 1; i < r->edge_count; i++) {
        segment left = r->edges[i - 1].own, right = r->edges[i].own;
        double below = x_at(right, bottom) - x_at(left, bottom);
        double above = x_at(right, top) - x_at(left, top);
        if (lesser(below, above) >= -r->tolerance)
            continue;
        double y = bottom + (top - bottom) * below / (below - above);
        if (y > bottom + r->tolerance && y < top - r->tolerance)
            lowest = lesser(lowest, y);
    }
    return lowest;
}

/* Pairs the sorted edges at which the region begins and ends. Edges that coincide are crossed at
 * once, so a seam divides nothing. */
static lambert_status pair_edges(region *r, double bottom) {
    region_edge *left = NULL, *end = r->edges + r->edge_count;
    size_t cutouts = 0;
    for (region_edge *edge = r->edges; edge < end; edge++) {
        size_t shape = edge->own.low->shape;
        r->is_within[shape] = !r->is_within[shape];
        if (shape > 0)
            cutouts = r->is_within[shape] ? cutouts + 1 : cutouts - 1;
        bool is_inside = edge + 1 < end && edge[1].x - edge->x <= r->tolerance
                             ? left != NULL
                             : r->is_within[0] && cutouts == 0;
        if (is_inside && !left) {
            left = edge;
            continue;
        }
        TRY(set_right_side(r, edge, (segment){0}, bottom));
        if (left && !is_inside) {
            TRY(set_right_side(r, left, edge->own, bottom));
            left = NULL;
        }
    }
    return LAMBERT_OK;
}

static lambert_status sweep(region *r, const char *name) {
    const model_source *source = r->builder->source;
    TRY(RESERVE(source->memory, r->edges, r->corner_count, source->error));
    TRY(RESERVE(source->memory, r->is_within, r->cutout_count + 1, source->error));
    memset(r->is_within, 0, (r->cutout_count + 1) * sizeof *r->is_within);
    size_t next = 0, steps = 0;
    for (double bottom = r->by_y[0]->y;;) {
        TRY(drop_edges_below(r, bottom));
        while (next < r->corner_count && r->by_y[next]->y == bottom)
            add_edges_from(r, r->by_y[next++]);
        if (next == r->corner_count)
            return LAMBERT_OK;
        double top, stop = r->by_y[next]->y;
        do {
            if ((steps += r->edge_count) > MAX_SWEEP_STEPS)
                return FAIL_IN(source, "the face \"%.100s\" has too intricate an outline; split it",
                               name);
            top = stop;
        } while ((stop = sort_edges(r, bottom, top)) < top);
        TRY(pair_edges(r, bottom));
        bottom = top;
    }
}

static lambert_status add_simple_polygon(const region *r, bool is_reversed) {
    for (size_t i = 0; i < r->corner_count; i++) {
        const region_corner *corner = &r->corners[is_reversed ? r->corner_count - 1 - i : i];
        TRY(model_add_corner(r->builder, &(face_corner){i, .position = &corner->position}));
    }
    return model_end_face(r->builder);
}

lambert_status region_fill(region *r, vec3 front, const char *name) {
    const model_source *source = r->builder->source;
    vec3 normal = vec_unit(region_area_vector(r));
    if (vec_length(normal) > 0) {
        bool is_reversed = vec_dot(normal, front) < 0;
        TRY(RESERVE(source->memory, r->by_y, r->corner_count, source->error));
        project(r, vec_scale(normal, is_reversed ? -1 : 1));
        TRY(is_simple(r) && r->corners->shape == 0 ? add_simple_polygon(r, is_reversed)
                                                   : sweep(r, name));
    }
    r->corner_count = r->ring_start = r->cutout_count = 0;
    return LAMBERT_OK;
}
