/* View factors in the text layout of View3D: a header, the areas, a dense matrix and the
 * emissivities. */
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "base/output.h"
#include "base/text.h"
#include "thermal/viewfactors/script_f.h"
#include "thermal/viewfactors/view_factors.h"

enum { MOST_SURFACES = 16384, MOST_FOR_SCRIPT_F = 8192, MOST_SCALINGS = 200 };

/* Of the header, and of the decimals of a factor and an emissivity. */
enum { HEADER_COLUMNS = 30, FACTOR_PLACES = 6, EMISSIVITY_PLACES = 3 };

typedef struct table {
    const lambert_factors *factors;
    size_t count;
    arena memory;
    lambert_error *error;
    double *scales;          /* entry i j is multiplied by those of i and j */
    double *line, *script_f; /* the second is dense, and NULL unless it is wanted */
    buffer text;             /* that waits to be written */
    atomic_file file;
} table;

lambert_status view3d_check_size(const lambert_scene *scene, size_t surfaces,
                                 lambert_error *error) {
    size_t most = scene->wants_script_f ? MOST_FOR_SCRIPT_F : MOST_SURFACES;
    if (surfaces <= most)
        return LAMBERT_OK;
    return FAIL(
        error, LAMBERT_BAD_INPUT,
        "View3D's dense layout is written for up to %zu surfaces, not %zu; write .csv or .mtx",
        most, surfaces);
}

static double scaled_entry(const table *t, size_t row, size_t link) {
    const factor_matrix *m = &t->factors->matrix;
    return t->scales[row] * m->exchange_m2[link] * t->scales[m->columns[link]];
}

/* The layout has no place for what escapes or meets a back, and an enclosure's rows must add up to
 * 1 without it. */
static void close_rows(const table *t) {
    const factor_matrix *m = &t->factors->matrix;
    double worst = 1;
    for (int round = 0; round < MOST_SCALINGS && worst > 3e-7; round++) {
        worst = 0;
        for (size_t row = 0; row < t->count; row++) {
            double sum_m2 = 0;
            for (size_t link = m->starts[row]; link < m->starts[row + 1]; link++)
                sum_m2 += scaled_entry(t, row, link);
            double wanted = sum_m2 > 0 ? m->area_m2[row] / sum_m2 : 1;
            t->scales[row] *= sqrt(wanted);
            worst = greater(worst, fabs(wanted - 1));
        }
    }
}

/* `entries` start as zeros. */
static void spread_row(const table *t, size_t row, double *entries) {
    const factor_matrix *m = &t->factors->matrix;
    for (size_t link = m->starts[row]; link < m->starts[row + 1]; link++)
        entries[m->columns[link]] = scaled_entry(t, row, link);
}

/* Writes the text that waits, and a line of shares from 0 to 1. */
static lambert_status put_shares(table *t, const double *amounts, double whole, size_t places) {
    size_t width = places + 3;
    double unit = whole > 0 ? pow(10, (double)places) / whole : 0;
    TRY(RESERVE(&t->memory, t->text.bytes, t->text.size + t->count * width + 1, t->error));
    for (size_t i = 0; i < t->count; i++, t->text.size += width) {
        char *field = t->text.bytes + t->text.size;
        long digits = lround(clamp(amounts[i], 0, whole) * unit);
        for (size_t place = places; place > 0; place--, digits /= 10)
            field[1 + place] = (char)('0' + digits % 10);
        field[0] = (char)('0' + digits);
        field[1] = '.';
        field[width - 1] = i + 1 < t->count ? ' ' : '\n';
    }
    size_t size = t->text.size;
    t->text.size = 0;
    return atomic_file_append(&t->file, t->text.bytes, size, t->error);
}

/* Programs that read the layout look for View3D's name and version. */
static lambert_status put_head(table *t) {
    const lambert_scene *scene = t->factors->scene;
    char header[64];
    snprintf(header, sizeof header, "View3D 4.0.0 0 %d %d %zu", scene->is_enclosure,
             scene->wants_script_f, t->count);
    TRY(buffer_print(&t->memory, &t->text, t->error, "%-*s\n", HEADER_COLUMNS, header));
    for (size_t i = 0; i < t->count; i++)
        TRY(buffer_print(&t->memory, &t->text, t->error, "%s%c",
                         number_round(t->factors->surfaces[i].area_m2, 6).text,
                         i + 1 < t->count ? ' ' : '\n'));
    return LAMBERT_OK;
}

static lambert_status prepare(table *t) {
    const lambert_scene *scene = t->factors->scene;
    TRY(view3d_check_size(scene, t->count, t->error));
    TRY(ALLOCATE(&t->memory, t->line, t->count, t->error));
    TRY(ALLOCATE(&t->memory, t->scales, t->count, t->error));
    for (size_t i = 0; i < t->count; i++)
        t->scales[i] = 1;
    if (scene->is_enclosure)
        close_rows(t);
    if (!scene->wants_script_f)
        return LAMBERT_OK;
    TRY(ALLOCATE(&t->memory, t->script_f, t->count * t->count, t->error));
    for (size_t row = 0; row < t->count; row++)
        spread_row(t, row, t->script_f + row * t->count);
    return script_f_find(t->script_f, t->factors->surfaces, t->count, &t->memory, t->error);
}

/* It lasts until the next call. */
static const double *dense_row(const table *t, size_t row) {
    if (t->script_f)
        return t->script_f + row * t->count;
    memset(t->line, 0, t->count * sizeof *t->line);
    spread_row(t, row, t->line);
    return t->line;
}

static lambert_status put_all(table *t) {
    const lambert_radiator *surfaces = t->factors->surfaces;
    TRY(put_head(t));
    for (size_t row = 0; row < t->count; row++)
        TRY(put_shares(t, dense_row(t, row), surfaces[row].area_m2, FACTOR_PLACES));
    for (size_t i = 0; i < t->count; i++)
        t->line[i] = surfaces[i].emissivity;
    return put_shares(t, t->line, 1, EMISSIVITY_PLACES);
}

lambert_status lambert_factors_save_view3d(const lambert_factors *factors, const char *path,
                                           lambert_error *error) {
    table t = {.factors = factors, .count = factors->matrix.count, .error = error};
    lambert_status status = prepare(&t);
    if (status == LAMBERT_OK)
        status = atomic_file_begin_output(&t.file, path, error);
    else
        error_locate(error, path, 0);
    if (status == LAMBERT_OK)
        status = atomic_file_end(&t.file, put_all(&t), error);
    arena_release(&t.memory);
    return status;
}
