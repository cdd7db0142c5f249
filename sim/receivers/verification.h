/* An independent check of a solution. Walks measure its error at sensors and at points in view (see
 * residuals.h), until a sequential test can tell whether it keeps the quality's promise. */
#ifndef SIM_RECEIVERS_VERIFICATION_H
#define SIM_RECEIVERS_VERIFICATION_H

#include "sim/receivers/gather.h"

/* Sets the verdict of a world's radiosity, which must have all bounces. */
lambert_status verify(job *j, const world *w);

/* The bias at one of the scene's sensors: a root mean square, relative to its reading. */
double sensor_bias(const world *w, size_t sensor);

/* Sensors share their bias, so it does not average out over them. In three runs of four their mean
 * error is within this many times its root mean square. */
#define SHARED_BOUND 1.15

/* The bias of the mean of a surface with that illuminance. */
double surface_bias(const world *w, double lux);

/* Warns if the promise is missed in view, and tells whether it did. Sensors warn by their readings.
 */
bool warn_of_bias(const job *j, const world *w);

#endif
