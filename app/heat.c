/* lambert heat: the temperatures and radiant heat flows of a scene's surfaces. */
#include <math.h>
#include <stdlib.h>

#include "app/tables.h"
#include "app/task.h"
#include "base/clock.h"
#include "base/paths.h"

static const flag output_flag = {
    .name = "--output",
    .value = "FILE",
    .help = "Write here, not to standard output: the table as .csv, or every patch as .vtk for "
            "ParaView. May repeat.",
    .is_output = true,
};

typedef struct heat_table {
    size_t count;
    lambert_heat_surface *surfaces;
    double *error_percents;
} heat_table;

/* An undetermined temperature, which is NaN, leaves its cell empty. */
static lambert_status print_surfaces(FILE *stream, const void *subject, lambert_error *error) {
    (void)error;
    const heat_table *t = subject;
    fputs("surface,area_m2,temperature_k,heat_flow_w,error_percent\n", stream);
    for (const lambert_heat_surface *each = t->surfaces; each < t->surfaces + t->count; each++) {
        if (each->area_m2 == 0)
            continue;
        if (each->name)
            csv_print_name(stream, each->name);
        else
            fprintf(stream, "%zu", each->face);
        fprintf(stream, ",%.10g,", each->area_m2);
        if (!isnan(each->temperature_k))
            fprintf(stream, "%.9g", each->temperature_k);
        fprintf(stream, ",%.9g", each->heat_flow_w);
        csv_end_with_error(stream, t->error_percents[each - t->surfaces]);
    }
    return LAMBERT_OK;
}

static lambert_status write_table(command_task *task, const char *path, lambert_error *error) {
    lambert_grouping by = chosen_grouping(task);
    lambert_listener listener = console_listener(&task->terminal);
    heat_table t = {0};
    lambert_status status = lambert_heat_surfaces(task->heat, by, &t.surfaces, &t.count, error);
    if (status == LAMBERT_OK)
        status = lambert_heat_errors(task->heat, by, &listener, &t.error_percents, error);
    if (status == LAMBERT_OK)
        status = table_write(task, path, print_surfaces, &t, error);
    lambert_free(t.surfaces);
    lambert_free(t.error_percents);
    return status;
}

/* A name without an extension, such as /dev/stdout, takes CSV. */
static lambert_status check_name(const char *path, lambert_error *error) {
    if (!*path_extension(path) || path_has_extension(path, ".csv") ||
        path_has_extension(path, ".vtk"))
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT, "%s: heat is written as .csv or .vtk", path);
}

static lambert_status write_output(command_task *task, const char *path, lambert_error *error) {
    if (is_secondary_rank())
        return LAMBERT_OK;
    if (!path || !path_has_extension(path, ".vtk"))
        return write_table(task, path, error);
    double start = now_s();
    TRY(lambert_heat_save_vtk(task->heat, path, error));
    task->write_seconds += now_s() - start;
    return LAMBERT_OK;
}

static lambert_status find_heat(command_task *task, lambert_error *error) {
    const arguments *args = task->args;
    for (size_t i = 0; flag_value_at(args, &output_flag, i); i++)
        TRY(check_name(flag_value_at(args, &output_flag, i), error));
    TRY(task_solve_heat(task, false, error));
    for (size_t i = 0; flag_value_at(args, &output_flag, i); i++)
        TRY(write_output(task, flag_value_at(args, &output_flag, i), error));
    return flag_value(args, &output_flag) ? LAMBERT_OK : write_output(task, NULL, error);
}

static exit_status run(const arguments *args) {
    return task_run_unlit(args, find_heat);
}

const command heat_command = {
    .name = "heat",
    .operands = {"SCENE"},
    .summary = "Print the temperatures and radiant heat flows of a scene's surfaces, as CSV.",
    .flags = (const flag *const[]){&surface_kind_flag, &output_flag, &quality_flag, &device_flag,
                                   &set_flag, &cache_flag, &stats_flag, &quiet_flag, NULL},
    .uses_all_ranks = true,
    .run = run,
};
