/* Each light's share and their mixes, against closed forms and scenes that are solved afresh. */
#include "tests/engine/fixture.h"

#include "base/memory.h"
#include "tests/skies.h"

#include <stdio.h>

#define DRAFT "[solver]\nquality = draft\n"

/* Every kind of source, and a lamp that is off. */
#define ROOM(wall)                                                                                 \
    DRAFT "[room]\nmin = 0 0 0\nmax = 4 3 2.5\nceiling = panel\nwalls = wall\n"                    \
          "[material wall]\nreflectance = " wall "\n[material panel]\nemission = 3\n"              \
          "[opening]\nmin = 0 1 1\nmax = 0 2 2\n"                                                  \
          "[light desk]\nposition = 3 1 2\nintensity = 0.1\n"                                      \
          "[light spare]\nposition = 1 2 2\nintensity = 50\ndim = 0\n"                             \
          "[sun]\ndirection = -1 0.2 0.8\n[sky]\nilluminance = 8000\n"                             \
          "[camera]\nposition = 3.8 0.2 1.5\ntarget = 0 2 1\nwidth = 16\nheight = 12\n"
#define POINTS "2 1.5 0.8 0 0 1\n3 2 2.4 0 0 -1\n0.5 1.5 1.8 0 0 1\n"

enum { POINT_COUNT = 3 };

static uint64_t rays_cast(const fixture *f) {
    lambert_stats stats = lambert_solution_stats(f->solution);
    uint64_t sum = 0;
    for (size_t i = 0; i < stats.stage_count; i++)
        sum += stats.stages[i].rays;
    return sum;
}

static lambert_shares *read_shares(fixture *f) {
    lambert_error error;
    lambert_shares *found;
    assert_ok(lambert_measure_by_light(f->solution, f->readings, &found, &error));
    for (size_t i = 0; i < lambert_scene_sensor_count(f->scene); i++) {
        double sum = 0;
        for (size_t k = 0; k < found->light_count; k++)
            sum += found->shares[i * found->light_count + k].lux;
        assert_near(sum, f->readings[i].lux, 1e-12 * sum);
    }
    return found;
}

/* Two estimates differ by no more than their bounds together. */
static void assert_agree(double lux, double error_percent, const lambert_reading *fresh) {
    assert_true(error_percent < 10);
    assert_near(lux, fresh->lux, (error_percent + fresh->error_percent) / 100 * fresh->lux);
}

static void assert_reads_as_if_fresh(fixture *f) {
    fixture fresh = {.device = f->device, .scene = f->scene};
    solve(&fresh, LAMBERT_FOCUS_SENSORS);
    read_sensors(&fresh);
    for (size_t i = 0; i < lambert_scene_sensor_count(f->scene); i++)
        assert_agree(f->readings[i].lux, f->readings[i].error_percent, &fresh.readings[i]);
    lambert_solution_destroy(&fresh.solution);
}

/* Whether an edit and its readings took any rays. */
static bool casts_rays(fixture *f, const char *const *edits) {
    uint64_t before = rays_cast(f);
    relight(f, edits);
    read_sensors(f);
    return rays_cast(f) != before;
}

/* A level sensor in the open gets I / d^2 from a lamp above it, and one that faces down sees only
 * the ground, which reflects the sun and the sky. */
