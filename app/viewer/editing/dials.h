/* The brightness and colour of the selection, its group's dimmer and the sun's clock. */
#ifndef APP_VIEWER_EDITING_DIALS_H
#define APP_VIEWER_EDITING_DIALS_H

#include "app/viewer/editing/clock.h"

/* A key whose size can be turned up and down. Of a colour, that is its largest channel. */
typedef struct dial {
    const char *label, *key, *units;
    double least, most;
    double usual; /* what switching on gives, if it has never been on */
    bool is_color;
    bool is_light;   /* it runs in equal ratios, and can be off */
    clock_hand hand; /* if it has one, the clock does the work */
} dial;

/* Number `index` of the selection's dials; NULL past the last. */
const dial *selection_dial(const viewer *self, size_t index);

phrase dial_label(const viewer *self, const dial *which);
phrase dial_reading(const viewer *self, const dial *which);

/* From 0 to 1. */
double dial_position(const viewer *self, const dial *which);
void dial_turn_to(viewer *self, const dial *which, double position);

/* A surface that emits counts as a light for these: they change its emission. */
void selection_brighten(viewer *self, int steps);
void selection_next_tint(viewer *self);
void selection_set_tint(viewer *self, vec3 tint);

/* With a largest channel of 1. */
vec3 selection_tint(const viewer *self);

bool selection_is_on(const viewer *self);
void selection_switch(viewer *self);

#endif
