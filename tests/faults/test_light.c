/* Lighting without memory on the host or the device, without room on the disk, and cancelled. */
#include <stdlib.h>

#include "sim/device/device.h"
#include "tests/faults/scenes.h"
#include "tests/faults/sweep.h"

extern const device_source sample_program;

enum { SENSORS = 4 };

/* ---- Devices ---- */

/* Its first program is part of a device's start. */
static lambert_status open_and_build(lambert_error *error) {
    lambert_device *device = UNSET;
    lambert_status status = lambert_device_open(getenv("LAMBERT_TEST_DEVICE"), &device, error);
    if (status == LAMBERT_OK)
        status = device_build(device, &sample_program, 0, error);
    lambert_device_destroy(&device);
    return status;
}

static void start_device(trial *t) {
    ATTEMPT(t, open_and_build(&t->error));
}

static void starting_a_device_fails(void **state) {
    sweep(*state, &(task){.act = start_device, .input = "device"}, FAULT_HOST_MEMORY);
    sweep(*state, &(task){.act = start_device, .input = "device"}, FAULT_DEVICE_MEMORY);
}

/* ---- Solutions ---- */

static lambert_status solve_into(trial *t, const char *cache, lambert_solution **solution) {
    lambert_solve_options options = lambert_solve_defaults();
    options.listener = t->listener;
    options.cache_folder = cache;
    return lambert_solve(t->device, t->scene, &options, solution, &t->error);
}

static void load_and_solve(trial *t) {
    load_input(t);
    MUST(t, solve_into(t, NULL, &t->solution));
}

static void take_readings(trial *t, const lambert_reading readings[SENSORS]) {
    for (size_t i = 0; i < SENSORS; i++)
        digest_add(&t->result, &readings[i].lux, sizeof readings[i].lux);
}

static void take_solution(trial *t, lambert_solution *solution) {
    lambert_reading readings[SENSORS];
    MUST(t, lambert_measure(solution, readings, &t->error));
    take_readings(t, readings);
    lambert_solution_destroy(&solution);
}

static void solve(trial *t) {
    lambert_solution *solution = UNSET;
    if (ATTEMPT_TO_MAKE(t, solution, solve_into(t, NULL, &solution)))
        take_solution(t, solution);
}

/* A full disk costs only a warning, and leaves no entry. */
static void solve_into_cache(trial *t) {
    lambert_solution *solution = UNSET;
    remove_all("cache/*");
    if (ATTEMPT_TO_MAKE(t, solution, solve_into(t, "cache", &solution)))
        take_solution(t, solution);
    assert_int_equal(remove_all("cache/*") + t->warnings, 1);
}

static void relight(trial *t) {
    lambert_scene *edited;
    const char *edits[] = {"light.intensity=30", "material panel.reflectance=0.2"};
    MUST(t, lambert_scene_edit(t->scene, edits, COUNT_OF(edits), &edited, &t->error));
    lambert_solution *solution;
    MUST(t, solve_into(t, NULL, &solution));
    if (ATTEMPT_TO_MAKE(t, solution, lambert_relight(&solution, edited, &t->error)))
        take_solution(t, solution);
    lambert_scene_destroy(&edited);
}

static void solving_fails(void **state) {
    task job = {load_input, solve, .input = "room.ini"};
    sweep_device(*state, &job);
    sweep_disk(*state, &(task){load_input, solve_into_cache, "yard.ini", .may_stray = true});
}

static void relighting_fails(void **state) {
    sweep_device(*state, &(task){load_input, relight, .input = "yard.ini"});
}

/* ---- What is made of them ---- */

static void measure(trial *t) {
    lambert_reading readings[SENSORS];
    if (ATTEMPT(t, lambert_measure(t->solution, readings, &t->error)))
        take_readings(t, readings);
}

static void measure_by_light(trial *t) {
    lambert_reading readings[SENSORS];
    lambert_shares *found = UNSET;
    if (ATTEMPT_TO_MAKE(t, found,
                        lambert_measure_by_light(t->solution, readings, &found, &t->error)))
        digest_add(&t->result, found->shares, SENSORS * found->light_count * sizeof *found->shares);
    lambert_free(found);
}

static void measure_surfaces(trial *t) {
    lambert_surface *list = UNSET;
    size_t count;
    if (ATTEMPT_TO_MAKE(
            t, list,
            lambert_measure_surfaces(t->solution, LAMBERT_BY_MATERIAL, &list, &count, &t->error)))
        for (size_t i = 0; i < count; i++)
            digest_add(&t->result, &list[i].mean_lux, sizeof list[i].mean_lux);
    lambert_free(list);
}

