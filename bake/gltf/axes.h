/* The rotation between a scene's axes and glTF's, in which y is up. */
#ifndef BAKE_GLTF_AXES_H
#define BAKE_GLTF_AXES_H

#include "scene/model/transform.h"
#include "scene/scene.h"

static inline transform to_gltf_axes(const lambert_scene *scene) {
    return transform_rotation(0, scene->up.z > 0 ? -90 : 0);
}

static inline transform from_gltf_axes(const lambert_scene *scene) {
    transform to_gltf = to_gltf_axes(scene);
    return transform_inverse(&to_gltf);
}

#endif
