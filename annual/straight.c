/* The light that comes straight from the sky. Portals guide the first round. In later ones, what a
 * sensor and its neighbours have found guides most of its rays. */
#include "annual/tracing.h"

#include "base/threads.h"
#include "sim/columns/rows.h"
#include "sim/columns/unreflected.h"
#include "sim/receivers/sensors.h"

/* An effort is a receiver's `ray_factor`. */
enum { FIRST_EFFORT = 8, MAX_EFFORT = 2048, MAX_ROUNDS = 12 };

/* Sensors times bins in one launch. */
enum { VALUES_AT_ONCE = 1 << 20 };

static float *bins_of(const tracing *t, size_t sensor) {
    return t->bins + sensor * sky_bin_count(t->sky);
}

/* Neighbours see nearly the same bins, and so show some that a sensor's own rays have missed. */
#define NEIGHBOUR_WEIGHT 0.1

/* A bin that is partly in view has a standard deviation that goes with the root of its light. */
static void make_guide(const tracing *t, size_t sensor, float *guide) {
    size_t count = sky_bin_count(t->sky);
    memset(guide, 0, count * sizeof *guide);
    for (size_t k = sensor - (sensor > 0); k < min_size(sensor + 2, t->count); k++) {
        double lux = t->straight.sensors[k].lux;
        float weight = lux > 0 ? (float)((k == sensor ? 1 : NEIGHBOUR_WEIGHT) / lux) : 0;
        for (size_t i = 0; i < count; i++)
            guide[i] += weight * bins_of(t, k)[i];
    }
    for (size_t i = 0; i < count; i++)
        guide[i] = sqrtf(guide[i]);
    guide_from_weights(t->sky, guide);
}

static void take_result(const tracing *t, size_t slot, const float *lux, const estimate *replicas) {
    float *mean = bins_of(t, t->round.sensors[slot].seed);
    float fraction = (float)round_fraction(t, &t->straight, slot);
    for (size_t i = 0; i < sky_bin_count(t->sky); i++)
        mean[i] += fraction * (lux[i] - mean[i]);
    for (size_t i = 0; i < REPLICAS; i++)
        t->round.lux[slot][i] = replicas[i].lux.y;
}

static lambert_status take_round(job *j, tracing *t, uint round) {
    size_t bins = sky_bin_count(t->sky), most = min_size(VALUES_AT_ONCE / bins, t->round.count);
    float *guides;
    unreflected_request r = {.round = round};
    TRY(ALLOCATE_UNSET(&j->scratch.host, guides, most * (bins + 1), j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, r.lux, most * bins, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, r.replicas, most * REPLICAS, j->error));
    r.guides = guides;
    for (size_t first = 0; first < t->round.count; first += most) {
        receiver *sensors = t->round.sensors + first;
        r.receivers = sensors;
        r.count = min_size(most, t->round.count - first);
        IN_PARALLEL(r.count * bins)
        for (size_t i = 0; i < r.count; i++) {
            sensors[i].ray_factor = (unsigned short)t->round.efforts[first + i];
            make_guide(t, sensors[i].seed, guides + i * (bins + 1));
        }
        TRY(trace_unreflected(j, t->world, t->sky, &r));
        for (size_t i = 0; i < r.count; i++)
            take_result(t, first + i, r.lux + i * bins, r.replicas + i * REPLICAS);
    }
    round_end(t, &t->straight);
    return LAMBERT_OK;
}

lambert_status straight_estimate(job *j, tracing *t) {
    round_of_all(t, FIRST_EFFORT);
    return take_round(j, t, 0);
}

/* Past the preset's usual rays, only the sensors that would break the promise go on. The noise
 * without a guide tells little of that with one, so the second round stays small. */
static void plan_round(tracing *t) {
    t->round.count = 0;
    for (size_t i = 0; i < t->count; i++) {
        const part_estimate *own = &t->straight.sensors[i];
        double done = pow(own->weight, 1 / t->straight.exponent);
        double tolerance = sensor_tolerance(t->world, done >= 2 * t->world->preset.most_batches);
        double left = sqrt(greater(pow(tolerance, 2) - pow(t->reflected.sensors[i].noise, 2),
                                   STRAIGHT_VARIANCE * pow(tolerance, 2)));
        double lacking = lacking_effort(&t->straight, i, left);
        double effort = clamp(lacking, done / 2, (done > FIRST_EFFORT ? 4 : 2) * done);
        if (lacking > 0 && done < MAX_EFFORT)
            round_add(t, i, nearest_power_of_two(effort, FIRST_EFFORT, MAX_EFFORT));
    }
}

lambert_status straight_refine(job *j, tracing *t) {
    for (uint round = 1; round < MAX_ROUNDS; round++) {
        plan_round(t);
        if (t->round.count == 0)
            break;
        TRY(take_round(j, t, round));
    }
    for (size_t sensor = 0; sensor < t->count; sensor++)
        for (size_t i = 0; i < sky_bin_count(t->sky); i++)
            t->straight.coefficients[sensor * t->columns + min_size(i, t->columns - 1)] +=
                bins_of(t, sensor)[i];
    return LAMBERT_OK;
}
