/* Textbook problems. Their answers are worked out again with exact view factors, since the books
 * read theirs from charts. */
#include <stdio.h>

#include "tests/heat/fixture.h"

/* Two plates of 0.5 x 1 m, 0.5 m apart. */
#define PLATES QUAD("a", "0 0 0", "0.5 0 0", "0 1 0") QUAD("b", "0 0 0.5", "0 1 0", "0.5 0 0")

/* Massoud, Engineering Thermofluids, chapter IVd, problem 32. */
static void two_hot_plates_in_a_room(void **state) {
    load(*state, NULL,
         ONE_PATCH_A_FACE PLATES AT_TEMPERATURE("a", "0.8", "1173")
             AT_TEMPERATURE("b", "0.6", "1473") SURROUNDINGS("308"));
    heat_table t = find_heat(*state);
    assert_int_equal(t.stats.patches, 2);
    assert_close(t.surfaces[0].heat_flow_w, 23210.6, 0.01);
    assert_close(t.surfaces[1].heat_flow_w, 71763.0, 0.01);
}

/* Holman, Heat Transfer, example 8-6. A mesh of 16 x 32 lowers the second flow by 0.34 %. */
static void a_mesh_differs_from_one_radiosity_a_plate(void **state) {
#define HOLMAN                                                                                     \
    PLATES AT_TEMPERATURE("a", "0.2", "1273") AT_TEMPERATURE("b", "0.5", "773") SURROUNDINGS("30"  \
                                                                                             "0")
    load(*state, NULL, ONE_PATCH_A_FACE HOLMAN);
    heat_table t = find_heat(*state);
    assert_close(t.surfaces[0].heat_flow_w, 14427.3, 0.01);
    assert_close(t.surfaces[1].heat_flow_w, 2585.8, 0.01);

    load(*state, NULL, MESHED "patch_size = 0.03125\n" HOLMAN);
    t = find_heat(*state);
    assert_int_equal(t.stats.patches, 2 * 16 * 32);
    assert_close(t.surfaces[0].heat_flow_w, 14423.3, 0.01);
    assert_close(t.surfaces[1].heat_flow_w, 2576.9, 0.1);
}

/* Holman, example 8-7. */
static void an_insulated_plate_beside_a_hot_one(void **state) {
    load(*state, NULL,
         ONE_PATCH_A_FACE QUAD("hot", "0 0 0", "0.5 0 0", "0 0.5 0")
             QUAD("insulated", "0 0 0", "0 0.5 0", "0 0 0.5") AT_TEMPERATURE("hot", "0.6", "1000")
                 SURROUNDINGS("300"));
    heat_table t = find_heat(*state);
    assert_close(t.surfaces[0].heat_flow_w, 8230.8, 0.01);
    assert_near(t.surfaces[1].temperature_k, 599.41, 0.05);
    assert_near(t.surfaces[1].heat_flow_w, 0, 0);
}

enum { DUCT_M = 2000 };

/* Writes a duct whose section has the corners (0, 0), (base, 0) and (x, y). Its sides are a, b and
 * c in that order, and its ends are insulated. */
static void save_duct(double base, double x, double y) {
    save_text("duct.vs3",
              "V 1 0 0 0\nV 2 %g 0 0\nV 3 %g %.12g 0\nV 4 0 0 %d\nV 5 %g 0 %d\nV 6 %g %.12g %d\n"
              "S 1 1 4 5 2 0 0 1 a\nS 2 2 5 6 3 0 0 1 b\nS 3 3 6 4 1 0 0 1 c\n"
              "S 4 1 2 3 0 0 0 1 ends\nS 5 6 5 4 0 0 4 1 ends\n",
              base, x, y, DUCT_M, base, DUCT_M, x, y, DUCT_M);
}

#define DUCT ONE_PATCH_A_FACE "[model]\nfile = duct.vs3\n"

/* Massoud, problem 33. The duct's ends are worth about 0.03 %. */
static void a_long_duct_with_sides_of_3_4_and_5(void **state) {
    save_duct(3, 3, 4);
    load(*state, NULL,
         DUCT AT_TEMPERATURE("a", "0.625", "500") AT_TEMPERATURE("b", "0.4", "600")
             AT_TEMPERATURE("c", "0.8", "800"));
    heat_table t = find_heat(*state);
    assert_close(t.surfaces[0].heat_flow_w / DUCT_M, -28154.5, 0.1);
    assert_close(t.surfaces[1].heat_flow_w / DUCT_M, -17069.5, 0.1);
    assert_close(t.surfaces[2].heat_flow_w / DUCT_M, 45224.0, 0.1);
}

