/* Samples textures and vertex colours on the host, with bilinear or nearest filtering. */
#include "scene/material/surface.h"

/* Beyond this many repeats of an image, single precision no longer tells its texels apart. */
#define MAX_REPEATS 1e6F

static color4 add_weighted(color4 sum, color4 more, double weight) {
    float w = (float)weight;
    return (color4){sum.r + w * more.r, sum.g + w * more.g, sum.b + w * more.b, sum.a + w * more.a};
}

static color4 clamp_color(color4 color, float ceiling) {
    return (color4){(float)lesser(color.r, ceiling), (float)lesser(color.g, ceiling),
                    (float)lesser(color.b, ceiling), color.a};
}

static vec3 times(vec3 color, color4 factor) {
    return (vec3){color.x * factor.r, color.y * factor.g, color.z * factor.b};
}

static size_t wrapped(int64_t index, int64_t size, texture_wrap wrap) {
    if (wrap == WRAP_CLAMP)
        return (size_t)(index < 0 ? 0 : index < size ? index : size - 1);
    int64_t period = wrap == WRAP_MIRROR ? 2 * size : size;
    index = (index % period + period) % period;
    return (size_t)(index < size ? index : period - 1 - index);
}

static color4 texture_at(const scene_texture *texture, double u, double v, float ceiling) {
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
        color4 value = texel_value(image, image->texels[row * image->width + column]);
        sum = add_weighted(sum, clamp_color(value, ceiling), weight);
    }
    return sum;
}

bool surface_corners(const lambert_scene *scene, size_t triangle, const scene_texture *texture,
                     texcoord corners[3]) {
    const texcoord *set = scene->uvs[texture->uv_set];
    for (int i = 0; i < 3; i++) {
        texcoord at = set ? set[scene->triangles[triangle].vertex[i]] : NO_UV;
        corners[i].u = texture->origin.u + at.u * texture->along_u.u + at.v * texture->along_v.u;
        corners[i].v = texture->origin.v + at.u * texture->along_u.v + at.v * texture->along_v.v;
        if (!(fabsf(corners[i].u) + fabsf(corners[i].v) < MAX_REPEATS))
            return false;
    }
    return true;
}

color4 surface_vertex_color(const lambert_scene *scene, const scene_material *m, uint32_t vertex) {
    color4 vertex_color = scene->colors ? scene->colors[vertex] : OPAQUE_WHITE;
    if (!m->has_vertex_colors)
        vertex_color = (color4){1, 1, 1, vertex_color.a};
    if (!m->has_vertex_alpha)
        vertex_color.a = 1;
    return m->maps[MAP_COLOR].image ? vertex_color
                                    : clamp_color(vertex_color, material_texel_limit(m, MAP_COLOR));
}

color4 material_map_mean(const scene_material *m, map_kind kind) {
    const scene_image *image = m->maps[kind].image;
    return clamp_color(image ? image->mean : OPAQUE_WHITE, material_texel_limit(m, kind));
}

static color4 map_at(const lambert_scene *scene, size_t triangle, map_kind kind,
                     const double weights[3]) {
    const scene_material *m = &scene->materials[scene->triangles[triangle].material];
    const scene_texture *texture = &m->maps[kind];
    texcoord corners[3];
    if (!texture->image)
        return OPAQUE_WHITE;
    if (!surface_corners(scene, triangle, texture, corners))
        return material_map_mean(m, kind);
    double u = 0, v = 0;
    for (int i = 0; i < 3; i++) {
        u += weights[i] * corners[i].u;
        v += weights[i] * corners[i].v;
    }
    return texture_at(texture, u, v, material_texel_limit(m, kind));
}

surface_sample surface_at(const lambert_scene *scene, size_t triangle, double weight1,
                          double weight2) {
    const scene_triangle *t = &scene->triangles[triangle];
    const scene_material *m = &scene->materials[t->material];
    if (!material_is_textured(m))
        return (surface_sample){m->reflectance, m->emission, 1 - luminance(m->glass.transmittance)};
    const double weights[3] = {1 - weight1 - weight2, weight1, weight2};
    color4 vertex_color = {0};
    for (int i = 0; i < 3; i++)
        vertex_color =
            add_weighted(vertex_color, surface_vertex_color(scene, m, t->vertex[i]), weights[i]);
    double opacity =
        (1 - m->transparency) * vertex_color.a * map_at(scene, triangle, MAP_OPACITY, weights).a;
    return (surface_sample){
        times(times(m->reflectance, vertex_color), map_at(scene, triangle, MAP_COLOR, weights)),
        times(m->emission, map_at(scene, triangle, MAP_EMISSION, weights)),
        m->cutoff > 0 ? opacity >= m->cutoff : opacity};
}

vec3 material_mean_reflectance(const scene_material *m) {
    if (material_is_glass(m))
        return m->glass.reflectance;
    return times(m->reflectance, material_map_mean(m, MAP_COLOR));
}

vec3 material_mean_emission(const scene_material *m) {
    return times(m->emission, material_map_mean(m, MAP_EMISSION));
}
