/* Wraps some functions through the linker's --wrap: to bound memory, to keep an input's paths
 * within the target's folder, and to show ASan where a growing array ends. */
#include "tests/fuzz/harness.h"

#include <string.h>

#ifdef LAMBERT_SANITIZE
#include <sanitizer/asan_interface.h>
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size), *__wrap_realloc(void *block, size_t size);

typedef void *reserver(arena *owner, void *array, size_t count, size_t size, lambert_error *error);
reserver __real_arena_reserve, __wrap_arena_reserve;

typedef lambert_status path_finder(arena *owner, const char *path, const char *name, char **result,
                                   lambert_error *error);
path_finder __real_path_resolve, __wrap_path_resolve;
/* NOLINTEND(bugprone-reserved-identifier) */

void *__wrap_malloc(size_t size) {
    return size > fuzz_block_limit ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return count * size > fuzz_block_limit ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size) {
    return size > fuzz_block_limit ? NULL : __real_realloc(block, size);
}

/* An array moves when it grows, and then has at most as many spare bytes as were asked for. */
void *__wrap_arena_reserve(arena *owner, void *array, size_t count, size_t size,
                           lambert_error *error) {
    char *reserved = __real_arena_reserve(owner, array, count, size, error);
#ifdef LAMBERT_SANITIZE
    size_t bytes = count * size;
    if (reserved && reserved == array) {
        __asan_unpoison_memory_region(reserved, bytes);
    } else if (reserved) {
        char *spare = reserved + bytes, *end = __asan_region_is_poisoned(spare, bytes + 1);
        if (end) /* the last block of a region has no red zone behind it */
            __asan_poison_memory_region(spare, (size_t)(end - spare));
    }
#endif
    return reserved;
}

/* Redirects any path that would leave the folder. Every path that a file names passes through
 * here. */
lambert_status __wrap_path_resolve(arena *owner, const char *path, const char *name, char **result,
                                   lambert_error *error) {
    bool leaves = name[0] == '/' || name[0] == '\\' || strstr(name, "..");
    return __real_path_resolve(owner, path, leaves ? "elsewhere" : name, result, error);
}
