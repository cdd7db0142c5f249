#include "sim/solve.h"

#include "scene/changes.h"
#include "sim/receivers/caustics.h"
#include "sim/receivers/patch_light.h"
#include "sim/receivers/portals.h"
#include "sim/receivers/verification.h"
#include "sim/transport/patches.h"

extern const device_source sim_kernels;

/* The stages' names are those of `--stats`. */

/* ---- The method ---- */

lambert_status solve_transport(job *j, const mesh_request *request, const char *cache_folder,
                               simulation *s) {
    TRY(STAGE(j, "patches", patches_build(j, s->scene, request, &s->geometry, &s->transport)));
    TRY(STAGE(j, "links", links_build(j, &s->geometry, cache_folder, &s->transport)));
    return STAGE(j, "aims", spaces_build(j, &s->geometry, &s->transport));
}

static lambert_status solve_direct_light(job *j, simulation *s, const world *w) {
    TRY(patches_find_reflectance(j, &s->geometry, &s->transport));
    TRY(lights_upload(j, w->scene, w->geometry, w->transport, lighting_of(w->scene), w->lights));
    return direct_light(j, w);
}

static void release_light(simulation *s) {
    radiosity_release(&s->radiosity);
    lights_release(&s->lights);
}

/* The old transport and light go first, but for the verdict into which `finer` points. */
static lambert_status remesh(job *j, const mesh_request *finer, const char *cache_folder,
                             simulation *s) {
    arena verdict_memory = s->radiosity.memory;
    s->radiosity.memory = (arena){0};
    simulation_keep_geometry(s);
    lambert_status status = solve_transport(j, finer, cache_folder, s);
    arena_release(&verdict_memory);
    return status;
}

lambert_status solve_lighting(job *j, const lambert_scene *frame, const char *cache_folder,
                              simulation *s) {
    for (link_bias known = LINKS_UNBIASED;;) {
        world w = simulation_world(s);
        w.scene = frame;
        TRY(STAGE(j, "direct", solve_direct_light(j, s, &w)));
        TRY(solve_bounces(j, &w, known, true));
        mesh_request finer;
        if (!needs_finer_mesh(j, &w, &finer)) {
            warn_of_bias(j, &w);
            return LAMBERT_OK;
        }
        known = s->radiosity.link_bias;
        TRY(remesh(j, &finer, cache_folder, s));
    }
}

/* An animation's frames light themselves. Its middle one decides how fine the patches are. */
lambert_status solve_scene(job *j, const lambert_solve_options *options, simulation *s) {
    const char *cache_folder = options->cache_folder;
    TRY(STAGE(j, "bvh", geometry_build(j, s->scene, &s->geometry)));
    TRY(solve_transport(j, &(mesh_request){options->focus, .scale = 1}, cache_folder, s));
    if (!s->scene->is_animated)
        return solve_lighting(j, s->scene, cache_folder, s);
    lambert_scene *middle;
    TRY(scene_at_frame(s->scene, sampled_frame(s->scene, 1, 3), &middle, j->error));
    lambert_status status = solve_lighting(j, middle, cache_folder, s);
    lambert_scene_destroy(&middle);
    s->known_bias = s->radiosity.link_bias;
    s->known_error = general_error(&s->radiosity.verdict)->bias;
    release_light(s);
    return status;
}

/* ---- Refinement ---- */

/* The limits of work. */
enum { MAX_REFINEMENTS = 2, MAX_SCALE = 128 };

/* Usually the error's sources draw the new patches, so their number need not grow much. But a
 * building's rooms all lack them, until each has about this fraction of the preset's. */
#define MAX_GROWTH 3
#define MIN_RESOLUTION 0.07

static bool lacks_resolution(const world *w) {
    return MAX_GROWTH * w->transport->resolution < MIN_RESOLUTION;
}

bool needs_finer_mesh(const job *j, const world *w, mesh_request *request) {
    const transport *t = w->transport;
    double excess = w->radiosity->verdict.excess, growth = clamp(excess, 1.5, MAX_GROWTH);
    *request = (mesh_request){t->focus, .refinements = t->refinements + 1};
    if (lacks_resolution(w))
        growth = lesser(MIN_RESOLUTION / t->resolution, MAX_GROWTH * pow(excess, 4));
    else
        request->sources = w->radiosity->verdict.sources;
    growth = lesser(growth, room_for_patches(j, t) / 2 / t->patch_count);
    request->scale = lesser(t->scale * growth, MAX_SCALE);
    return excess > 1 && w->scene->solver.patch_size_m == 0 && request->scale > 1.2 * t->scale &&
           t->refinements < MAX_REFINEMENTS;
}

/* ---- Bounces ---- */

static lambert_status sweep(job *j, const world *w, solver_goal goal) {
    return STAGE(j, "sweeps", radiosity_solve(j, goal, NO_DEADLINE, w->radiosity));
}

static lambert_status sweep_to_end(job *j, const world *w, solver_goal goal) {
    TRY(sweep(j, w, goal));
    radiosity_release_solver(w->radiosity);
    return LAMBERT_OK;
}

