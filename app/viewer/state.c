/* Queries and changes of the viewer's state, which all its parts use. */
#include "app/viewer/viewer.h"

#include <SDL.h>
#include <stdarg.h>
#include <stdlib.h>

#include "app/viewer/selection.h"

/* ---- The frame timer ---- */

static const double MOTION_HOLD_SECONDS = 0.12, AVERAGING_SECONDS = 1;

double frame_rate(frame_count count) {
    return count.seconds > 0 ? count.frames / count.seconds : 0;
}

double timer_advance(frame_timer *self) {
    double before = self->now;
    self->now = (double)SDL_GetPerformanceCounter() / (double)SDL_GetPerformanceFrequency();
    if (self->is_moving) {
        double seconds = self->now - before, decay = exp(-seconds / AVERAGING_SECONDS);
        self->total.seconds += seconds;
        self->recent =
            (frame_count){decay * self->recent.frames, decay * (self->recent.seconds + seconds)};
        self->is_moving = self->now < self->motion_ends_at;
    }
    return self->now - before;
}

void timer_note_motion(frame_timer *self) {
    self->is_moving = true;
    self->motion_ends_at = self->now + MOTION_HOLD_SECONDS;
}

void timer_note_frame(frame_timer *self) {
    self->total.frames += self->is_moving;
    self->recent.frames += self->is_moving;
}

/* ---- State ---- */

static const double NOTICE_SECONDS = 5;

const lambert_scene *viewer_scene(const viewer *self) {
    return self->history.versions[self->history.current].scene;
}

bool viewer_is_idle(const viewer *self) {
    return !self->needs_request && !self->sent.options.moving &&
           self->results.finished_request == self->sent.number;
}

bool viewer_holds_exposure(const viewer *self) {
    return self->holds_exposure || self->is_paused;
}

bool viewer_has_weather(const viewer *self) {
    return scene_has(viewer_scene(self), "weather", "target");
}

void viewer_notify(viewer *self, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(self->notice.message, sizeof self->notice.message, format, values);
    va_end(values);
    self->notice_ends_at = self->timer.now + NOTICE_SECONDS;
    self->needs_drawing = true;
}

void viewer_warn(viewer *self, const char *warning) {
    if (!*warning)
        return;
    console_warn(self->options.terminal, warning);
    viewer_notify(self, "Warning: %s", warning);
}

void viewer_show_warnings(viewer *self, char *lines) {
    for (char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        *end = '\0';
        viewer_warn(self, lines);
    }
}

bool viewer_can_show_grids(viewer *self) {
    size_t sensors = lambert_scene_sensor_count(viewer_scene(self));
    if (sensors == 0)
        viewer_notify(self, "The scene has no [sensors]");
    else if (sensors > LAMBERT_MAX_PREVIEW_SENSORS)
        viewer_notify(self, "The viewer shows up to %d sensors, and the scene has %zu",
                      LAMBERT_MAX_PREVIEW_SENSORS, sensors);
    return sensors > 0 && sensors <= LAMBERT_MAX_PREVIEW_SENSORS;
}

bool viewer_succeeded(viewer *self, lambert_status status, const lambert_error *error) {
    if (status != LAMBERT_OK)
        viewer_notify(self, "%s", error->message);
    return status == LAMBERT_OK;
}

void viewer_change(viewer *self) {
    self->needs_request = true;
}

void viewer_move(viewer *self) {
    viewer_change(self);
    timer_note_motion(&self->timer);
}

bool viewer_edit(viewer *self, edits *list) {
    lambert_scene *edited = NULL;
    lambert_error error;
    if (!viewer_succeeded(self, edits_apply(list, viewer_scene(self), &edited, &error), &error))
        return false;
    /* Hold the exposure, or it would cancel the edit's change of brightness. The exposure of a
     * black picture is not worth holding. */
    if (!self->history.is_open)
        self->holds_exposure =
            find_surroundings(&self->picture, self->up).lux > 0 || self->holds_exposure;
    history_add_edited(&self->history, edited);
    year_drop(self);
    viewer_change(self);
    return true;
}

void viewer_use_camera(viewer *self, size_t index) {
    lambert_camera camera;
    if (!lambert_scene_camera(viewer_scene(self), index, &camera))
        lambert_scene_camera(viewer_scene(self), index = 0, &camera);
    char *section = allocate_string("camera %s", camera.name);
    if (!section)
        return;
    free(self->camera_section);
    self->camera_section = section;
    self->camera = index;
    self->viewpoint = viewpoint_of(&camera);
    self->drag.kind = DRAG_NONE;
    viewer_change(self);
}

void viewer_sync_scene(viewer *self) {
    const lambert_scene *scene = viewer_scene(self);
    vec3 up = scene_get(scene, "scene", "up").x ? (vec3){0, 0, 1} : (vec3){0, 1, 0};
    lambert_error ignored;
    if (vec_dot(up, self->up) == 0 ||
        lambert_scene_find_camera(scene, section_name(self->camera_section), &self->camera,
                                  &ignored))
        viewer_use_camera(self, self->camera);
    self->up = up;
    selection_check(self);
    year_drop(self);
    viewer_change(self);
}

static void describe_exposure(const viewer *self, edits *list) {
    const lambert_scene *scene = viewer_scene(self);
    const char *section = self->camera_section;
    double white = scene_get(scene, section, "white").x;
    if (white > 0)
        edits_add_number(list, section, "white", white / exp2(self->extra_stops));
    else
        edits_add_stops(list, section, scene_get(scene, section, "exposure").x + self->extra_stops);
}

/* Whether the viewpoint is still the camera's, which then keeps its keys and their animation. A
 * camera without a position never counts, since it would move with the window's shape. */
static bool is_at_camera(const viewer *self) {
    lambert_camera camera;
    return lambert_scene_camera(viewer_scene(self), self->camera, &camera) &&
           scene_has(viewer_scene(self), self->camera_section, "position") &&
           self->viewpoint.view_height == camera.view_height &&
           same_vec(self->viewpoint.position, vec_load(camera.position)) &&
           same_vec(self->viewpoint.forward, vec_load(camera.forward));
}

void viewer_describe_view(const viewer *self, edits *list) {
    const char *section = self->camera_section;
    const viewpoint *view = &self->viewpoint;
    if (!is_at_camera(self)) {
        edits_add_position(list, section, "position", view->position, view->target_distance);
        edits_add_position(list, section, "target",
                           vec_madd(view->position, view->forward, view->target_distance),
                           view->target_distance);
        if (view->view_height > 0)
            edits_add_number(list, section, "view_height", view->view_height);
    }
    edits_add(list, "%s.width=%d", section, self->screen.width);
    edits_add(list, "%s.height=%d", section, self->screen.height);
    if (self->extra_stops != 0)
        describe_exposure(self, list);
}
