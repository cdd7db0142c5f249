/* Converts Assimp's scene to a model, and checks it: Assimp passes on NaN and bad indices. */
#include "scene/model/imported.h"

#include "base/paths.h"
#include "base/srgb.h"
#include "scene/model/model.h"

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
static lambert_status convert_uvs(const model_source *source, const imported_mesh *from,
                                  const uint32_t *numbers, model_mesh *to) {
    for (size_t set = 0; set < UV_SETS; set++) {
        const imported_vector *given = from->uvs[set];
        if (given)
            TRY(ALLOCATE(source->owner, to->uvs[set], to->vertex_count, source->error));
        for (size_t i = 0; given && i < from->vertex_count; i++)
            if (numbers[i] > 0)
                to->uvs[set][numbers[i] - 1] = isfinite(given[i].x + given[i].y)
                                                   ? (texcoord){given[i].x, 1 - given[i].y}
                                                   : NO_UV;
    }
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
                                     const uint32_t *numbers, model_mesh *to) {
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
    TRY(ALLOCATE(source->owner, colors, to->vertex_count, source->error));
    for (size_t i = 0; i < from->vertex_count; i++) {
        if (numbers[i] == 0)
            continue;
        color4 *color = &colors[numbers[i] - 1];
        *color = color_of(given[i], is_text && brightest > 2 ? 255 : 1, !is_gltf);
        color->a = is_gltf && most_opaque > 0 ? color->a : 1;
        if (given[i].r >= 0)
            to->colors = colors;
    }
    return LAMBERT_OK;
}

/* Reads a mesh's texture coordinates and colours, and tells its material of the colours. `numbers`
 * has each vertex's number in `to`, from 1, or 0 if no face uses it. */
static lambert_status convert_attributes(const model_source *source, const imported_mesh *from,
                                         const uint32_t *numbers, model_mesh *to,
                                         model_material *material) {
    TRY(convert_uvs(source, from, numbers, to));
    TRY(convert_colors(source, from, numbers, to));
    material->has_vertex_colors |= to->colors != NULL;
    for (size_t i = 0;
         to->colors && material->name && !material->ignores_alpha && i < to->vertex_count; i++)
        material->has_vertex_alpha |= to->colors[i].a < 1;
    return LAMBERT_OK;
}

/* ---- Meshes ---- */

typedef struct converter {
    const model_source *source;
    const imported_scene *scene;
    model *result;
    model_mesh *meshes;
    triangulator ears;
} converter;

static vec3 vec_of(imported_vector v) {
    return (vec3){v.x, v.y, v.z};
}

static bool is_finite(vec3 v) {
    return isfinite(v.x + v.y + v.z);
}

static lambert_status count_triangles(const converter *c, const imported_mesh *from,
                                      model_mesh *to) {
    size_t corners = 0;
    for (; to->face_count < from->face_count && from->face_sizes[to->face_count] >= 3;)
        corners += from->face_sizes[to->face_count++];
    if (to->face_count < from->face_count || corners != from->corner_count)
        return FAIL_IN(c->source, "cannot be read: its faces are garbled");
    to->triangle_count = corners - 2 * to->face_count;
    return LAMBERT_OK;
}

/* Numbers from 1 the vertices that the faces use. */
static lambert_status number_vertices(const converter *c, const imported_mesh *from,
                                      uint32_t *numbers, model_mesh *to) {
    for (size_t i = 0; i < from->corner_count; i++) {
        uint32_t vertex = from->corners[i];
        if (vertex >= from->vertex_count)
            return FAIL_IN(c->source, "a face uses vertex %u, but there are only %zu", vertex,
                           from->vertex_count);
        if (numbers[vertex] == 0)
            numbers[vertex] = (uint32_t)++to->vertex_count;
        from->corners[i] = numbers[vertex] - 1;
    }
    return LAMBERT_OK;
}

static lambert_status convert_vertices(const converter *c, const imported_mesh *from,
                                       const uint32_t *numbers, model_mesh *to) {
    const model_source *source = c->source;
    TRY(ALLOCATE(source->owner, to->positions, to->vertex_count, source->error));
    if (from->normals)
        TRY(ALLOCATE(source->owner, to->normals, to->vertex_count, source->error));
    for (size_t i = 0; i < from->vertex_count; i++) {
        if (numbers[i] == 0)
            continue;
        if (!is_finite(vec_of(from->positions[i])))
            return FAIL_IN(source, "a vertex has a coordinate that is NaN or infinite");
        to->positions[numbers[i] - 1] = vec_add(vec_of(from->positions[i]), source->local_origin);
        if (from->normals && is_finite(vec_of(from->normals[i])))
            to->normals[numbers[i] - 1] = vec_of(from->normals[i]);
    }
    return LAMBERT_OK;
}

static lambert_status convert_faces(converter *c, const imported_mesh *from, model_mesh *to) {
    lambert_error *error = c->source->error;
    TRY(ALLOCATE(c->source->owner, to->triangles, to->triangle_count, error));
    model_triangle *triangle = to->triangles;
    const uint32_t *corners = from->corners;
    for (uint32_t face = 0; face < from->face_count; face++) {
        size_t size = from->face_sizes[face];
        TRY(polygon_triangulate(&c->ears, to->positions, corners, size, triangle, error));
        for (size_t k = 2; k < size; k++)
            triangle++->face = face;
        corners += size;
    }
    return LAMBERT_OK;
}

