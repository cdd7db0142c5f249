/* A year of daylight: coefficients for each state of the blinds, then the sensors' light in every
 * step, batch by batch, and their metrics. */
#include "annual/year.h"

#include <stdlib.h>

#include "annual/blinds.h"
#include "annual/metrics.h"
#include "base/api.h"
#include "base/npy.h"
#include "base/threads.h"
#include "scene/blinds.h"
#include "scene/shape/units.h"
#include "sim/receivers/sensors.h"

typedef struct study {
    lambert_year *year;
    lambert_year_options options;
    arena memory;
    year_skies skies;
    blind_schedule blinds;
    daylight_coefficients states[MAX_BLIND_STATES];
    atomic_file *hours_file; /* or NULL */

    /* By sensor */
    size_t *grids;
    double *error_lux;
    double *hour_variances; /* relative: the mean of the sunny steps' */
    double dark_lux;        /* errors are relative to at least this */

    /* By sensor of one batch and lit step */
    hour_batch batch;
    step_light *operated, *of_state;
    float *scratch;
    float *row; /* one sensor's lx in all steps */
} study;

/* ---- The light of a batch ---- */

static bool is_in_state(const study *s, size_t sensor, size_t step, size_t state) {
    return !s->blinds.states || s->blinds.states[s->grids[sensor] * s->skies.count + step] == state;
}

/* About this many of the sunny steps stand for them all. */
enum { SAMPLED_STEPS = 256 };

static void add_hour_variance(const study *s, size_t state, size_t sensor,
                              const step_light *steps) {
    const year_skies *skies = &s->skies;
    size_t stride = skies->sunny_count / SAMPLED_STEPS + 1;
    for (size_t i = 0; i < skies->sunny_count; i += stride) {
        size_t step = skies->sunny[i].step;
        if (!is_in_state(s, sensor, step, state))
            continue;
        const lit_step *own = &skies->steps[step];
        double error =
            own->light.direct *
            coefficients_sun_error(&s->states[state], sensor, &own->sun, &skies->sunny[i]) /
            greater(steps[step].lux, s->dark_lux);
        s->hour_variances[sensor] += error * error / (double)divide_up(skies->sunny_count, stride);
    }
}

/* Takes the steps in which the blinds of the sensor's grid are in that state. The state's error
 * counts by the part of its light that is taken. */
static void take_state(const study *s, size_t state, size_t slot) {
    const year_skies *skies = &s->skies;
    size_t sensor = s->batch.sensors.first + slot, start = slot * skies->count;
    step_light *operated = s->operated + start;
    step_light *own = s->blinds.states ? s->of_state + start : operated;
    batch_read(&s->batch, slot, own);
    add_hour_variance(s, state, sensor, own);
    if (state == 0)
        measure_unshaded(&s->batch, slot, own, s->scratch + start,
                         &s->year->readings[sensor].metrics);
    double all_lux = 1e-30, taken_lux = s->blinds.states ? 0 : all_lux;
    for (size_t i = 0; s->blinds.states && i < skies->count; i++) {
        double lux = i < skies->occupied ? own[i].lux : 0;
        all_lux += lux;
        if (!is_in_state(s, sensor, i, state))
            continue;
        operated[i] = own[i];
        taken_lux += lux;
    }
    s->error_lux[sensor] +=
        taken_lux / all_lux * coefficients_error_lux(&s->states[state], sensor, &skies->mean);
}

/* Errors are relative to at least a fraction of the mean light that comes by the coefficients. */
static double find_dark_lux(const study *s) {
    const daylight_coefficients *open = &s->states[0];
    size_t count = s->year->scene->sensor_count;
    double sum = 0;
    for (size_t i = 0, at = 0; i < count; i++)
        for (size_t k = 0; k < open->columns; k++, at++)
            sum +=
                open->all[at] * s->skies.mean.sky[k] + open->reflected[at] * s->skies.mean.sun[k];
    return greater(DARKNESS_FRACTION * sum / (double)count, 1e-30);
}

static void finish_sensor(const study *s, size_t slot) {
    size_t sensor = s->batch.sensors.first + slot;
    const step_light *steps = s->operated + slot * s->skies.count;
    lambert_year_metrics *metrics = &s->year->readings[sensor].metrics;
    metrics->mean_lux = mean_occupied_lux(&s->skies, steps);
    metrics->error_percent =
        error_percent(s->error_lux[sensor] / greater(metrics->mean_lux, s->dark_lux), 0);
    metrics->hour_error_percent =
        hypot(metrics->error_percent, error_percent(sqrt(s->hour_variances[sensor]), 0));
    measure_operated(&s->skies, steps, metrics);
}

static double weight_of(const lambert_year *year, size_t sensor) {
    return weight_in_grid(&year->scene->sensors[sensor], year->readings[sensor].buried);
}

