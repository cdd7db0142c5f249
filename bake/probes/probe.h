/* One light probe: the light that arrives at its point, and the compact form in which it is stored.
 * Directions are in glTF's axes. */
#ifndef BAKE_PROBES_PROBE_H
#define BAKE_PROBES_PROBE_H

#include "sim/receivers/caustics.h"

/* ---- incident.c ---- */

/* The light from a small cell of directions. The mean direction is weighted by luminance, and so
 * is shorter than 1 by the variance of the directions along one axis. */
typedef struct direction_bin {
    vec3 lux; /* at normal incidence */
    vec3 direction;
} direction_bin;

/* A layer's bins divide the two halves of an octahedron, and are about 4.5 degrees wide. Direct
 * light has a layer of its own, so that a point source is alone in its bin. */
typedef enum bin_layer { GATHERED_LAYER, DIRECT_LAYER, LAYER_COUNT } bin_layer;
enum { BINS_ACROSS = 32, BIN_COUNT = LAYER_COUNT * 2 * BINS_ACROSS * BINS_ACROSS };

typedef struct incident_light {
    direction_bin bins[BIN_COUNT];
} incident_light;

/* Adds light at normal incidence, from a unit direction. */
void add_to_bin(incident_light *light, bin_layer layer, vec3 lux, vec3 direction);

/* Gives the normals of a Fibonacci lattice on the sphere, and the illuminance for each. */
void incident_lux(const incident_light *light, size_t count, vec3 *normals, vec3 *lux);

/* A probe gathers on the faces of a cube. Even ones look along an axis, and odd ones against it. */
enum { FACES = 6 };

static inline vec3 cube_normal(size_t face) {
    double sign = face % 2 ? -1 : 1;
    return (vec3){sign * (face / 2 == 0), sign * (face / 2 == 1), sign * (face / 2 == 2)};
}

/* Of a unit direction to all faces. */
static inline double sum_of_cosines(vec3 direction) {
    return fabs(direction.x) + fabs(direction.y) + fabs(direction.z);
}

/* ---- caustics.c ---- */

/* The caustics on each of some faces. The readings and the map lie in scratch memory. */
lambert_status read_caustics(job *j, const world *w, const receiver *faces, size_t count,
                             caustic_reading **readings);

typedef struct photon_map photon_map;

lambert_status photon_map_build(job *j, const world *w, const photon_map **map);

/* Adds the caustics of the probe at a point of the mesh, by its faces' readings. Returns the
 * largest relative standard error that they give a face's light. */
double add_caustics(const photon_map *map, vec3 point, const caustic_reading readings[FACES],
                    incident_light *light);

/* ---- fit.c ---- */

enum { COEFFICIENTS = 9, MAX_PROBE_LIGHTS = 64 };

/* A luminance in cd/m2, in real, orthonormal spherical harmonics up to order 2, without the
 * Condon-Shortley phase. */
typedef struct harmonics {
    vec3 coefficients[COEFFICIENTS];
} harmonics;

typedef struct light_probe {
    vec3 position; /* in the scene's axes */
    bool is_valid;
    uint ring;    /* 1 if valid; higher the further it is from a valid probe; 0 while it is empty */
    double error; /* a bound on the relative error for any normal */
    harmonics all;     /* a projection of all light */
    harmonics ambient; /* what `lights` leave */
    size_t light_count;
    direction_bin lights[MAX_PROBE_LIGHTS]; /* whose directions are unit vectors */
} light_probe;

/* The memory for fitting one probe at a time. */
typedef struct fit fit;

lambert_status fit_create(arena *memory, fit **f, lambert_error *error);

/* Takes lights until the illuminance for every normal is within that relative tolerance. Returns
 * the largest relative error that is left. */
double probe_fit(fit *f, const incident_light *light, double tolerance, light_probe *probe);

/* Samples and fits probes. Without `direct`, only reflected light counts. */
lambert_status probes_light(job *j, const world *w, bool direct, light_probe *const *probes,
                            size_t count);

#endif
