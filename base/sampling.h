/* Hashes, random numbers and sample patterns on the host. */
#ifndef BASE_SAMPLING_H
#define BASE_SAMPLING_H

#include "base/vec.h"

#include <stddef.h>
#include <stdint.h>

/* The fractional part of the golden ratio. Its multiples spread evenly over a turn. */
#define GOLDEN_TURN 0.6180339887498949

static inline uint64_t hash_bits(uint64_t bits) {
    bits = (bits ^ (bits >> 32)) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 29)) * 0x9e3779b97f4a7c15U;
    return bits ^ (bits >> 32);
}

/* A uniform random number from 0 to below 1. */
static inline double next_random(uint64_t *state) {
    return (double)(hash_bits(++*state) >> 11) * 0x1p-53;
}

/* One of `all` things from run `i` of `runs` equal ones. Without the jitter, all could be the
 * same step of their walks, or the same column of a grid. */
static inline size_t stratified_index(size_t i, size_t runs, size_t all) {
    return i * all / runs + hash_bits(i) % (all / runs);
}

/* A unit vector at right angles to a unit normal. */
static inline vec3 tangent_of(vec3 normal) {
    return vec_unit(vec_cross(normal, fabs(normal.x) < 0.5 ? (vec3){1, 0, 0} : (vec3){0, 1, 0}));
}

/* The direction at that cosine to a unit axis, and at an azimuth in whole turns. */
static inline vec3 cone_direction(vec3 axis, double cosine, double turns) {
    double turn = 2 * PI * turns;
    vec3 u = tangent_of(axis);
    vec3 aside = vec_madd(vec_scale(u, cos(turn)), vec_cross(axis, u), sin(turn));
    return vec_madd(vec_scale(axis, cosine), aside, sqrt(1 - cosine * cosine));
}

/* A random direction at that cosine to a unit axis. */
static inline vec3 draw_on_cone(vec3 axis, double cosine, uint64_t *random) {
    return cone_direction(axis, cosine, next_random(random));
}

/* Uniform over the directions whose cosine to a unit axis is at least `least_cosine`. */
static inline vec3 draw_in_cone(vec3 axis, double least_cosine, uint64_t *random) {
    return draw_on_cone(axis, 1 - (1 - least_cosine) * next_random(random), random);
}

/* Cosine-distributed about a unit normal: the normal plus a uniform point on the unit sphere. */
static inline vec3 draw_cosine(vec3 normal, uint64_t *random) {
    return vec_unit(vec_madd(normal, draw_in_cone(normal, -1, random), 0.999));
}

#endif
