/* Editing lights, the sun and materials in the viewer. */
#include "app/viewer/overlay.h"
#include "app/viewer/selection.h"
#include "tests/viewer/fixture.h"

static const vec3 BULB = {2.5, 4, 0.6}, ON_FLOOR = {1.2, 4, 0};

static void drag_to(viewer_test *test, vec3 from, vec3 to) {
    drag_with(test, SDL_BUTTON_LEFT, screen_point(&test->viewer, from),
              screen_point(&test->viewer, to));
}

static void a_light_is_dragged_and_undone(void **state) {
    viewer *self = view_text(*state, ROOM);
    click(*state, screen_point(self, BULB));
    assert_string_equal(self->selection.section, "light bulb");
    assert_false(viewer_holds_exposure(self));

    drag_to(*state, BULB, (vec3){1, 3, 0.6});
    vec3 moved = value_of(self, "light bulb", "position");
    assert_vector(moved, 1, 3, 0.6, 0.05);
    assert_near(moved.z, 0.6, 1e-12);
    assert_true(self->sent.options.hold_exposure);

    SDL_SetModState(KMOD_LSHIFT);
    drag_to(*state, moved, (vec3){1, 3, 1.2});
    SDL_SetModState(KMOD_NONE);
    assert_vector(value_of(self, "light bulb", "position"), moved.x, moved.y, 1.2, 0.03);

    press_with_control(self, SDLK_z);
    press_with_control(self, SDLK_z);
    assert_vector(value_of(self, "light bulb", "position"), 2.5, 4, 0.6, 0);
    press_with_control(self, SDLK_y);
    assert_vector(value_of(self, "light bulb", "position"), moved.x, moved.y, moved.z, 0);

    /* Pushed against a wall, the light stays in the room and in line with the cursor. */
    drag_with(*state, SDL_BUTTON_LEFT, screen_point(self, moved), (point){40, 100});
    moved = value_of(self, "light bulb", "position");
    assert_true(moved.x > 0 && moved.x < 0.3);
    assert_near(screen_point(self, moved).x, 40, 2);
}

static void an_array_at_eye_level_moves_as_one(void **state) {
    viewer *self = view_text(*state, ROOM "[light row]\nposition = 1 3 1.5\nflux = 100\n"
                                          "count = 2 1 1\nspacing = 1 0 0\ntarget = 2 6 0\n");
    drag_to(*state, (vec3){2, 3, 1.5}, (vec3){2.5, 3, 1.5});
    assert_vector(value_of(self, "light row", "position"), 1.5, 3, 1.5, 0.03);
    assert_vector(value_of(self, "light row", "target"), 2, 6, 0, 0);

    point at = screen_point(self, (vec3){2.5, 3, 1.5});
    drag_with(*state, SDL_BUTTON_LEFT, at, (point){at.x, at.y - 6});
    double distance = value_of(self, "light row", "position").y - 3;
    assert_true(distance > 0.1 && distance < 0.5);
}

static void a_light_is_dimmed_switched_and_tinted(void **state) {
    viewer *self = view_text(*state, ROOM);
    point floor = screen_point(self, ON_FLOOR);
    uint32_t red = color_at(self, floor) >> 16;
    press(self, SDLK_TAB);
    for (int i = 0; i < 3; i++)
        press(self, SDLK_DOWN);
    assert_near(value_of(self, "light bulb", "dim").x, 0.5, 1e-3);
    wait_until_idle(self);
    assert_true(color_at(self, floor) >> 16 < red - 10);

    press(self, SDLK_x);
    wait_until_idle(self);
    assert_int_equal(color_at(self, floor), 0);
    press(self, SDLK_x);
    assert_near(value_of(self, "light bulb", "dim").x, 0.5, 1e-3);
    press(self, SDLK_0);
    wait_until_idle(self);
    assert_near(color_at(self, floor) >> 16, red, 3);

    rect track = find_control(self, SLIDER, 0).area;
    drag_with(*state, SDL_BUTTON_LEFT, rect_centre(track),
              (point){track.x + 0.75 * track.width, 9});
    assert_near(value_of(self, "light bulb", "dim").x, 10, 0.7);

    rect picker = find_control(self, TINT_PICKER, 0).area;
    click(*state, (point){picker.x + picker.width * 2 / 3, picker.y + picker.height - 0.5});
    assert_vector(value_of(self, "light bulb", "color"), 0, 0, 1, 0.01);
    press(self, SDLK_t);
    assert_vector(value_of(self, "light bulb", "color"), 1, 1, 1, 0);
}

