#include "bake/gltf/meshes.h"

#include <stdio.h>
#include <string.h>

#include "bake/gltf/nodes.h"
#include "base/deduplicate.h"
#include "base/sort.h"
#include "sim/kernels/records.h"

/* What a dress does not need stays zero, so that equal vertices have equal bytes. */
typedef struct vertex {
    xyz position, normal;
    color4 color;
    texcoord uvs[UV_SETS + 1];
} vertex;

typedef struct mesher {
    glb *file;
    const sheet *sheet;
    bool atlas_is_own;
    arena scratch;
    vertex *vertices;
    uint32_t *indices;
    float *column;
} mesher;

/* ---- Vertices ---- */

static texcoord blend_uvs(const texcoord *set, const uint32_t corners[3], vec3 share) {
    vec3 at[3] = {{0}};
    for (int i = 0; set && i < 3; i++)
        at[i] = (vec3){set[corners[i]].u, set[corners[i]].v, 0};
    xyz uv = pack(blend(at, share));
    return isfinite(uv.x + uv.y) ? (texcoord){uv.x, uv.y} : (texcoord){0, 0};
}

static color4 blend_colors(const color4 *colors, const uint32_t corners[3], vec3 share) {
    vec3 rgb[3], alpha[3];
    for (int i = 0; i < 3; i++) {
        color4 c = colors[corners[i]];
        rgb[i] = (vec3){c.r, c.g, c.b};
        alpha[i] = (vec3){c.a, 0, 0};
    }
    xyz color = pack(blend(rgb, share));
    return (color4){color.x, color.y, color.z, (float)blend(alpha, share).x};
}

static vertex make_vertex(const mesher *m, const face *f, int corner, const dress *d,
                          const transform *to_node) {
    const sheet *s = m->sheet;
    const uint32_t *corners = s->scene->triangles[f->triangle].vertex;
    vec3 share = f->share[corner], position = face_corner(s, f, corner);
    if (s->islands[f->island].raise_m > 0)
        position = vec_step(position, s->islands[f->island].normal, s->islands[f->island].raise_m);
    vertex v = {.position = pack(transform_point(to_node, position))};
    if (d->normals) {
        transform for_normals = transform_cofactors(to_node);
        vec3 normal = transform_vector(&for_normals, face_shading_normal(s, f, share));
        v.normal = pack(vec_unit(vec_scale(normal, transform_determinant(to_node) < 0 ? -1 : 1)));
    }
    if (d->colors)
        v.color = blend_colors(s->scene->colors, corners, share);
    for (unsigned set = 0; set < d->uv_sets; set++)
        v.uvs[written_set(set, m->atlas_is_own)] = blend_uvs(s->scene->uvs[set], corners, share);
    v.uvs[d->uv_sets > 0] = (texcoord){(float)(f->at[corner].x / (double)s->size),
                                       (float)(f->at[corner].y / (double)s->size)};
    return v;
}

