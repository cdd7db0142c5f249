/* Finds the sensors that are inside solids, and so say nothing of a room's light. */
#ifndef SIM_RECEIVERS_BURIED_H
#define SIM_RECEIVERS_BURIED_H

#include "sim/receivers/gather.h"

/* Tests the readings that have `buried` set, and clears it where the sensor is not in a solid.
 * `plan` must gather all light. */
lambert_status confirm_buried(job *j, const world *w, gather_plan plan, lambert_reading *readings,
                              size_t count);

#endif
