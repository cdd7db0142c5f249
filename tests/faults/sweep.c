#include "tests/faults/sweep.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "sim/device/internal.h"

/* One run in so many makes a second attempt, which needs real kernels. */
enum { RETRY_STRIDE = 64, FIRST_RETRY = 8 };

max_align_t unset;

#define expect(t, condition) ((condition) ? (void)0 : fail_trial(t, #condition))

static void fail_trial(const trial *t, const char *expectation) {
    fault_print_stack();
    fail_msg("%s, fault %d: expected %s; status %d: %s", t->task->input, fault_kind(), expectation,
             t->status, t->error.message);
}

/* ---- For tasks ---- */

void attempt_begin(trial *t) {
    t->error.message[0] = '\0';
    if (t->may_fail)
        fault_arm();
}

bool attempt_end(trial *t, lambert_status status) {
    t->was_struck = fault_disarm() && t->may_fail;
    t->status = status;
    return status == LAMBERT_OK;
}

bool check_made(trial *t, const void *handle) {
    expect(t, handle != UNSET && (handle != NULL) == (t->status == LAMBERT_OK));
    return t->status == LAMBERT_OK;
}

void assert_done(const trial *t, lambert_status status) {
    expect(t, status == LAMBERT_OK);
}

void load_input(trial *t) {
    MUST(t, lambert_scene_load(t->task->input, NULL, &t->scene, &t->error));
}

void take_image(trial *t, lambert_image *image) {
    size_t width, height;
    const float *pixels = lambert_image_pixels(image, &width, &height);
    digest_add(&t->result, pixels, 3 * width * height * sizeof *pixels);
    lambert_image_destroy(&image);
}

/* ---- One run ---- */

static void count_warning(void *user, const char *message) {
    (void)message;
    ((trial *)user)->warnings++;
}

static bool is_cancelled(void *user) {
    (void)user;
    return fault_inject(FAULT_CANCEL, CALLER);
}

#define FOR_OUTPUTS(path, job)                                                                     \
    for (const char *const *path = (job)->outputs;                                                 \
         path < (job)->outputs + COUNT_OF((job)->outputs) && *path; path++)

static void act(trial *t, bool may_fail) {
    t->may_fail = may_fail;
    t->result = (digest){0};
    t->warnings = 0;
    t->task->act(t);
    FOR_OUTPUTS(path, t->task) {
        expect(t, is_old(*path) == (t->status != LAMBERT_OK));
        mapped_file file;
        lambert_error error;
        assert_ok(file_map(*path, &file, &error));
        digest_add(&t->result, file.bytes, file.size);
        file_unmap(&file);
    }
}

static void begin(trial *t, lambert_device *device, const task *job, replay_mode replay) {
    *t = (trial){.task = job, .device = device, .listener = {.warning = count_warning, .user = t}};
    t->listener.cancelled = fault_kind() == FAULT_CANCEL ? is_cancelled : NULL;
    FOR_OUTPUTS(path, job) {
        put_old(*path);
    }
    replay_start(replay);
    if (job->prepare)
        job->prepare(t);
}

static void end(trial *t) {
    lambert_preview_destroy(&t->preview);
    lambert_heat_destroy(&t->heat);
    lambert_year_destroy(&t->year);
    lambert_factors_destroy(&t->factors);
    lambert_solution_destroy(&t->solution);
    lambert_image_destroy(&t->image);
    lambert_scene_destroy(&t->scene);
    replay_start(REPLAY_OFF);
}

static bool has_status_of(const trial *t, fault kind) {
    const char *message = t->error.message;
    switch (kind) {
    case FAULT_CANCEL:
        return t->status == LAMBERT_CANCELLED && strstr(message, "cancelled");
    case FAULT_FULL_DISK:
    case FAULT_FULL_NFS:
        FOR_OUTPUTS(path, t->task) {
            if (strstr(message, *path) && strstr(message, "No space"))
                return t->status == LAMBERT_WRITE_FAILED;
        }
        return false;
    case FAULT_DEVICE_RESOURCES: /* which may also stand for a kernel's fault */
        return (t->status == LAMBERT_OUT_OF_MEMORY || t->status == LAMBERT_DEVICE_FAILED) &&
               strstr(message, "CL_OUT_OF_RESOURCES");
    default:
        return t->status == LAMBERT_OUT_OF_MEMORY && strstr(message, "memory");
    }
}

static bool is_usual(const trial *t, const trial *usual) {
    return t->status == LAMBERT_OK && t->result.low == usual->result.low &&
           t->result.high == usual->result.high;
}

/* False if no call was left to fail. */
static bool run_failing(const trial *usual, bool retries) {
    size_t blocks = host_blocks(), descriptors = open_descriptors();
    long buffers = live_driver_objects().buffers;
    trial t;
    begin(&t, usual->device, usual->task,
          retries || usual->task->may_stray ? REPLAY_OFF : REPLAY_PLAY);
    act(&t, true);
    bool was_struck = t.was_struck;
    if (t.status != LAMBERT_OK) {
        expect(&t, was_struck && has_status_of(&t, fault_kind()));
    } else {
        expect(&t, is_usual(&t, usual));
        expect(&t, !was_struck || fault_kind() != FAULT_CANCEL);
    }
    if (t.status != LAMBERT_OK && retries) {
        act(&t, false);
        expect(&t, is_usual(&t, usual));
    }
    end(&t);
    expect(&t, host_blocks() == blocks);
    expect(&t, open_descriptors() == descriptors);
    expect(&t, live_driver_objects().buffers == buffers);
    expect(&t, remove_temporaries() == 0);
    return was_struck;
}

/* ---- All runs ---- */

void sweep(lambert_device *device, const task *job, fault kind) {
    hooks_begin();
    remove_temporaries();
    /* The second time, a file is half written. */
    fault_plan(kind, kind == FAULT_FULL_DISK || kind == FAULT_FULL_NFS ? 2 : 1);
    /* A run that builds a program also reads its self-test, so it cannot serve as the recording. */
    trial usual;
    const device_program *newest;
    do {
        newest = device ? device->last_program : NULL;
        begin(&usual, device, job, REPLAY_RECORD);
        act(&usual, false);
        end(&usual);
        MUST(&usual, usual.status);
    } while (device && device->last_program != newest);
    size_t runs = 0;
    while (run_failing(&usual, kind == FAULT_DEVICE_COPY || runs % RETRY_STRIDE == FIRST_RETRY))
        runs++;
    expect(&usual, runs > 0);
}

void sweep_device(lambert_device *device, const task *job) {
    sweep(device, job, FAULT_HOST_MEMORY);
    sweep(device, job, FAULT_DEVICE_MEMORY);
    sweep(device, job, FAULT_CANCEL);
}

void sweep_disk(lambert_device *device, const task *job) {
    sweep(device, job, FAULT_FULL_DISK);
    sweep(device, job, FAULT_FULL_NFS);
}

int open_device(void **state) {
    lambert_error error;
    hooks_begin();
    assert_ok(lambert_device_open(getenv("LAMBERT_TEST_DEVICE"), (lambert_device **)state, &error));
    return 0;
}

void the_driver_gets_everything_back(void **state) {
    lambert_device_destroy((lambert_device **)state);
    driver_objects left = live_driver_objects();
    assert_int_equal(left.buffers, 0);
    assert_int_equal(left.others, 0);
    assert_int_equal(left.async_transfers, 0);
}
