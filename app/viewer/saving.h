/* Saving screenshots and scene files, in the current folder and under unused names. */
#ifndef APP_VIEWER_SAVING_H
#define APP_VIEWER_SAVING_H

#include "app/viewer/viewer.h"

/* Saves what has been drawn. Call it before SDL_RenderPresent. */
void save_screenshot(viewer *self);

void save_scene(viewer *self);

/* Closes the viewer. With unsaved edits it warns instead, and closes if asked again while the
 * warning shows. */
void ask_to_quit(viewer *self);

#endif
