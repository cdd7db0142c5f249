/* The records that host and kernels share for baking. */
#ifndef BAKE_TYPES_H
#define BAKE_TYPES_H

#ifndef __OPENCL_VERSION__
#include "render/kernels/types.h"
#endif

typedef struct texel_face {
    smooth_triangle smooth;
    xyz normal;
    xyz right, down; /* the steps from one texel to the next */
    float ray_offset;
    uint island;
} texel_face;

typedef struct texel {
    xyz position; /* on its face, also where its centre is not */
    uint face;    /* or NONE */
} texel;

/* The way to a neighbour is the triangle that bars it, or one of these. */
#define WAY_APART NONE /* they are neighbours in the atlas alone */
#define WAY_OPEN (NONE - 1)

typedef struct texel_survey {
    uint way[2];            /* to the right, and down */
    xyz normal;             /* for shading */
    float step;             /* m: the longer side of the texel */
    float inverse_distance; /* the mean of step / distance to the surroundings */
    float turn;             /* of the shading normal, in radians a texel */
    float back_share;
    uint covered; /* another surface lies just above it */
} texel_survey;

/* The sides that coincide with one at some point. */
typedef struct stacking {
    uint beaten; /* by one of them */
    uint under;  /* the best of those that it beats, or NONE */
} stacking;

#endif
