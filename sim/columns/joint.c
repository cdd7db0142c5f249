#include "sim/columns/joint.h"

/* A patch's segments. A mesh of the quality's usual size has the usual number. */
enum { MIN_JOINT_SEGMENTS = 4, USUAL_JOINT_SEGMENTS = 8, MAX_JOINT_SEGMENTS = 32 };

/* Light that takes longer is left to the accelerated solver of a single lighting. */
enum { MAX_BOUNCES = 256 };

static bool has_room(const job *j, size_t patches, uint segments) {
    device_memory memory = device_memory_use(j->device);
    size_t entry_bytes = patches * segments * sizeof(row_entry[SEGMENT_RAYS]);
    return entry_bytes <= memory.max_buffer_bytes &&
           entry_bytes + 3 * patches * sizeof(float[BLOCK_FLOATS]) <= memory.free_bytes / 2;
}

static lambert_status copy_column(const job *j, const joint_solver *s, const char *kernel,
                                  const device_buffer *lux, uint column,
                                  const device_buffer *block) {
    size_t count = s->block.rows.count;
    return RUN_KERNEL(j, kernel, count, lux, s->targets.patch_rows, VALUE(uint, (uint)count),
                      VALUE(uint, column), VALUE(uint, s->block.channels), block);
}

/* The schedule must not depend on the lightings, so it comes from an even light: the patches'
 * reflectances will do. A lamp's light has further to go, and gets twice the sweeps. */
static lambert_status find_schedule(job *j, const world *w, joint_solver *s) {
    block_solver *block = &s->block;
    TRY(copy_column(j, s, "store_column", w->transport->reflectance, 0, block->source));
    block->rows.multiplied = 1;
    TRY(block_find_schedule(j, block, w->preset.tolerance, MAX_BOUNCES));
    block->rows.multiplied = UINT32_MAX;
    block->schedule.sweeps *= 2;
    return LAMBERT_OK;
}

lambert_status joint_create(job *j, const world *w, bool is_colored, joint_solver *s) {
    size_t count = w->transport->patch_count;
    double smallness = (double)preset_for(&w->scene->solver).patches / ((double)count + 1);
    uint *segments, each = nearest_power_of_two(USUAL_JOINT_SEGMENTS * smallness,
                                                MIN_JOINT_SEGMENTS, MAX_JOINT_SEGMENTS);
    *s = (joint_solver){.memory = workspace_on(j->device)};
    if (!has_room(j, count, each))
        return LAMBERT_OK;
    TRY(ALLOCATE_UNSET(&j->scratch.host, segments, count, j->error));
    for (size_t i = 0; i < count; i++)
        segments[i] = each;
    TRY(row_targets_create(j, w, NULL, &s->memory, &s->targets));
    TRY(block_solver_create(j, &s->targets, &s->memory.device, segments, count, is_colored,
                            &s->block));
    TRY(rows_trace(j, &s->targets, w->lights->portals, 0, &s->block.rows));
    s->targets.world = NULL;
    TRY(find_schedule(j, w, s));
    s->columns = s->block.schedule.sweeps > 0 ? s->block.columns : 0;
    return LAMBERT_OK;
}

void joint_release(joint_solver *s) {
    workspace_release(&s->memory);
}

lambert_status joint_store(const job *j, const joint_solver *s, uint column, const radiosity *r) {
    return copy_column(j, s, "store_column", r->direct, column, s->block.source);
}

lambert_status joint_load(const job *j, const joint_solver *s, uint column, const transport *t,
                          radiosity *r) {
    TRY(radiosity_reset(j, t, r));
    TRY(copy_column(j, s, "load_column", r->direct, column, s->block.source));
    TRY(copy_column(j, s, "load_column", r->illuminance, column, block_solution(&s->block)));
    return clusters_sum(j, t, r->illuminance);
}
