/* Progressive refinement for a viewer. After a change the preview makes quick frames until the
 * light has converged. At rest it refines: a frame at full resolution, new patches if they are
 * needed, the sensors, and the picture of lambert_render. */
#include "render/preview/preview.h"

#include "base/api.h"
#include "base/clock.h"
#include "render/picture.h"
#include "scene/changes.h"
#include "scene/shape/units.h"
#include "sim/receivers/verification.h"

#include <stdlib.h>

#define USUAL_FRAME_SECONDS 0.045
/* The light's part of a quick frame. The picture has the rest, and at least as much. */
#define LIGHT_FRACTION 0.4

static const mesh_request FIRST_MESH = {LAMBERT_FOCUS_ALL, .scale = 1};

/* For the steps at rest, which report progress and can be cancelled. */
static job cancellable_job(lambert_preview *p, lambert_error *error) {
    return job_on(p->device, p->listener, &p->stats, error);
}

/* For the short steps between frames, which only warn. */
static job interactive_job(lambert_preview *p, lambert_error *error) {
    lambert_listener warnings = {.warning = p->listener.warning, .user = p->listener.user};
    return job_on(p->device, warnings, &p->stats, error);
}

/* ---- Solutions ---- */

static void destroy_solution(lambert_preview *p, preview_solution **doomed) {
    preview_solution *m = *doomed;
    if (!m)
        return;
    if (m == p->current)
        live_sensors_detach(&p->sensors);
    lights_release(&m->drawn);
    pool_release(&m->pool);
    progressive_release(&m->light);
    free(m);
    *doomed = NULL;
}

/* A failure leaves `*created` NULL. */
static lambert_status create_solution(job *j, lambert_preview *p, const lambert_scene *scene,
                                      const mesh_request *request, preview_solution **created) {
    preview_solution *m = *created = calloc(1, sizeof *m);
    if (!m)
        return OUT_OF_MEMORY(j->error);
    m->pool.device = j->device;
    preview_expect_kernels(j->device, scene);
    lambert_status status = progressive_create(j, scene, request, &m->light);
    if (status == LAMBERT_OK)
        status = STAGE(j, "patches", prepare_drawing(j, m));
    if (status != LAMBERT_OK)
        destroy_solution(p, created);
    return status;
}

/* The light's steps cannot be cancelled, and only casting links lasts long enough to report. */
static lambert_status advance_light(lambert_preview *p, progressive *light, double seconds,
                                    bool *improved, lambert_error *error) {
    job j = interactive_job(p, error);
    uint linked_rows = light->linked_rows;
    TRY(progressive_advance(&j, seconds, light, improved));
    if (light->linked_rows > linked_rows)
        report_progress(&p->listener, "links",
                        (double)light->linked_rows / light->simulation.transport.patch_count);
    return LAMBERT_OK;
}

/* ---- Taking up changes ---- */

static void drop_finished(lambert_preview *p) {
    for (size_t i = 0; i < SHOW_COUNT; i++)
        lambert_image_destroy(&p->finished[i]);
    p->refinement = REFINEMENT_STALE;
    p->is_meshed = false;
}

static bool same_spot(const lambert_spot *a, const lambert_spot *b) {
    return a && b ? same_vec(vec_load(a->position), vec_load(b->position)) : a == b;
}

static void update_options(lambert_preview *p, const scene_camera *camera,
                           const lambert_preview_options *options) {
    if (!same_view(camera, &p->camera))
        drop_finished(p);
    p->is_blended &= options->show == p->options.show;
    if (!p->is_blended || !same_spot(options->traced, p->options.traced))
        p->refinement = REFINEMENT_STALE;
    p->is_shown &= camera->exposure_stops == p->camera.exposure_stops &&
                   camera->white == p->camera.white &&
                   (options->hold_exposure || !p->options.hold_exposure);
    p->camera = *camera;
    p->options = *options;
    if (options->traced) {
        p->inspected = *options->traced;
        p->options.traced = &p->inspected;
    }
}

/* A quick frame has no final gather, so its patches carry the last bounce too. But a picture of the
 * patches themselves must match that of lambert_render. */
static int bounces_shown(const lambert_preview *p, const lambert_scene *scene) {
    return p->options.show == LAMBERT_SHOW_PATCHES ? goal_for_gather(scene).bounces
                                                   : scene->solver.bounces;
}

