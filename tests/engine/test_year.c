/* A year of daylight: against closed forms, and against stills of its hours. */
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "tests/engine/fixture.h"

enum { HOURS = 24, FIRST_LIT = 7, END_LIT = 17 };

/* 21 March at 48 N, in lux. The day is clear, but for an overcast hour from 12:00. */
static double direct_lux(int hour) {
    return hour < FIRST_LIT || hour >= END_LIT || hour == 12 ? 0 : 70000;
}

static double diffuse_lux(int hour) {
    return hour < FIRST_LIT || hour >= END_LIT ? 0 : hour == 12 ? 2000 : 12000;
}

static void write_day(const char *path, int units, double factor) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file,
            "place Here\nlatitude 48\nlongitude 0\ntime_zone 0\nsite_elevation 0\n"
            "weather_data_file_units %d\n",
            units);
    for (int hour = 0; hour < HOURS; hour++)
        fprintf(file, "3 21 %d.5 %g %g\n", hour, factor * direct_lux(hour),
                factor * diffuse_lux(hour));
    assert_int_equal(fclose(file), 0);
}

#define WEATHER "[weather]\nfile = day.wea\n"

enum { MOST = 16 };

typedef struct year_result {
    size_t count;
    lambert_year_metrics metrics[MOST];
    bool buried[MOST];
    float lux[MOST][HOURS];
    lambert_year_summary grid;
    lambert_stats stats;
} year_result;

static year_result solve_year(fixture *f, const char *cache_folder) {
    lambert_error error;
    lambert_year *year;
    lambert_year_options options = lambert_year_defaults();
    options.hours_path = "hours.npy";
    options.cache_folder = cache_folder;
    assert_ok(lambert_solve_year(f->device, f->scene, &options, &year, &error));
    year_result r = {lambert_scene_sensor_count(f->scene), .grid = lambert_year_summarize(year, 0),
                     .stats = lambert_year_stats(year)};
    assert_in_range(r.count, 1, MOST);
    for (size_t i = 0; i < r.count; i++) {
        r.metrics[i] = lambert_year_readings(year)[i].metrics;
        r.buried[i] = lambert_year_readings(year)[i].buried;
    }
    lambert_year_destroy(&year);

    arena memory = {0};
    buffer file;
    assert_ok(file_read(&memory, "hours.npy", 1 << 16, &file, &error));
    assert_int_equal(file.size, 128 + r.count * sizeof r.lux[0]);
    memcpy(r.lux, file.bytes + 128, r.count * sizeof r.lux[0]);
    arena_release(&memory);
    return r;
}

/* Replaces the scene by one at the middle of an hour. */
static void set_hour(fixture *f, int hour, const char *other_edit) {
    char time[64];
    snprintf(time, sizeof time, "sun.time=2026-03-21T%02d:30Z", hour);
    load_file(f, "scene.ini", SETTINGS(time, other_edit));
}

static vec3 sun_of(const fixture *f) {
    double direction[3];
    assert_true(lambert_scene_value(f->scene, "sun.direction", direction));
    return vec_unit(vec_load(direction));
}

/* ---- Closed forms ---- */

#define FAR_SPECK "[quad]\ncorner = 90 90 0\nedge1 = 0.1 0 0\nedge2 = 0 0.1 0\n"

