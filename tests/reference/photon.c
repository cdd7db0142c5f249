#include "tests/reference/photon.h"

#include "tests/reference/lights.h"

/* Below this fraction of its first flux a photon plays Russian roulette. */
static const double ROULETTE_FRACTION = 0.25;

/* The cosines at both ends over the squared distance, per m2; 0 unless the two face each other. */
static double geometry_term(receiver at, const world_hit *hit) {
    vec3 offset = vec_sub(hit->position, at.origin);
    double ahead = vec_dot(offset, at.normal), back = -vec_dot(offset, hit->normal);
    double distance2 = vec_dot(offset, offset);
    return ahead > 0 && back > 0 ? ahead * back / (distance2 * distance2) : 0;
}

double photon_weight(receiver at, const world_hit *hit, double near_field_m) {
    if (isinf(near_field_m))
        return 0;
    return 1 / greater(geometry_term(at, hit) * near_field_m * near_field_m, 1);
}

/* ---- The random walk. Fluxes are RGB lumens. ---- */

static void connect_receivers(const world *w, const photon_tally *tally, const world_hit *hit,
                              vec3 flux, double alpha_seed) {
    for (size_t i = 0; i < tally->count; i++) {
        receiver at = tally->receivers[i];
        double geometry = geometry_term(at, hit) * photon_weight(at, hit, tally->near_field_m);
        if (geometry == 0)
            continue;
        vec3 offset = vec_sub(hit->position, at.origin);
        oracle_ray ray = {at.origin, vec_unit(offset), vec_length(offset)};
        vec3 reflected = multiply(flux, world_reflectance(w, hit, ray.direction));
        tally->lux[i] +=
            luminance(multiply(reflected, world_transmittance(w, ray, alpha_seed))) * geometry / PI;
    }
}

/* Follows a photon that has arrived at its first surface. */
static void scatter(const world *w, const photon_tally *tally, world_hit hit, vec3 flux,
                    sampler *rng) {
    double roulette_flux = ROULETTE_FRACTION * vec_largest(flux);
    for (int bounce = 0; roulette_flux > 0 && bounce != w->scene->solver.bounces; bounce++) {
        pair random = sampler_next(rng);
        connect_receivers(w, tally, &hit, flux, random.v);

        vec3 direction = sample_cosine(hit.normal, 1, sampler_next(rng));
        flux = multiply(flux, world_reflectance(w, &hit, direction));
        double survival = lesser(vec_largest(flux) / roulette_flux, 1);
        if (random.u >= survival)
            return;
        flux = vec_scale(flux, 1 / survival);
        vec3 origin = world_offset(w, hit.position, hit.normal);
        if (!world_cast_through_glass(w, origin, direction, direction.x, rng, &flux, &hit))
            return;
    }
}

static void emit(const world *w, const photon_tally *tally, vec3 origin, vec3 direction, vec3 flux,
                 sampler *rng) {
    world_hit hit;
    if (world_cast_through_glass(w, origin, direction, direction.x, rng, &flux, &hit))
        scatter(w, tally, hit, flux, rng);
}

/* ---- Emission ---- */

/* A uniform direction within a cone, whose solid angle is 2 pi (1 - cosine). */
static vec3 sample_cone(vec3 axis, double cosine, pair random) {
    double along = 1 - random.u * (1 - cosine);
    vec3 across = sample_disc(axis, (pair){1, random.v});
    return vec_madd(vec_scale(axis, along), across, sqrt(1 - along * along));
}

static double lamp_lumens(const scene_light *lamp) {
    return luminance(lamp->intensity) * light_steradians(lamp);
}

