/* Light tracing (Dutré, Lafortune and Willems 1993): a photon walks from a light, and each surface
 * that it hits is connected to every receiver. Photons give reflected light only.
 *
 * A connection's geometry term has no bound near a receiver, so it is clamped, and paths from the
 * receiver supply the rest (Kollig and Keller 2004). The sum of the two is unbiased.
 *
 * A photon that lands within the ray offset of an acute corner may leave on its far side. That is
 * of the order of one in a million, and shows only where no light should arrive. */
#ifndef TESTS_REFERENCE_PHOTON_H
#define TESTS_REFERENCE_PHOTON_H

#include "tests/reference/world.h"

typedef struct photon_tally {
    const receiver *receivers;
    size_t count;
    double near_field_m; /* the geometry term is clamped to 1 / near_field_m^2 */
    double *lux;         /* one sum a receiver */
} photon_tally;

/* Adds one estimate to the tally: a photon each from the lamps, the emitters, the sun and the sky.
 */
void photon_trace(const world *w, const photon_tally *tally, sampler *rng);

/* The fraction of the light from a hit to a receiver that photons carry. */
double photon_weight(receiver at, const world_hit *hit, double near_field_m);

#endif
