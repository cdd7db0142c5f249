/* What each quality spends. The same figures serve every scene and device. */
#ifndef SCENE_PRESET_H
#define SCENE_PRESET_H

#include "scene/scene.h"

typedef struct quality_preset {
    size_t patches;          /* the budget, unless the scene gives a patch size */
    size_t walks;            /* that find where patches should be fine */
    unsigned point_rays;     /* from each of a patch's points, for each kind of direct light */
    unsigned pilots;         /* that look for windows and bright spots */
    unsigned guided_bounces; /* the most bounces that aimed rays gather instead of links */
    double tolerance;        /* of the sweeps */

    double sensor_error;     /* relative standard error at which a sensor is done */
    double few_sensor_error; /* the same, where so few are read that more rays cost little */
    unsigned least_batches, most_batches; /* for each of a sensor's estimates */

    size_t picture_positions; /* pixels at which a probe may stand */
    size_t picture_records;   /* sets the least distance between probes */
    double level_samples;     /* the most that one level of probes may take */
    double record_noise;      /* relative; at which it takes no more */
    double
        record_tolerance;  /* relative; neighbours that disagree by more get probes between them */
    unsigned edge_samples; /* in a pixel that is not plain; a power of two */

    double texel_samples; /* of bounced light, for an atlas of a million texels */
} quality_preset;

quality_preset preset_for(const scene_solver *settings);

#endif
