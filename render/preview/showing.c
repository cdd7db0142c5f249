/* The steps that sketch a picture and hand it out. */
#include "render/preview/preview.h"

#include "base/clock.h"

/* The light's share of a quick frame; the picture has the rest, and at least as much. */
#define LIGHT_SHARE 0.4

static lambert_status sketch(lambert_preview *p, int coarseness, lambert_error *error) {
    lit_model *m = p->current;
    lambert_show show = p->options.show;
    if (!p->is_blended)
        TRY(blend_update(&m->blend, &m->light, show, error));
    p->is_blended = true;
    p->grade = GRADE_STALE;
    TRY(tracer_update(&m->tracer, &m->light, p->options.traced, error));
    TRY(canvas_sketch(&p->canvas, m, &p->camera, show, coarseness, error));
    p->grade = coarseness > 0 ? GRADE_QUICK : GRADE_SHARP;
    p->is_shown = false;
    return LAMBERT_OK;
}

static lambert_status tone_map_pixels(lambert_preview *p, frame **f, workspace *scratch,
                                      lambert_error *error) {
    lambert_show show = p->options.show;
    adaptation adapt = p->options.hold_exposure ? ADAPT_NEVER
                       : p->options.moving      ? ADAPT_GENTLY
                                                : ADAPT_AT_ONCE;
    TRY(frame_create(p->shelf, &p->canvas, p->current, p->options.moving, f, error));
    TRY(frame_add_readings(*f, &p->gauges, error));
    if (p->grade == GRADE_FINISHED)
        TRY(frame_finish(*f, p->finished[show], error));
    TRY(darkroom_develop(&p->darkroom, &p->canvas, &p->camera, show, adapt, *f, scratch, error));
    p->is_shown = true;
    return LAMBERT_OK;
}

lambert_status preview_hand_out(lambert_preview *p, frame **f, lambert_error *error) {
    stage step = stage_begin(p->current->light.solution, "frames");
    return stage_end(&step, tone_map_pixels(p, f, &step.scratch, error), error);
}

static lambert_status make_quick_frame(lambert_preview *p, double seconds, frame **f,
                                       lambert_error *error) {
    stage step = stage_begin(p->current->light.solution, "frames");
    lambert_status status = sketch(p, canvas_pace(&p->canvas, &p->camera, seconds), error);
    if (status == LAMBERT_OK)
        status = tone_map_pixels(p, f, &step.scratch, error);
    TRY(stage_end(&step, status, error));
    canvas_note_time(&p->canvas, now_s() - step.started_s);
    return LAMBERT_OK;
}

lambert_status preview_sharpen(lambert_preview *p, lambert_error *error) {
    stage step = stage_begin(p->current->light.solution, "frames");
    return stage_end(&step, sketch(p, 0, error), error);
}

/* While nobody waits for a frame, the light gets a whole frame's time. */
lambert_status preview_keep_up(lambert_preview *p, frame **f, lambert_error *error) {
    double seconds = p->options.frame_seconds, started_s = now_s();
    bool improved = false;
    if (!live_is_settled(&p->current->light))
        TRY(live_advance(&p->current->light,
                         p->grade == GRADE_STALE ? LIGHT_SHARE * seconds : seconds, &improved,
                         error));
    p->is_blended &= !improved;
    if (improved || !gauges_are_settled(&p->gauges, &p->current->light)) {
        TRY(gauges_estimate(&p->gauges, &p->current->light, error));
        p->is_shown &= !p->gauges.are_fit || p->gauges.is_measured;
    }
    if (p->grade != GRADE_STALE && !improved)
        return p->is_shown ? LAMBERT_OK : preview_hand_out(p, f, error);
    double spent = p->grade == GRADE_STALE ? now_s() - started_s : LIGHT_SHARE * seconds;
    return make_quick_frame(p, greater(seconds - spent, LIGHT_SHARE * seconds), f, error);
}
