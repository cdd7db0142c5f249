/* The overlay on the picture: status, the table of sensor grids, the legend, messages and help. */
#include "app/viewer/overlay.h"

#include "app/viewer/input.h"
#include "app/viewer/navigation.h"

/* ---- The false-colour legend ---- */

enum { BAR_DOTS = 8, TICK_DOTS = 3, LABEL_DOTS = 26 };

/* Whether a digit gets a tick. Ticks are at 1, 2 and 5, at 1 and 3, or at 1 alone, whichever is the
 * densest that has room for its labels. */
static bool is_round(int digit, double decade_dots) {
    if (decade_dots * log10(2) >= LABEL_DOTS)
        return digit == 1 || digit == 2 || digit == 5;
    return digit == 1 || (digit == 3 && decade_dots * log10(3) >= LABEL_DOTS);
}

/* Labels a tick if it is clear of the label before, and moves `free_from` past it. */
static void draw_tick(const canvas *screen, rect bar, double x, double value, double *free_from) {
    canvas_fill(screen, (rect){x - 0.5, bar.y + bar.height, 1, TICK_DOTS}, COLOR_TEXT);
    short_string label = string_from_count(value);
    double width = text_width(label.text), left = fmax(x - width / 2, bar.x);
    if (left < *free_from)
        return;
    text_draw(screen, (point){left, bar.y + bar.height + TICK_DOTS + 1}, width, label.text,
              COLOR_TEXT);
    *free_from = left + width + PADDING_DOTS;
}

static void draw_logarithmic_ticks(const canvas *screen, rect bar, lambert_year_map scale) {
    double first = log10(scale.least), last = log10(scale.most);
    double decade_dots = bar.width / (last - first), free_from = bar.x - PADDING_DOTS;
    for (int decade = (int)floor(first); decade <= last; decade++)
        for (int digit = 1; digit <= 5; digit++) {
            double value = digit * pow(10, decade);
            double x = bar.x + (log10(value) - first) * decade_dots;
            if (is_round(digit, decade_dots) && x >= bar.x - 0.5 && x <= bar.x + bar.width + 0.5)
                draw_tick(screen, bar, x, value, &free_from);
        }
}

static void draw_linear_ticks(const canvas *screen, rect bar, lambert_year_map scale) {
    double free_from = bar.x - PADDING_DOTS;
    int steps = (int)lround((scale.most - scale.least) / scale.step);
    for (int i = 0; i <= steps; i++)
        draw_tick(screen, bar, bar.x + bar.width * i / steps, scale.least + i * scale.step,
                  &free_from);
}

/* Draws a legend in the bottom left corner of `room`, under any name, and returns its height. */
static double legend_draw(const canvas *screen, rect room, const argb *colors,
                          lambert_year_map scale) {
    double unit_dots = fmax(text_width(scale.unit) + 6, 16);
    double name_dots = *scale.name ? LINE_DOTS : 0;
    double height = name_dots + BAR_DOTS + TICK_DOTS + LINE_DOTS - 1;
    rect inside = {room.x + PADDING_DOTS, room.y + room.height - PADDING_DOTS - height,
                   fmin(room.width - 2 * PADDING_DOTS, LAMBERT_LEGEND_COLORS + unit_dots), height};
    rect background = rect_inflate(inside, PADDING_DOTS);
    rect bar = {inside.x, inside.y + name_dots, inside.width - unit_dots, BAR_DOTS};
    canvas_fill(screen, background, COLOR_BACKGROUND);
    text_draw(screen, (point){inside.x, inside.y}, inside.width, scale.name, COLOR_ACCENT);
    double step = bar.width / LAMBERT_LEGEND_COLORS;
    for (int i = 0; i < LAMBERT_LEGEND_COLORS; i++)
        canvas_fill(screen, (rect){bar.x + i * step, bar.y, step, bar.height}, colors[i]);
    text_draw(screen, (point){bar.x + bar.width + 5, bar.y - 1}, unit_dots, scale.unit, COLOR_TEXT);
    if (scale.step > 0)
        draw_linear_ticks(screen, bar, scale);
    else if (scale.least > 0 && scale.most > scale.least)
        draw_logarithmic_ticks(screen, bar, scale);
    return background.height;
}

