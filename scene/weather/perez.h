/* Perez's models of luminous efficacy and of the sky's luminance. */
#ifndef SCENE_WEATHER_PEREZ_H
#define SCENE_WEATHER_PEREZ_H

#include "scene/weather/weather.h"

/* The most that reaches the top of the atmosphere, in January. */
#define MAX_SUNLIGHT_W_M2 1415.0

/* Sets a step's lux and coefficients from its W/m2 and its day. `sun_height` is the sine of the
 * sun's altitude. */
void perez_from_irradiance(weather_step *step, double sun_height);

/* Sets a step's W/m2 and coefficients from its lux. */
void perez_from_illuminance(weather_step *step, double sun_height);

#endif
