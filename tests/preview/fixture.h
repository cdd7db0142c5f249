/* Drives a preview of the engine fixture's scene. */
#ifndef TESTS_PREVIEW_FIXTURE_H
#define TESTS_PREVIEW_FIXTURE_H

#include "tests/engine/fixture.h"
#include "tests/preview/reader.h"

#define DRAFT "[solver]\nquality = draft\npatch_size = 0.35\n"
#define ROOM                                                                                       \
    "[material w]\nreflectance = 0.5\n"                                                            \
    "[room]\nmin = 0 0 0\nmax = 4 3 2.5\nwalls = w\nfloor = w\nceiling = w\n"
#define CAMERA "[camera]\nposition = 3.8 2.8 1.6\ntarget = 1 1 0\nwidth = 64\nheight = 48\n"

typedef struct session {
    fixture *engine;
    lambert_preview *preview;
    lambert_preview_options options;
    lambert_frame *frame; /* the latest */
    int cancel_in;        /* the listener cancels when it has been asked so often; never if 0 */
} session;

int session_create(void **state);
int session_destroy(void **state);

#define SESSION_TEST(test) cmocka_unit_test_setup_teardown(test, session_create, session_destroy)

#define EDIT(s, ...) edit(s, SETTINGS(__VA_ARGS__))
void edit(session *s, const char *const *edits);

lambert_status try_step(session *s, bool *idle, lambert_error *error);
void step(session *s);

/* These step until the preview is idle: while more changes are coming, and when none are. */
void settle(session *s);
void rest(session *s);

/* What is seen in the middle of the latest frame. */
lambert_spot middle_spot(const session *s);

uint64_t rays_of(const session *s, const char *stage_name);

#endif