static lambert_status update_scene(lambert_preview *p, const lambert_scene *scene,
                                   lambert_error *error) {
    bool is_new = !p->current || scene->triangles != p->current->light.simulation.scene->triangles;
    if (p->current && !same_structure(scene, p->current->light.simulation.scene)) {
        destroy_solution(p, &p->next);
        destroy_solution(p, &p->current);
    }
    if (!p->current) {
        drop_finished(p);
        framebuffer_forget(&p->framebuffer);
        live_sensors_update(&p->sensors, NULL);
        job meshing = cancellable_job(p, error);
        meshing.listener.cancelled = NULL; /* a moving mouse would cancel it for ever */
        TRY(create_solution(&meshing, p, scene, &FIRST_MESH, &p->current));
        if (is_new) { /* an edit would only repeat the warnings */
            warn_of_units(scene, &p->listener);
            warn_of_findings(scene, &p->current->light.simulation.geometry.findings,
                             FOR_PICTURES | FOR_SENSORS, &p->listener);
        }
    }
    p->is_meshed &= scene->sensors == p->current->light.simulation.scene->sensors;
    job j = interactive_job(p, error);
    bool changed;
    lambert_status status =
        progressive_update(&j, scene, bounces_shown(p, scene), &p->current->light, &changed);
    if (changed)
        drop_finished(p);
    p->is_shown &= !live_sensors_update(&p->sensors, p->options.sensors ? scene : NULL);
    p->sensors.is_measured &= !changed;
    if (status != LAMBERT_OK) {
        destroy_solution(p, &p->next);
        destroy_solution(p, &p->current);
    }
    return status;
}

/* ---- Frames ---- */

static lambert_status draw(job *j, lambert_preview *p, int coarseness) {
    preview_solution *m = p->current;
    if (!p->is_blended)
        TRY(blend_update(j, &m->light, p->options.show, &m->blend));
    p->is_blended = true;
    p->refinement = REFINEMENT_STALE;
    TRY(inspector_update(j, &m->light, p->options.traced, &m->inspector));
    TRY(framebuffer_draw(j, &p->framebuffer, m, &p->camera, p->options.show, coarseness));
    p->refinement = coarseness > 0 ? REFINEMENT_REDUCED : REFINEMENT_FULL_RESOLUTION;
    p->is_shown = false;
    return LAMBERT_OK;
}

/* Makes a frame of the framebuffer, or of the finished picture. */
static lambert_status present(job *j, lambert_preview *p, frame **f) {
    adaptation adapt = p->options.hold_exposure ? ADAPT_NEVER
                       : p->options.moving      ? ADAPT_GRADUALLY
                                                : ADAPT_AT_ONCE;
    TRY(frame_create(j, p->frames, &p->framebuffer, p->current, p->options.moving, f));
    TRY(frame_add_readings(*f, &p->sensors, j->error));
    if (p->refinement == REFINEMENT_FINISHED)
        TRY(frame_finish(*f, p->finished[p->options.show], j->error));
    TRY(tone_map_frame(j, &p->tone_mapper, &p->framebuffer, &p->camera, p->options.show, adapt,
                       *f));
    p->is_shown = true;
    return LAMBERT_OK;
}

static lambert_status draw_quick_frame(job *j, lambert_preview *p, double seconds, frame **f) {
    TRY(draw(j, p, framebuffer_pace(&p->framebuffer, &p->camera, seconds)));
    return present(j, p, f);
}

/* Advances the light and the sensors, and makes a quick frame if that would show anything new.
 * While nobody waits for a frame, the light gets a whole frame's time. */
static lambert_status advance_interactively(job *j, lambert_preview *p, frame **f) {
    progressive *light = &p->current->light;
    double seconds = p->options.frame_seconds, light_s = LIGHT_FRACTION * seconds,
           started_s = now_s();
    bool improved = false, is_stale = p->refinement == REFINEMENT_STALE;
    if (!progressive_has_converged(light))
        TRY(advance_light(p, light, is_stale ? light_s : seconds, &improved, j->error));
    p->is_blended &= !improved;
    if (improved || !live_sensors_have_converged(&p->sensors, light)) {
        TRY(live_sensors_estimate(j, &p->sensors, light));
        p->is_shown &= !p->sensors.can_be_shown || p->sensors.is_measured;
    }
    if (!is_stale && !improved)
        return LAMBERT_OK;
    double spent_s = is_stale ? now_s() - started_s : light_s;
    TRY(STAGE(j, "frames", draw_quick_frame(j, p, greater(seconds - spent_s, light_s), f)));
    framebuffer_note_time(&p->framebuffer, j->stage_seconds);
    return LAMBERT_OK;
}

