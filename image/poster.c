#include "image/poster.h"

#include <stb_easy_font.h>
#include <stdio.h>
#include <string.h>

#include "base/locale.h"
#include "base/memory.h"
#include "base/srgb.h"
#include "image/false_color.h"

/* In dots. */
enum { PADDING = 4, BAR_HEIGHT = 8, TICK_HEIGHT = 2, TEXT_HEIGHT = 8, MOST_WIDTH = 340 };
enum { PLATE_HEIGHT = 2 * PADDING + BAR_HEIGHT + TICK_HEIGHT + TEXT_HEIGHT, LEAST_WIDTH = 120 };

static const ink PLATE = {{24, 24, 28}}, TEXT = {{240, 240, 240}};

poster poster_of(unsigned char *codes, size_t width, size_t height) {
    poster p = {.width = width, .height = height};
    p.codes = codes;
    p.dot = max_size(min_size(width / 560, height / 320), 1);
    for (size_t i = 0; i < LAMBERT_LEGEND_COLORS; i++) {
        vec3 color = false_color((double)i / (LAMBERT_LEGEND_COLORS - 1));
        p.palette[i] = (ink){{srgb_code(color.x), srgb_code(color.y), srgb_code(color.z)}};
    }
    return p;
}

ink poster_ink(const poster *p, double share, bool is_line) {
    ink color = p->palette[lround(share * (LAMBERT_LEGEND_COLORS - 1))];
    for (size_t i = 0; is_line && i < sizeof color.codes; i++)
        color.codes[i] =
            (unsigned char)(share < 0.3 ? 96 + color.codes[i] * 5 / 8 : color.codes[i] / 2);
    return color;
}

/* ---- The legend, in dots from the top left corner of its plate ---- */

static void fill(const poster *p, double x, double y, double width, double height, ink color) {
    double dot = (double)p->dot;
    size_t plate_top = p->height - PLATE_HEIGHT * p->dot;
    size_t left = (size_t)lround(x * dot), right = (size_t)lround((x + width) * dot);
    size_t top = plate_top + (size_t)lround(y * dot), bottom = top + (size_t)lround(height * dot);
    for (size_t row = top; row < min_size(bottom, p->height); row++)
        for (size_t column = left; column < min_size(right, p->width); column++)
            memcpy(p->codes + 3 * (row * p->width + column), color.codes, sizeof color.codes);
}

typedef struct label {
    char text[16];
    double width;
} label;

static label label_of(double amount) {
    label l;
    bool in_thousands = fabs(amount) > 9999 && fabs(amount) < 1e7;
    plain_print(l.text, sizeof l.text, in_thousands ? "%gk" : "%g",
                in_thousands ? amount / 1000 : amount);
    l.width = stb_easy_font_width(l.text);
    return l;
}

static void write_text(const poster *p, double x, double y, char *text) {
    struct {
        float x, y, z, color;
    } strokes[256][4];
    int count = stb_easy_font_print((float)round(x), (float)y, text, NULL, strokes, sizeof strokes);
    for (int i = 0; i < count; i++)
        fill(p, strokes[i][0].x, strokes[i][0].y, strokes[i][2].x - strokes[i][0].x,
             strokes[i][2].y - strokes[i][0].y, TEXT);
}

/* Both ends have a label, and so has each tick between them for which there is room. */
static void draw_ticks(const poster *p, color_scale scale, double bar_width) {
    scale_ticks ticks = scale_ticks_of(scale);
    double free_from = 0, free_to = PADDING + bar_width - label_of(scale.most).width / 2 - PADDING;
    for (size_t i = 0; i < ticks.count; i++) {
        double share = scale_fraction(scale, ticks.amounts[i]);
        double x = round(PADDING + share * (bar_width - 1));
        fill(p, x, PADDING, 1, BAR_HEIGHT, poster_ink(p, share, true));
        label l = label_of(ticks.amounts[i]);
        double left = greater(x - l.width / 2, PADDING);
        if (i + 1 < ticks.count && (left < free_from || left + l.width > free_to))
            continue;
        fill(p, x, PADDING + BAR_HEIGHT, 1, TICK_HEIGHT, TEXT);
        write_text(p, left, PADDING + BAR_HEIGHT + TICK_HEIGHT + 2, l.text);
        free_from = left + l.width + PADDING;
    }
}

void poster_add_legend(const poster *p, color_scale scale, const char *unit) {
    size_t width = min_size(p->width / p->dot, MOST_WIDTH);
    if (width < LEAST_WIDTH || p->height < 3 * p->dot * PLATE_HEIGHT)
        return;
    char text[16];
    snprintf(text, sizeof text, "%s", unit);
    double unit_width = greater(stb_easy_font_width(text), label_of(scale.most).width / 2);
    size_t bar_width = width - (size_t)(3 * PADDING + unit_width), pixels = bar_width * p->dot;
    fill(p, 0, 0, (double)width, PLATE_HEIGHT, PLATE);
    for (size_t i = 0; i < pixels; i++)
        fill(p, PADDING + (double)i / (double)p->dot, PADDING, 1 / (double)p->dot, BAR_HEIGHT,
             poster_ink(p, (double)i / (double)(pixels - 1), false));
    write_text(p, 2 * PADDING + (double)bar_width, PADDING, text);
    draw_ticks(p, scale, (double)bar_width);
}
