/* Reads glTF's primitives as triangle meshes, deformed by their morph targets and skin. */
#include "scene/model/gltf/draco.h"
#include "scene/model/gltf/reader.h"

#include <stdio.h>

/* A vertex has four joints in each of JOINTS_0, JOINTS_1 and so on. */
enum { MAX_JOINT_SETS = 8 };

enum { MAX_DRACO_ATTRIBUTES = 256 };

/* What Draco's decoder may take: many times its usual need. */
#define DRACO_LIMITS(triangles)                                                                    \
    ((child_limits){2 + 5e-5 * (triangles), 0x1p27 + 2048.0 * (triangles)})

typedef struct draco_attribute {
    draco_layout layout;
    const char *values;
} draco_attribute;

typedef struct primitive_reader {
    gltf_reader *reader;
    const model_source *source;
    arena scratch;
    arena views; /* for the bytes of the attribute being read */
    const cJSON *json, *draco_ids;
    const gltf_pose *pose;
    draco_counts draco;
    draco_attribute *draco_attributes;
    model_mesh *mesh;
    uint32_t
        *picked; /* the file's index of each of the mesh's vertices; NULL if they are the same */
    size_t last_vertex; /* the largest of those indices */
} primitive_reader;

static double mode_of(const cJSON *primitive) {
    return number_or(member(primitive, "mode"), GL_TRIANGLES);
}

static const cJSON *attribute_of(const cJSON *primitive, const char *name) {
    return member(member(primitive, "attributes"), name);
}

uint64_t gltf_count_triangles(const gltf_document *document, const cJSON *primitive) {
    const cJSON *positions = attribute_of(primitive, "POSITION");
    const cJSON *indices = member(primitive, "indices");
    uint64_t corners = gltf_accessor_count(document, indices ? indices : positions);
    double mode = mode_of(primitive);
    if (!positions || corners < 3)
        return 0;
    if (mode == GL_TRIANGLE_STRIP || mode == GL_TRIANGLE_FAN)
        return corners - 2;
    return mode == GL_TRIANGLES ? corners / 3 : 0;
}

/* ---- Triangles ---- */

/* The place in the list of indices of a triangle's corner. Every other triangle of a strip is
 * reversed. */
static size_t place_of_corner(double mode, size_t triangle, size_t k) {
    if (mode == GL_TRIANGLE_STRIP)
        return triangle + (triangle % 2 == 1 && k > 0 ? 3 - k : k);
    if (mode == GL_TRIANGLE_FAN)
        return k == 2 ? 0 : triangle + 1 + k;
    return 3 * triangle + k;
}

/* Reads the triangles, with the file's indices of their vertices. `indices` may be NULL. */
static lambert_status read_triangles(primitive_reader *p, const gltf_accessor *indices, double mode,
                                     size_t count) {
    model_mesh *mesh = p->mesh;
    mesh->triangle_count = mesh->face_count = count;
    TRY(ALLOCATE(p->source->owner, mesh->triangles, count, p->source->error));
    for (size_t i = 0; i < count; i++) {
        TRY(source_poll(p->source, i));
        mesh->triangles[i].face = (uint32_t)i;
        for (size_t k = 0; k < 3; k++) {
            size_t place = place_of_corner(mode, i, k);
            uint32_t vertex = indices ? accessor_index(indices, place) : (uint32_t)place;
            mesh->triangles[i].vertex[k] = vertex;
            p->last_vertex = max_size(p->last_vertex, vertex);
        }
    }
    return LAMBERT_OK;
}

static lambert_status read_uncompressed(primitive_reader *p, size_t triangles) {
    const cJSON *number = member(p->json, "indices");
    gltf_accessor indices;
    if (number)
        TRY(gltf_open_accessor(p->reader, number, 1, &p->views, &indices));
    return read_triangles(p, number ? &indices : NULL, mode_of(p->json), triangles);
}

/* Exporters' accessors can be a little off, so the stream may have up to three times the triangles
 * that were counted against the limit. */
