/* lambert viewfactors: the fraction of each surface's radiation that reaches each other surface. */
#include <stdlib.h>
#include <string.h>

#include "app/tables.h"
#include "base/clock.h"
#include "base/paths.h"
#include "base/text.h"

/* ---- Surfaces ---- */

typedef struct number_name {
    char text[24];
} number_name;

static const char *const loss_names[LAMBERT_LOSSES] = {
    [LAMBERT_TO_SKY] = "(sky)", [LAMBERT_TO_GROUND] = "(ground)", [LAMBERT_TO_BACK] = "(back)"};

/* A surface's name, or else its face's number, written into `number`. */
static const char *surface_name(const lambert_radiator *surface, number_name *number) {
    snprintf(number->text, sizeof number->text, "%zu", surface->face);
    return surface->name ? surface->name : number->text;
}

/* An apostrophe goes before a surface named like a loss column, such as "(sky)". Such a name that
 * starts with apostrophes gets one more, so names stay distinct. */
static void print_surface(FILE *stream, const lambert_radiator *surface) {
    number_name number;
    const char *name = surface_name(surface, &number);
    for (size_t i = 0; i < LAMBERT_LOSSES; i++)
        if (strcmp(name + strspn(name, "'"), loss_names[i]) == 0)
            putc('\'', stream);
    csv_print_name(stream, name);
}

static lambert_status print_surface_csv(FILE *stream, const void *subject, lambert_error *error) {
    (void)error;
    size_t count;
    const lambert_radiator *surfaces = lambert_factors_surfaces(subject, &count);
    fputs("index,name,area_m2,x,y,z,nx,ny,nz\n", stream);
    for (size_t i = 0; i < count && !ferror(stream); i++) {
        fprintf(stream, "%zu,", i + 1);
        print_surface(stream, &surfaces[i]);
        fprintf(stream, ",%.10g", surfaces[i].area_m2);
        for (int axis = 0; axis < 3; axis++) /* adding 0 turns -0 into 0 */
            fprintf(stream, ",%.12g", surfaces[i].centre[axis] + 0.0);
        for (int axis = 0; axis < 3; axis++)
            fprintf(stream, ",%.7g", surfaces[i].normal[axis] + 0.0);
        putc('\n', stream);
    }
    return LAMBERT_OK;
}

/* ---- Entries ---- */

enum { FACTOR_BYTES = 24, BUFFER_BYTES = 1 << 16 };

/* Writes a factor in (0, 1] to eight digits, then a newline, and returns the end. A matrix may have
 * a hundred million entries, so the usual case avoids printf. */
static char *put_factor(char *text, double factor) {
    if (factor < 1e-6 || factor >= 0.99999999)
        return text + snprintf(text, FACTOR_BYTES, "%.8g\n", factor);
    int places = 8;
    for (; factor * 1e8 < 1e7; places++)
        factor *= 10;
    uint32_t digits = (uint32_t)(factor * 1e8 + 0.5);
    for (; digits % 10 == 0; digits /= 10)
        places--;
    text[0] = '0';
    text[1] = '.';
    for (int i = places; i > 0; i--, digits /= 10)
        text[1 + i] = (char)('0' + digits % 10);
    text[2 + places] = '\n';
    return text + 3 + places;
}

typedef struct matrix_printer {
    const lambert_factors *factors;
    size_t count;
    bool by_name;
    table labels;   /* every column's label and separator */
    size_t *starts; /* each label's offset in `labels`, then the end */
    lambert_factor *row;
    char *lines; /* has room for one line past BUFFER_BYTES */
} matrix_printer;

