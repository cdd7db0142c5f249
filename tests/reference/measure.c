/* Sensors' readings: the sum of direct light, images in mirrors, paths and photons, each with its
 * own samples. */
#include "tests/reference/estimate.h"
#include "tests/reference/path.h"
#include "tests/reference/photon.h"
#include "tests/reference/tasks.h"

/* The radius of the near field that photons leave to paths, over that of the scene. Paths find
 * hidden light badly, so with a goal the radius is at most MAX_NEAR_FIELD_M. */
static const double NEAR_FIELD_FRACTION = 0.05, MAX_NEAR_FIELD_M = 0.25;

/* The standard errors of the parts, over the goal. The photons' is a mean over the sensors. */
static const double PATH_ERROR = 0.4, PHOTON_ERROR = 0.85, WORST_PHOTON_ERROR = 2.5;

/* The first round's samples in each batch, and the pilot's in all. */
enum { FIRST_DIRECT = 16, FIRST_PATHS = 512, FIRST_PHOTONS = 2048, PILOT_PHOTONS = 1 << 17 };

/* Only paths find a small emitter in a mirror or a narrow lobe, perhaps one in 30,000. If the first
 * round had none of those, it would state a small error and be the last. */
enum { FIRST_PATHS_TO_MIRRORED_EMITTERS = 32 * FIRST_PATHS };

/* Sequences of random numbers for photons lie above those for paths. */
#define PHOTON_SEQUENCES (UINT64_C(1) << 62)

typedef struct measurement {
    world geometry;
    size_t count;
    receiver *sensors;
    photon_tracer tracer;
    portal_set outward;                          /* the photons' portals, reversed */
    image_list *image_lists, *highlights;        /* one a sensor */
    estimate *paths, *direct, *images, *photons; /* one a sensor, in one array */
    double *batch_lux; /* the photons' sums: a row of sensors for each batch */
} measurement;

/* The estimates that start at a sensor: paths, direct light and images. */
enum { SENSOR_PARTS = 3 };

/* A task is one batch of one of a sensor's parts. */
static void trace_from_sensor(void *user, size_t task) {
    const measurement *m = user;
    const world *w = &m->geometry;
    size_t index = task / REFERENCE_BATCHES;
    estimate *part = &m->paths[index];
    path_sensor sensor = {.at = m->sensors[index % m->count],
                          .near_field_m = m->tracer.near_field_m,
                          .images = m->image_lists[index % m->count],
                          .highlights = m->highlights[index % m->count]};
    portal_choose(&m->outward, sensor.at, &sensor.outward);
    double sum = 0;
    for (uint32_t i = part->samples; i < part->wanted; i++) {
        sampler rng = sampler_start(w->scene->solver.seed, task, i);
        sum += luminance(part >= m->images   ? path_image_illuminance(w, &sensor, &rng)
                         : part >= m->direct ? path_direct_illuminance(w, &sensor, &rng)
                         : m->direct->wanted ? path_remainder(w, &sensor, &rng)
                                             : path_illuminance(w, &sensor, &rng));
    }
    part->sums[task % REFERENCE_BATCHES] += sum;
}

static void trace_photons(void *user, size_t batch) {
    const measurement *m = user;
    double *lux = &m->batch_lux[batch * m->count];
    for (uint32_t i = m->photons->samples; i < m->photons->wanted; i++) {
        sampler rng = sampler_start(m->geometry.scene->solver.seed, PHOTON_SEQUENCES + batch, i);
        photon_trace(&m->tracer, lux, &rng);
    }
    for (size_t i = 0; i < m->count; i++)
        m->photons[i].sums[batch] = lux[i];
}

/* The first sensor's estimate holds the number of photons that all want. */
static void trace_round(measurement *m) {
    tasks_run(trace_from_sensor, m, SENSOR_PARTS * m->count * REFERENCE_BATCHES);
    tasks_run(trace_photons, m, REFERENCE_BATCHES);
    for (size_t i = 0; i < SENSOR_PARTS * m->count; i++)
        m->paths[i].samples = m->paths[i].wanted;
    for (size_t i = 0; i < m->count; i++)
        m->photons[i].samples = m->photons->wanted;
}

