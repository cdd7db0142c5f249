/* Gizmos: markers for the lights, handles that aim and turn the selected one, and a sun widget. */
#ifndef APP_VIEWER_GIZMOS_H
#define APP_VIEWER_GIZMOS_H

#include "app/viewer/viewer.h"

/* Finds the light whose marker is nearest to a point, if any is near. */
bool marker_at(const viewer *self, point at, size_t *light);

void markers_draw(const viewer *self);

/* Draws a line for each link of the traced patch. */
void links_draw(const viewer *self);

/* Finds the handle for DRAG_AIM, at the end of the light's axis, or for DRAG_TURN, at a luminaire's
 * C0 on its ring. False if there is none, or it would cover the light's marker. */
bool handle_position(const viewer *self, drag_kind kind, point *at);

/* The drag that a press at a point would start: DRAG_AIM, DRAG_TURN or DRAG_NONE. The ring can be
 * grabbed anywhere. */
drag_kind handle_at(const viewer *self, point at);

/* The luminaire's turn after the current drag along the ring, in radians, snapped to 5 degrees. */
double ring_turn(const viewer *self);

void handles_draw(const viewer *self);

/* The sun widget is a polar map of the sky, with the zenith in the middle and straight ahead on
 * top. */
rect sun_widget_area(const viewer *self);

/* Whether a point is on the sun widget, which only a scene with a sun has. */
bool sun_widget_contains(const viewer *self, point at);

/* The direction of the sky at a point of the widget. Points outside it give one just above the
 * horizon. */
vec3 sun_widget_direction(const viewer *self, point at);

void sun_widget_draw(const viewer *self);

#endif