/* The second solve gives the heater's flux instead, and must recover its temperature. */
static void a_paint_oven_with_an_insulated_side(void **state) {
    save_duct(1, 0.5, sqrt(0.75));
    load(*state, NULL, DUCT AT_TEMPERATURE("a", "0.8", "1200") AT_TEMPERATURE("b", "0.4", "500"));
    heat_table t = find_heat(*state);
    assert_close(t.surfaces[0].heat_flow_w / DUCT_M, 36984.9, 0.02);
    assert_near(t.surfaces[2].temperature_k, 1102.17, 0.05);

    load(*state, NULL, DUCT WITH_FLUX("a", "0.8", "36984.9") AT_TEMPERATURE("b", "0.4", "500"));
    assert_near(find_heat(*state).surfaces[0].temperature_k, 1200, 0.05);
}

enum { MERIDIANS = 48, PARALLELS = 24 };

static void write_vertex(FILE *file, double radius, int meridian, int parallel) {
    double around = 2 * PI * (meridian % MERIDIANS) / MERIDIANS, down = PI * parallel / PARALLELS;
    double across = parallel % PARALLELS ? radius * sin(down) : 0;
    fprintf(file, "v %.9f %.9f %.9f\n", across * cos(around), across * sin(around),
            radius * cos(down));
}

/* Writes the top `bands` of a sphere, which faces inward if the radius is negative. */
static void write_sphere(FILE *file, const char *name, double radius, int bands) {
    fprintf(file, "o %s\n", name);
    for (int i = 0; i < MERIDIANS * bands; i++) {
        for (int corner = 0; corner < 4; corner++)
            write_vertex(file, fabs(radius), i % MERIDIANS + corner / 2,
                         i / MERIDIANS + (corner == 1 || corner == 2));
        fputs(radius > 0 ? "f -4 -3 -2 -1\n" : "f -1 -2 -3 -4\n", file);
    }
}

/* 759.411 kW reach the base of a black dome 5 m wide; this base is a polygon, and a little less. */
static void a_hemispherical_furnace(void **state) {
    FILE *file = fopen("model.obj", "w");
    assert_non_null(file);
    write_sphere(file, "dome", -2.5, PARALLELS / 2);
    fputs("o base\n", file);
    for (int i = 0; i < MERIDIANS; i++)
        write_vertex(file, 2.5, i, PARALLELS / 2);
    for (int i = 0; i < MERIDIANS; i++)
        fprintf(file, i ? " %d" : "f %d", i - MERIDIANS);
    assert_false(fclose(file));
    load(*state, NULL,
         MESHED "[model]\nfile = model.obj\n" AT_TEMPERATURE("dome", "1", "1000")
             AT_TEMPERATURE("base", "0.7", "400"));
    double of_circle = sin(2 * PI / MERIDIANS) / (2 * PI / MERIDIANS);
    assert_close(find_heat(*state).surfaces[1].heat_flow_w, -759411 * of_circle, 0.01);
}

/* Concentric spheres, with the areas of their facets. Several facets share each patch. */
static void a_dewar_with_shiny_walls(void **state) {
    FILE *file = fopen("model.obj", "w");
    assert_non_null(file);
    write_sphere(file, "inner", 0.25, PARALLELS);
    write_sphere(file, "outer", -0.3, PARALLELS);
    assert_false(fclose(file));
    load(*state, NULL,
         MESHED "[model]\nfile = model.obj\n" AT_TEMPERATURE("inner", "0.02", "77")
             AT_TEMPERATURE("outer", "0.02", "300"));
    heat_table t = find_heat(*state);
    double inner_m2 = t.surfaces[0].area_m2, outer_m2 = t.surfaces[1].area_m2;
    double resistance = 1 / 0.02 + (1 / 0.02 - 1) * inner_m2 / outer_m2;
    assert_close(inner_m2, 4 * PI * 0.25 * 0.25, 1);
    assert_close(t.surfaces[1].heat_flow_w,
                 inner_m2 * SIGMA * (pow(300, 4) - pow(77, 4)) / resistance, 0.01);
    assert_true(t.stats.patches < (uint64_t)MERIDIANS * PARALLELS && t.stats.sweeps < 200);
}

