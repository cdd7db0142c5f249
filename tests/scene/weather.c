/* Weather files, Perez's models, and the sun and sky of an hour. */
#include "base/calendar.h"
#include "scene/weather/perez.h"
#include "tests/scene/fixture.h"

#include <stdio.h>

#define LOCATION "LOCATION,Oakland,CA,USA,TMY3,724930,37.72,-122.22,-8.0,2.0\n"
#define PERIODS(rows_per_hour) "DATA PERIODS,1," #rows_per_hour ",Data,Sunday, 1/ 1,12/31\n"
#define EPW LOCATION "COMMENTS 1,\"one, two\"\n" PERIODS(1)
#define ROW(stamp, light) "1999," stamp ",?9,0,0,0,0,0,0,0," light ",999900,0\n"
#define WEA(units)                                                                                 \
    "place Oakland\nlatitude 37.72\nlongitude 122.22\ntime_zone 120\nsite_elevation 2\n"           \
    "weather_data_file_units " #units "\n"

#define SCENE(path) "[scene]\nup = z\n[weather]\nfile = " path "\n"
#define EXAMPLE SCENE(SOURCE_DIR "/assets/weather.wea")
#define LAMP "[light]\nposition = 0 0 0\nintensity = 1\n" /* against the warning of darkness */
#define AT(time) "[sun]\ntime = " time "\n"

static const scene_weather *read_epw(fixture *f, const char *text) {
    write_text("w.epw", text);
    return load(f, SCENE("w.epw") LAMP)->weather;
}

static const scene_weather *read_wea(fixture *f, const char *text) {
    write_text("w.wea", text);
    return load(f, SCENE("w.wea") LAMP)->weather;
}

static const weather_step *step_of(const scene_weather *w, int month, int day, double hour) {
    const weather_step *s = w->steps, *last = s + w->step_count - 1;
    while (s < last && (s->month != month || s->day != day || fabs(s->hour - hour) > 1e-9))
        s++;
    assert_near((s->month * 100 + s->day) * 100 + s->hour, (month * 100 + day) * 100 + hour, 1e-9);
    return s;
}

/* ---- Perez's models ---- */

/* From Radiance's gendaylit for Oakland, given the sun: an hour in each of several bins. */
static const struct {
    int month, day;
    double hour, direct_w_m2, diffuse_w_m2, sun[3], direct_lux, diffuse_lux, a, b, c, d, e;
} radiance[] = {
    /* clang-format off */
    {2, 7, 12.5, 0, 178, {-0.029489, -0.796239, 0.604263},
     0, 20920, 0.78198, -0.52398, 0.90431, -0.63754, -0.00729},
    {11, 6, 15.5, 43, 134, {-0.780276, -0.562833, 0.272742},
     3561, 15254, -1.23285, -1.10813, 9.39510, -2.80941, 0.07984},
    {3, 10, 15.5, 275, 253, {-0.738340, -0.462779, 0.490601},
     25247, 29571, -1.02824, -1.11976, 10.57247, -2.96358, 0.09090},
    {3, 6, 15.5, 339, 216, {-0.733817, -0.485339, 0.475351},
     30788, 26465, -1.10172, -0.87477, 11.62476, -3.08723, 0.07138},
    {5, 12, 13.5, 466, 352, {-0.343036, -0.293016, 0.892451},
     44936, 42706, -1.18252, -1.10183, 13.41230, -3.10382, 0.00191},
    {1, 9, 9.5, 573, 83, {0.614360, -0.721038, 0.320414},
     49916, 12591, -0.97234, -0.31204, 13.16409, -3.37467, 0.37801},
    {4, 28, 8.5, 780, 114, {0.784594, -0.152244, 0.601027},
     78610, 16100, -0.97646, -0.23554, 14.29634, -3.88836, 0.54238},
    /* clang-format on */
};

