#include "sim/columns/columns.h"

#include "sim/receivers/portals.h"

/* Under a limit on bounces the receivers trace whole paths, and the patches have no rows. */
static bool has_patch_rows(const world *w) {
    return w->scene->solver.bounces == BOUNCES_UNLIMITED;
}

/* ---- Sweeps ---- */

/* Runs sweep number `step`, from 1. `factor` is the extrapolation of the one before. */
static lambert_status sweep(const job *j, const column_solver *s, uint step, double *factor) {
    double squared = s->schedule.radius * s->schedule.radius;
    *factor = step == 1 ? 1 : 1 / (1 - squared * (step == 2 ? 0.5 : *factor / 4));
    float own = (float)*factor; /* of the step from the iterate before last, at first the source */
    sweep_weights weights =
        step > 2 ? (sweep_weights){1 - own, own, own} : (sweep_weights){0, own, 1};
    j->stats->sweeps++;
    return rows_multiply(j, &s->patches, step == 1 ? s->source : s->light[1 - step % 2], s->source,
                         weights, s->light[step % 2]);
}

/* The patches' light, summed over a block, on the way to the solution. */
typedef struct convergence {
    size_t count;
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

enum { MAX_SWEEPS = 4096 };

/* The rows' noise gives the matrix complex eigenvalues, which a larger radius would amplify. */
#define MAX_RADIUS 0.9

/* Jacobi sweeps come in pairs, since light between two walls swings from one to the other. */
static lambert_status converge(const job *j, column_solver *s, convergence *c, double *radius) {
    double factor, ratio = 0;
    uint *done = &s->schedule.sweeps;
    TRY(record_totals(j, c, s->source));
    while (*done < 4 || largest_remainder(c, &ratio) > s->world->preset.tolerance) {
        if (*done == MAX_SWEEPS)
            return FAIL(
                j->error, LAMBERT_BAD_INPUT,
                "%s: the light does not settle in %d bounces; lower the highest reflectances",
                s->world->scene->path, MAX_SWEEPS);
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

static bool is_near(const convergence *c, const float *solution, double tolerance) {
    double sum = 0, worst = 0;
    for (size_t i = 0; i < c->count; i++) {
        double error = fabsf(c->history[0][i] - solution[i]) / (solution[i] + c->dark_lux);
        sum += error;
        worst = greater(error, worst);
    }
    return worst <= WORST_REMAINDER * tolerance &&
           sum <= MEAN_REMAINDER * tolerance * (double)c->count;
}

/* Solves for the sum of all columns: by Jacobi's iteration, and again by Chebyshev's, to count the
 * sweeps which that needs. All blocks and passes then take as many. */
static lambert_status find_schedule(job *j, column_solver *s) {
    convergence c = {.count = s->patches.count};
    float *solution;
    double radius, factor;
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
        if (is_near(&c, solution, s->world->preset.tolerance))
            return LAMBERT_OK;
    }
    s->schedule = plain;
    return LAMBERT_OK;
}

static lambert_status sweep_block(const job *j, const column_solver *s) {
    double factor;
    for (uint step = 1; step <= s->schedule.sweeps; step++)
        TRY(sweep(j, s, step, &factor));
    return LAMBERT_OK;
}

/* ---- The solver ---- */

static lambert_status find_first_portals(job *j, column_solver *s) {
    lights reflected = *s->world->lights;
    world w = *s->world;
    w.lights = &reflected;
    TRY(BUFFER_CREATE(&j->scratch.device, &s->first_portals, portal_set, reflected.portals->count,
                      NULL, j->error));
    reflected.portals = s->first_portals;
    return has_patch_rows(&w) ? portals_find(j, &w, GATHER_REFLECTED) : LAMBERT_OK;
}

enum { MAX_PATCH_SEGMENTS = 16, LEAK_FACTOR = 4 };

/* Most noise of the patches' light is in the rays that find the sky. So the segments of a space
 * follow the flux that its patches reflect of the direct light. Where rays scatter off fine
 * patches, those cast none, and the sky reaches the others by paths that are far noisier. */
static lambert_status count_patch_segments(job *j, const world *w, size_t count, uint **segments) {
    const transport *t = w->transport;
    bool leaks = w->radiosity->link_bias == LINKS_LEAK;
    float4 *lux, *reflectance;
    double *flux_lm, *space_flux_lm, *space_patches;
    TRY(ALLOCATE_UNSET(&j->scratch.host, lux, count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, reflectance, count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, flux_lm, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, space_flux_lm, t->space_count, j->error));
    TRY(ALLOCATE(&j->scratch.host, space_patches, t->space_count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, *segments, count, j->error));
    TRY(buffer_read(leaks ? w->radiosity->illuminance : w->radiosity->direct, 0, count, lux,
                    j->error));
    TRY(buffer_read(t->reflectance, 0, count, reflectance, j->error));
    for (size_t i = 0; i < count; i++) {
        const patch *own = &t->host_patches[i];
        flux_lm[i] = leaks && own->is_fine
                         ? 0
                         : own->area * luminance(vec_mul(rgb_of(lux[i]), rgb_of(reflectance[i])));
        space_flux_lm[own->space] += flux_lm[i];
        space_patches[own->space]++;
    }
    for (size_t i = 0; i < count; i++) {
        uint space = t->host_patches[i].space;
        double wanted = flux_lm[i] * space_patches[space] / (space_flux_lm[space] + 1e-30);
        (*segments)[i] =
            nearest_power_of_two(leaks ? LEAK_FACTOR * wanted : wanted, 1, MAX_PATCH_SEGMENTS);
    }
    return LAMBERT_OK;
}

static lambert_status trace_patches(const job *j, const column_solver *s, uint pass) {
    return rows_trace(j, &s->targets, s->world->lights->portals, pass, &s->patches);
}

#define ALL_COLUMNS ((index_range){0, UINT32_MAX})

lambert_status columns_create(job *j, const world *w, const sky_patches *sky, bool is_colored,
                              column_solver *s) {
    device_pool *pool = &j->scratch.device;
    *s = (column_solver){w, is_colored ? 4 : 1, .receiver_pool = {.device = j->device}};
    s->block_columns = BLOCK_FLOATS / s->channels;
    s->block_count = divide_up(ground_patch(sky) + 1, s->block_columns);
    TRY(prepare_column_kernels(j, w));
    TRY(find_first_portals(j, s));
    TRY(row_targets_create(j, w, sky, &s->targets));
    size_t count = has_patch_rows(w) ? w->transport->patch_count : 0;
    uint *segments;
    TRY(count_patch_segments(j, w, count, &segments));
    TRY(rows_create(j, &s->targets, pool, NULL, segments, count, &s->patches));
    TRY(block_create(j, pool, &s->patches, &s->source));
    for (size_t i = 0; i < COUNT_OF(s->light); i++)
        TRY(block_create(j, pool, &s->patches, &s->light[i]));
    TRY(trace_patches(j, s, 0));
    TRY(rows_sum_sky(j, &s->patches, ALL_COLUMNS, s->channels, s->source));
    TRY(find_schedule(j, s));
    return sweep_block(j, s);
}

void columns_release(column_solver *s) {
    pool_release(&s->receiver_pool);
}

/* All receivers may have this many segments for each patch, or for each of so many. */
enum { MAX_ROW_FACTOR = 4, FEW_ROWS = 1 << 15 };

static void limit_segments(const column_solver *s, size_t count, uint *segments) {
    size_t room = MAX_ROW_FACTOR * max_size(s->world->transport->patch_count, FEW_ROWS);
    for (uint most = MAX_SEGMENTS; most >= MIN_SEGMENTS; most /= 2) {
        size_t sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += segments[i] = (uint)min_size(segments[i], most);
        if (sum <= room)
            return;
    }
}

lambert_status columns_set_receivers(job *j, column_solver *s, const receiver *receivers,
                                     size_t count, uint *segments) {
    device_pool *pool = &s->receiver_pool;
    pool_release(pool);
    limit_segments(s, count, segments);
    TRY(rows_create(j, &s->targets, pool, receivers, segments, count, &s->receivers));
    TRY(block_create(j, pool, &s->receivers, &s->scattered));
    return block_create(j, pool, &s->receivers, &s->gathered);
}

static lambert_status trace_receivers(const job *j, const column_solver *s, uint pass) {
    return rows_trace(j, &s->targets, s->first_portals, pass, &s->receivers);
}

static lambert_status read_block(const job *j, const column_solver *s, index_range columns,
                                 float *lux) {
    TRY(rows_sum_sky(j, &s->receivers, columns, s->channels, s->scattered));
    TRY(rows_multiply(j, &s->receivers, s->light[s->schedule.sweeps % 2], s->scattered,
                      (sweep_weights){0, 1, 1}, s->gathered));
    return buffer_read(s->gathered, 0, s->gathered->count, lux, j->error);
}

lambert_status columns_trace_pilot(const job *j, const column_solver *s, uint replica, float *lux) {
    TRY(trace_receivers(j, s, replica));
    return read_block(j, s, ALL_COLUMNS, lux);
}

/* The first lattice is the pilots'. */
lambert_status columns_trace(const job *j, const column_solver *s, uint pass) {
    TRY(trace_patches(j, s, REPLICAS + pass));
    return trace_receivers(j, s, REPLICAS + pass);
}

lambert_status columns_solve(const job *j, const column_solver *s, size_t block, float *lux) {
    index_range columns = {(uint)block * s->block_columns, s->block_columns};
    TRY(rows_sum_sky(j, &s->patches, columns, s->channels, s->source));
    TRY(sweep_block(j, s));
    return read_block(j, s, columns, lux);
}
