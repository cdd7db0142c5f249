#include "thermal/viewfactors/partition.h"

lambert_status partition_rows(job *j, const size_t *work_before, size_t row_count,
                              row_partition *p) {
    const lambert_crew *ranks = device_ranks(j->device);
    TRY(ALLOCATE(&j->scratch.host, p->first_rows, (size_t)ranks->size + 1, j->error));
    TRY(ALLOCATE(&j->scratch.host, p->starts, (size_t)ranks->size + 1, j->error));
    for (size_t r = 1, row = 0; r < ranks->size; r++) {
        while (work_before[row] < work_before[row_count] / ranks->size * r)
            row++;
        p->first_rows[r] = row;
    }
    p->first_rows[ranks->size] = row_count;
    const size_t *own = p->first_rows + ranks->rank;
    p->own = (index_range){(uint)own[0], (uint)(own[1] - own[0])};
    return LAMBERT_OK;
}

lambert_status partition_all_gather(const job *j, const row_partition *p, const size_t *row_starts,
                                    void *entries, size_t entry_bytes) {
    for (size_t r = 0; r <= device_ranks(j->device)->size; r++)
        p->starts[r] = row_starts[p->first_rows[r]];
    return all_gather_host(j->device, entries, entry_bytes, p->starts, j->error);
}
