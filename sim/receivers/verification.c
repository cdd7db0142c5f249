#include "sim/receivers/verification.h"

#include <string.h>

#include "base/sampling.h"
#include "base/sort.h"
#include "sim/receivers/sensors.h"

/* ---- The walks ---- */

enum { STEP_RAYS = 16, STEP_LIGHT_SAMPLES = 4, MAX_STEPS = 10 };

/* Russian roulette keeps a walk at this fraction of its point's light, or more. */
#define MIN_WALK_WEIGHT 0.25

/* Sums in lx over a point's walks. */
typedef struct tally {
    double lux;
    double residuals, squares;        /* of each walk's sum */
    double products, product_squares; /* of two walks' residuals on one patch; see add_products */
} tally;

typedef struct walk {
    uint index;    /* those of a point follow each other */
    ray_result at; /* the present point */
    vec3 weight;   /* lx at the point for each lx at the walk's present point */
    vec3 read;     /* lx that the last step read for that point */
} walk;

typedef struct verification {
    const world *world;
    const receiver *points; /* at which the walks start */
    uint point_count;
    double promise;          /* for the points' mean error */
    double sum_promise;      /* for the error of their summed light */
    double least_weight;     /* of a group that must keep the worst promised error */
    float near_field_factor; /* of the points' own gather */
    link_bias suspected;
    float4 *illuminance;   /* by patch */
    tally *tallies;        /* by point */
    uint *spaces;          /* by point */
    uint walks_each;       /* of a point, so far */
    double pairs;          /* of those walks, within rounds */
    double dark_lux;       /* errors are relative to at least this */
    double fine_weight;    /* the sum of the walks' weights on fine patches */
    importance_list steps; /* each weighs the size of its relative residual */
    uint seed; /* differs in each check of a scene, so that a false alarm does not repeat */
    uint64_t random;
} verification;

/* The walks of one round. The arrays but `residuals` hold those that go on. */
typedef struct walk_set {
    uint each, count;
    walk *walks;
    receiver *points;
    estimate *gathered;
    pilot_sample *drawn;
    double *residuals; /* by index, lx */
    size_t step_count;
    keyed *steps; /* of all walks: the point and patch, and the residual's bits as a float */
} walk_set;

static lambert_status start_walks(job *j, const verification *v, uint each, walk_set *set) {
    *set = (walk_set){each, .count = each * v->point_count};
    TRY(ALLOCATE_UNSET(&j->scratch.host, set->walks, set->count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, set->points, set->count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, set->gathered, set->count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, set->drawn, set->count, j->error));
    TRY(ALLOCATE(&j->scratch.host, set->residuals, set->count, j->error));
    for (uint i = 0; i < set->count; i++) {
        set->walks[i] = (walk){i, .weight = {1, 1, 1}};
        set->points[i] = v->points[i / each];
        set->points[i].first_batch = v->walks_each + i % each;
    }
    return LAMBERT_OK;
}

/* The first step is the receivers' own gather. Later ones may read near patches, which the next
 * step then checks. */
static lambert_status gather_step(const job *j, const verification *v, uint step,
                                  const walk_set *set) {
    const world *w = v->world;
    gather_plan plan = plan_rays(w, GATHER_SKY | GATHER_REFLECTED, STEP_RAYS, STREAM_VERIFICATION);
    plan.seed = v->seed;
    plan.flags |= GATHER_MULTIPLE_BOUNCES; /* even if the scene limits them */
    plan.enumerated = has_enumerated_lights(w->lights);
    plan.sampled = has_sampled_lights(w->lights) ? STEP_LIGHT_SAMPLES : 0;
    plan.near_field_cells *= step > 0 ? 0 : v->near_field_factor;
    return gather_pilots(j, w, plan, set->points, set->count, set->gathered, set->drawn);
}

static double point_lux(const verification *v, size_t point) {
    return greater(v->tallies[point].lux / v->walks_each, v->dark_lux);
}

static void add_point_light(verification *v, const walk_set *set) {
    size_t count = v->point_count;
    for (uint i = 0; i < set->count; i++)
        v->tallies[i / set->each].lux += luminance(unpack(set->gathered[i].lux));
    v->walks_each += set->each;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += v->tallies[i].lux / v->walks_each;
    v->dark_lux = greater(DARKNESS_FRACTION * sum / (double)count, 1e-30);
}

