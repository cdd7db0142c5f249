/* The steps at rest: a sharp frame, better patches if they are needed, the sensors and a render. */
#include "render/preview/preview.h"
#include "sim/relight/remesh.h"

/* Without room for two models, the one there is will do. */
static lambert_status check_patches(lambert_preview *p, lambert_error *error) {
    bool outgrown;
    TRY(solution_is_outgrown(p->current->light.solution, &outgrown, error));
    lambert_status status =
        outgrown ? preview_create_model(p, &p->next, p->current->light.solution->scene, error)
                 : LAMBERT_OK;
    p->is_fitted = status == LAMBERT_OUT_OF_MEMORY || !outgrown;
    return p->is_fitted ? LAMBERT_OK : status;
}

static lambert_status advance_next(lambert_preview *p, lambert_error *error) {
    const live *now = &p->current->light;
    live *next = &p->next->light;
    bool changed;
    lambert_status status = live_follow(next, now->solution->scene, now->bounces, &changed, error);
    if (status == LAMBERT_OK && !live_is_settled(next))
        status = live_advance(next, p->options.frame_seconds, &changed, error);
    if (status != LAMBERT_OK) {
        preview_retire(p, &p->next);
    } else if (live_is_settled(next)) {
        preview_retire(p, &p->current);
        p->current = p->next;
        p->next = NULL;
        p->is_blended = false;
        return preview_sharpen(p, error);
    }
    p->is_fitted |= status == LAMBERT_OUT_OF_MEMORY;
    return status == LAMBERT_OUT_OF_MEMORY ? LAMBERT_OK : status;
}

static lambert_status finish_light(lambert_preview *p, lambert_error *error) {
    TRY(live_finish(&p->current->light, error));
    p->is_blended = false;
    return preview_sharpen(p, error);
}

static lambert_status finish_readings(lambert_preview *p, lambert_error *error) {
    TRY(gauges_measure(&p->gauges, &p->current->light, error));
    p->is_shown = false;
    return LAMBERT_OK;
}

static lambert_status finish_picture(lambert_preview *p, lambert_error *error) {
    lambert_image **image = &p->finished[p->options.show];
    if (!*image) {
        TRY(live_finish(&p->current->light, error));
        lambert_render_options options = lambert_render_defaults();
        options.camera = p->options.camera;
        options.show = p->options.show;
        TRY(lambert_render(p->current->light.solution, &options, image, error));
    }
    p->grade = GRADE_FINISHED;
    p->is_shown = false;
    return LAMBERT_OK;
}

static lambert_status refine(lambert_preview *p, lambert_error *error) {
    if (p->grade == GRADE_QUICK)
        return preview_sharpen(p, error);
    if (p->next)
        return advance_next(p, error);
    if (!p->is_fitted)
        return check_patches(p, error);
    if (!p->current->light.is_finished)
        return finish_light(p, error);
    return gauges_need_measuring(&p->gauges) ? finish_readings(p, error) : finish_picture(p, error);
}

lambert_status preview_refine(lambert_preview *p, lambert_error *error) {
    live_listen(&p->current->light, true);
    lambert_status status = refine(p, error);
    live_listen(&p->current->light, false);
    return status;
}
