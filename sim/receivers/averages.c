/* The mean illuminance of materials, objects and faces, by randomised quasi-Monte Carlo. Patches
 * ignore the borders of these surfaces, so the light is gathered at points spread evenly over each.
 *
 * Direct light is cheap and may be sharp; diffuse light is costly and smooth. Each has several
 * independent estimates (replicas), whose points double until they agree. */
#include <stdlib.h>
#include <string.h>

#include "sim/receivers/averages.h"

#include "base/sampling.h"
#include "sim/geometry/groups.h"

enum { DIRECT, DIFFUSE, KINDS };
enum { SURFACES_PER_PASS = 1 << 12, QUEUE_POINTS = 1 << 17, POINT_RAYS = 32 };

/* A replica's points per batch: BASE_POINTS on every surface, plus AREA_POINTS divided among the
 * surfaces by area and again equally. The extra points find a narrow beam on a wide floor. */
static const double BASE_POINTS[KINDS] = {32, 2}, AREA_POINTS[KINDS] = {4096, 64};

/* Direct and diffuse light may each have this fraction of the error that a sensor is allowed. */
#define ERROR_FRACTION 0.6

typedef struct replica_sums {
    size_t points;            /* of each replica */
    double sum_lux[REPLICAS]; /* over the points */
} replica_sums;

/* Points that wait for their light. */
typedef struct point_queue {
    size_t count;
    receiver *receivers;
    uint *triangles;
    double **sums; /* to which each point's illuminance is added */
    estimate *light;
    bool *is_covered;
} point_queue;

typedef struct averaging {
    job *job;
    const world *world;
    triangle_groups groups;
    lambert_surface_detail *details;
    double total_area_m2;
    gather_plan plans[KINDS];
    point_queue queue;
    size_t first, count; /* the surfaces of this pass */
    replica_sums (*estimates)[KINDS];
} averaging;

/* ---- Points ---- */

static lambert_status flush(averaging *a, int kind) {
    point_queue *q = &a->queue;
    TRY(find_covered_points(a->job, a->world, q->receivers, q->triangles, q->count, q->is_covered));
    gather_request request = {q->count, q->receivers, a->plans[kind], .batches = 1};
    TRY(gather_estimates(a->job, a->world, &request, q->light));
    for (size_t i = 0; i < q->count; i++)
        if (!q->is_covered[i])
            *q->sums[i] += luminance(unpack(q->light[i].lux));
    q->count = 0;
    return LAMBERT_OK;
}

/* The kernels' rank-1 lattice: its first 2^n points are spread evenly over the unit square. */
static surface_point lattice_point(const averaging *a, size_t surface, size_t index,
                                   uint64_t shift) {
    uint32_t x = 0;
    for (uint32_t bit = 1U << 31; index; index >>= 1, bit >>= 1)
        x |= index & 1 ? bit : 0;
    uint32_t u = x + (uint32_t)shift, v = x * 554011U + (uint32_t)(shift >> 32);
    return group_point(&a->groups, &a->world->geometry->mesh, surface, u * 0x1p-32, v * 0x1p-32);
}

static lambert_status add_points(averaging *a, size_t surface, int kind, size_t points) {
    replica_sums *s = &a->estimates[surface - a->first][kind];
    point_queue *q = &a->queue;
    for (size_t replica = 0; replica < REPLICAS; replica++) {
        uint64_t shift = hash_bits(hash_bits(a->plans[kind].seed) + surface * REPLICAS + replica);
        for (size_t i = s->points; i < points; i++) {
            surface_point point = lattice_point(a, surface, i, shift);
            xyz normal = a->world->geometry->mesh.attributes[point.side / 2].normal;
            q->receivers[q->count] =
                receiver_at(point.position, normal, (uint)hash_bits(shift + i));
            q->triangles[q->count] = point.side / 2;
            q->sums[q->count++] = &s->sum_lux[replica];
            if (q->count == QUEUE_POINTS)
                TRY(flush(a, kind));
        }
    }
    s->points = points;
    return LAMBERT_OK;
}

/* ---- Surfaces ---- */

static double mean_lux(const replica_sums kinds[KINDS]) {
    double lux = 0;
    for (const replica_sums *s = kinds; s < kinds + KINDS; s++)
        lux += s->points > 0 ? replica_mean(s->sum_lux) / (double)s->points : 0;
    return lux;
}

