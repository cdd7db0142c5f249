/* The sun from place and time, and the CIE skies. */
#include "tests/scene/fixture.h"

#include <stdio.h>

#define Z_UP "[scene]\nup = z\n"
#define GOLDEN "[sun]\nlatitude = 39.742476\nlongitude = -105.1786\n"
#define EXAMPLE GOLDEN "time = 2003-10-17T12:30:30-07:00\n"

static double degrees_from(vec3 direction, double zenith_degrees, double azimuth_degrees) {
    double z = radians(zenith_degrees), a = radians(azimuth_degrees);
    vec3 expected = {sin(z) * sin(a), sin(z) * cos(a), cos(z)};
    return vec_length(vec_sub(direction, expected)) / radians(1);
}

/* Reda and Andreas, Solar Position Algorithm for Solar Radiation Applications (NREL). */
static void the_sun_stands_where_nrel_has_it(void **state) {
    vec3 sun = load(*state, Z_UP EXAMPLE)->sun.direction;
    assert_near(degrees_from(sun, 50.11162, 194.34024), 0, 0.01);
    assert_vec(load(*state, EXAMPLE)->sun.direction, sun.x, sun.z, -sun.y, 1e-12);
    assert_vec(load(*state, Z_UP "north = 2 0 1\n" EXAMPLE)->sun.direction, sun.y, -sun.x, sun.z,
               1e-12);
    refuse(*state, "[scene]\nnorth = 0 1 0\n", ":2: north must not point straight up");
}

static double seconds_of(fixture *f, const char *time) {
    char ini[256];
    double value[3];
    snprintf(ini, sizeof ini, GOLDEN "time = %s\n", time);
    assert_true(lambert_scene_value(load(f, ini), "sun.time", value));
    return value[0];
}

static void a_time_may_be_spelled_in_many_ways(void **state) {
    const char *spellings[] = {"2024-02-29T09:30:00Z",
                               "2024-02-29 11:30 +02:00",
                               "2024-2-29 9:30 utc",
                               "20240229T150000+0530",
                               "2024-02-29t04:30:00.000-05",
                               "2024-02-29 10:30 GMT+1 ; winter",
                               "\"2024-02-28T24:00\u221209:30\"",
                               "2024/02/29 9:30 AM UTC",
                               "29.2.2024, 10:30 +01:00",
                               "29/02/2024 12:30 pm +3",
                               "2/29/2024 12:30 a.m. -9",
                               "29-Feb-2024 9:30Z",
                               "February 29, 2024 3 PM +05:30",
                               "2024-02-29T15+530"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_near(seconds_of(*state, spellings[i]), 1709199000, 0);
    assert_near(seconds_of(*state, "1969-12-31T23:59:59,25Z"), -0.75, 0);
}

static void an_ambiguous_sun_is_refused(void **state) {
    refuse(*state, GOLDEN "time = 2026-06-21T12:00\n", "add the clock's offset");
    refuse(*state, GOLDEN "time = 2026-02-29T12:00Z\n", "no such day");
    refuse(*state, GOLDEN "time = 2026-06-21T25:00Z\n", "ends at 24:00");
    refuse(*state, GOLDEN "time = 2026-06-21T12:00+20\n", "14 hours");
    refuse(*state, GOLDEN "time = 2026-06-21 14:00 PM +2\n", "hours run from 1 to 12");
    refuse(*state, GOLDEN "time = 06/07/2026 12:00Z\n", "day and month are ambiguous");
    refuse(*state, GOLDEN "time = 21/06/26 12:00Z\n", ":4: time must be a date and time");
    refuse(*state, GOLDEN "time = 2026-06-21 12:00 CST\n", "a zone's name may mean several");
    refuse(*state, GOLDEN "time = 2026-06-21\n", "add the time of day");
    refuse(*state, GOLDEN, "[sun] needs time or direction");
    refuse(*state, "[sun]\n", "needs direction or latitude, longitude and time");
    refuse(*state, EXAMPLE "direction = 0 1 0\n", "give direction or latitude (line 2), not both");
}

static void a_direction_replaces_place_and_time(void **state) {
    double value[3];
    const lambert_scene *scene = load(*state, EXAMPLE);
    assert_true(lambert_scene_value(scene, "sun.direction", value));
    assert_vec(scene->sun.direction, value[0], value[1], value[2], 0);
    scene = edit(*state, SETTINGS("sun.time=2003-10-17T23:00-07:00"));
    assert_vec(scene->sun.illuminance, 0, 0, 0, 0);
    scene = edit(*state, SETTINGS("sun.direction=0 1 0"));
    assert_vec(scene->sun.direction, 0, 1, 0, 0);
    assert_false(lambert_scene_value(scene, "sun.latitude", value) ||
                 lambert_scene_value(scene, "sun.longitude", value) ||
                 lambert_scene_value(scene, "sun.time", value));
}

static void a_bare_model_takes_place_and_time(void **state) {
    vec3 sun = load(*state, EXAMPLE)->sun.direction;
    write_text("bare.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n");
    const lambert_scene *scene =
        load_file(*state, "bare.obj",
                  SETTINGS("sun.latitude=39.742476", "sun.longitude=-105.1786",
                           "sun.time=2003-10-17 19:30:30Z"));
    assert_vec(scene->sun.direction, sun.x, sun.y, sun.z, 0);
}

static void an_animated_time_is_saved_and_follows_the_path(void **state) {
    lambert_error error;
    const lambert_scene *scene = load(*state, Z_UP GOLDEN "time@0 = 2003-10-17T00:30:29.9-07:00\n"
                                                          "time@2 = 2003-10-18T07:30:30.1Z\n");
    assert_ok(lambert_scene_save(scene, 0, "saved.ini", &error));
    lambert_scene *first = take_scene(*state), *noon;
    scene = load_file(*state, "saved.ini", NULL);
    assert_same_scene(first, scene);
    assert_ok(scene_at_frame(scene, 1, &noon, &error));
    assert_near(degrees_from(noon->sun.direction, 50.11162, 194.34024), 0, 0.01);
    lambert_scene_destroy(&noon);
    lambert_scene_destroy(&first);
}

static void only_some_skies_need_and_follow_the_sun(void **state) {
    refuse(*state, "[sky]\nmodel = CIE12\n", ":2: cie12 is brightest around the sun");
    refuse(*state, "[sky]\nmodel = cie16\n", "overcast, uniform or cie1 to cie15, not");
    sky_pattern alone = load(*state, "[sky]\nmodel = cie3\n")->sky.pattern;
    assert_memory_equal(&load(*state, EXAMPLE "[sky]\nmodel = cie3\n")->sky.pattern, &alone,
                        sizeof alone);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sun_stands_where_nrel_has_it),
        cmocka_unit_test(a_time_may_be_spelled_in_many_ways),
        cmocka_unit_test(an_ambiguous_sun_is_refused),
        cmocka_unit_test(a_direction_replaces_place_and_time),
        cmocka_unit_test(a_bare_model_takes_place_and_time),
        cmocka_unit_test(an_animated_time_is_saved_and_follows_the_path),
        cmocka_unit_test(only_some_skies_need_and_follow_the_sun),
    };
    return RUN_WITH_FIXTURE(tests);
}
