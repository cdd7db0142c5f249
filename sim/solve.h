/* The method: hierarchical radiosity with Monte Carlo form factors, and a final gather.
 *
 *     readings = direct + G (I - rho F)^-1 rho E
 *
 * F is the transport, which is traced once and serves any lighting. E is the direct light of the
 * lights. The inverse is the radiosity, found by sweeps. G is the final gather at the receivers:
 * sensors, pixels or texels. */
#ifndef SIM_SOLVE_H
#define SIM_SOLVE_H

#include "sim/receivers/gather.h"

typedef struct simulation {
    const lambert_scene *scene; /* retained */
    geometry geometry;
    transport transport;
    lights lights;
    radiosity radiosity;
} simulation;

/* Starts a zeroed simulation. It needs simulation_release even if this or a later step fails. */
lambert_status simulation_begin(const job *j, const lambert_scene *scene, simulation *s);
void simulation_release(simulation *s);

/* Traces the scene: the part of the work that holds no light. */
lambert_status solve_transport(job *j, const lambert_solve_options *options, simulation *s);

/* Finds the light of the scene's sources on every patch. If `is_last`, the transport gives up its
 * sample points to make room for the solver, and cannot be lit again. */
lambert_status solve_lighting(job *j, bool is_last, simulation *s);

/* The second half of solve_lighting, for callers who have filled the world's direct light.
 * `lit_once` is NULL, or the world's simulation if it may give up its sample points. */
lambert_status solve_bounces(job *j, const world *w, simulation *lit_once);

/* Takes up an edited scene of the same structure, and updates the materials on the device. */
lambert_status simulation_update(job *j, const lambert_scene *scene, simulation *s);

/* What sensors, pictures and bakes read. It points into the simulation. */
world simulation_world(simulation *s);

/* Adds the sizes of the mesh and the matrix to the statistics of some work. */
lambert_stats simulation_stats(const simulation *s, const lambert_device *device,
                               lambert_stats work);

#endif
