#include "report/markup.h"

#include <stdarg.h>
#include <string.h>

#include "base/text.h"

/* ---- HTML ---- */

enum { MAX_CHARACTERS = 200 };

void html_text(FILE *out, const char *text) {
    for (size_t count = 0; *text && count < MAX_CHARACTERS; count++) {
        uint32_t code = text_take_character(&text);
        if (is_control(code))
            putc(' ', out);
        else if (code > '~' || strchr("<>&\"'", (int)code))
            fprintf(out, "&#%lu;", (unsigned long)code);
        else
            putc((int)code, out);
    }
    if (*text)
        fputs("&hellip;", out);
}

void html_name(FILE *out, const char *text) {
    fputs("<bdi>", out);
    html_text(out, text);
    fputs("</bdi>", out);
}

number_text figure(double value) {
    number_text shown;
    int decimals = value >= 99.95 || value <= 0 ? 0 : value >= 9.995 ? 1 : value >= 0.1 ? 2 : 3;
    if (value < 1e9)
        snprintf(shown.text, sizeof shown.text, "%.*f", decimals, value);
    else
        snprintf(shown.text, sizeof shown.text, "%.3g", value);
    return shown;
}

void html_figure_cell(FILE *out, double value, bool is_known) {
    fprintf(out, "<td>%s</td>", is_known ? figure(value).text : "&ndash;");
}

void html_fact(FILE *out, const char *term, const char *format, ...) {
    fprintf(out, "<dt>%s</dt><dd>", term);
    va_list values;
    va_start(values, format);
    vfprintf(out, format, values);
    va_end(values);
    fputs("</dd>\n", out);
}

void html_end_table(FILE *out, size_t rows, size_t limit) {
    fputs("</table>\n", out);
    if (rows > limit)
        fprintf(out, "<p class=note>Only the first %zu of %zu are listed.</p>\n", limit, rows);
}

void html_end_drawings(FILE *out, size_t count, size_t limit) {
    if (count > limit)
        fprintf(out, "<p class=note>Only the first %zu of %zu are drawn.</p>\n", limit, count);
    fputs("</section>\n", out);
}

void html_data_url(FILE *out, const char *format, byte_span file) {
    fprintf(out, "data:image/%s;base64,", format);
    for (size_t i = 0; i < file.size; i += 3) {
        size_t count = min_size(file.size - i, 3);
        uint32_t bits = 0;
        for (size_t k = 0; k < 3; k++)
            bits = bits << 8 | (k < count ? file.bytes[i + k] : 0);
        for (size_t k = 0; k < 4; k++)
            putc(k <= count ? BASE64_DIGITS[bits >> (18 - 6 * k) & 63] : '=', out);
    }
}

/* ---- SVG ---- */

/* The least distance between the ticks of a ruler, in user units. */
#define TICK_GAP 38

/* Half the width of a label such as a map's coordinate, less what may jut out beyond a ruler. */
#define LONG_LABEL_INSET 20

void svg_begin(FILE *out, double width, double height) {
    fprintf(out, "<svg width=\"%.0f\" viewBox=\"0 0 %.0f %.0f\">\n", width, width, height);
}

void svg_image(FILE *out, svg_box box, const char *class, const char *format, byte_span file) {
    fprintf(out,
            "<image class=%s x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" "
            "preserveAspectRatio=\"none\" href=\"",
            class, box.left, box.top, box.width, box.height);
    html_data_url(out, format, file);
    fputs("\"/>\n", out);
}

double round_step(double value) {
    double decade = pow(10, floor(log10(value))), digits = value / decade;
    return decade * (digits <= 1 ? 1 : digits <= 2 ? 2 : digits <= 5 ? 5 : 10);
}

/* A ruler along one of the scene's axes shows that coordinate. Any other ruler starts at 0. */
typedef struct ruler {
    const char *unit;
    double from, to, step;
    double first; /* in steps */
    size_t count;
    bool has_long_labels;
} ruler;

static ruler ruler_of(vec3 start, vec3 edge, double drawn_length) {
    static const char *const units[] = {"x, m", "y, m", "z, m"};
    const double tolerance = 1e-6;
    int axis = vec_main_axis(edge);
    double length = vec_length(edge);
    ruler r = {.unit = "m", .to = length};
    if (vec_largest(edge) > (1 - tolerance) * length)
        r = (ruler){.unit = units[axis],
                    .from = vec_axis(start, axis),
                    .to = vec_axis(vec_add(start, edge), axis)};
    r.has_long_labels = greater(fabs(r.from), fabs(r.to)) >= 1000;
    double gap = r.has_long_labels ? 2 * TICK_GAP : TICK_GAP;
    r.step = round_step(length * lesser(gap / drawn_length, 0.5));
    r.first = ceil(lesser(r.from, r.to) / r.step - tolerance);
    double last = floor(greater(r.from, r.to) / r.step + tolerance);
    r.count = r.from == r.to ? 0 : (size_t)clamp(last - r.first + 1, 0, 100);
    return r;
}

/* Returns a tick's value in metres, and gives its position from 0 to 1. */
static double tick_at(const ruler *r, size_t index, double *fraction) {
    double metres = (r->first + (double)index) * r->step + 0.0;
    *fraction = (metres - r->from) / (r->to - r->from);
    return metres;
}

/* The position of a tick's label on a ruler that starts at `start`. Long labels keep clear of the
 * unit at the ruler's end. */
static double label_position(const ruler *r, double tick, double start, double length) {
    double inset = r->has_long_labels ? lesser(LONG_LABEL_INSET, length / 2) : 0;
    return clamp(tick, start + inset, start + length - inset);
}

/* Long labels are turned upright, since the margin has no room for them. */
static void label_left(FILE *out, const ruler *r, double x, double y, double metres) {
    if (r->has_long_labels)
        fprintf(out, "<text transform=\"translate(%.1f %.1f) rotate(-90)\">", x - 5, y);
    else
        fprintf(out, "<text class=end x=\"%.1f\" y=\"%.1f\">", x, y);
    fprintf(out, "%.10g</text>\n", metres);
}

void svg_rulers(FILE *out, svg_box box, vec3 bottom_left, vec3 across, vec3 upward) {
    ruler level = ruler_of(bottom_left, across, box.width);
    ruler upright = ruler_of(bottom_left, upward, box.height);
    double left = box.left - 5, bottom = box.top + box.height, fraction;
    fprintf(out, "<g class=ruler><path d=\"M%.1f %.1fV%.1fM%.1f %.1fh%.1f\"/>\n", left, box.top,
            bottom, box.left, bottom + 5, box.width);
    for (size_t i = 0; i < level.count; i++) {
        double metres = tick_at(&level, i, &fraction), x = box.left + fraction * box.width;
        fprintf(out, "<path d=\"M%.1f %.1fv3\"/><text x=\"%.1f\" y=\"%.1f\">%.10g</text>\n", x,
                bottom + 5, label_position(&level, x, box.left, box.width), bottom + 15, metres);
    }
    for (size_t i = 0; i < upright.count; i++) {
        double metres = tick_at(&upright, i, &fraction), y = bottom - fraction * box.height;
        fprintf(out, "<path d=\"M%.1f %.1fh-3\"/>", left, y);
        label_left(out, &upright, left - 5, label_position(&upright, y, box.top, box.height),
                   metres);
    }
    fprintf(out, "<text class=start x=\"%.1f\" y=\"%.1f\">%s</text>", box.left + box.width + 12,
            bottom + 15, level.unit);
    fprintf(out, "<text class=end x=\"%.1f\" y=\"%.1f\">%s</text></g>\n", left, box.top - 12,
            upright.unit);
}
