#include "sim/relight/shares.h"

#include "scene/changes.h"
#include "sim/receivers/patch_light.h"
#include "sim/receivers/sensors.h"

typedef struct share_entry {
    float lux, error_lux; /* the latter is the bound for 19 in 20 */
    bool is_buried;
} share_entry;

typedef struct share_column {
    share_entry *entries; /* by sensor */
    double factor;        /* of the lighting, as it was solved */
    double dark_lux, shared_bias;
} share_column;

void shares_release(share_matrix *m) {
    lightings_release(&m->lightings);
    arena_release(&m->memory);
    m->columns = NULL;
}

size_t shares_missing(const share_matrix *m) {
    size_t missing = 0;
    for (size_t i = 0; i < m->lightings.count; i++)
        missing += m->lightings.items[i].factor > 0 && !m->lightings.items[i].is_solved;
    return missing;
}

double dark_lux_of(const lambert_reading *readings, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += readings[i].lux / (double)count;
    return DARKNESS_FRACTION * sum;
}

/* ---- Columns ---- */

/* `found` lacks its entries and its darkness. */
static lambert_status keep_column(share_matrix *m, size_t index, share_column found,
                                  const lambert_reading *readings, size_t count,
                                  lambert_error *error) {
    if (!m->columns)
        TRY(ALLOCATE(&m->memory, m->columns, m->lightings.component_count, error));
    found.entries = m->columns[index].entries;
    if (!found.entries)
        TRY(ALLOCATE_UNSET(&m->memory, found.entries, count, error));
    found.dark_lux = dark_lux_of(readings, count);
    for (size_t i = 0; i < count; i++) {
        const lambert_reading *own = &readings[i];
        double error_lux = own->error_percent / 100 * greater(own->lux, found.dark_lux);
        found.entries[i] = (share_entry){(float)own->lux, (float)error_lux, own->buried};
    }
    m->columns[index] = found;
    m->lightings.items[index].is_solved = true;
    return LAMBERT_OK;
}

/* Fainter light may have lost digits in single precision. */
#define MIN_ADOPTED_LUX 1e-9

lambert_status shares_adopt(share_matrix *m, const lambert_scene *scene,
                            const lambert_reading *readings, double shared_bias,
                            lambert_error *error) {
    TRY(lightings_take_up(&m->lightings, scene, error));
    if (m->lightings.count != 1 || shares_missing(m) != 1 ||
        dark_lux_of(readings, scene->sensor_count) < MIN_ADOPTED_LUX)
        return LAMBERT_OK;
    share_column found = {.factor = m->lightings.items->factor, .shared_bias = shared_bias};
    return keep_column(m, 0, found, readings, scene->sensor_count, error);
}

/* ---- Solving ---- */

typedef struct column_work {
    const lambert_scene *scene; /* with all its light */
    simulation *shared;         /* whose transport the columns try first */
    link_bias known_bias;
    simulation retraced; /* that one, if the caller's has no sample points */
    arena memory;

    /* The column that is being solved */
    lambert_scene *alone;
    lambert_reading *readings;
    double shared_bias;
    lights lights;
    radiosity radiosity;
    simulation own; /* if the shared patches miss the promise */
} column_work;

/* The geometry is the whole scene's, whose emitters decide which coplanar front is visible. */
static lambert_status trace_anew(job *j, const lambert_scene *whole, const lambert_scene *lit,
                                 double scale, simulation *s) {
    *s = (simulation){.scene = scene_retain(whole)};
    TRY(STAGE(j, "bvh", geometry_build(j, whole, &s->geometry)));
    TRY(simulation_update(j, lit, s));
    return solve_transport(j, &(mesh_request){LAMBERT_FOCUS_SENSORS, .scale = scale}, NULL, s);
}

static lambert_status read_column(job *j, const world *w, column_work *c) {
    c->shared_bias = w->radiosity->verdict.sensors.bias;
    return STAGE(j, "sensors",
                 sensors_measure(j, w, w->scene->sensors, w->scene->sensor_count, c->readings));
}

static lambert_status light_patches(job *j, const world *w) {
    TRY(lights_upload(j, w->scene, w->geometry, w->transport, lighting_of(w->scene), w->lights));
    return direct_light(j, w);
}

/* Only the sensors are verified, whatever else the patches were laid for. */
static lambert_status try_shared_patches(job *j, column_work *c, bool *suffice) {
    transport for_sensors = c->shared->transport;
    for_sensors.focus = LAMBERT_FOCUS_SENSORS;
    for_sensors.viewed_point_count = 0;
    world w = simulation_world(c->shared);
    w = (world){c->alone, w.preset, w.geometry, &for_sensors, &c->lights, &c->radiosity};
    TRY(STAGE(j, "direct", light_patches(j, &w)));
    TRY(solve_bounces(j, &w, c->known_bias, true));
    *suffice = c->radiosity.verdict.excess <= 1 || w.scene->solver.patch_size_m > 0;
    return *suffice ? read_column(j, &w, c) : LAMBERT_OK;
}