static void assert_like_radiance(const weather_step *s, size_t i) {
    assert_vec(s->sun, radiance[i].sun[0], radiance[i].sun[1], radiance[i].sun[2], 1e-4);
    assert_near(s->direct_w_m2, radiance[i].direct_w_m2, 1);
    assert_near(s->diffuse_w_m2, radiance[i].diffuse_w_m2, 0.1);
    assert_near(s->direct_lux, radiance[i].direct_lux, 1e-3 * radiance[i].direct_lux);
    assert_near(s->diffuse_lux, radiance[i].diffuse_lux, 1e-3 * radiance[i].diffuse_lux);
    assert_vec(((vec3){s->a, s->b, s->c}), radiance[i].a, radiance[i].b, radiance[i].c, 2e-3);
    assert_vec(((vec3){s->d, s->e, 0}), radiance[i].d, radiance[i].e, 0, 2e-3);
}

static void every_format_and_unit_gives_radiance_s_hours(void **state) {
    char text[512];
    for (size_t i = 0; i < COUNT_OF(radiance); i++) {
        int month = radiance[i].month, day = radiance[i].day;
        double hour = radiance[i].hour, direct = radiance[i].direct_w_m2;
        double diffuse = radiance[i].diffuse_w_m2;
        snprintf(text, sizeof text, EPW ROW("%d,%d,%g,60", "0,%g,%g"), month, day, hour + 0.5,
                 direct, diffuse);
        assert_like_radiance(step_of(read_epw(*state, text), month, day, hour), i);
        const double lights[][2] = {{direct, diffuse},
                                    {direct * radiance[i].sun[2], diffuse},
                                    {radiance[i].direct_lux, radiance[i].diffuse_lux}};
        const char *headers[] = {WEA(1), WEA(2), WEA(3)};
        for (size_t k = 0; k < COUNT_OF(headers); k++) {
            snprintf(text, sizeof text, "%s%d %d %g %g %g\n", headers[k], month, day, hour,
                     lights[k][0], lights[k][1]);
            assert_like_radiance(step_of(read_wea(*state, text), month, day, hour), i);
        }
    }
}

static void any_radiation_gives_a_positive_sky(void **state) {
    (void)state;
    for (int altitude = -5; altitude <= 90; altitude += 5)
        for (int direct = 0; direct < 1415; direct += 1 + direct / 4)
            for (int diffuse = 1; diffuse < 1415; diffuse += 1 + diffuse / 4) {
                weather_step s = {.day_of_year = 1, .direct_w_m2 = direct, .diffuse_w_m2 = diffuse};
                perez_from_irradiance(&s, sin(radians(altitude)));
                assert_true(s.direct_lux >= 0 && s.diffuse_lux > 0);
                for (int height = 0; height <= 1; height++)
                    for (int near = -1; near <= 1; near++) {
                        double value =
                            weather_sky_gradation(&s, height) * weather_sky_indicatrix(&s, near);
                        assert_true(value > 0 && value < 1000);
                    }
            }
}

/* ---- Files ---- */

