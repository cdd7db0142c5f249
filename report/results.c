/* The report's results: the headline figures, a table of all sensors, and a card for each grid. */
#include "base/sort.h"
#include "report/report.h"

static lambert_summary summary_of(const report *r, size_t grid) {
    return lambert_summarize(r->scene, grid, r->contents->readings);
}

static double error_of(const report *r, size_t grid) {
    return lambert_grid_error_percent(r->scene, grid, r->contents->readings);
}

static double daylight_factor(const report *r, double lux) {
    return 100 * lux / r->sky_lux;
}

/* ---- Headlines ---- */

/* The headline figures are those of the first [sensors] section. */
void write_headlines(const report *r) {
    lambert_summary sum = summary_of(r, 0);
    char text[32];
    fputs("<div class=tiles>\n", r->out);
    if (sum.points > 0) {
        const char *name = r->scene->grids[0].name;
        snprintf(text, sizeof text, "%.2f", sum.uniformity);
        write_headline(r->out, figure(sum.mean_lux).text, "lx", "Mean on ", name);
        write_headline(r->out, text, "", "Its uniformity", NULL);
        if (r->sky_lux > 0)
            write_headline(r->out, figure(daylight_factor(r, sum.mean_lux)).text, "%",
                           "Its daylight factor", NULL);
    }
    snprintf(text, sizeof text, "%zu", r->scene->light_count);
    if (r->scene->light_count > 0)
        write_headline(r->out, text, "", r->scene->light_count > 1 ? "Luminaires" : "Luminaire",
                       NULL);
    if (r->power.per_m2 > 0)
        write_headline(r->out, figure(r->power.per_m2).text, "W/m&sup2;", "Installed power", NULL);
    fputs("</div>\n", r->out);
}

/* ---- Tables ---- */

static void write_summary(const report *r, size_t index) {
    lambert_summary sum = summary_of(r, index);
    bool is_known = sum.points > 0;
    write_grid_cells(r->out, r->scene, index);
    fprintf(r->out, "<td>%zu</td>", sum.points);
    html_figure_cell(r->out, sum.mean_lux, is_known);
    html_figure_cell(r->out, sum.min_lux, is_known);
    html_figure_cell(r->out, sum.max_lux, is_known);
    if (is_known)
        fprintf(r->out, "<td>%.2f</td>", sum.uniformity);
    else
        html_figure_cell(r->out, 0, false);
    if (r->sky_lux > 0)
        html_figure_cell(r->out, daylight_factor(r, sum.mean_lux), is_known);
    html_figure_cell(r->out, error_of(r, index), is_known);
    fputs("</tr>\n", r->out);
}

static const char *daylight_heading(const report *r) {
    return r->sky_lux > 0 ? "<td>Daylight factor<br>%</td>" : "";
}

void write_summaries(const report *r) {
    if (r->scene->grid_count == 0)
        return;
    fprintf(r->out,
            "<section><h2>Results</h2>\n<table><thead><tr><th></th><th>Sensors</th><td>Points</td>"
            "<td>Mean<br>lx</td><td>Minimum<br>lx</td><td>Maximum<br>lx</td>"
            "<td>Uniformity<br>min / mean</td>%s<td>Error of mean<br>%%</td></tr></thead>\n",
            daylight_heading(r));
    for (size_t i = 0; i < min_size(r->scene->grid_count, MAX_ROWS); i++)
        write_summary(r, i);
    html_end_table(r->out, r->scene->grid_count, MAX_ROWS);
    if (r->scene->maintenance_factor < 1 && r->sky_lux < 0)
        fprintf(r->out, "<p class=note>Electric light is maintained, by a factor of %g.</p>\n",
                r->scene->maintenance_factor);
    fputs("</section>\n", r->out);
}

void write_surfaces(const report *r) {
    const lambert_report_options *c = r->contents;
    if (c->surface_count == 0)
        return;
    fprintf(r->out,
            "<section><h2>Surfaces</h2>\n<table><thead><tr><th>Surface</th><td>Area<br>m&sup2;</td>"
            "<td>Mean<br>lx</td>%s%s</tr></thead>\n",
            daylight_heading(r),
            c->surface_details ? "<td>Error of mean<br>%</td><td>Back<br>lx</td>" : "");
    for (size_t i = 0; i < min_size(c->surface_count, MAX_ROWS); i++) {
        const lambert_surface *surface = &c->surfaces[i];
        fputs("<tr><th>", r->out);
        if (surface->name)
            html_name(r->out, surface->name);
        else
            fprintf(r->out, "Face %zu", surface->face);
        fputs("</th>", r->out);
        html_figure_cell(r->out, surface->area_m2, true);
        html_figure_cell(r->out, surface->mean_lux, true);
        if (r->sky_lux > 0)
            html_figure_cell(r->out, daylight_factor(r, surface->mean_lux), true);
        if (c->surface_details) {
            html_figure_cell(r->out, c->surface_details[i].error_percent, true);
            html_figure_cell(r->out, c->surface_details[i].back_mean_lux, true);
        }
        fputs("</tr>\n", r->out);
    }
    html_end_table(r->out, c->surface_count, MAX_ROWS);
    fputs("</section>\n", r->out);
}

/* ---- Cards ---- */

