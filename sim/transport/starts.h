/* The first rays of the random walks that sample importance. */
#ifndef SIM_TRANSPORT_STARTS_H
#define SIM_TRANSPORT_STARTS_H

#include "sim/geometry/mesh.h"

/* Draws rays from the cameras, sensors or surfaces that `focus` names. */
lambert_status start_at_viewpoints(const lambert_scene *scene, lambert_focus focus, const mesh *m,
                                   ray *starts, size_t count, lambert_error *error);

/* Draws rays from the lamps and emitting triangles, by their flux. Returns false if there are none.
 */
bool start_at_lights(const lambert_scene *scene, const mesh *m, ray *starts, size_t count);

#endif
