#include "scene/model/builder.h"

#include "base/srgb.h"

#include <string.h>

static bool is_finite(vec3 v) {
    return isfinite(v.x + v.y + v.z);
}

static lambert_status check_position(const model_source *source, vec3 position) {
    return is_finite(position)
               ? LAMBERT_OK
               : FAIL_IN(source, "a vertex has a coordinate that is NaN or infinite");
}

/* ---- Faces ---- */

#define NO_VERTEX UINT32_MAX

/* Stands for a missing sRGB colour, until the colours' range is known. */
#define NO_COLOR ((color4){-1, -1, -1, 1})

static inline bool same_bits(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

/* Whether a vertex has the attribute that a corner gives, even a NaN, or lacks it too. */
#define HAS_ATTRIBUTE(array, vertex, given, none)                                                  \
    ((array) ? same_bits(&(array)[vertex], (given) ? (given) : &(none), sizeof(none)) : !(given))

/* Sets an attribute of a mesh's next vertex or triangle. The first to have it starts the array. */
#define SET_ATTRIBUTE(source, array, vertex, given, none)                                          \
    do {                                                                                           \
        size_t set_ = (array) ? (vertex) : 0;                                                      \
        if (!(array) && !(given))                                                                  \
            break;                                                                                 \
        TRY(RESERVE((source)->owner, array, (vertex) + 1, (source)->error));                       \
        while (set_ < (vertex))                                                                    \
            (array)[set_++] = (none);                                                              \
        (array)[vertex] = (given) ? *(given) : (none);                                             \
    } while (0)

static const vec3 no_normal;

static bool is_vertex_of(const model_mesh *mesh, size_t vertex, const face_corner *corner) {
    if (vertex >= mesh->vertex_count ||
        !same_bits(&mesh->positions[vertex], corner->position, sizeof(vec3)))
        return false;
    for (int set = 0; set < UV_SETS; set++)
        if (!HAS_ATTRIBUTE(mesh->uvs[set], vertex, corner->uvs[set], NO_UV))
            return false;
    return HAS_ATTRIBUTE(mesh->normals, vertex, corner->normal, no_normal) &&
           HAS_ATTRIBUTE(mesh->colors, vertex, corner->color, NO_COLOR);
}

static lambert_status add_vertex(const model_source *source, model_mesh *mesh,
                                 const face_corner *corner) {
    TRY(check_position(source, *corner->position));
    SET_ATTRIBUTE(source, mesh->normals, mesh->vertex_count, corner->normal, no_normal);
    for (int set = 0; set < UV_SETS; set++)
        SET_ATTRIBUTE(source, mesh->uvs[set], mesh->vertex_count, corner->uvs[set], NO_UV);
    SET_ATTRIBUTE(source, mesh->colors, mesh->vertex_count, corner->color, NO_COLOR);
    return APPEND(source->owner, mesh->positions, mesh->vertex_count, source->error,
                  *corner->position);
}

/* A key's latest vertex may be that of an earlier mesh, which the comparison then rejects. */
lambert_status model_add_corner(model_builder *b, const face_corner *corner) {
    const model_source *source = b->source;
    if (corner->key >= b->key_count) {
        TRY(RESERVE(source->memory, b->latest, corner->key + 1, source->error));
        while (b->key_count <= corner->key)
            b->latest[b->key_count++] = NO_VERTEX;
    }
    uint32_t *vertex = &b->latest[corner->key];
    if (b->keys_are_vertices ? *vertex == NO_VERTEX : !is_vertex_of(b->mesh, *vertex, corner)) {
        *vertex = (uint32_t)b->mesh->vertex_count;
        TRY(add_vertex(source, b->mesh, corner));
    }
    return APPEND(source->memory, b->corners, b->corner_count, source->error, *vertex);
}

lambert_status model_end_face(model_builder *b) {
    const model_source *source = b->source;
    model_mesh *mesh = b->mesh;
    size_t count = mesh->triangle_count + b->corner_count - 2;
    if (b->result->triangle_count + count > MAX_TRIANGLES)
        return FAIL_TOO_LARGE(source);
    TRY(source_poll(source, b->face_count++));
    TRY(RESERVE(source->owner, mesh->triangles, count, source->error));
    TRY(polygon_triangulate(&b->ears, mesh->positions, b->corners, b->corner_count,
                            &mesh->triangles[mesh->triangle_count], source->error));
    const uint32_t *own = b->material == mesh->material ? NULL : &b->material;
    for (; mesh->triangle_count < count; mesh->triangle_count++) {
        mesh->triangles[mesh->triangle_count].face = (uint32_t)mesh->face_count;
        SET_ATTRIBUTE(source, mesh->materials, mesh->triangle_count, own, (uint32_t)mesh->material);
    }
    mesh->face_count++;
    b->corner_count = 0;
    return LAMBERT_OK;
}

/* ---- Meshes ---- */

static lambert_status begin_mesh(model_builder *b, size_t material) {
    TRY(ALLOCATE(b->source->owner, b->mesh, 1, b->source->error));
    b->mesh->material = b->material = (uint32_t)material;
    b->ears.memory = b->source->memory;
    return LAMBERT_OK;
}

static vec3 doubled_area_vector(const model_mesh *mesh, const uint32_t vertex[3]) {
    vec3 first = mesh->positions[vertex[0]];
    return vec_cross(vec_sub(mesh->positions[vertex[1]], first),
                     vec_sub(mesh->positions[vertex[2]], first));
}

/* Whether a sample of the normals fits the faces worse than random directions would, whose mean
 * cosine is 0.5. A smoothed cube has 0.58. */
static bool has_stray_normals(const model_mesh *mesh) {
    enum { SAMPLES = 64 };
    double cosines = 0, weights = 0;
    for (size_t i = 0; mesh->normals && mesh->triangle_count >= SAMPLES && i < SAMPLES; i++) {
        const uint32_t *vertex = mesh->triangles[i * mesh->triangle_count / SAMPLES].vertex;
        vec3 area = doubled_area_vector(mesh, vertex), normal = mesh->normals[vertex[i % 3]];
        cosines += fabs(vec_dot(area, vec_unit(normal)));
        weights += vec_largest(normal) > 0 ? vec_length(area) : 0;
    }
    return cosines < 0.4 * weights;
}

/* Vertices that the file splits keep their creases. */
static void derive_normals(model_mesh *mesh) {
    memset(mesh->normals, 0, mesh->vertex_count * sizeof *mesh->normals);
    for (const model_triangle *t = mesh->triangles; t < mesh->triangles + mesh->triangle_count;
         t++) {
        vec3 area = doubled_area_vector(mesh, t->vertex);
        for (int k = 0; k < 3; k++)
            mesh->normals[t->vertex[k]] = vec_add(mesh->normals[t->vertex[k]], area);
    }
}

/* Clears the attributes that are not finite, and tells the material of vertex colours. */
static lambert_status end_mesh(const model_builder *b, model_mesh *mesh) {
    model_material *material = &b->result->materials[mesh->material];
    for (size_t i = 0; mesh->normals && i < mesh->vertex_count; i++)
        if (!is_finite(mesh->normals[i]))
            mesh->normals[i] = no_normal;
    for (int set = 0; set < UV_SETS; set++)
        for (size_t i = 0; mesh->uvs[set] && i < mesh->vertex_count; i++)
            if (!isfinite(mesh->uvs[set][i].u + mesh->uvs[set][i].v))
                mesh->uvs[set][i] = NO_UV;
    material->has_vertex_colors |= mesh->colors != NULL;
    for (size_t i = 0; mesh->colors && !material->ignores_alpha && i < mesh->vertex_count; i++)
        material->has_vertex_alpha |= material->name && mesh->colors[i].a < 1;
    if (!has_stray_normals(mesh))
        return LAMBERT_OK;
    derive_normals(mesh);
    return source_leave_out(b->source, "vertex normals that do not fit their faces");
}

static lambert_status copy_corner(model_builder *b, const polygon_mesh *from, size_t index) {
    size_t vertex = from->corners ? from->corners[index] : index;
    if (vertex >= from->vertex_count)
        return FAIL_IN(b->source, "a face uses vertex %zu, but there are only %zu", vertex,
                       from->vertex_count);
    face_corner corner = {vertex, &from->positions[vertex],
                          from->normals ? &from->normals[vertex] : NULL,
                          .color = from->colors ? &from->colors[vertex] : NULL};
    for (int set = 0; set < UV_SETS; set++)
        corner.uvs[set] = from->uvs[set] ? &from->uvs[set][vertex] : NULL;
    return model_add_corner(b, &corner);
}

lambert_status model_add_mesh(model_builder *b, const polygon_mesh *from, const model_mesh **mesh) {
    TRY(begin_mesh(b, from->material));
    *mesh = b->mesh;
    for (size_t face = 0, corner = 0; face < from->face_count; face++) {
        size_t size = from->face_sizes ? from->face_sizes[face] : 3;
        if (size < 3 || size > from->corner_count - corner)
            return FAIL_IN(b->source, "cannot be read: its faces are garbled");
        while (size-- > 0)
            TRY(copy_corner(b, from, corner++));
        TRY(model_end_face(b));
    }
    return end_mesh(b, b->mesh);
}

lambert_status model_check_mesh(const model_builder *b, model_mesh *mesh) {
    for (size_t i = 0; i < mesh->vertex_count; i++)
        TRY(check_position(b->source, mesh->positions[i]));
    return end_mesh(b, mesh);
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

/* ---- Parts ---- */

static lambert_status end_part(model_builder *b) {
    if (!b->is_part)
        return LAMBERT_OK;
    TRY(end_mesh(b, b->mesh));
    return model_add_instance(b, b->mesh, b->part_node, NULL);
}

lambert_status model_begin_part(model_builder *b, size_t node, size_t material) {
    if (b->is_part && node == b->part_node && material == b->mesh->material)
        return LAMBERT_OK;
    TRY(end_part(b));
    b->is_part = true;
    b->part_node = node;
    return begin_mesh(b, material);
}

/* ---- Vertex colours in sRGB ---- */

/* Files rarely say what stands for white, so the brightest colour decides. */
static double find_white(const model *result) {
    double brightest = 0;
    for (size_t k = 0; k < result->instance_count; k++) {
        const model_mesh *mesh = result->instances[k].mesh;
        for (size_t i = 0; mesh->colors && i < mesh->vertex_count; i++) {
            color4 c = mesh->colors[i];
            brightest = greater(greater(c.r, greater(c.g, c.b)), brightest);
        }
    }
    return brightest <= 2 ? 1 : brightest <= UINT8_MAX ? UINT8_MAX : UINT16_MAX;
}

/* A colour that is negative or NaN counts as none. */
static color4 decode_color(color4 given, double white) {
    if (!(given.r >= 0 && given.g >= 0 && given.b >= 0))
        return OPAQUE_WHITE;
    return (color4){(float)srgb_to_linear(lesser(given.r / white, 1)),
                    (float)srgb_to_linear(lesser(given.g / white, 1)),
                    (float)srgb_to_linear(lesser(given.b / white, 1)), 1};
}

static void decode_colors(const model *result) {
    double white = find_white(result);
    for (size_t k = 0; k < result->instance_count; k++) {
        const model_mesh *mesh = result->instances[k].mesh;
        for (size_t i = 0; mesh->colors && i < mesh->vertex_count; i++)
            mesh->colors[i] = decode_color(mesh->colors[i], white);
    }
}

lambert_status model_finish(model_builder *b) {
    TRY(end_part(b));
    if (b->is_part)
        decode_colors(b->result);
    return b->result->triangle_count > 0 ? LAMBERT_OK : FAIL_IN(b->source, "it has no faces");
}
