/* How well finished patches suit a scene whose cameras or lights have moved since. */
#ifndef SIM_TRANSPORT_MESH_ERROR_H
#define SIM_TRANSPORT_MESH_ERROR_H

#include "sim/solution.h"

/* The error that grids.c keeps least, for the visits of the solution's scene, over the least that
 * as many patches could give. It is at least 1, and more than that even for fresh patches. */
lambert_status patches_misfit(const lambert_solution *solution, double *misfit, workspace *scratch,
                              lambert_error *error);

#endif
