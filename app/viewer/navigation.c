#include "app/viewer/navigation.h"

#include "app/viewer/selection.h"

/* ---- Navigation ---- */

/* The orbit's angle for a drag over the window's height. */
static const double ORBIT_RADIANS = 120 * DEGREE;

/* Fractions of the depth in view: one notch of the wheel, and one second of flight. */
static const double ZOOM_FRACTION = 0.15, FLIGHT_FRACTION = 0.6, SHIFT_SPEEDUP = 4;

/* Steps stop shrinking at this fraction of the target distance, so that a surface can be passed. */
static const double MIN_DISTANCE = 0.1;

static double depth_in_view(const viewer *self, const surroundings *around) {
    return around->depth > 0 ? around->depth : self->viewpoint.target_distance;
}

vec3 pivot_at(const viewer *self, point at, const surroundings *around) {
    const picture *shown = &self->picture;
    double depth = depth_in_view(self, around);
    lambert_spot spot;
    if (!picture_pick(shown, at, &spot) &&
        !picture_pick(shown, at = rect_centre(shown->area), &spot))
        return vec_madd(self->viewpoint.position, self->viewpoint.forward, depth);
    /* A point near the horizon, or at the end of a hall, would throw the camera far. */
    double farthest = around->wall_count ? 1.5 * depth : 3 * depth;
    depth = fmin(picture_depth(shown, vec_load(spot.position)), farthest);
    return picture_point(shown, at, depth);
}

void orbit(viewer *self) {
    const drag *held = &self->drag;
    double radians_per_dot = ORBIT_RADIANS / self->screen.area.height;
    self->viewpoint = viewpoint_orbit(held->from, held->anchor, self->up,
                                      radians_per_dot * (held->start.x - self->cursor.x),
                                      radians_per_dot * (held->start.y - self->cursor.y));
    self->viewpoint.position =
        confine_to_room(&held->around, held->from.position, self->viewpoint.position);
    viewer_move(self);
}

void pan(viewer *self) {
    const drag *held = &self->drag;
    const viewpoint *from = &held->from;
    double depth = fabs(vec_dot(vec_sub(held->anchor, from->position), from->forward));
    vec3 dots = vec_scale(from->right, held->start.x - self->cursor.x);
    dots = vec_madd(dots, vec_cross(from->right, from->forward), self->cursor.y - held->start.y);
    self->viewpoint.position =
        vec_madd(from->position, dots, picture_dot_metres(&self->picture, depth));
    viewer_move(self);
}

/* Narrows an orthographic view about a point, since moving nearer would change nothing. */
static void zoom_orthographic(viewer *self, point at, double factor) {
    const picture *shown = &self->picture;
    viewpoint *view = &self->viewpoint;
    vec3 offset = vec_sub(picture_point(shown, at, 0), vec_load(shown->camera.position));
    double height = clamp(view->view_height * factor, 1e-3, 1e6);
    if (shown->camera.view_height > 0)
        view->position = vec_madd(view->position, offset,
                                  (view->view_height - height) / shown->camera.view_height);
    view->view_height = height;
    viewer_move(self);
}

void zoom(viewer *self, double notches) {
    viewpoint *view = &self->viewpoint;
    point at = self->has_cursor ? self->cursor : rect_centre(self->screen.area);
    if (view->view_height > 0) {
        zoom_orthographic(self, at, exp(-ZOOM_FRACTION * notches));
        return;
    }
    surroundings around = find_surroundings(&self->picture, self->up);
    double distance = vec_length(vec_sub(pivot_at(self, at, &around), view->position));
    double step =
        fmax(distance, MIN_DISTANCE * view->target_distance) * (1 - exp(-ZOOM_FRACTION * notches));
    view->position = vec_madd(view->position, vec_unit(picture_ray(&self->picture, at)), step);
    viewer_move(self);
}

void fly(viewer *self, double seconds) {
    if (!self->flight_keys)
        return;
    viewpoint *view = &self->viewpoint;
    const vec3 directions[] = {
        [FORWARD] = view->forward, [BACKWARD] = vec_scale(view->forward, -1),
        [RIGHTWARD] = view->right, [LEFTWARD] = vec_scale(view->right, -1),
        [UPWARD] = self->up,       [DOWNWARD] = vec_scale(self->up, -1),
    };
    vec3 direction = {0};
    for (size_t i = 0; i < SDL_arraysize(directions); i++)
        direction = vec_madd(direction, directions[i], self->flight_keys >> i & 1);
    surroundings around = find_surroundings(&self->picture, self->up);
    double speed =
        FLIGHT_FRACTION * fmax(depth_in_view(self, &around), MIN_DISTANCE * view->target_distance);
    if (SDL_GetModState() & KMOD_SHIFT)
        speed *= SHIFT_SPEEDUP;
    vec3 step = vec_scale(vec_unit(direction), speed * seconds);
    view->position = vec_add(view->position, step);

    /* A camera drag during the flight restarts from the new position, and so steers. */
    if (self->drag.kind == DRAG_ORBIT || self->drag.kind == DRAG_PAN) {
        drag *held = &self->drag;
        held->from = *view;
        held->start = held->applied;
        held->anchor = held->kind == DRAG_ORBIT ? view->position : vec_add(held->anchor, step);
    }
    viewer_move(self);
}

