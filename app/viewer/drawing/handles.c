#include "app/viewer/drawing/handles.h"

#include "app/viewer/drawing/markers.h"
#include "app/viewer/editing/aiming.h"

static const double RING_DOTS = 24, GRAB_DOTS = 7, HANDLE_DOTS = 3.5;

/* The axis is followed in such steps. It has landed when it is hidden by a surface that near. */
static const double STEP_DOTS = 2, LANDING_DOTS = 30;

/* The length of an axis that lands nowhere in view. */
static const double LOOSE_DOTS = 60;

enum { RING_STEPS = 72, MOST_STEPS = 1000 };

static double dot_metres_at(const picture *shown, vec3 position) {
    return picture_dot_metres(shown, picture_depth(shown, position));
}

/* With the handle where the light falls, a drag that aims at the cursor starts without a leap. */
static vec3 end_of_axis(const picture *shown, const lambert_light *light) {
    vec3 start = vec_load(light->position), direction = vec_load(light->direction), end = start;
    point at;
    for (int i = 0; i < MOST_STEPS; i++) {
        double metres = dot_metres_at(shown, end);
        vec3 next = vec_step(end, direction, STEP_DOTS * metres);
        lambert_spot spot;
        if (!picture_project(shown, next, &at) || !contains(shown->area, at))
            break;
        if (picture_hides(shown, next) && picture_pick(shown, at, &spot) &&
            vec_length(vec_sub(vec_load(spot.position), next)) < LANDING_DOTS * metres)
            return end;
        end = next;
    }
    return vec_step(
        start, direction,
        fmin(LOOSE_DOTS * dot_metres_at(shown, start), 0.8 * vec_length(vec_sub(end, start))));
}

static vec3 on_ring(const viewer *self, const lambert_light *light, double turn) {
    vec3 middle = vec_load(light->position);
    return vec_step(middle, c0_at(self, vec_load(light->direction), turn),
                    RING_DOTS * dot_metres_at(&self->picture, middle));
}

static double turn_of_step(int step) {
    return 360 * DEGREE * step / RING_STEPS;
}

/* Finds the light, and its marker. */
static bool has_handles(const viewer *self, lambert_light *light, point *marker) {
    return self->picture.frame && find_aimable(self, light) &&
           picture_project(&self->picture, vec_load(light->position), marker) &&
           contains(self->picture.area, *marker);
}

bool handle_place(const viewer *self, drag_kind kind, point *at) {
    lambert_light light;
    point marker;
    if (!has_handles(self, &light, &marker) || (kind == DRAG_TURN && !is_luminaire(&light)))
        return false;
    vec3 handle = kind == DRAG_AIM ? end_of_axis(&self->picture, &light)
                                   : on_ring(self, &light, turn_of(self, &light));
    return picture_project(&self->picture, handle, at) && gap(*at, marker) > GRAB_DOTS;
}

/* The step of the ring that is nearest to a point. */
static int nearest_step(const viewer *self, const lambert_light *light, point at, double *dots) {
    int nearest = 0;
    point place;
    *dots = HUGE_VAL;
    for (int i = 0; i < RING_STEPS; i++)
        if (picture_project(&self->picture, on_ring(self, light, turn_of_step(i)), &place) &&
            gap(place, at) < *dots) {
            *dots = gap(place, at);
            nearest = i;
        }
    return nearest;
}

drag_kind handle_at(const viewer *self, point at) {
    lambert_light light;
    point marker, handle;
    if (!has_handles(self, &light, &marker) || gap(marker, at) < GRAB_DOTS)
        return DRAG_NONE;
    if (handle_place(self, DRAG_AIM, &handle) && gap(handle, at) < GRAB_DOTS)
        return DRAG_AIM;
    double dots;
    nearest_step(self, &light, at, &dots);
    return is_luminaire(&light) && dots < HANDLE_DOTS + 1 ? DRAG_TURN : DRAG_NONE;
}

double ring_turn(const viewer *self) {
    lambert_light light;
    point marker;
    double dots;
    if (!has_handles(self, &light, &marker))
        return self->drag.turn;
    return turn_of_step((int)lround(self->drag.turn / turn_of_step(1)) +
                        nearest_step(self, &light, self->cursor, &dots) -
                        nearest_step(self, &light, self->drag.start, &dots));
}

static void draw_handle(const canvas *screen, point marker, point at, double inner) {
    canvas_line(screen, marker, at, screen->dot_pixels + 2, INK_PLATE);
    canvas_line(screen, marker, at, screen->dot_pixels, INK_ACCENT);
    canvas_ring(screen, at, 0, HANDLE_DOTS + 1, INK_DARK);
    canvas_ring(screen, at, inner, HANDLE_DOTS, INK_ACCENT);
}

static void draw_ring(const viewer *self, const lambert_light *light) {
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < RING_STEPS; i += 2)
            marker_draw_line(self, on_ring(self, light, turn_of_step(i)),
                             on_ring(self, light, turn_of_step(i + 2)),
                             self->screen.dot_pixels + (pass ? 0 : 2),
                             pass ? INK_ACCENT : INK_PLATE);
}

void handles_draw(const viewer *self) {
    lambert_light light;
    point marker, at = self->cursor;
    if (!has_handles(self, &light, &marker))
        return;
    if (is_luminaire(&light))
        draw_ring(self, &light);
    if ((self->drag.kind == DRAG_AIM && self->drag.has_moved) || handle_place(self, DRAG_AIM, &at))
        draw_handle(&self->screen, marker, at, HANDLE_DOTS - 1.3);
    if (handle_place(self, DRAG_TURN, &at))
        draw_handle(&self->screen, marker, at, 0);
}
