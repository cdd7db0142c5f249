/* The pieces of a page of HTML. A failed write shows in the stream, and is not returned. */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include <stdio.h>

#include "base/numbers.h"
#include "base/vec.h"
#include "image/formats.h"

/* Writes a user's text, which is UTF-8 or else Latin-1, so that it stays text. */
void html_text(FILE *out, const char *text);

/* The same within the page's body, where it must not turn the direction of what follows. */
void html_name(FILE *out, const char *text);

/* To three digits, or in whole numbers from 100 on. */
number_text figure(double value);

/* A table's cell with a figure; with a dash unless it is known. */
void html_figure_cell(FILE *out, double value, bool is_known);

/* A term and its description, in a <dl>. */
void html_fact(FILE *out, const char *term, const char *format, ...) PRINTF_LIKE(3, 4);

/* Ends a table of which only the first `most` rows were written. */
void html_end_table(FILE *out, size_t rows, size_t most);

/* 0xRRGGBB, of a linear colour. */
unsigned html_color(vec3 color);

/* An address that holds a picture. `format` is "png" or "jpeg". */
void html_data(FILE *out, const char *format, byte_span file);

#endif
