/* 3DS: the unit, hidden objects, meshes that lack their matrices, two-sided and self-illuminated
 * materials. A file is a tree of chunks, each an id, a length and its content. Assimp skips flags,
 * which are empty chunks. */
#include "base/names.h"
#include "importer/importer.h"

#include <assimp/postprocess.h>

#include <stdlib.h>
#include <string.h>

enum {
    UNKNOWN = 0,
    MASTER_SCALE = 0x0100,
    EDITOR = 0x3D3D,
    OBJECT = 0x4000,
    OBJECT_HIDDEN = 0x4010,
    MESH = 0x4100,
    MESH_MATRIX = 0x4160,
    MAIN = 0x4D4D,
    TWO_SIDED = 0xA081,
    MATERIAL = 0xAFFF,
    KEYFRAMER = 0xB000,
    OBJECT_NODE = 0xB002,
    NODE_HEADER = 0xB010,
    PIVOT = 0xB013,
};

enum { HEAD_BYTES = 6 };

typedef struct object {
    bool has_mesh, is_hidden;
    bool has_matrix; /* other than the identity */
    bool has_node;
    vec3 pivot;  /* of its first node */
    size_t node; /* the first that shows it, once Assimp has read the file */
} object;

typedef struct notes {
    bool *is_two_sided; /* for each material */
    size_t material_count;
    object *objects; /* those that have meshes */
    size_t object_count;
    name_table object_names;
    object open;
    size_t animated; /* the object of which the open node is the first, from 1; else 0 */
} notes;

static vec3 vector_at(const char *bytes) {
    return (vec3){little_endian_float(bytes), little_endian_float(bytes + 4),
                  little_endian_float(bytes + 8)};
}

static bool is_identity(const char *matrix) {
    bool is_same = true;
    for (size_t i = 0; i < 4; i++)
        is_same &= same_vec(vector_at(matrix + 12 * i), (vec3){i == 0, i == 1, i == 2});
    return is_same;
}

/* The scale is in inches per unit. Exporters that know no unit write 1, so that means metres. */
static void set_unit(importer *im, const char *content) {
    static const double units_m[] = {0.001, 0.01, 0.1, 0.3048, 1, 1000};
    double inches = little_endian_float(content);
    for (size_t i = 0; i < COUNT_OF(units_m); i++)
        if (fabs(inches * 0.0254 / units_m[i] - 1) < 1e-3)
            im->head.unit_m = units_m[i];
}

static void begin_node(notes *n, const char *name) {
    size_t index = names_find_exact(&n->object_names, name);
    n->animated = index == NAME_MISSING || n->objects[index].has_node ? 0 : index + 1;
    if (n->animated)
        n->objects[index].has_node = true;
}

static bool leads_to_notes(unsigned parent, unsigned id) {
    return (parent == UNKNOWN && id == MAIN) ||
           (parent == MAIN && (id == EDITOR || id == KEYFRAMER)) ||
           (parent == EDITOR && (id == MATERIAL || id == OBJECT)) ||
           (parent == OBJECT && id == MESH) || (parent == KEYFRAMER && id == OBJECT_NODE);
}

static lambert_status take_notes(importer *im, unsigned parent, unsigned id, const char *content,
                                 size_t size) {
    notes *n = im->notes;
    if (parent == EDITOR && id == MASTER_SCALE && size >= sizeof(float))
        set_unit(im, content);
    if (parent == MATERIAL && id == TWO_SIDED)
        n->is_two_sided[n->material_count - 1] = true;
    if (parent == EDITOR && id == OBJECT)
        n->open = (object){0};
    n->open.is_hidden |= parent == OBJECT && id == OBJECT_HIDDEN;
    n->open.has_mesh |= parent == OBJECT && id == MESH;
    if (parent == MESH && id == MESH_MATRIX && size >= sizeof(float[12]))
        n->open.has_matrix = !is_identity(content);
    if (parent == OBJECT_NODE && id == NODE_HEADER && memchr(content, 0, size))
        begin_node(n, content);
    if (parent == OBJECT_NODE && id == PIVOT && size >= sizeof(float[3]) && n->animated)
        n->objects[n->animated - 1].pivot = vector_at(content);
    return parent == EDITOR && id == MATERIAL
               ? APPEND(im->memory, n->is_two_sided, n->material_count, im->error, false)
               : LAMBERT_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): only a chunk's proper parent leads into it */
static lambert_status read_chunks(importer *im, unsigned parent, const char *chunk,
                                  const char *end) {
    notes *n = im->notes;
    for (size_t size; end - chunk >= HEAD_BYTES; chunk += size) {
        size = min_size(little_endian(chunk + 2), (size_t)(end - chunk));
        if (size < HEAD_BYTES)
            break;
        unsigned id = (unsigned)unsigned_at(chunk, 2);
        const char *content = chunk + HEAD_BYTES;
        TRY(take_notes(im, parent, id, content, size - HEAD_BYTES));
        if (!leads_to_notes(parent, id))
            continue;
        size_t name_size = id == OBJECT ? strnlen(content, size - HEAD_BYTES) + 1 : 0;
        TRY(read_chunks(im, id, content + name_size, chunk + size));
        if (id == OBJECT && n->open.has_mesh) {
            TRY(names_add(im->memory, &n->object_names, content, n->object_count, im->error));
            TRY(APPEND(im->memory, n->objects, n->object_count, im->error, n->open));
        }
    }
    return LAMBERT_OK;
}