static void an_epw_may_be_saved_in_many_ways(void **state) {
    const char *spellings[] = {
        EPW ROW("6,1,13,0", "992,843,183"),
        "\uFEFF" EPW "\r\n,,,\r\n" ROW("06,01,13,60", "0.00,843.0,183") "\n\n",
        "LOCATION,\"Oakland\",CA,USA,x,y,724930,37.72,-122.22,-8,2\n" PERIODS(1)
            ROW("6,1,13,0", "992,843,183"),
        "Title\nlocation,Oakland,\"a,b\",c,x,0,37.72,-122.22,-8,2,more,,\n" PERIODS(1)
            ROW("6,1,13,0", "992,843,183"),
        "LOCATION;Oakland;;;;;37,720;-122,22;-8;2\nDATA PERIODS;1;1\n"
        "1999;6;1;13;0;;;;;;;;;992;843,0;183;\n",
        "\"LOCATION,Oakland,,,,,37.72,-122.22,-8,2\"\n\"DATA PERIODS,1,1,Data\"\n"
        "\"1999,6,1,13,0,,,,,,,,,992,843,183,0\"\n",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const scene_weather *w = read_epw(*state, spellings[i]);
        assert_string_equal(w->place.name, "Oakland");
        assert_vec(((vec3){w->place.latitude, w->place.longitude, w->place.zone_hours}), 37.72,
                   -122.22, -8, 0);
        assert_near(step_of(w, 6, 1, 12.5)->direct_lux, 86272, 1e-3 * 86272);
    }
    const char *latin_1 =
        "LOCATION,K\xF6ln,,,,,51,7,5.5,0\n" PERIODS(1) ROW("1,1,1,0", "0,-0.00,-3");
    const scene_weather *w = read_epw(*state, latin_1);
    assert_string_equal(w->place.name, "K\u00F6ln");
    assert_near(w->place.zone_hours, 5.5, 0);
    assert_near(w->steps[0].diffuse_w_m2, 0, 0);
}

static void faults_name_their_line_and_cause(void **state) {
    const char *epw[][2] = {
        {"", "w.epw: the EPW header has no line LOCATION"},
        {LOCATION ROW("1,1,1,0", "0,0,0"), "has no line DATA PERIODS"},
        {EPW, "w.epw:3: the file ends before its first row"},
        {"LOCATION,a,b,c,d,e,97,0,0,0\n", ":1: the latitude must be a number from -90 to 90"},
        {"LOCATION,a,b,c,d,e,0,48,11,1,0\n", ":1: LOCATION has 11 fields"},
        {LOCATION PERIODS(7), ":2: the number of rows an hour must divide 60"},
        {EPW "1999,1,1,1,0,?,0,0,0,0,0,0,0,0,0,1", ":4: the row is cut short"},
        {EPW ROW("2,30,1,0", "0,0,0"), ":4: the day must be a whole number from 1 to 29"},
        {EPW ROW("1,1,0,0", "0,0,0"), ":4: the hour must be a whole number from 1 to 24"},
        {EPW ROW("1,1,1,0", "0,sun,0"), ":4: the direct light \"sun\" is not a number"},
        {EPW ROW("1,1,1,30", "0,0,0") ROW("1,1,1,60", "0,0,0"), ":5: the row must be at least"},
        {EPW ROW("1,1,1,0", "0,0,0") ROW("12,31,24,0", "0,0,0") ROW("1,1,1,0", "0,0,0"),
         ":6: a second year starts here"},
        {LOCATION PERIODS(2) ROW("1,1,1,0", "0,0,0") ROW("1,1,2,0", "0,0,0"),
         ":4: DATA PERIODS gives 2 rows an hour, but the hour before this has 1"},
        {EPW ROW("1,1,12,0", "9999,9999,9999"), ":4: the light is missing or impossible in 1 of 1"},
    };
    for (size_t i = 0; i < COUNT_OF(epw); i++) {
        write_text("w.epw", epw[i][0]);
        refuse(*state, SCENE("w.epw"), epw[i][1]);
    }
    const char *wea[][2] = {
        {"latitude 3\n1 1 0.5 0 0\n", ":2: the WEA header above this row has no line longitude"},
        {WEA(4), ":6: weather_data_file_units must be a whole number from 1 to 3"},
        {WEA(1) "1 1 0.5 0\n", ":7: expected month, day, hour, direct and diffuse light, not 4"},
        {WEA(1) "1 1 0.5 0 0\n1 1 1.5 0 0\n1 1 2.75 0 0\n", ":9: the rows are not a whole number"},
        {WEA(1) "1 1 0 0 0\n1 1 0.117 0 0\n", "steps of 7 minutes do not divide a day"},
        {WEA(1) "6 1 12.5 86272 22297\n", ":7: the light is missing or impossible"},
        {WEA(1) "3 1 12.5 1 1\n6 1 12.5 1 1\n", "from 1 March on; that is too much to fill in"},
    };
    for (size_t i = 0; i < COUNT_OF(wea); i++) {
        write_text("w.wea", wea[i][0]);
        refuse(*state, SCENE("w.wea"), wea[i][1]);
    }
    refuse(*state, SCENE("scene.ini"), "scene.ini:4: scene.ini: a weather file's name must end in");
}

