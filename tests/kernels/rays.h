/* Rays through the engine's traversal. */
#ifndef TESTS_KERNELS_RAYS_H
#define TESTS_KERNELS_RAYS_H

#include "tests/kernels/fixture.h"

typedef struct ray_batch {
    size_t count;
    ray *rays;
    float *limits; /* infinite at first */

    /* What ray_batch_trace finds */
    const uint *triangles;
    const float *distances;
    const uint *occluded; /* by the any-hit traversal */
} ray_batch;

ray_batch ray_batch_create(fixture *f, size_t count);
void ray_batch_trace(fixture *f, ray_batch *v);

#endif