static float *lux_of_grid(const lambert_year *year, size_t grid_index) {
    return year->grid_lux + grid_index * year->scene->weather->step_count;
}

/* Adds a sensor's steps to its grid's sums, and to the file of hours. */
static lambert_status record_steps(const study *s, size_t slot, lambert_error *error) {
    size_t sensor = s->batch.sensors.first + slot;
    const step_light *steps = s->operated + slot * s->skies.count;
    float *sums = lux_of_grid(s->year, s->grids[sensor]),
          weight = (float)weight_of(s->year, sensor);
    for (size_t i = 0; i < s->skies.count; i++) {
        s->row[s->skies.steps[i].index] = steps[i].lux;
        sums[s->skies.steps[i].index] += weight * steps[i].lux;
    }
    size_t bytes = s->skies.weather->step_count * sizeof *s->row;
    return s->hours_file ? atomic_file_append(s->hours_file, s->row, bytes, error) : LAMBERT_OK;
}

static lambert_status evaluate_batch(const job *j, study *s, sensor_range sensors) {
    for (size_t state = 0; state < s->blinds.state_count; state++) {
        TRY(batch_evaluate(j, &s->states[state], sensors, &s->batch));
        IN_PARALLEL(sensors.count * s->skies.count)
        for (size_t slot = 0; slot < sensors.count; slot++) {
            take_state(s, state, slot);
            if (state + 1 == s->blinds.state_count)
                finish_sensor(s, slot);
        }
    }
    for (size_t slot = 0; slot < sensors.count; slot++)
        TRY(record_steps(s, slot, j->error));
    return LAMBERT_OK;
}

/* ---- All sensors ---- */

static double own_weight(const lambert_year *year, const scene_grid *own) {
    double sum = 0;
    for (size_t i = own->first; i < own->first + own->count; i++)
        sum += weight_of(year, i);
    return sum;
}

/* Turns the grids' sums into means. Zones come last, and go first. */
static void average_grids(const lambert_year *year) {
    const lambert_scene *scene = year->scene;
    size_t steps = scene->weather->step_count;
    for (size_t i = scene->grid_count; i-- > 0;) {
        const scene_grid *own = &scene->grids[i];
        float *lux = lux_of_grid(year, i);
        double weight = own_weight(year, own);
        for (const size_t *k = own->members; k < own->members + own->member_count; k++) {
            weight += own_weight(year, &scene->grids[*k]);
            for (size_t step = 0; step < steps; step++)
                lux[step] += lux_of_grid(year, *k)[step];
        }
        for (size_t step = 0; step < steps && weight > 0; step++)
            lux[step] /= (float)weight;
    }
}

static lambert_status begin_hours(job *j, study *s) {
    lambert_year *year = s->year;
    const lambert_scene *scene = year->scene;
    arena *scratch = &j->scratch.host;
    size_t count = scene->sensor_count, steps = scene->weather->step_count;
    TRY(ALLOCATE(&year->memory, year->readings, count, j->error));
    TRY(ALLOCATE(&year->memory, year->grid_lux, scene->grid_count * steps, j->error));
    TRY(ALLOCATE(scratch, s->grids, count, j->error));
    TRY(ALLOCATE(scratch, s->error_lux, count, j->error));
    TRY(ALLOCATE(scratch, s->hour_variances, count, j->error));
    for (size_t i = 0; i < count; i++) {
        year->readings[i].sensor = scene->sensors[i].name;
        year->readings[i].buried = s->states[0].sensors[i].is_buried;
        vec_store(scene->sensors[i].position, year->readings[i].position);
        vec_store(scene->sensors[i].normal, year->readings[i].normal);
    }
    for (size_t grid_index = 0; grid_index < scene->grid_count; grid_index++)
        for (size_t i = 0; i < scene->grids[grid_index].count; i++)
            s->grids[scene->grids[grid_index].first + i] = grid_index;
    TRY(batch_create(j, &s->skies, count, &s->batch));
    size_t values = s->batch.capacity * s->skies.count;
    TRY(ALLOCATE_UNSET(scratch, s->operated, values, j->error));
    TRY(ALLOCATE_UNSET(scratch, s->of_state, values, j->error));
    TRY(ALLOCATE_UNSET(scratch, s->scratch, values, j->error));
    TRY(ALLOCATE(scratch, s->row, steps, j->error));
    return s->hours_file ? npy_append_header(s->hours_file, count, steps, j->error) : LAMBERT_OK;
}

static lambert_status warn_of_errors(job *j, const study *s) {
    const lambert_scene *scene = s->year->scene;
    lambert_reading *means;
    TRY(ALLOCATE(&j->scratch.host, means, scene->sensor_count, j->error));
    for (size_t i = 0; i < scene->sensor_count; i++) {
        means[i] = reading_of(&scene->sensors[i]);
        means[i].buried = s->year->readings[i].buried;
        means[i].error_percent = (float)s->year->readings[i].metrics.error_percent;
    }
    warn_of_readings(j, scene, means, s->states[0].shared_bias);
    return LAMBERT_OK;
}

