/* The daylight report's verdicts: headline figures, tables of spaces and points, and LEED's credit.
 */
#include "annual/skies.h"
#include "report/year/year.h"

/* LEED v4.1, Daylight, option 1: the mean sDA that earns each point, and the ASE above which a
 * space must explain its control of glare. */
static const double point_percents[] = {40, 55, 75};
#define GLARE_ASE_PERCENT 10

/* LM-83's conditions: the target, the occupied hours, and the 2 ft between sensors. */
#define LM83_TARGET_LUX 300
#define LM83_FROM_HOUR 8
#define LM83_TO_HOUR 18
#define LM83_SPACING_M 0.61

/* EN 17037: the hours of sunlight of each level. */
static const double sunlight_hours[] = {1.5, 3, 4};
static const char *const levels[] = {"None", "Minimum", "Medium", "High"};

/* How many of three ascending steps a value reaches, but for rounding. */
static int steps_reached(const double steps[3], double value) {
    int count = 0;
    while (count < 3 && value >= steps[count] - 1e-9)
        count++;
    return count;
}

/* ---- All work planes together ---- */

/* Only a grid that faces up and has areas can stand for occupied floor. */
static bool is_work_plane(const year_report *r, size_t index) {
    const scene_grid *own = &r->scene->grids[index];
    return own->count > 0 && r->summaries[index].area_m2 > 0 &&
           faces_up(r->scene, &r->scene->sensors[own->first]);
}

static bool needs_explanation(const year_report *r, size_t index) {
    return is_work_plane(r, index) && r->summaries[index].ase_percent > GLARE_ASE_PERCENT + 1e-9;
}

typedef struct work_planes {
    size_t count, daylit; /* `daylit`: at EN 17037's minimum or above */
    size_t glaring, coarse;
    double area_m2, sda_percent, sda_error_points, ase_percent; /* the means are by area */
} work_planes;

static work_planes total_of(const year_report *r) {
    work_planes all = {0};
    for (size_t i = 0; i < r->scene->grid_count; i++) {
        const lambert_year_summary *sum = &r->summaries[i];
        if (!is_work_plane(r, i))
            continue;
        all.count++;
        all.daylit += sum->en17037_level > 0;
        all.glaring += needs_explanation(r, i);
        all.coarse += sqrt(sum->area_m2 / (double)sum->points) > LM83_SPACING_M;
        all.area_m2 += sum->area_m2;
        double share = sum->area_m2 / all.area_m2;
        all.sda_percent += share * (sum->sda_percent - all.sda_percent);
        all.sda_error_points += share * (sum->sda_error_points - all.sda_error_points);
        all.ase_percent += share * (sum->ase_percent - all.ase_percent);
    }
    return all;
}

/* Why the study cannot earn LEED's points, or NULL if it can. */
static const char *obstacle_to_points(const year_report *r, const work_planes *all) {
    const scene_weather *weather = r->scene->weather;
    if (all->count == 0)
        return "a grid that faces up, and whose sensors have areas";
    if (!weather_is_whole_year(weather))
        return "the weather of a whole year";
    if (weather->target_lux != LM83_TARGET_LUX)
        return "a target of 300 lx";
    if (weather->occupied_from != LM83_FROM_HOUR || weather->occupied_to != LM83_TO_HOUR)
        return "occupied hours from 08:00 to 18:00";
    return NULL;
}

static void write_headlines(const year_report *r, const work_planes *all) {
    char text[48];
    if (all->count == 0)
        return;
    fputs("<div class=tiles>\n", r->out);
    snprintf(text, sizeof text, "%.1f", all->sda_percent);
    write_headline(r->out, text, "%", "sDA, by area", NULL);
    snprintf(text, sizeof text, "%.1f", all->ase_percent);
    write_headline(r->out, text, "%", "ASE, by area", NULL);
    snprintf(text, sizeof text, "%zu of %zu", all->daylit, all->count);
    write_headline(r->out, text, "", "Spaces meet EN 17037", NULL);
    snprintf(text, sizeof text, "%d of 3", steps_reached(point_percents, all->sda_percent));
    if (!obstacle_to_points(r, all))
        write_headline(r->out, text, "", "Points in LEED v4.1", NULL);
    fputs("</div>\n", r->out);
}

