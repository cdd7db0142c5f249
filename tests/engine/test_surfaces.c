/* What fronts and backs do, and what holds where faces, lamps and sensors coincide. */
#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"

#define CEILING "corner = -5 -5 1\nedge1 = 0 10 0\nedge2 = 10 0 0\n"
#define FLIPPED_CEILING "corner = -5 -5 1\nedge1 = 10 0 0\nedge2 = 0 10 0\n"
#define FLIPPED_ROOF "corner = -1 -1 1\nedge1 = 2 0 0\nedge2 = 0 2 0\n"

/* The origin's luminance at noon, in a picture and as a sensor just above it takes it. */
static void assert_shown(fixture *f, const char *faces, double cd_m2) {
    const lambert_reading *r = MEASURE(f, "0 0 0.01 0 0 -1\n", SOLVER NOON LOOK_DOWN "%s", faces);
    assert_close(r[0].lux, PI * cd_m2, SAMPLED);
    assert_close(mean_luminance(f, LAMBERT_SHOW_LIT), cd_m2, SAMPLED);
}

static void a_back_reflects_like_a_front(void **state) {
    assert_shown(*state, "[quad]\n" FLIPPED_RUG PALE, 800 / PI);
}

static void each_side_has_its_own_light(void **state) {
    const lambert_reading *r = MEASURE(*state, "0 0 1 0 0 -1\n0 0 -1 0 0 1\n0 0 -0.001 0 0 1\n",
                                       SOLVER NOON "[quad]\n" RUG PALE);
    assert_close(r[0].lux, 800 * square_view_factor(), SAMPLED);
    assert_close(r[1].lux, 0, EXACT);
    assert_close(r[2].lux, 0, EXACT);
}

static void a_rug_lies_on_the_floor_in_either_order(void **state) {
    assert_shown(*state, "[quad a]\n" FLOOR DARK "[quad b]\n" RUG PALE, 800 / PI);
    assert_shown(*state, "[quad a]\n" RUG PALE "[quad b]\n" FLOOR DARK, 800 / PI);
}

static void a_rug_reflects_up_to_its_edges(void **state) {
    const lambert_reading *r = MEASURE(*state, "0 0 1 0 0 -1\n",
                                       SOLVER NOON "[quad a]\n" FLOOR BLACK "[quad b]\n" RUG PALE);
    assert_close(r[0].lux, 800 * square_view_factor(), SAMPLED);
}

static void coplanar_priority_goes_to_fronts_and_then_emitters(void **state) {
    assert_shown(*state, "[quad a]\n" FLIPPED_RUG GLOW "[quad b]\n" FLOOR DARK, 200 / PI);
    assert_shown(*state, "[quad a]\n" RUG PALE "[quad b]\n" FLOOR GLOW, 100);
}

/* The fractions of the glowing roof's light that arrive 1 m below it and 1 m above it. */
static void assert_emitted(fixture *f, const char *faces, double below, double above) {
    const lambert_reading *r = MEASURE(f, "0 0 0 0 0 1\n0 0 2 0 0 -1\n", SOLVER "%s", faces);
    assert_close(r[0].lux, below * 100 * PI * square_view_factor(), SAMPLED);
    assert_close(r[1].lux, above * 100 * PI * square_view_factor(), SAMPLED);
}

static void only_fronts_emit(void **state) {
    assert_emitted(*state, "[quad]\n" ROOF GLOW, 1, 0);
    assert_emitted(*state, "[quad a]\n" ROOF GLOW "[quad b]\n" FLIPPED_ROOF "material = glow\n", 1,
                   1);
}

static void a_panel_shines_from_the_plane_of_the_ceiling(void **state) {
    assert_emitted(*state, "[quad a]\n" CEILING PALE "[quad b]\n" ROOF GLOW, 1, 0);
    assert_emitted(*state, "[quad a]\n" ROOF GLOW "[quad b]\n" FLIPPED_CEILING PALE, 1, 0);
}

/* The double has the same triangles, then the other diagonal, then covers only a part. */
static void doubled_emitters_count_once(void **state) {
#define DOUBLE "[quad a]\n" ROOF GLOW "[quad b]\nmaterial = glow\n"
    assert_emitted(*state, DOUBLE ROOF, 1, 0);
    assert_emitted(*state, DOUBLE "corner = -1 1 1\nedge1 = 2 0 0\nedge2 = 0 -2 0\n", 1, 0);
    assert_emitted(*state, DOUBLE "corner = -0.7 -0.4 1\nedge1 = 0 1 0\nedge2 = 1 0 0\n", 1, 0);
}

