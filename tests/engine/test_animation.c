/* Frames of an animation: against stills, against each other, and the rays that they take. */
#include "image/image.h"
#include "tests/engine/fixture.h"

#define VIEW "width = 96\nheight = 64\ntarget = 1 1 0.6\n"
#define FURNITURE "[solver]\nquality = draft\n[box]\nmin = 1.5 .5 0\nmax = 2.2 1.2 .9\n"
#define ROOM                                                                                       \
    FURNITURE "[room]\nmin = 0 0 0\nmax = 4 3 2.5\n[material box]\nemission = 0 4 8\n"             \
              "[light still]\nposition = 3 1 2\nintensity = 30\n"                                  \
              "[light moving]\nintensity = 100\ncolor = 1 .6 .3\n"                                 \
              "position@0 = .5 2.5 2\nposition@10 = 3 2 1\n"
#define YARD_UNDER(sky)                                                                            \
    FURNITURE "[quad ground]\ncorner = -2 -2 0\nedge1 = 8 0 0\nedge2 = 0 8 0\n"                    \
              "[quad wall]\ncorner = 0 0 0\nedge1 = 0 4 0\nedge2 = 0 0 3\n[sky]\n" sky             \
              "[sun]\ndirection@0 = 1 -1 .5\ndirection@10 = 1 1 2\n"
#define YARD YARD_UNDER("")
#define CLEAR_YARD YARD_UNDER("model = cie12\n")
#define FIXED_CAMERA "[camera]\nposition = 3.8 2.8 1.6\n" VIEW
#define MOVING_CAMERA "[camera]\nposition@0 = 3.8 2.8 1.6\nposition@10 = 3.5 1.5 1.2\n" VIEW

static const lambert_image *take_frame(fixture *f, long frame, lambert_show show) {
    lambert_error error;
    assert_ok(lambert_solution_seek(f->solution, frame, &error));
    return take_picture(f, show);
}

static lambert_image *keep_picture(fixture *f) {
    lambert_image *kept = f->image;
    f->image = NULL;
    return kept;
}

static void assert_like_still(fixture *f, const char *scene, const char *const *still,
                              lambert_show show) {
    lambert_error error;
    lambert_difference difference;
    load(f, NULL, "%s", scene);
    solve(f, LAMBERT_FOCUS_CAMERAS);
    take_frame(f, 10, show);
    lambert_image *frame = keep_picture(f);
    load_file(f, "scene.ini", still);
    solve(f, LAMBERT_FOCUS_CAMERAS);
    assert_ok(lambert_image_compare(frame, take_picture(f, show), &difference, NULL, &error));
    lambert_image_destroy(&frame);
    assert_near(difference.mean_percent, 0, 2);
    assert_near(difference.energy_percent, 0, 1);
}

static void a_frame_is_like_a_still(void **state) {
    assert_like_still(*state, ROOM FIXED_CAMERA, SETTINGS("light moving.position=3 2 1"),
                      LAMBERT_SHOW_LIT);
    assert_like_still(*state, YARD FIXED_CAMERA, SETTINGS("sun.direction=1 1 2"), LAMBERT_SHOW_LIT);
    assert_like_still(*state, YARD FIXED_CAMERA, SETTINGS("sun.direction=1 1 2"),
                      LAMBERT_SHOW_DIRECT);
    assert_like_still(*state, CLEAR_YARD FIXED_CAMERA, SETTINGS("sun.direction=1 1 2"),
                      LAMBERT_SHOW_LIT);
}

static void assert_alone_as_in_a_run(fixture *f, const char *scene) {
    load(f, NULL, "%s", scene);
    solve(f, LAMBERT_FOCUS_CAMERAS);
    double first_gain = take_frame(f, 0, LAMBERT_SHOW_LIT)->gain;
    take_frame(f, 6, LAMBERT_SHOW_LIT);
    take_frame(f, 7, LAMBERT_SHOW_LIT);
    lambert_image *in_run = keep_picture(f);
    solve(f, LAMBERT_FOCUS_CAMERAS);
    const lambert_image *alone = take_frame(f, 7, LAMBERT_SHOW_LIT);
    assert_memory_equal(alone->pixels, in_run->pixels, sizeof(float) * 3 * 96 * 64);
    assert_true(first_gain > 0 && alone->gain == first_gain && in_run->gain == first_gain);
    lambert_image_destroy(&in_run);
}

static void a_frame_alone_is_as_in_a_run(void **state) {
    assert_alone_as_in_a_run(*state, ROOM FIXED_CAMERA);
    assert_alone_as_in_a_run(*state, YARD MOVING_CAMERA);
}

