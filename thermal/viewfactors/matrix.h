/* The sparse matrix of area times view factor, in compressed sparse rows, and its assembly from ray
 * counts. */
#ifndef THERMAL_VIEWFACTORS_MATRIX_H
#define THERMAL_VIEWFACTORS_MATRIX_H

#include "base/sort.h"
#include "thermal/viewfactors/counts.h"

/* The matrix is bitwise symmetric, and both halves are stored. After closure, a row and its losses
 * sum to the row's area. */
typedef struct factor_matrix {
    size_t count;
    double *area_m2;
    double (*lost_m2)[LAMBERT_LOSSES];
    size_t *starts; /* count + 1 offsets into `columns` and `exchange_m2` */
    uint *columns;  /* ascending in each row */
    float *exchange_m2;
    lambert_closure closure; /* the error of the row sums before closure */
} factor_matrix;

static inline double row_losses_m2(const factor_matrix *m, size_t row) {
    const double *lost = m->lost_m2[row];
    return lost[LAMBERT_TO_SKY] + lost[LAMBERT_TO_GROUND] + lost[LAMBERT_TO_BACK];
}

/* Builds the matrix of a layout's rows, pooling each pair's rays for reciprocity. */
lambert_status matrix_from_counts(const layout *l, const row_counts *counts, factor_matrix *m,
                                  arena *owner, arena *scratch, lambert_error *error);

/* Builds the matrix of a layout's surfaces, by summing the rows and the columns of each. */
lambert_status matrix_sum_by_surface(const layout *l, const factor_matrix *by_row, factor_matrix *m,
                                     arena *owner, arena *scratch, lambert_error *error);

/* Adds to some entries, which need not exist yet. A key has the row in its upper half and the
 * column in its lower, and its value indexes `exchange_m2`. */
lambert_status matrix_add_entries(factor_matrix *m, keyed *entries, size_t count,
                                  const double *exchange_m2, arena *owner, lambert_error *error);

#endif
