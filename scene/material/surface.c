/* Samples textures and vertex colours on the host, with bilinear or nearest filtering. */
#include "scene/material/surface.h"

/* Beyond this many repeats of an image, single precision no longer tells its texels apart. */
#define MAX_REPEATS 1e6F

static color4 add_weighted(color4 sum, color4 more, double weight) {
    float w = (float)weight;
    return (color4){sum.r + w * more.r, sum.g + w * more.g, sum.b + w * more.b, sum.a + w * more.a};
}

static color4 clamp_color(color4 color, vec3 limit) {
    return (color4){(float)lesser(color.r, limit.x), (float)lesser(color.g, limit.y),
                    (float)lesser(color.b, limit.z), color.a};
}

static size_t wrapped(int64_t index, int64_t size, texture_wrap wrap) {
    if (wrap == WRAP_CLAMP)
        return (size_t)(index < 0 ? 0 : index < size ? index : size - 1);
    int64_t period = wrap == WRAP_MIRROR ? 2 * size : size;
    index = (index % period + period) % period;
    return (size_t)(index < size ? index : period - 1 - index);
}

/* Applies the encoding and channel of a texture that is not sRGB, to codes from 0 to 1. */
static color4 decode_data(const scene_texture *texture, color4 codes) {
    const float values[] = {texture_decode(texture, codes.r), texture_decode(texture, codes.g),
                            texture_decode(texture, codes.b), texture_decode(texture, codes.a)};
    if (texture->channel == CHANNEL_ALL)
        return (color4){values[0], values[1], values[2], values[3]};
    float value = values[texture->channel - CHANNEL_RED];
    return (color4){value, value, value, value};
}

color4 texture_value(const scene_texture *texture, image_texel t) {
    if (texture->encoding == ENCODING_SRGB)
        return texel_value(texture->image, t);
    return decode_data(
        texture, (color4){(float)t.r / 255, (float)t.g / 255, (float)t.b / 255, (float)t.a / 255});
}

static color4 texture_mean(const scene_texture *texture) {
    return texture->encoding == ENCODING_SRGB ? texture->image->mean
                                              : decode_data(texture, texture->image->mean_code);
}

static color4 texture_at(const scene_texture *texture, double u, double v, vec3 limit) {
    const scene_image *image = texture->image;
    double x = u * image->width, y = v * image->height;
    x = texture->is_nearest ? floor(x) : x - 0.5;
    y = texture->is_nearest ? floor(y) : y - 0.5;
    double left = floor(x), top = floor(y);
    color4 sum = {0};
    for (int i = 0; i < 4; i++) {
        size_t column = wrapped((int64_t)left + i % 2, image->width, texture->wrap[0]);
        size_t row = wrapped((int64_t)top + i / 2, image->height, texture->wrap[1]);
        double weight = (i % 2 ? x - left : 1 - (x - left)) * (i / 2 ? y - top : 1 - (y - top));
        color4 value = texture_value(texture, image->texels[row * image->width + column]);
        sum = add_weighted(sum, clamp_color(value, limit), weight);
    }
    return sum;
}

bool surface_corners(const lambert_scene *scene, size_t triangle, const scene_texture *texture,
                     texcoord corners[3]) {
    const texcoord *set = texture->layout_slot < LAYOUT_SLOTS ? scene->uvs[texture->uv_set] : NULL;
    for (int i = 0; i < 3; i++) {
        texcoord at = set ? set[scene->triangles[triangle].vertex[i]] : NO_UV;
        corners[i].u = texture->origin.u + at.u * texture->along_u.u + at.v * texture->along_v.u;
        corners[i].v = texture->origin.v + at.u * texture->along_u.v + at.v * texture->along_v.v;
        if (!(fabsf(corners[i].u) + fabsf(corners[i].v) < MAX_REPEATS))
            return false;
    }
    return true;
}

color4 surface_texel(const lambert_scene *scene, size_t triangle, const scene_texture *texture,
                     const double weights[3], vec3 limit) {
    texcoord corners[3];
    if (!texture->image)
        return OPAQUE_WHITE;
    if (!surface_corners(scene, triangle, texture, corners))
        return clamp_color(texture_mean(texture), limit);
    double u = 0, v = 0;
    for (int i = 0; i < 3; i++) {
        u += weights[i] * corners[i].u;
        v += weights[i] * corners[i].v;
    }
    return texture_at(texture, u, v, limit);
}

color4 surface_vertex_color_at(const lambert_scene *scene, size_t triangle, bool uses_color,
                               bool uses_alpha, const double weights[3]) {
    if (!scene->colors || !(uses_color || uses_alpha))
        return OPAQUE_WHITE;
    color4 sum = {0};
    for (int i = 0; i < 3; i++)
        sum = add_weighted(sum, scene->colors[scene->triangles[triangle].vertex[i]], weights[i]);
    float alpha = uses_alpha ? sum.a : 1;
    return uses_color ? (color4){sum.r, sum.g, sum.b, alpha} : (color4){1, 1, 1, alpha};
}

vec3 material_texel_limit(const scene_material *m, map_kind kind) {
    if (kind != MAP_COLOR || m->has_vertex_colors)
        return NO_LIMIT;
    double limit = material_reflectance_limit(m);
    vec3 own = m->reflectance;
    return (vec3){limit / greater(own.x, limit), limit / greater(own.y, limit),
                  limit / greater(own.z, limit)};
}

color4 material_map_mean(const scene_material *m, map_kind kind) {
    const scene_texture *map = &m->maps[kind];
    return map->image ? clamp_color(texture_mean(map), material_texel_limit(m, kind))
                      : OPAQUE_WHITE;
}

/* ---- Surfaces ---- */

