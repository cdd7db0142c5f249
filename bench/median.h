#ifndef BENCH_MEDIAN_H
#define BENCH_MEDIAN_H

#include "base/sort.h"

/* Sorts the values. Of two middle ones it takes the lower, since a first run is the slowest. */
static inline double median_of(double *values, size_t count) {
    sort_doubles(values, count);
    return values[(count - 1) / 2];
}

#endif
