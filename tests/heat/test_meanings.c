/* What backs, contacts and sealed spaces mean for heat; hard cases; and bad input. */
#include "tests/heat/fixture.h"

#define COARSE MESHED "patch_size = 0.3\n"
#define CUBE "[room]\nmin = 0 0 0\nmax = 1 1 1\n"

/* Two spots of 1 cm2 in an insulated room, whose radiosity is then almost uniform. */
#define SPOTS                                                                                      \
    QUAD("a", "0.5 0.5 0", "0.01 0 0", "0 0.01 0") QUAD("b", "0 0.5 0.5", "0 0.01 0", "0 0 0.01")

static double between_spots_w(double emissivity, double hot_k, double cold_k) {
    return 1e-4 * SIGMA * (pow(hot_k, 4) - pow(cold_k, 4)) * emissivity / 2;
}

static void a_millikelvin_drives_heat_between_shiny_spots_in_an_insulated_room(void **state) {
    load(*state, NULL,
         COARSE CUBE SPOTS AT_TEMPERATURE("a", "0.02", "1000.001")
             AT_TEMPERATURE("b", "0.02", "1000"));
    heat_table t = find_heat(*state);
    assert_close(t.surfaces[1].heat_flow_w, between_spots_w(0.02, 1000.001, 1000), 0.01);
    assert_near(t.surfaces[0].temperature_k, 1000.0005, 1e-6);
    assert_true(t.stats.sweeps < 300);
    assert_string_equal(t.warnings, "");
}

/* The box's outside sees the surroundings, but the spots see only its inside. */
static void back_sides_are_insulated_and_get_a_warning(void **state) {
    load(*state, NULL,
         COARSE "[box]\nmin = -1 -1 -1\nmax = 1 1 1\n" SPOTS AT_TEMPERATURE("a", "0.1", "900")
             AT_TEMPERATURE("b", "0.1", "400") SURROUNDINGS("300"));
    heat_table t = find_heat(*state);
    assert_close(t.surfaces[1].heat_flow_w, between_spots_w(0.1, 900, 400), 0.05);
    assert_near(t.surfaces[0].temperature_k, 300, 1e-6);
    assert_says(t.warnings, "\"a\" sees little but back sides");
}

/* The partition stands askew on a floor of one face, and is two sheets so as not to be a shield.
 * Without the partition, about 4 kW would flow. */
static void no_heat_passes_under_a_partition(void **state) {
    load(*state, NULL,
         COARSE CUBE QUAD("a", "1 0.3 0.3", "0 0 0.4", "0 0.4 0")
             QUAD("b", "0 0.3 0.3", "0 0.4 0", "0 0 0.4")
                 QUAD("partition", "0.2 0 0", "0.17 1 0", "0 0 1")
                     QUAD("behind", "0.2 0 0", "0 0 1", "0.17 1 0") AT_TEMPERATURE("a", "1", "1000")
                         AT_TEMPERATURE("b", "1", "0"));
    assert_near(find_heat(*state).surfaces[1].heat_flow_w, 0, 4);
}

/* Within black walls at one temperature, a block on the floor loses heat from five faces. */
static void a_solid_exchanges_nothing_with_what_it_stands_on(void **state) {
#define BLOCK "[box block]\nmin = 0.33 0.33 0\nmax = 0.53 0.53 0.2\n"
    load(*state, NULL,
         COARSE CUBE BLOCK AT_TEMPERATURE("room", "1", "300")
             AT_TEMPERATURE("block", "0.5", "600"));
    assert_close(find_heat(*state).surfaces[1].heat_flow_w,
                 5 * 0.04 * 0.5 * SIGMA * (pow(600, 4) - pow(300, 4)), 0.01);

    load(*state, NULL,
         COARSE CUBE BLOCK WITH_FLUX("room", "1", "10") AT_TEMPERATURE("block", "0.5", "600"));
    heat_table t = find_heat(*state);
    assert_close(t.surfaces[0].heat_flow_w, 10 * (6 - 0.04), 0.01);
    assert_says(t.warnings, "0.04 of the 6 m2 of \"room\" are covered or sealed off");
}

