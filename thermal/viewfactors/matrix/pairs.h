/* From counts of rays to one value for each pair of rows. */
#ifndef THERMAL_VIEWFACTORS_MATRIX_PAIRS_H
#define THERMAL_VIEWFACTORS_MATRIX_PAIRS_H

#include "thermal/viewfactors/factors.h"
#include "thermal/viewfactors/matrix/counts.h"

/* Pools the rays that each pair has sent both ways. */
lambert_status pairs_from_counts(const layout *l, const row_counts *counts, factor_matrix *m,
                                 arena *owner, arena *scratch, lambert_error *error);

/* Adds up the rows and the columns of each element. */
lambert_status pairs_merge(const layout *l, const factor_matrix *by_row, factor_matrix *m,
                           arena *owner, arena *scratch, lambert_error *error);

#endif
