/* Adaptive sampling. A sensor's samples are split into replicas, and doubled until those agree as
 * well as the quality asks. The replicas interleave in one lattice, so their mean is better than
 * their scatter suggests.
 *
 * Drawing lamps at random is noisy, and a sensor can afford to evaluate thousands of them once. So
 * many lamps are summed, and only their penumbras are sampled. */
#include "sim/receivers/sensors.h"

#include "base/sampling.h"
#include "sim/kernels/coplanar.h"
#include "sim/receivers/verification.h"

enum { BATCH_RAYS = 64, SENSORS_AT_ONCE = 1 << 14, MANY_SENSORS = 256 };
enum { MOST_SUMMED_LAMPS = 8192, PENUMBRA_SAMPLES = 8 };

/* A sensor may be buried if back sides take this fraction of its view, or if it is dark: just under
 * the next box of a stack it sees hardly any backs. */
#define BURIED_BACK_FRACTION 0.02

lambert_reading reading_of(const scene_sensor *sensor) {
    vec3 p = sensor->position, n = sensor->normal;
    return (lambert_reading){
        .sensor = sensor->name, .position = {p.x, p.y, p.z}, .normal = {n.x, n.y, n.z}};
}

/* ---- The sensors' offsets ----
 * With round numbers, a grid's point falls exactly into the side of a cupboard. Half of its rays
 * would then start inside, so short test rays look for such walls from four sides. */

enum { WALL_RAYS = 8 };

/* How far from its sensor a test ray starts, in the sensor's ray offsets. */
#define WALL_RAY_OFFSETS 4

/* The rays come in pairs that pass on either side of the sensor, since it may lie in an edge. */
static void aim_wall_rays(const mesh *m, const scene_sensor *sensor, ray rays[WALL_RAYS]) {
    vec3 point = mesh_sensor_point(m, sensor), direction = tangent_of(sensor->normal);
    double reach = WALL_RAY_OFFSETS * vec_length(vec_sub(point, mesh_point(m, sensor->position)));
    for (ray *pair = rays; pair < rays + WALL_RAYS; pair += 2) {
        vec3 start = vec_madd(point, direction, -reach),
             aside = vec_cross(sensor->normal, direction);
        pair[0] = (ray){pack(vec_madd(start, aside, reach / 4)), pack(direction)};
        pair[1] = (ray){pack(vec_madd(start, aside, -reach / 4)), pack(direction)};
        direction = aside;
    }
}

/* The largest front that the point lies in, or NULL. So the back of a cupboard gives way to the
 * wall behind it. */
static const triangle_attributes *wall_through(const mesh *m, vec3 point, vec3 normal,
                                               const ray_result hits[WALL_RAYS]) {
    const triangle_attributes *largest = NULL;
    for (const ray_result *hit = hits; hit < hits + WALL_RAYS; hit++) {
        if (hit->point.side == NONE || hit->point.side & 1)
            continue;
        const triangle_attributes *f = &m->attributes[hit->point.side / 2];
        bool is_wall = fabs(vec_dot(unpack(f->normal), normal)) < 0.5;
        if (is_wall && fabs(plane_distance(f, point)) < COPLANAR_GAP * f->ray_offset &&
            (!largest || area_of_face(f) > area_of_face(largest)))
            largest = f;
    }
    return largest;
}

static vec3 step_out_of_walls(const mesh *m, const scene_sensor *sensor,
                              const ray_result hits[WALL_RAYS]) {
    vec3 point = mesh_sensor_point(m, sensor);
    const triangle_attributes *wall;
    for (int i = 0; i < WALL_RAYS && (wall = wall_through(m, point, sensor->normal, hits)); i++)
        point =
            vec_madd(point, unpack(wall->normal), wall->ray_offset - plane_distance(wall, point));
    return point;
}

static lambert_status place(const job *j, const world *w, const scene_sensor *sensors, size_t count,
                            uint first_seed, receiver *receivers, arena *scratch) {
    const mesh *m = &w->geometry->mesh;
    ray *rays;
    ray_result *hits;
    TRY(ALLOCATE(scratch, rays, WALL_RAYS * count, j->error));
    TRY(ALLOCATE(scratch, hits, WALL_RAYS * count, j->error));
    for (size_t i = 0; i < count; i++)
        aim_wall_rays(m, &sensors[i], rays + WALL_RAYS * i);
    TRY(query_rays(j, w->geometry, w->transport, rays, WALL_RAYS * count, hits));
    for (size_t i = 0; i < count; i++)
        receivers[i] = receiver_at(pack(step_out_of_walls(m, &sensors[i], hits + WALL_RAYS * i)),
                                   pack(sensors[i].normal), first_seed + (uint)i);
    return LAMBERT_OK;
}

lambert_status sensors_place(const job *j, const world *w, const scene_sensor *sensors,
                             size_t count, uint first_seed, receiver *receivers) {
    arena scratch = {0};
    lambert_status status = place(j, w, sensors, count, first_seed, receivers, &scratch);
    arena_release(&scratch);
    return status;
}

