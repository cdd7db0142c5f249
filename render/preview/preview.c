/* Decides what a preview does next. After a change it makes quick frames until the light has
 * settled, and then refines. */
#include "render/preview/preview.h"

#include <stdlib.h>

#include "base/options.h"
#include "scene/changes.h"

#define USUAL_FRAME_SECONDS 0.045

void preview_retire(lambert_preview *p, lit_model **m) {
    if (m == &p->current)
        gauges_unwire(&p->gauges);
    lit_model_destroy(m, &p->retired);
}

/* The first model cannot be called off: a moving mouse would do that for ever. */
lambert_status preview_create_model(lambert_preview *p, lit_model **m, const lambert_scene *scene,
                                    lambert_error *error) {
    lambert_status status =
        lit_model_create(p->device, scene, &p->listener, m == &p->next, m, error);
    if (status != LAMBERT_OK)
        preview_retire(p, m);
    return status;
}

/* ---- Following ---- */

static void drop_finished(lambert_preview *p) {
    for (size_t i = 0; i < SHOW_COUNT; i++)
        lambert_image_destroy(&p->finished[i]);
    p->grade = GRADE_STALE;
    p->is_fitted = false;
}

static bool same_spot(const lambert_spot *a, const lambert_spot *b) {
    if (!a || !b)
        return a == b;
    return same_vec(vec_load(a->position), vec_load(b->position));
}

static void follow_options(lambert_preview *p, const scene_camera *camera,
                           const lambert_preview_options *options) {
    if (!same_view(camera, &p->camera))
        drop_finished(p);
    p->is_blended &= options->show == p->options.show;
    if (!p->is_blended || !same_spot(options->traced, p->options.traced))
        p->grade = GRADE_STALE;
    p->is_shown &= camera->exposure_stops == p->camera.exposure_stops &&
                   camera->white == p->camera.white &&
                   (options->hold_exposure || !p->options.hold_exposure);
    p->camera = *camera;
    p->options = *options;
    if (options->traced) {
        p->traced = *options->traced;
        p->options.traced = &p->traced;
    }
}

/* A render's probes add the last bounce, which its patches therefore lack. */
static int bounces_shown(const lambert_preview *p, const lambert_scene *scene) {
    int bounces = scene->solver.bounces;
    return bounces - (bounces > 0 && p->options.show == LAMBERT_SHOW_PATCHES);
}

static lambert_status follow_scene(lambert_preview *p, const lambert_scene *scene,
                                   lambert_error *error) {
    if (p->current && !same_structure(scene, p->current->light.solution->scene)) {
        preview_retire(p, &p->next);
        preview_retire(p, &p->current);
    }
    if (!p->current) {
        drop_finished(p);
        canvas_forget(&p->canvas);
        gauges_follow(&p->gauges, NULL);
        TRY(preview_create_model(p, &p->current, scene, error));
    }
    bool changed;
    lambert_status status =
        live_follow(&p->current->light, scene, bounces_shown(p, scene), &changed, error);
    if (changed)
        drop_finished(p);
    p->is_shown &= !gauges_follow(&p->gauges, p->options.sensors ? scene : NULL);
    p->gauges.is_measured &= !changed;
    if (status != LAMBERT_OK)
        preview_retire(p, &p->current);
    return status;
}

/* ---- The public face ---- */

static bool is_behind(const lambert_preview *p) {
    return p->grade == GRADE_STALE || !p->is_shown || !live_is_settled(&p->current->light) ||
           !gauges_are_settled(&p->gauges, &p->current->light);
}

/* A render cannot show a traced patch. */
static bool can_refine(const lambert_preview *p) {
    grade best = p->options.traced ? GRADE_SHARP : GRADE_FINISHED;
    return !p->options.moving && (p->grade < best || gauges_need_measuring(&p->gauges));
}

static lambert_status take_step(lambert_preview *p, const lambert_scene *scene,
                                const lambert_preview_options *options, frame **f,
                                lambert_error *error) {
    TRY(scene_check_camera(scene, options->camera, error));
    if ((unsigned)options->show >= SHOW_COUNT || !(options->frame_seconds > 0))
        return FAIL(error, LAMBERT_BAD_INPUT, "a preview needs a known show and a frame time");
    follow_options(p, &scene->cameras[options->camera], options);
    TRY(follow_scene(p, scene, error));
    if (is_behind(p))
        return preview_keep_up(p, f, error);
    if (can_refine(p))
        TRY(preview_refine(p, error));
    return p->is_shown ? LAMBERT_OK : preview_hand_out(p, f, error);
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
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory");
    **preview = (lambert_preview){.device = device,
                                  .listener = listener ? *listener : (lambert_listener){0},
                                  .canvas = {.pool = {.device = device}}};
    lambert_status status = darkroom_create(&(*preview)->darkroom, device, error);
    if (status == LAMBERT_OK)
        status = shelf_create(&(*preview)->shelf, error);
    if (status != LAMBERT_OK)
        lambert_preview_destroy(preview);
    return status;
}

void lambert_preview_destroy(lambert_preview **preview) {
    lambert_preview *p = *preview;
    if (!p)
        return;
    drop_finished(p);
    preview_retire(p, &p->next);
    preview_retire(p, &p->current);
    gauges_follow(&p->gauges, NULL);
    pool_release(&p->canvas.pool);
    pool_release(&p->darkroom.pool);
    shelf_release(p->shelf);
    free(p);
    *preview = NULL;
}

lambert_status lambert_preview_measure(lambert_preview *preview, const lambert_spot *spot,
                                       double *lux, lambert_error *error) {
    *lux = spot->lux;
    if (!preview->current || !preview->current->light.is_finished)
        return LAMBERT_OK;
    TRY(live_finish(&preview->current->light, error));
    return measure_spot(preview->current->light.solution, spot, lux, error);
}

lambert_stats lambert_preview_stats(const lambert_preview *preview) {
    if (!preview->current)
        return preview->retired;
    lambert_stats stats = lambert_solution_stats(preview->current->light.solution);
    stages_add(&stats, &preview->retired);
    stats.residual = lesser(stats.residual, 1); /* just after a change there may be no bound yet */
    return stats;
}