/* Keeps the first of equal vertices, sets the indices, and counts what is left. */
static lambert_status merge_vertices(const mesher *m, size_t corners, size_t *count) {
    TRY(find_duplicates(m->vertices, sizeof *m->vertices, corners, m->indices, m->file->error));
    *count = 0;
    for (size_t i = 0; i < corners; i++) {
        if (m->indices[i] == i) {
            m->vertices[*count] = m->vertices[i];
            m->indices[i] = (uint32_t)(*count)++;
        } else {
            m->indices[i] = m->indices[m->indices[i]];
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

static cJSON *write_attribute(const mesher *m, cJSON *attributes, const char *name, size_t count,
                              size_t offset, size_t width) {
    for (size_t i = 0; i < count; i++)
        memcpy(&m->column[width * i], (const char *)&m->vertices[i] + offset, 4 * width);
    return write_accessor(m->file, attributes, name, m->column, count, width);
}

static void write_bounds(const mesher *m, cJSON *accessor, size_t count) {
    box3 bounds = box_empty();
    for (size_t i = 0; i < count; i++)
        bounds = box_include(bounds, unpack(m->vertices[i].position));
    glb_numbers(m->file, accessor, "min", (double[]){bounds.min.x, bounds.min.y, bounds.min.z}, 3);
    glb_numbers(m->file, accessor, "max", (double[]){bounds.max.x, bounds.max.y, bounds.max.z}, 3);
}

static void write_attributes(const mesher *m, cJSON *to, size_t count, const dress *d) {
    write_bounds(m, write_attribute(m, to, "POSITION", count, offsetof(vertex, position), 3),
                 count);
    if (d->normals)
        write_attribute(m, to, "NORMAL", count, offsetof(vertex, normal), 3);
    if (d->colors)
        write_attribute(m, to, "COLOR_0", count, offsetof(vertex, color), 4);
    size_t last = d->uv_sets ? max_size(written_set(d->uv_sets - 1, m->atlas_is_own), 1) : 0;
    for (size_t set = 0; set <= last; set++) {
        char name[32];
        snprintf(name, sizeof name, "TEXCOORD_%zu", set);
        write_attribute(m, to, name, count, offsetof(vertex, uvs) + set * sizeof(texcoord), 2);
    }
}

/* ---- Meshes ---- */

/* A reader turns the corners around under a node that mirrors. */
static lambert_status write_primitive(mesher *m, const keyed *faces, size_t count, const dress *d,
                                      const transform *to_node, cJSON *primitives) {
    glb *g = m->file;
    size_t corners = 3 * count, vertices;
    TRY(RESERVE(&m->scratch, m->vertices, corners, g->error));
    TRY(RESERVE(&m->scratch, m->indices, corners, g->error));
    TRY(RESERVE(&m->scratch, m->column, 4 * corners, g->error));
    bool mirrored = transform_determinant(to_node) < 0;
    for (size_t i = 0; i < corners; i++)
        m->vertices[i] = make_vertex(m, &m->sheet->faces[faces[i / 3].value],
                                     (int)((mirrored ? 2 * i : i) % 3), d, to_node);
    TRY(merge_vertices(m, corners, &vertices));
    cJSON *primitive = glb_put(g, primitives, NULL, cJSON_CreateObject());
    write_attributes(m, glb_object(g, primitive, "attributes"), vertices, d);
    write_accessor(g, primitive, "indices", m->indices, corners, 1);
    glb_index(g, primitive, "material", d->material);
    return LAMBERT_OK;
}

/* Gives the list for its primitives. */
static cJSON *begin_mesh(glb *g, cJSON *node, const char *name) {
    size_t index;
    cJSON *mesh = glb_append(g, GLB_MESHES, cJSON_CreateObject(), &index);
    glb_index(g, node, "mesh", index);
    glb_text(g, mesh, "name", name);
    return glb_array(g, mesh, "primitives");
}

static lambert_status write_all(mesher *m, const dress *const *dresses) {
    const sheet *s = m->sheet;
    written_node *nodes;
    keyed *order; /* the node in the upper half of the key, and the material in the lower */
    TRY(nodes_write(m->file, s->scene, &nodes));
    TRY(ALLOCATE(&m->scratch, order, s->face_count, m->file->error));
    for (uint32_t i = 0; i < s->face_count; i++)
        order[i] =
            (keyed){(uint64_t)face_part(s, &s->faces[i])->node << 32 | dresses[i]->material, i};
    TRY(sort_keyed(order, s->face_count, m->file->error));
    cJSON *primitives = NULL;
    for (size_t first = 0, end = 0; first < s->face_count; first = end) {
        while (end < s->face_count && order[end].key == order[first].key)
            end++;
        size_t node = order[first].key >> 32;
        if (first == 0 || order[first - 1].key >> 32 != node)
            primitives = begin_mesh(m->file, nodes[node].json, s->scene->nodes[node].name);
        TRY(write_primitive(m, order + first, end - first, dresses[order[first].value],
                            &nodes[node].from_scene, primitives));
    }
    return LAMBERT_OK;
}

lambert_status meshes_write(glb *g, const sheet *s, const dress *const *dresses,
                            bool atlas_is_own) {
    mesher m = {.file = g, .sheet = s, .atlas_is_own = atlas_is_own};
    lambert_status status = write_all(&m, dresses);
    arena_release(&m.scratch);
    return status;
}
