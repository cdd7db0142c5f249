#include "bake/visibility.h"

#include "base/sampling.h"
#include "base/threads.h"
#include "scene/material/surface.h"
#include "scene/shape/outline.h"
#include "sim/geometry/surroundings.h"
#include <stdatomic.h>

/* ---- Walks ---- */

bool side_is_opaque(const visibility_map *map, uint side) {
    const mesh *m = map->host.mesh;
    const scene_material *own = &map->scene->materials[m->attributes[side / 2].material];
    return !m->triangles[side / 2].non_opaque && !material_is_translucent(own);
}

static bool is_turned(const visibility_map *map, uint triangle) {
    return map->is_turned && map->is_turned[triangle];
}

static bool is_bare_back(const visibility_map *map, uint side) {
    return is_back(side) != is_turned(map, side / 2);
}

/* Moves `at` along a cosine-distributed ray, and half of the time through a face that passes light.
 * Returns false if the ray escapes. */
static bool step(const visibility_map *map, host_hit *at, uint64_t *random) {
    const mesh *m = map->host.mesh;
    *at = search_ray(&map->host, at->position, draw_cosine(at->normal, random));
    if (at->side != NONE && !side_is_opaque(map, at->side) && next_random(random) < 0.5) {
        at->side ^= 1;
        at->normal = vec_scale(at->normal, -1);
        at->position =
            vec_madd(at->position, at->normal, 2 * m->attributes[at->side / 2].ray_offset);
    }
    return at->side != NONE;
}

/* ---- From a point ---- */

enum { WALK_RAYS = 32 };

static bool sees_witness(const visibility_map *map, vec3 point, uint side) {
    if (!map->is_reached[side])
        return false;
    vec3 to = vec_sub(unpack(map->witnesses[side]), point);
    host_hit hit = search_ray(&map->host, point, vec_unit(to));
    return hit.side == NONE || hit.distance >= vec_length(to);
}

typedef struct space_survey {
    walk_totals totals; /* whose backs include those that a touching front hides */
    double bare_backs;
    size_t front_count;
    host_hit *fronts; /* the hits that count_hidden_backs has yet to look behind */
} space_survey;

static void count_hidden_backs(const visibility_map *map, space_survey *s) {
    while (s->front_count > 0)
        s->totals.backs += back_at_hit(&map->host, s->fronts[--s->front_count]) != NONE;
}

/* Returns true as soon as the walk has shown its start to be visible. */
static bool walk_to_witness(const visibility_map *map, host_hit start, uint64_t *random,
                            space_survey *s) {
    host_hit at = start;
    for (int i = 0; i < WALK_RAYS; i++) {
        vec3 from = at.position;
        s->totals.rays++;
        if (!step(map, &at, random)) {
            if (map->is_outdoors_visible)
                return true;
            s->totals.escapes++;
            at = start;
        } else if (sees_witness(map, from, at.side)) {
            return true;
        } else {
            bool is_bare = is_bare_back(map, at.side);
            s->bare_backs += is_bare;
            s->totals.backs += is_bare;
            if (!is_bare && !is_turned(map, at.side / 2))
                s->fronts[s->front_count++] = at;
            s->totals.length_m += at.distance;
        }
    }
    return false;
}

/* A solid shows at least this fraction of bare backs, unlike a room of doubled faces. */
#define BARE_FRACTION 0.125

/* A closed room without a source is visible all the same, since a door may open. One escape may be
 * through a crack. */
visibility visibility_at(const visibility_map *map, vec3 point, vec3 normal, int walks) {
    uint64_t random = 0;
    host_hit fronts[MAX_WALKS * WALK_RAYS];
    space_survey s = {.fronts = fronts};
    const walk_totals *t = &s.totals;
    bool is_solid = false;
    for (int i = 0; i < walks && t->escapes < 2; i++) {
        if (walk_to_witness(map, (host_hit){.normal = normal, .position = point}, &random, &s))
            return VISIBLE;
        bool is_closed = t->escapes == 0, has_backs = s.bare_backs >= BARE_FRACTION * t->rays;
        if (is_closed && !has_backs && walks_show_room(map->scene, t))
            return VISIBLE;
        if (is_closed && has_backs)
            count_hidden_backs(map, &s);
        is_solid = is_closed && has_backs && is_enclosed(t->backs / t->rays);
        if (is_solid && t->backs == t->rays)
            return BURIED;
    }
    return is_solid && walks == MAX_WALKS ? BURIED : OUT_OF_SIGHT;
}

