/* Stage 1: puts the mesh and its BVH on the device. */
#ifndef SIM_GEOMETRY_GEOMETRY_H
#define SIM_GEOMETRY_GEOMETRY_H

#include "sim/solution.h"

lambert_status geometry_upload(lambert_solution *solution, workspace *scratch,
                               lambert_error *error);

/* Sends the mesh's facets again, after the host has changed them. */
lambert_status geometry_update_attributes(lambert_solution *solution, lambert_error *error);

#endif
