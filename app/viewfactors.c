/* lambert viewfactors: the share of each surface's radiation that reaches each other. */
#include "base/text.h"
#include <string.h>

#include "app/matrices.h"
#include "app/thermal.h"
#include "base/clock.h"
#include "base/paths.h"

static const flag output_flag = {
    .name = "--output",
    .value = "FILE",
    .help = "Write the factors here, not to standard output: .csv, .mtx for Matrix Market, or "
            ".out for View3D's layout. May repeat.",
    .names_output = true,
};
static const flag surfaces_flag = {
    .name = "--surfaces",
    .value = "FILE",
    .help = "List each surface's index, name, area, centre and normal, as CSV.",
    .names_output = true,
};

/* A name without an extension, such as /dev/stdout, takes CSV. */
static lambert_status choose_printer(const char *path, table_printer **print,
                                     lambert_error *error) {
    const char *extension = path_extension(path);
    *print = !*extension || text_alike(extension, ".csv") ? print_factor_csv
             : text_alike(extension, ".mtx")              ? print_matrix_market
                                                          : NULL;
    return *print ? LAMBERT_OK
                  : FAIL(error, LAMBERT_BAD_INPUT,
                         "%s: view factors are written as .csv, .mtx or .out, not as %s", path,
                         extension);
}

static lambert_status save_view3d(job *task, const lambert_factors *factors, const char *path,
                                  lambert_error *error) {
    double start = now_s();
    TRY(lambert_factors_save_view3d(factors, path, error));
    task->write_seconds += now_s() - start;
    return LAMBERT_OK;
}

/* Without `factors`, it only checks the names. */
static lambert_status write_outputs(job *task, const lambert_factors *factors,
                                    lambert_error *error) {
    const arguments *given = task->given;
    for (const flag_use *use = given->uses; use < given->uses + given->use_count; use++) {
        table_printer *print = use->flag == &surfaces_flag ? print_radiator_csv : NULL;
        if (use->flag == &output_flag && path_has_extension(use->value, ".out"))
            TRY(factors ? save_view3d(task, factors, use->value, error) : LAMBERT_OK);
        else if (use->flag == &output_flag)
            TRY(choose_printer(use->value, &print, error));
        if (print && factors)
            TRY(table_write(task, use->value, print, factors, error));
    }
    if (!factors || flag_value(given, &output_flag))
        return LAMBERT_OK;
    return table_write(task, NULL, print_factor_csv, factors, error);
}

static void note_closure(job *task, const lambert_factors *factors) {
    size_t count;
    const lambert_radiator *surfaces = lambert_factors_surfaces(factors, &count);
    lambert_closure closure = lambert_factors_closure(factors);
    task->figures.has_closure = true;
    task->figures.closure = closure;
    if (count == 0)
        return;
    char text[256];
    snprintf(text, sizeof text, "off by %.2g on average, and by %.2g at worst (surface %.100s)",
             closure.mean, closure.worst,
             radiator_name(&surfaces[closure.worst_surface], &(number_name){0}));
    job_note(task, "row sums before adjustment", text);
}

static lambert_status find_factors(job *task, lambert_error *error) {
    TRY(write_outputs(task, NULL, error));
    TRY(job_open_device(task, error));
    lambert_factor_options options = lambert_factor_defaults();
    options.by = chosen_grouping(task);
    options.listener = console_listener(&task->screen);
    lambert_factors *factors = NULL;
    TRY(lambert_view_factors(task->device, task->scene, &options, &factors, error));
    task->figures = (figures){.device = *lambert_device_describe(task->device),
                              .stats = lambert_factors_stats(factors)};
    note_closure(task, factors);
    lambert_status status = is_follower() ? LAMBERT_OK : write_outputs(task, factors, error);
    lambert_factors_destroy(&factors);
    return status;
}

static exit_status run(const arguments *given) {
    return job_run_unlit(given, find_factors);
}

const command viewfactors_command = {
    .name = "viewfactors",
    .operands = {"SCENE"},
    .summary = "Print the view factors between a scene's surfaces, as CSV.",
    .flags =
        (const flag *const[]){&surface_kind_flag, &output_flag, &surfaces_flag, &quality_flag,
                              &device_flag, &set_flag, &cache_flag, &stats_flag, &quiet_flag, NULL},
    .is_shared = true,
    .run = run,
};
