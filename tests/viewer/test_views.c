/* Views, readings, the pause and the overlay. */
#include "app/viewer/input.h"
#include "tests/viewer/fixture.h"

static double measured_lux(viewer_test *test, point at) {
    viewer *self = &test->viewer;
    hover(test, at);
    WAIT_UNTIL(self, viewer_is_idle(self) && self->results.answered_query == self->query_number);
    return self->results.lux;
}

static void bounces_are_added_one_by_one(void **state) {
    viewer *self = view_text(*state, ROOM);
    point at = screen_point(self, (vec3){1.2, 4, 0});
    double converged = measured_lux(*state, at);

    press(self, SDLK_SPACE);
    double lux = measured_lux(*state, at);
    lambert_spot spot;
    assert_true(picture_pick(&self->picture, self->cursor, &spot));
    double distance = vec_length(vec_sub(vec_load(spot.position), (vec3){2.5, 4, 0.6}));
    assert_near(lux, 100 * 0.6 / pow(distance, 3), 0.01 * lux);
    assert_true(self->sent.options.hold_exposure);

    for (int bounce = 1; bounce <= 2; bounce++) {
        press(self, SDLK_RIGHT);
        double more = measured_lux(*state, at);
        assert_true(more > 1.02 * lux && more < converged);
        lux = more;
    }
    assert_false(scene_has(viewer_scene(self), "solver", "bounces"));
    press(self, SDLK_SPACE);
    assert_near(measured_lux(*state, at), converged, 0.01 * converged);
}

static void hovering_and_selecting_ask_for_no_picture(void **state) {
    viewer *self = view_text(*state, ROOM);
    uint64_t requests = self->sent.number;
    const lambert_frame *frame = self->picture.frame;
    measured_lux(*state, (point){100, 150});
    click(*state, (point){120, 160});
    press(self, SDLK_h);
    press(self, SDLK_1);
    wait_until_idle(self);
    assert_int_equal(self->sent.number, requests);
    assert_ptr_equal(self->picture.frame, frame);
}

static void each_view_shows_something_else(void **state) {
    viewer *self = view_text(*state, ROOM);
    point side = screen_point(self, (vec3){4, 4, 1});
    uint32_t colors[5];
    for (size_t i = 0; i < 5; i++) {
        click(*state, rect_centre(find_control(self, BUTTON, i).area));
        wait_until_idle(self);
        assert_int_equal(self->picture.frame->legend != NULL, i == 3);
        colors[i] = color_at(self, side);
        assert_true(i == 0 || colors[i] != colors[i - 1]);
    }
    assert_int_equal(self->sent.options.show, LAMBERT_SHOW_PATCHES);

    press(self, SDLK_1);
    press(self, SDLK_EQUALS);
    press(self, SDLK_EQUALS);
    wait_until_idle(self);
    assert_near(self->picture.frame->exposure_stops, 1, 1e-6);
    assert_true(color_at(self, side) > colors[0]);

    hover(*state, side);
    press(self, SDLK_p);
    wait_until_idle(self);
    assert_true(self->picture.frame->link_count > 10);
    press(self, SDLK_ESCAPE);
    wait_until_idle(self);
    assert_int_equal(self->picture.frame->link_count, 0);
}

static void markers_tell_hidden_lights_and_any_name_is_drawn(void **state) {
    viewer *self = view_text(*state, ROOM "[light \303\251t\303\251 \377.2]\nposition = 1 8 1\n"
                                          "intensity = 1\ncolor = 1 0 0\n");
    point hidden = screen_point(self, (vec3){1, 8, 1}),
          bulb = screen_point(self, (vec3){2.5, 4, 0.6});
    hidden = (point){round(hidden.x), round(hidden.y)};
    assert_int_equal(color_at(self, (point){hidden.x + 4, hidden.y}), 0xFF0000);
    assert_int_not_equal(color_at(self, hidden), 0xFF0000);
    assert_int_equal(color_at(self, bulb), 0xFFFFFF);

    click(*state, hidden);
    press(self, SDLK_x);
    assert_near(value_of(self, self->selection.section, "dim").x, 0, 0);
    press(self, SDLK_i);
    assert_int_not_equal(color_at(self, bulb), 0xFFFFFF);
}

static void the_reading_stands_in_front_of_the_legend(void **state) {
    viewer *self = view_text(*state, ROOM);
    press(self, SDLK_4);
    wait_until_idle(self);
    point on_bar = {200, MIN_WINDOW_HEIGHT - 27};
    uint32_t plain = color_at(self, on_bar);
    hover(*state, (point){on_bar.x - 11, on_bar.y - 15});
    assert_int_not_equal(color_at(self, on_bar), plain);
}

static void the_manual_lists_every_key(void **state) {
    (void)state;
    static char manual[TEXT_BYTES];
    read_text(SOURCE_DIR "/docs/viewer.md", manual);
    size_t rows = 0;
    for (const char *row = manual; (row = strstr(row, "\n| **")); row++)
        rows++;
    assert_int_equal(rows, binding_count);
    for (size_t i = 0; i < binding_count; i++)
        assert_contains(manual,
                        string_format("| **%s** | %s", bindings[i].keys, bindings[i].help).text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        VIEWER_TEST(bounces_are_added_one_by_one),
        VIEWER_TEST(hovering_and_selecting_ask_for_no_picture),
        VIEWER_TEST(each_view_shows_something_else),
        VIEWER_TEST(markers_tell_hidden_lights_and_any_name_is_drawn),
        VIEWER_TEST(the_reading_stands_in_front_of_the_legend),
        cmocka_unit_test(the_manual_lists_every_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