static void the_open_air_has_closed_forms(void **state) {
    fixture *f = *state;
    load(f, "0 0 0 0 0 1\n0 0 0 0 0 -1\n",
         "[box]\nmin = 90 0 0\nmax = 90.1 0.1 0.1\n[light lamp]\nposition = 0 0 2\nintensity = 40\n"
         "[sun]\ndirection = 0.6 0 0.8\nilluminance = 50000\n"
         "[sky]\nilluminance = 7000\nground_reflectance = 0.25\n");
    solve(f, LAMBERT_FOCUS_SENSORS);
    lambert_shares *found = read_shares(f);
    const char *names[] = {"lamp", "sun", "sky", "ground"};
    const double lux[] = {10, 40000, 7000, 0, 0, 0, 0, 0.25 * 47000};
    assert_int_equal(found->light_count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(found->names[i], names[i]);
    for (size_t i = 0; i < COUNT_OF(lux); i++)
        assert_near(found->shares[i].lux, lux[i], 0.005 * lux[i] + 1e-3);
    lambert_free(found);

    assert_false(casts_rays(f, SETTINGS("sun.illuminance=10000", "light lamp.dim=0.5")));
    assert_close(f->readings[0].lux, 5 + 8000 + 7000, 0.5);
    assert_close(f->readings[1].lux, 0.25 * 15000, 0.5);
}

/* The image's bright spot is a sun. Its lower half belongs to the sky, unless there is a ground. */
static void a_photographed_sky_is_linear_too(void **state) {
    fixture *f = *state;
    write_sky("sky.hdr",
              &(test_sky){64, {9, 10, 14}, .spots = {{{1, 0.2, 0.8}, {9e4, 8e4, 6e4}, 2}}});
    const char *grounds[] = {"", "ground_reflectance = 0.3\n"};
    for (size_t i = 0; i < COUNT_OF(grounds); i++) {
        load(f, "0 0 0 0 0 1\n0 0 0 0 0 -1\n0 0 0 -1 0 0\n",
             DRAFT "[box]\nmin = 2 0 0\nmax = 3 1 1\n[sky]\nimage = sky.hdr\n%s", grounds[i]);
        solve(f, LAMBERT_FOCUS_SENSORS);
        lambert_shares *found = read_shares(f);
        assert_int_equal(found->light_count, 2 + i);
        lambert_free(found);
        assert_false(casts_rays(f, SETTINGS("sky.illuminance=500", "sky.color=1 0.4 0.1")));
        assert_reads_as_if_fresh(f);
    }
}

/* In a closed room of reflectance r that emits L everywhere, each channel has pi L / (1 - r). */
static void a_tint_meets_the_colour_of_the_walls(void **state) {
    fixture *f = *state;
    load(f, "1 1 1 0 0 1\n",
         DRAFT "[room]\nmin = 0 0 0\nmax = 2 2 2\nfloor = wall\nwalls = wall\nceiling = wall\n"
               "[material wall]\nreflectance = 0.8 0.5 0.1\nemission = 10\n");
    solve(f, LAMBERT_FOCUS_SENSORS);
    lambert_free(read_shares(f));
    const char *edits[] = {"material wall.emission=7 0 0", "material wall.emission=0 0 3"};
    const vec3 expected[] = {{7 / 0.2, 0, 0}, {0, 0, 3 / 0.9}};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        assert_false(casts_rays(f, SETTINGS(edits[i])));
        assert_close(f->readings[0].lux, PI * luminance(expected[i]), 1);
    }
}

#define NO_DAYLIGHT "sun.illuminance=0", "sky.illuminance=0"

static void a_share_is_the_light_alone(void **state) {
    fixture *f = *state;
    const struct {
        const char *name;
        const char *const *others_off;
    } lights[] = {
        {"desk", SETTINGS(NO_DAYLIGHT, "material panel.emission=0")},
        {"spare", SETTINGS(NO_DAYLIGHT, "material panel.emission=0", "light desk.dim=0")},
        {"panel", SETTINGS(NO_DAYLIGHT, "light desk.dim=0")},
        {"sun", SETTINGS("-sky", "material panel.emission=0", "light desk.dim=0")},
        {"sky", SETTINGS("-sun", "sky.ground_reflectance=0", "material panel.emission=0",
                         "light desk.dim=0")},
    };
    load(f, POINTS, ROOM("0.6"));
    lambert_solve_options options = lambert_solve_defaults();
    options.lit_once = true;
    lambert_error error;
    assert_ok(lambert_solve(f->device, f->scene, &options, &f->solution, &error));
    lambert_shares *found = read_shares(f);
    assert_int_equal(found->light_count, COUNT_OF(lights) + 1);
    for (size_t k = 0; k < COUNT_OF(lights); k++) {
        assert_string_equal(found->names[k], lights[k].name);
        load(f, POINTS, ROOM("0.6"));
        edit_scene(f, lights[k].others_off);
        solve(f, LAMBERT_FOCUS_SENSORS);
        read_sensors(f);
        for (size_t i = 0; i < POINT_COUNT; i++) {
            const lambert_share *own = &found->shares[i * found->light_count + k];
            assert_agree(own->lux, own->error_percent, &f->readings[i]);
        }
    }
    lambert_free(found);
}

#define BOX "[box]\nmin = 3.3 2.3 2\nmax = 3.7 2.7 2.4\n"

