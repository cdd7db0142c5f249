/* lambert annual: a year of daylight at a scene's sensors, as CSV. */
#include "app/tables.h"
#include "base/paths.h"

enum { BY_POINT, BY_GRID };

static const flag by_flag = {
    .name = "--by",
    .choices = (const char *const[]){"point", "grid", NULL},
    .help = "What a row stands for: a sensor (the default), or a [sensors] section.",
};
static const flag output_flag = {
    .name = "--output",
    .value = "FILE",
    .help = "Write the CSV here, not to standard output. May repeat.",
    .is_output = true,
};
static const flag hours_flag = {
    .name = "--hours",
    .value = "FILE.npy",
    .help = "Also write the lux of every sensor in every step of the weather, for NumPy. A step's "
            "error is the column hour_error_percent.",
    .is_output = true,
};
static const flag report_flag = {
    .name = "--report",
    .value = "FILE.html",
    .help = "Also write a printable page with each space's metrics, their plans and LEED's points.",
    .is_output = true,
};

#define METRIC_COLUMNS                                                                             \
    "mean_lux,da_percent,cda_percent,udi_low_percent,udi_percent,udi_high_percent,"                \
    "sun_hours,kwh_m2"

static void print_metrics(FILE *stream, const lambert_year_metrics *m) {
    fprintf(stream, ",%.7g,%.2f,%.2f,%.2f,%.2f,%.2f,%.6g,%.6g", m->mean_lux, m->da_percent,
            m->cda_percent, m->udi_low_percent, m->udi_percent, m->udi_high_percent, m->sun_hours,
            m->kwh_m2);
}

static lambert_status print_points(FILE *stream, const void *subject, lambert_error *error) {
    (void)error;
    const command_task *task = subject;
    const lambert_year_reading *readings = lambert_year_readings(task->year);
    fputs("sensor,x,y,z," METRIC_COLUMNS
          ",median_lux,equinox_sun_hours,buried,hour_error_percent,error_points,error_percent\n",
          stream);
    for (size_t i = 0; i < lambert_scene_sensor_count(task->scene) && !ferror(stream); i++) {
        const lambert_year_metrics *m = &readings[i].metrics;
        csv_print_name(stream, readings[i].sensor);
        csv_print_position(stream, readings[i].position);
        print_metrics(stream, m);
        fprintf(stream, ",%.6g,%.2f,%d,%.2g,%.2f", m->median_lux, m->equinox_sun_hours,
                readings[i].buried, m->hour_error_percent, m->error_points);
        csv_end_with_error(stream, m->error_percent);
    }
    return LAMBERT_OK;
}

static lambert_status print_grids(FILE *stream, const void *subject, lambert_error *error) {
    (void)error;
    static const char *const levels[] = {"none", "minimum", "medium", "high"};
    const command_task *task = subject;
    lambert_grid grid;
    fputs("sensor,points,sda_percent,ase_percent,en17037_level," METRIC_COLUMNS
          ",sda_error_points,level_is_certain,error_percent\n",
          stream);
    for (size_t i = 0; lambert_scene_grid(task->scene, i, &grid); i++) {
        lambert_year_summary sum = lambert_year_summarize(task->year, i);
        csv_print_name(stream, grid.name);
        if (sum.points == 0) {
            fputs(",0,,,,,,,,,,,,,,\n", stream);
            continue;
        }
        fprintf(stream, ",%zu,%.2f,%.2f,%s", sum.points, sum.sda_percent, sum.ase_percent,
                levels[sum.en17037_level]);
        print_metrics(stream, &sum.mean);
        fprintf(stream, ",%.2f,%d", sum.sda_error_points, sum.is_level_certain);
        csv_end_with_error(stream, sum.mean.error_percent);
    }
    return LAMBERT_OK;
}

static lambert_status write_tables(command_task *task, lambert_error *error) {
    const arguments *args = task->args;
    table_printer *print = flag_choice(args, &by_flag) == BY_GRID ? print_grids : print_points;
    for (size_t i = 0; flag_value_at(args, &output_flag, i); i++)
        TRY(table_write(task, flag_value_at(args, &output_flag, i), print, task, error));
    return flag_value(args, &output_flag) ? LAMBERT_OK
                                          : table_write(task, NULL, print, task, error);
}

static lambert_status annual(command_task *task, lambert_error *error) {
    const arguments *args = task->args;
    const char *report = flag_value(args, &report_flag);
    lambert_year_options options = lambert_year_defaults();
    options.hours_path = flag_value(args, &hours_flag);
    options.cache_folder = flag_value(args, &cache_flag);
    options.listener = console_listener(&task->terminal);
    if (options.hours_path && !path_has_extension(options.hours_path, ".npy"))
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: the name of --hours must end in .npy",
                    options.hours_path);
    for (size_t i = 0; flag_value_at(args, &output_flag, i); i++)
        TRY(check_table_name(flag_value_at(args, &output_flag, i), error));
    TRY(check_report_name(report, error));
    TRY(task_open_device(task, error));
    TRY(lambert_solve_year(task->device, task->scene, &options, &task->year, error));
    task->stats = (run_stats){.device = *lambert_device_describe(task->device),
                              .solver = lambert_year_stats(task->year)};
    if (is_secondary_rank())
        return LAMBERT_OK;
    if (report) /* first, since a reader of standard output may close it early */
        TRY(lambert_write_year_report(task->year, report, error));
    return write_tables(task, error);
}

static exit_status run(const arguments *args) {
    return task_run_unlit(args, annual);
}

const command annual_command = {
    .name = "annual",
    .operands = {"SCENE"},
    .summary = "Print a year of daylight at a scene's sensors, from its weather, as CSV.",
    .flags =
        (const flag *const[]){&by_flag, &output_flag, &report_flag, &hours_flag, &quality_flag,
                              &device_flag, &set_flag, &cache_flag, &stats_flag, &quiet_flag, NULL},
    .uses_all_ranks = true,
    .run = run,
};
