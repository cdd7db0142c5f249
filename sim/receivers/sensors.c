/* Adaptive sampling. A sensor's samples are split into replicas, and doubled until those agree as
 * well as the quality asks. The replicas interleave in one lattice, so their mean is better than
 * their scatter suggests.
 *
 * Drawing lamps at random is noisy, and a sensor can afford to evaluate thousands of them once. So
 * many lamps are summed, and only their penumbras are sampled. */
#include "sim/receivers/sensors.h"

#include "base/sampling.h"
#include "base/sort.h"
#include "sim/kernels/coplanar.h"
#include "sim/receivers/caustics.h"
#include "sim/receivers/verification.h"

enum { BATCH_RAYS = 64, SENSORS_AT_ONCE = 1 << 14, MANY_SENSORS = 256 };
enum { MOST_SUMMED_LAMPS = 8192, PENUMBRA_SAMPLES = 8 };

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

/* The most by which a sensor moves towards the sun, in its offsets. Test rays show that it is free.
 */
#define MAX_SUNWARD_SHIFT (0.7 * WALL_RAY_OFFSETS)

/* A slat's penumbra is a few millimetres wide, so an offset along the normal would move a sensor
 * in it by several percent. An offset towards the sun does not. */
static vec3 sunward_shift(const world *w, const scene_sensor *sensor, vec3 point,
                          const ray_result hits[WALL_RAYS]) {
    vec3 sun = w->scene->sun.direction;
    double offset_m = vec_length(vec_sub(point, mesh_point(&w->geometry->mesh, sensor->position)));
    double cosine = vec_dot(sun, sensor->normal);
    bool is_free = luminance(w->scene->sun.illuminance) > 0 && cosine > 0;
    for (const ray_result *hit = hits; hit < hits + WALL_RAYS; hit++)
        is_free &=
            hit->point.side == NONE || vec_length(vec_sub(unpack(hit->point.position), point)) >
                                           2 * WALL_RAY_OFFSETS * offset_m;
    vec3 aside = perpendicular_part(sun, sensor->normal);
    return is_free ? vec_scale(aside, offset_m * lesser(1 / cosine, MAX_SUNWARD_SHIFT)) : (vec3){0};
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
    for (size_t i = 0; i < count; i++, hits += WALL_RAYS) {
        vec3 point = step_out_of_walls(m, &sensors[i], hits);
        point = vec_add(point, sunward_shift(w, &sensors[i], point, hits));
        receivers[i] = receiver_at(pack(point), pack(sensors[i].normal), first_seed + (uint)i);
    }
    return LAMBERT_OK;
}

lambert_status sensors_place(const job *j, const world *w, const scene_sensor *sensors,
                             size_t count, uint first_seed, receiver *receivers) {
    arena scratch = {0};
    lambert_status status = place(j, w, sensors, count, first_seed, receivers, &scratch);
    arena_release(&scratch);
    return status;
}

/* ---- Estimates and their errors ---- */

typedef struct accumulator {
    receiver receiver; /* its seed is the index of its reading */
    uint batches;      /* so far, over all replicas */
    double lamp_lux;   /* of the summed lamps */
    caustic_reading caustics;
    double lux[REPLICAS]; /* of all other light */
    double variance;      /* of one batch, in lx2 */
    double noise;         /* the relative standard error; see pool_errors */
} accumulator;

/* The sensors that are measured together, along a space-filling curve. */
typedef struct sensor_set {
    size_t count;
    accumulator *sensors;
    lambert_reading *readings; /* of all sets */
    double dark_lux;           /* errors are relative to at least this */
    double *variance_sums;     /* count + 1 prefix sums of the relative variances */

    /* The sensors that take samples in one round */
    size_t active_count;
    uint *active; /* indices of `sensors` */
    receiver *receivers;
    estimate *fresh, *penumbras; /* REPLICAS for each */
} sensor_set;

/* Appends an active sensor's fresh replicas to its earlier ones, and averages neighbours in that
 * row. */
