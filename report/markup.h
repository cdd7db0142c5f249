/* Helpers that write HTML and inline SVG. A failed write only sets the stream's error flag. */
#ifndef REPORT_MARKUP_H
#define REPORT_MARKUP_H

#include <stdio.h>

#include "base/numbers.h"
#include "base/vec.h"
#include "image/formats.h"

/* Escapes and writes a user's text, which is UTF-8 or else Latin-1. */
void html_text(FILE *out, const char *text);

/* As html_text, but isolated so that right-to-left text cannot affect what follows. */
void html_name(FILE *out, const char *text);

/* Formats a value to three digits, or as a whole number from 100 on. */
number_text figure(double value);

/* Writes a table cell with a figure, or with a dash if the value is not known. */
void html_figure_cell(FILE *out, double value, bool is_known);

/* Writes a term and its description, within a <dl>. */
void html_fact(FILE *out, const char *term, const char *format, ...) PRINTF_LIKE(3, 4);

/* Ends a table, with a note if only the first `limit` rows were written. */
void html_end_table(FILE *out, size_t rows, size_t limit);

/* Ends a section, with a note if only the first `limit` of its drawings were made. */
void html_end_drawings(FILE *out, size_t count, size_t limit);

/* Writes an image as a data URL. `format` is "png" or "jpeg". */
void html_data_url(FILE *out, const char *format, byte_span file);

/* A rectangle in SVG user units, which are about the pixels of a screen. */
typedef struct svg_box {
    double left, top, width, height;
} svg_box;

void svg_begin(FILE *out, double width, double height);
void svg_image(FILE *out, svg_box box, const char *class, const char *format, byte_span file);

/* Draws axes in metres along the bottom and left of a box that shows a rectangle of the scene. */
void svg_rulers(FILE *out, svg_box box, vec3 bottom_left, vec3 across, vec3 upward);

/* The least of 1, 2 and 5 times a power of ten that is at least `value`. */
double round_step(double value);

#endif
