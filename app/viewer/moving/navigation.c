#include "app/viewer/moving/navigation.h"

/* For a drag over the window's height. */
static const double ORBIT_RADIANS = 120 * DEGREE;

/* Shares of the distance: for a notch of the wheel, and for a second of flight. */
static const double ZOOM_SHARE = 0.15, FLIGHT_SHARE = 0.6, HURRY = 4;

/* Near a surface the steps stop shrinking, at this share of the reach, so that it can be passed. */
static const double LEAST_DISTANCE = 0.1;

static double depth_in_view(const viewer *self, const survey *around) {
    return around->depth > 0 ? around->depth : self->viewpoint.reach;
}

vec3 pivot_at(const viewer *self, point at, const survey *around) {
    const picture *shown = &self->picture;
    double depth = depth_in_view(self, around);
    lambert_spot spot;
    if (!picture_pick(shown, at, &spot) && !picture_pick(shown, at = middle_of(shown->area), &spot))
        return vec_step(self->viewpoint.position, self->viewpoint.forward, depth);
    /* A point near the horizon, or at the end of a hall, would throw the camera far. */
    double farthest = around->wall_count ? 1.5 * depth : 3 * depth;
    depth = fmin(picture_depth(shown, vec_load(spot.position)), farthest);
    return picture_point(shown, at, depth);
}

void orbit(viewer *self) {
    const drag *held = &self->drag;
    double radians = ORBIT_RADIANS / self->screen.area.height;
    self->viewpoint = viewpoint_orbit(held->from, held->anchor, self->up,
                                      radians * (held->start.x - self->cursor.x),
                                      radians * (held->start.y - self->cursor.y));
    self->viewpoint.position =
        survey_confine_warily(&held->around, held->from.position, self->viewpoint.position);
    viewer_move(self);
}

void pan(viewer *self) {
    const drag *held = &self->drag;
    const viewpoint *from = &held->from;
    double depth = fabs(vec_dot(vec_sub(held->anchor, from->position), from->forward));
    vec3 dots = vec_scale(from->right, held->start.x - self->cursor.x);
    dots = vec_step(dots, vec_cross(from->right, from->forward), self->cursor.y - held->start.y);
    self->viewpoint.position =
        vec_step(from->position, dots, picture_dot_metres(&self->picture, depth));
    viewer_move(self);
}

/* Coming nearer would change nothing, so the view narrows about the cursor instead. */
static void magnify(viewer *self, point at, double factor) {
    const picture *shown = &self->picture;
    viewpoint *view = &self->viewpoint;
    vec3 aside = vec_sub(picture_point(shown, at, 0), vec_load(shown->camera.position));
    double height = clamp(view->view_height * factor, 1e-3, 1e6);
    if (shown->camera.view_height > 0)
        view->position = vec_step(view->position, aside,
                                  (view->view_height - height) / shown->camera.view_height);
    view->view_height = height;
    viewer_move(self);
}

void zoom(viewer *self, double notches) {
    viewpoint *view = &self->viewpoint;
    point at = self->has_cursor ? self->cursor : middle_of(self->screen.area);
    if (view->view_height > 0) {
        magnify(self, at, exp(-ZOOM_SHARE * notches));
        return;
    }
    survey around = survey_of(&self->picture, self->up);
    double distance = vec_length(vec_sub(pivot_at(self, at, &around), view->position));
    double step = fmax(distance, LEAST_DISTANCE * view->reach) * (1 - exp(-ZOOM_SHARE * notches));
    view->position = vec_step(view->position, vec_unit(picture_ray(&self->picture, at)), step);
    viewer_move(self);
}

void fly(viewer *self, double seconds) {
    if (!self->flight)
        return;
    viewpoint *view = &self->viewpoint;
    const vec3 ways[] = {
        [FORWARD] = view->forward, [BACKWARD] = vec_scale(view->forward, -1),
        [RIGHTWARD] = view->right, [LEFTWARD] = vec_scale(view->right, -1),
        [UPWARD] = self->up,       [DOWNWARD] = vec_scale(self->up, -1),
    };
    vec3 way = {0};
    for (size_t i = 0; i < SDL_arraysize(ways); i++)
        way = vec_step(way, ways[i], self->flight >> i & 1);
    survey around = survey_of(&self->picture, self->up);
    double speed = FLIGHT_SHARE * fmax(depth_in_view(self, &around), LEAST_DISTANCE * view->reach);
    if (SDL_GetModState() & KMOD_SHIFT)
        speed *= HURRY;
    vec3 step = vec_scale(vec_unit(way), speed * seconds);
    view->position = vec_add(view->position, step);

    /* A drag that turns the camera meanwhile is taken along, and steers. */
    if (self->drag.kind == DRAG_ORBIT || self->drag.kind == DRAG_PAN) {
        drag *held = &self->drag;
        held->from = *view;
        held->start = held->applied;
        held->anchor = held->kind == DRAG_ORBIT ? view->position : vec_add(held->anchor, step);
    }
    viewer_move(self);
}

/* A camera without a position frames the scene. */
static lambert_status find_framing(const viewer *self, viewpoint *view, lambert_error *error) {
    const char *section = self->camera_section;
    lambert_camera camera;
    lambert_scene_camera(viewer_scene(self), self->camera, &camera);
    edits list = {0};
    edits_add(&list, "%s.width=1", section); /* a default camera has no section to remove */
    edits_add(&list, "-%s", section);
    edits_add_number(&list, section, "fov", camera.fov_degrees);
    if (camera.view_height > 0)
        edits_add(&list, "%s.projection=orthographic", section);
    edits_add(&list, "%s.width=%d", section, self->screen.width);
    edits_add(&list, "%s.height=%d", section, self->screen.height);
    lambert_scene *framed = NULL;
    TRY(edits_apply(&list, viewer_scene(self), &framed, error));
    size_t index = 0;
    lambert_status status = lambert_scene_find_camera(framed, camera.name, &index, error);
    if (status == LAMBERT_OK && lambert_scene_camera(framed, index, &camera))
        *view = viewpoint_of(&camera);
    lambert_scene_destroy(&framed);
    return status;
}

void frame_scene(viewer *self) {
    lambert_error error;
    if (viewer_succeeded(self, find_framing(self, &self->viewpoint, &error), &error))
        viewer_change(self);
}

bool is_shut_out(const viewer *self) {
    lambert_light light;
    return lambert_scene_light(viewer_scene(self), 0, &light) &&
           picture_hides(&self->picture, vec_load(light.position)) &&
           survey_of(&self->picture, self->up).is_dark;
}

void go_to_light(viewer *self) {
    const double inward = 0.2, downward = 0.3; /* which clears a lamp's shade and the ceiling */
    size_t index = self->selection.kind == LIGHT ? self->selection.light : 0;
    lambert_light light;
    viewpoint whole = self->viewpoint;
    lambert_error error;
    if (!lambert_scene_light(viewer_scene(self), index, &light) ||
        !viewer_succeeded(self, find_framing(self, &whole, &error), &error))
        return;
    vec3 lamp = vec_load(light.position);
    vec3 to_middle = vec_sub(vec_step(whole.position, whole.forward, whole.reach), lamp);
    vec3 level = vec_unit(flattened(to_middle, self->up));
    if (vec_length(level) == 0)
        level = vec_cross(self->up, whole.right);
    self->viewpoint = (viewpoint){.position = vec_step(lamp, to_middle, inward),
                                  .right = vec_cross(level, self->up),
                                  .forward = vec_unit(vec_step(level, self->up, -downward)),
                                  .reach = whole.reach / 2,
                                  .view_height = whole.view_height};
    viewer_change(self);
}
