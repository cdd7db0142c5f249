/* Gizmos: markers for the lights, handles that aim and turn the selected one, and a sun widget. */
#include "app/viewer/overlay.h"

/* ---- Markers and links ---- */

/* More markers than this would hide the scene. */
enum { MAX_MARKERS = 200 };

static const double MARKER_DOTS = 4.5, MARKER_GRAB_DOTS = 9, AXIS_DOTS = 30;

typedef struct marker {
    size_t index;
    lambert_light light;
    point at;
    double depth;
} marker;

typedef struct marker_list {
    marker items[MAX_MARKERS];
    size_t count, farthest;
} marker_list;

static void keep_if_near(marker_list *list, const marker *found) {
    if (list->count == MAX_MARKERS && found->depth >= list->items[list->farthest].depth)
        return;
    list->items[list->count < MAX_MARKERS ? list->count++ : list->farthest] = *found;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].depth > list->items[list->farthest].depth)
            list->farthest = i;
}

/* Lists the nearest lights in view. The selected light counts as the nearest. */
static void find_markers(const viewer *self, marker_list *list) {
    const picture *shown = &self->picture;
    list->count = list->farthest = 0;
    for (marker each = {0};
         shown->frame && lambert_scene_light(viewer_scene(self), each.index, &each.light);
         each.index++) {
        vec3 position = vec_load(each.light.position);
        bool is_active = self->selection.kind == LIGHT && self->selection.light == each.index;
        each.depth = is_active ? 0 : picture_depth(shown, position);
        if (picture_project(shown, position, &each.at) && rect_contains(shown->area, each.at))
            keep_if_near(list, &each);
    }
}

bool marker_at(const viewer *self, point at, size_t *light) {
    marker_list list;
    find_markers(self, &list);
    double nearest = MARKER_GRAB_DOTS;
    for (const marker *each = list.items; each < list.items + list.count; each++)
        if (point_distance(each->at, at) < nearest) {
            nearest = point_distance(each->at, at);
            *light = each->index;
        }
    return nearest < MARKER_GRAB_DOTS;
}

/* Draws a light's marker. Black stands for a light that is off. */
static void marker_draw(const canvas *screen, point at, vec3 color, bool is_hidden,
                        bool is_selected) {
    const double radius = MARKER_DOTS;
    bool is_on = vec_largest(color) > 0;
    argb fill = is_on ? argb_from_linear(vec_scale(color, 1 / vec_largest(color))) : COLOR_FAINT;
    canvas_ring(screen, at, is_hidden ? radius - 2.2 : 0, radius + (is_selected ? 4 : 1),
                COLOR_BACKGROUND);
    canvas_ring(screen, at, is_hidden || !is_on ? radius - 1.3 : 0, radius, fill);
    if (!is_on)
        canvas_line(screen, (point){at.x - 3, at.y + 3}, (point){at.x + 3, at.y - 3},
                    screen->dot_pixels + 1, fill);
    if (is_selected)
        canvas_ring(screen, at, radius + 1.7, radius + 3, COLOR_ACCENT);
}

/* Draws a line between two positions in the scene. */
static void marker_draw_line(const viewer *self, vec3 from, vec3 to, int pixels_wide, argb color) {
    point ends[2];
    if (picture_project_line(&self->picture, from, to, ends))
        canvas_line(&self->screen, ends[0], ends[1], pixels_wide, color);
}

static void draw_axis(const viewer *self, vec3 from, vec3 direction, double dots) {
    double metres = picture_dot_metres_at(&self->picture, from);
    vec3 tip = vec_madd(from, direction, dots * metres);
    marker_draw_line(self, from, tip, self->screen.dot_pixels + 2, COLOR_BACKGROUND);
    marker_draw_line(self, from, tip, self->screen.dot_pixels, COLOR_ACCENT);
}

static void draw_surface_point(const viewer *self, vec3 position) {
    point at;
    if (!picture_project(&self->picture, position, &at) || !rect_contains(self->picture.area, at))
        return;
    canvas_ring(&self->screen, at, 0, 3, COLOR_BACKGROUND);
    canvas_ring(&self->screen, at, 0, 2, COLOR_ACCENT);
}

void markers_draw(const viewer *self) {
    marker_list list;
    find_markers(self, &list);
    for (const marker *each = list.items; each < list.items + list.count; each++) {
        const lambert_light *light = &each->light;
        vec3 position = vec_load(light->position);
        if (is_selected(self, light) && has_axis(light) && each->index != self->selection.light)
            draw_axis(self, position, vec_load(light->direction), AXIS_DOTS);
        marker_draw(&self->screen, each->at, vec_load(light->intensity),
                    picture_hides(&self->picture, position), is_selected(self, light));
    }
    if (self->selection.kind == MATERIAL)
        draw_surface_point(self, self->selection.spot);
}

