/* `measure --report`, for black rooms whose light has a closed form. */
#include "tests/app/program.h"

#include <stdio.h>

#define SMALL "[solver]\nquality = draft\npatch_size = 1\n[camera]\nwidth = 32\nheight = 18\n"
#define BLACK_ROOM                                                                                 \
    SMALL "[scene]\nup = z\n[room]\nmin = 0 0 0\nmax = 4 2 3\n[material room]\nreflectance = 0\n"
#define LAMP "[light lamp]\nposition = 3 1.5 2\nintensity = 400\nwatts = 40\n"
#define GRID(name, corner, edge1, edge2, spacing)                                                  \
    "[sensors " name "]\ncorner = " corner "\nedge1 = " edge1 "\nedge2 = " edge2                   \
    "\nspacing = " spacing "\n"
#define FLOOR GRID("floor", "0 0 0", "4 0 0", "0 2 0", "1")
#define REPORT(...) RUN_ON_DEVICE("measure", "room.ini", "--by", "grid", "--report", __VA_ARGS__)

static const char *report_on(const char *ini) {
    write_text("room.ini", ini);
    outcome result = REPORT("room.html");
    assert_status(&result, 0);
    return read_page("room.html");
}

/* The lux from LAMP at a surface point, given the lamp's offsets along and across the normal. */
static double lamp_lux(double ahead, double aside1, double aside2) {
    return 400 * ahead / pow(ahead * ahead + aside1 * aside1 + aside2 * aside2, 1.5);
}

/* The values of a plot, in reading order. */
static void read_values(const char *plot, double *values, size_t count) {
    plot = after(plot, "<g class=values>");
    for (size_t i = 0; i < count; i++) {
        plot = after(after(plot, "<text "), ">");
        values[i] = strtod(plot, NULL);
    }
}

static bool has_line_from(const char *plot, double x, double y) {
    for (const char *last = after(plot, "<text "); plot < last; plot++) {
        char *end;
        if (*plot == 'M' && fabs(strtod(plot + 1, &end) - x) < 1 && fabs(strtod(end, NULL) - y) < 1)
            return true;
    }
    return false;
}

static void plots_lie_as_they_are_seen(void **state) {
    (void)state;
    const char *page = report_on(BLACK_ROOM LAMP FLOOR /* then the same, from another corner */
                                     GRID("turned", "4 0 0", "0 2 0", "-4 0 0", "1")
                                         GRID("south", "0 0 0", "0 0 2", "4 0 0", "1"));
    double floor[8], turned[8], south[8];
    read_values(after(page, "floor</bdi></h3>"), floor, 8);
    read_values(after(page, "turned</bdi></h3>"), turned, 8);
    read_values(after(page, "south</bdi></h3>"), south, 8);
    for (int i = 0; i < 8; i++) {
        double right = i % 4 + 0.5, up = i < 4 ? 1.5 : 0.5;
        assert_near(floor[i], lamp_lux(2, right - 3, up - 1.5), 0.6);
        assert_near(turned[i], floor[i], 0);
        assert_near(south[i], lamp_lux(1.5, 4 - right - 3, up - 2), 0.6);
    }

    /* The floor's plot starts at 40, 22 and has 105 units to the metre. Its top row passes 70 lx.
     */
    double dim = lamp_lux(2, 1.5, 0), bright = lamp_lux(2, 0.5, 0);
    assert_true(has_line_from(after(page, "<g class=values>"),
                              40 + 105 * (1.5 + (70 - dim) / (bright - dim)), 22 + 105 * 0.5));
}

