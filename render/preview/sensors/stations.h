/* The sensors' light from the sky and from bounces. Stations keep their rays as links to the
 * patches, so a new lighting takes a pass over memory. Every sensor is a station, unless there are
 * many: then those of a grid are some cells apart, and the smooth light between is interpolated. */
#ifndef RENDER_PREVIEW_SENSORS_STATIONS_H
#define RENDER_PREVIEW_SENSORS_STATIONS_H

#include "sim/relight/progressive.h"

typedef struct station_set {
    size_t count;
    size_t stride;   /* cells between those of a grid */
    size_t *sensors; /* the number of each */
    uint batches;    /* of links, for each */
    bool knew_sky;   /* when the links were cast: they are aimed at its windows */
    device_buffer *links, *sums;
} station_set;

/* `receivers` are those of all the scene's sensors. */
lambert_status stations_create(station_set *set, const lambert_solution *solution,
                               const receiver *receivers, workspace *memory, workspace *scratch,
                               lambert_error *error);

/* Sets each reading's lux, under the selected sky. Buried stations speak only for themselves. */
lambert_status stations_read(const station_set *set, const live *light, lambert_reading *readings,
                             arena *scratch, lambert_error *error);

#endif