static lambert_status request_draco(primitive_reader *p, buffer encoded, size_t triangles) {
    child_process *child = &p->reader->draco;
    size_t most = min_size(3 * triangles + 16, MAX_TRIANGLES);
    buffer request = {0};
    TRY(buffer_append(&p->views, &request, &most, sizeof most, child->error));
    TRY(buffer_append(&p->views, &request, encoded.bytes, encoded.size, child->error));
    TRY(child_request(child, request.bytes, request.size, DRACO_LIMITS((double)triangles)));
    TRY(child_receive(child, &p->draco, sizeof p->draco));
    if (p->draco.triangles > most || p->draco.attributes > MAX_DRACO_ATTRIBUTES)
        return FAIL_GARBLED(child);

    gltf_accessor indices = {.width = 1, .dense = {NULL, sizeof(uint32_t), GL_UNSIGNED_INT}};
    TRY(RECEIVE_ARRAY(child, &p->views, indices.dense.bytes,
                      sizeof(uint32_t[3]) * p->draco.triangles));
    TRY(read_triangles(p, &indices, GL_TRIANGLES, p->draco.triangles));
    arena_release(&p->views);
    TRY(ALLOCATE(&p->scratch, p->draco_attributes, p->draco.attributes, child->error));
    for (size_t i = 0; i < p->draco.attributes; i++) {
        draco_attribute *to = &p->draco_attributes[i];
        TRY(child_receive(child, &to->layout, sizeof to->layout));
        size_t stride = component_size(to->layout.type) * to->layout.width;
        TRY(RECEIVE_ARRAY(child, &p->scratch, to->values, stride * p->draco.vertices));
    }
    return LAMBERT_OK;
}

static lambert_status read_draco(primitive_reader *p, const cJSON *extension, size_t triangles) {
    buffer encoded;
    TRY(gltf_read_view(&p->reader->document, extension, &p->views, &encoded));
    p->draco_ids = member(extension, "attributes");
    lambert_status status = request_draco(p, encoded, triangles);
    if (status != LAMBERT_BAD_INPUT)
        return status;
    lambert_error cause = *p->source->error;
    return FAIL_IN(p->source, "the Draco mesh in buffer view %d cannot be read: %.1000s",
                   member(extension, "bufferView")->valueint, cause.message);
}

/* Numbers the vertices that the triangles use. Many primitives may share one large accessor, so the
 * table of numbers outlives this one, and only its used entries are cleared. */
static lambert_status pick_vertices(primitive_reader *p) {
    gltf_reader *r = p->reader;
    model_mesh *mesh = p->mesh;
    if (r->number_count <= p->last_vertex) {
        r->number_count = max_size(p->last_vertex + 1, 2 * r->number_count);
        TRY(ALLOCATE(p->source->memory, r->numbers, r->number_count, p->source->error));
    }
    TRY(ALLOCATE(&p->scratch, p->picked, min_size(p->last_vertex + 1, 3 * mesh->triangle_count),
                 p->source->error));
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t *vertex = &mesh->triangles[i / 3].vertex[i % 3];
        if (r->numbers[*vertex] == 0) {
            p->picked[mesh->vertex_count++] = *vertex;
            r->numbers[*vertex] = (uint32_t)mesh->vertex_count;
        }
        *vertex = r->numbers[*vertex] - 1;
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        r->numbers[p->picked[i]] = 0;
    return LAMBERT_OK;
}

/* ---- Attributes ---- */

typedef struct morph_term {
    gltf_accessor displacements;
    double weight;
} morph_term;

typedef struct vertex_attribute {
    gltf_accessor base; /* its width is 0 if the primitive has no such attribute */
    size_t target_count;
    morph_term *targets;
} vertex_attribute;

