#include "sim/columns/blocks.h"

lambert_status block_solver_create(job *j, const row_targets *to, device_pool *pool,
                                   const uint *segments, size_t count, bool is_colored,
                                   block_solver *s) {
    *s = (block_solver){.channels = is_colored ? 4 : 1};
    s->columns = BLOCK_FLOATS / s->channels;
    TRY(rows_create(j, to, pool, NULL, segments, count, &s->rows));
    for (size_t i = 0; i < COUNT_OF(s->light); i++)
        TRY(block_create(j, pool, &s->rows, &s->light[i]));
    return block_create(j, pool, &s->rows, &s->source);
}

/* Runs sweep number `step`, from 1. `factor` is the extrapolation of the one before. */
static lambert_status sweep(const job *j, const block_solver *s, uint step, double *factor) {
    double squared = s->schedule.radius * s->schedule.radius;
    *factor = step == 1 ? 1 : 1 / (1 - squared * (step == 2 ? 0.5 : *factor / 4));
    float own = (float)*factor; /* of the step from the iterate before last, at first the source */
    sweep_weights weights =
        step > 2 ? (sweep_weights){1 - own, own, own} : (sweep_weights){0, own, 1};
    j->stats->sweeps++;
    return rows_multiply(j, &s->rows, step == 1 ? s->source : s->light[1 - step % 2], s->source,
                         weights, s->light[step % 2]);
}

lambert_status block_solve(const job *j, const block_solver *s) {
    double factor = 1;
    for (uint step = 1; step <= s->schedule.sweeps; step++)
        TRY(sweep(j, s, step, &factor));
    return LAMBERT_OK;
}

/* ---- The schedule ---- */

/* The patches' light, summed over a block, on the way to the solution. */
typedef struct convergence {
    size_t count;
    double tolerance;
    uint max_sweeps;
    device_buffer *totals;
    float *history[3]; /* newest first */
    double dark_lux;   /* errors are relative to at least this */
} convergence;

static lambert_status record_totals(const job *j, convergence *c, const device_buffer *light) {
    float *oldest = c->history[2];
    c->history[2] = c->history[1];
    c->history[1] = c->history[0];
    c->history[0] = oldest;
    TRY(RUN_KERNEL(j, "sum_columns", c->count, light, VALUE(uint, (uint)c->count), c->totals));
    TRY(buffer_read(c->totals, 0, c->count, oldest, j->error));
    c->dark_lux = 1e-30;
    for (size_t i = 0; i < c->count; i++)
        c->dark_lux += DARKNESS_FRACTION * oldest[i] / (double)c->count;
    return LAMBERT_OK;
}

/* The largest fraction of a patch's light that is still to come, by Aitken's extrapolation of its
 * last three totals. Also gives the mean ratio of the patches' last two steps. */
static double largest_remainder(const convergence *c, double *mean_ratio) {
    const double max_ratio = 0.99;
    double largest = 0, ratios = 0, moving = 1e-30;
    for (size_t i = 0; i < c->count; i++) {
        double step = (double)c->history[0][i] - c->history[1][i];
        double before = (double)c->history[1][i] - c->history[2][i];
        if (step <= 0)
            continue;
        double ratio = step < max_ratio * before ? step / before : max_ratio;
        largest = greater(step * ratio / (1 - ratio) / (c->history[0][i] + c->dark_lux), largest);
        ratios += ratio;
        moving++;
    }
    *mean_ratio = ratios / moving;
    return largest;
}

/* The rows' noise gives the matrix complex eigenvalues, which a larger radius would amplify. */
#define MAX_RADIUS 0.9

/* Jacobi sweeps come in pairs, since light between two walls swings from one to the other. */
static lambert_status converge(const job *j, block_solver *s, convergence *c, double *radius) {
    double factor = 1, ratio = 0;
    uint *done = &s->schedule.sweeps;
    TRY(record_totals(j, c, s->source));
    while (*done < 4 || largest_remainder(c, &ratio) > c->tolerance) {
        if (*done >= c->max_sweeps) {
            *done = 0;
            break;
        }
        TRY(sweep(j, s, ++*done, &factor));
        TRY(sweep(j, s, ++*done, &factor));
        TRY(record_totals(j, c, s->light[0]));
    }
    *radius = lesser(sqrt(ratio), MAX_RADIUS);
    return LAMBERT_OK;
}

/* The worst patch may be off by this many times the tolerance, and their mean by that many. */
#define WORST_REMAINDER 5
#define MEAN_REMAINDER 0.5

static bool is_near(const convergence *c, const float *solution) {
    double sum = 0, worst = 0;
    for (size_t i = 0; i < c->count; i++) {
        double error = fabsf(c->history[0][i] - solution[i]) / (solution[i] + c->dark_lux);
        sum += error;
        worst = greater(error, worst);
    }
    return worst <= WORST_REMAINDER * c->tolerance &&
           sum <= MEAN_REMAINDER * c->tolerance * (double)c->count;
}

/* Solves by Jacobi's iteration, and again by Chebyshev's, to count the sweeps which that needs. */
lambert_status block_find_schedule(job *j, block_solver *s, double tolerance, uint max_sweeps) {
    convergence c = {s->rows.count, tolerance, .max_sweeps = max_sweeps};
    float *solution;
    double radius, factor = 1;
    TRY(BUFFER_CREATE(&j->scratch.device, &c.totals, float, c.count, NULL, j->error));
    for (size_t i = 0; i < COUNT_OF(c.history); i++)
        TRY(ALLOCATE(&j->scratch.host, c.history[i], c.count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, solution, c.count, j->error));
    TRY(converge(j, s, &c, &radius));
    TRY(buffer_read(c.totals, 0, c.count, solution, j->error));
    sweep_schedule plain = s->schedule;
    s->schedule.radius = radius;
    for (s->schedule.sweeps = 1; s->schedule.sweeps < plain.sweeps; s->schedule.sweeps++) {
        TRY(sweep(j, s, s->schedule.sweeps, &factor));
        TRY(record_totals(j, &c, s->light[s->schedule.sweeps % 2]));
        if (is_near(&c, solution))
            return LAMBERT_OK;
    }
    s->schedule = plain;
    return LAMBERT_OK;
}
