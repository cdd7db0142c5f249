/* Seeded random numbers, the same on every machine. */
#ifndef TESTS_KERNELS_DICE_H
#define TESTS_KERNELS_DICE_H

#include "base/sampling.h"

/* Start from any number. */
typedef uint64_t dice;

static inline uint64_t roll_bits(dice *d) {
    return hash_bits(*d += 0x9e3779b97f4a7c15U);
}

static inline double roll(dice *d, double low, double high) {
    return low + (high - low) * (double)(roll_bits(d) >> 11) * 0x1p-53;
}

/* In a cube about the origin. */
static inline vec3 roll_point(dice *d, double reach) {
    double x = roll(d, -reach, reach), y = roll(d, -reach, reach), z = roll(d, -reach, reach);
    return (vec3){x, y, z};
}

static inline vec3 roll_direction(dice *d) {
    double z = roll(d, -1, 1), angle = roll(d, 0, 2 * PI);
    return (vec3){sqrt(1 - z * z) * cos(angle), sqrt(1 - z * z) * sin(angle), z};
}

#endif
