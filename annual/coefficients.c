/* The scene is first solved under a uniform sky, as a still is. That verifies the patches, and
 * finds the portals and any leaks. Then the column solver takes passes until the noise is small. */
#include "annual/coefficients.h"

#include "annual/hours.h"
#include "base/cache.h"
#include "base/threads.h"
#include "scene/material/surface.h"
#include "scene/variants.h"
#include "sim/columns/columns.h"
#include "sim/receivers/sensors.h"
#include "sim/receivers/verification.h"

/* Of the uniform sky's ground, in cd/m2; the sky has 1. */
#define UNIFORM_GROUND 0.2

static double uniform_luminance(const daylight_coefficients *c, size_t column) {
    return column + 1 < c->columns ? 1 : UNIFORM_GROUND;
}

/* ---- Passes ---- */

/* The light that comes straight from the sky, and the reflected light. */
enum { STRAIGHT, REFLECTED, PARTS };

/* A sensor's sums over its passes, under the uniform sky. A pass weighs as many as its segments. */
typedef struct sensor_sums {
    uint passes, weight;
    double lux[PARTS], squares[PARTS];
} sensor_sums;

typedef struct tracing {
    const world *world;
    daylight_coefficients *result; /* which holds sums until the end */
    column_solver solver;
    sensor_sums *sums;
    double *backs;                /* see columns_add_backs */
    double *variance_sums[PARTS]; /* see pooled_variance */

    /* The sensors that take part in a round of passes; a receiver's seed is its index */
    size_t active_count;
    receiver *active;
    float *blocks;        /* of one pass: by block, part and sensor, BLOCK_FLOATS each */
    size_t *first_blocks; /* of each rank */
} tracing;

static float *block_part(const tracing *t, size_t block, size_t part) {
    return t->blocks + (block * PARTS + part) * t->active_count * BLOCK_FLOATS;
}

static double found_lux(const tracing *t, size_t slot, size_t column, size_t part) {
    size_t width = t->solver.block_columns, channels = BLOCK_FLOATS / width;
    const float *value =
        block_part(t, column / width, part) + slot * BLOCK_FLOATS + column % width * channels;
    return channels == 1 ? *value : luminance((vec3){value[0], value[1], value[2]});
}

static void accumulate(const tracing *t, size_t slot) {
    const daylight_coefficients *c = t->result;
    size_t sensor = t->active[slot].seed;
    uint weight = t->solver.receivers.segments;
    double lux[PARTS] = {0};
    for (size_t i = 0; i < c->columns; i++) {
        double straight = found_lux(t, slot, i, STRAIGHT);
        double reflected = found_lux(t, slot, i, REFLECTED);
        c->all[sensor * c->columns + i] += (float)(weight * (straight + reflected));
        c->reflected[sensor * c->columns + i] += (float)(weight * reflected);
        lux[STRAIGHT] += straight * uniform_luminance(c, i);
        lux[REFLECTED] += reflected * uniform_luminance(c, i);
    }
    sensor_sums *sums = &t->sums[sensor];
    sums->passes++;
    sums->weight += weight;
    for (size_t part = 0; part < PARTS; part++) {
        sums->lux[part] += weight * lux[part];
        sums->squares[part] += weight * lux[part] * lux[part];
    }
}

/* The ranks divide the rays, and then the blocks. */
static lambert_status take_pass(job *j, tracing *t, uint pass) {
    const size_t *own = t->first_blocks + device_ranks(j->device)->rank;
    TRY(columns_trace(j, &t->solver, pass));
    if (pass == 0)
        TRY(columns_add_backs(j, &t->solver, t->backs));
    for (size_t block = own[0]; block < own[1]; block++)
        TRY(columns_solve(j, &t->solver, block, block_part(t, block, REFLECTED),
                          block_part(t, block, STRAIGHT)));
    TRY(all_gather_host(j->device, t->blocks, PARTS * t->active_count * sizeof(float[BLOCK_FLOATS]),
                        t->first_blocks, j->error));
    IN_PARALLEL(t->active_count * t->result->columns)
    for (size_t slot = 0; slot < t->active_count; slot++)
        accumulate(t, slot);
    return LAMBERT_OK;
}

/* ---- Noise ---- */

static double part_lux(const sensor_sums *sums, size_t part) {
    return sums->lux[part] / sums->weight;
}

static double uniform_lux(const sensor_sums *sums) {
    return part_lux(sums, STRAIGHT) + part_lux(sums, REFLECTED);
}

/* Errors are relative to at least the darkness of the check. */
static double scale_lux(const tracing *t, size_t sensor) {
    return greater(uniform_lux(&t->sums[sensor]),
                   greater(t->world->radiosity->verdict.sensors.dark_lux, 1e-30));
}

