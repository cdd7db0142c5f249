/* The caustics at probes. Each face reads them as a sensor does, which gives their size but neither
 * direction nor colour. Those come from the photons that pass nearest to the probe (Jensen, 1996).
 * The photons' fluxes are then scaled until they give the faces' readings, by the iteration of
 * Richardson (1972) and Lucy (1974), which also takes out most of a beam that just misses. */
#include "bake/gltf/axes.h"
#include "bake/probes/probe.h"
#include "scene/material/surface.h"
#include "sim/geometry/search.h"

/* A rough gather tells the light to which the caustics' error is relative. */
lambert_status read_caustics(job *j, const world *w, const receiver *faces, size_t count,
                             caustic_reading **readings) {
    estimate *found;
    TRY(ALLOCATE(&j->scratch.host, found, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, *readings, count, j->error));
    gather_plan plan = plan_rays(w, GATHER_SKY | GATHER_REFLECTED, BATCH_SAMPLES, STREAM_PILOTS);
    plan.enumerated = has_enumerated_lights(w->lights);
    plan.sampled = has_sampled_lights(w->lights) ? BATCH_SAMPLES / 2 : 0;
    TRY(gather_estimates(j, w, &(gather_request){count, faces, plan, .batches = 1}, found));
    double dark_lux = 1e-30;
    for (size_t i = 0; i < count; i++)
        dark_lux += DARKNESS_FRACTION * luminance(unpack(found[i].lux)) / (double)count;
    for (size_t i = 0; i < count; i++)
        (*readings)[i].other_lux = greater(luminance(unpack(found[i].lux)), dark_lux);
    return caustics_at_sensors(j, w, faces, count, w->preset.sensor_promise, *readings);
}

/* ---- The photons ---- */

/* Every probe looks at every leg, so their number is bounded. */
enum { PHOTONS_AT_ONCE = 1 << 17, MAX_LEGS = 1 << 21, PHOTON_FACTOR = 4 };

/* The radius within which legs count at most, over the mean free path. */
#define RADIUS_PER_FREE_PATH 0.2

struct photon_map {
    const lambert_scene *scene;
    bool has_panes; /* or sheets that tint */
    size_t count;
    photon_leg *legs;
    double radius_m;
    host_bvh host;
    transform to_gltf;
};

lambert_status photon_map_build(job *j, const world *w, const photon_map **map) {
    const caustics *c = &w->lights->caustics;
    uint photons = c->plan.sources ? PHOTON_FACTOR * caustic_photons(w) : 0;
    uint at_once = (uint)min_size(photons, PHOTONS_AT_ONCE);
    photon_map *own;
    photon_leg *traced;
    device_buffer *legs;
    TRY(ALLOCATE(&j->scratch.host, own, 1, j->error));
    *own = (photon_map){.scene = w->scene,
                        .has_panes = w->geometry->features & FEATURE_GLASS,
                        .radius_m = RADIUS_PER_FREE_PATH * w->transport->mean_free_path_m,
                        .host.mesh = &w->geometry->mesh,
                        .to_gltf = to_gltf_axes(w->scene)};
    *map = own;
    TRY(ALLOCATE_UNSET(&j->scratch.host, traced, at_once, j->error));
    TRY(BUFFER_CREATE(&j->scratch.device, &legs, photon_leg, at_once, NULL, j->error));
    for (uint first = 0; first < photons && own->count < MAX_LEGS; first += at_once) {
        TRY(buffer_clear(legs, j->error));
        TRY(caustics_trace(j, w, &(photon_run){{first, at_once}, c->strata, .legs = legs}));
        TRY(buffer_read(legs, 0, at_once, traced, j->error));
        for (const photon_leg *leg = traced; leg < traced + at_once; leg++)
            if (leg->flux > 0)
                TRY(APPEND(&j->scratch.host, own->legs, own->count, j->error, *leg));
    }
    return bvh_build(own->host.mesh, &own->host.tree, &j->scratch.host, j->error);
}

/* The vector from a point to the nearest one of a leg. It is endless if the leg does not pass. */
static vec3 offset_of(const photon_leg *leg, vec3 point) {
    vec3 offset = vec_sub(unpack(leg->origin), point), direction = unpack(leg->direction);
    double along = -vec_dot(offset, direction);
    return along > 0 && along < leg->length ? vec_madd(offset, direction, along)
                                            : (vec3){HUGE_VAL, 0, 0};
}

static bool passes_within(const photon_leg *leg, vec3 point, double square_m2) {
    vec3 offset = offset_of(leg, point);
    return vec_dot(offset, offset) < square_m2;
}

enum { MAX_NEAR_LEGS = 2048 };

/* Whenever the list is full, the disc around the point is halved. */
static size_t find_near_legs(const photon_map *map, vec3 point,
                             const photon_leg *near[MAX_NEAR_LEGS]) {
    size_t count = 0;
    double square_m2 = map->radius_m * map->radius_m;
    for (const photon_leg *leg = map->legs; leg < map->legs + map->count; leg++) {
        if (passes_within(leg, point, square_m2))
            near[count++] = leg;
        while (count == MAX_NEAR_LEGS) {
            square_m2 /= 2;
            count = 0;
            for (size_t i = 0; i < MAX_NEAR_LEGS; i++)
                if (passes_within(near[i], point, square_m2))
                    near[count++] = near[i];
        }
    }
    return count;
}

