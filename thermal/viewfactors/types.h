/* The types that the host shares with rays.cl. This file compiles as C and as OpenCL C. */
#ifndef THERMAL_VIEWFACTORS_TYPES_H
#define THERMAL_VIEWFACTORS_TYPES_H

#ifndef __OPENCL_VERSION__
#include "sim/kernels/types.h"
#endif

/* A sampling primitive: a triangle or a parallelogram from which rays start. */
typedef struct primitive {
    xyz corner, edges[2];
    uint is_parallelogram;
    xyz min_weights;    /* barycentric margins that keep ray origins off the edges */
    float start_offset; /* height of the ray origins, which clears the rounding error */
    uint triangle;      /* the first of a parallelogram's two */
    uint cdf;           /* cumulative area within the row, scaled to UINT32_MAX */
} primitive;

/* Two coordinates for a ray's direction, and two for its origin. */
typedef struct sobol_point {
    uint axis[4];
} sobol_point;

#define BATCH_RAYS 256

/* BATCH_RAYS successive rays of one row. */
typedef struct ray_batch {
    sobol_point first, seeds;
    uint first_step; /* index in `steps`, the points that the rays combine with `first` */
    uint first_primitive, last_primitive;
} ray_batch;

/* The loss columns, which follow those of the rows, in the public header's order. */
#define TO_SKY 0
#define TO_GROUND 1
#define TO_BACK 2

#endif
