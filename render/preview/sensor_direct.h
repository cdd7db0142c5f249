/* The live sensors' light from lamps, sun and emitters. It is kept for each entry of the per-light
 * basis, as the patches' is, so only a source that moved takes rays. */
#ifndef RENDER_PREVIEW_SENSOR_DIRECT_H
#define RENDER_PREVIEW_SENSOR_DIRECT_H

#include "sim/relight/progressive.h"

/* One sensor's light from an entry's unit source. */
typedef struct unit_reading {
    xyz lux;
    xyz prior; /* stands in for the samples that are still to come */
} unit_reading;

typedef struct entry_readings {
    uint64_t version; /* of the basis entry that they follow */
    uint samples, next_sample;
    double flux_lm;
    bool has_prior;
    unit_reading *values; /* by sensor; NULL until the entry is first lit */
} entry_readings;

/* Start from zero, but for the count and the receivers. */
typedef struct direct_readings {
    size_t count;
    const receiver *receivers;
    entry_readings entries[BASIS_SIZE]; /* the sky's stays empty */
} direct_readings;

/* Samples each entry that has changed or has sampled lights; if none has, the penumbras of one. */
lambert_status direct_readings_advance(job *j, progressive *light, arena *memory,
                                       direct_readings *d);

bool direct_readings_are_complete(const direct_readings *d, const basis *b);

/* Whether some sampled lights have too few samples for a minimum or a maximum to mean much. */
bool direct_readings_are_noisy(const direct_readings *d, const basis *b);

void direct_readings_add(const direct_readings *d, const basis *b, lambert_reading *readings);

#endif
