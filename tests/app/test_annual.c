/* `annual`: its tables, its file of hours and its report. Sensors under an open sky without sun
 * read the weather's diffuse lux, and those under a lid next to none. */
#include "tests/app/program.h"

#include <png.h>
#include <stdio.h>

#define STUDY "[scene]\nup = z\n[solver]\nquality = draft\n[weather]\nfile = year.wea\n"
#define GRID(name, corner, edge1, edge2)                                                           \
    "[sensors " name "]\ncorner = " corner "\nedge1 = " edge1 "\nedge2 = " edge2 "\nspacing = "    \
    "0.5\n"

/* A lid 1 cm above the north-east quarter of a grid of 2 by 2 m, and a grid that is all in the
 * open. */
#define LID                                                                                        \
    "[quad lid]\ncorner = 1 1 0.01\nedge1 = 1 0 0\nedge2 = 0 1 0\n[material lid]\nreflectance = "  \
    "0\n"
#define YARD                                                                                       \
    STUDY LID GRID("yard/a", "0 0 0", "2 0 0", "0 2 0") GRID("yard/b", "3 0 0", "1 0 0", "0 1 0")
#define ANNUAL(...) RUN_ON_DEVICE("annual", "study.ini", "--quiet", __VA_ARGS__)

enum { HOURS = 8760, YARD_SENSORS = 20 };

/* On the equator, in lux: direct light from 10 to 14 h, and diffuse light from 8 to 16 h that rises
 * from 1000 in January to 12000 in December. The hour after that has 90. */
static void write_weather(double direct_lux) {
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    FILE *file = fopen("year.wea", "w");
    assert_non_null(file);
    fputs("place <b>Town\nlatitude 0\nlongitude 0\ntime_zone 0\nsite_elevation 0\n"
          "weather_data_file_units 3\n",
          file);
    for (int month = 1; month <= 12; month++)
        for (int i = 0; i < 24 * days[month - 1]; i++)
            fprintf(file, "%d %d %d.5 %g %d\n", month, i / 24 + 1, i % 24,
                    i % 24 >= 10 && i % 24 < 14 ? direct_lux : 0,
                    i % 24 >= 8 && i % 24 < 16 ? 1000 * month : 90 * (i % 24 == 16));
    assert_int_equal(fclose(file), 0);
}

static int set_up(void **state) {
    (void)state;
    write_weather(0);
    write_text("study.ini", YARD);
    return 0;
}

/* The cell of a CSV table in a named column, and in the first row that starts with `start`. */
static const char *cell_of(const char *table, const char *start, const char *column) {
    char name[64];
    snprintf(name, sizeof name, ",%s,", column);
    const char *cell = after(table, start) - strlen(start), *heading = strstr(table, name);
    assert_non_null(heading);
    for (const char *c = table; c <= heading; c++)
        cell = *c == ',' ? after(cell, ",") : cell;
    return cell;
}

static void assert_cell(const char *table, const char *start, const char *column, double value,
                        double tolerance) {
    assert_near(strtod(cell_of(table, start, column), NULL), value, tolerance);
}

static void a_row_holds_a_sensors_metrics(void **state) {
    (void)state;
    outcome result = ANNUAL("--set", "weather.target=2500");
    assert_status(&result, 0);
    assert_int_equal(count_of(result.out, "\n"), 1 + YARD_SENSORS);
    assert_contains(result.out,
                    "sensor,x,y,z,mean_lux,da_percent,cda_percent,udi_low_percent,"
                    "udi_percent,udi_high_percent,sun_hours,kwh_m2,median_lux,"
                    "equinox_sun_hours,buried,hour_error_percent,error_points,error_percent\n");
    /* Eight of the ten occupied hours are bright. January and February miss the target. */
    const char *open = "yard/b,3.25,0.25,", *covered = "yard/a,1.75,1.75,";
    assert_cell(result.out, open, "mean_lux", 0.8 * 6526 + 9, 0.02 * 5221);
    assert_cell(result.out, open, "da_percent", 80.0 * (365 - 59) / 365, 0.01);
    assert_cell(result.out, open, "cda_percent", 80 * (306 + 31 * 0.4 + 28 * 0.8) / 365 + 0.36,
                0.2);
    assert_cell(result.out, open, "udi_low_percent", 20, 0.01);
    assert_cell(result.out, open, "sun_hours", 0, 0);
    assert_cell(result.out, open, "equinox_sun_hours", 12, 0.2);
    assert_cell(result.out, covered, "da_percent", 0, 0);
}

