/* Moving the viewpoint. Steps are in proportion to the distance of what is in view. */
#ifndef APP_VIEWER_MOVING_NAVIGATION_H
#define APP_VIEWER_MOVING_NAVIGATION_H

#include "app/viewer/state.h"

/* The point that a drag turns about or takes hold of. */
vec3 pivot_at(const viewer *self, point at, const survey *around);

/* These follow the drag to the cursor. */
void orbit(viewer *self);
void pan(viewer *self);

/* Towards the cursor, by notches of the wheel. */
void zoom(viewer *self, double notches);

typedef enum heading { FORWARD, BACKWARD, LEFTWARD, RIGHTWARD, DOWNWARD, UPWARD } heading;

/* Along the headings in `self->flight`. */
void fly(viewer *self, double seconds);

void frame_scene(viewer *self);

/* As from a closed room that a camera has framed from outside. */
bool is_shut_out(const viewer *self);

/* Stands by the selected light, or the first, and faces the scene's middle: a way into a room. */
void go_to_light(viewer *self);

#endif
