#include "app/viewer/canvas.h"

#include <stdarg.h>

#include <stb_easy_font.h>

#include "base/srgb.h"

/* ---- Shapes ---- */

/* The size in dots that the overlay is laid out for. Two thirds of it is still usable. */
enum { LAYOUT_WIDTH = 600, LAYOUT_HEIGHT = 340 };

argb argb_from_linear(vec3 linear_color) {
    return 0xFF000000U | srgb_hex(linear_color);
}

argb argb_fade(argb color, double opacity) {
    return (argb)lround((color >> 24) * clamp(opacity, 0, 1)) << 24 | (color & 0xFFFFFFU);
}

static void set_color(const canvas *screen, argb color) {
    SDL_SetRenderDrawColor(screen->renderer, (Uint8)(color >> 16), (Uint8)(color >> 8),
                           (Uint8)color, (Uint8)(color >> 24));
}

static double pixels_per_point(const canvas *screen) {
    int points;
    SDL_GetWindowSize(screen->window, &points, NULL);
    return (double)screen->width / SDL_max(points, 1);
}

bool canvas_update_size(canvas *screen) {
    int width = 0, height = 0;
    SDL_GetRendererOutputSize(screen->renderer, &width, &height);
    if (width < 1 || height < 1)
        return false;
    bool changed = width != screen->width || height != screen->height;
    screen->width = width;
    screen->height = height;

    /* A dot is one point, or two where there is room, or more on a very large screen. */
    double density = pixels_per_point(screen);
    int fit = SDL_min(width / LAYOUT_WIDTH, height / LAYOUT_HEIGHT);
    screen->dot_pixels = (int)clamp(fit, fmax(floor(density), 1), fmax(2 * density, fit / 1.5));
    screen->area =
        (rect){0, 0, (double)width / screen->dot_pixels, (double)height / screen->dot_pixels};
    return changed;
}

point canvas_from_window(const canvas *screen, int x, int y) {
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
    set_color(screen, COLOR_DARK);
    SDL_RenderClear(screen->renderer);
    if (screen->texture)
        SDL_RenderCopy(screen->renderer, screen->texture, NULL, NULL);
}

static int pixel_of(const canvas *screen, double dots) {
    return (int)lround(dots * screen->dot_pixels);
}

void canvas_fill(const canvas *screen, rect area, argb color) {
    int left = pixel_of(screen, area.x), top = pixel_of(screen, area.y);
    SDL_Rect pixels = {left, top, pixel_of(screen, area.x + area.width) - left,
                       pixel_of(screen, area.y + area.height) - top};
    set_color(screen, color);
    if (!SDL_RectEmpty(&pixels))
        SDL_RenderFillRect(screen->renderer, &pixels);
}

void canvas_quad(const canvas *screen, const point corners[4], argb color) {
    static const int triangles[] = {0, 1, 2, 0, 2, 3};
    SDL_Color vertex_color = {(Uint8)(color >> 16), (Uint8)(color >> 8), (Uint8)color,
                              (Uint8)(color >> 24)};
    SDL_Vertex vertices[4];
    for (int i = 0; i < 4; i++)
        vertices[i] = (SDL_Vertex){.position = {(float)(corners[i].x * screen->dot_pixels),
                                                (float)(corners[i].y * screen->dot_pixels)},
                                   .color = vertex_color};
    SDL_RenderGeometry(screen->renderer, NULL, vertices, 4, triangles, SDL_arraysize(triangles));
}

/* Liang-Barsky clipping on one axis: narrows a line's parameter range, `*first` to `*last`, to the
 * part between 0 and `size`. */
static void clip(double start, double end, double size, double *first, double *last) {
    double enters = -start / (end - start), leaves = (size - start) / (end - start);
    *first = fmax(*first, fmin(enters, leaves));
    *last = fmin(*last, fmax(enters, leaves));
}

void canvas_line(const canvas *screen, point from, point to, int pixels_wide, argb color) {
    double first = 0, last = 1, across = to.x - from.x, down = to.y - from.y;
    clip(from.x, to.x, screen->area.width, &first, &last);
    clip(from.y, to.y, screen->area.height, &first, &last);
    bool is_steep = fabs(down) > fabs(across);
    set_color(screen, color);
    for (int i = 0; i < pixels_wide && first < last; i++) {
        int shift = i - pixels_wide / 2, x = is_steep ? shift : 0, y = is_steep ? 0 : shift;
        SDL_RenderDrawLine(screen->renderer, pixel_of(screen, from.x + first * across) + x,
                           pixel_of(screen, from.y + first * down) + y,
                           pixel_of(screen, from.x + last * across) + x,
                           pixel_of(screen, from.y + last * down) + y);
    }
}

