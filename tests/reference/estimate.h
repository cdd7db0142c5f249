/* A mean with its standard error, from independent batches that can be extended. */
#ifndef TESTS_REFERENCE_ESTIMATE_H
#define TESTS_REFERENCE_ESTIMATE_H

#include <math.h>
#include <time.h>

#include "base/vec.h"
#include "tests/reference/reference.h"

typedef struct estimate {
    uint32_t samples, wanted; /* of each batch: those summed, and those to have after this round */
    double sums[REFERENCE_BATCHES];
} estimate;

static inline double estimate_mean(const estimate *e) {
    double sum = 0;
    for (size_t i = 0; i < REFERENCE_BATCHES; i++)
        sum += e->sums[i];
    return e->samples ? sum / REFERENCE_BATCHES / e->samples : 0;
}

static inline double estimate_error(const estimate *e) {
    double mean = estimate_mean(e), squares = 0;
    for (size_t i = 0; e->samples && i < REFERENCE_BATCHES; i++)
        squares += pow(e->sums[i] / e->samples - mean, 2);
    return sqrt(squares / (REFERENCE_BATCHES - 1) / REFERENCE_BATCHES);
}

/* Asks for the samples that would divide the error by `excess`, but for at most `max_growth` times
 * those so far. False if no more are needed, or none can be had. */
static inline bool estimate_extend(estimate *e, double excess, double max_growth) {
    if (excess > 1 && max_growth > 1.05) {
        double growth = lesser(greater(excess * excess, 1.2), max_growth);
        e->wanted = (uint32_t)lesser(ceil(growth * e->samples), UINT32_MAX);
    }
    return e->wanted > e->samples;
}

/* By how much all work since `start` may grow in the next round, within the goal's time. */
static inline double allowed_growth(const reference_goal *goal, clock_t start) {
    double spent = (double)(clock() - start) / CLOCKS_PER_SEC;
    return lesser(goal->processor_seconds / greater(spent, 1e-3), 2);
}

#endif
