/* Crash isolation: runs work that may crash, hang or exhaust memory in a forked subprocess with a
 * watchdog. The child prints nothing, runs none of the program's signal or exit handlers, keeps
 * none of its files, and ends when its parent does. */
#ifndef BASE_CHILD_H
#define BASE_CHILD_H

#include "base/memory.h"

/* Either end of the pipe from the child to its parent. */
typedef struct child_channel child_channel;

typedef struct child_job {
    const char *name; /* starts the messages about this work */

    /* In each round, `work` runs in the child. Then `transfer` serialises the result: it runs in
     * both processes, and makes the same calls to child_transfer in each. Nothing else that the
     * child changes reaches the parent. */
    lambert_status (*work)(void *data, lambert_error *error);
    lambert_status (*transfer)(child_channel *channel, void *data);
    void *data;
    size_t round_count;

    double max_cpu_s;
    double max_idle_s; /* without using the CPU, as in a deadlock */
    size_t max_bytes;  /* of memory, beyond the parent's */
} child_job;

/* Runs the work, which the listener may cancel. A crash or an exceeded limit is bad input. */
lambert_status child_run(const child_job *job, const lambert_listener *listener,
                         lambert_error *error);

/* Transfers bytes from the child to the parent. The parent must accept any values, since the
 * child's memory may be corrupt. */
lambert_status child_transfer(child_channel *channel, void *bytes, size_t size);

/* Transfers `count` elements, unless the pointer is NULL in the child. The parent's pointer then
 * points into `owner`, with a zeroed element after the last. */
#define TRANSFER_ARRAY(channel, owner, pointer, count)                                             \
    child_transfer_array(channel, owner, &(pointer), count, sizeof *(pointer))

lambert_status child_transfer_array(child_channel *channel, arena *owner, void *pointer,
                                    size_t count, size_t size);
lambert_status child_transfer_text(child_channel *channel, arena *owner, const char **text);

#endif