static void sum_variances(const tracing *t) {
    for (size_t i = 0; i < t->world->scene->sensor_count; i++) {
        const sensor_sums *own = &t->sums[i];
        for (size_t part = 0; part < PARTS; part++) {
            double spread = greater(own->squares[part] - own->lux[part] * part_lux(own, part), 0);
            t->variance_sums[part][i + 1] =
                t->variance_sums[part][i] + spread / (own->passes - 1) / pow(scale_lux(t, i), 2);
        }
    }
}

/* The standard error of one part, over all of the sensor's light. */
static double noise_of(const tracing *t, size_t sensor, size_t part) {
    return sqrt(pooled_variance(t->variance_sums[part], t->world->scene->sensor_count, sensor) /
                t->sums[sensor].weight);
}

static double whole_noise(const tracing *t, size_t sensor) {
    return hypot(noise_of(t, sensor, STRAIGHT), noise_of(t, sensor, REFLECTED));
}

/* A pass costs nearly as much for one sensor as for all. So the passes end once the sensors keep
 * the promise together: on average, and at worst in 19 runs of 20. */
static bool keeps_promise(const tracing *t, double tolerance) {
    size_t count = t->world->scene->sensor_count;
    double worst = WORST_NOISE_FRACTION * t->world->preset.worst_promise, sum = 0, misses = 0;
    for (size_t i = 0; i < count; i++) {
        sum += whole_noise(t, i);
        misses += chance_beyond(worst, whole_noise(t, i));
    }
    return sum <= tolerance * (double)count && misses < 1.0 / 20;
}

/* Returns the weight that the remaining sensors lack, on average. */
static double keep_noisy_sensors(tracing *t, double tolerance) {
    size_t kept = 0;
    double lacking = 0;
    for (const receiver *r = t->active; r < t->active + t->active_count; r++) {
        double excess = pow(whole_noise(t, r->seed) / tolerance, 2) - 1;
        if (!(excess > 0))
            continue;
        lacking += excess * t->sums[r->seed].weight;
        t->active[kept++] = *r;
    }
    t->active_count = kept;
    return lacking / (double)max_size(kept, 1);
}

/* Past the usual limit, only the sensors that would break the promise go on. */
enum { FIRST_PASSES = 6, USUAL_PASSES = 32, MAX_PASSES = 256 };

/* Each round adds a third to the passes. It takes at least half of the rays that the sensors seem
 * to lack, since a finer lattice gains more than its number of rays suggests. */
static lambert_status converge(job *j, tracing *t) {
    double lacking = 0;
    for (uint pass = 0; t->active_count > 0 && pass < MAX_PASSES;) {
        uint more = pass == 0 ? FIRST_PASSES : pass / 3;
        TRY(columns_set_receivers(j, &t->solver, t->active, t->active_count, lacking / 2 / more));
        for (uint end = pass + more; pass < end; pass++) {
            job_progress(j, pass / (pass + (double)FIRST_PASSES));
            TRY(take_pass(j, t, pass));
        }
        sum_variances(t);
        double tolerance = sensor_tolerance(t->world, pass >= USUAL_PASSES);
        if (keeps_promise(t, tolerance))
            break;
        lacking = keep_noisy_sensors(t, tolerance);
    }
    return LAMBERT_OK;
}

/* ---- Tracing ---- */

static bool is_colored(const lambert_scene *scene) {
    bool found = false;
    for (size_t i = 0; i < scene->material_count; i++)
        found |= !material_is_grey(&scene->materials[i]);
    return found;
}

static lambert_status begin_tracing(job *j, const sky_patches *sky, tracing *t) {
    const world *w = t->world;
    arena *scratch = &j->scratch.host;
    size_t count = t->active_count = w->scene->sensor_count, ranks = device_ranks(j->device)->size;
    TRY(columns_create(j, w, sky, t->result->columns, is_colored(w->scene), &t->solver));
    TRY(ALLOCATE(scratch, t->sums, count, j->error));
    TRY(ALLOCATE(scratch, t->backs, count, j->error));
    for (size_t part = 0; part < PARTS; part++)
        TRY(ALLOCATE(scratch, t->variance_sums[part], count + 1, j->error));
    TRY(ALLOCATE_UNSET(scratch, t->blocks, t->solver.block_count * PARTS * count * BLOCK_FLOATS,
                       j->error));
    TRY(ALLOCATE(scratch, t->first_blocks, ranks + 1, j->error));
    for (size_t i = 0; i <= ranks; i++)
        t->first_blocks[i] = t->solver.block_count * i / ranks;
    TRY(ALLOCATE(scratch, t->active, count, j->error));
    TRY(sensors_place(j, w, w->scene->sensors, count, 0, t->active));
    for (size_t i = 0; i < count; i++)
        t->result->sensors[i].point = t->active[i].point;
    return LAMBERT_OK;
}

