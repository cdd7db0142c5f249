/* The scene is first solved under a uniform sky, as a still is. That verifies the patches, and
 * finds the portals and any leaks. Then annual/tracing.h finds the coefficients. */
#include "annual/coefficients.h"

#include "annual/hours.h"
#include "annual/tracing.h"
#include "base/cache.h"
#include "scene/variants.h"
#include "sim/receivers/sensors.h"
#include "sim/receivers/verification.h"

/* ---- Tracing ---- */

static float noise_over_part(const tracing *t, const traced_part *part, size_t sensor) {
    const part_estimate *own = &part->sensors[sensor];
    return own->lux > 0 ? (float)(own->noise * scale_lux(t, sensor) / own->lux) : 0;
}

/* The first solution's patches have a noise of their own, which the coefficients do not share. So
 * the part of the check's error that all points have alike counts only as far as their spaces share
 * it, unless the check has failed. */
static double shared_bias(const world *w) {
    const error_estimate *found = &w->radiosity->verdict.sensors;
    double sum = 0;
    for (size_t i = 0; i < found->count; i++)
        sum += found->points[i].shared;
    return found->excess > 1 || found->count == 0 ? found->bias : sum / found->count;
}

static float bias_at(const world *w, double shared, size_t sensor) {
    double usual = w->radiosity->verdict.sensors.bias;
    return (float)sqrt(pow(shared, 2) + greater(pow(sensor_bias(w, sensor), 2) - pow(usual, 2), 0));
}

static float column_dispersion(const tracing *t, size_t sensor) {
    double sum = 1e-30;
    for (size_t i = 0; i + 1 < t->columns; i++)
        sum += t->reflected.coefficients[sensor * t->columns + i];
    return (float)(t->column_variances[sensor] / sum);
}

static lambert_status describe_sensors(job *j, const tracing *t, daylight_coefficients *c) {
    const world *w = t->world;
    lambert_reading *readings;
    TRY(ALLOCATE(&j->scratch.host, readings, t->count, j->error));
    for (size_t i = 0; i < t->count; i++) {
        readings[i] = reading_of(&w->scene->sensors[i]);
        readings[i].lux = t->straight.sensors[i].lux + t->reflected.sensors[i].lux;
        readings[i].buried = may_be_buried(t->back_fractions[i], readings[i].lux);
    }
    TRY(confirm_buried(j, w, plan_sensors(w), readings, t->count));
    c->shared_bias = shared_bias(w);
    for (size_t i = 0; i < t->count; i++)
        c->sensors[i] = (coefficient_sensor){t->sensors[i].point,
                                             noise_over_part(t, &t->straight, i),
                                             noise_over_part(t, &t->reflected, i),
                                             bias_at(w, c->shared_bias, i),
                                             column_dispersion(t, i),
                                             readings[i].buried};
    return LAMBERT_OK;
}

static lambert_status trace_parts(job *j, const world *w, const sky_patches *sky,
                                  daylight_coefficients *c) {
    tracing t;
    TRY(tracing_begin(j, w, sky, c->all, c->reflected, &t));
    TRY(straight_estimate(j, &t));
    TRY(reflected_trace(j, &t));
    TRY(straight_refine(j, &t));
    for (size_t i = 0; i < t.count * t.columns; i++)
        c->all[i] += c->reflected[i];
    return describe_sensors(j, &t, c);
}

/* Every sweep serves hundreds of columns, so patches cost more than in a still. The mesh starts
 * with this fraction of the preset's, and the check asks for more where they are needed. */
#define FIRST_SCALE 0.2

static lambert_status trace(job *j, const sky_patches *sky, daylight_coefficients *c) {
    simulation *s = &c->simulation;
    TRY(solve_transport(j, &(mesh_request){LAMBERT_FOCUS_SENSORS, .scale = FIRST_SCALE}, NULL, s));
    TRY(solve_lighting(j, s->scene, NULL, s));
    world w = simulation_world(s);
    TRY(STAGE(j, "coefficients", trace_parts(j, &w, sky, c)));
    *j->stats = simulation_stats(s, j->device, *j->stats);
    simulation_keep_geometry(s);
    return LAMBERT_OK;
}

/* ---- The cache ---- */

static size_t value_count(const daylight_coefficients *c) {
    return c->simulation.scene->sensor_count * c->columns;
}

static lambert_status transfer(cache_file *file, void *subject, lambert_error *error) {
    daylight_coefficients *c = subject;
    size_t count = c->simulation.scene->sensor_count;
    TRY(cache_transfer(file, &c->shared_bias, sizeof c->shared_bias, error));
    TRY(cache_transfer(file, c->sensors, count * sizeof *c->sensors, error));
    TRY(cache_transfer(file, c->all, value_count(c) * sizeof *c->all, error));
    return cache_transfer(file, c->reflected, value_count(c) * sizeof *c->reflected, error);
}

