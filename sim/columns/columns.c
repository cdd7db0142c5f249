#include "sim/columns/columns.h"

#include "sim/receivers/portals.h"

extern const device_source column_kernels;

/* A correction cannot count bounces, and nor can these sweeps. So under a limit on them the
 * receivers trace whole paths, and the patches have no rows. */
static bool has_patch_rows(const world *w) {
    return w->scene->solver.bounces == BOUNCES_UNLIMITED;
}

static lambert_status rows_create(const job *j, device_pool *pool, size_t count, uint segments,
                                  matrix_rows *rows) {
    *rows = (matrix_rows){count, .segments = segments};
    TRY(BUFFER_CREATE(pool, &rows->entries, row_entry, count * segments * SEGMENT_RAYS, NULL,
                      j->error));
    return BUFFER_CREATE(pool, &rows->sizes, segment_sizes, count * segments, NULL, j->error);
}

static lambert_status block_create(const job *j, device_pool *pool, const matrix_rows *rows,
                                   device_buffer **block) {
    return BUFFER_CREATE(pool, block, float, rows->count *BLOCK_FLOATS, NULL, j->error);
}

static lambert_status prepare_kernels(const job *j, const world *w) {
    return device_prepare(j->device, &column_kernels, w->geometry->features | w->lights->features,
                          j->error);
}

static lambert_status find_first_portals(job *j, column_solver *s) {
    lights reflected = *s->world->lights;
    world w = *s->world;
    w.lights = &reflected;
    TRY(BUFFER_CREATE(&j->scratch.device, &s->first_portals, portal_set, reflected.portals->count,
                      NULL, j->error));
    reflected.portals = s->first_portals;
    return has_patch_rows(&w) ? portals_find(j, &w, GATHER_REFLECTED) : LAMBERT_OK;
}

lambert_status columns_create(job *j, const world *w, const sky_patches *sky, bool is_colored,
                              column_solver *s) {
    device_pool *pool = &j->scratch.device;
    *s = (column_solver){w, is_colored ? BLOCK_FLOATS / 4 : BLOCK_FLOATS,
                         .receiver_pool = {.device = j->device}};
    s->block_count = divide_up(ground_patch(sky) + 1, s->block_columns);
    TRY(prepare_kernels(j, w));
    TRY(find_first_portals(j, s));
    TRY(ALLOCATE(&j->scratch.host, s->sweeps, s->block_count, j->error));
    TRY(BUFFER_CREATE(pool, &s->sky, sky_patches, 1, sky, j->error));
    size_t count = has_patch_rows(w) ? w->transport->patch_count : 0;
    TRY(rows_create(j, pool, count, 1, &s->patches));
    TRY(block_create(j, pool, &s->patches, &s->source));
    for (size_t i = 0; i < COUNT_OF(s->light); i++)
        TRY(block_create(j, pool, &s->patches, &s->light[i]));
    for (size_t i = 0; i < COUNT_OF(s->history); i++)
        TRY(ALLOCATE(&j->scratch.host, s->history[i], count, j->error));
    return BUFFER_CREATE(pool, &s->totals, float, count, NULL, j->error);
}

void columns_release(column_solver *s) {
    pool_release(&s->receiver_pool);
}

/* ---- Tracing ---- */

/* A receiver's segments in one pass are a power of two in this range. */
enum { MIN_SEGMENTS = 8, MAX_SEGMENTS = 1024 };

/* All receivers' rows may take this many times the memory of the patches', or of so many. */
enum { MAX_ROW_FACTOR = 4, FEW_ROWS = 1 << 15 };

static uint segments_for(const column_solver *s, size_t count, double wanted) {
    size_t patches = s->world->transport->patch_count;
    uint segments = MIN_SEGMENTS;
    while (segments < MAX_SEGMENTS && (count * segments < patches || segments < wanted) &&
           2 * count * segments <= MAX_ROW_FACTOR * max_size(patches, FEW_ROWS))
        segments *= 2;
    return segments;
}