/* ---- Witnesses ---- */

/* The seeds share FLOOD_RAYS, and so do the lamps, the emitters and the cameras. */
enum {
    FLOOD_RAYS = 1 << 18,
    MIN_FLOOD_RAYS = 8,
    FLOOD_WALK_RAYS = 64,
    SEEDS = 2048,
    SEED_RAYS = 16
};

/* Floods start from this many points at once, and use the witnesses of all earlier ones. */
enum { STARTS_AT_ONCE = 128 };

typedef bool start_test(const visibility_map *map, host_hit start);

typedef struct flooder {
    job *job;
    visibility_map *map;
    start_test *test; /* of the starts that leave witnesses; NULL to look for a way out instead */
    size_t count;
    host_hit *starts;
    surface_point *hits; /* by ray, for the starts that are taken at once */
    atomic_bool has_escaped;
} flooder;

static lambert_status add_start(flooder *f, host_hit start) {
    return APPEND(&f->job->scratch.host, f->starts, f->count, f->job->error, start);
}

/* A walk goes back to its start when it escapes. */
static void walk_from(flooder *f, host_hit start, size_t walk, surface_point *hits, size_t rays) {
    uint64_t random = hash_bits(hash_bits(start.side) + walk);
    host_hit at = start;
    for (size_t i = 0; i < rays && (f->test || !f->has_escaped); i++) {
        bool has_hit = step(f->map, &at, &random);
        hits[i] = (surface_point){pack(at.position), at.side};
        if (!has_hit && !f->test)
            f->has_escaped = true;
        at = has_hit ? at : start;
    }
}

static void flood_from(flooder *f, const host_hit *starts, size_t count, size_t walks,
                       size_t rays) {
    bool passes[STARTS_AT_ONCE];
    host_hit chosen[STARTS_AT_ONCE];
    size_t chosen_count = 0;
    IN_PARALLEL(1024 * count)
    for (size_t i = 0; i < count; i++)
        passes[i] = !f->test || f->test(f->map, starts[i]);
    for (size_t i = 0; i < count; i++)
        if (passes[i])
            chosen[chosen_count++] = starts[i];
    IN_PARALLEL(32 * chosen_count * walks * rays)
    for (size_t i = 0; i < chosen_count * walks; i++)
        walk_from(f, chosen[i / walks], i % walks, f->hits + i * rays, rays);
    for (size_t i = 0; i < chosen_count * walks * rays && f->test; i++)
        if (f->hits[i].side != NONE) {
            f->map->is_reached[f->hits[i].side] = true;
            f->map->witnesses[f->hits[i].side] = f->hits[i].position;
        }
}

/* Walks from the starts that have been added, and removes them. */
static lambert_status flood(flooder *f) {
    size_t each = max_size(FLOOD_RAYS / max_size(f->count, 1), MIN_FLOOD_RAYS);
    size_t rays = min_size(each, FLOOD_WALK_RAYS), walks = each / rays;
    TRY(RESERVE(&f->job->scratch.host, f->hits, min_size(f->count, STARTS_AT_ONCE) * each,
                f->job->error));
    for (size_t i = 0; i < f->count; i += STARTS_AT_ONCE)
        flood_from(f, f->starts + i, min_size(f->count - i, STARTS_AT_ONCE), walks, rays);
    f->count = 0;
    return LAMBERT_OK;
}

/* Round coordinates could lie in a surface that stands on the side. */
static host_hit start_on(const mesh *m, uint side) {
    return (host_hit){side, mesh_side_normal(m, side),
                      .position = mesh_point_on_side(m, side, GOLDEN_TURN, 1 / PI)};
}

