/* Puts the emitting triangles on the device, in a light tree. */
#ifndef SIM_LIGHTS_EMITTERS_H
#define SIM_LIGHTS_EMITTERS_H

#include "sim/solution.h"

/* Their buffers go into the solution's surface pool. */
lambert_status emitters_upload(lambert_solution *solution, arena *scratch, lambert_error *error);

#endif
