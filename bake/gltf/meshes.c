/* Writes a lightmap mesh to a GLB, under the scene's node hierarchy and in glTF's axes. */
#include "bake/gltf/model.h"

#include <stdio.h>
#include <string.h>

#include "bake/gltf/axes.h"
#include "base/sort.h"
#include "sim/kernels/host_types.h"

/* Attributes that the material does not need stay zero, so that equal vertices have equal bytes. */
typedef struct vertex {
    xyz position, normal;
    color4 color;
    float tangent[4]; /* along u, and the sign of the bitangent */
    texcoord uvs[UV_SETS + 1];
} vertex;

typedef struct mesh_writer {
    glb *file;
    const lightmap_mesh *mesh;
    bool keep_uvs;
    arena scratch;
    vertex *vertices;
    uint32_t *indices;
    float *column;
} mesh_writer;

/* ---- Vertices ---- */

static texcoord interpolate_uvs(const texcoord *set, const uint32_t corners[3], vec3 bary) {
    vec3 at[3] = {{0}};
    for (int i = 0; set && i < 3; i++)
        at[i] = (vec3){set[corners[i]].u, set[corners[i]].v, 0};
    xyz uv = pack(interpolate(at, bary));
    return isfinite(uv.x + uv.y) ? (texcoord){uv.x, uv.y} : (texcoord){0, 0};
}

static color4 interpolate_colors(const color4 *colors, const uint32_t corners[3], vec3 bary) {
    vec3 rgb[3], alpha[3];
    for (int i = 0; i < 3; i++) {
        color4 c = colors[corners[i]];
        rgb[i] = (vec3){c.r, c.g, c.b};
        alpha[i] = (vec3){c.a, 0, 0};
    }
    vec3 c = interpolate(rgb, bary);
    return (color4){(float)clamp(c.x, 0, 1), (float)clamp(c.y, 0, 1), (float)clamp(c.z, 0, 1),
                    (float)clamp(interpolate(alpha, bary).x, 0, 1)};
}

/* Sets the tangent along u of the first UV set, or along any line if the face has no such
 * direction. glTF's bitangent points up the image, against v. */
static void set_tangent(const lambert_scene *scene, const uint32_t corners[3],
                        const transform *to_node, vertex *v) {
    vec3 edges[2], normal = unpack(v->normal);
    texcoord steps[2], start = interpolate_uvs(scene->uvs[0], corners, (vec3){1, 0, 0});
    for (int i = 0; i < 2; i++) {
        texcoord end = interpolate_uvs(scene->uvs[0], corners, (vec3){0, 1 - i, i});
        steps[i] = (texcoord){end.u - start.u, end.v - start.v};
        edges[i] = transform_vector(
            to_node, vec_sub(scene->positions[corners[i + 1]], scene->positions[corners[0]]));
    }
    double area = steps[0].u * steps[1].v - steps[1].u * steps[0].v;
    vec3 along_u =
        vec_scale(vec_madd(vec_scale(edges[0], steps[1].v), edges[1], -steps[0].v), area);
    vec3 along_v =
        vec_scale(vec_madd(vec_scale(edges[1], steps[0].u), edges[0], -steps[1].u), area);
    if (vec_parallel(along_u, normal))
        along_u = vec_main_axis(normal) == 0 ? (vec3){0, 1, 0} : (vec3){1, 0, 0};
    xyz tangent = pack(vec_unit(perpendicular_part(along_u, normal)));
    float sign = vec_dot(vec_cross(normal, along_u), along_v) > 0 ? -1 : 1;
    memcpy(v->tangent, (float[]){tangent.x, tangent.y, tangent.z, sign}, sizeof v->tangent);
}

static vertex make_vertex(const mesh_writer *w, const face *f, int corner,
                          const output_material *out, const transform *to_node) {
    const lightmap_mesh *lm = w->mesh;
    const uint32_t *corners = lm->scene->triangles[f->triangle].vertex;
    vec3 bary = f->bary[corner], position = face_corner(lm, f, corner);
    if (lm->islands[f->island].offset_m > 0)
        position =
            vec_madd(position, lm->islands[f->island].normal, lm->islands[f->island].offset_m);
    vertex v = {.position = pack(transform_point(to_node, position))};
    if (out->normals) {
        transform for_normals = transform_cofactors(to_node);
        vec3 normal = transform_vector(&for_normals, face_shading_normal(lm, f, bary));
        v.normal = pack(vec_unit(vec_scale(normal, transform_determinant(to_node) < 0 ? -1 : 1)));
    }
    if (out->tangents)
        set_tangent(lm->scene, corners, to_node, &v);
    if (out->colors)
        v.color = interpolate_colors(lm->scene->colors, corners, bary);
    for (unsigned set = 0; set < out->uv_sets; set++)
        v.uvs[written_set(set, w->keep_uvs)] = interpolate_uvs(lm->scene->uvs[set], corners, bary);
    v.uvs[out->uv_sets > 0] = (texcoord){(float)(f->uv[corner].x / (double)lm->size),
                                         (float)(f->uv[corner].y / (double)lm->size)};
    return v;
}