static lambert_status amend(importer *im) {
    notes *n;
    TRY(ALLOCATE(im->memory, n, 1, im->error));
    im->notes = n;
    if (im->file.size >= HEAD_BYTES && unsigned_at(im->file.bytes, 2) == MAIN &&
        little_endian(im->file.bytes + 2) > im->file.size)
        im->damage = "it is cut short, or lost bytes when it was copied as text";
    return read_chunks(im, UNKNOWN, im->file.bytes, im->file.bytes + im->file.size);
}

/* Assimp drops the objects that the file's hierarchy omits. Their vertices are in the file's space
 * already. */
static lambert_status add_omitted_meshes(importer *im) {
    bool *is_used;
    TRY(ALLOCATE(im->memory, is_used, im->scene->mNumMeshes, im->error));
    for (size_t i = 0; i < im->head.instance_count; i++)
        is_used[im->instances[i].mesh] = true;
    for (uint32_t i = 0; i < im->scene->mNumMeshes; i++)
        if (!is_used[i])
            TRY(APPEND(im->memory, im->instances, im->head.instance_count, im->error,
                       (import_instance){i, im->scene->mMeshes[i]->mMaterialIndex, 0,
                                         .to_node = transform_identity()}));
    return LAMBERT_OK;
}

/* Assimp names a mesh by its object's number. NULL if there is no such object. */
static object *object_of(const importer *im, const import_instance *instance) {
    const notes *n = im->notes;
    size_t index = strtoul(im->scene->mMeshes[instance->mesh]->mName.data, NULL, 10);
    return index < n->object_count ? &n->objects[index] : NULL;
}

/* A mesh's vertices are in the file's space, and its matrix leads back to its own, in which the
 * keyframes move it. Some exporters write the identity for every matrix. Their meshes lie around
 * the points to which the keyframes take their own origins, and not around the file's origin. */
static bool lacks_matrices(const importer *im) {
    double to_keyframes = 0, to_origin = 0;
    for (const import_instance *i = im->instances; i < im->instances + im->head.instance_count;
         i++) {
        object *own = object_of(im, i);
        if (!own || own->has_matrix)
            return false;
        own->node = own->node ? own->node : i->node;
        if (own->node != i->node)
            continue;
        const struct aiMesh *mesh = im->scene->mMeshes[i->mesh];
        vec3 origin = transform_point(&im->nodes[i->node].to_file, vec_scale(own->pivot, -1));
        for (size_t k = 0; k < mesh->mNumVertices; k++) {
            vec3 stored = vec_add(vec_of(mesh->mVertices[k]), own->pivot); /* Assimp subtracts it */
            to_keyframes += vec_length(vec_sub(stored, origin));
            to_origin += vec_length(stored);
        }
    }
    return to_keyframes < to_origin;
}

/* Leaves the first instance of each mesh where its vertices are. */
static void restore_matrices(const importer *im) {
    for (import_instance *i = im->instances; i < im->instances + im->head.instance_count; i++) {
        const object *own = object_of(im, i);
        const transform *first = &im->nodes[own->node].to_file;
        if (isnormal(transform_determinant(first)))
            i->to_node = transform_then(translation(own->pivot), transform_inverse(first));
    }
}

static lambert_status correct(importer *im) {
    const notes *n = im->notes;
    im->head.to_y_up = transform_rotation(0, -90);
    im->head.has_float_shifts = true;
    for (size_t i = 0; i < min_size(n->material_count, im->head.material_count); i++) {
        external_material *material = &im->materials[i].record;
        material->is_two_sided = n->is_two_sided[i];
        material->exponent = exp2(material->exponent / 10); /* from 3ds Max's glossiness, in % */
        if (!im->materials[i].map_names[MAP_EMISSION]) /* the given fraction of the colour glows */
            material->emission = vec_mul(material->emission, material->color);
    }
    for (size_t i = 1; i <= im->head.node_count; i++)
        if (text_after(im->nodes[i].name, "3DSMesh_"))
            im->nodes[i].name = NULL;
    place_nodes(im);
    if (lacks_matrices(im))
        restore_matrices(im);
    TRY(add_omitted_meshes(im));
    for (import_instance *i = im->instances; i < im->instances + im->head.instance_count; i++)
        i->is_hidden = object_of(im, i) && object_of(im, i)->is_hidden;
    return LAMBERT_OK;
}

/* The format has no normals, and Assimp's would round off every edge that is in no smoothing
 * group. */
const import_format max_3ds_format = {".3ds", amend, correct,
                                      aiProcess_GenSmoothNormals | aiProcess_ForceGenNormals};
