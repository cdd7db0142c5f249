/* The reflected light, as the mean of passes of the column solver. Each pass is one replica. */
#include "annual/tracing.h"

#include "base/threads.h"
#include "scene/sources.h"
#include "sim/columns/columns.h"
#include "sim/receivers/sensors.h"

typedef struct averaging {
    tracing *tracing;
    column_solver solver;
    float *blocks;        /* of one pass: by block and slot, BLOCK_FLOATS each */
    size_t *first_blocks; /* of each rank */
    uint *passes;         /* by sensor */
} averaging;

/* ---- Passes ---- */

static float *block_of(const averaging *a, size_t block) {
    return a->blocks + block * a->tracing->round.count * BLOCK_FLOATS;
}

/* Extrapolated sweeps can leave a column that has next to no light below 0. */
static void read_columns(const averaging *a, size_t block, size_t slot, float *lux) {
    const float *value = block_of(a, block) + slot * BLOCK_FLOATS;
    size_t channels = a->solver.patches.channels;
    for (size_t i = 0; i < a->solver.patches.columns; i++, value += channels)
        lux[i] = (float)greater(
            channels == 1 ? *value : luminance((vec3){value[0], value[1], value[2]}), 0);
}

/* West's running means and variances. */
static void accumulate(const averaging *a, size_t slot, uint replica) {
    const tracing *t = a->tracing;
    size_t sensor = t->round.sensors[slot].seed, width = a->solver.patches.columns;
    double effort = t->round.efforts[slot], sum = 0, squares = 0;
    double fraction =
        effort / (REPLICAS * t->reflected.sensors[sensor].weight + (replica + 1) * effort);
    float *mean = t->reflected.coefficients + sensor * t->columns, lux[BLOCK_FLOATS];
    for (size_t first = 0; first < t->columns; first += width) {
        read_columns(a, first / width, slot, lux);
        for (size_t i = first; i < min_size(first + width, t->columns); i++) {
            double difference = lux[i - first] - mean[i];
            mean[i] += (float)(fraction * difference);
            sum += lux[i - first];
            squares += i + 1 < t->columns ? difference * difference : 0;
        }
    }
    t->round.lux[slot][replica] = sum;
    t->column_variances[sensor] += effort * (1 - fraction) * squares;
    a->passes[sensor]++;
}

/* The ranks divide the rays, and then the blocks. */
static lambert_status take_pass(const job *j, const averaging *a, uint pass) {
    const size_t *own = a->first_blocks + device_ranks(j->device)->rank;
    size_t count = a->tracing->round.count;
    TRY(columns_trace(j, &a->solver, pass));
    for (size_t block = own[0]; block < own[1]; block++)
        TRY(columns_solve(j, &a->solver, block, block_of(a, block)));
    TRY(all_gather_host(j->device, a->blocks, count * sizeof(float[BLOCK_FLOATS]), a->first_blocks,
                        j->error));
    IN_PARALLEL(count * a->tracing->columns)
    for (size_t slot = 0; slot < count; slot++)
        accumulate(a, slot, pass % REPLICAS);
    return LAMBERT_OK;
}

/* ---- Rounds ---- */

static lambert_status begin_round(job *j, averaging *a) {
    const tracing_round *r = &a->tracing->round;
    return columns_set_receivers(j, &a->solver, r->sensors, r->count, r->efforts);
}

/* Finds the noise of the sensors' own rays, without any sweep. */
static lambert_status take_pilots(job *j, averaging *a) {
    tracing *t = a->tracing;
    round_of_all(t, MIN_SEGMENTS);
    TRY(begin_round(j, a));
    for (uint replica = 0; replica < REPLICAS; replica++) {
        TRY(columns_trace_pilot(j, &a->solver, replica, a->blocks));
        for (size_t slot = 0; slot < t->count; slot++) {
            float lux[BLOCK_FLOATS];
            read_columns(a, 0, slot, lux);
            t->round.lux[slot][replica] = 0;
            for (size_t i = 0; i < a->solver.patches.columns; i++)
                t->round.lux[slot][replica] += lux[i];
        }
    }
    round_end(t, &t->reflected);
    return rows_find_backs(j, &a->solver.receivers, t->back_fractions);
}

