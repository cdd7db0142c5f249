/* Jacobi iteration for a correction, in bfloat16. A sweep is data-parallel: one work-item a patch
 * gathers from one buffer into the other, and the two then swap their argument slots. */
#ifndef SIM_RADIOSITY_JACOBI_H
#define SIM_RADIOSITY_JACOBI_H

#include "sim/transport/transport.h"

typedef struct jacobi {
    const transport *transport;
    device_buffer *residual;
    device_launch sweep; /* its first two slots hold the corrections by node: from, to */
} jacobi;

lambert_status jacobi_create(const job *j, const transport *t, device_pool *pool, jacobi *it);

/* These only queue work. `residual` and `iterate` hold a float4 for each patch. */
lambert_status jacobi_start(const job *j, const jacobi *it, const device_buffer *residual);
lambert_status jacobi_sweep(const job *j, jacobi *it);
lambert_status jacobi_apply(const job *j, const jacobi *it, const device_buffer *iterate);

#endif
