/* The parts of lambert_check. They examine the mesh that a run would use, but need no device. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include "scene/material/surface.h"
#include "sim/geometry/search.h"

typedef struct inspection {
    const lambert_scene *scene;
    mesh mesh;
    host_bvh host;
    arena kept, scratch;
    lambert_checkup *checkup;
    lambert_error *error;
} inspection;

/* Adds a finding with a count of 1, or counts one more if the last finding is of the same kind.
 * `kind` must be static. */
lambert_finding *report_finding(inspection *in, const char *kind, const char *advice, vec3 position,
                                const char *where, ...) PRINTF_LIKE(5, 6);

lambert_status check_faces(inspection *in);

/* Sets the check result's `render` and `measure`. */
lambert_status forecast_costs(inspection *in);

#endif
