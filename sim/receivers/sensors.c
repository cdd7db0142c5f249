/* Adaptive sampling. A sensor's samples are split into replicas, and doubled until those agree as
 * well as the quality asks. The replicas interleave in one lattice, so their mean is better than
 * their scatter suggests.
 *
 * Drawing lamps at random is noisy, and a sensor can afford to evaluate thousands of them once. So
 * many lamps are summed, and only their penumbras are sampled. */
#include "sim/receivers/sensors.h"

#include "base/sampling.h"
#include "sim/kernels/coplanar.h"

enum { BATCH_RAYS = 64, SENSORS_AT_ONCE = 1 << 14, FEW_SENSORS = 32 };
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
} accumulator;

/* The sensors that still need samples. A receiver's seed is the index of its reading. */
typedef struct active_set {
    size_t count;
    receiver *receivers;
    accumulator *accumulators;
    estimate *fresh, *penumbras; /* REPLICAS for each sensor */
} active_set;

/* Appends a sensor's fresh replicas to its earlier ones, and averages neighbours in that row.
 * Returns the standard error. */
static double accumulate(const active_set *set, size_t sensor, bool is_first,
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
    return replica_error(own->lux);
}

static void remove_converged(const world *w, active_set *set, bool is_first, double tolerance,
                             lambert_reading *readings) {
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++) {
        lambert_reading *reading = &readings[set->receivers[i].seed];
        double standard_error = accumulate(set, i, is_first, reading);
        reading->error_percent =
            (float)error_percent_of(w, standard_error / greater(reading->lux, 1e-30));
        if (standard_error <= tolerance * reading->lux)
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

static lambert_status converge(const job *j, const world *w, active_set *set,
                               lambert_reading *readings) {
    const quality_preset *preset = &w->preset;
    double tolerance = set->count <= FEW_SENSORS ? preset->few_sensor_error : preset->sensor_error;
    if (w->radiosity->has_fine_geometry && set->count <= FEW_SENSORS)
        tolerance /= 2; /* rare bright paths make the replicas' scatter too low an estimate */
    gather_request request = {.receivers = set->receivers,
                              .plan = plan_sensors(w),
                              .batches = REPLICAS * preset->least_batches,
                              .in_replicas = true};
    if (sums_lamps(w)) {
        TRY(sum_lamps(j, w, set));
        request.plan.flags |= GATHER_NO_LAMPS;
        request.plan.sampled *= w->lights->header.emitter_count > 0;
    }
    uint most_batches = preset->most_batches * ray_limit_factor(w);
    bool has_penumbras = sums_lamps(w) && has_wide_lamps(w->scene);
    while (set->count > 0 && request.first_batch < REPLICAS * most_batches) {
        request.count = set->count;
        TRY(gather_estimates(j, w, &request, set->fresh));
        if (has_penumbras)
            TRY(sample_penumbras(j, w, set, request));
        remove_converged(w, set, request.first_batch == 0, tolerance, readings);
        request.first_batch += request.batches;
        request.batches = request.first_batch;
    }
    return LAMBERT_OK;
}

lambert_status sensors_measure(job *j, const world *w, const scene_sensor *sensors, size_t count,
                               lambert_reading *readings) {
    active_set set;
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
