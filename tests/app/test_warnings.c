/* A run warns of the findings that change its result, and names what it ignores. */
#include "tests/app/program.h"

#include "tests/luminaires.h"

#define SMALL "[solver]\nquality = draft\npatch_size = 2\n[camera]\nwidth = 8\nheight = 6\n"
#define INSIDE "position = 5 1 3\ntarget = 0 0 0\n"
#define ROOM "[room]\nmin = 0 0 0\nmax = 6 3 4\n"
#define LAMP "[light]\nposition = 3 2 2\nflux = 1000\n"
#define GRID "[sensors desk]\ncorner = 1 1 1\nedge1 = 0 0 1\nedge2 = 1 0 0\nspacing = 1\n"
#define RUG(name) "[quad " name "]\ncorner = 1 0 1\nedge1 = 0 0 2\nedge2 = 2 0 0\n"

static void assert_warning(outcome result, const char *part) {
    assert_status(&result, 0);
    if (part)
        assert_contains(result.err, part);
    else if (strstr(result.err, "warning"))
        fail_msg("%s", result.err);
}

static outcome measure(const char *ini, const char *by) {
    write_text("scene.ini", ini);
    return RUN_ON_DEVICE("measure", "scene.ini", "--by", by);
}

static outcome render(void) {
    return RUN_ON_DEVICE("render", "scene.ini", "--output", "a.hdr");
}

static void every_command_says_that_a_pole_swallows_its_light(void **state) {
    (void)state;
    const char *warning = "light \"head\" in \"pole\". The solid swallows";
    write_text("l.ies", IES("2 1 1 2 0 0 0", "0 90\n0\n100 100\n"));
    assert_warning(measure(SMALL INSIDE ROOM GRID
                           "[box pole]\nmin = 3 0 2\nmax = 3.1 2 2.1\n"
                           "[light head]\nfile = l.ies\nposition = 3.05 2 2.05\n",
                           "grid"),
                   warning);
    assert_warning(render(), warning);
    assert_warning(RUN_ON_DEVICE("bake", "scene.ini", "--size", "64", "--output", "a.glb"),
                   warning);
}

static void a_finding_is_told_only_where_it_changes_the_result(void **state) {
    (void)state;
    assert_warning(measure(SMALL INSIDE ROOM LAMP "[sensors board]\ncorner = 1 0 0\nedge1 = 0 2 0\n"
                                                  "edge2 = 2 0 0\nspacing = 1\n",
                           "grid"),
                   "grid \"board\"");
    assert_warning(render(), NULL);

    const char *outward = SMALL INSIDE "[box]\nmin = 0 0 0\nmax = 6 3 4\n" LAMP GRID;
    assert_warning(measure(outward, "material"), "rooms_facing_outward");
    assert_warning(measure(outward, "point"), NULL);

#define TWO_RUGS SMALL INSIDE ROOM LAMP GRID RUG("a") RUG("b")
    assert_warning(measure(TWO_RUGS, "point"), NULL);
    assert_warning(measure(TWO_RUGS "[material b]\nreflectance = 0.1\n", "point"),
                   "coincident_faces");
}

static void sensors_that_are_all_dark_get_a_warning(void **state) {
    (void)state;
    assert_warning(measure(SMALL ROOM GRID "[light]\nposition = 3 3.2 2\nflux = 1000\n", "point"),
                   "no light reaches any sensor");
    assert_warning(measure(SMALL ROOM GRID LAMP, "point"), NULL);
}

#define WEATHER "[weather]\nfile = " SOURCE_DIR "/assets/weather.wea\n"

static void weather_without_daylight_is_not_blamed_on_the_model(void **state) {
    (void)state;
    outcome night =
        measure(SMALL ROOM GRID WEATHER "[sun]\ntime = 2026-03-20T01:00+01:00\n", "point");
    assert_warning(night, "the weather is dark");
    assert_null(strstr(night.err, "look for a surface"));
    write_text("scene.ini", SMALL RUG("ground") GRID WEATHER);
    assert_warning(RUN("check", "scene.ini"), NULL);
}

static void only_the_overcast_sky_gives_a_daylight_factor(void **state) {
    (void)state;
#define OPEN_AIR SMALL RUG("a") GRID "[sky]\n"
    assert_warning(measure(OPEN_AIR "model = uniform\n", "grid"), "for the overcast sky");
    assert_warning(measure(OPEN_AIR "model = cie5\n", "point"), "for the overcast sky");
    assert_warning(measure(OPEN_AIR "model = cie1\n", "grid"), NULL);
    assert_warning(measure(OPEN_AIR, "grid"), NULL);
    assert_warning(measure(OPEN_AIR "model = uniform\n" LAMP, "grid"), NULL);
}

static void heat_names_what_it_ignores(void **state) {
    (void)state;
    write_text("scene.ini", SMALL ROOM "[material room]\ntemperature = 300\n" GRID LAMP
                                       "[sun]\ndirection = 0 1 0\n");
    outcome result = RUN_ON_DEVICE("heat", "scene.ini");
    assert_warning(result, "heat ignores [sun]");
    assert_warning(result, "heat ignores [light]");
    assert_warning(result, "heat ignores [sensors]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_says_that_a_pole_swallows_its_light),
        cmocka_unit_test(a_finding_is_told_only_where_it_changes_the_result),
        cmocka_unit_test(sensors_that_are_all_dark_get_a_warning),
        cmocka_unit_test(weather_without_daylight_is_not_blamed_on_the_model),
        cmocka_unit_test(only_the_overcast_sky_gives_a_daylight_factor),
        cmocka_unit_test(heat_names_what_it_ignores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
