/* The sparse matrix of area times view factor, in compressed sparse rows, and the steps that make
 * it: ray counts, their pooling, exact integrals and closure. */
#ifndef THERMAL_VIEWFACTORS_MATRIX_H
#define THERMAL_VIEWFACTORS_MATRIX_H

#include "base/sort.h"
#include "sim/device/job.h"
#include "thermal/viewfactors/layout.h"

/* ---- Ray counts: counts.c ---- */

typedef struct column_count {
    uint column, rays;
} column_count;

typedef struct row_counts {
    column_count *hits; /* ascending; with few polygons, every column is listed */
    size_t hit_count;
    uint lost[LAMBERT_LOSSES];
} row_counts;

/* Casts the rays of all rows, divided among the ranks, and gives every rank all the counts. A row's
 * counts do not depend on that division. */
lambert_status counts_cast(job *j, const lambert_scene *scene, const layout *l, row_counts **rows,
                           arena *owner);

/* A partition of the rows among MPI ranks, into ranges of about equal work. */
typedef struct row_partition {
    size_t *first_rows; /* by rank, then the number of rows */
    size_t *starts;     /* as many numbers, for partition_all_gather */
    index_range own;    /* of this rank */
} row_partition;

/* `work_before` is the exclusive prefix sum of the rows' work, and then the total. The partition
 * lasts for the job's stage. */
lambert_status partition_rows(job *j, const size_t *work_before, size_t row_count,
                              row_partition *p);

/* Gives every rank the entries of all rows, where those of row i begin at row_starts[i]. */
lambert_status partition_all_gather(const job *j, const row_partition *p, const size_t *row_starts,
                                    void *entries, size_t entry_bytes);

/* ---- The matrix: matrix.c ---- */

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

/* ---- Unobstructed pairs: integrals.c ---- */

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

/* ---- Closure: closure.c ---- */

/* A row's area less its losses and the magnitudes of its entries. */
double row_shortfall_m2(const factor_matrix *m, size_t row);

/* Closes the rows together with their losses, by least squares. Negative entries mark exact values,
 * which hardly change. All entries come out positive. */
lambert_status closure_enforce(factor_matrix *m, arena *scratch, lambert_error *error);

/* Updates `scales` until the rows close without their losses, when entry (i, j) is multiplied by
 * scales[i] and scales[j]. This is symmetric Sinkhorn scaling, and leaves the matrix unchanged. */
void closure_find_scales(const factor_matrix *m, double *scales);

#endif
