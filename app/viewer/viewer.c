#include "app/viewer/viewer.h"

#include <stdlib.h>

#include "app/viewer/drawing/overlay.h"
#include "app/viewer/editing/saving.h"
#include "app/viewer/editing/selection.h"
#include "app/viewer/input/keys.h"
#include "app/viewer/input/mouse.h"
#include "app/viewer/moving/navigation.h"
#include "app/viewer/moving/tour.h"
#include "base/paths.h"

/* Between two drawings, and between two steps of a flight or a tour. */
static const double TICK_SECONDS = 1.0 / 60;

static void measure_window(viewer *self) {
    if (canvas_measure(&self->screen))
        viewer_change(self);
    self->picture.area = self->screen.area;
    self->tiles.is_current = false;
    self->needs_drawing = true;
}

lambert_status viewer_start(viewer *self, const canvas *screen, const lambert_scene *scene,
                            const viewer_options *options, lambert_error *error) {
    self->options = *options;
    self->screen = *screen;
    pace_advance(&self->pace);
    measure_window(self);

    lambert_scene *own = NULL;
    TRY(lambert_scene_edit(scene, NULL, 0, &own, error));
    history_add_loaded(&self->history, own);
    viewer_use_camera(self, options->camera);
    if (!self->camera_section)
        return OUT_OF_MEMORY(error);
    viewer_adopt_scene(self);

    TRY(watcher_start(&self->watcher, options->path, &options->reading, scene, error));
    return worker_start(&self->worker, options->device, error);
}

bool viewer_stop(viewer *self, Uint32 patience_ms) {
    selection_clear(self);
    free(self->camera_section);
    history_release(&self->history);
    lambert_frame_destroy(&self->picture.frame);
    tiles_release(&self->tiles);
    canvas_release(&self->screen);
    bool worker_has_ended = worker_stop(&self->worker, patience_ms);
    return watcher_stop(&self->watcher, patience_ms) && worker_has_ended;
}

static void handle_window_event(viewer *self, const SDL_WindowEvent *event) {
    if (event->event == SDL_WINDOWEVENT_LEAVE)
        self->has_cursor = false;
    if (event->event == SDL_WINDOWEVENT_SIZE_CHANGED)
        pace_note_motion(&self->pace);
    if (event->event == SDL_WINDOWEVENT_CLOSE) {
        self->expects_quit = true;
        ask_to_quit(self);
    }
    measure_window(self);
}

static void handle(viewer *self, const SDL_Event *event) {
    if (event->type == SDL_QUIT)
        self->is_closing |= !self->expects_quit;
    else if (event->type == SDL_WINDOWEVENT)
        handle_window_event(self, &event->window);
    else if (event->type == SDL_KEYDOWN || event->type == SDL_KEYUP)
        keys_handle(self, &event->key);
    else
        mouse_handle(self, event);
}

static void pass_on_warning(viewer *self, const char *warning) {
    if (!*warning)
        return;
    console_warn(self->options.terminal, warning);
    viewer_say(self, "Warning: %s", warning);
}

static lambert_status hear_worker(viewer *self, lambert_error *error) {
    worker_news *news = &self->engine;
    bool knew_device = *news->device.name;
    if (!worker_collect(&self->worker, news))
        return LAMBERT_OK;
    self->needs_drawing = true;
    if (!knew_device && *news->device.name)
        console_note(self->options.terminal, "device", news->device.name);
    pass_on_warning(self, news->warning);
    if (news->frame) {
        lambert_frame_destroy(&self->picture.frame);
        self->picture = (picture){news->frame, news->camera, self->screen.area};
        self->has_new_frame = self->needs_question = true;
        self->tiles.is_current = false;
        TRY(canvas_set_frame(&self->screen, news->frame, error));
    }
    if (news->has_given_up || (news->status && self->options.tour_seconds > 0))
        return FAIL(error, news->status, "%s", news->error.message);
    return LAMBERT_OK;
}

static bool has_same_aim(const lambert_scene *a, const lambert_scene *b, const char *camera) {
    return same_vec(scene_get(a, camera, "position"), scene_get(b, camera, "position")) &&
           same_vec(scene_get(a, camera, "target"), scene_get(b, camera, "target"));
}

