#include "sim/receivers/verification.h"

#include "base/sampling.h"
#include "sim/receivers/caustics.h"
#include "sim/receivers/dropped_photons.h"
#include "sim/receivers/residuals.h"
#include "sim/receivers/sensors.h"
#include "sim/receivers/sunbeams.h"

/* The check of one kind of point: sensors, or points in view. */
typedef struct verification {
    residual_walks walks;
    uint *spaces;        /* by point */
    double promise;      /* for the points' mean error */
    double sum_promise;  /* for the error of their summed light */
    double least_weight; /* of a group that must keep the worst promised error */
    bool is_for_sensors; /* each of which must keep that by itself */
    link_bias suspected;
    sunbeams *sunbeams;
    const dropped_light *dropped;
} verification;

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

static double upper_bound(measurement m, double standard_errors) {
    return lower_bound(m, -standard_errors);
}

static measurement size_of(measurement m) {
    return (measurement){fabs(m.mean), m.variance};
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
    const tally *own = &v->walks.tallies[point];
    double n = v->walks.walks_each, lux = point_lux(&v->walks, point), mean = own->residuals / n;
    double unit = v->walks.pairs * lux * lux;
    return (group){1.0 / v->walks.point_count,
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

/* A view's promise is for its mean error, which a root mean square overstates if a few points, as
 * on narrow ledges, are this many times worse than is typical. Such an outlier's square counts as
 * its size times the typical size, as in Huber's loss. */
#define OUTLIER_FACTOR 5

static double square_weight(double size, double typical) {
    return size > OUTLIER_FACTOR * typical ? typical / size : 1;
}

/* Every sensor has a promise of its own, so none is an outlier. */
static double typical_error(const verification *v) {
    double sum = 0;
    for (size_t i = 0; i < v->walks.point_count; i++)
        sum += fabs(measure_point(v, i).error.mean);
    return v->is_for_sensors ? HUGE_VAL : greater(sum / v->walks.point_count, v->promise);
}

/* The mean of the groups' true squared errors. */
static measurement mean_square(const group *groups, size_t count, double typical) {
    measurement sum = {0};
    for (const group *g = groups; g < groups + count; g++) {
        double variance = g->error.variance, square = g->error.mean * g->error.mean - variance;
        double weight = g->weight * square_weight(fabs(g->error.mean), typical);
        sum.mean += weight * square;
        sum.variance += weight * weight * variance * (2 * variance + 4 * greater(square, 0));
    }
    return sum;
}

typedef struct statistics {
    group all, *spaces, *points;
    measurement sum_error;                  /* of the summed light */
    measurement common;                     /* the size of the error of `all` */
    measurement space_square, point_square; /* see mean_square */
} statistics;

static lambert_status find_statistics(job *j, const verification *v, statistics *s) {
    const transport *t = v->walks.world->transport;
    *s = (statistics){0};
    TRY(ALLOCATE(&j->scratch.host, s->spaces, t->space_count, j->error));
    TRY(ALLOCATE(&j->scratch.host, s->points, v->walks.point_count, j->error));
    double sum_lux = 0, typical = typical_error(v);
    for (size_t i = 0; i < v->walks.point_count; i++) {
        s->points[i] = measure_point(v, i);
        measurement *noise = &s->points[i].noise;
        *noise = blend((measurement){0}, *noise, square_weight(sqrt(fabs(noise->mean)), typical));
        sum_lux += point_lux(&v->walks, i);
        s->sum_error = blend(s->sum_error, s->points[i].error, point_lux(&v->walks, i) / sum_lux);
        pool(&s->spaces[v->spaces[i]], s->points[i]);
        pool(&s->all, s->points[i]);
    }
    s->common = size_of(s->all.error);
    s->space_square = mean_square(s->spaces, t->space_count, typical);
    s->point_square = mean_square(s->points, v->walks.point_count, typical);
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

/* This many walks have met the rare residuals too. */
#define AMPLE_WALKS 1000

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
 * variance. So the variance that all groups suggest is added to its own, until it has many walks.
 */
static void examine_groups(const verification *v, const group *groups, size_t count,
                           const group *all, findings *found) {
    for (const group *g = groups; g < groups + count; g++) {
        if (g->weight <= v->least_weight)
            continue;
        double walks = g->weight * v->walks.point_count * v->walks.walks_each;
        measurement size = {fabs(g->error.mean),
                            g->error.variance +
                                lesser(AMPLE_WALKS / walks, 1) * all->error.variance / g->weight};
        found->bias = greater(found->bias, lower_bound(size, WORST_SIGNIFICANCE) / WORST_TO_MEAN);
        found->noise = greater(found->noise,
                               root(lower_bound(g->noise, WORST_SIGNIFICANCE)) * 2 / WORST_TO_MEAN);
    }
}

static double fine_fraction(const verification *v, size_t point) {
    return v->walks.tallies[point].fine_weight / v->walks.walks_each;
}

/* A leak that has not shown itself is under a quarter of the light from fine patches. */
#define FINE_PER_LEAK 4

/* Fine patches can bias one sensor beside them, which pooling hides. Tells whether a sensor has
 * that much light from them, and an error that is too large by this many standard errors. It counts
 * only if `growth` times the walks could show such an error. */
static bool may_show_leak(const verification *v, const statistics *s, double significance,
                          double growth) {
    double limit = PATCH_FRACTION * WORST_TO_MEAN * v->promise;
    for (size_t i = 0; i < v->walks.point_count && v->is_for_sensors; i++) {
        measurement size = size_of(s->points[i].error);
        if (fine_fraction(v, i) > FINE_PER_LEAK * limit &&
            lower_bound(size, significance) > limit &&
            MEAN_SIGNIFICANCE * sqrt(size.variance / growth) < limit)
            return true;
    }
    return false;
}

static bool may_leak_locally(const verification *v, const statistics *s, double significance) {
    return may_show_leak(v, s, significance, HUGE_VAL);
}

/* The bias of the links that would explain what the walks have shown. A small common error may
 * be a large leak at one sensor. One that the walks cannot rule out gets the correction that has
 * not been tried. */
static link_bias suspect_links(const verification *v, const statistics *s, findings shown,
                               double fine) {
    double possible = upper_bound(s->common, 1);
    if (shown.bias > shown.noise)
        return fine > shown.bias ? LINKS_LEAK : LINKS_BIASED;
    if (lower_bound(s->common, MEAN_SIGNIFICANCE) > 0 && may_leak_locally(v, s, 0))
        return LINKS_LEAK;
    if (shown.noise > 0 || possible <= v->promise)
        return LINKS_UNBIASED;
    return fine > FINE_PER_LEAK * possible           ? LINKS_LEAK
           : v->walks.world->radiosity->is_corrected ? LINKS_UNBIASED
                                                     : LINKS_BIASED;
}

static void judge(verification *v, const statistics *s, bool is_last, error_estimate *found) {
    double significance = is_last ? LAST_SIGNIFICANCE : MEAN_SIGNIFICANCE;
    const transport *t = v->walks.world->transport;
    double shared =
        greater(lower_bound(s->common, significance),
                lower_bound(size_of(s->sum_error), significance) * v->promise / v->sum_promise);
    double square = greater(lower_bound(s->space_square, significance),
                            lower_bound(s->point_square, significance));
    findings shown = {
        greater(shared, MEAN_TO_ROOT_SQUARE * root(square)),
        root(is_last ? expected_square(s->all.noise) : lower_bound(s->all.noise, significance))};
    examine_groups(v, s->spaces, t->space_count, &s->all, &shown);
    examine_groups(v, s->points, v->walks.point_count, &s->all, &shown);
    found->excess = greater(shown.bias, shown.noise) / (PATCH_FRACTION * v->promise);
    if (found->excess > 1) /* the remedy should fit the likely size, and not just the least */
        found->excess = greater(found->excess, greater(s->common.mean, root(s->all.noise.mean)) /
                                                   (PATCH_FRACTION * v->promise));
    double mean_fine = 0, most_fine = 0;
    for (size_t i = 0; i < v->walks.point_count; i++) {
        mean_fine += fine_fraction(v, i) / v->walks.point_count;
        most_fine = greater(fine_fraction(v, i), most_fine);
    }
    double fine = greater(mean_fine, v->is_for_sensors ? most_fine / WORST_TO_MEAN : 0);
    v->suspected = suspect_links(v, s, found->excess > 1 ? shown : (findings){0}, fine);
}

/* Whether an error that breaks the promise could still hide in the walks' noise. */
static bool is_undecided(const verification *v, const statistics *s) {
    double promise = v->promise;
    return may_leak_locally(v, s, -1) || upper_bound(s->common, 1.5) > promise ||
           upper_bound(size_of(s->sum_error), 1) > v->sum_promise ||
           root(upper_bound(s->space_square, 1)) > 1.5 * promise ||
           root(upper_bound(s->all.noise, 1)) > PATCH_FRACTION * promise;
}

/* Whether the estimates themselves come near that, or are too rough to say anything. */
static bool is_suspect(const verification *v, const statistics *s) {
    double limit = PATCH_FRACTION * v->promise;
    return is_undecided(v, s) && (may_leak_locally(v, s, 1) || s->common.mean > limit ||
                                  upper_bound(s->common, 1) > v->promise ||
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

/* A point's error is one that all share, one of its space and one of its own. The variance of the
 * last is at least the patches' noise. That of the first is at least that of the solver's
 * tolerance, and for sensors that noise again, since it is mostly shared where it is large. */
static void estimate_biases(const verification *v, const statistics *s, error_estimate *found) {
    const world *w = v->walks.world;
    double least = greater(pow(w->preset.tolerance, 2), v->is_for_sensors ? s->all.noise.mean : 0);
    double common = greater(mean_square(&s->all, 1, HUGE_VAL).mean, least);
    double explained = common + greater(s->all.noise.mean, 0);
    double between = greater(lower_bound(s->space_square, 1) - explained, 0);
    double within = lower_bound(s->point_square, 1) - explained - between;
    measurement shared = posterior((measurement){0, common}, s->all.error);
    double sum = 0, largest = 0;
    for (uint i = 0; i < v->walks.point_count; i++) {
        measurement b = posterior(widened(shared, between), s->spaces[v->spaces[i]].error);
        point_error *own = &found->points[i];
        own->lux = (float)point_lux(&v->walks, i);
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
    found->bias = sum / v->walks.point_count;
}

/* The walks double from a small part of the budget, which grows with a building's rooms. An excess
 * must last for a larger part, which also gives enough samples of where the error arises. Only a
 * suspicion, or a leak that is not ruled out, gets more than a quarter. */
enum { SCALE_PER_BUDGET = 4, FIRST_DIVISOR = 64, CONFIRMING_DIVISOR = 16, MIN_WALKS_EACH = 32 };

/* An error past the promise that is neither shown nor ruled out would get no remedy and no warning,
 * so it may take this many budgets. */
enum { MAX_BUDGETS = 8 };

/* One sensor's error counts only if `growth` times the walks could decide it. */
static bool is_in_doubt(const verification *v, const statistics *s, double growth) {
    double worst = WORST_TO_MEAN * v->promise;
    bool found = upper_bound(s->common, 1) > v->promise;
    for (size_t i = 0; i < v->walks.point_count && v->is_for_sensors; i++) {
        measurement size = size_of(s->points[i].error);
        found |= upper_bound(size, MEAN_SIGNIFICANCE) > worst &&
                 WORST_SIGNIFICANCE * sqrt(size.variance / growth) < worst;
    }
    return found && growth > 2;
}

static lambert_status walk_until_decided(job *j, verification *v, statistics *s,
                                         error_estimate *found) {
    const transport *t = v->walks.world->transport;
    size_t budget =
        v->walks.world->preset.verifying_walks * (size_t)ceil(t->scale / SCALE_PER_BUDGET);
    uint most = (uint)divide_up(budget, v->walks.point_count);
    uint first = (uint)max_size(most / FIRST_DIVISOR, min_size(most + 1, MIN_WALKS_EACH));
    for (uint each = first;; each = v->walks.walks_each) {
        TRY(run_walks(j, &v->walks, each));
        TRY(find_statistics(j, v, s));
        bool is_last = 2 * v->walks.walks_each > most || v->walks.steps.count > budget;
        judge(v, s, is_last, found);
        bool is_long = 8 * v->walks.walks_each > most || 4 * v->walks.steps.count > budget;
        bool has_remedy = v->suspected > v->walks.world->radiosity->link_bias;
        size_t done =
            max_size(v->walks.steps.count, (size_t)v->walks.walks_each * v->walks.point_count);
        double growth = (double)(MAX_BUDGETS * budget) / (double)done;
        bool hides_leak = v->walks.world->radiosity->link_bias < LINKS_LEAK &&
                          may_show_leak(v, s, -1, (double)most / v->walks.walks_each);
        bool is_open =
            is_last ? !has_remedy && is_in_doubt(v, s, growth)
                    : has_remedy || hides_leak || (is_long ? is_suspect(v, s) : is_undecided(v, s));
        if (found->excess > 1 ? is_last || 2 * v->walks.walks_each > most / CONFIRMING_DIVISOR
                              : !is_open)
            return LAMBERT_OK;
    }
}

/* What the sensors would have to warn of is an excess too, though the walks have not proved it. */
static double stated_excess(const verification *v, const error_estimate *found) {
    double worst = error_percent(0, found->points[found->worst_point].whole) / 100;
    return greater(SHARED_BOUND * found->bias, worst / WORST_TO_MEAN) / v->promise;
}

static double sunbeam_doubt(const verification *v, const error_estimate *found, size_t point) {
    const space_sunbeam *beam = &v->sunbeams->by_space[v->spaces[point]];
    return lesser(beam->uncertain_lux / greater(beam->mean_lux, found->dark_lux), 1);
}

/* A space's mean may be mostly direct light that the point does not get, as on the walls of a light
 * pipe. So the error also counts as a fraction of the indirect light alone. */
static double dropped_fraction(const verification *v, const error_estimate *found, size_t point) {
    const space_sunbeam *space = &v->sunbeams->by_space[v->spaces[point]];
    double flux_lm = v->dropped->flux_lm[v->spaces[point]];
    double of_all = flux_lm / (space->area_m2 + 1e-30) / greater(space->mean_lux, found->dark_lux);
    double of_indirect = lesser(flux_lm / (v->dropped->bounced_lm[v->spaces[point]] + 1e-30), 1);
    double indirect_fraction = v->walks.tallies[point].first_weight / v->walks.walks_each;
    return lesser(greater(of_all, of_indirect * indirect_fraction), 1);
}

/* A sunbeam is in doubt if one sample point in it would change its space's light by more than the
 * worst promised error. The space then has that error, and the beam needs finer patches. The error
 * of dropped_photons.h always counts, and needs them if it breaks the promise for the mean. */
static lambert_status check_missed_light(job *j, const verification *v, error_estimate *found) {
    const world *w = v->walks.world;
    importance_list around = {0};
    bool *is_added;
    TRY(ALLOCATE(&j->scratch.host, is_added, w->transport->space_count, j->error));
    for (uint i = 0; i < found->count; i++) {
        if (!v->sunbeams->are_traced && sunbeam_doubt(v, found, i) > WORST_TO_MEAN * v->promise)
            TRY(sunbeams_trace(j, w, v->sunbeams));
        double beam = sunbeam_doubt(v, found, i), dropped = dropped_fraction(v, found, i);
        bool is_beam = beam > WORST_TO_MEAN * SHARED_BOUND * dropped;
        double excess =
            is_beam ? beam / (WORST_TO_MEAN * v->promise) : SHARED_BOUND * dropped / v->promise;
        double stated = is_beam && excess > 1 ? beam : dropped;
        point_error *own = &found->points[i];
        found->bias += greater(stated - own->whole, 0) / found->count;
        *own = (point_error){own->lux, (float)greater(stated, own->whole),
                             (float)greater(stated, own->shared)};
        if (excess <= 1)
            continue;
        found->excess = greater(excess, found->excess);
        uint space = v->spaces[i];
        if (!is_added[space])
            TRY(is_beam ? sunbeam_add_importance(j, w, &v->sunbeams->by_space[space], &around)
                        : dropped_light_add_importance(j, w, v->dropped, space, &around));
        is_added[space] = true;
    }
    return importance_add(&w->radiosity->verdict.sources, &around, &w->radiosity->memory, j->error);
}

static lambert_status check_points(job *j, verification *v, error_estimate *found) {
    const world *w = v->walks.world;
    radiosity *r = w->radiosity;
    if (v->walks.point_count == 0)
        return LAMBERT_OK;
    statistics s;
    TRY(ALLOCATE(&j->scratch.host, v->walks.tallies, v->walks.point_count, j->error));
    TRY(spaces_of_receivers(j, w->geometry, w->transport, v->walks.points, v->walks.point_count,
                            &v->spaces));
    TRY(walk_until_decided(j, v, &s, found));
    TRY(ALLOCATE_UNSET(&r->memory, found->points, v->walks.point_count, j->error));
    found->count = v->walks.point_count;
    found->dark_lux = v->walks.dark_lux;
    estimate_biases(v, &s, found);
    if (v->is_for_sensors)
        found->excess = greater(stated_excess(v, found), found->excess);
    if (found->excess > 1)
        TRY(importance_add(&r->verdict.sources, &v->walks.steps, &r->memory, j->error));
    TRY(check_missed_light(j, v, found));
    r->verdict.excess = greater(found->excess, r->verdict.excess);
    r->verdict.link_bias =
        v->suspected > r->verdict.link_bias ? v->suspected : r->verdict.link_bias;
    return LAMBERT_OK;
}

/* A sample of the sensors, which grows with the patches. */
enum { MAX_SENSOR_POINTS = 256 };

static lambert_status check_sensors(job *j, verification v) {
    const world *w = v.walks.world;
    size_t all = w->scene->sensor_count;
    scene_sensor *sensors;
    receiver *points;
    v.walks.point_count = (uint)min_size((size_t)(MAX_SENSOR_POINTS * w->transport->scale), all);
    TRY(ALLOCATE_UNSET(&j->scratch.host, sensors, v.walks.point_count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, points, v.walks.point_count, j->error));
    for (size_t i = 0; i < v.walks.point_count; i++)
        sensors[i] = w->scene->sensors[stratified_index(i, v.walks.point_count, all)];
    TRY(sensors_place(j, w, sensors, v.walks.point_count, 0, points));
    v.walks.points = points;
    v.walks.near = sensor_near_field(w);
    v.is_for_sensors = true;
    v.promise = v.sum_promise = w->preset.sensor_promise;
    return check_points(j, &v, &w->radiosity->verdict.sensors);
}

/* A surface's mean has the sensors' promise as its bound for 19 in 20. */
#define MEAN_PROMISE_FRACTION 0.6

static lambert_status check_view(job *j, verification v) {
    const world *w = v.walks.world;
    bool has_means = w->transport->focus == LAMBERT_FOCUS_SURFACES;
    v.walks.points = w->transport->viewed_points;
    v.walks.point_count = w->transport->viewed_point_count;
    v.promise = w->preset.picture_promise;
    v.least_weight = 0.05; /* the promise is for the 95th percentile */
    v.sum_promise = has_means ? MEAN_PROMISE_FRACTION * w->preset.sensor_promise : v.promise;
    v.walks.near = has_means ? USUAL_NEAR_FIELD : PICTURE_NEAR_FIELD;
    return check_points(j, &v, &w->radiosity->verdict.view);
}

/* Each check of a scene has its own seed, so that a false alarm does not repeat. */
lambert_status verify(job *j, const world *w) {
    const transport *t = w->transport;
    radiosity *r = w->radiosity;
    uint seed =
        stream_seed(w->scene, STREAM_VERIFICATION) + 4 * (uint)t->refinements + r->link_bias;
    float4 *illuminance, *unimaged = NULL;
    arena_release(&r->memory);
    r->verdict = (verdict){0};
    TRY(ALLOCATE_UNSET(&j->scratch.host, illuminance, t->patch_count, j->error));
    TRY(buffer_read(r->illuminance, 0, t->patch_count, illuminance, j->error));
    if (has_caustics(w) && !lacks_caustics(w)) {
        TRY(ALLOCATE_UNSET(&j->scratch.host, unimaged, t->patch_count, j->error));
        TRY(buffer_read(w->lights->caustics.unimaged, 0, t->patch_count, unimaged, j->error));
    }
    sunbeams beams;
    TRY(sunbeams_begin(j, w, illuminance, &beams));
    dropped_light dropped;
    TRY(dropped_light_find(j, w, illuminance, &dropped));
    verification v = {
        .sunbeams = &beams,
        .dropped = &dropped,
        .walks = {w, illuminance, unimaged, .seed = seed, .random = (uint64_t)seed << 32}};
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
