/* Makes a call of the library fail at each of its places in turn, and looks at what is left. */
#ifndef TESTS_FAULTS_SWEEP_H
#define TESTS_FAULTS_SWEEP_H

#include "base/digest.h"
#include "base/memory.h"
#include "tests/faults/folder.h"
#include "tests/faults/hooks/hooks.h"
#include "tests/test.h"

typedef struct trial trial;

typedef struct task {
    void (*prepare)(trial *t); /* with nothing failing; may be NULL */
    void (*act)(trial *t);     /* one ATTEMPT */
    const char *input;
    const char *outputs[2];
    bool may_stray; /* it gets round a fault by other reads from the device, so no replay fits */
} task;

/* One run of a task. Its handles are destroyed afterwards. */
struct trial {
    const task *task;
    lambert_device *device;
    lambert_listener listener;
    lambert_scene *scene;
    lambert_image *image;
    lambert_solution *solution;
    lambert_factors *factors;
    lambert_heat *heat;
    lambert_year *year;
    lambert_preview *preview;

    bool may_fail, was_struck;
    lambert_status status;
    lambert_error error;
    size_t warnings;
    digest result; /* of what the call has made */
};

/* The call in which something fails. True if it succeeds all the same. */
#define ATTEMPT(t, call) (attempt_begin(t), attempt_end(t, call))
void attempt_begin(trial *t);
bool attempt_end(trial *t, lambert_status status);

/* A handle starts as UNSET, and a call that fails must leave NULL in it. */
#define UNSET ((void *)&unset)
extern max_align_t unset;
#define ATTEMPT_TO_MAKE(t, handle, call) (ATTEMPT(t, call), check_made(t, handle))
bool check_made(trial *t, const void *handle);

/* For preparations, and for looking at a result. */
#define MUST(t, call) assert_done(t, call)
void assert_done(const trial *t, lambert_status status);

void load_input(trial *t);

/* Adds it to the result, and destroys it. */
void take_image(trial *t, lambert_image *image);

/* Whatever fails, the call either has the fault's status and a message, and has changed no output,
 * or it gives its usual result. Nothing leaks, and a second attempt gives that result. */
void sweep(lambert_device *device, const task *job, fault kind);

/* Both kinds of memory, and the listener; and both kinds of disk. */
void sweep_device(lambert_device *device, const task *job);
void sweep_disk(lambert_device *device, const task *job);

/* A group's state: the device. */
int open_device(void **state);

/* The group's last test, which closes the device. cmocka would let a failed tear-down pass. */
void the_driver_gets_everything_back(void **state);

#endif
