/* The promised error at default quality, where links alone would miss it, and the check behind it.
 */
#include "sim/receivers/verification.h"
#include "solution/solution.h"
#include "tests/engine/fixture.h"
#include "tests/reference/reference.h"

#include <stdio.h>
#include <string.h>

static void case_holds(void **state) {
    fixture *f = *state;
    lambert_error error;
    test_case expected;
    assert_ok(case_load(f->subject, &expected, &error));
    load_file(f, expected.scene_path, NULL);
    solve(f, LAMBERT_FOCUS_SENSORS);
    const lambert_reading *readings = read_sensors(f);
    bool keeps_limits = keeps_lux_limits(&expected, readings);
    case_release(&expected);
    assert_true(keeps_limits);
    for (size_t i = 0; i < lambert_scene_sensor_count(f->scene); i++)
        assert_true(readings[i].error_percent > 0 && readings[i].error_percent < 3);
}

/* ---- A building ---- */

enum { ROOMS = 30 };

/* Rooms in a row, each with an uplight at one end and a sensor at the other. Every second lamp is a
 * thousand times as bright. */
static void load_rooms(fixture *f, int count) {
    char points[32 * ROOMS] = "", rooms[256 * ROOMS] = "";
    for (int i = 0; i < count; i++) {
        snprintf(points + strlen(points), sizeof points - strlen(points), "%d 5 0.8 0 0 1\n",
                 4 * i + 1);
        snprintf(rooms + strlen(rooms), sizeof rooms - strlen(rooms),
                 "[room r%d]\nmin = %d 0 0\nmax = %d.8 6 2.7\n[light l%d]\nposition = %d 1 2.1\n"
                 "direction = 0 0 1\ncone_angle = 140\nflux = %d\n",
                 i, 4 * i, 4 * i + 3, i, 4 * i + 2, i % 2 ? 100000 : 100);
    }
    load(f, points, "%s", rooms);
}

static void every_room_of_a_building_is_as_right_as_one(void **state) {
    fixture *f = *state;
    lambert_error error;
    reference_reading one;
    load_rooms(f, 1);
    assert_ok(reference_measure_with_photons(f->scene, 1 << 16, 1 << 20, &one, &error));
    assert_true(one.standard_error_lux < 0.003 * one.lux);

    load_rooms(f, ROOMS);
    solve(f, LAMBERT_FOCUS_SENSORS);
    assert_in_range(f->solution->simulation.transport.space_count, ROOMS + 1, 2 * ROOMS);
    const lambert_reading *readings = read_sensors(f);
    double sum = 0;
    for (size_t i = 0; i < ROOMS; i++) {
        double expected = one.lux * (i % 2 ? 1000 : 1);
        assert_close(readings[i].lux, expected, 3);
        sum += fabs(readings[i].lux / expected - 1);
    }
    assert_true(sum / ROOMS < 0.01);
}

/* ---- Rare errors ----
 * The expected values are those of lambert-reference, with a standard error under 0.4 %. */

/* All stand in a shelf within a millimetre, so they differ by their noise alone. One normal error
 * in 60,000 is past 2.2 times its bound. */
static void the_worst_of_many_sensors_is_within_its_error(void **state) {
    enum { COUNT = 40 * 40 };
    static lambert_reading readings[COUNT];
    fixture *f = *state;
    lambert_error error;
    load(f, NULL,
         "[room r]\nmin = 0 0 0\nmax = 6 6 3\n[light l]\nposition = 1 1 2.8\nflux = 3000\n"
         "[box a]\nmin = 2 2 0.8\nmax = 4 4 0.84\n[box b]\nmin = 2 2 1.1\nmax = 4 4 1.14\n"
         "[sensors g]\ncorner = 2.5 2.5 1\nedge1 = 1e-3 0 0\nedge2 = 0 1e-3 0\n"
         "spacing = 25e-6\n[solver]\nquality = draft\n");
    assert_int_equal(lambert_scene_sensor_count(f->scene), COUNT);
    solve(f, LAMBERT_FOCUS_SENSORS);
    assert_ok(lambert_measure(f->solution, readings, &error));
    for (size_t i = 0; i < COUNT; i++)
        assert_close(readings[i].lux, 4.119, lesser(2.2 * readings[i].error_percent, 10));
}

/* The hole is 5 mm wide, and no point of the first patches sees the sun through it. */
static void a_sunbeam_through_a_pinhole_is_found(void **state) {
    fixture *f = *state;
    load(f, "3 3 1 0 0 1\n",
         "[room r]\nmin = 0 0 0\nmax = 4 4 3\n[sun]\ndirection = 0.2 0.1 1\n"
         "[opening hole]\nmin = 1.37 2.11 2.9\nmax = 1.375 2.115 3.1\n[solver]\nquality = draft\n");
    solve(f, LAMBERT_FOCUS_SENSORS);
    const lambert_reading *reading = read_sensors(f);
    assert_close(reading->lux, 0.01447, lesser(reading->error_percent, 60));
}