void links_draw(const viewer *self) {
    const lambert_frame *frame = self->picture.frame;
    if (!frame || !self->is_tracing)
        return;
    double most_lux = 0;
    for (size_t i = 0; i < frame->link_count; i++)
        most_lux = fmax(most_lux, frame->links[i].lux);
    vec3 spot = vec_load(self->traced.position);
    for (size_t i = 0; i < frame->link_count && most_lux > 0; i++) {
        const lambert_link *link = &frame->links[i];
        double strength = sqrt(link->lux / most_lux);
        marker_draw_line(self, spot, vec_load(link->position), 1,
                         argb_fade(COLOR_ACCENT, strength));
    }
    draw_surface_point(self, spot);
}

/* ---- Handles ---- */

static const double RING_DOTS = 24, HANDLE_GRAB_DOTS = 7, HANDLE_DOTS = 3.5;

/* A light's axis is marched in steps of STEP_DOTS. It has hit a surface once it is hidden by one
 * within HIT_DOTS. */
static const double STEP_DOTS = 2, HIT_DOTS = 30;

/* The drawn length of an axis that hits nothing in view. */
static const double FREE_AXIS_DOTS = 60;

enum { RING_STEPS = 72, MAX_AXIS_STEPS = 1000 };

/* The point where a light's axis meets a surface. With the handle there, a drag that aims at the
 * cursor starts without a jump. */
static vec3 end_of_axis(const picture *shown, const lambert_light *light) {
    vec3 start = vec_load(light->position), direction = vec_load(light->direction), end = start;
    point at;
    for (int i = 0; i < MAX_AXIS_STEPS; i++) {
        double metres = picture_dot_metres_at(shown, end);
        vec3 next = vec_madd(end, direction, STEP_DOTS * metres);
        lambert_spot spot;
        if (!picture_project(shown, next, &at) || !rect_contains(shown->area, at))
            break;
        if (picture_hides(shown, next) && picture_pick(shown, at, &spot) &&
            vec_length(vec_sub(vec_load(spot.position), next)) < HIT_DOTS * metres)
            return end;
        end = next;
    }
    return vec_madd(start, direction,
                    fmin(FREE_AXIS_DOTS * picture_dot_metres_at(shown, start),
                         0.8 * vec_length(vec_sub(end, start))));
}

static vec3 on_ring(const viewer *self, const lambert_light *light, double turn) {
    vec3 middle = vec_load(light->position);
    return vec_madd(middle, c0_at(self, vec_load(light->direction), turn),
                    RING_DOTS * picture_dot_metres_at(&self->picture, middle));
}

static double turn_of_step(int step) {
    return 360 * DEGREE * step / RING_STEPS;
}

/* Finds the selected light and its screen position. False unless it has an axis and is in view. */
static bool has_handles(const viewer *self, lambert_light *light, point *origin) {
    return self->picture.frame && find_aimable(self, light) &&
           picture_project(&self->picture, vec_load(light->position), origin) &&
           rect_contains(self->picture.area, *origin);
}

bool handle_position(const viewer *self, drag_kind kind, point *at) {
    lambert_light light;
    point origin;
    if (!has_handles(self, &light, &origin) || (kind == DRAG_TURN && !is_luminaire(&light)))
        return false;
    vec3 handle = kind == DRAG_AIM ? end_of_axis(&self->picture, &light)
                                   : on_ring(self, &light, turn_of(self, &light));
    return picture_project(&self->picture, handle, at) &&
           point_distance(*at, origin) > HANDLE_GRAB_DOTS;
}

/* The step of the ring that is nearest to a point. */
static int nearest_step(const viewer *self, const lambert_light *light, point at, double *dots) {
    int nearest = 0;
    point position;
    *dots = HUGE_VAL;
    for (int i = 0; i < RING_STEPS; i++)
        if (picture_project(&self->picture, on_ring(self, light, turn_of_step(i)), &position) &&
            point_distance(position, at) < *dots) {
            *dots = point_distance(position, at);
            nearest = i;
        }
    return nearest;
}

drag_kind handle_at(const viewer *self, point at) {
    lambert_light light;
    point origin, handle;
    if (!has_handles(self, &light, &origin) || point_distance(origin, at) < HANDLE_GRAB_DOTS)
        return DRAG_NONE;
    if (handle_position(self, DRAG_AIM, &handle) && point_distance(handle, at) < HANDLE_GRAB_DOTS)
        return DRAG_AIM;
    double dots;
    nearest_step(self, &light, at, &dots);
    return is_luminaire(&light) && dots < HANDLE_DOTS + 1 ? DRAG_TURN : DRAG_NONE;
}

