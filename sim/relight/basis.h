/* Direct light, kept apart by source. Light adds up and scales, so an edit casts rays only for what
 * it moved: dimming, tinting and switching a lamp, the sun or the sky cast none. */
#ifndef SIM_RELIGHT_BASIS_H
#define SIM_RELIGHT_BASIS_H

#include "sim/lights/lights.h"

/* From the sun on they cast hard shadows. Past ENUMERATED_LAMPS lamps, only those last edited have
 * a layer each, and the others are the crowd. */
enum {
    LAYER_SKY,
    LAYER_EMITTERS,
    LAYER_CROWD,
    LAYER_SUN,
    LAYER_LAMPS,
    LAYER_COUNT = LAYER_LAMPS + ENUMERATED_LAMPS
};

typedef struct layer {
    device_buffer *lux; /* by patch: the share of the rounds so far; NULL until it is first lit */
    uint rounds;        /* see direct_add */
    uint64_t edition;   /* new whenever its rounds start again */
    double round_seconds;
    vec3 tint[3];      /* the scene's light for one unit in each of its lanes */
    scene_light light; /* of a lamp; of the sun, the direction */
} layer;

bool layer_is_lit(const layer *l);

/* Start from {.solution = solution}. Its buffers are the solution's. */
typedef struct layer_set {
    lambert_solution *solution;
    layer layers[LAYER_COUNT];
    sky_pattern pattern; /* of the sky's layer */
    size_t lamp_count;   /* with a layer each */
    size_t crowd_count;
    scene_light *crowd;
    uint64_t editions; /* so far */
} layer_set;

/* `before` is what was last followed, or NULL. */
lambert_status layers_follow(layer_set *set, const sources *now, const sources *before,
                             lambert_error *error);

static inline void layers_forget_emitters(layer_set *set) {
    set->layers[LAYER_EMITTERS].rounds = 0;
}

/* Of the layer that has had the fewest; CELL_POINTS when all are complete. */
uint layers_rounds(const layer_set *set);

/* Later kernels see the unit source of one layer alone. */
lambert_status layers_select(const layer_set *set, size_t index, lambert_error *error);

/* Adds rounds until about that time, and at least one to a layer that has none. Given for ever, it
 * casts each layer in one go, so that the result does not depend on the clock. */
lambert_status layers_advance(layer_set *set, double until_s, lambert_error *error);

/* Queues the work that sets `total` to all the light, and `sampled` to that without hard shadows.
 */
lambert_status layers_mix(const layer_set *set, device_buffer *sampled, device_buffer *total,
                          lambert_error *error);

/* The sun and the lamps that `sampled` leaves out. */
typedef struct hard_lights {
    scene_sun sun;
    size_t lamp_count;
    scene_light lamps[ENUMERATED_LAMPS];
} hard_lights;

hard_lights layers_hard_lights(const layer_set *set);

#endif
