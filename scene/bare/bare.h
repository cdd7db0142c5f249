/* Defaults that make a bare model look good at once. They are chosen from a few thousand rays, and
 * stored in the config, so that they can be set, saved and edited like any other value. */
#ifndef SCENE_BARE_BARE_H
#define SCENE_BARE_BARE_H

#include "scene/build.h"
#include "scene/shape/outline.h"

static inline box3 subject_with_margin(const lambert_scene *scene) {
    return box_grow(scene->outline->subject, 0.01 * vec_largest(box_size(scene->outline->subject)));
}

typedef struct model_hit {
    uint32_t triangle;
    vec3 position, normal; /* the normal faces the ray */
    double distance_m;
    bool is_back;
} model_hit;

/* The nearest face that mostly stops light; false if the ray escapes. A ray that `culls` passes the
 * backs of single-sided faces, as a camera's does. */
bool model_cast(const lambert_scene *scene, vec3 origin, vec3 direction, bool culls,
                model_hit *hit);

/* Casts ray `index` of `count`, which cover the camera's picture evenly. */
bool model_cast_from(const lambert_scene *scene, const scene_camera *camera, size_t index,
                     size_t count, model_hit *hit);

/* Gives a key a value, unless it has one. */
lambert_status bare_store(scene_builder *builder, config_section *section, key_id key,
                          vec3 numbers);

#endif