static reference_reading reading_of(const measurement *m, size_t sensor) {
    reference_reading sum = {0};
    for (size_t i = sensor; i < (SENSOR_PARTS + 1) * m->count; i += m->count) {
        sum.lux += estimate_mean(&m->paths[i]);
        sum.standard_error_lux = hypot(sum.standard_error_lux, estimate_error(&m->paths[i]));
    }
    return sum;
}

static lambert_status prepare(const lambert_scene *scene, measurement *m, lambert_error *error) {
    world *w = &m->geometry;
    m->count = scene->sensor_count;
    TRY(world_build(scene, w, error));
    TRY(ALLOCATE(&w->memory, m->sensors, m->count, error));
    TRY(ALLOCATE(&w->memory, m->paths, (SENSOR_PARTS + 1) * m->count + 1, error));
    TRY(ALLOCATE(&w->memory, m->batch_lux, m->count * REFERENCE_BATCHES, error));
    TRY(ALLOCATE(&w->memory, m->image_lists, m->count, error));
    TRY(ALLOCATE(&w->memory, m->highlights, m->count, error));
    m->direct = m->paths + m->count;
    m->images = m->direct + m->count;
    m->photons = m->images + m->count;
    for (size_t i = 0; i < m->count; i++) {
        const scene_sensor *sensor = &scene->sensors[i];
        vec3 position = vec_sub(sensor->position, w->centre);
        m->sensors[i] = world_sensor(w, position, sensor->normal);
    }
    m->tracer = (photon_tracer){.w = w,
                                .receivers = m->sensors,
                                .receiver_count = m->count,
                                .near_field_m = NEAR_FIELD_FRACTION * w->radius_m};
    return mirrors_list_images(w, m->sensors, m->count, m->image_lists, m->highlights, error);
}

/* Counts are of each batch. Paths go first, since the pilot needs their readings. */
static lambert_status trace_first_round(measurement *m, uint32_t direct, uint32_t paths,
                                        uint32_t photons, uint32_t pilot, lambert_error *error) {
    double *other_lux;
    TRY(ALLOCATE(&m->geometry.memory, other_lux, m->count, error));
    for (size_t i = 0; i < m->count; i++) {
        m->direct[i].wanted = direct;
        m->images[i].wanted = direct ? direct : paths;
        m->paths[i].wanted = paths;
    }
    trace_round(m);
    if (photons == 0)
        return LAMBERT_OK;
    for (size_t i = 0; i < m->count; i++)
        other_lux[i] = reading_of(m, i).lux;
    TRY(photon_prepare(&m->tracer, other_lux, pilot, &m->geometry.memory, error));
    m->photons->wanted = photons;
    trace_round(m);
    return LAMBERT_OK;
}

static lambert_status finish(measurement *m, lambert_status status, reference_reading *readings) {
    for (size_t i = 0; status == LAMBERT_OK && i < m->count; i++)
        readings[i] = reading_of(m, i);
    world_release(&m->geometry);
    return status;
}

/* ---- A given number of samples ---- */

lambert_status reference_measure_with_photons(const lambert_scene *scene, uint32_t samples,
                                              uint32_t photons, reference_reading *readings,
                                              lambert_error *error) {
    if (samples == 0)
        return FAIL(error, LAMBERT_BAD_INPUT, "the path tracer needs at least one sample");
    measurement m = {0};
    lambert_status status = prepare(scene, &m, error);
    if (photons == 0)
        m.tracer.near_field_m = HUGE_VAL;
    if (status == LAMBERT_OK)
        status = trace_first_round(&m, 0, (uint32_t)divide_up(samples, REFERENCE_BATCHES),
                                   (uint32_t)divide_up(photons, REFERENCE_BATCHES),
                                   (uint32_t)lesser(photons / 4.0, PILOT_PHOTONS), error);
    return finish(&m, status, readings);
}