/* The floor's plot spans 40 to 460 across, and a digit is about 6 wide. */
static void labels_keep_clear_of_each_other(void **state) {
    (void)state;
    const char *page = report_on(
        SMALL "[scene]\nup = z\n[sky]\n" GRID("floor", "500000 5400000 0", "4 0 0", "0 2 0", "1")
            GRID("above", "500000 5400000 1", "4 0 0", "0 2 0", "1"));
    const char *first = after(page, "halo named\" x=\"");
    assert_true(number_after(first, "halo named\" x=\"") > strtod(first, NULL) + 2 * 6);

    const char *plot = after(page, "floor</bdi></h3>");
    double last_mark = number_after(plot, "M460.0 237.0v3\"/><text x=\"");
    assert_true(last_mark + 3 * 6 < number_after(plot, "<text class=start x=\""));
    after(plot, "rotate(-90)\">5400000<");
}

static void power_is_per_area_of_floor(void **state) {
    (void)state;
    write_text("room.ini", BLACK_ROOM LAMP FLOOR GRID("desk", "2 1 1", "1 0 0", "0 1 0", "1"));
    outcome result =
        REPORT("room.html", "--set", "light.dim=0.5", "--set", "scene.maintenance_factor=0.8");
    const char *page = read_page("room.html");
    double mean = number_after(result.out, "floor,8,");
    assert_near(number_after(page, "floor</bdi></th><td>8</td><td>"), mean, 0.05);
    after(page, "<td>1</td><td>5027</td><td>40.0</td><td>126</td><td>&ndash;</td><td>50</td>");
    after(page, "5.00 W/m&sup2;, over 8.00 m&sup2; of floor");
    assert_near(number_after(page, "and 100 lx</dt><dd>"), 20.0 / 8 / (mean / 100), 0.05);

    page =
        report_on(SMALL "[scene]\nup = z\n[quad]\ncorner = 0 0 0\nedge1 = 9 0 0\n"
                        "edge2 = 0 9 0\n" LAMP FLOOR GRID("again", "0 0 1", "4 0 0", "0 2 0", "1")
                            GRID("wing", "0 2 0", "1 0 0", "0 2 0", "1"));
    after(page, "4.00 W/m&sup2;, over 10.0 m&sup2; of level grids");

    page = report_on(BLACK_ROOM LAMP FLOOR "[light bare]\nposition = 1 1 1\nflux = 100\n");
    after(page, "Unknown for 1 of 2");
    assert_null(strstr(page, "W/m"));
}

static void names_stay_text(void **state) {
    (void)state;
    write_text("a&b.ies",
               "IESNA:LM-63-2002\n[MANUFAC] M\xFCller <script>\n[LUMINAIRE] \xC0\xBC"
               "b \xE2\x82\xAC\nTILT=NONE\n1 -1 1 2 1 1 2 0 0 0\n1 1 10\n0 90\n0\n9 9\n");
    const char *page = report_on(
        BLACK_ROOM
        "[light <i>x]\nfile = a&b.ies\nposition = 1 1 2\ngroup = <i>\n"
        "[box <i>caf\xE9]\nmin = 0 0 0\nmax = 1 1 1\n"
        "[sensors <i>%s/a]\ncorner = 0 0 0.5\nedge1 = 4 0 0\nedge2 = 0 2 0\nspacing = 1\n");
    after(page, "M&#252;ller &#60;script&#62;");
    after(page, "&#192;&#188;b &#8364;");
    after(page, "&#60;i&#62;caf&#233;");
    after(page, "Zone</span></th><th><bdi>&#60;i&#62;%s</bdi></th><td>7</td>");
    after(page, "a&#38;b.ies");
    assert_int_equal(count_of(page, "<i>") + count_of(page, "<script"), 0);
    assert_int_equal(count_of(page, "&times;</text>"), 1);
    assert_int_equal(count_of(page, "href=") + count_of(page, "src="), count_of(page, "=\"data:"));
    for (const char *c = page; *c; c++)
        assert_true(*c == '\n' || (*c >= ' ' && *c <= '~'));
}