/* What a clear surface does to the colour of light. A slanted way through a pane absorbs more. */
static vec3 tint_of(const scene_material *m, double cosine) {
    if (!material_is_glass(m))
        return material_is_tinted(m) ? m->clear_tint : (vec3){1, 1, 1};
    double more = GLASS_INDEX / sqrt(GLASS_INDEX * GLASS_INDEX - 1 + cosine * cosine) - 1;
    vec3 body = m->glass.internal_transmittance;
    return vec_mul(m->glass.transmittance,
                   (vec3){pow(body.x, more), pow(body.y, more), pow(body.z, more)});
}

enum { MAX_CROSSINGS = 16 };

/* A leg's colour at one of its points, with a luminance of 1. Russian roulette has already taken
 * the light that the panes before that point stop. */
static vec3 color_at(const photon_map *map, const photon_leg *leg, vec3 point) {
    vec3 color = unpack(leg->color), from = unpack(leg->origin), direction = unpack(leg->direction);
    for (int i = 0; i < MAX_CROSSINGS && map->has_panes; i++) {
        host_hit hit = search_ray(&map->host, from, direction);
        if (hit.side == NONE || hit.distance > vec_dot(vec_sub(point, from), direction))
            break;
        const triangle_attributes *f = &map->host.mesh->attributes[hit.side / 2];
        double cosine = fabs(vec_dot(hit.normal, direction));
        if (!(f->exit_sides >> (hit.side & 1) & 1))
            color = vec_mul(color, tint_of(&map->scene->materials[f->material], cosine));
        from = vec_madd(from, direction, hit.distance + COPLANAR_GAP * f->ray_offset / cosine);
    }
    return vec_scale(color, 1 / (luminance(color) + 1e-30));
}

/* ---- Their lights ---- */

typedef struct light_list {
    size_t count;
    direction_bin lights[MAX_NEAR_LEGS + FACES + 1];
} light_list;

/* A wall may lie between the point and a near leg. */
static void list_photons(const photon_map *map, vec3 point, light_list *list) {
    const photon_leg *near[MAX_NEAR_LEGS];
    size_t count = find_near_legs(map, point, near);
    for (size_t i = 0; i < count; i++) {
        vec3 offset = offset_of(near[i], point);
        host_hit hit = search_ray(&map->host, point, vec_unit(offset));
        if (hit.side == NONE || hit.distance > vec_length(offset))
            list->lights[list->count++] = (direction_bin){
                vec_scale(color_at(map, near[i], point), near[i]->flux),
                vec_scale(transform_vector(&map->to_gltf, unpack(near[i]->direction)), -1)};
    }
}

/* The lights of list_cube have this fraction of the photons' flux, before the iteration. */
#define CUBE_FRACTION 0.001

/* Adds faint lights that alone would give the readings, for light that no photon has shown. They
 * are the illumination vector and the rest along each axis (Cuttle's cubic illumination, 1997). */
static void list_cube(const caustic_reading readings[FACES], light_list *list) {
    vec3 flux = {1e-20, 1e-20, 1e-20}, vector = {0};
    double sum_lux = 1e-20;
    for (size_t i = 0; i < list->count; i++)
        flux = vec_add(flux, list->lights[i].lux);
    for (size_t face = 0; face < FACES; face++) {
        sum_lux += readings[face].lux;
        vector = vec_madd(vector, cube_normal(face), readings[face].lux);
    }
    vec3 unit = vec_scale(flux, CUBE_FRACTION / sum_lux);
    for (size_t face = 0; face < FACES; face++)
        list->lights[list->count++] = (direction_bin){
            vec_scale(unit, lesser(readings[face].lux, readings[face ^ 1].lux)), cube_normal(face)};
    if (vec_length(vector) > 0)
        list->lights[list->count++] =
            (direction_bin){vec_scale(unit, vec_length(vector)), vec_unit(vector)};
}

static double cosine_to(size_t face, const direction_bin *light) {
    return greater(vec_dot(cube_normal(face), light->direction), 0);
}

/* Scales each light by the mean ratio of reading to light on the faces that it meets. */
static void rescale(light_list *list, const caustic_reading readings[FACES]) {
    double lux[FACES] = {0};
    direction_bin *end = list->lights + list->count;
    for (const direction_bin *light = list->lights; light < end; light++)
        for (size_t face = 0; face < FACES; face++)
            lux[face] += cosine_to(face, light) * luminance(light->lux);
    for (direction_bin *light = list->lights; light < end; light++) {
        double sum = 0;
        for (size_t face = 0; face < FACES; face++)
            sum += cosine_to(face, light) * readings[face].lux / (lux[face] + 1e-100);
        light->lux = vec_scale(light->lux, sum / sum_of_cosines(light->direction));
    }
}

enum { ITERATIONS = 32 };

double add_caustics(const photon_map *map, vec3 point, const caustic_reading readings[FACES],
                    incident_light *light) {
    light_list list = {0};
    list_photons(map, point, &list);
    list_cube(readings, &list);
    for (int i = 0; i < ITERATIONS; i++)
        rescale(&list, readings);
    for (const direction_bin *own = list.lights; own < list.lights + list.count; own++)
        if (luminance(own->lux) > 0)
            add_to_bin(light, GATHERED_LAYER, own->lux, own->direction);
    double error = 0;
    for (const caustic_reading *r = readings; r < readings + FACES; r++)
        error = greater(error, r->error_lux / (r->other_lux + r->lux));
    return error;
}
