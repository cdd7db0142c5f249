#include "sim/transport/charts.h"

#include <string.h>

#include "base/sort.h"
#include "base/threads.h"

/* A chart's triangles are within 20 degrees of its seed. Either all are translucent or none is: a
 * diffuser may light a whole room, so its patches must hold its own light, on its own area. */
#define CHART_COSINE 0.94
/* A chart with more than this many times the area of its outline lies in layers, as the ramps of a
 * car park do. Such a chart is grown again with FLAT_COSINE. */
#define MAX_LAYERS 2.2
#define FLAT_COSINE 0.9999

typedef struct flood_fill {
    uint *first_adjacent, *adjacent; /* the triangles at each vertex */
    uint *reached_by;                /* by vertex: 1 + the last chart to reach the vertex */
    uint *frontier;                  /* vertices whose triangles are yet to be tried */
    bool *is_layered;                /* by triangle */
} flood_fill;

static lambert_status prepare_fill(const mesh *m, flood_fill *fill, arena *memory,
                                   lambert_error *error) {
    TRY(ALLOCATE(memory, fill->first_adjacent, m->vertex_count + 2, error));
    TRY(ALLOCATE_UNSET(memory, fill->adjacent, 3 * m->count, error));
    TRY(ALLOCATE(memory, fill->reached_by, m->vertex_count, error));
    TRY(ALLOCATE_UNSET(memory, fill->frontier, m->vertex_count, error));
    TRY(ALLOCATE(memory, fill->is_layered, m->count, error));
    for (size_t i = 0; i < 3 * m->count; i++)
        fill->first_adjacent[m->triangles[i / 3].vertex[i % 3] + 2]++;
    for (size_t v = 2; v < m->vertex_count + 2; v++)
        fill->first_adjacent[v] += fill->first_adjacent[v - 1];
    for (size_t i = 0; i < 3 * m->count; i++)
        fill->adjacent[fill->first_adjacent[m->triangles[i / 3].vertex[i % 3] + 1]++] =
            (uint)(i / 3);
    return LAMBERT_OK;
}

/* Adds a triangle to chart `index`, and its vertices to the frontier, whose length is returned. */
static size_t add_to_chart(mesh *m, flood_fill *fill, uint triangle, uint index, size_t length) {
    m->attributes[triangle].chart = index;
    for (int i = 0; i < 3; i++) {
        uint vertex = m->triangles[triangle].vertex[i];
        if (fill->reached_by[vertex] != index + 1)
            fill->frontier[length++] = vertex;
        fill->reached_by[vertex] = index + 1;
    }
    return length;
}

static void grow_chart(mesh *m, flood_fill *fill, uint seed, uint index) {
    vec3 normal = unpack(m->attributes[seed].normal);
    double cosine = fill->is_layered[seed] ? FLAT_COSINE : CHART_COSINE;
    for (size_t length = add_to_chart(m, fill, seed, index, 0); length > 0;) {
        uint vertex = fill->frontier[--length];
        for (uint i = fill->first_adjacent[vertex]; i < fill->first_adjacent[vertex + 1]; i++) {
            const triangle_attributes *f = &m->attributes[fill->adjacent[i]];
            if (f->chart == NONE && fabs(vec_dot(unpack(f->normal), normal)) > cosine &&
                mesh_is_translucent(m, fill->adjacent[i]) == mesh_is_translucent(m, seed))
                length = add_to_chart(m, fill, fill->adjacent[i], index, length);
        }
    }
}

/* An empty frame with the chart's normal, along one edge of its seed. */
static chart frame_along(const mesh *m, uint seed, int edge, xyz normal) {
    vec3 origin = mesh_corner(m, seed, edge);
    vec3 along = vec_sub(mesh_corner(m, seed, (edge + 1) % 3), origin);
    vec3 v = vec_unit(vec_cross(unpack(normal), along)), u = vec_cross(v, unpack(normal));
    return (chart){.origin = pack(origin), .u = pack(u), .v = pack(v), .normal = normal};
}

static void extend_frame(chart *frame, const mesh *m, size_t triangle) {
    box3 bounds = {unpack(frame->low), unpack(frame->high)};
    for (int i = 0; i < 3; i++)
        bounds = box_include(bounds, chart_coordinates(frame, mesh_corner(m, triangle, i)));
    frame->low = pack(bounds.min);
    frame->high = pack(bounds.max);
    frame->ray_offset = (float)greater(frame->ray_offset, m->attributes[triangle].ray_offset);
}

static double outline_area(const chart *frame) {
    return (double)(frame->high.x - frame->low.x) * (frame->high.y - frame->low.y);
}

/* Aligns a chart, whose normal and seed are set, with the seed's edge of the tightest outline, so a
 * turned rectangle gets whole cells. Its triangles are the first run of equal keys in `members`. */
static void fit_frame(const mesh *m, const keyed *members, const keyed *end, chart *frame,
                      chart_content *content) {
    chart candidates[3];
    for (int edge = 0; edge < 3; edge++)
        candidates[edge] = frame_along(m, content->seed, edge, frame->normal);
    for (const keyed *member = members; member < end && member->key == members->key; member++) {
        for (int edge = 0; edge < 3; edge++)
            extend_frame(&candidates[edge], m, member->value);
        content->triangles++;
        content->area_m2 += m->triangles[member->value].area_m2;
    }
    for (int edge = 0; edge < 3; edge++)
        if (edge == 0 || outline_area(&candidates[edge]) < outline_area(frame))
            *frame = candidates[edge];
}

