#include "thermal/viewfactors/matrix.h"

#include "base/threads.h"

/* The transposition runs in parallel over this many bands of columns. */
enum { BANDS = 32 };

static lambert_status allocate_rows(factor_matrix *m, size_t count, arena *owner,
                                    lambert_error *error) {
    *m = (factor_matrix){.count = count};
    TRY(ALLOCATE(owner, m->area_m2, count, error));
    TRY(ALLOCATE(owner, m->lost_m2, count, error));
    return ALLOCATE(owner, m->starts, count + 1, error);
}

/* Turns row lengths, stored in starts[row + 1], into a prefix sum, and allocates the entries. */
static lambert_status allocate_entries(factor_matrix *m, arena *owner, lambert_error *error) {
    for (size_t row = 0; row < m->count; row++)
        m->starts[row + 1] += m->starts[row];
    TRY(ALLOCATE(owner, m->columns, m->starts[m->count], error));
    return ALLOCATE(owner, m->exchange_m2, m->starts[m->count], error);
}

/* ---- Reciprocity ---- */

static size_t lower_bound(const row_counts *row, size_t column) {
    size_t low = 0, high = row->hit_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (row->hits[middle].column >= column)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Appends each count to its column's list, or only counts while the lists are not allocated. */
static void transpose(const row_counts *rows, size_t count, row_counts *columns) {
    IN_PARALLEL(BANDS * count)
    for (size_t band = 0; band < BANDS; band++) {
        size_t first = count * band / BANDS, end = count * (band + 1) / BANDS;
        for (uint row = 0; row < count; row++)
            for (size_t i = lower_bound(&rows[row], first);
                 i < rows[row].hit_count && rows[row].hits[i].column < end; i++) {
                row_counts *to = &columns[rows[row].hits[i].column];
                if (to->hits)
                    to->hits[to->hit_count] = (column_count){row, rows[row].hits[i].rays};
                to->hit_count++;
            }
    }
}

static lambert_status count_arrivals(const row_counts *rows, size_t count, row_counts **arrivals,
                                     arena *owner, lambert_error *error) {
    size_t total = 0;
    for (size_t row = 0; row < count; row++)
        total += rows[row].hit_count;
    column_count *storage;
    TRY(ALLOCATE(owner, storage, total, error));
    TRY(ALLOCATE(owner, *arrivals, count, error));
    transpose(rows, count, *arrivals);
    for (row_counts *column = *arrivals; column < *arrivals + count; column++) {
        column->hits = storage;
        storage += column->hit_count;
        column->hit_count = 0;
    }
    transpose(rows, count, *arrivals);
    return LAMBERT_OK;
}

/* Pools the rays that a row sent with those that it received, and returns the row's length. Rays
 * from both ends get the same weight, which minimises the variance. While the entries are not
 * allocated, only the length is found. */
static size_t pool_row(const row_counts *sent, const row_counts *received, const double *density,
                       size_t row, factor_matrix *m) {
    size_t length = 0;
    for (size_t i = 0, k = 0; i < sent->hit_count || k < received->hit_count; length++) {
        column_count a = i < sent->hit_count ? sent->hits[i] : (column_count){NONE, 0};
        column_count b = k < received->hit_count ? received->hits[k] : (column_count){NONE, 0};
        uint in_a = a.column <= b.column, in_b = b.column <= a.column;
        i += in_a;
        k += in_b;
        if (!m->columns)
            continue;
        uint column = a.column < b.column ? a.column : b.column;
        m->columns[m->starts[row] + length] = column;
        m->exchange_m2[m->starts[row] + length] =
            (float)((in_a * a.rays + in_b * b.rays) / (density[row] + density[column]));
    }
    return length;
}

lambert_status matrix_from_counts(const layout *l, const row_counts *counts, factor_matrix *m,
                                  arena *owner, arena *scratch, lambert_error *error) {
    row_counts *arrivals;
    double *density;
    TRY(allocate_rows(m, l->row_count, owner, error));
    TRY(count_arrivals(counts, m->count, &arrivals, scratch, error));
    TRY(ALLOCATE(scratch, density, m->count, error));
    IN_PARALLEL(BATCH_RAYS * m->count)
    for (size_t row = 0; row < m->count; row++) {
        density[row] = rays_per_m2(&l->rows[row]);
        m->area_m2[row] = l->rows[row].area_m2;
        for (int loss = 0; loss < LAMBERT_LOSSES && density[row] > 0; loss++)
            m->lost_m2[row][loss] = counts[row].lost[loss] / density[row];
        m->starts[row + 1] = pool_row(&counts[row], &arrivals[row], density, row, m);
    }
    TRY(allocate_entries(m, owner, error));
    IN_PARALLEL(m->starts[m->count])
    for (size_t row = 0; row < m->count; row++)
        pool_row(&counts[row], &arrivals[row], density, row, m);
    return LAMBERT_OK;
}

/* ---- Summing by surface ---- */

/* Lists the entries, keyed by their two surfaces. The terms of a pair come in the same order in
 * both halves of the matrix, so that their sums are bitwise equal. */
static size_t list_entries(const layout *l, const factor_matrix *by_row, keyed *entries) {
    size_t count = 0;
    for (size_t row = 0; row < by_row->count; row++)
        for (size_t i = by_row->starts[row]; i < by_row->starts[row + 1]; i++) {
            uint column = by_row->columns[i];
            uint64_t a = l->rows[row].surface, b = l->rows[column].surface;
            if (column > row || by_row->exchange_m2[i] == 0)
                continue;
            entries[count++] = (keyed){a << 32 | b, (uint32_t)i};
            if (column < row)
                entries[count++] = (keyed){b << 32 | a, (uint32_t)i};
        }
    return count;
}

lambert_status matrix_sum_by_surface(const layout *l, const factor_matrix *by_row, factor_matrix *m,
                                     arena *owner, arena *scratch, lambert_error *error) {
    TRY(allocate_rows(m, l->list->surface_count, owner, error));
    for (size_t row = 0; row < by_row->count; row++) {
        m->area_m2[l->rows[row].surface] += by_row->area_m2[row];
        for (int loss = 0; loss < LAMBERT_LOSSES; loss++)
            m->lost_m2[l->rows[row].surface][loss] += by_row->lost_m2[row][loss];
    }
    keyed *entries;
    TRY(ALLOCATE(scratch, entries, by_row->starts[by_row->count], error));
    size_t count = list_entries(l, by_row, entries);
    TRY(sort_keyed(entries, count, error));
    for (size_t i = 0; i < count; i++)
        m->starts[(entries[i].key >> 32) + 1] += i == 0 || entries[i].key != entries[i - 1].key;
    TRY(allocate_entries(m, owner, error));
    for (size_t i = 0, entry = 0; i < count; entry++) {
        uint64_t key = entries[i].key;
        double sum = 0;
        for (; i < count && entries[i].key == key; i++)
            sum += by_row->exchange_m2[entries[i].value];
        m->columns[entry] = (uint)key;
        m->exchange_m2[entry] = (float)sum;
    }
    return LAMBERT_OK;
}

/* ---- Adding entries ---- */

/* Adds to an entry. Rows must be filled in order, and each by ascending column. */
static void append(factor_matrix *m, size_t row, uint column, float exchange_m2) {
    size_t *end = &m->starts[row + 1];
    if (*end == m->starts[row] || m->columns[*end - 1] != column)
        m->columns[(*end)++] = column;
    m->exchange_m2[*end - 1] += exchange_m2;
}

lambert_status matrix_add_entries(factor_matrix *m, keyed *entries, size_t count,
                                  const double *exchange_m2, arena *owner, lambert_error *error) {
    if (count == 0)
        return LAMBERT_OK;
    const factor_matrix old = *m;
    TRY(sort_keyed(entries, count, error));
    TRY(ALLOCATE(owner, m->starts, m->count + 1, error));
    TRY(ALLOCATE(owner, m->columns, old.starts[m->count] + count, error));
    TRY(ALLOCATE(owner, m->exchange_m2, old.starts[m->count] + count, error));
    const keyed *added = entries;
    for (size_t row = 0, i = 0; row < m->count; row++) {
        m->starts[row + 1] = m->starts[row];
        for (; added < entries + count && added->key >> 32 == row; added++) {
            for (; i < old.starts[row + 1] && old.columns[i] <= (uint)added->key; i++)
                append(m, row, old.columns[i], old.exchange_m2[i]);
            append(m, row, (uint)added->key, (float)exchange_m2[added->value]);
        }
        for (; i < old.starts[row + 1]; i++)
            append(m, row, old.columns[i], old.exchange_m2[i]);
    }
    return LAMBERT_OK;
}