/* ---- The table ---- */

static double most_sunlight_hours(const year_report *r, const scene_grid *own) {
    const lambert_year_reading *readings = r->year->readings + own->first;
    double hours = 0;
    for (size_t i = 0; i < own->count; i++)
        hours = greater(hours, readings[i].buried ? 0 : readings[i].metrics.equinox_sun_hours);
    for (size_t i = 0; i < own->member_count; i++)
        hours = greater(hours, most_sunlight_hours(r, &r->scene->grids[own->members[i]]));
    return hours;
}

static void write_space(const year_report *r, size_t index) {
    const lambert_year_summary *sum = &r->summaries[index];
    write_grid_cells(r->out, r->scene, index);
    if (sum->points == 0) {
        fputs("<td colspan=7>All points are inside solids</td></tr>\n", r->out);
        return;
    }
    double sunlight = most_sunlight_hours(r, &r->scene->grids[index]);
    html_figure_cell(r->out, sum->area_m2, sum->area_m2 > 0);
    fprintf(r->out,
            "<td><b>%.1f</b> &plusmn;&nbsp;%.1f</td><td%s>%.1f</td><td>%.0f</td>"
            "<td>%.0f &plusmn;&nbsp;%.0f</td><td>%s%s</td><td>%s, %.1f h</td></tr>\n",
            sum->sda_percent, sum->sda_error_points,
            needs_explanation(r, index) ? " class=over" : "", sum->ase_percent,
            sum->mean.udi_percent, sum->mean.mean_lux,
            ceil(sum->mean.mean_lux * sum->mean.error_percent / 100), levels[sum->en17037_level],
            sum->is_level_certain ? "" : "?", levels[steps_reached(sunlight_hours, sunlight)],
            sunlight);
}

static void write_table(const year_report *r) {
    const lambert_scene *scene = r->scene;
    fputs("<section><h2>Spaces</h2>\n<table><thead><tr><th></th><th>Sensors</th>"
          "<td>Area<br>m&sup2;</td><td>sDA<br>%</td><td>ASE<br>%</td><td>UDI<br>%</td>"
          "<td>Mean<br>lx</td><td>EN 17037<br>daylight</td><td>EN 17037<br>sunlight</td></tr>"
          "</thead>\n",
          r->out);
    for (size_t i = 0; i < min_size(scene->grid_count, MAX_ROWS); i++)
        write_space(r, i);
    html_end_table(r->out, scene->grid_count, MAX_ROWS);
    fprintf(r->out,
            "<p class=note>sDA is the area with %g lx in half of the occupied hours. ASE is the "
            "area with over 1000 lx of direct sun in over 250 of them; the sun is not sampled, so "
            "it has no error of that kind. UDI is the mean share of them with 100 to 3000 lx. A "
            "question mark follows a level that the error could change.</p>\n"
            "<p class=note>Sunlight is that of the sunniest sensor on 21 March, in steps of %.0f "
            "minutes. EN 17037 asks for it at a point in the window.</p>\n",
            scene->weather->target_lux, 60 * SUNLIGHT_STEP_HOURS);
    if (!weather_is_whole_year(scene->weather))
        fprintf(r->out,
                "<p class=over>The weather covers %.3g days, so these are not a year's figures, "
                "and ASE is too low.</p>\n",
                weather_days(scene->weather));
    fputs("</section>\n", r->out);
}

/* ---- Short lists of points ---- */

static void write_point(FILE *out, const lambert_year_reading *reading) {
    const lambert_year_metrics *m = &reading->metrics;
    if (reading->buried)
        fputs("<td colspan=8>Inside a solid</td></tr>\n", out);
    else
        fprintf(out,
                "<td>%.1f &plusmn;&nbsp;%.1f</td><td>%.0f</td><td>%.0f</td><td>%.0f</td>"
                "<td>%.0f</td><td>%.1f</td><td>%.0f</td><td>%s</td></tr>\n",
                m->da_percent, m->error_points, m->cda_percent, m->udi_percent, m->sun_hours,
                m->median_lux, m->equinox_sun_hours, m->mean_lux, figure(m->kwh_m2).text);
}

