/* Lighting design: grids, luminaires, groups, the sun's clock and plans. */
#include "app/viewer/overlay.h"
#include "app/viewer/selection.h"
#include "tests/viewer/fixture.h"

/* Cells of 1 m on the floor. */
#define GRID "[sensors floor]\ncorner = 0 3 0.01\nedge1 = 4 0 0\nedge2 = 0 3 0\nspacing = 1\n"
#define WASHER                                                                                     \
    "[light washer]\nfile = " SOURCE_DIR "/assets/wallwasher.ldt\nposition = 2 4 2.5\n"            \
    "group = Wall row\n"
#define PLAN "[camera]\nprojection = orthographic\nposition = 2 3 5\ntarget = 2 3 0\nnear = 2.5\n"

static const vec3 BULB = {2.5, 4, 0.6}, WASHER_AT = {2, 4, 2.5};

static double table_value(const viewer *self, size_t grid, size_t column) {
    return strtod(table_row_of(self->picture.frame, grid).cells[column].text, NULL);
}

static bool is_false_color(viewer *self, vec3 position) {
    uint32_t color = color_at(self, screen_point(self, position));
    for (size_t i = 0; self->picture.frame->legend && i < LAMBERT_LEGEND_COLORS; i++)
        if ((self->picture.frame->legend[i] & 0xFFFFFF) == color)
            return true;
    return false;
}

static lambert_light selected_light(const viewer *self) {
    lambert_light light;
    assert_true(find_aimable(self, &light));
    return light;
}

static void scroll(viewer *self, int notches) {
    SDL_Event event = {.wheel = {SDL_MOUSEWHEEL, .y = notches, .preciseY = (float)notches}};
    assert_int_equal(SDL_PushEvent(&event), 1);
    step_viewer(self);
}

/* Without bounces, the table's values follow the inverse square law. */
static void the_table_follows_a_dragged_light(void **state) {
    viewer *self = view_text(*state, ROOM GRID "[solver]\nbounces = 0\n");
    drag_with(*state, SDL_BUTTON_LEFT, screen_point(self, BULB),
              screen_point(self, (vec3){3, 5, 0.6}));
    vec3 bulb = value_of(self, "light bulb", "position");
    double mean = 0, min = HUGE_VAL;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) {
            vec3 offset = vec_sub(bulb, (vec3){column + 0.5, row + 3.5, 0.01});
            double lux = 100 * offset.z / pow(vec_length(offset), 3);
            mean += lux / 12;
            min = fmin(min, lux);
        }
    wait_until_idle(self);
    assert_true(self->picture.frame->is_measured);
    assert_near(table_value(self, 0, 1), mean, 0.005 * mean);
    assert_near(table_value(self, 0, 2), min, 0.01);
    assert_near(table_value(self, 0, 4), min / mean, 0.0051);
    assert_string_equal(table_row_of(self->picture.frame, 0).cells[5].text, "");
    assert_contains(table_accuracy(self->picture.frame, 0, 1).text, "Within 0.");
}

static void the_sensor_map_hides_behind_furniture_and_by_key(void **state) {
    viewer *self = view_text(*state, ROOM GRID "[box]\nmin = 2.45 4 0\nmax = 3.2 4.1 1.5\n"
                                               "material = green\n");
    const vec3 clear = {2.25, 5.3, 0.01}, covered = {2.8, 5.3, 0.01}, between = {2, 5.3, 0.01};
    press(self, SDLK_i);
    wait_until_idle(self);
    assert_true(is_false_color(self, clear));
    assert_false(is_false_color(self, covered));
    assert_false(is_false_color(self, between));
    uint32_t cell = color_at(self, screen_point(self, clear));

    press(self, SDLK_v);
    wait_until_idle(self);
    assert_null(self->picture.frame->readings);
    assert_int_not_equal(color_at(self, screen_point(self, clear)), cell);
    press(self, SDLK_v);
    wait_until_idle(self);
    assert_true(is_false_color(self, clear));
}

