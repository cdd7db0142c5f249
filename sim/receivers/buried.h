/* Tells sensors that are inside furniture, and so say nothing of a room's light. */
#ifndef SIM_RECEIVERS_BURIED_H
#define SIM_RECEIVERS_BURIED_H

#include "sim/solution.h"

/* Takes readings whose `buried` is a suspicion, and clears it where that is unfounded. `plan` is
 * one that gathers all light. */
lambert_status burial_confirm(const lambert_solution *solution, gather_plan plan,
                              lambert_reading *readings, size_t count, lambert_error *error);

#endif
