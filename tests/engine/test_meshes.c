/* OBJ, PLY and STL files as exporters write them, under a vertical sun. Each folder in meshes/ is a
 * case. Its lux.csv has closed forms: a shadow, a transmittance, or Lambert's formula for the form
 * factor of a polygon. */
#include "tests/engine/fixture.h"

static void matches_the_closed_form(void **state) {
    fixture *f = *state;
    lambert_error error;
    test_case expected;
    assert_ok(case_open(f->subject, &expected, &error));
    load_file(f, expected.scene_path, NULL);
    solve(f, LAMBERT_FOCUS_SENSORS);
    bool keeps_limits = keeps_lux_limits(&expected, read_sensors(f));
    case_release(&expected);
    assert_true(keeps_limits);
}

#define CASE(name) TEST_WITH(name, matches_the_closed_form, SOURCE_DIR "/tests/engine/meshes/" name)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("mtl-dissolve"),       CASE("mtl-tr"),        CASE("ply-double-map-coordinates"),
        CASE("ply-face-texcoords"), CASE("ply-tristrips"), CASE("stl-count-too-small"),
        CASE("stl-end-loop"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
