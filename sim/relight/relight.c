/* A solution for another scene, from as much of the last one as still holds. Unlike a preview's,
 * its light owes nothing to the light before. */
#include "scene/changes.h"
#include "sim/geometry/materials.h"
#include "sim/receivers/patch_light.h"
#include "sim/relight/remesh.h"

static bool may_keep_links(const lambert_solution *s, const lambert_scene *scene) {
    return !s->options.lit_once && !s->animation && !scene->is_animated &&
           same_structure(s->scene, scene);
}

static lambert_status upload_paints(lambert_solution *s, workspace *scratch, lambert_error *error) {
    return paints_upload(s, &scratch->host, error);
}

static lambert_status light_anew(lambert_solution *s, const lambert_scene *before,
                                 lambert_error *error) {
    TRY(solution_compile(s, &sim_kernels, error));
    if (!same_texel_limits(s->scene, before))
        TRY(stages_run(s, (const method_step[]){{"bvh", upload_paints}, {0}}, error));
    TRY(stages_run(s, (const method_step[]){{"direct", direct_light}, {0}}, error));
    return solution_finish(s, error);
}

static lambert_status follow(lambert_solution *s, const lambert_scene *scene, bool *outgrown,
                             lambert_error *error) {
    const lambert_scene *before = solution_exchange_scene(s, scene);
    lambert_status status = solution_is_outgrown(s, outgrown, error);
    if (status == LAMBERT_OK && !*outgrown && !same_outcome(scene, before))
        status = light_anew(s, before, error);
    scene_release(&before);
    return status;
}

/* The old solution goes first, so that a scene that fitted the device still does. */
static lambert_status solve_afresh(lambert_solution **solution, const lambert_scene *scene,
                                   lambert_error *error) {
    lambert_device *device = (*solution)->device;
    lambert_solve_options options = (*solution)->options;
    scene_retain(scene); /* which the solution may be the last to hold */
    lambert_solution_destroy(solution);
    lambert_status status = lambert_solve(device, scene, &options, solution, error);
    scene_release(&scene);
    return status;
}

lambert_status lambert_relight(lambert_solution **solution, const lambert_scene *scene,
                               lambert_error *error) {
    if (!*solution)
        return FAIL(error, LAMBERT_BAD_INPUT, "there is no solution: a failure has destroyed it");
    bool outgrown = !may_keep_links(*solution, scene);
    lambert_status status = outgrown ? LAMBERT_OK : follow(*solution, scene, &outgrown, error);
    if (status != LAMBERT_OK) {
        lambert_solution_destroy(solution);
        return status;
    }
    return outgrown ? solve_afresh(solution, scene, error) : LAMBERT_OK;
}
