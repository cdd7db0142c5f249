/* A viewer without a display, and simulated input for it. */
#ifndef TESTS_VIEWER_FIXTURE_H
#define TESTS_VIEWER_FIXTURE_H

#include "app/viewer/overlay.h"
#include "tests/app/program.h"

/* 4 x 6 x 3 m with z up, seen along +y; a green board hangs on the far wall. More sections may
 * follow. */
#define ROOM_WITHOUT_CAMERA                                                                        \
    "[scene]\nup = z\n"                                                                            \
    "[room]\nmin = 0 0 0\nmax = 4 6 3\nfloor = floor\nwalls = walls\nceiling = walls\n"            \
    "[quad]\ncorner = 0.5 6 0.5\nedge1 = 3 0 0\nedge2 = 0 0 2\nmaterial = green\n"                 \
    "[material floor]\nreflectance = 0.4 0.2 0.1\n"                                                \
    "[material walls]\nreflectance = 0.5\n"                                                        \
    "[material green]\nreflectance = 0.05 0.6 0.05\n"                                              \
    "[light bulb]\nposition = 2.5 4 0.6\nintensity = 100\n"
#define ROOM ROOM_WITHOUT_CAMERA "[camera]\nposition = 2 0.5 1.5\ntarget = 2 6 1.5\nfov = 60\n"

typedef struct viewer_test {
    viewer viewer;
    console terminal;
    canvas screen;
    SDL_Surface *dense_screen;
    int density; /* pixels to a point */
} viewer_test;

/* A test's set-up and tear-down. Its state is a viewer_test. */
int viewer_test_create(void **state);
int viewer_test_destroy(void **state);
#define VIEWER_TEST(test)                                                                          \
    cmocka_unit_test_setup_teardown(test, viewer_test_create, viewer_test_destroy)

/* Writes room.ini, shows it in draft quality and waits until the viewer is idle. */
viewer *view_text(viewer_test *test, const char *text);

/* Runs the viewer's event loop once. */
void step_viewer(viewer *self);

#define WAIT_UNTIL(self, condition)                                                                \
    do                                                                                             \
        step_viewer(self);                                                                         \
    while (!(condition))

void wait_until_idle(viewer *self);

void send_key(viewer *self, Uint32 type, SDL_Keycode key, SDL_Keymod modifiers);
void press(viewer *self, SDL_Keycode key);
void press_with_control(viewer *self, SDL_Keycode key);

/* Positions are in dots, and are converted to the window's points for the events. */
void hover(viewer_test *test, point at);
void click(viewer_test *test, point at);
void drag_with(viewer_test *test, Uint8 button, point from, point to);

point screen_point(const viewer *self, vec3 position);
control find_control(const viewer *self, control_kind kind, size_t index);

/* The colour that the window shows, as 0xRRGGBB. */
uint32_t color_at(viewer *self, point at);

vec3 value_of(const viewer *self, const char *section, const char *key);

#define assert_vector(value, expected_x, expected_y, expected_z, tolerance)                        \
    assert_near(vec_length(vec_sub(value, (vec3){expected_x, expected_y, expected_z})), 0,         \
                tolerance)

#endif
