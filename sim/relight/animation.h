/* The light of an animated scene. Patches and links serve all frames, and light adds up: so the
 * sources that never change are solved for once, and only the others for each frame. No frame's
 * result depends on the frames before it. */
#ifndef SIM_RELIGHT_ANIMATION_H
#define SIM_RELIGHT_ANIMATION_H

#include "sim/relight/basis.h"

typedef enum light_part {
    PART_NONE,
    PART_ALL,
    PART_STILL,
    PART_MOVING,
    PART_MEAN, /* of the moving part over the whole animation */
} light_part;

/* Its memory is the solution's. */
typedef struct animation {
    const lambert_scene *keyed; /* as the user gave it */
    lambert_scene *posed;       /* the solution's scene since the first seek */

    bool *lamp_moves, sun_moves, sky_moves; /* or changes in any other way */
    bool has_still, has_moving;
    scene_light *lamps; /* room for those of one part */

    layer_set layers;              /* of the moving part */
    device_buffer *still;          /* by patch, lx: direct light; NULL until it is needed */
    device_buffer *direct, *spare; /* the same of the part that is lit, and working room */
    light_part lit;

    /* What pictures keep between frames. */
    struct reel *reel;
    void (*release_reel)(struct reel *reel);
} animation;

/* For a solution that has its links. It gets its light when that is first asked for. */
lambert_status animation_create(lambert_solution *solution, workspace *scratch,
                                lambert_error *error);
void animation_release(animation *a);

/* Solves for a part of the present frame's light, and selects its sources. */
lambert_status animation_light(lambert_solution *solution, light_part part, lambert_error *error);

/* Whether a camera is where it was a frame ago, or will be in the next. */
lambert_status camera_stands(const lambert_scene *scene, size_t camera, bool *stands,
                             lambert_error *error);

/* Number `index` of `count` frames, evenly from the first key to the last. */
static inline long sampled_frame(const lambert_scene *scene, size_t index, size_t count) {
    double first = (double)scene->key_frames[0];
    double last = (double)scene->key_frames[scene->key_frame_count - 1];
    return lround(first + (last - first) * (double)index / (double)(count - 1));
}

#endif