/* Moves each walk to where its ray read a patch. Returns the sum of the walks' weights there, each
 * as a fraction of its point's light. */
static double advance_walks(verification *v, walk_set *set) {
    const world *w = v->world;
    double total = 0;
    uint kept = 0;
    for (uint i = 0; i < set->count; i++) {
        const pilot_sample *drawn = &set->drawn[i];
        if (!(drawn->contrast > 0) || drawn->end.patch == NONE)
            continue;
        walk next = {set->walks[i].index, drawn->end,
                     vec_mul(set->walks[i].weight, unpack(drawn->weight)),
                     rgb_of(v->illuminance[drawn->end.patch])};
        double weight =
            luminance(vec_mul(next.weight, next.read)) / point_lux(v, next.index / set->each);
        total += weight;
        v->fine_weight += w->transport->host_patches[drawn->end.patch].is_fine ? weight : 0;
        double survival = lesser(weight / MIN_WALK_WEIGHT, 1);
        if (!(next_random(&v->random) < survival))
            continue;
        next.weight = vec_scale(next.weight, 1 / survival);
        set->walks[kept] = next;
        set->points[kept++] =
            receiver_on(&w->geometry->mesh, drawn->end.point, (uint)hash_bits(v->random));
    }
    set->count = kept;
    return total;
}

static lambert_status add_residuals(job *j, verification *v, walk_set *set) {
    TRY(RESERVE(&j->scratch.host, v->steps.samples, v->steps.count + set->count, j->error));
    TRY(RESERVE(&j->scratch.host, set->steps, set->step_count + set->count, j->error));
    for (uint i = 0; i < set->count; i++) {
        const walk *own = &set->walks[i];
        float lux = (float)luminance(
            vec_mul(own->weight, vec_sub(unpack(set->gathered[i].lux), own->read)));
        set->residuals[own->index] += lux;
        v->steps.samples[v->steps.count++] = (importance_sample){
            own->at.point, fabsf(lux) / (float)point_lux(v, own->index / set->each)};
        keyed *step = &set->steps[set->step_count++];
        step->key = (uint64_t)(own->index / set->each) << 32 | own->at.patch;
        memcpy(&step->value, &lux, sizeof lux);
    }
    return LAMBERT_OK;
}

/* The patches' errors are mostly independent, so their variance at a point is the sum of their
 * squares. Two walks' residuals on one patch multiply to an estimate of its square, free of the
 * walks' own noise. Far fewer walks give that variance than the error itself. */
static lambert_status add_products(const job *j, verification *v, const walk_set *set,
                                   double series) {
    TRY(sort_keyed(set->steps, set->step_count, j->error));
    double earlier_lux = 0;
    for (const keyed *step = set->steps; step < set->steps + set->step_count; step++) {
        float lux;
        memcpy(&lux, &step->value, sizeof lux);
        earlier_lux = step > set->steps && step->key == step[-1].key ? earlier_lux : 0;
        double product = series * series * earlier_lux * lux;
        v->tallies[step->key >> 32].products += product;
        v->tallies[step->key >> 32].product_squares += product * product;
        earlier_lux += lux;
    }
    v->pairs += set->each * (set->each - 1.0) / 2;
    return LAMBERT_OK;
}

/* Runs `each` more walks from every point. The weight that is left after the last step would
 * meet the like of those steps again, which makes a geometric series. */
static lambert_status run_walks(job *j, verification *v, uint each) {
    walk_set set;
    TRY(start_walks(j, v, each, &set));
    uint started = set.count;
    TRY(gather_step(j, v, 0, &set));
    add_point_light(v, &set);
    double first_weight = advance_walks(v, &set), weight_left = first_weight;
    for (uint step = 1; step <= MAX_STEPS && set.count > 0; step++) {
        TRY(gather_step(j, v, step, &set));
        TRY(add_residuals(j, v, &set));
        weight_left = advance_walks(v, &set);
    }
    double series = set.count > 0 ? 1 / greater(1 - weight_left / first_weight, 0.01) : 1;
    for (uint i = 0; i < started; i++) {
        double residual = series * set.residuals[i];
        v->tallies[i / each].residuals += residual;
        v->tallies[i / each].squares += residual * residual;
    }
    return add_products(j, v, &set, series);
}

