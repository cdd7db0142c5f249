/* The tables of `measure`, for a black block in the open. */
#include "tests/app/program.h"

#define SQUARE "edge1 = 1 0 0\nedge2 = 0 1 0\nspacing = 0.5\n"
#define SUN "--set", "sun.direction@0=0.6 0 0.8", "--set", "sun.direction@1=-0.8 0 0.6"
#define SKY "--set", "sky.model=uniform", "--set", "sky.ground_reflectance=0"

static int set_up(void **state) {
    (void)state;
    write_text("block.ini", "[scene]\nup = z\n[solver]\nquality = draft\npatch_size = 0.5\n"
                            "[box =block]\nmin = 0 0 0\nmax = 1 1 1\nmaterial = soot\n"
                            "[material soot]\nreflectance = 0\n"
                            "[sensors site/roof]\ncorner = 0 0 1\n" SQUARE
                            "[sensors site/inside]\ncorner = 0 0 0.5\n" SQUARE);
    return 0;
}

static void assert_follows(const char *text, const char *start, double value) {
    assert_contains(text, start);
    assert_near(strtod(strstr(text, start) + strlen(start), NULL), value, 0.01 * value);
}

static void grids_leave_out_what_is_buried(void **state) {
    (void)state;
    outcome result =
        RUN_ON_DEVICE("measure", "block.ini", "--by", "grid", "--set", "sun.direction=0 0 1");
    assert_status(&result, 0);
    assert_contains(result.out, "sensor,points,mean_lux,min_lux,max_lux,uniformity,error_percent\n"
                                "site/roof,4,100000,100000,100000,1,");
    assert_contains(result.out, "\nsite/inside,0,,,,,\nsite,4,100000,100000,100000,1,");
    assert_contains(result.err, "4 of 8 sensors");
}

static void a_sky_alone_gives_daylight_factors(void **state) {
    (void)state;
    outcome result = RUN_ON_DEVICE("measure", "block.ini", "--by", "face", SKY);
    assert_contains(
        result.out,
        "surface,area_m2,mean_lux,daylight_factor_percent,back_mean_lux,error_percent\n");
    assert_follows(result.out, "\n6,1,", 10000);
    assert_follows(strstr(result.out, "\n6,1,") + strlen("\n6,1,"), ",", 100);

    result = RUN_ON_DEVICE("measure", "block.ini", "--by", "object", SKY, "--set",
                           "sun.direction=0 0 1", "--set", "sun.illuminance@0=0", "--set",
                           "sun.illuminance@1=6000", "--frames", "0:1");
    assert_contains(result.out, "frame,surface,area_m2,mean_lux,back_mean_lux,error_percent\n");
    assert_follows(result.out, "\n0,\"'=block\",6,", 5000);
    assert_follows(result.out, "\n1,\"'=block\",6,", 6000);
}

static void each_light_has_a_row_and_a_column(void **state) {
    (void)state;
    enum { HEADER_BYTES = 128, FRAMES = 2, SENSORS = 8, LIGHTS = 3 };
    outcome result = RUN_ON_DEVICE("measure", "block.ini", "--by", "light", SUN, SKY, "--frames",
                                   "0:1", "--output", "shares.csv", "--output", "shares.npy");
    assert_status(&result, 0);
    char text[TEXT_BYTES];
    read_text("shares.csv", text);
    assert_contains(text, "frame,sensor,x,y,z,light,lux,error_percent\n");
    assert_follows(text, "\n0,site/roof,0.25,0.25,1,sun,", 80000);
    assert_follows(text, "\n1,site/roof,0.25,0.25,1,sky,", 10000);
    assert_contains(text, "\n1,site/roof,0.25,0.25,1,ground,0,0\n");

    read_text("shares.npy", text);
    assert_contains(text + 10, "'shape': (16, 3)");
    float lux[FRAMES][SENSORS][LIGHTS];
    memcpy(lux, text + HEADER_BYTES, sizeof lux);
    assert_near(lux[1][0][0], 60000, 600);
    assert_near(lux[1][3][1], 10000, 100);
    assert_failure(RUN("measure", "block.ini", SKY, "--output", "lux.npy"), 2, ".csv or .txt");
}

