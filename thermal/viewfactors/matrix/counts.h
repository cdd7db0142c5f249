/* Casts the rays of rows and counts where they end. */
#ifndef THERMAL_VIEWFACTORS_MATRIX_COUNTS_H
#define THERMAL_VIEWFACTORS_MATRIX_COUNTS_H

#include "sim/solution.h"
#include "thermal/viewfactors/matrix/layout.h"

typedef struct column_count {
    uint column, rays;
} column_count;

typedef struct row_counts {
    column_count *met; /* ascending; among few panels every column is there */
    size_t met_count;
    uint lost[LAMBERT_LOSSES];
} row_counts;

/* Fills a range of `rows`, which has room for all of the layout's. Each comes out the same,
 * whichever others are cast with it. */
lambert_status counts_cast(lambert_solution *solution, const layout *l, row_range range,
                           row_counts *rows, arena *owner, lambert_error *error);

#endif