/* ---- Measuring ---- */

typedef struct accumulator {
    double lamp_lux;      /* of the summed lamps */
    double lux[REPLICAS]; /* of all other light */
    double error_lux;     /* the standard error */
} accumulator;

/* The sensors that still need samples. A receiver's seed is the index of its reading. */
typedef struct active_set {
    size_t count;
    receiver *receivers;
    accumulator *accumulators;
    estimate *fresh, *penumbras; /* REPLICAS for each sensor */
    double dark_lux;             /* errors are relative to at least this */
} active_set;

/* Appends a sensor's fresh replicas to its earlier ones, and averages neighbours in that row.
 */
static void accumulate(const active_set *set, size_t sensor, bool is_first,
                       lambert_reading *reading) {
    accumulator *own = &set->accumulators[sensor];
    double row[2 * REPLICAS], backs = 0;
    for (size_t i = 0, at = REPLICAS * sensor; i < REPLICAS; i++, at++) {
        row[i] = own->lux[i];
        row[REPLICAS + i] =
            luminance(vec_add(unpack(set->fresh[at].lux), unpack(set->penumbras[at].lux)));
        backs += set->fresh[at].back_fraction / REPLICAS;
    }
    for (size_t i = 0; i < REPLICAS; i++)
        own->lux[i] = is_first ? row[REPLICAS + i] : (row[2 * i] + row[2 * i + 1]) / 2;
    reading->lux = greater(own->lamp_lux + replica_mean(own->lux), 0);
    reading->buried = backs > BURIED_BACK_FRACTION || reading->lux == 0;
    own->error_lux = replica_error(own->lux);
}

static void accumulate_all(const world *w, active_set *set, bool is_first,
                           lambert_reading *readings) {
    double sum_lux = 0;
    for (size_t i = 0; i < set->count; i++) {
        accumulate(set, i, is_first, &readings[set->receivers[i].seed]);
        sum_lux += readings[set->receivers[i].seed].lux;
    }
    double known_lux = w->radiosity->verdict.sensors.dark_lux; /* from a sample of all sensors */
    if (is_first)
        set->dark_lux = known_lux > 0 && set->count < w->scene->sensor_count
                            ? known_lux
                            : DARKNESS_FRACTION * sum_lux / (double)set->count;
}

static void remove_converged(const world *w, active_set *set, double tolerance,
                             lambert_reading *readings) {
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++) {
        uint index = set->receivers[i].seed;
        double lux = readings[index].lux;
        double noise = set->accumulators[i].error_lux / greater(greater(lux, set->dark_lux), 1e-30);
        readings[index].error_percent =
            lux > 0 ? (float)error_percent(noise, sensor_bias(w, index)) : 0;
        if (noise <= tolerance)
            continue;
        set->receivers[kept] = set->receivers[i];
        set->accumulators[kept++] = set->accumulators[i];
    }
    set->count = kept;
}

static bool has_wide_lamps(const lambert_scene *scene) {
    bool found = false;
    for (const scene_light *light = scene->lights; light < scene->lights + scene->light_count;
         light++)
        found |= light->radius_m > 0 || light->opening.length_m > 0 || light->opening.width_m > 0;
    return found;
}

static bool sums_lamps(const world *w) {
    uint count = w->lights->header.lamp_count;
    return count > ENUMERATED_LAMPS && count <= MOST_SUMMED_LAMPS;
}

static lambert_status sum_lamps(const job *j, const world *w, const active_set *set) {
    gather_request request = {set->count,
                              set->receivers,
                              {.sampled = SUMMED_LAMPS / 2},
                              .batches =
                                  (uint)divide_up(w->lights->header.lamp_count, SUMMED_LAMPS),
                              .kernel = "sum_lamps"};
    TRY(gather_estimates(j, w, &request, set->fresh));
    for (size_t i = 0; i < set->count; i++)
        set->accumulators[i].lamp_lux = luminance(unpack(set->fresh[i].lux));
    return LAMBERT_OK;
}

static lambert_status sample_penumbras(const job *j, const world *w, const active_set *set,
                                       gather_request request) {
    request.kernel = "sample_penumbras";
    request.plan = (gather_plan){.sampled = PENUMBRA_SAMPLES, .seed = request.plan.seed};
    return gather_estimates(j, w, &request, set->penumbras);
}

static gather_plan plan_sensors(const world *w) {
    gather_plan plan = plan_rays(w, GATHER_SKY | GATHER_REFLECTED, BATCH_RAYS, STREAM_SENSORS);
    plan.rays = BATCH_RAYS; /* even rays that bring no light tell whether the sensor is buried */
    /* With few samples of a disc, all replicas could agree on full shadow at its edge. */
    bool has_discs = luminance(w->scene->sun.illuminance) > 0 || has_wide_lamps(w->scene);
    plan.enumerated = !has_enumerated_lights(w->lights) ? 0 : has_discs ? BATCH_RAYS / 2 : 1;
    plan.sampled = has_sampled_lights(w->lights) ? BATCH_RAYS / 2 : 0;
    return plan;
}

