/* Evaluates a material, with its textures and vertex colours, at a point on a triangle. */
#ifndef SCENE_MATERIAL_SURFACE_H
#define SCENE_MATERIAL_SURFACE_H

#include "scene/scene.h"

/* A surface has a Lambertian lobe on either side and a GGX lobe of width roughness^2. Unless it is
 * layered, they have `reflectance`, `diffuse_transmittance` and `specular` at every angle.
 *
 * A layered surface is glTF's mix of a metal and a dielectric. Let E(f0, f90) be the GGX lobe's
 * albedo for the viewer's direction, with Schlick's Fresnel term from f0 to f90. Then
 *
 *     f0 = mix(specular, reflectance, metallic) and f90 = mix(grazing, 1, metallic),
 *     entering = (1 - metallic) (1 - E(largest channel of specular, grazing)),
 *     diffuse reflection = reflectance (entering (1 - translucency) + metallic (1 - E(1, 1))),
 *     diffuse transmission = diffuse_transmittance entering.
 *
 * That is under even light. Both diffuse lobes weight the light of one direction by the value of
 * entering + metallic (1 - E(1, 1)) for it, over the cosine-weighted mean of that. */
typedef struct surface_sample {
    vec3 reflectance; /* from 0 to below 1 */
    vec3 emission;    /* cd/m2, from each side that emits */
    double opacity;   /* the fraction of light stopped; all else applies to that */
    vec3 specular, diffuse_transmittance;
    double roughness;
    bool is_layered;
    double grazing, metallic, translucency;
} surface_sample;

/* Evaluates the point with these barycentric weights for corners 1 and 2. */
surface_sample surface_at(const lambert_scene *scene, size_t triangle, double weight1,
                          double weight2);

/* Where a triangle's corners lie in a texture's image. False if they have no coordinates: the
 * triangle then has the image's mean all over. */
bool surface_corners(const lambert_scene *scene, size_t triangle, const scene_texture *texture,
                     texcoord corners[3]);

#define NO_LIMIT ((vec3){1, 1, 1})

/* A texture's value at the point with these barycentric weights, with each texel clamped to
 * `limit`; white without an image. */
color4 surface_texel(const lambert_scene *scene, size_t triangle, const scene_texture *texture,
                     const double weights[3], vec3 limit);

/* The vertex colour at such a point, of a material that may use its colour, its alpha or both. */
color4 surface_vertex_color_at(const lambert_scene *scene, size_t triangle, bool uses_color,
                               bool uses_alpha, const double weights[3]);

static inline vec3 color_times(vec3 color, color4 factor) {
    return (vec3){color.x * factor.r, color.y * factor.g, color.z * factor.b};
}

static inline vec3 color_limited(vec3 color, double limit) {
    return (vec3){lesser(color.x, limit), lesser(color.y, limit), lesser(color.z, limit)};
}

/* A texel's value, by the texture's encoding and channel. */
color4 texture_value(const scene_texture *texture, image_texel texel);

/* The mean of one of a material's maps; white without an image. */
color4 material_map_mean(const scene_material *m, map_kind kind);

/* Means for estimates, which take each image's mean and ignore vertex colours. The first three are
 * the albedos of the lobes under diffuse light. */
vec3 material_mean_reflectance(const scene_material *m);
vec3 material_mean_specular(const scene_material *m);
vec3 material_mean_diffuse_transmittance(const scene_material *m);
vec3 material_mean_emission(const scene_material *m);

static inline bool material_is_glass(const scene_material *m) {
    return vec_largest(m->glass.transmittance) > 0;
}

static inline bool material_is_specular(const scene_material *m) {
    return vec_largest(m->specular) > 0 || m->grazing > 0 || m->metallic > 0;
}

/* A lobe below this width, in radians, blurs an image less than the sun's disc does. */
#define MAX_MIRROR_ALPHA 0.002

static inline bool material_is_mirror(const scene_material *m) {
    return material_is_specular(m) && m->roughness * m->roughness < MAX_MIRROR_ALPHA &&
           !m->maps[MAP_NORMAL].image;
}

static inline bool material_is_translucent(const scene_material *m) {
    return vec_largest(m->diffuse_transmittance) > 0;
}

/* Rays pass the exits of a translucent solid as they do those of an opaque alpha mask. */
static inline bool material_has_alpha(const scene_material *m) {
    return !material_is_glass(m) && (m->maps[MAP_OPACITY].image || m->transparency > 0 ||
                                     m->has_vertex_alpha || m->has_exits);
}

/* Whether any point of the material transmits light. */
static inline bool material_passes_light(const scene_material *m) {
    return material_is_glass(m) || material_has_alpha(m);
}

static inline bool material_is_tinted(const scene_material *m) {
    return vec_largest(m->clear_tint) > 0;
}

/* What a pane of glass, or a material of one partial opacity, passes at normal incidence; else 0.
 */
static inline vec3 material_transmittance(const scene_material *m) {
    bool is_uniform = !material_is_glass(m) && m->cutoff == 0 && !m->maps[MAP_OPACITY].image;
    return is_uniform
               ? vec_scale(material_is_tinted(m) ? m->clear_tint : (vec3){1, 1, 1}, m->transparency)
               : m->glass.transmittance;
}

static inline bool material_is_clear(const scene_material *m) {
    return vec_largest(material_transmittance(m)) > 0;
}

/* The fraction of a translucent sheet that is not clear; 1 for other materials. */
static inline double material_sheet_opacity(const scene_material *m) {
    return material_is_translucent(m) && material_is_clear(m) ? 1 - m->transparency : 1;
}

/* The sums of all shares, as a datasheet gives them. */
static inline vec3 material_total_reflectance(const scene_material *m) {
    return vec_scale(vec_add(material_mean_reflectance(m), material_mean_specular(m)),
                     material_sheet_opacity(m));
}

static inline vec3 material_total_transmittance(const scene_material *m) {
    return vec_madd(material_transmittance(m), material_mean_diffuse_transmittance(m),
                    material_sheet_opacity(m));
}

/* Whether the material may vary from point to point. */
static inline bool material_is_textured(const scene_material *m) {
    bool is_textured = m->has_vertex_colors || material_has_alpha(m);
    for (map_kind kind = 0; kind < MAP_KINDS; kind++)
        is_textured |= m->maps[kind].image != NULL;
    return is_textured && !material_is_glass(m);
}

/* Whether the material is known to treat all colours of light alike. */
bool material_is_grey(const scene_material *m);

/* The number of sides that emit, if any does: the front, and then the back. */
static inline unsigned material_emitting_sides(const scene_material *m) {
    return m->emits_both_sides ? 2 : 1;
}

/* Whether a triangle's front (0) or back (1) gives off its material's emission. A solid emits
 * outward, however it is wound. */
static inline bool side_emits(const lambert_scene *scene, size_t triangle, unsigned side) {
    unsigned exits = scene_exit_sides(scene, triangle);
    return exits ? !(exits >> side & 1)
                 : side < material_emitting_sides(
                              &scene->materials[scene->triangles[triangle].material]);
}

/* The upper limit on each channel of the final colour: factor times texture times vertex colour.
 * sim/kernels/textures.cl repeats it. */
static inline double limit_of_factor(vec3 factor) {
    return vec_largest(factor) >= 1 ? LIMITED_REFLECTANCE : 1;
}

static inline double material_reflectance_limit(const scene_material *m) {
    return limit_of_factor(m->reflectance);
}

/* The same limit on a map's texels, so that it holds before they are filtered. With vertex colours
 * it differs from point to point, and only the product is limited. */
vec3 material_texel_limit(const scene_material *m, map_kind kind);

#endif
