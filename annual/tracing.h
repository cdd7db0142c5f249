/* The tracing of daylight coefficients, in two parts: the light that comes straight from the sky,
 * and the reflected light. Each takes samples until its noise under a uniform sky is small. */
#ifndef ANNUAL_TRACING_H
#define ANNUAL_TRACING_H

#include "sim/columns/sky_patches.h"
#include "sim/receivers/gather.h"

/* Of the uniform sky's ground, in cd/m2; the sky has 1. */
#define UNIFORM_GROUND 0.2

typedef struct traced_part {
    float *coefficients; /* by sensor and column; they start zeroed */

    /* By sensor, under the uniform sky */
    double *lux;
    double *variance; /* in lx2, of an estimate of weight 1 */
    double *weight;   /* of all its estimates */
    double *noise;    /* the standard error, over all of the sensor's light; see pool_noise */
} traced_part;

/* All its arrays but the coefficients lie in scratch memory. */
typedef struct tracing {
    const world *world; /* solved under the uniform sky */
    const sky_patches *sky;
    size_t count, columns;
    receiver *sensors; /* a seed is the sensor's index */
    traced_part straight, reflected;
    double *column_variances; /* as `reflected.variance`, but summed over the sky's patches alone */
    double *back_fractions;   /* of each sensor's view */
    double *variance_sums;
} tracing;

lambert_status tracing_begin(job *j, const world *w, const sky_patches *sky, float *straight,
                             float *reflected, tracing *t);

static inline double uniform_luminance(const tracing *t, size_t column) {
    return column + 1 < t->columns ? 1 : UNIFORM_GROUND;
}

/* The light to which a sensor's errors are relative. */
double scale_lux(const tracing *t, size_t sensor);

/* Sets a part's `noise` from the variances of each sensor and its neighbours. */
void pool_noise(const tracing *t, const traced_part *part);

/* The straight light may take this fraction of a sensor's variance. Its rays are the cheaper. */
#define STRAIGHT_VARIANCE 0.25

/* ---- straight.c ---- */

/* Gives all sensors a first estimate, and later, once the reflected light is known, a good one. */
lambert_status straight_estimate(job *j, const tracing *t);
lambert_status straight_refine(job *j, const tracing *t);

/* ---- reflected.c ---- */

/* Also sets the columns' variances and the back fractions. */
lambert_status reflected_trace(job *j, const tracing *t);

#endif
