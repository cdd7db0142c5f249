/* The kernels' records, for host code. */
#ifndef SIM_KERNELS_RECORDS_H
#define SIM_KERNELS_RECORDS_H

#include "base/vec.h"
#include "sim/kernels/types.h"

static inline xyz pack(vec3 a) {
    return (xyz){(float)a.x, (float)a.y, (float)a.z};
}

static inline vec3 unpack(xyz a) {
    return (vec3){a.x, a.y, a.z};
}

#endif