static void many_grids_scroll_and_have_daylight_factors(void **state) {
    char text[TEXT_BYTES] = "[scene]\nup = z\n[sky]\nilluminance = 8000\n"
                            "[box]\nmin = 0 0 -1\nmax = 20 1 0\n";
    for (int i = 0; i < 20; i++)
        SDL_strlcat(
            text,
            string_format("[sensors roof/%d]\ncorner = %d 0 0.1\nedge1 = 1 0 0\nedge2 = 0 1 0\n"
                          "spacing = 1\n",
                          i, i)
                .text,
            sizeof text);
    viewer *self = view_text(*state, text);
    assert_string_equal(table_row_of(self->picture.frame, 20).cells[0].text, "roof");
    assert_near(table_value(self, 20, 5), 100, 1);

    rect table = table_area(self);
    assert_true(table.y + table.height < self->screen.area.height);
    vec3 eye = self->viewpoint.position;
    hover(*state, rect_centre(table));
    scroll(self, -100);
    size_t last = self->first_grid;
    assert_in_range(last, 13, 20);
    scroll(self, 1);
    assert_int_equal(self->first_grid, last - 1);
    assert_vector(self->viewpoint.position, eye.x, eye.y, eye.z, 0);
}

static void a_luminaire_is_aimed_turned_and_saved(void **state) {
    viewer *self = view_text(*state, ROOM WASHER);
    click(*state, screen_point(self, WASHER_AT));
    point handle;
    assert_true(handle_position(self, DRAG_AIM, &handle));
    assert_near(point_distance(handle, screen_point(self, (vec3){2, 4, 0})), 0, 3);
    drag_with(*state, SDL_BUTTON_LEFT, handle, screen_point(self, (vec3){2, 6, 0.5}));
    assert_vector(value_of(self, "light washer", "direction"), 0, sqrt(0.5), -sqrt(0.5), 0.02);
    assert_vector(value_of(self, "light washer", "c0"), 1, 0, 0, 0.02);
    press_with_control(self, SDLK_z);

    /* The camera looks along +y, so the ring's left is -x. */
    point marker = screen_point(self, WASHER_AT);
    assert_true(handle_position(self, DRAG_TURN, &handle));
    drag_with(*state, SDL_BUTTON_LEFT, handle, (point){2 * marker.x - handle.x, marker.y});
    assert_vector(value_of(self, "light washer", "c0"), -1, 0, 0, 0);
    for (int i = 0; i < 6; i++)
        press(self, SDLK_RIGHTBRACKET);
    assert_vector(value_of(self, "light washer", "c0"), 0, 1, 0, 0);

    /* Aimed at where its C0 pointed, the luminaire takes its C0 along. */
    SDL_SetModState(KMOD_LCTRL);
    drag_with(*state, SDL_BUTTON_LEFT, marker, screen_point(self, (vec3){2, 6, 2.5}));
    SDL_SetModState(KMOD_NONE);
    lambert_light aimed = selected_light(self), saved;
    assert_vector(vec_load(aimed.position), 2, 4, 2.5, 0);
    assert_vector(vec_load(aimed.c0), 0, 0, 1, 0.02);

    unlink("room-1.ini");
    press_with_control(self, SDLK_s);
    lambert_scene *scene = NULL;
    lambert_error error;
    assert_ok(lambert_scene_load("room-1.ini", NULL, &scene, &error));
    assert_true(lambert_scene_light(scene, 1, &saved));
    assert_memory_equal(saved.direction, aimed.direction, sizeof saved.direction);
    assert_memory_equal(saved.c0, aimed.c0, sizeof saved.c0);
    lambert_scene_destroy(&scene);
}

static void a_floodlight_stays_level_when_aimed(void **state) {
    const char ies[] =
        "IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 2 2 2 2 0 0 0\n1 1 0\n0 30\n0 30\n9 1 1 1\n";
    lambert_error error;
    assert_ok(lambert_write_file("flood.ies", ies, sizeof ies - 1, &error));
    viewer *self = view_text(*state, ROOM "[light flood]\nfile = flood.ies\nposition = 2 4 2.5\n");
    click(*state, screen_point(self, WASHER_AT));
    point handle;
    assert_true(handle_position(self, DRAG_AIM, &handle));
    drag_with(*state, SDL_BUTTON_LEFT, handle, screen_point(self, (vec3){2, 6, 0.5}));
    lambert_light aimed = selected_light(self);
    assert_vector(vec_load(aimed.c0), 0, sqrt(0.5), sqrt(0.5), 0.02);
}

