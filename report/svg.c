#include "report/svg.h"

/* Between the marks of a ruler, at least. */
#define MARK_GAP 38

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
    html_data(out, format, file);
    fputs("\"/>\n", out);
}

double round_step(double value) {
    double decade = pow(10, floor(log10(value))), digits = value / decade;
    return decade * (digits <= 1 ? 1 : digits <= 2 ? 2 : digits <= 5 ? 5 : 10);
}

/* An edge along one of the scene's axes is marked with that coordinate; any other from 0. */
typedef struct ruler {
    const char *unit;
    double from, to, step;
    double first; /* in steps */
    size_t count;
    bool has_long_labels;
} ruler;

static ruler ruler_of(vec3 start, vec3 edge, double drawn_length) {
    static const char *const units[] = {"x, m", "y, m", "z, m"};
    const double slack = 1e-6;
    int axis = vec_main_axis(edge);
    double length = vec_length(edge);
    ruler r = {.unit = "m", .to = length};
    if (vec_largest(edge) > (1 - slack) * length)
        r = (ruler){.unit = units[axis],
                    .from = vec_axis(start, axis),
                    .to = vec_axis(vec_add(start, edge), axis)};
    r.has_long_labels = greater(fabs(r.from), fabs(r.to)) >= 1000;
    double gap = r.has_long_labels ? 2 * MARK_GAP : MARK_GAP;
    r.step = round_step(length * lesser(gap / drawn_length, 0.5));
    r.first = ceil(lesser(r.from, r.to) / r.step - slack);
    double last = floor(greater(r.from, r.to) / r.step + slack);
    r.count = r.from == r.to ? 0 : (size_t)clamp(last - r.first + 1, 0, 100);
    return r;
}

/* Returns the mark's metres, and its place from 0 to 1. */
static double mark_of(const ruler *r, size_t index, double *share) {
    double metres = (r->first + (double)index) * r->step + 0.0;
    *share = (metres - r->from) / (r->to - r->from);
    return metres;
}

/* Along a ruler that starts at `start`. Long labels keep clear of the units at its ends. */
static double label_place(const ruler *r, double mark, double start, double length) {
    double inset = r->has_long_labels ? lesser(LONG_LABEL_INSET, length / 2) : 0;
    return clamp(mark, start + inset, start + length - inset);
}

/* Long labels stand upright, since the margin has no room for them. */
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
    double left = box.left - 5, bottom = box.top + box.height, share;
    fprintf(out, "<g class=ruler><path d=\"M%.1f %.1fV%.1fM%.1f %.1fh%.1f\"/>\n", left, box.top,
            bottom, box.left, bottom + 5, box.width);
    for (size_t i = 0; i < level.count; i++) {
        double metres = mark_of(&level, i, &share), x = box.left + share * box.width;
        fprintf(out, "<path d=\"M%.1f %.1fv3\"/><text x=\"%.1f\" y=\"%.1f\">%.10g</text>\n", x,
                bottom + 5, label_place(&level, x, box.left, box.width), bottom + 15, metres);
    }
    for (size_t i = 0; i < upright.count; i++) {
        double metres = mark_of(&upright, i, &share), y = bottom - share * box.height;
        fprintf(out, "<path d=\"M%.1f %.1fh-3\"/>", left, y);
        label_left(out, &upright, left - 5, label_place(&upright, y, box.top, box.height), metres);
    }
    fprintf(out, "<text class=start x=\"%.1f\" y=\"%.1f\">%s</text>", box.left + box.width + 12,
            bottom + 15, level.unit);
    fprintf(out, "<text class=end x=\"%.1f\" y=\"%.1f\">%s</text></g>\n", left, box.top - 12,
            upright.unit);
}