/* Adds lamps of unlike colours and strengths, of which the last is in a closed box. */
static void assert_many_shares_agree(fixture *f, const char *wall) {
    enum { LAMPS = 6 };
    char lamps[1024] = "", on[64];
    for (size_t k = 0, used = 0; k < LAMPS; k++)
        used += (size_t)snprintf(lamps + used, sizeof lamps - used,
                                 "[light %zu]\nposition = %g 2.5 2.2\nintensity = %g\n"
                                 "color = 1 0.5 %g\n",
                                 k, 0.5 + 0.6 * (double)k, pow(10, (double)k - 2), 0.3 * (double)k);
    load(f, POINTS, ROOM("%s") BOX "%s", wall, lamps);
    lambert_solve_options options = lambert_solve_defaults();
    options.lit_once = true;
    lambert_error error;
    assert_ok(lambert_solve(f->device, f->scene, &options, &f->solution, &error));
    lambert_shares *found = read_shares(f);
    for (size_t k = 0; k < LAMPS; k++) {
        load(f, POINTS, ROOM("%s") BOX "%s", wall, lamps);
        edit_scene(f, SETTINGS(NO_DAYLIGHT, "material panel.emission=0", "light desk.dim=0"));
        for (size_t other = 0; other < LAMPS; other++) {
            snprintf(on, sizeof on, "light %zu.dim=%d", other, other == k);
            edit_scene(f, SETTINGS(on));
        }
        solve(f, LAMBERT_FOCUS_SENSORS);
        read_sensors(f);
        for (size_t i = 0; i < POINT_COUNT; i++) {
            const lambert_share *own = &found->shares[i * found->light_count + 2 + k];
            assert_agree(own->lux, own->error_percent, &f->readings[i]);
            assert_int_equal(own->lux == 0, k == LAMPS - 1);
        }
    }
    lambert_free(found);
}

static void many_lights_are_swept_together(void **state) {
    assert_many_shares_agree(*state, "0.7");
    assert_many_shares_agree(*state, "0.9 0.3 0.1");
}

static void a_drowned_or_dark_lamp_can_shine_alone(void **state) {
    fixture *f = *state;
    load(f, POINTS, ROOM("0.7 0.4 0.2"));
    solve(f, LAMBERT_FOCUS_ALL);
    double daylit = mean_luminance(f, LAMBERT_SHOW_LIT);
    lambert_free(read_shares(f));
    assert_close(mean_luminance(f, LAMBERT_SHOW_LIT), daylit, 1e-9);
    const char *const *const edits[] = {
        SETTINGS(NO_DAYLIGHT, "material panel.emission=0"),
        SETTINGS("light desk.dim=0", "light spare.dim=1", "light spare.color=0.1 0.2 1"),
        SETTINGS("material panel.emission=9 1 0", "sky.illuminance=300"),
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        assert_false(casts_rays(f, edits[i]));
        assert_reads_as_if_fresh(f);
    }
    lambert_free(read_shares(f));

    double deferred = mean_luminance(f, LAMBERT_SHOW_LIT);
    assert_true(casts_rays(f, SETTINGS("light desk.position=3 1 1.9"))); /* which is off */
    assert_close(mean_luminance(f, LAMBERT_SHOW_LIT), deferred, 1);
    assert_true(casts_rays(f, SETTINGS("material wall.reflectance=0.1", "light spare.dim=0.5")));
    assert_reads_as_if_fresh(f);
}

#define MANY_LAMPS                                                                                 \
    DRAFT "[room]\nmin = 0 0 0\nmax = 4 3 2.5\n[light desk]\nposition = 3 1 2\nintensity = 50\n"

/* The other lamps stay one lighting, so the first edit takes two solves, whatever their number. */
static void the_matrix_grows_with_the_edits(void **state) {
    fixture *f = *state;
    char lamps[4096];
    for (int i = 0, at = 0; i < 40; i++)
        at += snprintf(lamps + at, sizeof lamps - (size_t)at,
                       "[light %d]\nposition = %d.5 0.%d 2.3\nintensity = 2\n", i, i % 4, i + 50);
    MEASURE(f, POINTS, MANY_LAMPS "%s", lamps);
    uint64_t one_solve = rays_cast(f);
    assert_true(casts_rays(f, SETTINGS("light desk.dim=0.5")));
    assert_true(rays_cast(f) - one_solve < 3 * one_solve);
    assert_false(casts_rays(f, SETTINGS("light desk.dim=0", "light desk.color=1 0.5 0")));
    assert_false(casts_rays(f, SETTINGS("light desk.dim=3")));
    assert_reads_as_if_fresh(f);

    double lux = MEASURE(f, POINTS, MANY_LAMPS)->lux;
    assert_false(casts_rays(f, SETTINGS("light desk.dim=0.25")));
    assert_close(f->readings[0].lux, lux / 4, 1e-4);
}

