#include "base/deduplicate.h"

#include <stdatomic.h>
#include <string.h>

#include "base/sampling.h"
#include "base/threads.h"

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