static vec3 final_color(vec3 factor, color4 texel) {
    return color_limited(color_times(factor, texel), limit_of_factor(factor));
}

/* A material under these values of its maps and vertex colour. bsdf.cl repeats this. */
static surface_sample sample_of(const scene_material *m, const color4 texels[MAP_KINDS],
                                color4 vertex) {
    vec3 color = color_times(color_times(m->reflectance, vertex), texels[MAP_COLOR]);
    double opacity = (1 - m->transparency) * vertex.a * texels[MAP_OPACITY].a;
    surface_sample s = {
        .reflectance = color_limited(color, material_reflectance_limit(m)),
        .emission = color_times(m->emission, texels[MAP_EMISSION]),
        .opacity = m->cutoff > 0 ? opacity >= m->cutoff : opacity,
        .specular =
            vec_scale(final_color(m->specular, texels[MAP_SPECULAR]), texels[MAP_GRAZING].r),
        .diffuse_transmittance =
            vec_scale(final_color(m->diffuse_transmittance, texels[MAP_DIFFUSE_TRANSMITTANCE]),
                      texels[MAP_TRANSLUCENCY].r),
        .roughness = m->roughness * texels[MAP_ROUGHNESS].r,
        .is_layered = m->is_layered,
        .grazing = m->grazing * texels[MAP_GRAZING].r,
        .metallic = m->metallic * texels[MAP_METALLIC].r,
        .translucency = m->translucency * texels[MAP_TRANSLUCENCY].r};
    double sum = vec_largest(vec_add(s.reflectance, vec_add(s.specular, s.diffuse_transmittance)));
    if (m->albedo_limit > 0 && sum > m->albedo_limit) {
        s.reflectance = vec_scale(s.reflectance, m->albedo_limit / sum);
        s.specular = vec_scale(s.specular, m->albedo_limit / sum);
        s.diffuse_transmittance = vec_scale(s.diffuse_transmittance, m->albedo_limit / sum);
    }
    return s;
}

surface_sample surface_at(const lambert_scene *scene, size_t triangle, double weight1,
                          double weight2) {
    const scene_material *m = &scene->materials[scene->triangles[triangle].material];
    if (material_is_glass(m))
        return (surface_sample){m->reflectance, .opacity = 1 - luminance(m->glass.transmittance)};
    const double weights[3] = {1 - weight1 - weight2, weight1, weight2};
    color4 texels[MAP_KINDS];
    for (map_kind kind = 0; kind < MAP_KINDS; kind++)
        texels[kind] = m->maps[kind].image ? surface_texel(scene, triangle, &m->maps[kind], weights,
                                                           material_texel_limit(m, kind))
                                           : OPAQUE_WHITE;
    return sample_of(m, texels,
                     surface_vertex_color_at(scene, triangle, m->has_vertex_colors,
                                             m->has_vertex_alpha, weights));
}

/* ---- Means ---- */

typedef struct lobe_albedos {
    vec3 reflected, specular, transmitted;
} lobe_albedos;

/* The polynomials fit the cosine-weighted means of ggx_albedo in bsdf.cl, within 0.002. */
static lobe_albedos mean_albedos(const scene_material *m) {
    color4 means[MAP_KINDS];
    for (map_kind kind = 0; kind < MAP_KINDS; kind++)
        means[kind] = material_map_mean(m, kind);
    surface_sample s = sample_of(m, means, OPAQUE_WHITE);
    double r = s.roughness;
    double whole = lesser(1 + r * r * (0.234 + r * (-1.96 + r * (0.974 + r * 0.13))), 1);
    if (!s.is_layered)
        return (lobe_albedos){s.reflectance, vec_scale(s.specular, whole), s.diffuse_transmittance};
    double of_f90 = 1.0 / 21 + r * r * (-0.114 + r * (-0.241 + r * (0.641 - r * 0.332)));
    double of_f0 = whole - of_f90, dielectric = 1 - s.metallic;
    double entering = dielectric * (1 - vec_largest(s.specular) * of_f0 - s.grazing * of_f90);
    vec3 f0 = vec_madd(vec_scale(s.specular, dielectric), s.reflectance, s.metallic);
    double f90 = s.grazing * dielectric + s.metallic;
    return (lobe_albedos){
        vec_scale(s.reflectance, entering * (1 - s.translucency) + s.metallic * (1 - whole)),
        vec_madd(vec_scale(f0, of_f0), (vec3){1, 1, 1}, f90 * of_f90),
        vec_scale(s.diffuse_transmittance, entering)};
}

vec3 material_mean_reflectance(const scene_material *m) {
    return material_is_glass(m) ? m->glass.reflectance : mean_albedos(m).reflected;
}

vec3 material_mean_specular(const scene_material *m) {
    return mean_albedos(m).specular;
}

vec3 material_mean_diffuse_transmittance(const scene_material *m) {
    return mean_albedos(m).transmitted;
}

vec3 material_mean_emission(const scene_material *m) {
    return color_times(m->emission, material_map_mean(m, MAP_EMISSION));
}

bool material_is_grey(const scene_material *m) {
    const vec3 colors[] = {m->reflectance,           m->specular,
                           m->diffuse_transmittance, m->clear_tint,
                           m->glass.transmittance,   m->glass.opaque_reflectance};
    bool is_grey = !m->has_vertex_colors && !m->maps[MAP_COLOR].image &&
                   !m->maps[MAP_SPECULAR].image && !m->maps[MAP_DIFFUSE_TRANSMITTANCE].image;
    for (size_t i = 0; i < COUNT_OF(colors); i++)
        is_grey &= colors[i].x == colors[i].y && colors[i].y == colors[i].z;
    return is_grey;
}
