/* lambert measure: the illuminance at a scene's sensors or on its surfaces, as CSV. */
#include <stdlib.h>

#include "app/csv.h"
#include "app/frames.h"
#include "app/outputs.h"
#include "app/tables.h"
#include "base/clock.h"
#include "base/paths.h"

/* Surfaces follow in the order of lambert_grouping. */
typedef enum row_kind { BY_POINT, BY_GRID, BY_SURFACE } row_kind;

static const flag by_flag = {
    .name = "--by",
    .choices = (const char *const[]){"point", "grid", "material", "object", "face", NULL},
    .help = "What a row stands for: a sensor (the default), a [sensors] section, or the front "
            "sides of a material, an object or a face.",
};
static const flag output_flag = {
    .name = "--output",
    .value = "FILE",
    .help = "Write the CSV here, not to standard output. May repeat.",
    .names_output = true,
};
static const flag report_flag = {
    .name = "--report",
    .value = "FILE.html",
    .help =
        "Also write a printable page with a picture, a plan, the grids and the luminaires. With "
        "--frames, a run of # takes the frame's number.",
    .names_output = true,
};

typedef struct survey {
    job *task;
    row_kind by;
    lambert_grouping grouping;
    frame_range frames;
    lambert_reading *readings; /* of one frame */
    const char *report;        /* or NULL */
    size_t camera;
    bool has_daylight_factor, told_of_buried;

    /* What is being printed */
    table rows;
    size_t frame;
    double sky_lux;
    lambert_surface *surfaces; /* NULL unless they are the rows */
    size_t surface_count;
} survey;

/* ---- Rows ---- */

static void print_header(FILE *stream, const survey *s) {
    static const char *const columns[] = {
        [BY_POINT] = "sensor,x,y,z,nx,ny,nz,lux,buried",
        [BY_GRID] = "sensor,points,mean_lux,min_lux,max_lux,uniformity",
        [BY_SURFACE] = "surface,area_m2,mean_lux",
    };
    fprintf(stream, "%s%s%s\n", s->frames.numbered ? "frame," : "", columns[s->by],
            s->has_daylight_factor ? ",daylight_factor_percent" : "");
}

static void begin_row(FILE *stream, const survey *s, const char *name) {
    if (s->frames.numbered)
        fprintf(stream, "%ld,", frame_number(&s->frames, s->frame));
    csv_print_name(stream, name);
}

/* `lux` is negative if the row has none. */
static void end_row(FILE *stream, const survey *s, double lux) {
    if (s->has_daylight_factor)
        putc(',', stream);
    if (s->has_daylight_factor && s->sky_lux > 0 && lux >= 0)
        fprintf(stream, "%.7g", 100 * lux / s->sky_lux);
    putc('\n', stream);
}

static void print_points(FILE *stream, const survey *s) {
    for (size_t i = 0; i < lambert_scene_sensor_count(s->task->scene) && !ferror(stream); i++) {
        const lambert_reading *reading = &s->readings[i];
        begin_row(stream, s, reading->sensor);
        for (int axis = 0; axis < 3; axis++) /* adding 0 turns -0 into 0 */
            fprintf(stream, ",%.12g", reading->position[axis] + 0.0);
        for (int axis = 0; axis < 3; axis++)
            fprintf(stream, ",%.6g", reading->normal[axis] + 0.0);
        fprintf(stream, ",%.7g,%d", reading->lux, reading->buried);
        end_row(stream, s, reading->lux);
    }
}

static void print_grids(FILE *stream, const survey *s) {
    lambert_grid grid;
    for (size_t i = 0; lambert_scene_grid(s->task->scene, i, &grid); i++) {
        lambert_summary sum = lambert_summarize(s->task->scene, i, s->readings);
        begin_row(stream, s, grid.name);
        if (sum.points > 0)
            fprintf(stream, ",%zu,%.7g,%.7g,%.7g,%.6g", sum.points, sum.mean_lux, sum.min_lux,
                    sum.max_lux, sum.uniformity);
        else
            fputs(",0,,,,", stream);
        end_row(stream, s, sum.points > 0 ? sum.mean_lux : -1);
    }
}

static void print_surfaces(FILE *stream, const survey *s) {
    const lambert_surface *surfaces = s->surfaces;
    for (size_t i = 0; i < s->surface_count && !ferror(stream); i++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", surfaces[i].face);
        begin_row(stream, s, surfaces[i].name ? surfaces[i].name : number);
        fprintf(stream, ",%.7g,%.7g", surfaces[i].area_m2, surfaces[i].mean_lux);
        end_row(stream, s, surfaces[i].mean_lux);
    }
}

static lambert_status print_frame(FILE *stream, const void *subject, lambert_error *error) {
    (void)error;
    const survey *s = subject;
    if (s->frame == 0)
        print_header(stream, s);
    if (s->by == BY_POINT)
        print_points(stream, s);
    else if (s->by == BY_GRID)
        print_grids(stream, s);
    else
        print_surfaces(stream, s);
    return LAMBERT_OK;
}

/* ---- Reports ---- */

static lambert_status plan_reports(survey *s, lambert_error *error) {
    const job *task = s->task;
    const char *camera = flag_value(task->given, &camera_flag);
    s->report = flag_value(task->given, &report_flag);
    if (camera && !s->report)
        return FAIL(error, LAMBERT_BAD_INPUT, "--camera is for the picture of a --report");
    if (s->report && !path_has_extension(s->report, ".html") &&
        !path_has_extension(s->report, ".htm"))
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "%s: a report's name must end in .html; print it from a browser for a PDF",
                    s->report);
    for (size_t frame = 0; s->report && frame < s->frames.count; frame++) {
        char path[PATH_MAX];
        TRY(frame_path(&s->frames, frame, s->report, path, error));
        TRY(check_made_name(task->given, &report_flag, task->scene, path, error));
    }
    return lambert_scene_find_camera(task->scene, camera, &s->camera, error);
}