static lambert_status render_frame(trial *t, lambert_image **image) {
    *image = NULL;
    TRY(lambert_solution_seek(t->solution, 5, &t->error));
    *image = UNSET;
    return lambert_render(t->solution, NULL, image, &t->error);
}

static void render(trial *t) {
    lambert_image *image;
    if (ATTEMPT_TO_MAKE(t, image, render_frame(t, &image)))
        take_image(t, image);
}

static void bake(trial *t) {
    lambert_bake_options options = lambert_bake_defaults();
    options.output = t->task->outputs[0];
    options.lightmap = t->task->outputs[1];
    options.size = 32;
    ATTEMPT(t, lambert_bake(t->solution, &options, &t->error));
}

static void bake_probes(trial *t) {
    lambert_probe_options options = lambert_probe_defaults();
    options.output = t->task->outputs[0];
    options.spacing = 0.6;
    options.listener = t->listener;
    ATTEMPT(t, lambert_bake_probes(t->device, t->scene, &options, NULL, &t->error));
}

static void report(trial *t) {
    lambert_reading readings[SENSORS];
    MUST(t, lambert_measure(t->solution, readings, &t->error));
    lambert_report_options options = lambert_report_defaults();
    options.readings = readings;
    ATTEMPT(t, lambert_write_report(t->solution, &options, t->task->outputs[0], &t->error));
}

static void measuring_fails(void **state) {
    sweep(*state, &(task){load_and_solve, measure, .input = "yard.ini"}, FAULT_DEVICE_RESOURCES);
    sweep_device(*state, &(task){load_and_solve, measure, .input = "yard.ini"});
    sweep_device(*state, &(task){load_and_solve, measure_by_light, .input = "yard.ini"});
    sweep_device(*state, &(task){load_and_solve, measure_by_light, .input = "lamps.ini"});
    sweep_device(*state, &(task){load_and_solve, measure_surfaces, .input = "yard.ini"});
}

static void rendering_fails(void **state) {
    sweep_device(*state, &(task){load_and_solve, render, .input = "yard.ini"});
    sweep_device(*state, &(task){load_and_solve, render, .input = "glossy.ini"});
}

static void rendering_a_film_fails(void **state) {
    task job = {load_and_solve, render, .input = "film.ini"};
    sweep_device(*state, &job);
    sweep(*state, &job, FAULT_DEVICE_COPY);
}

static void baking_fails(void **state) {
    sweep_device(*state, &(task){load_and_solve, bake, "yard.ini", .outputs = {"out.glb"}});
}

static void baking_a_lightmap_replaces_both_files_or_neither(void **state) {
    task job = {load_and_solve, bake, "yard.ini", .outputs = {"out.glb", "out.exr"}};
    sweep_device(*state, &job);
    sweep_disk(*state, &job);
}

static void baking_probes_fails(void **state) {
    sweep_device(*state, &(task){load_input, bake_probes, "yard.ini", .outputs = {"out.json"}});
}

static void reporting_fails(void **state) {
    task job = {load_and_solve, report, "yard.ini", .outputs = {"out.html"}};
    sweep(*state, &job, FAULT_HOST_MEMORY);
    sweep_disk(*state, &job);
}

/* ---- Years ---- */

static lambert_status solve_year_into(trial *t, const char *hours_path, lambert_year **year) {
    lambert_year_options options = lambert_year_defaults();
    options.listener = t->listener;
    options.hours_path = hours_path;
    return lambert_solve_year(t->device, t->scene, &options, year, &t->error);
}

static void solve_year(trial *t) {
    lambert_year *year = UNSET;
    if (ATTEMPT_TO_MAKE(t, year, solve_year_into(t, t->task->outputs[0], &year)))
        for (size_t i = 0; i < SENSORS; i++)
            digest_add(&t->result, &lambert_year_readings(year)[i].metrics,
                       sizeof(lambert_year_metrics));
    lambert_year_destroy(&year);
}

static void load_and_solve_year(trial *t) {
    load_input(t);
    MUST(t, solve_year_into(t, NULL, &t->year));
}

