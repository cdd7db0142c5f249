/* Reads a glTF file's default scene at rest: counts its triangles from the JSON alone, then walks
 * its nodes and places their meshes, lights and cameras. */
#include "scene/model/gltf/reader.h"
#include "scene/model/scanner.h"

enum { MAX_NODE_DEPTH = 1000 };

#define NO_NODE SIZE_MAX

/* Some exporters give a node several parents, against the specification. Each use is a copy. */
enum { MAX_NODE_COPIES = 1000000 };

typedef struct node_state {
    size_t parent;    /* or NO_NODE */
    size_t listed_by; /* 1 + the number of the parent that listed the node last; else 0 */
    bool is_root;     /* of the scene */
} node_state;

/* One use of a node in the scene. Its place in the list, from 1, is its number in the model. */
typedef struct listed_node {
    const cJSON *json;
    size_t parent; /* a number, or 0 */
    bool is_visible;
} listed_node;

/* The primitives of a mesh that have triangles. */
typedef struct primitive_list {
    bool is_read;
    size_t count;
    const model_mesh **items;
} primitive_list;

/* A skin's joints, relative to the frame of the first. That frame carries a mirroring or a large
 * offset, as a node's transform does for a rigid mesh. */
typedef struct skin_pose {
    transform frame;
    size_t count;
    transform *joints; /* NULL until the skin is read */
} skin_pose;

typedef struct scene_reader {
    gltf_reader reader;
    const model_source *source;
    const gltf_document *document;
    node_state *nodes;
    listed_node *listed; /* depth first */
    size_t listed_count;
    primitive_list *meshes; /* in their default pose */
    skin_pose *skins;
    arena views; /* for the bytes of one node's skin and instances */
} scene_reader;

/* ---- Transforms ---- */

/* Rotates by the quaternion x y z w, of any length. */
static vec3 rotated(vec3 v, const double q[4]) {
    vec3 axis = {q[0], q[1], q[2]}, across = vec_cross(axis, v);
    double norm = vec_dot(axis, axis) + q[3] * q[3];
    return norm == 0 ? v : vec_madd(v, vec_madd(vec_cross(axis, across), across, q[3]), 2 / norm);
}

static transform from_parts(vec3 translation, const double rotation[4], vec3 scale) {
    transform size = transform_scaling(scale);
    return (transform){rotated(size.x, rotation), rotated(size.y, rotation),
                       rotated(size.z, rotation), translation};
}

static transform from_columns(const double m[16]) {
    return (transform){vec_load(m), vec_load(m + 4), vec_load(m + 8), vec_load(m + 12)};
}

static transform transform_of(const cJSON *node) {
    double matrix[16] = {0}, rotation[4] = {0, 0, 0, 1};
    if (read_numbers(member(node, "matrix"), matrix, 16))
        return from_columns(matrix);
    read_numbers(member(node, "rotation"), rotation, 4);
    return from_parts(vector_or(member(node, "translation"), (vec3){0}), rotation,
                      vector_or(member(node, "scale"), (vec3){1, 1, 1}));
}

/* CESIUM_RTC shifts the whole scene, by a centre whose z is up. */
static vec3 scene_centre(const gltf_document *document) {
    vec3 centre =
        vector_or(member(extension_of(document->root, "CESIUM_RTC"), "center"), (vec3){0});
    return (vec3){centre.x, centre.z, -centre.y};
}

/* ---- The hierarchy ---- */

/* Notes the parents of all nodes, since a joint may lie outside the scene. */
static lambert_status find_parents(scene_reader *s) {
    const json_table *table = &s->document->nodes;
    TRY(ALLOCATE(s->source->memory, s->nodes, table->count, s->source->error));
    for (size_t i = 0; i < table->count; i++)
        s->nodes[i].parent = NO_NODE;
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *children = member(table->items[i], "children"), *child;
        cJSON_ArrayForEach(child, children) {
            if (item_for(table, child))
                s->nodes[(size_t)child->valuedouble].parent = i;
        }
    }
    return LAMBERT_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static lambert_status list_tree(scene_reader *s, double index, size_t parent, int depth) {
    const cJSON *json = item_at(&s->document->nodes, index);
    if (depth > MAX_NODE_DEPTH)
        return FAIL_IN(s->source, "its nodes are nested more than %d deep, or in a circle",
                       MAX_NODE_DEPTH);
    if (!json || s->nodes[(size_t)index].listed_by == parent + 1)
        return FAIL_IN(s->source, "node %g is missing, or listed twice by its parent", index);
    if (s->listed_count == s->document->nodes.count + MAX_NODE_COPIES)
        return FAIL_IN(s->source, "past the limit of %d copies of shared nodes", MAX_NODE_COPIES);
    s->nodes[(size_t)index].listed_by = parent + 1;
    bool hides = cJSON_IsFalse(member(extension_of(json, "KHR_node_visibility"), "visible"));
    listed_node node = {json, parent, !hides && (parent == 0 || s->listed[parent - 1].is_visible)};
    TRY(APPEND(s->source->memory, s->listed, s->listed_count, s->source->error, node));
    size_t number = s->listed_count;
    const cJSON *children = member(json, "children"), *child;
    cJSON_ArrayForEach(child, children) {
        TRY(list_tree(s, number_or(child, -1), number, depth + 1));
    }
    return LAMBERT_OK;
}