/* The lower box is thin, so that nearly all that lies behind its bottom belongs to the upper
 * box. */
static void solids_in_a_stack_exchange_nothing_through_each_other(void **state) {
    load(*state, NULL,
         COARSE CUBE
         "[box lower]\nmin = 0.3 0.3 0\nmax = 0.7 0.7 0.005\n"
         "[box upper]\nmin = 0.3 0.3 0.005\nmax = 0.7 0.7 0.3\n" AT_TEMPERATURE("room", "1", "300")
             AT_TEMPERATURE("lower", "1", "600") AT_TEMPERATURE("upper", "1", "300"));
    heat_table t = find_heat(*state);
    assert_close(t.surfaces[1].heat_flow_w, 4 * 0.4 * 0.005 * SIGMA * (pow(600, 4) - pow(300, 4)),
                 0.01);
    assert_near(t.surfaces[2].heat_flow_w, 0, 0.01);
}

/* A column of three boxes in a sleeve of four. Only the middle box, which is insulated, is wholly
 * hidden. */
static void no_heat_passes_through_a_solid_that_others_touch_all_round(void **state) {
#define BOX(name, min, max) "[box " name "]\nmin = " min "\nmax = " max "\n"
    load(*state, NULL,
         ONE_PATCH_A_FACE BOX("hot", "1 1 0", "2 2 1") BOX("hidden", "1 1 1", "2 2 2")
             BOX("cold", "1 1 2", "2 2 3") BOX("west", "0 1 0", "1 2 3")
                 BOX("east", "2 1 0", "3 2 3") BOX("south", "0 0 0", "3 1 3")
                     BOX("north", "0 2 0", "3 3 3") AT_TEMPERATURE("hot", "1", "600")
                         AT_TEMPERATURE("cold", "1", "300") SURROUNDINGS("300"));
    heat_table t = find_heat(*state);
    assert_close(t.surfaces[0].heat_flow_w, SIGMA * (pow(600, 4) - pow(300, 4)), 0.01);
    assert_near(t.surfaces[2].heat_flow_w, 0, 0.01);
}

/* The room gains all that the boxes lose, and the surroundings below its floor nothing. */
static void no_heat_passes_through_a_floor_under_intersecting_solids(void **state) {
    load(*state, NULL,
         COARSE "[room]\nmin = 0 0 0\nmax = 2 2 1\n" BOX("a", "0.3 0.3 0", "1 1 0.4")
             BOX("b", "0.7 0.6 0", "1.5 1.4 0.5") AT_TEMPERATURE("room", "1", "300")
                 AT_TEMPERATURE("a", "1", "600") AT_TEMPERATURE("b", "1", "600")
                     SURROUNDINGS("300"));
    heat_table t = find_heat(*state);
    assert_close(t.surfaces[1].heat_flow_w + t.surfaces[2].heat_flow_w, -t.surfaces[0].heat_flow_w,
                 0.01);
}

static void a_box_of_two_sided_sheets_is_hollow(void **state) {
    load(*state, NULL,
         COARSE CUBE SPOTS BOX("skin", "0 0 0", "1 1 1") AT_TEMPERATURE("room", "1", "300")
             AT_TEMPERATURE("a", "1", "600") AT_TEMPERATURE("b", "1", "300")
                 AT_TEMPERATURE("skin", "1", "400") SURROUNDINGS("0"));
    heat_table t = find_heat(*state);
    assert_close(t.surfaces[1].heat_flow_w, 1e-4 * SIGMA * (pow(600, 4) - pow(300, 4)), 0.01);
    assert_close(t.surfaces[3].heat_flow_w, 6 * SIGMA * pow(400, 4), 0.01);
}

