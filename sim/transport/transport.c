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

lambert_status query_device_rays(const job *j, const geometry *g, const transport *t,
                                 const device_buffer *rays, const device_buffer *results) {
    device_launch launch = ray_launch(g, "query_rays", rays->count, 2);
    launch_patch_lookup(&launch, t);
    LAUNCH_ARGS(&launch, rays, VALUE(uint, (uint)rays->count), results);
    return device_run(j->device, &launch, j->error);
}

static lambert_status query_in(device_pool *pool, const job *j, const geometry *g,
                               const transport *t, const ray *rays, size_t count,
                               ray_result *results) {
    device_buffer *sent, *found;
    TRY(BUFFER_CREATE(pool, &sent, ray, count, rays, j->error));
    TRY(BUFFER_CREATE(pool, &found, ray_result, count, NULL, j->error));
    TRY(query_device_rays(j, g, t, sent, found));
    return buffer_read(found, 0, count, results, j->error);
}

lambert_status query_rays(const job *j, const geometry *g, const transport *t, const ray *rays,
                          size_t count, ray_result *results) {
    device_pool pool = {.device = j->device};
    lambert_status status = count > 0 ? query_in(&pool, j, g, t, rays, count, results) : LAMBERT_OK;
    pool_release(&pool);
    return status;
}

lambert_status draw_patch_points(job *j, const transport *t, const uint *chosen, size_t count,
                                 surface_point **points) {
    device_buffer *sent, *drawn;
    TRY(ALLOCATE_UNSET(&j->scratch.host, *points, count, j->error));
    TRY(BUFFER_CREATE(&j->scratch.device, &sent, uint, count, chosen, j->error));
    TRY(BUFFER_CREATE(&j->scratch.device, &drawn, surface_point, count, NULL, j->error));
    TRY(RUN_KERNEL(j, "draw_patch_points", count, t->patches, t->points, sent,
                   VALUE(uint, (uint)count), drawn));
    return buffer_read(drawn, 0, count, *points, j->error);
}