static void accumulate(const sensor_set *set, size_t slot, uint batches) {
    accumulator *own = &set->sensors[set->active[slot]];
    lambert_reading *reading = &set->readings[own->receiver.seed];
    double row[2 * REPLICAS], backs = 0;
    for (size_t i = 0, at = REPLICAS * slot; i < REPLICAS; i++, at++) {
        row[i] = own->lux[i];
        row[REPLICAS + i] =
            luminance(vec_add(unpack(set->fresh[at].lux), unpack(set->penumbras[at].lux)));
        backs += set->fresh[at].back_fraction / REPLICAS;
    }
    for (size_t i = 0; i < REPLICAS; i++)
        own->lux[i] = own->batches == 0 ? row[REPLICAS + i] : (row[2 * i] + row[2 * i + 1]) / 2;
    own->batches += batches;
    own->variance = pow(replica_error(own->lux), 2) * own->batches;
    reading->lux = greater(own->lamp_lux + own->caustics.lux + replica_mean(own->lux), 0);
    reading->buried = may_be_buried(backs, reading->lux);
}

static double lux_of(const sensor_set *set, size_t sensor) {
    return set->readings[set->sensors[sensor].receiver.seed].lux;
}

static double find_dark_lux(const world *w, const sensor_set *set) {
    double known_lux = w->radiosity->verdict.sensors.dark_lux; /* from a sample of all sensors */
    if (known_lux > 0 && set->count < w->scene->sensor_count)
        return known_lux;
    double sum_lux = 0;
    for (size_t i = 0; i < set->count; i++)
        sum_lux += lux_of(set, i);
    return greater(DARKNESS_FRACTION * sum_lux / (double)set->count, 1e-30);
}

/* Among thousands of sensors, some have replicas that agree by chance, or that all miss a rare
 * bright path. So a sensor's variance counts as at least the mean of its neighbours', in windows of
 * these half-widths. Each window can at most add the work that the sensors need by themselves. */
static const size_t POOLING_REACH[] = {0, 4, 32};

double pooled_variance(const double *sums, size_t count, size_t sensor) {
    double variance = 0;
    for (size_t k = 0; k < COUNT_OF(POOLING_REACH); k++) {
        size_t first = sensor - min_size(POOLING_REACH[k], sensor);
        size_t end = min_size(sensor + POOLING_REACH[k] + 1, count);
        variance =
            greater((sums[end] - sums[first]) / (double)(2 * POOLING_REACH[k] + 1), variance);
    }
    return variance;
}

static void pool_errors(const sensor_set *set) {
    double *sums = set->variance_sums;
    for (size_t i = 0; i < set->count; i++)
        sums[i + 1] =
            sums[i] + set->sensors[i].variance / pow(greater(lux_of(set, i), set->dark_lux), 2);
    for (size_t i = 0; i < set->count; i++)
        set->sensors[i].noise =
            sqrt(pooled_variance(sums, set->count, i) / set->sensors[i].batches);
}

/* ---- Sampling ---- */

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

static lambert_status sum_lamps(const job *j, const world *w, const sensor_set *set) {
    gather_request request = {set->active_count,
                              set->receivers,
                              {.sampled = SUMMED_LAMPS / 2},
                              .batches =
                                  (uint)divide_up(w->lights->header.lamp_count, SUMMED_LAMPS),
                              .kernel = "sum_lamps"};
    TRY(gather_estimates(j, w, &request, set->fresh));
    for (size_t i = 0; i < set->active_count; i++)
        set->sensors[set->active[i]].lamp_lux = luminance(unpack(set->fresh[i].lux));
    return LAMBERT_OK;
}

gather_plan plan_sensors(const world *w) {
    gather_plan plan = plan_rays(w, GATHER_SKY | GATHER_REFLECTED, BATCH_RAYS, STREAM_SENSORS);
    plan.near = sensor_near_field(w);
    plan.flags &= ~GATHER_CAUSTICS; /* see add_caustics */
    plan.rays = BATCH_RAYS; /* even rays that bring no light tell whether the sensor is buried */
    /* With few samples of a disc, all replicas could agree on full shadow at its edge. */
    bool has_discs = luminance(w->scene->sun.illuminance) > 0 || has_wide_lamps(w->scene);
    plan.enumerated = !has_enumerated_lights(w->lights) ? 0 : has_discs ? BATCH_RAYS / 2 : 1;
    plan.sampled = has_sampled_lights(w->lights) ? BATCH_RAYS / 2 : 0;
    return plan;
}