static void open_ground_gets_the_global_light(void **state) {
    fixture *f = *state;
    write_day("day.wea", 3, 1);
    load(f, "0 0 1 0 0 1\n0 0 1 0 0 -1\n",
         FAR_SPECK "[light]\nposition = 0 0 2\nflux = 1e6\n" WEATHER "target = 2500\n");
    year_result r = solve_year(f, NULL);
    double sum = 0, capped = 0;
    for (int hour = 0; hour < HOURS; hour++) {
        set_hour(f, hour, NULL);
        double global = diffuse_lux(hour) + (direct_lux(hour) ? direct_lux(hour) * sun_of(f).z : 0);
        assert_near(r.lux[0][hour], global, 0.003 * global);
        assert_near(r.lux[1][hour], 0.2 * global, 0.0006 * global);
        sum += hour >= 8 ? global : 0;
        capped += hour >= 8 ? lesser(global / 2500, 1) : 0;
    }
    /* Of the ten occupied hours, the last is dark and one is overcast. */
    const lambert_year_metrics *up = &r.metrics[0];
    assert_close(up->mean_lux, sum / 10, 0.2);
    assert_near(up->da_percent, 80, 1e-9);
    assert_near(up->cda_percent, 10 * capped, 0.05);
    assert_near(up->udi_low_percent, 10, 1e-9);
    assert_near(up->udi_percent, 10, 1e-9);
    assert_near(up->udi_high_percent, 80, 1e-9);
    assert_near(up->sun_hours, 8, 0);
    assert_near(up->equinox_sun_hours, 12.15, 0.1); /* refraction lengthens the day */
    assert_near(r.metrics[1].sun_hours + r.metrics[1].equinox_sun_hours, 0, 0);
    assert_near(r.grid.sda_percent, 100, 0);
    assert_int_equal(r.grid.en17037_level, 3);

    /* The median of the twelve daylight hours is the sixth brightest. */
    int brighter = 0;
    for (int hour = 0; hour < HOURS; hour++)
        brighter += r.lux[0][hour] >= up->median_lux;
    assert_int_equal(brighter, 6);
}

static void irradiation_goes_by_the_watts(void **state) {
    fixture *f = *state;
    write_day("day.wea", 1, 0.01);
    load(f, "0 0 1 0 0 1\n", FAR_SPECK WEATHER);
    year_result r = solve_year(f, NULL);
    double wh_m2 = 0;
    for (int hour = FIRST_LIT; hour < END_LIT; hour++) {
        set_hour(f, hour, NULL);
        wh_m2 += 0.01 * (diffuse_lux(hour) + direct_lux(hour) * sun_of(f).z);
    }
    assert_close(r.metrics[0].kwh_m2, wh_m2 / 1000, 0.2);
}

/* ---- Stills of each hour ---- */

#define ROOM                                                                                       \
    "[room]\nmin = 0 0 0\nmax = 4 5 3\nwalls = wall\nfloor = wall\n"                               \
    "[opening south]\nmin = 0.5 0 1\nmax = 3.5 0 2.6\nmaterial = glass\n"                          \
    "[material glass]\ntransmittance = 0.7\n" WEATHER
#define GREY "[material wall]\nreflectance = 0.6\n"
#define POINTS "1.8 0.8 0.8 0 0 1\n0.6 2.2 0.8 0 0 1\n3 4.4 0.8 0 0 1\n2 3 1.5 0 1 0\n"

typedef void hour_setter(fixture *f, int hour);

/* One hour has the noise of the few patches of the sky around its sun, and the day is within its
 * stated error and that of the stills. */
static void assert_stills_agree(fixture *f, const year_result *r, hour_setter *set) {
    double sums[MOST] = {0}, squares = 0, stated_squares = 0;
    for (int hour = 8; hour < END_LIT; hour++) {
        set(f, hour);
        solve(f, LAMBERT_FOCUS_SENSORS);
        const lambert_reading *still = read_sensors(f);
        for (size_t i = 0; i < r->count; i++) {
            assert_close(r->lux[i][hour], still[i].lux, 15);
            squares += pow(100 * (r->lux[i][hour] / still[i].lux - 1), 2);
            stated_squares +=
                pow(r->metrics[i].hour_error_percent, 2) + pow(still[i].error_percent, 2);
            sums[i] += still[i].lux;
        }
    }
    assert_near(sqrt(squares / (double)r->count / (END_LIT - 8)), 0, 5);
    assert_true(squares <= stated_squares); /* a quarter of that is to be expected */
    for (size_t i = 0; i < r->count;
         i++) /* those bounds hold for 19 in 20, and this for 997 in 1000 */
        assert_close(r->metrics[i].mean_lux, sums[i] / 10,
                     3 / 1.96 * hypot(r->metrics[i].error_percent, 1.5));
}

static void set_plain_hour(fixture *f, int hour) {
    set_hour(f, hour, NULL);
}

