/* Sliders for the selection's brightness and colour, its group's dimmer, and the sun's clock. */
#include "app/viewer/selection.h"

#include "base/calendar.h"

#include <stdlib.h>
#include <time.h>

/* ---- The sun's date and time ---- */

enum { SLIDER_STEP_S = 5 * MINUTE_S, KEY_STEP_S = 15 * MINUTE_S };

static bool has_clock(const viewer *self) {
    return scene_has(viewer_scene(self), "sun", "time");
}

bool follows_weather(const viewer *self) {
    return has_clock(self) && viewer_has_weather(self);
}

/* The sun's local time, in seconds since 1970. Edits keep its offset from UTC. */
static double local_seconds(const viewer *self) {
    vec3 time = scene_get(viewer_scene(self), "sun", "time");
    return floor(time.x + time.y);
}

static struct tm calendar_of(double local_s) {
    struct tm calendar = {0};
    gmtime_r(&(time_t){(time_t)local_s}, &calendar);
    return calendar;
}

static short_string offset_of(const viewer *self) {
    int minutes = (int)scene_get(viewer_scene(self), "sun", "time").y / MINUTE_S;
    return string_format("%c%02d:%02d", minutes < 0 ? '-' : '+', abs(minutes) / 60,
                         abs(minutes) % 60);
}

static void set_clock(viewer *self, double local_s) {
    struct tm t = calendar_of(local_s);
    edits list = {0};
    edits_add(&list, "sun.time=%04d-%02d-%02dT%02d:%02d:%02d%s", t.tm_year + 1900, t.tm_mon + 1,
              t.tm_mday, t.tm_hour, t.tm_min, t.tm_sec, offset_of(self).text);
    viewer_edit(self, &list);
}

/* A clock field's value is `now` steps of `step_s` seconds, from 0 to `last`. */
typedef struct clock_scale {
    double now, last, step_s;
} clock_scale;

static clock_scale scale_of(const viewer *self, clock_field field) {
    double now_s = local_seconds(self);
    if (field == TIME_OF_DAY)
        return (clock_scale){(now_s - DAY_S * floor(now_s / DAY_S)) / SLIDER_STEP_S,
                             (double)DAY_S / SLIDER_STEP_S - 1, SLIDER_STEP_S};
    int day = calendar_of(now_s).tm_yday;
    bool is_leap_year = calendar_of(now_s + (365.0 - day) * DAY_S).tm_yday == 365;
    return (clock_scale){day, is_leap_year ? 365 : 364, DAY_S};
}

/* The position in the day or the year, from 0 to 1. */
static double clock_position(const viewer *self, clock_field field) {
    clock_scale scale = scale_of(self, field);
    return fmin(scale.now / scale.last, 1);
}

static void clock_set_position(viewer *self, clock_field field, double position) {
    clock_scale scale = scale_of(self, field);
    set_clock(self, local_seconds(self) +
                        round((round(position * scale.last) - scale.now) * scale.step_s));
}

static short_string clock_reading(const viewer *self, clock_field field) {
    struct tm t = calendar_of(local_seconds(self));
    if (field == TIME_OF_DAY)
        return string_format("%02d:%02d UTC%s", t.tm_hour, t.tm_min, offset_of(self).text);
    short_string calendar = {""};
    strftime(calendar.text, sizeof calendar.text, "%d %b %Y", &t);
    return calendar;
}

void clock_step(viewer *self, int steps) {
    if (!has_clock(self)) {
        viewer_notify(self, "This needs a sun with a time");
        return;
    }
    select_sun(self);
    set_clock(self, local_seconds(self) + steps * KEY_STEP_S);
}

/* ---- Brightness and colour ---- */

static const slider light_dim = {
    "Dim", "dim", "x", .min = 0.01, .max = 100, .initial = 1, .is_logarithmic = true,
};
static const slider sunlight = {
    "Illuminance", "illuminance", "lx", 20, 2e5, .initial = 1e5, .is_logarithmic = true,
};
static const slider emission = {
    "Emission", "emission", "cd/m2", 0.1, 1e5, 100, .is_color = true, .is_logarithmic = true,
};
static const slider reflectance = {"Reflectance", "reflectance", "", 0.01, 0.95, .is_color = true};
static const slider group_dim = {"Group", "dim", "x", .max = 1};
static const slider time_of_day = {"Time", .clock = TIME_OF_DAY};
static const slider date = {"Date", .clock = DAY_OF_YEAR};

/* The steps of one key press. */
static const double LIGHT_STEP_STOPS = 1.0 / 3, REFLECTANCE_STEP = 0.05;

static const vec3 tints[] = {
    {1, 1, 1},       {1, 0.64, 0.33}, {0.62, 0.8, 1}, /* white, warm and cool */
    {1, 0.12, 0.08}, {0.15, 1, 0.2},  {0.1, 0.25, 1},
};

/* The name of the selected light's group, or NULL. */
static const char *group_name(const viewer *self) {
    lambert_light light;
    return lambert_scene_light(viewer_scene(self), self->selection.light, &light) ? light.group
                                                                                  : NULL;
}

