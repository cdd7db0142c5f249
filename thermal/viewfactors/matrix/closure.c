/* Entry i j is scaled by 1 + x[i] + x[j], and the losses of row i by 1 + x[i]. Of all changes that
 * close the rows this is the least, by squares over the entries' sizes. The equations for x are
 * symmetric and positive, and conjugate gradients solve them. */
#include "thermal/viewfactors/matrix/closure.h"

#include "base/threads.h"

/* Of a row's area. Entries in single precision allow little less. */
#define CLOSED 2e-7

/* How far an exact entry moves, beside one that rays have estimated. */
#define EXACT_PLAY 1e-6

/* One round takes an entry to no less than this share. */
#define LEAST_SCALE 0.25

/* Shares of the diagonal that are added to it. The first keeps x finite where rows see only each
 * other, and disagree. If one round was not enough, later ones take the second over the square of
 * their steps: what those cannot settle then stays put, and does not unsettle the other rows. */
#define LEAST_DAMPING 1e-9
#define DAMPING_BY_STEPS 25

enum { MOST_ROUNDS = 12, MOST_STEPS = 400 };

/* A round may read the whole matrix so many times, or this many entries if that is more. */
enum { ROUND_PASSES = 24, LEAST_ROUND_ENTRIES = 1 << 28 };

typedef struct closer {
    factor_matrix *matrix;
    double *x, *residual, *direction, *product, *diagonal;

    /* The rows that a round works on. After the first, they are a few that face each other across
     * narrow gaps, and take many steps. */
    uint *open;
    size_t open_count, open_entries;
} closer;

double row_shortfall_m2(const factor_matrix *m, size_t row) {
    double sum = row_losses_m2(m, row);
    for (size_t i = m->starts[row]; i < m->starts[row + 1]; i++)
        sum += fabsf(m->exchange_m2[i]);
    return m->area_m2[row] - sum;
}

static double play_m2(float entry) {
    return greater(entry, -EXACT_PLAY * entry);
}

static void measure_rows(const closer *c) {
    const factor_matrix *m = c->matrix;
    IN_PARALLEL(m->starts[m->count])
    for (size_t row = 0; row < m->count; row++) {
        double play = row_losses_m2(m, row);
        for (size_t i = m->starts[row]; i < m->starts[row + 1]; i++)
            play += play_m2(m->exchange_m2[i]);
        c->diagonal[row] = play > 0 ? play : 1;
        c->residual[row] = row_shortfall_m2(m, row);
    }
}

static bool is_row_closed(const closer *c, size_t row, double share) {
    return fabs(c->residual[row]) <= share * c->matrix->area_m2[row];
}

static bool are_open_rows_closed(const closer *c, double share) {
    for (size_t i = 0; i < c->open_count; i++)
        if (!is_row_closed(c, c->open[i], share))
            return false;
    return true;
}

/* Rows that are left out are disturbed a little, which a small matrix can afford to avoid. */
static void list_open_rows(closer *c, bool takes_all) {
    const factor_matrix *m = c->matrix;
    c->open_count = c->open_entries = 0;
    for (uint row = 0; row < m->count; row++) {
        c->x[row] = c->direction[row] = 0;
        if (takes_all || !is_row_closed(c, row, CLOSED / 2)) {
            c->open[c->open_count++] = row;
            c->open_entries += m->starts[row + 1] - m->starts[row];
        }
    }
}

/* What each open row would gain if x were the direction. */
static void multiply(const closer *c) {
    const factor_matrix *m = c->matrix;
    IN_PARALLEL(c->open_entries)
    for (size_t k = 0; k < c->open_count; k++) {
        uint row = c->open[k];
        double sum = c->diagonal[row] * c->direction[row];
        for (size_t i = m->starts[row]; i < m->starts[row + 1]; i++)
            sum += play_m2(m->exchange_m2[i]) * c->direction[m->columns[i]];
        c->product[row] = sum;
    }
}

