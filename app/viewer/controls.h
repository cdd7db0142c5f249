/* The overlay's buttons, and the panel of sliders and tints for the selection, as an immediate-mode
 * GUI. */
#ifndef APP_VIEWER_CONTROLS_H
#define APP_VIEWER_CONTROLS_H

#include "app/viewer/geometry.h"
#include "app/viewer/sliders.h"

enum { BUTTON_DOTS = 13, PANEL_DOTS = 140, MAX_CONTROLS = 16 };

typedef enum control_kind { PANEL, BUTTON, SLIDER, TINT_PICKER, AIM_LABEL } control_kind;

typedef struct control {
    control_kind kind;
    rect area;
    const char *label;
    SDL_Keycode key; /* the key that a button presses */
    bool is_active;
    const slider *slider;
} control;

typedef struct control_list {
    control items[MAX_CONTROLS];
    size_t count;
} control_list;

/* Lists the controls in the order of drawing. */
control_list controls_lay_out(const viewer *self);

bool controls_contain(const viewer *self, point at);

/* Presses the control under the cursor, and sets its `index`. True if the control can be
 * dragged. */
bool controls_press(viewer *self, size_t *index);
void controls_drag(viewer *self, size_t index);

void controls_draw(const viewer *self);

/* The tint picker has hue along x and saturation along y, both from 0 to 1. A tint is a colour
 * whose largest channel is 1. */
vec3 tint_at(point at);
point tint_position(vec3 tint);

#endif