lambert_status reference_measure(const lambert_scene *scene, uint32_t samples,
                                 reference_reading *readings, lambert_error *error) {
    return reference_measure_with_photons(scene, samples, 0, readings, error);
}

/* ---- A given error ---- */

/* Asks for more samples of each part that is too noisy. While the photons are far from the goal,
 * the other parts only keep up with them, in case the time runs out. */
static bool plan_round(measurement *m, double relative_error, double max_growth) {
    double count = (double)m->count, mean_lux = 0, mean_excess = 0, worst_excess = 0;
    for (size_t i = 0; i < m->count; i++)
        mean_lux += reading_of(m, i).lux / count;
    bool goes_on = false;
    for (size_t i = 0; mean_lux > 0 && i < m->count; i++) {
        double goal_lux =
            relative_error * greater(reading_of(m, i).lux, REFERENCE_DARKNESS * mean_lux);
        double excess = estimate_error(&m->photons[i]) / goal_lux;
        mean_excess += excess / PHOTON_ERROR / count;
        worst_excess = greater(worst_excess, excess / WORST_PHOTON_ERROR);
        double part_lux = PATH_ERROR * goal_lux * greater(excess, 1);
        for (estimate *part = &m->paths[i]; part < m->photons; part += m->count)
            goes_on |= estimate_extend(part, estimate_error(part) / part_lux, max_growth);
    }
    return estimate_extend(m->photons, greater(mean_excess, worst_excess), max_growth) || goes_on;
}

static lambert_status place_portals(const reference_goal *goal, measurement *m,
                                    lambert_error *error) {
    if (goal->portal_count > REFERENCE_MAX_PORTALS)
        return FAIL(error, LAMBERT_BAD_INPUT, "at most %d portals are allowed",
                    REFERENCE_MAX_PORTALS);
    for (size_t i = 0; i < goal->portal_count; i++) {
        const reference_portal *given = &goal->portals[i];
        portal p = portal_make(vec_sub(vec_load(given->corner), m->geometry.centre),
                               vec_load(given->edge1), vec_load(given->edge2));
        if (!isnormal(p.area_m2) || !isfinite(vec_length(p.corner)))
            return FAIL(error, LAMBERT_BAD_INPUT, "portal %zu has no area or no place", i + 1);
        m->tracer.portals.portals[m->tracer.portals.count++] = p;
        m->outward.portals[m->outward.count++] = portal_make(p.corner, p.edge2, p.edge1);
    }
    return LAMBERT_OK;
}

static uint32_t first_paths(const world *w) {
    for (size_t i = 0; i < w->scene->material_count && w->emitter_count > 0; i++)
        if (material_is_specular(&w->scene->materials[i]) &&
            world_may_mirror(&w->scene->materials[i]))
            return FIRST_PATHS_TO_MIRRORED_EMITTERS;
    return FIRST_PATHS;
}

static lambert_status converge(const lambert_scene *scene, const reference_goal *goal,
                               measurement *m, lambert_error *error) {
    clock_t start = clock();
    TRY(prepare(scene, m, error));
    TRY(place_portals(goal, m, error));
    m->tracer.near_field_m = lesser(m->tracer.near_field_m, MAX_NEAR_FIELD_M);
    TRY(trace_first_round(m, FIRST_DIRECT, first_paths(&m->geometry), FIRST_PHOTONS, PILOT_PHOTONS,
                          error));
    while (plan_round(m, goal->relative_error, allowed_growth(goal, start)))
        trace_round(m);
    return LAMBERT_OK;
}

lambert_status reference_measure_to_goal(const lambert_scene *scene, const reference_goal *goal,
                                         reference_reading *readings, lambert_error *error) {
    measurement m = {0};
    return finish(&m, converge(scene, goal, &m, error), readings);
}
