/* A viewer without a display, and a user's hands for it. */
#ifndef TESTS_VIEWER_FIXTURE_H
#define TESTS_VIEWER_FIXTURE_H

#include "app/viewer/drawing/controls.h"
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

typedef struct session {
    viewer viewer;
    console terminal;
    canvas screen;
    SDL_Surface *dense_screen;
    int density; /* pixels to a point */
} session;

/* A test's set-up and tear-down. Its state is the session. */
int session_create(void **state);
int session_destroy(void **state);
#define VIEWER_TEST(test) cmocka_unit_test_setup_teardown(test, session_create, session_destroy)

/* Writes room.ini, shows it in draft quality and waits for the picture to come to rest. */
viewer *view_text(session *test, const char *text);

/* One turn of the viewer's loop. */
void turn(viewer *self);

#define WAIT_UNTIL(self, condition)                                                                \
    do                                                                                             \
        turn(self);                                                                                \
    while (!(condition))

void wait_for_rest(viewer *self);

void send_key(viewer *self, Uint32 type, SDL_Keycode key, SDL_Keymod modifiers);
void press(viewer *self, SDL_Keycode key);
void press_with_control(viewer *self, SDL_Keycode key);

/* Points are the overlay's; the events carry the window's own. */
void hover(session *test, point at);
void click(session *test, point at);
void drag_with(session *test, Uint8 button, point from, point to);

point place_of(const viewer *self, vec3 position);
control find_control(const viewer *self, control_kind kind, size_t index);

/* The colour that the window shows, as 0xRRGGBB. */
uint32_t color_at(viewer *self, point at);

vec3 value_of(const viewer *self, const char *section, const char *key);

#define assert_vector(value, expected_x, expected_y, expected_z, tolerance)                        \
    assert_near(vec_length(vec_sub(value, (vec3){expected_x, expected_y, expected_z})), 0,         \
                tolerance)

#endif