static lambert_status open_compressed(const primitive_reader *p, const cJSON *id, int width,
                                      gltf_accessor *accessor) {
    const cJSON *json = item_for(&p->reader->document.accessors, attribute_of(p->json, id->string));
    for (size_t i = 0; i < p->draco.attributes; i++) {
        draco_layout layout = p->draco_attributes[i].layout;
        size_t stride = component_size(layout.type) * layout.width;
        if (layout.id != number_or(id, -1) || stride == 0 || layout.width < width)
            continue;
        *accessor = (gltf_accessor){.count = p->draco.vertices,
                                    .width = layout.width,
                                    .is_normalized = cJSON_IsTrue(member(json, "normalized")),
                                    .dense = {p->draco_attributes[i].values, stride, layout.type}};
        return LAMBERT_OK;
    }
    return FAIL_IN(p->source, "a Draco mesh lacks its attribute %s", id->string);
}

static lambert_status check_count(const primitive_reader *p, const char *name,
                                  const gltf_accessor *accessor) {
    if (p->last_vertex >= accessor->count)
        return FAIL_IN(p->source, "a face uses vertex %zu, but %s has only %zu", p->last_vertex,
                       name, accessor->count);
    return LAMBERT_OK;
}

/* Some exporters give an attribute that the mesh lacks an accessor without elements. */
static bool is_empty(const gltf_document *document, const cJSON *number) {
    return number_or(member(item_for(&document->accessors, number), "count"), 1) == 0;
}

static lambert_status open_attribute(primitive_reader *p, const char *name, int width,
                                     vertex_attribute *attribute) {
    const cJSON *number = attribute_of(p->json, name), *id = member(p->draco_ids, name);
    *attribute = (vertex_attribute){0};
    if (!number || (!id && is_empty(&p->reader->document, number) && strcmp(name, "POSITION") != 0))
        return LAMBERT_OK;
    TRY(id ? open_compressed(p, id, width, &attribute->base)
           : gltf_open_accessor(p->reader, number, width, &p->views, &attribute->base));
    TRY(check_count(p, name, &attribute->base));

    const cJSON *targets = member(p->json, "targets"), *target = targets ? targets->child : NULL;
    const cJSON *weight = p->pose->weights ? p->pose->weights->child : NULL;
    for (; target && weight; target = target->next, weight = weight->next) {
        morph_term term = {.weight = number_or(weight, 0)};
        if (term.weight == 0 || !member(target, name))
            continue;
        TRY(gltf_open_accessor(p->reader, member(target, name), width, &p->views,
                               &term.displacements));
        TRY(check_count(p, name, &term.displacements));
        TRY(APPEND(&p->scratch, attribute->targets, attribute->target_count, p->source->error,
                   term));
    }
    return LAMBERT_OK;
}

static lambert_status open_numbered(primitive_reader *p, const char *prefix, unsigned number,
                                    int width, vertex_attribute *attribute) {
    char name[32];
    snprintf(name, sizeof name, "%s_%u", prefix, number);
    return open_attribute(p, name, width, attribute);
}

/* Reads an attribute at one of the mesh's vertices. Components that it lacks are left alone. */
static void read_vertex(const primitive_reader *p, const vertex_attribute *attribute, size_t vertex,
                        double values[4]) {
    size_t index = p->picked ? p->picked[vertex] : vertex;
    accessor_read(&attribute->base, index, values, 4);
    for (size_t i = 0; i < attribute->target_count; i++) {
        double displacement[4] = {0};
        accessor_read(&attribute->targets[i].displacements, index, displacement, 4);
        for (int k = 0; k < 4; k++)
            values[k] += attribute->targets[i].weight * displacement[k];
    }
}

static lambert_status read_vectors(primitive_reader *p, const vertex_attribute *attribute,
                                   vec3 **vectors) {
    if (attribute->base.width == 0)
        return LAMBERT_OK;
    TRY(ALLOCATE(p->source->owner, *vectors, p->mesh->vertex_count, p->source->error));
    for (size_t i = 0; i < p->mesh->vertex_count; i++) {
        double values[4] = {0};
        read_vertex(p, attribute, i, values);
        (*vectors)[i] = vec_load(values);
    }
    arena_release(&p->views);
    return LAMBERT_OK;
}

