/* Patches are fine where the cameras looked, and where light squeezed through, when they were laid.
 */
#ifndef SIM_RELIGHT_REMESH_H
#define SIM_RELIGHT_REMESH_H

#include "sim/solution.h"

/* Whether patches laid for the solution's present scene would be clearly better. */
lambert_status solution_is_outgrown(lambert_solution *solution, bool *outgrown,
                                    lambert_error *error);

#endif
