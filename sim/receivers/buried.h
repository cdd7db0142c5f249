/* Finds the sensors that are inside furniture, and so say nothing of a room's light. */
#ifndef SIM_RECEIVERS_BURIED_H
#define SIM_RECEIVERS_BURIED_H

#include "sim/receivers/gather.h"

/* Clears `buried` in those readings where it is set without cause. `plan` gathers all light. */
lambert_status confirm_buried(job *j, const world *w, gather_plan plan, lambert_reading *readings,
                              size_t count);

#endif
