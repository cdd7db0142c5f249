/* Converts Assimp's scene to a model, and checks it: Assimp passes on NaN and bad indices. */
#include "scene/model/imported.h"

#include "base/paths.h"
#include "base/srgb.h"
#include "scene/model/builder.h"

#include <stdlib.h>
#include <string.h>

/* Copies a name, or gives NULL for one that Assimp generated. */
static lambert_status convert_name(const model_source *source, const char *name,
                                   const char **copy) {
    static const char *const generated[] = {"",           SOURCE_UNNAMED, "DefaultMaterial",
                                            "%%%DEFAULT", "<STL_BINARY>", "<STL_ASCII>"};
    char *text;
    TRY(text_copy(source->owner, name ? name : "", &text, source->error));
    text = text_trim(text);
    *copy = NULL;
    if (source->format == FORMAT_3DS && strstr(text, "3DSMesh_") == text)
        return LAMBERT_OK;
    for (size_t i = 0; i < COUNT_OF(generated); i++)
        if (strcmp(text, generated[i]) == 0)
            return LAMBERT_OK;
    for (char *blank = text; (blank = strchr(blank, SOURCE_BLANK));)
        *blank = ' ';
    *copy = text;
    return LAMBERT_OK;
}

/* ---- Maps ---- */

#define MAX_COLOR 1e12

typedef struct material_reader {
    const model_source *source;
    const imported_scene *scene;
    image_source *embedded; /* one for each of the scene's images, filled when first needed */
} material_reader;