static void a_row_holds_a_grid_or_a_zone(void **state) {
    (void)state;
    write_weather(50000);
    outcome result = ANNUAL("--by", "grid", "--output", "grids.csv", "--output", "copy.txt");
    assert_status(&result, 0);
    assert_string_equal(result.out, "");
    read_text("grids.csv", result.out);
    assert_contains(result.out, "sensor,points,sda_percent,ase_percent,en17037_level,mean_lux,");
    assert_contains(result.out, "\nyard/a,16,75.00,75.00,none,");
    assert_contains(result.out, "\nyard/b,4,100.00,100.00,high,");
    assert_contains(result.out, "\nyard,20,80.00,80.00,none,");
    assert_cell(result.out, "yard/b,", "sun_hours", 4 * 365, 0);
    read_text("copy.txt", result.err);
    assert_string_equal(result.err, result.out);
}

static void the_hours_are_an_array_for_numpy(void **state) {
    (void)state;
    outcome result = ANNUAL("--hours", "hours.npy");
    assert_status(&result, 0);
    static float lux[YARD_SENSORS][HOURS];
    unsigned char start[10] = {0};
    char header[1 << 10] = "";
    FILE *file = fopen("hours.npy", "rb");
    assert_true(file && fread(start, sizeof start, 1, file) == 1);
    assert_memory_equal(start, "\x93NUMPY\1\0", 8);
    size_t length = start[8] + 256U * start[9];
    assert_true(length < sizeof header && fread(header, length, 1, file) == 1);
    assert_true(fread(lux, sizeof lux, 1, file) == 1 && getc(file) == EOF);
    fclose(file);
    assert_contains(header, "'descr': '<f4', 'fortran_order': False, 'shape': (20, 8760)");

    const float *open = lux[16];
    double sum = 0;
    for (int hour = 0; hour < HOURS; hour++)
        sum += open[hour];
    assert_true(open[7] == 0 && open[17] == 0);
    assert_near(open[8], 1000, 20);
    assert_near(open[HOURS - 9], 12000, 240);
    assert_cell(result.out, "yard/b,3.25,0.25,", "mean_lux", sum / 3650, 0.1);
}

static double rays_traced(void) {
    char text[TEXT_BYTES];
    read_text("stats.json", text);
    cJSON *stats = cJSON_Parse(text);
    const cJSON *links = cJSON_GetObjectItem(cJSON_GetObjectItem(stats, "rays"), "links");
    double rays = links ? links->valuedouble : 0;
    cJSON_Delete(stats);
    return rays;
}

static void a_cache_serves_other_weather_and_changes_nothing(void **state) {
    (void)state;
    ANNUAL("--cache", "cache", "--stats", "stats.json", "--set", "material lid.reflectance=0.5");
    write_weather(50000);
    outcome hit = ANNUAL("--cache", "cache", "--stats", "stats.json", "--report", "hit.html",
                         "--set", "material lid.reflectance=0.5");
    assert_status(&hit, 0);
    assert_true(rays_traced() == 0);
    outcome plain = ANNUAL("--stats", "stats.json", "--report", "plain.html", "--set",
                           "material lid.reflectance=0.5");
    assert_true(rays_traced() > 0);
    assert_string_equal(hit.out, plain.out);
    assert_true(are_same_files("hit.html", "plain.html"));
}

/* ---- The report ---- */

static const char *report_on(const char *ini) {
    write_text("study.ini", ini);
    outcome result = ANNUAL("--by", "grid", "--report", "year.html");
    assert_status(&result, 0);
    return read_page("year.html");
}

/* The green of the next image in a page, at fractions from its top left; -1 where it is clear. The
 * false colours' green rises from 24 at the bottom of a scale to 240 at its top. */
static int green_at(const char *page, double x, double y) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    static unsigned char file[1 << 18], pixels[1 << 22];
    const char *text = after(page, "base64,");
    size_t size = 0;
    for (unsigned bits = 0, i = 0; text[i] != '"' && text[i] != '='; i++) {
        bits = bits << 6 | (unsigned)(strchr(digits, text[i]) - digits);
        if (i % 4 > 0 && size < sizeof file)
            file[size++] = (unsigned char)(bits >> (6 - 2 * (i % 4)));
    }
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&image, file, size));
    image.format = PNG_FORMAT_RGBA;
    assert_true((size_t)4 * image.width * image.height <= sizeof pixels);
    assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    size_t at = 4 * ((size_t)(y * image.height) * image.width + (size_t)(x * image.width));
    return pixels[at + 3] ? pixels[at + 1] : -1;
}

