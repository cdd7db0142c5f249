#include "annual/metrics.h"

#include "annual/year.h"

/* ---- A sensor ---- */

/* Moves the values below `bound`, or up to it, to the front, and returns their number. A branch
 * here would be mispredicted every other time. */
static size_t partition(float *values, size_t count, float bound, bool takes_equal) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        float value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += takes_equal ? value <= bound : value < bound;
    }
    return below;
}

/* The value that has `rank` others below it, by quickselect. Reorders the values. */
static float select_value(float *values, size_t count, size_t rank) {
    for (;;) {
        float pivot = values[rank];
        size_t below = partition(values, count, pivot, false);
        if (rank < below) {
            count = below;
            continue;
        }
        size_t done = below + partition(values + below, count - below, pivot, true);
        if (rank < done || done == below) /* the pivot is not a number */
            return pivot;
        values += done;
        count -= done;
        rank -= done;
    }
}

/* Where the daylight hours outnumber the lit steps, the rest are dark. */
static double median_daylight_lux(const year_skies *skies, const step_light *steps, float *values) {
    size_t count = 0, half = divide_up(skies->weather->step_count / 2, 2);
    for (size_t i = 0; i < skies->count; i++)
        if (skies->steps[i].is_daylight_hour)
            values[count++] = steps[i].lux;
    return half > 0 && count >= half ? select_value(values, count, count - half) : 0;
}

void measure_unshaded(const hour_batch *b, size_t slot, const step_light *steps, float *scratch,
                      lambert_year_metrics *metrics) {
    const year_skies *skies = b->skies;
    size_t sunlit = 0, at_equinox = 0;
    for (size_t i = 0; i < skies->occupied; i++)
        sunlit += is_sunlit(b, slot, i);
    for (size_t i = skies->count; i < skies->sun_count; i++)
        at_equinox += b->sun[slot * skies->sun_count + i] > 0;
    metrics->sun_hours = (double)sunlit * skies->weather->step_hours;
    metrics->equinox_sun_hours = (double)at_equinox * SUNLIGHT_STEP_HOURS;
    metrics->median_lux = median_daylight_lux(skies, steps, scratch);
}

double mean_occupied_lux(const year_skies *skies, const step_light *steps) {
    double sum = 0;
    for (size_t i = 0; i < skies->occupied; i++)
        sum += steps[i].lux;
    return sum / (double)skies->all_occupied;
}

/* The bounds of useful daylight illuminance. */
#define UDI_LOW_LUX 100
#define UDI_HIGH_LUX 3000

/* The percentage of the occupied steps that reach a level, and how far an error moves that. */
typedef struct share {
    double percent, error_points;
} share;

static share share_from(const year_skies *skies, const step_light *steps, double level_lux,
                        double error) {
    float level = (float)level_lux, margin = (float)(level_lux * error);
    uint reaching = 0, near = 0;
    for (size_t i = 0; i < skies->occupied; i++) {
        reaching += steps[i].lux >= level;
        near += fabsf(steps[i].lux - level) < margin;
    }
    double each = 100 / (double)skies->all_occupied;
    return (share){each * reaching, each * near / 2};
}

void measure_operated(const year_skies *skies, const step_light *steps,
                      lambert_year_metrics *metrics) {
    double target = skies->weather->target_lux, error = metrics->error_percent / 100;
    double capped_lux = 0, w_m2 = 0;
    for (size_t i = 0; i < skies->occupied; i++)
        capped_lux += lesser(steps[i].lux, target);
    for (size_t i = 0; i < skies->count; i++)
        w_m2 += steps[i].w_m2;
    share autonomous = share_from(skies, steps, target, error);
    share useful = share_from(skies, steps, UDI_LOW_LUX, error);
    share excessive = share_from(skies, steps, UDI_HIGH_LUX, error);
    metrics->da_percent = autonomous.percent;
    metrics->cda_percent = 100 * capped_lux / target / (double)skies->all_occupied;
    metrics->udi_low_percent = greater(100 - useful.percent, 0);
    metrics->udi_percent = useful.percent - excessive.percent;
    metrics->udi_high_percent = excessive.percent;
    metrics->kwh_m2 = w_m2 * skies->weather->step_hours / 1000;
    metrics->error_points =
        greater(autonomous.error_points, greater(useful.error_points, excessive.error_points));
}

