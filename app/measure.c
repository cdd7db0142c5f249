/* lambert measure: the illuminance at a scene's sensors or on its surfaces, as CSV. */
#include <math.h>
#include <stdlib.h>

#include "app/tables.h"
#include "base/clock.h"
#include "base/paths.h"

/* BY_SURFACE and the choices after it are in the order of lambert_grouping. */
typedef enum row_kind { BY_POINT, BY_GRID, BY_LIGHT, BY_SURFACE } row_kind;

static const flag by_flag = {
    .name = "--by",
    .choices = (const char *const[]){"point", "grid", "light", "material", "object", "face", NULL},
    .help = "What a row stands for: a sensor (the default), a [sensors] section, one light's "
            "share of a sensor, or a material, an object or a face.",
};
static const flag output_flag = {
    .name = "--output",
    .value = "FILE",
    .help = "Write the CSV here, not to standard output. With --by light, a name in .npy takes the "
            "matrix of sensors by lights. May repeat.",
    .is_output = true,
};
static const flag report_flag = {
    .name = "--report",
    .value = "FILE.html",
    .help =
        "Also write a printable page with a picture, a plan, the grids and the luminaires. With "
        "--frames, a run of # takes the frame's number.",
    .is_output = true,
};

typedef struct measurement {
    command_task *task;
    row_kind by;
    lambert_grouping grouping;
    frame_range frames;
    lambert_reading *readings; /* of one frame */
    const char *report;        /* the report's path, or NULL */
    size_t camera;
    bool has_daylight_factor, has_names, warned_of_buried;
    float *matrix; /* by frame, sensor and light; NULL unless an output is .npy */
    size_t light_count;
    bool wants_matrix, wants_text;

    /* The frame that is being printed. */
    table rows;
    size_t frame;
    double sky_lux;
    lambert_shares *shares;    /* NULL unless the rows are lights */
    lambert_surface *surfaces; /* NULL unless the rows are surfaces */
    lambert_surface_detail *details;
    size_t surface_count;
} measurement;

/* ---- Rows ---- */

static void print_header(FILE *stream, const measurement *m) {
    static const char *const columns[] = {
        [BY_POINT] = "sensor,x,y,z,nx,ny,nz,lux,buried",
        [BY_GRID] = "sensor,points,mean_lux,min_lux,max_lux,uniformity",
        [BY_LIGHT] = "sensor,x,y,z,light,lux",
        [BY_SURFACE] = "surface,area_m2,mean_lux",
    };
    fprintf(stream, "%s%s%s%s,error_percent\n", m->frames.numbered ? "frame," : "", columns[m->by],
            m->has_daylight_factor ? ",daylight_factor_percent" : "",
            m->by == BY_SURFACE ? ",back_mean_lux"
            : m->has_names      ? ",name"
                                : "");
}

static void begin_row(FILE *stream, const measurement *m, const char *name) {
    if (m->frames.numbered)
        fprintf(stream, "%ld,", frame_number(&m->frames, m->frame));
    csv_print_name(stream, name);
}

/* Prints the daylight factor, if that is a column: empty for a negative `lux`. */
static void print_daylight_factor(FILE *stream, const measurement *m, double lux) {
    if (m->has_daylight_factor)
        putc(',', stream);
    if (m->has_daylight_factor && m->sky_lux > 0 && lux >= 0)
        fprintf(stream, "%.7g", 100 * lux / m->sky_lux);
}

static void print_points(FILE *stream, const measurement *m) {
    for (size_t i = 0; i < lambert_scene_sensor_count(m->task->scene) && !ferror(stream); i++) {
        const lambert_reading *reading = &m->readings[i];
        begin_row(stream, m, reading->sensor);
        csv_print_position(stream, reading->position);
        for (int axis = 0; axis < 3; axis++)
            fprintf(stream, ",%.6g", reading->normal[axis] + 0.0);
        fprintf(stream, ",%.7g,%d", reading->lux, reading->buried);
        print_daylight_factor(stream, m, reading->lux);
        const char *name = lambert_scene_sensor_name(m->task->scene, i);
        if (m->has_names)
            putc(',', stream);
        csv_print_name(stream, name ? name : "");
        csv_end_with_error(stream, reading->error_percent);
    }
}