/* ---- Status lines ---- */

enum { MAX_STATUS_LINES = 9, STATUS_WIDTH_DOTS = 204 };

static short_string activity_text(const viewer *self) {
    if (self->files.is_loading)
        return string_format("Loading the scene");
    if (*self->results.progress.stage)
        return string_format("Working: %s", self->results.progress.stage);
    if (viewer_is_idle(self))
        return string_format(self->results.status ? "Stopped" : "Done");
    if (!self->picture.frame)
        return string_format("Starting; a first run takes longer");
    return string_format(self->timer.is_moving ? "Following" : "Refining");
}

static short_string solution_text(const lambert_stats *stats) {
    short_string patches = string_from_count((double)stats->patches);
    if (stats->sweeps == 0)
        return string_format("%s patches, no bounces", patches.text);
    return string_format("%s patches, residual %s %%", patches.text,
                         string_from_amount(100 * stats->residual).text);
}

static short_string rates_text(const viewer *self) {
    return string_format("%.0f frames/s, %s interactions/s", frame_rate(self->timer.recent),
                         string_from_count(self->results.stats.interactions_per_second).text);
}

static short_string exposure_text(const viewer *self) {
    short_string stops =
        self->extra_stops != 0 ? string_format(" %+g", self->extra_stops) : string_format("%s", "");
    if (scene_has(viewer_scene(self), self->camera_section, "white"))
        return string_format("Exposure: the camera's white%s", stops.text);
    if (!viewer_holds_exposure(self))
        return string_format("Exposure: automatic%s", stops.text);
    return string_format("Exposure: held%s%s", stops.text, self->is_paused ? "" : "; 0 frees it");
}

static short_string links_text(const lambert_frame *frame) {
    double lux = 0;
    for (size_t i = 0; i < frame->link_count; i++)
        lux += frame->links[i].lux;
    return string_format("%zu links bring %s lx; Esc hides", frame->link_count,
                         string_from_amount(lux).text);
}

static bool awaits_year(const viewer *self) {
    return self->year.is_shown && !self->year.found;
}

typedef struct status_line {
    short_string text;
    argb color;
} status_line;

static size_t list_status_lines(const viewer *self, status_line lines[MAX_STATUS_LINES]) {
    size_t count = 0;
    if (*self->results.device.name)
        lines[count++] = (status_line){string_format("%s", self->results.device.name), COLOR_FAINT};
    if (self->picture.frame) {
        lines[count++] = (status_line){solution_text(&self->results.stats), COLOR_FAINT};
        lines[count++] = (status_line){rates_text(self), COLOR_FAINT};
    }
    lines[count++] = (status_line){exposure_text(self),
                                   viewer_holds_exposure(self) ? COLOR_ACCENT : COLOR_FAINT};
    if (self->is_paused)
        lines[count++] = (status_line){
            string_format("Paused at bounce %d; Right steps", self->bounces), COLOR_ACCENT};
    if (self->is_tracing && self->picture.frame)
        lines[count++] = (status_line){links_text(self->picture.frame), COLOR_ACCENT};
    if (awaits_year(self))
        lines[count++] = (status_line){string_format("Finding the year; Y cancels"), COLOR_ACCENT};
    bool is_dark = self->picture.frame && find_surroundings(&self->picture, self->up).is_dark;
    if (is_dark && viewer_has_weather(self) && !follows_weather(self))
        lines[count++] =
            (status_line){string_format("It is dark; give the [sun] a time"), COLOR_ACCENT};
    else if (is_outside_closed_room(self))
        lines[count++] =
            (status_line){string_format("It is dark here; G goes to the light"), COLOR_ACCENT};
    else if (is_dark)
        lines[count++] =
            (status_line){string_format("It is dark here; L adds a lamp"), COLOR_ACCENT};
    lines[count++] = (status_line){activity_text(self), COLOR_TEXT};
    return count;
}

