#include "tests/viewer/fixture.h"
#include "tests/signal_stacks.h"

#include "app/viewer/overlay.h"

/* Only ends a test that would hang. */
enum { TIMEOUT_SECONDS = 600 };

int viewer_test_create(void **state) {
    alarm(TIMEOUT_SECONDS);
    viewer_test *test = *state = calloc(1, sizeof *test);
    if (!test || setenv("SDL_VIDEODRIVER", "dummy", 1) || SDL_Init(SDL_INIT_VIDEO))
        return -1;
    test->terminal = console_open(true);
    test->density = 1;
    return 0;
}

int viewer_test_destroy(void **state) {
    viewer_test *test = *state;
    if (!viewer_stop(&test->viewer, 1000 * TIMEOUT_SECONDS))
        return -1;
    SDL_DestroyRenderer(test->screen.renderer);
    SDL_FreeSurface(test->dense_screen);
    SDL_DestroyWindow(test->screen.window);
    SDL_Quit();
    free(test);
    return 0;
}

/* The dummy driver has no high-DPI screens, so a surface with more pixels stands in for one. */
static void open_window(viewer_test *test) {
    canvas *screen = &test->screen;
    screen->window =
        SDL_CreateWindow("", 0, 0, MIN_WINDOW_WIDTH, MIN_WINDOW_HEIGHT, SDL_WINDOW_RESIZABLE);
    if (test->density > 1) {
        test->dense_screen = SDL_CreateRGBSurfaceWithFormat(0, test->density * MIN_WINDOW_WIDTH,
                                                            test->density * MIN_WINDOW_HEIGHT, 32,
                                                            SDL_PIXELFORMAT_RGB888);
        screen->renderer = SDL_CreateSoftwareRenderer(test->dense_screen);
    } else {
        screen->renderer = SDL_CreateRenderer(screen->window, -1, SDL_RENDERER_SOFTWARE);
    }
    assert_non_null(screen->renderer);
}

viewer *view_text(viewer_test *test, const char *text) {
    static const char *const settings[] = {"solver.quality=draft"};
    viewer_options options = {
        .path = "room.ini",
        .reading = {sizeof(lambert_scene_options), .settings = settings, .setting_count = 1},
        .device = getenv("LAMBERT_TEST_DEVICE"),
        .terminal = &test->terminal};
    write_text(options.path, text);
    open_window(test);
    lambert_scene *scene = NULL;
    lambert_error error;
    assert_ok(lambert_scene_load(options.path, &options.reading, &scene, &error));
    assert_ok(viewer_start(&test->viewer, &test->screen, scene, &options, &error));
    lambert_scene_destroy(&scene);
    wait_until_idle(&test->viewer);
    return &test->viewer;
}

void step_viewer(viewer *self) {
    lambert_error error;
    assert_ok(viewer_step(self, 0.02, &error));
    if (self->results.status != LAMBERT_OK)
        fail_msg("%s", self->results.error.message);
}

void wait_until_idle(viewer *self) {
    WAIT_UNTIL(self, viewer_is_idle(self) && !self->needs_drawing);
}

static void send(viewer *self, SDL_Event event) {
    assert_int_equal(SDL_PushEvent(&event), 1);
    step_viewer(self);
}

void send_key(viewer *self, Uint32 type, SDL_Keycode key, SDL_Keymod modifiers) {
    SDL_Keysym symbol = {SDL_GetScancodeFromKey(key), key, .mod = (Uint16)modifiers};
    send(self, (SDL_Event){.key = {type, .keysym = symbol}});
}

void press(viewer *self, SDL_Keycode key) {
    send_key(self, SDL_KEYDOWN, key, KMOD_NONE);
    send_key(self, SDL_KEYUP, key, KMOD_NONE);
}

void press_with_control(viewer *self, SDL_Keycode key) {
    send_key(self, SDL_KEYDOWN, key, KMOD_LCTRL);
    send_key(self, SDL_KEYUP, key, KMOD_LCTRL);
}

static int points_of(const viewer_test *test, double dots) {
    return (int)floor(dots * test->viewer.screen.dot_pixels / test->density);
}

void hover(viewer_test *test, point at) {
    send(&test->viewer, (SDL_Event){.motion = {SDL_MOUSEMOTION, .x = points_of(test, at.x),
                                               .y = points_of(test, at.y)}});
}

static void send_button(viewer_test *test, Uint32 type, Uint8 button, point at) {
    send(&test->viewer, (SDL_Event){.button = {type, .button = button, .x = points_of(test, at.x),
                                               .y = points_of(test, at.y)}});
}

void drag_with(viewer_test *test, Uint8 button, point from, point to) {
    send_button(test, SDL_MOUSEBUTTONDOWN, button, from);
    hover(test, (point){(from.x + to.x) / 2, (from.y + to.y) / 2});
    hover(test, to);
    send_button(test, SDL_MOUSEBUTTONUP, button, to);
}

void click(viewer_test *test, point at) {
    drag_with(test, SDL_BUTTON_LEFT, at, at);
}

point screen_point(const viewer *self, vec3 position) {
    point at;
    assert_true(picture_project(&self->picture, position, &at));
    return at;
}

control find_control(const viewer *self, control_kind kind, size_t index) {
    control_list list = controls_lay_out(self);
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].kind == kind && index-- == 0)
            return list.items[i];
    fail_msg("there is no such control");
    return (control){0};
}

uint32_t color_at(viewer *self, point at) {
    const canvas *screen = &self->screen;
    canvas_begin(screen);
    overlay_draw(self);
    SDL_Rect pixel = {(int)(at.x * screen->dot_pixels), (int)(at.y * screen->dot_pixels), 1, 1};
    uint32_t color = 0;
    assert_false(SDL_RenderReadPixels(screen->renderer, &pixel, SDL_PIXELFORMAT_RGB888, &color, 4));
    return color & 0xFFFFFF;
}

vec3 value_of(const viewer *self, const char *section, const char *key) {
    assert_true(scene_has(viewer_scene(self), section, key));
    return scene_get(viewer_scene(self), section, key);
}
