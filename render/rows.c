#include "render/rows.h"

#include "render/placement.h"
#include "sim/receivers/gather.h"

static lambert_status record_run(shoot *s, row_run *run, lambert_error *error) {
    const lambert_solution *solution = s->studio.solution;
    size_t batches = (size_t)run->records.count * run->batches;
    TRY(BUFFER_CREATE(&s->studio.memory.device, &run->entries, row_entry, batches * BATCH_ENTRIES,
                      NULL, error));
    gather_plan plan = plan_for_probes(s->shading.bounce);
    plan.flags |= s->shading.direct ? GATHER_SKY : 0; /* a later frame may have one */
    device_launch launch = {
        .kernel = "record_rows", .items = batches, .rays_per_item = plan_cost(solution, &plan)};
    launch_world(&launch, solution);
    LAUNCH_ARGS(&launch, s->bounce.device_probes, VALUE(row_range, run->records),
                VALUE(uint, run->batches), VALUE(gather_plan, plan), run->entries);
    TRY(run_rank_part(solution->device, &launch, error));
    return all_gather_output(&launch, run->entries, BATCH_ENTRIES, NULL, error);
}

static lambert_status record(kept_rows *rows, shoot *s, lambert_error *error) {
    const irradiance_cache *f = &s->bounce;
    size_t most_batches = device_memory_use(s->studio.solution->device).max_buffer_bytes /
                          (BATCH_ENTRIES * sizeof(row_entry));
    *rows = (kept_rows){0};
    for (uint first = 0, end = 0; first < f->count; first = end) {
        uint batches = f->records[first].batches;
        while (end < f->count && f->records[end].batches == batches &&
               (size_t)(end - first + 1) * batches <= most_batches)
            end++;
        TRY(RESERVE(&s->studio.memory.host, rows->runs, rows->run_count + 1, error));
        row_run *run = &rows->runs[rows->run_count++];
        *run = (row_run){.records = {first, end - first}, .batches = batches};
        TRY(record_run(s, run, error));
    }
    return LAMBERT_OK;
}

lambert_status rows_record(kept_rows *rows, shoot *s, lambert_error *error) {
    stage step = stage_begin(s->studio.solution, "probes");
    return stage_end(&step, record(rows, s, error), error);
}

static lambert_status replay(const kept_rows *rows, const shoot *s, const device_buffer *direct,
                             lambert_error *error) {
    const lambert_solution *solution = s->studio.solution;
    for (const row_run *run = rows->runs; run < rows->runs + rows->run_count; run++) {
        device_launch launch = {
            .kernel = "replay_rows", .items = run->records.count, .rays_per_item = run->batches};
        LAUNCH_ARGS(&launch, solution->setup, solution->illuminance, solution->earlier, direct,
                    run->entries, VALUE(row_range, run->records), VALUE(uint, run->batches),
                    s->bounce.device_probes);
        TRY(device_run(solution->device, &launch, error));
    }
    return LAMBERT_OK;
}

lambert_status rows_replay(const kept_rows *rows, const shoot *s, const device_buffer *direct,
                           lambert_error *error) {
    stage step = stage_begin(s->studio.solution, "probes");
    return stage_end(&step, replay(rows, s, direct, error), error);
}
