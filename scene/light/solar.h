/* The sun's position from place and time. */
#ifndef SCENE_LIGHT_SOLAR_H
#define SCENE_LIGHT_SOLAR_H

#include "base/vec.h"

/* The unit vector (east, north, up) towards the sun as it appears through standard air. Longitudes
 * are positive to the east, and `utc_s` counts from the start of 1970. */
vec3 solar_position(double latitude_degrees, double longitude_degrees, double utc_s);

/* Takes a vector (east, north, up) to a scene's axes. */
static inline vec3 from_compass(vec3 v, vec3 north, vec3 up) {
    return vec_madd(vec_madd(vec_scale(vec_cross(north, up), v.x), north, v.y), up, v.z);
}

#endif
