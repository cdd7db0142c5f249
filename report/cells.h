/* Values in false colour, as images within SVG, and their legends. */
#ifndef REPORT_CELLS_H
#define REPORT_CELLS_H

#include "report/markup.h"

/* The value of a cell that has no reading, which is drawn grey. */
#define BURIED (-1.0)

#define LEGEND_HEIGHT 8.0
#define DIGIT_WIDTH 5.4

/* As the sRGB codes 0xRRGGBB. */
unsigned cell_color(color_scale scale, double value);

static inline void store_color(unsigned color, unsigned char srgb[3]) {
    for (int channel = 0; channel < 3; channel++)
        srgb[channel] = (unsigned char)(color >> (16 - 8 * channel));
}

typedef struct cell_values {
    const double *values; /* in rows from the top */
    size_t columns, rows;
    color_scale scale;
} cell_values;

/* Draws the cells as an image, since shapes would show seams in print. It has at least `min_pixels`
 * a side, or a viewer of PDF would blur it. */
lambert_status draw_cells(FILE *out, svg_box box, cell_values cells, size_t min_pixels,
                          arena *scratch, lambert_error *error);

/* Draws a bar with its labels below, and the unit to its right. */
lambert_status draw_legend(FILE *out, svg_box bar, color_scale scale, const char *unit,
                           arena *scratch, lambert_error *error);

#endif
