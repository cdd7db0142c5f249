/* What a scene's solver settings mean: the work that each quality spends, which is the same for
 * every scene and device, and the seeds of random numbers. */
#ifndef SCENE_PRESET_H
#define SCENE_PRESET_H

#include "scene/scene.h"

typedef struct quality_preset {
    size_t patches;          /* the budget, unless the scene gives a patch size */
    size_t walks;            /* random walks that sample importance */
    unsigned point_rays;     /* from each of a patch's points, for each kind of direct light */
    unsigned pilots;         /* pilot samples that look for portals */
    unsigned guided_bounces; /* the most that guided rays gather instead of links */
    double tolerance;        /* of the sweeps, relative */

    double sensor_error;     /* relative standard error at which a sensor is done */
    double few_sensor_error; /* the same, where so few are read that more rays cost little */
    unsigned least_batches, most_batches; /* for each of a sensor's replicas */

    /* The irradiance cache */
    size_t picture_positions; /* in the G-buffer, where records may stand */
    size_t picture_records;   /* sets the least distance between records */
    double level_samples;     /* the most that one level of records may take */
    double record_noise;      /* relative; below it a level takes no more samples */
    double record_tolerance;  /* relative; records that disagree by more get others between */
    unsigned edge_samples;    /* in a pixel whose corners disagree; a power of two */

    double texel_samples; /* of bounced light, for a lightmap of a million texels */
} quality_preset;

quality_preset preset_for(const scene_solver *settings);

/* Each use of random numbers has a stream of its own. */
typedef enum random_stream {
    STREAM_WALKS,
    STREAM_POINTS,
    STREAM_LINKS,
    STREAM_DIRECT,
    STREAM_PHOTONS,
    STREAM_PILOTS,
    STREAM_SKY,
    STREAM_GUIDED_BOUNCES,
    STREAM_SENSORS,
    STREAM_SAMPLED_LIGHTS,
    STREAM_BOUNCED_LIGHT,
    STREAM_FINE_GEOMETRY,
} random_stream;

uint32_t stream_seed(const lambert_scene *scene, random_stream stream);

#endif
