/* Where the rays of sensors start. */
#ifndef SIM_RECEIVERS_SENSOR_OFFSET_H
#define SIM_RECEIVERS_SENSOR_OFFSET_H

#include "sim/solution.h"

/* Just clear of a surface on which each lies, and in front of a wall in which it stands. */
lambert_status footing_find(const lambert_solution *solution, const scene_sensor *sensors,
                            size_t count, receiver *receivers, lambert_error *error);

#endif
