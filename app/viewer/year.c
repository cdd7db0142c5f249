/* Shows a year's metrics on the sensor grids, in place of their lux. */
#include "app/viewer/viewer.h"

void year_drop(viewer *self) {
    year_view *view = &self->year;
    year_worker_cancel(&view->worker);
    lambert_year_destroy(&view->found);
    view->is_requested = self->sensor_map.is_current = false;
}

void year_hide(viewer *self) {
    if (!self->year.found)
        year_drop(self);
    self->year.is_shown = self->sensor_map.is_current = false;
}

void year_step_map(viewer *self) {
    year_view *view = &self->year;
    if (!viewer_can_show_grids(self))
        return;
    if (!viewer_has_weather(self)) {
        viewer_notify(self, "The scene has no [weather]");
        return;
    }
    if (view->is_shown && (!view->found || view->map + 1 == LAMBERT_YEAR_MAPS)) {
        year_hide(self);
        return;
    }
    view->map = view->is_shown ? view->map + 1 : 0;
    view->is_shown = true;
    self->sensor_map.is_current = false;
    if (self->hides_grids)
        viewer_change(self);
    self->hides_grids = false;
}

static void poll_worker(viewer *self) {
    year_view *view = &self->year;
    year_output output;
    if (!year_worker_collect(&view->worker, &output))
        return;
    self->needs_drawing = true;
    view->progress = output.progress;
    viewer_show_warnings(self, output.warnings);
    if (!viewer_succeeded(self, output.status, &output.error)) {
        lambert_year_destroy(&output.year);
        year_hide(self);
    } else if (output.year) {
        view->found = output.year;
        SDL_memcpy(view->maps, output.maps, sizeof view->maps);
        self->sensor_map.is_current = false;
    }
}

/* A year starts only once the picture is finished, or each step of a drag would start one. */
void year_update(viewer *self) {
    year_view *view = &self->year;
    poll_worker(self);
    if (!view->is_shown || view->is_requested || !viewer_is_idle(self))
        return;
    lambert_error error;
    lambert_status status =
        year_worker_request(&view->worker, self->options.device, viewer_scene(self), &error);
    view->is_shown = view->is_requested = viewer_succeeded(self, status, &error);
}

shown_values viewer_shown_values(const viewer *self) {
    const year_view *view = &self->year;
    const lambert_frame *frame = self->picture.frame;
    /* After a reload, the frame may still be that of other sensors. */
    if (view->is_shown && view->found && frame && frame->readings &&
        lambert_scene_sensor_count(frame->scene) == lambert_scene_sensor_count(viewer_scene(self)))
        return (shown_values){view->found, view->map, view->maps[view->map]};
    return (shown_values){.scale = frame ? scale_of_frame(frame) : (lambert_year_map){0}};
}
