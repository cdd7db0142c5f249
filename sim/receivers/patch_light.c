#include "sim/receivers/patch_light.h"

#include "sim/lights/lights.h"
#include "sim/receivers/gather.h"
#include "sim/receivers/portals.h"
#include "sim/transport/clusters.h"

enum { MOST_RAY_FACTOR = 8 };

lambert_status direct_allocate(lambert_solution *s, lambert_error *error) {
    device_pool *kept = &s->kept.device;
    TRY(BUFFER_CREATE(kept, &s->reflectance, float4, s->patch_count, NULL, error));
    TRY(BUFFER_CREATE(kept, &s->source, float4, s->patch_count, NULL, error));
    TRY(BUFFER_CREATE(kept, &s->illuminance, float4, node_count_of(s), NULL, error));
    s->earlier = s->illuminance;
    return BUFFER_CREATE(kept, &s->portals, portal_set, 1, NULL, error);
}

lambert_status find_reflectance(const lambert_solution *s, lambert_error *error) {
    device_launch launch = {.kernel = "find_reflectance", .items = s->patch_count};
    launch_geometry(&launch, s);
    LAUNCH_ARGS(&launch, s->materials, s->patches, s->points, VALUE(uint, s->patch_count),
                s->reflectance);
    return device_run(s->device, &launch, error);
}

/* The noise of a few large patches does not average out, so they share the rays of the many that
 * the quality would have paid for. */
static uint point_rays(const lambert_solution *s) {
    uint factor = 1;
    while (factor < MOST_RAY_FACTOR && (size_t)2 * factor * s->patch_count <= s->preset.patches / 2)
        factor *= 2;
    return factor * s->preset.point_rays;
}

static const row_range all_rounds = {0, CELL_POINTS};

/* Adds what a plan gathers: either rays, or samples of the lights. */
static lambert_status light_patches(const lambert_solution *s, gather_plan plan, row_range rounds,
                                    const device_buffer *lux, lambert_error *error) {
    device_launch launch = {.kernel = plan.rays ? "gather_at_patches" : "light_patches",
                            .items = s->patch_count,
                            .rays_per_item = rounds.count * plan_cost(s, &plan)};
    launch_world(&launch, s);
    LAUNCH_ARGS(&launch, s->patches, s->points, VALUE(uint, s->patch_count),
                VALUE(gather_plan, plan), VALUE(row_range, rounds), lux);
    return run_on_ranks(&launch, lux, error);
}

static lambert_status add_photons(const lambert_solution *s, row_range rounds,
                                  const device_buffer *lux, device_pool *scratch,
                                  lambert_error *error) {
    device_buffer *quanta;
    TRY(BUFFER_CREATE(scratch, &quanta, uint, 3 * (size_t)s->patch_count, NULL, error));
    uint each_round = s->light_header.photons_per_lamp / CELL_POINTS;
    row_range photons = {rounds.first * each_round, rounds.count * each_round};
    device_launch shoot = {.kernel = "trace_photons",
                           .items = (size_t)s->light_header.lamp_count * photons.count,
                           .rays_per_item = 2};
    launch_world(&shoot, s);
    LAUNCH_ARGS(&shoot, s->patches, VALUE(row_range, photons),
                VALUE(uint, solution_seed(s, STREAM_PHOTONS)), quanta);
    TRY(device_run(s->device, &shoot, error));

    device_launch collect = {.kernel = "collect_photons", .items = s->patch_count};
    LAUNCH_ARGS(&collect, s->setup, s->patches, quanta, VALUE(uint, s->patch_count), lux);
    return device_run(s->device, &collect, error);
}

static lambert_status add_sky(lambert_solution *s, row_range rounds, const device_buffer *lux,
                              workspace *scratch, lambert_error *error) {
    if (rounds.first == 0)
        TRY(aims_learn(s, GATHER_SKY, scratch, error));
    gather_plan plan = {.rays = point_rays(s),
                        .flags = GATHER_SKY | aims_flag(s),
                        .seed = solution_seed(s, STREAM_SKY)};
    return light_patches(s, plan, rounds, lux, error);
}