const slider *selection_slider(const viewer *self, size_t index) {
    static const slider *const sliders[][3] = {[LIGHT] = {&light_dim, &group_dim},
                                               [SUN] = {&sunlight, &time_of_day, &date},
                                               [MATERIAL] = {&reflectance, &emission}};
    index += self->selection.kind == SUN && follows_weather(self); /* which gives the sunlight */
    const slider *found =
        index < SDL_arraysize(sliders[0]) ? sliders[self->selection.kind][index] : NULL;
    if (!found || (found == &group_dim && !group_name(self)) || (found->clock && !has_clock(self)))
        return NULL;
    return found;
}

static vec3 value_of(const viewer *self, const char *key) {
    return scene_get(viewer_scene(self), self->selection.section, key);
}

static vec3 tint_of(vec3 color) {
    return vec_largest(color) > 0 ? vec_scale(color, 1 / vec_largest(color)) : tints[0];
}

static void set_key(viewer *self, const char *key, bool is_color, vec3 value) {
    edits list = {0};
    if (is_color)
        edits_add_vector(&list, self->selection.section, key, value);
    else
        edits_add_number(&list, self->selection.section, key, value.x);
    viewer_edit(self, &list);
}

/* Searches the undo history for a light's value before it was switched off. */
static vec3 value_when_last_on(const viewer *self, const slider *which) {
    for (size_t i = self->history.current + 1; i-- > 0;) {
        vec3 value =
            scene_get(self->history.versions[i].scene, self->selection.section, which->key);
        if (vec_largest(value) > 0)
            return value;
    }
    return vec_scale(tints[0], which->initial);
}

static void set_magnitude(viewer *self, const slider *which, double value) {
    set_key(self, which->key, which->is_color,
            vec_scale(tint_of(value_when_last_on(self, which)), value));
}

/* A group that has no section is undimmed. */
static double group_value(const viewer *self) {
    char *section = allocate_string("group %s", group_name(self));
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

static double slider_value(const viewer *self, const slider *which) {
    return which == &group_dim ? group_value(self) : vec_largest(value_of(self, which->key));
}

short_string slider_label(const viewer *self, const slider *which) {
    return string_format("%s %s", which->label, which == &group_dim ? group_name(self) : "");
}

short_string slider_reading(const viewer *self, const slider *which) {
    if (which->clock)
        return clock_reading(self, which->clock);
    double value = slider_value(self, which);
    return value > 0 || which == &reflectance
               ? string_format("%s %s", string_from_amount(value).text, which->units)
               : string_format("off");
}

double slider_position(const viewer *self, const slider *which) {
    if (which->clock)
        return clock_position(self, which->clock);
    double value = clamp(slider_value(self, which), which->min, which->max);
    return which->is_logarithmic ? log(value / which->min) / log(which->max / which->min)
                                 : (value - which->min) / (which->max - which->min);
}

void slider_set_position(viewer *self, const slider *which, double position) {
    if (which->clock)
        clock_set_position(self, which->clock, position);
    else if (which == &group_dim)
        dim_group(self, position);
    else if (!which->is_logarithmic)
        set_magnitude(self, which, which->min + position * (which->max - which->min));
    else
        set_magnitude(self, which,
                      position > 0 ? which->min * pow(which->max / which->min, position) : 0);
}

static const slider *light_slider(const viewer *self) {
    const slider *first = selection_slider(self, 0);
    return self->selection.kind == MATERIAL ? &emission : first && !first->clock ? first : NULL;
}

bool selection_has_switch(const viewer *self) {
    return light_slider(self);
}

bool selection_is_on(const viewer *self) {
    return light_slider(self) && slider_value(self, light_slider(self)) > 0;
}

static bool only_reflects(const viewer *self) {
    return self->selection.kind == MATERIAL && !selection_is_on(self);
}

void selection_brighten(viewer *self, int steps) {
    if (only_reflects(self)) {
        double value = slider_value(self, &reflectance) + steps * REFLECTANCE_STEP;
        value = clamp(value, reflectance.min, reflectance.max);
        /* The reflectance may start outside the slider's range. */
        if ((value - slider_value(self, &reflectance)) * steps > 0)
            set_magnitude(self, &reflectance, value);
    } else if (selection_is_on(self)) {
        const slider *which = light_slider(self);
        set_magnitude(self, which, slider_value(self, which) * exp2(steps * LIGHT_STEP_STOPS));
    } else if (steps > 0) {
        selection_switch(self);
    }
}

void selection_switch(viewer *self) {
    const slider *which = light_slider(self);
    if (which)
        set_magnitude(self, which,
                      selection_is_on(self) ? 0 : vec_largest(value_when_last_on(self, which)));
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
    if (only_reflects(self) && size >= 1) /* a texture's factor of 1, which no key accepts */
        size = reflectance.max;
    set_key(self, tint_key(self), true, vec_scale(tint, size));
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
