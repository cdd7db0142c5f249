/* Each kind of light against its closed form. */
#include <stdio.h>
#include <stdlib.h>

#include "base/sampling.h"
#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"

static vec3 vector(const double components[3]) {
    return (vec3){components[0], components[1], components[2]};
}

static double lamp_lux(vec3 lamp, double cd, vec3 position, vec3 normal) {
    vec3 way = vec_sub(lamp, position);
    return cd * greater(vec_dot(vec_unit(way), normal), 0) / vec_dot(way, way);
}

/* ---- Lamps ---- */

static void a_lamp_follows_inverse_square_and_cosine(void **state) {
    const lambert_reading *r = MEASURE(
        *state,
        "0 0 3.9 0 0 1\n0 0 3 0 0 1\n0 0 0 0 0 1\n3 0 0 0 0 1\n3 0 2 -1 0 0\n0 300 4 0 -1 1\n"
        "3 0 2 1 0 0\n",
        SOLVER "[light]\nposition = 0 0 4\nintensity = 100\n");
    for (size_t i = 0; i < 7; i++)
        assert_close(r[i].lux,
                     lamp_lux((vec3){0, 0, 4}, 100, vector(r[i].position), vector(r[i].normal)),
                     EXACT);
}

/* Rays start a little way off a surface, the more so the larger the scene. That must not show. */
static void a_large_scene_leaves_a_sensor_where_it_is(void **state) {
    const lambert_reading *r =
        MEASURE(*state, "0 0 0.75 0 0 1\n",
                "[solver]\nquality = draft\n[light]\nposition = 0 0 1\nintensity = 100\n"
                "[quad]\ncorner = -50 -50 0\nedge1 = 100 0 0\nedge2 = 0 100 0\n" BLACK);
    assert_close(r[0].lux, 1600, SAMPLED);
}

static void a_colour_tints_and_leaves_the_lux(void **state) {
    const lambert_reading *r =
        MEASURE(*state, "0 0 0 0 0 1\n",
                SOLVER "[quad]\n" FLOOR PALE LOOK_DOWN
                       "[light]\nposition = 0 0 2\nflux = 1000\ncolor = 1 0.5 0.25\n");
    double lux = 1000 / (4 * PI) / 4;
    assert_close(r[0].lux, lux, EXACT);
    vec3 seen = take_snapshot(*state, LAMBERT_SHOW_LIT).pixels[0];
    assert_close(luminance(seen), 0.8 * lux / PI, EXACT);
    assert_close(seen.x, 2 * seen.y, EXACT);
    assert_close(seen.x, 4 * seen.z, EXACT);
}

/* As in glTF: the square of a ramp in the cosine, here from 60 degrees in to 30. */
static void a_spot_fades_towards_its_rim(void **state) {
    const lambert_reading *r = MEASURE(
        *state, "0 0 0 0 0 1\n1 0 0 0 0 1\n0 1.5 0 0 0 1\n-2 0 0 0 0 1\n2 2 0 0 0 1\n4 0 0 0 0 1\n",
        SOLVER "[light]\nposition = 0 0 2\nintensity = 100\ncone_angle = 120\nsoftness = 0.5\n");
    for (size_t i = 0; i < 6; i++) {
        double cosine = vec_unit(vec_sub((vec3){0, 0, 2}, vector(r[i].position))).z;
        double ramp = clamp((cosine - 0.5) / (sqrt(0.75) - 0.5), 0, 1);
        assert_close(r[i].lux, 100 * ramp * ramp * pow(cosine, 3) / 4, EXACT);
    }
}

/* The roof's edge cuts each disc half a radius from its centre. */
static void lamp_and_sun_cast_the_shadows_of_discs(void **state) {
    double visible = 1 - (PI / 3 - sqrt(3) / 4) / PI;
    const lambert_reading *r =
        MEASURE(*state, "1.01 0 0 0 0 1\n",
                SOLVER "[quad]\n" ROOF BLACK
                       "[light]\nposition = 1.01 0 2\nintensity = 400\nradius = 0.04\n");
    assert_close(r[0].lux, 100 * visible, SAMPLED);
    r = MEASURE(*state, "1.0023126 0 0 0 0 1\n0.99 0 0 0 0 1\n1.01 0 0 0 0 1\n",
                SOLVER "[quad]\n" ROOF BLACK NOON);
    assert_close(r[0].lux, 1000 * visible, SAMPLED);
    assert_close(r[1].lux, 0, EXACT);
    assert_close(r[2].lux, 1000, EXACT);
}