static void the_report_gives_leeds_points_by_area(void **state) {
    (void)state;
    write_weather(50000);
    const char *page = report_on(YARD GRID("wall", "5 0 0", "0 2 0", "0 0 2"));
    after(page, "yard/a</bdi></th><td>4.00</td><td><b>75.0</b>");
    after(page, "Mean sDA</dt><dd><b>80.0</b> &plusmn;&nbsp;0.0 %, over 5.00 m&sup2;");
    after(page, "Points</dt><dd><b>3</b>.");
    after(page,
          "<dd><bdi>yard/a</bdi>&nbsp;(75.0&nbsp;%), <bdi>yard/b</bdi>&nbsp;(100.0&nbsp;%)</dd>");
    after(page, "<b>1 of 2</b>");
    after(page, "1 Jan to 31 Dec, in steps of 60 minutes");
    after(page, "08:00 to 18:00 daily in standard time (UTC+0), 3650 hours");

    write_weather(0);
    page = report_on(STUDY LID GRID("half", "0 1 0", "2 0 0", "0 1 0"));
    after(page, "Points</dt><dd><b>1</b>.");
    after(page, "<dd>No space</dd>");
    ANNUAL("--report", "year.html", "--set", "weather.target=500");
    after(read_page("year.html"), "No points are given, since the credit needs a target of 300 lx");
}

static void plans_and_hours_lie_as_they_are_labelled(void **state) {
    (void)state;
    const char *page = report_on(YARD); /* its plan spans 4 by 2 m */
    const char *plan = after(page, "Daylight autonomy.");
    assert_in_range(green_at(plan, 0.15, 0.3), 150, 220);
    assert_in_range(green_at(plan, 0.4, 0.7), 150, 220);
    assert_in_range(green_at(plan, 0.4, 0.3), 0, 40);
    assert_int_equal(green_at(plan, 0.85, 0.3), -1);
    assert_in_range(green_at(after(page, "Too little daylight."), 0.4, 0.3), 220, 254);

    const char *hours = after(after(page, "Day by hour"), "yard/b</bdi></h3>");
    assert_in_range(green_at(hours, 0.99, 1 - 7.5 / 24), 0, 30);
    assert_in_range(green_at(hours, 0.99, 1 - 16.5 / 24), 31, 80);
    assert_in_range(green_at(hours, 0.99, 1 - 15.5 / 24), 220, 254);
    assert_in_range(green_at(hours, 0.01, 1 - 15.5 / 24), 80, 150);
}

static void each_storey_and_each_covered_grid_has_a_sheet(void **state) {
    (void)state;
    write_text("points.pts", "1 1 9 0 0 1\n");
    const char *page = report_on(
        YARD GRID("upstairs", "0 0 3", "1 0 0", "0 1 0") GRID("desk", "0 0 0.8", "1 0 0", "0 1 0")
            GRID("wall", "5 0 0", "0 2 0", "0 0 2") "[sensors few]\nfile = points.pts\n");
    const char *rest = after(after(after(page, "Plan at 0.00 m"), ">G2<"), "Plan at 0.80 m");
    rest = after(after(after(rest, "Plan at 3.00 m"), ">G3<"), "wall</bdi></h3>");
    after(after(rest, "few</bdi></h3>"), "<td>9.00</td><td>80.0 &plusmn;");
    assert_int_equal(count_of(page, "Daylight autonomy."), 4);
}

/* A mesh of cells of 2 by 1 m, of which the second is under the lid. */
static void a_list_with_areas_is_drawn_as_its_cells(void **state) {
    (void)state;
    write_text(
        "cells.hbjson",
        "{\"type\":\"Model\",\"orphaned_shades\":[{\"identifier\":\"lid\",\"geometry\":"
        "{\"boundary\":[[2,0,0.01],[4,0,0.01],[4,1,0.01],[2,1,0.01]]}}],"
        "\"properties\":{\"radiance\":{\"sensor_grids\":[{\"identifier\":\"cells\","
        "\"sensors\":[{\"pos\":[1,0.5,0],\"dir\":[0,0,1]},{\"pos\":[3,0.5,0],\"dir\":[0,0,1]}],"
        "\"mesh\":{\"vertices\":[[0,0,0],[2,0,0],[4,0,0],[4,1,0],[2,1,0],[0,1,0]],"
        "\"faces\":[[0,1,4,5],[1,2,3,4]]}}]}}}");
    const char *plan =
        after(report_on(STUDY "[model]\nfile = cells.hbjson\n"), "Daylight autonomy.");
    assert_in_range(green_at(plan, 0.04, 0.12), 150, 220);
    assert_in_range(green_at(plan, 0.48, 0.88), 150, 220);
    assert_true(green_at(plan, 0.52, 0.12) < green_at(plan, 0.48, 0.12));
}

