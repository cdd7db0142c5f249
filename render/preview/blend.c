#include "render/preview/blend.h"

lambert_status blend_create(const job *j, const simulation *s, device_pool *pool, blend *b) {
    const transport *t = &s->transport;
    size_t count = t->patch_count;
    TRY(BUFFER_CREATE(pool, &b->neighbours, uint, NEIGHBOURS * count, NULL, j->error));
    for (size_t i = 0; i < COUNT_OF(b->blurred); i++)
        TRY(BUFFER_CREATE(pool, &b->blurred[i], float4, count, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &b->corners, float4, 4 * count, NULL, j->error));
    device_launch launch = ray_launch(&s->geometry, "find_neighbours", NEIGHBOURS * count, 4);
    launch_patch_lookup(&launch, t);
    LAUNCH_ARGS(&launch, t->patches, t->points, VALUE(uint, t->patch_count), b->neighbours);
    return device_run(j->device, &launch, j->error);
}

static lambert_status blur(const job *j, const blend *b, const device_buffer *from,
                           const device_buffer *to) {
    return RUN_KERNEL(j, "blur_patches", to->count, b->neighbours, from,
                      VALUE(uint, (uint)to->count), to);
}

/* Bounced light has the links' noise and no edges, so it is blurred three times, direct light once.
 */
lambert_status blend_update(const job *j, const progressive *light, lambert_show show,
                            const blend *b) {
    uint count = light->simulation.transport.patch_count;
    TRY(blur(j, b, light->interactive.solver.received, b->blurred[0]));
    TRY(blur(j, b, b->blurred[0], b->blurred[1]));
    TRY(RUN_KERNEL(j, "combine_light", count, light->sampled_direct,
                   VALUE(float, show != LAMBERT_SHOW_INDIRECT),
                   VALUE(float, show != LAMBERT_SHOW_DIRECT), VALUE(uint, count), b->blurred[1]));
    TRY(blur(j, b, b->blurred[1], b->blurred[0]));
    return RUN_KERNEL(j, "blend_corners", b->corners->count, b->neighbours, b->blurred[0],
                      VALUE(uint, count), b->corners);
}
