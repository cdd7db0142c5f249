/* One random path's estimate of the light at a point. Its mean is the exact value. */
#ifndef TESTS_REFERENCE_PATH_H
#define TESTS_REFERENCE_PATH_H

#include "tests/reference/world.h"

/* RGB lux at a receiver, less what photon_trace adds for the same `near_field_m`. HUGE_VAL leaves
 * nothing to photons. */
vec3 path_illuminance(const world *w, receiver at, double near_field_m, sampler *rng);

/* RGB cd/m2 that an eye sees along a unit direction. */
vec3 path_luminance(const world *w, vec3 eye, vec3 direction, sampler *rng);

#endif
