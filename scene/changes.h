/* Change detection: what two scenes have in common, and so which results can be reused. */
#ifndef SCENE_CHANGES_H
#define SCENE_CHANGES_H

#include "scene/scene.h"

/* Whether both scenes have the same mesh, textures and sky image, the same patch settings and seed,
 * and the same need of kernels for a fisheye. */
bool same_structure(const lambert_scene *a, const lambert_scene *b);

/* The next seven functions compare scenes of the same structure. */
bool same_reflectance(const lambert_scene *a, const lambert_scene *b);
bool same_texel_limits(const lambert_scene *a, const lambert_scene *b);
bool same_emission(const lambert_scene *a, const lambert_scene *b);
bool same_emitters(const lambert_scene *a, const lambert_scene *b);  /* ignores brightness */
bool same_lighting(const lambert_scene *a, const lambert_scene *b);  /* lamps, sun and sky */
bool same_radiosity(const lambert_scene *a, const lambert_scene *b); /* the light on every patch */
bool same_but_brightness(const lambert_scene *a, const lambert_scene *b); /* and sources' colours */

/* Whether lamps, sun and sky differ at most in brightness and colour. */
bool same_light_shapes(const lambert_scene *a, const lambert_scene *b);

bool same_sun(scene_sun a, scene_sun b);
bool same_sky_map(const sky_map *a, const sky_map *b); /* of scenes of the same structure */
bool same_sky(scene_sky a, scene_sky b);
bool same_light_shape(const scene_light *a, const scene_light *b); /* ignores brightness */
bool same_light(const scene_light *a, const scene_light *b);

/* Ignores exposure. */
bool same_view(const scene_camera *a, const scene_camera *b);

/* Whether an animated scene's camera has the same view in the previous frame or in the next. */
lambert_status camera_is_still(const lambert_scene *scene, size_t camera, bool *is_still,
                               lambert_error *error);

/* The frame at `index` among `count` frames spread evenly from the first key to the last. */
static inline long sampled_frame(const lambert_scene *scene, size_t index, size_t count) {
    double first = (double)scene->key_frames[0];
    double last = (double)scene->key_frames[scene->key_frame_count - 1];
    return lround(first + (last - first) * (double)index / (double)(count - 1));
}

/* The key frames, and the frames midway between them. The keys alone do not tell what changes: a
 * lamp that brightens while it is dimmed may be dark at both. */
static inline size_t key_sample_count(const lambert_scene *scene) {
    return 2 * scene->key_frame_count - 1;
}

static inline long key_sample(const lambert_scene *scene, size_t index) {
    return (scene->key_frames[index / 2] + scene->key_frames[(index + 1) / 2]) / 2;
}

#endif
