#include "app/viewer/selection.h"

#include <stdlib.h>

/* ---- Selecting and moving ---- */

/* A new lamp stands off its surface by this fraction of its distance from the camera. */
static const double LAMP_OFFSET = 0.15;

/* A new lamp gives LAMP_CONTRAST times the illuminance that is there, or LAMP_LUX in the dark. */
static const double LAMP_CONTRAST = 4, LAMP_LUX = 300;

bool has_sun(const viewer *self) {
    return scene_has(viewer_scene(self), "sun", "direction");
}

bool is_selected(const viewer *self, const lambert_light *light) {
    return self->selection.kind == LIGHT &&
           strcmp(light->name, section_name(self->selection.section)) == 0;
}

static void set_selection(viewer *self, selection chosen) {
    free(self->selection.section);
    self->selection = chosen.section ? chosen : (selection){NOTHING};
    self->drag.kind = DRAG_NONE;
    self->needs_drawing = true;
}

void select_light(viewer *self, size_t index) {
    lambert_light light;
    if (lambert_scene_light(viewer_scene(self), index, &light))
        set_selection(self,
                      (selection){LIGHT, allocate_string("light %s", light.name), .light = index});
}

void select_sun(viewer *self) {
    set_selection(self, (selection){SUN, .section = allocate_string("sun")});
}

void select_surface(viewer *self, const lambert_spot *spot) {
    set_selection(self, (selection){MATERIAL, allocate_string("material %s", spot->material),
                                    .spot = vec_load(spot->position)});
}

void selection_clear(viewer *self) {
    set_selection(self, (selection){NOTHING});
}

void select_next_source(viewer *self) {
    size_t index = self->selection.kind == LIGHT ? self->selection.light : 0;
    lambert_light light;
    bool exists;
    while ((exists = lambert_scene_light(viewer_scene(self), index, &light)) &&
           is_selected(self, &light))
        index++;
    if (!exists && has_sun(self))
        select_sun(self);
    else
        select_light(self, exists ? index : 0);
}

/* Finds the selected light again, since its index shifts when others come or go. */
static bool find_light(viewer *self) {
    const lambert_scene *scene = viewer_scene(self);
    size_t *index = &self->selection.light;
    lambert_light light;
    if (lambert_scene_light(scene, *index, &light) && is_selected(self, &light))
        return true;
    for (*index = 0; lambert_scene_light(scene, *index, &light); ++*index)
        if (is_selected(self, &light))
            return true;
    return false;
}

void selection_check(viewer *self) {
    const selection *chosen = &self->selection;
    if ((chosen->kind == LIGHT && !find_light(self)) || (chosen->kind == SUN && !has_sun(self)) ||
        (chosen->kind == MATERIAL && !scene_has(viewer_scene(self), chosen->section, "emission")))
        selection_clear(self);
}

static short_string unused_lamp_section(const lambert_scene *scene) {
    for (size_t number = 1;; number++) {
        short_string section = string_format("light lamp%zu", number);
        if (!scene_has(scene, section.text, "position"))
            return section;
    }
}

void add_lamp(viewer *self) {
    lambert_spot spot;
    point at = self->has_cursor ? self->cursor : rect_centre(self->screen.area);
    if (!picture_pick(&self->picture, at, &spot)) {
        viewer_notify(self, "Point at a surface to add a lamp there");
        return;
    }
    surroundings around = find_surroundings(&self->picture, self->up);
    vec3 surface = vec_load(spot.position), eye = vec_load(spot.seen_from);
    double distance = fmin(vec_length(vec_sub(surface, eye)),
                           2 * fmax(around.depth, self->viewpoint.target_distance));
    double clearance = LAMP_OFFSET * distance;
    vec3 position =
        confine_to_walls(&around, eye, vec_madd(surface, vec_load(spot.normal), clearance));
    double lux = LAMP_CONTRAST * fmax(spot.lux, around.lux);

    short_string section = unused_lamp_section(viewer_scene(self));
    edits list = {0};
    edits_add_position(&list, section.text, "position", position, 10 * distance);
    edits_add_number(&list, section.text, "intensity",
                     (lux > 0 ? lux : LAMP_LUX) * clearance * clearance);
    if (!viewer_edit(self, &list))
        return;
    set_selection(self, (selection){LIGHT, .section = allocate_string("%s", section.text)});
    selection_check(self);
}

