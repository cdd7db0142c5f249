/* The reflected light, as the mean of passes of the column solver. */
#include "annual/tracing.h"

#include "base/threads.h"
#include "scene/sources.h"
#include "sim/columns/columns.h"
#include "sim/receivers/sensors.h"

typedef struct averaging {
    const tracing *tracing;
    column_solver solver;

    /* The sensors that take part in a round of passes */
    size_t active_count;
    receiver *active;
    float *blocks;        /* of one pass: by block and sensor, BLOCK_FLOATS each */
    size_t *first_blocks; /* of each rank */
} averaging;

/* ---- Passes ---- */

static float *block_of(const averaging *a, size_t block) {
    return a->blocks + block * a->active_count * BLOCK_FLOATS;
}

static float found_lux(const averaging *a, size_t slot, size_t column) {
    size_t width = a->solver.block_columns, channels = BLOCK_FLOATS / width;
    const float *value =
        block_of(a, column / width) + slot * BLOCK_FLOATS + column % width * channels;
    return channels == 1 ? *value : (float)luminance((vec3){value[0], value[1], value[2]});
}

/* West's running means and variances. A pass weighs as many as its segments. */
static void accumulate(const averaging *a, size_t slot, uint pass) {
    const tracing *t = a->tracing;
    const traced_part *part = &t->reflected;
    size_t sensor = a->active[slot].seed;
    double weight = a->solver.receivers.segments, difference = 0, column_squares = 0;
    part->weight[sensor] += weight;
    double fraction = weight / part->weight[sensor];
    float *mean = part->coefficients + sensor * t->columns;
    for (size_t i = 0; i < t->columns; i++) {
        double own = found_lux(a, slot, i) - mean[i];
        mean[i] += (float)(fraction * own);
        difference += own * uniform_luminance(t, i);
        column_squares += i + 1 < t->columns ? own * own : 0;
    }
    part->lux[sensor] += fraction * difference;
    if (pass == 0)
        return;
    weight *= 1 - fraction;
    part->variance[sensor] += (weight * difference * difference - part->variance[sensor]) / pass;
    t->column_variances[sensor] += (weight * column_squares - t->column_variances[sensor]) / pass;
}

/* The ranks divide the rays, and then the blocks. */
static lambert_status take_pass(job *j, averaging *a, uint pass) {
    const size_t *own = a->first_blocks + device_ranks(j->device)->rank;
    TRY(columns_trace(j, &a->solver, pass));
    if (pass == 0)
        TRY(columns_add_backs(j, &a->solver, a->tracing->back_fractions));
    for (size_t block = own[0]; block < own[1]; block++)
        TRY(columns_solve(j, &a->solver, block, block_of(a, block)));
    TRY(all_gather_host(j->device, a->blocks, a->active_count * sizeof(float[BLOCK_FLOATS]),
                        a->first_blocks, j->error));
    IN_PARALLEL(a->active_count * a->tracing->columns)
    for (size_t slot = 0; slot < a->active_count; slot++)
        accumulate(a, slot, pass);
    return LAMBERT_OK;
}

/* ---- When to stop ---- */

/* A sensor's noise, once its straight light has been refined. */
static double whole_noise(const tracing *t, size_t sensor) {
    return t->reflected.noise[sensor] / sqrt(1 - STRAIGHT_VARIANCE);
}

/* A pass costs nearly as much for one sensor as for all. So the passes end once the sensors keep
 * the promise together: on average, and at worst in 19 runs of 20. */
static bool keeps_promise(const tracing *t, double tolerance) {
    double worst = t->world->preset.worst_promise, sum = 0, misses = 0;
    for (size_t i = 0; i < t->count; i++) {
        sum += whole_noise(t, i);
        misses += chance_beyond(worst, whole_noise(t, i));
    }
    return sum <= tolerance * (double)t->count && misses < 1.0 / 20;
}

/* Returns the weight that the remaining sensors lack, on average. */
static double keep_noisy_sensors(averaging *a, double tolerance) {
    size_t kept = 0;
    double lacking = 0;
    for (const receiver *r = a->active; r < a->active + a->active_count; r++) {
        double excess = pow(whole_noise(a->tracing, r->seed) / tolerance, 2) - 1;
        if (!(excess > 0))
            continue;
        lacking += excess * a->tracing->reflected.weight[r->seed];
        a->active[kept++] = *r;
    }
    a->active_count = kept;
    return lacking / (double)max_size(kept, 1);
}

/* Past the usual limit, only the sensors that would break the promise go on. */
enum { FIRST_PASSES = 6, USUAL_PASSES = 32, MAX_PASSES = 256 };

/* Each round adds a third to the passes. It takes at least half of the rays that the sensors seem
 * to lack, since a finer lattice gains more than its number of rays suggests. */
static lambert_status converge(job *j, averaging *a) {
    const tracing *t = a->tracing;
    double lacking = 0;
    for (uint pass = 0; a->active_count > 0 && pass < MAX_PASSES;) {
        uint more = pass == 0 ? FIRST_PASSES : pass / 3;
        TRY(columns_set_receivers(j, &a->solver, a->active, a->active_count, lacking / 2 / more));
        for (uint end = pass + more; pass < end; pass++) {
            job_progress(j, pass / (pass + (double)FIRST_PASSES));
            TRY(take_pass(j, a, pass));
        }
        pool_noise(t, &t->reflected);
        double tolerance = sensor_tolerance(t->world, pass >= USUAL_PASSES);
        if (keeps_promise(t, tolerance))
            break;
        lacking = keep_noisy_sensors(a, tolerance);
    }
    return LAMBERT_OK;
}

/* ---- The reflected light ---- */

static lambert_status average(job *j, averaging *a) {
    const tracing *t = a->tracing;
    arena *scratch = &j->scratch.host;
    size_t ranks = device_ranks(j->device)->size;
    TRY(columns_create(j, t->world, t->sky, !scene_is_grey(t->world->scene), &a->solver));
    TRY(ALLOCATE_UNSET(scratch, a->blocks, a->solver.block_count * t->count * BLOCK_FLOATS,
                       j->error));
    TRY(ALLOCATE(scratch, a->first_blocks, ranks + 1, j->error));
    for (size_t i = 0; i <= ranks; i++)
        a->first_blocks[i] = a->solver.block_count * i / ranks;
    TRY(ALLOCATE_UNSET(scratch, a->active, t->count, j->error));
    memcpy(a->active, t->sensors, t->count * sizeof *a->active);
    return converge(j, a);
}

lambert_status reflected_trace(job *j, const tracing *t) {
    averaging a = {t, .active_count = t->count};
    lambert_status status = average(j, &a);
    columns_release(&a.solver);
    return status;
}