static lambert_status print_labels(FILE *stream, const void *subject, lambert_error *error) {
    (void)error;
    const matrix_printer *printer = subject;
    size_t count;
    const lambert_radiator *surfaces = lambert_factors_surfaces(printer->factors, &count);
    for (size_t i = 0; i < count + LAMBERT_LOSSES; i++) {
        if (!printer->by_name)
            fprintf(stream, "%zu", i + 1);
        else if (i < count)
            print_surface(stream, &surfaces[i]);
        else
            fputs(loss_names[i - count], stream);
        putc(printer->by_name ? ',' : ' ', stream);
        printer->starts[i + 1] = (size_t)ftell(stream);
    }
    return LAMBERT_OK;
}

static lambert_status prepare_printer(matrix_printer *printer, lambert_error *error) {
    lambert_factors_surfaces(printer->factors, &printer->count);
    printer->starts = calloc(printer->count + LAMBERT_LOSSES + 1, sizeof *printer->starts);
    printer->row = calloc(printer->count + LAMBERT_LOSSES, sizeof *printer->row);
    if (!printer->starts || !printer->row)
        return OUT_OF_MEMORY(error);
    TRY(table_open(&printer->labels, true, error));
    TRY(table_print(&printer->labels, print_labels, printer, error));
    printer->lines = malloc(BUFFER_BYTES + 2 * printer->labels.size + FACTOR_BYTES);
    return printer->lines ? LAMBERT_OK : OUT_OF_MEMORY(error);
}

static char *put_label(char *text, const matrix_printer *printer, size_t column) {
    size_t length = printer->starts[column + 1] - printer->starts[column];
    return (char *)memcpy(text, printer->labels.text + printer->starts[column], length) + length;
}

static void print_row(FILE *stream, const matrix_printer *printer, size_t from) {
    char *end = printer->lines;
    for (size_t i = 0, count = lambert_factors_row(printer->factors, from, printer->row); i < count;
         i++) {
        end = put_factor(put_label(put_label(end, printer, from), printer, printer->row[i].to),
                         printer->row[i].factor);
        if (end >= printer->lines + BUFFER_BYTES || i + 1 == count) {
            fwrite(printer->lines, 1, (size_t)(end - printer->lines), stream);
            end = printer->lines;
        }
    }
}

/* Prints the header after the labels are built, since table_print clears errno and would hide the
 * cause of a failed write. */
static lambert_status print_entries(FILE *stream, const char *header,
                                    const lambert_factors *factors, bool by_name,
                                    lambert_error *error) {
    matrix_printer printer = {.factors = factors, .by_name = by_name};
    lambert_status status = prepare_printer(&printer, error);
    if (status == LAMBERT_OK)
        fputs(header, stream);
    for (size_t from = 0; status == LAMBERT_OK && from < printer.count && !ferror(stream); from++)
        print_row(stream, &printer, from);
    table_close(&printer.labels);
    free(printer.starts);
    free(printer.row);
    free(printer.lines);
    return status;
}

static lambert_status print_factor_csv(FILE *stream, const void *subject, lambert_error *error) {
    return print_entries(stream, "from,to,factor\n", subject, true, error);
}

static lambert_status print_matrix_market(FILE *stream, const void *subject, lambert_error *error) {
    size_t count, entries = 0;
    lambert_factors_surfaces(subject, &count);
    for (size_t from = 0; from < count; from++)
        entries += lambert_factors_row(subject, from, NULL);
    char header[256];
    snprintf(header, sizeof header,
             "%%%%MatrixMarket matrix coordinate real general\n"
             "%% View factors from row to column. The last three columns are %s, %s and %s.\n"
             "%zu %zu %zu\n",
             loss_names[0], loss_names[1], loss_names[2], count, count + LAMBERT_LOSSES, entries);
    return print_entries(stream, header, subject, false, error);
}

/* ---- The command ---- */

static const flag output_flag = {
    .name = "--output",
    .value = "FILE",
    .help = "Write the factors here, not to standard output: .csv, .mtx for Matrix Market, or "
            ".out for View3D's layout. May repeat.",
    .is_output = true,
};
static const flag surfaces_flag = {
    .name = "--surfaces",
    .value = "FILE",
    .help = "List each surface's index, name, area, centre and normal, as CSV.",
    .is_output = true,
};

