#include "scene/model/external.h"

#include "base/child.h"
#include "base/file.h"
#include "base/paths.h"
#include "scene/model/builder.h"

#include <string.h>

/* The child's limits grow with the input's size, and are far above what a valid file needs. */
#define BASE_CPU_S 5.0
#define CPU_S_PER_MIB 5.0
#define BASE_MEMORY_MIB 512.0
#define MEMORY_MIB_PER_MIB 200.0

/* The input size assumed for a triangle, since compressed files hold more than their size shows. */
enum { TRIANGLE_BYTES = 16 };

typedef struct receiver {
    const model_source *source;
    child_process *child;
    external_model head;
    model_builder builder;
    image_source *images;
    arena mesh_memory; /* holds one mesh at a time */
} receiver;

/* Receives a record, and the text after it into the model's memory. */
static lambert_status receive_named(const receiver *r, void *record, size_t size,
                                    const char **name) {
    TRY(child_receive(r->child, record, size));
    return child_receive_text(r->child, r->source->owner, name);
}

/* ---- Materials ---- */

static lambert_status receive_image(const receiver *r, image_source *image) {
    const char *name, *bytes;
    size_t size;
    TRY(receive_named(r, &size, sizeof size, &name));
    TRY(RECEIVE_ARRAY(r->child, r->source->owner, bytes, size));
    *image = (image_source){name ? name : "", r->source->path, NULL, bytes, size};
    return LAMBERT_OK;
}

static lambert_status receive_map(const receiver *r, const external_map *from, model_map *to) {
    const char *name;
    TRY(child_receive_text(r->child, r->source->memory, &name));
    if (!name)
        return LAMBERT_OK;
    to->layout.uv_set = from->uv_set < UV_SETS ? from->uv_set : 0;
    for (int i = 0; i < 2; i++)
        to->layout.wrap[i] = from->wrap[i] == WRAP_MIRROR  ? WRAP_MIRROR
                             : from->wrap[i] == WRAP_CLAMP ? WRAP_CLAMP
                                                           : WRAP_REPEAT;
    texture_set_bottom_up_transform(&to->layout, from->shift, from->scale);
    if (from->image >= r->head.image_count)
        return source_add_image(r->source, r->source->path, name, &to->source);
    to->source = &r->images[from->image];
    return LAMBERT_OK;
}

/* In a layered material, a map replaces its number. */
static void set_lobes(const external_material *from, model_material *to) {
    model_map *maps = to->maps;
    map_set_linear(&maps[MAP_ROUGHNESS], CHANNEL_GREEN);
    if (from->is_glossiness)
        map_set_inverted(&maps[MAP_ROUGHNESS], 1);
    map_set_linear(&maps[MAP_METALLIC], CHANNEL_GREEN);
    map_set_linear(&maps[MAP_NORMAL], CHANNEL_ALL);
    maps[MAP_NORMAL].layout.scale = 1;
    to->may_be_height_map = true; /* exporters put either kind of map into either slot */
    if (from->is_layered)
        material_set_layers(to, from->specular, vec_largest(from->specular) > 0,
                            maps[MAP_METALLIC].source ? 1 : from->metallic,
                            maps[MAP_ROUGHNESS].source ? 1 : from->roughness);
    else
        material_set_phong(to, from->specular, from->exponent);
}

/* A black colour does not turn its map off. A colour map that is also the opacity map gives only
 * its alpha, never its grey level. */
static lambert_status receive_material(const receiver *r, model_material *to) {
    external_material from;
    TRY(receive_named(r, &from, sizeof from, &to->name));
    model_map maps[MAP_KINDS] = {0};
    for (int kind = 0; kind < EXTERNAL_MAPS; kind++)
        TRY(receive_map(r, &from.maps[kind], &maps[kind]));
    if (!to->name)
        return LAMBERT_OK;
    to->reflectance = from.color;
    to->emission = from.emission;
    to->specular = from.specular;
    TRY(source_check_colors(r->source, to));
    memcpy(to->maps, maps, sizeof maps);
    set_lobes(&from, to);
    to->map_replaces_color = true;
    to->has_color = from.has_color && (vec_largest(from.color) > 0 || !maps[MAP_COLOR].source);
    if (maps[MAP_EMISSION].source && vec_largest(from.emission) == 0)
        to->emission = (vec3){1, 1, 1};
    to->emits_both_sides = from.is_two_sided;
    to->transparency = maps[MAP_OPACITY].source ? 0 : clamp(1 - from.opacity, 0, 1);
    if (maps[MAP_OPACITY].source && maps[MAP_COLOR].source &&
        strcmp(maps[MAP_OPACITY].source->name, maps[MAP_COLOR].source->name) == 0)
        to->maps[MAP_OPACITY] = (model_map){0};
    return LAMBERT_OK;
}

/* A count is believed only as far as its records could fit the child's memory. */
static lambert_status receive_materials(receiver *r, model *result) {
    const model_source *source = r->source;
    result->material_count = r->head.material_count;
    if (max_size(r->head.image_count, result->material_count) >
        r->child->max_bytes / sizeof(model_material))
        return FAIL_GARBLED(r->child);
    TRY(ALLOCATE(source->owner, r->images, r->head.image_count, source->error));
    TRY(ALLOCATE(source->owner, result->materials, result->material_count, source->error));
    for (size_t i = 0; i < r->head.image_count; i++)
        TRY(receive_image(r, &r->images[i]));
    for (size_t i = 0; i < result->material_count; i++)
        TRY(receive_material(r, &result->materials[i]));
    return LAMBERT_OK;
}

/* ---- Geometry ---- */