/* Black bars, with gaps of a tenth, stand across a floor's cells and part its sunlit half from its
 * shaded one. The patches may not be refined, and reading those cells is 4 % too bright. */
static void light_does_not_leak_under_a_screen(void **state) {
    enum { BARS = 50 };
    fixture *f = *state;
    char bars[128 * BARS] = "";
    for (int i = 0; i < BARS; i++)
        snprintf(bars + strlen(bars), sizeof bars - strlen(bars),
                 "[quad b%d]\ncorner = %g 0.07 0\nedge1 = 0.036 0 0\nedge2 = 0 0 1.5\n"
                 "material = black\n",
                 i, 0.002 + 0.04 * i);
    load(
        f, "1 0.3 1.4 0 0 -1\n0.6 0.5 1.4 0 0 -1\n",
        "%s[quad floor]\ncorner = 0 -1 0\nedge1 = 2 0 0\nedge2 = 0 2 0\n"
        "[quad roof]\ncorner = 0 0.07 1.5\nedge1 = 0 1 0\nedge2 = 2 0 0\nmaterial = black\n"
        "[material black]\nreflectance = 0\n[sun]\ndirection = 0 0 1\n[solver]\npatch_size = 0.1\n",
        bars);
    solve(f, LAMBERT_FOCUS_SENSORS);
    const lambert_reading *readings = read_sensors(f);
    assert_close(readings[0].lux, 846.9, 2);
    assert_close(readings[1].lux, 656.4, 2);
}

/* ---- Limited bounces ---- */

static void limited_bounces_pass_louvres(void **state) {
    fixture *f = *state;
    lambert_error error;
    reference_reading traced[MAX_SENSORS];
    load_file(f, SOURCE_DIR "/tests/engine/gaps/louvre/scene.ini", SETTINGS("solver.bounces=2"));
    assert_ok(reference_measure_with_photons(f->scene, 1 << 14, 1 << 21, traced, &error));
    solve(f, LAMBERT_FOCUS_SENSORS);
    const lambert_reading *readings = read_sensors(f);
    for (size_t i = 0; i < lambert_scene_sensor_count(f->scene); i++)
        assert_close(readings[i].lux, traced[i].lux, 3);
}

/* ---- The check ---- */

/* All the light at this sensor is reflected, so it is off by as much as the patches are. */
static void the_check_measures_a_planted_error(void **state) {
    fixture *f = *state;
    lambert_error error;
    load_rooms(f, 1);
    solve(f, LAMBERT_FOCUS_SENSORS);
    job j = solution_job(f->solution, &error);
    world w = simulation_world(&f->solution->simulation);
    assert_true(w.radiosity->verdict.excess <= 1 && sensor_bias(&w, 0) < 0.007);

    double right_lux = read_sensors(f)->lux;
    const device_buffer *lux = w.radiosity->illuminance;
    device_buffer *copy;
    assert_ok(BUFFER_CREATE(&w.radiosity->pool, &copy, float4, lux->count, NULL, &error));
    assert_ok(buffer_copy(copy, lux, lux->count, &error));
    assert_ok(add_light(&j, w.transport, copy, NULL, 0.1, lux));
    assert_ok(STAGE(&j, "verify", verify(&j, &w)));
    assert_true(w.radiosity->verdict.excess > 1);
    assert_close(read_sensors(f)->lux, 1.1 * right_lux, 1);
    assert_near(sensor_bias(&w, 0), 1 - 1 / 1.1, 0.015);
    assert_true(f->readings->error_percent > 9);
}

static void note_warning(void *user, const char *message) {
    *(bool *)user |= strstr(message, "promised error") != NULL;
}

static void patches_too_coarse_for_the_promise_get_a_warning(void **state) {
    fixture *f = *state;
    lambert_error error;
    bool has_warned = false;
    load_file(f, SOURCE_DIR "/tests/cases/door-ajar/scene.ini",
              SETTINGS("solver.patch_size=4", "solver.quality=final"));
    lambert_solve_options options = lambert_solve_defaults();
    options.focus = LAMBERT_FOCUS_SENSORS;
    options.listener = (lambert_listener){.warning = note_warning, .user = &has_warned};
    assert_ok(lambert_solve(f->device, f->scene, &options, &f->solution, &error));
    read_sensors(f);
    assert_true(has_warned);
}

#define CASE(name) TEST_WITH(name, case_holds, name)
#define TEST(test) TEST_WITH(#test, test, NULL)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("glass-red"),
        CASE("door-ajar"),
        CASE("dim-store-mean"),
        CASE("downlight-can"),
        TEST(every_room_of_a_building_is_as_right_as_one),
        TEST(the_worst_of_many_sensors_is_within_its_error),
        TEST(a_sunbeam_through_a_pinhole_is_found),
        TEST(light_does_not_leak_under_a_screen),
        TEST(limited_bounces_pass_louvres),
        TEST(the_check_measures_a_planted_error),
        TEST(patches_too_coarse_for_the_promise_get_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
