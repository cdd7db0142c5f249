/* Stage 5: adds every further bounce to the patches' illuminance. */
#ifndef SIM_RADIOSITY_RADIOSITY_H
#define SIM_RADIOSITY_RADIOSITY_H

#include "sim/radiosity/jacobi.h"

lambert_status solver_run(lambert_solution *solution, workspace *scratch, lambert_error *error);

/* ---- The same in steps ---- */

enum { SOLVER_HISTORY = 3 };

/* A guess's sums over all patches; the arrays go by lane. */
typedef struct iterate_totals {
    double aa[4], ab[4], bb[4], ar[4], br[4];
    double residual, order, lag, peak;
} iterate_totals;

typedef struct solver {
    lambert_solution *solution;
    const device_buffer *source;
    device_buffer *exitance; /* a pyramid: the guess */
    device_buffer *received; /* from it, through the links: by patch, lx; at first zero */
    sweeper sweeps;

    size_t weighed; /* guesses before this one */
    device_buffer *guesses[SOLVER_HISTORY], *residuals[SOLVER_HISTORY], *device_sums;
    size_t stride;
    iterate_sums *sums;
    iterate_totals totals;
    float darkness;
    double counted_from_s; /* on the clock of the device's time in sweeps */
} solver;

lambert_status solver_create(solver *s, lambert_solution *solution, const device_buffer *source,
                             workspace *memory, lambert_error *error);

/* Queues one more bounce of the source and of what was received. */
lambert_status solver_bounce(const solver *s, lambert_error *error);

/* The first takes that bounce as its guess, and the second adds a batch of sweeps. Both leave the
 * bound on the error in the solution's statistics. */
lambert_status solver_start(solver *s, lambert_error *error);
lambert_status solver_improve(solver *s, lambert_error *error);

/* The statistics count sweeps, and their rate, from the first of these to the second. */
lambert_status solver_reset_count(solver *s, lambert_error *error);
lambert_status solver_note_rate(const solver *s, lambert_error *error);

#endif