/* A walk can leak out of a solid at its edges, so a seed must also see no back around it. */
static bool is_in_the_open(const visibility_map *map, host_hit seed) {
    uint64_t random = seed.side;
    for (int i = 0; i < SEED_RAYS; i++) {
        host_hit at = seed;
        if (step(map, &at, &random) && is_bare_back(map, at.side))
            return false;
    }
    return visibility_at(map, seed.position, seed.normal, MAX_WALKS) == VISIBLE;
}

/* Seeds are drawn by the root of the area, so that a wide ground leaves some for the rooms. */
static lambert_status flood_open_spaces(flooder *f) {
    const mesh *m = f->map->host.mesh;
    double total = 0, due = 0.5;
    for (size_t i = 0; i < m->count; i++)
        total += sqrtf(m->triangles[i].area_m2);
    for (uint i = 0; i < m->count; i++) {
        due += SEEDS * sqrtf(m->triangles[i].area_m2) / total;
        if (due < 1)
            continue;
        due -= floor(due);
        TRY(add_start(f, start_on(m, 2 * i + is_turned(f->map, i))));
    }
    f->test = is_in_the_open;
    return flood(f);
}

/* ---- Sources: lamps, however far they are dimmed, emitters and cameras ---- */

/* A lamp's closet is visible, and so is its room whose walls face outward. */
static bool is_hidden(const visibility_map *map, host_hit source) {
    return visibility_at(map, source.position, source.normal, MAX_WALKS) != VISIBLE;
}

static bool emits(const visibility_map *map, uint side) {
    const mesh *m = map->host.mesh;
    return vec_largest(map->scene->materials[m->attributes[side / 2].material].emission) > 0 &&
           side_emits(map->scene, m->triangles[side / 2].source, side & 1);
}

/* A point of the scene as the start of walks. It may lie in a surface. */
static host_hit source_at(const mesh *m, size_t index, vec3 point, vec3 direction) {
    return (host_hit){(uint)index, direction,
                      .position = vec_madd(mesh_point(m, point), direction, 4 * m->ray_offset_m)};
}

/* Without daylight, a camera outside the scene sees no light that the other sources do not. */
static lambert_status flood_from_sources(flooder *f, start_test *test) {
    const lambert_scene *scene = f->map->scene;
    const mesh *m = f->map->host.mesh;
    f->test = test;
    for (size_t i = 0; i < scene->light_count; i++)
        TRY(add_start(f, source_at(m, i, scene->lights[i].position, scene->lights[i].direction)));
    TRY(flood(f));
    for (uint side = 0; side < 2 * m->count; side++)
        if (emits(f->map, side))
            TRY(add_start(f, start_on(m, side)));
    TRY(flood(f));
    for (size_t i = 0; i < scene->camera_count; i++) {
        const scene_camera *c = &scene->cameras[i];
        vec3 eye = vec_madd(c->position, c->forward, c->near_m);
        if (scene_has_daylight(scene) || box_holds(scene->outline->bounds, eye))
            TRY(add_start(f, source_at(m, i, eye, c->forward)));
    }
    return flood(f);
}

lambert_status visibility_map_build(job *j, const world *w, bool is_orbited, const bool *turned,
                                    visibility_map *map) {
    const mesh *m = &w->geometry->mesh;
    *map = (visibility_map){w->scene, .host.mesh = m, .is_turned = turned,
                            .is_outdoors_visible = is_orbited && scene_has_daylight(w->scene)};
    TRY(bvh_build(m, &map->host.tree, &j->scratch.host, j->error));
    TRY(ALLOCATE(&j->scratch.host, map->is_reached, 2 * m->count, j->error));
    TRY(ALLOCATE(&j->scratch.host, map->witnesses, 2 * m->count, j->error));
    flooder f = {j, map, .has_escaped = map->is_outdoors_visible};
    TRY(flood_from_sources(&f, NULL));
    map->is_outdoors_visible = f.has_escaped;
    TRY(flood_open_spaces(&f));
    return flood_from_sources(&f, is_hidden);
}
