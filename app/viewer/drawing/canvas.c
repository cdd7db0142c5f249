#include "app/viewer/drawing/canvas.h"

#include "base/srgb.h"

/* The overlay is laid out for this many dots, and gets by with two thirds. */
enum { ROOMY_WIDTH = 600, ROOMY_HEIGHT = 340 };

static ink srgb_byte(double linear) {
    return srgb_code(clamp(linear, 0, 1));
}

ink ink_of(vec3 linear_color) {
    return 0xFF000000U | srgb_byte(linear_color.x) << 16 | srgb_byte(linear_color.y) << 8 |
           srgb_byte(linear_color.z);
}

ink ink_faded(ink color, double opacity) {
    return (ink)lround((color >> 24) * clamp(opacity, 0, 1)) << 24 | (color & 0xFFFFFFU);
}

static void dip(const canvas *screen, ink color) {
    SDL_SetRenderDrawColor(screen->renderer, (Uint8)(color >> 16), (Uint8)(color >> 8),
                           (Uint8)color, (Uint8)(color >> 24));
}

static double pixels_per_point(const canvas *screen) {
    int points;
    SDL_GetWindowSize(screen->window, &points, NULL);
    return (double)screen->width / SDL_max(points, 1);
}

bool canvas_measure(canvas *screen) {
    int width = 0, height = 0;
    SDL_GetRendererOutputSize(screen->renderer, &width, &height);
    if (width < 1 || height < 1)
        return false;
    bool changed = width != screen->width || height != screen->height;
    screen->width = width;
    screen->height = height;

    /* A dot is one point, or two where there is room, or more on a very large screen. */
    double density = pixels_per_point(screen);
    int room = SDL_min(width / ROOMY_WIDTH, height / ROOMY_HEIGHT);
    screen->dot_pixels = (int)clamp(room, fmax(floor(density), 1), fmax(2 * density, room / 1.5));
    screen->area =
        (box){0, 0, (double)width / screen->dot_pixels, (double)height / screen->dot_pixels};
    return changed;
}

point canvas_locate(const canvas *screen, int x, int y) {
    double dots = pixels_per_point(screen) / screen->dot_pixels;
    return (point){(x + 0.5) * dots, (y + 0.5) * dots};
}

void canvas_release(canvas *screen) {
    if (screen->texture)
        SDL_DestroyTexture(screen->texture);
    screen->texture = NULL;
}

lambert_status canvas_set_frame(canvas *screen, const lambert_frame *frame, lambert_error *error) {
    int width = 0, height = 0;
    if (screen->texture)
        SDL_QueryTexture(screen->texture, NULL, NULL, &width, &height);
    if (width != (int)frame->width || height != (int)frame->height) {
        canvas_release(screen);
        screen->texture =
            SDL_CreateTexture(screen->renderer, SDL_PIXELFORMAT_RGB888, SDL_TEXTUREACCESS_STREAMING,
                              (int)frame->width, (int)frame->height);
    }
    if (!screen->texture || SDL_SetTextureScaleMode(screen->texture, SDL_ScaleModeLinear) ||
        SDL_UpdateTexture(screen->texture, NULL, frame->pixels,
                          (int)(frame->width * sizeof *frame->pixels)))
        return FAIL(error, LAMBERT_DEVICE_FAILED, "cannot show the picture: %s", SDL_GetError());
    return LAMBERT_OK;
}

void canvas_begin(const canvas *screen) {
    SDL_SetRenderDrawBlendMode(screen->renderer, SDL_BLENDMODE_BLEND);
    dip(screen, INK_DARK);
    SDL_RenderClear(screen->renderer);
    if (screen->texture)
        SDL_RenderCopy(screen->renderer, screen->texture, NULL, NULL);
}

static int pixel_of(const canvas *screen, double dots) {
    return (int)lround(dots * screen->dot_pixels);
}

void canvas_fill(const canvas *screen, box area, ink color) {
    int left = pixel_of(screen, area.x), top = pixel_of(screen, area.y);
    SDL_Rect pixels = {left, top, pixel_of(screen, area.x + area.width) - left,
                       pixel_of(screen, area.y + area.height) - top};
    dip(screen, color);
    if (!SDL_RectEmpty(&pixels))
        SDL_RenderFillRect(screen->renderer, &pixels);
}

void canvas_quad(const canvas *screen, const point corners[4], ink color) {
    static const int triangles[] = {0, 1, 2, 0, 2, 3};
    SDL_Color paint = {(Uint8)(color >> 16), (Uint8)(color >> 8), (Uint8)color,
                       (Uint8)(color >> 24)};
    SDL_Vertex vertices[4];
    for (int i = 0; i < 4; i++)
        vertices[i] = (SDL_Vertex){.position = {(float)(corners[i].x * screen->dot_pixels),
                                                (float)(corners[i].y * screen->dot_pixels)},
                                   .color = paint};
    SDL_RenderGeometry(screen->renderer, NULL, vertices, 4, triangles, SDL_arraysize(triangles));
}

/* Narrows the shares of a line, from `*first` to `*last`, to those between 0 and `size`. */
static void clip(double start, double end, double size, double *first, double *last) {
    double enters = -start / (end - start), leaves = (size - start) / (end - start);
    *first = fmax(*first, fmin(enters, leaves));
    *last = fmin(*last, fmax(enters, leaves));
}

void canvas_line(const canvas *screen, point from, point to, int pixels_wide, ink color) {
    double first = 0, last = 1, across = to.x - from.x, down = to.y - from.y;
    clip(from.x, to.x, screen->area.width, &first, &last);
    clip(from.y, to.y, screen->area.height, &first, &last);
    bool is_steep = fabs(down) > fabs(across);
    dip(screen, color);
    for (int i = 0; i < pixels_wide && first < last; i++) {
        int shift = i - pixels_wide / 2, x = is_steep ? shift : 0, y = is_steep ? 0 : shift;
        SDL_RenderDrawLine(screen->renderer, pixel_of(screen, from.x + first * across) + x,
                           pixel_of(screen, from.y + first * down) + y,
                           pixel_of(screen, from.x + last * across) + x,
                           pixel_of(screen, from.y + last * down) + y);
    }
}

/* Row by row, in runs of pixels that the ring covers equally. That gives it smooth edges with any
 * renderer. */
void canvas_ring(const canvas *screen, point centre, double inner, double outer, ink color) {
    int left = pixel_of(screen, centre.x), top = pixel_of(screen, centre.y);
    int reach = pixel_of(screen, outer) + 1;
    inner = inner > 0 ? inner * screen->dot_pixels : -1;
    outer *= screen->dot_pixels;
    for (int y = -reach; y <= reach; y++) {
        ink run_color = ink_faded(color, 0);
        for (int x = -reach, run_start = x; x <= reach; x++) {
            double radius = sqrt(x * x + y * y);
            ink here = ink_faded(color, 0.5 + fmin(outer - radius, radius - inner));
            if (here == run_color)
                continue;
            if (run_color >> 24) {
                dip(screen, run_color);
                SDL_RenderFillRect(screen->renderer,
                                   &(SDL_Rect){left + run_start, top + y, x - run_start, 1});
            }
            run_start = x;
            run_color = here;
        }
    }
}