/* 0.9 of the sun's radius is behind the roof's edge, which leaves a segment of its disc. */
static void a_sliver_of_the_sun_is_not_missed(void **state) {
    double angle = acos(0.9), visible = (angle - 0.9 * sin(angle)) / PI;
    for (int seed = 1; seed <= 8; seed++) {
        const lambert_reading *r = MEASURE(*state, "0.9958374 0 0 0 0 1\n",
                                           SOLVER "seed = %d\n[quad]\n" ROOF BLACK NOON, seed);
        assert_close(r[0].lux, 1000 * visible, 3 * SAMPLED);
    }
}

static void a_radius_takes_no_light_through_a_ceiling(void **state) {
    const double heights[] = {0.99, 1};
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        const lambert_reading *r =
            MEASURE(*state, "3 0 0 0 0 1\n0.5 0 1.2 0 0 -1\n",
                    SOLVER "[quad]\n" ROOF BLACK
                           "[light]\nposition = 0 0 %g\nintensity = 100\nradius = 0.1\n",
                    heights[i]);
        assert_close(r[0].lux, 100 * heights[i] / pow(9 + heights[i] * heights[i], 1.5), EXACT);
        if (heights[i] < 1)
            assert_close(r[1].lux, 0, EXACT);
    }
}

enum { MOST_LAMPS = 1000 };

typedef struct lamp_list {
    size_t count;
    vec3 positions[MOST_LAMPS];
    double cd[MOST_LAMPS];
} lamp_list;

/* Lamps above the roof whose strengths differ a hundredfold. The caller frees their sections. */
static char *hang_lamps(lamp_list *lamps) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_non_null(stream);
    uint64_t seed = lamps->count;
    for (size_t i = 0; i < lamps->count; i++) {
        vec3 p = lamps->positions[i] = draw_point(&seed, (vec3){-9, -9, 1.5}, (vec3){9, 9, 4});
        lamps->cd[i] = pow(10, draw(&seed, 0, 2));
        fprintf(stream, "[light %zu]\nposition = %.9g %.9g %.9g\nintensity = %.9g\n", i, p.x, p.y,
                p.z, lamps->cd[i]);
    }
    assert_int_equal(fclose(stream), 0);
    return text;
}

/* At a point below the roof's plane, of the lamps that the roof does not hide. */
static double summed_lux(const lamp_list *lamps, vec3 position, vec3 normal) {
    double lux = 0;
    for (size_t i = 0; i < lamps->count; i++) {
        vec3 way = vec_sub(lamps->positions[i], position);
        vec3 crossing = vec_madd(position, way, (1 - position.z) / way.z);
        if (fabs(crossing.x) > 1 || fabs(crossing.y) > 1)
            lux += lamp_lux(lamps->positions[i], lamps->cd[i], position, normal);
    }
    return lux;
}

static void many_lamps_give_their_sum(void **state) {
    const size_t counts[] = {16, 17, 100, MOST_LAMPS};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        lamp_list lamps = {.count = counts[i]};
        char *sections = hang_lamps(&lamps);
        const lambert_reading *r = MEASURE(
            *state, "0 0 0 0 0 1\n1.2 0.3 0.5 0 0 1\n-4 3 0 0 0 1\n3 -2 0.8 -1 0 0\n30 0 0 0 0 1\n",
            SOLVER "bounces = 0\n[quad a]\n" ROOF BLACK "[quad b]\n" RUG PALE LOOK_DOWN "%s",
            sections);
        free(sections);
        print_message("%zu lamps\n", lamps.count);
        for (size_t j = 0; j < 5; j++)
            assert_close(r[j].lux, summed_lux(&lamps, vector(r[j].position), vector(r[j].normal)),
                         SAMPLED);
        assert_close(mean_luminance(*state, LAMBERT_SHOW_LIT),
                     0.8 / PI * summed_lux(&lamps, (vec3){0, 0, 0}, (vec3){0, 0, 1}), 2 * SAMPLED);
    }
}

/* The lamps' middles are all in view from the first sensor, and all hidden from the second. */
/* The edge halves the sun's disc, in a penumbra only five of the wide scene's ray offsets across.
 */
static void a_ray_offset_does_not_move_a_sensor_in_a_penumbra(void **state) {
    const lambert_reading *r = MEASURE(*state, "0 0 0 0 0 1\n",
                                       SOLVER "[sun]\ndirection = 1 0 1\nilluminance = 1000\n"
                                              "[box]\nmin = 0.1 -10 0.05\nmax = 20 10 0.1\n" BLACK);
    assert_close(r->lux, 1000 * sqrt(0.5) / 2, SAMPLED);
}

