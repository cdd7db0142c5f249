/* What must hold for any room, tried on random ones at final quality. The last room that was
 * solved stays in the test's folder as room.ini. */
#include "tests/engine/fixture.h"
#include "tests/engine/rooms.h"
#include "tests/reference/reference.h"

/* The limits of tests/cases. They also keep the annex below 0.01 % of the mean reading. */
static const case_limits LIMITS = {.lux_mean = 1, .lux_worst = 3};

typedef struct room_case {
    uint64_t seed;
    unsigned lights;
} room_case;

static const lambert_reading *measure_room(fixture *f, room_case room, unsigned forms) {
    room_write(room.seed, room.lights, forms, true);
    load_file(f, "room.ini", NULL);
    solve(f, LAMBERT_FOCUS_SENSORS);
    return read_sensors(f);
}

/* Leaves the annex at 0, where it should be whatever the engine finds. */
static void add_readings(double lux[ROOM_SENSORS], const lambert_reading *readings) {
    for (size_t i = 0; i < LIT_SENSORS; i++) {
        assert_true(readings[i].lux > 0 && !readings[i].buried);
        lux[i] += readings[i].lux;
    }
}

static bool agree(const char *name, double *lux, const lambert_reading *readings) {
    test_case expected = {.name = name, .sensor_count = ROOM_SENSORS, .limits = LIMITS};
    expected.lux = lux;
    return keeps_lux_limits(&expected, readings);
}

/* Beyond the limits, the path tracer is allowed four times its standard error. */
static void check_against_paths(const lambert_scene *scene, const double *lux) {
    lambert_error error;
    reference_reading traced[ROOM_SENSORS];
    assert_ok(reference_measure(scene, 1 << 15, traced, &error));
    double bias = 0, variance = 0;
    for (size_t i = 0; i < LIT_SENSORS; i++) {
        double noise = traced[i].standard_error_lux / lux[i];
        assert_close(traced[i].lux, lux[i], LIMITS.lux_worst + 400 * noise);
        bias += (lux[i] / traced[i].lux - 1) / LIT_SENSORS;
        variance += pow(noise / LIT_SENSORS, 2);
    }
    print_message("against paths: %+.2f %% +- %.2f %%\n", 100 * bias, 100 * sqrt(variance));
    assert_near(bias, 0, LIMITS.lux_mean / 100 + 4 * sqrt(variance));
}

static void the_light_is_right_in_every_form(void **state) {
    static const struct {
        const char *name;
        unsigned forms;
    } variants[] = {{"turned", FORM_TURNED},
                    {"moved, in millimetres", FORM_MOVED | FORM_MILLIMETRES},
                    {"split", FORM_SPLIT},
                    {"flipped and doubled", FORM_FLIPPED | FORM_DOUBLED},
                    {"all at once", FORM_ALL}};
    fixture *f = *state;
    const room_case *room = f->subject;
    double lux[ROOM_SENSORS] = {0};
    add_readings(lux, measure_room(f, *room, 0));
    bool all_agree = agree("plain", lux, f->readings);
    check_against_paths(f->scene, lux);
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        all_agree &= agree(variants[i].name, lux, measure_room(f, *room, variants[i].forms));
    assert_true(all_agree);
}

static void light_adds_up(void **state) {
    fixture *f = *state;
    room_case room = *(const room_case *)f->subject;
    double sum[ROOM_SENSORS] = {0};
    for (unsigned light = 1; light & room.lights; light <<= 1)
        add_readings(sum, measure_room(f, (room_case){room.seed, light}, 0));
    assert_true(agree("all lights", sum, measure_room(f, room, 0)));
}

static double picture_level(fixture *f, room_case room, bool in_annex, const char *quality) {
    room_write(room.seed, room.lights, FORM_ALL, in_annex);
    load_file(f, "room.ini", SETTINGS(quality));
    solve(f, LAMBERT_FOCUS_CAMERAS);
    return mean_luminance(f, LAMBERT_SHOW_LIT);
}

static void a_picture_of_the_annex_is_dark(void **state) {
    fixture *f = *state;
    const room_case *room = f->subject;
    double lit = picture_level(f, *room, false, "solver.quality=draft");
    assert_near(picture_level(f, *room, true, "solver.quality=final") / lit, 0, 1e-4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH("lamps", the_light_is_right_in_every_form, (&(room_case){1, LIGHT_LAMPS})),
        TEST_WITH("panels", the_light_is_right_in_every_form, (&(room_case){2, LIGHT_PANELS})),
        TEST_WITH("sun", the_light_is_right_in_every_form, (&(room_case){3, LIGHT_SUN})),
        TEST_WITH("sky", the_light_is_right_in_every_form, (&(room_case){4, LIGHT_SKY})),
        TEST_WITH("light adds up", light_adds_up, (&(room_case){5, LIGHT_ALL})),
        TEST_WITH("dark picture", a_picture_of_the_annex_is_dark, (&(room_case){6, LIGHT_ALL})),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
