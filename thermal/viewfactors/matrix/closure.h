/* Makes each row add up to its area, and keeps the matrix symmetric. */
#ifndef THERMAL_VIEWFACTORS_MATRIX_CLOSURE_H
#define THERMAL_VIEWFACTORS_MATRIX_CLOSURE_H

#include "thermal/viewfactors/factors.h"

/* What a row's entries, of either sign, and its losses lack of its area. */
double row_shortfall_m2(const factor_matrix *m, size_t row);

/* Negative entries stand for exact ones, which hardly move. All come out positive. */
lambert_status closure_enforce(factor_matrix *m, arena *scratch, lambert_error *error);

#endif
