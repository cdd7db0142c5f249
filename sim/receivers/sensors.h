/* The illuminance at sensors, to the standard error that the quality asks for. */
#ifndef SIM_RECEIVERS_SENSORS_H
#define SIM_RECEIVERS_SENSORS_H

#include "sim/receivers/gather.h"

/* The most that a noisy sensor may pass the preset's limit of batches. */
enum { LATE_BATCH_FACTOR = 64 };

lambert_status sensors_measure(job *j, const world *w, const scene_sensor *sensors, size_t count,
                               lambert_reading *readings);

/* Warns if the readings' errors miss the promise. */
void warn_of_readings(const job *j, const world *w, const lambert_reading *readings, size_t count);

/* Sets where each sensor's rays start: just clear of a surface on which it lies, and in front of a
 * wall in which it stands. The seeds count up from `first_seed`. */
lambert_status sensors_place(const job *j, const world *w, const scene_sensor *sensors,
                             size_t count, uint first_seed, receiver *receivers);

/* A reading of 0 lx. */
lambert_reading reading_of(const scene_sensor *sensor);

/* Finds the sensors that are inside solids: tests the readings that have `buried` set, and clears
 * it where the sensor is not in one. `plan` must gather all light. */
lambert_status confirm_buried(job *j, const world *w, gather_plan plan, lambert_reading *readings,
                              size_t count);

#endif