static rect status_rect(size_t lines) {
    rect inside = {MARGIN_DOTS + PADDING_DOTS, MARGIN_DOTS + BUTTON_DOTS + 2 + PADDING_DOTS,
                   STATUS_WIDTH_DOTS, (double)lines * LINE_DOTS - 1};
    return rect_inflate(inside, PADDING_DOTS);
}

static rect status_area(const viewer *self) {
    status_line lines[MAX_STATUS_LINES];
    return status_rect(list_status_lines(self, lines));
}

static void status_draw(const viewer *self) {
    status_line lines[MAX_STATUS_LINES];
    size_t count = list_status_lines(self, lines);
    rect background = status_rect(count), inside = rect_inflate(background, -PADDING_DOTS);
    canvas_fill(&self->screen, background, COLOR_BACKGROUND);
    for (size_t i = 0; i < count; i++)
        text_draw(&self->screen, (point){inside.x, inside.y + (double)i * LINE_DOTS}, inside.width,
                  lines[i].text.text, lines[i].color);
    const progress *work =
        awaits_year(self) && viewer_is_idle(self) ? &self->year.progress : &self->results.progress;
    if (*work->stage)
        canvas_fill(&self->screen,
                    (rect){background.x, background.y + background.height - 2,
                           background.width * clamp(work->fraction, 0, 1), 2},
                    COLOR_ACCENT);
}

/* ---- The table of sensor grids ---- */

enum { CELL_DOTS = 33, MAX_ROWS = 8 };

/* The room that stays free below the table, for the legend and a message. */
static const double BOTTOM_DOTS = 62;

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

typedef struct table_layout {
    rect inside; /* a heading, the rows and a footer */
    size_t first, rows, grids;
} table_layout;

static table_layout lay_out_table(const viewer *self, const lambert_frame *frame) {
    rect status = status_area(self);
    table_layout l = {.grids = count_grids(frame),
                      .inside = {status.x + PADDING_DOTS,
                                 status.y + status.height + 2 + PADDING_DOTS,
                                 STATUS_WIDTH_DOTS + (frame->sky_lux > 0 ? CELL_DOTS : 0), 0}};
    double lines = (self->screen.area.height - BOTTOM_DOTS - l.inside.y) / LINE_DOTS;
    l.rows = SDL_min((size_t)clamp(lines - 2, 1, MAX_ROWS), l.grids);
    l.first = SDL_min(self->first_grid, l.grids - l.rows);
    l.inside.height = (double)(l.rows + 2) * LINE_DOTS - 1;
    return l;
}

rect table_area(const viewer *self) {
    const lambert_frame *frame = frame_with_readings(self);
    return frame ? rect_inflate(lay_out_table(self, frame).inside, PADDING_DOTS) : (rect){0};
}

void table_scroll(viewer *self, int rows) {
    table_layout l = lay_out_table(self, self->picture.frame);
    self->first_grid = (size_t)clamp((double)l.first + rows, 0, (double)(l.grids - l.rows));
    self->needs_drawing = true;
}

/* Formats lux in at most five characters, for values up to ten million. */
static short_string lux_cell(double lux) {
    if (lux >= 9999.5)
        return string_format(lux < 99950 ? "%.1fk" : "%.0fk", lux / 1000);
    return string_format(lux < 9.995 ? "%.2f" : lux < 99.95 ? "%.1f" : "%.0f", lux);
}

table_row table_row_of(const lambert_frame *frame, size_t grid) {
    lambert_grid description;
    lambert_scene_grid(frame->scene, grid, &description);
    lambert_summary sum = lambert_summarize(frame->scene, grid, frame->readings);
    if (sum.points == 0)
        return (table_row){{string_format("%s", description.name), string_format("buried")}};
    table_row row = {{string_format("%s", description.name), lux_cell(sum.mean_lux),
                      lux_cell(sum.min_lux), lux_cell(sum.max_lux),
                      string_format("%.2f", sum.uniformity)}};
    if (frame->sky_lux > 0)
        row.cells[TABLE_COLUMNS - 1] = string_format("%.2f", 100 * sum.mean_lux / frame->sky_lux);
    return row;
}

