/* Finds the points on fronts that other faces keep all light from. */
#ifndef SIM_RECEIVERS_COVERED_H
#define SIM_RECEIVERS_COVERED_H

#include "sim/receivers/gather.h"

/* Point i lies a ray offset above the front of the mesh's triangle `triangles[i]`. */
lambert_status find_covered_points(const job *j, const world *w, const receiver *points,
                                   const uint *triangles, size_t count, bool *is_covered);

#endif
