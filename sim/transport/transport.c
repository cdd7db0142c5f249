#include "sim/transport/transport.h"

void transport_release_points(transport *t) {
    pool_release(&t->point_pool);
    t->points = NULL;
}

void transport_release(transport *t) {
    transport_release_points(t);
    workspace_release(&t->memory);
    scene_release(&t->scene);
}

void launch_patch_lookup(device_launch *launch, const transport *t) {
    LAUNCH_ARGS(launch, t->charts, t->grids, t->cells, t->sub_patches, t->parent_links);
}

static lambert_status query_in(device_pool *pool, const job *j, const geometry *g,
                               const transport *t, const ray *rays, size_t count,
                               ray_result *results) {
    device_buffer *sent, *found;
    TRY(BUFFER_CREATE(pool, &sent, ray, count, rays, j->error));
    TRY(BUFFER_CREATE(pool, &found, ray_result, count, NULL, j->error));
    device_launch launch = ray_launch(g, "query_rays", count, 2);
    launch_patch_lookup(&launch, t);
    LAUNCH_ARGS(&launch, sent, VALUE(uint, (uint)count), found);
    TRY(device_run(j->device, &launch, j->error));
    return buffer_read(found, 0, count, results, j->error);
}

lambert_status query_rays(const job *j, const geometry *g, const transport *t, const ray *rays,
                          size_t count, ray_result *results) {
    device_pool pool = {.device = j->device};
    lambert_status status = count > 0 ? query_in(&pool, j, g, t, rays, count, results) : LAMBERT_OK;
    pool_release(&pool);
    return status;
}
