/* Seeded random numbers, the same on every machine. */
#ifndef TESTS_KERNELS_RANDOM_H
#define TESTS_KERNELS_RANDOM_H

#include "base/sampling.h"

/* The state of a SplitMix64 generator. Any number is a valid seed. */
typedef uint64_t rng;

static inline uint64_t random_bits(rng *d) {
    return hash_bits(*d += 0x9e3779b97f4a7c15U);
}

static inline double random_uniform(rng *d, double low, double high) {
    return low + (high - low) * (double)(random_bits(d) >> 11) * 0x1p-53;
}

/* A point in a cube about the origin. */
static inline vec3 random_point(rng *d, double reach) {
    double x = random_uniform(d, -reach, reach), y = random_uniform(d, -reach, reach),
           z = random_uniform(d, -reach, reach);
    return (vec3){x, y, z};
}

static inline vec3 random_direction(rng *d) {
    double z = random_uniform(d, -1, 1), angle = random_uniform(d, 0, 2 * PI);
    return (vec3){sqrt(1 - z * z) * cos(angle), sqrt(1 - z * z) * sin(angle), z};
}

#endif
