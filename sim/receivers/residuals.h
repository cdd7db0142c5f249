/* The error of a solution at check points, by dual-weighted residuals (Becker and Rannacher, 2001).
 *
 * A random walk starts at a check point. It gathers the light there, and moves along one of the
 * gather's rays, drawn by its light. Where that ray read a patch it gathers again; the difference
 * from what was read is the residual. The residuals' weighted sum along the walk has the reading's
 * error as its mean, whatever the patches hold. The solution only steers the walks, and cancels
 * most of their noise. */
#ifndef SIM_RECEIVERS_RESIDUALS_H
#define SIM_RECEIVERS_RESIDUALS_H

#include "sim/receivers/gather.h"

/* Sums, mostly in lx, over a check point's walks. */
typedef struct tally {
    double lux;
    double residuals, squares;        /* of each walk's sum */
    double products, product_squares; /* of two walks' residuals on one patch; see add_products */
    double first_weight; /* on the patches that the point itself reads, as fractions of its light */
    double fine_weight;  /* the same on fine patches, at any step */
} tally;

typedef struct residual_walks {
    const world *world;
    const float4 *illuminance; /* by patch: the world's */
    const float4 *caustics;    /* the same, without image lights; NULL if it has none */
    const receiver *points;
    uint point_count;
    near_field near; /* of the points' own gather */
    uint seed;
    uint64_t random;

    /* What the walks so far have found */
    tally *tallies;  /* by check point; they start zeroed */
    uint walks_each; /* of a check point */
    double pairs;    /* of those walks, within rounds */
    double dark_lux; /* errors are relative to at least this */

    importance_list steps; /* in scratch memory; each weighs the size of its relative residual */
} residual_walks;

/* Runs a round of `each` more walks from every check point. */
lambert_status run_walks(job *j, residual_walks *v, uint each);

/* The light to which a check point's error is relative. */
static inline double point_lux(const residual_walks *v, size_t point) {
    return greater(v->tallies[point].lux / v->walks_each, v->dark_lux);
}

#endif