/* Picks a lamp in proportion to its flux. NULL if none is lit. */
static const scene_light *sample_lamps(const lambert_scene *scene, double choice,
                                       double *probability) {
    double total = 0, cumulative = 0;
    for (size_t i = 0; i < scene->light_count; i++)
        total += lamp_lumens(&scene->lights[i]);
    for (size_t i = 0; i < scene->light_count; i++) {
        cumulative += lamp_lumens(&scene->lights[i]);
        if (cumulative > choice * total) {
            *probability = lamp_lumens(&scene->lights[i]) / total;
            return &scene->lights[i];
        }
    }
    return NULL;
}

/* A lamp's radius softens its shadows and leaves its rays alone, so a surface behind the first may
 * be lit too. Every surface along the ray therefore starts a photon, scaled by a shadow test. */
static void emit_from_lamps(const world *w, const photon_tally *tally, sampler *rng) {
    double probability;
    const scene_light *lamp = sample_lamps(w->scene, sampler_next(rng).u, &probability);
    if (!lamp)
        return;
    vec3 direction = sample_cone(lamp->direction, lamp->cos_outer, sampler_next(rng));
    vec3 flux =
        vec_scale(lamp_intensity(lamp, direction), 2 * PI * (1 - lamp->cos_outer) / probability);
    pair on_lamp = sampler_next(rng);
    vec3 source = vec_add(vec_sub(lamp->position, w->centre), sample_opening(lamp, on_lamp));
    world_hit hit;
    for (vec3 origin = source; world_cast(w, origin, direction, direction.x, &hit);
         origin = world_step_past(w, &hit)) {
        receiver at = {world_offset(w, hit.position, hit.normal), hit.normal};
        if (vec_dot(vec_sub(source, at.origin), at.normal) > 0) /* else the lamp lies on the face */
            scatter(w, tally, hit, multiply(flux, lamp_visibility(w, lamp, at, on_lamp)), rng);
    }
}

static void emit_from_emitters(const world *w, const photon_tally *tally, sampler *rng) {
    pair choice = sampler_next(rng);
    emitter_sample source = sample_emitters(w, choice, sampler_next(rng));
    vec3 normal = w->attributes[source.triangle].normal;
    vec3 origin = world_offset(w, source.position, normal);
    /* The point emits only if it passes the alpha test and has coplanar priority. */
    world_hit hit;
    if (!world_cast(w, origin, vec_scale(normal, -1), choice.v, &hit) ||
        hit.triangle != source.triangle)
        return;
    vec3 flux = vec_scale(hit.surface.emission, PI / emitter_pdf(w, source.triangle));
    emit(w, tally, origin, sample_cosine(normal, 1, sampler_next(rng)), flux, rng);
}

/* Parallel light of `lux` starts on a disc that covers the bounding sphere. */
static void emit_from_afar(const world *w, const photon_tally *tally, vec3 towards, vec3 lux,
                           sampler *rng) {
    vec3 origin =
        vec_scale(vec_madd(sample_disc(towards, sampler_next(rng)), towards, 2), w->radius_m);
    emit(w, tally, origin, vec_scale(towards, -1), vec_scale(lux, PI * w->radius_m * w->radius_m),
         rng);
}

void photon_trace(const world *w, const photon_tally *tally, sampler *rng) {
    const lambert_scene *scene = w->scene;
    const scene_sun *sun = &scene->sun;
    const scene_sky *sky = &scene->sky;
    emit_from_lamps(w, tally, rng);
    if (w->emitter_count > 0)
        emit_from_emitters(w, tally, rng);
    if (luminance(sun->illuminance) > 0) {
        vec3 towards = sample_sun(sun, sampler_next(rng));
        vec3 lux = vec_scale(sun->illuminance, 1 / vec_dot(towards, sun->direction));
        emit_from_afar(w, tally, towards, lux, rng);
    }
    if (luminance(sky->zenith) + luminance(sky->horizon) + luminance(sky->ground) > 0) {
        vec3 towards = sample_cone(scene->up, -1, sampler_next(rng));
        emit_from_afar(w, tally, towards, vec_scale(sky_luminance(scene, towards), 4 * PI), rng);
    }
}
