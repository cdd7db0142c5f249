/* The mean illuminance of materials, objects and faces, by randomised quasi-Monte Carlo. Patches
 * ignore the borders of these surfaces, so the light is gathered at points spread evenly over each.
 *
 * Direct light is cheap and may be sharp; diffuse light is costly and smooth. The direct light in
 * hot spots is a third term. Each has several independent estimates (replicas), whose points double
 * until the error of the sum is within the quality's promise. */
#include <stdlib.h>
#include <string.h>

#include "sim/receivers/averages.h"

#include "base/sampling.h"
#include "base/threads.h"
#include "sim/kernels/bits.h"
#include "sim/receivers/hot_spots.h"
#include "sim/receivers/verification.h"

enum { DIRECT, HOT, DIFFUSE, TERMS };
enum { SURFACES_PER_PASS = 1 << 16, QUEUE_POINTS = 1 << 18, RUN_POINTS = 256, MAX_WARNINGS = 10 };

/* A ray's number, its batch times the rays of a point, must fit in 32 bits. */
enum { POINT_RAYS = 32, MAX_BATCHES = 1 << 26, SHUFFLE_ROUNDS = 4 };

/* A mean is done when its noise and the radiosity's error together keep the promise. A few surfaces
 * cost little, and go on to a standard error of the first fraction of the promise. None goes below
 * the second. */
#define FEW_NOISE_FRACTION 0.3
#define LEAST_NOISE_FRACTION 0.15
enum { MANY_SURFACES = 256 };

/* Student's t over the normal quantile, for 19 in 20: a few replicas only estimate their scatter.
 */
#define STUDENT_FACTOR (2.36 / 1.96)

/* A replica's points per batch: BASE_POINTS on every surface, plus AREA_POINTS divided among the
 * surfaces by area and again equally. The extra points find a patch of sun on a wide floor. */
static const double BASE_POINTS[TERMS] = {32, 32, 2}, AREA_POINTS[TERMS] = {4096, 0, 64};

/* Surfaces that need more than the preset's most batches share this many rays for each of those. */
#define SPARE_RAYS_PER_BATCH 0x1p20

/* Most backs are dark, so a first look at them takes a fraction of the points and rays. */
enum { PILOT_DIVISOR = 4, PILOT_RAYS = 4 };

typedef struct replica_sums {
    size_t points;            /* of each replica */
    double sum_lux[REPLICAS]; /* over the points */
    double earlier_error_lux; /* the standard error at half as many points */
    bool is_spent;            /* the limit of work allows no more points */
} replica_sums;

typedef struct surface_sums {
    replica_sums terms[TERMS];
    bool is_noisy[TERMS]; /* the term should get more points */
    bool is_done;
} surface_sums;

/* Consecutive points of one replica. */
typedef struct point_run {
    size_t surface, replica;
    size_t first, count;
    size_t slot; /* of the first point in the queue */
    double sum_lux;
} point_run;

/* Points of one term that wait for their light. */
typedef struct point_queue {
    int term;
    gather_plan plan;
    size_t count, run_count;
    point_run *runs;
    receiver *receivers;
    uint *triangles;
    double *weights;
    estimate *light;
    bool *is_covered;
} point_queue;

typedef struct side_mean {
    double lux, error_lux; /* the standard error */
} side_mean;

typedef struct averaging {
    job *job;
    const world *world;
    const mesh *mesh;
    triangle_groups groups;
    double total_area_m2, promise;
    hot_spots *hot_spots;
    gather_plan plans[TERMS];
    point_queue queue;

    bool is_back;
    double spare_rays;
    double floor_lux;    /* grows as the fronts are measured */
    size_t first, count; /* the surfaces of this pass */
    surface_sums *sums;
} averaging;

/* ---- Points ---- */

static hot_spots hot_spots_of(const averaging *a, size_t surface) {
    return a->hot_spots[2 * surface + a->is_back];
}

/* Point `index` of a term, from the kernels' rank-1 lattice: its first 2^n points are spread evenly
 * over the unit square. */
