/* Sorts sensors onto sheets, and finds the sensor that each pixel of a sheet shows.
 *
 * A sheet is the plan of a storey, or a wall's or ceiling's grid seen from its front. A grid that
 * would cover an earlier one goes onto a further sheet. */
#ifndef REPORT_YEAR_SHEETS_H
#define REPORT_YEAR_SHEETS_H

#include "base/sort.h"
#include "report/storey.h"

#define NO_SENSOR UINT32_MAX

/* A sheet is as wide as the page, or half as wide. */
#define PAGE_WIDTH 680.0

typedef struct sheet_label {
    size_t grid;
    vec3 position; /* on the drawing */
} sheet_label;

/* Must not move, since its drawing points at its storey. */
typedef struct sheet {
    bool is_plan;
    vec3 right, top; /* its axes in the scene */
    storey storey;   /* in those axes; only a plan has a viewpoint */
    double width;
    drawing drawing;
    double lowest_m, highest_m; /* of its sensors */

    size_t columns, rows;
    uint32_t *sensors; /* by pixel from the top left, or NO_SENSOR */
    size_t label_count;
    sheet_label *labels; /* one for each of its grids */
} sheet;

/* The sensors that are on no sheet yet. */
typedef struct sheet_queue {
    const lambert_scene *scene;
    struct grid_shape *shapes; /* by grid */
    uint32_t *grids;           /* by sensor */
    size_t count;
    keyed *sensors; /* by sheet, then by number */
} sheet_queue;

lambert_status sheet_queue_fill(const lambert_scene *scene, sheet_queue *queue, arena *memory,
                                lambert_error *error);

/* Takes the next sheet from a queue that is not empty. It is to be drawn into `out`. */
lambert_status sheet_take(sheet_queue *queue, FILE *out, sheet *s, arena *memory,
                          lambert_error *error);

#endif