/* Some exporters list children among the scene's roots as well. */
static bool is_child_of_root(const scene_reader *s, const cJSON *root) {
    if (!item_for(&s->document->nodes, root))
        return false;
    size_t parent = s->nodes[(size_t)root->valuedouble].parent;
    return parent != NO_NODE && s->nodes[parent].is_root;
}

/* Lists the default scene, else the first. A file without scenes shows all its trees of nodes. */
static lambert_status list_nodes(scene_reader *s) {
    const gltf_document *document = s->document;
    TRY(find_parents(s));
    if (document->scenes.count == 0) {
        for (size_t i = 0; i < document->nodes.count; i++)
            if (s->nodes[i].parent == NO_NODE)
                TRY(list_tree(s, (double)i, 0, 1));
        return LAMBERT_OK;
    }
    size_t scene = 0;
    if (member(document->root, "scene"))
        TRY(gltf_index(document, &document->scenes, member(document->root, "scene"), &scene));
    const cJSON *roots = member(document->scenes.items[scene], "nodes"), *root;
    cJSON_ArrayForEach(root, roots) {
        if (item_for(&document->nodes, root))
            s->nodes[(size_t)root->valuedouble].is_root = true;
    }
    cJSON_ArrayForEach(root, roots) {
        if (!is_child_of_root(s, root))
            TRY(list_tree(s, number_or(root, -1), 0, 1));
    }
    return LAMBERT_OK;
}

/* ---- Counting triangles ---- */

/* The attributes of a node's EXT_mesh_gpu_instancing, or NULL if it has none. */
static const cJSON *instancing_of(const cJSON *node) {
    const cJSON *attributes = member(extension_of(node, "EXT_mesh_gpu_instancing"), "attributes");
    return attributes && attributes->child ? attributes : NULL;
}

static uint64_t count_instances(const gltf_document *document, const cJSON *node) {
    const cJSON *attributes = instancing_of(node);
    return attributes ? gltf_accessor_count(document, attributes->child) : 1;
}

static lambert_status count_triangles(const scene_reader *s, double *total) {
    const gltf_document *document = s->document;
    double *by_mesh;
    TRY(ALLOCATE(s->source->memory, by_mesh, document->meshes.count, s->source->error));
    for (size_t i = 0; i < document->meshes.count; i++) {
        const cJSON *primitives = member(document->meshes.items[i], "primitives"), *primitive;
        cJSON_ArrayForEach(primitive, primitives) {
            by_mesh[i] += (double)gltf_count_triangles(document, primitive);
        }
    }
    for (size_t i = 0; i < s->listed_count; i++) {
        const cJSON *node = s->listed[i].json, *mesh = member(node, "mesh");
        if (s->listed[i].is_visible && item_for(&document->meshes, mesh))
            *total += by_mesh[(size_t)mesh->valuedouble] * (double)count_instances(document, node);
    }
    return LAMBERT_OK;
}

/* Close the reader's document on failure too. */
static lambert_status open_and_count(const model_source *source, scene_reader *s,
                                     double *triangles) {
    *s = (scene_reader){.reader.source = source, .source = source, .document = &s->reader.document};
    TRY(gltf_open(source, &s->reader.document));
    TRY(list_nodes(s));
    return count_triangles(s, triangles);
}

size_t precount_gltf(const model_source *source, scanner *unused) {
    (void)unused;
    scene_reader s;
    double triangles = 0;
    open_and_count(source, &s, &triangles);
    gltf_close(&s.reader.document);
    return (size_t)lesser(triangles, MAX_TRIANGLES + 1);
}

/* ---- Skins ---- */