static group_point draw_point(const averaging *a, size_t surface, int term, size_t index,
                              uint64_t shift, double *weight) {
    uint32_t x = reverse_bits((uint32_t)index);
    double u = (x + (uint32_t)shift) * 0x1p-32;
    double v = (x * 554011U + (uint32_t)(shift >> 32)) * 0x1p-32;
    hot_spots spots = hot_spots_of(a, surface);
    if (term == HOT)
        return draw_in_hot_spots(spots, &a->groups, a->mesh, surface, u, weight);
    group_point point = group_point_at(&a->groups, a->mesh, surface, u, v);
    *weight = term == DIFFUSE || !is_in_hot_spot(spots, &a->groups, a->mesh, surface, point);
    return point;
}

/* A replica's points divide one lattice of rays among them, as a sensor's batches do, so what they
 * all see is stratified over all their rays. Each run of 2^n points takes its batches in a random
 * order, or places and directions would be correlated: a nested scramble, in which a bit of the
 * index changes only lower ones. */
static uint batch_of_point(size_t index, uint64_t seed) {
    uint32_t x = reverse_bits((uint32_t)index);
    for (int round = 0; round < SHUFFLE_ROUNDS; round++) {
        seed = hash_bits(seed);
        x += (uint32_t)seed;
        x ^= x * (uint32_t)(seed >> 32 << 1);
    }
    return reverse_bits(x) % MAX_BATCHES;
}

static void place_points(const averaging *a, const point_run *run) {
    const point_queue *q = &a->queue;
    uint64_t shift = hash_bits(hash_bits(q->plan.seed) + run->surface * REPLICAS + run->replica);
    for (size_t i = run->first, slot = run->slot; i < run->first + run->count; i++, slot++) {
        group_point point = draw_point(a, run->surface, q->term, i, shift, &q->weights[slot]);
        uint triangle = q->triangles[slot] = a->groups.members[point.member].value;
        q->receivers[slot] =
            receiver_at(pack(mesh_point_on(a->mesh, triangle, point.u, point.v)),
                        a->mesh->attributes[triangle].normal, (uint)hash_bits(~shift));
        q->receivers[slot].first_batch = batch_of_point(i, shift);
    }
}

static void move_to_back(const triangle_attributes *f, oriented_point *point) {
    vec3 normal = vec_scale(unpack(f->normal), -1);
    vec3 position = vec_madd(unpack(point->position), normal, 2 * f->ray_offset);
    *point = (oriented_point){pack(position), pack(normal), pack(normal)};
}

static double sum_light(const point_queue *q, const point_run *run) {
    double sum_lux = 0;
    for (size_t i = run->slot; i < run->slot + run->count; i++)
        sum_lux += q->is_covered[i] ? 0 : q->weights[i] * luminance(unpack(q->light[i].lux));
    return sum_lux;
}

static lambert_status flush(averaging *a) {
    point_queue *q = &a->queue;
    IN_PARALLEL(8 * q->count)
    for (size_t i = 0; i < q->run_count; i++)
        place_points(a, &q->runs[i]);
    TRY(find_covered_points(a->job, a->world, q->receivers, q->triangles, q->count, a->is_back,
                            q->is_covered));
    IN_PARALLEL(q->count)
    for (size_t i = 0; i < q->count; i++) {
        if (a->is_back)
            move_to_back(&a->mesh->attributes[q->triangles[i]], &q->receivers[i].point);
        q->receivers[i].ray_factor = q->receivers[i].sample_factor = !q->is_covered[i];
    }
    gather_request request = {q->count, q->receivers, q->plan, .batches = 1};
    TRY(gather_estimates(a->job, a->world, &request, q->light));
    IN_PARALLEL(q->count)
    for (size_t i = 0; i < q->run_count; i++)
        q->runs[i].sum_lux = sum_light(q, &q->runs[i]);
    for (const point_run *run = q->runs; run < q->runs + q->run_count; run++)
        a->sums[run->surface - a->first].terms[q->term].sum_lux[run->replica] += run->sum_lux;
    q->count = q->run_count = 0;
    return LAMBERT_OK;
}

static double standard_error(const replica_sums *s) {
    return s->points > 0 ? replica_error(s->sum_lux) / (double)s->points : 0;
}

/* Raises the points of each of a surface's replicas to `points`, for the queue's term. */
static lambert_status add_points(averaging *a, size_t surface, size_t points) {
    point_queue *q = &a->queue;
    replica_sums *s = &a->sums[surface - a->first].terms[q->term];
    s->earlier_error_lux = standard_error(s);
    for (size_t replica = 0; replica < REPLICAS; replica++)
        for (size_t first = s->points; first < points; first += RUN_POINTS) {
            size_t count = min_size(points - first, RUN_POINTS);
            if (q->count + count > QUEUE_POINTS)
                TRY(flush(a));
            TRY(APPEND(&a->job->scratch.host, q->runs, q->run_count, a->job->error,
                       (point_run){surface, replica, first, count, .slot = q->count}));
            q->count += count;
        }
    s->points = points;
    return LAMBERT_OK;
}