/* Gives the active sensors more batches, after the `done` that each has. */
static lambert_status add_batches(const job *j, const world *w, const sensor_set *set, uint done,
                                  uint batches) {
    gather_request request = {set->active_count, set->receivers,     plan_sensors(w), done,
                              batches,           .in_replicas = true};
    if (sums_lamps(w)) {
        request.plan.flags |= GATHER_NO_LAMPS;
        request.plan.enumerated *=
            luminance(w->scene->sun.illuminance) > 0 || w->geometry->mirrors.count > 0;
        request.plan.sampled *= w->lights->header.emitter_count > 0;
    }
    TRY(gather_estimates(j, w, &request, set->fresh));
    if (sums_lamps(w) && has_wide_lamps(w->scene)) {
        request.kernel = "sample_penumbras";
        request.plan = (gather_plan){.sampled = PENUMBRA_SAMPLES, .seed = request.plan.seed};
        TRY(gather_estimates(j, w, &request, set->penumbras));
    }
    for (size_t i = 0; i < set->active_count; i++)
        accumulate(set, i, batches);
    return LAMBERT_OK;
}

/* The batches that each replica starts with. A few sensors have no neighbours to show them a rare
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

/* Noise may take this fraction of the worst promised error, since its tails are heavy. */
#define WORST_NOISE_FRACTION 0.8

double sensor_tolerance(const world *w, bool is_late) {
    const quality_preset *preset = &w->preset;
    double count = (double)max_size(w->scene->sensor_count, 1);
    double usual =
        greater(preset->sensor_error, is_late ? LATE_TOLERANCE * preset->sensor_promise : 0);
    /* More rays cost little for a few sensors, whose mean error is also more likely to stray. */
    double strictness = clamp(sqrt(count / MANY_SENSORS), 0.35, 1);
    /* In standard errors: in 19 runs of 20, the worst of all the sensors is below this. */
    double worst = sqrt(2 * log(20 * count));
    return lesser(strictness * usual, WORST_NOISE_FRACTION * preset->worst_promise / worst);
}

static void activate(sensor_set *set, uint batches, double tolerance) {
    set->active_count = 0;
    for (uint i = 0; i < set->count; i++) {
        if (set->sensors[i].batches != batches || set->sensors[i].noise <= tolerance)
            continue;
        set->active[set->active_count] = i;
        set->receivers[set->active_count++] = set->sensors[i].receiver;
    }
}

/* Doubles the batches of the sensors that need it, from the fewest upward. What they find can make
 * their neighbours need more too, so this repeats until `*has_grown` is false. */
static lambert_status double_batches(const job *j, const world *w, sensor_set *set,
                                     bool *has_grown) {
    size_t usual = (size_t)REPLICAS * w->preset.most_batches;
    *has_grown = false;
    for (uint done = REPLICAS * first_batches(w); done < LATE_BATCH_FACTOR * usual; done *= 2) {
        activate(set, done, sensor_tolerance(w, done >= usual));
        if (set->active_count == 0 ||
            (done >= usual && set->active_count * done > LATE_SENSORS * usual))
            continue;
        TRY(add_batches(j, w, set, done, done));
        pool_errors(set);
        *has_grown = true;
    }
    return LAMBERT_OK;
}

/* The caustics' error need not be less than this fraction of the promise. */
#define CAUSTIC_TOLERANCE 0.35

/* A sensor need not lie on a surface, so it takes no patch's caustics. All sensors are active. */
static lambert_status add_caustics(job *j, const world *w, sensor_set *set) {
    if (!has_caustics(w))
        return LAMBERT_OK;
    caustic_reading *found;
    TRY(ALLOCATE(&j->scratch.host, found, set->count, j->error));
    double dark_lux = find_dark_lux(w, set);
    for (size_t i = 0; i < set->count; i++)
        found[i].other_lux = greater(lux_of(set, i), dark_lux);
    TRY(caustics_at_sensors(j, w, set->receivers, set->count,
                            CAUSTIC_TOLERANCE * w->preset.sensor_promise, found));
    for (size_t i = 0; i < set->count; i++) {
        set->sensors[i].caustics = found[i];
        set->readings[set->sensors[i].receiver.seed].lux += found[i].lux;
    }
    return LAMBERT_OK;
}