/* Keeps the first of equal vertices, sets the indices, and counts what is left. */
static lambert_status merge_vertices(const mesh_writer *w, size_t corners, size_t *count) {
    TRY(find_duplicates(w->vertices, sizeof *w->vertices, corners, w->indices, w->file->error));
    *count = 0;
    for (size_t i = 0; i < corners; i++) {
        if (w->indices[i] == i) {
            w->vertices[*count] = w->vertices[i];
            w->indices[i] = (uint32_t)(*count)++;
        } else {
            w->indices[i] = w->indices[w->indices[i]];
        }
    }
    return LAMBERT_OK;
}

/* ---- Accessors ---- */

/* Stores `count` elements of `width` floats, or of one index, under a name in `parent`. */
static cJSON *write_accessor(glb *g, cJSON *parent, const char *name, const void *data,
                             size_t count, size_t width) {
    static const char *const types[] = {NULL, "SCALAR", "VEC2", "VEC3", "VEC4"};
    size_t index;
    cJSON *accessor = glb_append(g, GLB_ACCESSORS, cJSON_CreateObject(), &index);
    glb_index(g, parent, name, index);
    glb_index(g, accessor, "bufferView",
              glb_view(g, data, 4 * width * count,
                       width == 1 ? GL_ELEMENT_ARRAY_BUFFER : GL_ARRAY_BUFFER));
    glb_number(g, accessor, "componentType", width == 1 ? GL_UNSIGNED_INT : GL_FLOAT);
    glb_index(g, accessor, "count", count);
    glb_text(g, accessor, "type", types[width]);
    return accessor;
}

static cJSON *write_attribute(const mesh_writer *w, cJSON *attributes, const char *name,
                              size_t count, size_t offset, size_t width) {
    for (size_t i = 0; i < count; i++)
        memcpy(&w->column[width * i], (const char *)&w->vertices[i] + offset, 4 * width);
    return write_accessor(w->file, attributes, name, w->column, count, width);
}

static void write_bounds(const mesh_writer *w, cJSON *accessor, size_t count) {
    box3 bounds = box_empty();
    for (size_t i = 0; i < count; i++)
        bounds = box_include(bounds, unpack(w->vertices[i].position));
    glb_numbers(w->file, accessor, "min", (double[]){bounds.min.x, bounds.min.y, bounds.min.z}, 3);
    glb_numbers(w->file, accessor, "max", (double[]){bounds.max.x, bounds.max.y, bounds.max.z}, 3);
}

static void write_attributes(const mesh_writer *w, cJSON *to, size_t count,
                             const output_material *out) {
    write_bounds(w, write_attribute(w, to, "POSITION", count, offsetof(vertex, position), 3),
                 count);
    if (out->normals)
        write_attribute(w, to, "NORMAL", count, offsetof(vertex, normal), 3);
    if (out->tangents)
        write_attribute(w, to, "TANGENT", count, offsetof(vertex, tangent), 4);
    if (out->colors)
        write_attribute(w, to, "COLOR_0", count, offsetof(vertex, color), 4);
    size_t last = out->uv_sets ? max_size(written_set(out->uv_sets - 1, w->keep_uvs), 1) : 0;
    for (size_t set = 0; set <= last; set++) {
        char name[32];
        snprintf(name, sizeof name, "TEXCOORD_%zu", set);
        write_attribute(w, to, name, count, offsetof(vertex, uvs) + set * sizeof(texcoord), 2);
    }
}

/* ---- Nodes ---- */

typedef struct written_node {
    cJSON *json;        /* NULL for an omitted root */
    transform to_world; /* as a reader will compute it */
    transform from_scene;
} written_node;

/* glTF allows no shear, and a singular transform has no inverse. Such a node keeps only its
 * translation, and the rest is applied to the vertices below it. */
static transform without_shear(transform map) {
    vec3 x = vec_unit(map.x), y = vec_unit(map.y), z = vec_unit(map.z);
    double shear = fabs(vec_dot(x, y)) + fabs(vec_dot(y, z)) + fabs(vec_dot(z, x));
    if (shear < 1e-5 && isnormal((float)transform_determinant(&map)))
        return map;
    transform shift = transform_identity();
    shift.origin = map.origin;
    return shift;
}

static bool is_identity(const transform *map) {
    transform same = transform_identity();
    return same_vec(map->x, same.x) && same_vec(map->y, same.y) && same_vec(map->z, same.z) &&
           same_vec(map->origin, same.origin);
}

/* A single root node is omitted if it has neither a transform nor faces. */
static bool root_is_redundant(const lambert_scene *scene, const transform *map) {
    bool redundant = is_identity(map);
    for (size_t i = 1; i < scene->node_count; i++)
        redundant &= scene->nodes[i].parent != NO_PARENT;
    for (size_t i = 0; i < scene->part_count; i++)
        redundant &= scene->parts[i].node != 0;
    return redundant;
}

