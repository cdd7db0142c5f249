/* A square of all tints: the hues from left to right, white on top and pure colours below. */
#ifndef APP_VIEWER_EDITING_TINTS_H
#define APP_VIEWER_EDITING_TINTS_H

#include "app/viewer/space.h"

/* Places run from 0 to 1, and tints have a largest channel of 1. */
vec3 tint_at(point place);
point tint_place(vec3 tint);

#endif