/* Fits the frames of the charts whose triangle count is still 0. */
static lambert_status fit_frames(const mesh *m, chart_set *charts, lambert_error *error) {
    arena memory = {0};
    keyed *members;
    size_t count = 0;
    TRY(ALLOCATE_UNSET(&memory, members, m->count, error));
    for (size_t i = 0; i < m->count; i++)
        if (charts->contents[m->attributes[i].chart].triangles == 0)
            members[count++] = (keyed){m->attributes[i].chart, (uint)i};
    lambert_status status = sort_keyed(members, count, error);
    if (status == LAMBERT_OK) {
        IN_PARALLEL(3 * count)
        for (size_t i = 0; i < count; i++)
            if (i == 0 || members[i].key != members[i - 1].key)
                fit_frame(m, members + i, members + count, &charts->local_frames[members[i].key],
                          &charts->contents[members[i].key]);
    }
    arena_release(&memory);
    return status;
}

static lambert_status grow_all(mesh *m, flood_fill *fill, const keyed *seeds, chart_set *charts,
                               lambert_error *error) {
    charts->count = 0;
    memset(fill->reached_by, 0, m->vertex_count * sizeof *fill->reached_by);
    for (size_t i = 0; i < m->count; i++)
        m->attributes[i].chart = NONE;
    for (size_t i = 0; i < m->count; i++) {
        uint seed = seeds[i].value;
        if (m->attributes[seed].chart != NONE)
            continue;
        charts->local_frames[charts->count].normal = m->attributes[seed].normal;
        charts->contents[charts->count] = (chart_content){.seed = seed};
        grow_chart(m, fill, seed, (uint)charts->count++);
    }
    return fit_frames(m, charts, error);
}

static bool mark_layered(const mesh *m, const chart_set *charts, bool *is_layered) {
    bool any = false;
    for (size_t i = 0; i < m->count; i++) {
        uint c = m->attributes[i].chart;
        is_layered[i] =
            charts->contents[c].area_m2 > MAX_LAYERS * outline_area(&charts->local_frames[c]);
        any |= is_layered[i];
    }
    return any;
}

static lambert_status grow_largest_first(mesh *m, chart_set *charts, arena *memory,
                                         lambert_error *error) {
    flood_fill fill;
    keyed *by_area;
    TRY(prepare_fill(m, &fill, memory, error));
    TRY(ALLOCATE_UNSET(memory, by_area, m->count, error));
    for (size_t i = 0; i < m->count; i++) {
        uint32_t bits;
        memcpy(&bits, &m->triangles[i].area_m2, sizeof bits);
        /* Largest first, in classes about a fifth apart, each in the triangles' own order. */
        by_area[i] = (keyed){~bits >> 21, (uint)i};
    }
    TRY(sort_keyed(by_area, m->count, error));
    TRY(grow_all(m, &fill, by_area, charts, error));
    return mark_layered(m, charts, fill.is_layered) ? grow_all(m, &fill, by_area, charts, error)
                                                    : LAMBERT_OK;
}

lambert_status charts_grow(mesh *m, chart_set *charts, arena *memory, lambert_error *error) {
    TRY(ALLOCATE_UNSET(memory, charts->local_frames, m->count, error));
    TRY(ALLOCATE_UNSET(memory, charts->contents, m->count, error));
    arena scratch = {0};
    lambert_status status = grow_largest_first(m, charts, &scratch, error);
    arena_release(&scratch);
    return status;
}

/* A key that is equal for small charts that are to be joined, and unique for a large chart. */
static uint64_t joining_key(const chart *frame, size_t index, bool is_translucent, double size_m) {
    if (vec_largest(vec_sub(unpack(frame->high), unpack(frame->low))) >= size_m)
        return (uint64_t)index << 2 | 3;
    return morton_code(unpack(frame->origin), size_m) << 3 | (uint64_t)is_translucent << 2 |
           (uint64_t)vec_main_axis(unpack(frame->normal));
}

lambert_status charts_join_small(mesh *m, chart_set *charts, double size_m, arena *memory,
                                 lambert_error *error) {
    uint64_t *keys;
    uint *joined;
    TRY(ALLOCATE(memory, keys, charts->count, error));
    TRY(ALLOCATE(memory, joined, charts->count, error));
    IN_PARALLEL(charts->count)
    for (size_t c = 0; c < charts->count; c++)
        keys[c] = joining_key(&charts->local_frames[c], c,
                              mesh_is_translucent(m, charts->contents[c].seed), size_m);
    TRY(find_duplicates(keys, sizeof *keys, charts->count, joined, error));
    size_t count = 0;
    for (size_t c = 0; c < charts->count; c++) {
        if (joined[c] == c) {
            charts->local_frames[count] = charts->local_frames[c];
            charts->contents[count] = charts->contents[c];
            joined[c] = (uint)count++;
        } else {
            uint64_t axis = keys[c] & 3;
            joined[c] = joined[joined[c]];
            charts->local_frames[joined[c]].normal = (xyz){axis == 0, axis == 1, axis == 2};
            charts->contents[joined[c]] = (chart_content){.seed = charts->contents[joined[c]].seed};
        }
    }
    charts->count = count;
    IN_PARALLEL(m->count)
    for (size_t i = 0; i < m->count; i++)
        m->attributes[i].chart = joined[m->attributes[i].chart];
    return fit_frames(m, charts, error);
}
