#include "sim/relight/shares.h"

#include "scene/changes.h"
#include "sim/columns/joint.h"
#include "sim/receivers/patch_light.h"
#include "sim/receivers/portals.h"
#include "sim/receivers/sensors.h"
#include "sim/receivers/verification.h"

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

/* A lighting whose column is being solved. */
typedef struct lit_column {
    size_t index;
    lambert_scene *alone;
    double factor;
    lights lights;
} lit_column;

typedef struct column_work {
    const lambert_scene *scene; /* with all its light */
    simulation *shared;         /* whose transport the columns try first */
    link_bias known_bias;
    simulation retraced;   /* that one, if the caller's has no sample points */
    transport for_sensors; /* a view of it, which owns nothing */
    joint_solver joint;
    arena memory;
    lit_column *block; /* BLOCK_FLOATS */

    /* The column in hand */
    lit_column *column;
    bool is_read;
    lambert_reading *readings;
    double shared_bias;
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
    c->is_read = true;
    c->shared_bias = w->radiosity->verdict.sensors.bias;
    return STAGE(j, "sensors",
                 sensors_measure(j, w, w->scene->sensors, w->scene->sensor_count, c->readings));
}

static world shared_world(column_work *c, const lambert_scene *scene, lights *l) {
    world w = simulation_world(c->shared);
    return (world){scene, w.preset, w.geometry, &c->for_sensors, l, &c->radiosity};
}

/* Something that is done in the world of the column in hand, on the shared patches. */
typedef lambert_status column_step(job *j, const world *w, column_work *c);

/* Emission is part of the device's materials, which are put back even after a failure. */
static lambert_status take_step(job *j, column_work *c, column_step *step) {
    world w = shared_world(c, c->column->alone, &c->column->lights);
    if (same_emission(w.scene, c->scene))
        return step(j, &w, c);
    lambert_status status = STAGE(j, "direct", materials_update_colors(j, w.scene, w.geometry));
    if (status == LAMBERT_OK)
        status = step(j, &w, c);
    lambert_error ignored;
    job back = job_on(j->device, (lambert_listener){0}, j->stats, status ? &ignored : j->error);
    lambert_status restored =
        STAGE(&back, "direct", materials_update_colors(&back, c->scene, w.geometry));
    return status != LAMBERT_OK ? status : restored;
}

static lambert_status light_patches(job *j, const world *w) {
    TRY(lights_upload(j, w->scene, w->geometry, w->transport, lighting_of(w->scene), w->lights));
    return direct_light(j, w);
}

static void release_light(column_work *c) {
    radiosity_release(&c->radiosity);
    lights_release(&c->column->lights);
}

/* ---- A column alone ---- */

static lambert_status try_alone(job *j, const world *w, column_work *c) {
    TRY(STAGE(j, "direct", light_patches(j, w)));
    TRY(solve_bounces(j, w, c->known_bias, true));
    bool suffices = c->radiosity.verdict.excess <= 1 || w->scene->solver.patch_size_m > 0;
    return suffices ? read_column(j, w, c) : LAMBERT_OK;
}

static lambert_status solve_on_own_patches(job *j, column_work *c) {
    release_light(c);
    TRY(trace_anew(j, c->scene, c->column->alone, 1, &c->own));
    TRY(solve_lighting(j, c->column->alone, NULL, &c->own));
    world w = simulation_world(&c->own);
    TRY(read_column(j, &w, c));
    simulation_release(&c->own);
    return LAMBERT_OK;
}

/* ---- Columns together ---- */

/* The joint solver's rays cost about as much as the defect corrections of a few lightings. The
 * choice goes by all lightings, so that no column depends on which others are missing. */
enum { MIN_JOINT_LIGHTINGS = 8 };

/* Its rays take no direct light where they scatter, and its sweeps count no bounces. */
static bool suits_joint_solver(const column_work *c, const share_matrix *m) {
    return m->lightings.count >= MIN_JOINT_LIGHTINGS && c->known_bias != LINKS_LEAK &&
           c->scene->solver.bounces == BOUNCES_UNLIMITED;
}

static lambert_status create_joint_solver(job *j, column_work *c, bool is_colored) {
    world w = shared_world(c, c->scene, &c->column->lights);
    TRY(lights_upload(j, w.scene, w.geometry, w.transport, (lighting){0}, w.lights));
    TRY(radiosity_reset(j, w.transport, w.radiosity));
    return joint_create(j, &w, is_colored, &c->joint);
}

