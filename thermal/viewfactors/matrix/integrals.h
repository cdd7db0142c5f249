/* Exact values for the pairs of panels that see each other in full. */
#ifndef THERMAL_VIEWFACTORS_MATRIX_INTEGRALS_H
#define THERMAL_VIEWFACTORS_MATRIX_INTEGRALS_H

#include "thermal/viewfactors/factors.h"
#include "thermal/viewfactors/matrix/layout.h"

/* Replaces the entries of panels that see each other in full by contour integrals. Those are marked
 * by a negative sign. A pair is worked out by one of its rows, and then mirrored into the other. */
void integrals_find(const layout *l, factor_matrix *m, row_range rows);
void integrals_mirror(factor_matrix *m);

#endif
