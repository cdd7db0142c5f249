#include "base/sort.h"

#include <stdatomic.h>
#include <string.h>

#include "base/sampling.h"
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

/* ---- Morton codes, which order points along a space-filling curve ---- */

enum { AXIS_BITS = 20 };

/* Quantises a coordinate, and puts two zeros between each of its bits and the next. */
static uint64_t spread_bits(double voxels) {
    /* An odd offset keeps round coordinates, where walls stand, off the voxels' borders. */
    uint64_t x = (uint64_t)clamp(voxels + 0x55555 + 0.382, 0, (1 << AXIS_BITS) - 1);
    x = (x | x << 32) & 0x001f00000000ffffU;
    x = (x | x << 16) & 0x001f0000ff0000ffU;
    x = (x | x << 8) & 0x100f00f00f00f00fU;
    x = (x | x << 4) & 0x10c30c30c30c30c3U;
    return (x | x << 2) & 0x1249249249249249U;
}

uint64_t morton_code(vec3 point, double voxel_size) {
    vec3 voxels = vec_scale(point, 1 / voxel_size);
    return spread_bits(voxels.x) | spread_bits(voxels.y) << 1 | spread_bits(voxels.z) << 2;
}

/* ---- Duplicates in linear time, by a lock-free hash table ---- */

static uint64_t hash_record(const char *record, size_t size) {
    uint64_t hash = 0;
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, record + at, sizeof word);
        hash = hash_bits(hash + word);
    }
    return hash;
}

/* A processor does not read ahead past an atomic write, so slots are prefetched this far ahead. */
enum { LOOKAHEAD = 16 };
#ifdef __GNUC__
#define PREFETCH(address) __builtin_prefetch(address, 1)
#else
#define PREFETCH(address) (void)(address)
#endif

/* A slot holds 1 + the lowest index of a set of equal records, or 0 if it is empty. */
typedef struct record_table {
    const char *records;
    size_t size, capacity;
    _Atomic uint32_t *slots;
} record_table;

/* Inserts a record by linear probing from `home`, and returns its slot. Equal records may come in
 * any order and from any thread; the slot keeps the lowest index. */
static uint32_t insert_record(const record_table *t, uint32_t index, size_t home) {
    const char *record = t->records + index * t->size;
    for (size_t slot = home;; slot = (slot + 1) & (t->capacity - 1)) {
        uint32_t occupant = t->slots[slot];
        if (!occupant && atomic_compare_exchange_strong(&t->slots[slot], &occupant, index + 1))
            return (uint32_t)slot;
        if (memcmp(t->records + (occupant - 1) * t->size, record, t->size) != 0)
            continue;
        while (occupant > index + 1 &&
               !atomic_compare_exchange_weak(&t->slots[slot], &occupant, index + 1)) {
        }
        return (uint32_t)slot;
    }
}

lambert_status find_duplicates(const void *records, size_t size, size_t count, uint32_t *first,
                               lambert_error *error) {
    record_table table = {records, size, .capacity = 2};
    while (table.capacity < 2 * count)
        table.capacity *= 2;
    arena memory = {0};
    TRY(ALLOCATE(&memory, table.slots, table.capacity, error));
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++)
        first[i] = (uint32_t)(hash_record(table.records + i * size, size) & (table.capacity - 1));
    IN_PARALLEL(count)
    for (size_t chunk = 0; chunk < chunk_count(count); chunk++)
        for (size_t i = chunk_start(count, chunk), end = chunk_start(count, chunk + 1); i < end;
             i++) {
            if (i + LOOKAHEAD < end)
                PREFETCH(&table.slots[first[i + LOOKAHEAD]]);
            first[i] = insert_record(&table, (uint32_t)i, first[i]);
        }
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++)
        first[i] = table.slots[first[i]] - 1;
    arena_release(&memory);
    return LAMBERT_OK;
}