static void agrees_with_stills(void **state) {
    fixture *f = *state;
    write_day("day.wea", 3, 1);
    load(f, POINTS, ROOM "%s", (const char *)f->subject);
    year_result r = solve_year(f, NULL);
    assert_stills_agree(f, &r, set_plain_hour);
}

static void slats_agree_with_stills(void **state) {
    fixture *f = *state;
    char slats[8192] = GREY;
    for (size_t i = 0, used = strlen(GREY); i < 32; i++)
        used += (size_t)snprintf(slats + used, sizeof slats - used,
                                 "[quad slat%zu]\ncorner = 0.5 0.02 %g\nedge1 = 3 0 0\n"
                                 "edge2 = 0 0.045 0.04\nmaterial = wall\n",
                                 i, 1 + 0.05 * (double)i);
    f->subject = slats;
    agrees_with_stills(state);
}

/* ---- Blinds ---- */

#define WEST "[opening west]\nmin = 0 1 1\nmax = 0 4 2.6\nmaterial = glass\n"
#define FABRIC "[material fabric]\nreflectance = 0.6\ndiffuse_transmittance = 0.1\n"

static const vec3 blind_points[] = {{1.8, 0.8, 0.8}, {0.9, 2.2, 0.8}, {3, 4.4, 0.8}};
#define BLIND_POINTS "1.8 0.8 0.8 0 0 1\n0.9 2.2 0.8 0 0 1\n3 4.4 0.8 0 0 1\n"

/* Whether the sun reaches any point through the window in the plane x = 0 or y = 0. */
static bool lets_sun_in(vec3 sun, int axis, double from, double to) {
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(blind_points) && vec_axis(sun, axis) < 0; i++) {
        vec3 p = blind_points[i], at = vec_madd(p, sun, -vec_axis(p, axis) / vec_axis(sun, axis));
        found |= at.z > 1 && at.z < 2.6 && vec_axis(at, !axis) > from && vec_axis(at, !axis) < to;
    }
    return found;
}

static unsigned states_seen; /* a bit for each: open, south, west, both */

/* Hangs a sheet behind each window that the 2 % rule closes. */
static void set_shaded_hour(fixture *f, int hour) {
    set_hour(f, hour, NULL);
    bool south = direct_lux(hour) && lets_sun_in(sun_of(f), 1, 0.5, 3.5);
    bool west = direct_lux(hour) && lets_sun_in(sun_of(f), 0, 1, 4);
    states_seen |= 1U << (south + 2 * west);
    load(f, BLIND_POINTS, ROOM GREY WEST FABRIC "%s%s",
         south
             ? "[quad a]\ncorner = 0.5 0.001 1\nedge1 = 3 0 0\nedge2 = 0 0 1.6\nmaterial = fabric\n"
             : "",
         west ? "[quad b]\ncorner = 0.001 1 1\nedge1 = 0 3 0\nedge2 = 0 0 1.6\nmaterial = fabric\n"
              : "");
    set_hour(f, hour, NULL);
}

static void blinds_agree_with_an_hour_by_hour_calculation(void **state) {
    fixture *f = *state;
    write_day("day.wea", 3, 1);
    load(f, BLIND_POINTS, ROOM GREY WEST);
    year_result open = solve_year(f, NULL);
    load(f, BLIND_POINTS,
         ROOM GREY WEST FABRIC "[blinds south]\nmaterial = fabric\n"
                               "[blinds other]\nglass = glass\nmaterial = fabric\n");
    year_result r = solve_year(f, NULL);
    assert_stills_agree(f, &r, set_shaded_hour);
    assert_int_equal(states_seen, 15);
    for (size_t i = 0; i < r.count; i++) {
        assert_near(r.metrics[i].sun_hours, open.metrics[i].sun_hours, 0);
        assert_close(r.metrics[i].median_lux, open.metrics[i].median_lux, 3);
    }
}

/* Under a level skylight that is far wider than it is high, a blind passes its 5 % once, even if
 * the glass is a solid. */
