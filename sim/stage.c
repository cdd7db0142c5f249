#include "sim/stage.h"

#include <assert.h>
#include <string.h>

#include "base/clock.h"
#include "sim/solution.h"

stage stage_begin(lambert_solution *solution, const char *name) {
    report_progress(&solution->options.listener, name, 0);
    device_set_listener(solution->device, &solution->options.listener, NULL);
    return (stage){solution, name, now_s(), {.device = {.device = solution->device}}};
}

/* The entry of that name; a new one the first time. */
static lambert_stage *find_entry(lambert_stats *stats, const char *name) {
    size_t i = 0;
    while (i < stats->stage_count && strcmp(stats->stages[i].name, name) != 0)
        i++;
    assert(i < LAMBERT_MAX_STAGES);
    stats->stage_count = max_size(stats->stage_count, i + 1);
    stats->stages[i].name = name;
    return &stats->stages[i];
}

void stages_add(lambert_stats *total, const lambert_stats *more) {
    for (size_t i = 0; i < more->stage_count; i++) {
        lambert_stage *entry = find_entry(total, more->stages[i].name);
        entry->seconds += more->stages[i].seconds;
        entry->rays += more->stages[i].rays;
    }
}

static lambert_status record(const stage *step, lambert_error *error) {
    lambert_solution *solution = step->solution;
    uint ray_counts[RAY_COUNTERS * RAY_COUNTER_STRIDE];
    TRY(buffer_read(solution->ray_counts, 0, COUNT_OF(ray_counts), ray_counts, error));
    lambert_stage *entry = find_entry(&solution->stats, step->name);
    for (size_t i = 0; i < COUNT_OF(ray_counts); i += RAY_COUNTER_STRIDE)
        entry->rays += ray_counts[i];
    entry->seconds += now_s() - step->started_s;
    report_progress(&solution->options.listener, step->name, 1);
    return buffer_clear(solution->ray_counts, error);
}

lambert_status stage_end(stage *step, lambert_status status, lambert_error *error) {
    device_set_listener(step->solution->device, NULL, NULL);
    if (status == LAMBERT_OK)
        status = record(step, error);
    workspace_release(&step->scratch);
    /* A driver reports a kernel's fault at some later call, so the stage is the better clue. */
    if (status == LAMBERT_DEVICE_FAILED) {
        lambert_error cause = *error;
        error_format(error, "stage \"%s\": %s", step->name, cause.message);
    }
    return status;
}

lambert_status stages_run(lambert_solution *solution, const method_step *steps,
                          lambert_error *error) {
    for (; steps->run; steps++) {
        stage step = stage_begin(solution, steps->name);
        TRY(stage_end(&step, steps->run(solution, &step.scratch, error), error));
    }
    return LAMBERT_OK;
}
