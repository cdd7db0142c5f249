/* Arenas: host memory that is released all at once, so that a function may fail at any line. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* A zeroed arena is empty and ready. */
typedef struct arena {
    struct arena_block *last;
} arena;

/* Points `pointer` at `count` zeroed elements, and yields a status. */
#define ALLOCATE(arena, pointer, count, error)                                                     \
    (((pointer) = arena_allocate(arena, count, sizeof *(pointer), error)) ? LAMBERT_OK             \
                                                                          : LAMBERT_OUT_OF_MEMORY)

/* As ALLOCATE, without the zeros that one core would write: for large arrays that threads fill. */
#define ALLOCATE_UNSET(arena, pointer, count, error)                                               \
    (((pointer) = arena_allocate_unset(arena, count, sizeof *(pointer), error))                    \
         ? LAMBERT_OK                                                                              \
         : LAMBERT_OUT_OF_MEMORY)

/* Makes room for `count` elements in a growing array, which may move. Start from NULL. Elements
 * past the old count are not zeroed. On failure the pointer is NULL; the arena keeps the memory. */
#define RESERVE(arena, pointer, count, error)                                                      \
    (((pointer) = arena_reserve(arena, pointer, count, sizeof *(pointer), error))                  \
         ? LAMBERT_OK                                                                              \
         : LAMBERT_OUT_OF_MEMORY)

/* Appends a value, the last argument, to a growing array of `count` elements. Yields a status. */
#define APPEND(arena, pointer, count, error, ...)                                                  \
    (RESERVE(arena, pointer, (count) + 1, error) == LAMBERT_OK                                     \
         ? ((pointer)[(count)++] = (__VA_ARGS__), LAMBERT_OK)                                      \
         : LAMBERT_OUT_OF_MEMORY)

void *arena_allocate(arena *owner, size_t count, size_t size, lambert_error *error);
void *arena_allocate_unset(arena *owner, size_t count, size_t size, lambert_error *error);
void *arena_reserve(arena *owner, void *array, size_t count, size_t size, lambert_error *error);
void arena_release(arena *owner);

/* Returns to the system the whole pages within some bytes that will not be read again. */
void memory_discard(void *start, size_t bytes);

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t divide_up(size_t count, size_t divisor) {
    return (count + divisor - 1) / divisor;
}

#endif
