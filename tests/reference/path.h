/* One random path's estimate of the light at a point. Its mean is the exact value. */
#ifndef TESTS_REFERENCE_PATH_H
#define TESTS_REFERENCE_PATH_H

#include "tests/reference/portal.h"

/* RGB lux straight from lamps and emitters. Samples every one, so a dim one is never missed. */
vec3 path_direct_illuminance(const world *w, receiver at, sampler *rng);

/* RGB lux at a receiver, less what photon_trace adds for the same `near_field_m`. HUGE_VAL leaves
 * nothing to photons. */
vec3 path_illuminance(const world *w, receiver at, double near_field_m, sampler *rng);

/* As path_illuminance, less what path_direct_illuminance gives. A second path is aimed at the
 * portals `outward`, which face away from the receiver, and the balance heuristic weighs the two.
 */
vec3 path_remainder(const world *w, const portal_choice *outward, receiver at, double near_field_m,
                    sampler *rng);

/* RGB cd/m2 that an eye sees along a unit direction. */
vec3 path_luminance(const world *w, vec3 eye, vec3 direction, sampler *rng);

#endif