/* The number of points that each replica of a surface should have next. */
static size_t points_wanted(const averaging *a, size_t surface, int kind) {
    const quality_preset *preset = &a->world->preset;
    const replica_sums *kinds = a->estimates[surface - a->first], *s = &kinds[kind];
    double fraction =
        a->groups.surfaces[surface].area_m2 / a->total_area_m2 + 1 / (double)a->groups.count;
    double per_batch = exp2(round(log2(BASE_POINTS[kind] + fraction * AREA_POINTS[kind])));
    if (s->points == 0)
        return (size_t)per_batch * preset->least_batches;
    double error_lux = replica_error(s->sum_lux) / (double)s->points;
    bool is_done = error_lux <= ERROR_FRACTION * preset->sensor_error * mean_lux(kinds) ||
                   s->points >= (size_t)per_batch * preset->most_batches;
    return is_done ? s->points : 2 * s->points;
}

static lambert_status refine(averaging *a, int kind, bool *has_grown) {
    const gather_plan *plan = &a->plans[kind];
    if (!plan->enumerated && !plan->sampled && !plan->rays)
        return LAMBERT_OK;
    for (size_t i = a->first; i < a->first + a->count; i++) {
        size_t points = points_wanted(a, i, kind);
        *has_grown |= points > a->estimates[i - a->first][kind].points;
        TRY(add_points(a, i, kind, points));
    }
    return flush(a, kind);
}

static lambert_status converge(averaging *a) {
    memset(a->estimates, 0, a->count * sizeof *a->estimates);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        TRY(refine(a, DIRECT, &has_grown));
        TRY(refine(a, DIFFUSE, &has_grown));
    }
    for (size_t i = 0; i < a->count; i++) {
        double lux = mean_lux(a->estimates[i]), noise = 0;
        for (const replica_sums *s = a->estimates[i]; lux > 0 && s < a->estimates[i] + KINDS; s++)
            noise = hypot(noise, replica_error(s->sum_lux) / greater((double)s->points, 1) / lux);
        a->groups.surfaces[a->first + i].mean_lux = lux;
        a->details[a->first + i].error_percent = error_percent_of(a->world, noise);
    }
    return LAMBERT_OK;
}

static lambert_status make_queue(point_queue *q, arena *memory, lambert_error *error) {
    TRY(ALLOCATE(memory, q->receivers, QUEUE_POINTS, error));
    TRY(ALLOCATE(memory, q->triangles, QUEUE_POINTS, error));
    TRY(ALLOCATE(memory, q->sums, QUEUE_POINTS, error)); /* NOLINT(bugprone-sizeof-expression) */
    TRY(ALLOCATE(memory, q->light, QUEUE_POINTS, error));
    return ALLOCATE(memory, q->is_covered, QUEUE_POINTS, error);
}

lambert_status surfaces_measure(job *j, const world *w, lambert_grouping by, surface_means *means) {
    averaging a = {.job = j, .world = w};
    a.plans[DIRECT] = (gather_plan){.enumerated = has_enumerated_lights(w->lights),
                                    .sampled = has_sampled_lights(w->lights) ? 4 : 0,
                                    .seed = stream_seed(w->scene, STREAM_SAMPLED_LIGHTS)};
    a.plans[DIFFUSE] = plan_rays(w, GATHER_SKY | GATHER_REFLECTED, POINT_RAYS, STREAM_SENSORS);
    TRY(groups_build(w->scene, &w->geometry->mesh, by, &a.groups, &j->scratch.host, j->error));
    TRY(make_queue(&a.queue, &j->scratch.host, j->error));
    TRY(ALLOCATE(&j->scratch.host, a.estimates, SURFACES_PER_PASS, j->error));
    size_t total = means->count = a.groups.count;
    means->surfaces = calloc(total + 1, sizeof *means->surfaces);
    a.details = means->details = calloc(total + 1, sizeof *means->details);
    if (!means->surfaces || !means->details)
        return FAIL(j->error, LAMBERT_OUT_OF_MEMORY, "out of memory");
    for (size_t i = 0; i < total; i++)
        a.total_area_m2 += a.groups.surfaces[i].area_m2;
    for (; a.first < total; a.first += a.count) {
        job_progress(j, (double)a.first / (double)total);
        a.count = min_size(SURFACES_PER_PASS, total - a.first);
        TRY(converge(&a));
    }
    memcpy(means->surfaces, a.groups.surfaces, total * sizeof *means->surfaces);
    return LAMBERT_OK;
}