static void steps_may_be_shorter_than_an_hour(void **state) {
    const scene_weather *w = read_epw(*state, LOCATION PERIODS(2) ROW("6,1,13,30", "0,1,10") ROW(
                                                  "6,1,13,0", "0,1,20") ROW("6,1,14,30", "0,1,30"));
    assert_near(w->step_hours, 0.5, 0);
    assert_int_equal(w->step_count, 3);
    assert_near(step_of(w, 6, 1, 12.75)->diffuse_w_m2, 20, 0);

    w = read_wea(*state, WEA(1) "6 1 12.583 0 10\n6 1 12.750 0 20\n6 1 12.917 0 30\n");
    assert_near(w->step_hours, 1.0 / 6, 1e-15);
    assert_near(step_of(w, 6, 1, 12 + 55.0 / 60)->diffuse_w_m2, 30, 0);
    w = read_wea(*state, WEA(1) "6 1 0.000 0 0\n6 1 0.167 0 0\n");
    assert_near(w->steps[0].hour, 0, 0);
    w = read_wea(*state, WEA(1) "12 31 23.75 0 0\n12 31 24.25 0 7\n1 1 0.75 0 0\n");
    assert_near(step_of(w, 1, 1, 0.25)->diffuse_w_m2, 7, 0);
}

/* Writes a WEA of whole days from a date on, without nights. Each day's diffuse W/m2 are 100 and
 * its number. The hours of `gap_day` after noon have `gap` for their light, or no row if it is "".
 */
static void write_days(int year, int month, int day, int count, int gap_day, const char *gap) {
    FILE *file = fopen("w.wea", "w");
    assert_non_null(file);
    fputs(WEA(1), file);
    for (int i = 0; i < count; i++) {
        for (int hour = 7; hour < 18; hour++)
            if (i != gap_day || hour < 12)
                fprintf(file, "%d %d %d.5 500 %d\n", month, day, hour, 100 + i);
            else if (*gap)
                fprintf(file, "%d %d %d.5 %s\n", month, day, hour, gap);
        day = day % days_in_month(year, month) + 1;
        month = day == 1 ? month % 12 + 1 : month;
    }
    assert_int_equal(fclose(file), 0);
}

static void nights_are_filled_in_across_the_new_year(void **state) {
    fixture *f = *state;
    write_days(2026, 12, 30, 4, -1, "");
    const scene_weather *w = load(f, SCENE("w.wea") AT("1990-01-02T12:00-08:00"))->weather;
    assert_int_equal(w->step_count, 4 * 24);
    assert_int_equal(w->steps[47].day_of_year, 365);
    assert_int_equal(w->steps[48].day_of_year, 1);
    assert_near(w->steps[48].hour + w->steps[48].diffuse_lux, 0.5, 0);
    assert_near(f->scene->sky.level_lux, step_of(w, 1, 2, 12.5)->diffuse_lux, 0);
    assert_int_equal(f->warning_count, 1);
    assert_contains(f->warnings,
                    "w.wea:50: the weather ends short of a year: it runs from 30 December");

    const weather_step *dusk = step_of(w, 1, 1, 17.5);
    assert_true(dusk->sun.z < 0 && dusk->direct_lux + dusk->direct_w_m2 == 0 &&
                dusk->diffuse_lux > 0);
    vec3 level = vec_unit((vec3){dusk->sun.x, dusk->sun.y, 0});
    assert_vec(dusk->sky_sun, level.x, level.y, 0, 1e-12);
    refuse(f, SCENE("w.wea") AT("2026-01-03T00:00-08:00"), ":6: the time lies outside the weather");
}

