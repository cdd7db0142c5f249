/* 2D drawing with SDL: shapes and text. Lengths are in dots, the pixels of the overlay's font. A
 * dot is a whole number of screen pixels wide. */
#ifndef APP_VIEWER_CANVAS_H
#define APP_VIEWER_CANVAS_H

#include <SDL.h>

#include "app/console.h"
#include "app/viewer/geometry.h"

/* sRGB, as 0xAARRGGBB. */
typedef uint32_t argb;

#define COLOR_TEXT 0xFFF2F2F2U
#define COLOR_FAINT 0xFFA9AFB8U
#define COLOR_ACCENT 0xFFFFC247U
#define COLOR_DARK 0xFF101216U
#define COLOR_BACKGROUND 0xD0101216U /* behind text, to keep it legible */
#define COLOR_CONTROL 0xFF3A3F48U
#define COLOR_ERROR 0xF08C1D18U

argb argb_from_linear(vec3 linear_color);
argb argb_fade(argb color, double opacity);

typedef struct canvas {
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_Texture *texture; /* holds the last frame */
    int width, height;    /* in pixels; a high-DPI screen has several to a point */
    int dot_pixels;
    rect area;
} canvas;

/* Reads the window's size, and returns whether it has changed. */
bool canvas_update_size(canvas *screen);

/* Converts a mouse event's position from window points to dots. */
point canvas_from_window(const canvas *screen, int x, int y);

lambert_status canvas_set_frame(canvas *screen, const lambert_frame *frame, lambert_error *error);
void canvas_release(canvas *screen);

/* Clears the window, and stretches the last frame over it. */
void canvas_begin(const canvas *screen);

void canvas_fill(const canvas *screen, rect area, argb color);
void canvas_line(const canvas *screen, point from, point to, int pixels_wide, argb color);

/* Fills a convex quad, whose corners are in order. */
void canvas_quad(const canvas *screen, const point corners[4], argb color);

/* Fills an antialiased ring. An inner radius of 0 makes a disc. */
void canvas_ring(const canvas *screen, point centre, double inner, double outer, argb color);

enum { LINE_DOTS = 11, PADDING_DOTS = 4, MARGIN_DOTS = 6 };

/* A string that is returned by value. Longer text is truncated. */
typedef struct short_string {
    char text[256];
} short_string;

short_string string_format(const char *format, ...) PRINTF_LIKE(1, 2);

/* Formats a count to three digits, with an SI prefix: "25.4 k", "1.2 M" or "3 G". */
short_string string_from_count(double count);

/* Formats an amount to three digits, or as a whole number from 100 on. */
short_string string_from_amount(double amount);

double text_width(const char *text);

/* Draws one line, cut short with "..." if it is wider than `max_width`. */
void text_draw(const canvas *screen, point corner, double max_width, const char *text, argb color);

/* Draws wrapped text on a background, at the bottom of `area`. Returns the background's height. */
double text_draw_box(const canvas *screen, rect area, const char *text, argb background);

#endif