static void blinds_are_listed_and_names_stay_text(void **state) {
    (void)state;
    write_weather(50000);
    const char *page = report_on(
        STUDY "[room]\nmin = 0 0 0\nmax = 2 2 0.2\n[opening <b>sky]\nmin = 0 0 0.2\nmax = 2 2 0.2\n"
              "material = glass\n[material glass]\ntransmittance = 0.8\n[blinds <b>sky]\n" GRID(
                  "<b>%s", "0.5 0.5 0.1", "1 0 0", "0 1 0"));
    after(page, "&#60;b&#62;sky</bdi></th><td>50.0</td><td>5.00</td><td>1460</td><td>40.0</td>");
    after(page, "&#60;b&#62;Town</bdi>, 0&deg; N, 0&deg; E");
    assert_int_equal(count_of(page, "&#60;b&#62;%s"), 3);
    assert_int_equal(count_of(page, "<b>"), count_of(page, "</b>"));
    assert_int_equal(count_of(page, "href="),
                     count_of(page, "=\"data:") + count_of(page, "=\"#sheet"));
}

static void many_spaces_give_a_bounded_page(void **state) {
    (void)state;
    write_text("year.wea", "place x\nlatitude 0\nlongitude 0\ntime_zone 0\nsite_elevation 0\n"
                           "weather_data_file_units 3\n3 21 11.5 0 900\n3 21 12.5 0 900\n");
    FILE *file = fopen("study.ini", "w");
    assert_non_null(file);
    fputs(STUDY LID, file);
    for (int i = 0; i < 510; i++)
        fprintf(file, GRID("%d", "0 0 %d", "10 0 0", "0 0.5 0"), i, 3 * i);
    assert_int_equal(fclose(file), 0);
    outcome result = ANNUAL("--output", "all.csv", "--report", "year.html");
    assert_status(&result, 0);
    const char *page = read_page("year.html");
    after(page, "first 500 of 510 are listed");
    after(page, "These 40 sheets leave out 9400 of 10200 sensors");
    after(page, "first 100 of 510 are drawn");
    after(page, "the credit needs the weather of a whole year");
    after(page, ">21 Mar<");
}

/* ---- Bad input ---- */

static void a_closed_pipe_does_not_lose_the_report(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    RUN_INTO(ends[1], 0, "annual", "study.ini", "--report", "piped.html");
    close(ends[1]);
    assert_contains(read_page("piped.html"), "</html>");
}

static void a_study_needs_weather_and_sensors(void **state) {
    (void)state;
    write_text("year.html", "kept");
    write_text("study.ini", STUDY LID);
    assert_failure(ANNUAL("--report", "year.html"), 2, "there are no sensors");
    write_text("study.ini", "[sky]\n" LID GRID("a", "0 0 0", "1 0 0", "0 1 0"));
    assert_failure(ANNUAL("--report", "year.html"), 2, "a year needs weather");
    assert_string_equal(read_page("year.html"), "kept");
}

static void mistakes_show_before_a_device_is_opened(void **state) {
    hide_drivers(state);
    assert_failure(ANNUAL("--report", "year.pdf"), 2, "must end in .html");
    assert_failure(ANNUAL("--report", "absent/year.html"), 2, "there is no folder");
    assert_failure(ANNUAL("--report", "one.html", "--output", "one.html"), 2, "the same file");
    assert_failure(ANNUAL("--output", "a.npy", "--output", "b.csv"), 2, "must end in .csv");
    assert_failure(ANNUAL("--hours", "hours.csv"), 2, "must end in .npy");
    assert_failure(ANNUAL("--output", "year.wea"), 2, "may not replace");
    assert_failure(ANNUAL("--by", "face"), 2, "grid");
    assert_failure(ANNUAL("--set", "weather.file=absent.epw"), 2, "absent.epw");
}

#define TEST(name) cmocka_unit_test_setup(name, set_up)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_row_holds_a_sensors_metrics),
        TEST(a_row_holds_a_grid_or_a_zone),
        TEST(the_hours_are_an_array_for_numpy),
        TEST(a_cache_serves_other_weather_and_changes_nothing),
        TEST(the_report_gives_leeds_points_by_area),
        TEST(plans_and_hours_lie_as_they_are_labelled),
        TEST(each_storey_and_each_covered_grid_has_a_sheet),
        TEST(a_list_with_areas_is_drawn_as_its_cells),
        TEST(blinds_are_listed_and_names_stay_text),
        TEST(many_spaces_give_a_bounded_page),
        TEST(a_closed_pipe_does_not_lose_the_report),
        TEST(a_study_needs_weather_and_sensors),
        TEST(mistakes_show_before_a_device_is_opened), /* last: it hides them */
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
