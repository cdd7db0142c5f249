/* The daylight report as a whole, and its sections on the conditions of the study. */
#include "report/year/year.h"

#include "annual/skies.h"
#include "base/paths.h"
#include "scene/config/config.h"
#include "scene/material/surface.h"
#include "sim/geometry/mesh.h"

const char *month_name(int month) {
    static const char *const names[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                        "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    return names[month - 1];
}

static number_text clock_time(double hours) {
    number_text shown;
    long minutes = lround(60 * hours);
    snprintf(shown.text, sizeof shown.text, "%02d:%02d", (int)(minutes / 60), (int)(minutes % 60));
    return shown;
}

static double occupied_hours(const scene_weather *weather) {
    size_t count = 0;
    for (size_t i = 0; i < weather->step_count; i++)
        count += step_is_occupied(weather, &weather->steps[i]);
    return (double)count * weather->step_hours;
}

static void write_weather(const year_report *r) {
    const lambert_scene *scene = r->scene;
    const scene_weather *weather = scene->weather;
    const weather_step *first = weather->steps, *last = first + weather->step_count - 1;
    FILE *out = r->out;
    fputs("<section class=whole><h2>Conditions</h2>\n<dl class=wide>\n", out);
    write_place(out, weather->place.name, weather->place.latitude, weather->place.longitude);
    fputs("<dt>Weather</dt><dd>", out);
    html_name(out,
              path_leaf(config_text(config_first(scene->config, SECTION_WEATHER), WEATHER_FILE)));
    fprintf(out, ", %d %s to %d %s, in steps of %.0f minutes</dd>\n", first->day,
            month_name(first->month), last->day, month_name(last->month), 60 * weather->step_hours);
    html_fact(out, "Occupied", "%s to %s daily in standard time (UTC%+g), %s hours in all",
              clock_time(weather->occupied_from).text, clock_time(weather->occupied_to).text,
              weather->place.zone_hours + 0.0, figure(occupied_hours(weather)).text);
    html_fact(out, "Target", "%g lx", weather->target_lux);
    html_fact(out, "Ground reflectance", "%.3g %%", 100 * luminance(weather->ground_reflectance));
    html_fact(out, "Blinds", "%s",
              scene->blinds_count == 0
                  ? "None"
                  : "Groups close until at most 2 % of a space has over 1000 lx of direct sun, "
                    "after IES LM-83");
    fputs("</dl></section>\n", out);
}

static void write_blinds(const year_report *r) {
    const lambert_scene *scene = r->scene;
    if (scene->blinds_count == 0)
        return;
    double hours = occupied_hours(scene->weather);
    fputs("<section><h2>Blinds</h2>\n<table><thead><tr><th>Group</th><td>Reflectance<br>%</td>"
          "<td>Transmittance<br>%</td><td>Closed<br>occupied hours</td><td>Closed<br>%</td></tr>"
          "</thead>\n",
          r->out);
    for (size_t i = 0; i < min_size(scene->blinds_count, MAX_ROWS); i++) {
        const scene_material *fabric = &scene->materials[scene->blinds[i].material];
        fputs("<tr><th>", r->out);
        html_name(r->out, scene->blinds[i].name);
        fputs("</th>", r->out);
        html_figure_cell(r->out, 100 * luminance(material_total_reflectance(fabric)), true);
        html_figure_cell(r->out, 100 * luminance(material_total_transmittance(fabric)), true);
        html_figure_cell(r->out, r->year->closed_hours[i], true);
        html_figure_cell(r->out, 100 * r->year->closed_hours[i] / hours, true);
        fputs("</tr>\n", r->out);
    }
    html_end_table(r->out, scene->blinds_count, MAX_ROWS);
    fputs("</section>\n", r->out);
}

static lambert_status write_page(FILE *out, void *subject) {
    year_report *r = subject;
    mesh surfaces = {0};
    r->out = out;
    TRY(mesh_build(r->scene, &surfaces, &r->memory, &r->memory, r->error));
    TRY(lambert_year_maps(r->year, r->maps, r->error));
    TRY(ALLOCATE(&r->memory, r->summaries, r->scene->grid_count, r->error));
    for (size_t i = 0; i < r->scene->grid_count; i++)
        r->summaries[i] = lambert_year_summarize(r->year, i);

    TRY(write_head(out, r->scene, "Daylight report", "", &r->memory, r->error));
    write_spaces(r);
    write_weather(r);
    write_blinds(r);
    TRY(write_year_plans(r));
    write_point_tables(r);
    TRY(write_hour_maps(r));
    TRY(write_materials(out, r->scene, &surfaces, &r->memory, r->error));
    fputs("<section class=whole><h2>Calculation</h2>\n<dl class=wide>\n", out);
    html_fact(out, "Method",
              "Daylight coefficients by radiosity, under Perez skies. The direct sun is traced at "
              "its true place in each step. Electric light is left out.");
    write_solver(out, r->scene);
    html_fact(out, "Model", "%zu triangles, %zu sensors", surfaces.count, r->scene->sensor_count);
    write_origin(out, r->scene, NULL);
    fputs("</dl></section>\n", out);
    return LAMBERT_OK;
}

lambert_status lambert_write_year_report(const lambert_year *year, const char *path,
                                         lambert_error *error) {
    year_report r = {.year = year, .scene = year->scene, .error = error};
    lambert_status status = page_save(path, write_page, &r, error);
    arena_release(&r.memory);
    return status;
}