table_row table_row_of_year(const lambert_frame *frame, shown_values values, size_t grid) {
    static const char *const levels[] = {"none", "min", "med", "high"};
    lambert_grid description;
    lambert_scene_grid(frame->scene, grid, &description);
    lambert_year_summary sum = lambert_year_summarize(values.year, grid);
    if (sum.points == 0)
        return (table_row){{string_format("%s", description.name), string_format("buried")}};
    return (table_row){
        {string_format("%s", description.name),
         lux_cell(lambert_year_map_value(&sum.mean, values.map)),
         string_format("%.0f", sum.sda_percent), string_format("%.0f", sum.ase_percent),
         string_format("%s%s", levels[sum.en17037_level], sum.is_level_certain ? "" : "?")}};
}

/* A name that is too long loses its start: the grids of a zone differ in their ends. */
static void draw_name(const canvas *screen, point at, double room, const char *name, argb color) {
    const char *rest = name;
    if (text_width(name) > room)
        while (text_width(rest) > room - text_width("..."))
            rest++;
    text_draw(screen, at, room, string_format("%s%s", rest > name ? "..." : "", rest).text, color);
}

static void draw_row(const canvas *screen, rect line, const table_row *row, size_t columns,
                     argb color) {
    double right = line.x + line.width - (double)(columns - 1) * CELL_DOTS;
    draw_name(screen, (point){line.x, line.y}, right - line.x, row->cells[0].text, color);
    for (size_t i = 1; i < columns; i++) {
        double width = text_width(row->cells[i].text);
        right += CELL_DOTS;
        text_draw(screen, (point){right - width, line.y}, width, row->cells[i].text, color);
    }
}

short_string table_accuracy(const lambert_frame *frame, size_t first, size_t rows) {
    if (!frame->is_measured)
        return string_format("Estimates");
    double percent = 0;
    for (size_t i = first; i < first + rows; i++)
        percent = greater(percent, lambert_grid_error_percent(frame->scene, i, frame->readings));
    return string_format("Within %.1f %%", ceil(10 * percent) / 10);
}

static short_string year_accuracy(const lambert_year *year, const table_layout *l) {
    double points = 0;
    for (size_t i = l->first; i < l->first + l->rows; i++)
        points = greater(points, lambert_year_summarize(year, i).sda_error_points);
    return string_format("sDA within %.0f", ceil(points));
}

static void draw_footer(const canvas *screen, rect line, const table_layout *l,
                        const lambert_frame *frame, const lambert_year *year) {
    short_string accuracy =
        year ? year_accuracy(year, l) : table_accuracy(frame, l->first, l->rows);
    text_draw(screen, (point){line.x, line.y}, line.width, accuracy.text,
              year || frame->is_measured ? COLOR_FAINT : COLOR_ACCENT);
    if (l->rows == l->grids)
        return;
    short_string range =
        string_format("%zu-%zu of %zu; wheel scrolls", l->first + 1, l->first + l->rows, l->grids);
    double width = text_width(range.text);
    text_draw(screen, (point){line.x + line.width - width, line.y}, width, range.text, COLOR_FAINT);
}

static void table_draw(const viewer *self) {
    static const table_row headings[] = {
        {{{"Grid, in lx"}, {"Mean"}, {"Min"}, {"Max"}, {"Uo"}, {"DF %"}}},
        {{{"Grid"}, {"Mean"}, {"sDA"}, {"ASE"}, {"EN"}}}};
    const lambert_frame *frame = frame_with_readings(self);
    if (!frame)
        return;
    table_layout l = lay_out_table(self, frame);
    shown_values values = viewer_shown_values(self);
    rect line = l.inside;
    canvas_fill(&self->screen, rect_inflate(l.inside, PADDING_DOTS),
                COLOR_DARK); /* opaque, to hide the sensor map's digits */
    draw_row(&self->screen, line, &headings[values.year != NULL], count_columns(frame),
             COLOR_FAINT);
    for (size_t i = l.first; i < l.first + l.rows; i++) {
        table_row row = values.year ? table_row_of_year(frame, values, i) : table_row_of(frame, i);
        line.y += LINE_DOTS;
        draw_row(&self->screen, line, &row, count_columns(frame), COLOR_TEXT);
    }
    line.y += LINE_DOTS;
    draw_footer(&self->screen, line, &l, frame, values.year);
}

