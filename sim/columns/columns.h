/* Many lightings at once. Light is linear in its sources, so each lighting is a column of
 *
 *     X = E + A X    at the patches, and    readings = direct + G X    at the receivers.
 *
 * A row of A or G is a few gather rays, kept as weights of the patches at which they end. The rays
 * are guided and pass fine geometry as the world's final gather does, so no column needs a defect
 * correction. A sweep serves a block of columns.
 *
 * One pass over all blocks, with few rays, is a noisy estimate. The caller averages passes, whose
 * scatter gives the error. */
#ifndef SIM_COLUMNS_COLUMNS_H
#define SIM_COLUMNS_COLUMNS_H

#include "sim/columns/sky_patches.h"
#include "sim/receivers/gather.h"

typedef struct matrix_rows {
    size_t count;
    uint segments; /* in each row */
    device_buffer *entries, *sizes;
} matrix_rows;

typedef struct column_solver {
    const world *world;
    uint block_columns; /* BLOCK_FLOATS in grey, or a quarter of that in colour */
    size_t block_count;
    uint *sweeps; /* that each block needs; 0 until it has been solved once */
    device_buffer *sky;
    device_buffer *first_portals; /* by space: of the reflected light, for the receivers */

    matrix_rows patches;
    device_buffer *source;   /* E, for one block */
    device_buffer *light[2]; /* X, and the sweep's other buffer */
    device_buffer *totals;
    float *history[3]; /* of the totals, newest first */

    device_pool receiver_pool; /* owns the rest */
    matrix_rows receivers;
    uint traced_segments; /* of each receiver's lattice, so far */
    device_buffer *points, *behind, *backs;
    device_buffer *scattered, *gathered; /* what the sky's entries bring, and what all do */
} column_solver;

/* The world must be solved and verified under a lighting that reaches all that the columns do,
 * which are the patches of `sky`. The solver lies in scratch memory, but for what
 * columns_release frees, which is due even on failure. */
lambert_status columns_create(job *j, const world *w, const sky_patches *sky, bool is_colored,
                              column_solver *s);
void columns_release(column_solver *s);

/* Replaces the receivers. In a pass they share at least as many rays as the patches have, and each
 * has `wanted_segments` if memory allows. */
lambert_status columns_set_receivers(const job *j, column_solver *s, const receiver *receivers,
                                     size_t count, double wanted_segments);

/* Traces all rows anew. Passes count up from 0. */
lambert_status columns_trace(const job *j, column_solver *s, uint pass);

/* Adds the fraction of each receiver's view that back sides filled in this pass. */
lambert_status columns_add_backs(job *j, const column_solver *s, double *fractions);

/* Solves a block, and gives each receiver BLOCK_FLOATS of reflected light. Only the calling rank
 * takes part. */
lambert_status columns_solve(const job *j, column_solver *s, size_t block, float *lux);

/* The rest of the receivers' light: gives each REPLICAS rows of all columns, in grey, each from
 * that many shadow rays. */
lambert_status trace_unreflected(const job *j, const world *w, const sky_patches *sky,
                                 const receiver *receivers, size_t count, uint rays, float *lux);

#endif
