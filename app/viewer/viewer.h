/* The viewer's state and event loop.
 *
 * Only the window's thread changes the state. Lights and materials are in the scene, where undo
 * reaches them; the viewpoint, exposure and pause are kept beside the scene. After any change, all
 * are combined into one scene for the worker, which sends frames back.
 *
 * keyboard.c and mouse.c turn events into calls of navigation.c, selection.c and sliders.c, and
 * overlay.c draws the result over the frame. */
#ifndef APP_VIEWER_VIEWER_H
#define APP_VIEWER_VIEWER_H

#include "app/viewer/edits.h"
#include "app/viewer/sensor_map.h"
#include "app/viewer/watcher.h"
#include "app/viewer/window.h"
#include "app/viewer/worker.h"
#include "app/viewer/year_worker.h"

typedef struct frame_count {
    double frames, seconds;
} frame_count;

double frame_rate(frame_count count);

/* Tracks whether anything is moving, and the frame rate during motion. */
typedef struct frame_timer {
    bool is_moving;
    double now, motion_ends_at; /* seconds */
    frame_count total, recent;  /* `recent` is an exponential moving sum */
} frame_timer;

/* Reads the clock, and returns the seconds since the last reading. */
double timer_advance(frame_timer *self);

/* Motion lasts a little longer than its last change, to bridge the gaps between events. */
void timer_note_motion(frame_timer *self);

void timer_note_frame(frame_timer *self);

#define FOREVER HUGE_VAL

enum { MIN_WINDOW_WIDTH = 400, MIN_WINDOW_HEIGHT = 240 }; /* in points */

typedef enum selection_kind { NOTHING, LIGHT, SUN, MATERIAL } selection_kind;

typedef struct selection {
    selection_kind kind;
    char *section; /* such as "light desk" */
    size_t light;  /* the index of the clicked light, for an array */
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

/* A drag is computed from its start, so that moving the mouse back undoes it. */
typedef struct drag {
    drag_kind kind;
    Uint8 button;
    bool has_moved, is_vertical;
    point start, applied; /* the cursor at the press, and when last applied */
    viewpoint from;
    vec3 anchor; /* the pivot, or the point or light that was grabbed */
    double turn; /* the grabbed luminaire's turn at the press */
    surroundings around;
    size_t control;
} drag;

typedef struct tour {
    bool has_entered, has_started;
    double started_at;
    viewpoint from;
    vec3 camera_swing;
    vec3 source, source_swing; /* a position, or the sun's direction */
} tour;

typedef struct year_view {
    year_worker worker;
    bool is_shown;       /* or will be, once it is found */
    size_t map;          /* see lambert_year_maps */
    bool is_requested;   /* for the current scene */
    lambert_year *found; /* of the current scene, or NULL */
    lambert_year_map maps[LAMBERT_YEAR_MAPS];
    progress progress;
} year_view;

typedef struct viewer {
    viewer_options options;
    canvas screen;
    worker worker;
    watcher watcher;

    /* What the worker is asked to show. */
    history history;
    vec3 up;
    size_t camera;
    char *camera_section;
    viewpoint viewpoint;
    lambert_show show;
    double extra_stops; /* added to the camera's exposure */
    bool holds_exposure, is_paused, is_tracing, hides_grids;
    int bounces; /* while paused */
    lambert_spot traced;
    bool needs_request;
    request sent; /* the last request, without its scene */
    uint64_t query_number;

    /* What the threads have returned. */
    picture picture;
    worker_output results;
    watcher_output files;

    /* What the user is doing. */
    point cursor;
    bool has_cursor, needs_query;
    drag drag;
    unsigned flight_keys; /* a bit for each flight_direction whose key is down */
    selection selection;
    tour tour;
    frame_timer timer;
    bool is_closing;
    bool expects_quit; /* SDL sends SDL_QUIT after a close event, as it does for a signal */

    /* What is drawn over the picture. */
    bool hides_overlay, shows_help, wants_screenshot, needs_drawing, has_new_frame;
    sensor_map sensor_map;
    year_view year;
    size_t first_grid; /* the table's first visible row */
    lambert_error notice;
    double notice_ends_at, drawn_at;
} viewer;

/* `self` must be zeroed, and needs viewer_stop on failure too. The caller keeps the window. */
lambert_status viewer_start(viewer *self, const canvas *screen, const lambert_scene *scene,
                            const viewer_options *options, lambert_error *error);

/* Runs the event loop once: waits for work, for at most `max_seconds`, and does it. */
lambert_status viewer_step(viewer *self, double max_seconds, lambert_error *error);

/* False if a thread has not ended in time; see thread_stop. */
bool viewer_stop(viewer *self, Uint32 timeout_ms);

const lambert_scene *viewer_scene(const viewer *self);

/* Whether the picture is final for the current request. */
bool viewer_is_idle(const viewer *self);

bool viewer_holds_exposure(const viewer *self);
bool viewer_has_weather(const viewer *self);

/* Shows a message for a few seconds. */
void viewer_notify(viewer *self, const char *format, ...) PRINTF_LIKE(2, 3);

/* Shows each line of a text as a warning, and overwrites the lines' ends. */
void viewer_show_warnings(viewer *self, char *lines);
void viewer_warn(viewer *self, const char *warning);

/* Whether frames can carry the scene's readings. If not, shows why. */
bool viewer_can_show_grids(viewer *self);

/* Returns whether `status` is good, and otherwise shows the error. */
bool viewer_succeeded(viewer *self, lambert_status status, const lambert_error *error);

/* Schedules a new request. viewer_move also counts as motion, which asks for quick frames. */
void viewer_change(viewer *self);
void viewer_move(viewer *self);

/* Applies edits of lights or materials as an undo step, and empties the list. */
bool viewer_edit(viewer *self, edits *list);

/* Looks through one of the scene's cameras. */
void viewer_use_camera(viewer *self, size_t index);

/* Finds the camera and the selection again after the history has changed the current scene. */
void viewer_sync_scene(viewer *self);

/* Adds the edits that make the camera see what the window does. */
void viewer_describe_view(const viewer *self, edits *list);

/* ---- A year's metrics ---- */

/* Goes from the lux through the year's maps, and back. While the year is in work, cancels it. */
void year_step_map(viewer *self);
void year_hide(viewer *self);

/* Forgets the year, since the scene has changed. If it is shown, it is found again. */
void year_drop(viewer *self);

/* Collects the year, or asks for it. */
void year_update(viewer *self);

shown_values viewer_shown_values(const viewer *self);

/* ---- Saving, in the current folder and under unused names ---- */

/* Saves what has been drawn. Call it before SDL_RenderPresent. */
void save_screenshot(viewer *self);

void save_scene(viewer *self);

/* Closes the viewer. With unsaved edits it warns instead, and closes if asked again while the
 * warning shows. */
void ask_to_quit(viewer *self);

#endif
