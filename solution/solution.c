#include "solution/solution.h"

#include "base/api.h"
#include "render/picture.h"
#include "scene/changes.h"
#include "scene/shape/units.h"
#include "sim/receivers/averages.h"
#include "sim/transport/patches.h"

#include <stdlib.h>

job solution_job(lambert_solution *solution, lambert_error *error) {
    return job_on(solution->device, solution->options.listener, &solution->stats, error);
}

const lambert_scene *solution_scene(const lambert_solution *solution) {
    return solution->frame ? solution->frame : solution->simulation.scene;
}

/* A transport that a failure has left half traced is dropped, and the next call traces another. */
static lambert_status solve_deferred(job *j, lambert_solution *solution) {
    simulation *s = &solution->simulation;
    const transport before = s->transport;
    lambert_status status = LAMBERT_OK;
    if (!before.points)
        status = solve_transport(j, &(mesh_request){solution->options.focus, .scale = 1}, NULL, s);
    if (status == LAMBERT_OK)
        status = solve_lighting(j, s->scene, NULL, s);
    solution->is_stale = status != LAMBERT_OK;
    if (solution->is_stale && (!before.points || !s->transport.points ||
                               s->transport.refinements != before.refinements)) {
        simulation_keep_geometry(s);
        s->transport = (transport){0};
    }
    return status;
}

lambert_status solution_world(job *j, lambert_solution *solution, world *w) {
    if (solution->frame)
        return animation_solve_frame(j, &solution->animation, solution->frame, w);
    if (solution->is_stale)
        TRY(solve_deferred(j, solution));
    *w = simulation_world(&solution->simulation);
    return LAMBERT_OK;
}

/* ---- Solving ---- */

static lambert_status solve(lambert_solution *s, const lambert_scene *scene, lambert_error *error) {
    job j = solution_job(s, error);
    TRY(simulation_begin(&j, scene, &s->simulation));
    if (s->options.focus == LAMBERT_FOCUS_CAMERAS || s->options.focus == LAMBERT_FOCUS_ALL)
        pictures_expect_kernels(j.device, scene);
    TRY(solve_scene(&j, &s->options, &s->simulation));
    if (!scene->is_animated) {
        if (s->options.lit_once)
            transport_release_points(&s->simulation.transport);
        return LAMBERT_OK;
    }
    s->frame = scene_retain(scene);
    return STAGE(&j, "direct", animation_create(&j, &s->simulation, &s->animation));
}

lambert_status lambert_solve(lambert_device *device, const lambert_scene *scene,
                             const lambert_solve_options *options, lambert_solution **solution,
                             lambert_error *error) {
    *solution = NULL;
    lambert_solve_options chosen;
    TRY(TAKE_OPTIONS(&chosen, options, error));
    TRY(options_check_choice("focus", chosen.focus, LAMBERT_FOCUS_SURFACES, error));
    *solution = calloc(1, sizeof **solution);
    if (!*solution)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory");
    warn_of_units(scene, &chosen.listener);
    (*solution)->device = device;
    (*solution)->options = chosen;
    (*solution)->error_percent = NAN;
    lambert_status status = solve(*solution, scene, error);
    (*solution)->options.cache_folder = NULL; /* it was only borrowed */
    if (status == LAMBERT_OK)
        warn_of_findings(scene, &(*solution)->simulation.geometry.findings,
                         results_of(chosen.focus), &chosen.listener);
    else
        lambert_solution_destroy(solution);
    return status;
}

void lambert_solution_destroy(lambert_solution **solution) {
    lambert_solution *s = *solution;
    if (!s)
        return;
    shares_release(&s->shares);
    shares_release(&s->frame_shares);
    frame_cache_release(&s->pictures);
    animation_release(&s->animation);
    simulation_release(&s->simulation);
    scene_release(&s->frame);
    free(s);
    *solution = NULL;
}

static lambert_status check_moved(const job *j, lambert_solution *solution,
                                  const lambert_scene *scene) {
    return geometry_check_moves(j, scene, results_of(solution->options.focus),
                                &solution->simulation.geometry);
}

static bool same_views(const lambert_scene *a, const lambert_scene *b) {
    bool is_same = a->camera_count == b->camera_count;
    for (size_t i = 0; i < a->camera_count && is_same; i++)
        is_same = same_view(&a->cameras[i], &b->cameras[i]);
    return is_same;
}

/* Sensors may be read from the matrix, so the patches wait until something else needs them. */
static lambert_status defer_light(job *j, lambert_solution *solution, const lambert_scene *before) {
    lighting_set *set = &solution->shares.lightings;
    solution->is_dimmed = solution->is_stale = true;
    solution->unmixed_edits++;
    TRY(lightings_take_up(set, before, j->error));
    TRY(lightings_take_up(set, solution->simulation.scene, j->error));
    return check_cancelled(&j->listener, j->error);
}

static lambert_status update_light(job *j, lambert_solution *solution, const lambert_scene *before,
                                   bool only_dims) {
    simulation *s = &solution->simulation;
    TRY(check_moved(j, solution, s->scene));
    if (only_dims)
        return same_radiosity(s->scene, before) ? LAMBERT_OK : defer_light(j, solution, before);
    shares_release(&solution->shares);
    solution->is_dimmed = solution->is_stale = false;
    solution->unmixed_edits = 0;
    return solve_lighting(j, s->scene, NULL, s);
}

