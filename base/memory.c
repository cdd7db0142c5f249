#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for madvise
#include "base/memory.h"

#include <math.h>
#include <stdalign.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct arena_block {
    alignas(max_align_t) struct arena_block *previous;
    struct arena_block *next;
    size_t bytes;
} arena_block;

static bool overflows(size_t count, size_t size) {
    return count > (SIZE_MAX / 4) / size;
}

static void *out_of_memory(size_t count, size_t size, lambert_error *error) {
    error_format(error, "out of memory: the host has no room for another %.0f MiB",
                 ceil((double)count * (double)size / (1 << 20)));
    return NULL;
}

/* Points the neighbours of a new or moved block at it, and returns its payload. */
static void *link_block(arena *owner, arena_block *block, size_t bytes) {
    block->bytes = bytes;
    if (block->previous)
        block->previous->next = block;
    if (block->next)
        block->next->previous = block;
    else
        owner->last = block;
    return block + 1;
}

/* Adds a new block to the arena, or reports that memory ran out if `block` is NULL. */
static void *add_block(arena *owner, arena_block *block, size_t count, size_t size,
                       lambert_error *error) {
    if (!block)
        return out_of_memory(count, size, error);
    *block = (arena_block){.previous = owner->last};
    return link_block(owner, block, count * size);
}

void *arena_allocate(arena *owner, size_t count, size_t size, lambert_error *error) {
    arena_block *block = overflows(count, size) ? NULL : calloc(1, sizeof *block + count * size);
    return add_block(owner, block, count, size, error);
}

void *arena_allocate_unset(arena *owner, size_t count, size_t size, lambert_error *error) {
    arena_block *block = overflows(count, size) ? NULL : malloc(sizeof *block + count * size);
    return add_block(owner, block, count, size, error);
}

void *arena_reserve(arena *owner, void *array, size_t count, size_t size, lambert_error *error) {
    if (!array)
        return arena_allocate(owner, count, size, error);
    if (overflows(count, size))
        return out_of_memory(count, size, error);
    arena_block *block = (arena_block *)array - 1;
    if (count * size <= block->bytes)
        return array;
    size_t bytes = max_size(count * size, 2 * block->bytes);
    block = realloc(block, sizeof *block + bytes);
    return block ? link_block(owner, block, bytes) : out_of_memory(count, size, error);
}

void arena_release(arena *owner) {
    while (owner->last) {
        arena_block *block = owner->last;
        owner->last = block->previous;
        free(block);
    }
}

void memory_discard(void *start, size_t bytes) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), before = -(uintptr_t)start % page;
    if (bytes >= before + page)
        madvise((char *)start + before, (bytes - before) / page * page, MADV_DONTNEED);
}
