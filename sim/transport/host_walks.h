/* The `walk` kernel's counterpart on the host, for planning a run without a device. */
#ifndef SIM_TRANSPORT_HOST_WALKS_H
#define SIM_TRANSPORT_HOST_WALKS_H

#include "sim/geometry/search.h"

/* Fills `steps` points and cosines to the sun for each start. `sun` may be zero. */
void walk_on_host(const host_bvh *world, const ray *starts, size_t count, size_t steps, vec3 sun,
                  surface_point *points, float *sunlit);

#endif
