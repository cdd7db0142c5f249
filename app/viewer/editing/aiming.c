#include "app/viewer/editing/aiming.h"

/* No hand finds straight down unaided. */
static const double PLUMB = 2 * DEGREE;

static const double KEY_TURN = 15 * DEGREE;

bool find_aimable(const viewer *self, lambert_light *light) {
    return self->selection.kind == LIGHT &&
           lambert_scene_light(viewer_scene(self), self->selection.light, light) && has_axis(light);
}

static double angle_from_down(const viewer *self, vec3 direction) {
    return acos(clamp(-vec_dot(direction, self->up), -1, 1));
}

double tilt_of(const viewer *self, const lambert_light *light) {
    return angle_from_down(self, vec_load(light->direction));
}

vec3 c0_at(const viewer *self, vec3 direction, double turn) {
    vec3 x = {1, 0, 0}, hinge = vec_unit(vec_cross(direction, self->up));
    vec3 unturned = vec_length(hinge) > 0 ? turned(x, hinge, angle_from_down(self, direction)) : x;
    return turned(unturned, direction, -turn);
}

double turn_of(const viewer *self, const lambert_light *light) {
    vec3 direction = vec_load(light->direction), c0 = vec_load(light->c0);
    return atan2(vec_dot(c0, c0_at(self, direction, 90 * DEGREE)),
                 vec_dot(c0, c0_at(self, direction, 0)));
}

/* A saved file should say 0 where the arithmetic leaves 6e-17. */
static void add_direction(const viewer *self, edits *list, const char *key, vec3 direction) {
    edits_add_position(list, self->selection.section, key, direction, 10);
}

void aim_light(viewer *self, vec3 target, double turn) {
    lambert_light light;
    if (!find_aimable(self, &light))
        return;
    vec3 direction = vec_unit(vec_sub(target, vec_load(light.position)));
    if (vec_length(direction) == 0)
        return;
    edits list = {0};
    if (scene_has(viewer_scene(self), self->selection.section, "target")) {
        edits_add_position(&list, self->selection.section, "target", target,
                           10 * self->viewpoint.reach);
    } else {
        direction = angle_from_down(self, direction) < PLUMB ? vec_scale(self->up, -1) : direction;
        add_direction(self, &list, "direction", direction);
    }
    if (is_luminaire(&light))
        add_direction(self, &list, "c0", c0_at(self, direction, turn));
    viewer_edit(self, &list);
}

void turn_light(viewer *self, double turn) {
    lambert_light light;
    if (!find_aimable(self, &light))
        return;
    edits list = {0};
    add_direction(self, &list, "c0", c0_at(self, vec_load(light.direction), turn));
    viewer_edit(self, &list);
}

void step_turn(viewer *self, int steps) {
    lambert_light light;
    if (find_aimable(self, &light) && is_luminaire(&light))
        turn_light(self, KEY_TURN * (round(turn_of(self, &light) / KEY_TURN) + steps));
    else
        viewer_say(self, "Select a luminaire to turn it");
}
