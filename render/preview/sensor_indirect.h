/* The live sensors' light from the sky and from bounces. Gather points store their rays, so
 * a new lighting takes a pass over memory. Every sensor is a gather point, unless there are many:
 * then those of a grid are some cells apart, and the smooth light between them is interpolated. */
#ifndef RENDER_PREVIEW_SENSOR_INDIRECT_H
#define RENDER_PREVIEW_SENSOR_INDIRECT_H

#include "sim/receivers/gather.h"

typedef struct indirect_readings {
    size_t count;    /* of gather points */
    size_t stride;   /* cells between those of a grid */
    size_t *sensors; /* the index of each */
    bool had_sky;    /* when the rays were cast, so that they are guided to its portals */
    stored_rays stored;
} indirect_readings;

/* `receivers` are those of all the scene's sensors. */
lambert_status indirect_readings_create(job *j, const world *w, const receiver *receivers,
                                        workspace *memory, indirect_readings *in);

/* Sets each reading's lux, with `illuminance` as in stored_rays_evaluate. A buried gather point
 * counts only for itself. */
lambert_status indirect_readings_evaluate(job *j, const world *w, const indirect_readings *in,
                                          const device_buffer *illuminance,
                                          lambert_reading *readings);

#endif