static void a_leap_day_counts_only_if_the_file_has_it(void **state) {
    for (int is_leap = 0; is_leap <= 1; is_leap++) {
        write_days(is_leap ? 2024 : 2025, 2, 28, 3, -1, "");
        const lambert_scene *scene = load(*state, SCENE("w.wea") AT("2024-02-29T12:30-08:00"));
        const scene_weather *w = scene->weather;
        assert_int_equal(w->is_leap_year, is_leap);
        assert_int_equal(w->step_count, 3 * 24);
        assert_int_equal(step_of(w, 3, 1, 0.5)->day_of_year, 60 + is_leap);
        assert_near(scene->sky.level_lux, step_of(w, 2, 28 + is_leap, 12.5)->diffuse_lux, 0);
    }
}

static void missing_light_comes_from_the_global_light_or_another_day(void **state) {
    fixture *f = *state;
    const double height = 0.959525;
    assert_near(read_epw(f, EPW ROW("6,1,13,0", "992,9999,183"))->steps->direct_w_m2,
                (992 - 183) / height, 0.1);
    assert_near(read_epw(f, EPW ROW("6,1,13,0", "992,843,"))->steps->diffuse_w_m2,
                992 - 843 * height, 0.1);
    write_text("w.epw", EPW ROW("6,1,13,0", "992,0,0"));
    refuse(f, SCENE("w.epw") LAMP, "the light is missing or impossible in 1 of 1 daytime steps");
    const char *gaps[] = {"", "9999 9999", "-999 50", "nan nan"};
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        write_days(2026, 1, 1, 9, 3, gaps[i]);
        assert_near(step_of(load(f, SCENE("w.wea"))->weather, 1, 4, 13.5)->diffuse_w_m2, 102, 0);
        assert_contains(f->warnings, "impossible in 5 of 78 daytime steps, from 4 January on");
        write_days(2026, 1, 1, 9, 0, gaps[i]);
        assert_near(step_of(load(f, SCENE("w.wea"))->weather, 1, 1, 13.5)->diffuse_w_m2, 101, 0);
    }
}

/* Writes the example's rows under another header. */
static void move_example(fixture *f, const char *latitude, const char *longitude) {
    const scene_weather *w = load(f, EXAMPLE LAMP)->weather;
    FILE *file = fopen("w.wea", "w");
    assert_non_null(file);
    fprintf(file, "latitude %s\nlongitude %s\ntime_zone -15\nweather_data_file_units 1\n", latitude,
            longitude);
    for (const weather_step *s = w->steps; s < w->steps + w->step_count; s++)
        fprintf(file, "%d %d %g %g %g\n", s->month, s->day, s->hour, s->direct_w_m2,
                s->diffuse_w_m2);
    assert_int_equal(fclose(file), 0);
    load(f, SCENE("w.wea") LAMP);
}

static void stamps_that_disagree_with_the_sun_get_a_warning(void **state) {
    fixture *f = *state;
    assert_int_equal(load(f, EXAMPLE LAMP)->weather->step_count, 8760);
    assert_int_equal(f->warning_count, 0);
    move_example(f, "48", "-18.5");
    assert_contains(f->warnings, "w.wea: its daylight comes 0.5 hours later than the sun");
    move_example(f, "48", "11");
    assert_contains(f->warnings, "1.5 hours earlier");
    move_example(f, "-48", "-11");
    assert_contains(f->warnings, "steps that are night at its place");
    read_wea(f, WEA(1) "1 9 11.5 0 0\n");
    assert_contains(f->warnings, "w.wea: it has no light in any step");
    read_wea(f, WEA(1) "1 9 8.5 0 5\n1 9 9.5 0 20\n1 9 10.5 0 90\n1 9 11.5 0 90\n1 9 12.5 0 90\n"
                       "1 9 13.5 0 90\n1 9 14.5 0 90\n1 9 15.5 0 60\n1 9 16.5 0 5\n");
    assert_null(strstr(f->warnings, "its daylight comes")); /* one dull morning says nothing */
}

