#include "sim/columns/unreflected.h"

#include "sim/columns/rows.h"

void guide_from_weights(const sky_patches *sky, float *guide) {
    size_t count = sky_bin_count(sky);
    float sum = 0;
    for (size_t i = 0; i <= count; i++) {
        float weight = i < count ? guide[i] : 0;
        guide[i] = sum;
        sum += weight;
    }
    for (size_t i = 0; i <= count && sum > 0; i++)
        guide[i] /= sum;
}

static lambert_status trace_in(workspace *memory, const job *j, const world *w,
                               const sky_patches *sky, const unreflected_request *r) {
    device_pool *pool = &memory->device;
    size_t bin_count = sky_bin_count(sky), values = r->count * bin_count;
    sky_bin *described;
    device_buffer *patches, *bins, *guides, *points, *behind, *replicas, *lux, *means;
    TRY(ALLOCATE_UNSET(&memory->host, described, bin_count, j->error));
    sky_bins_describe(sky, described);
    TRY(BUFFER_CREATE(pool, &patches, sky_patches, 1, sky, j->error));
    TRY(BUFFER_CREATE(pool, &bins, sky_bin, bin_count, described, j->error));
    TRY(BUFFER_CREATE(pool, &guides, float, values + r->count, r->guides, j->error));
    TRY(BUFFER_CREATE(pool, &points, receiver, r->count, r->receivers, j->error));
    TRY(BUFFER_CREATE(pool, &replicas, estimate, (REPLICAS * r->count), NULL, j->error));
    TRY(BUFFER_CREATE(pool, &lux, float, (REPLICAS * values), NULL, j->error));
    TRY(BUFFER_CREATE(pool, &means, float, values, NULL, j->error));

    receiver_set set = {r->count, points, {0, REPLICAS}, .estimates = replicas};
    for (size_t i = 0; i < r->count; i++)
        set.mean_factor += r->receivers[i].ray_factor / (double)r->count;
    gather_plan plan = plan_rays(w, GATHER_SKY, UNREFLECTED_RAYS, STREAM_SKY);
    plan.seed += 1 + r->round;
    TRY(find_behind(j, w, &set, pool, &behind));
    TRY(prepare_column_kernels(j, w));
    device_launch launch = launch_over(w, "trace_unreflected", &set, behind, plan);
    LAUNCH_ARGS(&launch, patches, bins, guides, lux);
    TRY(run_on_ranks(&launch, replicas, j->error));
    TRY(all_gather_output(&launch, lux, bin_count, NULL, j->error));
    TRY(RUN_KERNEL(j, "average_bins", values, lux, VALUE(uint, (uint)values),
                   VALUE(uint, (uint)bin_count), VALUE(uint, REPLICAS), means));
    TRY(buffer_read(replicas, 0, replicas->count, r->replicas, j->error));
    return buffer_read(means, 0, values, r->lux, j->error);
}

lambert_status trace_unreflected(job *j, const world *w, const sky_patches *sky,
                                 const unreflected_request *request) {
    workspace memory = workspace_on(j->device);
    lambert_status status = trace_in(&memory, j, w, sky, request);
    workspace_release(&memory);
    return status;
}
