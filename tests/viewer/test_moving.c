/* The viewpoint, and the window's size. */
#include "tests/viewer/fixture.h"

#define CUBE "[box]\nmin = 999999 -1 -1\nmax = 1000001 1 1\n[sky]\n"

static void turn_wheel(viewer *self, float notches) {
    SDL_PushEvent(&(SDL_Event){.wheel = {SDL_MOUSEWHEEL, .preciseY = notches}});
    wait_until_idle(self);
}

static void assert_shown_at(const viewer *self, vec3 position, point at) {
    assert_near(point_distance(screen_point(self, position), at), 0, 2);
}

static void the_point_under_the_cursor_is_held(void **state) {
    viewer *self = view_text(*state, CUBE "[camera]\nposition = 1000000 0 6\n");
    const vec3 grabbed = {1000000.5, 0.5, 1};
    point at = screen_point(self, grabbed), aside = {at.x + 40, at.y + 30};
    assert_near(at.x, 200 + 120 * 0.5 / 5 / tan(22.5 * DEGREE), 1e-3);

    drag_with(*state, SDL_BUTTON_RIGHT, at, aside);
    wait_until_idle(self);
    assert_shown_at(self, grabbed, aside);

    double distance = vec_length(vec_sub(self->viewpoint.position, grabbed));
    turn_wheel(self, 3);
    assert_shown_at(self, grabbed, aside);
    assert_true(vec_length(vec_sub(self->viewpoint.position, grabbed)) < 0.8 * distance);

    drag_with(*state, SDL_BUTTON_LEFT, aside, (point){aside.x + 50, aside.y + 30});
    wait_until_idle(self);
    assert_shown_at(self, grabbed, aside);
    vec3 forward = vec_load(self->picture.camera.forward);
    assert_true(forward.x > 0.3 && forward.y < -0.2); /* the cube has turned with the drag */
    assert_near(self->picture.camera.right[1], 0, 1e-4);
}

static void an_orbit_stays_inside_a_room(void **state) {
    viewer *self = view_text(*state, ROOM);
    const point ends[] = {{390, 120}, {60, 120}, {200, 235}, {330, 10}};
    for (size_t i = 0; i < SDL_arraysize(ends); i++) {
        drag_with(*state, SDL_BUTTON_LEFT, (point){200, 120}, ends[i]);
        assert_true(self->viewpoint.forward.y < 0.6);
        vec3 eye = self->viewpoint.position;
        assert_true(eye.x > 0 && eye.x < 4 && eye.y > 0 && eye.y < 6 && eye.z > 0 && eye.z < 3);
        press(self, SDLK_HOME);
        wait_until_idle(self);
    }
    assert_vector(self->viewpoint.position, 2, 0.5, 1.5, 0);
}

static void looking_straight_down_turns_without_a_jump(void **state) {
    viewer *self = view_text(*state, CUBE "[camera]\nposition = 1000000 6 0\n");
    drag_with(*state, SDL_BUTTON_LEFT, (point){200, 120}, (point){220, 200});
    wait_until_idle(self);
    assert_true(self->picture.camera.forward[1] < -0.999);
    assert_near(acos(self->picture.camera.right[0]), 10 * DEGREE, 0.5 * DEGREE);
}

static void keys_fly_frame_and_change_cameras(void **state) {
    viewer *self = view_text(*state, ROOM "[camera back]\nposition = 1 5 1\ntarget = 1 0 1\n");
    send_key(self, SDL_KEYDOWN, SDLK_w, KMOD_NONE);
    WAIT_UNTIL(self, self->viewpoint.position.y > 0.6);
    assert_true(self->sent.options.moving);
    send_key(self, SDL_KEYUP, SDLK_w, KMOD_NONE);
    wait_until_idle(self);
    assert_vector(vec_load(self->picture.camera.position), 2, self->viewpoint.position.y, 1.5,
                  1e-4);

    press(self, SDLK_f);
    wait_until_idle(self);
    assert_near(self->picture.camera.fov_degrees, 60, 0);
    for (int i = 0; i < 8; i++) {
        vec3 corner = {i & 1 ? 4 : 0, i & 2 ? 6 : 0, i & 4 ? 3 : 0};
        assert_true(rect_contains(self->screen.area, screen_point(self, corner)));
    }

    press(self, SDLK_c);
    wait_until_idle(self);
    assert_vector(vec_load(self->picture.camera.position), 1, 5, 1, 1e-9);
    press(self, SDLK_c);
    assert_vector(self->viewpoint.position, 2, 0.5, 1.5, 0);
}

static void a_closed_room_can_be_entered(void **state) {
    viewer *self = view_text(*state, ROOM_WITHOUT_CAMERA);
    assert_true(find_surroundings(&self->picture, self->up).is_dark);
    press(self, SDLK_g);
    wait_until_idle(self);
    surroundings inside = find_surroundings(&self->picture, self->up);
    assert_true(!inside.is_dark && inside.wall_count >= 2);
}

static void the_picture_follows_the_window(void **state) {
    viewer *self = view_text(*state, ROOM_WITHOUT_CAMERA);
    vec3 eye = self->viewpoint.position;
    SDL_SetWindowSize(self->screen.window, 410, 300);
    wait_until_idle(self);
    assert_int_equal(self->picture.frame->width, 410);
    assert_int_equal(self->picture.frame->height, 300);
    assert_vector(vec_load(self->picture.camera.position), eye.x, eye.y, eye.z, 1e-3);
}

static void a_dense_screen_gets_every_pixel(void **state) {
    viewer_test *test = *state;
    test->density = 2;
    viewer *self = view_text(test, ROOM);
    assert_int_equal(self->picture.frame->width, 2 * MIN_WINDOW_WIDTH);
    assert_int_equal(self->screen.dot_pixels, 2);

    /* The bulb is 3.5 m ahead, 0.5 m to the right and 0.9 m down. */
    double points_per_metre = MIN_WINDOW_HEIGHT / (2 * 3.5 * tan(30 * DEGREE));
    point bulb = {200 + 0.5 * points_per_metre, 120 + 0.9 * points_per_metre};
    assert_int_equal(color_at(self, bulb), 0xFFFFFF);
    click(test, bulb);
    assert_string_equal(self->selection.section, "light bulb");
}

static void a_tour_enters_a_closed_room(void **state) {
    viewer *self = view_text(*state, ROOM_WITHOUT_CAMERA "[camera]\n");
    self->options.tour_seconds = 100;
    WAIT_UNTIL(self, self->tour.has_started);
    assert_vector(self->viewpoint.position, 2, 3, 1.5, 1.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        VIEWER_TEST(a_tour_enters_a_closed_room),
        VIEWER_TEST(the_point_under_the_cursor_is_held),
        VIEWER_TEST(an_orbit_stays_inside_a_room),
        VIEWER_TEST(looking_straight_down_turns_without_a_jump),
        VIEWER_TEST(keys_fly_frame_and_change_cameras),
        VIEWER_TEST(a_closed_room_can_be_entered),
        VIEWER_TEST(the_picture_follows_the_window),
        VIEWER_TEST(a_dense_screen_gets_every_pixel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
