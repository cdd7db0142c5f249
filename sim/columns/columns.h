/* All patches of the sky at once. Light is linear in its sources, so each is a column of
 *
 *     X = E + A X    at the patches, and    readings = direct + G X    at the receivers.
 *
 * A and G are rows.h, whose rays are the final gather's, so no column needs a defect correction. A
 * sweep serves a block of columns.
 *
 * One pass over all blocks, with few rays, is a noisy estimate. The caller averages passes, whose
 * scatter gives the error. */
#ifndef SIM_COLUMNS_COLUMNS_H
#define SIM_COLUMNS_COLUMNS_H

#include "sim/columns/blocks.h"

typedef struct column_solver {
    const world *world;
    row_targets targets;
    device_buffer *first_portals; /* by space: of the reflected light, for the receivers */
    block_solver patches;
    size_t block_count;

    device_pool receiver_pool; /* owns the rest */
    matrix_rows receivers;
    device_buffer *scattered, *gathered; /* what the sky's entries bring, and what all do */
} column_solver;

/* The columns are the patches of `sky`, and the world must be solved and verified under their sum.
 * The solver lies in scratch memory, but for what columns_release frees, which is due even on
 * failure. */
lambert_status columns_create(job *j, const world *w, const sky_patches *sky, bool is_colored,
                              column_solver *s);
void columns_release(column_solver *s);

/* A receiver's segments in one pass are a power of two in this range. */
enum { MIN_SEGMENTS = 8, MAX_SEGMENTS = 4096 };

/* Replaces the receivers. The largest of their `segments` are lowered if memory requires. */
lambert_status columns_set_receivers(job *j, column_solver *s, const receiver *receivers,
                                     size_t count, uint *segments);

/* Before any pass: traces only the receivers' rows, and gives each a block whose sum is its
 * reflected light from all columns. `replica` is below REPLICAS. */
lambert_status columns_trace_pilot(const job *j, const column_solver *s, uint replica, float *lux);

/* Traces all rows anew. Passes count up from 0; see rows_trace. */
lambert_status columns_trace(const job *j, const column_solver *s, uint pass);

/* Solves a block, and gives each receiver BLOCK_FLOATS of reflected light. Only the calling rank
 * takes part. */
lambert_status columns_solve(const job *j, const column_solver *s, size_t block, float *lux);

#endif
