/* Light that must bounce through a gap about as wide as a patch. Each folder in gaps/ is a case,
 * whose lux.csv scripts/refresh-references makes by tracing photons from the lamp. */
#include "tests/engine/fixture.h"

static void assert_like_photons(fixture *f, const char *const *settings, bool lit_once) {
    lambert_error error;
    test_case expected;
    assert_ok(case_open(f->subject, &expected, &error));
    load_file(f, expected.scene_path, settings);
    assert_int_equal(lambert_scene_sensor_count(f->scene), expected.sensor_count);
    lambert_solve_options options = lambert_solve_defaults();
    options.focus = LAMBERT_FOCUS_SENSORS;
    options.lit_once = lit_once;
    assert_ok(lambert_solve(f->device, f->scene, &options, &f->solution, &error));
    bool keeps_limits = keeps_lux_limits(&expected, read_sensors(f));
    case_release(&expected);
    assert_true(keeps_limits);
}

static void matches_the_traced_photons(void **state) {
    assert_like_photons(*state, NULL, false);
}

static void matches_when_lit_once(void **state) {
    assert_like_photons(*state, NULL, true);
}

#define LOUVRE SOURCE_DIR "/tests/engine/gaps/louvre"
#define BRIGHTENING "light.dim@0=1", "light.dim@10=2"

static void matches_in_an_animation(void **state) {
    assert_like_photons(*state, SETTINGS(BRIGHTENING), false);
}

/* A fixed camera's stored rays would read the louvres' patches, and so be a tenth too bright. */
static void a_frame_is_as_bright_as_a_still(void **state) {
    fixture *f = *state;
    load_file(f, LOUVRE "/scene.ini", SETTINGS("solver.quality=draft"));
    solve(f, LAMBERT_FOCUS_CAMERAS);
    double still = mean_luminance(f, LAMBERT_SHOW_LIT);
    load_file(f, LOUVRE "/scene.ini", SETTINGS("solver.quality=draft", BRIGHTENING));
    solve(f, LAMBERT_FOCUS_CAMERAS);
    assert_close(mean_luminance(f, LAMBERT_SHOW_LIT), still, 3);
}

#define GAP(name) TEST_WITH(name, matches_the_traced_photons, SOURCE_DIR "/tests/engine/gaps/" name)

int main(void) {
    const struct CMUnitTest tests[] = {
        GAP("corner"),
        GAP("can"),
        GAP("cupboard"),
        GAP("louvre"),
        TEST_WITH("lit once", matches_when_lit_once, LOUVRE),
        TEST_WITH("animated", matches_in_an_animation, LOUVRE),
        TEST_WITH("frame", a_frame_is_as_bright_as_a_still, NULL),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
