/* Reflected light. In a furnace all surfaces emit L and reflect r, so whatever their shape they
 * show L (1 + r + r^2 + ...) and receive pi times that. */
#include <stdio.h>
#include <string.h>

#include "tests/engine/fixture.h"

/* A room with a block on its floor. The material's keys follow. */
#define FURNACE                                                                                    \
    "[room]\nmin = 0 0 0\nmax = 4 3 2.5\nfloor = hot\nwalls = hot\nceiling = hot\n"                \
    "[box]\nmin = 2.1 0.9 0\nmax = 3.3 1.7 0.8\nmaterial = hot\n"                                  \
    "[camera]\nposition = 0.3 0.4 1.6\ntarget = 4 2 0.5\nfov = 70\nwidth = 16\nheight = 12\n"      \
    "[material hot]\n"

/* In the air, on the floor, in a corner, and facing the block from close by. */
#define POINTS "1 2 1.5 0.6 0 0.8\n1 1 0 0 0 1\n0.01 0.01 0.01 -1 0 0\n2.08 1.2 0.1 1 0 0\n"
enum { POINT_COUNT = 4 };

/* In percent: the furnace case's limit for a sensor, and the Cornell box's for pixels. */
static const double SENSOR_LIMIT = 0.5, PIXEL_MEAN_LIMIT = 1, PIXEL_P95_LIMIT = 3;

static void assert_sensors(const lambert_reading *readings, double lux) {
    for (size_t i = 0; i < POINT_COUNT; i++)
        assert_close(readings[i].lux, lux, SENSOR_LIMIT);
}

/* Each channel by itself, and its sum as closely as a sensor. */
static void assert_picture(const snapshot *taken, const snapshot *expected) {
    for (int channel = 0; channel < 3; channel++) {
        double sum = 0, expected_sum = 0, mean_percent = 0;
        size_t outliers = 0;
        for (size_t i = 0; i < taken->count; i++) {
            double value = vec_axis(taken->pixels[i], channel);
            double wanted = vec_axis(expected->pixels[i], channel);
            double percent = 100 * fabs(value / wanted - 1);
            sum += value;
            expected_sum += wanted;
            mean_percent += percent / (double)taken->count;
            outliers += percent > PIXEL_P95_LIMIT;
        }
        assert_close(sum, expected_sum, SENSOR_LIMIT);
        assert_near(mean_percent, 0, PIXEL_MEAN_LIMIT);
        assert_in_range(outliers, 0, taken->count / 20);
    }
}

static void assert_even_picture(fixture *f, lambert_show show, vec3 color) {
    snapshot taken = take_snapshot(f, show), even = taken;
    for (size_t i = 0; i < even.count; i++)
        even.pixels[i] = color;
    assert_picture(&taken, &even);
}

static vec3 grey(double level) {
    return (vec3){level, level, level};
}

static void a_grey_furnace_keeps_its_energy(void **state) {
    const double reflectances[] = {0, 0.5, 0.9, 0.98};
    for (size_t i = 0; i < COUNT_OF(reflectances); i++) {
        double r = reflectances[i], level = 100 / (1 - r);
        assert_sensors(
            MEASURE(*state, POINTS, SOLVER FURNACE "emission = 100\nreflectance = %g\n", r),
            PI * level);
        assert_even_picture(*state, LAMBERT_SHOW_LIT, grey(level));
    }
}

static void each_channel_of_a_coloured_furnace_settles(void **state) {
    const vec3 lit = {10 / 0.05, 60 / 0.5, 200 / 0.9}, direct = {10 * 1.95, 60 * 1.5, 200 * 1.1};
    assert_sensors(MEASURE(*state, POINTS,
                           SOLVER FURNACE "emission = 10 60 200\nreflectance = 0.95 0.5 0.1\n"),
                   PI * luminance(lit));
    assert_even_picture(*state, LAMBERT_SHOW_LIT, lit);
    assert_even_picture(*state, LAMBERT_SHOW_PATCHES, lit);
    assert_even_picture(*state, LAMBERT_SHOW_DIRECT, direct);
    assert_even_picture(*state, LAMBERT_SHOW_INDIRECT, vec_sub(lit, direct));
}