static void it_repeats_and_leaves_the_table_alone(void **state) {
    (void)state;
    write_text("room.ini", SMALL "[room]\nmin = 0 0 0\nmax = 4 3 2\n[light]\nposition = 1 2 1\n"
                                 "intensity@0 = 100\nintensity@1 = 200\n" GRID(
                                     "floor", "0 0 0", "0 0 2", "4 0 0", "1"));
    outcome plain = RUN_ON_DEVICE("measure", "room.ini", "--by", "grid", "--frames", "0:1");
    outcome result = REPORT("film-#.html", "--frames", "0:1");
    assert_status(&result, 0);
    assert_string_equal(result.out, plain.out);
    after(read_page("film-0.html"), "<td>1257</td>");
    char *first = strdup(read_page("film-1.html"));
    after(first, "<td>2513</td>");
    REPORT("alone.html", "--frames", "1");
    assert_true(strcmp(first, read_page("alone.html")) == 0);
    free(first);
}

static void daylight_and_surfaces_need_no_sensors(void **state) {
    (void)state;
    write_text("room.ini", SMALL "[scene]\nup = z\n[quad roof]\ncorner = 0 0 0\nedge1 = 2 0 0\n"
                                 "edge2 = 0 2 0\n[sky]\nmodel = uniform\n");
    outcome result = RUN_ON_DEVICE("measure", "room.ini", "--by", "object", "--report", "sky.html");
    assert_status(&result, 0);
    const char *row = after(read_page("sky.html"), "roof</bdi></th><td>4.00</td><td>");
    assert_near(strtod(row, NULL), 10000, 100);
    assert_near(number_after(row, "<td>"), 100, 1);
    assert_true(number_after(after(row, "<td>"), "<td>") < 3); /* the error */
    assert_null(strstr(row, "to within"));
    after(row, "10000 lx on open ground");
}

static void a_large_scene_gives_a_small_page(void **state) {
    (void)state;
    FILE *file = fopen("room.ini", "w");
    assert_non_null(file);
    fputs(BLACK_ROOM GRID("fine", "0 0 0", "4 0 0", "0 0.2 0", "0.01"), file);
    for (int i = 1; i <= 110; i++)
        fprintf(file, "[light %d]\nposition = 1 1 2\nflux = %d\nwatts = 1\n", i, i);
    for (int i = 0; i < 510; i++)
        fprintf(file, GRID("%d", "0 0 0", "1 0 0", "0 1 0", "1"), i);
    assert_int_equal(fclose(file), 0);
    outcome result = REPORT("room.html", "--set", "solver.bounces=0");
    assert_status(&result, 0);
    const char *page = read_page("room.html");
    after(page, "first 500 of 511 are listed");
    after(page, "first 100 of 511 are drawn");
    after(page, "means of neighbouring points");
    after(page, "10 more are not listed");
    after(page, "Installed power</dt><dd>110 W");
}

static void mistakes_show_before_a_device_is_opened(void **state) {
    hide_drivers(state);
    write_text("room.ini", BLACK_ROOM LAMP FLOOR);
    assert_failure(REPORT("absent/room.html"), 2, "there is no folder");
    assert_failure(REPORT("room.ini"), 2, "may not replace");
    assert_failure(REPORT("room.pdf"), 2, "must end in .html");
    assert_failure(REPORT("one.html", "--output", "one.html"), 2, "the same file");
    assert_failure(REPORT("one.html", "--frames", "0:1"), 2, "shot-####.html");
    assert_failure(REPORT("one.html", "--camera", "door"), 2, "no camera is named");
    assert_failure(RUN("measure", "room.ini", "--camera", "camera"), 2, "--report");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plots_lie_as_they_are_seen),
        cmocka_unit_test(labels_keep_clear_of_each_other),
        cmocka_unit_test(power_is_per_area_of_floor),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(it_repeats_and_leaves_the_table_alone),
        cmocka_unit_test(daylight_and_surfaces_need_no_sensors),
        cmocka_unit_test(a_large_scene_gives_a_small_page),
        cmocka_unit_test(mistakes_show_before_a_device_is_opened), /* last: it hides them */
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
