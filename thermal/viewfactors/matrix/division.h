/* Rows of view factors, divided among a crew. Each member works out its own, and gets the rest. */
#ifndef THERMAL_VIEWFACTORS_MATRIX_DIVISION_H
#define THERMAL_VIEWFACTORS_MATRIX_DIVISION_H

#include "thermal/viewfactors/matrix/pairs.h"

/* As counts_cast, for all rows. */
lambert_status count_together(lambert_solution *solution, const layout *l, row_counts *rows,
                              arena *owner, lambert_error *error);

/* As integrals_find and integrals_mirror, for all rows. */
lambert_status integrate_together(const lambert_device *device, const layout *l, factor_matrix *m,
                                  arena *scratch, lambert_error *error);

#endif
