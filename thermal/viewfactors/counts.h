/* Quasi-Monte Carlo ray casting for view factors: counts the columns in which each row's rays end.
 */
#ifndef THERMAL_VIEWFACTORS_COUNTS_H
#define THERMAL_VIEWFACTORS_COUNTS_H

#include "sim/device/job.h"
#include "thermal/viewfactors/layout.h"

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

#endif
