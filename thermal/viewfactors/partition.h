/* A partition of matrix rows among MPI ranks, into ranges of about equal work. */
#ifndef THERMAL_VIEWFACTORS_PARTITION_H
#define THERMAL_VIEWFACTORS_PARTITION_H

#include "sim/device/job.h"
#include "sim/kernels/host_types.h"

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

#endif
