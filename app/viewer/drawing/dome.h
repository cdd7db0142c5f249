/* A map of the sky in which the sun is dragged: the zenith in the middle, straight ahead on top. */
#ifndef APP_VIEWER_DRAWING_DOME_H
#define APP_VIEWER_DRAWING_DOME_H

#include "app/viewer/state.h"

box dome_area(const viewer *self);

/* Never, in a scene without a sun. */
bool dome_covers(const viewer *self, point at);

/* Towards the part of the sky at a point; outside the map, to just above the horizon. */
vec3 dome_direction(const viewer *self, point at);

void dome_draw(const viewer *self);

#endif
