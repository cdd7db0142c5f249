/* Points as messages name them. */
#ifndef THERMAL_VIEWFACTORS_PLACE_H
#define THERMAL_VIEWFACTORS_PLACE_H

#include "base/vec.h"

typedef struct place_text {
    char text[80];
} place_text;

/* "(x, y, z)", to about a thousandth of the width of `area_m2`, however far from the origin. */
place_text place_format(vec3 point, double area_m2);

#endif