static void map_year(trial *t) {
    lambert_year_map maps[LAMBERT_YEAR_MAPS];
    if (ATTEMPT(t, lambert_year_maps(t->year, maps, &t->error)))
        for (size_t i = 0; i < LAMBERT_YEAR_MAPS; i++)
            digest_add(&t->result, &maps[i].most, sizeof maps[i].most);
}

static void report_year(trial *t) {
    ATTEMPT(t, lambert_write_year_report(t->year, t->task->outputs[0], &t->error));
}

static void solving_a_year_fails(void **state) {
    task job = {load_input, solve_year, "year.ini", .outputs = {"out.npy"}};
    sweep_device(*state, &job);
    sweep_disk(*state, &job);
}

static void showing_a_year_fails(void **state) {
    task job = {load_and_solve_year, report_year, "year.ini", .outputs = {"out.html"}};
    sweep(*state, &job, FAULT_HOST_MEMORY);
    sweep_disk(*state, &job);
    sweep(*state, &(task){load_and_solve_year, map_year, .input = "year.ini"}, FAULT_HOST_MEMORY);
}

/* ---- Previews ---- */

/* With so much time for a frame, the clock decides nothing. */
static lambert_status come_to_rest(trial *t, lambert_frame **last) {
    lambert_preview_options options = lambert_preview_defaults();
    options.frame_seconds = 1e6;
    options.sensors = true;
    if (!t->preview)
        TRY(lambert_preview_create(t->device, &t->listener, &t->preview, &t->error));
    for (bool idle = false; !idle;) {
        lambert_frame *made;
        TRY(lambert_preview_step(t->preview, t->scene, &options, &made, &idle, &t->error));
        if (made) {
            lambert_frame_destroy(last);
            *last = made;
        }
    }
    return LAMBERT_OK;
}

static void preview(trial *t) {
    lambert_frame *last = NULL;
    if (ATTEMPT(t, come_to_rest(t, &last)))
        digest_add(&t->result, last->pixels, last->width * last->height * sizeof *last->pixels);
    lambert_frame_destroy(&last);
}

static void load_and_preview(trial *t) {
    lambert_frame *last = NULL;
    load_input(t);
    MUST(t, come_to_rest(t, &last));
    lambert_frame_destroy(&last);
}

static void measure_spot(trial *t) {
    lambert_spot spot = {.position = {0.5, 0, 0.5}, .normal = {0, 1, 0}, .seen_from = {1, 1, 1}};
    double lux;
    if (!ATTEMPT(t, lambert_preview_measure(t->preview, &spot, &lux, &t->error)))
        return;
    assert_true(lux > spot.lux);
    digest_add(&t->result, &lux, sizeof lux);
}

static void previewing_fails(void **state) {
    sweep_device(*state, &(task){load_input, preview, .input = "yard.ini"});
    task spot = {load_and_preview, measure_spot, .input = "yard.ini"};
    sweep(*state, &spot, FAULT_HOST_MEMORY);
    sweep(*state, &spot, FAULT_DEVICE_MEMORY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(starting_a_device_fails),
        cmocka_unit_test(solving_fails),
        cmocka_unit_test(relighting_fails),
        cmocka_unit_test(measuring_fails),
        cmocka_unit_test(rendering_fails),
        cmocka_unit_test(rendering_a_film_fails),
        cmocka_unit_test(baking_fails),
        cmocka_unit_test(baking_a_lightmap_replaces_both_files_or_neither),
        cmocka_unit_test(baking_probes_fails),
        cmocka_unit_test(reporting_fails),
        cmocka_unit_test(solving_a_year_fails),
        cmocka_unit_test(showing_a_year_fails),
        cmocka_unit_test(previewing_fails),
        cmocka_unit_test(the_driver_gets_everything_back),
    };
    put_text("room.ini", ROOM);
    put_text("yard.ini", STILL_YARD);
    put_text("glossy.ini", STILL_YARD "[material floor]\nspecular = 0.2\nroughness = 0.2\n"
                                      "[material wall]\ndiffuse_transmittance = 0.2\n");
    put_text("lamps.ini", STILL_YARD SIX_LAMPS);
    put_text("year.ini", STILL_YARD "[weather]\nfile = noon.wea\n");
    put_text("noon.wea", "place Here\nlatitude 48\nlongitude 0\ntime_zone 0\nsite_elevation 0\n"
                         "weather_data_file_units 1\n3 21 11.5 500 100\n3 21 12.5 500 100\n");
    put_text("film.ini", ANIMATED_YARD);
    return cmocka_run_group_tests(tests, open_device, NULL);
}
