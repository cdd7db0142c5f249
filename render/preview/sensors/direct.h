/* The sensors' light from lamps, sun and emitters. It is kept by layer as the patches' is, so only
 * a source that moved takes rays. */
#ifndef RENDER_PREVIEW_SENSORS_DIRECT_H
#define RENDER_PREVIEW_SENSORS_DIRECT_H

#include "sim/receivers/gather.h"
#include "sim/relight/basis.h"

/* From a layer's unit source. */
typedef struct layer_value {
    xyz lux;
    xyz stand_in; /* for the samples that are still to come */
} layer_value;

typedef struct sensor_layer {
    uint64_t edition; /* of the patches' layer that it follows */
    uint samples, next_sample;
    double flux;
    bool has_stand_in;
    layer_value *values; /* by sensor; NULL until it is first lit */
} sensor_layer;

/* Start from zero, but for the job's count, receivers and seeds. */
typedef struct direct_readings {
    probe_job job;
    sensor_layer layers[LAYER_COUNT]; /* the sky's stays empty */
} direct_readings;

/* Samples each layer that has changed or is drawn by lot; else it softens the shadows of one. */
lambert_status direct_readings_advance(direct_readings *d, const layer_set *set, arena *memory,
                                       arena *scratch, lambert_error *error);
bool direct_readings_are_complete(const direct_readings *d, const layer_set *set);

/* Whether some drawn lights have too few samples for a minimum or a maximum to mean much. */
bool direct_readings_are_noisy(const direct_readings *d, const layer_set *set);

void direct_readings_add(const direct_readings *d, const layer_set *set, lambert_reading *readings);

#endif