lambert_status direct_add(lambert_solution *s, row_range rounds, const device_buffer *lux,
                          workspace *scratch, lambert_error *error) {
    gather_plan plan = {.enumerated = has_enumerated_lights(s),
                        .sampled = has_sampled_lights(s) ? point_rays(s) / 2 : 0,
                        .seed = solution_seed(s, STREAM_DIRECT)};
    if (plan.enumerated || plan.sampled)
        TRY(light_patches(s, plan, rounds, lux, error));
    if (s->light_header.lamp_count > 0)
        TRY(add_photons(s, rounds, lux, &scratch->device, error));
    return has_sky(s) ? add_sky(s, rounds, lux, scratch, error) : LAMBERT_OK;
}

static lambert_status forget_light(lambert_solution *s, lambert_error *error) {
    s->has_portals = false;
    s->earlier = s->illuminance;
    TRY(buffer_clear(s->portals, error));
    TRY(buffer_clear(s->illuminance, error));
    return buffer_clear(s->source, error);
}

lambert_status direct_light(lambert_solution *s, workspace *scratch, lambert_error *error) {
    TRY(sources_upload(s, error));
    TRY(s->source ? forget_light(s, error) : direct_allocate(s, error));
    TRY(find_reflectance(s, error));
    return direct_add(s, all_rounds, s->source, scratch, error);
}

lambert_status add_tinted(const lambert_solution *s, const device_buffer *more, const vec3 tint[3],
                          double factor, const device_buffer *lux, lambert_error *error) {
    device_launch launch = {.kernel = "add_tinted", .items = s->patch_count};
    LAUNCH_ARGS(&launch, more);
    for (int lane = 0; lane < 3; lane++)
        LAUNCH_ARGS(&launch, VALUE(xyz, pack(vec_scale(tint[lane], factor))));
    LAUNCH_ARGS(&launch, VALUE(uint, s->patch_count), lux);
    return device_run(s->device, &launch, error);
}

lambert_status add_light(const lambert_solution *s, const device_buffer *more, double factor,
                         const device_buffer *lux, lambert_error *error) {
    static const vec3 untinted[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    return add_tinted(s, more, untinted, factor, lux, error);
}

static lambert_status read_from_source(const lambert_solution *s, lambert_error *error) {
    TRY(buffer_copy(s->illuminance, s->source, s->patch_count, error));
    return clusters_sum(s, s->illuminance, error);
}

/* Links would seldom find a sun patch or a lamp's hot spot. Where there are such, aimed rays gather
 * the whole next bounce, and it replaces the last as the source, so that each counts once. This
 * goes on while the light stays in a tiny place, such as a lamp's housing.
 *
 * Where the light squeezes through a gap, a few patches pass on all of it, so their noise is the
 * whole room's. They get more rays, and scouts that miss the gap leave the last aims standing. */
static lambert_status spill_bright_spots(lambert_solution *s, workspace *scratch,
                                         lambert_error *error) {
    device_buffer *total;
    TRY(BUFFER_CREATE(&scratch->device, &total, float4, s->patch_count, NULL, error));
    TRY(buffer_copy(total, s->source, s->patch_count, error));
    for (uint bounce = 0; bounce < s->preset.guided_bounces; bounce++) {
        uint flags = GATHER_REFLECTED | (bounce > 0 ? GATHER_LATER | GATHER_DEEP : 0);
        TRY(aims_learn(s, flags, scratch, error));
        if (!s->has_portals && !s->has_narrow_gaps)
            break;
        TRY(buffer_clear(s->source, error));
        gather_plan plan = {.rays = point_rays(s) * (s->has_narrow_gaps ? 2 : 1),
                            .flags = flags | GATHER_GUIDED,
                            .seed = solution_seed(s, STREAM_GUIDED_BOUNCES) + bounce};
        TRY(light_patches(s, plan, all_rounds, s->source, error));
        TRY(add_light(s, s->source, 1, total, error));
        TRY(read_from_source(s, error));
    }
    TRY(buffer_copy(s->illuminance, total, s->patch_count, error));
    return clusters_sum(s, s->illuminance, error);
}

lambert_status direct_start(lambert_solution *s, workspace *scratch, lambert_error *error) {
    (void)scratch;
    s->earlier = s->illuminance;
    return read_from_source(s, error);
}

lambert_status direct_spill(lambert_solution *s, workspace *scratch, lambert_error *error) {
    TRY(direct_start(s, scratch, error));
    bool unlimited = s->scene->solver.bounces == BOUNCES_UNLIMITED;
    return unlimited ? spill_bright_spots(s, scratch, error) : LAMBERT_OK;
}
