/* A preview's readings of the scene's sensors: estimates that keep up with the frames, and at rest
 * measurements, which stand until the light changes. */
#ifndef RENDER_PREVIEW_LIVE_SENSORS_H
#define RENDER_PREVIEW_LIVE_SENSORS_H

#include "render/preview/sensor_direct.h"
#include "render/preview/sensor_indirect.h"

/* Zeroed, it reads nothing. */
typedef struct live_sensors {
    const lambert_scene *scene; /* retained, for its sensors; NULL if none are read */
    arena memory;
    lambert_reading *readings; /* NULL before the first estimates */
    bool can_be_shown;
    bool is_measured;

    /* What the estimates keep of one solution's rays */
    bool is_attached;
    workspace attachment;
    lights sky; /* of the last estimate */
    direct_readings direct;
    indirect_readings indirect;
} live_sensors;

/* A NULL scene releases the sensors. Returns whether the readings were dropped. */
bool live_sensors_update(live_sensors *s, const lambert_scene *scene);

/* Drops what belongs to the solution, which is about to be replaced. The readings stay. */
void live_sensors_detach(live_sensors *s);

/* Takes a step of bounded cost, as a stage. Does nothing until the light has bounced. */
lambert_status live_sensors_estimate(job *j, live_sensors *s, progressive *light);

/* Whether further steps would change nothing under the same light. */
bool live_sensors_have_converged(const live_sensors *s, const progressive *light);

static inline bool live_sensors_need_measuring(const live_sensors *s) {
    return s->scene && !s->is_measured;
}

/* Measures sensors that have converged, in the finished world. A failure leaves the estimates. */
lambert_status live_sensors_measure(job *j, live_sensors *s, const world *w);

#endif
