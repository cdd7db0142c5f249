#include "report/html.h"

#include <stdarg.h>
#include <string.h>

#include "base/srgb.h"
#include "base/text.h"

enum { MOST_CHARACTERS = 200 };

void html_text(FILE *out, const char *text) {
    for (size_t count = 0; *text && count < MOST_CHARACTERS; count++) {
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

void html_end_table(FILE *out, size_t rows, size_t most) {
    fputs("</table>\n", out);
    if (rows > most)
        fprintf(out, "<p class=note>Only the first %zu of %zu are listed.</p>\n", most, rows);
}

unsigned html_color(vec3 color) {
    unsigned codes = 0;
    for (int axis = 0; axis < 3; axis++)
        codes = codes << 8 | srgb_code(clamp(vec_axis(color, axis), 0, 1));
    return codes;
}

void html_data(FILE *out, const char *format, byte_span file) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    fprintf(out, "data:image/%s;base64,", format);
    for (size_t i = 0; i < file.size; i += 3) {
        size_t count = min_size(file.size - i, 3);
        uint32_t bits = 0;
        for (size_t k = 0; k < 3; k++)
            bits = bits << 8 | (k < count ? file.bytes[i + k] : 0);
        for (size_t k = 0; k < 4; k++)
            putc(k <= count ? digits[bits >> (18 - 6 * k) & 63] : '=', out);
    }
}