static cJSON *write_node(glb *g, const char *name, const transform *map, cJSON *siblings) {
    size_t index;
    cJSON *node = glb_append(g, GLB_NODES, cJSON_CreateObject(), &index);
    glb_index(g, siblings, NULL, index);
    glb_text(g, node, "name", name);
    double matrix[16] = {[15] = 1};
    const vec3 columns[] = {map->x, map->y, map->z, map->origin};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        vec_store(columns[i], &matrix[4 * i]);
    if (!is_identity(map))
        glb_numbers(g, node, "matrix", matrix, 16);
    return node;
}

static lambert_status write_nodes(glb *g, const lambert_scene *scene, written_node **nodes) {
    TRY(ALLOCATE(g->memory, *nodes, scene->node_count, g->error));
    transform to_y_up = to_gltf_axes(scene);
    size_t index;
    cJSON *roots = glb_array(g, glb_append(g, GLB_SCENES, cJSON_CreateObject(), &index), "nodes");
    glb_index(g, g->root, "scene", index);
    for (size_t i = 0; i < scene->node_count; i++) {
        const scene_node *from = &scene->nodes[i];
        const written_node *parent = from->parent == NO_PARENT ? NULL : &(*nodes)[from->parent];
        written_node *to = &(*nodes)[i];
        transform local =
            without_shear(parent ? from->to_parent : transform_then(from->to_parent, to_y_up));
        to->to_world = parent ? transform_then(local, parent->to_world) : local;
        to->from_scene = transform_then(to_y_up, transform_inverse(&to->to_world));
        if (i > 0 || !root_is_redundant(scene, &local))
            to->json =
                write_node(g, from->name, &local,
                           parent && parent->json ? glb_array(g, parent->json, "children") : roots);
    }
    return LAMBERT_OK;
}

/* ---- Meshes ---- */

/* Under a node that mirrors, glTF reverses the winding, so the corners are written in reverse. */
static lambert_status write_primitive(mesh_writer *w, const keyed *faces, size_t count,
                                      const output_material *out, const transform *to_node,
                                      cJSON *primitives) {
    glb *g = w->file;
    size_t corners = 3 * count, vertices;
    TRY(RESERVE(&w->scratch, w->vertices, corners, g->error));
    TRY(RESERVE(&w->scratch, w->indices, corners, g->error));
    TRY(RESERVE(&w->scratch, w->column, 4 * corners, g->error));
    bool mirrored = transform_determinant(to_node) < 0;
    for (size_t i = 0; i < corners; i++)
        w->vertices[i] = make_vertex(w, &w->mesh->faces[faces[i / 3].value],
                                     (int)((mirrored ? 2 * i : i) % 3), out, to_node);
    TRY(merge_vertices(w, corners, &vertices));
    cJSON *primitive = glb_put(g, primitives, NULL, cJSON_CreateObject());
    write_attributes(w, glb_object(g, primitive, "attributes"), vertices, out);
    write_accessor(g, primitive, "indices", w->indices, corners, 1);
    glb_index(g, primitive, "material", out->index);
    return LAMBERT_OK;
}

/* Returns the mesh's array of primitives. */
static cJSON *begin_mesh(glb *g, cJSON *node, const char *name) {
    size_t index;
    cJSON *mesh = glb_append(g, GLB_MESHES, cJSON_CreateObject(), &index);
    glb_index(g, node, "mesh", index);
    glb_text(g, mesh, "name", name);
    return glb_array(g, mesh, "primitives");
}

static lambert_status write_all(mesh_writer *w, const output_material *const *materials) {
    const lightmap_mesh *lm = w->mesh;
    written_node *nodes;
    keyed *order; /* the node in the upper half of the key, and the material in the lower */
    TRY(write_nodes(w->file, lm->scene, &nodes));
    TRY(ALLOCATE(&w->scratch, order, lm->face_count, w->file->error));
    for (uint32_t i = 0; i < lm->face_count; i++)
        order[i] =
            (keyed){(uint64_t)face_part(lm, &lm->faces[i])->node << 32 | materials[i]->index, i};
    TRY(sort_keyed(order, lm->face_count, w->file->error));
    cJSON *primitives = NULL;
    for (size_t first = 0, end = 0; first < lm->face_count; first = end) {
        while (end < lm->face_count && order[end].key == order[first].key)
            end++;
        size_t node = order[first].key >> 32;
        if (first == 0 || order[first - 1].key >> 32 != node)
            primitives = begin_mesh(w->file, nodes[node].json, lm->scene->nodes[node].name);
        TRY(write_primitive(w, order + first, end - first, materials[order[first].value],
                            &nodes[node].from_scene, primitives));
    }
    return LAMBERT_OK;
}

lambert_status meshes_write(glb *g, const lightmap_mesh *lm,
                            const output_material *const *materials, bool keep_uvs) {
    mesh_writer w = {.file = g, .mesh = lm, .keep_uvs = keep_uvs};
    lambert_status status = write_all(&w, materials);
    arena_release(&w.scratch);
    return status;
}
