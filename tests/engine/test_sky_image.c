/* The light of a photographed sky, against closed forms and sums over its pixels. */
#include <stdio.h>

#include "tests/engine/fisheye.h"
#include "tests/engine/fixture.h"
#include "tests/skies.h"

#define SKY "[sky]\nimage = sky.exr\n"
#define COMPASS "0 0 0 0 0 1\n0 0 0 0 0 -1\n0 0 0 1 0 0\n0 0 0 -1 0 0\n0 0 0 0 1 0\n0 0 0 1 1 0\n"
#define ROOM "[room]\nmin = 0 0 0\nmax = 4 3 2.5\n[opening]\nmin = 4 0.5 1\nmax = 4 2.5 2.3\n"

/* Whether a ray from within ROOM leaves by its window. */
static bool leaves_room(vec3 from, vec3 direction) {
    vec3 at = vec_madd(from, direction, (4 - from.x) / direction.x);
    return direction.x > 0 && at.y > 0.5 && at.y < 2.5 && at.z > 1 && at.z < 2.3;
}

/* The direct illuminance at a sensor, by the midpoint rule with 4 x 4 points a pixel. */
static double integrate(const test_sky *sky, const lambert_reading *sensor, bool is_indoors) {
    double lux = 0, step = PI / (double)sky->height / 4;
    for (size_t row = 0; row < sky->height; row++)
        for (size_t column = 0; column < 2 * sky->height; column++) {
            double value = luminance(test_sky_pixel(sky, column, row));
            for (int i = 0; i < 16; i++) {
                vec3 d = test_sky_direction(sky, (double)column + (i & 3) / 4.0 + 0.125,
                                            (double)row + (i >> 2) / 4.0 + 0.125);
                if (!is_indoors || leaves_room(vec_load(sensor->position), d))
                    lux +=
                        value * greater(vec_dot(d, vec_load(sensor->normal)), 0) * hypot(d.x, d.y);
            }
        }
    return lux * step * step;
}

/* A luminance of a + b . d gives pi a + 2 pi b . n / 3. A quarter turn takes +x to +y. */
static void a_gradient_gives_its_closed_form(void **state) {
    write_sky("sky.exr", &(test_sky){64, {1000, 1000, 1000}, .slope = {600, 0, 300}});
    const lambert_reading *r = MEASURE(*state, COMPASS, SOLVER SKY "rotation = 90\n");
    for (size_t i = 0; i < 6; i++)
        assert_close(r[i].lux, PI * (1000 + 400 * r[i].normal[1] + 200 * r[i].normal[2]), 0.2);

    r = MEASURE(*state, COMPASS, SOLVER SKY "illuminance = 5000\nground_reflectance = 0.3\n");
    assert_close(r[0].lux, 5000, 0.2);
    assert_close(r[1].lux, 1500, 0.2);
}

/* The last sensor has the sun on its horizon. A [sun] leaves the photograph's to guided rays. */
static void small_sources_give_their_light_in_the_open(void **state) {
    test_sky sky = SUNNY_SKY(256);
    double expected[6];
    write_sky("sky.exr", &sky);
    for (int is_guided = 0; is_guided < 2; is_guided++) {
        const lambert_reading *r =
            MEASURE(*state, COMPASS, SOLVER SKY "%s",
                    is_guided ? "[sun]\ndirection = 0 0 1\nilluminance = 0\n" : "");
        for (size_t i = 0; i < 6; i++) {
            expected[i] = is_guided ? expected[i] : integrate(&sky, &r[i], false);
            assert_close(r[i].lux, expected[i], 0.4);
            assert_true(r[i].error_percent < 0.5);
        }
    }
}

static void small_sources_give_their_light_through_a_window(void **state) {
    test_sky sky = SUNNY_SKY(128);
    write_sky("sky.exr", &sky);
    const lambert_reading *r =
        MEASURE(*state, "3.2 2.2 0.8 0 0 1\n3 0.5 1.2 0 0 1\n1 1 0.8 0 0 1\n2.5 2 1.5 1 0 0\n",
                "[solver]\nbounces = 0\npatch_size = 0.5\n" ROOM SKY);
    for (size_t i = 0; i < 4; i++)
        assert_close(r[i].lux, integrate(&sky, &r[i], true), 1);
}

/* The light of a sky's spots, less what a roof hides: it lies 100 m up, from x = 100 on, where
 * ray offsets do not matter. */
static double integrate_beside_roof(const test_sky *sky, const lambert_reading *sensor) {
    enum { POINTS = 4096 };
    double lux = 0, step = PI / (double)sky->height;
    for (size_t row = 0; row < sky->height / 2; row++)
        for (size_t column = 0; column < 2 * sky->height; column++) {
            double value = luminance(test_sky_pixel(sky, column, row));
            for (int i = 0; i < POINTS && value > 0; i++) {
                vec3 d = test_sky_direction(sky, (double)column + fmod(0.618034 * i, 1),
                                            (double)row + (i + 0.5) / POINTS);
                if (sensor->position[0] + 100 * d.x / d.z < 100)
                    lux +=
                        value * greater(vec_dot(d, vec_load(sensor->normal)), 0) * hypot(d.x, d.y);
            }
        }
    return lux * step * step / POINTS;
}

/* The sun has a bright core off its centre, or lies in a few pixels across the picture's seam, or
 * at the zenith. The last sky has a second source, in pixels that are finer than the table's cells.
 * The roof's edge crosses each source. */
