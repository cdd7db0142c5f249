#include "base/sort.h"

#include <string.h>

#include "base/threads.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

uint32_t exclusive_prefix_sum(uint32_t *counts, size_t count) {
    uint32_t total = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t own = counts[i];
        counts[i] = total;
        total += own;
    }
    return total;
}

/* For one chunk of the items: the count of each digit, and later the offset of its next item. */
typedef uint32_t digit_offsets[DIGITS];

static void sort_by_digit(const keyed *from, keyed *to, size_t count, int shift,
                          digit_offsets *next) {
    size_t chunks = chunk_count(count);
    IN_PARALLEL(count)
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        memset(next[chunk], 0, sizeof *next);
        FOR_CHUNK (i, count, chunk)
            next[chunk][(from[i].key >> shift) % DIGITS]++;
    }
    digit_offsets starts = {0};
    for (size_t chunk = 0; chunk < chunks; chunk++)
        for (size_t digit = 0; digit < DIGITS; digit++) {
            uint32_t own = next[chunk][digit];
            next[chunk][digit] = starts[digit];
            starts[digit] += own;
        }
    exclusive_prefix_sum(starts, DIGITS);
    IN_PARALLEL(count)
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        for (size_t digit = 0; digit < DIGITS; digit++)
            next[chunk][digit] += starts[digit];
        FOR_CHUNK (i, count, chunk)
            to[next[chunk][(from[i].key >> shift) % DIGITS]++] = from[i];
    }
}

static uint64_t varying_bits(const keyed *items, size_t count) {
    uint64_t by_chunk[MAX_CHUNKS] = {0}, varying = 0;
    IN_PARALLEL(count)
    for (size_t chunk = 0; chunk < chunk_count(count); chunk++) {
        uint64_t own = 0;
        FOR_CHUNK (i, count, chunk)
            own |= items[i].key ^ items[0].key;
        by_chunk[chunk] = own;
    }
    for (size_t chunk = 0; chunk < MAX_CHUNKS; chunk++)
        varying |= by_chunk[chunk];
    return varying;
}

lambert_status sort_keyed_with(keyed *items, size_t count, keyed *scratch, lambert_error *error) {
    arena memory = {0};
    digit_offsets *offsets;
    TRY(ALLOCATE_UNSET(&memory, offsets, chunk_count(count), error));
    keyed *from = items, *to = scratch;
    uint64_t varying = varying_bits(items, count);
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGITS == 0)
            continue;
        sort_by_digit(from, to, count, shift, offsets);
        keyed *sorted = to;
        to = from;
        from = sorted;
    }
    arena_release(&memory);
    if (from == items)
        return LAMBERT_OK;
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++)
        items[i] = from[i];
    return LAMBERT_OK;
}

lambert_status sort_keyed(keyed *items, size_t count, lambert_error *error) {
    arena memory = {0};
    keyed *scratch;
    TRY(ALLOCATE_UNSET(&memory, scratch, count, error));
    lambert_status status = sort_keyed_with(items, count, scratch, error);
    arena_release(&memory);
    return status;
}