/* ---- At rest ---- */

static lambert_status draw_full_resolution(job *j, lambert_preview *p) {
    return STAGE(j, "frames", draw(j, p, 0));
}

/* Without room for two solutions, the current one will do. */
static lambert_status check_mesh(job *j, lambert_preview *p) {
    simulation *s = &p->current->light.simulation;
    bool needs;
    TRY(transport_needs_remeshing(j, s->scene, &s->geometry, &s->transport, &needs));
    lambert_status status =
        needs ? create_solution(j, p, s->scene, &FIRST_MESH, &p->next) : LAMBERT_OK;
    p->is_meshed = status == LAMBERT_OUT_OF_MEMORY || !needs;
    return p->is_meshed ? LAMBERT_OK : status;
}

/* Starts on finer patches if the finished light misses its promise, and there may be any. */
static lambert_status judge_light(job *j, lambert_preview *p) {
    world w = simulation_world(&p->current->light.simulation);
    mesh_request finer;
    if (!p->current->lacks_room && needs_finer_mesh(j, &w, &finer)) {
        lambert_status status = create_solution(j, p, w.scene, &finer, &p->next);
        if (status != LAMBERT_OUT_OF_MEMORY)
            return status;
    }
    warn_of_bias(j, &w);
    p->current->is_judged = true;
    return LAMBERT_OK;
}

static lambert_status advance_next(job *j, lambert_preview *p) {
    const progressive *now = &p->current->light;
    progressive *next = &p->next->light;
    job interactive = interactive_job(p, j->error);
    bool changed;
    lambert_status status =
        progressive_update(&interactive, now->simulation.scene, now->bounces, next, &changed);
    if (status == LAMBERT_OK && !progressive_has_converged(next))
        status = advance_light(p, next, p->options.frame_seconds, &changed, j->error);
    if (status != LAMBERT_OK) {
        destroy_solution(p, &p->next);
    } else if (progressive_has_converged(next)) {
        destroy_solution(p, &p->current);
        p->current = p->next;
        p->next = NULL;
        p->is_blended = false;
        return draw_full_resolution(j, p);
    }
    p->is_meshed |= status == LAMBERT_OUT_OF_MEMORY;
    p->current->lacks_room |= status == LAMBERT_OUT_OF_MEMORY;
    return status == LAMBERT_OUT_OF_MEMORY ? LAMBERT_OK : status;
}

/* Takes the next step towards the finished picture. */
static lambert_status refine(job *j, lambert_preview *p) {
    progressive *light = &p->current->light;
    if (p->refinement == REFINEMENT_REDUCED)
        return draw_full_resolution(j, p);
    if (p->next)
        return advance_next(j, p);
    if (!p->is_meshed)
        return check_mesh(j, p);
    if (!light->is_finished) {
        TRY(progressive_finish(j, light));
        p->is_blended = p->current->is_judged = false;
        return draw_full_resolution(j, p);
    }
    if (!p->current->is_judged)
        return judge_light(j, p);
    world w = simulation_world(&light->simulation);
    if (live_sensors_need_measuring(&p->sensors)) {
        TRY(STAGE(j, "sensors", live_sensors_measure(j, &p->sensors, &w)));
    } else {
        lambert_render_options options = {.camera = p->options.camera, .show = p->options.show};
        if (!p->finished[options.show])
            TRY(render_still(j, &w, options, &p->finished[options.show]));
        p->refinement = REFINEMENT_FINISHED;
    }
    p->is_shown = false;
    return LAMBERT_OK;
}

/* ---- The public functions ---- */

static bool is_behind(const lambert_preview *p) {
    return p->refinement == REFINEMENT_STALE || !p->is_shown ||
           !progressive_has_converged(&p->current->light) ||
           !live_sensors_have_converged(&p->sensors, &p->current->light);
}