static void many_lamps_cast_penumbras(void **state) {
    double hidden = (PI / 3 - sqrt(3) / 4) / PI;
    const lambert_reading *r =
        MEASURE(*state, "1.01 0 0 0 0 1\n0.97 0 0 0 0 1\n",
                SOLVER "[quad]\n" ROOF BLACK "[light]\nposition = 1.01 0 2\nintensity = 20\n"
                       "radius = 0.04\ncount = 1 20 1\nspacing = 0 0.0001 0\n");
    assert_close(r[0].lux, 100 * (1 - hidden), SAMPLED);
    assert_close(r[1].lux, 100 * hidden, 2 * SAMPLED);
}

static void spots_too_many_to_enumerate_are_sampled(void **state) {
    const lambert_reading *r =
        MEASURE(*state, "0.37 0.21 0 0 0 1\n",
                SOLVER "[quad]\n" FLOOR BLACK "[light]\nposition = -5 -5 2\nintensity = 1\n"
                       "cone_angle = 100\nsoftness = 0\ncount = 100 100 1\nspacing = 0.1 0.1 0\n");
    double lux = 0;
    for (int row = 0; row < 100; row++)
        for (int column = 0; column < 100; column++) {
            vec3 at = {-5 + 0.1 * column, -5 + 0.1 * row, 2};
            if (2 / vec_length(vec_sub(at, vector(r->position))) > cos(radians(50)))
                lux += lamp_lux(at, 1, vector(r->position), (vec3){0, 0, 1});
        }
    assert_close(r->lux, lux, SAMPLED);
}

/* ---- Plates ---- */

#define UNIT_PLATE "[quad]\ncorner = 0 0 0\nedge1 = 1 0 0\nedge2 = 0 1 0\n"

/* Lambert's contour integral: the fraction of a sensor's view that the unit plate fills. */
static double plate_factor(const lambert_reading *sensor) {
    const vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}};
    double sum = 0;
    for (size_t i = 0; i < 4; i++) {
        vec3 a = vec_unit(vec_sub(corners[i], vector(sensor->position)));
        vec3 b = vec_unit(vec_sub(corners[(i + 1) % 4], vector(sensor->position)));
        sum += acos(vec_dot(a, b)) * vec_dot(vec_unit(vec_cross(a, b)), vector(sensor->normal));
    }
    return fabs(sum) / (2 * PI);
}

/* Covers a second unit square with sensors. The first plate shows 100 cd/m2 either way. */
static void check_plates(fixture *f, vec3 corner, vec3 edge1, vec3 edge2, double factor) {
    enum { SIDE = 12, COUNT = SIDE * SIDE };
    char points[COUNT * 64], *end = points;
    vec3 n = vec_cross(edge1, edge2);
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++) {
            vec3 p = vec_madd(corner, edge1, (column + 0.5) / SIDE);
            p = vec_madd(p, edge2, (row + 0.5) / SIDE);
            end += snprintf(end, 64, "%g %g %g %g %g %g\n", p.x, p.y, p.z, n.x, n.y, n.z);
        }
    const char *const plates[] = {UNIT_PLATE GLOW, UNIT_PLATE PALE
                                  "[sun]\ndirection = -1 0 1\nilluminance = 555.3604\n"};
    for (size_t i = 0; i < COUNT_OF(plates); i++) {
        const lambert_reading *r = MEASURE(f, points, SOLVER "%s", plates[i]);
        double mean = 0;
        for (size_t j = 0; j < COUNT; j++) {
            assert_close(r[j].lux, 100 * PI * plate_factor(&r[j]), 3 * SAMPLED);
            mean += r[j].lux / COUNT;
        }
        assert_close(mean, 100 * PI * factor, 0.3);
    }
}

/* The view factors between unit squares are those of any textbook on heat transfer. */
static void parallel_plates_match_their_view_factor(void **state) {
    check_plates(*state, (vec3){0, 0, 1}, (vec3){0, 1, 0}, (vec3){1, 0, 0}, 0.19982);
}

static void perpendicular_plates_match_their_view_factor(void **state) {
    check_plates(*state, (vec3){0, 0, 0}, (vec3){0, 1, 0}, (vec3){0, 0, 1}, 0.20004);
}

/* ---- Daylight ---- */

/* Up, towards +x, towards -x and down, far from the only face. */
#define OPEN_AIR "0 900 0 0 0 1\n0 900 0 1 0 0\n0 900 0 -1 0 0\n0 900 0 0 0 -1\n"
#define SLANTED_SUN "[sun]\ndirection = 3 0 4\nilluminance = 1000\n"

