#include "app/viewer/moving/tour.h"

#include "app/viewer/editing/selection.h"
#include "app/viewer/moving/navigation.h"

static const double ROUND_SECONDS = 6, SWAY = 10 * DEGREE, SUN_SWAY = 30 * DEGREE;

/* A point in the thick of things: short of the far wall in a room, else the camera's target. */
static vec3 heart_of_view(const viewer *self) {
    const viewpoint *view = &self->viewpoint;
    survey around = survey_of(&self->picture, self->up);
    double depth = around.wall_count ? around.depth / 2 : view->reach;
    return survey_confine(&around, view->position, vec_step(view->position, view->forward, depth));
}

/* Camera and light move part of the way towards that point, which keeps both inside a room. */
static void start(viewer *self) {
    const picture *shown = &self->picture;
    tour *plan = &self->tour;
    *plan = (tour){.has_started = true, .started_at = self->pace.now, .from = self->viewpoint};
    vec3 heart = heart_of_view(self);
    double depth = picture_depth(shown, heart), free_depth = depth;
    lambert_spot spot;
    if (picture_pick(shown, middle_of(shown->area), &spot))
        free_depth = fmin(depth, picture_depth(shown, vec_load(spot.position)));
    plan->camera_swing = vec_scale(plan->from.forward, free_depth / 4);

    lambert_light light;
    if (lambert_scene_light(viewer_scene(self), 0, &light)) {
        select_light(self, 0);
        plan->source = vec_load(light.position);
        vec3 way = vec_unit(flattened(vec_sub(heart, plan->source), self->up));
        double view_metres = picture_dot_metres(shown, depth) * shown->area.height;
        plan->source_swing =
            vec_scale(vec_length(way) > 0 ? way : plan->from.right, view_metres / 4);
    } else if (has_sun(self)) {
        select_sun(self);
        plan->source = vec_unit(scene_get(viewer_scene(self), "sun", "direction"));
        plan->source_swing = vec_scale(plan->from.right, sin(SUN_SWAY));
    }
}

/* A tour goes into a closed room first, and there waits for the room's own patches. */
static void start_when_ready(viewer *self) {
    bool has_bounces = self->picture.frame && self->engine.stats.sweeps > 0;
    if (!viewer_is_at_rest(self) && (self->tour.has_entered || !has_bounces))
        return;
    if (self->tour.has_entered || !is_shut_out(self)) {
        start(self);
        return;
    }
    self->tour.has_entered = true;
    go_to_light(self);
}

void tour_advance(viewer *self) {
    const tour *plan = &self->tour;
    if (!plan->has_started)
        start_when_ready(self);
    if (!plan->has_started)
        return;
    double seconds = self->pace.now - plan->started_at;
    double phase = 360 * DEGREE * seconds / ROUND_SECONDS, out = (1 - cos(phase)) / 2;
    self->is_closing |= seconds >= self->options.tour_seconds;

    self->viewpoint =
        viewpoint_orbit(plan->from, plan->from.position, self->up, SWAY * sin(phase), 0);
    self->viewpoint.position = vec_step(plan->from.position, plan->camera_swing, out);
    if (self->selection.kind == LIGHT)
        place_light(self, vec_step(plan->source, plan->source_swing, out));
    else if (self->selection.kind == SUN)
        place_sun(self, vec_step(plan->source, plan->source_swing, sin(phase)));
    viewer_move(self);
}
