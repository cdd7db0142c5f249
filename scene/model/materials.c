/* From Assimp's materials to a model's. */
#include "base/paths.h"
#include "scene/model/imported.h"

#include <stdlib.h>
#include <string.h>

#define MAX_COLOR 1e12

typedef struct material_reader {
    const model_source *source;
    const imported_scene *scene;
    image_source *embedded; /* one for each of the scene's images, filled when first needed */
} material_reader;

/* ---- Maps ---- */

static lambert_status take_embedded(const material_reader *r, size_t index,
                                    const image_source **image) {
    const model_source *source = r->source;
    const imported_image *from = &r->scene->images[index];
    image_source *kept = &r->embedded[index];
    *image = kept;
    if (kept->name)
        return LAMBERT_OK;
    buffer name = {0};
    const char *own = from->name ? path_leaf(from->name) : "";
    TRY(*own ? buffer_print(source->owner, &name, source->error, "%s", own)
             : buffer_print(source->owner, &name, source->error, "%zu", index));
    *kept = (image_source){name.bytes, source->path, NULL, from->bytes, from->size};
    return LAMBERT_OK;
}

/* Assimp has restated KHR_texture_transform for a v that rises and a turn about the image's middle.
 * That is undone. */
static void place_as_gltf(scene_texture *layout, texcoord shift, texcoord scale, float turn) {
    float c = cosf(-turn), s = sinf(-turn);
    layout->origin = (texcoord){shift.u - scale.u / 2 * (s - c + 1),
                                scale.v / 2 * (s + c - 1) + 1 - scale.v - shift.v};
    layout->along_u = (texcoord){scale.u * c, -scale.u * s};
    layout->along_v = (texcoord){scale.v * s, scale.v * c};
}

static texture_wrap wrap_of(int wrap) {
    return wrap == WRAP_REPEAT || wrap == WRAP_MIRROR ? (texture_wrap)wrap : WRAP_CLAMP;
}

static lambert_status convert_map(const material_reader *r, const imported_map *from,
                                  model_map *to) {
    if (!from->name)
        return LAMBERT_OK;
    if (from->uv_set >= UV_SETS)
        return FAIL_IN(r->source, "a texture uses set %u of the coordinates; the last read is %d",
                       from->uv_set, UV_SETS - 1);
    to->layout = PLAIN_TEXTURE;
    to->layout.uv_set = from->uv_set;
    to->layout.wrap[0] = wrap_of(from->wrap[0]);
    to->layout.wrap[1] = wrap_of(from->wrap[1]);
    to->layout.is_nearest = from->is_nearest;
    if (from->is_placed && r->source->format == FORMAT_GLTF)
        place_as_gltf(&to->layout, from->shift, from->scale, from->turn);
    else if (from->is_placed)
        texture_place_rising(&to->layout, from->shift, from->scale);
    if (from->image < r->scene->image_count && r->scene->images[from->image].bytes)
        return take_embedded(r, from->image, &to->source);
    return source_mention_image(r->source, r->source->path, from->name, &to->source);
}

static void convert_alpha_mode(const imported_material *from, model_material *to) {
    bool masks = from->alpha_mode == ALPHA_MASK && from->cutoff > 0;
    to->ignores_alpha = !masks && from->alpha_mode != ALPHA_BLEND;
    to->transparency = to->ignores_alpha ? 0 : 1 - clamp(from->color.a, 0, 1);
    to->cutoff = masks ? from->cutoff : 0;
}

static lambert_status convert_maps(const material_reader *r, const imported_material *from,
                                   model_material *to) {
    const model_source *source = r->source;
    if (source->format == FORMAT_OBJ || source->format == FORMAT_PLY) { /* Assimp saw none */
        size_t mapped = names_find_exact(&source->mapped, to->name ? to->name : SOURCE_UNNAMED);
        if (mapped != NAME_MISSING)
            memcpy(to->maps, source->maps[mapped], sizeof to->maps);
        return LAMBERT_OK;
    }
    if (!to->name)
        return LAMBERT_OK;
    for (int kind = 0; kind < MAP_KINDS; kind++)
        TRY(convert_map(r, &from->maps[kind], &to->maps[kind]));
    if (source->format == FORMAT_GLTF)
        convert_alpha_mode(from, to);
    to->map_replaces_color = source->format != FORMAT_GLTF;
    return LAMBERT_OK;
}

/* ---- Materials ---- */

static lambert_status convert_name(const model_source *source, const char *name,
                                   model_material *to) {
    char *end = NULL;
    size_t index = name && source->format == FORMAT_GLTF ? strtoul(name, &end, 10) : 0;
    if (end && *end == SOURCE_INDEX_END) {
        to->gltf_number = index + 1;
        name = end + 1;
    }
    return name_convert(source, name, &to->name);
}

static vec3 rgb_of(color4 color) {
    return (vec3){color.r, color.g, color.b};
}

static bool is_color(vec3 color) {
    return vec_length(color) <= MAX_COLOR && color.x >= 0 && color.y >= 0 && color.z >= 0;
}

/* With an opacity map, an MTL material is a cut-out instead. */
static vec3 transmittance_of(model_format format, const imported_material *from,
                             const model_material *own) {
    bool dissolves = format == FORMAT_OBJ && !own->maps[MAP_OPACITY].source;
    double clear = dissolves ? 1 - clamp(from->opacity, 0, 1) : 0;
    vec3 share =
        vec_scale(own->reflectance, format == FORMAT_GLTF ? clamp(from->transmission, 0, 1) : 0);
    return (vec3){clamp(share.x, clear, 1), clamp(share.y, clear, 1), clamp(share.z, clear, 1)};
}

static lambert_status convert_material(const material_reader *r, const imported_material *from,
                                       model_material *to) {
    const model_source *source = r->source;
    model_format format = source->format;
    TRY(convert_name(source, from->name, to));
    TRY(convert_maps(r, from, to));
    if (!to->name)
        return LAMBERT_OK;
    bool is_grey_by_default =
        format == FORMAT_OBJ && names_find_exact(&source->colored, to->name) == NAME_MISSING;
    to->has_color = from->has_color && !is_grey_by_default;
    to->reflectance = to->has_color ? rgb_of(from->color) : (vec3){0};
    to->emission = rgb_of(from->emission);
    if (!is_color(to->reflectance) || !is_color(to->emission))
        return FAIL_IN(source, "a colour of material \"%.100s\" is negative, huge or NaN",
                       to->name);
    to->transmittance = transmittance_of(format, from, to);

    /* Only in glTF is a black factor meant to put out its map. */
    if (format != FORMAT_GLTF && to->maps[MAP_COLOR].source && vec_largest(to->reflectance) == 0)
        to->has_color = false;
    if (format != FORMAT_GLTF && to->maps[MAP_EMISSION].source && vec_largest(to->emission) == 0)
        to->emission = (vec3){1, 1, 1};
    return LAMBERT_OK;
}

lambert_status materials_convert(const model_source *source, const imported_scene *scene,
                                 model *result) {
    material_reader r = {source, scene, NULL};
    TRY(ALLOCATE(source->owner, r.embedded, scene->image_count, source->error));
    /* One more, which is no material, for meshes whose index is out of range. */
    result->material_count = scene->material_count + 1;
    TRY(ALLOCATE(source->owner, result->materials, result->material_count, source->error));
    for (size_t i = 0; i < scene->material_count; i++)
        TRY(convert_material(&r, &scene->materials[i], &result->materials[i]));
    return LAMBERT_OK;
}
