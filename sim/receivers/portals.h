/* Finds what gather rays should aim at. Scouts, where the viewpoints look, each report a ray that
 * brought light; where the bright ones crowd together lies a window, a doorway or a sun patch. Aims
 * only steer rays: poor ones cost noise, never bias. */
#ifndef SIM_RECEIVERS_PORTALS_H
#define SIM_RECEIVERS_PORTALS_H

#include "sim/solution.h"

/* Sets the solution's aims for the light that `flags` names: GATHER_SKY, GATHER_REFLECTED or both.
 */
lambert_status aims_learn(lambert_solution *solution, uint flags, workspace *scratch,
                          lambert_error *error);

/* The last stage of solving: aims for all the light, as probes will see it. */
lambert_status aims_for_probes(lambert_solution *solution, workspace *scratch,
                               lambert_error *error);

static inline uint aims_flag(const lambert_solution *solution) {
    return solution->has_portals ? GATHER_GUIDED : 0;
}

#endif