static void check_open_air(fixture *f, const char *daylight, const double lux[4], double percent) {
    const lambert_reading *r =
        MEASURE(f, OPEN_AIR, SOLVER "[quad]\n" RUG PALE LOOK_DOWN "%s", daylight);
    for (size_t i = 0; i < 4; i++)
        assert_close(r[i].lux, lux[i], percent);
    assert_close(mean_luminance(f, LAMBERT_SHOW_LIT), 0.8 * lux[0] / PI, percent);
}

static void the_sun_follows_the_cosine_and_sets(void **state) {
    check_open_air(*state, SLANTED_SUN, (double[]){800, 600, 0, 0}, EXACT);
    check_open_air(*state, "[sun]\ndirection = 3 0 -4\n", (double[]){0, 0, 0, 0}, EXACT);
}

static void an_upright_sensor_sees_half_sky_and_half_ground(void **state) {
    check_open_air(*state, "[sky]\nmodel = uniform\nilluminance = 1000\nground_reflectance = 0.3\n",
                   (double[]){1000, 650, 650, 300}, SAMPLED);
}

/* The zenith shows 9 / (7 pi) times the level lux, and gives a wall pi / 6 + 4 / 9 times that. */
static void an_overcast_sky_is_brightest_overhead(void **state) {
    double upright = 1000 * 9 / (7 * PI) * (PI / 6 + 4.0 / 9);
    check_open_air(*state, "[sky]\nilluminance = 1000\nground_reflectance = 0\n",
                   (double[]){1000, upright, upright, 0}, SAMPLED);
}

static void the_sun_lights_the_ground(void **state) {
    double ground = 0.2 * (800 + 1000), upright = (1000 + ground) / 2;
    check_open_air(*state, SLANTED_SUN "[sky]\nmodel = uniform\nilluminance = 1000\n",
                   (double[]){1800, 600 + upright, upright, ground}, SAMPLED);
}

/* Lux and coefficients are gendaylit's for this hour. The upright sensors' sky is summed here. */
static void the_weather_gives_a_perez_sky(void **state) {
    FILE *file = fopen("hour.wea", "w");
    assert_non_null(file);
    fputs("latitude 37.72\nlongitude 122.22\ntime_zone 120\nweather_data_file_units 1\n"
          "3 6 15.5 339 216\n",
          file);
    assert_int_equal(fclose(file), 0);
    const vec3 sun = {-0.733817, -0.485339, 0.475351};
    const double direct = 30788, diffuse = 26465, global = diffuse + direct * sun.z;

    enum { POINTS = 100000 };
    double level = 0, east = 0, west = 0;
    for (int i = 0; i < POINTS; i++) {
        vec3 to = cone_direction((vec3){0, 0, 1}, (i + 0.5) / POINTS, i * GOLDEN_TURN);
        double near = vec_dot(to, sun);
        double value = (1 - 1.10172 * exp(-0.87477 / to.z)) *
                       (1 + 11.62476 * exp(-3.08723 * acos(near)) + 0.07138 * near * near);
        level += value * to.z;
        east += value * greater(to.x, 0);
        west += value * greater(-to.x, 0);
    }
    check_open_air(*state, "[weather]\nfile = hour.wea\n[sun]\ntime = 2026-03-06T15:30-08:00\n",
                   (double[]){global, diffuse * east / level + 0.1 * global,
                              diffuse * west / level + 0.1 * global - direct * sun.x, 0.2 * global},
                   SAMPLED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lamp_follows_inverse_square_and_cosine),
        cmocka_unit_test(a_large_scene_leaves_a_sensor_where_it_is),
        cmocka_unit_test(a_colour_tints_and_leaves_the_lux),
        cmocka_unit_test(a_spot_fades_towards_its_rim),
        cmocka_unit_test(lamp_and_sun_cast_the_shadows_of_discs),
        cmocka_unit_test(a_sliver_of_the_sun_is_not_missed),
        cmocka_unit_test(a_radius_takes_no_light_through_a_ceiling),
        cmocka_unit_test(many_lamps_give_their_sum),
        cmocka_unit_test(a_ray_offset_does_not_move_a_sensor_in_a_penumbra),
        cmocka_unit_test(many_lamps_cast_penumbras),
        cmocka_unit_test(spots_too_many_to_enumerate_are_sampled),
        cmocka_unit_test(parallel_plates_match_their_view_factor),
        cmocka_unit_test(perpendicular_plates_match_their_view_factor),
        cmocka_unit_test(the_sun_follows_the_cosine_and_sets),
        cmocka_unit_test(an_upright_sensor_sees_half_sky_and_half_ground),
        cmocka_unit_test(an_overcast_sky_is_brightest_overhead),
        cmocka_unit_test(the_sun_lights_the_ground),
        cmocka_unit_test(the_weather_gives_a_perez_sky),
    };
    return RUN_WITH_FIXTURE(tests);
}
