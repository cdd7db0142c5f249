/* Makes a weather's steps from a file's rows, and finds the step of a moment. */
#ifndef SCENE_WEATHER_STEPS_H
#define SCENE_WEATHER_STEPS_H

#include "scene/weather/table.h"

/* Fills in a weather's place, calendar and steps. It has its north and up already. */
lambert_status weather_make_steps(arena *owner, const weather_table *table,
                                  const lambert_listener *listener, scene_weather *weather);

/* Sets a step's `sun` and `sky_sun`. */
void weather_place_sun(const scene_weather *weather, vec3 sun, weather_step *step);

/* The direction towards the sun at a moment of any year, and the step that holds the moment, or
 * NULL. `utc_s` counts from the start of 1970. */
vec3 weather_sun_at(const scene_weather *weather, double utc_s);
const weather_step *weather_step_at(const scene_weather *weather, double utc_s);

#endif
