/* Light that must bounce through a gap about as wide as a patch. Each folder in gaps/ is a case,
 * whose lux.csv scripts/refresh-references makes by tracing photons from the lamp. */
#include "tests/engine/fixture.h"

static void matches_the_traced_photons(void **state) {
    fixture *f = *state;
    lambert_error error;
    test_case expected;
    assert_ok(case_open(f->subject, &expected, &error));
    load_file(f, expected.scene_path, NULL);
    assert_int_equal(lambert_scene_sensor_count(f->scene), expected.sensor_count);
    solve(f, LAMBERT_FOCUS_SENSORS);
    bool keeps_limits = keeps_lux_limits(&expected, read_sensors(f));
    case_release(&expected);
    assert_true(keeps_limits);
}

#define GAP(name) TEST_WITH(name, matches_the_traced_photons, SOURCE_DIR "/tests/engine/gaps/" name)

int main(void) {
    const struct CMUnitTest tests[] = {GAP("corner"), GAP("can"), GAP("cupboard")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
