/* The overlay on the picture: status, the table of sensor grids, the legend, messages and help. */
#ifndef APP_VIEWER_OVERLAY_H
#define APP_VIEWER_OVERLAY_H

#include "app/viewer/canvas.h"
#include "app/viewer/viewer.h"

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

void overlay_draw(const viewer *self);

#endif
