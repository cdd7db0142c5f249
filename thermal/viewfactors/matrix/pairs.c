#include "thermal/viewfactors/matrix/pairs.h"

#include "base/sort.h"
#include "base/threads.h"

/* The transposition goes by this many bands of columns. */
enum { BANDS = 32 };

static lambert_status matrix_begin(factor_matrix *m, size_t count, arena *owner,
                                   lambert_error *error) {
    *m = (factor_matrix){.count = count};
    TRY(ALLOCATE(owner, m->area_m2, count, error));
    TRY(ALLOCATE(owner, m->lost_m2, count, error));
    return ALLOCATE(owner, m->starts, count + 1, error);
}

/* Each row's length is in the start of the row after it, until this adds them up. */
static lambert_status matrix_make_room(factor_matrix *m, arena *owner, lambert_error *error) {
    for (size_t row = 0; row < m->count; row++)
        m->starts[row + 1] += m->starts[row];
    TRY(ALLOCATE(owner, m->columns, m->starts[m->count], error));
    return ALLOCATE(owner, m->exchange_m2, m->starts[m->count], error);
}

/* ---- Pooling ---- */

static size_t first_from_column(const row_counts *row, size_t column) {
    size_t low = 0, high = row->met_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (row->met[middle].column >= column)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Appends each count to its column's list. While the lists have no room, it only counts them. */
static void transpose(const row_counts *rows, size_t count, row_counts *columns) {
    IN_PARALLEL(BANDS * count)
    for (size_t band = 0; band < BANDS; band++) {
        size_t first = count * band / BANDS, end = count * (band + 1) / BANDS;
        for (uint row = 0; row < count; row++)
            for (size_t i = first_from_column(&rows[row], first);
                 i < rows[row].met_count && rows[row].met[i].column < end; i++) {
                row_counts *to = &columns[rows[row].met[i].column];
                if (to->met)
                    to->met[to->met_count] = (column_count){row, rows[row].met[i].rays};
                to->met_count++;
            }
    }
}

static lambert_status count_arrivals(const row_counts *rows, size_t count, row_counts **arrivals,
                                     arena *owner, lambert_error *error) {
    size_t total = 0;
    for (size_t row = 0; row < count; row++)
        total += rows[row].met_count;
    column_count *room;
    TRY(ALLOCATE(owner, room, total, error));
    TRY(ALLOCATE(owner, *arrivals, count, error));
    transpose(rows, count, *arrivals);
    for (row_counts *column = *arrivals; column < *arrivals + count; column++) {
        column->met = room;
        room += column->met_count;
        column->met_count = 0;
    }
    transpose(rows, count, *arrivals);
    return LAMBERT_OK;
}

/* Merges the rays that a row has sent with those that have reached it, and gives its length. Each
 * ray then weighs the same, whichever end it came from, which leaves the least noise. While the
 * matrix has no room, it only counts. */
static size_t pool_row(const row_counts *sent, const row_counts *got, const double *density,
                       size_t row, factor_matrix *m) {
    size_t length = 0;
    for (size_t i = 0, k = 0; i < sent->met_count || k < got->met_count; length++) {
        column_count a = i < sent->met_count ? sent->met[i] : (column_count){NONE, 0};
        column_count b = k < got->met_count ? got->met[k] : (column_count){NONE, 0};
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

lambert_status pairs_from_counts(const layout *l, const row_counts *counts, factor_matrix *m,
                                 arena *owner, arena *scratch, lambert_error *error) {
    row_counts *arrivals;
    double *density;
    TRY(matrix_begin(m, l->row_count, owner, error));
    TRY(count_arrivals(counts, m->count, &arrivals, scratch, error));
    TRY(ALLOCATE(scratch, density, m->count, error));
    IN_PARALLEL(VOLLEY_RAYS * m->count)
    for (size_t row = 0; row < m->count; row++) {
        density[row] = rays_per_m2(&l->rows[row]);
        m->area_m2[row] = l->rows[row].area_m2;
        for (int loss = 0; loss < LAMBERT_LOSSES && density[row] > 0; loss++)
            m->lost_m2[row][loss] = counts[row].lost[loss] / density[row];
        m->starts[row + 1] = pool_row(&counts[row], &arrivals[row], density, row, m);
    }
    TRY(matrix_make_room(m, owner, error));
    IN_PARALLEL(m->starts[m->count])
    for (size_t row = 0; row < m->count; row++)
        pool_row(&counts[row], &arrivals[row], density, row, m);
    return LAMBERT_OK;
}

/* ---- Merging ---- */

/* Lists the entries by their elements' row and column. Those of a pair come in the same order in
 * both halves, so that their sums agree to the bit. */
static size_t list_entries(const layout *l, const factor_matrix *by_row, keyed *entries) {
    size_t count = 0;
    for (size_t row = 0; row < by_row->count; row++)
        for (size_t i = by_row->starts[row]; i < by_row->starts[row + 1]; i++) {
            uint column = by_row->columns[i];
            uint64_t a = l->rows[row].element, b = l->rows[column].element;
            if (column > row || by_row->exchange_m2[i] == 0)
                continue;
            entries[count++] = (keyed){a << 32 | b, (uint32_t)i};
            if (column < row)
                entries[count++] = (keyed){b << 32 | a, (uint32_t)i};
        }
    return count;
}

lambert_status pairs_merge(const layout *l, const factor_matrix *by_row, factor_matrix *m,
                           arena *owner, arena *scratch, lambert_error *error) {
    TRY(matrix_begin(m, l->list->element_count, owner, error));
    for (size_t row = 0; row < by_row->count; row++) {
        m->area_m2[l->rows[row].element] += by_row->area_m2[row];
        for (int loss = 0; loss < LAMBERT_LOSSES; loss++)
            m->lost_m2[l->rows[row].element][loss] += by_row->lost_m2[row][loss];
    }
    keyed *entries;
    TRY(ALLOCATE(scratch, entries, by_row->starts[by_row->count], error));
    size_t count = list_entries(l, by_row, entries);
    TRY(sort_keyed(entries, count, error));
    for (size_t i = 0; i < count; i++)
        m->starts[(entries[i].key >> 32) + 1] += i == 0 || entries[i].key != entries[i - 1].key;
    TRY(matrix_make_room(m, owner, error));
    for (size_t i = 0, place = 0; i < count; place++) {
        uint64_t key = entries[i].key;
        double sum = 0;
        for (; i < count && entries[i].key == key; i++)
            sum += by_row->exchange_m2[entries[i].value];
        m->columns[place] = (uint)key;
        m->exchange_m2[place] = (float)sum;
    }
    return LAMBERT_OK;
}