/* Whether that many guided rays from each point of a patch have less noise than its links. */
static bool is_less_noisy(const world *w, uint rays) {
    return GUIDED_VARIANCE / (rays * CELL_POINTS) < w->lights->unguided_variance / LINKS_PER_ROW;
}

/* Corrects the links if they are known to be biased, or if guided rays have less noise. Where they
 * are far off, a cheap correction comes first, or their error would be noise in the full one. */
static lambert_status correct_if_needed(job *j, const world *w) {
    solver_goal rough = {w->scene, BOUNCES_UNLIMITED, .tolerance = 0.2, .max_cycles = 3};
    bool is_biased = w->radiosity->link_bias != LINKS_UNBIASED;
    uint usual = w->preset.point_rays, rays = patch_point_rays(w);
    TRY(sweep(j, w, rough));
    TRY(STAGE(j, "aims", portals_find(j, w, GATHER_REFLECTED)));
    if (is_biased || is_less_noisy(w, 1)) {
        TRY(STAGE(j, "direct", correct_links(j, w, is_biased ? usual : 1, 0)));
        rough.max_cycles--; /* it starts nearer */
        TRY(sweep(j, w, rough));
        TRY(STAGE(j, "aims", portals_find(j, w, GATHER_REFLECTED)));
    } else if (!is_less_noisy(w, rays)) {
        return LAMBERT_OK;
    }
    if (is_biased)
        rays *= rays > usual ? 2 : 4;
    return STAGE(j, "direct", correct_links(j, w, rays, 1));
}

lambert_status solve_radiosity(job *j, const world *w, bool may_correct) {
    if (lacks_caustics(w)) /* as when the direct light is a sum of other lightings' */
        TRY(STAGE(j, "direct", caustics_add(j, w, ALL_BATCHES, NULL)));
    if (may_correct && w->scene->solver.bounces == BOUNCES_UNLIMITED)
        TRY(correct_if_needed(j, w));
    return sweep_to_end(j, w, goal_for_gather(w->scene));
}

/* A correction cannot count bounces. So the links are verified with all bounces, and if they fail,
 * the final gather traces whole paths. */
static lambert_status solve_limited_bounces(job *j, const world *w) {
    radiosity *r = w->radiosity;
    if (w->scene->solver.bounces > 0) {
        TRY(sweep_to_end(
            j, w,
            (solver_goal){w->scene, BOUNCES_UNLIMITED, w->preset.tolerance, .max_cycles = 16}));
        TRY(STAGE(j, "aims", portals_find_for_receivers(j, w)));
        TRY(STAGE(j, "verify", verify(j, w)));
    }
    if (r->verdict.excess > 1) {
        r->link_bias = LINKS_LEAK;
        r->verdict = (verdict){0};
    }
    TRY(solve_radiosity(j, w, false));
    return STAGE(j, "aims", portals_find_for_receivers(j, w));
}

/* Rooms with far too few patches look biased too, but need the patches first. */
lambert_status solve_bounces(job *j, const world *w, link_bias known, bool may_remesh) {
    radiosity *r = w->radiosity;
    mesh_request finer;
    if (w->scene->solver.bounces != BOUNCES_UNLIMITED)
        return solve_limited_bounces(j, w);
    do {
        r->link_bias = known;
        TRY(solve_radiosity(j, w, true));
        if (has_sky(w->lights)) /* else the portals of the reflected light will do */
            TRY(STAGE(j, "aims", portals_find_for_receivers(j, w)));
        TRY(STAGE(j, "verify", verify(j, w)));
        known = r->verdict.link_bias;
    } while (known > r->link_bias &&
             !(may_remesh && lacks_resolution(w) && needs_finer_mesh(j, w, &finer)));
    return LAMBERT_OK;
}

/* ---- The simulation ---- */

/* One kernel of each file that a solution needs. */
static void expect_kernels(lambert_device *device, const lambert_scene *scene) {
    unsigned features = features_of(scene);
    bool mirrors = features & MIRRORING_FEATURES, has_sensors = scene->sensor_count > 0;
    const char *kernels[] = {"start_labels",
                             "gather_rays",
                             "gather_direct",
                             "sample_cells",
                             "find_coplanar",
                             "cast_links",
                             "query_rays",
                             "sweep",
                             scene->light_count > 0 ? "trace_photons" : "",
                             mirrors ? "trace_caustics" : "",
                             mirrors && has_sensors ? "sum_images" : "",
                             scene->light_count > ENUMERATED_LAMPS && has_sensors ? "sum_lamps"
                                                                                  : ""};
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        device_expect(device, &sim_kernels, features, kernels[i]);
}

lambert_status simulation_begin(const job *j, const lambert_scene *scene, simulation *s) {
    expect_kernels(j->device, scene);
    s->scene = scene_retain(scene);
    return device_ranks(j->device)->size > 1 ? ranks_check(j->device, scene_digest(scene), j->error)
                                             : LAMBERT_OK;
}

void simulation_keep_geometry(simulation *s) {
    release_light(s);
    transport_release(&s->transport);
}

void simulation_release(simulation *s) {
    simulation_keep_geometry(s);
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
    return (world){s->scene,     preset_scaled(&s->scene->solver, s->transport.scale),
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