/* ---- Statistics ----
 * One point's walks are too few to show an error of a percent, so the points are also
 * pooled by space and all together: a random-effects model, with empirical Bayes estimates. */

/* An estimate, and its own variance. */
typedef struct measurement {
    double mean, variance;
} measurement;

static double lower_bound(measurement m, double standard_errors) {
    return m.mean - standard_errors * sqrt(m.variance);
}

/* The posterior of a quantity, given a normal prior and a measurement. */
static measurement posterior(measurement prior, measurement measured) {
    double gain = prior.variance / (prior.variance + measured.variance + 1e-30);
    return (measurement){prior.mean + gain * (measured.mean - prior.mean),
                         (1 - gain) * prior.variance};
}

/* A mean over some points, each relative to its light. */
typedef struct group {
    double weight;     /* the fraction of all points */
    measurement error; /* signed */
    measurement noise; /* the variance that the patches' independent errors cause */
} group;

static group measure_point(const verification *v, size_t point) {
    const tally *own = &v->tallies[point];
    double n = v->walks_each, lux = point_lux(v, point), mean = own->residuals / n;
    double unit = v->pairs * lux * lux;
    return (group){1.0 / v->point_count,
                   {mean / lux, greater(own->squares / n - mean * mean, 0) / (n - 1) / (lux * lux)},
                   {own->products / unit, own->product_squares / (unit * unit)}};
}

static measurement blend(measurement a, measurement b, double part_b) {
    return (measurement){a.mean + part_b * (b.mean - a.mean),
                         (1 - part_b) * (1 - part_b) * a.variance + part_b * part_b * b.variance};
}

static void pool(group *g, group member) {
    g->weight += member.weight;
    g->error = blend(g->error, member.error, member.weight / g->weight);
    g->noise = blend(g->noise, member.noise, member.weight / g->weight);
}

/* The mean of the groups' true squared errors. */
static measurement mean_square(const group *groups, size_t count) {
    measurement sum = {0};
    for (const group *g = groups; g < groups + count; g++) {
        double variance = g->error.variance, square = g->error.mean * g->error.mean - variance;
        sum.mean += g->weight * square;
        sum.variance += g->weight * g->weight * variance * (2 * variance + 4 * greater(square, 0));
    }
    return sum;
}

typedef struct statistics {
    group all, *spaces, *points;
    measurement sum_error;                  /* of the summed light */
    measurement space_square, point_square; /* see mean_square */
} statistics;

static lambert_status find_statistics(job *j, const verification *v, statistics *s) {
    const transport *t = v->world->transport;
    *s = (statistics){0};
    TRY(ALLOCATE(&j->scratch.host, s->spaces, t->space_count, j->error));
    TRY(ALLOCATE(&j->scratch.host, s->points, v->point_count, j->error));
    double sum_lux = 0;
    for (size_t i = 0; i < v->point_count; i++) {
        s->points[i] = measure_point(v, i);
        sum_lux += point_lux(v, i);
        s->sum_error = blend(s->sum_error, s->points[i].error, point_lux(v, i) / sum_lux);
        pool(&s->spaces[v->spaces[i]], s->points[i]);
        pool(&s->all, s->points[i]);
    }
    s->space_square = mean_square(s->spaces, t->space_count);
    s->point_square = mean_square(s->points, v->point_count);
    return LAMBERT_OK;
}

/* ---- The verdict ---- */

/* The patches may cause this fraction of the promised error; the receivers' noise has the rest. */
#define PATCH_FRACTION 0.7

/* Every quality promises a worst error of about this many times the mean one. */
#define WORST_TO_MEAN 3

/* The points' mean error over their root mean square, which a few dark ones dominate. */
#define MEAN_TO_ROOT_SQUARE 0.7

/* In standard errors. When the walks have run out, a likely error counts as well as a certain one.
 * One of many groups must stand out further than their mean. */
#define MEAN_SIGNIFICANCE 2
#define LAST_SIGNIFICANCE 1
#define WORST_SIGNIFICANCE 4

static double root(double square) {
    return sqrt(greater(square, 0));
}

/* The likely size of a square, which cannot be negative however its estimate falls. */
static double expected_square(measurement m) {
    return greater(m.mean, 0) + 0.5 * sqrt(m.variance);
}