static void a_cancelled_picture_loses_nothing(void **state) {
    fixture *f = *state;
    load(f, POINTS, MANY_LAMPS "[camera]\nposition = 1 1 1\nwidth = 16\nheight = 12\n");
    bool cancelled = false;
    solve_cancellably(f, &cancelled);
    lambert_error error;
    read_sensors(f);
    double full = mean_luminance(f, LAMBERT_SHOW_LIT);
    relight(f, SETTINGS("light desk.dim=0.5"));
    cancelled = true;
    lambert_image *image;
    assert_int_equal(lambert_render(f->solution, NULL, &image, &error), LAMBERT_CANCELLED);
    cancelled = false;
    assert_false(casts_rays(f, SETTINGS("light desk.dim=0.25")));
    assert_close(mean_luminance(f, LAMBERT_SHOW_LIT), full / 4, 0.5);
}

static const lambert_reading *read_frame(fixture *f, long frame) {
    lambert_error error;
    assert_ok(lambert_solution_seek(f->solution, frame, &error));
    return read_sensors(f);
}

static void frames_that_only_dim_cast_no_ray(void **state) {
    fixture *f = *state;
    load(f, POINTS, ROOM("0.6"));
    edit_scene(f, SETTINGS("sun.illuminance@0=900", "sun.illuminance@20=0", "light spare.dim@0=0",
                           "light spare.dim@10=1", "light spare.color@10=1 1 1",
                           "light spare.color@20=1 0.3 0"));
    solve(f, LAMBERT_FOCUS_SENSORS);
    double first = read_frame(f, 20)->lux;

    solve(f, LAMBERT_FOCUS_SENSORS);
    read_frame(f, 3);
    lambert_free(read_shares(f));
    uint64_t rays = rays_cast(f);
    for (long frame = 0; frame <= 20; frame++) {
        read_frame(f, frame);
        lambert_free(read_shares(f));
    }
    assert_int_equal(rays_cast(f), rays);
    assert_true(f->readings[0].lux == first);

    edit_scene(f, SETTINGS("sun.illuminance=0", "light spare.dim=1", "light spare.color=1 0.3 0"));
    assert_reads_as_if_fresh(f);
}

static void a_moving_lamp_has_its_share_in_each_frame(void **state) {
    fixture *f = *state;
    load(f, "0 0 0 0 0 1\n",
         DRAFT "[box]\nmin = 90 0 0\nmax = 91 1 1\n[light a]\nposition = 0 0 1\nintensity = 7\n"
               "[light b]\nposition@0 = 0 0 2\nposition@2 = 0 0 4\nintensity = 36\n");
    solve(f, LAMBERT_FOCUS_SENSORS);
    for (long frame = 0; frame < 3; frame++) {
        read_frame(f, frame);
        lambert_shares *found = read_shares(f);
        assert_close(found->shares[0].lux, 7, 0.1);
        assert_close(found->shares[1].lux, 36 / pow(2.0 + (double)frame, 2), 0.1);
        lambert_free(found);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_open_air_has_closed_forms),
        cmocka_unit_test(a_photographed_sky_is_linear_too),
        cmocka_unit_test(a_tint_meets_the_colour_of_the_walls),
        cmocka_unit_test(a_share_is_the_light_alone),
        cmocka_unit_test(many_lights_are_swept_together),
        cmocka_unit_test(a_drowned_or_dark_lamp_can_shine_alone),
        cmocka_unit_test(the_matrix_grows_with_the_edits),
        cmocka_unit_test(a_cancelled_picture_loses_nothing),
        cmocka_unit_test(frames_that_only_dim_cast_no_ray),
        cmocka_unit_test(a_moving_lamp_has_its_share_in_each_frame),
    };
    return RUN_WITH_FIXTURE(tests);
}