static void print_shares(FILE *stream, const measurement *m) {
    const lambert_share *share = m->shares->shares;
    for (size_t i = 0; i < lambert_scene_sensor_count(m->task->scene) && !ferror(stream); i++) {
        for (size_t light = 0; light < m->shares->light_count; light++, share++) {
            begin_row(stream, m, m->readings[i].sensor);
            csv_print_position(stream, m->readings[i].position);
            putc(',', stream);
            csv_print_name(stream, m->shares->names[light]);
            fprintf(stream, ",%.7g", share->lux);
            csv_end_with_error(stream, share->error_percent);
        }
    }
}

static void print_grids(FILE *stream, const measurement *m) {
    lambert_grid grid;
    for (size_t i = 0; lambert_scene_grid(m->task->scene, i, &grid); i++) {
        lambert_summary sum = lambert_summarize(m->task->scene, i, m->readings);
        begin_row(stream, m, grid.name);
        if (sum.points > 0)
            fprintf(stream, ",%zu,%.7g,%.7g,%.7g,%.6g", sum.points, sum.mean_lux, sum.min_lux,
                    sum.max_lux, sum.uniformity);
        else
            fputs(",0,,,,", stream);
        print_daylight_factor(stream, m, sum.points > 0 ? sum.mean_lux : -1);
        double error_percent = lambert_grid_error_percent(m->task->scene, i, m->readings);
        csv_end_with_error(stream, sum.points > 0 ? error_percent : NAN);
    }
}

static void print_surfaces(FILE *stream, const measurement *m) {
    const lambert_surface *surfaces = m->surfaces;
    for (size_t i = 0; i < m->surface_count && !ferror(stream); i++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", surfaces[i].face);
        begin_row(stream, m, surfaces[i].name ? surfaces[i].name : number);
        fprintf(stream, ",%.7g,%.7g", surfaces[i].area_m2, surfaces[i].mean_lux);
        print_daylight_factor(stream, m, surfaces[i].mean_lux);
        fprintf(stream, ",%.7g", m->details[i].back_mean_lux);
        csv_end_with_error(stream, m->details[i].error_percent);
    }
}

static lambert_status print_frame(FILE *stream, const void *subject, lambert_error *error) {
    (void)error;
    const measurement *m = subject;
    if (m->frame == 0)
        print_header(stream, m);
    if (m->by == BY_POINT)
        print_points(stream, m);
    else if (m->by == BY_GRID)
        print_grids(stream, m);
    else if (m->by == BY_LIGHT)
        print_shares(stream, m);
    else
        print_surfaces(stream, m);
    return LAMBERT_OK;
}

/* ---- Reports ---- */

static lambert_status check_reports(measurement *m, lambert_error *error) {
    const command_task *task = m->task;
    const char *camera = flag_value(task->args, &camera_flag);
    m->report = flag_value(task->args, &report_flag);
    if (camera && !m->report)
        return FAIL(error, LAMBERT_BAD_INPUT, "--camera is for the picture of a --report");
    TRY(check_report_name(m->report, error));
    for (size_t frame = 0; m->report && frame < m->frames.count; frame++) {
        char path[PATH_MAX];
        TRY(frame_path(&m->frames, frame, m->report, path, error));
        TRY(check_generated_name(task->args, &report_flag, task->scene, path, error));
    }
    return lambert_scene_find_camera(task->scene, camera, &m->camera, error);
}

static lambert_status write_report(const measurement *m, lambert_error *error) {
    lambert_solution *solution = m->task->solution;
    char path[PATH_MAX];
    TRY(frame_path(&m->frames, m->frame, m->report, path, error));
    if (m->by == BY_SURFACE && lambert_scene_sensor_count(m->task->scene) > 0)
        TRY(lambert_measure(solution, m->readings, error));
    lambert_report_options options = lambert_report_defaults();
    options.readings = m->readings;
    options.surfaces = m->surfaces;
    options.surface_details = m->details;
    options.surface_count = m->surface_count;
    options.camera = m->camera;
    return lambert_write_report(solution, &options, path, error);
}