lambert_status columns_set_receivers(const job *j, column_solver *s, const receiver *receivers,
                                     size_t count, double wanted_segments) {
    device_pool *pool = &s->receiver_pool;
    uint segments = segments_for(s, count, wanted_segments);
    /* Only an aligned run of the sequence is a lattice. */
    s->traced_segments = (uint)divide_up(s->traced_segments, segments) * segments;
    pool_release(pool);
    TRY(rows_create(j, pool, count, segments, &s->receivers));
    TRY(block_create(j, pool, &s->receivers, &s->scattered));
    TRY(block_create(j, pool, &s->receivers, &s->gathered));
    TRY(BUFFER_CREATE(pool, &s->backs, estimate, count * segments, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &s->points, receiver, count, receivers, j->error));
    return find_behind(j, s->world, &(receiver_set){count, .points = s->points}, pool, &s->behind);
}

static lambert_status trace(const job *j, const column_solver *s, const receiver_set *r,
                            gather_plan plan, const matrix_rows *rows) {
    device_launch launch = launch_over(s->world, "trace_rows", r, s->behind, plan);
    LAUNCH_ARGS(&launch, r->points ? s->first_portals : s->world->lights->portals, s->sky,
                rows->entries, rows->sizes);
    TRY(run_on_ranks(&launch, rows->sizes, j->error));
    if (r->estimates)
        TRY(all_gather_output(&launch, r->estimates, 1, NULL, j->error));
    return all_gather_output(&launch, rows->entries, SEGMENT_RAYS, NULL, j->error);
}

lambert_status columns_trace(const job *j, column_solver *s, uint pass) {
    const world *w = s->world;
    uint flags = GATHER_SKY | GATHER_REFLECTED;
    gather_plan plan = plan_rays(w, flags, SEGMENT_RAYS / CELL_POINTS, STREAM_PATCH_ROWS);
    plan.near.hits = 0;
    receiver_set set = {s->patches.count, .batches = {pass * CELL_POINTS, CELL_POINTS}};
    TRY(trace(j, s, &set, plan, &s->patches));

    plan = plan_rays(w, flags, SEGMENT_RAYS, STREAM_SENSORS);
    plan.near = sensor_near_field(w);
    if (!has_patch_rows(w)) {
        plan.flags |= GATHER_PAST_FINE;
        plan.path_bounces = (uint)w->scene->solver.bounces;
    }
    set = (receiver_set){s->receivers.count,
                         s->points,
                         {s->traced_segments, s->receivers.segments},
                         .estimates = s->backs};
    s->traced_segments += s->receivers.segments;
    return trace(j, s, &set, plan, &s->receivers);
}

lambert_status columns_add_backs(job *j, const column_solver *s, double *fractions) {
    estimate *found;
    TRY(ALLOCATE_UNSET(&j->scratch.host, found, s->backs->count, j->error));
    TRY(buffer_read(s->backs, 0, s->backs->count, found, j->error));
    for (size_t i = 0; i < s->backs->count; i++)
        fractions[i / s->receivers.segments] +=
            (double)found[i].back_fraction / s->receivers.segments;
    return LAMBERT_OK;
}

/* ---- Sweeping ---- */

/* The buffers and values of ROW_ARGS. */
#define ROWS(rows)                                                                                 \
    (rows)->entries, (rows)->sizes, VALUE(uint, (uint)(rows)->count), VALUE(uint, (rows)->segments)

static lambert_status multiply(const job *j, const matrix_rows *rows, const device_buffer *from,
                               const device_buffer *source, const device_buffer *to) {
    size_t items = rows->count * (device_is_gpu(j->device) ? GPU_ITEMS_PER_ROW : 1);
    return RUN_KERNEL(j, "sweep_columns", items, from, to, source, ROWS(rows));
}

/* Sweeps come in pairs, since light between two walls swings from one to the other. */
static lambert_status sweep_twice(const job *j, const column_solver *s, bool is_first) {
    TRY(multiply(j, &s->patches, is_first ? s->source : s->light[0], s->source, s->light[1]));
    return multiply(j, &s->patches, s->light[1], s->source, s->light[0]);
}

static lambert_status record_totals(const job *j, column_solver *s, const device_buffer *light) {
    float *oldest = s->history[2];
    s->history[2] = s->history[1];
    s->history[1] = s->history[0];
    s->history[0] = oldest;
    TRY(RUN_KERNEL(j, "sum_columns", s->patches.count, light, VALUE(uint, (uint)s->patches.count),
                   s->totals));
    return buffer_read(s->totals, 0, s->patches.count, oldest, j->error);
}

/* The largest fraction of a patch's light that is still to come, by Aitken's extrapolation of its
 * last three totals. */
