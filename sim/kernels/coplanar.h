/* The rule for coplanar faces, of which only one is visible. It compiles as C and OpenCL C. */
#ifndef SIM_KERNELS_COPLANAR_H
#define SIM_KERNELS_COPLANAR_H

#ifndef __OPENCL_VERSION__
#include <stdbool.h>

#include "sim/kernels/types.h"
#endif

/* Two sides are coplanar where they are at most COPLANAR_GAP ray offsets apart, if the cosine
 * between their normals is at least PARALLEL_COSINE. */
#define COPLANAR_GAP 0.5F
#define PARALLEL_COSINE 0.99F

/* A triangle's priority is the bits of its face's area, which sort as the area does, plus this bit
 * unless the face emits. */
#define PRIORITY_OF_NON_EMITTER (1U << 31)

/* Whether `side` hides a coplanar `other`. A front hides a back; then the lower priority wins, so
 * an emitter or else the smaller face; then the earlier triangle. */
static inline bool side_hides(uint side, uint priority, uint other, uint other_priority) {
    if ((side ^ other) & 1)
        return other & 1;
    return priority != other_priority ? priority < other_priority : side < other;
}

#endif
