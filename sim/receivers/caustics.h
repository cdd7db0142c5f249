/* Caustics: the light of the sun, the lamps and the emitters that specular lobes have reflected.
 * Photons bring it to the patches, where it joins the direct light, and to discs around sensors.
 * Other receivers read a map of it on the patches. Receivers get the first reflection in a flat
 * mirror exactly, from image lights, so their photons leave that out. */
#ifndef SIM_RECEIVERS_CAUSTICS_H
#define SIM_RECEIVERS_CAUSTICS_H

#include "sim/receivers/gather.h"

static inline bool has_caustics(const world *w) {
    return w->geometry->features & MIRRORING_FEATURES && w->scene->solver.bounces != 0 &&
           (has_enumerated_lights(w->lights) || has_sampled_lights(w->lights));
}

/* Whether the maps of the world's lights are still to be made. */
static inline bool lacks_caustics(const world *w) {
    return has_caustics(w) && w->lights->caustics.batches < CELL_POINTS;
}

/* Traces some of the CELL_POINTS batches of photons, in order. Adds their light to the maps of the
 * world's lights and, unless it is NULL, to `lux` by patch. */
lambert_status caustics_add(job *j, const world *w, index_range batches, const device_buffer *lux);

/* The complete maps of other lights, in units of some colours; see add_light. */
typedef struct caustic_part {
    const caustics *maps;
    const vec3 *colors;
} caustic_part;

/* Makes the maps of the world's lights from those of their parts, without tracing again. */
lambert_status caustics_sum(job *j, const world *w, const caustic_part *parts, size_t count);

/* The number of photons in all batches. */
uint caustic_photons(const world *w);

/* See caustic_images.h. */
typedef struct image_search {
    const device_buffer *facets, *facet_starts;
    const device_buffer *known_keys, *names;
    const device_buffer *described, *sequences;
} image_search;

/* Some photons of the world's lights. Any output may be NULL; see trace_caustics. */
typedef struct photon_run {
    index_range photons;
    const device_buffer *strata; /* where each stratum's photons start, and the end */
    uint stream;                 /* those of another number are independent */
    const device_buffer *importance, *patch_sums, *texel_sums, *dropped;
    const device_buffer *disc_tree, *discs, *disc_sums;
    image_search images;
    const device_buffer *legs;
} photon_run;

lambert_status caustics_trace(const job *j, const world *w, const photon_run *run);

/* Gives the strata photons by the importance that a run has found, or evenly if it found none. */
lambert_status caustics_aim(job *j, const device_buffer *importance, const device_buffer *strata);

/* A sum that the kernels keep in two words. */
static inline double fixed_value(const uint *sum) {
    return (sum[0] + 0x1p32 * sum[1]) / CAUSTIC_STEPS;
}

/* ---- caustic_discs.c ---- */

typedef struct caustic_reading {
    double other_lux;      /* given: the rest of the light to which the error is relative */
    double lux, error_lux; /* the latter is a root mean square, of noise and blur */
} caustic_reading;

/* Traces photons until each reading's relative error is within the tolerance, or work runs out.
 * Near sensors should follow each other. */
lambert_status caustics_at_sensors(job *j, const world *w, const receiver *sensors, size_t count,
                                   double tolerance, caustic_reading *readings);

#endif
