/* Timing by medians: of whole jobs with their stages, and of rival kernels in turns. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "base/sort.h"
#include "bench/report.h"
#include "sim/device/device.h"

/* Sorts the values. Of two middle ones the lower counts, since a first run is the slowest. */
static inline double median_of(double *values, size_t count) {
    sort_doubles(values, count);
    return values[(count - 1) / 2];
}

/* ---- Jobs ---- */

enum { MAX_RUNS = 99 };

/* TASK_SOLVE solves as for a picture, but renders none. */
typedef enum task { TASK_SOLVE, TASK_RENDER, TASK_MEASURE } task;

/* A job that runs several times from the loaded scene. Set `task` and `runs`; release it on failure
 * too. */
typedef struct timed_job {
    task task;
    size_t runs;

    /* Results of the last run; the stages' seconds are medians */
    lambert_stats stats;
    lambert_solution *solution;
    lambert_image *image;
    lambert_reading *readings;

    double seconds; /* the median of a whole run, without compiling */
} timed_job;

lambert_status timed_job_run(timed_job *t, lambert_device *device, const lambert_scene *scene,
                             lambert_error *error);
void timed_job_release(timed_job *t);

/* 0 if there was no such stage. */
double stage_seconds(const lambert_stats *stats, const char *name);

/* Adds the time of each stage but compiling. */
void report_stages(report *r, const lambert_stats *stats);

/* The most memory that this process has had resident. */
double peak_resident_bytes(void);

/* ---- Kernels ---- */

enum { TIMING_ROUNDS = 9, MAX_KERNELS = 2 };

typedef struct timed_work {
    lambert_status (*run)(void *work, lambert_error *error); /* does the work once, or queues it */
    void *work;
    const char *kernels[MAX_KERNELS]; /* whose device time is wanted */

    size_t batch; /* runs in a round, before waiting for the device */
    /* Seconds for one run, by round; sorted at the end */
    double wall_s[TIMING_ROUNDS], kernel_s[MAX_KERNELS][TIMING_ROUNDS];
} timed_work;

/* Warms up, then times a batch of each work in every round, so that a busy machine slows all
 * alike. */
lambert_status time_interleaved(lambert_device *device, timed_work *works, size_t count,
                                lambert_error *error);

static inline double median(const double sorted[TIMING_ROUNDS]) {
    return sorted[TIMING_ROUNDS / 2];
}

typedef struct single_launch {
    lambert_device *device;
    device_launch launch;
} single_launch;

lambert_status run_single_launch(void *work, lambert_error *error);

#endif
