/* What a scene's solver settings mean: the error that each quality promises, the work that it
 * starts with on any device, and the seeds of random numbers. */
#ifndef SCENE_PRESET_H
#define SCENE_PRESET_H

#include "scene/scene.h"

typedef struct quality_preset {
    /* The relative errors that the quality promises: on average, and for the worst sensor */
    double sensor_promise, picture_promise, worst_promise;

    /* The first three grow with the scene; see preset_scaled. */
    size_t patches;         /* the budget, unless the scene gives a patch size */
    size_t walks;           /* random walks that sample importance */
    size_t pilots;          /* pilot samples that look for portals */
    size_t verifying_walks; /* the most that check a solution */
    unsigned point_rays;    /* from each of a patch's points, for each kind of direct light */
    double tolerance;       /* of the sweeps, relative */

    double sensor_error;                  /* relative standard error at which a sensor is done */
    unsigned least_batches, most_batches; /* for each of a sensor's replicas */

    unsigned sky_rings; /* of the sky's patches, for a year of daylight */

    /* The irradiance cache */
    size_t picture_positions; /* in the G-buffer, where records may stand */
    size_t picture_records;   /* sets the least distance between records */
    double level_samples;     /* the most that one level of records may take */
    double record_noise;      /* relative; below it a level takes no more samples */
    double record_tolerance;  /* relative; of the records between others, and of a penumbra */
    unsigned edge_samples;    /* the least in a pixel with an edge; a power of two */

    double texel_samples; /* of bounced light, for a lightmap of a million texels */
} quality_preset;

/* An error is relative to at least this fraction of the mean reading. */
#define DARKNESS_FRACTION (1.0 / 300)

quality_preset preset_for(const scene_solver *settings);

/* The preset for a job that needs `scale` times the patches of one room. */
static inline quality_preset preset_scaled(const scene_solver *settings, double scale) {
    quality_preset preset = preset_for(settings);
    preset.patches = (size_t)((double)preset.patches * scale);
    preset.walks = (size_t)((double)preset.walks * scale);
    preset.pilots = (size_t)((double)preset.pilots * scale);
    return preset;
}

/* Each use of random numbers has a stream of its own. */
typedef enum random_stream {
    STREAM_WALKS,
    STREAM_POINTS,
    STREAM_LINKS,
    STREAM_DIRECT,
    STREAM_PHOTONS,
    STREAM_PILOTS,
    STREAM_SKY,
    STREAM_CORRECTIONS,
    STREAM_SENSORS,
    STREAM_SAMPLED_LIGHTS,
    STREAM_BOUNCED_LIGHT,
    STREAM_VERIFICATION,
    STREAM_SPACES,
    STREAM_CAUSTICS,
    STREAM_PATCH_ROWS,
} random_stream;

uint32_t stream_seed(const lambert_scene *scene, random_stream stream);

#endif
