#include "report/cells.h"

#include <string.h>

#include "base/srgb.h"
#include "image/false_color.h"

enum { LEGEND_PIXELS = 256 };

#define BURIED_COLOR 0xD9DCE0U

unsigned cell_color(color_scale scale, double value) {
    return value == BURIED ? BURIED_COLOR : srgb_hex(false_color(scale_fraction(scale, value)));
}

lambert_status draw_cells(FILE *out, svg_box box, cell_values cells, size_t min_pixels,
                          arena *scratch, lambert_error *error) {
    size_t wide = divide_up(min_pixels, cells.columns), high = divide_up(min_pixels, cells.rows);
    size_t width = wide * cells.columns, height = high * cells.rows;
    unsigned char *srgb;
    TRY(ALLOCATE(scratch, srgb, 3 * width * height, error));
    for (size_t cell = 0; cell < cells.columns * cells.rows; cell++) {
        unsigned color = cell_color(cells.scale, cells.values[cell]);
        size_t corner = cell / cells.columns * high * width + cell % cells.columns * wide;
        for (size_t i = 0; i < wide * high; i++)
            store_color(color, srgb + 3 * (corner + i / wide * width + i % wide));
    }
    byte_span file;
    TRY(encode_png_srgb8(srgb, width, height, false, scratch, &file, error));
    svg_image(out, box, "cells", "png", file);
    return LAMBERT_OK;
}

/* A tick is left out if its label would touch the one before. */
static void draw_ticks(FILE *out, svg_box bar, color_scale scale) {
    scale_ticks ticks = scale_ticks_of(scale);
    double free_from = -HUGE_VAL;
    for (const double *value = ticks.values; value < ticks.values + ticks.count; value++) {
        number_text label;
        snprintf(label.text, sizeof label.text, *value > 9999 ? "%gk" : "%g",
                 *value > 9999 ? *value / 1000 : *value);
        double x = bar.left + bar.width * scale_fraction(scale, *value);
        double half = DIGIT_WIDTH * (double)strlen(label.text) / 2;
        if (x - half < free_from)
            continue;
        fprintf(out, "<path d=\"M%.1f %.1fv11\"/><text x=\"%.1f\" y=\"%.1f\">%s</text>\n", x,
                bar.top, x, bar.top + 18, label.text);
        free_from = x + half + DIGIT_WIDTH;
    }
}

lambert_status draw_legend(FILE *out, svg_box bar, color_scale scale, const char *unit,
                           arena *scratch, lambert_error *error) {
    double fractions[LEGEND_PIXELS];
    for (size_t i = 0; i < LEGEND_PIXELS; i++)
        fractions[i] = ((double)i + 0.5) / LEGEND_PIXELS;
    TRY(draw_cells(out, bar, (cell_values){fractions, LEGEND_PIXELS, 1, {.most = 1, .step = 1}}, 1,
                   scratch, error));
    fputs("<g class=ruler>", out);
    draw_ticks(out, bar, scale);
    fprintf(out, "<text class=start x=\"%.1f\" y=\"%.1f\">%s</text></g>\n",
            bar.left + bar.width + 12, bar.top + 4, unit);
    return LAMBERT_OK;
}
