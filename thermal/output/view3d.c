/* Writes view factors in the text format of NIST's View3D: a header, the areas, a dense matrix and
 * the emissivities. */
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "base/output.h"
#include "base/text.h"
#include "thermal/viewfactors/closure.h"
#include "thermal/viewfactors/factors.h"
#include "thermal/viewfactors/script_f.h"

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