static void each_side_of_a_sheet_has_its_own_condition(void **state) {
    load(*state, NULL,
         COARSE QUAD("top", "0 0 0", "1 0 0", "0 1 0")
             QUAD("under", "0.2 0.2 0", "0 0.5 0", "0.5 0 0") AT_TEMPERATURE("top", "0.5", "400")
                 WITH_FLUX("under", "0.25", "100") SURROUNDINGS("0"));
    heat_table t = find_heat(*state);
    assert_close(t.surfaces[0].heat_flow_w, 0.5 * SIGMA * pow(400, 4), 0.001);
    assert_close(t.surfaces[1].temperature_k, pow(100 / (0.25 * SIGMA), 0.25), 0.001);
}

/* Plates of 1 m2 whose insulated rim changes the flow by under 0.05 %. */
#define GAP                                                                                        \
    "[room]\nmin = 0 0 0\nmax = 1 1 0.003\nfloor = hot\nceiling = cold\n" AT_TEMPERATURE(          \
        "hot", "0.8", "1000") AT_TEMPERATURE("cold", "0.8", "300")

static void sheets_without_a_condition_are_shields(void **state) {
    double plates_w = SIGMA * (pow(1000, 4) - pow(300, 4)), resistance = 2 / 0.8 - 1;
    load(*state, NULL,
         COARSE GAP QUAD("a", "0 0 0.001", "0 1 0", "1 0 0") "[material a]\nemissivity = 0.1\n");
    heat_table t = find_heat(*state);
    assert_close(t.surfaces[1].heat_flow_w, plates_w / (resistance + 2 / 0.1 - 1), 0.1);
    assert_close(t.surfaces[3].temperature_k, pow((pow(1000, 4) + pow(300, 4)) / 2, 0.25), 0.01);
    assert_string_equal(t.warnings, "");

    load(*state, NULL,
         COARSE GAP QUAD("a", "0 0 0.001", "1 0 0", "0 1 0")
             QUAD("b", "0 0 0.002", "1 0 0",
                  "0 1 0") "[material a]\nemissivity = 1\n[material b]\nemissivity = 0.5\n");
    assert_close(find_heat(*state).surfaces[1].heat_flow_w, plates_w / (resistance + 1 + 3), 0.2);
}

/* Whatever the order of the sections, and whether or not the ceiling has a condition. */
static void a_panel_replaces_a_whole_ceiling(void **state) {
#define PANEL QUAD("panel", "0 0 1", "0 1 0", "1 0 0")
#define ROOM CUBE "ceiling = ceiling\n"
    static const char *const scenes[] = {
        ROOM PANEL AT_TEMPERATURE("ceiling", "1", "291"),
        PANEL ROOM AT_TEMPERATURE("ceiling", "1", "291"),
        ROOM PANEL "[material ceiling]\n",
        ROOM QUAD("a", "0 0 1", "0 1 0", "0.5 0 0") QUAD("b", "0.5 0 1", "0 1 0", "0.5 0 0") PANEL
        "[material ceiling]\n",
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        load(*state, NULL,
             ONE_PATCH_A_FACE "%s" AT_TEMPERATURE("room", "1", "291")
                 AT_TEMPERATURE("panel", "1", "308"),
             scenes[i]);
        heat_table t = find_heat(*state);
        assert_close(greater(t.surfaces[0].heat_flow_w, t.surfaces[1].heat_flow_w),
                     SIGMA * (pow(308, 4) - pow(291, 4)), 0.01);
    }
}

static void a_mask_and_its_base_are_parallel_plates(void **state) {
    save_text("model.vs3", "F 3a\nS 1 R 0 0 0.5 base\n0 0 0 180 0 2 1\n"
                           "M 2 R 1 0 0.25 mask\n1 0 0 0 180 1 1\n");
    load(*state, NULL,
         ONE_PATCH_A_FACE "[model]\nfile = model.vs3\n[material base]\ntemperature = 500\n"
                          "[material mask]\ntemperature = 300\n" SURROUNDINGS("500"));
    heat_table t = find_heat(*state);
    assert_near(t.surfaces[0].area_m2, 2, 1e-9);
    assert_close(t.surfaces[0].heat_flow_w, SIGMA * (pow(500, 4) - pow(300, 4)) / (2 + 4 - 1),
                 0.001);
}