static lambert_status converge(job *j, const world *w, sensor_set *set) {
    activate(set, 0, 0);
    if (sums_lamps(w))
        TRY(sum_lamps(j, w, set));
    TRY(add_batches(j, w, set, 0, REPLICAS * first_batches(w)));
    TRY(add_caustics(j, w, set));
    set->dark_lux = find_dark_lux(w, set);
    pool_errors(set);
    for (bool has_grown = true; has_grown;)
        TRY(double_batches(j, w, set, &has_grown));
    for (const accumulator *own = set->sensors; own < set->sensors + set->count; own++) {
        lambert_reading *reading = &set->readings[own->receiver.seed];
        double bias = sensor_bias(w, own->receiver.seed);
        double noise =
            hypot(own->noise, own->caustics.error_lux / greater(reading->lux, set->dark_lux));
        reading->error_percent = reading->lux > 0 ? (float)error_percent(noise, bias) : 0;
    }
    return LAMBERT_OK;
}

/* Sensors are neighbours if they face about the same way and lie near each other. */
static lambert_status order_sensors(const job *j, const world *w, const sensor_set *set,
                                    keyed *order) {
    double voxel_m = w->transport->cell_size_m / 16 + 1e-30;
    for (uint i = 0; i < set->count; i++) {
        const receiver *r = &set->receivers[i];
        uint64_t facing = normal_bin(unpack(r->point.normal));
        order[i] = (keyed){facing << 60 | morton_code(unpack(r->point.position), voxel_m), i};
    }
    TRY(sort_keyed(order, set->count, j->error));
    for (size_t i = 0; i < set->count; i++)
        set->sensors[i] = (accumulator){set->receivers[order[i].value], .noise = INFINITY};
    return LAMBERT_OK;
}

lambert_status sensors_measure(job *j, const world *w, const scene_sensor *sensors, size_t count,
                               lambert_reading *readings) {
    sensor_set set = {.readings = readings};
    keyed *order;
    size_t most = min_size(count, SENSORS_AT_ONCE);
    TRY(ALLOCATE(&j->scratch.host, order, most, j->error));
    TRY(ALLOCATE(&j->scratch.host, set.sensors, most, j->error));
    TRY(ALLOCATE(&j->scratch.host, set.variance_sums, most + 1, j->error));
    TRY(ALLOCATE(&j->scratch.host, set.active, most, j->error));
    TRY(ALLOCATE(&j->scratch.host, set.receivers, most, j->error));
    TRY(ALLOCATE(&j->scratch.host, set.fresh, REPLICAS * most, j->error));
    TRY(ALLOCATE(&j->scratch.host, set.penumbras, REPLICAS * most, j->error));
    for (size_t first = 0; first < count; first += most) {
        job_progress(j, (double)first / (double)count);
        set.count = min_size(most, count - first);
        for (size_t i = first; i < first + set.count; i++)
            readings[i] = reading_of(&sensors[i]);
        TRY(sensors_place(j, w, sensors + first, set.count, (uint)first, set.receivers));
        TRY(order_sensors(j, w, &set, order));
        TRY(converge(j, w, &set));
    }
    return confirm_buried(j, w, plan_sensors(w), readings, count);
}

void warn_of_readings(const job *j, const lambert_scene *scene, const lambert_reading *readings,
                      double shared_bias) {
    quality_preset preset = preset_for(&scene->solver);
    const lambert_reading *worst = NULL;
    double promise = 100 * preset.sensor_promise, worst_promise = 100 * preset.worst_promise;
    double sum = 0, counted = 0, expected_misses = 0;
    for (const lambert_reading *r = readings; r < readings + scene->sensor_count; r++) {
        if (r->buried)
            continue;
        worst = !worst || r->error_percent > worst->error_percent ? r : worst;
        sum += MEAN_OVER_BOUND * r->error_percent;
        expected_misses += chance_beyond(worst_promise, r->error_percent / 1.96);
        counted++;
    }
    double mean = greater(sum / (counted + 1e-30), 100 * SHARED_BOUND * shared_bias);
    if (worst && (mean > promise || worst->error_percent > worst_promise || expected_misses > 1))
        report_warning(
            &j->listener,
            "%s: the limit of work came before the promised error of %g %% on average and "
            "%g %% at worst: the sensors may be %.2g %% off, and up to %.2g %% at "
            "%.6g %.6g %.6g",
            scene->path, promise, worst_promise, mean, worst->error_percent, worst->position[0],
            worst->position[1], worst->position[2]);
}
