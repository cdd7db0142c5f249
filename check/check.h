/* The parts of lambert_check. They look at the mesh that a run would, but need no device. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include "scene/material/surface.h"
#include "sim/geometry/search.h"

typedef struct inspection {
    const lambert_scene *scene;
    mesh mesh;
    host_bvh world;
    arena kept, scratch;
    lambert_checkup *checkup;
    lambert_error *error;
} inspection;

/* Adds a finding with a count of 1, or counts one more if the last is of that kind. `kind` must be
 * static. */
lambert_finding *report_finding(inspection *in, const char *kind, const char *advice, vec3 position,
                                const char *where, ...) PRINTF_LIKE(5, 6);

lambert_status check_faces(inspection *in);
void check_solids(inspection *in);
void check_uplight(inspection *in);
lambert_status forecast_run(inspection *in);

#endif
