/* Parallel loops, through OpenMP where the compiler has it. A loop's result never depends on the
 * number of threads: iterations write to separate places, and sums are taken chunk by chunk. */
#ifndef BASE_THREADS_H
#define BASE_THREADS_H

#include "base/memory.h"

/* Fewer simple steps than this are not worth waking threads for. */
enum { PARALLEL_ITEMS = 1 << 15 };

/* Goes before a `for` whose iterations are independent, and take about `items` steps together. */
#ifdef _OPENMP
int threads_for(size_t items);
#define PRAGMA(text) _Pragma(#text)
#define IN_PARALLEL(items) PRAGMA(omp parallel for schedule(guided) num_threads(threads_for(items)))
#else
#define threads_for(items) 1
#define IN_PARALLEL(items)
#endif

/* Work that keeps state from item to item is cut into chunks, by its size alone. */
enum { MAX_CHUNKS = 64, MIN_CHUNK_ITEMS = 1 << 12 };

static inline size_t chunk_count(size_t items) {
    return min_size(items / MIN_CHUNK_ITEMS + 1, MAX_CHUNKS);
}

/* A chunk's first item, which is also the end of the chunk before it. */
static inline size_t chunk_start(size_t items, size_t chunk) {
    return items * chunk / chunk_count(items);
}

/* Runs the statement that follows for each item `i` of a chunk. */
#define FOR_CHUNK(i, items, chunk)                                                                 \
    for (size_t i = chunk_start(items, chunk), end_ = chunk_start(items, (chunk) + 1); i < end_;   \
         i++)

/* Adds up the chunks' partial sums. Unused entries must be zero. */
static inline double sum_chunks(const double by_chunk[MAX_CHUNKS]) {
    double sum = 0;
    for (size_t chunk = 0; chunk < MAX_CHUNKS; chunk++)
        sum += by_chunk[chunk];
    return sum;
}

#endif
