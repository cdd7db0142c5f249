/* The types that host and kernels share for light probes. */
#ifndef BAKE_PROBES_TYPES_H
#define BAKE_PROBES_TYPES_H

#ifndef __OPENCL_VERSION__
#include "sim/kernels/types.h"
#endif

/* A receiver's samples in one block: of each kind that is drawn, and of each enumerated light. */
#define PROBE_DRAWN_KINDS 3
#define PROBE_DRAWN_SAMPLES 128
#define PROBE_ENUMERATED_SAMPLES 4

typedef struct probe_sample {
    xyz lux;       /* on the receiver */
    xyz direction; /* towards the light, of any length */
} probe_sample;

#endif
