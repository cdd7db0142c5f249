/* Bit operations that host and kernels share. This file compiles as C and as OpenCL C. */
#ifndef SIM_KERNELS_BITS_H
#define SIM_KERNELS_BITS_H

#ifndef __OPENCL_VERSION__
#include "sim/kernels/types.h"
#endif

static inline uint reverse_bits(uint x) {
    x = (x & 0x55555555U) << 1 | (x >> 1 & 0x55555555U);
    x = (x & 0x33333333U) << 2 | (x >> 2 & 0x33333333U);
    x = (x & 0x0f0f0f0fU) << 4 | (x >> 4 & 0x0f0f0f0fU);
    x = (x & 0x00ff00ffU) << 8 | (x >> 8 & 0x00ff00ffU);
    return x << 16 | x >> 16;
}

#endif
