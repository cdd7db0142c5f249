/* The pieces of a drawing within a page. */
#ifndef REPORT_SVG_H
#define REPORT_SVG_H

#include "report/html.h"

/* In the units of a drawing, which are about the pixels of a screen. */
typedef struct svg_box {
    double left, top, width, height;
} svg_box;

void svg_begin(FILE *out, double width, double height);
void svg_image(FILE *out, svg_box box, const char *class, const char *format, byte_span file);

/* Metres along the bottom and the left of a box that shows a rectangle of the scene. */
void svg_rulers(FILE *out, svg_box box, vec3 bottom_left, vec3 across, vec3 upward);

/* The least of 1, 2 and 5 times a power of ten that is at least `value`. */
double round_step(double value);

#endif
