/* The mean light on surfaces, and sensors that are buried. */
#include <stdlib.h>
#include <string.h>

#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"

#define COARSE "[solver]\npatch_size = 0.5\n"
#define QUICK COARSE "quality = draft\n"

/* A unit cube without its bottom. */
#define HOOD                                                                                       \
    "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\n"                     \
    "f 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\nf 5 6 7 8\n"
#define CUBE HOOD "f 4 3 2 1\n"

enum { MOST_SURFACES = 16 };

typedef struct table {
    lambert_surface rows[MOST_SURFACES];
    lambert_surface_detail details[MOST_SURFACES];
} table;

static table measure_by(fixture *f, lambert_grouping by, size_t expected_count) {
    if (!f->solution)
        solve(f, LAMBERT_FOCUS_SURFACES);
    lambert_surface *surfaces;
    lambert_surface_detail *details;
    size_t count;
    lambert_error error;
    assert_ok(
        lambert_measure_surface_details(f->solution, by, &surfaces, &details, &count, &error));
    assert_int_equal(count, expected_count);
    table found = {0};
    memcpy(found.rows, surfaces, count * sizeof *surfaces);
    memcpy(found.details, details, count * sizeof *details);
    lambert_free(surfaces);
    lambert_free(details);
    return found;
}

static void write_model(const char *text) {
    lambert_error error;
    assert_ok(lambert_write_file("model.obj", text, strlen(text), &error));
}

static double flux_on(lambert_surface surface) {
    return surface.area_m2 * surface.mean_lux;
}

/* Each face of a cube gets a sixth of a central lamp's flux, and as much again from reflections. */
static void a_room_receives_all_of_its_lamp(void **state) {
    load(*state, NULL,
         COARSE "[room]\nmin = 0 0 0\nmax = 2 2 2\n[light]\nposition = 1 1 1\nflux = 1200\n");
    table faces = measure_by(*state, LAMBERT_BY_FACE, 6);
    for (size_t i = 0; i < 6; i++) {
        assert_int_equal(faces.rows[i].face, i + 1);
        assert_close(faces.rows[i].area_m2, 4, EXACT);
        assert_close(faces.rows[i].mean_lux, 100, 1);
    }
}

static void narrow_beams_and_near_lamps_count_in_full(void **state) {
    load(*state, NULL,
         COARSE "[quad]\n" FLOOR "[light]\nposition = 1 2 3\nflux = 100\ncone_angle = 5\n");
    assert_close(flux_on(measure_by(*state, LAMBERT_BY_OBJECT, 1).rows[0]), 100, 1);
    load(*state, NULL, COARSE "[quad]\n" RUG "[light]\nposition = 0 0 0.02\nintensity = 100\n");
    assert_close(flux_on(measure_by(*state, LAMBERT_BY_OBJECT, 1).rows[0]),
                 100 * 4 * asin(1 / (1 + 0.02 * 0.02)), 1);
}

/* The beams cover a ten-millionth of the field. The second passes a pane, and falls on its back. */
static void a_pencil_beam_on_a_field_counts_in_full(void **state) {
#define FIELD "[quad]\ncorner = -50 -50 0\nedge1 = 100 0 0\nedge2 = 0 100 0\n"
#define PENCIL "flux = 100\ncone_angle = 0.7\nsoftness = 0\n"
    load(*state, NULL,
         "[solver]\npatch_size = 5\nbounces = 0\n" FIELD "[light]\nposition = 1 2 3\n" PENCIL
         "[light up]\nposition = 7 2 -3\ndirection = 0 0 1\n" PENCIL
         "[quad pane]\ncorner = 6 1 -2\nedge1 = 2 0 0\nedge2 = 0 2 0\nmaterial = pane\n"
         "[material pane]\ntransmittance = 0.5\n");
    table objects = measure_by(*state, LAMBERT_BY_OBJECT, 2);
    assert_close(flux_on(objects.rows[0]), 100, 1);
    assert_true(objects.details[0].error_percent > 0 && objects.details[0].error_percent < 1);
    assert_close(objects.details[0].back_mean_lux * 1e4, 50, 1);
}

/* The ground reflects a fifth of the sky's light, and a floor hides the back of the ceiling below.
 */
static void backs_have_their_own_light(void **state) {
    load(*state, NULL,
         COARSE
         "[sky]\nmodel = uniform\nilluminance = 1000\nground_reflectance = 0.2\n[quad]\n" RUG);
    table rug = measure_by(*state, LAMBERT_BY_OBJECT, 1);
    assert_close(rug.rows[0].mean_lux, 1000, 1);
    assert_close(rug.details[0].back_mean_lux, 200, 1);
    load(*state, NULL,
         QUICK "[room]\nmin = 0 0 0\nmax = 2 2 2\n[room above]\nmin = 0 0 2\nmax = 2 2 4\n"
               "[light]\nposition = 1 1 3\nflux = 1200\n");
    assert_near(measure_by(*state, LAMBERT_BY_OBJECT, 2).details[0].back_mean_lux, 0, 0.01);
}