static double largest_remainder(const column_solver *s) {
    const double max_ratio = 0.99;
    double dark_lux = 1e-30, largest = 0;
    for (size_t i = 0; i < s->patches.count; i++)
        dark_lux += DARKNESS_FRACTION * s->history[0][i] / (double)s->patches.count;
    for (size_t i = 0; i < s->patches.count; i++) {
        double step = (double)s->history[0][i] - s->history[1][i];
        double before = (double)s->history[1][i] - s->history[2][i];
        double ratio = step < max_ratio * before ? step / before : max_ratio;
        if (step > 0)
            largest = greater(step * ratio / (1 - ratio) / (s->history[0][i] + dark_lux), largest);
    }
    return largest;
}

enum { MAX_SWEEPS = 4096 };

/* The worst patch may lack this many times the tolerance. Most lack a small part of that. */
#define WORST_REMAINDER 5

/* Sweeps until the block has converged. Later passes differ only by noise, and take as many. */
static lambert_status count_sweeps(const job *j, column_solver *s, uint *sweeps) {
    double tolerance = WORST_REMAINDER * s->world->preset.tolerance;
    TRY(record_totals(j, s, s->source));
    for (*sweeps = 0; *sweeps < 4 || largest_remainder(s) > tolerance; *sweeps += 2) {
        if (*sweeps == MAX_SWEEPS)
            return FAIL(
                j->error, LAMBERT_BAD_INPUT,
                "%s: the light does not settle in %d bounces; lower the highest reflectances",
                s->world->scene->path, MAX_SWEEPS);
        TRY(sweep_twice(j, s, *sweeps == 0));
        TRY(record_totals(j, s, s->light[0]));
    }
    return LAMBERT_OK;
}

lambert_status columns_solve(const job *j, column_solver *s, size_t block, float *lux) {
    index_range columns = {(uint)block * s->block_columns, s->block_columns};
    TRY(RUN_KERNEL(j, "sum_sky_entries", s->patches.count, ROWS(&s->patches),
                   VALUE(index_range, columns), s->source));
    TRY(RUN_KERNEL(j, "sum_sky_entries", s->receivers.count, ROWS(&s->receivers),
                   VALUE(index_range, columns), s->scattered));
    for (uint i = 0; i < s->sweeps[block]; i += 2)
        TRY(sweep_twice(j, s, i == 0));
    if (s->sweeps[block] == 0)
        TRY(count_sweeps(j, s, &s->sweeps[block]));
    j->stats->sweeps += s->sweeps[block];
    TRY(multiply(j, &s->receivers, s->light[0], s->scattered, s->gathered));
    return buffer_read(s->gathered, 0, s->gathered->count, lux, j->error);
}

/* ---- Unreflected light ---- */

static lambert_status trace_unreflected_in(device_pool *pool, const job *j, const world *w,
                                           const sky_patches *sky, const gather_request *request,
                                           float *lux) {
    size_t columns = ground_patch(sky) + 1;
    device_buffer *patches, *points, *behind, *rows;
    TRY(BUFFER_CREATE(pool, &patches, sky_patches, 1, sky, j->error));
    TRY(BUFFER_CREATE(pool, &points, receiver, request->count, request->receivers, j->error));
    TRY(BUFFER_CREATE(pool, &rows, float, REPLICAS *columns * request->count, NULL, j->error));
    receiver_set set = {request->count, points, .batches = {0, REPLICAS}};
    TRY(find_behind(j, w, &set, pool, &behind));
    TRY(prepare_kernels(j, w));
    device_launch launch = launch_over(w, "trace_unreflected", &set, behind, request->plan);
    LAUNCH_ARGS(&launch, patches, rows);
    TRY(run_rank_part(j->device, &launch, j->error));
    TRY(all_gather_output(&launch, rows, columns, NULL, j->error));
    return buffer_read(rows, 0, rows->count, lux, j->error);
}

lambert_status trace_unreflected(const job *j, const world *w, const sky_patches *sky,
                                 const receiver *receivers, size_t count, uint rays, float *lux) {
    gather_request request = {count, receivers, .plan = plan_rays(w, GATHER_SKY, rays, STREAM_SKY)};
    device_pool pool = {.device = j->device};
    request.plan.seed += rays; /* so that a finer estimate does not depend on the last */
    lambert_status status = trace_unreflected_in(&pool, j, w, sky, &request, lux);
    pool_release(&pool);
    return status;
}