static lambert_status convert_mesh(converter *c, const imported_mesh *from, model_mesh *to) {
    uint32_t *numbers;
    TRY(ALLOCATE(c->source->memory, numbers, from->vertex_count, c->source->error));
    to->material = min_size(from->material, c->scene->material_count);
    TRY(number_vertices(c, from, numbers, to));
    TRY(convert_vertices(c, from, numbers, to));
    TRY(convert_attributes(c->source, from, numbers, to, &c->result->materials[to->material]));
    return convert_faces(c, from, to);
}

/* ---- Nodes ---- */

static lambert_status add_instance(const converter *c, model_instance instance, unsigned mesh) {
    model *result = c->result;
    if (mesh >= c->scene->mesh_count)
        return FAIL_IN(c->source, "a node uses a mesh that is not there");
    instance.mesh = &c->meshes[mesh];
    if (instance.mesh->triangle_count == 0)
        return LAMBERT_OK;
    result->triangle_count += instance.mesh->triangle_count;
    if (result->triangle_count > MAX_TRIANGLES)
        return FAIL_TOO_LARGE(c->source);
    return APPEND(c->source->owner, result->instances, result->instance_count, c->source->error,
                  instance);
}

/* Adds a node to the model, unless Assimp generated it: the root, except a glTF scene's only one,
 * or an empty object of an OBJ file. */
static lambert_status list_node(const converter *c, const imported_node *node, model_node listed,
                                size_t *number) {
    model *result = c->result;
    bool is_stub = c->source->format == FORMAT_OBJ && node->mesh_count == 0;
    if (is_stub || (node == c->scene->nodes && !c->source->has_one_root))
        return LAMBERT_OK;
    TRY(APPEND(c->source->owner, result->nodes, result->node_count, c->source->error, listed));
    *number = result->node_count;
    return LAMBERT_OK;
}

/* Adds a node and its instances. `own` receives what those instances share. */
static lambert_status add_node(const converter *c, const imported_node *node, transform local,
                               const model_instance *parent, model_instance *own) {
    if (!is_finite(vec_add(vec_add(local.x, local.y), vec_add(local.z, local.origin))))
        return FAIL_IN(c->source, "node \"%.100s\" has a transform that is NaN or infinite",
                       node->name ? node->name : "");
    double shift = vec_largest(local.origin) * transform_stretch(&parent->to_file);
    *own = (model_instance){.to_file = transform_then(local, parent->to_file),
                            .largest_shift = greater(shift, parent->largest_shift)};
    TRY(convert_name(c->source, node->name, &own->object));
    TRY(list_node(c, node, (model_node){own->object, parent->node, local}, &own->node));
    for (size_t i = 0; i < node->mesh_count; i++)
        TRY(add_instance(c, *own, node->meshes[i]));
    return LAMBERT_OK;
}

/* Assimp puts its own axes and scale into the root of a 3DS file and, in some versions, of an FBX
 * file. The config must be able to replace them, so that root's transform is ignored. */
static bool root_is_generated(model_format format) {
    return format == FORMAT_3DS || format == FORMAT_FBX;
}

static lambert_status add_nodes(const converter *c) {
    const model_instance file = {.to_file = transform_identity()};
    model_instance *shared;
    TRY(ALLOCATE(c->source->memory, shared, c->scene->node_count, c->source->error));
    for (size_t i = 0; i < c->scene->node_count; i++) {
        const imported_node *node = &c->scene->nodes[i];
        bool stays = i == 0 && root_is_generated(c->source->format);
        TRY(add_node(c, node, stays ? file.to_file : node->to_parent,
                     node->parent < i ? &shared[node->parent] : &file, &shared[i]));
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

/* The instances are counted before any mesh is copied. */
lambert_status model_convert(const model_source *source, const imported_scene *scene,
                             model *result) {
    converter c = {source, scene, result, .ears.memory = source->memory};
    *result = (model){.entities = source->entities,
                      .dependencies = source->dependencies,
                      .local_origin = source->local_origin};
    TRY(convert_frame(&c));
    TRY(convert_materials(source, scene, result));
    TRY(ALLOCATE(source->owner, c.meshes, scene->mesh_count, source->error));
    for (size_t i = 0; i < scene->mesh_count; i++)
        TRY(count_triangles(&c, &scene->meshes[i], &c.meshes[i]));
    TRY(add_nodes(&c));
    for (size_t i = 0; i < scene->mesh_count; i++)
        TRY(convert_mesh(&c, &scene->meshes[i], &c.meshes[i]));
    for (size_t i = 0; i < result->instance_count; i++) {
        result->vertex_count += result->instances[i].mesh->vertex_count;
        result->has_normals |= result->instances[i].mesh->normals != NULL;
    }
    if (result->triangle_count < source->expected_triangles)
        return FAIL_IN(source,
                       "only %zu of its %zu triangles can be read; are its indices in range?",
                       result->triangle_count, source->expected_triangles);
    return result->triangle_count > 0 ? LAMBERT_OK : FAIL_IN(source, "it has no faces");
}
