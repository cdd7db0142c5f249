/* An independent check of a solution, by dual-weighted residuals (Becker and Rannacher, 2001).
 *
 * A random walk starts at a sensor, or a point in view. It gathers the light there, and moves along
 * one of the gather's rays, drawn by its light. At the point where that ray read a patch it gathers
 * again; the difference from what was read is the residual. The residuals' weighted sum along the
 * walk has the reading's error as its mean, whatever the patches hold. The solution only steers the
 * walks, and cancels most of their noise. */
#ifndef SIM_RECEIVERS_VERIFICATION_H
#define SIM_RECEIVERS_VERIFICATION_H

#include "sim/receivers/gather.h"

/* Sets the verdict of a world's radiosity, which must have all bounces. */
lambert_status verify(job *j, const world *w);

/* The bias at one of the scene's sensors: a root mean square, relative to its reading. */
double sensor_bias(const world *w, size_t sensor);

/* The same for the mean of a surface with that illuminance. */
double surface_bias(const world *w, double lux);

/* Warns if the promise is missed in view, and tells whether it did. Sensors warn by their readings.
 */
bool warn_of_bias(const job *j, const world *w);

#endif
