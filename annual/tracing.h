/* The tracing of daylight coefficients, in two parts: the light that comes straight from the sky,
 * and the reflected light. Each takes rounds of samples until its noise is small under a uniform
 * sky and ground. A round gives some sensors REPLICAS estimates, each sensor with an effort of its
 * own. */
#ifndef ANNUAL_TRACING_H
#define ANNUAL_TRACING_H

#include "sim/columns/sky_patches.h"
#include "sim/receivers/gather.h"

/* One part of a sensor's light, under 1 cd/m2 from all directions. */
typedef struct part_estimate {
    double lux, variance;
    double weight; /* of all its rounds */
    double noise;  /* the pooled standard error, over all of the sensor's light */
} part_estimate;

typedef struct traced_part {
    double exponent;     /* a round's weight grows as this power of its effort */
    float *coefficients; /* by sensor and column; they start zeroed */
    part_estimate *sensors;
} traced_part;

/* The arrays go by slot. */
typedef struct tracing_round {
    size_t count;
    receiver *sensors; /* a seed is the sensor's index */
    uint *efforts;
    double (*lux)[REPLICAS];
} tracing_round;

/* All its arrays but the coefficients lie in scratch memory. */
typedef struct tracing {
    const world *world; /* solved under the uniform sky */
    const sky_patches *sky;
    size_t count, columns;
    receiver *sensors;
    traced_part straight, reflected;
    tracing_round round;
    double *variance_sums;

    /* By sensor */
    float *bins;              /* the straight light, by bin of the sky */
    double *column_variances; /* of the reflected coefficients, summed over the sky's patches */
    double *back_fractions;   /* of its view */
} tracing;

lambert_status tracing_begin(job *j, const world *w, const sky_patches *sky, float *straight,
                             float *reflected, tracing *t);

/* The light to which a sensor's errors are relative. */
double scale_lux(const tracing *t, size_t sensor);

/* ---- Rounds ---- */

/* Starts a round in which all sensors take part alike. */
void round_of_all(tracing *t, uint effort);

void round_add(tracing *t, size_t sensor, uint effort);

/* The effort of a further round that would bring a part's noise down to `goal`; 0 if none is
 * needed. */
double lacking_effort(const traced_part *part, size_t sensor, double goal);

/* The fraction of a part's estimate that the round will make up. */
double round_fraction(const tracing *t, const traced_part *part, size_t slot);

/* Joins the round's `lux` with a part's estimates, and updates their noise. */
void round_end(const tracing *t, const traced_part *part);

/* The straight light may take this fraction of a sensor's variance. Its rays are the cheaper. */
#define STRAIGHT_VARIANCE 0.25

/* ---- straight.c ---- */

/* Gives all sensors a first estimate, and later, once the reflected light is known, a good one and
 * the coefficients. */
lambert_status straight_estimate(job *j, tracing *t);
lambert_status straight_refine(job *j, tracing *t);

/* ---- reflected.c ---- */

/* Also sets the columns' variances and the back fractions. */
lambert_status reflected_trace(job *j, tracing *t);

#endif
