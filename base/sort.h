/* Sorting: a parallel radix sort of keyed records, prefix sums, and quantiles. */
#ifndef BASE_SORT_H
#define BASE_SORT_H

#include "base/memory.h"

#include <stdlib.h>

typedef struct keyed {
    uint64_t key;
    uint32_t value;
} keyed;

/* Ascending and stable. */
lambert_status sort_keyed(keyed *items, size_t count, lambert_error *error);

/* The same, with `spare` room for as many items, which can serve one sort after another. */
lambert_status sort_keyed_with(keyed *items, size_t count, keyed *spare, lambert_error *error);

/* Replaces each count by the sum of those before it, and returns the sum of all. */
uint32_t exclusive_prefix_sum(uint32_t *counts, size_t count);

static inline int compare_doubles(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Of 32-bit whole numbers, or of records that start with one. */
static inline int compare_ids(const void *first, const void *second) {
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static inline void sort_doubles(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
}

/* The first value that has a share, from 0 to below 1, of the values before it. */
static inline double quantile(const double *sorted, size_t count, double share) {
    return sorted[(size_t)(share * (double)count)];
}

#endif
