/* What two scenes have in common, and so which work on one holds for the other. */
#ifndef SCENE_CHANGES_H
#define SCENE_CHANGES_H

#include "scene/scene.h"

/* Whether one mesh with its textures, and patches of the same number and seed, serve both. */
bool same_structure(const lambert_scene *a, const lambert_scene *b);

/* These compare scenes of the same structure. */
bool same_reflectance(const lambert_scene *a, const lambert_scene *b);
bool same_texel_limits(const lambert_scene *a,
                       const lambert_scene *b); /* that limit their paints */
bool same_emission(const lambert_scene *a, const lambert_scene *b);
bool same_emitters(const lambert_scene *a, const lambert_scene *b); /* however bright */
bool same_lighting(const lambert_scene *a, const lambert_scene *b); /* lamps, sun and sky */
bool same_outcome(const lambert_scene *a, const lambert_scene *b);  /* the light on every patch */

bool same_sun(scene_sun a, scene_sun b);
bool same_pattern(const sky_pattern *a, const sky_pattern *b);
bool same_sky(scene_sky a, scene_sky b);
bool same_beam(const scene_light *a, const scene_light *b); /* however bright */
bool same_light(const scene_light *a, const scene_light *b);

/* However exposed. */
bool same_view(const scene_camera *a, const scene_camera *b);

/* Whether a camera of an animated scene is where it was a frame ago, or will be in the next. */
lambert_status camera_stands(const lambert_scene *scene, size_t camera, bool *stands,
                             lambert_error *error);

/* Number `index` of `count` frames that are spread evenly from the first key to the last. */
static inline long sampled_frame(const lambert_scene *scene, size_t index, size_t count) {
    double first = (double)scene->key_frames[0];
    double last = (double)scene->key_frames[scene->key_frame_count - 1];
    return lround(first + (last - first) * (double)index / (double)(count - 1));
}

#endif
