/* The state of the viewer, and its loop.
 *
 * The window's thread changes this state and nothing else. Lights and materials are in the scene,
 * where undo reaches them; viewpoint, exposure and pause are kept beside it. When anything has
 * changed, all are put together in a scene for the worker, which sends frames back.
 *
 * input/ turns events into calls of editing/ and moving/; drawing/ shows the result; threads/ has
 * the worker, and the watcher of the files. */
#ifndef APP_VIEWER_VIEWER_H
#define APP_VIEWER_VIEWER_H

#include "app/viewer/drawing/text.h"
#include "app/viewer/drawing/tiles.h"
#include "app/viewer/editing/edits.h"
#include "app/viewer/editing/history.h"
#include "app/viewer/moving/pace.h"
#include "app/viewer/moving/survey.h"
#include "app/viewer/moving/viewpoint.h"
#include "app/viewer/threads/watcher.h"
#include "app/viewer/threads/worker.h"
#include "app/viewer/window.h"

#define FOREVER HUGE_VAL

enum { LEAST_WIDTH = 400, LEAST_HEIGHT = 240 }; /* of the window, in points */

typedef enum selection_kind { NOTHING, LIGHT, SUN, MATERIAL } selection_kind;

typedef struct selection {
    selection_kind kind;
    char *section; /* such as "light desk" */
    size_t light;  /* the index of the one that was chosen, of an array */
    vec3 spot;     /* where a material was clicked */
} selection;

typedef enum drag_kind {
    DRAG_NONE,
    DRAG_ORBIT,
    DRAG_PAN,
    DRAG_LIGHT,
    DRAG_AIM,
    DRAG_TURN,
    DRAG_SUN,
    DRAG_CONTROL,
} drag_kind;

/* A drag is worked out from its start, so that taking the mouse back takes everything back. */
typedef struct drag {
    drag_kind kind;
    Uint8 button;
    bool has_moved, is_lifting;
    point start, applied; /* the cursor, then and when it was last followed */
    viewpoint from;
    vec3 anchor; /* the pivot, or the point or light that was grabbed */
    double turn; /* that the held luminaire had */
    survey around;
    size_t control;
} drag;

typedef struct tour {
    bool has_entered, has_started;
    double started_at;
    viewpoint from;
    vec3 camera_swing;
    vec3 source, source_swing; /* a position, or the sun's direction */
} tour;

typedef struct viewer {
    viewer_options options;
    canvas screen;
    worker worker;
    watcher watcher;

    /* What is asked for. */
    history history;
    vec3 up;
    size_t camera;
    char *camera_section;
    viewpoint viewpoint;
    lambert_show show;
    double extra_stops; /* of exposure */
    bool holds_exposure, is_paused, is_tracing, hides_grids;
    int bounces; /* while paused */
    lambert_spot traced;
    bool needs_request;
    request sent; /* without its scene */
    uint64_t question;

    /* What has come back. */
    picture picture;
    worker_news engine;
    watcher_news files;

    /* What the user is doing. */
    point cursor;
    bool has_cursor, needs_question;
    drag drag;
    unsigned flight; /* a bit for each heading whose key is down */
    selection selection;
    tour tour;
    pace pace;
    bool is_closing;
    bool expects_quit; /* SDL follows a click on the close button with the event of a signal */

    /* What is drawn over the picture. */
    bool hides_overlay, shows_help, wants_screenshot, needs_drawing, has_new_frame;
    tiling tiles;
    size_t first_grid; /* in the table */
    lambert_error notice;
    double notice_ends_at, drawn_at;
} viewer;

/* `self` starts as zero, and is to be stopped on failure too. The window stays the caller's. */
lambert_status viewer_start(viewer *self, const canvas *screen, const lambert_scene *scene,
                            const viewer_options *options, lambert_error *error);

/* Sleeps until there is something to do, or for `most_seconds`, and does it. */
lambert_status viewer_turn(viewer *self, double most_seconds, lambert_error *error);

/* As thread_stop. */
bool viewer_stop(viewer *self, Uint32 patience_ms);

#endif
