/* Points on the fronts of faces that other faces keep all light from. */
#ifndef SIM_RECEIVERS_COVERED_H
#define SIM_RECEIVERS_COVERED_H

#include "sim/solution.h"

/* The points are lifted from the fronts of those triangles of the mesh. */
lambert_status hiding_find(const lambert_solution *solution, const receiver *points,
                           const uint *triangles, size_t count, bool *is_hidden,
                           lambert_error *error);

#endif
