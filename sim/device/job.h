/* A job is the context of one call of the library: where the work runs, who hears of it, and where
 * its statistics and its error go. It works in stages, which `--stats` lists by name. */
#ifndef SIM_DEVICE_JOB_H
#define SIM_DEVICE_JOB_H

#include "sim/device/ranks.h"

typedef struct job {
    lambert_device *device;
    lambert_listener listener;
    lambert_stats *stats;
    lambert_error *error;

    /* The stage that is running */
    const char *stage;
    double started_s, compiled_before_s;
    workspace scratch; /* released when the stage ends */

    double stage_seconds; /* that the last stage took, without compiling */
} job;

/* Between stages a job owns nothing, so it needs no release. */
static inline job job_on(lambert_device *device, lambert_listener listener, lambert_stats *stats,
                         lambert_error *error) {
    return (job){device, listener, stats, error, .scratch = workspace_on(device)};
}

/* Evaluates `work`, which yields a status, as a stage: with progress, cancellation and scratch
 * memory. Success waits for the device, and records the time and rays. Stages do not nest. */
#define STAGE(j, name, work) (job_begin_stage(j, name), job_end_stage(j, work))

void job_begin_stage(job *j, const char *name);
lambert_status job_end_stage(job *j, lambert_status status);

/* Tells the listener which fraction of the running stage is done. */
static inline void job_progress(const job *j, double fraction) {
    report_progress(&j->listener, j->stage, fraction);
}

/* Queues a kernel that casts no rays, with these arguments. */
#define RUN_KERNEL(j, kernel, items, ...)                                                          \
    job_run_kernel(j, kernel, items, ARGUMENT_LIST(__VA_ARGS__))
lambert_status job_run_kernel(const job *j, const char *kernel, size_t items,
                              const device_buffer *const *arguments, size_t count);

#endif