static lambert_status evaluate_hours(job *j, study *s) {
    size_t count = s->year->scene->sensor_count;
    s->dark_lux = find_dark_lux(s);
    TRY(begin_hours(j, s));
    for (size_t first = 0; first < count; first += s->batch.capacity) {
        job_progress(j, (double)first / (double)count);
        sensor_range sensors = {first, min_size(s->batch.capacity, count - first)};
        TRY(evaluate_batch(j, s, sensors));
    }
    average_grids(s->year);
    return warn_of_errors(j, s);
}

/* ---- The study ---- */

static lambert_status find_state(job *j, study *s, size_t state) {
    lambert_scene *shaded;
    TRY(scene_with_blinds(s->year->scene, s->blinds.closed[state], &shaded, j->error));
    lambert_status status =
        coefficients_find(j, shaded, &s->skies.patches, s->options.cache_folder, &s->states[state]);
    lambert_scene_destroy(&shaded);
    return status;
}

static lambert_status run_study(job *j, study *s) {
    const lambert_scene *scene = s->year->scene;
    sky_patches patches = sky_patches_around(scene->up, preset_for(&scene->solver).sky_rings);
    TRY(STAGE(j, "skies", skies_build(scene->weather, patches, &s->memory, &s->skies, j->error)));
    TRY(coefficients_find(j, scene, &patches, s->options.cache_folder, &s->states[0]));
    warn_of_findings(s->states[0].simulation.scene, &s->states[0].simulation.geometry.findings,
                     FOR_SENSORS, &j->listener);
    if (scene->blinds_count > 0)
        TRY(STAGE(j, "blinds",
                  blinds_operate(j, &s->skies, &s->states[0], &s->year->memory, &s->blinds)));
    s->year->closed_hours = s->blinds.closed_hours;
    for (size_t state = 1; state < s->blinds.state_count; state++)
        TRY(find_state(j, s, state));
    return STAGE(j, "hours", evaluate_hours(j, s));
}

static lambert_status run_into_file(job *j, study *s) {
    if (!s->options.hours_path || !is_first_rank(j->device))
        return run_study(j, s);
    atomic_file file;
    TRY(atomic_file_begin_output(&file, s->options.hours_path, j->error));
    s->hours_file = &file;
    lambert_status status = run_study(j, s);
    s->hours_file = NULL;
    return atomic_file_end(&file, status, j->error);
}

static lambert_status check_scene(const lambert_scene *scene, const lambert_listener *listener,
                                  lambert_error *error) {
    const scene_weather *weather = scene->weather;
    if (!weather)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "%s: a year needs weather; add a [weather] section whose file is an EPW or WEA",
                    scene->path);
    if (scene->sensor_count == 0)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "%s: there are no sensors to read; add a [sensors] section with a grid or a "
                    "file of points",
                    scene->path);
    bool is_occupied = false;
    for (size_t i = 0; i < weather->step_count; i++)
        is_occupied |= step_is_occupied(weather, &weather->steps[i]);
    if (!is_occupied)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "%s: no step of the weather has its middle in the occupied hours, %g to %g",
                    scene->path, weather->occupied_from, weather->occupied_to);
    warn_of_units(scene, listener);
    return LAMBERT_OK;
}

lambert_status lambert_solve_year(lambert_device *device, const lambert_scene *scene,
                                  const lambert_year_options *options, lambert_year **year,
                                  lambert_error *error) {
    *year = NULL;
    study s = {.blinds.state_count = 1};
    TRY(TAKE_OPTIONS(&s.options, options, error));
    TRY(check_scene(scene, &s.options.listener, error));
    *year = s.year = calloc(1, sizeof **year);
    if (!*year)
        return OUT_OF_MEMORY(error);
    s.year->scene = scene_retain(scene);
    job j = job_on(device, s.options.listener, &s.year->stats, error);
    lambert_status status = run_into_file(&j, &s);
    s.year->stats.device_bytes = device_memory_use(device).peak_bytes;
    for (size_t i = 0; i < MAX_BLIND_STATES; i++)
        coefficients_release(&s.states[i]);
    arena_release(&s.memory);
    if (status != LAMBERT_OK)
        lambert_year_destroy(year);
    return status;
}

void lambert_year_destroy(lambert_year **year) {
    if (!*year)
        return;
    scene_release(&(*year)->scene);
    arena_release(&(*year)->memory);
    free(*year);
    *year = NULL;
}

const lambert_year_reading *lambert_year_readings(const lambert_year *year) {
    return year->readings;
}

lambert_year_summary lambert_year_summarize(const lambert_year *year, size_t grid_index) {
    return summarize_year(year->scene, grid_index, year->readings);
}

lambert_stats lambert_year_stats(const lambert_year *year) {
    return year->stats;
}
