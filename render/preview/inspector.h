/* Questions about the spot that a user has picked: its light, and where its patch gathers from. */
#ifndef RENDER_PREVIEW_INSPECTOR_H
#define RENDER_PREVIEW_INSPECTOR_H

#include "sim/relight/progressive.h"

/* Its buffers are the solution's. */
typedef struct tracer {
    uint patch;           /* or NONE */
    device_buffer *marks; /* a pyramid: 1 where a link of the patch ends */
    device_buffer *ends;
    size_t link_count;
    lambert_link links[LINKS_PER_ROW];
} tracer;

lambert_status tracer_create(tracer *t, lambert_solution *solution, lambert_error *error);

/* Traces the patch at a spot. There is none without a spot, or before the links are cast. */
lambert_status tracer_update(tracer *t, const live *light, const lambert_spot *spot,
                             lambert_error *error);

/* From a finished solution. Leaves `lux` alone if the spot is no longer there. */
lambert_status measure_spot(lambert_solution *solution, const lambert_spot *spot, double *lux,
                            lambert_error *error);

#endif
