#include "sim/solve.h"

#include "scene/changes.h"
#include "sim/receivers/fine_geometry.h"
#include "sim/receivers/patch_light.h"
#include "sim/receivers/portals.h"
#include "sim/transport/patches.h"

/* The stages' names are those of `--stats`. */
lambert_status solve_transport(job *j, const lambert_solve_options *options, simulation *s) {
    geometry *g = &s->geometry;
    TRY(STAGE(j, "bvh", geometry_build(j, s->scene, g)));
    TRY(STAGE(j, "patches", patches_build(j, s->scene, options->focus, g, &s->transport)));
    return STAGE(j, "links", links_build(j, g, options->cache_folder, &s->transport));
}

/* Traces the same transport again, in the old one's memory. */
static lambert_status restore_points(job *j, simulation *s) {
    transport *t = &s->transport;
    lambert_focus focus = t->focus;
    transport_release(t);
    TRY(STAGE(j, "patches", patches_build(j, s->scene, focus, &s->geometry, t)));
    TRY(STAGE(j, "links", links_build(j, &s->geometry, NULL, t)));
    return STAGE(j, "direct", patches_find_reflectance(j, &s->geometry, t));
}

lambert_status solve_lighting(job *j, bool is_last, simulation *s) {
    world w = simulation_world(s);
    TRY(STAGE(j, "direct", patches_find_reflectance(j, &s->geometry, &s->transport)));
    TRY(STAGE(j, "direct",
              lights_upload(j, s->scene, &s->geometry, lighting_of(s->scene), &s->lights)));
    TRY(STAGE(j, "direct", direct_light(j, &w)));
    return solve_bounces(j, &w, is_last ? s : NULL);
}

lambert_status solve_bounces(job *j, const world *w, simulation *lit_once) {
    TRY(STAGE(j, "direct", guided_bounces(j, w, 0)));
    if (lit_once)
        transport_release_points(&lit_once->transport);
    TRY(STAGE(j, "sweeps",
              radiosity_solve(j, goal_for_gather(w->scene), NO_DEADLINE, w->radiosity)));
    TRY(STAGE(j, "aims", portals_find_for_receivers(j, w)));

    bool is_biased;
    TRY(STAGE(j, "gaps", fine_geometry_matters(j, w, &is_biased)));
    if (is_biased && lit_once)
        TRY(restore_points(j, lit_once));
    return is_biased ? solve_through_fine_geometry(j, w) : LAMBERT_OK;
}

/* ---- The simulation ---- */

lambert_status simulation_begin(const job *j, const lambert_scene *scene, simulation *s) {
    s->scene = scene_retain(scene);
    return device_ranks(j->device)->size > 1 ? ranks_check(j->device, scene_digest(scene), j->error)
                                             : LAMBERT_OK;
}

void simulation_release(simulation *s) {
    radiosity_release(&s->radiosity);
    lights_release(&s->lights);
    transport_release(&s->transport);
    geometry_release(&s->geometry);
    scene_release(&s->scene);
}

lambert_status simulation_update(job *j, const lambert_scene *scene, simulation *s) {
    const lambert_scene *before = s->scene;
    s->scene = scene_retain(scene);
    lambert_status status = LAMBERT_OK;
    if (!same_texel_limits(scene, before))
        status = STAGE(j, "bvh", materials_upload(j, scene, &s->geometry));
    else if (!same_reflectance(scene, before) || !same_emission(scene, before))
        status = STAGE(j, "bvh", materials_update_colors(j, scene, &s->geometry));
    scene_release(&before);
    return status;
}

world simulation_world(simulation *s) {
    return (world){s->scene,     preset_for(&s->scene->solver),
                   &s->geometry, &s->transport,
                   &s->lights,   &s->radiosity};
}

lambert_stats simulation_stats(const simulation *s, const lambert_device *device,
                               lambert_stats work) {
    const transport *t = &s->transport;
    work.triangles = s->geometry.mesh.count;
    work.patches = t->patch_count;
    work.links = work.patches * LINKS_PER_ROW;
    for (size_t i = 0; i < t->block_count; i++)
        work.link_bytes += stored_links(t->blocks[i].rows) * sizeof(uint);
    work.device_bytes = device_memory_use(device).peak_bytes;
    return work;
}