/* ---- Frames ---- */

static void warn_of_buried(measurement *m) {
    size_t total = lambert_scene_sensor_count(m->task->scene), buried = 0;
    for (size_t i = 0; i < total; i++)
        buried += m->readings[i].buried;
    char message[160];
    snprintf(message, sizeof message,
             "inside solids, and so left out: %zu of %zu sensors; --by point shows which", buried,
             total);
    if (buried > 0 && !m->warned_of_buried)
        console_warn(&m->task->terminal, message);
    m->warned_of_buried |= buried > 0;
}

/* Whether the scene has weather, but neither daylight nor lamps. Loading warns of that. */
static bool is_unlit_night(const lambert_scene *scene) {
    double target[3], sun[3] = {0}, sky[3] = {0};
    lambert_scene_value(scene, "sun.illuminance", sun);
    lambert_scene_value(scene, "sky.illuminance", sky);
    return lambert_scene_value(scene, "weather.target", target) && sun[0] + sky[0] == 0 &&
           !lambert_scene_light(scene, 0, &(lambert_light){0});
}

/* Catches what no finding does, such as lamps in a plenum or sensors outside the room. */
static void warn_of_darkness(const measurement *m) {
    if (is_unlit_night(m->task->scene))
        return;
    for (size_t i = 0; i < lambert_scene_sensor_count(m->task->scene); i++)
        if (m->readings[i].lux > 0)
            return;
    console_warn(&m->task->terminal,
                 "no light reaches any sensor; look for a surface between "
                 "the sensors and the light, such as a ceiling below the lamps");
}

static lambert_status add_to_matrix(measurement *m, lambert_error *error) {
    m->light_count = m->shares->light_count;
    size_t count = lambert_scene_sensor_count(m->task->scene) * m->light_count;
    if (!m->matrix && !(m->matrix = calloc(m->frames.count, (count + 1) * sizeof *m->matrix)))
        return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        m->matrix[m->frame * count + i] = (float)m->shares->shares[i].lux;
    return LAMBERT_OK;
}

static lambert_status write_frame(measurement *m, lambert_error *error) {
    command_task *task = m->task;
    m->sky_lux = lambert_solution_sky_lux(task->solution);
    console_erase_bar(&task->terminal);
    if (m->by == BY_GRID)
        warn_of_buried(m);
    if (m->by != BY_SURFACE && m->frames.count == 1)
        warn_of_darkness(m);
    double start = now_s();
    if (m->wants_text)
        TRY(table_print(&m->rows, print_frame, m, error));
    if (m->wants_matrix)
        TRY(add_to_matrix(m, error));
    task->write_seconds += now_s() - start;
    return m->report ? write_report(m, error) : LAMBERT_OK;
}

static lambert_status read_frame(measurement *m, lambert_error *error) {
    lambert_solution *solution = m->task->solution;
    TRY(frame_seek(&m->frames, m->frame, solution, error));
    TRY(m->by == BY_SURFACE ? lambert_measure_surface_details(solution, m->grouping, &m->surfaces,
                                                              &m->details, &m->surface_count, error)
        : m->by == BY_LIGHT ? lambert_measure_by_light(solution, m->readings, &m->shares, error)
                            : lambert_measure(solution, m->readings, error));
    lambert_status status = write_frame(m, error);
    lambert_free(m->shares);
    lambert_free(m->surfaces);
    lambert_free(m->details);
    return status;
}

/* The table has a daylight factor if the sky shines in some frame, and nothing else ever does. */
static lambert_status detect_daylight_factor(measurement *m, lambert_error *error) {
    double lux = 0;
    for (size_t frame = 0; frame < m->frames.count && lux >= 0; frame++) {
        TRY(frame_seek(&m->frames, frame, m->task->solution, error));
        lux = lambert_solution_sky_lux(m->task->solution);
        m->has_daylight_factor = lux > 0 || (lux == 0 && m->has_daylight_factor);
    }
    return LAMBERT_OK;
}

/* The sky's models are "overcast", "uniform", and then the CIE's types from 1, the overcast one.
 * An image has no model. */