/* ---- One side of some surfaces ---- */

/* Sampling stops when the scatter is low, which may be by chance. Twice the points cannot be
 * expected to do more than halve the error. */
static double term_error(const replica_sums *s) {
    return greater(standard_error(s), s->earlier_error_lux / 2);
}

static side_mean mean_of(const surface_sums *sums) {
    side_mean mean = {0};
    for (const replica_sums *s = sums->terms; s < sums->terms + TERMS; s++) {
        mean.lux += s->points > 0 ? replica_mean(s->sum_lux) / (double)s->points : 0;
        mean.error_lux = hypot(mean.error_lux, term_error(s));
    }
    return mean;
}

/* Backs are a by-product, and mostly all but dark, so their errors have this much higher a floor.
 */
#define BACK_FLOOR_FACTOR 30

static double scale_lux(const averaging *a, side_mean mean) {
    return greater(mean.lux, (a->is_back ? BACK_FLOOR_FACTOR : 1) * a->floor_lux) + 1e-30;
}

static double relative_noise(const averaging *a, side_mean mean) {
    return mean.error_lux / scale_lux(a, mean);
}

static double relative_bias(const averaging *a, side_mean mean) {
    return surface_bias(a->world, mean.lux) * greater(mean.lux, a->floor_lux) / scale_lux(a, mean);
}

static double error_percent_of_mean(const averaging *a, side_mean mean) {
    return error_percent(STUDENT_FACTOR * relative_noise(a, mean), relative_bias(a, mean));
}

/* Where the bias leaves no room, noise of half its size adds little to the stated error. */
static double allowed_noise(const averaging *a, side_mean mean) {
    double bias = relative_bias(a, mean), whole = 100 * a->promise / error_percent(1, 0);
    double room = sqrt(greater(whole * whole - bias * bias, 0)) / STUDENT_FACTOR;
    if (room < LEAST_NOISE_FRACTION * a->promise)
        room = bias / 2;
    return a->groups.count < MANY_SURFACES ? lesser(room, FEW_NOISE_FRACTION * a->promise) : room;
}

/* 0 if the term brings the surface no light. */
static size_t points_per_batch(const averaging *a, size_t surface, int term) {
    const gather_plan *plan = &a->plans[term];
    if ((!plan->enumerated && !plan->sampled && !plan->rays) ||
        (term == HOT && hot_spots_of(a, surface).count == 0))
        return 0;
    double fraction =
        a->groups.surfaces[surface].area_m2 / a->total_area_m2 + 1 / (double)a->groups.count;
    double extra = term == HOT ? (double)hot_spots_of(a, surface).count / REPLICAS
                               : fraction * AREA_POINTS[term];
    return (size_t)exp2(round(log2(BASE_POINTS[term] + extra)));
}

static lambert_status take_first_points(averaging *a, bool is_pilot) {
    point_queue *q = &a->queue;
    for (q->term = 0; q->term < TERMS; q->term++) {
        q->plan = a->plans[q->term];
        q->plan.rays = is_pilot && q->plan.rays ? PILOT_RAYS : q->plan.rays;
        for (size_t i = a->first; i < a->first + a->count; i++) {
            size_t batch = points_per_batch(a, i, q->term);
            size_t points =
                is_pilot ? divide_up(batch, PILOT_DIVISOR) : batch * a->world->preset.least_batches;
            if (!a->sums[i - a->first].is_done)
                TRY(add_points(a, i, points));
        }
        TRY(flush(a));
    }
    return LAMBERT_OK;
}

/* A point costs about this many rays besides its own. */
enum { POINT_COST = 4 };

/* A term with less than this fraction of a mean's error gets no more points. */
#define MINOR_FRACTION 0.25

static double rays_of_term(const averaging *a, const replica_sums *s, int term) {
    return (double)(REPLICAS * s->points) * plan_cost(a->world, &a->plans[term]);
}

/* If a surface needs more points, they go to the terms with the most variance for their cost, and
 * to any that has too much by itself. */
