#include "sim/geometry/surroundings.h"

#include "base/sampling.h"
#include "scene/shape/outline.h"

/* The ring rises just enough to clear a surface that the origin stands on. */
#define RING_COSINE 1e-4

/* Keeps the ring's rays off the model's axes and diagonals, along which its edges tend to lie. */
#define RING_PHASE 0.3

/* In a small scene, a room's mean free path need only be this fraction of the bounding box's. */
#define ROOM_PATH_FRACTION 0.7

/* At most this fraction of a room's surface is open or glazed. */
#define MAX_OPEN_FRACTION 0.25

static vec3 direction_of(hemisphere h, int index) {
    if (index < h.dome_rays)
        return cone_direction(h.axis, sqrt(1 - (double)index / h.dome_rays), index * GOLDEN_TURN);
    return cone_direction(h.axis, RING_COSINE, (index - h.dome_rays + RING_PHASE) / h.ring_rays);
}

static void add_hit(surroundings *s, hemisphere h, int index, uint side, vec3 position) {
    bool in_dome = index < h.dome_rays;
    double weight = 1.0 / (in_dome ? h.dome_rays : h.ring_rays);
    double distance = side == NONE ? 0 : vec_length(vec_sub(position, h.origin));
    ray_fractions *fractions = in_dome ? &s->dome : &s->ring;
    fractions->escaped += weight * (side == NONE);
    fractions->backs += weight * is_back(side);
    if (index == 0)
        s->axis_m = distance;
    if (in_dome)
        s->mean_m += weight * distance;
    else
        s->ring_m2 += weight * PI * distance * distance;
}

surroundings surroundings_trace(const host_bvh *host, hemisphere h, host_hit *hits) {
    surroundings s = {0};
    for (int i = 0; i < h.dome_rays + h.ring_rays; i++) {
        vec3 direction = direction_of(h, i);
        hits[i] = search_ray(host, vec_madd(h.origin, direction, h.near_m), direction);
        add_hit(&s, h, i, hits[i].side, hits[i].position);
    }
    return s;
}

void hemisphere_rays(hemisphere h, ray *rays) {
    for (int i = 0; i < h.dome_rays + h.ring_rays; i++) {
        vec3 direction = direction_of(h, i);
        rays[i] = (ray){pack(vec_madd(h.origin, direction, h.near_m)), pack(direction)};
    }
}

surroundings surroundings_of(hemisphere h, const ray_result *results) {
    surroundings s = {0};
    for (int i = 0; i < h.dome_rays + h.ring_rays; i++)
        add_hit(&s, h, i, results[i].point.side, unpack(results[i].point.position));
    return s;
}

double room_path(const lambert_scene *scene) {
    vec3 size = box_size(scene->outline->bounds);
    return lesser(ROOM_PATH_M, ROOM_PATH_FRACTION * 2 / (1 / size.x + 1 / size.y + 1 / size.z));
}

bool walk_step(const host_bvh *host, host_hit *at, uint64_t *random, walk_totals *totals) {
    *at = search_ray(host, at->position, draw_cosine(at->normal, random));
    totals->rays++;
    if (!blocks_light(host->mesh, *at)) {
        totals->escapes++;
        return false;
    }
    totals->backs += back_at_hit(host, *at) != NONE;
    totals->length_m += at->distance;
    return true;
}

bool walks_show_room(const lambert_scene *scene, const walk_totals *totals) {
    return totals->escapes < MAX_OPEN_FRACTION * totals->rays &&
           mean_free_path(totals) >= room_path(scene);
}

uint opposite_triangle(const host_bvh *host, vec3 point, vec3 normal, double ray_offset) {
    host_hit hit = search_ray(host, vec_madd(point, normal, -ray_offset), normal);
    return hit.side != NONE && !is_back(hit.side) && hit.distance <= 2 * ray_offset ? hit.side / 2
                                                                                    : NONE;
}

uint back_at_hit(const host_bvh *host, host_hit hit) {
    if (hit.side == NONE)
        return NONE;
    if (is_back(hit.side))
        return hit.side / 2;
    double ray_offset = host->mesh->attributes[hit.side / 2].ray_offset;
    return opposite_triangle(host, vec_madd(hit.position, hit.normal, -ray_offset), hit.normal,
                             ray_offset);
}
