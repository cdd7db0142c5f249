/* The patches of the sky on the host; see sky_patches. */
#ifndef SIM_COLUMNS_SKY_PATCHES_H
#define SIM_COLUMNS_SKY_PATCHES_H

#include "sim/columns/types.h"
#include "sim/kernels/host_types.h"

/* The azimuths do not depend on north, so what is traced with them serves any. */
sky_patches sky_patches_around(vec3 up, uint rings);

/* The number of the ground, and so of the patches before it. */
static inline uint ground_patch(const sky_patches *sky) {
    return sky->first[sky->rings];
}

typedef struct sky_patch {
    vec3 direction; /* of its centre */
    double rise;    /* the sine of that altitude */
    double steradians;
} sky_patch;

/* Describes all patches but the ground. */
void sky_patches_describe(const sky_patches *sky, sky_patch *patches);

static inline uint sky_bin_count(const sky_patches *sky) {
    return 2 * ground_patch(sky);
}

void sky_bins_describe(const sky_patches *sky, sky_bin *bins);

enum { SUN_PATCHES = 4 };

/* The patches whose centres surround a direction, with weights that add up to 1. */
typedef struct patch_weights {
    uint patch[SUN_PATCHES];
    float weight[SUN_PATCHES];
} patch_weights;

patch_weights sky_patches_interpolate(const sky_patches *sky, vec3 direction);

/* The weighted sum of values by patch. */
static inline float weighted_sum(const patch_weights *w, const float *by_patch) {
    float sum = 0;
    for (int i = 0; i < SUN_PATCHES; i++)
        sum += w->weight[i] * by_patch[w->patch[i]];
    return sum;
}

#endif
