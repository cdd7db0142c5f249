/* Closure of view factors: makes each row sum to its area while keeping reciprocity, by weighted
 * least squares or by diagonal scaling. */
#include "thermal/viewfactors/matrix.h"

#include "base/threads.h"

/* Entry (i, j) is scaled by 1 + x[i] + x[j], and the losses of row i by 1 + x[i]. Of all changes
 * that close the rows, this has the least sum of squares, each divided by its entry. The equations
 * for x are symmetric and positive definite, and conjugate gradients solve them. */

/* The allowed error of a row's sum, relative to its area: near the limit of single precision. */
#define CLOSURE_TOLERANCE 2e-7

/* The adjustment weight of an exact entry, relative to that of an entry estimated by rays. */
#define EXACT_WEIGHT 1e-6

/* A round scales an entry by no less than this factor, and by no more than its inverse. */
#define MIN_SCALE 0.25

/* Damping, as a fraction added to the diagonal. MIN_DAMPING keeps x finite where rows see only each
 * other and disagree. Rounds after the first use DAMPING_BY_STEPS over the square of their step
 * count, so that errors which so few steps cannot remove do not spread to other rows. */
#define MIN_DAMPING 1e-9
#define DAMPING_BY_STEPS 25

enum { MAX_ROUNDS = 12, MAX_STEPS = 400 };

/* A round may read the matrix ROUND_PASSES times, or MIN_ROUND_ENTRIES entries if that is more. */
enum { ROUND_PASSES = 24, MIN_ROUND_ENTRIES = 1 << 28 };

typedef struct closure_solver {
    factor_matrix *matrix;
    double *x, *residual, *direction, *product, *diagonal;

    /* The rows that a round adjusts. After the first round these are the few that face each other
     * across narrow gaps, which converge slowly. */
    uint *open;
    size_t open_count, open_entries;
} closure_solver;

double row_shortfall_m2(const factor_matrix *m, size_t row) {
    double sum = row_losses_m2(m, row);
    for (size_t i = m->starts[row]; i < m->starts[row + 1]; i++)
        sum += fabsf(m->exchange_m2[i]);
    return m->area_m2[row] - sum;
}

static double weight_m2(float entry) {
    return greater(entry, -EXACT_WEIGHT * entry);
}

static void measure_rows(const closure_solver *c) {
    const factor_matrix *m = c->matrix;
    IN_PARALLEL(m->starts[m->count])
    for (size_t row = 0; row < m->count; row++) {
        double weight = row_losses_m2(m, row);
        for (size_t i = m->starts[row]; i < m->starts[row + 1]; i++)
            weight += weight_m2(m->exchange_m2[i]);
        c->diagonal[row] = weight > 0 ? weight : 1;
        c->residual[row] = row_shortfall_m2(m, row);
    }
}

static bool is_row_closed(const closure_solver *c, size_t row, double tolerance) {
    return fabs(c->residual[row]) <= tolerance * c->matrix->area_m2[row];
}

static bool are_open_rows_closed(const closure_solver *c, double tolerance) {
    for (size_t i = 0; i < c->open_count; i++)
        if (!is_row_closed(c, c->open[i], tolerance))
            return false;
    return true;
}

/* Adjusting only the open rows disturbs the closed ones a little, so a small matrix lists all. */
static void list_open_rows(closure_solver *c, bool lists_all) {
    const factor_matrix *m = c->matrix;
    c->open_count = c->open_entries = 0;
    for (uint row = 0; row < m->count; row++) {
        c->x[row] = c->direction[row] = 0;
        if (lists_all || !is_row_closed(c, row, CLOSURE_TOLERANCE / 2)) {
            c->open[c->open_count++] = row;
            c->open_entries += m->starts[row + 1] - m->starts[row];
        }
    }
}

/* The system's matrix times the search direction, for the open rows. */
static void multiply(const closure_solver *c) {
    const factor_matrix *m = c->matrix;
    IN_PARALLEL(c->open_entries)
    for (size_t k = 0; k < c->open_count; k++) {
        uint row = c->open[k];
        double sum = c->diagonal[row] * c->direction[row];
        for (size_t i = m->starts[row]; i < m->starts[row + 1]; i++)
            sum += weight_m2(m->exchange_m2[i]) * c->direction[m->columns[i]];
        c->product[row] = sum;
    }
}

