/* Crash isolation: libraries that a damaged file can make abort, loop or overwrite memory run in
 * the program lambert-import. This file holds both ends of the connection to that child process.
 * The child prints nothing, keeps none of its parent's files, and ends when its parent does. */
#ifndef BASE_CHILD_H
#define BASE_CHILD_H

#include "base/text.h"

#define CHILD_PROGRAM "lambert-import"

/* ---- The parent, which must accept any bytes, since the child's memory may be corrupt ---- */

/* Set the first four members, and zero the rest. The first request starts the process. */
typedef struct child_process {
    const char *job;                  /* the child's argument */
    const char *name;                 /* starts the messages about the job */
    const lambert_listener *listener; /* may cancel; may be NULL */
    lambert_error *error;

    bool is_started;
    int id, socket; /* the id is 0 once the process is known to have ended */
    int wait_status;
    double next_cancel_check_s;
    size_t max_bytes, bytes_left; /* of the current request */
} child_process;

typedef struct child_limits {
    double cpu_s, bytes;
} child_limits;

/* Sends a request, and yields the status of the reply. A crash or an exceeded limit is bad input,
 * here and in the functions that then receive the reply's content. */
lambert_status child_request(child_process *child, const void *bytes, size_t size,
                             child_limits limits);

/* The two halves of child_request, so that several children can work at once. */
lambert_status child_post(child_process *child, const void *bytes, size_t size,
                          child_limits limits);
lambert_status child_await(child_process *child);

lambert_status child_receive(child_process *child, void *bytes, size_t size);

/* Points `pointer` at `count` received elements in `owner`, with a zeroed one after the last. */
#define RECEIVE_ARRAY(child, owner, pointer, count)                                                \
    child_receive_array(child, owner, &(pointer), count, sizeof *(pointer))

lambert_status child_receive_array(child_process *child, arena *owner, void *pointer, size_t count,
                                   size_t size);

/* Receives a text into `owner`. An empty one becomes NULL. */
lambert_status child_receive_text(child_process *child, arena *owner, const char **text);

#define FAIL_GARBLED(child)                                                                        \
    FAIL((child)->error, LAMBERT_BAD_INPUT, "%s gave a garbled result", (child)->name)

/* Ends the process, if it was started. */
void child_stop(child_process *child);

/* ---- The child ---- */

/* Answers a request with child_send. Once it has sent anything, only memory may fail it. */
typedef lambert_status child_handler(buffer request, arena *memory, lambert_error *error);

/* Answers requests until the parent has no more. `version` is the child's second argument. */
_Noreturn void child_serve(const char *version, child_handler *handle);

void child_send(const void *bytes, size_t size);
void child_send_text(const char *text); /* NULL counts as empty */

#endif