static void obstructions_alone_are_refused(void **state) {
    save_text("model.vs3", "V 1 0 0 0\nV 2 1 0 0\nV 3 0 1 0\nO 1 1 2 3 0\n");
    load(*state, NULL, "[model]\nfile = model.vs3\n" SURROUNDINGS("300"));
    assert_heat_fails(*state, "there are no faces to exchange radiation");
}

static void a_sealed_room_without_a_temperature_gets_none(void **state) {
    load(*state, NULL,
         ONE_PATCH_A_FACE CUBE
         "[room other]\nmin = 2 0 0\nmax = 3 1 1\n" AT_TEMPERATURE("room", "1", "300"));
    heat_table t = find_heat(*state);
    assert_true(isnan(t.surfaces[1].temperature_k));
    assert_says(t.warnings, "\"other\" is sealed off from every known temperature");
}

static void bad_conditions_name_the_surface_and_the_cause(void **state) {
    static const char *const cases[][2] = {
        {CUBE SPOTS WITH_FLUX("b", "1", "5"), "no temperature is known, of \"b\" or any other"},
        {CUBE SURROUNDINGS("300"), "no temperature is known: \"room\" and the other"},
        {CUBE SPOTS WITH_FLUX("b", "1", "5") SURROUNDINGS("300"),
         "\"b\" has a heat flux, but its radiation reaches no known temperature"},
        {SPOTS AT_TEMPERATURE("a", "1", "300"),
         "the scene is open, but its surroundings have no temperature"},
        {CUBE "[opening]\nmin = 0 0.4 0.4\nmax = 0 0.5 0.5\n" AT_TEMPERATURE("room", "1", "300"),
         "% of what leaves \"room\" escapes"},
        /* At 0 K, "b" would take in half of 459 W/m2. */
        {CUBE SPOTS AT_TEMPERATURE("room", "1", "300") WITH_FLUX("b", "0.5", "-235"),
         "\"b\" would have to be below 0 K to take in 235 W/m2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        load(*state, NULL, ONE_PATCH_A_FACE "%s", cases[i][0]);
        assert_heat_fails(*state, cases[i][1]);
    }
}

static void points_keep_their_digits_in_map_coordinates(void **state) {
#define PLATE QUAD("a", "512345 5412345 0", "1 0 0", "0 1 0")
    load(*state, NULL, ONE_PATCH_A_FACE PLATE AT_TEMPERATURE("a", "1", "300"));
    assert_heat_fails(*state, "near (512345.5, 5412345.5, 0)");
    load(*state, NULL, ONE_PATCH_A_FACE PLATE WITH_FLUX("a", "1", "-1000") SURROUNDINGS("300"));
    assert_heat_fails(*state, "near (512345.5, 5412345.5, 0)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_millikelvin_drives_heat_between_shiny_spots_in_an_insulated_room),
        cmocka_unit_test(back_sides_are_insulated_and_get_a_warning),
        cmocka_unit_test(no_heat_passes_under_a_partition),
        cmocka_unit_test(a_solid_exchanges_nothing_with_what_it_stands_on),
        cmocka_unit_test(solids_in_a_stack_exchange_nothing_through_each_other),
        cmocka_unit_test(no_heat_passes_through_a_solid_that_others_touch_all_round),
        cmocka_unit_test(no_heat_passes_through_a_floor_under_intersecting_solids),
        cmocka_unit_test(a_box_of_two_sided_sheets_is_hollow),
        cmocka_unit_test(each_side_of_a_sheet_has_its_own_condition),
        cmocka_unit_test(sheets_without_a_condition_are_shields),
        cmocka_unit_test(a_panel_replaces_a_whole_ceiling),
        cmocka_unit_test(a_mask_and_its_base_are_parallel_plates),
        cmocka_unit_test(obstructions_alone_are_refused),
        cmocka_unit_test(a_sealed_room_without_a_temperature_gets_none),
        cmocka_unit_test(bad_conditions_name_the_surface_and_the_cause),
        cmocka_unit_test(points_keep_their_digits_in_map_coordinates),
    };
    return RUN_WITH_FIXTURE(tests);
}
