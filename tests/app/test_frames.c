/* --frames and --skip-existing. A lamp 1 m above a lone floor brightens by 100 cd a frame, so the
 * spot below it gets 100 lx a frame, and shows 50 / pi cd/m2 a frame. */
#include <stdio.h>
#include <sys/stat.h>

#include "tests/app/program.h"

/* A device that does not exist: a run that tried to open it would fail with status 3. */
#define WITHOUT_DEVICE(...) RUN(__VA_ARGS__, "--device", "no such device")

static int set_up(void **state) {
    (void)state;
    mkdir("c#", 0777);
    write_text("points.pts", "0 0 0 0 1 0\n");
    write_text("dawn.ini", "[solver]\nquality = draft\npatch_size = 0.5\n"
                           "[quad]\ncorner = -1 0 -1\nedge1 = 0 0 2\nedge2 = 2 0 0\n"
                           "[light]\nposition = 0 1 0\nintensity@1 = 100\nintensity@9 = 900\n"
                           "[camera]\nposition = 0 1 1\ntarget = 0 0 0\nfov = 1\n"
                           "width = 1\nheight = 1\n[sensors]\nfile = points.pts\n");
    return 0;
}

static void assert_shows_frame(const char *path, int frame) {
    write_row("expected.pfm", 1, (float[]){(float)frame * 50 / 3.14159265F});
    outcome result = RUN("compare", path, "expected.pfm");
    if (result.status != 0)
        fail_msg("%s is not frame %d: %s%s", path, frame, result.out, result.err);
}

static void measure_adds_a_frame_column(void **state) {
    (void)state;
    outcome result = RUN_ON_DEVICE("measure", "dawn.ini", "--frames", "-3:14:4");
    assert_status(&result, 0);
    const char *header = "frame,sensor,x,y,z,nx,ny,nz,lux,buried,error_percent\n",
               *place = ",sensors,0,0,0,0,1,0,";
    assert_memory_equal(result.out, header, strlen(header));
    char *row = result.out + strlen(header);
    for (int frame = -3; frame < 14; frame += 4) {
        assert_int_equal(strtol(row, &row, 10), frame);
        assert_memory_equal(row, place, strlen(place));
        assert_near(strtod(row + strlen(place), &row), 100 * fmin(fmax(frame, 1), 9), 0.5);
        assert_true(strtod(row + strlen(",0,"), &row) < 3);
        row += strlen("\n");
    }
    assert_string_equal(row, "");
}

static void each_output_takes_the_number_in_its_last_run(void **state) {
    (void)state;
    const char *paths[] = {"c#/a#-002.pfm", "b2.exr", "c#/a#-010.pfm", "b10.exr"};
    for (size_t i = 0; i < 4; i++)
        remove(paths[i]);
    outcome result = RUN_ON_DEVICE("render", "dawn.ini", "--frames", "2:10:8", "--output",
                                   "c#/a#-###.pfm", "--output", "b#.exr");
    assert_status(&result, 0);
    for (size_t i = 0; i < 4; i++)
        assert_shows_frame(paths[i], i < 2 ? 2 : 9);
}

static void one_frame_needs_no_number_and_is_by_default_the_first_keyed(void **state) {
    (void)state;
    outcome result = RUN_ON_DEVICE("render", "dawn.ini", "--frames", "4", "--output", "#.pfm",
                                   "--output", "one.pfm");
    assert_status(&result, 0);
    assert_shows_frame("one.pfm", 4);
    result = RUN_ON_DEVICE("render", "dawn.ini", "--output", "#.pfm");
    assert_status(&result, 0);
    assert_shows_frame("#.pfm", 1);
}

static void skip_existing_renders_only_what_is_missing(void **state) {
    (void)state;
    write_text("dawn-0001.png", "mine");
    write_text("dawn-0002.png", "");
    remove("dawn-0003.png");
    outcome result = RUN_ON_DEVICE("render", "dawn.ini", "--frames", "1:3", "--skip-existing");
    assert_status(&result, 0);
    assert_contains(result.err, "wrote: dawn-0002.png\nwrote: dawn-0003.png\n");
    char text[TEXT_BYTES];
    read_text("dawn-0001.png", text);
    assert_string_equal(text, "mine");

    result = WITHOUT_DEVICE("render", "dawn.ini", "--frames", "1:3", "--skip-existing", "--stats",
                            "stats.json");
    assert_status(&result, 0);
    assert_string_equal(result.err, "skipped: every output exists\n");
}

static void bad_ranges_are_refused(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"1-5", "--frames takes FIRST[:LAST[:STEP]]"},
        {"1:", "not '1:'"},
        {"1.5", "not '1.5'"},
        {"1:2:3:4", "not '1:2:3:4'"},
        {"99999999999999999999", "whole numbers from -1000000000 to 1000000000"},
        {"5:1", "LAST is before FIRST"},
        {"1:5:0", "STEP must be 1 or more"},
        {"0:1000000", "1000001 frames are past the limit"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_failure(
            WITHOUT_DEVICE(i % 2 ? "render" : "measure", "dawn.ini", "--frames", cases[i][0]), 2,
            cases[i][1]);
}

static void every_name_is_checked_before_any_work(void **state) {
    (void)state;
    assert_failure(WITHOUT_DEVICE("render", "dawn.ini", "--frames", "1:2", "--output", "a#.png",
                                  "--output", "c#/b.png"),
                   2, "c#/b.png: all 2 frames would go to this one file");
    mkdir("taken7.png", 0777);
    assert_failure(
        WITHOUT_DEVICE("render", "dawn.ini", "--frames", "1:9", "--output", "taken#.png"), 2,
        "taken7.png: is a folder");
    write_text("input3.png", "0 0 0 0 1 0\n");
    assert_failure(WITHOUT_DEVICE("render", "dawn.ini", "--frames", "1:9", "--output", "input#.png",
                                  "--set", "sensors.file=input3.png"),
                   2, "an output may not replace the input");
    assert_failure(
        WITHOUT_DEVICE("render", "dawn.ini", "--frames", "1:9", "--stats", "dawn-0005.png"), 2,
        "--stats and --output name the same file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(measure_adds_a_frame_column),
        cmocka_unit_test(each_output_takes_the_number_in_its_last_run),
        cmocka_unit_test(one_frame_needs_no_number_and_is_by_default_the_first_keyed),
        cmocka_unit_test(skip_existing_renders_only_what_is_missing),
        cmocka_unit_test(bad_ranges_are_refused),
        cmocka_unit_test(every_name_is_checked_before_any_work),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
