/* Fails allocations, and tracks lambert's live blocks to find leaks. */
#include "tests/faults/hooks/hooks.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_BLOCKS = 1 << 14 };

/* Only the watched thread adds blocks, and only it frees them. */
static _Thread_local struct {
    void **blocks;
    size_t count;
} live;

size_t host_blocks(void) {
    return live.count;
}

static void *track(void *block, const void *caller) {
    static void *storage[MAX_BLOCKS];
    if (!block || !is_our_call(caller))
        return block;
    if (live.count == MAX_BLOCKS)
        abort();
    live.blocks = storage;
    live.blocks[live.count++] = block;
    return block;
}

static void untrack(const void *block) {
    for (size_t i = live.count; block && i-- > 0;)
        if (live.blocks[i] == block) {
            live.blocks[i] = live.blocks[--live.count];
            return;
        }
}

static bool is_out_of_memory(const void *caller) {
    if (!fault_inject(FAULT_HOST_MEMORY, caller))
        return false;
    errno = ENOMEM;
    return true;
}

/* dlsym frees the message of an earlier failure, so malloc() looks up free() before any. */
static void (*real_free)(void *);

static void find_free(void) {
    if (!real_free)
        find_next("free", &real_free);
}

void *malloc(size_t size) {
    FIND_REAL(malloc);
    find_free();
    return is_out_of_memory(CALLER) ? NULL : track(real(size), CALLER);
}

void *calloc(size_t nmemb, size_t size) {
    FIND_REAL(calloc);
    return is_out_of_memory(CALLER) ? NULL : track(real(nmemb, size), CALLER);
}

void *realloc(void *ptr, size_t size) {
    FIND_REAL(realloc);
    if (is_out_of_memory(CALLER))
        return NULL;
    untrack(ptr);
    return track(real(ptr, size), CALLER);
}

void free(void *ptr) {
    find_free();
    untrack(ptr);
    real_free(ptr);
}

/* LeakSanitizer excuses the loader's blocks by their direct caller, which these hooks hide. */
// NOLINTBEGIN(bugprone-reserved-identifier)
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
    return "leak:ld-linux";
}
// NOLINTEND(bugprone-reserved-identifier)