/* ---- The whole overlay ---- */

static void draw_lux(const viewer *self) {
    const double offset = 9;
    point at = self->cursor;
    lambert_spot spot;
    if (!self->has_cursor || self->drag.kind != DRAG_NONE || controls_contain(self, at) ||
        sun_widget_contains(self, at) || rect_contains(table_area(self), at) ||
        !picture_pick(&self->picture, at, &spot))
        return;
    bool is_measured = self->results.answered_query == self->query_number;
    short_string reading =
        string_format("%s%s lx", is_measured ? "" : "about ",
                      string_from_amount(is_measured ? self->results.lux : spot.lux).text);
    rect label = {at.x + offset, at.y + offset, text_width(reading.text) + 2 * PADDING_DOTS,
                  LINE_DOTS + 2 * PADDING_DOTS};
    if (label.x + label.width > self->screen.area.width)
        label.x = at.x - offset - label.width;
    if (label.y + label.height > self->screen.area.height)
        label.y = at.y - offset - label.height;
    text_draw_box(&self->screen, label, reading.text, COLOR_BACKGROUND);
}

/* Stacks the legend and messages from the bottom left corner, even if the overlay is hidden. */
static void draw_messages(const viewer *self) {
    rect room = rect_inflate(self->screen.area, -MARGIN_DOTS);
    if (self->selection.kind != NOTHING && !self->hides_overlay)
        room.width -= PANEL_DOTS + 2 * PADDING_DOTS + MARGIN_DOTS;
    const lambert_frame *frame = self->picture.frame;
    shown_values values = viewer_shown_values(self);
    if (frame && frame->legend)
        room.height -= legend_draw(&self->screen, room, frame->legend, values.scale) + 2;
    if (frame && frame->legend && values.year && self->show == LAMBERT_SHOW_ILLUMINANCE)
        room.height -= legend_draw(&self->screen, room, frame->legend, scale_of_frame(frame)) + 2;
    if (*self->files.error.message)
        room.height -=
            text_draw_box(&self->screen, room, self->files.error.message, COLOR_ERROR) + 2;
    if (self->results.status != LAMBERT_OK)
        room.height -=
            text_draw_box(&self->screen, room, self->results.error.message, COLOR_ERROR) + 2;
    if (*self->notice.message && !self->wants_screenshot)
        text_draw_box(&self->screen, room, self->notice.message, COLOR_BACKGROUND);
}

static void draw_help(const viewer *self) {
    const double key_dots = 68, max_column_dots = 220;
    double column_dots = fmin(max_column_dots, self->screen.area.width / 2 - PADDING_DOTS);
    size_t rows = (binding_count + 1) / 2;
    point middle = rect_centre(self->screen.area);
    double height = (double)rows * (LINE_DOTS + 1);
    rect inside = {middle.x - column_dots, middle.y - height / 2, 2 * column_dots, height};
    canvas_fill(&self->screen, rect_inflate(inside, 2 * PADDING_DOTS), COLOR_DARK);
    for (size_t i = 0; i < binding_count; i++) {
        point at = {inside.x + (i < rows ? 0 : column_dots),
                    inside.y + (double)(i < rows ? i : i - rows) * (LINE_DOTS + 1)};
        text_draw(&self->screen, at, key_dots, bindings[i].keys, COLOR_ACCENT);
        at.x += key_dots;
        text_draw(&self->screen, at, column_dots - key_dots, bindings[i].help, COLOR_TEXT);
    }
}

void overlay_draw(const viewer *self) {
    sensor_map_draw(&self->sensor_map, &self->screen);
    links_draw(self);
    if (!self->hides_overlay) {
        status_draw(self);
        table_draw(self);
        handles_draw(self);
        markers_draw(self);
        sun_widget_draw(self);
        controls_draw(self);
    }
    draw_messages(self);
    if (!self->hides_overlay)
        draw_lux(self);
    if (self->shows_help)
        draw_help(self);
}
