#include "app/viewer/editing/dials.h"

#include <stdlib.h>

static const dial dim = {"Dim", "dim", "x", 0.01, 100, 1, .is_light = true};
static const dial sunlight = {"Illuminance", "illuminance", "lx", 20, 2e5, 1e5, .is_light = true};
static const dial emission = {"Emission", "emission", "cd/m2",          0.1,
                              1e5,        100,        .is_color = true, .is_light = true};
static const dial reflectance = {"Reflectance", "reflectance", "", 0.01, 0.95, .is_color = true};
static const dial group_dim = {"Group", "dim", "x", .most = 1};
static const dial time_of_day = {"Time", .hand = TIME_OF_DAY}, date = {"Date", .hand = DAY_OF_YEAR};

/* Of one key press. */
static const double LIGHT_STEP_STOPS = 1.0 / 3, REFLECTANCE_STEP = 0.05;

static const vec3 tints[] = {
    {1, 1, 1},       {1, 0.64, 0.33}, {0.62, 0.8, 1}, /* white, warm and cool */
    {1, 0.12, 0.08}, {0.15, 1, 0.2},  {0.1, 0.25, 1},
};

/* Of the selected light; or NULL. */
static const char *group_name(const viewer *self) {
    lambert_light light;
    return lambert_scene_light(viewer_scene(self), self->selection.light, &light) ? light.group
                                                                                  : NULL;
}

const dial *selection_dial(const viewer *self, size_t index) {
    static const dial *const dials[][3] = {[LIGHT] = {&dim, &group_dim},
                                           [SUN] = {&sunlight, &time_of_day, &date},
                                           [MATERIAL] = {&reflectance, &emission}};
    const dial *found = index < SDL_arraysize(dials[0]) ? dials[self->selection.kind][index] : NULL;
    if (!found || (found == &group_dim && !group_name(self)) || (found->hand && !has_clock(self)))
        return NULL;
    return found;
}

static vec3 value_of(const viewer *self, const char *key) {
    return scene_get(viewer_scene(self), self->selection.section, key);
}

static vec3 tint_of(vec3 color) {
    return vec_largest(color) > 0 ? vec_scale(color, 1 / vec_largest(color)) : tints[0];
}

static void set(viewer *self, const char *key, bool is_color, vec3 value) {
    edits list = {0};
    if (is_color)
        edits_add_vector(&list, self->selection.section, key, value);
    else
        edits_add_number(&list, self->selection.section, key, value.x);
    viewer_edit(self, &list);
}

/* Undo's scenes remember what a light was before it was switched off. */
static vec3 value_when_last_on(const viewer *self, const dial *which) {
    for (size_t i = self->history.current + 1; i-- > 0;) {
        vec3 value =
            scene_get(self->history.versions[i].scene, self->selection.section, which->key);
        if (vec_largest(value) > 0)
            return value;
    }
    return vec_scale(tints[0], which->usual);
}

static void turn(viewer *self, const dial *which, double value) {
    set(self, which->key, which->is_color,
        vec_scale(tint_of(value_when_last_on(self, which)), value));
}

/* A group that has no section is undimmed. */
static double group_value(const viewer *self) {
    char *section = new_text("group %s", group_name(self));
    bool has_section = section && scene_has(viewer_scene(self), section, group_dim.key);
    double value = has_section ? scene_get(viewer_scene(self), section, group_dim.key).x : 1;
    free(section);
    return value;
}

static void dim_group(viewer *self, double value) {
    edits list = {0};
    edits_add(&list, "group %s.%s=%.2f", group_name(self), group_dim.key, value);
    viewer_edit(self, &list);
}

static double dial_value(const viewer *self, const dial *which) {
    return which == &group_dim ? group_value(self) : vec_largest(value_of(self, which->key));
}

phrase dial_label(const viewer *self, const dial *which) {
    return phrase_of("%s %s", which->label, which == &group_dim ? group_name(self) : "");
}

phrase dial_reading(const viewer *self, const dial *which) {
    if (which->hand)
        return clock_reading(self, which->hand);
    double value = dial_value(self, which);
    return value > 0 || which == &reflectance
               ? phrase_of("%s %s", phrase_of_amount(value).text, which->units)
               : phrase_of("off");
}

double dial_position(const viewer *self, const dial *which) {
    if (which->hand)
        return clock_position(self, which->hand);
    double value = clamp(dial_value(self, which), which->least, which->most);
    return which->is_light ? log(value / which->least) / log(which->most / which->least)
                           : (value - which->least) / (which->most - which->least);
}

void dial_turn_to(viewer *self, const dial *which, double position) {
    if (which->hand)
        clock_turn_to(self, which->hand, position);
    else if (which == &group_dim)
        dim_group(self, position);
    else if (!which->is_light)
        turn(self, which, which->least + position * (which->most - which->least));
    else
        turn(self, which,
             position > 0 ? which->least * pow(which->most / which->least, position) : 0);
}

static const dial *light_dial(const viewer *self) {
    return self->selection.kind == MATERIAL ? &emission : selection_dial(self, 0);
}

bool selection_is_on(const viewer *self) {
    return light_dial(self) && dial_value(self, light_dial(self)) > 0;
}

static bool only_reflects(const viewer *self) {
    return self->selection.kind == MATERIAL && !selection_is_on(self);
}

void selection_brighten(viewer *self, int steps) {
    if (only_reflects(self)) {
        double value = dial_value(self, &reflectance) + steps * REFLECTANCE_STEP;
        value = clamp(value, reflectance.least, reflectance.most);
        if ((value - dial_value(self, &reflectance)) * steps > 0) /* it may lie beyond the dial */
            turn(self, &reflectance, value);
    } else if (selection_is_on(self)) {
        const dial *which = light_dial(self);
        turn(self, which, dial_value(self, which) * exp2(steps * LIGHT_STEP_STOPS));
    } else if (steps > 0) {
        selection_switch(self);
    }
}

void selection_switch(viewer *self) {
    const dial *which = light_dial(self);
    if (which)
        turn(self, which, selection_is_on(self) ? 0 : vec_largest(value_when_last_on(self, which)));
}

static const char *tint_key(const viewer *self) {
    if (self->selection.kind != MATERIAL)
        return "color";
    return only_reflects(self) ? reflectance.key : emission.key;
}

vec3 selection_tint(const viewer *self) {
    return tint_of(value_of(self, tint_key(self)));
}

void selection_set_tint(viewer *self, vec3 tint) {
    double size =
        self->selection.kind == MATERIAL ? vec_largest(value_of(self, tint_key(self))) : 1;
    if (only_reflects(self) && size >= 1) /* a texture's own factor, which no key may have */
        size = reflectance.most;
    set(self, tint_key(self), true, vec_scale(tint, size));
}

void selection_next_tint(viewer *self) {
    if (self->selection.kind == NOTHING)
        return;
    size_t next = 0;
    for (size_t i = 0; i + 1 < SDL_arraysize(tints); i++)
        if (vec_length(vec_sub(selection_tint(self), tints[i])) < 0.01)
            next = i + 1;
    selection_set_tint(self, tints[next]);
}