/* The errors that the walks have shown. */
typedef struct findings {
    double bias, noise;
} findings;

/* One group may have the worst error that the promise allows, but not the noise that would risk it.
 * Residuals are skewed: a group that has met no rare, bright one has too low a mean and too small a
 * variance. So the variance that all groups suggest is added to its own. */
static void examine_groups(const group *groups, size_t count, const group *all, double least_weight,
                           findings *found) {
    for (const group *g = groups; g < groups + count; g++) {
        if (g->weight <= least_weight)
            continue;
        measurement size = {fabs(g->error.mean),
                            g->error.variance + all->error.variance / g->weight};
        found->bias = greater(found->bias, lower_bound(size, WORST_SIGNIFICANCE) / WORST_TO_MEAN);
        found->noise = greater(found->noise,
                               root(lower_bound(g->noise, WORST_SIGNIFICANCE)) * 2 / WORST_TO_MEAN);
    }
}

static void judge(verification *v, const statistics *s, bool is_last, error_estimate *found) {
    double significance = is_last ? LAST_SIGNIFICANCE : MEAN_SIGNIFICANCE;
    const transport *t = v->world->transport;
    measurement common = {fabs(s->all.error.mean), s->all.error.variance};
    measurement sum = {fabs(s->sum_error.mean), s->sum_error.variance};
    double shared = greater(lower_bound(common, significance),
                            lower_bound(sum, significance) * v->promise / v->sum_promise);
    double square = greater(lower_bound(s->space_square, significance),
                            lower_bound(s->point_square, significance));
    findings shown = {
        greater(shared, MEAN_TO_ROOT_SQUARE * root(square)),
        root(is_last ? expected_square(s->all.noise) : lower_bound(s->all.noise, significance))};
    examine_groups(s->spaces, t->space_count, &s->all, v->least_weight, &shown);
    examine_groups(s->points, v->point_count, &s->all, v->least_weight, &shown);
    found->excess = greater(shown.bias, shown.noise) / (PATCH_FRACTION * v->promise);
    if (found->excess > 1) /* the remedy should fit the likely size, and not just the least */
        found->excess = greater(found->excess, greater(common.mean, root(s->all.noise.mean)) /
                                                   (PATCH_FRACTION * v->promise));
    double fine_fraction = v->fine_weight / v->walks_each / v->point_count;
    v->suspected = found->excess <= 1 || shown.bias <= shown.noise ? LINKS_UNBIASED
                   : fine_fraction > shown.bias                    ? LINKS_LEAK
                                                                   : LINKS_BIASED;
}

/* Whether an error that breaks the promise could still hide in the walks' noise. */
static bool is_undecided(const verification *v, const statistics *s) {
    double promise = v->promise;
    return fabs(s->all.error.mean) + 1.5 * sqrt(s->all.error.variance) > promise ||
           fabs(s->sum_error.mean) + sqrt(s->sum_error.variance) > v->sum_promise ||
           root(lower_bound(s->space_square, -1)) > 1.5 * promise ||
           root(lower_bound(s->all.noise, -1)) > PATCH_FRACTION * promise;
}

/* Whether the estimates themselves come near that, or are too rough to say anything. */
static bool is_suspect(const verification *v, const statistics *s) {
    double limit = PATCH_FRACTION * v->promise;
    return is_undecided(v, s) && (fabs(s->all.error.mean) > limit ||
                                  fabs(s->sum_error.mean) > PATCH_FRACTION * v->sum_promise ||
                                  root(lower_bound(s->space_square, 1)) > limit ||
                                  root(sqrt(s->space_square.variance)) > 2 * v->promise ||
                                  root(expected_square(s->all.noise)) > limit);
}

static measurement widened(measurement m, double variance) {
    return (measurement){m.mean, m.variance + greater(variance, 0)};
}

/* Noise is positive and differs between points by about its own size. */
static double noise_at(const statistics *s, size_t space, size_t point) {
    double noise = expected_square(s->all.noise);
    noise = greater(posterior((measurement){noise, noise * noise}, s->spaces[space].noise).mean, 0);
    return greater(posterior((measurement){noise, noise * noise}, s->points[point].noise).mean, 0);
}

/* The walks share the ray offsets with the solution, and so cannot see what those change. */
#define UNSEEN_ERROR 0.001

