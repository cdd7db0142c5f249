/* The first points of Sobol's sequence in four dimensions, in an order that keeps neighbours
 * together: their rays take the same way through the BVH. All coordinates have their bits reversed.
 */
#ifndef THERMAL_VIEWFACTORS_MATRIX_SOBOL_H
#define THERMAL_VIEWFACTORS_MATRIX_SOBOL_H

#include "thermal/viewfactors/matrix/types.h"

enum { SOBOL_BITS = 24 };

/* A point is the exclusive or of one vector for each bit of its number. */
typedef struct sobol_net {
    sobol_point vectors[SOBOL_BITS];
} sobol_net;

/* Of 2^bits points. */
sobol_net sobol_net_of(int bits);

sobol_point sobol_point_of(const sobol_net *net, uint number);

#endif
