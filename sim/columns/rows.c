#include "sim/columns/rows.h"

#include "base/sort.h"

extern const device_source column_kernels;

lambert_status prepare_column_kernels(const job *j, const world *w) {
    return device_prepare(j->device, &column_kernels, w->geometry->features | w->lights->features,
                          j->error);
}

/* The rows of one space follow each other, so that the light which they read stays in a cache. */
lambert_status row_targets_create(job *j, const world *w, const sky_patches *sky, workspace *memory,
                                  row_targets *to) {
    uint count = w->transport->patch_count, *patch_rows;
    keyed *order;
    *to = (row_targets){.world = w};
    TRY(ALLOCATE_UNSET(&j->scratch.host, order, count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, patch_rows, count, j->error));
    TRY(ALLOCATE_UNSET(&memory->host, to->row_patches, count, j->error));
    for (uint i = 0; i < count; i++)
        order[i] = (keyed){w->transport->host_patches[i].space, i};
    TRY(sort_keyed(order, count, j->error));
    for (uint row = 0; row < count; row++) {
        to->row_patches[row] = order[row].value;
        patch_rows[order[row].value] = row;
    }
    TRY(prepare_column_kernels(j, w));
    if (sky)
        TRY(BUFFER_CREATE(&memory->device, &to->sky, sky_patches, 1, sky, j->error));
    return BUFFER_CREATE(&memory->device, &to->patch_rows, uint, count, patch_rows, j->error);
}

/* `order` has each row's owner, or is NULL if those are in order. */
static lambert_status list_segments(const job *j, arena *scratch, device_pool *pool,
                                    const uint *order, const uint *segments, matrix_rows *rows) {
    uint *starts, *owners;
    TRY(ALLOCATE(scratch, starts, rows->count + 1, j->error));
    for (size_t i = 0; i < rows->count; i++)
        starts[i + 1] = starts[i] + segments[order ? order[i] : i];
    TRY(ALLOCATE_UNSET(scratch, owners, starts[rows->count], j->error));
    for (uint i = 0; i < rows->count; i++)
        for (uint k = starts[i]; k < starts[i + 1]; k++)
            owners[k] = order ? order[i] : i;
    TRY(BUFFER_CREATE(pool, &rows->starts, uint, rows->count + 1, starts, j->error));
    return BUFFER_CREATE(pool, &rows->owners, uint, starts[rows->count], owners, j->error);
}

lambert_status rows_create(job *j, const row_targets *to, device_pool *pool,
                           const receiver *receivers, const uint *segments, size_t count,
                           matrix_rows *rows) {
    *rows = (matrix_rows){count, .multiplied = UINT32_MAX};
    arena scratch = {0};
    lambert_status status =
        list_segments(j, &scratch, pool, receivers ? NULL : to->row_patches, segments, rows);
    arena_release(&scratch);
    TRY(status);
    size_t all = rows->owners->count;
    TRY(BUFFER_CREATE(pool, &rows->entries, row_entry, (all * SEGMENT_RAYS), NULL, j->error));
    TRY(BUFFER_CREATE(pool, &rows->sizes, segment_sizes, all, NULL, j->error));
    if (!receivers)
        return LAMBERT_OK;
    TRY(BUFFER_CREATE(pool, &rows->backs, estimate, all, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &rows->points, receiver, count, receivers, j->error));
    return find_behind(j, to->world, &(receiver_set){count, .points = rows->points}, pool,
                       &rows->behind);
}

lambert_status block_create(const job *j, device_pool *pool, const matrix_rows *rows,
                            device_buffer **block) {
    return BUFFER_CREATE(pool, block, float, (rows->count * BLOCK_FLOATS), NULL, j->error);
}

/* ---- Tracing ---- */

static gather_plan plan_patches(const world *w) {
    gather_plan plan =
        plan_rays(w, GATHER_SKY | GATHER_REFLECTED, SEGMENT_RAYS / CELL_POINTS, STREAM_PATCH_ROWS);
    plan.near.hits = 0;
    return plan;
}

/* Sweeps cannot count bounces, so under a limit on them the receivers trace whole paths. */
static gather_plan plan_receivers(const world *w) {
    gather_plan plan = plan_rays(w, GATHER_SKY | GATHER_REFLECTED, SEGMENT_RAYS, STREAM_SENSORS);
    plan.near = sensor_near_field(w);
    if (w->scene->solver.bounces != BOUNCES_UNLIMITED) {
        plan.flags |= GATHER_PAST_FINE;
        plan.path_bounces = (uint)w->scene->solver.bounces;
    }
    return plan;
}

lambert_status rows_trace(const job *j, const row_targets *to, const device_buffer *first_portals,
                          uint pass, const matrix_rows *rows) {
    const world *w = to->world;
    gather_plan plan = rows->points ? plan_receivers(w) : plan_patches(w);
    plan.seed += pass / REPLICAS;
    receiver_set set = {rows->count,
                        rows->points,
                        {0, 1},
                        .estimates = rows->backs,
                        .mean_factor = rows->points ? 1 : CELL_POINTS};
    device_launch launch = launch_over(w, "trace_rows", &set, rows->behind, plan);
    launch.items = rows->owners->count;
    LAUNCH_ARGS(&launch, first_portals, OPTIONAL(sky_patches, to->sky), to->patch_rows,
                rows->starts, rows->owners, VALUE(uint, pass % REPLICAS), rows->entries,
                rows->sizes);
    TRY(run_on_ranks(&launch, rows->sizes, j->error));
    if (rows->backs)
        TRY(all_gather_output(&launch, rows->backs, 1, NULL, j->error));
    return all_gather_output(&launch, rows->entries, SEGMENT_RAYS, NULL, j->error);
}

lambert_status rows_find_backs(job *j, const matrix_rows *rows, double *fractions) {
    estimate *found;
    uint *starts;
    TRY(ALLOCATE_UNSET(&j->scratch.host, found, rows->backs->count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, starts, rows->count + 1, j->error));
    TRY(buffer_read(rows->backs, 0, rows->backs->count, found, j->error));
    TRY(buffer_read(rows->starts, 0, rows->count + 1, starts, j->error));
    for (size_t i = 0; i < rows->count; i++)
        for (size_t k = starts[i]; k < starts[i + 1]; k++)
            fractions[i] += (double)found[k].back_fraction / (starts[i + 1] - starts[i]);
    return LAMBERT_OK;
}

/* ---- Products ---- */

/* The buffers and values of ROW_ARGS. */
#define ROWS(rows) (rows)->entries, (rows)->sizes, (rows)->starts, VALUE(uint, (uint)(rows)->count)

lambert_status rows_sum_sky(const job *j, const matrix_rows *rows, index_range sky, uint channels,
                            const device_buffer *block) {
    return RUN_KERNEL(j, "sum_sky_entries", rows->count, ROWS(rows), VALUE(index_range, sky),
                      VALUE(uint, channels), block);
}

lambert_status rows_multiply(const job *j, const matrix_rows *rows, const device_buffer *from,
                             const device_buffer *source, sweep_weights weights,
                             const device_buffer *to) {
    size_t items = rows->count * (device_is_gpu(j->device) ? GPU_ITEMS_PER_ROW : 1);
    return RUN_KERNEL(j, "sweep_columns", items, from, to, source, ROWS(rows),
                      VALUE(uint, rows->multiplied), VALUE(sweep_weights, weights));
}