/* A picture shows the light that arrives reflected once more. */
static void a_very_dim_furnace_settles_too(void **state) {
    assert_sensors(MEASURE(*state, POINTS, SOLVER FURNACE "emission = 1e-22\nreflectance = 0.8\n"),
                   PI * 1e-22 / 0.2);
}

/* Far down a maze, each colour has faded much faster than the brightest colour of each wall would
 * let it. Without a ceiling on the count of bounces, this takes hundreds of sweeps. */
static void a_maze_of_pure_colours_settles_soon(void **state) {
    fixture *f = *state;
    char baffles[2048] = "";
    for (int i = 1; i < 24; i++)
        snprintf(baffles + strlen(baffles), sizeof baffles - strlen(baffles),
                 "[quad %d]\ncorner = %d %g 0\nedge1 = 0 0.6 0\nedge2 = 0 0 1\nmaterial = %c\n", i,
                 i, i % 2 * 0.4, "rgb"[i % 3]);
    load(f, "12.5 0.5 0.5 0 0 1\n",
         "[solver]\nquality = draft\n[light]\nposition = 0.3 0.5 0.5\nintensity = 100\n"
         "[room]\nmin = 0 0 0\nmax = 24 1 1\nfloor = r\nwalls = g\nceiling = b\n"
         "[material r]\nreflectance = 0.9 0 0\n[material g]\nreflectance = 0 0.9 0\n"
         "[material b]\nreflectance = 0 0 0.9\n%s",
         baffles);
    solve(f, LAMBERT_FOCUS_ALL);
    assert_in_range(lambert_solution_stats(f->solution).sweeps, 10, 100);
}

static void each_bounce_adds_one_term(void **state) {
    double arriving = 0;
    for (int bounces = 0; bounces <= 5; bounces++) {
        arriving += 100 * pow(0.8, bounces);
        assert_sensors(
            MEASURE(*state, POINTS,
                    SOLVER "bounces = %d\n" FURNACE "emission = 100\nreflectance = 0.8\n", bounces),
            PI * arriving);
        assert_even_picture(*state, LAMBERT_SHOW_LIT, grey(100 + 0.8 * arriving));
    }
}

/* Each of the three pictures places its own samples, so they agree only as well as pictures do. */
static void direct_and_indirect_add_up_to_lit(void **state) {
    fixture *f = *state;
    load(f, POINTS,
         SOLVER FURNACE "emission = 2\nreflectance = 0.7 0.5 0.3\n"
                        "[light]\nposition = 3.5 2.5 2\nintensity = 100\nradius = 0.1\n");
    solve(f, LAMBERT_FOCUS_CAMERAS);
    snapshot lit = take_snapshot(f, LAMBERT_SHOW_LIT);
    snapshot sum = take_snapshot(f, LAMBERT_SHOW_DIRECT);
    snapshot indirect = take_snapshot(f, LAMBERT_SHOW_INDIRECT);
    for (size_t i = 0; i < sum.count; i++)
        sum.pixels[i] = vec_add(sum.pixels[i], indirect.pixels[i]);
    assert_picture(&sum, &lit);
}

/* Light seeps through a gap into the half that the camera sees, which takes many bounces. Only
 * the sweeps differ between runs, and `patches` shows their result without further rays. */
static snapshot solve_through_gap(fixture *f, double tolerance_percent, lambert_stats *stats) {
    load(f, "5 1 1 0 0 1\n",
         "[solver]\nquality = draft\npatch_size = 0.25\ntolerance = %g\n"
         "[room]\nmin = 0 0 0\nmax = 6 2 2\nfloor = pale\nwalls = pale\nceiling = pale\n"
         "[quad]\ncorner = 3 0 0\nedge1 = 0 1.7 0\nedge2 = 0 0 2\nmaterial = pale\n"
         "[material pale]\nreflectance = 0.95 0.9 0.6\n"
         "[light]\nposition = 2.5 0.5 1\nintensity = 100\n"
         "[camera]\nposition = 5.9 1 1\ntarget = 3 1 1\nfov = 100\nwidth = 32\nheight = 24\n",
         tolerance_percent);
    solve(f, LAMBERT_FOCUS_ALL);
    *stats = lambert_solution_stats(f->solution);
    assert_true(stats->residual <= tolerance_percent / 100);
    return take_snapshot(f, LAMBERT_SHOW_PATCHES);
}

