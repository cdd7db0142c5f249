/* Colours that stand for amounts. */
#ifndef IMAGE_FALSE_COLOR_H
#define IMAGE_FALSE_COLOR_H

#include "base/vec.h"

/* Linear sRGB for a share from 0 to 1: from dark blue through red to pale yellow. Its lightness
 * rises evenly, so equal steps look equal, also in grey and to the colour-blind. */
vec3 false_color(double share);

#endif
