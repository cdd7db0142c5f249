/* A lighting report as one HTML page with inline SVG: its data, and the writers of its sections. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "report/page.h"
#include "report/storey.h"

/* ---- The luminaire schedule, and lighting power density ---- */

enum { MAX_TYPES = 100 };

/* Lights that differ only in name, place and aim. */
typedef struct light_type {
    const scene_light *first;
    size_t count;
    bool has_other_names;
    const char *group; /* or "" */
    double lumens;     /* of one light, when new and undimmed */
    double dim;        /* the output from 0 to 1, including the group's dimming */
    double kelvin;     /* 0 for a light given by colour */
} light_type;

typedef struct schedule {
    size_t type_count;
    light_type types[MAX_TYPES];
    size_t *type_of; /* by light; MAX_TYPES for a light whose type is not listed */
    size_t unlisted; /* lights whose types are not listed */

    /* Totals of all lights. Dimming is taken to save power in proportion. */
    double lumens, watts, dimmed_watts;
    size_t unrated; /* lights whose watts are unknown */
} schedule;

lambert_status schedule_build(const lambert_scene *scene, schedule *s, arena *owner,
                              lambert_error *error);

/* Whether two lights have the same polar curve. */
bool same_curve(const scene_light *a, const scene_light *b);

/* The number of the CSS class that gives a type its colour. */
static inline size_t type_hue(size_t type) {
    return type % 6;
}

/* Lighting power density. A figure is 0 where it is unknown or would mislead. */
typedef struct power_density {
    bool is_floor; /* the area is the [room] sections' floors, or else the level grids */
    double area_m2;
    double mean_lux;       /* on the level grids */
    double per_m2;         /* W, undimmed */
    double per_m2_100_lux; /* W, as dimmed */
} power_density;

lambert_status find_power_density(const lambert_scene *scene, const schedule *s,
                                  const lambert_reading *readings, power_density *found,
                                  arena *scratch, lambert_error *error);

bool has_daylight(const lambert_scene *scene);
bool has_emission(const lambert_scene *scene);

static inline vec3 grid_area(const scene_grid *grid) {
    return vec_cross(grid->edge1, grid->edge2);
}

/* ---- The page ---- */

/* A grid with more sensors along an edge is plotted from the means of blocks. */
enum { MAX_CELLS_A_SIDE = 120 };

typedef struct report {
    const struct mesh *mesh;
    const lambert_device *device;
    lambert_stats stats;
    const lambert_scene *scene;
    const lambert_report_options *contents;
    double sky_lux; /* daylight factors are shown if above 0 */
    storey storey;
    schedule schedule;
    power_density power;
    byte_span view, backdrop; /* JPEG: the camera's view, and the view from above under the plan */

    FILE *out;
    arena memory;
    lambert_error *error;
} report;

void write_headlines(const report *r);
void write_summaries(const report *r);
void write_plan(const report *r);
lambert_status write_grids(report *r);
void write_surfaces(const report *r);
void write_luminaires(const report *r);
void write_daylight(const report *r);
void write_settings(const report *r);

/* Plots a level grid as on the plan, and any other grid upright and from the front. */
lambert_status plot_draw(const report *r, const scene_grid *grid, color_scale scale,
                         arena *scratch);

#endif
