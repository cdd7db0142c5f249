#include "thermal/viewfactors/matrix/division.h"

#include <string.h>

#include "thermal/viewfactors/matrix/integrals.h"

typedef struct division {
    size_t *first_rows; /* by member, then the number of rows */
    size_t *starts;     /* room for as many numbers */
    row_range own;
} division;

/* `work_before` has the sum of some measure of work before each row, and then the total. */
static lambert_status divide(const lambert_crew *crew, const size_t *work_before, size_t row_count,
                             division *d, arena *scratch, lambert_error *error) {
    TRY(ALLOCATE(scratch, d->first_rows, (size_t)crew->size + 1, error));
    TRY(ALLOCATE(scratch, d->starts, (size_t)crew->size + 1, error));
    for (size_t member = 1, row = 0; member < crew->size; member++) {
        while (work_before[row] < work_before[row_count] / crew->size * member)
            row++;
        d->first_rows[member] = row;
    }
    d->first_rows[crew->size] = row_count;
    const size_t *own = d->first_rows + crew->rank;
    d->own = (row_range){(uint)own[0], (uint)(own[1] - own[0])};
    return LAMBERT_OK;
}

/* Completes an array that holds some entries for each row. */
static lambert_status gather_entries(const lambert_device *device, const division *d,
                                     const size_t *row_starts, void *entries, size_t entry_bytes,
                                     lambert_error *error) {
    for (size_t member = 0; member <= device_ranks(device)->size; member++)
        d->starts[member] = row_starts[d->first_rows[member]];
    return all_gather_host(device, entries, entry_bytes, d->starts, error);
}

/* `places` is room for a number a row, and one more. */
static lambert_status gather_counts(const lambert_device *device, const division *d,
                                    row_counts *rows, size_t row_count, size_t *places,
                                    arena *owner, lambert_error *error) {
    TRY(all_gather_host(device, rows, sizeof *rows, d->first_rows, error));
    for (size_t row = 0; row < row_count; row++)
        places[row + 1] = places[row] + rows[row].met_count;
    column_count *met;
    TRY(ALLOCATE(owner, met, places[row_count], error));
    for (size_t row = 0; row < row_count; row++) {
        if (row - d->own.first < d->own.count && rows[row].met_count > 0)
            memcpy(met + places[row], rows[row].met, rows[row].met_count * sizeof *met);
        rows[row].met = met + places[row];
    }
    return gather_entries(device, d, places, met, sizeof *met, error);
}

lambert_status count_together(lambert_solution *solution, const layout *l, row_counts *rows,
                              arena *owner, lambert_error *error) {
    const lambert_crew *crew = device_ranks(solution->device);
    size_t *sums;
    division d;
    TRY(ALLOCATE(owner, sums, l->row_count + 1, error));
    for (size_t row = 0; row < l->row_count; row++)
        sums[row + 1] = sums[row] + l->rows[row].rays;
    TRY(divide(crew, sums, l->row_count, &d, owner, error));
    TRY(counts_cast(solution, l, d.own, rows, owner, error));
    if (crew->size == 1) /* which spares a copy of them all */
        return LAMBERT_OK;
    return gather_counts(solution->device, &d, rows, l->row_count, sums, owner, error);
}

lambert_status integrate_together(const lambert_device *device, const layout *l, factor_matrix *m,
                                  arena *scratch, lambert_error *error) {
    division d;
    TRY(divide(device_ranks(device), m->starts, m->count, &d, scratch, error));
    integrals_find(l, m, d.own);
    TRY(gather_entries(device, &d, m->starts, m->exchange_m2, sizeof *m->exchange_m2, error));
    integrals_mirror(m);
    return LAMBERT_OK;
}
