#include "app/viewer/drawing/table.h"

#include "app/viewer/drawing/status.h"

enum { FIGURE_DOTS = 33, MOST_ROWS = 8 };

/* Stays free below it, for the legend and a note. */
static const double FLOOR_DOTS = 62;

static const lambert_frame *frame_with_readings(const viewer *self) {
    const lambert_frame *frame = self->picture.frame;
    return frame && frame->readings && !self->hides_grids && !self->hides_overlay ? frame : NULL;
}

static size_t count_grids(const lambert_frame *frame) {
    size_t count = 0;
    for (lambert_grid grid; lambert_scene_grid(frame->scene, count, &grid);)
        count++;
    return count;
}

static size_t count_columns(const lambert_frame *frame) {
    return frame->sky_lux > 0 ? TABLE_COLUMNS : TABLE_COLUMNS - 1;
}

typedef struct layout {
    box inside; /* a heading, the rows and a footer */
    size_t first, rows, grids;
} layout;

static layout lay_out(const viewer *self, const lambert_frame *frame) {
    box status = status_area(self);
    layout l = {.grids = count_grids(frame),
                .inside = {status.x + PADDING_DOTS, status.y + status.height + 2 + PADDING_DOTS,
                           STATUS_DOTS + (frame->sky_lux > 0 ? FIGURE_DOTS : 0), 0}};
    double lines = (self->screen.area.height - FLOOR_DOTS - l.inside.y) / LINE_DOTS;
    l.rows = SDL_min((size_t)clamp(lines - 2, 1, MOST_ROWS), l.grids);
    l.first = SDL_min(self->first_grid, l.grids - l.rows);
    l.inside.height = (double)(l.rows + 2) * LINE_DOTS - 1;
    return l;
}

box table_area(const viewer *self) {
    const lambert_frame *frame = frame_with_readings(self);
    return frame ? grown(lay_out(self, frame).inside, PADDING_DOTS) : (box){0};
}

void table_scroll(viewer *self, int rows) {
    layout l = lay_out(self, self->picture.frame);
    self->first_grid = (size_t)clamp((double)l.first + rows, 0, (double)(l.grids - l.rows));
    self->needs_drawing = true;
}

/* Five characters at most, up to ten million. */
static phrase lux_cell(double lux) {
    if (lux >= 9999.5)
        return phrase_of(lux < 99950 ? "%.1fk" : "%.0fk", lux / 1000);
    return phrase_of(lux < 9.995 ? "%.2f" : lux < 99.95 ? "%.1f" : "%.0f", lux);
}

table_row table_row_of(const lambert_frame *frame, size_t grid) {
    lambert_grid named;
    lambert_scene_grid(frame->scene, grid, &named);
    lambert_summary sum = lambert_summarize(frame->scene, grid, frame->readings);
    if (sum.points == 0)
        return (table_row){{phrase_of("%s", named.name), phrase_of("buried")}};
    table_row row = {{phrase_of("%s", named.name), lux_cell(sum.mean_lux), lux_cell(sum.min_lux),
                      lux_cell(sum.max_lux), phrase_of("%.2f", sum.uniformity)}};
    if (frame->sky_lux > 0)
        row.cells[TABLE_COLUMNS - 1] = phrase_of("%.2f", 100 * sum.mean_lux / frame->sky_lux);
    return row;
}

/* A name that is too long loses its start: the grids of a zone differ in their ends. */
static void draw_name(const canvas *screen, point at, double room, const char *name, ink color) {
    const char *rest = name;
    if (text_width(name) > room)
        while (text_width(rest) > room - text_width("..."))
            rest++;
    text_draw(screen, at, room, phrase_of("%s%s", rest > name ? "..." : "", rest).text, color);
}

static void draw_row(const canvas *screen, box line, const table_row *row, size_t columns,
                     ink color) {
    double right = line.x + line.width - (double)(columns - 1) * FIGURE_DOTS;
    draw_name(screen, (point){line.x, line.y}, right - line.x, row->cells[0].text, color);
    for (size_t i = 1; i < columns; i++) {
        double width = text_width(row->cells[i].text);
        right += FIGURE_DOTS;
        text_draw(screen, (point){right - width, line.y}, width, row->cells[i].text, color);
    }
}

static void draw_footer(const canvas *screen, box line, const layout *l, bool is_measured) {
    text_draw(screen, (point){line.x, line.y}, line.width, is_measured ? "Measured" : "Estimates",
              is_measured ? INK_FAINT : INK_ACCENT);
    if (l->rows == l->grids)
        return;
    phrase place =
        phrase_of("%zu-%zu of %zu; wheel scrolls", l->first + 1, l->first + l->rows, l->grids);
    double width = text_width(place.text);
    text_draw(screen, (point){line.x + line.width - width, line.y}, width, place.text, INK_FAINT);
}

void table_draw(const viewer *self) {
    static const table_row heading = {
        {{"Grid, in lx"}, {"Mean"}, {"Min"}, {"Max"}, {"Uo"}, {"DF %"}}};
    const lambert_frame *frame = frame_with_readings(self);
    if (!frame)
        return;
    layout l = lay_out(self, frame);
    box line = l.inside;
    canvas_fill(&self->screen, grown(l.inside, PADDING_DOTS), INK_DARK); /* tiles have digits too */
    draw_row(&self->screen, line, &heading, count_columns(frame), INK_FAINT);
    for (size_t i = l.first; i < l.first + l.rows; i++) {
        table_row row = table_row_of(frame, i);
        line.y += LINE_DOTS;
        draw_row(&self->screen, line, &row, count_columns(frame), INK_TEXT);
    }
    line.y += LINE_DOTS;
    draw_footer(&self->screen, line, &l, frame->is_measured);
}