static void a_tiny_face_sees_an_emitter(void **state) {
    load(*state, NULL,
         COARSE "[quad speck]\ncorner = 0 0 0\nedge1 = 0.002 0 0\nedge2 = 0 0.002 0\n"
                "[quad]\n" ROOF GLOW);
    assert_close(measure_by(*state, LAMBERT_BY_FACE, 2).rows[0].mean_lux,
                 100 * PI * square_view_factor(), 1);
}

static void light_falls_once_and_on_fronts(void **state) {
    load(*state, NULL,
         QUICK NOON "[quad floor]\n" FLOOR "[quad rug]\n" RUG
                    "[quad flipped]\ncorner = 9 9 0\nedge1 = 0 1 0\nedge2 = 1 0 0\n");
    table objects = measure_by(*state, LAMBERT_BY_OBJECT, 3);
    assert_close(objects.rows[0].mean_lux, 960, 0.5);
    assert_close(objects.rows[1].mean_lux, 1000, EXACT);
    assert_close(objects.rows[2].mean_lux, 0, EXACT);
    assert_close(objects.details[2].back_mean_lux, 1000, EXACT);
    assert_close(objects.details[0].back_mean_lux, 0, EXACT);
}

/* From outside, a cupboard's back has coplanar priority over the wall that it stands against. */
static void furniture_gets_no_light_through_walls(void **state) {
    load(*state, NULL,
         QUICK NOON
         "[sky]\nilluminance = 10000\n[room]\nmin = 0 0 0\nmax = 4 4 3\n"
         "[box cupboard]\nmin = 0 0 0\nmax = 1 0.5 2\n[box column]\nmin = 2 2 0\nmax = 2.3 2.3 3\n"
         "[box wardrobe]\nmin = 3.4 3 0\nmax = 4 4 3\n");
    table objects = measure_by(*state, LAMBERT_BY_OBJECT, 4);
    assert_near(objects.rows[1].mean_lux, 0, 0.01);
    assert_near(objects.rows[2].mean_lux, 0, 0.01);
    assert_near(objects.rows[3].mean_lux, 0, 0.01);
}

/* The room and the wardrobe in its corner are turned together. */
static void furniture_gets_no_light_through_turned_walls(void **state) {
    write_model(CUBE);
    load(*state, NULL,
         QUICK "[sky]\nilluminance = 10000\n"
               "[model room]\nfile = model.obj\nflip = true\nscale = 4 4 3\nrotation = 0 0 30\n"
               "[model wardrobe]\nfile = model.obj\nscale = 0.6 1 3\nrotation = 0 0 30\n");
    assert_near(measure_by(*state, LAMBERT_BY_OBJECT, 2).rows[1].mean_lux, 0, 10);
}

static void a_roof_with_a_ceiling_on_its_back_keeps_its_light(void **state) {
    load(*state, NULL,
         QUICK NOON
         "[room]\nmin = 0 0 0\nmax = 4 4 3\n[box]\nmin = 0 0 0\nmax = 4 4 3\nmaterial = brick\n"
         "[material brick]\nreflectance = 0.3\n[box table]\nmin = 1 1 0.7\nmax = 3 3 0.8\n");
    assert_close(flux_on(measure_by(*state, LAMBERT_BY_OBJECT, 3).rows[1]), 16000, 0.5);
}

/* Face n has an area of n m2, but the third has none and the fifth repeats the fourth. */
static void surfaces_follow_the_file(void **state) {
    write_model("v 0 0 0\nv 2 0 0\nv 0 1 0\nv 0 -2 0\nv 0 0 4\nv 0 0 -6\n"
                "usemtl red\nf 1 2 3\no desk\nf 1 2 4\nf 1 2 2\no chair\nusemtl blue\n"
                "f 1 2 5\nf 2 5 1\no desk\nusemtl red\nf 1 2 6\n");
    load(*state, NULL, QUICK NOON "[model things]\nfile = model.obj\n");
    table faces = measure_by(*state, LAMBERT_BY_FACE, 4);
    const size_t numbers[] = {1, 2, 4, 6};
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(faces.rows[i].face, numbers[i]);
        assert_close(faces.rows[i].area_m2, (double)numbers[i], EXACT);
    }
    table objects = measure_by(*state, LAMBERT_BY_OBJECT, 3);
    const char *names[] = {"things", "desk", "chair"};
    for (size_t i = 0; i < 3; i++)
        assert_string_equal(objects.rows[i].name, names[i]);
    assert_close(objects.rows[1].area_m2, 8, EXACT);
    table materials = measure_by(*state, LAMBERT_BY_MATERIAL, 2);
    assert_string_equal(materials.rows[0].name, "red");
    assert_close(materials.rows[0].area_m2, 9, EXACT);
}

/* ---- Buried sensors ---- */

