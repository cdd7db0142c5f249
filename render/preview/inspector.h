/* The link inspector: where the patch that a user has picked gathers its light from, and how much
 * light the picked point gets. */
#ifndef RENDER_PREVIEW_INSPECTOR_H
#define RENDER_PREVIEW_INSPECTOR_H

#include "sim/relight/progressive.h"

typedef struct inspector {
    uint patch;           /* or NONE */
    device_buffer *marks; /* by node: 1 where a link of the patch ends */
    device_buffer *ends;
    size_t link_count;
    lambert_link links[LINKS_PER_ROW];
} inspector;

lambert_status inspector_create(const job *j, const transport *t, device_pool *pool, inspector *in);

/* Lists the links of the patch at a point. There are none if `spot` is NULL, or before they are
 * cast. */
lambert_status inspector_update(const job *j, const progressive *light, const lambert_spot *spot,
                                inspector *in);

/* Measures a solved world at a picked point. Leaves `lux` alone if its surface is no longer there.
 */
lambert_status measure_spot(job *j, const world *w, const lambert_spot *spot, double *lux);

#endif