static void a_spotlight_keeps_its_target_and_a_group_is_dimmed(void **state) {
    viewer *self = view_text(*state, ROOM WASHER "[light spot]\nposition = 2 4 2\nintensity = 80\n"
                                                 "target = 2 5 0\ngroup = Wall row\n");
    click(*state, screen_point(self, (vec3){2, 4, 2}));
    drag_with(*state, SDL_BUTTON_LEFT, screen_point(self, (vec3){2, 5, 0}),
              screen_point(self, (vec3){1, 6, 1}));
    assert_vector(value_of(self, "light spot", "target"), 1, 6, 1, 0.05);

    control group = find_control(self, SLIDER, 0);
    assert_string_equal(slider_label(self, group.slider).text, "Group Wall row");
    assert_near(slider_position(self, group.slider), 1, 0);
    click(*state, rect_centre(group.area));
    assert_near(value_of(self, "group Wall row", "dim").x, 0.5, 0.011);
    assert_near(selected_light(self).intensity[1], 40, 1);
    press_with_control(self, SDLK_z);
    assert_near(selected_light(self).intensity[1], 80, 1e-9);
}

static void the_clock_keeps_its_offset(void **state) {
    const double noon_utc_s = 1709208000, offset_s = -3.5 * 3600; /* 29 February 2024 */
    viewer *self = view_text(*state, ROOM "[sun]\nlatitude = 47.6\nlongitude = -52.7\n"
                                          "time = 2024-02-29T08:30-03:30\n");
    press(self, SDLK_PERIOD);
    assert_vector(value_of(self, "sun", "time"), noon_utc_s + 900, offset_s, 0, 0);
    assert_true(value_of(self, "sun", "direction").x > 0);

    control date = find_control(self, SLIDER, 0), time = find_control(self, SLIDER, 1);
    drag_with(*state, SDL_BUTTON_LEFT, rect_centre(time.area), (point){MIN_WINDOW_WIDTH - 1, 9});
    drag_with(*state, SDL_BUTTON_LEFT, rect_centre(date.area), (point){MIN_WINDOW_WIDTH - 1, 9});
    assert_string_equal(slider_reading(self, time.slider).text, "23:55 UTC-03:30");
    assert_string_equal(slider_reading(self, date.slider).text, "31 Dec 2024");
    assert_true(value_of(self, "sun", "direction").z < 0);
    press(self, SDLK_PERIOD);
    assert_string_equal(slider_reading(self, date.slider).text, "01 Jan 2025");

    unlink("room-1.ini");
    press_with_control(self, SDLK_s);
    char saved[TEXT_BYTES];
    read_text("room-1.ini", saved);
    assert_contains(saved, "2025-01-01T00:10:00-03:30");
    for (int i = 0; i < 4; i++)
        press_with_control(self, SDLK_z);
    assert_vector(value_of(self, "sun", "time"), noon_utc_s, offset_s, 0, 0);
}

static void the_clock_chooses_the_hour_of_the_weather(void **state) {
    viewer *self = view_text(*state, ROOM "[weather]\nfile = " SOURCE_DIR "/assets/weather.wea\n"
                                          "[sun]\ntime = 2026-06-21T12:00+01:00\n");
    press(self, SDLK_PERIOD);
    assert_null(selection_slider(self, 2));
    assert_true(value_of(self, "sky", "illuminance").x > 5000);
    place_sun(self, self->up);
    assert_true(follows_weather(self));

    control time = find_control(self, SLIDER, 1);
    drag_with(*state, SDL_BUTTON_LEFT, rect_centre(time.area), (point){MIN_WINDOW_WIDTH - 1, 9});
    assert_string_equal(slider_reading(self, time.slider).text, "23:55 UTC+01:00");
    assert_vector(value_of(self, "sky", "illuminance"), 0, 0, 0, 0);
}