static void find_noisy_terms(const averaging *a, surface_sums *sums) {
    side_mean mean = mean_of(sums);
    bool is_settled = sums->is_done || relative_noise(a, mean) <= LEAST_NOISE_FRACTION * a->promise;
    double allowed_lux = is_settled ? HUGE_VAL : allowed_noise(a, mean) * scale_lux(a, mean);
    double gains[TERMS], best = 0;
    for (int term = 0; term < TERMS; term++) {
        const replica_sums *s = &sums->terms[term];
        double cost = rays_of_term(a, s, term) + (double)(POINT_COST * REPLICAS * s->points);
        bool may_gain = !s->is_spent && term_error(s) > MINOR_FRACTION * mean.error_lux;
        gains[term] = may_gain ? term_error(s) * term_error(s) / cost : 0;
        best = greater(best, gains[term]);
    }
    for (int term = 0; term < TERMS; term++) {
        double error_lux = term_error(&sums->terms[term]);
        sums->is_noisy[term] = mean.error_lux > allowed_lux && gains[term] > 0 &&
                               (gains[term] > best / 2 || error_lux > allowed_lux);
    }
}

/* Whether a term may double its points. Past the preset's limit, this takes spare rays. */
static bool takes_more_points(averaging *a, size_t surface, int term) {
    const replica_sums *s = &a->sums[surface - a->first].terms[term];
    if (s->points < points_per_batch(a, surface, term) * a->world->preset.most_batches)
        return true;
    double rays = rays_of_term(a, s, term);
    if (rays > a->spare_rays)
        return false;
    a->spare_rays -= rays;
    return true;
}

static lambert_status refine(averaging *a, bool *has_grown) {
    point_queue *q = &a->queue;
    *has_grown = false;
    IN_PARALLEL(64 * a->count)
    for (size_t i = 0; i < a->count; i++)
        find_noisy_terms(a, &a->sums[i]);
    for (q->term = 0; q->term < TERMS; q->term++) {
        q->plan = a->plans[q->term];
        for (size_t i = a->first; i < a->first + a->count; i++) {
            surface_sums *sums = &a->sums[i - a->first];
            if (!sums->is_noisy[q->term])
                continue;
            sums->terms[q->term].is_spent = !takes_more_points(a, i, q->term);
            if (!sums->terms[q->term].is_spent)
                TRY(add_points(a, i, 2 * sums->terms[q->term].points));
            *has_grown = true;
        }
        TRY(flush(a));
    }
    return LAMBERT_OK;
}

/* Backs on which a first look finds next to no light are done. The others start afresh. */
static lambert_status find_dark_backs(averaging *a) {
    TRY(take_first_points(a, true));
    for (surface_sums *sums = a->sums; sums < a->sums + a->count; sums++) {
        if (mean_of(sums).lux <= FEW_NOISE_FRACTION * a->promise * a->floor_lux)
            sums->is_done = true;
        else
            *sums = (surface_sums){0};
    }
    return LAMBERT_OK;
}

static lambert_status converge(averaging *a, side_mean *means) {
    memset(a->sums, 0, a->count * sizeof *a->sums);
    if (a->is_back)
        TRY(find_dark_backs(a));
    TRY(take_first_points(a, false));
    double earlier_floor_lux = a->floor_lux;
    for (bool has_grown = true; has_grown;) {
        a->floor_lux = earlier_floor_lux;
        for (size_t i = 0; i < a->count && !a->is_back; i++)
            a->floor_lux += DARKNESS_FRACTION * mean_of(&a->sums[i]).lux / (double)a->groups.count;
        TRY(refine(a, &has_grown));
    }
    for (size_t i = 0; i < a->count; i++)
        means[a->first + i] = mean_of(&a->sums[i]);
    return LAMBERT_OK;
}

/* ---- All surfaces ---- */

