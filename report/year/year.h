/* A daylight report on a year's results: its data, and the writers of its sections. */
#ifndef REPORT_YEAR_YEAR_H
#define REPORT_YEAR_YEAR_H

#include "annual/year.h"
#include "report/page.h"

/* A metric that is shown in false colour. */
typedef struct metric_map {
    const char *name, *unit;
    const char *meaning; /* HTML */
    size_t offset;       /* in lambert_year_metrics */
    enum { PERCENTAGE, LINEAR, LOGARITHMIC } scaling;
    double outlined; /* plans outline the area above this value; 0 for none */
} metric_map;

extern const metric_map metric_maps[LAMBERT_YEAR_MAPS];

typedef struct year_report {
    const lambert_year *year;
    const lambert_scene *scene;
    lambert_year_summary *summaries; /* by grid */
    lambert_year_map maps[LAMBERT_YEAR_MAPS];

    FILE *out;
    arena memory;
    lambert_error *error;
} year_report;

static inline bool faces_up(const lambert_scene *scene, const scene_sensor *sensor) {
    return vec_dot(sensor->normal, scene->up) > 0.9;
}

/* A short list of points without areas gets a table, and is on no plan. */
static inline bool is_tabulated(const lambert_scene *scene, const scene_grid *list) {
    return list->count > 0 && list->count <= MAX_LISTED_POINTS &&
           scene->sensors[list->first].area_m2 == 0;
}

/* The name of a month, from 1, in three letters. */
const char *month_name(int month);

/* The headline figures, the table of spaces, and LEED's credit. */
void write_spaces(const year_report *r);
void write_point_tables(const year_report *r);
lambert_status write_year_plans(year_report *r);
lambert_status write_hour_maps(year_report *r);

#endif