static void a_plan_is_zoomed_panned_and_worked_in(void **state) {
    viewer *self = view_text(*state, ROOM_WITHOUT_CAMERA PLAN WASHER GRID
                             "[sensors attic]\ncorner = 0 0 2.8\nedge1 = 4 0 0\nedge2 = 0 2 0\n"
                             "spacing = 2\n");
    assert_true(is_false_color(self, (vec3){3.3, 3.3, 0}));
    assert_false(is_false_color(self, (vec3){3.3, 1.3, 0})); /* this grid is above the near plane */

    double height = self->viewpoint.view_height;
    point at = screen_point(self, WASHER_AT);
    hover(*state, at);
    scroll(self, 1);
    scroll(self, 1);
    wait_until_idle(self);
    assert_true(self->picture.camera.view_height < 0.8 * height);
    assert_near(point_distance(screen_point(self, WASHER_AT), at), 0, 1);

    drag_with(*state, SDL_BUTTON_RIGHT, at, (point){at.x + 20, at.y + 30});
    wait_until_idle(self);
    assert_near(point_distance(screen_point(self, WASHER_AT), (point){at.x + 20, at.y + 30}), 0, 1);
    assert_vector(vec_load(self->picture.camera.up), 0, 1, 0, 1e-9);

    drag_with(*state, SDL_BUTTON_LEFT, screen_point(self, WASHER_AT),
              screen_point(self, (vec3){2, 5, 0}));
    vec3 moved = value_of(self, "light washer", "position");
    assert_vector(moved, 2, 5, 2.5, 0.04);
    assert_near(moved.z, 2.5, 0);

    SDL_SetModState(KMOD_LCTRL);
    drag_with(*state, SDL_BUTTON_LEFT, screen_point(self, moved),
              screen_point(self, (vec3){2, 2.5, 0}));
    assert_vector(value_of(self, "light washer", "direction"), 0, -sqrt(0.5), -sqrt(0.5), 0.03);
    drag_with(*state, SDL_BUTTON_LEFT, screen_point(self, (vec3){2, 2.5, 0}),
              screen_point(self, moved));
    SDL_SetModState(KMOD_NONE);
    assert_vector(value_of(self, "light washer", "direction"), 0, 0, -1, 0);
}

/* The point on the floor is 70 degrees from the axis. */
static void a_fisheye_is_projected_as_it_is_picked(void **state) {
    viewer *self =
        view_text(*state, ROOM_WITHOUT_CAMERA
                  "[camera]\nposition = 2 0.5 1.5\ntarget = 2 6 1.5\nprojection = fisheye\n");
    point at = screen_point(self, (vec3){3, 1.15, 0});
    lambert_spot spot;
    assert_true(picture_pick(&self->picture, at, &spot));
    assert_vector(vec_load(spot.position), 3, 1.15, 0, 0.05);
    double depth = picture_depth(&self->picture, (vec3){3, 1.15, 0});
    assert_vector(picture_point(&self->picture, at, depth), 3, 1.15, 0, 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        VIEWER_TEST(the_table_follows_a_dragged_light),
        VIEWER_TEST(the_sensor_map_hides_behind_furniture_and_by_key),
        VIEWER_TEST(many_grids_scroll_and_have_daylight_factors),
        VIEWER_TEST(a_luminaire_is_aimed_turned_and_saved),
        VIEWER_TEST(a_floodlight_stays_level_when_aimed),
        VIEWER_TEST(a_spotlight_keeps_its_target_and_a_group_is_dimmed),
        VIEWER_TEST(the_clock_keeps_its_offset),
        VIEWER_TEST(the_clock_chooses_the_hour_of_the_weather),
        VIEWER_TEST(a_plan_is_zoomed_panned_and_worked_in),
        VIEWER_TEST(a_fisheye_is_projected_as_it_is_picked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
