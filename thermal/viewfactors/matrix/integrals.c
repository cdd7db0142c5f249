#include "thermal/viewfactors/matrix/integrals.h"

#include "base/sort.h"
#include "base/threads.h"
#include "thermal/viewfactors/shape/contour.h"

/* Among many panels, a pair takes its integral if that says that so many rays should join them. */
#define INTEGRATED_RAYS 40
/* Such a pair all but surely has this many. To choose by the count alone would favour those that
 * chance has raised, and so bias the sums. */
#define TRIED_RAYS 16

/* The entry across the diagonal. */
static float *mirror_of(const factor_matrix *m, uint row, uint column) {
    const uint *first = m->columns + m->starts[column];
    const uint *found =
        bsearch(&row, first, m->starts[column + 1] - m->starts[column], sizeof row, compare_ids);
    return &m->exchange_m2[found - m->columns];
}

/* Each row gets half of its pairs. */
static bool works_out(size_t row, size_t column) {
    return column != row && (column < row) != ((column ^ row) & 1);
}

static void integrate_row(const layout *l, factor_matrix *m, uint row) {
    shaft_end own = layout_shaft_end(l, row);
    double own_density = rays_per_m2(&l->rows[row]);
    for (size_t i = m->starts[row]; i < m->starts[row + 1]; i++) {
        uint column = m->columns[i];
        if (!works_out(row, column))
            continue;
        double density = own_density + rays_per_m2(&l->rows[column]);
        if (l->rows[column].panel == NONE ||
            (!l->has_few_panels && m->exchange_m2[i] * density < TRIED_RAYS))
            continue;
        shaft_end ends[2] = {own, layout_shaft_end(l, column)};
        if (!shaft_trim(ends) || !shaft_is_clear(&l->world, ends))
            continue;
        double exchange_m2 = contour_exchange_m2(&ends[0].shape, &ends[1].shape);
        if (l->has_few_panels || exchange_m2 * density >= INTEGRATED_RAYS)
            m->exchange_m2[i] = (float)-exchange_m2;
    }
}

void integrals_find(const layout *l, factor_matrix *m, row_range rows) {
    IN_PARALLEL(64 * m->starts[m->count])
    for (uint row = rows.first; row < rows.first + rows.count; row++)
        if (l->rows[row].panel != NONE)
            integrate_row(l, m, row);
}

void integrals_mirror(factor_matrix *m) {
    IN_PARALLEL(m->starts[m->count])
    for (uint row = 0; row < m->count; row++)
        for (size_t i = m->starts[row]; i < m->starts[row + 1]; i++)
            if (works_out(row, m->columns[i]) && signbit(m->exchange_m2[i]))
                *mirror_of(m, row, m->columns[i]) = m->exchange_m2[i];
}
