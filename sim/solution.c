#include "sim/solution.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/options.h"
#include "base/sampling.h"
#include "scene/material/surface.h"
#include "sim/geometry/geometry.h"
#include "sim/radiosity/radiosity.h"
#include "sim/receivers/patch_light.h"
#include "sim/receivers/portals.h"
#include "sim/relight/animation.h"
#include "sim/transport/links.h"
#include "sim/transport/patches.h"

static unsigned features_of(const lambert_scene *scene) {
    unsigned features = 0;
    for (size_t i = 0; i < scene->material_count; i++) {
        const scene_material *m = &scene->materials[i];
        features |= material_is_textured(m) ? FEATURE_TEXTURES : 0;
        features |= material_has_alpha(m) ? FEATURE_ALPHA : 0;
        features |= material_is_glass(m) ? FEATURE_GLASS : 0;
    }
    for (size_t i = 0; i < scene->light_count; i++)
        features |= scene->lights[i].luminaire ? FEATURE_LUMINAIRES : 0;
    return features;
}

lambert_status solution_compile(lambert_solution *solution, const device_source *source,
                                lambert_error *error) {
    solution->features |= features_of(solution->scene);
    stage step = stage_begin(solution, "compile");
    return stage_end(&step, device_build(solution->device, source, solution->features, error),
                     error);
}

/* The method. The patches and links serve any lighting. An animation is lit frame by frame. */
static const method_step beginning[] = {{"bvh", geometry_upload}, {"patches", patches_build}, {0}};
static const method_step middle[] = {{"links", links_build}, {"direct", direct_light}, {0}};
static const method_step animated_middle[] = {
    {"links", links_build}, {"direct", animation_create}, {0}};
static const method_step last_rays[] = {{"direct", direct_spill}, {0}};
static const method_step end[] = {{"sweeps", solver_run}, {"aims", aims_for_probes}, {0}};

/* A file that cannot be read, such as a missing .mtl, adds nothing. */
static void digest_file(digest *sum, const char *path) {
    mapped_file file;
    lambert_error ignored;
    if (file_map(path, &file, &ignored) == LAMBERT_OK)
        digest_add(sum, file.bytes, file.size);
    file_unmap(&file);
}

static digest digest_of_files(const lambert_scene *scene) {
    digest sum = {0};
    digest_file(&sum, scene->absolute_path);
    for (size_t i = 0; i < scene->file_count; i++)
        digest_file(&sum, scene->files[i].absolute_path);
    return sum;
}

lambert_status solution_create(lambert_device *device, const lambert_scene *scene,
                               const lambert_solve_options *options, lambert_solution **solution,
                               lambert_error *error) {
    *solution = malloc(sizeof **solution);
    if (!*solution)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory");
    **solution = (lambert_solution){.device = device,
                                    .scene = scene,
                                    .given = scene_retain(scene),
                                    .laid_for = scene_retain(scene),
                                    .options = options ? *options : lambert_solve_defaults(),
                                    .preset = preset_for(&scene->solver),
                                    .kept = {.device = {.device = device}}};
    if (device_ranks(device)->size > 1)
        TRY(ranks_check(device, digest_of_files(scene), error));
    (*solution)->ray_counts = device_ray_counters(device);
    return LAMBERT_OK;
}

const lambert_scene *solution_exchange_scene(lambert_solution *solution,
                                             const lambert_scene *scene) {
    const lambert_scene *before = solution->given;
    solution->scene = solution->given = scene_retain(scene);
    solution->preset = preset_for(&scene->solver);
    return before;
}

lambert_status solution_begin(lambert_device *device, const lambert_scene *scene,
                              const lambert_solve_options *options, lambert_solution **solution,
                              lambert_error *error) {
    TRY(solution_create(device, scene, options, solution, error));
    TRY(solution_compile(*solution, &sim_kernels, error));
    return stages_run(*solution, beginning, error);
}

lambert_status solution_finish(lambert_solution *solution, lambert_error *error) {
    TRY(stages_run(solution, last_rays, error));
    return stages_run(solution, end, error);
}

/* If it is never lit again, its points can make way for the solver's buffers. */
static lambert_status light_still(lambert_solution *solution, lambert_error *error) {
    TRY(stages_run(solution, middle, error));
    TRY(stages_run(solution, last_rays, error));
    if (solution->options.lit_once) {
        pool_release(&solution->point_pool);
        solution->points = NULL;
    }
    return stages_run(solution, end, error);
}

lambert_status lambert_solve(lambert_device *device, const lambert_scene *scene,
                             const lambert_solve_options *options, lambert_solution **solution,
                             lambert_error *error) {
    *solution = NULL;
    lambert_solve_options chosen;
    TRY(TAKE_OPTIONS(&chosen, options, error));
    TRY(options_check_choice("focus", chosen.focus, LAMBERT_FOCUS_SURFACES, error));
    lambert_status status = solution_begin(device, scene, &chosen, solution, error);
    if (status == LAMBERT_OK)
        status = scene->is_animated ? stages_run(*solution, animated_middle, error)
                                    : light_still(*solution, error);
    if (status == LAMBERT_OK)
        (*solution)->options.cache_folder = NULL; /* it was only borrowed */
    else
        lambert_solution_destroy(solution);
    return status;
}

void lambert_solution_destroy(lambert_solution **solution) {
    if (!*solution)
        return;
    animation_release((*solution)->animation);
    pool_release(&(*solution)->paint_pool);
    pool_release(&(*solution)->point_pool);
    pool_release(&(*solution)->lamp_pool);
    pool_release(&(*solution)->surface_pool);
    workspace_release(&(*solution)->kept);
    scene_release(&(*solution)->given);
    scene_release(&(*solution)->laid_for);
    free(*solution);
    *solution = NULL;
}

lambert_stats lambert_solution_stats(const lambert_solution *solution) {
    lambert_stats stats = solution->stats;
    stats.triangles = solution->mesh.count;
    stats.patches = solution->patch_count;
    stats.links = stats.patches * LINKS_PER_ROW;
    for (size_t i = 0; i < solution->block_count; i++)
        stats.link_bytes += stored_links(solution->blocks[i].rows) * sizeof(uint);
    stats.device_bytes = device_memory_use(solution->device).peak_bytes;
    return stats;
}

uint solution_seed(const lambert_solution *solution, stream use) {
    return (uint)hash_bits((uint64_t)solution->scene->solver.seed << 8 | (use + 1U));
}

void launch_geometry(device_launch *launch, const lambert_solution *s) {
    launch->features = s->features;
    LAUNCH_ARGS(launch, s->nodes, s->leaves, s->attributes, s->mappings, s->textures, s->texels,
                s->ray_counts);
}

void launch_patch_lookup(device_launch *launch, const lambert_solution *s) {
    LAUNCH_ARGS(launch, s->charts, s->grids, s->cells, s->sub_patches, s->parent_links);
}

void launch_world(device_launch *launch, const lambert_solution *s) {
    launch_geometry(launch, s);
    launch_patch_lookup(launch, s);
    LAUNCH_ARGS(launch, s->setup, s->materials, s->lamps, s->tables, s->lamp_tree, s->emitters,
                s->emitter_tree, s->emitter_leaves, s->illuminance, s->earlier, s->portals);
}
