/* The report's sections on the conditions of the calculation: daylight, materials and settings. */
#include "base/paths.h"
#include "base/srgb.h"
#include "report/report.h"
#include "scene/config/config.h"
#include "scene/material/surface.h"
#include "sim/geometry/mesh.h"

enum { MAX_FILES = 30 };

void write_place(FILE *out, const char *name, double latitude, double longitude) {
    fputs("<dt>Place</dt><dd>", out);
    if (*name)
        html_name(out, name);
    fprintf(out, "%s%g&deg; %c, %g&deg; %c</dd>\n", *name ? ", " : "", fabs(latitude),
            latitude < 0 ? 'S' : 'N', fabs(longitude), longitude < 0 ? 'W' : 'E');
}

static void write_sun(const report *r, const config_section *section) {
    const lambert_scene *scene = r->scene;
    if (config_given(section, SUN_TIME)) {
        char time[64];
        value_format(&key_specs[SUN_TIME], config_vector(section, SUN_TIME), time, sizeof time);
        write_place(r->out, "", config_number(section, SUN_LATITUDE),
                    config_number(section, SUN_LONGITUDE));
        html_fact(r->out, "Time", "%s", time);
    }
    vec3 sun = scene->sun.direction, east = vec_cross(scene->north, scene->up);
    double altitude = degrees(asin(clamp(vec_dot(sun, scene->up), -1, 1)));
    double azimuth = degrees(atan2(vec_dot(sun, east), vec_dot(sun, scene->north)));
    html_fact(r->out, "Sun's position", "Altitude %.1f&deg;, azimuth %.1f&deg; from north",
              altitude, fmod(azimuth + 360, 360));
    html_fact(r->out, "Sunlight", "%s lx, facing the sun",
              figure(luminance(scene->sun.illuminance)).text);
}

static void write_sky(const report *r, const config_section *section) {
    int model = config_choice(section, SKY_MODEL);
    const sky_map *map = &r->scene->sky.map;
    if (map->image)
        html_fact(r->out, "Sky", "Photographed, turned by %g&deg;",
                  config_number(section, SKY_ROTATION));
    else if (model >= SKY_CIE1)
        html_fact(r->out, "Sky", "CIE general sky, type %d", 1 + model - SKY_CIE1);
    else
        html_fact(r->out, "Sky", "%s", model == SKY_OVERCAST ? "CIE overcast" : "Uniform");
    html_fact(r->out, "Skylight", "%s lx on open ground%s", figure(r->scene->sky.level_lux).text,
              map->lends_sun ? ", with the sun" : "");
    if (!map->image || map->has_ground)
        html_fact(r->out, "Ground reflectance", "%.3g %%",
                  100 * luminance(config_vector(section, SKY_GROUND_REFLECTANCE)));
}

void write_daylight(const report *r) {
    const config_section *sun = config_first(r->scene->config, SECTION_SUN);
    const config_section *sky = config_first(r->scene->config, SECTION_SKY);
    if (!sun && !sky)
        return;
    fputs("<section class=whole><h2>Daylight</h2>\n<dl class=wide>\n", r->out);
    if (sun || r->scene->sky.map.lends_sun)
        write_sun(r, sun);
    if (sky)
        write_sky(r, sky);
    fputs("</dl></section>\n", r->out);
}

/* Says how much of a material's reflectance is specular, and of its transmittance diffuse. */
static void write_lobes(FILE *out, const scene_material *m) {
    double percent = 100 * material_sheet_opacity(m);
    if (material_is_specular(m))
        fprintf(out, "<br><small>%.0f&nbsp;%% specular, roughness %.2g</small>",
                percent * luminance(material_mean_specular(m)),
                m->roughness * material_map_mean(m, MAP_ROUGHNESS).r);
    if (material_is_translucent(m))
        fprintf(out, "<br><small>%.0f&nbsp;%% transmitted diffusely</small>",
                percent * luminance(material_mean_diffuse_transmittance(m)));
}

