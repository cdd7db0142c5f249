#include "scene/model/builder.h"

static bool is_finite(vec3 v) {
    return isfinite(v.x + v.y + v.z);
}

/* ---- Meshes ---- */

static size_t corner_of(const polygon_mesh *mesh, size_t index) {
    return mesh->corners ? mesh->corners[index] : index;
}

static size_t size_of_face(const polygon_mesh *mesh, size_t face) {
    return mesh->face_sizes ? mesh->face_sizes[face] : 3;
}

static lambert_status count_triangles(const model_source *source, const polygon_mesh *from,
                                      model_mesh *to) {
    size_t corners = 0;
    while (to->face_count < from->face_count && size_of_face(from, to->face_count) >= 3)
        corners += size_of_face(from, to->face_count++);
    if (to->face_count < from->face_count || corners != from->corner_count)
        return FAIL_IN(source, "cannot be read: its faces are garbled");
    to->triangle_count = corners - 2 * to->face_count;
    return to->triangle_count > MAX_TRIANGLES ? FAIL_TOO_LARGE(source) : LAMBERT_OK;
}

/* Numbers the vertices in the order in which the faces use them. */
static lambert_status number_vertices(model_builder *b, const polygon_mesh *from, model_mesh *to) {
    if (b->number_count < from->vertex_count) {
        b->number_count = max_size(from->vertex_count, 2 * b->number_count);
        TRY(ALLOCATE(b->source->memory, b->numbers, b->number_count, b->source->error));
    }
    for (size_t i = 0; i < from->corner_count; i++) {
        size_t vertex = corner_of(from, i);
        if (vertex >= from->vertex_count)
            return FAIL_IN(b->source, "a face uses vertex %zu, but there are only %zu", vertex,
                           from->vertex_count);
        if (b->numbers[vertex] == 0)
            b->numbers[vertex] = (uint32_t)++to->vertex_count;
    }
    return LAMBERT_OK;
}

static lambert_status allocate_mesh(const model_source *source, const polygon_mesh *from,
                                    model_mesh *to) {
    if (from->normals)
        TRY(ALLOCATE(source->owner, to->normals, to->vertex_count, source->error));
    for (int set = 0; set < UV_SETS; set++)
        if (from->uvs[set])
            TRY(ALLOCATE(source->owner, to->uvs[set], to->vertex_count, source->error));
    if (from->colors)
        TRY(ALLOCATE(source->owner, to->colors, to->vertex_count, source->error));
    TRY(ALLOCATE(source->owner, to->positions, to->vertex_count, source->error));
    return ALLOCATE(source->owner, to->triangles, to->triangle_count, source->error);
}

static lambert_status copy_vertices(const model_builder *b, const polygon_mesh *from,
                                    model_mesh *to) {
    for (size_t corner = 0, count = 0; count < to->vertex_count; corner++) {
        size_t i = corner_of(from, corner);
        if (b->numbers[i] <= count)
            continue;
        if (!is_finite(from->positions[i]))
            return FAIL_IN(b->source, "a vertex has a coordinate that is NaN or infinite");
        to->positions[count] = from->positions[i];
        if (from->normals && is_finite(from->normals[i]))
            to->normals[count] = from->normals[i];
        for (int set = 0; set < UV_SETS; set++) {
            const texcoord *uv = from->uvs[set];
            if (uv)
                to->uvs[set][count] = isfinite(uv[i].u + uv[i].v) ? uv[i] : NO_UV;
        }
        if (from->colors)
            to->colors[count] = from->colors[i];
        count++;
    }
    return LAMBERT_OK;
}

