/* Pictures of illuminance and luminance, and plans. */
#include "image/image.h"
#include "scene/scene.h"
#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"

#define QUICK "[solver]\nquality = draft\npatch_size = 1\n"

static void pictures_hold_the_quantity(void **state) {
    load(*state, NULL, QUICK LOOK_DOWN NOON "color = 1 0.5 0.2\n[quad]\n" RUG PALE);
    solve(*state, LAMBERT_FOCUS_CAMERAS);
    vec3 lux = take_snapshot(*state, LAMBERT_SHOW_ILLUMINANCE).pixels[0];
    assert_close(lux.x, 1000, EXACT);
    assert_close(lux.z, 1000, EXACT);
    assert_close(take_snapshot(*state, LAMBERT_SHOW_LUMINANCE).pixels[0].z, 800 / PI, EXACT);
}

static void frames_share_a_scale_that_holds_them_all(void **state) {
    fixture *f = *state;
    load(f, NULL,
         QUICK LOOK_DOWN "[quad]\n" RUG "[sun]\ndirection = 0 0 1\n"
                         "illuminance@0 = 30\nilluminance@1 = 4000\nilluminance@2 = 30\n");
    solve(f, LAMBERT_FOCUS_CAMERAS);
    for (long frame = 2; frame > 0; frame--) {
        lambert_error error;
        assert_ok(lambert_solution_seek(f->solution, frame, &error));
        const lambert_image *image = take_picture(f, LAMBERT_SHOW_ILLUMINANCE);
        assert_close(image->pixels[0], frame == 1 ? 4000 : 30, EXACT);
        assert_close(image->scale.most, 5000, EXACT);
        assert_true(image->scale.least <= 30);
    }
}

/* Pixels of 1 cm, at any distance, around the point 0.5 m east of the one below the lamp. */
static void a_plan_cuts_through_the_ceiling(void **state) {
    load(*state, NULL,
         QUICK "bounces = 0\n[room]\nmin = -2 -2 0\nmax = 2 2 3\n"
               "[light]\nposition = 0 0 0.5\nintensity = 100\n[camera]\nposition = 0.5 0 9\n"
               "target = 0.5 0 0\nnear = 6.5\nview_height = 0.01\nwidth = 40\nheight = 1\n");
    solve(*state, LAMBERT_FOCUS_CAMERAS);
    snapshot plan = take_snapshot(*state, LAMBERT_SHOW_ILLUMINANCE);
    assert_int_equal(plan.count, 40);
    for (size_t i = 0; i < plan.count; i++)
        assert_close(plan.pixels[i].x, 50 / pow(0.25 + pow(0.305 + 0.01 * (double)i, 2), 1.5), 0.2);
}

static void a_plan_holds_the_scene_by_default(void **state) {
    fixture *f = *state;
    load(f, NULL,
         "[room]\nmin = 0 0 0\nmax = 6 2 3\n[camera]\nprojection = orthographic\n"
         "position = 3 1 9\nwidth = 20\nheight = 10\n");
    assert_close(f->scene->cameras[0].view_height_m, 3.1, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pictures_hold_the_quantity),
        cmocka_unit_test(frames_share_a_scale_that_holds_them_all),
        cmocka_unit_test(a_plan_cuts_through_the_ceiling),
        cmocka_unit_test(a_plan_holds_the_scene_by_default),
    };
    return RUN_WITH_FIXTURE(tests);
}
