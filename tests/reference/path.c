/* Path tracing (Kajiya 1986). At each vertex of a path one lamp, one emitter and the sun are
 * sampled, and a cosine-distributed ray goes on. That ray also finds the sky, and emitters a second
 * time: the power heuristic divides their light between the two ways (Veach and Guibas, 1995). */
#include "tests/reference/path.h"

#include "tests/reference/lights.h"
#include "tests/reference/photon.h"

/* Below this weight a path plays Russian roulette. */
static const double ROULETTE_WEIGHT = 0.25;

static vec3 sun_light(const world *w, receiver at, sampler *rng) {
    const scene_sun *sun = &w->scene->sun;
    if (luminance(sun->illuminance) <= 0)
        return BLACK;
    pair random = sampler_next(rng);
    vec3 direction = sample_sun(sun, random);
    double cosine = vec_dot(direction, at.normal);
    if (cosine <= 0)
        return BLACK;
    vec3 fraction = world_transmittance(w, (oracle_ray){at.origin, direction, HUGE_VAL}, random.u);
    return vec_scale(multiply(sun->illuminance, fraction),
                     cosine / vec_dot(direction, sun->direction));
}

static vec3 unshadowed_light(const world *w, const scene_light *lamp, receiver at, pair random) {
    vec3 source = vec_add(vec_sub(lamp->position, w->centre), sample_opening(lamp, random));
    vec3 offset = vec_sub(source, at.origin);
    double height = vec_dot(offset, at.normal);
    if (height <= 0)
        return BLACK;
    double distance = vec_length(offset);
    return vec_scale(lamp_intensity(lamp, vec_scale(offset, -1 / distance)),
                     height / (distance * distance * distance));
}

/* Samples one lamp, with a probability in proportion to the lux that it would give unshadowed. */
static vec3 lamp_light(const world *w, receiver at, sampler *rng) {
    const lambert_scene *scene = w->scene;
    double choice = sampler_next(rng).u, total_lux = 0;
    pair on_disc = sampler_next(rng);
    for (size_t i = 0; i < scene->light_count; i++)
        total_lux += luminance(unshadowed_light(w, &scene->lights[i], at, on_disc));

    double cumulative_lux = 0;
    for (size_t i = 0; i < scene->light_count; i++) {
        vec3 light = unshadowed_light(w, &scene->lights[i], at, on_disc);
        cumulative_lux += luminance(light);
        if (cumulative_lux > choice * total_lux)
            return multiply(lamp_visibility(w, &scene->lights[i], at, on_disc),
                            vec_scale(light, total_lux / luminance(light)));
    }
    return BLACK;
}

/* The cosines at a receiver and at a point of a triangle, over their squared distance. */
static double emitter_geometry(const world *w, receiver at, uint32_t triangle, vec3 point) {
    vec3 offset = vec_sub(point, at.origin);
    double distance2 = vec_dot(offset, offset);
    return fabs(vec_dot(offset, at.normal) * vec_dot(offset, w->attributes[triangle].normal)) /
           (distance2 * distance2);
}

/* The density of emitter sampling at a point of an emitter, over that of a cosine ray. */
static double emitter_pdf_ratio(const world *w, receiver at, uint32_t triangle, vec3 point) {
    return emitter_pdf(w, triangle) * PI / emitter_geometry(w, at, triangle, point);
}

/* RGB cd/m2 that a receiver sees of a point on an emitter. */
static vec3 visible_emission(const world *w, receiver at, emitter_sample source,
                             double alpha_seed) {
    vec3 direction = vec_unit(vec_sub(source.position, at.origin));
    if (vec_dot(direction, at.normal) <= 0)
        return BLACK;
    /* Another face may stand in the way, or have coplanar priority. */
    world_hit hit;
    vec3 fraction = {1, 1, 1};
    if (!world_cast_through_glass(w, at.origin, direction, alpha_seed, NULL, &fraction, &hit) ||
        hit.triangle != source.triangle)
        return BLACK;
    return multiply(hit.surface.emission, fraction);
}

static vec3 emitter_light(const world *w, receiver at, sampler *rng) {
    pair choice = sampler_next(rng), random = sampler_next(rng);
    emitter_sample source = sample_emitters(w, choice, random);
    vec3 emission = visible_emission(w, at, source, random.u);
    if (luminance(emission) <= 0)
        return BLACK;
    double pdf_ratio = emitter_pdf_ratio(w, at, source.triangle, source.position);
    return vec_scale(emission, PI / (pdf_ratio + 1 / pdf_ratio));
}