static void furniture_buries_though_it_leaks_or_leans(void **state) {
    write_model(HOOD);
    const lambert_reading *r = MEASURE(
        *state,
        "1.5 1.5 0.75 0 0 1\n1.5 1.5 0.5 0 0 -1\n"  /* in the hood */
        "0.2 0.2 0.75 0 0 1\n4.7 0.2 0.799 0 0 1\n" /* in a cupboard, and in a stack of boxes */
        "3.5 3.5 0.74 0 0 1\n1.5 1.5 0 0 0 1\n",    /* under a table, and on the floor below */
        QUICK
        "[room]\nmin = 0 0 0\nmax = 5 5 3\n[model]\nfile = model.obj\nposition = 1 1 0.1\n"
        "[box cupboard]\nmin = 0 0 0\nmax = 0.6 0.6 3\n"
        "[box low]\nmin = 4.5 0 0\nmax = 5 0.5 0.8\n[box high]\nmin = 4.5 0 0.8\nmax = 5 0.5 2\n"
        "[quad table]\ncorner = 3 3 0.75\nedge1 = 1 0 0\nedge2 = 0 1 0\n"
        "[light]\nposition = 3 2 2.5\nintensity = 100\n");
    assert_true(r[0].lux > 0);
    for (size_t i = 0; i < 6; i++)
        assert_int_equal(r[i].buried, i < 4);
}

/* The block is as large as a room, and two of its walls are hidden by the room's. */
static void turned_furniture_and_a_block_in_a_corner_bury(void **state) {
    write_model(HOOD);
    const lambert_reading *r =
        MEASURE(*state, "4 4 0.75 0 0 1\n1.63 0.46 1.4 0 0 1\n4.5 3.4 0.75 0 0 1\n",
                QUICK "[room]\nmin = 0 0 0\nmax = 5 5 3\n[box]\nmin = 0 0 0\nmax = 3 3 2.5\n"
                      "[model]\nfile = model.obj\nrotation = 0 0 45\nposition = 4 3.3 0\n"
                      "[light]\nposition = 4 2 2.5\nintensity = 100\n");
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(r[i].buried, i < 2);
}

/* In three sides of a cupboard, in two walls, in a corner, and in the cupboard's back. */
static void a_sensor_in_a_wall_reads_in_front_of_it(void **state) {
    const lambert_reading *r =
        MEASURE(*state,
                "1 1.5 0.75 0 0 1\n0.5 2 0.75 0 0 1\n1 2 0.75 0 0 1\n0 4 0.75 0 0 1\n"
                "5 3 0.75 0 0 1\n5 5 0.75 0 0 1\n0 1.5 0.75 0 0 1\n",
                QUICK "[room]\nmin = 0 0 0\nmax = 5 5 3\n[material room]\nreflectance = 0\n"
                      "[box]\nmin = 0 1 0\nmax = 1 2 2\n[material box]\nreflectance = 0\n"
                      "[light]\nposition = 3 3 2.75\nintensity = 100\nradius = 0.1\n");
    for (size_t i = 0; i < 6; i++) {
        double distance2 = 4 + pow(r[i].position[0] - 3, 2) + pow(r[i].position[1] - 3, 2);
        assert_close(r[i].lux, 200 / pow(distance2, 1.5), 0.1);
        assert_false(r[i].buried);
    }
    assert_true(r[6].buried);
}

static void a_room_with_outward_faces_buries_nothing(void **state) {
    const lambert_reading *r = MEASURE(*state, "0.5 0.5 0.2 0 0 1\n",
                                       QUICK "[box]\nmin = 0 0 0\nmax = 1 1 1\n[sky]\n"
                                             "[light]\nposition = 0.5 0.5 0.8\nintensity = 10\n");
    assert_false(r[0].buried);

    write_model(HOOD); /* lit by day through a slit all round */
    r = MEASURE(*state, "2 2 0.75 0 0 1\n",
                QUICK
                "[model]\nfile = model.obj\nscale = 4\nposition = 0 0 0.3\n[sky]\n[quad]\n" FLOOR);
    assert_false(r[0].buried);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_room_receives_all_of_its_lamp),
        cmocka_unit_test(narrow_beams_and_near_lamps_count_in_full),
        cmocka_unit_test(a_pencil_beam_on_a_field_counts_in_full),
        cmocka_unit_test(backs_have_their_own_light),
        cmocka_unit_test(a_tiny_face_sees_an_emitter),
        cmocka_unit_test(light_falls_once_and_on_fronts),
        cmocka_unit_test(furniture_gets_no_light_through_walls),
        cmocka_unit_test(furniture_gets_no_light_through_turned_walls),
        cmocka_unit_test(a_roof_with_a_ceiling_on_its_back_keeps_its_light),
        cmocka_unit_test(surfaces_follow_the_file),
        cmocka_unit_test(furniture_buries_though_it_leaks_or_leans),
        cmocka_unit_test(turned_furniture_and_a_block_in_a_corner_bury),
        cmocka_unit_test(a_sensor_in_a_wall_reads_in_front_of_it),
        cmocka_unit_test(a_room_with_outward_faces_buries_nothing),
    };
    return RUN_WITH_FIXTURE(tests);
}