static void hear_watcher(viewer *self) {
    if (!watcher_collect(&self->watcher, &self->files))
        return;
    self->needs_drawing = true;
    if (!self->files.scene)
        return;
    bool keeps_viewpoint =
        has_same_aim(viewer_scene(self), self->files.scene, self->camera_section);
    bool had_edits = self->history.versions[self->history.current].is_edited;
    history_add_loaded(&self->history, self->files.scene);
    viewer_adopt_scene(self);
    if (!keeps_viewpoint)
        viewer_use_camera(self, self->camera);
    viewer_say(self, "Reloaded %s%s", path_basename(self->options.path),
               had_edits ? "; Ctrl+Z brings your edits back" : "");
    pass_on_warning(self, self->files.warning);
}

static void send_request(viewer *self) {
    request next = {.number = self->sent.number + 1,
                    .options = lambert_preview_defaults(),
                    .is_tracing = self->is_tracing,
                    .traced = self->traced};
    next.options.camera = self->camera;
    next.options.show = self->show;
    next.options.moving = self->pace.is_moving;
    next.options.sensors = !self->hides_grids;
    next.options.hold_exposure = viewer_holds_exposure(self);

    edits list = {0};
    viewer_describe_view(self, &list);
    if (self->is_paused)
        edits_add(&list, "solver.bounces=%d", self->bounces);
    lambert_error error;
    if (viewer_succeeded(self, edits_apply(&list, viewer_scene(self), &next.scene, &error), &error))
        worker_request(&self->worker, &next);
    else
        next.number--; /* and the last request stands */
    next.scene = NULL;
    self->sent = next;
    self->needs_request = false;
    self->needs_question = true;
}

/* The number changes even if nothing can be asked yet, which outdates the last answer. Only the
 * light of a finished frame can be measured. */
static void ask_for_lux(viewer *self) {
    const picture *shown = &self->picture;
    question asked = {.number = ++self->question};
    if (!viewer_is_at_rest(self))
        return;
    self->needs_question = false;
    if (self->has_cursor && picture_pick(shown, self->cursor, &asked.spot) && shown->frame->image) {
        asked.spot.material = ""; /* it would not outlive the frame */
        worker_ask(&self->worker, &asked);
    }
}

static void draw(viewer *self) {
    self->needs_drawing = false;
    self->drawn_at = self->pace.now;
    tiles_lay(&self->tiles, &self->picture,
              scene_get(viewer_scene(self), self->camera_section, "near").x);
    canvas_begin(&self->screen);
    overlay_draw(self);
    if (self->wants_screenshot)
        save_screenshot(self);
    SDL_RenderPresent(self->screen.renderer);
    if (self->has_new_frame)
        pace_note_frame(&self->pace);
    self->has_new_frame = self->wants_screenshot = false;
}

/* When something is due although no event comes. */
static double next_duty(const viewer *self) {
    double due = self->needs_request ? self->pace.now : FOREVER;
    if (self->flight || self->tour.has_started)
        due = fmin(due, self->pace.now + TICK_SECONDS);
    if (self->needs_drawing)
        due = fmin(due, self->drawn_at + TICK_SECONDS);
    if (self->pace.is_moving)
        due = fmin(due, self->pace.rests_at);
    if (*self->notice.message)
        due = fmin(due, self->notice_ends_at);
    return due;
}

lambert_status viewer_turn(viewer *self, double most_seconds, lambert_error *error) {
    double wait = clamp(next_duty(self) - self->pace.now, 0, most_seconds);
    SDL_Event event;
    bool has_event = SDL_WaitEventTimeout(&event, wait == FOREVER ? -1 : (int)ceil(1000 * wait));
    fly(self, pace_advance(&self->pace));
    for (; has_event; has_event = SDL_PollEvent(&event))
        handle(self, &event);
    self->expects_quit = false;
    mouse_follow(self);

    TRY(hear_worker(self, error));
    hear_watcher(self);
    if (self->options.tour_seconds > 0)
        tour_advance(self);
    if (self->needs_request || self->sent.options.moving != self->pace.is_moving)
        send_request(self);
    if (self->needs_question)
        ask_for_lux(self);

    if (*self->notice.message && self->pace.now >= self->notice_ends_at)
        viewer_say(self, "%s", "");
    if (self->needs_drawing && self->pace.now >= self->drawn_at + TICK_SECONDS)
        draw(self);
    return LAMBERT_OK;
}
