/* Day-by-hour maps of each space's mean illuminance. */
#include "report/cells.h"
#include "report/storey.h"
#include "report/year/year.h"

enum { MIN_PIXELS = 144, MAX_DATES = 8, DAYS_FOR_MONTHS = 90 };

#define FIGURE_WIDTH 680.0

static const svg_box MAP = {30, 4, 640, 84};

/* One scale serves all reports. It spans UDI's bounds and EN 17037's levels. */
static const color_scale SCALE = {.least = 20, .most = 10000};

/* The weather's steps, as a column for each day and a row for each time of day. */
typedef struct calendar {
    const scene_weather *weather;
    size_t days, steps_a_day;
    size_t skipped; /* the steps of the first day before the weather starts */
} calendar;

static calendar calendar_of(const scene_weather *weather) {
    calendar c = {weather, .steps_a_day = (size_t)lround(24 / weather->step_hours)};
    c.skipped = (size_t)(weather->steps[0].hour / weather->step_hours + 1e-6) % c.steps_a_day;
    c.days = divide_up(c.skipped + weather->step_count, c.steps_a_day);
    return c;
}

/* A long period is labelled with its months, and a short one with dates. */
static void draw_dates(FILE *out, const calendar *c) {
    double bottom = MAP.top + MAP.height;
    bool has_months = c->days >= DAYS_FOR_MONTHS;
    for (size_t day = 0; day < c->days; day++) {
        const weather_step *step = &c->weather->steps[day ? day * c->steps_a_day - c->skipped : 0];
        double x = MAP.left + MAP.width * (double)day / (double)c->days;
        if (has_months ? step->day != 1 : day % divide_up(c->days, MAX_DATES) != 0)
            continue;
        fprintf(out, "<path d=\"M%.1f %.0fv10\"/><text class=start x=\"%.1f\" y=\"%.0f\">", x,
                bottom, x + 3, bottom + 7);
        if (!has_months)
            fprintf(out, "%d ", step->day);
        fprintf(out, "%s</text>", month_name(step->month));
    }
}

static double height_of(double hour) {
    return MAP.top + MAP.height * (1 - hour / 24);
}

static void draw_axes(FILE *out, const calendar *c) {
    fputs("<g class=ruler>", out);
    draw_dates(out, c);
    for (int hour = 0; hour <= 24; hour += 6)
        fprintf(out, "<text class=end x=\"%.0f\" y=\"%.0f\">%d h</text>", MAP.left - 4,
                height_of(hour), hour);
    fprintf(out, "</g><path class=occupied d=\"M%.0f %.1fh%.0fM%.0f %.1fh%.0f\"/>", MAP.left,
            height_of(c->weather->occupied_from), MAP.width, MAP.left,
            height_of(c->weather->occupied_to), MAP.width);
}

static lambert_status draw_map(const year_report *r, const calendar *c, size_t grid,
                               arena *scratch) {
    const float *lux = r->year->grid_lux + grid * c->weather->step_count;
    double *values;
    TRY(ALLOCATE(scratch, values, c->days * c->steps_a_day, r->error));
    for (size_t i = 0; i < c->days * c->steps_a_day; i++) {
        size_t row = c->steps_a_day - 1 - i % c->steps_a_day;
        bool is_given = i >= c->skipped && i - c->skipped < c->weather->step_count;
        values[row * c->days + i / c->steps_a_day] = is_given ? lux[i - c->skipped] : BURIED;
    }
    fputs("<div class=whole>", r->out);
    write_grid_heading(r->out, r->scene, grid);
    svg_begin(r->out, FIGURE_WIDTH, MAP.top + MAP.height + 40);
    TRY(draw_cells(r->out, MAP, (cell_values){values, c->days, c->steps_a_day, SCALE}, MIN_PIXELS,
                   scratch, r->error));
    draw_axes(r->out, c);
    svg_box bar = {MAP.left, MAP.top + MAP.height + 18, MAP.width / 2, LEGEND_HEIGHT};
    TRY(draw_legend(r->out, bar, SCALE, "lx", scratch, r->error));
    fputs("</svg></div>\n", r->out);
    return LAMBERT_OK;
}

lambert_status write_hour_maps(year_report *r) {
    calendar c = calendar_of(r->scene->weather);
    size_t sections = sensor_sections(r->scene);
    fputs("<section><h2>Day by hour</h2>\n<p class=\"note lead\">The mean illuminance of each "
          "space, with any blinds operated. Dashed lines bound the occupied hours.</p>\n",
          r->out);
    for (size_t i = 0; i < min_size(sections, MAX_PLOTS); i++) {
        arena scratch = {0};
        lambert_status status = r->summaries[i].points ? draw_map(r, &c, i, &scratch) : LAMBERT_OK;
        arena_release(&scratch);
        TRY(status);
    }
    html_end_drawings(r->out, sections, MAX_PLOTS);
    return LAMBERT_OK;
}
