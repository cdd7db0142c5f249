/* Choosing, adding and deleting what is to be edited. */
#ifndef APP_VIEWER_EDITING_SELECTION_H
#define APP_VIEWER_EDITING_SELECTION_H

#include "app/viewer/state.h"

bool has_sun(const viewer *self);

/* Whether a light belongs to the selected section. */
bool is_selected(const viewer *self, const lambert_light *light);

void select_light(viewer *self, size_t index);
void select_sun(viewer *self);
void select_surface(viewer *self, const lambert_spot *spot);
void selection_clear(viewer *self);

/* Goes through the lights, an array counting once, and then the sun. */
void select_next_source(viewer *self);

/* Drops the selection if the scene no longer has it. */
void selection_check(viewer *self);

/* These select what they add. A sun that is there already is just selected. */
void add_lamp(viewer *self);
void add_sun(viewer *self);

void delete_selection(viewer *self);

/* Moves the selected light, and the rest of its array with it. A target stays where it is. */
void place_light(viewer *self, vec3 position);

void place_sun(viewer *self, vec3 direction);

#endif