double ring_turn(const viewer *self) {
    lambert_light light;
    point origin;
    double dots;
    if (!has_handles(self, &light, &origin))
        return self->drag.turn;
    return turn_of_step((int)lround(self->drag.turn / turn_of_step(1)) +
                        nearest_step(self, &light, self->cursor, &dots) -
                        nearest_step(self, &light, self->drag.start, &dots));
}

static void draw_handle(const canvas *screen, point origin, point at, double inner) {
    canvas_line(screen, origin, at, screen->dot_pixels + 2, COLOR_BACKGROUND);
    canvas_line(screen, origin, at, screen->dot_pixels, COLOR_ACCENT);
    canvas_ring(screen, at, 0, HANDLE_DOTS + 1, COLOR_DARK);
    canvas_ring(screen, at, inner, HANDLE_DOTS, COLOR_ACCENT);
}

static void draw_ring(const viewer *self, const lambert_light *light) {
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < RING_STEPS; i += 2)
            marker_draw_line(self, on_ring(self, light, turn_of_step(i)),
                             on_ring(self, light, turn_of_step(i + 2)),
                             self->screen.dot_pixels + (pass ? 0 : 2),
                             pass ? COLOR_ACCENT : COLOR_BACKGROUND);
}

void handles_draw(const viewer *self) {
    lambert_light light;
    point origin, at = self->cursor;
    if (!has_handles(self, &light, &origin))
        return;
    if (is_luminaire(&light))
        draw_ring(self, &light);
    if ((self->drag.kind == DRAG_AIM && self->drag.has_moved) ||
        handle_position(self, DRAG_AIM, &at))
        draw_handle(&self->screen, origin, at, HANDLE_DOTS - 1.3);
    if (handle_position(self, DRAG_TURN, &at))
        draw_handle(&self->screen, origin, at, 0);
}

/* ---- The sun widget ---- */

static const double HORIZON_DOTS = 27, RIM_DOTS = 4, MIN_SUN_ELEVATION = 1 * DEGREE;

rect sun_widget_area(const viewer *self) {
    double size = 2 * (HORIZON_DOTS + RIM_DOTS);
    return (rect){self->screen.area.width - MARGIN_DOTS - size, MARGIN_DOTS, size, size};
}

bool sun_widget_contains(const viewer *self, point at) {
    return point_distance(at, rect_centre(sun_widget_area(self))) < HORIZON_DOTS + 2 * RIM_DOTS &&
           has_sun(self);
}

static vec3 level_forward(const viewer *self) {
    return vec_cross(self->up, self->viewpoint.right);
}

vec3 sun_widget_direction(const viewer *self, point at) {
    point zenith = rect_centre(sun_widget_area(self));
    vec3 level = vec_madd(vec_scale(self->viewpoint.right, at.x - zenith.x), level_forward(self),
                          zenith.y - at.y);
    double tilt = fmin(point_distance(at, zenith) / HORIZON_DOTS * 90 * DEGREE,
                       90 * DEGREE - MIN_SUN_ELEVATION);
    return vec_madd(vec_scale(self->up, cos(tilt)), vec_unit(level), sin(tilt));
}

void sun_widget_draw(const viewer *self) {
    if (!has_sun(self))
        return;
    const canvas *screen = &self->screen;
    point zenith = rect_centre(sun_widget_area(self));
    canvas_ring(screen, zenith, 0, HORIZON_DOTS + RIM_DOTS, COLOR_BACKGROUND);
    for (int thirds = 1; thirds <= 3; thirds++) {
        double radius = HORIZON_DOTS * thirds / 3;
        canvas_ring(screen, zenith, radius - 1, radius, thirds < 3 ? COLOR_CONTROL : COLOR_FAINT);
    }
    canvas_line(screen, zenith, (point){zenith.x, zenith.y - HORIZON_DOTS}, screen->dot_pixels,
                COLOR_FAINT);

    const lambert_scene *scene = viewer_scene(self);
    vec3 sun = vec_unit(scene_get(scene, "sun", "direction"));
    double height = vec_dot(sun, self->up);
    double radius = HORIZON_DOTS * acos(clamp(height, 0, 1)) / (90 * DEGREE);
    vec3 offset = vec_scale(vec_unit(perpendicular_part(sun, self->up)), radius);
    point at = {zenith.x + vec_dot(offset, self->viewpoint.right),
                zenith.y - vec_dot(offset, level_forward(self))};
    vec3 color =
        vec_scale(scene_get(scene, "sun", "color"), scene_get(scene, "sun", "illuminance").x);
    marker_draw(screen, at, color, height < 0, self->selection.kind == SUN);
}
