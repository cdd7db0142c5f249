/* The error that a picture states, against its difference from a path-traced one. */
#include "tests/engine/fixture.h"

/* A normal error's bound for 19 in 20, over its mean size. */
#define BOUND_PER_MEAN (1.96 * sqrt(PI / 2))

/* The reference's own noise adds to the difference, but a draft's error outweighs it. */
static void a_picture_knows_its_error(void **state) {
    fixture *f = *state;
    lambert_error error;
    test_case expected;
    assert_ok(case_load(f->subject, &expected, &error));
    load_file(f, expected.scene_path, SETTINGS("solver.quality=draft"));
    solve(f, LAMBERT_FOCUS_CAMERAS);
    assert_true(isnan(lambert_solution_error_percent(f->solution)));
    const lambert_image *image = take_picture(f, LAMBERT_SHOW_LIT);
    lambert_image *stored = NULL;
    lambert_difference found;
    assert_ok(lambert_image_load(expected.image_path, &stored, &error));
    assert_ok(lambert_image_compare(image, stored, &found, NULL, &error));
    lambert_image_destroy(&stored);
    case_release(&expected);
    assert_close(lambert_solution_error_percent(f->solution) / BOUND_PER_MEAN, found.mean_percent,
                 35);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH("cornell", a_picture_knows_its_error, "cornell"),
        TEST_WITH("office-sun", a_picture_knows_its_error, "office-sun"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