static void facades_follow_the_sun(void **state) {
    (void)state;
    outcome result = RUN_ON_DEVICE("measure", "block.ini", "--by", "face", SUN, "--frames", "0:1");
    assert_status(&result, 0);
    assert_follows(result.out, "\n0,1,1,", 0);
    assert_follows(result.out, "\n0,2,1,", 60000);
    assert_follows(result.out, "\n1,1,1,", 80000);
    assert_follows(result.out, "\n1,2,1,", 0);
}

static void a_run_warns_of_the_findings_that_change_it(void **state) {
    (void)state;
#define FAULTS                                                                                     \
    "--set", "light shut.position=0.5 0.5 0.5", "--set", "sensors site/roof.edge2=0 -1 0",         \
        "--set", "sensors site/roof.corner=0 1 1.001", "--set", "camera.position=0.5 0.5 0.2",     \
        "--set", "box yard.min=-9 -9 -1", "--set", "box yard.max=9 9 0", "--set",                  \
        "solver.patch_size=4"
    outcome result = RUN_ON_DEVICE("measure", "block.ini", FAULTS, "--set", "light shut.flux=9");
    assert_status(&result, 0);
    assert_contains(result.err, "lights_inside_solids: light \"shut\"");
    assert_contains(result.err, "grids_facing_surfaces: grid \"site/roof\"");
    assert_null(strstr(result.err, "cameras_inside_solids"));
}

static void a_list_keeps_its_names(void **state) {
    (void)state;
    write_text("desks.csv", "x,y,z,nx,ny,nz,Name,seats\n0.5,0.5,2,0,0,1,\"Ada, left\",2\n"
                            "0.5,0.5,3,0,0,1,=b,1\n");
    outcome result = RUN_ON_DEVICE("measure", "block.ini", "--set", "sun.direction=0 0 1", "--set",
                                   "sensors desks.file=desks.csv");
    assert_status(&result, 0);
    assert_contains(result.out,
                    ",lux,buried,name,error_percent\nsite/roof,0.25,0.25,1,0,0,1,100000,0,,");
    assert_contains(result.out, "\ndesks,0.5,0.5,2,0,0,1,100000,0,\"Ada, left\",");
    assert_contains(result.out, "\ndesks,0.5,0.5,3,0,0,1,100000,0,\"'=b\",");
}

/* The sun shines through a hole on 1/250,000 of a black floor, so the mean is 0.4 lx. */
static void a_mean_finds_a_sunbeam(void **state) {
    (void)state;
    write_text("hole.ini", "[scene]\nup = z\n[solver]\nbounces = 0\npatch_size = 2\n"
                           "[sun]\ndirection = 0 0 1\n[material soot]\nreflectance = 0\n"
                           "[room]\nmin = 0 0 0\nmax = 10 10 1\nfloor = soot\n"
                           "[opening]\nmin = 3 3 1\nmax = 3.02 3.02 1\n");
    outcome result = RUN_ON_DEVICE("measure", "hole.ini", "--by", "material");
    assert_follows(result.out, "\nsoot,100,", 0.4);
    assert_null(strstr(result.err, "promised error"));
}

/* Sky rays find a pinhole too seldom for any number of them. */
static void a_mean_warns_if_it_misses_its_promise(void **state) {
    (void)state;
    write_text("pinhole.ini",
               "[scene]\nup = z\n[solver]\nquality = draft\nbounces = 0\npatch_size = 2\n[sky]\n"
               "[material soot]\nreflectance = 0\n"
               "[room]\nmin = 0 0 0\nmax = 10 10 1\nfloor = soot\n"
               "[opening]\nmin = 3 3 1\nmax = 3.1 3.1 1\n");
    outcome result = RUN_ON_DEVICE("measure", "pinhole.ini", "--by", "material");
    assert_status(&result, 0);
    assert_contains(result.err, "misses the promised error of 3 %");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grids_leave_out_what_is_buried),
        cmocka_unit_test(a_sky_alone_gives_daylight_factors),
        cmocka_unit_test(a_run_warns_of_the_findings_that_change_it),
        cmocka_unit_test(a_list_keeps_its_names),
        cmocka_unit_test(a_mean_finds_a_sunbeam),
        cmocka_unit_test(a_mean_warns_if_it_misses_its_promise),
        cmocka_unit_test(each_light_has_a_row_and_a_column),
        cmocka_unit_test(facades_follow_the_sun),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
