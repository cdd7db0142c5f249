/* Puts lamps on the device, with their tree and the tables of the photometric ones. */
#ifndef SIM_LIGHTS_LAMPS_H
#define SIM_LIGHTS_LAMPS_H

#include "sim/solution.h"

/* Leaves out those that are off, and fills in what the solution's `light_setup` says of lamps. */
lambert_status lamps_upload(lambert_solution *solution, const scene_light *lights, size_t count,
                            arena *scratch, lambert_error *error);

#endif
