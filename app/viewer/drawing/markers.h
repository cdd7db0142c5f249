/* What is drawn into the scene: lights, the selected spot, and the links of a traced patch. */
#ifndef APP_VIEWER_DRAWING_MARKERS_H
#define APP_VIEWER_DRAWING_MARKERS_H

#include "app/viewer/state.h"

/* Finds the light whose marker is nearest to a point, if any is near. */
bool marker_at(const viewer *self, point at, size_t *light);

/* One marker. A colour of black stands for a light that is off. */
void marker_draw(const canvas *screen, point at, vec3 color, bool is_hidden, bool is_selected);

/* Between two positions in the scene. */
void marker_draw_line(const viewer *self, vec3 from, vec3 to, int pixels_wide, ink color);

void markers_draw(const viewer *self);
void links_draw(const viewer *self);

#endif
