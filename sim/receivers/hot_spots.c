#include "sim/receivers/hot_spots.h"

#include "base/sampling.h"
#include "sim/receivers/pilot_photons.h"

/* The spans between neighbouring photons are hot where a run of RUN_PHOTONS is HOT_DENSITY times as
 * dense as on its whole surface. */
enum { RUN_PHOTONS = 16, HOT_DENSITY = 16 };

enum { CURVE_BITS = 24 };

/* ---- The curve ---- */

static double curve_position(const triangle_groups *groups, const mesh *m, size_t group,
                             group_point point) {
    double largest = (1 << CURVE_BITS) - 1;
    uint64_t u = (uint64_t)clamp(ldexp(point.u, CURVE_BITS), 0, largest), code = 0;
    uint64_t v = (uint64_t)clamp(ldexp(point.v, CURVE_BITS), 0, largest);
    for (int bit = 0; bit < CURVE_BITS; bit++)
        code |= ((u >> bit & 1) << 1 | (v >> bit & 1)) << 2 * bit;
    double area_m2 = m->triangles[groups->members[point.member].value].area_m2;
    return (groups->cumulative_area_m2[point.member] -
            area_m2 * ldexp((double)code, -2 * CURVE_BITS)) /
           groups->surfaces[group].area_m2;
}

static group_point curve_point(const triangle_groups *groups, const mesh *m, size_t group,
                               double position) {
    group_point point = group_point_at(groups, m, group, position, 0);
    uint64_t code = (uint64_t)ldexp(lesser(point.u, 1 - 0x1p-48), 2 * CURVE_BITS), u = 0, v = 0;
    for (int bit = 0; bit < CURVE_BITS; bit++) {
        u |= (code >> (2 * bit + 1) & 1) << bit;
        v |= (code >> 2 * bit & 1) << bit;
    }
    return (group_point){point.member, ldexp((double)u + 0.5, -CURVE_BITS),
                         ldexp((double)v + 0.5, -CURVE_BITS)};
}

bool is_in_hot_spot(hot_spots spots, const triangle_groups *groups, const mesh *m, size_t group,
                    group_point point) {
    if (spots.count == 0)
        return false;
    double position = curve_position(groups, m, group, point);
    const curve_span *span = spots.spans;
    for (size_t count = spots.count; count > 1; count -= count / 2)
        if (span[count / 2].from <= position)
            span += count / 2;
    return span->from <= position && position < span->to;
}

group_point draw_in_hot_spots(hot_spots spots, const triangle_groups *groups, const mesh *m,
                              size_t group, double u, double *weight) {
    double scaled = u * (double)spots.count;
    curve_span span = spots.spans[(size_t)scaled];
    *weight = (span.to - span.from) * (double)spots.count;
    return curve_point(groups, m, group,
                       span.from + (span.to - span.from) * (scaled - floor(scaled)));
}

/* ---- Photons on the curve ---- */

typedef struct photon_map {
    job *job;
    const world *world;
    const triangle_groups *groups;
    uint64_t random;

    uint *member_of, *group_of; /* by triangle */
    size_t hit_count;
    keyed *hits; /* a key is a position on the curve, times 2^53; a value is a group's side */
} photon_map;

/* Records a point on a side, unless it lies beside the triangle. This inverts mesh_point_on. */
static lambert_status add_hit(photon_map *p, uint side, vec3 position) {
    const mesh *m = &p->world->geometry->mesh;
    uint triangle = side / 2, group = p->group_of[triangle];
    vec3 corner = mesh_corner(m, triangle, 0), offset = vec_sub(position, corner);
    vec3 a = vec_sub(mesh_corner(m, triangle, 1), corner);
    vec3 b = vec_sub(mesh_corner(m, triangle, 2), corner), normal = vec_cross(a, b);
    double along_a = vec_dot(vec_cross(offset, b), normal) / vec_dot(normal, normal);
    double along_b = vec_dot(vec_cross(a, offset), normal) / vec_dot(normal, normal);
    double root = along_a + along_b;
    if (!(along_a > 0 && along_b > 0 && root < 1))
        return LAMBERT_OK;
    group_point point = {p->member_of[triangle], root * root, along_b / root};
    double at = clamp(curve_position(p->groups, m, group, point), 0, 1);
    return APPEND(&p->job->scratch.host, p->hits, p->hit_count, p->job->error,
                  (keyed){(uint64_t)ldexp(at, 53), 2 * group + (side & 1)});
}

