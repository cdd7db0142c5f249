#include "bench/rehearsal.h"

#include "bench/motion.h"
#include "bench/trial.h"
#include "tests/preview/reader.h"

lambert_status rehearsal_move(rehearsal *h, double turn, lambert_error *error) {
    light_edit edit = put_light(h->original, circling_place(h->original, turn), -1);
    lambert_scene_destroy(&h->scene);
    return lambert_scene_edit(h->original, (const char *[]){edit.text}, 1, &h->scene, error);
}

lambert_status rehearsal_step(const rehearsal *h, double frame_seconds, bool *idle,
                              lambert_error *error) {
    lambert_preview_options options = lambert_preview_defaults();
    options.moving = true;
    options.frame_seconds = frame_seconds;
    lambert_frame *made = NULL;
    TRY(lambert_preview_step(h->preview, h->scene, &options, &made, idle, error));
    lambert_frame_destroy(&made);
    return LAMBERT_OK;
}

lambert_status rehearsal_settle(const rehearsal *h, lambert_error *error) {
    for (bool idle = false; !idle;)
        TRY(rehearsal_step(h, 0, &idle, error));
    return LAMBERT_OK;
}

lambert_status rehearsal_judge(const rehearsal *h, lambert_difference *difference,
                               lambert_error *error) {
    trial fresh = {.task = TASK_RENDER, .runs = 1};
    lambert_image *shown = NULL;
    lambert_status status = trial_run(&fresh, h->preview->device, h->scene, error);
    if (status == LAMBERT_OK)
        status = read_framebuffer(h->preview, &shown, error);
    if (status == LAMBERT_OK)
        status = lambert_image_compare(shown, fresh.image, difference, NULL, error);
    lambert_image_destroy(&shown);
    trial_release(&fresh);
    return status;
}

static lambert_status begin(rehearsal *h, lambert_device *device, lambert_error *error) {
    if (!has_movable_light(h->original))
        return FAIL(error, LAMBERT_BAD_INPUT, "%s has no lamp or sun to move", h->original->path);
    TRY(lambert_preview_create(device, NULL, &h->preview, error));
    TRY(rehearsal_move(h, 0, error));
    return rehearsal_settle(h, error);
}

lambert_status rehearsal_hold(lambert_device *device, const lambert_scene *scene,
                              rehearsal_plan *plan, report *r, lambert_error *error) {
    rehearsal h = {.original = scene};
    lambert_status status = begin(&h, device, error);
    if (status == LAMBERT_OK)
        status = plan(&h, r, error);
    arena_release(&h.memory);
    lambert_preview_destroy(&h.preview);
    lambert_scene_destroy(&h.scene);
    return status;
}
