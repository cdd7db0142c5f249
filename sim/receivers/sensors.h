/* Illuminance at single points, to the accuracy that the quality asks. */
#ifndef SIM_RECEIVERS_SENSORS_H
#define SIM_RECEIVERS_SENSORS_H

#include "sim/solution.h"

lambert_status sensors_read(lambert_solution *solution, const scene_sensor *sensors, size_t count,
                            lambert_reading *readings, lambert_error *error);

#endif
