#include "render/rows.h"

#include "render/placement.h"

static lambert_status record_run(job *j, const world *w, render_pass *pass, row_run *run) {
    size_t batches = (size_t)run->records.count * run->batches;
    TRY(BUFFER_CREATE(&pass->pool, &run->entries, row_entry, batches * BATCH_ENTRIES, NULL,
                      j->error));
    shading shown = pass_shading(w, pass);
    gather_plan plan = plan_for_records(shown.bounce);
    plan.flags |= shown.direct ? GATHER_SKY : 0; /* a later frame may have one */
    device_launch launch = world_launch(w, "record_rows", batches, plan_cost(w, &plan));
    LAUNCH_ARGS(&launch, pass->bounce.device_records, VALUE(row_range, run->records),
                VALUE(uint, run->batches), VALUE(gather_plan, plan), run->entries);
    TRY(run_rank_part(j->device, &launch, j->error));
    return all_gather_output(&launch, run->entries, BATCH_ENTRIES, NULL, j->error);
}

lambert_status rows_record(job *j, const world *w, render_pass *pass, kept_rows *rows) {
    irradiance_cache *f = &pass->bounce;
    size_t most_batches =
        device_memory_use(j->device).max_buffer_bytes / (BATCH_ENTRIES * sizeof(row_entry));
    *rows = (kept_rows){0};
    for (uint first = 0, end = 0; first < f->count; first = end) {
        uint batches = f->records[first].batches;
        while (end < f->count && f->records[end].batches == batches &&
               (size_t)(end - first + 1) * batches <= most_batches)
            end++;
        TRY(RESERVE(&f->memory, rows->runs, rows->run_count + 1, j->error));
        row_run *run = &rows->runs[rows->run_count++];
        *run = (row_run){.records = {first, end - first}, .batches = batches};
        TRY(record_run(j, w, pass, run));
    }
    return LAMBERT_OK;
}

lambert_status rows_replay(const job *j, const world *w, const render_pass *pass,
                           const kept_rows *rows) {
    for (const row_run *run = rows->runs; run < rows->runs + rows->run_count; run++)
        TRY(RUN_KERNEL(j, "replay_rows", run->records.count, w->lights->setup,
                       w->radiosity->illuminance, radiosity_earlier(w->radiosity),
                       w->radiosity->direct, run->entries, VALUE(row_range, run->records),
                       VALUE(uint, run->batches), pass->bounce.device_records));
    return LAMBERT_OK;
}