static void the_residual_bounds_what_further_sweeps_change(void **state) {
    lambert_stats tight, loose;
    snapshot settled = solve_through_gap(*state, 0.002, &tight);
    const double tolerances[] = {10, 3, 1, 0.2, 0.05};
    bool is_bound = true;
    for (size_t i = 0; i < COUNT_OF(tolerances); i++) {
        snapshot early = solve_through_gap(*state, tolerances[i], &loose);
        double change = 0;
        for (size_t j = 0; j < early.count; j++)
            change = greater(change,
                             fabs(luminance(early.pixels[j]) / luminance(settled.pixels[j]) - 1));
        print_message("%d sweeps: residual %.3g, changed by %.3g\n", (int)loose.sweeps,
                      loose.residual, change);
        assert_true(loose.sweeps < tight.sweeps && change > 0);
        is_bound &= change <= loose.residual + tight.residual;
    }
    assert_true(is_bound);
}

/* A cloud of tetrahedra, each about a pixel wide, in front of the camera. */
static void write_cloud(const char *path) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    uint64_t seed = 1;
    for (int i = 0; i < 6000; i++) {
        vec3 centre = draw_point(&seed, (vec3){2, 0.5, 0.25}, (vec3){2.5, 2.5, 2.25});
        vec3 u = vec_unit(draw_point(&seed, (vec3){-1, -1, -1}, (vec3){1, 1, 1}));
        vec3 v = vec_unit(vec_cross(u, (vec3){0.6, 0, 0.8}));
        const vec3 edges[] = {{0}, u, v, vec_cross(u, v)};
        for (size_t k = 0; k < COUNT_OF(edges); k++) {
            vec3 corner = vec_madd(centre, edges[k], 0.02);
            fprintf(file, "v %f %f %f\n", corner.x, corner.y, corner.z);
        }
        fputs("f -4 -2 -3\nf -4 -3 -1\nf -4 -1 -2\nf -3 -2 -1\n", file);
    }
    assert_int_equal(fclose(file), 0);
}

/* Too fine for the irradiance cache, so its pixels are deferred to the final gather, and in greater
 * numbers than the queue holds. One that was forgotten would show little but its emission. */
static void detail_finer_than_the_cache_is_lit(void **state) {
    fixture *f = *state;
    write_cloud("cloud.obj");
    load(f, NULL,
         "[room]\nmin = 0 0 0\nmax = 4 3 2.5\nfloor = hot\nwalls = hot\nceiling = hot\n"
         "[model]\nfile = cloud.obj\nmaterial = hot\nsmooth = false\n"
         "[material hot]\nreflectance = 0.5\nemission = 100\n"
         "[camera]\nposition = 0.1 1.5 1.25\ntarget = 4 1.5 1.25\nfov = 50\n"
         "width = 200\nheight = 200\n");
    solve(f, LAMBERT_FOCUS_CAMERAS);
    size_t width, height;
    const float *values = lambert_image_pixels(take_picture(f, LAMBERT_SHOW_LIT), &width, &height);
    double sum = 0;
    for (size_t i = 0; i < 3 * width * height; i++) {
        assert_in_range(lroundf(values[i]), 160, 240);
        sum += values[i];
    }
    assert_close(sum / (double)(3 * width * height), 200, SENSOR_LIMIT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grey_furnace_keeps_its_energy),
        cmocka_unit_test(each_channel_of_a_coloured_furnace_settles),
        cmocka_unit_test(a_very_dim_furnace_settles_too),
        cmocka_unit_test(a_maze_of_pure_colours_settles_soon),
        cmocka_unit_test(each_bounce_adds_one_term),
        cmocka_unit_test(direct_and_indirect_add_up_to_lit),
        cmocka_unit_test(the_residual_bounds_what_further_sweeps_change),
        cmocka_unit_test(detail_finer_than_the_cache_is_lit),
    };
    return RUN_WITH_FIXTURE(tests);
}
