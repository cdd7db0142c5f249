/* The first rays of random walks. */
#ifndef SIM_TRANSPORT_STARTS_H
#define SIM_TRANSPORT_STARTS_H

#include "sim/solution.h"

/* Even over the directions whose cosine to `axis` is at least `least_cosine`. */
vec3 draw_in_cone(vec3 axis, double least_cosine, uint64_t *random);

/* Distributed by the cosine to the normal. */
ray leave_surface(vec3 point, vec3 normal, uint64_t *random);

/* From the cameras and sensors that the solution's focus names. */
lambert_status start_at_viewpoints(const lambert_solution *solution, ray *starts, size_t count,
                                   lambert_error *error);

/* From the lamps and emitting triangles of one of the solution's frames, by their flux. False if
 * there are none. */
bool start_at_lights(const lambert_solution *solution, const lambert_scene *scene, ray *starts,
                     size_t count);

#endif