/* ---- In a scene ---- */

static void reads_the_keys(void **state) {
    const scene_weather *w = load(*state, EXAMPLE)->weather;
    assert_vec(((vec3){w->occupied_from, w->occupied_to, w->target_lux}), 8, 18, 300, 0);
    assert_vec(w->ground_reflectance, 0.2, 0.2, 0.2, 0);
    assert_contains(((fixture *)*state)->warnings, "nothing gives light; give the [sun] a time");
    const char *spans[] = {"weather.occupied=7.5 17", "weather.occupied=07:30-17:00",
                           "weather.occupied=7:30 am to 5 PM", "weather.occupied=7.5, 17"};
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        w = edit(*state, SETTINGS(spans[i], "weather.target=500", "sky.ground_reflectance=0.4"))
                ->weather;
        assert_vec(((vec3){w->occupied_from, w->occupied_to, w->target_lux}), 7.5, 17, 500, 0);
        assert_vec(w->ground_reflectance, 0.4, 0.4, 0.4, 0);
    }
    refuse(*state, EXAMPLE "occupied = 18 8\n", ":5: occupied must be two rising hours");
    refuse(*state, EXAMPLE "occupied = 8\n", ":5: occupied must be two rising hours");
    refuse(*state, "[weather]\n", "[weather] needs file");
    assert_null(load(*state, LAMP)->weather);
}

static void a_time_gives_that_hour_s_sun_and_sky(void **state) {
    fixture *f = *state;
    write_text("w.wea", WEA(1) "1 9 9.5 573 83\n");
    const lambert_scene *scene =
        load(f, SCENE("w.wea") AT("2026-01-09T17:30Z") "[sky]\nground_reflectance = 0.3\n");
    assert_vec(scene->sun.direction, 0.614360, -0.721038, 0.320414, 1e-4);
    assert_vec(scene->sun.illuminance, 49916, 49916, 49916, 50);
    assert_near(scene->sky.ground.y, 0.3 * (12591 + 49916 * 0.320414) / PI, 3);

    enum { POINTS = 100000 }; /* on a spiral, evenly by the cosine */
    double lux = 0;
    for (int i = 0; i < POINTS; i++) {
        double radius = sqrt((i + 0.5) / POINTS), turn = PI * (3 - sqrt(5)) * i;
        vec3 to = {radius * cos(turn), radius * sin(turn), sqrt(1 - radius * radius)};
        lux +=
            PI / POINTS * scene->sky.zenith.y * sky_pattern_at(&scene->sky.pattern, to, scene->up);
    }
    assert_near(lux, 12591, 10);
    double value[3];
    assert_true(lambert_scene_value(scene, "sun.illuminance", value));
    assert_near(value[0], 49916, 50);
    assert_true(lambert_scene_value(scene, "sun.latitude", value));
    assert_near(value[0], 37.72, 0);

    load(f, SCENE("w.wea") AT("2026-01-09T09:00-08:00") "illuminance = 5\n");
    assert_contains(f->warnings, ":7: illuminance has no effect");
    assert_near(f->scene->sun.illuminance.y, 49916, 50);
    assert_true(f->scene->sun.direction.z < 0.3);
    assert_false(scene_has_daylight(load(f, EXAMPLE AT("2026-06-21T00:00+01:00"))));
    assert_true(scene_sky_lux(f->scene) < 0);
    assert_near(load(f, EXAMPLE "[sun]\ndirection = 0 0 1\n")->sun.illuminance.y, 100000, 1e-6);
}

