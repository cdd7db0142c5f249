/* Patterns of the sky's luminance: the 15 general skies of ISO 15469 (CIE S 011), and Perez's. */
#ifndef SCENE_LIGHT_SKY_H
#define SCENE_LIGHT_SKY_H

#include "scene/weather/weather.h"

/* The relative luminance at zenith angle Z and angle X from the sun is scale (1 + a exp(b / cos Z))
 * (base + c exp(d X) + e cos^2 X). A zeroed pattern is 1 everywhere. */
typedef struct sky_pattern {
    double scale; /* makes level ground receive pi, as from a uniform sky of 1 */
    double a, b, c, d, e;
    double base;
    vec3 sun; /* zero if the type does not depend on the sun */
} sky_pattern;

/* Whether a CIE type, from 1 to 15, depends on the sun's position. */
bool sky_follows_sun(int type);
sky_pattern sky_pattern_of(int type, vec3 sun, vec3 up);

/* The pattern of a step that has diffuse light. */
sky_pattern sky_pattern_of_weather(const weather_step *step, vec3 up);

/* The relative luminance in a unit direction above the horizon. */
double sky_pattern_at(const sky_pattern *pattern, vec3 direction, vec3 up);

#endif
