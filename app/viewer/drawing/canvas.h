/* Drawing in the window. Lengths are in dots, each a whole number of pixels wide. */
#ifndef APP_VIEWER_DRAWING_CANVAS_H
#define APP_VIEWER_DRAWING_CANVAS_H

#include <SDL.h>

#include "app/console.h"
#include "app/viewer/space.h"

/* sRGB, as 0xAARRGGBB. */
typedef uint32_t ink;

#define INK_TEXT 0xFFF2F2F2U
#define INK_FAINT 0xFFA9AFB8U
#define INK_ACCENT 0xFFFFC247U
#define INK_DARK 0xFF101216U
#define INK_PLATE 0xD0101216U /* behind all text, so that it can be read on any picture */
#define INK_CONTROL 0xFF3A3F48U
#define INK_ALARM 0xF08C1D18U

ink ink_of(vec3 linear_color);
ink ink_faded(ink color, double opacity);

typedef struct canvas {
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_Texture *texture; /* of the last frame */
    int width, height;    /* in pixels, of which a high-density screen has several to a point */
    int dot_pixels;
    box area;
} canvas;

/* Reads the window's size. True if it has changed. */
bool canvas_measure(canvas *screen);

/* Where a mouse event, which counts in the window's points, took place. */
point canvas_locate(const canvas *screen, int x, int y);

lambert_status canvas_set_frame(canvas *screen, const lambert_frame *frame, lambert_error *error);
void canvas_release(canvas *screen);

/* Starts a drawing: the frame, stretched over the window. */
void canvas_begin(const canvas *screen);

void canvas_fill(const canvas *screen, box area, ink color);
void canvas_line(const canvas *screen, point from, point to, int pixels_wide, ink color);

/* A convex one, with its corners in order. */
void canvas_quad(const canvas *screen, const point corners[4], ink color);

/* An inner radius of 0 makes a disc. */
void canvas_ring(const canvas *screen, point centre, double inner, double outer, ink color);

#endif