static transform node_to_file(const scene_reader *s, size_t node) {
    transform map = transform_identity();
    for (int depth = 0; node != NO_NODE && depth < MAX_NODE_DEPTH; depth++) {
        map = transform_then(map, transform_of(s->document->nodes.items[node]));
        node = s->nodes[node].parent;
    }
    map.origin = vec_add(map.origin, scene_centre(s->document));
    return map;
}

static lambert_status read_skin(scene_reader *s, const cJSON *json, skin_pose *skin) {
    const cJSON *joints = member(json, "joints"), *joint;
    const cJSON *number = member(json, "inverseBindMatrices");
    size_t count = (size_t)cJSON_GetArraySize(joints);
    gltf_accessor matrices = {0};
    if (number)
        TRY(gltf_open_accessor(&s->reader, number, 16, &s->views, &matrices));
    if (number && matrices.count < count)
        return FAIL_IN(s->source, "a skin has %zu joints, but only %zu inverse bind matrices",
                       count, matrices.count);
    TRY(ALLOCATE(s->source->memory, skin->joints, count, s->source->error));
    cJSON_ArrayForEach(joint, joints) {
        size_t node;
        double matrix[16] = {[0] = 1, [5] = 1, [10] = 1};
        TRY(gltf_index(s->document, &s->document->nodes, joint, &node));
        accessor_read(&matrices, skin->count, matrix, 16);
        skin->joints[skin->count++] = transform_then(from_columns(matrix), node_to_file(s, node));
    }
    bool is_invertible = count > 0 && isnormal(transform_determinant(skin->joints));
    skin->frame = is_invertible ? skin->joints[0] : transform_identity();
    transform to_frame = transform_inverse(&skin->frame);
    for (size_t i = 0; i < count; i++)
        skin->joints[i] = transform_then(skin->joints[i], to_frame);
    return LAMBERT_OK;
}

static bool has_joints(const cJSON *mesh) {
    const cJSON *primitives = member(mesh, "primitives"), *primitive;
    cJSON_ArrayForEach(primitive, primitives) {
        if (member(member(primitive, "attributes"), "JOINTS_0"))
            return true;
    }
    return false;
}

/* Gives NULL for a node whose mesh is rigid. */
static lambert_status find_skin(scene_reader *s, const cJSON *node, const cJSON *mesh,
                                const skin_pose **skin) {
    size_t index;
    *skin = NULL;
    if (!member(node, "skin") || !has_joints(mesh))
        return LAMBERT_OK;
    TRY(gltf_index(s->document, &s->document->skins, member(node, "skin"), &index));
    *skin = &s->skins[index];
    return s->skins[index].joints ? LAMBERT_OK
                                  : read_skin(s, s->document->skins.items[index], &s->skins[index]);
}

/* ---- Meshes and their instances ---- */

static lambert_status read_mesh(scene_reader *s, const cJSON *mesh, const gltf_pose *pose,
                                primitive_list *list) {
    const cJSON *primitives = member(mesh, "primitives"), *primitive;
    list->is_read = true;
    cJSON_ArrayForEach(primitive, primitives) {
        const model_mesh *read;
        TRY(gltf_read_primitive(&s->reader, primitive, pose, &read));
        if (read)
            TRY(APPEND(s->source->memory, list->items, list->count, s->source->error, read));
    }
    return LAMBERT_OK;
}

/* A skinned mesh follows its joints alone, although it still belongs to its node. */
static lambert_status add_instance(scene_reader *s, const primitive_list *list, size_t node,
                                   const skin_pose *skin, transform local) {
    model *result = s->reader.builder.result;
    if (skin)
        local = transform_then(skin->frame, local);
    for (size_t i = 0; i < list->count; i++) {
        TRY(model_add_instance(&s->reader.builder, list->items[i], skin ? 0 : node, &local));
        result->instances[result->instance_count - 1].node = node;
        result->instances[result->instance_count - 1].object = result->nodes[node - 1].name;
    }
    return LAMBERT_OK;
}

