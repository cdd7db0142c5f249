#include "bench/timing.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/sort.h"

/* ---- Jobs ---- */

void timed_job_release(timed_job *t) {
    lambert_image_destroy(&t->image);
    lambert_solution_destroy(&t->solution);
    free(t->readings);
    t->readings = NULL;
}

static lambert_status run_once(timed_job *t, lambert_device *device, const lambert_scene *scene,
                               lambert_error *error) {
    lambert_solve_options options = lambert_solve_defaults();
    options.lit_once = true;
    options.focus = t->task == TASK_MEASURE ? LAMBERT_FOCUS_SENSORS : LAMBERT_FOCUS_CAMERAS;
    TRY(lambert_solve(device, scene, &options, &t->solution, error));
    if (t->task == TASK_RENDER)
        TRY(lambert_render(t->solution, NULL, &t->image, error));
    if (t->task == TASK_MEASURE) {
        t->readings = calloc(lambert_scene_sensor_count(scene) + 1, sizeof *t->readings);
        if (!t->readings)
            return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory");
        TRY(lambert_measure(t->solution, t->readings, error));
    }
    t->stats = lambert_solution_stats(t->solution);
    return LAMBERT_OK;
}

/* Runs repeat exactly, so each has the same stages. */
lambert_status timed_job_run(timed_job *t, lambert_device *device, const lambert_scene *scene,
                             lambert_error *error) {
    double whole_s[MAX_RUNS], stage_s[LAMBERT_MAX_STAGES][MAX_RUNS];
    for (size_t run = 0; run < t->runs; run++) {
        timed_job_release(t);
        double started_s = now_s();
        TRY(run_once(t, device, scene, error));
        whole_s[run] = now_s() - started_s - stage_seconds(&t->stats, "compile");
        for (size_t i = 0; i < t->stats.stage_count; i++)
            stage_s[i][run] = t->stats.stages[i].seconds;
    }
    t->seconds = median_of(whole_s, t->runs);
    for (size_t i = 0; i < t->stats.stage_count; i++)
        t->stats.stages[i].seconds = median_of(stage_s[i], t->runs);
    return LAMBERT_OK;
}

double stage_seconds(const lambert_stats *stats, const char *name) {
    for (size_t i = 0; i < stats->stage_count; i++)
        if (strcmp(stats->stages[i].name, name) == 0)
            return stats->stages[i].seconds;
    return 0;
}

void report_stages(report *r, const lambert_stats *stats) {
    for (const lambert_stage *s = stats->stages; s < stats->stages + stats->stage_count; s++) {
        char key[sizeof r->figures->key];
        (void)snprintf(key, sizeof key, "stage_%s_s", s->name);
        if (strcmp(s->name, "compile") != 0)
            report_add(r, key, s->seconds, "");
    }
}

double peak_resident_bytes(void) {
    struct rusage usage = {0};
    (void)getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    return (double)usage.ru_maxrss;
#else
    return 1024.0 * (double)usage.ru_maxrss;
#endif
}

/* ---- Kernels ---- */

/* A batch is long enough that the one wait at its end is negligible. */
#define BATCH_SECONDS 0.03

static lambert_status read_timers(lambert_device *device, const timed_work *w,
                                  double seconds[MAX_KERNELS], lambert_error *error) {
    for (size_t k = 0; k < MAX_KERNELS && w->kernels[k]; k++)
        TRY(device_kernel_seconds(device, w->kernels[k], &seconds[k], error));
    return LAMBERT_OK;
}

static lambert_status time_batch(lambert_device *device, timed_work *w, size_t round,
                                 lambert_error *error) {
    double before[MAX_KERNELS] = {0}, after[MAX_KERNELS] = {0};
    TRY(device_finish(device, error));
    TRY(read_timers(device, w, before, error));
    double start = now_s();
    for (size_t i = 0; i < w->batch; i++)
        TRY(w->run(w->work, error));
    TRY(device_finish(device, error));
    w->wall_s[round] = (now_s() - start) / (double)w->batch;
    TRY(read_timers(device, w, after, error));
    for (size_t k = 0; k < MAX_KERNELS; k++)
        w->kernel_s[k][round] = (after[k] - before[k]) / (double)w->batch;
    return LAMBERT_OK;
}

/* The first run may compile, so it says nothing about the size of a batch. */
static lambert_status warm_up(lambert_device *device, timed_work *w, lambert_error *error) {
    TRY(w->run(w->work, error));
    for (w->batch = 1;; w->batch *= 2) {
        TRY(time_batch(device, w, 0, error));
        if (w->wall_s[0] * (double)w->batch >= BATCH_SECONDS)
            return LAMBERT_OK;
    }
}

lambert_status time_interleaved(lambert_device *device, timed_work *works, size_t count,
                                lambert_error *error) {
    for (size_t i = 0; i < count; i++)
        TRY(warm_up(device, &works[i], error));
    for (size_t round = 0; round < TIMING_ROUNDS; round++)
        for (size_t i = 0; i < count; i++)
            TRY(time_batch(device, &works[i], round, error));
    for (size_t i = 0; i < count; i++) {
        sort_doubles(works[i].wall_s, TIMING_ROUNDS);
        for (size_t k = 0; k < MAX_KERNELS; k++)
            sort_doubles(works[i].kernel_s[k], TIMING_ROUNDS);
    }
    return LAMBERT_OK;
}

lambert_status run_single_launch(void *work, lambert_error *error) {
    const single_launch *single = work;
    return device_run(single->device, &single->launch, error);
}
