/* Saving and reloading. */
#include "tests/viewer/fixture.h"

static void remove_saved_files(void) {
    for (int number = 1; number <= 3; number++) {
        unlink(string_format("room-%d.ini", number).text);
        unlink(string_format("room-%d.png", number).text);
    }
}

static lambert_image *render_file(const char *path) {
    lambert_error error;
    lambert_scene *scene = NULL;
    lambert_device *device = NULL;
    lambert_solution *solution = NULL;
    lambert_image *image = NULL;
    lambert_solve_options options = lambert_solve_defaults();
    options.focus = LAMBERT_FOCUS_CAMERAS;
    assert_ok(lambert_scene_load(path, NULL, &scene, &error));
    assert_ok(lambert_device_open(getenv("LAMBERT_TEST_DEVICE"), &device, &error));
    assert_ok(lambert_solve(device, scene, &options, &solution, &error));
    assert_ok(lambert_render(solution, NULL, &image, &error));
    lambert_solution_destroy(&solution);
    lambert_device_destroy(&device);
    lambert_scene_destroy(&scene);
    return image;
}

static double percent_between(const lambert_image *image, const lambert_image *reference) {
    lambert_error error;
    lambert_difference difference;
    assert_ok(lambert_image_compare(image, reference, &difference, NULL, &error));
    return difference.mean_percent;
}

static double percent_between_files(const char *path, const char *reference_path) {
    lambert_error error;
    lambert_image *image = NULL, *reference = NULL;
    assert_ok(lambert_image_load(path, &image, &error));
    assert_ok(lambert_image_load(reference_path, &reference, &error));
    double percent = percent_between(image, reference);
    lambert_image_destroy(&image);
    lambert_image_destroy(&reference);
    return percent;
}

static void render_reproduces_what_was_saved(void **state) {
    remove_saved_files();
    viewer *self = view_text(*state, "[camera other]\nposition = 1 5 1\n" ROOM);
    press(self, SDLK_c);
    wait_until_idle(self);
    drag_with(*state, SDL_BUTTON_LEFT, screen_point(self, (vec3){2.5, 4, 0.6}), (point){150, 190});
    press(self, SDLK_t);
    press(self, SDLK_DOWN);
    press(self, SDLK_DOWN);
    click(*state, (point){200, 110});
    press(self, SDLK_t);
    press(self, SDLK_MINUS);
    drag_with(*state, SDL_BUTTON_LEFT, (point){200, 110}, (point){170, 120});
    press(self, SDLK_i);
    wait_until_idle(self);
    press_with_control(self, SDLK_s);
    press(self, SDLK_F12);
    wait_until_idle(self);

    lambert_error error;
    lambert_image *rendered = render_file("room-1.ini");
    assert_near(percent_between(self->picture.frame->image, rendered), 0, 2);
    assert_ok(lambert_image_save(rendered, "rendered.png", &error));
    assert_near(percent_between_files("room-1.png", "rendered.png"), 0, 2);
    lambert_image_destroy(&rendered);
}

static void nothing_is_overwritten(void **state) {
    static char text[TEXT_BYTES];
    remove_saved_files();
    write_text("room-1.ini", "mine");
    write_text("room-1.png", "mine");
    assert_int_equal(symlink("nowhere.ini", "room-2.ini"), 0);
    viewer *self = view_text(*state, ROOM);
    press(self, SDLK_SPACE);
    press_with_control(self, SDLK_s);
    assert_contains(self->notice.message, "/room-3.ini");
    press(self, SDLK_F12);
    WAIT_UNTIL(self, !self->wants_screenshot);
    assert_contains(self->notice.message, "/room-2.png");

    const char *const kept[][2] = {
        {"room.ini", ROOM}, {"room-1.ini", "mine"}, {"room-1.png", "mine"}};
    for (size_t i = 0; i < SDL_arraysize(kept); i++) {
        read_text(kept[i][0], text);
        assert_string_equal(text, kept[i][1]);
    }
    read_text("room-3.ini", text);
    assert_null(strstr(text, "bounces"));
}

static bool has(const viewer *self, const char *light) {
    return scene_has(viewer_scene(self), light, "position");
}