static void write_points(const report *r, const scene_grid *list) {
    fputs("<div><table><thead><tr><th>Point</th><td>x, m</td><td>y, m</td><td>z, m</td>"
          "<td>Facing</td><td>lx</td><td>Error, %</td></tr></thead>\n",
          r->out);
    for (size_t i = 0; i < min_size(list->count, MAX_LISTED_POINTS); i++) {
        const lambert_reading *reading = &r->contents->readings[list->first + i];
        const double *n = reading->normal;
        write_point_cells(r->out, &r->scene->sensors[list->first + i], i + 1);
        fprintf(r->out, "<td>%.2g %.2g %.2g</td><td>%s</td>", n[0] + 0.0, n[1] + 0.0, n[2] + 0.0,
                reading->buried ? "buried" : figure(reading->lux).text);
        html_figure_cell(r->out, reading->error_percent, !reading->buried);
        fputs("</tr>\n", r->out);
    }
    html_end_table(r->out, list->count, MAX_LISTED_POINTS);
    fputs("</div>\n", r->out);
}

static void write_layout(const report *r, const scene_grid *grid) {
    double rise = vec_dot(vec_unit(grid_area(grid)), r->scene->up);
    html_fact(r->out, "Area", "%s m&sup2;", figure(vec_length(grid_area(grid))).text);
    html_fact(r->out, "Points", "%zu &times; %zu", grid->columns, grid->rows);
    if (fabs(rise) > 1 - 1e-9)
        html_fact(r->out, rise > 0 ? "Facing up, at" : "Facing down, at", "%.2f m",
                  vec_dot(grid->corner, r->scene->up) + 0.0);
    else
        html_fact(r->out, "Slope", "%.0f&deg;", degrees(acos(rise)));
}

static void write_figures(const report *r, size_t index) {
    const scene_grid *grid = &r->scene->grids[index];
    lambert_summary sum = summary_of(r, index);
    FILE *out = r->out;
    fputs("<div><dl>\n", out);
    if (sum.points > 0) {
        html_fact(out, "Mean", "<b>%s lx</b>", figure(sum.mean_lux).text);
        html_fact(out, "Error of mean", "%s %%", figure(error_of(r, index)).text);
        html_fact(out, "Minimum", "%s lx", figure(sum.min_lux).text);
        html_fact(out, "Maximum", "%s lx", figure(sum.max_lux).text);
        html_fact(out, "Uniformity", "<b>%.2f</b>", sum.uniformity);
    }
    if (sum.points > 0 && r->sky_lux > 0) {
        html_fact(out, "Daylight factor", "<b>%s %%</b>",
                  figure(daylight_factor(r, sum.mean_lux)).text);
        html_fact(out, "At the darkest", "%s %%", figure(daylight_factor(r, sum.min_lux)).text);
    }
    if (grid->columns > 0)
        write_layout(r, grid);
    fputs("</dl>\n", out);
    if (sum.points < grid->count)
        fprintf(out, "<p class=note>Inside solids, and so left out%s: %zu of %zu points.</p>\n",
                grid->columns > 0 ? " and grey" : "", grid->count - sum.points, grid->count);
    if (max_size(grid->columns, grid->rows) > MAX_CELLS_A_SIDE)
        fputs("<p class=note>The plot shows the means of neighbouring points.</p>\n", out);
    fputs("</div>", out);
}

static lambert_status write_card(const report *r, size_t index, color_scale scale) {
    const scene_grid *grid = &r->scene->grids[index];
    fputs("<div class=whole>", r->out);
    write_grid_heading(r->out, r->scene, index);
    fputs("<div class=card>\n", r->out);
    arena scratch = {0};
    lambert_status status = LAMBERT_OK;
    if (grid->columns > 0)
        status = plot_draw(r, grid, scale, &scratch);
    else
        write_points(r, grid);
    arena_release(&scratch);
    write_figures(r, index);
    fputs("</div></div>\n", r->out);
    return status;
}

/* One scale serves all plots, so that they can be compared. */
static lambert_status find_scale(report *r, size_t sections, color_scale *scale) {
    double *values;
    TRY(ALLOCATE(&r->memory, values, r->scene->sensor_count, r->error));
    color_scale seen = {0};
    for (const scene_grid *grid = r->scene->grids; grid < r->scene->grids + sections; grid++) {
        const lambert_reading *readings = r->contents->readings + grid->first;
        size_t count = 0;
        for (size_t i = 0; i < grid->columns * grid->rows; i++)
            if (!readings[i].buried && readings[i].lux > 0)
                values[count++] = readings[i].lux;
        sort_doubles(values, count);
        seen = scale_widen(seen, values, count);
    }
    *scale = scale_or_default(seen);
    return LAMBERT_OK;
}

lambert_status write_grids(report *r) {
    size_t sections = sensor_sections(r->scene);
    if (sections == 0)
        return LAMBERT_OK;
    size_t shown = min_size(sections, MAX_PLOTS);
    color_scale scale;
    TRY(find_scale(r, shown, &scale));
    fputs("<section><h2>Illuminance</h2>\n", r->out);
    for (size_t i = 0; i < shown; i++)
        TRY(write_card(r, i, scale));
    html_end_drawings(r->out, sections, MAX_PLOTS);
    return LAMBERT_OK;
}
