/* The types of the solver for many lightings. This file compiles as C and as OpenCL C. */
#ifndef SIM_COLUMNS_TYPES_H
#define SIM_COLUMNS_TYPES_H

#ifndef __OPENCL_VERSION__
#include "sim/kernels/types.h"
#endif

#define MAX_SKY_RINGS 30

/* Reinhart's subdivision of the sky: rings of equal height, cut into nearly square patches. They
 * are numbered from the horizon up, and the ground comes last. */
typedef struct sky_patches {
    xyz up, u, v; /* azimuths run from u to v */
    uint rings;
    uint first[MAX_SKY_RINGS + 1]; /* of each ring, and then the ground */
} sky_patches;

/* A bin is a patch of the sky or, after all of those, a patch's mirror image in the horizon. */
typedef struct sky_bin {
    float rise, height; /* the sine of the altitude: its least value, and its range */
    float turn, width;  /* the same for the azimuth, in turns */
} sky_bin;

/* A row of the matrix is one or more segments, each of which holds that many rays. */
#define SEGMENT_RAYS 32

/* Where a ray's path ended: at a patch, whose illuminance it reads, or in a patch of the sky. */
typedef struct row_entry {
    xyz weight;  /* lx, for each lx there or each cd/m2 */
    uint target; /* the patch's row, or the patch of the sky */
} row_entry;

/* The entries of patches stand at a segment's start, and those of the sky at its end. */
typedef struct segment_sizes {
    uint patches, sky;
} segment_sizes;

/* A sweep's result is the sum of these multiples: of what its buffer held, of what the rows
 * gather, and of the source. */
typedef struct sweep_weights {
    float previous, gathered, source;
} sweep_weights;

/* A block holds that many floats for each row: as many grey lightings, or a quarter as many in
 * colour, each a float4. */
#define BLOCK_FLOATS 64

/* A GPU's work-item takes one float4 of a row, so that a warp reads whole cache lines. */
#define GPU_ITEMS_PER_ROW (BLOCK_FLOATS / 4)

#endif