/* Each hit gets a copy, scattered by up to a few widths of its beam. The hot spots then reach past
 * a beam's edge, and leave no sliver of it to the evenly spread points. */
static lambert_status add_hit_and_copy(photon_map *p, const photon_hit *hit) {
    uint side = hit->at.point.side;
    vec3 position = unpack(hit->at.point.position);
    vec3 normal = mesh_side_normal(&p->world->geometry->mesh, side);
    double distance_m = hit->width_m * exp2(2 - 7 * next_random(&p->random));
    TRY(add_hit(p, side, position));
    return add_hit(p, side, vec_madd(position, draw_on_cone(normal, 0, &p->random), distance_m));
}

static lambert_status map_photons(photon_map *p) {
    arena *scratch = &p->job->scratch.host;
    size_t triangles = p->world->geometry->mesh.count;
    TRY(ALLOCATE(scratch, p->member_of, triangles, p->job->error));
    TRY(ALLOCATE(scratch, p->group_of, triangles, p->job->error));
    for (uint member = 0, group = 0; member < triangles; member++) {
        group += member == p->groups->starts[group + 1];
        p->member_of[p->groups->members[member].value] = member;
        p->group_of[p->groups->members[member].value] = group;
    }
    photon_hits hits;
    TRY(photons_of_all_lights(p->job, p->world, &hits));
    for (size_t i = 0; i < hits.count; i++)
        TRY(add_hit_and_copy(p, &hits.items[i]));
    return LAMBERT_OK;
}

/* ---- Spans ---- */

static double position_of(const photon_map *p, keyed entry) {
    return ldexp((double)p->hits[entry.value].key, -53);
}

/* Writes the hot spans between the `count` hits of one side, and returns their number. */
static size_t keep_hot_spans(const photon_map *p, const keyed *order, size_t count,
                             curve_span *spans) {
    size_t kept = 0, hot_until = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        double from = position_of(p, order[i]);
        if (i + RUN_PHOTONS < count &&
            (position_of(p, order[i + RUN_PHOTONS]) - from) * HOT_DENSITY * (double)count <
                RUN_PHOTONS)
            hot_until = i + RUN_PHOTONS;
        if (i < hot_until)
            spans[kept++] = (curve_span){from, position_of(p, order[i + 1])};
    }
    return kept;
}

lambert_status hot_spots_find(job *j, const world *w, const triangle_groups *groups,
                              hot_spots **by_side) {
    photon_map p = {j, w, groups, .random = ~(uint64_t)stream_seed(w->scene, STREAM_PHOTONS)};
    TRY(map_photons(&p));
    keyed *order; /* by side, and then along the curve */
    curve_span *spans;
    TRY(ALLOCATE(&j->scratch.host, order, p.hit_count, j->error));
    TRY(ALLOCATE(&j->scratch.host, spans, p.hit_count, j->error));
    TRY(ALLOCATE(&j->scratch.host, *by_side, 2 * groups->count, j->error));
    TRY(sort_keyed(p.hits, p.hit_count, j->error));
    for (uint i = 0; i < p.hit_count; i++)
        order[i] = (keyed){p.hits[i].value, i};
    TRY(sort_keyed(order, p.hit_count, j->error));
    for (size_t first = 0, end = 0; first < p.hit_count; first = end) {
        while (end < p.hit_count && order[end].key == order[first].key)
            end++;
        size_t count = keep_hot_spans(&p, order + first, end - first, spans);
        (*by_side)[order[first].key] = (hot_spots){count, spans};
        spans += count;
    }
    return LAMBERT_OK;
}
