/* Sobol's sequence in four dimensions, reordered so that successive points are neighbours and their
 * rays traverse the BVH coherently. All coordinates have their bits reversed. */
#ifndef THERMAL_VIEWFACTORS_SOBOL_H
#define THERMAL_VIEWFACTORS_SOBOL_H

#include "thermal/viewfactors/types.h"

enum { SOBOL_BITS = 24 };

/* Direction numbers: a point is the exclusive or of one vector for each set bit of its index. */
typedef struct sobol_net {
    sobol_point vectors[SOBOL_BITS];
} sobol_net;

/* The net of the first 2^bits points. */
sobol_net sobol_net_of(int bits);

sobol_point sobol_point_of(const sobol_net *net, uint number);

#endif
