/* The illuminance at sensors, to the standard error that the quality asks for. */
#ifndef SIM_RECEIVERS_SENSORS_H
#define SIM_RECEIVERS_SENSORS_H

#include "sim/receivers/gather.h"

/* The most that a noisy sensor may pass the preset's limit of batches. */
enum { LATE_BATCH_FACTOR = 64 };

lambert_status sensors_measure(job *j, const world *w, const scene_sensor *sensors, size_t count,
                               lambert_reading *readings);

/* One batch of a sensor's samples, with all of the world's light. */
gather_plan plan_sensors(const world *w);

/* The probability that a normal error is larger than `bound`. */
static inline double chance_beyond(double bound, double standard_error) {
    return erfc(bound / sqrt(2) / (standard_error + 1e-30));
}

/* The relative standard error at which a sensor is done: at first, or once it has had the preset's
 * usual limit of work. */
double sensor_tolerance(const world *w, bool is_late);

/* A sensor's relative variance, raised to its neighbours' mean. `sums` are the `count` + 1 prefix
 * sums of all their variances, in an order that keeps neighbours together. */
double pooled_variance(const double *sums, size_t count, size_t sensor);

/* Warns if the errors of all the scene's readings miss the promise. `shared_bias` is relative. */
void warn_of_readings(const job *j, const lambert_scene *scene, const lambert_reading *readings,
                      double shared_bias);

/* Sets where each sensor's rays start: just clear of a surface on which it lies, and in front of a
 * wall in which it stands. The seeds count up from `first_seed`. */
lambert_status sensors_place(const job *j, const world *w, const scene_sensor *sensors,
                             size_t count, uint first_seed, receiver *receivers);

/* A reading of 0 lx. */
lambert_reading reading_of(const scene_sensor *sensor);

/* A sensor may be buried if back sides take some of its view, or if it is dark: just under the next
 * box of a stack it sees hardly any backs. */
static inline bool may_be_buried(double back_fraction, double lux) {
    return back_fraction > 0.02 || lux == 0;
}

/* Finds the sensors that are inside solids: tests the readings that have `buried` set, and clears
 * it where the sensor is not in one. `plan` must gather all light. */
lambert_status confirm_buried(job *j, const world *w, gather_plan plan, lambert_reading *readings,
                              size_t count);

#endif
