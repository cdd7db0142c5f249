/* A lighting report: what is gathered for it, and the parts that write it. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "report/power.h"
#include "report/site.h"
#include "report/svg.h"

/* These keep a report small, whatever the scene. */
enum { MOST_ROWS = 500, MOST_PLOTS = 100 };

typedef struct report {
    const lambert_solution *solution;
    const lambert_scene *scene;
    const lambert_report_options *contents;
    double sky_lux; /* there are daylight factors if it is above 0 */
    site site;
    schedule schedule;
    power power;
    byte_span view, backdrop; /* JPEG: the picture, and what lies under the plan */

    FILE *out;
    arena memory;
    lambert_error *error;
} report;

void write_style(FILE *out);
void write_headlines(const report *r);
void write_summaries(const report *r);
void write_plan(const report *r);
lambert_status write_grids(report *r);
void write_surfaces(const report *r);
void write_luminaires(const report *r);
void write_daylight(const report *r);
lambert_status write_materials(report *r);
void write_settings(const report *r);

#endif
