/* The light at some sensors in every step of a year: the direct sun by shadow rays, and all else
 * from their daylight coefficients. */
#ifndef ANNUAL_HOURS_H
#define ANNUAL_HOURS_H

#include "annual/coefficients.h"

typedef struct sensor_range {
    size_t first, count;
} sensor_range;

/* Room for a batch of sensors, in scratch memory. It does not grow with their number. */
typedef struct hour_batch {
    const year_skies *skies;
    size_t capacity;
    const daylight_coefficients *coefficients;
    sensor_range sensors;
    float *sun; /* by sensor and sun of `skies`: lx for each lx that faces the sun */
    float *sky; /* in tiles: lx for each lx of diffuse light */

    oriented_point *points;
    struct {
        device_buffer *points, *suns, *sun, *coefficients, *skies, *sky;
    } device;
} hour_batch;

lambert_status batch_create(job *j, const year_skies *skies, size_t sensor_count, hour_batch *b);

/* Fills `sun` for at most `capacity` sensors. */
lambert_status batch_trace_suns(const job *j, const daylight_coefficients *c, sensor_range sensors,
                                hour_batch *b);

/* The same, and `sky`. */
lambert_status batch_evaluate(const job *j, const daylight_coefficients *c, sensor_range sensors,
                              hour_batch *b);

/* The light at one sensor in one lit step. */
typedef struct step_light {
    float lux, w_m2;
} step_light;

/* Gives the light in all lit steps at the batch's sensor `slot`. */
void batch_read(const hour_batch *b, size_t slot, step_light *steps);

/* LM-83 counts a point as sunlit if the direct sun alone gives it more than 1000 lx. */
static inline bool is_sunlit(const hour_batch *b, size_t slot, size_t step) {
    return b->sun[slot * b->skies->sun_count + step] * b->skies->steps[step].light.direct > 1000;
}

/* Starts a launch of trace_suns, with its GEOMETRY_ARGS. */
lambert_status suns_launch(const job *j, const geometry *g, size_t items, device_launch *launch);

#endif
