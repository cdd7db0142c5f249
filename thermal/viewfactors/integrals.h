/* Exact view factors between polygons that see each other in full. Shaft culling (Haines and
 * Wallace, 1991) shows that nothing lies between two polygons, and a contour integral gives the
 * factor. */
#ifndef THERMAL_VIEWFACTORS_INTEGRALS_H
#define THERMAL_VIEWFACTORS_INTEGRALS_H

#include "base/convex.h"
#include "thermal/viewfactors/matrix.h"

/* Area times view factor, to about 1e-7 of the smaller area. Each polygon must lie wholly in front
 * of the other, with nothing between them. They may touch. */
double contour_exchange_m2(const convex *a, const convex *b);

/* One of the two polygons that bound a shaft, the space that the lines between them fill. */
typedef struct shaft_end {
    convex shape; /* at most four corners, before trimming */
    half_space plane;
    double slack_m; /* anything nearer to the plane is coplanar */
} shaft_end;

/* Clips each end to the front of the other. Returns false if nothing is left. */
bool shaft_trim(shaft_end ends[2]);

/* Replaces the entries of unobstructed pairs of polygons by their contour integrals, which it marks
 * with a negative sign. The ranks divide the rows. */
lambert_status integrate_unobstructed(job *j, const layout *l, factor_matrix *m);

#endif
