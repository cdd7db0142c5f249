/* The mean illuminance of materials, objects and faces. */
#ifndef SIM_RECEIVERS_AVERAGES_H
#define SIM_RECEIVERS_AVERAGES_H

#include "sim/receivers/gather.h"

/* The caller frees `*surfaces`. */
lambert_status surfaces_measure(job *j, const world *w, lambert_grouping by,
                                lambert_surface **surfaces, size_t *count);

#endif