static void lamps_are_added_and_deleted(void **state) {
    viewer *self = view_text(*state, ROOM);
    lambert_spot before, after;
    point floor = screen_point(self, ON_FLOOR);
    assert_true(picture_pick(&self->picture, floor, &before));
    hover(*state, floor);
    press(self, SDLK_l);
    assert_string_equal(self->selection.section, "light lamp1");
    assert_vector(value_of(self, "light lamp1", "position"), 1.2, 4, 0.6, 0.1);
    wait_until_idle(self);
    assert_true(picture_pick(&self->picture, floor, &after));
    assert_true(after.lux > 3 * before.lux);

    press(self, SDLK_l);
    assert_string_equal(self->selection.section, "light lamp2");
    press_with_control(self, SDLK_z);
    assert_int_equal(self->selection.kind, NOTHING);

    click(*state, screen_point(self, BULB));
    press(self, SDLK_DELETE);
    lambert_light light;
    assert_false(lambert_scene_light(viewer_scene(self), 1, &light));
    assert_true(lambert_scene_light(viewer_scene(self), 0, &light));
    assert_string_equal(light.name, "lamp1");
    wait_until_idle(self);
}

static void the_sun_is_added_moved_and_switched(void **state) {
    viewer *self = view_text(*state, ROOM);
    press(self, SDLK_u);
    assert_true(value_of(self, "sun", "direction").z > 0);

    /* The camera looks along +y, so the right of the map is +x. */
    point zenith = rect_centre(sun_widget_area(self));
    drag_with(*state, SDL_BUTTON_LEFT, zenith, (point){zenith.x + 13, zenith.y});
    assert_vector(value_of(self, "sun", "direction"), sqrt(0.5), 0, sqrt(0.5), 0.05);
    drag_with(*state, SDL_BUTTON_LEFT, zenith, (point){zenith.x, 200});
    assert_vector(value_of(self, "sun", "direction"), 0, -1, 0.02, 0.01);

    press(self, SDLK_x);
    assert_near(value_of(self, "sun", "illuminance").x, 0, 0);
    press(self, SDLK_DELETE);
    assert_false(has_sun(self));
}

static void a_surface_changes_its_material(void **state) {
    viewer *self = view_text(*state, ROOM);
    click(*state, screen_point(self, ON_FLOOR));
    assert_string_equal(self->selection.section, "material floor");
    press(self, SDLK_UP);
    assert_vector(value_of(self, "material floor", "reflectance"), 0.45, 0.225, 0.1125, 1e-9);
    for (int i = 0; i < 12; i++)
        press(self, SDLK_UP);
    assert_near(value_of(self, "material floor", "reflectance").x, 0.95, 0);

    click(*state, rect_centre(find_control(self, SLIDER, 0).area));
    assert_vector(value_of(self, "material floor", "emission"), 100, 100, 100, 10);
    press(self, SDLK_t);
    assert_true(value_of(self, "material floor", "emission").z < 50);
    assert_near(value_of(self, "material floor", "reflectance").x, 0.95, 0);
    wait_until_idle(self);

    press(self, SDLK_DELETE);
    assert_int_equal(self->selection.kind, MATERIAL);
    press(self, SDLK_ESCAPE);
    assert_int_equal(self->selection.kind, NOTHING);
}

/* Vertex colours, like a texture, make the material a white factor. */
static void a_vertex_coloured_surface_is_tinted_and_never_darkened_by_up(void **state) {
    write_text("sign.obj",
               "o sign\nv 0 3 0 .5 .4 .3\nv 4 3 0 .5 .4 .3\nv 2 3 3 .2 .4 .3\nf 1 2 3\n");
    viewer *self = view_text(*state, ROOM "[model]\nfile = sign.obj\n");
    click(*state, (point){200, 120});
    press(self, SDLK_UP);
    assert_vector(value_of(self, "material sign", "reflectance"), 1, 1, 1, 0);
    press(self, SDLK_t);
    assert_vector(value_of(self, "material sign", "reflectance"), 0.95, 0.608, 0.3135, 1e-9);
}

static void a_tint_is_found_where_it_was_picked(void **state) {
    (void)state;
    for (int i = 0; i < 100; i++) {
        point place = {(i + 0.5) / 100, (i % 7 + 1) / 7.0};
        assert_near(point_distance(tint_position(tint_at(place)), place), 0, 1e-9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        VIEWER_TEST(a_light_is_dragged_and_undone),
        VIEWER_TEST(an_array_at_eye_level_moves_as_one),
        VIEWER_TEST(a_light_is_dimmed_switched_and_tinted),
        VIEWER_TEST(lamps_are_added_and_deleted),
        VIEWER_TEST(the_sun_is_added_moved_and_switched),
        VIEWER_TEST(a_surface_changes_its_material),
        VIEWER_TEST(a_vertex_coloured_surface_is_tinted_and_never_darkened_by_up),
        cmocka_unit_test(a_tint_is_found_where_it_was_picked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