/* The key covers the device, and the geometry and materials as they are there. */
static lambert_status find_key(job *j, const simulation *s, digest *key) {
    const lambert_scene *scene = s->scene;
    const scene_solver *given = &scene->solver;
    device_launch launch;
    TRY(suns_launch(j, &s->geometry, 0, &launch));
    LAUNCH_ARGS(&launch, s->geometry.materials);
    TRY(launch_fingerprint(j->device, &launch, &j->scratch.host, key, j->error));
    double settings[] = {given->quality, given->patch_size_m, given->tolerance, given->bounces,
                         given->seed};
    digest_add(key, settings, sizeof settings);
    digest_add(key, &scene->up, sizeof scene->up);
    digest_add_text(key, lambert_version());
    for (const scene_sensor *own = scene->sensors; own < scene->sensors + scene->sensor_count;
         own++)
        digest_add(key, (vec3[]){mesh_point(&s->geometry.mesh, own->position), own->normal},
                   sizeof(vec3[2]));
    return LAMBERT_OK;
}

/* The ranks trace together or not at all. */
static lambert_status load(job *j, const simulation *s, cache_entry *entry, bool *found) {
    *found = false;
    if (entry->folder) {
        TRY(find_key(j, s, &entry->key));
        TRY(cache_load(entry, found, j->error));
    }
    return ranks_all(j->device, found, j->error);
}

/* ---- The coefficients ---- */

/* In cd/m2; the uniform sky has 1. */
#define UNIFORM_GROUND 0.2

static lambert_status begin(job *j, const lambert_scene *scene, daylight_coefficients *c) {
    lambert_scene *uniform;
    TRY(scene_under_uniform_sky(scene, UNIFORM_GROUND, &uniform, j->error));
    uniform->solver.averages_patches = true;
    lambert_status status = simulation_begin(j, uniform, &c->simulation);
    lambert_scene_destroy(&uniform);
    TRY(status);
    TRY(STAGE(j, "bvh", geometry_build(j, c->simulation.scene, &c->simulation.geometry)));
    TRY(ALLOCATE(&c->memory, c->sensors, scene->sensor_count, j->error));
    TRY(ALLOCATE(&c->memory, c->all, value_count(c), j->error));
    return ALLOCATE(&c->memory, c->reflected, value_count(c), j->error);
}

lambert_status coefficients_find(job *j, const lambert_scene *scene, const sky_patches *sky,
                                 const char *cache_folder, daylight_coefficients *c) {
    c->columns = ground_patch(sky) + 1;
    cache_entry entry = {cache_folder && *cache_folder ? cache_folder : NULL, "coefficients",
                         transfer, .subject = c};
    bool found;
    TRY(begin(j, scene, c));
    TRY(STAGE(j, "coefficients", load(j, &c->simulation, &entry, &found)));
    if (found)
        return LAMBERT_OK;
    memset(c->reflected, 0, value_count(c) * sizeof *c->reflected);
    TRY(trace(j, sky, c));
    return entry.folder ? cache_store(&entry, &j->listener, j->error) : LAMBERT_OK;
}

void coefficients_release(daylight_coefficients *c) {
    simulation_release(&c->simulation);
    arena_release(&c->memory);
}

/* ---- Their errors ---- */

/* The patches blur the sun. Blurring it once more changes the mean light by as much again, which
 * is Richardson's extrapolation. */
double coefficients_sun_factor(const daylight_coefficients *c, size_t sensor,
                               const mean_sky *mean) {
    const float *bounced = c->reflected + sensor * c->columns;
    double lux = 0, blurred_lux = 0;
    for (size_t i = 0; i < c->columns; i++) {
        lux += bounced[i] * mean->sun[i];
        blurred_lux += bounced[i] * mean->blurred_sun[i];
    }
    return lux + blurred_lux > 0 ? clamp(lux / blurred_lux, 0.5, 2) : 1;
}

/* The extrapolation leaves about this fraction of the blur's error. */
#define BLUR_LEFT 0.5

/* The sky is smooth, so its light has the noise of the uniform sky's. The sun lights few patches,
 * and adds their own noise. */
double coefficients_error_lux(const daylight_coefficients *c, size_t sensor, const mean_sky *mean) {
    const coefficient_sensor *own = &c->sensors[sensor];
    const float *all = c->all + sensor * c->columns, *bounced = c->reflected + sensor * c->columns;
    double straight = 0, reflected = 0, blur = 0, sun_squares = 0;
    for (size_t i = 0; i < c->columns; i++) {
        straight += (all[i] - bounced[i]) * mean->sky[i];
        reflected += bounced[i] * (mean->sky[i] + mean->sun[i]);
        blur += bounced[i] * (mean->blurred_sun[i] - mean->sun[i]);
        sun_squares += bounced[i] * mean->sun[i] * mean->sun[i];
    }
    double noise = hypot(own->straight_noise * straight, own->reflected_noise * reflected);
    return hypot(hypot(noise, sqrt(own->dispersion * sun_squares)),
                 hypot(own->bias * (straight + reflected), BLUR_LEFT * blur));
}

/* One step has all of the blur's error. */
double coefficients_sun_error(const daylight_coefficients *c, size_t sensor,
                              const patch_weights *sun, const sunny_step *sunny) {
    const float *bounced = c->reflected + sensor * c->columns;
    double blur = -weighted_sum(sun, bounced), squares = 0;
    for (size_t i = 0; i < BLUR_POINTS; i++)
        blur += weighted_sum(&sunny->blurred[i], bounced) / BLUR_POINTS;
    for (size_t i = 0; i < SUN_PATCHES; i++)
        squares += sun->weight[i] * sun->weight[i] * bounced[sun->patch[i]];
    return sqrt(blur * blur + c->sensors[sensor].dispersion * squares);
}