static void an_edit_gives_what_loading_would(void **state) {
    fixture *f = *state;
    write_text("w.wea", WEA(1) "1 9 9.5 573 83\n");
    write_text("scene.ini", EXAMPLE AT("2026-01-09T17:30Z"));
    load_file(f, "scene.ini", SETTINGS("weather.file=w.wea", "scene.north=1 1 0"));
    lambert_scene *loaded = take_scene(f), *refused;

    load_file(f, "scene.ini", NULL);
    edit(f, SETTINGS("weather.file=w.wea"));
    remove("w.wea"); /* later edits must not need it */
    edit(f, SETTINGS("scene.north=1 1 0"));
    const scene_weather *w = edit(f, SETTINGS("weather.target=100"))->weather;
    assert_same_scene(f->scene, loaded);
    assert_int_equal(w->step_count, loaded->weather->step_count);
    assert_true(same_vec(w->steps->sun, loaded->weather->steps->sun));
    assert_vec(w->steps->sun, (0.614360 - 0.721038) / sqrt(2), (-0.614360 - 0.721038) / sqrt(2),
               0.320414, 1e-4);
    lambert_scene_destroy(&loaded);

    write_text("w.wea", WEA(1) "1 9 9.5 0 83\n");
    assert_near(
        edit(f, SETTINGS("weather.file=w.wea", "weather.occupied=9 17.5"))->sun.illuminance.y, 0,
        0);
    assert_int_equal(lambert_scene_save(f->scene, 0, "saved.ini", &f->error), LAMBERT_OK);
    assert_near(load_file(f, "saved.ini", NULL)->weather->occupied_to, 17.5, 0);
    assert_near(f->scene->weather->place.latitude, 37.72, 0);

    const char *faults[][2] = {{"sun.illuminance=1", "illuminance has no effect"},
                               {"-weather", "[sun] needs latitude"},
                               {"scene.up=y", "an edit cannot change [scene]"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        assert_int_equal(lambert_scene_edit(f->scene, faults[i], 1, &refused, &f->error),
                         LAMBERT_BAD_INPUT);
        assert_contains(f->error.message, faults[i][1]);
    }
    assert_null(edit(f, SETTINGS("-weather", "-sun"))->weather);
}

static void an_animation_passes_through_the_hours(void **state) {
    fixture *f = *state;
    load(f, EXAMPLE "[sun]\ntime@0 = 2026-05-01T00:30+01:00\ntime@48 = 2026-05-03T00:30+01:00\n");
    const weather_step *first = step_of(f->scene->weather, 5, 1, 0.5);
    for (long frame = 0; frame <= 48; frame++) {
        lambert_scene *posed;
        assert_int_equal(scene_at_frame(f->scene, frame, &posed, &f->error), LAMBERT_OK);
        assert_near(posed->sky.level_lux, first[frame].diffuse_lux, 0);
        assert_near(posed->sun.illuminance.y, first[frame].direct_lux, 1e-6);
        assert_near(vec_length(vec_sub(posed->sun.direction, first[frame].sun)), 0, 1e-9);
        lambert_scene_destroy(&posed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_and_unit_gives_radiance_s_hours),
        cmocka_unit_test(any_radiation_gives_a_positive_sky),
        cmocka_unit_test(an_epw_may_be_saved_in_many_ways),
        cmocka_unit_test(faults_name_their_line_and_cause),
        cmocka_unit_test(steps_may_be_shorter_than_an_hour),
        cmocka_unit_test(nights_are_filled_in_across_the_new_year),
        cmocka_unit_test(a_leap_day_counts_only_if_the_file_has_it),
        cmocka_unit_test(missing_light_comes_from_the_global_light_or_another_day),
        cmocka_unit_test(stamps_that_disagree_with_the_sun_get_a_warning),
        cmocka_unit_test(reads_the_keys),
        cmocka_unit_test(a_time_gives_that_hour_s_sun_and_sky),
        cmocka_unit_test(an_edit_gives_what_loading_would),
        cmocka_unit_test(an_animation_passes_through_the_hours),
    };
    return RUN_WITH_FIXTURE(tests);
}