static lambert_status add_instances(scene_reader *s, const cJSON *json, const primitive_list *list,
                                    size_t node, const skin_pose *skin) {
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    static const int widths[] = {3, 4, 3};
    uint64_t count = list->count > 0 ? count_instances(s->document, json) : 0;
    gltf_accessor parts[COUNT_OF(names)] = {0};
    for (size_t k = 0; k < COUNT_OF(names); k++) {
        const cJSON *number = member(instancing_of(json), names[k]);
        if (number)
            TRY(gltf_open_accessor(&s->reader, number, widths[k], &s->views, &parts[k]));
        if (number && parts[k].count < count)
            return FAIL_IN(s->source, "a node has %zu instances, but its %s has only %zu",
                           (size_t)count, names[k], parts[k].count);
    }
    for (size_t i = 0; i < count; i++) {
        double values[COUNT_OF(names)][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (size_t k = 0; k < COUNT_OF(names); k++)
            accessor_read(&parts[k], i, values[k], widths[k]);
        TRY(add_instance(s, list, node, skin,
                         from_parts(vec_load(values[0]), values[1], vec_load(values[2]))));
    }
    return LAMBERT_OK;
}

/* Nodes share a mesh, unless they deform it by a skin or by morph weights of their own. */
static lambert_status place_mesh(scene_reader *s, const cJSON *json, size_t node) {
    size_t index;
    const skin_pose *skin;
    TRY(gltf_index(s->document, &s->document->meshes, member(json, "mesh"), &index));
    const cJSON *mesh = s->document->meshes.items[index], *weights = member(json, "weights");
    TRY(find_skin(s, json, mesh, &skin));
    gltf_pose pose = {weights ? weights : member(mesh, "weights"), skin ? skin->joints : NULL,
                      skin ? skin->count : 0};
    primitive_list own = {0}, *list = skin || weights ? &own : &s->meshes[index];
    if (!list->is_read && count_instances(s->document, json) > 0)
        TRY(read_mesh(s, mesh, &pose, list));
    return add_instances(s, json, list, node, skin);
}

/* ---- The scene ---- */

static lambert_status add_node(scene_reader *s, const listed_node *from) {
    model_builder *builder = &s->reader.builder;
    model_node node = {.parent = from->parent, .to_parent = transform_of(from->json)};
    size_t number;
    arena_release(&s->views);
    TRY(source_poll(s->source, builder->result->node_count));
    if (from->parent == 0)
        node.to_parent.origin = vec_add(node.to_parent.origin, scene_centre(s->document));
    TRY(gltf_read_name(s->document, from->json, &node.name));
    TRY(model_add_node(builder, node, &number));
    TRY(gltf_read_entities(&s->reader, from->json, &builder->placed[number - 1], from->is_visible));
    return from->is_visible && member(from->json, "mesh") ? place_mesh(s, from->json, number)
                                                          : LAMBERT_OK;
}

static lambert_status allocate_tables(scene_reader *s) {
    arena *memory = s->source->memory;
    lambert_error *error = s->source->error;
    TRY(ALLOCATE(memory, s->meshes, s->document->meshes.count, error));
    TRY(ALLOCATE(memory, s->skins, s->document->skins.count, error));
    TRY(ALLOCATE(memory, s->reader.is_sorted, s->document->accessors.count, error));
    TRY(ALLOCATE(memory, s->reader.light_users, s->document->lights.count, error));
    return ALLOCATE(memory, s->reader.camera_users, s->document->cameras.count, error);
}

static lambert_status read_scene(const model_source *source, scene_reader *s, model *result) {
    gltf_reader *reader = &s->reader;
    double triangles = 0;
    TRY(open_and_count(source, s, &triangles));
    TRY(gltf_check_extensions(s->document));
    if (triangles > MAX_TRIANGLES)
        return FAIL_TOO_LARGE(source);
    reader->builder = (model_builder){.source = source, .result = result};
    reader->draco =
        (child_process){"draco", "its decoder", source->listener, .error = source->error};
    TRY(allocate_tables(s));
    TRY(gltf_read_materials(reader));
    for (size_t i = 0; i < s->listed_count; i++)
        TRY(add_node(s, &s->listed[i]));
    result->dependencies = s->document->files;
    result->knows_up = true;
    result->to_y_up = transform_identity();

    const char *omissions = source->omissions->text.bytes;
    if (result->triangle_count == 0 && omissions)
        return FAIL_IN(source, "it has no faces; left out: %s", omissions);
    if (result->triangle_count == 0 && s->document->meshes.count > 0)
        return FAIL_IN(source, "it has no faces: its scene shows no mesh that has triangles");
    return model_finish(&reader->builder);
}

lambert_status gltf_read(const model_source *source, model *result) {
    scene_reader s;
    lambert_status status = read_scene(source, &s, result);
    child_stop(&s.reader.draco);
    arena_release(&s.views);
    gltf_close(&s.reader.document);
    return status;
}
