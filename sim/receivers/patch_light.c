#include "sim/receivers/patch_light.h"

#include "sim/receivers/portals.h"

enum { MOST_RAY_FACTOR = 8 };

/* The noise of a few large patches does not average out, so a
 * mesh with fewer patches than the preset's gets more rays for each. */
uint patch_point_rays(const world *w) {
    uint factor = 1;
    while (factor < MOST_RAY_FACTOR &&
           (size_t)2 * factor * w->transport->patch_count <= w->preset.patches / 2)
        factor *= 2;
    return factor * w->preset.point_rays;
}

lambert_status gather_at_patches(const job *j, const world *w, gather_plan plan,
                                 index_range batches, const device_buffer *lux) {
    return gather(j, w, &(receiver_set){w->transport->patch_count, NULL, batches, .patch_lux = lux},
                  plan);
}

/* Photons bring the light of a lamp that is too near, or too narrow, for a patch's few points. */
static lambert_status add_photons(job *j, const world *w, index_range batches,
                                  const device_buffer *lux) {
    const transport *t = w->transport;
    const light_setup *header = &w->lights->header;
    device_buffer *flux;
    TRY(BUFFER_CREATE(&j->scratch.device, &flux, uint, 3 * (size_t)t->patch_count, NULL, j->error));
    uint each_batch = header->photons_per_lamp / CELL_POINTS;
    index_range photons = {batches.first * each_batch, batches.count * each_batch};
    device_launch launch =
        world_launch(w, "trace_photons", (size_t)header->lamp_count * photons.count, 2);
    LAUNCH_ARGS(&launch, t->patches, VALUE(index_range, photons),
                VALUE(uint, stream_seed(w->scene, STREAM_PHOTONS)), flux);
    TRY(device_run(j->device, &launch, j->error));
    return RUN_KERNEL(j, "collect_photons", t->patch_count, w->lights->setup, t->patches, flux,
                      VALUE(uint, t->patch_count), lux);
}

static lambert_status add_sky(job *j, const world *w, index_range batches,
                              const device_buffer *lux) {
    if (batches.first == 0)
        TRY(portals_find(j, w, GATHER_SKY));
    gather_plan plan = {.rays = patch_point_rays(w),
                        .flags = GATHER_SKY | guiding_flag(w->lights),
                        .seed = stream_seed(w->scene, STREAM_SKY)};
    return gather_at_patches(j, w, plan, batches, lux);
}

lambert_status direct_light_add(job *j, const world *w, index_range batches,
                                const device_buffer *lux) {
    gather_plan plan = {.enumerated = has_enumerated_lights(w->lights),
                        .sampled = has_sampled_lights(w->lights) ? patch_point_rays(w) / 2 : 0,
                        .seed = stream_seed(w->scene, STREAM_DIRECT)};
    TRY(gather_at_patches(j, w, plan, batches, lux));
    if (w->lights->header.lamp_count > 0)
        TRY(add_photons(j, w, batches, lux));
    return has_sky(w->lights) ? add_sky(j, w, batches, lux) : LAMBERT_OK;
}

lambert_status direct_light(job *j, const world *w) {
    TRY(radiosity_reset(j, w->transport, w->radiosity));
    return direct_light_add(j, w, ALL_BATCHES, w->radiosity->direct);
}

/* Bounces are gathered for as long as the light stays in a tiny place, such as a lamp's housing.
 * Where it passes narrow gaps, a few patches pass on all of it, so their noise is the whole room's:
 * they get twice the rays, and if the pilots miss the gap, the last portals are used again. */
lambert_status guided_bounces(job *j, const world *w, uint only) {
    if (w->scene->solver.bounces != BOUNCES_UNLIMITED)
        return LAMBERT_OK;
    bool has_gaps = w->transport->has_narrow_gaps;
    device_buffer *bounce;
    TRY(BUFFER_CREATE(&j->scratch.device, &bounce, float4, w->transport->patch_count, NULL,
                      j->error));
    for (uint i = 0; i < w->preset.guided_bounces; i++) {
        uint flags =
            only | GATHER_REFLECTED | (i > 0 ? GATHER_HIGHER_ORDER | GATHER_MULTIPLE_BOUNCES : 0);
        TRY(radiosity_publish_source_term(j, w->radiosity));
        TRY(portals_find(j, w, flags));
        if (!w->lights->has_portals && !has_gaps)
            break;
        gather_plan plan = {.rays = patch_point_rays(w) * (has_gaps ? 2 : 1),
                            .flags = flags | GATHER_GUIDED,
                            .seed = stream_seed(w->scene, STREAM_GUIDED_BOUNCES) + i};
        TRY(buffer_clear(bounce, j->error));
        TRY(gather_at_patches(j, w, plan, ALL_BATCHES, bounce));
        TRY(radiosity_add_bounce(j, bounce, w->radiosity));
    }
    return LAMBERT_OK;
}
