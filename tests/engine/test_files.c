/* Model files as exporters write them, each with readings that have a closed form. */
#include <stdio.h>

#include "tests/engine/fixture.h"

static void readings_hold(void **state) {
    fixture *f = *state;
    lambert_error error;
    test_case expected;
    char folder[1024];
    snprintf(folder, sizeof folder, SOURCE_DIR "/tests/cases/files/%s", (const char *)f->subject);
    assert_ok(case_open(folder, &expected, &error));
    load_file(f, expected.scene_path, NULL);
    assert_int_equal(lambert_scene_sensor_count(f->scene), expected.sensor_count);
    solve(f, LAMBERT_FOCUS_SENSORS);
    bool holds = keeps_lux_limits(&expected, read_sensors(f));
    case_release(&expected);
    assert_true(holds);
}

#define CASE(name) TEST_WITH(name, readings_hold, name)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("gltf-far-room"),
        CASE("gltf-gpu-instancing"),
        CASE("gltf-hidden-node"),
        CASE("gltf-double-sided-emitter"),
        CASE("gltf-metal-transmission"),
        CASE("vertex-colours"),
        CASE("mtl-dissolve"),
        CASE("mtl-tr"),
        CASE("ply-double-map-coordinates"),
        CASE("ply-face-texcoords"),
        CASE("ply-tristrips"),
        CASE("stl-count-too-small"),
        CASE("stl-end-loop"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
