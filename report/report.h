/* A lighting report as one HTML page with inline SVG: its data, and the writers of its sections. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "report/markup.h"
#include "report/schedule.h"
#include "report/storey.h"

/* These limits keep a report small, whatever the scene. */
enum { MAX_ROWS = 500, MAX_PLOTS = 100 };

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

/* Plots a level grid as on the plan, and any other grid upright and from the front. */
lambert_status plot_draw(const report *r, const scene_grid *grid, color_scale scale,
                         arena *scratch);

#endif
