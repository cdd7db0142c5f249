/* Camera navigation: orbit, pan, zoom, fly and --tour. Steps scale with the depth in view. */
#ifndef APP_VIEWER_NAVIGATION_H
#define APP_VIEWER_NAVIGATION_H

#include "app/viewer/viewer.h"

/* The point in the scene that an orbit turns about, or a pan holds. */
vec3 pivot_at(const viewer *self, point at, const surroundings *around);

/* Move the viewpoint by the current drag. */
void orbit(viewer *self);
void pan(viewer *self);

/* Zooms towards the cursor, by notches of the wheel. */
void zoom(viewer *self, double notches);

typedef enum flight_direction {
    FORWARD,
    BACKWARD,
    LEFTWARD,
    RIGHTWARD,
    DOWNWARD,
    UPWARD
} flight_direction;

/* Flies in the directions of `self->flight_keys`. */
void fly(viewer *self, double seconds);

void frame_scene(viewer *self);

/* Whether the view is dark and the first light hidden, as outside a closed room. */
bool is_outside_closed_room(const viewer *self);

/* Moves next to the selected light, or the first, facing the scene's middle. This is a way into a
 * closed room. */
void go_to_light(viewer *self);

/* Advances --tour: the camera sways, and the first light or the sun moves to and fro. The tour
 * starts once bounces show, and closes the window when its time is up. */
void tour_advance(viewer *self);

#endif
