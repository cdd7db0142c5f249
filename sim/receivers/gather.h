/* The final gather: the illuminance at any points. It is the direct light there, sampled exactly,
 * plus rays that end at their first hit and read the radiosity. Patches, sensors, pictures and
 * bakes all get their light this way. */
#ifndef SIM_RECEIVERS_GATHER_H
#define SIM_RECEIVERS_GATHER_H

#include "scene/preset.h"
#include "sim/lights/lights.h"
#include "sim/radiosity/radiosity.h"

/* Everything that a gather reads. It owns nothing, and may be copied and changed freely. */
typedef struct world {
    const lambert_scene *scene;
    quality_preset preset;
    const geometry *geometry;
    const transport *transport;
    lights *lights;
    radiosity *radiosity;
} world;

/* Starts a launch of a kernel whose first parameters are WORLD_ARGS. */
device_launch world_launch(const world *w, const char *kernel, size_t items, double rays_per_item);

/* A plan for `rays` gather rays a batch that bring what `flags` names, GATHER_SKY or
 * GATHER_REFLECTED, as far as the world has it and its bounces allow. It may have no rays. */
gather_plan plan_rays(const world *w, uint flags, uint rays, random_stream stream);

/* About the number of rays in one batch of a plan. */
double plan_cost(const world *w, const gather_plan *plan);

static inline uint guiding_flag(const lights *l) {
    return l->has_portals ? GATHER_GUIDED : 0;
}

/* Independent estimates of one value, whose scatter gives its standard error. */
enum { REPLICAS = 8 };

double replica_mean(const double values[REPLICAS]);
double replica_error(const double values[REPLICAS]); /* the standard error of that mean */

typedef struct gather_request {
    size_t count;
    const receiver *receivers;
    gather_plan plan;
    uint first_batch, batches; /* a later request may go on where this one ends */
    bool in_replicas;   /* a receiver gets REPLICAS estimates, each of a run of its batches */
    const char *kernel; /* NULL, or a kernel with BATCH_ARGS that takes the gather's place */
} gather_request;

/* Gives each receiver the mean of its batches. */
lambert_status gather_estimates(const job *j, const world *w, const gather_request *request,
                                estimate *estimates);

#endif
