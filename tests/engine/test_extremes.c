/* Scenes with next to nothing in them, and one that asks for too much. */
#include <string.h>

#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"

#define DRAFT "[solver]\nquality = draft\n"
#define LAMP "[light]\nposition = 0 0 2\nintensity = 100\n"
#define ROOM "[room]\nmin = -5 -5 0\nmax = 5 5 3\n"

static void write_model(const char *text) {
    lambert_error error;
    assert_ok(lambert_write_file("model.obj", text, strlen(text), &error));
}

static void assert_shows(fixture *f, double direct_cd_m2) {
    assert_close(mean_luminance(f, LAMBERT_SHOW_LIT), direct_cd_m2, EXACT);
    assert_close(mean_luminance(f, LAMBERT_SHOW_DIRECT), direct_cd_m2, EXACT);
    assert_close(mean_luminance(f, LAMBERT_SHOW_INDIRECT), 0, EXACT);
    assert_close(mean_luminance(f, LAMBERT_SHOW_PATCHES), direct_cd_m2, 3 * SAMPLED);
}

static void a_long_picture_of_one_row_is_rendered(void **state) {
    fixture *f = *state;
    load(f, NULL,
         DRAFT NOON "[quad]\n" FLOOR PALE "[camera]\nposition = 0 -0.1 0.5\ntarget = 0 0 0\n"
                    "fov = 0.001\nwidth = 10000\nheight = 1\n");
    solve(f, LAMBERT_FOCUS_CAMERAS);
    size_t width, height;
    const float *values = lambert_image_pixels(take_picture(f, LAMBERT_SHOW_LIT), &width, &height);
    assert_int_equal(width * height, 10000);
    assert_close(values[3 * 5000], 0.8 * 1000 / PI, EXACT);
}

static void without_triangles_light_still_arrives(void **state) {
    const lambert_reading *r = MEASURE(*state, "0 0 0 0 0 1\n", DRAFT LAMP NOON LOOK_DOWN);
    assert_close(r[0].lux, 1025, EXACT);
    assert_false(r[0].buried);
    assert_shows(*state, 0);

    r = MEASURE(*state, "0 0 0 0 0 -1\n", DRAFT LOOK_DOWN "[sky]\nilluminance = 1000\n");
    assert_close(r[0].lux, 200, SAMPLED);
    assert_shows(*state, 200 / PI);
}

static void without_triangles_a_map_keeps_its_digits(void **state) {
    const lambert_reading *r =
        MEASURE(*state, "5000000.1 -7000000.1 0 0 0 1\n5000001.6 -7000000.1 0 0 0 1\n",
                DRAFT "[light]\nposition = 5000000.1 -7000000.1 2\nintensity = 100\n");
    assert_close(r[0].lux, 25, EXACT);
    assert_close(r[1].lux, 100 * 2 / pow(2.5, 3), EXACT);
}

static void one_triangle_shades_and_reflects(void **state) {
    write_model("v -2 -1 0\nv 2 -1 0\nv 0 2 0\nf 1 2 3\n");
    const lambert_reading *r = MEASURE(*state, "0 0 0 0 0 1\n0 0 -1 0 0 1\n9 0 -1 0 0 1\n",
                                       DRAFT NOON LOOK_DOWN "[model]\nfile = model.obj\n" PALE);
    assert_close(r[0].lux, 1000, EXACT);
    assert_close(r[1].lux, 0, EXACT);
    assert_close(r[2].lux, 1000, EXACT);
    assert_shows(*state, 800 / PI);
}

static void without_light_all_is_black(void **state) {
    fixture *f = *state;
    const char *const scenes[] = {"", ROOM, ROOM LAMP "dim = 0\n"};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        const lambert_reading *r = MEASURE(f, "0 0 1 0 0 1\n", DRAFT LOOK_DOWN "%s", scenes[i]);
        assert_close(r[0].lux, 0, EXACT);
        assert_false(r[0].buried);
        assert_shows(f, 0);
        assert_near(lambert_solution_stats(f->solution).residual, 0, 0);
    }
}

/* Some hundred thousand million patches, which no device holds. */
static void too_small_a_patch_size_is_refused_by_name(void **state) {
    fixture *f = *state;
    lambert_error error;
    load(f, "0 0 0 0 0 1\n",
         DRAFT "patch_size = 0.001\n[room]\nmin = -99 -99 0\nmax = 99 99 9\n" LAMP);
    assert_int_equal(lambert_solve(f->device, f->scene, NULL, &f->solution, &error),
                     LAMBERT_OUT_OF_MEMORY);
    assert_null(f->solution);
    assert_non_null(strstr(error.message, "solver.patch_size"));

    /* The device is as good as before. */
    assert_close(MEASURE(f, "0 0 0 0 0 1\n", DRAFT "[quad]\n" RUG PALE LAMP)->lux, 25, EXACT);
}

/* The peak memory is the device's, so this test has a device of its own. */
static void a_patch_takes_less_than_a_kibibyte(void **state) {
    fixture *f = *state;
    load(f, "0 0 1 0 0 1\n", "[solver]\nquality = normal\n" ROOM LAMP);
    lambert_solve_options options = lambert_solve_defaults();
    options.lit_once = true; /* as the program solves */
    lambert_error error;
    lambert_reading reading;
    assert_ok(lambert_solve(f->device, f->scene, &options, &f->solution, &error));
    assert_ok(lambert_measure(f->solution, &reading, &error));
    lambert_stats stats = lambert_solution_stats(f->solution);
    assert_in_range(stats.device_bytes, 4 * stats.links, 1024 * stats.patches);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_triangles_light_still_arrives),
        cmocka_unit_test(a_long_picture_of_one_row_is_rendered),
        cmocka_unit_test(without_triangles_a_map_keeps_its_digits),
        cmocka_unit_test(one_triangle_shades_and_reflects),
        cmocka_unit_test(without_light_all_is_black),
        cmocka_unit_test(too_small_a_patch_size_is_refused_by_name),
        TEST_WITH("a_patch_takes_less_than_a_kibibyte", a_patch_takes_less_than_a_kibibyte, NULL),
    };
    return RUN_WITH_FIXTURE(tests);
}
