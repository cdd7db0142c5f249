/* A year's metrics on the grids. The sky gives 1000 lx in one of two occupied hours. */
#include "app/viewer/input.h"
#include "tests/viewer/fixture.h"

/* Four cells seen from above. A sheet of glass covers the two in the east, and passes too little.
 */
#define YARD                                                                                       \
    "[scene]\nup = z\n[sky]\n[weather]\nfile = day.wea\n"                                          \
    "[quad ground]\ncorner = -9 -9 -0.1\nedge1 = 20 0 0\nedge2 = 0 20 0\n"                         \
    "[quad pane]\ncorner = 1 0 0.01\nedge1 = 1 0 0\nedge2 = 0 2 0\n"                               \
    "[material pane]\ntransmittance = 0.2\n"                                                       \
    "[sensors yard]\ncorner = 0 0 0\nedge1 = 2 0 0\nedge2 = 0 2 0\nspacing = 1\n"                  \
    "[camera]\nposition = -1.5 0.9 6\ntarget = -1.5 1 0\nfov = 50\n"

static viewer *view_yard(viewer_test *test) {
    write_text("day.wea", "place x\nlatitude 0\nlongitude 0\ntime_zone 0\nsite_elevation 0\n"
                          "weather_data_file_units 3\n3 21 11.5 0 1000\n3 21 12.5 0 0\n");
    return view_text(test, YARD);
}

static void wait_for_year(viewer *self) {
    WAIT_UNTIL(self, viewer_shown_values(self).year && viewer_is_idle(self));
}

static table_row first_row(const viewer *self) {
    return table_row_of_year(self->picture.frame, viewer_shown_values(self), 0);
}

/* A corner of an open cell, clear of its label. */
static uint32_t open_color(viewer *self) {
    wait_until_idle(self);
    return color_at(self, screen_point(self, (vec3){0.25, 0.25, 0}));
}

static void each_metric_is_shown_in_turn(void **state) {
    viewer *self = view_yard(*state);
    uint32_t plain = open_color(self);
    press(self, SDLK_y);
    wait_for_year(self);
    const lambert_year *year = self->year.found;
    assert_string_equal(viewer_shown_values(self).scale.name, "Daylight autonomy");
    assert_int_equal(open_color(self), self->picture.frame->legend[128] & 0xFFFFFF);
    assert_string_equal(first_row(self).cells[1].text, "25.0");
    assert_string_equal(first_row(self).cells[2].text, "50");

    press(self, SDLK_y);
    assert_string_equal(viewer_shown_values(self).scale.name, "Hours of sun");
    assert_int_equal(open_color(self), self->picture.frame->legend[0] & 0xFFFFFF);
    for (int i = 1; i < LAMBERT_YEAR_MAPS; i++) {
        assert_ptr_equal(viewer_shown_values(self).year, year);
        press(self, SDLK_y);
    }
    assert_int_equal(open_color(self), plain);
    press(self, SDLK_y);
    assert_ptr_equal(viewer_shown_values(self).year, year);
    press(self, SDLK_ESCAPE);
    assert_int_equal(open_color(self), plain);
}

static void a_move_keeps_the_year_and_a_change_renews_it(void **state) {
    viewer *self = view_yard(*state);
    press(self, SDLK_y);
    wait_for_year(self);
    press(self, SDLK_f);
    assert_non_null(self->year.found);

    edits list = {0};
    edits_add(&list, "material pane.transmittance=0.9");
    assert_true(viewer_edit(self, &list));
    assert_null(viewer_shown_values(self).year);
    wait_for_year(self);
    assert_string_equal(first_row(self).cells[2].text, "100");

    press(self, SDLK_ESCAPE);
    press_with_control(self, SDLK_z);
    wait_until_idle(self);
    assert_false(self->year.found || self->year.is_requested);
}

static void a_cancelled_year_never_shows(void **state) {
    viewer *self = view_yard(*state);
    edits list = {0};
    edits_add(&list, "material pane.transmittance=0.9");
    press(self, SDLK_y);
    WAIT_UNTIL(self, self->year.is_requested);
    keys_press(self, SDLK_y); /* before the loop can collect the year */
    assert_false(self->year.is_shown || self->year.is_requested);

    assert_true(viewer_edit(self, &list));
    press(self, SDLK_y);
    wait_for_year(self);
    assert_string_equal(first_row(self).cells[2].text, "100");
}

static void what_prevents_a_year_is_told(void **state) {
    viewer *self = view_text(
        *state, ROOM "[sensors]\ncorner = 0 0 1\nedge1 = 4 0 0\nedge2 = 0 6 0\nspacing = 2\n");
    press(self, SDLK_y);
    assert_contains(self->notice.message, "no [weather]");

    write_text("day.wea", "place x\nlatitude 0\nlongitude 0\ntime_zone 0\nsite_elevation 0\n"
                          "weather_data_file_units 3\n3 21 6.5 0 1000\n3 21 7.5 0 1000\n");
    write_text("room.ini", YARD);
    press(self, SDLK_F5);
    WAIT_UNTIL(self, viewer_has_weather(self));
    press(self, SDLK_y);
    WAIT_UNTIL(self, !self->year.is_shown);
    assert_contains(self->notice.message, "in the occupied hours");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        VIEWER_TEST(each_metric_is_shown_in_turn),
        VIEWER_TEST(a_move_keeps_the_year_and_a_change_renews_it),
        VIEWER_TEST(a_cancelled_year_never_shows),
        VIEWER_TEST(what_prevents_a_year_is_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
