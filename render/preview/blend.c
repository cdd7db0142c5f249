#include "render/preview/blend.h"

lambert_status blend_create(blend *b, lambert_solution *s, lambert_error *error) {
    size_t count = s->patch_count;
    TRY(BUFFER_CREATE(&s->kept.device, &b->neighbours, uint, NEIGHBOURS * count, NULL, error));
    for (size_t i = 0; i < COUNT_OF(b->blurred); i++)
        TRY(BUFFER_CREATE(&s->kept.device, &b->blurred[i], float4, count, NULL, error));
    TRY(BUFFER_CREATE(&s->kept.device, &b->corners, float4, 4 * count, NULL, error));
    device_launch launch = {
        .kernel = "find_neighbours", .items = NEIGHBOURS * count, .rays_per_item = 4};
    launch_geometry(&launch, s);
    launch_patch_lookup(&launch, s);
    LAUNCH_ARGS(&launch, s->patches, s->points, VALUE(uint, s->patch_count), b->neighbours);
    return device_run(s->device, &launch, error);
}

static lambert_status blur(const blend *b, const lambert_solution *s, const device_buffer *from,
                           const device_buffer *to, lambert_error *error) {
    device_launch launch = {.kernel = "blur_patches", .items = s->patch_count};
    LAUNCH_ARGS(&launch, b->neighbours, from, VALUE(uint, s->patch_count), to);
    return device_run(s->device, &launch, error);
}

/* Bounced light has the links' noise and no edges, so it is blurred three times, soft light once.
 */
lambert_status blend_update(const blend *b, const live *light, lambert_show show,
                            lambert_error *error) {
    const lambert_solution *s = light->solution;
    TRY(blur(b, s, light->solver.received, b->blurred[0], error));
    TRY(blur(b, s, b->blurred[0], b->blurred[1], error));
    device_launch choose = {.kernel = "choose_light", .items = s->patch_count};
    LAUNCH_ARGS(&choose, light->sampled, VALUE(float, show != LAMBERT_SHOW_INDIRECT),
                VALUE(float, show != LAMBERT_SHOW_DIRECT), VALUE(uint, s->patch_count),
                b->blurred[1]);
    TRY(device_run(s->device, &choose, error));
    TRY(blur(b, s, b->blurred[1], b->blurred[0], error));

    device_launch corners = {.kernel = "blend_corners", .items = 4 * (size_t)s->patch_count};
    LAUNCH_ARGS(&corners, b->neighbours, b->blurred[0], VALUE(uint, s->patch_count), b->corners);
    return device_run(s->device, &corners, error);
}