/* A pass's sweeps cost the same for any sensors, so those share at least as many rays as the
 * patches have. */
static void share_spare_rays(const tracing *t) {
    double each = (double)t->world->transport->patch_count / (double)t->round.count;
    uint least = nearest_power_of_two(each, MIN_SEGMENTS, MAX_SEGMENTS);
    for (size_t slot = 0; slot < t->round.count; slot++)
        t->round.efforts[slot] = (uint)max_size(t->round.efforts[slot], least);
}

/* The noise that the reflected light may have. */
static double noise_goal(const tracing *t, bool is_late) {
    return sqrt(1 - STRAIGHT_VARIANCE) * sensor_tolerance(t->world, is_late);
}

/* A sensor's own rays may take this fraction of that variance. The patches' have the rest. */
#define OWN_VARIANCE 0.5

/* The pilots have only told how many rays are needed, and start no estimate. */
static void plan_first_round(tracing *t) {
    t->round.count = 0;
    for (size_t i = 0; i < t->count; i++) {
        part_estimate *own = &t->reflected.sensors[i];
        double effort = own->weight * pow(own->noise / noise_goal(t, false), 2) / OWN_VARIANCE;
        round_add(t, i, nearest_power_of_two(effort, MIN_SEGMENTS, MAX_SEGMENTS));
        own->weight = 0;
    }
}

static void plan_later_round(tracing *t, double goal) {
    t->round.count = 0;
    for (size_t i = 0; i < t->count; i++) {
        double effort = lacking_effort(&t->reflected, i, goal);
        if (effort > 0)
            round_add(t, i, nearest_power_of_two(effort, MIN_SEGMENTS, MAX_SEGMENTS));
    }
}

/* A round costs nearly as much for one sensor as for all. So the rounds end once the sensors keep
 * the promise together: on average, and at worst in 19 runs of 20. */
static bool keeps_promise(const tracing *t, double goal) {
    double worst = t->world->preset.worst_promise, sum = 0, misses = 0;
    for (size_t i = 0; i < t->count; i++) {
        double noise = t->reflected.sensors[i].noise;
        sum += noise;
        misses += chance_beyond(worst, noise / sqrt(1 - STRAIGHT_VARIANCE));
    }
    return sum <= goal * (double)t->count && misses < 1.0 / 20;
}

/* Past the usual limit, only the sensors that would break the promise go on. */
enum { USUAL_ROUNDS = 4, MAX_ROUNDS = 32 };

static lambert_status converge(job *j, averaging *a) {
    tracing *t = a->tracing;
    TRY(take_pilots(j, a));
    plan_first_round(t);
    for (uint round = 1, pass = 0; round <= MAX_ROUNDS && t->round.count > 0; round++) {
        share_spare_rays(t);
        TRY(begin_round(j, a));
        for (; pass < round * REPLICAS; pass++) {
            job_progress(j, pass / (pass + REPLICAS / 2.0));
            TRY(take_pass(j, a, pass));
        }
        round_end(t, &t->reflected);
        double goal = noise_goal(t, round >= USUAL_ROUNDS);
        if (keeps_promise(t, goal))
            break;
        plan_later_round(t, goal);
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
    TRY(ALLOCATE(scratch, a->passes, t->count, j->error));
    TRY(ALLOCATE(scratch, a->first_blocks, ranks + 1, j->error));
    for (size_t i = 0; i <= ranks; i++)
        a->first_blocks[i] = a->solver.block_count * i / ranks;
    TRY(converge(j, a));
    for (size_t i = 0; i < t->count; i++)
        t->column_variances[i] /= (a->passes[i] - 1) * REPLICAS * t->reflected.sensors[i].weight;
    return LAMBERT_OK;
}

lambert_status reflected_trace(job *j, tracing *t) {
    averaging a = {.tracing = t};
    lambert_status status = average(j, &a);
    columns_release(&a.solver);
    return status;
}
