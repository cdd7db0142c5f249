/* Mouse input: clicks, drags and the wheel. */
#include "app/viewer/input.h"

#include "app/viewer/navigation.h"
#include "app/viewer/overlay.h"

/* A press and a release within this distance are a click. */
static const double CLICK_DOTS = 2.5;

static bool wants_vertical(void) {
    return SDL_GetModState() & KMOD_SHIFT;
}

static void grab_light(viewer *self, point at) {
    lambert_light light;
    lambert_scene_light(viewer_scene(self), self->selection.light, &light);
    self->drag.anchor = vec_load(light.position);
    self->drag.turn = turn_of(self, &light);
    self->drag.start = at;
    self->drag.is_vertical = wants_vertical();
}

/* Where the dragged light goes in its horizontal plane. Seen nearly edge on, the plane would turn a
 * tiny mouse movement into a jump, so its slope to the eye is kept above a minimum. */
static vec3 horizontal_destination(const viewer *self, point marker, point moved) {
    const double min_slope = 0.25, max_stretch = 4;
    const picture *shown = &self->picture;
    vec3 eye = vec_load(shown->camera.position), light = self->drag.anchor;
    double depth = picture_depth(shown, light);
    double slope = vec_dot(picture_ray(shown, marker), self->up), side = slope > 0 ? 1 : -1;
    if (shown->camera.view_height > 0) {
        vec3 shift = vec_sub(picture_point(shown, moved, 0), picture_point(shown, marker, 0));
        double back = vec_dot(shift, self->up) / (side * fmax(fabs(slope), min_slope));
        return vec_add(
            light,
            perpendicular_part(vec_madd(shift, vec_load(shown->camera.forward), -back), self->up));
    }
    double steepness = fmax(fabs(slope), min_slope);
    vec3 ray = picture_ray(shown, moved);
    double new_steepness = steepness + side * (vec_dot(ray, self->up) - slope);
    depth *= steepness / fmax(new_steepness, steepness / max_stretch);
    vec3 level_eye = vec_add(light, perpendicular_part(vec_sub(eye, light), self->up));
    return pull_inside_walls(&self->drag.around, level_eye, light,
                             vec_madd(level_eye, perpendicular_part(ray, self->up), depth));
}

static void drag_light(viewer *self) {
    drag *held = &self->drag;
    if (held->is_vertical != wants_vertical())
        grab_light(self, held->applied);
    point marker;
    if (!picture_project(&self->picture, held->anchor, &marker))
        return;
    point moved = {marker.x + self->cursor.x - held->start.x,
                   marker.y + self->cursor.y - held->start.y};
    double metres = picture_dot_metres_at(&self->picture, held->anchor);
    vec3 wanted = held->is_vertical
                      ? vec_madd(held->anchor, self->up, (marker.y - moved.y) * metres)
                      : horizontal_destination(self, marker, moved);
    place_light(self, confine_to_walls(&held->around, held->anchor, wanted));
}

/* Aims at the surface under the cursor or, over the sky, at a point as deep as the light. */
static void drag_aim(viewer *self) {
    const picture *shown = &self->picture;
    lambert_spot spot;
    vec3 level_with =
        picture_pick(shown, self->cursor, &spot) ? vec_load(spot.position) : self->drag.anchor;
    aim_light(self, picture_point(shown, self->cursor, picture_depth(shown, level_with)),
              self->drag.turn);
}

void mouse_update(viewer *self) {
    drag *held = &self->drag;
    if (held->kind == DRAG_NONE || point_distance(self->cursor, held->applied) == 0)
        return;
    if (!held->has_moved && point_distance(self->cursor, held->start) < CLICK_DOTS)
        return;
    held->has_moved = true;
    if (held->kind == DRAG_ORBIT)
        orbit(self);
    else if (held->kind == DRAG_PAN)
        pan(self);
    else if (held->kind == DRAG_LIGHT)
        drag_light(self);
    else if (held->kind == DRAG_AIM)
        drag_aim(self);
    else if (held->kind == DRAG_TURN)
        turn_light(self, ring_turn(self));
    else if (held->kind == DRAG_SUN)
        place_sun(self, sun_widget_direction(self, self->cursor));
    else
        controls_drag(self, held->control);
    held->applied = self->cursor;
    viewer_move(self);
}

/* Selects what is under a left press, and returns the kind of drag that follows. */
static drag_kind grab(viewer *self, size_t *index) {
    size_t light;
    if (self->hides_overlay)
        return DRAG_ORBIT;
    if (controls_contain(self, self->cursor))
        return controls_press(self, index) ? DRAG_CONTROL : DRAG_NONE;
    if (sun_widget_contains(self, self->cursor)) {
        select_sun(self);
        return DRAG_SUN;
    }
    drag_kind handle = handle_at(self, self->cursor);
    if (handle != DRAG_NONE)
        return handle;
    bool is_on_marker = marker_at(self, self->cursor, &light);
    if (is_on_marker)
        select_light(self, light);
    lambert_light aimable;
    if (SDL_GetModState() & (KMOD_CTRL | KMOD_GUI) && find_aimable(self, &aimable))
        return DRAG_AIM;
    return is_on_marker ? DRAG_LIGHT : DRAG_ORBIT;
}

static void press(viewer *self, Uint8 button) {
    if (self->drag.kind != DRAG_NONE || button > SDL_BUTTON_RIGHT)
        return;
    self->history.is_open = self->shows_help = false;
    drag held = {.button = button, .start = self->cursor, .applied = self->cursor};
    held.kind = button == SDL_BUTTON_LEFT ? grab(self, &held.control) : DRAG_PAN;
    held.from = self->viewpoint;
    held.around = find_surroundings(&self->picture, self->up);
    held.anchor = pivot_at(self, self->cursor, &held.around);
    self->drag = held;
    if (held.kind == DRAG_LIGHT || held.kind == DRAG_AIM || held.kind == DRAG_TURN)
        grab_light(self, self->cursor);
}

static void release(viewer *self, Uint8 button) {
    if (button != self->drag.button)
        return;
    mouse_update(self);
    bool was_click = self->drag.kind == DRAG_ORBIT && !self->drag.has_moved;
    self->drag.kind = DRAG_NONE;
    lambert_spot spot;
    if (was_click && picture_pick(&self->picture, self->cursor, &spot))
        select_surface(self, &spot);
    else if (was_click)
        selection_clear(self);
}

static void move_cursor(viewer *self, int x, int y) {
    self->cursor = canvas_from_window(&self->screen, x, y);
    self->has_cursor = self->needs_query = true;
    /* A camera drag is redrawn when its frames arrive. */
    self->needs_drawing |= self->drag.kind != DRAG_ORBIT && self->drag.kind != DRAG_PAN;
}

void mouse_handle(viewer *self, const SDL_Event *event) {
    if (event->type == SDL_MOUSEMOTION) {
        move_cursor(self, event->motion.x, event->motion.y);
    } else if (event->type == SDL_MOUSEBUTTONDOWN || event->type == SDL_MOUSEBUTTONUP) {
        move_cursor(self, event->button.x, event->button.y);
        (event->type == SDL_MOUSEBUTTONDOWN ? press : release)(self, event->button.button);
        self->needs_drawing = true;
    } else if (event->type == SDL_MOUSEWHEEL && self->drag.kind == DRAG_NONE &&
               self->picture.frame && event->wheel.preciseY != 0) {
        if (self->has_cursor && rect_contains(table_area(self), self->cursor))
            table_scroll(self, -event->wheel.y);
        else
            zoom(self, event->wheel.preciseY);
    }
}