static lambert_status write_report(const survey *s, lambert_error *error) {
    lambert_solution *solution = s->task->solution;
    char path[PATH_MAX];
    TRY(frame_path(&s->frames, s->frame, s->report, path, error));
    if (s->by == BY_SURFACE && lambert_scene_sensor_count(s->task->scene) > 0)
        TRY(lambert_measure(solution, s->readings, error));
    lambert_report_options options = lambert_report_defaults();
    options.readings = s->readings;
    options.surfaces = s->surfaces;
    options.surface_count = s->surface_count;
    options.camera = s->camera;
    return lambert_write_report(solution, &options, path, error);
}

/* ---- Frames ---- */

static void tell_of_buried(survey *s) {
    size_t total = lambert_scene_sensor_count(s->task->scene), buried = 0;
    for (size_t i = 0; i < total; i++)
        buried += s->readings[i].buried;
    char message[160];
    snprintf(message, sizeof message,
             "inside solids, and so left out: %zu of %zu sensors; --by point shows which", buried,
             total);
    if (buried > 0 && !s->told_of_buried)
        console_warn(&s->task->screen, message);
    s->told_of_buried |= buried > 0;
}

static lambert_status write_frame(survey *s, lambert_error *error) {
    job *task = s->task;
    s->sky_lux = lambert_solution_sky_lux(task->solution);
    console_erase_bar(&task->screen);
    if (s->by == BY_GRID)
        tell_of_buried(s);
    double start = now_s();
    TRY(table_print(&s->rows, print_frame, s, error));
    task->write_seconds += now_s() - start;
    return s->report ? write_report(s, error) : LAMBERT_OK;
}

static lambert_status read_frame(survey *s, lambert_error *error) {
    lambert_solution *solution = s->task->solution;
    TRY(frame_seek(&s->frames, s->frame, solution, error));
    TRY(s->by == BY_SURFACE ? lambert_measure_surfaces(solution, s->grouping, &s->surfaces,
                                                       &s->surface_count, error)
                            : lambert_measure(solution, s->readings, error));
    lambert_status status = write_frame(s, error);
    lambert_free(s->surfaces);
    return status;
}

/* There is a daylight factor if the sky shines in some frame, and nothing else in any. */
static lambert_status look_for_daylight(survey *s, lambert_error *error) {
    double lux = 0;
    for (size_t frame = 0; frame < s->frames.count && lux >= 0; frame++) {
        TRY(frame_seek(&s->frames, frame, s->task->solution, error));
        lux = lambert_solution_sky_lux(s->task->solution);
        s->has_daylight_factor = lux > 0 || (lux == 0 && s->has_daylight_factor);
    }
    return LAMBERT_OK;
}

static lambert_status read_frames(survey *s, lambert_error *error) {
    job *task = s->task;
    const arguments *given = task->given;
    TRY(table_open(&s->rows, flag_value(given, &output_flag) != NULL, error));
    TRY(job_solve(task, s->by == BY_SURFACE ? LAMBERT_FOCUS_SURFACES : LAMBERT_FOCUS_SENSORS,
                  error));
    TRY(look_for_daylight(s, error));
    for (; s->frame < s->frames.count; s->frame++)
        TRY(read_frame(s, error));

    double start = now_s();
    for (size_t i = 0; flag_value_at(given, &output_flag, i) && !is_follower(); i++)
        TRY(lambert_write_file(flag_value_at(given, &output_flag, i), s->rows.text, s->rows.size,
                               error));
    task->write_seconds += now_s() - start;
    return LAMBERT_OK;
}

/* A name without an ending may be a pipe or a device. */
static lambert_status check_table_names(const arguments *given, lambert_error *error) {
    const char *path;
    for (size_t i = 0; (path = flag_value_at(given, &output_flag, i)); i++)
        if (*path_extension(path) && !path_has_extension(path, ".csv") &&
            !path_has_extension(path, ".txt"))
            return FAIL(error, LAMBERT_BAD_INPUT,
                        "%s: a table's name must end in .csv or .txt; --report writes a page",
                        path);
    return LAMBERT_OK;
}

static lambert_status measure(job *task, lambert_error *error) {
    size_t choice = flag_choice(task->given, &by_flag);
    survey s = {.task = task, .by = choice < BY_SURFACE ? (row_kind)choice : BY_SURFACE};
    s.grouping = (lambert_grouping)(choice - s.by);
    TRY(frames_parse(task->given, &s.frames, error));
    TRY(plan_reports(&s, error));
    TRY(check_table_names(task->given, error));
    size_t sensors = lambert_scene_sensor_count(task->scene);
    if (s.by != BY_SURFACE && sensors == 0)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "%s: there are no sensors to read; add a [sensors] section with a grid or a "
                    "file of points, or measure --by material, object or face",
                    task->given->operands[0]);
    s.readings = calloc(sensors + 1, sizeof *s.readings);
    if (!s.readings)
        return OUT_OF_MEMORY(error);
    lambert_status status = read_frames(&s, error);
    table_close(&s.rows);
    free(s.readings);
    return status;
}

static exit_status run(const arguments *given) {
    return job_run(given, measure);
}

const command measure_command = {
    .name = "measure",
    .operands = {"SCENE"},
    .summary = "Print the lux at a scene's sensors or on its surfaces, as CSV.",
    .flags = (const flag *const[]){&by_flag, &output_flag, &report_flag, &camera_flag, &frames_flag,
                                   &quality_flag, &device_flag, &set_flag, &cache_flag, &stats_flag,
                                   &quiet_flag, NULL},
    .is_shared = true,
    .run = run,
};
