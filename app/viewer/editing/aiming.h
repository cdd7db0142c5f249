/* Aiming the selected light, and turning a luminaire about its axis. An array's lights all follow.
 */
#ifndef APP_VIEWER_EDITING_AIMING_H
#define APP_VIEWER_EDITING_AIMING_H

#include "app/viewer/state.h"

static inline bool is_luminaire(const lambert_light *light) {
    return vec_length(vec_load(light->c0)) > 0;
}

static inline bool has_axis(const lambert_light *light) {
    return light->cone_degrees < 360 || is_luminaire(light);
}

/* False unless the selection is a light with an axis. */
bool find_aimable(const viewer *self, lambert_light *light);

/* In radians from straight down. */
double tilt_of(const viewer *self, const lambert_light *light);

/* A luminaire's turn is in radians, counter-clockwise from behind. At 0, its C0 would be +x if it
 * were swung back to straight down; so aiming leaves the turn alone. */
double turn_of(const viewer *self, const lambert_light *light);
vec3 c0_at(const viewer *self, vec3 direction, double turn);

/* A light that has a `target` keeps having one. */
void aim_light(viewer *self, vec3 target, double turn);

void turn_light(viewer *self, double turn);
void step_turn(viewer *self, int steps);

#endif
