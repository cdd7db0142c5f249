/* The plane-parallel sweep: one work-item a patch gathers from one buffer into the other. */
#ifndef SIM_RADIOSITY_JACOBI_H
#define SIM_RADIOSITY_JACOBI_H

#include "sim/solution.h"

typedef struct sweeper {
    const lambert_solution *solution;
    device_buffer *residual;
    device_launch launch; /* its first two slots hold the pyramids of corrections: from, to */
} sweeper;

lambert_status sweeper_create(sweeper *s, const lambert_solution *solution, device_pool *pool,
                              lambert_error *error);

/* These only queue work. `residual` and `guess` hold a float4 a patch. */
lambert_status sweeper_start(const sweeper *s, const device_buffer *residual, lambert_error *error);
lambert_status sweeper_step(sweeper *s, lambert_error *error); /* and swaps the two slots */
lambert_status sweeper_apply(const sweeper *s, const device_buffer *guess, lambert_error *error);

#endif
