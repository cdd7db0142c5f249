/* With G the exchange and C the diagonal of sqrt(reflectance / area), all reflections add up to
 * ((I - C G C)^-1 - I) / (C C). The inverse comes from Cholesky's factor L. */
#include "thermal/viewfactors/script_f.h"

#include "base/threads.h"
#include "base/vec.h"

/* The reflectance given to a black surface, which keeps C invertible. */
#define MIN_REFLECTANCE 1e-7

static double dot(const double *a, const double *b, size_t count) {
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* Leaves L in the lower triangle. Returns false if the matrix is not positive definite. */
static bool cholesky_factorize(double *m, size_t n) {
    for (size_t j = 0; j < n; j++) {
        double *pivot_row = m + j * n, square = pivot_row[j] - dot(pivot_row, pivot_row, j);
        if (!(square > 0))
            return false;
        pivot_row[j] = sqrt(square);
        IN_PARALLEL(j * (n - j))
        for (size_t i = j + 1; i < n; i++)
            m[i * n + j] = (m[i * n + j] - dot(m + i * n, pivot_row, j)) / pivot_row[j];
    }
    return true;
}

/* Writes column j of L's inverse to row j of `columns`, which must start as zeros. */
static void invert_factor(const double *l, size_t n, double *columns) {
    IN_PARALLEL(n * n * n)
    for (size_t j = 0; j < n; j++) {
        double *z = columns + j * n;
        for (size_t i = j; i < n; i++)
            z[i] = ((i == j) - dot(l + i * n + j, z + j, i - j)) / l[i * n + i];
    }
}

lambert_status script_f_compute(double *exchange_m2, const lambert_radiator *surfaces, size_t count,
                                arena *scratch, lambert_error *error) {
    double *m = exchange_m2, *c, *columns;
    TRY(ALLOCATE(scratch, c, count, error));
    TRY(ALLOCATE(scratch, columns, count * count, error));
    for (size_t i = 0; i < count; i++) {
        double area_m2 = surfaces[i].area_m2 > 0 ? surfaces[i].area_m2 : 1;
        c[i] = sqrt(greater(1 - surfaces[i].emissivity, MIN_REFLECTANCE) / area_m2);
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++)
            m[i * count + j] = (i == j) - c[i] * m[i * count + j] * c[j];
    if (!cholesky_factorize(m, count))
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "there is no script F, as the surfaces reflect all that they receive; check "
                    "the emissivities, and encl");
    invert_factor(m, count, columns);
    IN_PARALLEL(count * count * count)
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++) {
            double inverse = dot(columns + i * count + i, columns + j * count + i, count - i);
            m[i * count + j] = m[j * count + i] = (inverse - (i == j)) * surfaces[i].emissivity *
                                                  surfaces[j].emissivity / (c[i] * c[j]);
        }
    return LAMBERT_OK;
}