/* The batches that each replica starts with. Few replicas may agree by chance, or all miss a rare
 * bright path, so the sensors together get at least an eighth as many rays as the links. */
static uint first_batches(const world *w) {
    double rays = (double)w->transport->patch_count * LINKS_PER_ROW / 8 /
                  (double)max_size(w->scene->sensor_count, 1);
    uint batches = w->preset.least_batches;
    while (4 * batches <= w->preset.most_batches && 2.0 * batches * REPLICAS * BATCH_RAYS <= rays)
        batches *= 2;
    return batches;
}

/* Past the preset's batches, only sensors whose standard error is above this fraction of the
 * promise go on, with up to LATE_BATCH_FACTOR times the batches. A round then costs at most as much
 * as that many sensors at the preset's limit. */
#define LATE_TOLERANCE 0.7
enum { LATE_SENSORS = 1024 };

static bool is_affordable(const world *w, const active_set *set, size_t batches) {
    size_t usual = (size_t)REPLICAS * w->preset.most_batches;
    return batches < usual ||
           (batches < LATE_BATCH_FACTOR * usual && set->count * batches <= LATE_SENSORS * usual);
}

static lambert_status converge(const job *j, const world *w, active_set *set,
                               lambert_reading *readings) {
    const quality_preset *preset = &w->preset;
    /* More rays cost little for a few sensors, whose mean error is also more likely to stray. */
    double strictness = clamp(sqrt((double)w->scene->sensor_count / MANY_SENSORS), 0.35, 1);
    double tolerance = strictness * preset->sensor_error;

    gather_request request = {.receivers = set->receivers,
                              .plan = plan_sensors(w),
                              .batches = REPLICAS * first_batches(w),
                              .in_replicas = true};
    if (sums_lamps(w)) {
        TRY(sum_lamps(j, w, set));
        request.plan.flags |= GATHER_NO_LAMPS;
        request.plan.enumerated *= luminance(w->scene->sun.illuminance) > 0;
        request.plan.sampled *= w->lights->header.emitter_count > 0;
    }

    bool has_penumbras = sums_lamps(w) && has_wide_lamps(w->scene);
    while (set->count > 0 && is_affordable(w, set, request.first_batch)) {
        request.count = set->count;
        TRY(gather_estimates(j, w, &request, set->fresh));
        if (has_penumbras)
            TRY(sample_penumbras(j, w, set, request));
        accumulate_all(w, set, request.first_batch == 0, readings);
        request.first_batch += request.batches;
        if (request.first_batch >= REPLICAS * preset->most_batches)
            tolerance = greater(tolerance, strictness * LATE_TOLERANCE * preset->sensor_promise);
        remove_converged(w, set, tolerance, readings);
        request.batches = request.first_batch;
    }
    return LAMBERT_OK;
}

void warn_of_readings(const job *j, const world *w, const lambert_reading *readings, size_t count) {
    const lambert_reading *worst = NULL;
    double sum = 0, counted = 0, promise = 100 * w->preset.sensor_promise;
    for (const lambert_reading *r = readings; r < readings + count; r++) {
        if (r->buried)
            continue;
        worst = !worst || r->error_percent > worst->error_percent ? r : worst;
        sum += MEAN_OVER_BOUND * r->error_percent;
        counted++;
    }
    if (worst && (sum > promise * counted || worst->error_percent > 100 * w->preset.worst_promise))
        report_warning(
            &j->listener,
            "%s: the limit of work came before the promised error of %g %% on average and "
            "%g %% at worst: the sensors are about %.2g %% off, and up to %.2g %% at "
            "%.6g %.6g %.6g",
            w->scene->path, promise, 100 * w->preset.worst_promise, sum / counted,
            worst->error_percent, worst->position[0], worst->position[1], worst->position[2]);
}

lambert_status sensors_measure(job *j, const world *w, const scene_sensor *sensors, size_t count,
                               lambert_reading *readings) {
    active_set set = {0};
    size_t most = min_size(count, SENSORS_AT_ONCE);
    TRY(ALLOCATE(&j->scratch.host, set.receivers, most, j->error));
    TRY(ALLOCATE(&j->scratch.host, set.accumulators, most, j->error));
    TRY(ALLOCATE(&j->scratch.host, set.fresh, REPLICAS * most, j->error));
    TRY(ALLOCATE(&j->scratch.host, set.penumbras, REPLICAS * most, j->error));
    for (size_t first = 0; first < count; first += most) {
        job_progress(j, (double)first / (double)count);
        set.count = min_size(most, count - first);
        TRY(sensors_place(j, w, sensors + first, set.count, (uint)first, set.receivers));
        for (size_t i = 0; i < set.count; i++) {
            set.accumulators[i] = (accumulator){0};
            readings[first + i] = reading_of(&sensors[first + i]);
        }
        TRY(converge(j, w, &set, readings));
    }
    return confirm_buried(j, w, plan_sensors(w), readings, count);
}