static void warn_of_other_sky(const measurement *m) {
    enum { OVERCAST, CIE_1 = 2 };
    double model[3];
    if (m->has_daylight_factor && !(lambert_scene_value(m->task->scene, "sky.model", model) &&
                                    (model[0] == OVERCAST || model[0] == CIE_1)))
        console_warn(&m->task->terminal,
                     "the daylight factor is defined for the overcast sky, so under this sky the "
                     "column is only a ratio; set sky.model=overcast");
}

static bool names_matrix(const measurement *m, const char *path) {
    return m->by == BY_LIGHT && path_has_extension(path, ".npy");
}

static lambert_status write_output(const measurement *m, const char *path, lambert_error *error) {
    size_t rows = m->frames.count * lambert_scene_sensor_count(m->task->scene);
    return names_matrix(m, path)
               ? lambert_write_matrix(path, m->matrix, rows, m->light_count, error)
               : lambert_write_file(path, m->rows.text, m->rows.size, error);
}

static lambert_status read_frames(measurement *m, lambert_error *error) {
    command_task *task = m->task;
    const arguments *args = task->args;
    TRY(table_open(&m->rows, flag_value(args, &output_flag) != NULL, error));
    TRY(task_solve(task, m->by == BY_SURFACE ? LAMBERT_FOCUS_SURFACES : LAMBERT_FOCUS_SENSORS,
                   error));
    if (m->by != BY_LIGHT)
        TRY(detect_daylight_factor(m, error));
    warn_of_other_sky(m);
    for (; m->frame < m->frames.count; m->frame++)
        TRY(read_frame(m, error));

    double start = now_s();
    for (size_t i = 0; flag_value_at(args, &output_flag, i) && !is_secondary_rank(); i++)
        TRY(write_output(m, flag_value_at(args, &output_flag, i), error));
    task->write_seconds += now_s() - start;
    return LAMBERT_OK;
}

static lambert_status check_outputs(measurement *m, lambert_error *error) {
    const char *path;
    m->wants_text = !flag_value(m->task->args, &output_flag);
    for (size_t i = 0; (path = flag_value_at(m->task->args, &output_flag, i)); i++) {
        bool is_matrix = names_matrix(m, path);
        m->wants_matrix |= is_matrix;
        m->wants_text |= !is_matrix;
        if (!is_matrix)
            TRY(check_table_name(path, error));
    }
    return LAMBERT_OK;
}

static lambert_status measure(command_task *task, lambert_error *error) {
    size_t choice = flag_choice(task->args, &by_flag);
    measurement m = {.task = task, .by = choice < BY_SURFACE ? (row_kind)choice : BY_SURFACE};
    m.grouping = (lambert_grouping)(choice - m.by);
    TRY(frames_parse(task->args, &m.frames, error));
    TRY(check_reports(&m, error));
    TRY(check_outputs(&m, error));
    size_t sensors = lambert_scene_sensor_count(task->scene);
    if (m.by != BY_SURFACE && sensors == 0)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "%s: there are no sensors to read; add a [sensors] section with a grid or a "
                    "file of points, or measure --by material, object or face",
                    task->args->operands[0]);
    for (size_t i = 0; i < sensors && m.by == BY_POINT; i++)
        m.has_names |= lambert_scene_sensor_name(task->scene, i) != NULL;
    m.readings = calloc(sensors + 1, sizeof *m.readings);
    if (!m.readings)
        return OUT_OF_MEMORY(error);
    lambert_status status = read_frames(&m, error);
    table_close(&m.rows);
    free(m.matrix);
    free(m.readings);
    return status;
}

static exit_status run(const arguments *args) {
    return task_run(args, measure);
}

const command measure_command = {
    .name = "measure",
    .operands = {"SCENE"},
    .summary = "Print the lux at a scene's sensors or on its surfaces, as CSV.",
    .flags = (const flag *const[]){&by_flag, &output_flag, &report_flag, &camera_flag, &frames_flag,
                                   &quality_flag, &device_flag, &set_flag, &cache_flag, &stats_flag,
                                   &quiet_flag, NULL},
    .uses_all_ranks = true,
    .run = run,
};