static void solve(const closure_solver *c, size_t steps, double damping) {
    const uint *end = c->open + c->open_count;
    for (const uint *row = c->open; row < end; row++)
        c->diagonal[*row] *= 1 + damping;
    double last_norm = HUGE_VAL;
    for (; steps > 0 && !are_open_rows_closed(c, CLOSURE_TOLERANCE / 4); steps--) {
        double norm = 0, curvature = 0;
        for (const uint *row = c->open; row < end; row++)
            norm += c->residual[*row] * c->residual[*row] / c->diagonal[*row];
        for (const uint *row = c->open; row < end; row++)
            c->direction[*row] =
                c->residual[*row] / c->diagonal[*row] + norm / last_norm * c->direction[*row];
        last_norm = norm;
        multiply(c);
        for (const uint *row = c->open; row < end; row++)
            curvature += c->direction[*row] * c->product[*row];
        if (!(curvature > 0))
            return;
        for (const uint *row = c->open; row < end; row++) {
            c->x[*row] += norm / curvature * c->direction[*row];
            c->residual[*row] -= norm / curvature * c->product[*row];
        }
    }
}

static double bounded(double scale) {
    return clamp(scale, MIN_SCALE, 1 / MIN_SCALE);
}

static void scale_entries(const closure_solver *c) {
    factor_matrix *m = c->matrix;
    IN_PARALLEL(m->starts[m->count])
    for (size_t row = 0; row < m->count; row++) {
        for (size_t i = m->starts[row]; i < m->starts[row + 1]; i++) {
            float entry = m->exchange_m2[i];
            double change = (c->x[row] + c->x[m->columns[i]]) * (entry < 0 ? EXACT_WEIGHT : 1);
            m->exchange_m2[i] = (float)(entry * bounded(1 + change));
        }
        for (int loss = 0; loss < LAMBERT_LOSSES; loss++)
            m->lost_m2[row][loss] *= bounded(1 + c->x[row]);
    }
}

/* The fallback where no scaling closes the rows, as for two plates of unequal size whose rays all
 * missed the gap around them. Overfull rows shrink, and any shortfall counts as lost to backs. */
static void force_closed(const closure_solver *c) {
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
        if (shortfall_m2 > 3 * CLOSURE_TOLERANCE * m->area_m2[row])
            m->lost_m2[row][LAMBERT_TO_BACK] += shortfall_m2;
    }
}

lambert_status closure_enforce(factor_matrix *m, arena *scratch, lambert_error *error) {
    double *vectors;
    size_t n = m->count;
    TRY(ALLOCATE(scratch, vectors, 5 * n, error));
    closure_solver c = {
        m, vectors, vectors + n, vectors + 2 * n, vectors + 3 * n, .diagonal = vectors + 4 * n};
    TRY(ALLOCATE(scratch, c.open, n, error));
    size_t reads = max_size(ROUND_PASSES * m->starts[n], MIN_ROUND_ENTRIES);
    for (int round = 0;; round++) {
        measure_rows(&c);
        list_open_rows(&c, reads / (m->starts[n] + 1) >= MAX_STEPS);
        if (are_open_rows_closed(&c, CLOSURE_TOLERANCE))
            break;
        if (round == MAX_ROUNDS) {
            force_closed(&c);
            break;
        }
        size_t steps = min_size(reads / (c.open_entries + 1), MAX_STEPS);
        solve(&c, steps, round == 0 ? MIN_DAMPING : DAMPING_BY_STEPS / (double)(steps * steps));
        scale_entries(&c);
    }
    IN_PARALLEL(m->starts[n])
    for (size_t i = 0; i < m->starts[n]; i++)
        m->exchange_m2[i] = fabsf(m->exchange_m2[i]);
    return LAMBERT_OK;
}

void closure_find_scales(const factor_matrix *m, double *scales) {
    const int max_rounds = 200;
    double worst = 1;
    for (int round = 0; round < max_rounds && worst > 1.5 * CLOSURE_TOLERANCE; round++) {
        worst = 0;
        for (size_t row = 0; row < m->count; row++) {
            double sum_m2 = 0;
            for (size_t i = m->starts[row]; i < m->starts[row + 1]; i++)
                sum_m2 += scales[row] * m->exchange_m2[i] * scales[m->columns[i]];
            double wanted = sum_m2 > 0 ? m->area_m2[row] / sum_m2 : 1;
            scales[row] *= sqrt(wanted);
            worst = greater(worst, fabs(wanted - 1));
        }
    }
}