static lambert_status store_direct_light(job *j, const world *w, column_work *c) {
    TRY(STAGE(j, "direct", light_patches(j, w)));
    return joint_store(j, &c->joint, (uint)(c->column - c->block), w->radiosity);
}

static lambert_status try_joint_solution(job *j, const world *w, column_work *c) {
    const verdict *found = &w->radiosity->verdict;
    TRY(joint_load(j, &c->joint, (uint)(c->column - c->block), w->transport, w->radiosity));
    TRY(STAGE(j, "aims", portals_find_for_receivers(j, w)));
    TRY(STAGE(j, "verify", verify(j, w)));
    bool suffices = found->excess <= 1 && found->link_bias == LINKS_UNBIASED;
    return suffices ? read_column(j, w, c) : LAMBERT_OK;
}

static lambert_status sweep_together(job *j, column_work *c, size_t count) {
    for (c->column = c->block; c->column < c->block + count; c->column++)
        TRY(take_step(j, c, store_direct_light));
    return STAGE(j, "sweeps", block_solve(j, &c->joint.block));
}

/* ---- All columns ---- */

/* Only the sensors are verified, whatever else the patches were laid for. */
static lambert_status prepare(job *j, column_work *c, const share_matrix *m) {
    if (!c->shared->transport.points) {
        TRY(trace_anew(j, c->scene, c->scene, greater(c->shared->transport.scale, 1),
                       &c->retraced));
        c->shared = &c->retraced;
        TRY(STAGE(j, "direct",
                  patches_find_reflectance(j, &c->shared->geometry, &c->shared->transport)));
    }
    c->for_sensors = c->shared->transport;
    c->for_sensors.focus = LAMBERT_FOCUS_SENSORS;
    c->for_sensors.viewed_point_count = 0;
    TRY(ALLOCATE(&c->memory, c->readings, c->scene->sensor_count, j->error));
    TRY(ALLOCATE(&c->memory, c->block, BLOCK_FLOATS, j->error));
    c->column = c->block;
    return suits_joint_solver(c, m)
               ? STAGE(j, "links", create_joint_solver(j, c, m->lightings.channels > 1))
               : LAMBERT_OK;
}

/* Each way of solving a column is tried only if the check has failed the one before. */
static lambert_status finish_column(job *j, column_work *c, share_matrix *m) {
    c->is_read = false;
    if (c->joint.columns > 0)
        TRY(take_step(j, c, try_joint_solution));
    if (!c->is_read)
        TRY(take_step(j, c, try_alone));
    if (!c->is_read)
        TRY(solve_on_own_patches(j, c));
    release_light(c);
    lambert_scene_destroy(&c->column->alone);
    share_column found = {.factor = c->column->factor, .shared_bias = c->shared_bias};
    return keep_column(m, c->column->index, found, c->readings, c->scene->sensor_count, j->error);
}

static size_t next_wanted(const share_matrix *m, bool all, size_t index) {
    const scaled_lighting *items = m->lightings.items;
    while (index < m->lightings.count &&
           (items[index].is_solved || !(all || items[index].factor > 0)))
        index++;
    return index;
}

static lambert_status solve_columns(job *j, column_work *c, bool all, share_matrix *m) {
    TRY(prepare(j, c, m));
    for (size_t index = next_wanted(m, all, 0); index < m->lightings.count;) {
        size_t count = 0;
        for (; count < max_size(c->joint.columns, 1) && index < m->lightings.count; count++) {
            lit_column *own = &c->block[count];
            own->index = index;
            TRY(lightings_make_scene(&m->lightings, index, c->scene, &own->alone, &own->factor,
                                     j->error));
            index = next_wanted(m, all, index + 1);
        }
        if (c->joint.columns > 0)
            TRY(sweep_together(j, c, count));
        for (c->column = c->block; c->column < c->block + count; c->column++)
            TRY(finish_column(j, c, m));
    }
    return LAMBERT_OK;
}

lambert_status shares_solve(job *j, simulation *s, const lambert_scene *scene, bool all,
                            share_matrix *m) {
    if (next_wanted(m, all, 0) == m->lightings.count)
        return LAMBERT_OK;
    column_work c = {scene, s,
                     .known_bias = s->scene->is_animated ? s->known_bias : s->radiosity.link_bias};
    lambert_status status = solve_columns(j, &c, all, m);
    radiosity_release(&c.radiosity);
    for (size_t i = 0; c.block && i < BLOCK_FLOATS; i++) {
        lights_release(&c.block[i].lights);
        lambert_scene_destroy(&c.block[i].alone);
    }
    joint_release(&c.joint);
    simulation_release(&c.own);
    simulation_release(&c.retraced);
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
