/* A sensor's samples are split into several estimates, and doubled until those agree as well as the
 * quality asks. They interleave in one lattice, so their mean is better than their scatter
 * suggests.
 *
 * Drawing lamps at random is noisy, and a sensor can afford to ask thousands of them once. So a
 * crowd of lamps is summed, and samples are left only their half shadows. */
#include "sim/receivers/sensors.h"

#include "sim/lights/lights.h"
#include "sim/receivers/buried.h"
#include "sim/receivers/gather.h"
#include "sim/receivers/sensor_offset.h"
#include "sim/relight/animation.h"

enum { BATCH_RAYS = 64, SENSORS_AT_ONCE = 1 << 14, FEW_SENSORS = 32 };
enum { MOST_SUMMED_LAMPS = 8192, HALF_SHADOW_SAMPLES = 8 };

/* A sensor may be buried if back sides take this share of its view, or if it is dark: just under
 * the next box of a stack it sees hardly any. */
#define SUSPECT_BACKS 0.02

typedef struct account {
    double lamp_lux;      /* of the summed lamps */
    double lux[REPLICAS]; /* of all else */
} account;

/* The sensors that still need samples. */
typedef struct roster {
    size_t count;
    receiver *receivers;
    uint *numbers; /* which are their seeds too */
    account *accounts;
    estimate *fresh, *half_shadows; /* REPLICAS a sensor */
} roster;

static lambert_status make_roster(roster *r, size_t sensors, arena *memory, lambert_error *error) {
    TRY(ALLOCATE(memory, r->receivers, sensors, error));
    TRY(ALLOCATE(memory, r->numbers, sensors, error));
    TRY(ALLOCATE(memory, r->accounts, sensors, error));
    TRY(ALLOCATE(memory, r->fresh, REPLICAS * sensors, error));
    return ALLOCATE(memory, r->half_shadows, REPLICAS * sensors, error);
}

static void enrol(roster *r, const scene_sensor *sensors, size_t first, size_t count,
                  lambert_reading *readings) {
    r->count = count;
    for (size_t i = 0; i < count; i++) {
        const scene_sensor *sensor = &sensors[first + i];
        vec3 p = sensor->position, n = sensor->normal;
        r->numbers[i] = (uint)(first + i);
        r->accounts[i] = (account){0};
        readings[first + i] = (lambert_reading){
            .sensor = sensor->name, .position = {p.x, p.y, p.z}, .normal = {n.x, n.y, n.z}};
    }
}

/* Takes a sensor's fresh estimates in: they follow the earlier ones, and neighbours in that row are
 * then joined. Returns the standard error. */
static double update(const roster *r, size_t sensor, bool is_first, lambert_reading *reading) {
    account *own = &r->accounts[sensor];
    double row[2 * REPLICAS], backs = 0;
    for (size_t i = 0, at = REPLICAS * sensor; i < REPLICAS; i++, at++) {
        vec3 fresh = vec_add(unpack(r->fresh[at].lux), unpack(r->half_shadows[at].lux));
        row[i] = own->lux[i];
        row[REPLICAS + i] = luminance(fresh);
        backs += r->fresh[at].back_share / REPLICAS;
    }
    for (size_t i = 0; i < REPLICAS; i++)
        own->lux[i] = is_first ? row[REPLICAS + i] : (row[2 * i] + row[2 * i + 1]) / 2;
    reading->lux = greater(own->lamp_lux + replica_mean(own->lux), 0);
    reading->buried = backs > SUSPECT_BACKS || reading->lux == 0;
    return replica_error(own->lux);
}

static void dismiss_settled(roster *r, bool is_first, double tolerance, lambert_reading *readings) {
    size_t kept = 0;
    for (size_t i = 0; i < r->count; i++) {
        lambert_reading *reading = &readings[r->numbers[i]];
        double doubt = update(r, i, is_first, reading);
        if (doubt <= tolerance * reading->lux)
            continue;
        r->receivers[kept] = r->receivers[i];
        r->numbers[kept] = r->numbers[i];
        r->accounts[kept++] = r->accounts[i];
    }
    r->count = kept;
}

static bool has_wide_lamps(const lambert_scene *scene) {
    bool found = false;
    for (size_t i = 0; i < scene->light_count && !found; i++)
        found = scene->lights[i].radius_m > 0 || scene->lights[i].opening.length_m > 0 ||
                scene->lights[i].opening.width_m > 0;
    return found;
}

static bool sums_lamps(const lambert_solution *solution) {
    uint count = solution->light_header.lamp_count;
    return count > ENUMERATED_LAMPS && count <= MOST_SUMMED_LAMPS;
}