/* A name without an extension, such as /dev/stdout, takes CSV. */
static lambert_status choose_printer(const char *path, table_printer **print,
                                     lambert_error *error) {
    const char *extension = path_extension(path);
    *print = !*extension || text_equal_nocase(extension, ".csv") ? print_factor_csv
             : text_equal_nocase(extension, ".mtx")              ? print_matrix_market
                                                                 : NULL;
    return *print ? LAMBERT_OK
                  : FAIL(error, LAMBERT_BAD_INPUT,
                         "%s: view factors are written as .csv, .mtx or .out, not as %s", path,
                         extension);
}

static lambert_status save_view3d(command_task *task, const lambert_factors *factors,
                                  const char *path, lambert_error *error) {
    double start = now_s();
    TRY(lambert_factors_save_view3d(factors, path, error));
    task->write_seconds += now_s() - start;
    return LAMBERT_OK;
}

/* Writes every output. If `factors` is NULL, only checks their names. */
static lambert_status write_outputs(command_task *task, const lambert_factors *factors,
                                    lambert_error *error) {
    const arguments *args = task->args;
    for (const flag_argument *arg = args->flags; arg < args->flags + args->flag_count; arg++) {
        table_printer *print = arg->flag == &surfaces_flag ? print_surface_csv : NULL;
        if (arg->flag == &output_flag && path_has_extension(arg->value, ".out"))
            TRY(factors ? save_view3d(task, factors, arg->value, error) : LAMBERT_OK);
        else if (arg->flag == &output_flag)
            TRY(choose_printer(arg->value, &print, error));
        if (print && factors)
            TRY(table_write(task, arg->value, print, factors, error));
    }
    if (!factors || flag_value(args, &output_flag))
        return LAMBERT_OK;
    return table_write(task, NULL, print_factor_csv, factors, error);
}

static void note_closure(command_task *task, const lambert_factors *factors) {
    size_t count;
    const lambert_radiator *surfaces = lambert_factors_surfaces(factors, &count);
    lambert_closure closure = lambert_factors_closure(factors);
    task->stats.has_closure = true;
    task->stats.closure = closure;
    if (count == 0)
        return;
    char text[256];
    snprintf(text, sizeof text, "off by %.2g on average, and by %.2g at worst (surface %.100s)",
             closure.mean, closure.worst,
             surface_name(&surfaces[closure.worst_surface], &(number_name){0}));
    task_note(task, "row sums before adjustment", text);
}

static lambert_status find_factors(command_task *task, lambert_error *error) {
    TRY(write_outputs(task, NULL, error));
    TRY(task_open_device(task, error));
    lambert_factor_options options = lambert_factor_defaults();
    options.by = chosen_grouping(task);
    options.listener = console_listener(&task->terminal);
    lambert_factors *factors = NULL;
    TRY(lambert_view_factors(task->device, task->scene, &options, &factors, error));
    task->stats = (run_stats){.device = *lambert_device_describe(task->device),
                              .solver = lambert_factors_stats(factors)};
    note_closure(task, factors);
    lambert_status status = is_secondary_rank() ? LAMBERT_OK : write_outputs(task, factors, error);
    lambert_factors_destroy(&factors);
    return status;
}

static exit_status run(const arguments *args) {
    return task_run_unlit(args, find_factors);
}

const command viewfactors_command = {
    .name = "viewfactors",
    .operands = {"SCENE"},
    .summary = "Print the view factors between a scene's surfaces, as CSV.",
    .flags =
        (const flag *const[]){&surface_kind_flag, &output_flag, &surfaces_flag, &quality_flag,
                              &device_flag, &set_flag, &cache_flag, &stats_flag, &quiet_flag, NULL},
    .uses_all_ranks = true,
    .run = run,
};