/* Finds the viewpoint that frames the scene: that of a camera without a position. */
static lambert_status find_framing(const viewer *self, viewpoint *view, lambert_error *error) {
    const char *section = self->camera_section;
    lambert_camera camera;
    lambert_scene_camera(viewer_scene(self), self->camera, &camera);
    edits list = {0};
    edits_add(&list, "%s.width=1", section); /* a default camera has no section to remove */
    edits_add(&list, "-%s", section);
    edits_add_number(&list, section, "fov", camera.fov_degrees);
    if (camera.view_height > 0 || self->picture.is_fisheye)
        edits_add(&list, "%s.projection=%s", section,
                  self->picture.is_fisheye ? "fisheye" : "orthographic");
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

bool is_outside_closed_room(const viewer *self) {
    lambert_light light;
    return lambert_scene_light(viewer_scene(self), 0, &light) &&
           picture_hides(&self->picture, vec_load(light.position)) &&
           find_surroundings(&self->picture, self->up).is_dark;
}

void go_to_light(viewer *self) {
    const double inward = 0.2, downward = 0.3; /* to clear a lamp's shade and the ceiling */
    size_t index = self->selection.kind == LIGHT ? self->selection.light : 0;
    lambert_light light;
    viewpoint whole = self->viewpoint;
    lambert_error error;
    if (!lambert_scene_light(viewer_scene(self), index, &light) ||
        !viewer_succeeded(self, find_framing(self, &whole, &error), &error))
        return;
    vec3 lamp = vec_load(light.position);
    vec3 to_middle = vec_sub(vec_madd(whole.position, whole.forward, whole.target_distance), lamp);
    vec3 level = vec_unit(perpendicular_part(to_middle, self->up));
    if (vec_length(level) == 0)
        level = vec_cross(self->up, whole.right);
    self->viewpoint = (viewpoint){.position = vec_madd(lamp, to_middle, inward),
                                  .right = vec_cross(level, self->up),
                                  .forward = vec_unit(vec_madd(level, self->up, -downward)),
                                  .target_distance = whole.target_distance / 2,
                                  .view_height = whole.view_height};
    viewer_change(self);
}

/* ---- The tour ---- */

static const double PERIOD_SECONDS = 6, SWAY = 10 * DEGREE, SUN_SWAY = 30 * DEGREE;

/* A point amid what is in view: halfway to the far wall in a room, else the camera's target. */
static vec3 centre_of_view(const viewer *self) {
    const viewpoint *view = &self->viewpoint;
    surroundings around = find_surroundings(&self->picture, self->up);
    double depth = around.wall_count ? around.depth / 2 : view->target_distance;
    return confine_to_walls(&around, view->position,
                            vec_madd(view->position, view->forward, depth));
}

/* Plans the tour. Camera and light swing part of the way towards the centre of the view, which
 * keeps both inside a room. */
static void start_tour(viewer *self) {
    const picture *shown = &self->picture;
    tour *plan = &self->tour;
    *plan = (tour){.has_started = true, .started_at = self->timer.now, .from = self->viewpoint};
    vec3 centre = centre_of_view(self);
    double depth = picture_depth(shown, centre), free_depth = depth;
    lambert_spot spot;
    if (picture_pick(shown, rect_centre(shown->area), &spot))
        free_depth = fmin(depth, picture_depth(shown, vec_load(spot.position)));
    plan->camera_swing = vec_scale(plan->from.forward, free_depth / 4);

    lambert_light light;
    if (lambert_scene_light(viewer_scene(self), 0, &light)) {
        select_light(self, 0);
        plan->source = vec_load(light.position);
        vec3 direction = vec_unit(perpendicular_part(vec_sub(centre, plan->source), self->up));
        double view_metres = picture_dot_metres(shown, depth) * shown->area.height;
        plan->source_swing =
            vec_scale(vec_length(direction) > 0 ? direction : plan->from.right, view_metres / 4);
    } else if (has_sun(self) && !follows_weather(self)) {
        select_sun(self);
        plan->source = vec_unit(scene_get(viewer_scene(self), "sun", "direction"));
        plan->source_swing = vec_scale(plan->from.right, sin(SUN_SWAY));
    }
}

/* A tour first enters a closed room, and there waits for the room's own patches. */
static void start_tour_when_ready(viewer *self) {
    bool has_bounces = self->picture.frame && self->results.stats.sweeps > 0;
    if (!viewer_is_idle(self) && (self->tour.has_entered || !has_bounces))
        return;
    if (self->tour.has_entered || !is_outside_closed_room(self)) {
        start_tour(self);
        return;
    }
    self->tour.has_entered = true;
    go_to_light(self);
}

void tour_advance(viewer *self) {
    const tour *plan = &self->tour;
    if (!plan->has_started)
        start_tour_when_ready(self);
    if (!plan->has_started)
        return;
    double seconds = self->timer.now - plan->started_at;
    double phase = 360 * DEGREE * seconds / PERIOD_SECONDS, out = (1 - cos(phase)) / 2;
    self->is_closing |= seconds >= self->options.tour_seconds;

    self->viewpoint =
        viewpoint_orbit(plan->from, plan->from.position, self->up, SWAY * sin(phase), 0);
    self->viewpoint.position = vec_madd(plan->from.position, plan->camera_swing, out);
    if (self->selection.kind == LIGHT)
        place_light(self, vec_madd(plan->source, plan->source_swing, out));
    else if (self->selection.kind == SUN)
        place_sun(self, vec_madd(plan->source, plan->source_swing, sin(phase)));
    viewer_move(self);
}