static float noise_over_part(const tracing *t, size_t sensor, size_t part) {
    double lux = part_lux(&t->sums[sensor], part);
    return lux > 0 ? (float)(noise_of(t, sensor, part) * scale_lux(t, sensor) / lux) : 0;
}

/* Turns the sums into means, and describes the sensors. */
static lambert_status end_tracing(job *j, const tracing *t) {
    const world *w = t->world;
    daylight_coefficients *c = t->result;
    size_t count = w->scene->sensor_count;
    lambert_reading *readings;
    TRY(ALLOCATE(&j->scratch.host, readings, count, j->error));
    for (size_t i = 0; i < count; i++) {
        readings[i] = reading_of(&w->scene->sensors[i]);
        readings[i].lux = uniform_lux(&t->sums[i]);
        readings[i].buried = may_be_buried(t->backs[i], readings[i].lux);
    }
    TRY(confirm_buried(j, w, plan_sensors(w), readings, count));
    for (size_t i = 0; i < count; i++) {
        c->sensors[i] = (coefficient_sensor){c->sensors[i].point, noise_over_part(t, i, STRAIGHT),
                                             noise_over_part(t, i, REFLECTED),
                                             (float)sensor_bias(w, i), readings[i].buried};
        for (size_t k = i * c->columns; k < (i + 1) * c->columns; k++) {
            c->all[k] /= (float)t->sums[i].weight;
            c->reflected[k] /= (float)t->sums[i].weight;
        }
    }
    c->shared_bias = w->radiosity->verdict.sensors.bias;
    return LAMBERT_OK;
}

static lambert_status trace_in(job *j, const sky_patches *sky, tracing *t) {
    TRY(begin_tracing(j, sky, t));
    TRY(converge(j, t));
    return end_tracing(j, t);
}

/* Every sweep serves hundreds of columns, so patches cost more than in a still. The mesh starts
 * with this fraction of the preset's, and the check asks for more where they are needed. */
#define FIRST_SCALE 0.2

static lambert_status trace(job *j, const sky_patches *sky, daylight_coefficients *c) {
    simulation *s = &c->simulation;
    TRY(solve_transport(j, &(mesh_request){LAMBERT_FOCUS_SENSORS, .scale = FIRST_SCALE}, NULL, s));
    TRY(solve_lighting(j, s->scene, NULL, s));
    world w = simulation_world(s);
    tracing t = {&w, .result = c};
    lambert_status status = STAGE(j, "coefficients", trace_in(j, sky, &t));
    columns_release(&t.solver);
    *j->stats = simulation_stats(s, j->device, *j->stats);
    simulation_keep_geometry(s);
    return status;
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

static lambert_status begin(job *j, const lambert_scene *scene, daylight_coefficients *c) {
    lambert_scene *uniform;
    TRY(scene_under_uniform_sky(scene, UNIFORM_GROUND, &uniform, j->error));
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
    memset(c->all, 0, value_count(c) * sizeof *c->all);
    memset(c->reflected, 0, value_count(c) * sizeof *c->reflected);
    TRY(trace(j, sky, c));
    return entry.folder ? cache_store(&entry, &j->listener, j->error) : LAMBERT_OK;
}

void coefficients_release(daylight_coefficients *c) {
    simulation_release(&c->simulation);
    arena_release(&c->memory);
}

/* A coefficient's variance is taken to go with its size, as a count of rays does. Then these sums
 * carry the relative noise from the uniform sky to any other. */
typedef struct lighting_sums {
    double uniform, lux, squares;
} lighting_sums;

static void add_patch(double coefficient, double cd_m2, lighting_sums *sums) {
    sums->uniform += coefficient;
    sums->lux += coefficient * cd_m2;
    sums->squares += coefficient * cd_m2 * cd_m2;
}

static double noise_lux(lighting_sums sums, double uniform_noise) {
    return uniform_noise * sqrt(sums.uniform * sums.squares);
}

/* Blurring the sun once more changes the light by as much as the patches' own blur did. */
double coefficients_error_lux(const daylight_coefficients *c, size_t sensor, const mean_sky *mean) {
    const coefficient_sensor *own = &c->sensors[sensor];
    const float *all = c->all + sensor * c->columns, *bounced = c->reflected + sensor * c->columns;
    lighting_sums straight = {0}, reflected = {0};
    double blur_lux = 0;
    for (size_t i = 0; i < c->columns; i++) {
        add_patch(greater(all[i] - bounced[i], 0), mean->sky[i], &straight);
        add_patch(bounced[i], mean->sky[i] + mean->sun[i], &reflected);
        blur_lux += bounced[i] * (mean->blurred_sun[i] - mean->sun[i]);
    }
    return hypot(
        hypot(noise_lux(straight, own->straight_noise), noise_lux(reflected, own->reflected_noise)),
        hypot(own->bias * (straight.lux + reflected.lux), blur_lux));
}
