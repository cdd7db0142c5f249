/* Evaluates a material, with its textures and vertex colours, at a point on a triangle. */
#ifndef SCENE_MATERIAL_SURFACE_H
#define SCENE_MATERIAL_SURFACE_H

#include "scene/scene.h"

typedef struct surface_sample {
    vec3 reflectance; /* from 0 to below 1 */
    vec3 emission;    /* cd/m2, from the front */
    double opacity;   /* the fraction of light stopped; the other two apply to that */
} surface_sample;

/* Evaluates the point with these barycentric weights for corners 1 and 2. */
surface_sample surface_at(const lambert_scene *scene, size_t triangle, double weight1,
                          double weight2);

/* Where a triangle's corners lie in a texture's image. False if they have no coordinates: the
 * triangle then has the image's mean all over. */
bool surface_corners(const lambert_scene *scene, size_t triangle, const scene_texture *texture,
                     texcoord corners[3]);

/* The factor that a vertex's colour contributes to a material. */
color4 surface_vertex_color(const lambert_scene *scene, const scene_material *m, uint32_t vertex);

/* The mean of one of a material's maps; white without an image. */
color4 material_map_mean(const scene_material *m, map_kind kind);

/* Means for estimates, which take each image's mean and ignore vertex colours. */
vec3 material_mean_reflectance(const scene_material *m);
vec3 material_mean_emission(const scene_material *m);

static inline bool material_is_glass(const scene_material *m) {
    return vec_largest(m->glass.transmittance) > 0;
}

static inline bool material_has_alpha(const scene_material *m) {
    return !material_is_glass(m) &&
           (m->maps[MAP_OPACITY].image || m->transparency > 0 || m->has_vertex_alpha);
}

/* Whether any point of the material transmits light. */
static inline bool material_passes_light(const scene_material *m) {
    return material_is_glass(m) || material_has_alpha(m);
}

/* Whether the material may vary from point to point. */
static inline bool material_is_textured(const scene_material *m) {
    return !material_is_glass(m) && (m->maps[MAP_COLOR].image || m->maps[MAP_EMISSION].image ||
                                     m->has_vertex_colors || material_has_alpha(m));
}

/* The upper limit on any channel of a map's texels. */
static inline float material_texel_limit(const scene_material *m, map_kind kind) {
    bool is_white = kind == MAP_COLOR && vec_largest(m->reflectance) >= 1;
    return is_white ? (float)LIMITED_REFLECTANCE : 1;
}

#endif
