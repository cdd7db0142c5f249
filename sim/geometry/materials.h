/* What the kernels need to find colour and opacity on the triangles whose material varies. */
#ifndef SIM_GEOMETRY_MATERIALS_H
#define SIM_GEOMETRY_MATERIALS_H

#include "sim/solution.h"

/* Creates or replaces the solution's paints, coats and texels. Needs the mesh. */
lambert_status paints_upload(lambert_solution *solution, arena *scratch, lambert_error *error);

#endif
