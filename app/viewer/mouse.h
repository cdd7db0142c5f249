/* Mouse input: clicks, drags and the wheel. */
#ifndef APP_VIEWER_MOUSE_H
#define APP_VIEWER_MOUSE_H

#include "app/viewer/viewer.h"

/* Handles a mouse event, and ignores any other. */
void mouse_handle(viewer *self, const SDL_Event *event);

/* Applies the current drag up to the cursor, once for any number of motion events. */
void mouse_update(viewer *self);

#endif