static double root_mean_square(measurement m) {
    return sqrt(m.mean * m.mean + m.variance + UNSEEN_ERROR * UNSEEN_ERROR);
}

/* A point's error is one that all share, one of its space and one of its own. The variance of
 * the first is at least that of the solver's tolerance, and that of the last the patches' noise. */
static void estimate_biases(const verification *v, const statistics *s, error_estimate *found) {
    const world *w = v->world;
    double least = w->preset.tolerance * w->preset.tolerance;
    double common = greater(mean_square(&s->all, 1).mean, least);
    double explained = common + greater(s->all.noise.mean, 0);
    double between = greater(lower_bound(s->space_square, 1) - explained, 0);
    double within = lower_bound(s->point_square, 1) - explained - between;
    measurement shared = posterior((measurement){0, common}, s->all.error);
    double sum = 0, largest = 0;
    for (uint i = 0; i < v->point_count; i++) {
        measurement b = posterior(widened(shared, between), s->spaces[v->spaces[i]].error);
        point_error *own = &found->points[i];
        own->lux = (float)point_lux(v, i);
        own->shared = (float)root_mean_square(b);
        b = posterior(widened(widened(b, within), noise_at(s, v->spaces[i], i)),
                      s->points[i].error);
        own->whole = (float)root_mean_square(b);
        sum += own->whole;
        found->worst_point = own->whole > largest ? i : found->worst_point;
        largest = greater(own->whole, largest);
    }
    found->sum_bias = root_mean_square(posterior(
        (measurement){
            0, greater(s->sum_error.mean * s->sum_error.mean - s->sum_error.variance, least)},
        s->sum_error));
    found->bias = sum / v->point_count;
}

/* The walks double from a small part of the budget, which grows with a building's rooms. An excess
 * must last for a larger part, which also gives enough samples of where the error arises. Only a
 * suspicion gets more than a quarter. */
enum { SCALE_PER_BUDGET = 4, FIRST_DIVISOR = 64, CONFIRMING_DIVISOR = 16, MIN_WALKS_EACH = 8 };

static lambert_status walk_until_decided(job *j, verification *v, statistics *s,
                                         error_estimate *found) {
    const transport *t = v->world->transport;
    size_t budget = v->world->preset.verifying_walks * (size_t)ceil(t->scale / SCALE_PER_BUDGET);
    uint most = (uint)divide_up(budget, v->point_count);
    for (uint each = (uint)max_size(most / FIRST_DIVISOR, MIN_WALKS_EACH);; each = v->walks_each) {
        TRY(run_walks(j, v, each));
        TRY(find_statistics(j, v, s));
        bool is_last = 2 * v->walks_each > most || v->steps.count > budget;
        judge(v, s, is_last, found);
        bool is_long = 8 * v->walks_each > most || 4 * v->steps.count > budget;
        bool is_decided = found->excess > 1 ? 2 * v->walks_each > most / CONFIRMING_DIVISOR
                                            : !(is_long ? is_suspect(v, s) : is_undecided(v, s));
        if (is_decided || is_last)
            return LAMBERT_OK;
    }
}

static lambert_status check_points(job *j, verification *v, error_estimate *found) {
    const world *w = v->world;
    radiosity *r = w->radiosity;
    if (v->point_count == 0)
        return LAMBERT_OK;
    statistics s;
    TRY(ALLOCATE(&j->scratch.host, v->tallies, v->point_count, j->error));
    TRY(spaces_of_receivers(j, w->geometry, w->transport, v->points, v->point_count, &v->spaces));
    TRY(walk_until_decided(j, v, &s, found));
    TRY(ALLOCATE_UNSET(&r->memory, found->points, v->point_count, j->error));
    found->count = v->point_count;
    found->dark_lux = v->dark_lux;
    estimate_biases(v, &s, found);
    r->verdict.excess = greater(found->excess, r->verdict.excess);
    r->verdict.link_bias =
        v->suspected > r->verdict.link_bias ? v->suspected : r->verdict.link_bias;
    return found->excess > 1 ? importance_add(&r->verdict.sources, &v->steps, &r->memory, j->error)
                             : LAMBERT_OK;
}

/* A sample of the sensors, which grows with the patches. */
enum { MAX_SENSOR_POINTS = 256 };

