#include "sim/device/job.h"

#include "base/clock.h"
#include "sim/device/internal.h"
#include "sim/kernels/types.h"

#include <assert.h>
#include <string.h>

void job_begin_stage(job *j, const char *name) {
    assert(!j->stage);
    j->stage = name;
    j->started_s = now_s();
    j->compiled_before_s = j->device->compile_s;
    job_progress(j, 0);
    device_set_listener(j->device, &j->listener, name);
}

static void add_to_stage(lambert_stats *stats, const char *name, double seconds, uint64_t rays) {
    size_t i = 0;
    while (i < stats->stage_count && strcmp(stats->stages[i].name, name) != 0)
        i++;
    assert(i < LAMBERT_MAX_STAGES);
    stats->stage_count = max_size(stats->stage_count, i + 1);
    stats->stages[i].name = name;
    stats->stages[i].seconds += seconds;
    stats->stages[i].rays += rays;
}

/* Kernels are built when a stage first needs them. That time goes to a stage of its own. */
static lambert_status record_stage(job *j) {
    device_buffer *counters = device_ray_counters(j->device);
    uint32_t counts[RAY_COUNTERS * RAY_COUNTER_STRIDE];
    TRY(buffer_read(counters, 0, COUNT_OF(counts), counts, j->error));
    uint64_t rays = 0;
    for (size_t i = 0; i < COUNT_OF(counts); i += RAY_COUNTER_STRIDE)
        rays += counts[i];
    double compile_s = j->device->compile_s - j->compiled_before_s;
    add_to_stage(j->stats, "compile", compile_s, 0);
    j->stage_seconds = now_s() - j->started_s - compile_s;
    add_to_stage(j->stats, j->stage, j->stage_seconds, rays);
    job_progress(j, 1);
    return rays > 0 ? buffer_clear(counters, j->error) : LAMBERT_OK;
}

lambert_status job_end_stage(job *j, lambert_status status) {
    device_set_listener(j->device, NULL, NULL);
    if (status == LAMBERT_OK)
        status = record_stage(j);
    if (status == LAMBERT_CANCELLED) /* or the next stage would count this one's rays */
        (void)buffer_clear(device_ray_counters(j->device), &(lambert_error){0});
    workspace_release(&j->scratch);
    /* A driver reports a kernel's fault at some later call, so the stage is the better clue. */
    if (status == LAMBERT_DEVICE_FAILED) {
        lambert_error cause = *j->error;
        error_format(j->error, "stage \"%s\": %s", j->stage, cause.message);
    }
    j->stage = NULL;
    return status;
}

lambert_status job_run_kernel(const job *j, const char *kernel, size_t items,
                              const device_buffer *const *arguments, size_t count) {
    device_launch launch = {.kernel = kernel, .items = items};
    launch_append(&launch, arguments, count);
    return device_run(j->device, &launch, j->error);
}
