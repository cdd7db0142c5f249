#include "app/viewer/state.h"

#include <stdarg.h>
#include <stdlib.h>

#include "app/viewer/editing/selection.h"

static const double NOTICE_SECONDS = 5;

const lambert_scene *viewer_scene(const viewer *self) {
    return history_scene(&self->history);
}

bool viewer_is_at_rest(const viewer *self) {
    return !self->needs_request && !self->sent.options.moving &&
           self->engine.finished_request == self->sent.number;
}

bool viewer_holds_exposure(const viewer *self) {
    return self->holds_exposure || self->is_paused;
}

void viewer_say(viewer *self, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(self->notice.message, sizeof self->notice.message, format, values);
    va_end(values);
    self->notice_ends_at = self->pace.now + NOTICE_SECONDS;
    self->needs_drawing = true;
}

bool viewer_succeeded(viewer *self, lambert_status status, const lambert_error *error) {
    if (status != LAMBERT_OK)
        viewer_say(self, "%s", error->message);
    return status == LAMBERT_OK;
}

void viewer_change(viewer *self) {
    self->needs_request = true;
}

void viewer_move(viewer *self) {
    viewer_change(self);
    pace_note_motion(&self->pace);
}

bool viewer_edit(viewer *self, edits *list) {
    lambert_scene *edited = NULL;
    lambert_error error;
    if (!viewer_succeeded(self, edits_apply(list, viewer_scene(self), &edited, &error), &error))
        return false;
    /* The automatic exposure would undo what an edit does to the brightness. But that of a black
     * picture is not worth holding. */
    if (!self->history.is_open)
        self->holds_exposure = survey_of(&self->picture, self->up).lux > 0 || self->holds_exposure;
    history_add_edited(&self->history, edited);
    viewer_change(self);
    return true;
}

void viewer_use_camera(viewer *self, size_t index) {
    lambert_camera camera;
    if (!lambert_scene_camera(viewer_scene(self), index, &camera))
        lambert_scene_camera(viewer_scene(self), index = 0, &camera);
    char *section = new_text("camera %s", camera.name);
    if (!section)
        return;
    free(self->camera_section);
    self->camera_section = section;
    self->camera = index;
    self->viewpoint = viewpoint_of(&camera);
    self->drag.kind = DRAG_NONE;
    viewer_change(self);
}

void viewer_adopt_scene(viewer *self) {
    const lambert_scene *scene = viewer_scene(self);
    vec3 up = scene_get(scene, "scene", "up").x ? (vec3){0, 0, 1} : (vec3){0, 1, 0};
    lambert_error ignored;
    if (vec_dot(up, self->up) == 0 ||
        lambert_scene_find_camera(scene, section_name(self->camera_section), &self->camera,
                                  &ignored))
        viewer_use_camera(self, self->camera);
    self->up = up;
    selection_check(self);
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

/* Then the camera keeps its own keys, with their animation. One that places itself would move with
 * the window's shape. */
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
        edits_add_position(list, section, "position", view->position, view->reach);
        edits_add_position(list, section, "target",
                           vec_step(view->position, view->forward, view->reach), view->reach);
        if (view->view_height > 0)
            edits_add_number(list, section, "view_height", view->view_height);
    }
    edits_add(list, "%s.width=%d", section, self->screen.width);
    edits_add(list, "%s.height=%d", section, self->screen.height);
    if (self->extra_stops != 0)
        describe_exposure(self, list);
}