/* The gaps run from coplanar, past the ray offset, to clearly apart. */
static void an_emitter_hides_one_just_behind_it(void **state) {
    for (int micrometres = 8; micrometres < 400; micrometres += micrometres / 2) {
        const lambert_reading *r = MEASURE(
            *state, "0 0 0 0 0 1\n",
            SOLVER DOUBLE "corner = -1 -1 1.%06d\nedge1 = 0 2 0\nedge2 = 2 0 0\n", micrometres);
        assert_close(r[0].lux, 100 * PI * square_view_factor(), SAMPLED);
    }
}

static void a_sensor_on_a_surface_reads_the_side_that_it_faces(void **state) {
    const lambert_reading *r = MEASURE(
        *state, "0.3 0.2 0 0 0 1\n0.3 0.2 0 0 0 -1\n1 1 0 0 0 1\n0 0 0 0 0 1\n",
        SOLVER NOON "[quad a]\n" FLOOR DARK "[quad b]\n" RUG PALE "[quad c]\n" FLIPPED_RUG BLACK);
    assert_close(r[0].lux, 1000, EXACT);
    assert_close(r[1].lux, 0, EXACT);
    assert_close(r[2].lux, 1000, EXACT); /* on a corner */
    assert_close(r[3].lux, 1000, EXACT); /* on the diagonals */
}

static void a_sensor_on_an_emitter_does_not_see_it(void **state) {
    const lambert_reading *r =
        MEASURE(*state, "0 0 0 0 0 1\n",
                SOLVER "[quad a]\n" ROOF GLOW "[quad b]\n" RUG "material = glow\n");
    assert_close(r[0].lux, 100 * PI * square_view_factor(), SAMPLED);
}

static void a_lamp_on_a_face_is_not_shaded_by_it(void **state) {
    const lambert_reading *r =
        MEASURE(*state, "0 0 0 0 0 1\n20 0 0 0 0 1\n",
                SOLVER "[quad]\n" CEILING BLACK "[light]\nposition = 0 0 1\nintensity = 100\n");
    assert_close(r[0].lux, 100, EXACT);
    assert_close(r[1].lux, 100 / pow(401, 1.5), EXACT);
}

/* Half of the lamp's light goes up through the ceiling, which must not catch it and send it
 * down. */
static void a_lamp_on_a_face_does_not_light_it(void **state) {
    const lambert_reading *r =
        MEASURE(*state, "0 0 0 0 0 1\n",
                SOLVER "[quad]\n" CEILING PALE "[light]\nposition = 0.3 0.4 1\nintensity = 100\n");
    assert_close(r[0].lux, 100 / pow(1.25, 1.5), SAMPLED);
}

static void only_a_sensor_inside_a_solid_is_buried(void **state) {
    const lambert_reading *r = MEASURE(
        *state,
        "1.5 1.5 0.5 0 0 1\n1.5 1.5 0 0 0 1\n"        /* in the block */
        "1.5 1.5 1 0 0 1\n0.99 1.5 0.5 1 0 0\n"       /* on it, and facing it */
        "6 1 1 0 0 1\n3 3 2.95 0 0 1\n0 0 9 0 0 1\n", /* in the dark, below a back, outside */
        SOLVER "[room lit]\nmin = 0 0 0\nmax = 4 4 3.5\n[room dark]\nmin = 5 0 0\nmax = 7 2 2\n"
               "[box]\nmin = 1 1 0\nmax = 2 2 1\n"
               "[quad]\ncorner = 2.5 2.5 3\nedge1 = 1 0 0\nedge2 = 0 1 0\n"
               "[light]\nposition = 3 1 2\nintensity = 100\n");
    for (size_t i = 0; i < 7; i++) {
        assert_int_equal(r[i].buried, i < 2);
        assert_int_equal(r[i].lux > 0, i == 2 || i == 3 || i == 5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_back_reflects_like_a_front),
        cmocka_unit_test(each_side_has_its_own_light),
        cmocka_unit_test(a_rug_lies_on_the_floor_in_either_order),
        cmocka_unit_test(a_rug_reflects_up_to_its_edges),
        cmocka_unit_test(coplanar_priority_goes_to_fronts_and_then_emitters),
        cmocka_unit_test(only_fronts_emit),
        cmocka_unit_test(a_panel_shines_from_the_plane_of_the_ceiling),
        cmocka_unit_test(doubled_emitters_count_once),
        cmocka_unit_test(an_emitter_hides_one_just_behind_it),
        cmocka_unit_test(a_sensor_on_a_surface_reads_the_side_that_it_faces),
        cmocka_unit_test(a_sensor_on_an_emitter_does_not_see_it),
        cmocka_unit_test(a_lamp_on_a_face_is_not_shaded_by_it),
        cmocka_unit_test(a_lamp_on_a_face_does_not_light_it),
        cmocka_unit_test(only_a_sensor_inside_a_solid_is_buried),
    };
    return RUN_WITH_FIXTURE(tests);
}