/* ---- A grid ---- */

/* EN 17037's levels, from the minimum up: the lx on half of the plane, and on 95 % of it. */
static const struct {
    double target_lux, least_lux;
} levels[] = {{300, 100}, {500, 300}, {750, 500}};

/* A verdict with the light as it is found, less its error, and plus its error. */
enum { AS_FOUND, DARKER, BRIGHTER, VERDICTS };
static const double error_signs[VERDICTS] = {0, -1, 1};

/* Sums of the sensors' weights. */
typedef struct grid_sums {
    lambert_year_summary summary; /* whose means and ASE are sums */
    double weight, autonomous[VERDICTS];
    double at_target[VERDICTS][COUNT_OF(levels)], at_least[VERDICTS][COUNT_OF(levels)];
} grid_sums;

/* Every metric is a double. */
static void add_metrics(const lambert_year_metrics *more, double factor,
                        lambert_year_metrics *sum) {
    enum { COUNT = sizeof *sum / sizeof(double) };
    double values[COUNT], sums[COUNT];
    memcpy(values, more, sizeof values);
    memcpy(sums, sum, sizeof sums);
    for (size_t i = 0; i < COUNT; i++)
        sums[i] += factor * values[i];
    memcpy(sum, sums, sizeof sums);
}

static void add_sensor(lambert_year_metrics m, double weight, grid_sums *sums) {
    for (size_t v = 0; v < VERDICTS; v++) {
        double lux = m.median_lux * (1 + error_signs[v] * m.error_percent / 100);
        sums->autonomous[v] +=
            weight * (m.da_percent + error_signs[v] * m.error_points >= SDA_PERCENT);
        for (size_t i = 0; i < COUNT_OF(levels); i++) {
            sums->at_target[v][i] += weight * (lux >= levels[i].target_lux);
            sums->at_least[v][i] += weight * (lux >= levels[i].least_lux);
        }
    }
    m.error_percent *= m.mean_lux; /* as in lambert_grid_error_percent */
    add_metrics(&m, weight, &sums->summary.mean);
    sums->summary.ase_percent += weight * (m.sun_hours > ASE_HOURS);
    sums->summary.points++;
    sums->weight += weight;
}

static void add_grid(const lambert_scene *scene, const scene_grid *own,
                     const lambert_year_reading *readings, grid_sums *sums) {
    for (size_t i = own->first; i < own->first + own->count; i++) {
        if (readings[i].buried)
            continue;
        add_sensor(readings[i].metrics, weight_in_grid(&scene->sensors[i], false), sums);
        sums->summary.area_m2 += scene->sensors[i].area_m2;
    }
    for (size_t i = 0; i < own->member_count; i++)
        add_grid(scene, &scene->grids[own->members[i]], readings, sums);
}

static int level_of(const grid_sums *sums, size_t v) {
    double whole = sums->weight * (1 - 1e-9); /* so that exactly half is half */
    size_t level = 0;
    while (level < COUNT_OF(levels) && sums->at_target[v][level] >= 0.5 * whole &&
           sums->at_least[v][level] >= 0.95 * whole)
        level++;
    return (int)level;
}

lambert_year_summary summarize_year(const lambert_scene *scene, size_t grid_index,
                                    const lambert_year_reading *readings) {
    grid_sums sums = {0};
    if (grid_index < scene->grid_count)
        add_grid(scene, &scene->grids[grid_index], readings, &sums);
    if (sums.summary.points == 0)
        return sums.summary;
    double percent = 100 / sums.weight;
    lambert_year_summary found = {
        sums.summary.points,
        sums.summary.area_m2,
        .sda_percent = percent * sums.autonomous[AS_FOUND],
        .sda_error_points = percent * greater(sums.autonomous[BRIGHTER] - sums.autonomous[AS_FOUND],
                                              sums.autonomous[AS_FOUND] - sums.autonomous[DARKER]),
        .ase_percent = percent * sums.summary.ase_percent,
        .en17037_level = level_of(&sums, AS_FOUND),
        .is_level_certain = level_of(&sums, DARKER) == level_of(&sums, BRIGHTER)};
    add_metrics(&sums.summary.mean, 1 / sums.weight, &found.mean);
    found.mean.error_percent /= greater(found.mean.mean_lux, 1e-30);
    return found;
}
