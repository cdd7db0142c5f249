/* Writes the text format of NIST's View3D: a header, areas, a dense matrix and emissivities. */
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "base/output.h"
#include "base/text.h"
#include "base/threads.h"
#include "thermal/viewfactors/factors.h"

/* ---- Script F ----
 * Hottel's total exchange factors, by Cholesky factorisation. With all reflections, the net flow
 * between two surfaces is area times script F times the difference of their black-body emissive
 * powers. With G the exchange and C the diagonal of sqrt(reflectance / area), all reflections add
 * up to ((I - C G C)^-1 - I) / (C C). Cholesky's factor L gives the inverse. */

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

/* Turns a dense, symmetric matrix of area times view factor into one of area times script F. */
static lambert_status script_f_compute(double *exchange_m2, const lambert_radiator *surfaces,
                                       size_t count, arena *scratch, lambert_error *error) {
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

/* ---- The file ---- */

enum { HEADER_COLUMNS = 30, FACTOR_DECIMALS = 6, EMISSIVITY_DECIMALS = 3 };

typedef struct view3d_writer {
    const lambert_factors *factors;
    size_t count;
    arena memory;
    lambert_error *error;
    double *scales;          /* entry (i, j) is multiplied by scales[i] and scales[j] */
    double *line, *script_f; /* one dense row; the dense script F matrix, or NULL */
    buffer text;             /* not yet written */
    atomic_file file;
} view3d_writer;

/* Writes a sparse row into the dense row `entries`, which must start as zeros. */
static void expand_row(const view3d_writer *w, size_t row, double *entries) {
    const factor_matrix *m = &w->factors->matrix;
    for (size_t link = m->starts[row]; link < m->starts[row + 1]; link++)
        entries[m->columns[link]] =
            w->scales[row] * m->exchange_m2[link] * w->scales[m->columns[link]];
}

/* Writes the pending text, and then a line with each value as a fraction of `whole`. */
static lambert_status write_fractions(view3d_writer *w, const double *values, double whole,
                                      size_t decimals) {
    size_t width = decimals + 3;
    double unit = whole > 0 ? pow(10, (double)decimals) / whole : 0;
    TRY(RESERVE(&w->memory, w->text.bytes, w->text.size + w->count * width + 1, w->error));
    for (size_t i = 0; i < w->count; i++, w->text.size += width) {
        char *field = w->text.bytes + w->text.size;
        long digits = lround(clamp(values[i], 0, whole) * unit);
        for (size_t digit = decimals; digit > 0; digit--, digits /= 10)
            field[1 + digit] = (char)('0' + digits % 10);
        field[0] = (char)('0' + digits);
        field[1] = '.';
        field[width - 1] = i + 1 < w->count ? ' ' : '\n';
    }
    size_t size = w->text.size;
    w->text.size = 0;
    return atomic_file_append(&w->file, w->text.bytes, size, w->error);
}

/* Programs that read the format look for View3D's name and version. */
static lambert_status write_header(view3d_writer *w) {
    const lambert_scene *scene = w->factors->scene;
    char header[64];
    snprintf(header, sizeof header, "View3D 4.0.0 0 %d %d %zu", scene->is_enclosure,
             scene->wants_script_f, w->count);
    TRY(buffer_print(&w->memory, &w->text, w->error, "%-*s\n", HEADER_COLUMNS, header));
    for (size_t i = 0; i < w->count; i++)
        TRY(buffer_print(&w->memory, &w->text, w->error, "%s%c",
                         number_round(w->factors->surfaces[i].area_m2, 6).text,
                         i + 1 < w->count ? ' ' : '\n'));
    return LAMBERT_OK;
}

static lambert_status prepare(view3d_writer *w) {
    const lambert_scene *scene = w->factors->scene;
    TRY(view3d_check_size(scene, w->count, w->error));
    TRY(ALLOCATE(&w->memory, w->line, w->count, w->error));
    TRY(ALLOCATE(&w->memory, w->scales, w->count, w->error));
    for (size_t i = 0; i < w->count; i++)
        w->scales[i] = 1;
    /* The format has no place for losses, so an enclosure's rows must sum to 1 without them. */
    if (scene->is_enclosure)
        closure_find_scales(&w->factors->matrix, w->scales);
    if (!scene->wants_script_f)
        return LAMBERT_OK;
    TRY(ALLOCATE(&w->memory, w->script_f, w->count * w->count, w->error));
    for (size_t row = 0; row < w->count; row++)
        expand_row(w, row, w->script_f + row * w->count);
    return script_f_compute(w->script_f, w->factors->surfaces, w->count, &w->memory, w->error);
}

/* The returned row is valid until the next call. */
static const double *dense_row(const view3d_writer *w, size_t row) {
    if (w->script_f)
        return w->script_f + row * w->count;
    memset(w->line, 0, w->count * sizeof *w->line);
    expand_row(w, row, w->line);
    return w->line;
}

static lambert_status write_matrix(view3d_writer *w) {
    const lambert_radiator *surfaces = w->factors->surfaces;
    TRY(write_header(w));
    for (size_t row = 0; row < w->count; row++)
        TRY(write_fractions(w, dense_row(w, row), surfaces[row].area_m2, FACTOR_DECIMALS));
    for (size_t i = 0; i < w->count; i++)
        w->line[i] = surfaces[i].emissivity;
    return write_fractions(w, w->line, 1, EMISSIVITY_DECIMALS);
}

lambert_status lambert_factors_save_view3d(const lambert_factors *factors, const char *path,
                                           lambert_error *error) {
    view3d_writer w = {.factors = factors, .count = factors->matrix.count, .error = error};
    lambert_status status = prepare(&w);
    if (status == LAMBERT_OK)
        status = atomic_file_begin_output(&w.file, path, error);
    else
        error_locate(error, path, 0);
    if (status == LAMBERT_OK)
        status = atomic_file_end(&w.file, write_matrix(&w), error);
    arena_release(&w.memory);
    return status;
}
