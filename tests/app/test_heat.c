/* lambert heat, its pictures, and a .vs3 file on the command line. */
#include "tests/app/program.h"

#define ONE_PATCH "--quality", "draft", "--set", "solver.patch_size=10"

/* Two black squares, 1 m apart. */
static int write_model(void **state) {
    (void)state;
    write_text("pair.vs3", "F 3a\nS 1 R 0 0 1 low\n0 0 0 180 0 1 1\n"
                           "S 2 R 0 0 1 =high\n1 0 1 0 180 1 1\n");
    return 0;
}

static void heat_prints_a_table_and_its_balance(void **state) {
    (void)state;
    outcome result = RUN_ON_DEVICE("heat", "pair.vs3", ONE_PATCH, "--set", "sky.temperature=0",
                                   "--set", "material low.temperature=1000", "--stats", "s.json",
                                   "--output", "/dev/stdout", "--output", "pair.VTK");
    assert_status(&result, 0);
    /* Sigma T^4 (1 - F^2), and T times the fourth root of F, with F = 0.1998249. */
    assert_contains(result.out,
                    "surface,area_m2,temperature_k,heat_flow_w,error_percent\nlow,1,1000,54439.5");
    assert_contains(result.out, "\n\"'=high\",1,668.593");
    assert_contains(result.err, "energy balance: surfaces lose 54439.5");
    assert_null(strstr(result.err, "warning"));
    char text[TEXT_BYTES];
    read_text("pair.VTK", text);
    assert_contains(text, "DATASET UNSTRUCTURED_GRID\nPOINTS 8 double\n");
    read_text("s.json", text);
    cJSON *stats = cJSON_Parse(text);
    assert_near(number_in(stats, "to_surroundings_w"), number_in(stats, "lost_w"), 1e-3);
    assert_near(number_in(stats, "patches"), 2, 0);
    cJSON_Delete(stats);
}

static void a_vs3_file_gives_its_faces_and_view3ds_layout(void **state) {
    (void)state;
    outcome result = RUN_ON_DEVICE("viewfactors", "pair.vs3", "--quality", "draft", "--output",
                                   "pair.out", "--output", "/dev/stdout");
    assert_status(&result, 0);
    assert_contains(result.out, "\nlow,\"'=high\",0.19982");
    char text[TEXT_BYTES];
    read_text("pair.out", text);
    assert_contains(text, "\n1 1\n0.000000 0.199825\n0.199825 0.000000\n1.000 1.000\n");
}

static void pictures_and_faults(void **state) {
    (void)state;
    outcome result = RUN_ON_DEVICE("render", "pair.vs3", ONE_PATCH, "--show", "sky_view", "--set",
                                   "camera.width=16", "--set", "camera.height=16");
    assert_status(&result, 0);
    assert_contains(result.err, "wrote: pair.png");
    assert_failure(RUN_ON_DEVICE("render", "pair.vs3", "--show", "temperature", "--quiet"), 2,
                   "no temperature is known");
    assert_failure(RUN("render", "pair.vs3", "--show", "heat_flux", "--frames", "1"), 2,
                   "takes no --frames");
    assert_failure(RUN("heat", "pair.vs3", "--output", "pair.vtu"), 2, "written as .csv or .vtk");
}

/* The chest's underside has little of its flow, and the patches under it are wide. */
static void a_face_that_misses_the_promise_is_named(void **state) {
    (void)state;
    write_text("chest.ini", "[scene]\nup = z\n[room]\nmin = 0 0 0\nmax = 4 3 2.5\n"
                            "[box stove]\nmin = 0.3 0.3 0.1\nmax = 0.9 0.8 1\n"
                            "[box chest]\nmin = 1.1 0.2 0.05\nmax = 2.2 0.9 0.7\n"
                            "[material stove]\ntemperature = 500\nemissivity = 0.6\n"
                            "[material chest]\ntemperature = 295\nemissivity = 0.3\n"
                            "[material room]\ntemperature = 290\nemissivity = 0.5\n");
    outcome result = RUN_ON_DEVICE("heat", "chest.ini", "--quality", "draft", "--by", "face");
    assert_status(&result, 0);
    assert_contains(result.err, "miss the promised error of 1.5 %, most of all face 17");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_face_that_misses_the_promise_is_named),
        cmocka_unit_test(heat_prints_a_table_and_its_balance),
        cmocka_unit_test(a_vs3_file_gives_its_faces_and_view3ds_layout),
        cmocka_unit_test(pictures_and_faults),
    };
    return cmocka_run_group_tests(tests, write_model, NULL);
}