static void warn_of_errors(const averaging *a, const side_mean *means) {
    const char *path = a->world->scene->path, *side = a->is_back ? "the back of " : "";
    size_t missed = 0;
    double worst = 0;
    for (size_t i = 0; i < a->groups.count; i++) {
        const lambert_surface *surface = &a->groups.surfaces[i];
        double percent = error_percent_of_mean(a, means[i]);
        if (percent <= 100 * a->promise)
            continue;
        if (missed++ >= MAX_WARNINGS) {
            worst = greater(worst, percent);
            continue;
        }
        report_warning(&a->job->listener,
                       "%s: the mean of %s%s misses the promised error of %g %%: the limit of work "
                       "leaves %.3g %%",
                       path, side, surface_label_of(surface->name, surface->face).text,
                       100 * a->promise, percent);
    }
    if (missed > MAX_WARNINGS)
        report_warning(&a->job->listener,
                       "%s: the means of %s%zu more surfaces miss the promised error, and are off "
                       "by up to %.3g %%",
                       path, side, missed - MAX_WARNINGS, worst);
}

/* Each pass adds its part of the spare rays to what the earlier ones left. */
static lambert_status measure_side(averaging *a, bool is_back, side_mean *means) {
    double total = (double)a->groups.count;
    a->is_back = is_back;
    a->promise = is_back ? a->world->preset.worst_promise : a->world->preset.sensor_promise;
    a->spare_rays = 0;
    for (a->first = 0; a->first < a->groups.count; a->first += a->count) {
        job_progress(a->job, 0.8 * is_back + (is_back ? 0.2 : 0.8) * (double)a->first / total);
        a->count = min_size(SURFACES_PER_PASS, a->groups.count - a->first);
        a->spare_rays +=
            SPARE_RAYS_PER_BATCH * a->world->preset.most_batches * (double)a->count / total;
        TRY(converge(a, means));
    }
    warn_of_errors(a, means);
    return LAMBERT_OK;
}

static lambert_status make_queue(point_queue *q, arena *memory, lambert_error *error) {
    TRY(ALLOCATE(memory, q->receivers, QUEUE_POINTS, error));
    TRY(ALLOCATE(memory, q->triangles, QUEUE_POINTS, error));
    TRY(ALLOCATE(memory, q->weights, QUEUE_POINTS, error));
    TRY(ALLOCATE(memory, q->light, QUEUE_POINTS, error));
    return ALLOCATE(memory, q->is_covered, QUEUE_POINTS, error);
}

static lambert_status prepare(averaging *a, lambert_grouping by) {
    job *j = a->job;
    const world *w = a->world;

    a->plans[DIRECT] = (gather_plan){.enumerated = has_enumerated_lights(w->lights),
                                     .sampled = has_sampled_lights(w->lights) ? 4 : 0,
                                     .seed = stream_seed(w->scene, STREAM_SAMPLED_LIGHTS)};
    a->plans[HOT] = a->plans[DIRECT];
    a->plans[HOT].seed = stream_seed(w->scene, STREAM_DIRECT);
    a->plans[DIFFUSE] = plan_rays(w, GATHER_SKY | GATHER_REFLECTED, POINT_RAYS, STREAM_SENSORS);
    TRY(groups_build(w->scene, a->mesh, by, &a->groups, &j->scratch.host, j->error));
    for (size_t i = 0; i < a->groups.count; i++)
        a->total_area_m2 += a->groups.surfaces[i].area_m2;
    TRY(hot_spots_find(j, w, &a->groups, &a->hot_spots));
    TRY(make_queue(&a->queue, &j->scratch.host, j->error));
    return ALLOCATE(&j->scratch.host, a->sums, min_size(a->groups.count, SURFACES_PER_PASS),
                    j->error);
}

lambert_status surfaces_measure(job *j, const world *w, lambert_grouping by, bool with_backs,
                                surface_means *means) {
    averaging a = {j, w, .mesh = &w->geometry->mesh};
    TRY(prepare(&a, by));
    size_t count = means->count = a.groups.count;
    means->surfaces = calloc(count + 1, sizeof *means->surfaces);
    means->details = calloc(count + 1, sizeof *means->details);
    if (!means->surfaces || !means->details)
        return OUT_OF_MEMORY(j->error);
    side_mean *fronts, *backs;
    TRY(ALLOCATE(&j->scratch.host, fronts, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, backs, count, j->error));
    TRY(measure_side(&a, false, fronts));
    if (with_backs)
        TRY(measure_side(&a, true, backs));
    a.is_back = false;
    for (size_t i = 0; i < count; i++) {
        means->surfaces[i] = a.groups.surfaces[i];
        means->surfaces[i].mean_lux = fronts[i].lux;
        means->details[i] =
            (lambert_surface_detail){backs[i].lux, error_percent_of_mean(&a, fronts[i])};
    }
    return LAMBERT_OK;
}