void add_sun(viewer *self) {
    if (!has_sun(self)) {
        /* From behind the left shoulder, so that shadows show. */
        const viewpoint *view = &self->viewpoint;
        vec3 behind = vec_cross(view->right, self->up);
        place_sun(self, vec_sub(vec_madd(self->up, behind, 0.5), view->right));
        self->holds_exposure = false; /* daylight is far outside the range of lamps */
    }
    select_sun(self);
    selection_check(self);
}

void delete_selection(viewer *self) {
    if (self->selection.kind != LIGHT && self->selection.kind != SUN)
        return;
    edits list = {0};
    edits_add(&list, "-%s", self->selection.section);
    if (viewer_edit(self, &list))
        selection_clear(self);
}

void place_light(viewer *self, vec3 position) {
    const lambert_scene *scene = viewer_scene(self);
    const char *section = self->selection.section;
    lambert_light light;
    if (self->selection.kind != LIGHT || !lambert_scene_light(scene, self->selection.light, &light))
        return;
    vec3 offset = vec_sub(scene_get(scene, section, "position"), vec_load(light.position));
    edits list = {0};
    edits_add_position(&list, section, "position", vec_add(position, offset),
                       10 * self->viewpoint.target_distance);
    viewer_edit(self, &list);
}

void place_sun(viewer *self, vec3 direction) {
    if (follows_weather(self)) {
        viewer_notify(self, "Under weather, the time and the date move the sun");
        return;
    }
    edits list = {0};
    edits_add_vector(&list, "sun", "direction", vec_unit(direction));
    viewer_edit(self, &list);
}

/* ---- Aiming ---- */

/* An aim within this angle of straight down snaps to it. */
static const double SNAP_ANGLE = 2 * DEGREE;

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
    vec3 x = {1, 0, 0}, axis = vec_unit(vec_cross(direction, self->up));
    vec3 unturned =
        vec_length(axis) > 0 ? vec_rotate(x, axis, angle_from_down(self, direction)) : x;
    return vec_rotate(unturned, direction, -turn);
}

double turn_of(const viewer *self, const lambert_light *light) {
    vec3 direction = vec_load(light->direction), c0 = vec_load(light->c0);
    return atan2(vec_dot(c0, c0_at(self, direction, 90 * DEGREE)),
                 vec_dot(c0, c0_at(self, direction, 0)));
}

/* Adds a rounded direction, so that a saved file says 0 where the arithmetic leaves 6e-17. */
static void add_direction(const viewer *self, edits *list, const char *key, vec3 direction) {
    edits_add_position(list, self->selection.section, key, direction, 10);
}

/* Whether the selected luminaire stays level by itself when aimed in a direction: if its c0 is up,
 * or by default, as a floodlight does. Only a trial edit shows the default. */
static bool hangs_level(const viewer *self, vec3 direction) {
    const char *section = self->selection.section;
    const lambert_scene *scene = viewer_scene(self);
    if (scene_has(scene, section, "c0"))
        return vec_length(vec_cross(scene_get(scene, section, "c0"), self->up)) == 0 &&
               fabs(vec_dot(direction, self->up)) < cos(SNAP_ANGLE);
    edits trial = {0};
    lambert_scene *turned = NULL;
    lambert_error ignored;
    lambert_light light = {0};
    edits_add(&trial, "%s.direction=1 1 1", section);
    if (edits_apply(&trial, scene, &turned, &ignored) == LAMBERT_OK)
        lambert_scene_light(turned, self->selection.light, &light);
    lambert_scene_destroy(&turned);
    return vec_dot(vec_load(light.c0), self->up) > 0;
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
                           10 * self->viewpoint.target_distance);
    } else {
        direction =
            angle_from_down(self, direction) < SNAP_ANGLE ? vec_scale(self->up, -1) : direction;
        add_direction(self, &list, "direction", direction);
    }
    if (is_luminaire(&light) && !hangs_level(self, direction))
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
        viewer_notify(self, "Select a luminaire to turn it");
}
