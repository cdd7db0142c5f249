/* Closure of view factors: makes each row sum to its area while keeping reciprocity, by weighted
 * least squares or by diagonal scaling. */
#ifndef THERMAL_VIEWFACTORS_CLOSURE_H
#define THERMAL_VIEWFACTORS_CLOSURE_H

#include "thermal/viewfactors/matrix.h"

/* A row's area less its losses and the magnitudes of its entries. */
double row_shortfall_m2(const factor_matrix *m, size_t row);

/* Closes the rows together with their losses, by least squares. Negative entries mark exact values,
 * which hardly change. All entries come out positive. */
lambert_status closure_enforce(factor_matrix *m, arena *scratch, lambert_error *error);

/* Updates `scales` until the rows close without their losses, when entry (i, j) is multiplied by
 * scales[i] and scales[j]. This is symmetric Sinkhorn scaling, and leaves the matrix unchanged. */
void closure_find_scales(const factor_matrix *m, double *scales);

#endif
