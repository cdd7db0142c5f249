/* False-colour PNGs. */
#include "image/exposure.h"
#include "image/false_color.h"
#include "tests/test.h"

enum { WIDTH = 400, HEIGHT = 100 };

/* A logarithmic ramp from `left` to `right` lx in false colour, as read back from a PNG. */
static lambert_image *show_ramp(double left, double right, color_scale *scale) {
    lambert_image *ramp, *shown;
    lambert_error error;
    assert_ok(image_create(WIDTH, HEIGHT, &ramp, &error));
    for (size_t i = 0; i < (size_t)3 * WIDTH * HEIGHT; i++)
        ramp->pixels[i] = (float)(left * pow(right / left, (double)(i / 3 % WIDTH) / WIDTH));
    ramp->unit = "lx";
    assert_ok(false_color_fit_scale(ramp, &ramp->scale, &error));
    *scale = ramp->scale;
    assert_ok(lambert_image_save(ramp, "false-color.png", &error));
    assert_ok(lambert_image_load("false-color.png", &shown, &error));
    lambert_image_destroy(&ramp);
    return shown;
}

static bool shows_fraction(const lambert_image *shown, size_t pixel, double fraction) {
    return vec_largest(vec_sub(pixel_color(shown, pixel), false_color(fraction))) < 0.02;
}

static void contours_lie_at_round_values(void **state) {
    (void)state;
    color_scale scale;
    lambert_image *shown = show_ramp(10, 1000, &scale);
    assert_near(scale.least, 10, 1e-9);
    assert_near(scale.most, 1000, 1e-9);
    const double levels[] = {20, 50, 100, 200, 500};
    size_t lines = 0;
    for (size_t x = 0; x < WIDTH; x++) {
        if (shows_fraction(shown, x, (double)x / WIDTH))
            continue;
        assert_true(lines < COUNT_OF(levels));
        assert_near((double)x, WIDTH * log10(levels[lines] / 10) / 2, 1);
        lines++;
    }
    assert_int_equal(lines, COUNT_OF(levels));
    lambert_image_destroy(&shown);
}

static void uniform_light_has_no_contours_but_a_legend(void **state) {
    (void)state;
    color_scale scale;
    lambert_image *shown = show_ramp(299.9, 300.1, &scale);
    double fraction = log(300 / scale.least) / log(scale.most / scale.least);
    size_t white = 0;
    for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; i++) {
        assert_true(i / WIDTH > 2 * HEIGHT / 3 || shows_fraction(shown, i, fraction));
        white += pixel_color(shown, i).z > 0.8;
    }
    assert_true(white > 100);
    lambert_image_destroy(&shown);
}

static void every_scale_has_a_tick_at_each_end(void **state) {
    (void)state;
    for (int i = -60; i < 60; i++) {
        double values[] = {pow(1.7, i), pow(1.7, i + (i + 60) % 23)};
        color_scale scale = scale_widen((color_scale){0}, values, 2);
        scale_ticks ticks = scale_ticks_of(scale);
        assert_near(ticks.values[0] / scale.least, 1, 1e-9);
        assert_near(ticks.values[ticks.count - 1] / scale.most, 1, 1e-9);
    }
}

static void linear_scales_have_round_ends_of_either_sign(void **state) {
    (void)state;
    const double cases[][5] = {{-130, 480, -200, 500, 100},
                               {293.2, 295.1, 293.2, 295.2, 0.2},
                               {300, 300, 300, 300.005, 0.005},
                               {0, 0, 0, 0.1, 0.1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        color_scale scale = scale_or_default(scale_between(cases[i][0], cases[i][1]));
        scale_ticks ticks = scale_ticks_of(scale);
        assert_near(ticks.values[0], cases[i][2], 1e-9);
        assert_near(ticks.values[ticks.count - 1], cases[i][3], 1e-9);
        assert_near(scale.step, cases[i][4], 1e-9);
        assert_near(scale_fraction(scale, (cases[i][2] + cases[i][3]) / 2), 0.5, 1e-9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(contours_lie_at_round_values),
        cmocka_unit_test(uniform_light_has_no_contours_but_a_legend),
        cmocka_unit_test(linear_scales_have_round_ends_of_either_sign),
        cmocka_unit_test(every_scale_has_a_tick_at_each_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