void write_point_tables(const year_report *r) {
    const lambert_scene *scene = r->scene;
    size_t lists = 0;
    for (size_t i = 0; i < scene->grid_count; i++) {
        const scene_grid *list = &scene->grids[i];
        if (!is_tabulated(scene, list) || lists++ >= MAX_PLOTS)
            continue;
        fputs(lists == 1 ? "<section><h2>Points</h2>\n" : "", r->out);
        write_grid_heading(r->out, scene, i);
        fputs("<table><thead><tr><th>Point</th><td>x<br>m</td><td>y<br>m</td><td>z<br>m</td>"
              "<td>DA<br>%</td><td>cDA<br>%</td><td>UDI<br>%</td><td>Sun<br>h</td>"
              "<td>Median<br>lx</td><td>21 March<br>h</td><td>Mean<br>lx</td>"
              "<td>Irradiation<br>kWh/m&sup2;</td></tr></thead>\n",
              r->out);
        for (size_t k = 0; k < list->count; k++) {
            write_point_cells(r->out, &scene->sensors[list->first + k], k + 1);
            write_point(r->out, &r->year->readings[list->first + k]);
        }
        fputs("</table>\n", r->out);
    }
    if (lists > 0)
        html_end_drawings(r->out, lists, MAX_PLOTS);
}

/* ---- LEED ---- */

static void write_points(FILE *out, const work_planes *all) {
    int least = steps_reached(point_percents, all->sda_percent - all->sda_error_points);
    int most = steps_reached(point_percents, all->sda_percent + all->sda_error_points);
    fprintf(out, "<dt>Points</dt><dd><b>%d</b>", steps_reached(point_percents, all->sda_percent));
    if (least < most)
        fprintf(out, ", or %d to %d within the error", least, most);
    fprintf(out, ". An sDA of %g, %g or %g %% earns 1, 2 or 3.</dd>\n", point_percents[0],
            point_percents[1], point_percents[2]);
}

static void write_glaring(const year_report *r, size_t count) {
    fprintf(r->out, "<dt>Must explain glare control<br>(ASE over %d %%)</dt><dd>%s",
            GLARE_ASE_PERCENT, count == 0 ? "No space" : "");
    for (size_t i = 0, listed = 0; listed < min_size(count, MAX_ROWS); i++) {
        if (!needs_explanation(r, i))
            continue;
        fputs(listed++ > 0 ? ", " : "", r->out);
        html_name(r->out, r->scene->grids[i].name);
        fprintf(r->out, "&nbsp;(%.1f&nbsp;%%)", r->summaries[i].ase_percent);
    }
    fputs(count > MAX_ROWS ? " and more</dd>\n" : "</dd>\n", r->out);
}

static void write_credit(const year_report *r, const work_planes *all) {
    const char *obstacle = obstacle_to_points(r, all);
    FILE *out = r->out;
    fputs("<section class=whole><h2>LEED v4.1 daylight, option 1</h2>\n", out);
    if (obstacle) {
        fprintf(out, "<p>No points are given, since the credit needs %s.</p></section>\n",
                obstacle);
        return;
    }
    fputs("<dl class=wide>\n", out);
    html_fact(out, "Mean sDA", "<b>%.1f</b> &plusmn;&nbsp;%.1f %%, over %s m&sup2;",
              all->sda_percent, all->sda_error_points, figure(all->area_m2).text);
    write_points(out, all);
    write_glaring(r, all->glaring);
    fputs("</dl>\n<p class=note>Each grid that faces up and has an area counts as regularly "
          "occupied floor.",
          out);
    if (r->scene->blinds_count == 0)
        fputs(" The model has no blinds, which LM-83 operates for sDA.", out);
    if (all->coarse > 0)
        fprintf(out, " In %zu of %zu, sensors are farther apart than LM-83's %g m.", all->coarse,
                all->count, LM83_SPACING_M);
    fputs("</p></section>\n", out);
}

void write_spaces(const year_report *r) {
    work_planes all = total_of(r);
    write_headlines(r, &all);
    write_table(r);
    write_credit(r, &all);
}
