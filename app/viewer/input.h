/* Input from the keyboard and the mouse. */
#ifndef APP_VIEWER_INPUT_H
#define APP_VIEWER_INPUT_H

#include "app/viewer/viewer.h"

typedef struct trigger {
    SDL_Keycode key; /* a scancode's keycode matches the physical key, in any layout */
    int argument;
} trigger;

/* A binding has one of the three functions, or none if it only documents the mouse. */
typedef struct binding {
    const char *keys, *help;
    void (*press)(viewer *self);
    void (*choose)(viewer *self, int argument);
    void (*hold)(viewer *self, int argument, bool is_down);
    trigger triggers[6];
    bool needs_control, repeats;
} binding;

extern const binding bindings[];
extern const size_t binding_count;

void keys_handle(viewer *self, const SDL_KeyboardEvent *event);

/* Acts as if a key was pressed, for an overlay button. */
void keys_press(viewer *self, SDL_Keycode key);

/* Handles a mouse event, and ignores any other. */
void mouse_handle(viewer *self, const SDL_Event *event);

/* Applies the current drag up to the cursor, once for any number of motion events. */
void mouse_update(viewer *self);

#endif