/* Emission is part of the device's materials, which are put back even after a failure. */
static lambert_status try_with_own_emission(job *j, column_work *c, bool *suffice) {
    const geometry *g = &c->shared->geometry;
    if (same_emission(c->alone, c->scene))
        return try_shared_patches(j, c, suffice);
    lambert_status status = STAGE(j, "direct", materials_update_colors(j, c->alone, g));
    if (status == LAMBERT_OK)
        status = try_shared_patches(j, c, suffice);
    lambert_error ignored;
    job back = job_on(j->device, (lambert_listener){0}, j->stats, status ? &ignored : j->error);
    lambert_status restored = STAGE(&back, "direct", materials_update_colors(&back, c->scene, g));
    return status != LAMBERT_OK ? status : restored;
}

static void release_light(column_work *c) {
    radiosity_release(&c->radiosity);
    lights_release(&c->lights);
}

static lambert_status solve_alone(job *j, column_work *c) {
    bool suffice;
    TRY(try_with_own_emission(j, c, &suffice));
    release_light(c);
    if (suffice)
        return LAMBERT_OK;
    TRY(trace_anew(j, c->scene, c->alone, 1, &c->own));
    TRY(solve_lighting(j, c->alone, NULL, &c->own));
    world w = simulation_world(&c->own);
    TRY(read_column(j, &w, c));
    simulation_release(&c->own);
    return LAMBERT_OK;
}

static lambert_status solve_column(job *j, column_work *c, share_matrix *m, size_t index) {
    if (!c->shared->transport.points) {
        TRY(trace_anew(j, c->scene, c->scene, greater(c->shared->transport.scale, 1),
                       &c->retraced));
        c->shared = &c->retraced;
        TRY(STAGE(j, "direct",
                  patches_find_reflectance(j, &c->shared->geometry, &c->shared->transport)));
    }
    share_column found = {0};
    lambert_scene_destroy(&c->alone);
    TRY(lightings_make_scene(&m->lightings, index, c->scene, &c->alone, &found.factor, j->error));
    TRY(solve_alone(j, c));
    found.shared_bias = c->shared_bias;
    return keep_column(m, index, found, c->readings, c->scene->sensor_count, j->error);
}

lambert_status shares_solve(job *j, simulation *s, const lambert_scene *scene, bool all,
                            share_matrix *m) {
    column_work c = {scene, s,
                     .known_bias = s->scene->is_animated ? s->known_bias : s->radiosity.link_bias};
    lambert_status status = ALLOCATE(&c.memory, c.readings, scene->sensor_count, j->error);
    for (size_t i = 0; i < m->lightings.count && status == LAMBERT_OK; i++)
        if (!m->lightings.items[i].is_solved && (all || m->lightings.items[i].factor > 0))
            status = solve_column(j, &c, m, i);
    release_light(&c);
    simulation_release(&c.own);
    simulation_release(&c.retraced);
    lambert_scene_destroy(&c.alone);
    arena_release(&c.memory);
    return status;
}

/* ---- Mixing ---- */

typedef struct sensor_mix {
    double lux, error_lux;
    double buried_lux; /* from the columns in which the sensor is buried */
    bool may_be_buried;
} sensor_mix;

/* The columns share their patches and rays, so no part of their errors is taken to cancel. */
static void add_column(const share_column *column, double weight, size_t count, sensor_mix *sums) {
    for (size_t i = 0; i < count; i++) {
        const share_entry *own = &column->entries[i];
        sums[i].lux += weight * own->lux;
        sums[i].error_lux += weight * own->error_lux;
        sums[i].buried_lux += own->is_buried ? weight * own->lux : 0;
        sums[i].may_be_buried |= own->is_buried;
    }
}

/* A sensor is buried if a column says so, unless the others light it, as a lamp inside does. */
static void describe(const sensor_mix *sum, double dark_lux, lambert_reading *reading) {
    reading->lux = sum->lux;
    reading->buried =
        sum->may_be_buried && sum->lux - sum->buried_lux <= greater(sum->buried_lux, dark_lux);
    if (sum->lux > 0)
        reading->error_percent = (float)(100 * sum->error_lux / greater(sum->lux, dark_lux));
}

lambert_status shares_mix(const share_matrix *m, const lambert_scene *scene,
                          const light_source *source, lambert_reading *readings,
                          double *shared_bias, lambert_error *error) {
    arena scratch = {0};
    sensor_mix *sums;
    TRY(ALLOCATE(&scratch, sums, scene->sensor_count, error));
    double dark_lux = 0, bias_lux = 0;
    for (size_t k = 0; k < m->lightings.count; k++) {
        double factor = m->lightings.items[k].factor;
        if (factor == 0 || (source && !lighting_is_of(&m->lightings, k, source)))
            continue;
        const share_column *column = &m->columns[k];
        double weight = factor / column->factor;
        add_column(column, weight, scene->sensor_count, sums);
        dark_lux += weight * column->dark_lux;
        bias_lux += weight * column->dark_lux * column->shared_bias;
    }
    for (size_t i = 0; i < scene->sensor_count; i++) {
        readings[i] = reading_of(&scene->sensors[i]);
        describe(&sums[i], dark_lux, &readings[i]);
    }
    *shared_bias = dark_lux > 0 ? bias_lux / dark_lux : 0;
    arena_release(&scratch);
    return LAMBERT_OK;
}