static void write_material(FILE *out, const lambert_scene *scene, const scene_material *m,
                           double area_m2) {
    bool is_glass = material_is_glass(m);
    vec3 reflectance = material_total_reflectance(m);
    double transmittance = luminance(material_total_transmittance(m));
    double emission = luminance(material_mean_emission(m)) / scene->maintenance_factor;
    fprintf(out, "<tr><th><span class=swatch style=\"background:#%06x\"></span></th><th>",
            srgb_hex(is_glass ? m->glass.transmittance : reflectance));
    html_name(out, m->name);
    write_lobes(out, m);
    fputs("</th>", out);
    html_figure_cell(out, area_m2, true);
    html_figure_cell(out, 100 * luminance(reflectance), !is_glass);
    html_figure_cell(out, 100 * transmittance, transmittance > 0);
    html_figure_cell(out, emission, emission > 0);
    fputs("</tr>\n", out);
}

lambert_status write_materials(FILE *out, const lambert_scene *scene, const mesh *m, arena *scratch,
                               lambert_error *error) {
    double *areas;
    TRY(ALLOCATE(scratch, areas, scene->material_count, error));
    for (size_t i = 0; i < m->count; i++)
        areas[m->attributes[i].material] += m->triangles[i].area_m2;
    if (m->count == 0)
        return LAMBERT_OK;
    fputs("<section><h2>Materials</h2>\n<table><thead><tr><th></th><th>Material</th>"
          "<td>Area<br>m&sup2;</td><td>Reflectance<br>%</td><td>Transmittance<br>%</td>"
          "<td>Emission<br>cd/m&sup2;</td></tr></thead>\n",
          out);
    size_t used = 0;
    for (size_t i = 0; i < scene->material_count; i++)
        if (areas[i] > 0 && used++ < MAX_ROWS)
            write_material(out, scene, &scene->materials[i], areas[i]);
    html_end_table(out, used, MAX_ROWS);
    fputs("</section>\n", out);
    return LAMBERT_OK;
}

/* Files are named without their folders, which are private to the author. */
static void write_files(FILE *out, const lambert_scene *scene) {
    fputs("<dt>Files</dt><dd>", out);
    html_name(out, path_leaf(scene->path));
    for (size_t i = 0; i < min_size(scene->file_count, MAX_FILES); i++) {
        const char *leaf = path_leaf(scene->files[i].path);
        bool is_new = !text_equal_nocase(leaf, path_leaf(scene->path));
        for (size_t k = 0; k < i; k++)
            is_new &= !text_equal_nocase(leaf, path_leaf(scene->files[k].path));
        if (is_new) {
            fputs(", ", out);
            html_name(out, leaf);
        }
    }
    fputs(scene->file_count > MAX_FILES ? " and more</dd>\n" : "</dd>\n", out);
}

void write_origin(FILE *out, const lambert_scene *scene, const lambert_device *device) {
    write_files(out, scene);
    fprintf(out, "<dt>Program</dt><dd>lambert %s%s", lambert_version(), device ? ", on " : "");
    if (device)
        html_name(out, lambert_device_describe(device)->name);
    fputs("</dd>\n", out);
}

void write_solver(FILE *out, const lambert_scene *scene) {
    const scene_solver *solver = &scene->solver;
    if (solver->bounces == BOUNCES_UNLIMITED)
        html_fact(out, "Reflections", "All");
    else
        html_fact(out, "Reflections", "%d", solver->bounces);
    html_fact(out, "Quality", "%s, seed %lu", key_specs[SOLVER_QUALITY].keywords[solver->quality],
              (unsigned long)solver->seed);
    html_fact(out, "Errors",
              "Bounds that hold for 19 values in 20. They cover the calculation, "
              "and not how well the model matches the building.");
    if (solver->patch_size_m > 0)
        html_fact(out, "Patch size", "%g m", solver->patch_size_m);
}

void write_settings(const report *r) {
    FILE *out = r->out;
    fputs("<section class=whole><h2>Calculation</h2>\n<dl class=wide>\n", out);
    html_fact(out, "Maintenance factor", "%g, for electric light only",
              r->scene->maintenance_factor);
    html_fact(out, "Method", "Radiosity, with diffuse surfaces and clear glass");
    write_solver(out, r->scene);
    html_fact(out, "Model", "%llu triangles, %llu patches", (unsigned long long)r->stats.triangles,
              (unsigned long long)r->stats.patches);
    write_origin(out, r->scene, r->device);
    fputs("</dl></section>\n", out);
}