static lambert_status read_uvs(primitive_reader *p, size_t set) {
    model_mesh *mesh = p->mesh;
    vertex_attribute attribute;
    TRY(open_numbered(p, "TEXCOORD", p->reader->uv_sets[mesh->material].in_file[set], 2,
                      &attribute));
    if (attribute.base.width == 0)
        return LAMBERT_OK;
    TRY(ALLOCATE(p->source->owner, mesh->uvs[set], mesh->vertex_count, p->source->error));
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        double values[4] = {0};
        read_vertex(p, &attribute, i, values);
        mesh->uvs[set][i] = (texcoord){(float)values[0], (float)values[1]};
    }
    arena_release(&p->views);
    return LAMBERT_OK;
}

/* Integer colours are normalized even where an exporter forgets to say so. Colours that are all
 * black, and so would blank a texture, have never been painted. */
static lambert_status read_colors(primitive_reader *p) {
    model_mesh *mesh = p->mesh;
    vertex_attribute attribute;
    TRY(open_attribute(p, "COLOR_0", 3, &attribute));
    if (attribute.base.width == 0)
        return LAMBERT_OK;
    attribute.base.is_normalized = true;
    bool is_unpainted = p->reader->builder.result->materials[mesh->material].maps[MAP_COLOR].source;
    TRY(ALLOCATE(p->source->owner, mesh->colors, mesh->vertex_count, p->source->error));
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        double v[4] = {1, 1, 1, 1};
        read_vertex(p, &attribute, i, v);
        for (int k = 0; k < 4; k++)
            v[k] = isnan(v[k]) ? 1 : clamp(v[k], 0, 1);
        mesh->colors[i] = (color4){(float)v[0], (float)v[1], (float)v[2], (float)v[3]};
        is_unpainted &= v[0] + v[1] + v[2] == 0;
    }
    for (size_t i = 0; is_unpainted && i < mesh->vertex_count; i++)
        mesh->colors[i] = (color4){1, 1, 1, mesh->colors[i].a};
    return LAMBERT_OK;
}

/* ---- Linear blend skinning ---- */

typedef struct joint_set {
    vertex_attribute joints, weights;
} joint_set;

static transform transform_madd(transform a, const transform *b, double factor) {
    return (transform){vec_madd(a.x, b->x, factor), vec_madd(a.y, b->y, factor),
                       vec_madd(a.z, b->z, factor), vec_madd(a.origin, b->origin, factor)};
}

/* Weights are divided by their sum, which quantization moves off 1. A vertex without any stays. */
static lambert_status blend_joints(const primitive_reader *p, const joint_set *sets, size_t count,
                                   size_t vertex, transform *blend) {
    transform sum = {0};
    double total = 0;
    for (const joint_set *set = sets; set < sets + count; set++) {
        double joints[4] = {0}, weights[4] = {0};
        read_vertex(p, &set->joints, vertex, joints);
        read_vertex(p, &set->weights, vertex, weights);
        for (int k = 0; k < 4; k++) {
            if (!(weights[k] > 0))
                continue;
            if (!(joints[k] >= 0 && joints[k] < (double)p->pose->joint_count))
                return FAIL_IN(p->source, "a vertex uses joint %g, but its skin has only %zu",
                               joints[k], p->pose->joint_count);
            sum = transform_madd(sum, &p->pose->joints[(size_t)joints[k]], weights[k]);
            total += weights[k];
        }
    }
    *blend = total > 0 ? transform_madd((transform){0}, &sum, 1 / total) : transform_identity();
    return LAMBERT_OK;
}

