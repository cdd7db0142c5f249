/* The view factor of two polygons, from an integral along their edges. */
#ifndef THERMAL_VIEWFACTORS_SHAPE_CONTOUR_H
#define THERMAL_VIEWFACTORS_SHAPE_CONTOUR_H

#include "thermal/viewfactors/shape/convex.h"

/* Area times view factor, to about 1e-7 of the smaller area, if each lies wholly in front of the
 * other and nothing is between them. They may touch. */
double contour_exchange_m2(const convex *a, const convex *b);

#endif
