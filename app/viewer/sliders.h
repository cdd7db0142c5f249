/* Sliders for the selection's brightness and colour, its group's dimmer, and the sun's clock. */
#ifndef APP_VIEWER_SLIDERS_H
#define APP_VIEWER_SLIDERS_H

#include "app/viewer/viewer.h"

typedef enum clock_field { NO_CLOCK_FIELD, TIME_OF_DAY, DAY_OF_YEAR } clock_field;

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

bool selection_is_on(const viewer *self);
void selection_switch(viewer *self);

#endif
