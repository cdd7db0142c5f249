/* A preview's readings of the scene's sensors: estimates that keep up with the frames, and at rest
 * measurements, which stand until the light changes. */
#ifndef RENDER_PREVIEW_LIVE_SENSORS_H
#define RENDER_PREVIEW_LIVE_SENSORS_H

#include "render/preview/sensors/direct.h"
#include "render/preview/sensors/stations.h"

/* Start from zero. */
typedef struct gauges {
    const lambert_scene *scene; /* retained, for its sensors; NULL if none are read */
    arena memory;
    lambert_reading *readings; /* NULL before the first estimates */
    bool are_fit;              /* to be shown */
    bool is_measured;

    /* What the estimates keep of one model's rays */
    bool is_wired;
    workspace wiring;
    direct_readings direct;
    station_set stations;
} gauges;

/* A NULL scene releases them. Returns whether the readings were dropped. */
bool gauges_follow(gauges *g, const lambert_scene *scene);

/* Before their model is replaced. The readings stay. */
void gauges_unwire(gauges *g);

/* Takes a step of bounded cost. It does nothing until the light has bounced. */
lambert_status gauges_estimate(gauges *g, const live *light, lambert_error *error);

/* Whether further steps would change nothing under the same light. */
bool gauges_are_settled(const gauges *g, const live *light);

static inline bool gauges_need_measuring(const gauges *g) {
    return g->scene && !g->is_measured;
}

/* Of settled gauges. A failure leaves the estimates standing. */
lambert_status gauges_measure(gauges *g, live *light, lambert_error *error);

#endif
