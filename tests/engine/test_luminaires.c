/* Photometric lights against closed forms, CIE 171:2006 and the path tracer. */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"
#include "tests/luminaires.h"
#include "tests/reference/reference.h"

#define DRAFT "[solver]\nquality = draft\npatch_size = 0.5\n"
#define ROOM "[room]\nmin = 0 0 0\nmax = 4 4 3\n"
#define WALLWASHER "file = " SOURCE_DIR "/assets/wallwasher.ldt\n"

#define CIE_LIMIT 0.5

static void write_text(const char *path, const char *text) {
    lambert_error error;
    assert_ok(lambert_write_file(path, text, strlen(text), &error));
}

/* 1000 cos(gamma) cd, in steps of one degree. */
static void write_diffuse(const char *sizes) {
    FILE *file = fopen("diffuse.ies", "w");
    assert_non_null(file);
    fprintf(file, IES("91 1 1 2 %s", ""), sizes);
    for (int gamma = 0; gamma <= 90; gamma++)
        fprintf(file, "%d ", gamma);
    fprintf(file, "\n0\n");
    for (int gamma = 0; gamma <= 90; gamma++)
        fprintf(file, "%.3f\n", 1000 * cos(radians(gamma)));
    assert_int_equal(fclose(file), 0);
}

/* ---- Orientation ---- */

/* Sensors that face the origin, 45 degrees from straight down towards +x, +y, -x and -y. */
#define AROUND "1 0 -1 -1 0 1\n0 1 -1 0 -1 1\n-1 0 -1 1 0 1\n0 -1 -1 0 1 1\n"

typedef struct orientation {
    const char *file, *text;
    double cd[4];
} orientation;

static void check_around(fixture *f, const char *points, const orientation *o, const char *aim) {
    write_text(o->file, o->text);
    const lambert_reading *r = MEASURE(
        f, points, DRAFT "[light]\nposition = 0 0 0\nradius = 0\nfile = %s\n%s", o->file, aim);
    for (size_t i = 0; i < 4; i++)
        assert_close(2 * r[i].lux, o->cd[i], EXACT);
}

#define ASYMMETRIC IES("2 5 1 2 0 0 0", "0 90\n0 90 180 270 360\n9 1 9 3 9 5 9 7 9 1\n")

