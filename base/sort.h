/* Sorting and grouping: radix sort, Morton keys, duplicates, prefix sums and quantiles. */
#ifndef BASE_SORT_H
#define BASE_SORT_H

#include "base/memory.h"
#include "base/vec.h"

#include <stdlib.h>

typedef struct keyed {
    uint64_t key;
    uint32_t value;
} keyed;

/* Sorts by key, ascending and stable. */
lambert_status sort_keyed(keyed *items, size_t count, lambert_error *error);

/* As sort_keyed, with `scratch` room for `count` items, which several sorts can reuse. */
lambert_status sort_keyed_with(keyed *items, size_t count, keyed *scratch, lambert_error *error);

/* The Morton code of the voxel that holds a point. It has 60 bits: points over 2^18 voxels from the
 * origin share the outermost voxels. */
uint64_t morton_code(vec3 point, double voxel_size);

/* One of six directions. The axes' odd weights keep a wall at 45 degrees in one of them. */
static inline uint64_t normal_bin(vec3 normal) {
    vec3 weighted = {normal.x, 1.03 * normal.y, 0.97 * normal.z};
    int axis = vec_main_axis(weighted);
    return 2U * (unsigned)axis + (vec_axis(weighted, axis) < 0);
}

/* Sets first[i] to the first record with the same bytes as record i. `size` is a multiple of 4. */
lambert_status find_duplicates(const void *records, size_t size, size_t count, uint32_t *first,
                               lambert_error *error);

/* Replaces each count by the sum of those before it, and returns the sum of all. */
uint32_t exclusive_prefix_sum(uint32_t *counts, size_t count);

static inline int compare_doubles(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Compares uint32_t values, or records that start with one. */
static inline int compare_ids(const void *first, const void *second) {
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static inline void sort_doubles(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
}

/* The value that has `fraction` of the values before it, for a fraction from 0 to below 1. */
static inline double quantile(const double *sorted, size_t count, double fraction) {
    return sorted[(size_t)(fraction * (double)count)];
}

#endif
