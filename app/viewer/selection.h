/* The selected light, sun or material: selecting, adding, deleting, moving and aiming. */
#ifndef APP_VIEWER_SELECTION_H
#define APP_VIEWER_SELECTION_H

#include "app/viewer/viewer.h"

bool has_sun(const viewer *self);

/* Whether a light belongs to the selected section. */
bool is_selected(const viewer *self, const lambert_light *light);

void select_light(viewer *self, size_t index);
void select_sun(viewer *self);
void select_surface(viewer *self, const lambert_spot *spot);
void selection_clear(viewer *self);

/* Selects the next light, counting an array once, and the sun after the last. */
void select_next_source(viewer *self);

/* Drops the selection if the scene no longer has it. */
void selection_check(viewer *self);

/* Add a lamp at the cursor, or a sun, and select it. An existing sun is only selected. */
void add_lamp(viewer *self);
void add_sun(viewer *self);

void delete_selection(viewer *self);

/* Moves the selected light, and the rest of its array with it. A target stays where it is. */
void place_light(viewer *self, vec3 position);

void place_sun(viewer *self, vec3 direction);

static inline bool is_luminaire(const lambert_light *light) {
    return vec_length(vec_load(light->c0)) > 0;
}

static inline bool has_axis(const lambert_light *light) {
    return light->cone_degrees < 360 || is_luminaire(light);
}

/* Finds the selected light. False unless the selection is a light with an axis. */
bool find_aimable(const viewer *self, lambert_light *light);

/* A light's angle from straight down, in radians. */
double tilt_of(const viewer *self, const lambert_light *light);

/* A luminaire's turn is its rotation about its axis, in radians, counter-clockwise from behind. At
 * a turn of 0, its C0 direction would be +x if it were swung to point straight down, so aiming
 * keeps the turn. */
double turn_of(const viewer *self, const lambert_light *light);
vec3 c0_at(const viewer *self, vec3 direction, double turn);

/* Aims the selected light, and the rest of its array, at a point. A light with a `target` key keeps
 * that key. */
void aim_light(viewer *self, vec3 target, double turn);

void turn_light(viewer *self, double turn);
void step_turn(viewer *self, int steps);

/* ---- Sliders: brightness, colour, the group's dimmer and the sun's clock ---- */

typedef enum clock_field { NO_CLOCK_FIELD, TIME_OF_DAY, DAY_OF_YEAR } clock_field;

/* Whether the sun has a time at which the weather gives its direction and its light. */
bool follows_weather(const viewer *self);

/* Selects the sun, and steps its time by quarters of an hour, also past midnight. */
void clock_step(viewer *self, int steps);

/* A slider for the magnitude of a scene key. A colour's magnitude is its largest channel. */
typedef struct slider {
    const char *label, *key, *units;
    double min, max;
    double initial; /* the value on switching on, if it has never been on */
    bool is_color;
    bool is_logarithmic; /* the slider's left end then means off */
    clock_field clock;   /* the part of the sun's time that it sets, if any */
} slider;

/* The selection's slider number `index`; NULL past the last. */
const slider *selection_slider(const viewer *self, size_t index);

short_string slider_label(const viewer *self, const slider *which);
short_string slider_reading(const viewer *self, const slider *which);

/* A slider's position runs from 0 to 1. */
double slider_position(const viewer *self, const slider *which);
void slider_set_position(viewer *self, const slider *which, double position);

/* Brightness and tint apply to a surface's emission if it emits, else to its reflectance. */
void selection_brighten(viewer *self, int steps);
void selection_next_tint(viewer *self);
void selection_set_tint(viewer *self, vec3 tint);

/* The selection's colour, scaled to a largest channel of 1. */
vec3 selection_tint(const viewer *self);

bool selection_has_switch(const viewer *self);
bool selection_is_on(const viewer *self);
void selection_switch(viewer *self);

#endif