/* The reference is from a separate ray tracer without patches, with a standard error of 0.04 %. */
static void the_kiln_of_the_examples(void **state) {
    load_file(*state, SOURCE_DIR "/configs/kiln.ini", SETTINGS("solver.quality=draft"));
    assert_close(find_heat(*state).surfaces[3].heat_flow_w, -7075.6, 0.15);
}

/* The references below are from random walks without patches, with standard errors of at most
 * 0.2 %. Draft quality promises 1.5 %. */
#define SLOT_ENDS AT_TEMPERATURE("hot", "1", "1000") AT_TEMPERATURE("cold", "1", "300")

static void save_slot(double length, double width, double gap) {
    FILE *file = fopen("slot.obj", "w");
    assert_non_null(file);
    for (int i = 0; i < 8; i++) {
        double x = (i & 1) * length, y = (i >> 1 & 1) * width;
        fprintf(file, "v %.9f %.9f %.9f\n", 0.8 * x - 0.6 * y, 0.6 * x + 0.8 * y, (i >> 2) * gap);
    }
    fputs("o hot\nf 1 3 7 5\no cold\nf 2 6 8 4\n"
          "o side\nf 1 5 6 2\nf 3 4 8 7\nf 1 2 4\nf 1 4 3\nf 5 7 8\nf 5 8 6\n",
          file);
    assert_false(fclose(file));
}

static void heat_along_a_narrow_gap(void **state) {
    save_slot(0.5, 0.5, 0.01);
    load(*state, NULL, MESHED "[model]\nfile = slot.obj\n" SLOT_ENDS);
    heat_table t = find_heat(*state);
    assert_close(t.surfaces[0].heat_flow_w, 20.82, 1.5);
    assert_string_equal(t.warnings, "");
}

/* Patches that are longer than the gap is high pass too much heat. */
static void the_stated_error_covers_a_coarse_mesh(void **state) {
    save_slot(0.5, 0.5, 0.01);
    load(*state, NULL, MESHED "patch_size = 0.025\n[model]\nfile = slot.obj\n" SLOT_ENDS);
    heat_table t = find_heat(*state);
    double true_percent = 100 * fabs(20.82 / t.surfaces[0].heat_flow_w - 1);
    assert_true(true_percent < t.error_percents[0] && t.error_percents[0] < 3 * true_percent);
    assert_near(t.error_percents[2], 0, 0);
    assert_says(t.warnings, "promised error");
}

static void a_gap_too_narrow_for_the_quality_gets_a_warning(void **state) {
    save_slot(0.5, 0.5, 0.0004);
    load(*state, NULL, MESHED "[model]\nfile = slot.obj\n" SLOT_ENDS);
    heat_table t = find_heat(*state);
    assert_says(t.warnings, "promised error");
    assert_true(t.error_percents[0] > 1.5);
    assert_says(t.warnings, "heat flows may still be off by about");
    assert_says(t.warnings, "\"side\" near (");
}

static void small_boxes_over_wide_ground(void **state) {
    load(*state, NULL,
         MESHED "[box hot]\nmin = 0 0 0.05\nmax = 0.4 0.3 0.2\n"
                "[box cold]\nmin = 0.6 0 0.1\nmax = 0.8 0.2 0.3\n" QUAD("ground", "-300 -170 0",
                                                                        "500 0 0", "0 500 0")
                    AT_TEMPERATURE("hot", "0.7", "700") AT_TEMPERATURE("cold", "0.8", "290")
                        SURROUNDINGS("270"));
    heat_table t = find_heat(*state);
    assert_close(t.surfaces[0].heat_flow_w, 3451.5, 1.5);
    assert_close(t.surfaces[1].heat_flow_w, -90.9, 1.5);
    assert_string_equal(t.warnings, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_hot_plates_in_a_room),
        cmocka_unit_test(a_mesh_differs_from_one_radiosity_a_plate),
        cmocka_unit_test(an_insulated_plate_beside_a_hot_one),
        cmocka_unit_test(a_long_duct_with_sides_of_3_4_and_5),
        cmocka_unit_test(a_paint_oven_with_an_insulated_side),
        cmocka_unit_test(a_hemispherical_furnace),
        cmocka_unit_test(a_dewar_with_shiny_walls),
        cmocka_unit_test(the_kiln_of_the_examples),
        cmocka_unit_test(heat_along_a_narrow_gap),
        cmocka_unit_test(the_stated_error_covers_a_coarse_mesh),
        cmocka_unit_test(a_gap_too_narrow_for_the_quality_gets_a_warning),
        cmocka_unit_test(small_boxes_over_wide_ground),
    };
    return RUN_WITH_FIXTURE(tests);
}