/* Fills each row in runs of equal coverage, which gives smooth edges with any SDL renderer. */
void canvas_ring(const canvas *screen, point centre, double inner, double outer, argb color) {
    int left = pixel_of(screen, centre.x), top = pixel_of(screen, centre.y);
    int extent = pixel_of(screen, outer) + 1;
    inner = inner > 0 ? inner * screen->dot_pixels : -1;
    outer *= screen->dot_pixels;
    for (int y = -extent; y <= extent; y++) {
        argb run_color = argb_fade(color, 0);
        for (int x = -extent, run_start = x; x <= extent; x++) {
            double radius = sqrt(x * x + y * y);
            argb here = argb_fade(color, 0.5 + fmin(outer - radius, radius - inner));
            if (here == run_color)
                continue;
            if (run_color >> 24) {
                set_color(screen, run_color);
                SDL_RenderFillRect(screen->renderer,
                                   &(SDL_Rect){left + run_start, top + y, x - run_start, 1});
            }
            run_start = x;
            run_color = here;
        }
    }
}

/* ---- Text ---- */

short_string string_format(const char *format, ...) {
    short_string result;
    va_list values;
    va_start(values, format);
    vsnprintf(result.text, sizeof result.text, format, values);
    va_end(values);
    return result;
}

short_string string_from_count(double count) {
    static const char *const prefixes[] = {"", " k", " M", " G", " T"};
    size_t thousands = 0;
    for (; count >= 999.5 && thousands + 1 < SDL_arraysize(prefixes); thousands++)
        count /= 1000;
    return string_format("%.3g%s", count, prefixes[thousands]);
}

short_string string_from_amount(double amount) {
    return amount >= 100 && amount < 1e9 ? string_format("%.0f", amount)
                                         : string_format("%.3g", amount);
}

/* One byte of text as stb_easy_font gets it. The font would read outside its tables for any but
 * ASCII, so other characters show as '?'. */
typedef struct glyph {
    char text[2];
} glyph;

static glyph glyph_of(char byte) {
    unsigned char code = (unsigned char)byte;
    if ((code & 0xC0) == 0x80) /* continues a character in UTF-8 */
        return (glyph){""};
    return code < ' ' ? (glyph){" "} : code > '~' ? (glyph){"?"} : (glyph){{byte}};
}

static double width_of(const char *text, size_t length) {
    double width = 0;
    for (size_t i = 0; i < length; i++) {
        glyph shape = glyph_of(text[i]);
        width += stb_easy_font_width(shape.text);
    }
    return width;
}

double text_width(const char *text) {
    return width_of(text, SDL_strlen(text));
}

static size_t length_that_fits(const char *text, double max_width) {
    size_t length = 0;
    while (text[length] && (max_width -= width_of(text + length, 1)) >= 0)
        length++;
    return length;
}

static void draw_glyphs(const canvas *screen, point corner, const char *text, size_t length,
                        argb color) {
    corner = (point){round(corner.x), round(corner.y) + 1};
    for (size_t i = 0; i < length; i++) {
        struct {
            float x, y, z, color;
        } quads[32][4];
        glyph shape = glyph_of(text[i]);
        int count = stb_easy_font_print(0, 0, shape.text, NULL, quads, sizeof quads);
        for (int k = 0; k < count; k++) {
            point first = {quads[k][0].x, quads[k][0].y};
            rect quad = {corner.x + first.x, corner.y + first.y, quads[k][2].x - first.x,
                         quads[k][2].y - first.y};
            canvas_fill(screen, quad, color);
        }
        corner.x += width_of(text + i, 1);
    }
}

void text_draw(const canvas *screen, point corner, double max_width, const char *text, argb color) {
    bool is_cut = text[length_that_fits(text, max_width)] != '\0';
    size_t length = length_that_fits(text, is_cut ? max_width - text_width("...") : max_width);
    draw_glyphs(screen, corner, text, length, color);
    if (is_cut)
        draw_glyphs(screen, (point){corner.x + width_of(text, length), corner.y}, "...", 3, color);
}

/* The length of a text's first line: up to a line break, or else to the last blank that fits. */
static size_t line_length(const char *text, double max_width) {
    size_t length = length_that_fits(text, max_width), to_break = strcspn(text, "\n");
    if (to_break <= length)
        return to_break;
    for (size_t blank = length; blank > 0; blank--)
        if (text[blank] == ' ')
            return blank;
    return SDL_max(length, 1);
}

double text_draw_box(const canvas *screen, rect area, const char *text, argb background) {
    enum { MAX_LINES = 8 };
    const char *lines[MAX_LINES];
    size_t lengths[MAX_LINES], count = 0;
    rect inside = {.x = area.x + PADDING_DOTS};
    for (; *text && count < MAX_LINES; count++) {
        lines[count] = text;
        lengths[count] = line_length(text, area.width - 2 * PADDING_DOTS);
        inside.width = fmax(inside.width, width_of(text, lengths[count]));
        text += lengths[count] + strspn(text + lengths[count], " \n");
    }
    inside.height = (double)count * LINE_DOTS - 2;
    inside.y = area.y + area.height - PADDING_DOTS - inside.height;
    canvas_fill(screen, rect_inflate(inside, PADDING_DOTS), background);
    for (size_t i = 0; i < count; i++)
        draw_glyphs(screen, (point){inside.x, inside.y + (double)i * LINE_DOTS}, lines[i],
                    lengths[i], COLOR_TEXT);
    return inside.height + 2 * PADDING_DOTS;
}
