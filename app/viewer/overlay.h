/* All that is drawn over the picture. */
#ifndef APP_VIEWER_OVERLAY_H
#define APP_VIEWER_OVERLAY_H

#include "app/viewer/selection.h"

/* The rectangle of the table of sensor grids; empty if there is no table. */
rect table_area(const viewer *self);

/* Scrolls the table; positive `rows` go down the list. */
void table_scroll(viewer *self, int rows);

enum { TABLE_COLUMNS = 6 };

/* Name, mean, minimum, maximum, uniformity and daylight factor. A cell may be empty. */
typedef struct table_row {
    short_string cells[TABLE_COLUMNS];
} table_row;

table_row table_row_of(const lambert_frame *frame, size_t grid);

/* Name, the map's mean, sDA, ASE and EN 17037's level. */
table_row table_row_of_year(const lambert_frame *frame, shown_values values, size_t grid);

/* The table's footer: the largest error of some rows' means, once they are measured. */
short_string table_accuracy(const lambert_frame *frame, size_t first, size_t rows);

void overlay_draw(const viewer *self);

/* ---- Controls: the buttons, and the selection's panel ---- */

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

/* Presses the control under the cursor, and sets its `index`. True for a draggable control. */
bool controls_press(viewer *self, size_t *index);
void controls_drag(viewer *self, size_t index);

void controls_draw(const viewer *self);

/* The tint picker has hue along x and saturation along y, both from 0 to 1. A tint is a colour
 * whose largest channel is 1. */
vec3 tint_at(point at);
point tint_position(vec3 tint);

/* ---- Gizmos: the lights' markers and handles, and the sun widget ---- */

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

/* The sun widget is a polar map of the sky: the zenith in the middle, straight ahead on top. */
rect sun_widget_area(const viewer *self);

/* Whether a point is on the sun widget, which only a scene with a sun has. */
bool sun_widget_contains(const viewer *self, point at);

/* The sky's direction at a point of the widget; just above the horizon for a point outside. */
vec3 sun_widget_direction(const viewer *self, point at);

void sun_widget_draw(const viewer *self);

#endif
