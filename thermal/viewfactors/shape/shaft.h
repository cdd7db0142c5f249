/* The space that the lines between two polygons fill. */
#ifndef THERMAL_VIEWFACTORS_SHAPE_SHAFT_H
#define THERMAL_VIEWFACTORS_SHAPE_SHAFT_H

#include "thermal/viewfactors/shape/volume.h"

typedef struct shaft_end {
    convex shape; /* of at most four corners, before it is trimmed */
    half_space plane;
    double slack_m; /* what is nearer to the plane coincides with it */
} shaft_end;

/* Cuts off each what lies behind the other. False if nothing is left. */
bool shaft_trim(shaft_end ends[2]);

/* Whether no triangle comes between two trimmed ends. One that only grazes the shaft does not. */
bool shaft_is_clear(const host_bvh *world, const shaft_end ends[2]);

#endif
