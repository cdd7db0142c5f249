/* The records that the host shares with rays.cl. This file compiles as C and as OpenCL C. */
#ifndef THERMAL_VIEWFACTORS_MATRIX_TYPES_H
#define THERMAL_VIEWFACTORS_MATRIX_TYPES_H

#ifndef __OPENCL_VERSION__
#include "sim/kernels/types.h"
#endif

/* A triangle or a parallelogram from which rays start. */
typedef struct pad {
    xyz corner, edges[2];
    uint is_parallelogram;
    xyz least_weights; /* of the two edges, and of a triangle's corner: they keep rays off the rim
                        */
    float rise;        /* rays start this far above it, to clear its rounding */
    uint triangle;     /* the first of a parallelogram's two */
    uint last_draw;    /* a row's pads share out all 32-bit numbers, by area */
} pad;

/* Two coordinates for a ray's direction, and two for its start. */
typedef struct sobol_point {
    uint axis[4];
} sobol_point;

#define VOLLEY_RAYS 256

/* Successive rays of one row. */
typedef struct volley {
    sobol_point first, seeds;
    uint first_step; /* in the table of what the rays add to the first one's point */
    uint first_pad, last_pad;
} volley;

/* The columns that follow the rows', in the public header's order. */
#define TO_SKY 0
#define TO_GROUND 1
#define TO_BACK 2

#endif