static lambert_status sum_lamps(const lambert_solution *solution, const roster *r,
                                lambert_error *error) {
    probe_job job = {r->count,
                     r->receivers,
                     r->numbers,
                     {.sampled = SUMMED_LAMPS / 2},
                     .batches = (uint)divide_up(solution->light_header.lamp_count, SUMMED_LAMPS),
                     .kernel = "sum_lamps"};
    TRY(probes_gather(solution, &job, r->fresh, error));
    for (size_t i = 0; i < r->count; i++)
        r->accounts[i].lamp_lux = luminance(unpack(r->fresh[i].lux));
    return LAMBERT_OK;
}

static lambert_status sample_penumbras(const lambert_solution *solution, const roster *r,
                                       probe_job job, lambert_error *error) {
    job.kernel = "sample_penumbras";
    job.plan = (gather_plan){.sampled = HALF_SHADOW_SAMPLES, .seed = job.plan.seed};
    return probes_gather(solution, &job, r->half_shadows, error);
}

static gather_plan plan_sensors(const lambert_solution *solution) {
    gather_plan plan =
        plan_rays(solution, GATHER_SKY | GATHER_REFLECTED, BATCH_RAYS, STREAM_SENSORS);
    plan.rays = BATCH_RAYS; /* even if they bring no light, they tell whether it is buried */
    /* With few samples of a disc, all estimates could agree on full shadow at its edge. */
    const lambert_scene *scene = solution->scene;
    bool has_discs = luminance(scene->sun.illuminance) > 0 || has_wide_lamps(scene);
    plan.enumerated = !has_enumerated_lights(solution) ? 0 : has_discs ? BATCH_RAYS / 2 : 1;
    plan.sampled = has_sampled_lights(solution) ? BATCH_RAYS / 2 : 0;
    return plan;
}

static lambert_status settle(const lambert_solution *solution, roster *r, lambert_reading *readings,
                             lambert_error *error) {
    const quality_preset *e = &solution->preset;
    double tolerance = r->count <= FEW_SENSORS ? e->few_sensor_error : e->sensor_error;
    probe_job job = {.receivers = r->receivers,
                     .seeds = r->numbers,
                     .plan = plan_sensors(solution),
                     .batches = REPLICAS * e->least_batches,
                     .in_replicas = true};
    if (sums_lamps(solution)) {
        job.plan.flags |= GATHER_NO_LAMPS;
        job.plan.sampled *= solution->light_header.emitter_count > 0;
    }
    bool has_half_shadows = sums_lamps(solution) && has_wide_lamps(solution->scene);
    while (r->count > 0 && job.first_batch < REPLICAS * e->most_batches) {
        job.count = r->count;
        TRY(probes_gather(solution, &job, r->fresh, error));
        if (has_half_shadows)
            TRY(sample_penumbras(solution, r, job, error));
        dismiss_settled(r, job.first_batch == 0, tolerance, readings);
        job.first_batch += job.batches;
        job.batches = job.first_batch;
    }
    return LAMBERT_OK;
}

static lambert_status measure(const lambert_solution *solution, const scene_sensor *sensors,
                              size_t count, lambert_reading *readings, arena *scratch,
                              lambert_error *error) {
    roster r;
    TRY(make_roster(&r, min_size(count, SENSORS_AT_ONCE), scratch, error));
    for (size_t first = 0; first < count; first += SENSORS_AT_ONCE) {
        report_progress(&solution->options.listener, "sensors", (double)first / (double)count);
        size_t some = min_size(SENSORS_AT_ONCE, count - first);
        TRY(footing_find(solution, sensors + first, some, r.receivers, error));
        enrol(&r, sensors, first, some, readings);
        if (sums_lamps(solution))
            TRY(sum_lamps(solution, &r, error));
        TRY(settle(solution, &r, readings, error));
    }
    return burial_confirm(solution, plan_sensors(solution), readings, count, error);
}

lambert_status sensors_read(lambert_solution *solution, const scene_sensor *sensors, size_t count,
                            lambert_reading *readings, lambert_error *error) {
    stage step = stage_begin(solution, "sensors");
    return stage_end(&step, measure(solution, sensors, count, readings, &step.scratch.host, error),
                     error);
}

lambert_status lambert_measure(lambert_solution *solution, lambert_reading *readings,
                               lambert_error *error) {
    const lambert_scene *scene = solution->scene;
    TRY(animation_light(solution, PART_ALL, error));
    return sensors_read(solution, scene->sensors, scene->sensor_count, readings, error);
}

double lambert_solution_sky_lux(const lambert_solution *solution) {
    return scene_sky_lux(solution->scene);
}