static void a_changed_file_keeps_viewpoint_settings_and_undo(void **state) {
    viewer *self = view_text(*state, ROOM);
    drag_with(*state, SDL_BUTTON_RIGHT, (point){200, 110}, (point){190, 110});
    double x = self->viewpoint.position.x;
    press(self, SDLK_TAB);
    press(self, SDLK_x);

    write_text("next.ini", ROOM "[light second]\nposition = 1 1 1\nflux = 50\n");
    assert_int_equal(rename("next.ini", "room.ini"), 0);
    WAIT_UNTIL(self, has(self, "light second"));
    assert_true(x > 2 && self->viewpoint.position.x == x);
    assert_near(value_of(self, "light bulb", "dim").x, 1, 0);
    assert_near(value_of(self, "solver", "quality").x, 0, 0);
    assert_string_equal(self->selection.section, "light bulb");

    write_text("room.ini", ROOM_WITHOUT_CAMERA "[camera]\nposition = 3 1 1\n");
    WAIT_UNTIL(self, !has(self, "light second"));
    assert_vector(self->viewpoint.position, 3, 1, 1, 0);

    press_with_control(self, SDLK_z);
    assert_near(value_of(self, "light bulb", "dim").x, 0, 0);
    wait_until_idle(self);
}

static void a_broken_file_keeps_the_last_good_scene(void **state) {
    viewer *self = view_text(*state, ROOM);
    const lambert_scene *good = viewer_scene(self);
    point corner = {MARGIN_DOTS + 1, MIN_WINDOW_HEIGHT - MARGIN_DOTS - 2};
    uint32_t plain = color_at(self, corner);
    write_text("room.ini", "[light]\nintensty = 1\n");
    WAIT_UNTIL(self, strstr(self->files.error.message, "room.ini:2"));
    assert_int_not_equal(color_at(self, corner), plain);
    unlink("room.ini");
    WAIT_UNTIL(self, strstr(self->files.error.message, "No such file"));
    assert_ptr_equal(viewer_scene(self), good);

    write_text("room.ini", ROOM "[light mended]\nposition = 1 1 1\nflux = 50\n");
    WAIT_UNTIL(self, has(self, "light mended"));
    assert_string_equal(self->files.error.message, "");
}

static void a_changed_model_is_loaded(void **state) {
    write_text("screen.obj", "o before\nv 0 3 0\nv 4 3 0\nv 2 3 3\nf 1 2 3\n");
    viewer *self = view_text(*state, ROOM "[model]\nfile = screen.obj\n");
    click(*state, (point){200, 120});
    assert_string_equal(self->selection.section, "material before");
    write_text("screen.obj", "o after\nv 0 2 0\nv 4 2 0\nv 2 2 3\nf 1 2 3\n");
    WAIT_UNTIL(self, self->selection.kind == NOTHING);
    wait_until_idle(self);
    click(*state, (point){200, 120});
    assert_string_equal(self->selection.section, "material after");
}

static void click_close_button(viewer *self) {
    SDL_PushEvent(&(SDL_Event){.window = {SDL_WINDOWEVENT, .event = SDL_WINDOWEVENT_CLOSE}});
    SDL_PushEvent(&(SDL_Event){.type = SDL_QUIT});
    step_viewer(self);
}

static bool take_closing(viewer *self) {
    bool was_closing = self->is_closing;
    self->is_closing = false;
    return was_closing;
}

static void unsaved_edits_are_not_lost_silently(void **state) {
    remove_saved_files();
    viewer *self = view_text(*state, ROOM);
    click_close_button(self);
    assert_true(take_closing(self));

    press(self, SDLK_TAB);
    press(self, SDLK_x);
    click_close_button(self);
    assert_false(take_closing(self));
    assert_contains(self->notice.message, "not saved");
    press_with_control(self, SDLK_q);
    assert_true(take_closing(self));

    press_with_control(self, SDLK_s);
    press_with_control(self, SDLK_q);
    assert_true(take_closing(self));

    press(self, SDLK_x);
    SDL_PushEvent(&(SDL_Event){.type = SDL_QUIT}); /* as a signal does */
    step_viewer(self);
    assert_true(take_closing(self));
    press_with_control(self, SDLK_q);
    assert_false(take_closing(self));
}

static void a_camera_that_was_left_alone_keeps_its_animation(void **state) {
    remove_saved_files();
    viewer *self = view_text(*state, ROOM_WITHOUT_CAMERA "[camera]\nposition@0 = 2 0.5 1.5\n"
                                                         "position@9 = 1 1 1\ntarget = 2 6 1.5\n");
    press_with_control(self, SDLK_s);
    static char text[TEXT_BYTES];
    read_text("room-1.ini", text);
    assert_non_null(strstr(text, "position@9"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        VIEWER_TEST(a_camera_that_was_left_alone_keeps_its_animation),
        VIEWER_TEST(render_reproduces_what_was_saved),
        VIEWER_TEST(nothing_is_overwritten),
        VIEWER_TEST(unsaved_edits_are_not_lost_silently),
        VIEWER_TEST(a_changed_file_keeps_viewpoint_settings_and_undo),
        VIEWER_TEST(a_broken_file_keeps_the_last_good_scene),
        VIEWER_TEST(a_changed_model_is_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
