#include "app/viewer/editing/selection.h"

#include <stdlib.h>

/* A new lamp floats before its surface by this share of the distance from the camera. */
static const double LAMP_CLEARANCE = 0.15;

/* It outshines the light that is there by this factor or, in the dark, gives this many lux. */
static const double LAMP_CONTRAST = 4, LAMP_LUX = 300;

bool has_sun(const viewer *self) {
    return scene_has(viewer_scene(self), "sun", "direction");
}

bool is_selected(const viewer *self, const lambert_light *light) {
    return self->selection.kind == LIGHT &&
           strcmp(light->name, section_name(self->selection.section)) == 0;
}

static void choose(viewer *self, selection chosen) {
    free(self->selection.section);
    self->selection = chosen.section ? chosen : (selection){NOTHING};
    self->drag.kind = DRAG_NONE;
    self->needs_drawing = true;
}

void select_light(viewer *self, size_t index) {
    lambert_light light;
    if (lambert_scene_light(viewer_scene(self), index, &light))
        choose(self, (selection){LIGHT, new_text("light %s", light.name), .light = index});
}

void select_sun(viewer *self) {
    choose(self, (selection){SUN, .section = new_text("sun")});
}

void select_surface(viewer *self, const lambert_spot *spot) {
    choose(self, (selection){MATERIAL, new_text("material %s", spot->material),
                             .spot = vec_load(spot->position)});
}

void selection_clear(viewer *self) {
    choose(self, (selection){NOTHING});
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

static phrase unused_lamp_section(const lambert_scene *scene) {
    for (size_t number = 1;; number++) {
        phrase section = phrase_of("light lamp%zu", number);
        if (!scene_has(scene, section.text, "position"))
            return section;
    }
}

void add_lamp(viewer *self) {
    lambert_spot spot;
    point at = self->has_cursor ? self->cursor : middle_of(self->screen.area);
    if (!picture_pick(&self->picture, at, &spot)) {
        viewer_say(self, "Point at a surface to add a lamp there");
        return;
    }
    survey around = survey_of(&self->picture, self->up);
    vec3 surface = vec_load(spot.position), eye = vec_load(spot.seen_from);
    double distance =
        fmin(vec_length(vec_sub(surface, eye)), 2 * fmax(around.depth, self->viewpoint.reach));
    double clearance = LAMP_CLEARANCE * distance;
    vec3 position =
        survey_confine(&around, eye, vec_step(surface, vec_load(spot.normal), clearance));
    double lux = LAMP_CONTRAST * fmax(spot.lux, around.lux);

    phrase section = unused_lamp_section(viewer_scene(self));
    edits list = {0};
    edits_add_position(&list, section.text, "position", position, 10 * distance);
    edits_add_number(&list, section.text, "intensity",
                     (lux > 0 ? lux : LAMP_LUX) * clearance * clearance);
    if (!viewer_edit(self, &list))
        return;
    choose(self, (selection){LIGHT, .section = new_text("%s", section.text)});
    selection_check(self);
}

void add_sun(viewer *self) {
    if (!has_sun(self)) {
        /* From behind the left shoulder, so that shadows show. */
        const viewpoint *view = &self->viewpoint;
        vec3 behind = vec_cross(view->right, self->up);
        place_sun(self, vec_sub(vec_step(self->up, behind, 0.5), view->right));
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
                       10 * self->viewpoint.reach);
    viewer_edit(self, &list);
}

void place_sun(viewer *self, vec3 direction) {
    edits list = {0};
    edits_add_vector(&list, "sun", "direction", vec_unit(direction));
    viewer_edit(self, &list);
}