static void solve(const closer *c, size_t steps, double damping) {
    const uint *end = c->open + c->open_count;
    for (const uint *row = c->open; row < end; row++)
        c->diagonal[*row] *= 1 + damping;
    double last_size = HUGE_VAL;
    for (; steps > 0 && !are_open_rows_closed(c, CLOSED / 4); steps--) {
        double size = 0, curvature = 0;
        for (const uint *row = c->open; row < end; row++)
            size += c->residual[*row] * c->residual[*row] / c->diagonal[*row];
        for (const uint *row = c->open; row < end; row++)
            c->direction[*row] =
                c->residual[*row] / c->diagonal[*row] + size / last_size * c->direction[*row];
        last_size = size;
        multiply(c);
        for (const uint *row = c->open; row < end; row++)
            curvature += c->direction[*row] * c->product[*row];
        if (!(curvature > 0))
            return;
        for (const uint *row = c->open; row < end; row++) {
            c->x[*row] += size / curvature * c->direction[*row];
            c->residual[*row] -= size / curvature * c->product[*row];
        }
    }
}

static double bounded(double scale) {
    return clamp(scale, LEAST_SCALE, 1 / LEAST_SCALE);
}

static void scale_entries(const closer *c) {
    factor_matrix *m = c->matrix;
    IN_PARALLEL(m->starts[m->count])
    for (size_t row = 0; row < m->count; row++) {
        for (size_t i = m->starts[row]; i < m->starts[row + 1]; i++) {
            float entry = m->exchange_m2[i];
            double change = (c->x[row] + c->x[m->columns[i]]) * (entry < 0 ? EXACT_PLAY : 1);
            m->exchange_m2[i] = (float)(entry * bounded(1 + change));
        }
        for (int loss = 0; loss < LAMBERT_LOSSES; loss++)
            m->lost_m2[row][loss] *= bounded(1 + c->x[row]);
    }
}

/* No scaling closes two plates of unequal size whose rays have all missed the gap round them. Rows
 * that are too full then shrink, and what the others lack counts as meeting a back. */
static void force_closed(const closer *c) {
    factor_matrix *m = c->matrix;
    for (size_t row = 0; row < m->count; row++)
        c->x[row] =
            c->residual[row] < 0 ? m->area_m2[row] / (m->area_m2[row] - c->residual[row]) : 1;
    for (size_t row = 0; row < m->count; row++) {
        for (size_t i = m->starts[row]; i < m->starts[row + 1]; i++)
            m->exchange_m2[i] = (float)(m->exchange_m2[i] * lesser(c->x[row], c->x[m->columns[i]]));
        for (int loss = 0; loss < LAMBERT_LOSSES; loss++)
            m->lost_m2[row][loss] *= c->x[row];
        double shortfall_m2 = row_shortfall_m2(m, row);
        if (shortfall_m2 > 3 * CLOSED * m->area_m2[row])
            m->lost_m2[row][LAMBERT_TO_BACK] += shortfall_m2;
    }
}

lambert_status closure_enforce(factor_matrix *m, arena *scratch, lambert_error *error) {
    double *room;
    size_t n = m->count;
    TRY(ALLOCATE(scratch, room, 5 * n, error));
    closer c = {m, room, room + n, room + 2 * n, room + 3 * n, .diagonal = room + 4 * n};
    TRY(ALLOCATE(scratch, c.open, n, error));
    size_t reads = max_size(ROUND_PASSES * m->starts[n], LEAST_ROUND_ENTRIES);
    for (int round = 0;; round++) {
        measure_rows(&c);
        list_open_rows(&c, reads / (m->starts[n] + 1) >= MOST_STEPS);
        if (are_open_rows_closed(&c, CLOSED))
            break;
        if (round == MOST_ROUNDS) {
            force_closed(&c);
            break;
        }
        size_t steps = min_size(reads / (c.open_entries + 1), MOST_STEPS);
        solve(&c, steps, round == 0 ? LEAST_DAMPING : DAMPING_BY_STEPS / (double)(steps * steps));
        scale_entries(&c);
    }
    IN_PARALLEL(m->starts[n])
    for (size_t i = 0; i < m->starts[n]; i++)
        m->exchange_m2[i] = fabsf(m->exchange_m2[i]);
    return LAMBERT_OK;
}