static lambert_status copy_faces(model_builder *b, const polygon_mesh *from, model_mesh *to) {
    lambert_error *error = b->source->error;
    model_triangle *triangle = to->triangles;
    uint32_t *vertices = NULL;
    b->ears.memory = b->source->memory;
    for (size_t face = 0, corner = 0; face < from->face_count; face++) {
        size_t size = size_of_face(from, face);
        TRY(RESERVE(b->source->memory, vertices, size, error));
        for (size_t k = 0; k < size; k++)
            vertices[k] = b->numbers[corner_of(from, corner++)] - 1;
        TRY(polygon_triangulate(&b->ears, to->positions, vertices, size, triangle, error));
        for (size_t k = 2; k < size; k++)
            triangle++->face = (uint32_t)face;
    }
    return LAMBERT_OK;
}

static void note_vertex_colors(const model_mesh *mesh, model_material *material) {
    material->has_vertex_colors |= mesh->colors != NULL;
    for (size_t i = 0; mesh->colors && !material->ignores_alpha && i < mesh->vertex_count; i++)
        material->has_vertex_alpha |= material->name && mesh->colors[i].a < 1;
}

lambert_status model_add_mesh(model_builder *builder, const polygon_mesh *from,
                              const model_mesh **mesh) {
    const model_source *source = builder->source;
    model_mesh *to;
    TRY(ALLOCATE(source->owner, to, 1, source->error));
    *mesh = to;
    to->material = from->material;
    TRY(count_triangles(source, from, to));
    TRY(number_vertices(builder, from, to));
    TRY(allocate_mesh(source, from, to));
    TRY(copy_vertices(builder, from, to));
    TRY(copy_faces(builder, from, to));
    for (size_t i = 0; i < from->corner_count; i++)
        builder->numbers[corner_of(from, i)] = 0;
    note_vertex_colors(to, &builder->result->materials[to->material]);
    return LAMBERT_OK;
}

/* ---- Nodes and instances ---- */

static model_instance placed_at(const model_builder *builder, size_t node) {
    return node > 0 ? builder->placed[node - 1] : (model_instance){.to_file = transform_identity()};
}

/* Puts a transform before an instance's own. */
static lambert_status place_within(const model_builder *builder, transform local,
                                   model_instance *instance) {
    if (!is_finite(vec_add(vec_add(local.x, local.y), vec_add(local.z, local.origin))))
        return FAIL_IN(builder->source, "node \"%.100s\" has a transform that is NaN or infinite",
                       instance->object ? instance->object : "");
    double shift = vec_largest(local.origin) * transform_stretch(&instance->to_file);
    if (builder->has_float_shifts)
        instance->largest_shift = greater(shift, instance->largest_shift);
    instance->to_file = transform_then(local, instance->to_file);
    return LAMBERT_OK;
}

lambert_status model_add_node(model_builder *builder, model_node node, size_t *number) {
    const model_source *source = builder->source;
    model *result = builder->result;
    TRY(text_own(source->owner, &node.name, source->error));
    model_instance own = placed_at(builder, node.parent);
    own.object = node.name;
    *number = own.node = result->node_count + 1;
    TRY(place_within(builder, node.to_parent, &own));
    TRY(RESERVE(source->memory, builder->placed, own.node, source->error));
    builder->placed[own.node - 1] = own;
    return APPEND(source->owner, result->nodes, result->node_count, source->error, node);
}

lambert_status model_add_instance(model_builder *builder, const model_mesh *mesh, size_t node,
                                  const transform *to_node) {
    const model_source *source = builder->source;
    model *result = builder->result;
    if (mesh->triangle_count == 0)
        return LAMBERT_OK;
    model_instance instance = placed_at(builder, node);
    instance.mesh = mesh;
    if (to_node)
        TRY(place_within(builder, *to_node, &instance));
    result->vertex_count += mesh->vertex_count;
    result->triangle_count += mesh->triangle_count;
    result->has_normals |= mesh->normals != NULL;
    if (result->triangle_count > MAX_TRIANGLES)
        return FAIL_TOO_LARGE(source);
    return APPEND(source->owner, result->instances, result->instance_count, source->error,
                  instance);
}

lambert_status model_finish(const model_builder *builder) {
    return builder->result->triangle_count > 0 ? LAMBERT_OK
                                               : FAIL_IN(builder->source, "it has no faces");
}