/* Lights the same transport anew, unless the scene needs another. */
static lambert_status relight(lambert_solution *solution, const lambert_scene *scene,
                              bool *needs_transport, lambert_error *error) {
    simulation *s = &solution->simulation;
    *needs_transport = solution->options.lit_once || s->scene->is_animated || scene->is_animated ||
                       !s->transport.points || !same_structure(s->scene, scene);
    if (*needs_transport)
        return LAMBERT_OK;
    job j = solution_job(solution, error);
    bool only_dims = same_but_brightness(scene, s->scene) && scene->sensors == s->scene->sensors;
    if (!only_dims || !same_views(scene, s->scene) ||
        !transport_fits_emitters(scene, &s->geometry, &s->transport))
        TRY(transport_needs_remeshing(&j, scene, &s->geometry, &s->transport, needs_transport));
    if (*needs_transport)
        return LAMBERT_OK;
    const lambert_scene *before = scene_retain(s->scene);
    lambert_status status = simulation_update(&j, scene, s);
    if (status == LAMBERT_OK)
        status = update_light(&j, solution, before, only_dims);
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
    bool needs_transport;
    lambert_status status = relight(*solution, scene, &needs_transport, error);
    if (status == LAMBERT_OK)
        return needs_transport ? solve_afresh(solution, scene, error) : LAMBERT_OK;
    lambert_solution_destroy(solution);
    return status;
}

lambert_status lambert_solution_seek(lambert_solution *solution, long frame, lambert_error *error) {
    if (frame < -LAMBERT_MAX_FRAME || frame > LAMBERT_MAX_FRAME)
        return FAIL(error, LAMBERT_BAD_INPUT, "frame %ld is past the limit of %d", frame,
                    LAMBERT_MAX_FRAME);
    if (!solution->frame)
        return LAMBERT_OK;
    lambert_scene *sought;
    TRY(scene_at_frame(solution->simulation.scene, frame, &sought, error));
    scene_release(&solution->frame);
    solution->frame = sought;
    job j = solution_job(solution, error);
    return check_moved(&j, solution, sought);
}

/* ---- Readings ---- */

lambert_stats lambert_solution_stats(const lambert_solution *solution) {
    return simulation_stats(&solution->simulation, solution->device, solution->stats);
}

/* Of an animation's frames, only the first to miss it warns. */
void solution_set_error(lambert_solution *solution, double error_percent) {
    const lambert_scene *scene = solution_scene(solution);
    double promise = 100 * preset_for(&scene->solver).picture_promise,
           mean = MEAN_OVER_BOUND * error_percent;
    solution->error_percent = error_percent;
    if (!(mean > promise) || (solution->frame && solution->animation.has_warned))
        return;
    solution->animation.has_warned = true;
    report_warning(&solution->options.listener,
                   "%s: the limit of work came before the promised error of %g %%: the picture is "
                   "about %.2g %% off on average",
                   scene->path, promise, mean);
}

double lambert_solution_error_percent(const lambert_solution *solution) {
    return solution->error_percent;
}

double lambert_solution_sky_lux(const lambert_solution *solution) {
    return scene_sky_lux(solution_scene(solution));
}

static lambert_status measure_surfaces(lambert_solution *solution, lambert_grouping by,
                                       bool with_backs, surface_means *means,
                                       lambert_error *error) {
    TRY(options_check_choice("grouping", by, LAMBERT_BY_FACE, error));
    job j = solution_job(solution, error);
    world w;
    TRY(solution_world(&j, solution, &w));
    lambert_status status = STAGE(&j, "surfaces", surfaces_measure(&j, &w, by, with_backs, means));
    if (status != LAMBERT_OK) {
        free(means->surfaces);
        free(means->details);
        *means = (surface_means){0};
    }
    return status;
}

lambert_status lambert_measure_surfaces(lambert_solution *solution, lambert_grouping by,
                                        lambert_surface **surfaces, size_t *count,
                                        lambert_error *error) {
    surface_means means = {0};
    lambert_status status = measure_surfaces(solution, by, false, &means, error);
    free(means.details);
    *surfaces = means.surfaces;
    *count = means.count;
    return status;
}

lambert_status lambert_measure_surface_details(lambert_solution *solution, lambert_grouping by,
                                               lambert_surface **surfaces,
                                               lambert_surface_detail **details, size_t *count,
                                               lambert_error *error) {
    surface_means means = {0};
    lambert_status status = measure_surfaces(solution, by, true, &means, error);
    *surfaces = means.surfaces;
    *details = means.details;
    *count = means.count;
    return status;
}

lambert_status lambert_render(lambert_solution *solution, const lambert_render_options *options,
                              lambert_image **image, lambert_error *error) {
    *image = NULL;
    lambert_render_options chosen;
    TRY(TAKE_OPTIONS(&chosen, options, error));
    TRY(options_check_choice("show", chosen.show, LAMBERT_SHOW_LUMINANCE, error));
    TRY(scene_check_camera(solution_scene(solution), chosen.camera, error));
    job j = solution_job(solution, error);
    if (solution->frame) {
        TRY(render_frame(&j, &solution->pictures, &solution->animation, solution->frame, chosen,
                         image));
    } else {
        world w;
        TRY(solution_world(&j, solution, &w));
        TRY(render_still(&j, &w, chosen, image));
    }
    solution_set_error(solution, (*image)->error_percent);
    return LAMBERT_OK;
}