static lambert_status use_embedded(const material_reader *r, size_t index,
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

/* Restores KHR_texture_transform, which Assimp restates for an upward v and a rotation about the
 * image's centre. */
static void set_gltf_transform(scene_texture *layout, texcoord shift, texcoord scale,
                               float rotation) {
    float c = cosf(-rotation), s = sinf(-rotation);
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
    if (from->has_transform && r->source->format == FORMAT_GLTF)
        set_gltf_transform(&to->layout, from->shift, from->scale, from->rotation);
    else if (from->has_transform)
        texture_set_bottom_up_transform(&to->layout, from->shift, from->scale);
    if (from->image < r->scene->image_count && r->scene->images[from->image].bytes)
        return use_embedded(r, from->image, &to->source);
    return source_add_image(r->source, r->source->path, from->name, &to->source);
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
    /* Assimp was given no maps of these formats. */
    if (source->format == FORMAT_OBJ || source->format == FORMAT_PLY) {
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

static lambert_status convert_material_name(const model_source *source, const char *name,
                                            model_material *to) {
    char *end = NULL;
    size_t index = name && source->format == FORMAT_GLTF ? strtoul(name, &end, 10) : 0;
    if (end && *end == SOURCE_INDEX_END) {
        to->gltf_number = index + 1;
        name = end + 1;
    }
    return convert_name(source, name, &to->name);
}

static vec3 rgb_of(color4 color) {
    return (vec3){color.r, color.g, color.b};
}

static bool is_color(vec3 color) {
    return vec_length(color) <= MAX_COLOR && color.x >= 0 && color.y >= 0 && color.z >= 0;
}

static lambert_status convert_material(const material_reader *r, const imported_material *from,
                                       model_material *to) {
    const model_source *source = r->source;
    model_format format = source->format;
    TRY(convert_material_name(source, from->name, to));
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
    if (format == FORMAT_OBJ && !to->maps[MAP_OPACITY].source)
        to->transparency = 1 - clamp(from->opacity, 0, 1);
    to->transmission = format == FORMAT_GLTF ? clamp(from->transmission, 0, 1) : 0;

    /* Only in glTF does a black factor turn its map off. */
    if (format != FORMAT_GLTF && to->maps[MAP_COLOR].source && vec_largest(to->reflectance) == 0)
        to->has_color = false;
    if (format != FORMAT_GLTF && to->maps[MAP_EMISSION].source && vec_largest(to->emission) == 0)
        to->emission = (vec3){1, 1, 1};
    return LAMBERT_OK;
}

static lambert_status convert_materials(const model_source *source, const imported_scene *scene,
                                        model *result) {
    material_reader r = {source, scene, NULL};
    TRY(ALLOCATE(source->owner, r.embedded, scene->image_count, source->error));
    /* An extra, unnamed material serves meshes whose index is out of range. */
    result->material_count = scene->material_count + 1;
    TRY(ALLOCATE(source->owner, result->materials, result->material_count, source->error));
    for (size_t i = 0; i < scene->material_count; i++)
        TRY(convert_material(&r, &scene->materials[i], &result->materials[i]));
    return LAMBERT_OK;
}

/* ---- Texture coordinates and vertex colours ---- */

/* Assimp counts v from the bottom of the image, whatever the format does. */
static lambert_status convert_uvs(const model_source *source, const imported_vector *given,
                                  size_t count, const texcoord **to) {
    texcoord *uvs = NULL;
    if (given)
        TRY(ALLOCATE(source->memory, uvs, count, source->error));
    for (size_t i = 0; given && i < count; i++)
        uvs[i] = (texcoord){given[i].x, 1 - given[i].y};
    *to = uvs;
    return LAMBERT_OK;
}

/* A colour that is negative or NaN counts as none. */
static color4 color_of(color4 given, float full, bool is_srgb) {
    float channels[3] = {given.r, given.g, given.b};
    for (int i = 0; i < 3; i++) {
        if (!(channels[i] >= 0))
            return OPAQUE_WHITE;
        double fraction = lesser(channels[i] / full, 1);
        channels[i] = (float)(is_srgb ? srgb_to_linear(fraction) : fraction);
    }
    return (color4){channels[0], channels[1], channels[2], (float)clamp(given.a, 0, 1)};
}

/* Only glTF's vertex colours are linear, and only glTF's alpha means opacity; Assimp sets a missing
 * alpha to 0. Text formats may count to 255. */
static lambert_status convert_colors(const model_source *source, const imported_mesh *from,
                                     polygon_mesh *to) {
    const color4 *given = from->colors;
    if (!given)
        return LAMBERT_OK;
    double brightest = -1, most_opaque = 0;
    for (size_t i = 0; i < from->vertex_count; i++) {
        brightest = greater(vec_largest((vec3){given[i].r, given[i].g, given[i].b}), brightest);
        most_opaque = greater(given[i].a, most_opaque);
    }
    bool is_gltf = source->format == FORMAT_GLTF;
    bool is_text = source->format == FORMAT_OBJ || source->format == FORMAT_PLY;
    color4 *colors;
    TRY(ALLOCATE(source->memory, colors, to->vertex_count, source->error));
    for (size_t i = 0; i < from->vertex_count; i++) {
        color4 *color = &colors[i];
        *color = color_of(given[i], is_text && brightest > 2 ? 255 : 1, !is_gltf);
        color->a = is_gltf && most_opaque > 0 ? color->a : 1;
        if (given[i].r >= 0)
            to->colors = colors;
    }
    return LAMBERT_OK;
}

/* ---- Meshes and nodes ---- */

typedef struct converter {
    const model_source *source;
    const imported_scene *scene;
    model *result;
    model_builder builder;
    const model_mesh **meshes;
} converter;

static lambert_status convert_vectors(const model_source *source, const imported_vector *given,
                                      size_t count, vec3 shift, const vec3 **to) {
    vec3 *vectors = NULL;
    if (given)
        TRY(ALLOCATE(source->memory, vectors, count, source->error));
    for (size_t i = 0; given && i < count; i++)
        vectors[i] = vec_add((vec3){given[i].x, given[i].y, given[i].z}, shift);
    *to = vectors;
    return LAMBERT_OK;
}

static lambert_status convert_mesh(converter *c, const imported_mesh *from,
                                   const model_mesh **mesh) {
    const model_source *source = c->source;
    size_t count = from->vertex_count;
    polygon_mesh to = {.vertex_count = count,
                       .corner_count = from->corner_count,
                       .face_count = from->face_count,
                       .corners = from->corners,
                       .face_sizes = from->face_sizes,
                       .material = min_size(from->material, c->scene->material_count)};
    TRY(convert_vectors(source, from->positions, count, source->local_origin, &to.positions));
    TRY(convert_vectors(source, from->normals, count, (vec3){0}, &to.normals));
    for (int set = 0; set < UV_SETS; set++)
        TRY(convert_uvs(source, from->uvs[set], count, &to.uvs[set]));
    TRY(convert_colors(source, from, &to));
    return model_add_mesh(&c->builder, &to, mesh);
}

/* Assimp puts its own axes and scale into the root of a 3DS file and, in some versions, of an FBX
 * file. The config must be able to replace them, so that root's transform is ignored. */
static bool root_is_generated(model_format format) {
    return format == FORMAT_3DS || format == FORMAT_FBX;
}

/* Whether Assimp made a node up: the root, except a glTF scene's only one, or an empty object of an
 * OBJ file. */
static bool is_generated(const converter *c, const imported_node *node) {
    return (c->source->format == FORMAT_OBJ && node->mesh_count == 0) ||
           (node == c->scene->nodes && !c->source->has_one_root);
}

static lambert_status add_nodes(converter *c) {
    size_t *numbers;
    TRY(ALLOCATE(c->source->memory, numbers, c->scene->node_count, c->source->error));
    for (size_t i = 0; i < c->scene->node_count; i++) {
        const imported_node *node = &c->scene->nodes[i];
        model_node own = {NULL, node->parent < i ? numbers[node->parent] : 0, node->to_parent};
        TRY(convert_name(c->source, node->name, &own.name));
        if (!is_generated(c, node))
            TRY(model_add_node(&c->builder, own, &numbers[i]));
        for (size_t k = 0; k < node->mesh_count; k++) {
            if (node->meshes[k] >= c->scene->mesh_count)
                return FAIL_IN(c->source, "a node uses a mesh that is not there");
            TRY(model_add_instance(&c->builder, c->meshes[node->meshes[k]], numbers[i], NULL));
        }
    }
    return LAMBERT_OK;
}

/* ---- Units and axes ---- */

static vec3 fbx_axis(const imported_scene *scene, int which) {
    double axis = scene->axes[which], sign = scene->axis_signs[which] < 0 ? -1 : 1;
    return (vec3){axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0};
}

static lambert_status convert_frame(const converter *c) {
    model *result = c->result;
    model_format format = c->source->format;
    result->unit_m = 1;
    result->knows_up = root_is_generated(format) || format == FORMAT_GLTF;
    result->to_y_up = transform_rotation(0, format == FORMAT_3DS ? -90 : 0);
    if (format != FORMAT_FBX)
        return LAMBERT_OK;
    vec3 right = fbx_axis(c->scene, 0), up = fbx_axis(c->scene, 1), front = fbx_axis(c->scene, 2);
    result->to_y_up = (transform){.x = {right.x, up.x, front.x},
                                  .y = {right.y, up.y, front.y},
                                  .z = {right.z, up.z, front.z}};
    result->unit_m = c->scene->unit_cm / 100;
    if (transform_determinant(&result->to_y_up) == 0 || !isnormal(result->unit_m) ||
        result->unit_m < 0)
        return FAIL_IN(c->source, "its global settings give no usable axes or unit");
    return LAMBERT_OK;
}

lambert_status model_convert(const model_source *source, const imported_scene *scene,
                             model *result) {
    converter c = {source, scene, result, .builder = {source, result, .has_float_shifts = true}};
    *result = (model){.entities = source->entities, .dependencies = source->dependencies};
    TRY(convert_frame(&c));
    TRY(convert_materials(source, scene, result));
    TRY(ALLOCATE(source->memory, c.meshes, scene->mesh_count, source->error));
    for (size_t i = 0; i < scene->mesh_count; i++)
        TRY(convert_mesh(&c, &scene->meshes[i], &c.meshes[i]));
    TRY(add_nodes(&c));
    if (result->triangle_count < source->expected_triangles)
        return FAIL_IN(source,
                       "only %zu of its %zu triangles can be read; are its indices in range?",
                       result->triangle_count, source->expected_triangles);
    return model_finish(&c.builder);
}