vec3 path_direct_illuminance(const world *w, receiver at, sampler *rng) {
    vec3 sum = BLACK;
    for (size_t i = 0; i < w->scene->light_count; i++) {
        const scene_light *lamp = &w->scene->lights[i];
        pair random = sampler_next(rng);
        vec3 light = unshadowed_light(w, lamp, at, random);
        if (luminance(light) > 0)
            sum = vec_add(sum, multiply(light, lamp_visibility(w, lamp, at, random)));
    }
    for (size_t i = 0; i < w->emitter_count; i++) {
        pair random = sampler_next(rng);
        emitter_sample source = {w->emitters[i], sample_triangle(w, w->emitters[i], random)};
        vec3 emission = visible_emission(w, at, source, random.u);
        if (luminance(emission) > 0)
            sum = vec_madd(sum, emission,
                           w->attributes[source.triangle].area_m2 *
                               emitter_geometry(w, at, source.triangle, source.position));
    }
    return sum;
}

/* The light of an emitter that the cosine ray has hit, with its weight by the power heuristic. */
static vec3 hit_emitter_light(const world *w, receiver at, const world_hit *hit) {
    if (luminance(hit->surface.emission) <= 0)
        return BLACK;
    double pdf_ratio = emitter_pdf_ratio(w, at, hit->triangle, hit->position);
    return vec_scale(hit->surface.emission, PI / (1 + pdf_ratio * pdf_ratio));
}

static vec3 sampled_light(const world *w, receiver at, sampler *rng) {
    vec3 light = sun_light(w, at, rng);
    if (w->scene->light_count > 0)
        light = vec_add(light, lamp_light(w, at, rng));
    if (w->emitter_count > 0)
        light = vec_add(light, emitter_light(w, at, rng));
    return light;
}

typedef struct first_ray {
    vec3 direction;
    double weight;
    bool sees_emitters;
} first_ray;

/* Adds the light along a path's rays to `sum`, the light sampled at its start. */
static vec3 follow(const world *w, receiver at, first_ray first, double near_field_m, vec3 sum,
                   sampler *rng) {
    vec3 direction = first.direction, weight = {first.weight, first.weight, first.weight};
    for (int bounce = 0;; bounce++) {
        world_hit hit;
        if (!world_cast_through_glass(w, at.origin, direction, direction.x, rng, &weight, &hit))
            return vec_madd(sum, multiply(weight, sky_luminance(w->scene, direction)), PI);
        if (bounce > 0 || first.sees_emitters)
            sum = vec_add(sum, multiply(weight, hit_emitter_light(w, at, &hit)));
        if (bounce == w->scene->solver.bounces)
            return sum;

        weight = multiply(weight, world_reflectance(w, &hit, direction));
        if (bounce == 0)
            weight = vec_scale(weight, 1 - photon_weight(at, &hit, near_field_m));
        double survival = lesser(vec_largest(weight) / ROULETTE_WEIGHT, 1);
        if (sampler_next(rng).u >= survival)
            return sum;
        weight = vec_scale(weight, 1 / survival);
        at = world_receiver(&hit);
        sum = vec_add(sum, multiply(weight, sampled_light(w, at, rng)));
        direction = sample_cosine(at.normal, 1, sampler_next(rng));
    }
}

vec3 path_illuminance(const world *w, receiver at, double near_field_m, sampler *rng) {
    vec3 sum = sampled_light(w, at, rng);
    first_ray first = {sample_cosine(at.normal, 1, sampler_next(rng)), 1, true};
    return follow(w, at, first, near_field_m, sum, rng);
}

vec3 path_remainder(const world *w, const portal_choice *outward, receiver at, double near_field_m,
                    sampler *rng) {
    vec3 sum = sun_light(w, at, rng);
    for (int is_aimed = 0; is_aimed <= !outward->is_empty; is_aimed++) {
        vec3 direction =
            is_aimed ? portal_sample(outward, rng) : sample_cosine(at.normal, 1, sampler_next(rng));
        double pdf = vec_dot(direction, at.normal) / PI;
        if (pdf > 0) {
            first_ray first = {direction, pdf / (pdf + portal_pdf(outward, direction)), false};
            sum = follow(w, at, first, near_field_m, sum, rng);
        }
    }
    return sum;
}

vec3 path_luminance(const world *w, vec3 eye, vec3 direction, sampler *rng) {
    world_hit hit;
    vec3 weight = {1, 1, 1};
    for (vec3 origin = world_offset(w, eye, direction);; origin = world_step_past(&hit)) {
        if (!world_cast_through_glass(w, origin, direction, direction.x, rng, &weight, &hit))
            return multiply(weight, sky_luminance(w->scene, direction));
        if (hit.is_front || !scene_is_single_sided(w->scene, hit.triangle))
            break;
    }
    /* Rays that a tilted normal sends below the face meet the face itself and take its light, so
     * a smooth shape still vanishes in a furnace. */
    receiver at = {world_receiver(&hit).origin, world_shading_normal(w, &hit)};
    vec3 reflected =
        multiply(world_reflectance(w, &hit, direction), path_illuminance(w, at, HUGE_VAL, rng));
    return multiply(weight, vec_madd(hit.surface.emission, reflected, 1 / PI));
}
