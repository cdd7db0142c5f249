/* Solves X = E + A X at the patches for a block of lightings, each a column. A sweep fetches each
 * entry of A once for them all. */
#ifndef SIM_COLUMNS_BLOCKS_H
#define SIM_COLUMNS_BLOCKS_H

#include "sim/columns/rows.h"

/* Chebyshev's semi-iteration for eigenvalues up to `radius` in size; Jacobi's if that is 0. */
typedef struct sweep_schedule {
    double radius;
    uint sweeps;
} sweep_schedule;

typedef struct block_solver {
    uint channels;           /* floats for each column: 1 in grey, or 4 */
    uint columns;            /* BLOCK_FLOATS over that */
    matrix_rows rows;        /* A, which the caller traces */
    device_buffer *source;   /* E, which the caller fills */
    device_buffer *light[2]; /* X after an even and an odd number of sweeps */
    sweep_schedule schedule;
} block_solver;

/* `segments` and `count` are as in rows_create. */
lambert_status block_solver_create(job *j, const row_targets *to, device_pool *pool,
                                   const uint *segments, size_t count, bool is_colored,
                                   block_solver *s);

/* Finds the schedule that solves for the sum of the present source's columns. It has no sweeps if
 * the light does not settle in `max_sweeps` bounces. */
lambert_status block_find_schedule(job *j, block_solver *s, double tolerance, uint max_sweeps);

/* Queues the schedule's sweeps, which leave the source as it is. */
lambert_status block_solve(const job *j, const block_solver *s);

static inline const device_buffer *block_solution(const block_solver *s) {
    return s->light[s->schedule.sweeps % 2];
}

#endif