static void penumbras_follow_the_pixels(void **state) {
    const struct {
        test_sky sky;
        double edge_x, step;
    } cases[] = {
        {{256,
          .spots = {{{1, 0.3, 1}, {1e7, 1e7, 1e7}, 2}, {{1.03, 0.3, 1}, {1e8, 1e8, 1e8}, 0.6}}},
         0,
         2.5},
        {{128, .spots = {{{-1, 0, 1.1}, {1e8, 1e8, 1e8}, 1.2}}}, 191, 1.2},
        {{256, .spots = {{{0.005, 0, 1}, {1e8, 1e8, 1e8}, 1.5}}}, 100, 1},
        {{1024, .spots = {{{2, 0, 1}, {1e8, 1e8, 1e8}, 0.3}, {{1, 0.3, 1}, {5e7, 5e7, 5e7}, 0.25}}},
         0,
         0.4},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double x = cases[i].edge_x, step = cases[i].step;
        write_sky("sky.exr", &cases[i].sky);
        char points[100];
        snprintf(points, sizeof points, "%g 0 0 0 0 1\n%g 0 0 0 0 1\n%g 0 0 0 0 1\n", x - step, x,
                 x + step);
        const lambert_reading *r =
            MEASURE(*state, points,
                    SKY "[solver]\nbounces = 0\npatch_size = 100\n"
                        "[quad roof]\ncorner = 100 -200 100\nedge1 = 300 0 0\nedge2 = 0 400 0\n");
        for (size_t k = 0; k < 3; k++)
            assert_close(r[k].lux, integrate_beside_roof(&cases[i].sky, &r[k]), 1);
    }
}

static void the_camera_sees_the_whole_picture(void **state) {
    test_sky sky = SUNNY_SKY(256);
    write_sky("sky.exr", &sky);
    const lambert_reading *r = MEASURE(
        *state, "0 0 0 0 0 1",
        SKY "[camera]\nprojection = fisheye\nposition = 0 0 0\ntarget = 0 0 1\nwidth = 160\n");
    assert_close(fisheye_illuminance(take_picture(*state, LAMBERT_SHOW_LIT)), r->lux, 1.5);
}

/* A plan of the ground, with the edge of a roof's shadow across the middle. The penumbra is 6 cm
 * wide, and a pixel 2 cm. */
static void the_sun_casts_a_clean_shadow(void **state) {
    write_sky("sky.exr", &(test_sky){256, .spots = {{{1, 0, 1}, {1e8, 1e8, 1e8}, 0.8}}});
    load(*state, NULL,
         SKY "illuminance = 1000\n[solver]\nbounces = 0\n"
             "[quad ground]\ncorner = -2 -2 0\nedge1 = 4 0 0\nedge2 = 0 4 0\n"
             "[quad roof]\ncorner = 1 -2 1\nedge1 = 2 0 0\nedge2 = 0 4 0\n"
             "[camera]\nposition = 0 0 0.5\ntarget = 0 0 0\nview_height = 0.2\nwidth = 30\nheight "
             "= 10\n");
    solve(*state, LAMBERT_FOCUS_CAMERAS);
    snapshot plan = take_snapshot(*state, LAMBERT_SHOW_ILLUMINANCE);
    for (size_t i = 0; i < plan.count; i++)
        if (i % 30 < 12 || i % 30 >= 18)
            assert_near(plan.pixels[i].x, i % 30 < 15 ? 1000 : 0, 2);
}

static void frames_are_like_stills(void **state) {
    static const char *const keys[][2] = {
        {"rotation@0 = 0\nrotation@4 = 60\n", "sky.rotation=60"},
        {"color@0 = 1\ncolor@4 = 1 0.5 0.2\n", "sky.color=1 0.5 0.2"},
        {"ground_reflectance@0 = 0\nground_reflectance@4 = 0.5\n", "sky.ground_reflectance=0.5"}};
    fixture *f = *state;
    write_sky("sky.exr", &SUNNY_SKY(128));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        load(f, NULL,
             "[solver]\npatch_size = 0.3\n[quad ground]\ncorner = -2 -2 0\nedge1 = 4 0 0\nedge2 = "
             "0 4 0\n"
             "[box]\nmin = 0 0 0\nmax = 1 1 1\n[camera]\nposition = -2 2.5 2\nwidth = 64\nheight = "
             "48\n" SKY "%s",
             keys[i][0]);
        lambert_error error;
        lambert_difference difference;
        solve(f, LAMBERT_FOCUS_CAMERAS);
        assert_ok(lambert_solution_seek(f->solution, 4, &error));
        take_picture(f, LAMBERT_SHOW_LIT);
        lambert_image *frame = f->image;
        f->image = NULL;
        load_file(f, "scene.ini", SETTINGS(keys[i][1]));
        solve(f, LAMBERT_FOCUS_CAMERAS);
        assert_ok(lambert_image_compare(frame, take_picture(f, LAMBERT_SHOW_LIT), &difference, NULL,
                                        &error));
        lambert_image_destroy(&frame);
        assert_near(difference.mean_percent, 0, 1.5);
        assert_near(difference.energy_percent, 0, 0.5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_camera_sees_the_whole_picture), /* first: its kernels serve all */
        cmocka_unit_test(a_gradient_gives_its_closed_form),
        cmocka_unit_test(small_sources_give_their_light_in_the_open),
        cmocka_unit_test(small_sources_give_their_light_through_a_window),
        cmocka_unit_test(penumbras_follow_the_pixels),
        cmocka_unit_test(the_sun_casts_a_clean_shadow),
        cmocka_unit_test(frames_are_like_stills),
    };
    return RUN_WITH_FIXTURE(tests);
}