static lambert_status apply_skin(primitive_reader *p) {
    vec3 *positions = p->mesh->positions, *normals = p->mesh->normals;
    joint_set sets[MAX_JOINT_SETS];
    unsigned count = 0;
    for (; count < MAX_JOINT_SETS; count++) {
        TRY(open_numbered(p, "JOINTS", count, 1, &sets[count].joints));
        TRY(open_numbered(p, "WEIGHTS", count, 1, &sets[count].weights));
        if (sets[count].joints.base.width == 0 || sets[count].weights.base.width == 0)
            break;
        sets[count].joints.base.is_normalized = false;
        sets[count].weights.base.is_normalized = true;
    }
    for (size_t i = 0; i < p->mesh->vertex_count; i++) {
        transform blend;
        TRY(blend_joints(p, sets, count, i, &blend));
        positions[i] = transform_point(&blend, positions[i]);
        transform for_normals = transform_cofactors(&blend);
        if (normals)
            normals[i] = transform_vector(&for_normals, normals[i]);
    }
    return LAMBERT_OK;
}

/* ---- Primitives ---- */

/* The positions are opened first, which proves that the file has a vertex for every index. */
static lambert_status read_vertices(primitive_reader *p, bool is_indexed) {
    vertex_attribute positions, normals;
    arena_release(&p->views);
    TRY(open_attribute(p, "POSITION", 3, &positions));
    if (is_indexed)
        TRY(pick_vertices(p));
    else
        p->mesh->vertex_count = p->last_vertex + 1;
    TRY(read_vectors(p, &positions, &p->mesh->positions));
    TRY(open_attribute(p, "NORMAL", 3, &normals));
    TRY(read_vectors(p, &normals, &p->mesh->normals));
    if (p->pose->joints)
        TRY(apply_skin(p));
    for (size_t set = 0; set < UV_SETS; set++)
        TRY(read_uvs(p, set));
    return read_colors(p);
}

/* Whether an accessor is all zeros for lack of a buffer view, so that its triangles collapse. */
static bool lacks_data(const gltf_document *document, const cJSON *number) {
    const cJSON *accessor = item_for(&document->accessors, number);
    return accessor && !member(accessor, "bufferView") && !member(accessor, "sparse");
}

static lambert_status read_primitive(primitive_reader *p, const model_mesh **mesh) {
    const gltf_document *document = &p->reader->document;
    const cJSON *positions = attribute_of(p->json, "POSITION"),
                *indices = member(p->json, "indices");
    const cJSON *draco = extension_of(p->json, "KHR_draco_mesh_compression");
    size_t triangles = (size_t)gltf_count_triangles(document, p->json), index;
    if (!positions)
        return LAMBERT_OK;
    if (mode_of(p->json) < GL_TRIANGLES)
        return source_leave_out(p->source, "points and lines");
    TRY(gltf_index(document, &document->accessors, indices ? indices : positions, &index));
    if (triangles == 0)
        return LAMBERT_OK;
    if (!draco && (lacks_data(document, positions) || lacks_data(document, indices)))
        return source_leave_out(p->source, "meshes whose accessors have no data");

    TRY(ALLOCATE(p->source->owner, p->mesh, 1, p->source->error));
    p->mesh->material = document->materials.count;
    if (number_or(member(p->json, "material"), -1) >= 0)
        TRY(gltf_index(document, &document->materials, member(p->json, "material"),
                       &p->mesh->material));
    TRY(draco ? read_draco(p, draco, triangles) : read_uncompressed(p, triangles));
    if (p->mesh->triangle_count == 0)
        return LAMBERT_OK;
    TRY(read_vertices(p, draco || indices));
    *mesh = p->mesh;
    return model_check_mesh(&p->reader->builder, p->mesh);
}

lambert_status gltf_read_primitive(gltf_reader *reader, const cJSON *primitive,
                                   const gltf_pose *pose, const model_mesh **mesh) {
    primitive_reader p = {reader, reader->source, .json = primitive, .pose = pose};
    *mesh = NULL;
    lambert_status status = read_primitive(&p, mesh);
    arena_release(&p.scratch);
    arena_release(&p.views);
    return status;
}
