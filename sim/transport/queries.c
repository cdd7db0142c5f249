#include "sim/transport/queries.h"

static lambert_status land(const lambert_solution *solution, const ray *rays, size_t count,
                           ray_result *landings, device_pool *scratch, lambert_error *error) {
    device_buffer *sent, *found;
    TRY(BUFFER_CREATE(scratch, &sent, ray, count, rays, error));
    TRY(BUFFER_CREATE(scratch, &found, ray_result, count, NULL, error));
    device_launch launch = {.kernel = "query_rays", .items = count, .rays_per_item = 2};
    launch_geometry(&launch, solution);
    launch_patch_lookup(&launch, solution);
    LAUNCH_ARGS(&launch, sent, VALUE(uint, (uint)count), found);
    TRY(device_run(solution->device, &launch, error));
    return buffer_read(found, 0, count, landings, error);
}

lambert_status query_rays(const lambert_solution *solution, const ray *rays, size_t count,
                          ray_result *landings, lambert_error *error) {
    device_pool scratch = {.device = solution->device};
    lambert_status status = land(solution, rays, count, landings, &scratch, error);
    pool_release(&scratch);
    return status;
}