static lambert_status receive_colors(receiver *r, polygon_mesh *mesh) {
    color4 *colors;
    TRY(RECEIVE_ARRAY(r->child, &r->mesh_memory, colors, mesh->vertex_count));
    for (color4 *c = colors; c < colors + mesh->vertex_count; c++)
        *c = (color4){(float)clamp(c->r, 0, 1), (float)clamp(c->g, 0, 1), (float)clamp(c->b, 0, 1),
                      1};
    mesh->colors = colors;
    return LAMBERT_OK;
}

static lambert_status receive_mesh(receiver *r, const model_mesh **result) {
    external_mesh head;
    TRY(child_receive(r->child, &head, sizeof head));
    if (head.material >= r->head.material_count)
        return FAIL_GARBLED(r->child);
    polygon_mesh mesh = {head.vertex_count, head.corner_count, head.face_count,
                         .material = head.material};
    arena_release(&r->mesh_memory);
    TRY(RECEIVE_ARRAY(r->child, &r->mesh_memory, mesh.positions, mesh.vertex_count));
    if (head.has_normals)
        TRY(RECEIVE_ARRAY(r->child, &r->mesh_memory, mesh.normals, mesh.vertex_count));
    for (int set = 0; set < UV_SETS; set++)
        if (head.has_uvs[set])
            TRY(RECEIVE_ARRAY(r->child, &r->mesh_memory, mesh.uvs[set], mesh.vertex_count));
    if (head.has_colors)
        TRY(receive_colors(r, &mesh));
    TRY(RECEIVE_ARRAY(r->child, &r->mesh_memory, mesh.corners, mesh.corner_count));
    TRY(RECEIVE_ARRAY(r->child, &r->mesh_memory, mesh.face_sizes, mesh.face_count));
    return model_add_mesh(&r->builder, &mesh, result);
}

static lambert_status receive_nodes(receiver *r) {
    for (size_t i = 0, number; i < r->head.node_count; i++) {
        external_node node;
        const char *name;
        TRY(receive_named(r, &node, sizeof node, &name));
        if (node.parent > i)
            return FAIL_GARBLED(r->child);
        TRY(model_add_node(&r->builder, (model_node){name, node.parent, node.to_parent}, &number));
    }
    return LAMBERT_OK;
}

static lambert_status receive_instances(receiver *r) {
    const model_mesh **meshes = NULL;
    for (size_t i = 0; i < r->head.instance_count; i++) {
        external_instance instance;
        TRY(child_receive(r->child, &instance, sizeof instance));
        if (instance.node > r->head.node_count || instance.first_use > i)
            return FAIL_GARBLED(r->child);
        TRY(RESERVE(r->source->memory, meshes, i + 1, r->source->error));
        if (instance.first_use == i)
            TRY(receive_mesh(r, &meshes[i]));
        meshes[i] = meshes[instance.first_use];
        TRY(model_add_instance(&r->builder, meshes[i], instance.node, &instance.to_node));
    }
    return model_finish(&r->builder);
}

/* ---- The model ---- */

static void report_warnings(const model_source *source, const char *lines) {
    for (size_t length; lines && *lines; lines += length + (lines[length] != '\0')) {
        length = strcspn(lines, "\n");
        report_warning(source->listener, "%s: %.*s", source->path, (int)min_size(length, 1000),
                       lines);
    }
}

static bool is_rotation_or_mirror(const transform *map) {
    return fabs(fabs(transform_determinant(map)) - 1) < 1e-6 && transform_stretch(map) < 1 + 1e-6 &&
           vec_length(map->origin) == 0;
}

/* Gazebo and RViz ignore Collada's up axis, so files that are made for them often keep a Y_UP that
 * is not true. Another axis has been chosen on purpose. */
static lambert_status set_up_axis(const model_source *source, const external_model *head,
                                  model *result) {
    bool is_y_up = head->to_y_up.y.y == 1, is_in_package = false;
    if (is_y_up && path_has_extension(source->path, ".dae"))
        TRY(is_z_up_by_package(source->memory, source->path, &is_in_package, source->error));
    result->is_up_by_package = is_in_package && !head->lacks_up;
    result->knows_up = is_in_package || !is_y_up || !head->lacks_up;
    result->to_y_up = is_in_package ? transform_rotation(0, -90) : head->to_y_up;
    return LAMBERT_OK;
}

static lambert_status receive_model(receiver *r, model *result) {
    const model_source *source = r->source;
    size_t bytes;
    TRY(file_size(source->path, &bytes, source->error));
    double mib = (double)max_size(bytes, source->min_triangles * TRIANGLE_BYTES) / (1 << 20);
    TRY(child_request(r->child, source->path, strlen(source->path),
                      (child_limits){BASE_CPU_S + CPU_S_PER_MIB * mib,
                                     (BASE_MEMORY_MIB + MEMORY_MIB_PER_MIB * mib) * (1 << 20)}));
    const char *warnings;
    TRY(receive_named(r, &r->head, sizeof r->head, &warnings));
    if (!isnormal(r->head.unit_m) || r->head.unit_m < 0 || !is_rotation_or_mirror(&r->head.to_y_up))
        return FAIL_IN(source, "its settings give no usable axes or unit");
    result->unit_m = r->head.unit_m;
    TRY(set_up_axis(source, &r->head, result));
    r->builder.has_float_shifts = r->head.has_float_shifts;
    report_warnings(source, warnings);
    TRY(receive_materials(r, result));
    TRY(receive_nodes(r));
    return receive_instances(r);
}

lambert_status external_read(const model_source *source, model *result) {
    receiver r = {source, source->importer, .builder = {.source = source, .result = result}};
    lambert_status status = receive_model(&r, result);
    arena_release(&r.mesh_memory);
    if (status != LAMBERT_OK && !text_after(source->error->message, source->path))
        error_locate(source->error, source->path, 0);
    return status;
}