static lambert_status check_sensors(job *j, verification v) {
    const world *w = v.world;
    size_t all = w->scene->sensor_count;
    scene_sensor *sensors;
    receiver *points;
    v.point_count = (uint)min_size((size_t)(MAX_SENSOR_POINTS * w->transport->scale), all);
    TRY(ALLOCATE_UNSET(&j->scratch.host, sensors, v.point_count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, points, v.point_count, j->error));
    for (size_t i = 0; i < v.point_count; i++)
        sensors[i] = w->scene->sensors[stratified_index(i, v.point_count, all)];
    TRY(sensors_place(j, w, sensors, v.point_count, 0, points));
    v.points = points;
    v.promise = v.sum_promise = w->preset.sensor_promise;
    return check_points(j, &v, &w->radiosity->verdict.sensors);
}

/* A surface's mean has the sensors' promise as its bound for 19 in 20. */
#define MEAN_PROMISE_FRACTION 0.6

static lambert_status check_view(job *j, verification v) {
    const world *w = v.world;
    bool has_means = w->transport->focus == LAMBERT_FOCUS_SURFACES;
    v.points = w->transport->viewed_points;
    v.point_count = w->transport->viewed_point_count;
    v.promise = w->preset.picture_promise;
    v.least_weight = 0.05; /* the promise is for the 95th percentile */
    v.sum_promise = has_means ? MEAN_PROMISE_FRACTION * w->preset.sensor_promise : v.promise;
    v.near_field_factor = has_means ? 1 : PICTURE_NEAR_FIELD_FACTOR;
    return check_points(j, &v, &w->radiosity->verdict.view);
}

lambert_status verify(job *j, const world *w) {
    const transport *t = w->transport;
    radiosity *r = w->radiosity;
    uint seed =
        stream_seed(w->scene, STREAM_VERIFICATION) + 4 * (uint)t->refinements + r->link_bias;
    verification v = {w, .near_field_factor = 1, .seed = seed, .random = (uint64_t)seed << 32};
    arena_release(&r->memory);
    r->verdict = (verdict){0};
    TRY(ALLOCATE_UNSET(&j->scratch.host, v.illuminance, t->patch_count, j->error));
    TRY(buffer_read(r->illuminance, 0, t->patch_count, v.illuminance, j->error));
    if (t->focus == LAMBERT_FOCUS_SENSORS || t->focus == LAMBERT_FOCUS_ALL)
        TRY(check_sensors(j, v));
    return check_view(j, v);
}

double sensor_bias(const world *w, size_t sensor) {
    const error_estimate *found = &w->radiosity->verdict.sensors;
    size_t all = w->scene->sensor_count;
    return found->count > 0 && sensor < all
               ? found->points[((sensor + 1) * found->count - 1) / all].whole
               : general_error(&w->radiosity->verdict)->bias;
}

/* A surface at least as bright as the points' mean has about the error of their summed light. A
 * darker one has what the spaces of points about as dark share. */
double surface_bias(const world *w, double lux) {
    const error_estimate *found = general_error(&w->radiosity->verdict);
    double sum = 0, weights = 0,
           darkness = 1 - lesser(lux * DARKNESS_FRACTION / (found->dark_lux + 1e-30), 1);
    for (const point_error *p = found->points; p < found->points + found->count; p++) {
        double weight = lesser(p->lux, lux) / greater(p->lux, lux);
        sum += weight * p->shared;
        weights += weight;
    }
    return found->sum_bias + (weights > 0 ? darkness * (sum / weights - found->sum_bias) : 0);
}

bool warn_of_bias(const job *j, const world *w) {
    const error_estimate *found = &w->radiosity->verdict.view;
    if (found->excess <= 1 || found->bias * MEAN_OVER_BOUND * 1.96 <= w->preset.picture_promise)
        return false;
    vec3 at = vec_add(w->geometry->mesh.centre,
                      unpack(w->transport->viewed_points[found->worst_point].point.position));
    report_warning(
        &j->listener,
        "%s: the limit of work came before the promised error: the light is about %.2g %% "
        "off, and %.2g %% at %.4g %.4g %.4g",
        w->scene->path, 100 * found->bias, 100 * found->points[found->worst_point].whole, at.x,
        at.y, at.z);
    return true;
}