/* The finished picture cannot show an inspected patch. */
static bool can_refine(const lambert_preview *p) {
    refinement best = p->options.traced ? REFINEMENT_FULL_RESOLUTION : REFINEMENT_FINISHED;
    return !p->options.moving && (p->refinement < best || live_sensors_need_measuring(&p->sensors));
}

static lambert_status take_step(lambert_preview *p, const lambert_scene *scene,
                                const lambert_preview_options *options, frame **f,
                                lambert_error *error) {
    TRY(scene_check_camera(scene, options->camera, error));
    if (!(options->frame_seconds > 0))
        return FAIL(error, LAMBERT_BAD_INPUT, "a preview needs a positive frame time");
    update_options(p, &scene->cameras[options->camera], options);
    TRY(update_scene(p, scene, error));
    job interactive = interactive_job(p, error), cancellable = cancellable_job(p, error);
    if (is_behind(p))
        TRY(advance_interactively(&interactive, p, f));
    else if (can_refine(p))
        TRY(refine(&cancellable, p));
    return p->is_shown ? LAMBERT_OK : STAGE(&interactive, "frames", present(&interactive, p, f));
}

lambert_status lambert_preview_step(lambert_preview *preview, const lambert_scene *scene,
                                    const lambert_preview_options *options, lambert_frame **made,
                                    bool *idle, lambert_error *error) {
    *made = NULL;
    *idle = false;
    lambert_preview_options chosen;
    TRY(TAKE_OPTIONS(&chosen, options, error));
    TRY(options_check_choice("show", chosen.show, LAMBERT_SHOW_LUMINANCE, error));
    if (chosen.frame_seconds == 0)
        chosen.frame_seconds = USUAL_FRAME_SECONDS;
    frame *f = NULL;
    lambert_status status = take_step(preview, scene, &chosen, &f, error);
    *made = f ? &f->shown : NULL;
    *idle = status == LAMBERT_OK && !is_behind(preview) && !can_refine(preview);
    if (status != LAMBERT_OK)
        lambert_frame_destroy(made);
    return status;
}

lambert_status lambert_preview_create(lambert_device *device, const lambert_listener *listener,
                                      lambert_preview **preview, lambert_error *error) {
    *preview = NULL;
    if (device_ranks(device)->size > 1)
        return FAIL(error, LAMBERT_BAD_INPUT, "a crew cannot share a preview");
    *preview = malloc(sizeof **preview);
    if (!*preview)
        return OUT_OF_MEMORY(error);
    **preview = (lambert_preview){.device = device,
                                  .listener = listener ? *listener : (lambert_listener){0},
                                  .framebuffer = {.pool = {.device = device}}};
    lambert_status status = tone_mapper_create(device, &(*preview)->tone_mapper, error);
    if (status == LAMBERT_OK)
        status = frame_pool_create(&(*preview)->frames, error);
    if (status != LAMBERT_OK)
        lambert_preview_destroy(preview);
    return status;
}

void lambert_preview_destroy(lambert_preview **preview) {
    lambert_preview *p = *preview;
    if (!p)
        return;
    drop_finished(p);
    destroy_solution(p, &p->next);
    destroy_solution(p, &p->current);
    live_sensors_update(&p->sensors, NULL);
    pool_release(&p->framebuffer.pool);
    pool_release(&p->tone_mapper.pool);
    frame_pool_release(p->frames);
    free(p);
    *preview = NULL;
}

lambert_status lambert_preview_measure(lambert_preview *preview, const lambert_spot *spot,
                                       double *lux, lambert_error *error) {
    *lux = spot->lux;
    if (!preview->current || !preview->current->light.is_finished)
        return LAMBERT_OK;
    job j = interactive_job(preview, error);
    world w = simulation_world(&preview->current->light.simulation);
    return STAGE(&j, "sensors", measure_spot(&j, &w, spot, lux));
}

lambert_stats lambert_preview_stats(const lambert_preview *preview) {
    lambert_stats stats = preview->stats;
    stats.residual = lesser(stats.residual, 1); /* just after a change there may be no bound yet */
    return preview->current
               ? simulation_stats(&preview->current->light.simulation, preview->device, stats)
               : stats;
}
