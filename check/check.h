/* The parts of lambert_check. They examine the mesh that a run would use, but need no device. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include "scene/material/surface.h"
#include "sim/geometry/findings.h"

typedef struct inspection {
    const lambert_scene *scene;
    mesh mesh;
    host_bvh host;
    arena kept, scratch;
    lambert_checkup *checkup;
    finding_list findings; /* the checkup's */
    lambert_error *error;
} inspection;

/* Sets the check result's `render` and `measure`. */
lambert_status forecast_costs(inspection *in);

#endif
