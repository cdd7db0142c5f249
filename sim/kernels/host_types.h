/* The types that kernels share with the host, with conversions for host code. */
#ifndef SIM_KERNELS_HOST_TYPES_H
#define SIM_KERNELS_HOST_TYPES_H

#include "base/vec.h"
#include "sim/kernels/types.h"

static inline xyz pack(vec3 a) {
    return (xyz){(float)a.x, (float)a.y, (float)a.z};
}

static inline vec3 unpack(xyz a) {
    return (vec3){a.x, a.y, a.z};
}

static inline vec3 rgb_of(float4 a) {
    return (vec3){a.x, a.y, a.z};
}

static inline receiver receiver_of(oriented_point point, uint seed) {
    return (receiver){point, seed, .sample_factor = 1, .ray_factor = 1};
}

/* On a flat surface. */
static inline receiver receiver_at(xyz position, xyz normal, uint seed) {
    return receiver_of((oriented_point){position, normal, normal}, seed);
}

#endif