static void every_symmetry_unfolds(void **state) {
    static const orientation cases[] = {
        {"c.ies", ASYMMETRIC, {5, 6, 7, 8}},
        {"c.ies", IES("2 1 1 2 0 0 0", "0 90 0 9 1"), {5, 5, 5, 5}},
        {"c.ies", IES("2 2 1 2 0 0 0", "0 90 0 90 9 1 9 3"), {5, 6, 5, 6}},
        {"c.ies", IES("2 3 1 2 0 0 0", "0 90 0 90 180 9 1 9 3 9 5"), {5, 6, 7, 6}},
        {"c.ies", IES("2 3 1 2 0 0 0", "0 90 90 180 270 9 1 9 3 9 5"), {6, 5, 6, 7}},
        {"c.ies", IES("2 2 1 2 0 0 0", "0 90 90 270 9 1 9 5"), {6, 5, 6, 7}},
        {"c.ies", IES("2 3 1 2 0 0 0", "0 90 0 120 240 9 1 9 9 9 17"), {5, 8, 11, 11}},
        {"b.ies", IES("2 2 2 2 0 0 0", "-90 90 -90 90 4 8 20 24"), {15, 10, 13, 18}},
        {"b.ies", IES("2 2 2 2 0 0 0", "-90 90 0 90 4 8 20 24"), {7, 14, 5, 14}},
        {"b.ies", IES("2 2 2 2 0 0 0", "0 90 0 90 4 8 20 24"), {6, 12, 6, 12}},
        {"a.ies", IES("2 2 3 2 0 0 0", "-90 90 -90 90 4 8 20 24"), {15, 10, 13, 18}},
        {"a.ies", IES("2 2 3 2 0 0 0", "-90 90 0 90 4 8 20 24"), {7, 14, 5, 14}},
        {"c.ldt", LDT("0", "4", LAMP_SET, FOUR_PLANES, "9\n1\n9\n3\n9\n5\n9\n7\n"), {5, 6, 7, 8}},
        {"c.ldt", LDT("1", "4", LAMP_SET, FOUR_PLANES, "9\n1\n"), {5, 5, 5, 5}},
        {"c.ldt", LDT("2", "4", LAMP_SET, FOUR_PLANES, "9\n1\n9\n3\n9\n5\n"), {5, 6, 7, 6}},
        {"c.ldt", LDT("3", "4", LAMP_SET, FOUR_PLANES, "9\n1\n9\n3\n9\n5\n"), {6, 7, 6, 5}},
        {"c.ldt", LDT("4", "4", LAMP_SET, FOUR_PLANES, "9\n1\n9\n3\n"), {5, 6, 5, 6}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_around(*state, AROUND, &cases[i], "");
}

/* Seen from behind a beam along +x whose C0 is up, counter-clockwise leads to +y. */
static void a_luminaire_turns_on_three_axes(void **state) {
    check_around(*state, AROUND, &(orientation){"c.ies", ASYMMETRIC, {8, 5, 6, 7}}, "c0 = 0 1 0\n");
    check_around(*state, "1 0 1 -1 0 -1\n1 1 0 -1 -1 0\n1 0 -1 -1 0 1\n1 -1 0 -1 1 0\n",
                 &(orientation){"c.ies", ASYMMETRIC, {5, 6, 7, 8}}, "target = 9 0 0\n");
}

/* ---- Point sources and openings ---- */

static void cie_171_case_5_2_holds(void **state) {
    write_diffuse("0 0 0");
    const lambert_reading *r =
        MEASURE(*state,
                "0 0 0 0 0 1\n.5 0 0 0 0 1\n1 0 0 0 0 1\n1.5 0 0 0 0 1\n.5 .5 0 0 0 1\n"
                "1 .5 0 0 0 1\n1.5 .5 0 0 0 1\n1 1 0 0 0 1\n1.5 1 0 0 0 1\n1.5 1.5 0 0 0 1\n",
                DRAFT "[quad]\n" FLOOR BLACK "[light]\nposition = 0 0 3\nfile = diffuse.ies\n");
    for (size_t i = 0; i < 10; i++) {
        double distance2 = 9 + pow(r[i].position[0], 2) + pow(r[i].position[1], 2);
        assert_close(r[i].lux, 9000 / pow(distance2, 2), CIE_LIMIT);
    }
}

/* The panel is a luminaire's opening, flush in the ceiling. The values are from Lambert's formula.
 */
static void cie_171_case_5_3_holds(void **state) {
    static const double lux[] = {32.677, 75.194, 81.323,  69.061,  53.404, 40.002, 61.424,
                                 79.255, 95.667, 105.778, 105.778, 95.667, 79.255, 61.424};
    write_diffuse("1 1 0");
    const lambert_reading *r = MEASURE(
        *state,
        "2 0 2.75 0 1 0\n2 0 2.25 0 1 0\n2 0 1.75 0 1 0\n2 0 1.25 0 1 0\n2 0 .75 0 1 0\n"
        "2 0 .25 0 1 0\n2 .25 0 0 0 1\n2 .75 0 0 0 1\n2 1.25 0 0 0 1\n2 1.75 0 0 0 1\n"
        "2 2.25 0 0 0 1\n2 2.75 0 0 0 1\n2 3.25 0 0 0 1\n2 3.75 0 0 0 1\n",
        DRAFT ROOM
        "[material room]\nreflectance = 0\n[light]\nposition = 2 2 3\nfile = diffuse.ies\n");
    for (size_t i = 0; i < COUNT_OF(lux); i++)
        assert_close(r[i].lux, lux[i], CIE_LIMIT);
}

/* The fraction of the view that a rectangle takes, from one unit below its corner. */
static double corner_view_factor(double a, double b) {
    return (a / hypot(1, a) * atan(b / hypot(1, a)) + b / hypot(1, b) * atan(a / hypot(1, b))) /
           (2 * PI);
}

#define BELOW_ORIGIN "0 0 -9 0 0 1\n0 0 -3 0 0 1\n0 0 -1 0 0 1\n0 0 -.4 0 0 1\n0 0 -.2 0 0 1\n"
#define DIFFUSE_AT_ORIGIN "[light]\nposition = 0 0 0\nfile = diffuse.ies\n"

static void openings_are_right_up_close(void **state) {
    write_diffuse("-1 -1 0");
    const lambert_reading *r = MEASURE(*state, BELOW_ORIGIN, DRAFT DIFFUSE_AT_ORIGIN);
    for (size_t i = 0; i < 5; i++)
        assert_close(r[i].lux, 1000 / (0.25 + pow(r[i].position[2], 2)), CIE_LIMIT);
    write_diffuse("0.25 1 0");
    r = MEASURE(*state, BELOW_ORIGIN "0.5 0.125 -0.3 0 0 1\n", DRAFT DIFFUSE_AT_ORIGIN);
    for (size_t i = 0; i < 5; i++) {
        double drop = -r[i].position[2];
        assert_close(r[i].lux, 16000 * PI * corner_view_factor(0.5 / drop, 0.125 / drop),
                     CIE_LIMIT);
    }
    assert_close(r[5].lux, 4000 * PI * corner_view_factor(1 / 0.3, 0.25 / 0.3), CIE_LIMIT);
}

/* The table has a cusp on its axis, a dip at 30 degrees, and a cut-off from 50 to 55. */
#define KINKED IES("5 1 1 2 0.1 1.5 0", "0 30 50 55 90\n0\n1000 500 900 100 0\n")

static double kinked_cd(double degrees) {
    static const double angles[] = {0, 30, 50, 55, 90}, cd[] = {1000, 500, 900, 100, 0};
    size_t i = 0;
    while (degrees > angles[i + 1])
        i++;
    return cd[i] + (cd[i + 1] - cd[i]) * (degrees - angles[i]) / (angles[i + 1] - angles[i]);
}

/* By the midpoint rule, in steps of 2 mm. */
static double kinked_lux(const double position[3]) {
    enum { ROWS = 750, COLUMNS = 50 };
    double sum = 0, drop = -position[2];
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++) {
            double aside = hypot(0.002 * (row + 0.5) - 0.75 - position[0],
                                 0.002 * (column + 0.5) - 0.05 - position[1]);
            sum += kinked_cd(atan2(aside, drop) * 180 / PI) * drop / pow(hypot(aside, drop), 3);
        }
    return sum / (ROWS * COLUMNS);
}

/* One such luminaire is enumerated, and 17 in one place are summed. */
static void a_long_opening_follows_the_kinks_of_its_table(void **state) {
    write_text("kinked.ies", KINKED);
    for (int count = 1; count <= 17; count += 16) {
        const lambert_reading *r = MEASURE(
            *state,
            "0 0 -.5 0 0 1\n0 0 -1 0 0 1\n0 0 -2 0 0 1\n0 0 -4 0 0 1\n.4 0 -1.5 0 0 1\n"
            "2 0 -2 0 0 1\n3 0 -2 0 0 1\n0 2.3 -2 0 0 1\n1 1 -1 0 0 1\n",
            SOLVER
            "[light]\nposition = 0 0 0\nfile = kinked.ies\ncount = %d 1 1\nspacing = 1e-6 0 0\n",
            count);
        for (size_t i = 0; i < 9; i++)
            assert_close(r[i].lux, count * kinked_lux(r[i].position), CIE_LIMIT);
    }
}

/* From below one end, a screen hides the far half of the opening, which gives much less than half.
 */
static void a_shadow_takes_the_light_of_the_hidden_part(void **state) {
    write_diffuse("0.25 1 0");
    const lambert_reading *r =
        MEASURE(*state, "-0.5 0.125 -0.5 0 0 1\n",
                SOLVER DIFFUSE_AT_ORIGIN
                "[quad]\ncorner = -0.25 -1 -0.25\nedge1 = 2 0 0\nedge2 = 0 2 0\n" BLACK);
    assert_close(r[0].lux, 4000 * PI * corner_view_factor(1, 0.5), SAMPLED);
}

/* ---- Rooms ---- */

#define IN_ROOM "2 2 0.75 0 0 1\n3.5 1 0 0 0 1\n4 2 2 -1 0 0\n0 1 1.5 1 0 0\n1 1 3 0 0 -1\n"

/* Beyond the limit, the path tracer is allowed four times its standard error. */
static void check_against_paths(fixture *f, const char *lights) {
    const lambert_reading *r = MEASURE(f, IN_ROOM, SOLVER ROOM "[light]\n%s", lights);
    reference_reading traced[5];
    lambert_error error;
    assert_ok(reference_measure(f->scene, 1 << 14, traced, &error));
    for (size_t i = 0; i < COUNT_OF(traced); i++)
        assert_close(r[i].lux, traced[i].lux,
                     SAMPLED + 400 * traced[i].standard_error_lux / traced[i].lux);
}

static void rooms_agree_with_the_path_tracer(void **state) {
    check_against_paths(*state, WALLWASHER
                        "position = 3 2 3\nc0 = 2 1 0\n[box]\nmin = 3 1.5 1\nmax = 3.4 3 1.1\n");
    check_against_paths(*state,
                        WALLWASHER "position = 1 1.1 2.6\ncount = 6 3 1\nspacing = 0.4 0.9 0\n");
}

/* All of a beam of a few degrees, with a faint spill around it, lands on one patch. The floor
 * sends the same light upwards as a small diffuse source there would. */
static void photons_carry_a_narrow_beam(void **state) {
    write_text("narrow.ies", IES("4 1 1 2 -0.02 -0.02 0", "0 1 2 90 0 1e7 5e6 0.001 0.001"));
    const lambert_reading *r =
        MEASURE(*state, "0.1 0.1 5 0 0 -1\n",
                SOLVER "[quad]\n" RUG PALE
                       "[light]\nposition = 0.1 0.1 1\nfile = narrow.ies\nflux = 1000\n");
    assert_close(r[0].lux, 0.8 * 1000 / PI / (5 * 5), SAMPLED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_symmetry_unfolds),
        cmocka_unit_test(a_luminaire_turns_on_three_axes),
        cmocka_unit_test(cie_171_case_5_2_holds),
        cmocka_unit_test(cie_171_case_5_3_holds),
        cmocka_unit_test(openings_are_right_up_close),
        cmocka_unit_test(a_long_opening_follows_the_kinks_of_its_table),
        cmocka_unit_test(a_shadow_takes_the_light_of_the_hidden_part),
        cmocka_unit_test(rooms_agree_with_the_path_tracer),
        cmocka_unit_test(photons_carry_a_narrow_beam),
    };
    return RUN_WITH_FIXTURE(tests);
}
