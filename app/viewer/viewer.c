/* The viewer's event loop: input, requests to the worker, results and drawing. */
#include "app/viewer/viewer.h"

#include <stdlib.h>

#include "app/viewer/input.h"
#include "app/viewer/navigation.h"
#include "app/viewer/overlay.h"
#include "base/paths.h"

/* The shortest time between two redraws, and between two steps of a flight or a tour. */
static const double TICK_SECONDS = 1.0 / 60;

static void measure_window(viewer *self) {
    if (canvas_update_size(&self->screen))
        viewer_change(self);
    self->picture.area = self->screen.area;
    self->sensor_map.is_current = false;
    self->needs_drawing = true;
}

lambert_status viewer_start(viewer *self, const canvas *screen, const lambert_scene *scene,
                            const viewer_options *options, lambert_error *error) {
    self->options = *options;
    self->screen = *screen;
    timer_advance(&self->timer);
    measure_window(self);

    lambert_scene *own = NULL;
    TRY(lambert_scene_edit(scene, NULL, 0, &own, error));
    history_add_loaded(&self->history, own);
    viewer_use_camera(self, options->camera);
    if (!self->camera_section)
        return OUT_OF_MEMORY(error);
    viewer_sync_scene(self);

    TRY(watcher_start(&self->watcher, options->path, &options->reading, scene, error));
    return worker_start(&self->worker, options->device, error);
}

bool viewer_stop(viewer *self, Uint32 timeout_ms) {
    selection_clear(self);
    free(self->camera_section);
    history_release(&self->history);
    lambert_frame_destroy(&self->picture.frame);
    sensor_map_release(&self->sensor_map);
    canvas_release(&self->screen);
    year_drop(self);
    bool have_ended = worker_stop(&self->worker, timeout_ms);
    have_ended &= year_worker_stop(&self->year.worker, timeout_ms);
    return watcher_stop(&self->watcher, timeout_ms) && have_ended;
}

static void handle_window_event(viewer *self, const SDL_WindowEvent *event) {
    if (event->event == SDL_WINDOWEVENT_LEAVE)
        self->has_cursor = false;
    if (event->event == SDL_WINDOWEVENT_SIZE_CHANGED)
        timer_note_motion(&self->timer);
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

static lambert_status poll_worker(viewer *self, lambert_error *error) {
    worker_output *output = &self->results;
    bool knew_device = *output->device.name;
    if (!worker_collect(&self->worker, output))
        return LAMBERT_OK;
    self->needs_drawing = true;
    if (!knew_device && *output->device.name)
        console_note(self->options.terminal, "device", output->device.name);
    viewer_show_warnings(self, output->warnings);
    if (output->frame) {
        lambert_frame_destroy(&self->picture.frame);
        vec3 projection = scene_get(output->frame->scene, self->camera_section, "projection");
        self->picture =
            (picture){output->frame, output->camera, self->screen.area, projection.x == FISHEYE};
        self->has_new_frame = self->needs_query = true;
        self->sensor_map.is_current = false;
        TRY(canvas_set_frame(&self->screen, output->frame, error));
    }
    if (output->is_device_unusable || (output->status && self->options.tour_seconds > 0))
        return FAIL(error, output->status, "%s", output->error.message);
    return LAMBERT_OK;
}

static bool has_same_aim(const lambert_scene *a, const lambert_scene *b, const char *camera) {
    return same_vec(scene_get(a, camera, "position"), scene_get(b, camera, "position")) &&
           same_vec(scene_get(a, camera, "target"), scene_get(b, camera, "target"));
}

static void poll_watcher(viewer *self) {
    if (!watcher_collect(&self->watcher, &self->files))
        return;
    self->needs_drawing = true;
    if (!self->files.scene)
        return;
    bool keeps_viewpoint =
        has_same_aim(viewer_scene(self), self->files.scene, self->camera_section);
    bool had_edits = self->history.versions[self->history.current].is_edited;
    history_add_loaded(&self->history, self->files.scene);
    viewer_sync_scene(self);
    if (!keeps_viewpoint)
        viewer_use_camera(self, self->camera);
    viewer_notify(self, "Reloaded %s%s", path_basename(self->options.path),
                  had_edits ? "; Ctrl+Z brings your edits back" : "");
    viewer_warn(self, self->files.warning);
}

static void send_request(viewer *self) {
    request next = {.number = self->sent.number + 1,
                    .options = lambert_preview_defaults(),
                    .is_tracing = self->is_tracing,
                    .traced = self->traced};
    next.options.camera = self->camera;
    next.options.show = self->show;
    next.options.moving = self->timer.is_moving;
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
        next.number--; /* the last request stays current */
    next.scene = NULL;
    self->sent = next;
    self->needs_request = false;
    self->needs_query = true;
}

/* Asks for the lux under the cursor, which only a finished frame can give. The query's number
 * advances regardless, which makes the last result stale. */
static void send_lux_query(viewer *self) {
    const picture *shown = &self->picture;
    lux_query query = {.number = ++self->query_number};
    if (!viewer_is_idle(self))
        return;
    self->needs_query = false;
    if (self->has_cursor && picture_pick(shown, self->cursor, &query.spot) && shown->frame->image) {
        query.spot.material = ""; /* the name would not outlive the frame */
        worker_query(&self->worker, &query);
    }
}

static void draw(viewer *self) {
    self->needs_drawing = false;
    self->drawn_at = self->timer.now;
    sensor_map_update(&self->sensor_map, &self->picture, viewer_shown_values(self),
                      scene_get(viewer_scene(self), self->camera_section, "near").x);
    canvas_begin(&self->screen);
    overlay_draw(self);
    if (self->wants_screenshot)
        save_screenshot(self);
    SDL_RenderPresent(self->screen.renderer);
    if (self->has_new_frame)
        timer_note_frame(&self->timer);
    self->has_new_frame = self->wants_screenshot = false;
}

/* The time at which the loop must run even without an event. */
static double next_deadline(const viewer *self) {
    double due = self->needs_request ? self->timer.now : FOREVER;
    if (self->flight_keys || self->tour.has_started)
        due = fmin(due, self->timer.now + TICK_SECONDS);
    if (self->needs_drawing)
        due = fmin(due, self->drawn_at + TICK_SECONDS);
    if (self->timer.is_moving)
        due = fmin(due, self->timer.motion_ends_at);
    if (*self->notice.message)
        due = fmin(due, self->notice_ends_at);
    return due;
}

lambert_status viewer_step(viewer *self, double max_seconds, lambert_error *error) {
    double wait = clamp(next_deadline(self) - self->timer.now, 0, max_seconds);
    SDL_Event event;
    bool has_event = SDL_WaitEventTimeout(&event, wait == FOREVER ? -1 : (int)ceil(1000 * wait));
    fly(self, timer_advance(&self->timer));
    for (; has_event; has_event = SDL_PollEvent(&event))
        handle(self, &event);
    self->expects_quit = false;
    mouse_update(self);

    TRY(poll_worker(self, error));
    poll_watcher(self);
    if (self->options.tour_seconds > 0)
        tour_advance(self);
    if (self->needs_request || self->sent.options.moving != self->timer.is_moving)
        send_request(self);
    if (self->needs_query)
        send_lux_query(self);
    year_update(self);

    if (*self->notice.message && self->timer.now >= self->notice_ends_at)
        viewer_notify(self, "%s", "");
    if (self->needs_drawing && self->timer.now >= self->drawn_at + TICK_SECONDS)
        draw(self);
    return LAMBERT_OK;
}
