/* A grid's readings in false colour, with isolines, values and a legend. */
#ifndef REPORT_PLOT_H
#define REPORT_PLOT_H

#include "report/report.h"

/* A grid with more sensors along an edge is drawn from the means of blocks. */
enum { MOST_CELLS_A_SIDE = 120 };

/* A level grid is drawn as on the plan, and any other upright and from the front. */
lambert_status plot_draw(const report *r, const scene_grid *grid, color_scale scale,
                         arena *scratch);

#endif
