#include "report/page.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/locale.h"
#include "base/paths.h"
#include "base/text.h"

lambert_status page_save(const char *path, page_writer *write, void *subject,
                         lambert_error *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return OUT_OF_MEMORY(error);
    errno = 0; /* glibc reports only in errno that a memory stream could not grow */
    c_locale plain = c_locale_enter(); /* a decimal comma would wreck the drawings */
    lambert_status status = write(out, subject);
    c_locale_leave(plain);
    fputs("</body></html>\n", out);
    bool is_truncated = errno == ENOMEM || ferror(out);
    if (fclose(out) || is_truncated || !text)
        status = OUT_OF_MEMORY(error);
    if (status == LAMBERT_OK)
        status = lambert_write_file(path, text, size, error);
    free(text);
    return status;
}

lambert_status write_head(FILE *out, const lambert_scene *scene, const char *kind,
                          const char *detail, arena *scratch, lambert_error *error) {
    char *title;
    TRY(text_copy(scratch, path_leaf(scene->path), &title, error));
    title[strlen(title) - strlen(path_extension(title))] = '\0';
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
            "<meta name=viewport content=\"width=device-width\">\n"
            "<link rel=icon href=\"data:,\">\n<title>%s: ",
            kind);
    html_text(out, title);
    fputs("</title>\n", out);
    write_style(out);
    fprintf(out, "</head><body>\n<header><p>%s%s</p><h1>", kind, detail);
    html_name(out, title);
    fputs("</h1></header>\n", out);
    return LAMBERT_OK;
}

void write_headline(FILE *out, const char *value, const char *unit, const char *label,
                    const char *name) {
    fprintf(out, "<div><b>%s</b> %s<br><span class=note>%s", value, unit, label);
    if (name)
        html_name(out, name);
    fputs("</span></div>\n", out);
}

static void write_key(FILE *out, const lambert_scene *scene, size_t index) {
    if (scene->grids[index].count > 0)
        fprintf(out, "<span class=key>G%zu</span>", index + 1);
    else
        fputs("<span class=note>Zone</span>", out);
}

void write_grid_cells(FILE *out, const lambert_scene *scene, size_t index) {
    fputs("<tr><th>", out);
    write_key(out, scene, index);
    fputs("</th><th>", out);
    html_name(out, scene->grids[index].name);
    fputs("</th>", out);
}

void write_grid_heading(FILE *out, const lambert_scene *scene, size_t index) {
    fputs("<h3>", out);
    write_key(out, scene, index);
    putc(' ', out);
    html_name(out, scene->grids[index].name);
    fputs("</h3>", out);
}

void write_point_cells(FILE *out, const scene_sensor *sensor, size_t number) {
    vec3 at = sensor->position;
    fputs("<tr><th>", out);
    if (sensor->label && *sensor->label)
        html_name(out, sensor->label);
    else
        fprintf(out, "%zu", number);
    fprintf(out, "</th><td>%.2f</td><td>%.2f</td><td>%.2f</td>", at.x + 0.0, at.y + 0.0,
            at.z + 0.0);
}