static void unknown_fabric_passes_a_twentieth(void **state) {
    fixture *f = *state;
    write_day("day.wea", 3, 1);
    const char *roof = "[box roof]\nmin = -50 -50 1\nmax = 50 50 1.01\n[material roof]\n"
                       "transmittance = 0.7\n[quad floor]\ncorner = -60 -60 0.8\nedge1 = 120 0 0\n"
                       "edge2 = 0 120 0\n[material floor]\nreflectance = 0\n" WEATHER;
    load(f, "0 0 0.9 0 0 1\n", "%s", roof);
    year_result open = solve_year(f, NULL);
    load(f, "0 0 0.9 0 0 1\n", "%s[blinds roof]\n", roof);
    year_result r = solve_year(f, NULL);
    assert_close(r.lux[0][12], open.lux[0][12], 0.5);
    /* The pane returns about 12 % of the half that the fabric reflects. */
    assert_close(r.lux[0][11], 0.05 / (1 - 0.5 * 0.12) * open.lux[0][11], 3);
}

/* ---- The cache, and faults ---- */

static void the_cache_serves_other_weather_and_another_north(void **state) {
    fixture *f = *state;
    char folder[] = "cache-XXXXXX";
    assert_non_null(mkdtemp(folder));
    write_day("day.wea", 3, 1);
    write_day("dim.wea", 1, 0.004);
    load(f, POINTS "3.5 3.5 0.2 0 0 1\n",
         ROOM GREY "[box]\nmin = 3.2 3.2 0\nmax = 3.8 3.8 0.5\n[solver]\nquality = draft\n");
    year_result first = solve_year(f, folder);
    assert_true(first.buried[4] && !first.buried[2]);
    assert_int_equal(first.grid.points, 4);

    load_file(f, "scene.ini", SETTINGS("weather.file=dim.wea", "scene.north=1 0.3 0"));
    year_result cached = solve_year(f, folder), fresh = solve_year(f, NULL);
    assert_int_equal(rays_in_stage(&cached.stats, "coefficients"), 0);
    assert_memory_equal(cached.lux, fresh.lux, sizeof fresh.lux);
    assert_memory_equal(cached.metrics, fresh.metrics, sizeof fresh.metrics);

    load_file(f, "scene.ini", SETTINGS("material wall.reflectance=0.3"));
    assert_true(solve_year(f, folder).metrics[2].mean_lux < 0.8 * first.metrics[2].mean_lux);
}

static void assert_refused(fixture *f, const char *cause) {
    lambert_error error;
    lambert_year *year;
    assert_int_equal(lambert_solve_year(f->device, f->scene, NULL, &year, &error),
                     LAMBERT_BAD_INPUT);
    assert_null(year);
    assert_non_null(strstr(error.message, cause));
}

static void bad_input_is_refused(void **state) {
    fixture *f = *state;
    write_day("day.wea", 3, 1);
    load(f, POINTS, FAR_SPECK);
    assert_refused(f, "needs weather");
    load(f, NULL, ROOM GREY);
    assert_refused(f, "no sensors");
    load(f, POINTS, ROOM "occupied = 8:35 9:25\n" GREY);
    assert_refused(f, "occupied hours");

    lambert_error error;
    lambert_scene *scene;
    lambert_scene_options options = lambert_scene_defaults();
    options.settings = SETTINGS("blinds a.glass=glas");
    options.setting_count = 1;
    assert_int_equal(lambert_scene_load("scene.ini", &options, &scene, &error), LAMBERT_BAD_INPUT);
    assert_non_null(strstr(error.message, "cover nothing"));
    assert_non_null(strstr(error.message, "\"glass\""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH("open ground", open_ground_gets_the_global_light, NULL),
        TEST_WITH("irradiation", irradiation_goes_by_the_watts, NULL),
        TEST_WITH("red walls", agrees_with_stills, "[material wall]\nreflectance = 0.9 0.3 0.1\n"),
        TEST_WITH("two bounces", agrees_with_stills, GREY "[solver]\nbounces = 2\n"),
        TEST_WITH("slats", slats_agree_with_stills, NULL),
        TEST_WITH("blinds", blinds_agree_with_an_hour_by_hour_calculation, NULL),
        TEST_WITH("unknown fabric", unknown_fabric_passes_a_twentieth, NULL),
        TEST_WITH("cache", the_cache_serves_other_weather_and_another_north, NULL),
        TEST_WITH("bad input", bad_input_is_refused, NULL),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