/* The beam passes over the floor, and misses it at both keys. */
static void black_keys_leave_the_exposure_to_the_frames_between(void **state) {
    fixture *f = *state;
    load(f, NULL,
         "[solver]\nquality = draft\n[quad]\ncorner = -1 -1 0\nedge1 = 2 0 0\nedge2 = 0 2 0\n"
         "[light]\nintensity = 10000\ncone_angle = 90\nposition@0 = -9 0 1\nposition@8 = 9 0 1\n"
         "[camera]\nposition = 0 1 1\ntarget = 0 0 0\nfov = 1\nwidth = 2\nheight = 2\n");
    solve(f, LAMBERT_FOCUS_CAMERAS);
    const lambert_image *middle = take_frame(f, 4, LAMBERT_SHOW_LIT);
    double shown = middle->gain * middle->pixels[0];
    assert_true(shown > 0.1 && shown < 1);
}

/* Noise that changed from frame to frame would bend each pixel's course at random. */
static void a_slow_change_is_smooth_and_places_no_records(void **state) {
    fixture *f = *state;
    load(f, NULL, ROOM FIXED_CAMERA);
    load_file(f, "scene.ini", SETTINGS("light moving.position@1000=2 2 2"));
    solve(f, LAMBERT_FOCUS_CAMERAS);
    lambert_image *frames[3];
    lambert_stats stats[3];
    for (int i = 0; i < 3; i++) {
        take_frame(f, 500 + i, LAMBERT_SHOW_INDIRECT);
        frames[i] = keep_picture(f);
        stats[i] = lambert_solution_stats(f->solution);
    }
    double bends = 0, light = 0;
    for (size_t i = 0; i < (size_t)3 * 96 * 64; i++) {
        bends += fabsf(frames[0]->pixels[i] - 2 * frames[1]->pixels[i] + frames[2]->pixels[i]);
        light += frames[1]->pixels[i];
    }
    for (int i = 0; i < 3; i++)
        lambert_image_destroy(&frames[i]);
    assert_near(bends / light, 0, 1e-3);
    assert_int_equal(rays_in_stage(&stats[2], "links"), rays_in_stage(&stats[0], "links"));
    assert_int_equal(rays_in_stage(&stats[2], "probes"), rays_in_stage(&stats[0], "probes"));
}

static void sensors_follow_the_frames(void **state) {
    fixture *f = *state;
    lambert_error error;
    load(f, "0 0 0 0 0 1\n",
         "[solver]\nquality = draft\n[quad]\ncorner = -1 -1 0\nedge1 = 2 0 0\nedge2 = 0 2 0\n"
         "[light a]\nposition = 0 0 1\nintensity = 7\n"
         "[light b]\nposition@0 = 0 0 1\nposition@4 = 0 0 5\nintensity = 36\n");
    solve(f, LAMBERT_FOCUS_SENSORS);
    for (long frame = 5; frame >= -1; frame--) {
        double height = clamp(1 + (double)frame, 1, 5);
        assert_ok(lambert_solution_seek(f->solution, frame, &error));
        assert_close(read_sensors(f)->lux, 7 + 36 / (height * height), 0.1);
    }
}

/* The lamp is dark at both keys. Half way it has 25 cd, as a constant lamp beside it has. */
static void a_lamp_may_change_only_between_its_keys(void **state) {
    fixture *f = *state;
    lambert_error error;
    load(f, "1 1 0 0 0 1\n",
         "[solver]\nquality = draft\n[room]\nmin = 0 0 0\nmax = 2 2 2\n"
         "[light a]\nposition = 1 1 1\nintensity = 25\n[light b]\nposition = 1 1 1\n"
         "intensity@0 = 0\nintensity@4 = 100\ndim@0 = 1\ndim@4 = 0\n");
    solve(f, LAMBERT_FOCUS_SENSORS);
    double one_lamp = read_sensors(f)->lux;
    assert_ok(lambert_solution_seek(f->solution, 2, &error));
    assert_close(read_sensors(f)->lux, 2 * one_lamp, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_is_like_a_still),
        cmocka_unit_test(a_frame_alone_is_as_in_a_run),
        cmocka_unit_test(black_keys_leave_the_exposure_to_the_frames_between),
        cmocka_unit_test(a_slow_change_is_smooth_and_places_no_records),
        cmocka_unit_test(sensors_follow_the_frames),
        cmocka_unit_test(a_lamp_may_change_only_between_its_keys),
    };
    return RUN_WITH_FIXTURE(tests);
}
