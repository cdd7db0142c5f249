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
#include "sim/transport/patches.h"

typedef struct simulation {
    const lambert_scene *scene; /* retained */
    geometry geometry;
    transport transport;
    lights lights;
    radiosity radiosity;

    /* What the check found in an animation's middle frame */
    link_bias known_bias;
    double known_error;
} simulation;

/* Starts a zeroed simulation. It needs simulation_release even if this or a later step fails. */
lambert_status simulation_begin(const job *j, const lambert_scene *scene, simulation *s);
void simulation_release(simulation *s);

/* Releases all but the scene and its geometry. */
void simulation_keep_geometry(simulation *s);

/* Runs the method. An animated scene is left with its transport alone. */
lambert_status solve_scene(job *j, const lambert_solve_options *options, simulation *s);

/* Lays patches over the simulation's geometry, and links them. `cache_folder` may be NULL. */
lambert_status solve_transport(job *j, const mesh_request *request, const char *cache_folder,
                               simulation *s);

/* Finds the light of a frame's sources on every patch. While that misses the promised error, the
 * transport is traced again with finer patches. `cache_folder` may be NULL. */
lambert_status solve_lighting(job *j, const lambert_scene *frame, const char *cache_folder,
                              simulation *s);

/* For a world that has its direct light: adds the bounces, verifies them, and removes the bias that
 * can be removed without new patches. The world is then ready for the final gather, unless the
 * caller `may_remesh` and needs_finer_mesh tells it to. */
lambert_status solve_bounces(job *j, const world *w, link_bias known, bool may_remesh);

/* The first part of that alone: the sweeps and, if it may, a correction of noisy or biased links.
 */
lambert_status solve_radiosity(job *j, const world *w, bool may_correct);

/* Whether a verified world misses its promise, and new patches are allowed. The request points into
 * the world's radiosity. */
bool needs_finer_mesh(const job *j, const world *w, mesh_request *request);

/* Takes up an edited scene of the same structure, and updates the materials on the device. */
lambert_status simulation_update(job *j, const lambert_scene *scene, simulation *s);

/* What sensors, pictures and bakes read. It points into the simulation. */
world simulation_world(simulation *s);

/* Adds the sizes of the mesh and the matrix to the statistics of some work. */
lambert_stats simulation_stats(const simulation *s, const lambert_device *device,
                               lambert_stats work);

#endif
