/* Poses Assimp's meshes, drops their doubled faces, and sends them with shared vertices. */
#include "base/names.h"
#include "base/sort.h"
#include "base/srgb.h"
#include "importer/importer.h"

#include <string.h>

static uint64_t hash_vector(uint64_t hash, struct aiVector3D v) {
    uint32_t words[3];
    memcpy(words, (float[]){v.x + 0.0F, v.y + 0.0F, v.z + 0.0F}, sizeof words); /* -0 becomes 0 */
    for (int i = 0; i < 3; i++) {
        hash = (hash ^ words[i]) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 32;
    }
    return hash;
}

/* ---- Linear blend skinning, by the bones as the file leaves them ---- */

typedef struct blend {
    vec3 position, normal;
    double weight;
} blend;

typedef struct node_names {
    name_table all;
    name_table unfit; /* for a bone: those that repeat, and those of the nodes of Collada's skins */
} node_names;

static lambert_status index_nodes(const importer *im, node_names *names) {
    for (size_t i = 1; i <= im->head.node_count; i++) {
        const char *name = im->nodes[i].from->mName.data;
        bool is_new = names_find_exact(&names->all, name) == NAME_MISSING;
        TRY(names_add(im->memory, is_new ? &names->all : &names->unfit, name, i, im->error));
    }
    for (const import_instance *i = im->instances; i < im->instances + im->head.instance_count; i++)
        if (i->bind_shape)
            TRY(names_add(im->memory, &names->unfit, im->nodes[i->node].from->mName.data, i->node,
                          im->error));
    return LAMBERT_OK;
}

static void add_bone(const struct aiMesh *mesh, const struct aiBone *bone, transform motion,
                     blend *sums) {
    transform for_normals = transform_cofactors(&motion);
    for (const struct aiVertexWeight *w = bone->mWeights; w < bone->mWeights + bone->mNumWeights;
         w++) {
        blend *sum = &sums[w->mVertexId];
        vec3 position = transform_point(&motion, vec_of(mesh->mVertices[w->mVertexId]));
        vec3 normal = mesh->mNormals ? vec_of(mesh->mNormals[w->mVertexId]) : (vec3){0};
        sum->position = vec_madd(sum->position, position, w->mWeight);
        sum->normal = vec_madd(sum->normal, transform_vector(&for_normals, normal), w->mWeight);
        sum->weight += w->mWeight;
    }
}

static struct aiVector3D float_vector(vec3 v) {
    return (struct aiVector3D){(float)v.x, (float)v.y, (float)v.z};
}

/* Whether each bone names one node that can be a bone. */
static bool has_skeleton(const node_names *names, const struct aiMesh *mesh) {
    for (size_t i = 0; i < mesh->mNumBones; i++) {
        const char *name = mesh->mBones[i]->mName.data;
        if (names_find_exact(&names->all, name) == NAME_MISSING ||
            names_find_exact(&names->unfit, name) != NAME_MISSING)
            return false;
    }
    return true;
}

/* Moves the vertices within the instance's own space. */
static lambert_status pose(const importer *im, const node_names *names,
                           const import_instance *instance) {
    struct aiMesh *mesh = im->scene->mMeshes[instance->mesh];
    size_t bone_count = mesh->mNumBones;
    transform to_file = transform_then(instance->to_node, im->nodes[instance->node].to_file);
    if (!isnormal(transform_determinant(&to_file)))
        return LAMBERT_OK;
    blend *sums;
    TRY(ALLOCATE(im->memory, sums, mesh->mNumVertices, im->error));
    for (size_t i = 0; i < bone_count; i++) {
        const struct aiBone *bone = mesh->mBones[i];
        size_t node = names_find_exact(&names->all, bone->mName.data);
        transform to_bone = transform_then(instance->to_node, transform_of(&bone->mOffsetMatrix));
        transform posed = transform_then(to_bone, im->nodes[node].to_file);
        add_bone(mesh, bone, transform_then(posed, transform_inverse(&to_file)), sums);
    }
    for (size_t i = 0; i < mesh->mNumVertices; i++) {
        if (sums[i].weight > 0)
            mesh->mVertices[i] = float_vector(vec_scale(sums[i].position, 1 / sums[i].weight));
        if (sums[i].weight > 0 && mesh->mNormals)
            mesh->mNormals[i] = float_vector(vec_unit(sums[i].normal));
    }
    return LAMBERT_OK;
}

static lambert_status pose_meshes(const importer *im) {
    node_names names = {0};
    bool *is_posed = NULL;
    for (size_t i = 0; i < im->head.instance_count; i++) {
        import_instance *instance = &im->instances[i];
        const struct aiMesh *mesh = im->scene->mMeshes[instance->mesh];
        if (mesh->mNumBones == 0)
            continue;
        if (!is_posed) {
            TRY(ALLOCATE(im->memory, is_posed, im->scene->mNumMeshes, im->error));
            TRY(index_nodes(im, &names));
        }
        if (!has_skeleton(&names, mesh)) {
            if (instance->bind_shape)
                instance->to_node = transform_then(instance->to_node, *instance->bind_shape);
        } else if (!is_posed[instance->mesh]) {
            TRY(pose(im, &names, instance));
        }
        is_posed[instance->mesh] = true;
    }
    return LAMBERT_OK;
}

/* ---- Doubled faces ----
 * SketchUp writes each face twice, once for each side. Opaque pairs show their own material on each
 * side, but light would pass through both faces of a partly transparent pair. */

/* The instances from `first` to before `end` are those of one node. */
static lambert_status drop_doubles(const importer *im, size_t first, size_t end) {
    uint64_t *keys = NULL;
    struct aiFace **faces = NULL;
    size_t count = 0;
    for (const import_instance *i = im->instances + first; i < im->instances + end; i++) {
        const struct aiMesh *mesh = im->scene->mMeshes[i->mesh];
        const import_material *material = &im->materials[i->material];
        if (material->record.opacity >= 1 && !material->map_names[MAP_OPACITY])
            continue;
        TRY(RESERVE(im->memory, keys, count + mesh->mNumFaces, im->error));
        TRY(RESERVE(im->memory, faces, count + mesh->mNumFaces, im->error));
        for (size_t f = 0; f < mesh->mNumFaces; f++, count++) {
            faces[count] = &mesh->mFaces[f];
            keys[count] = 0;
            for (size_t k = 0; k < faces[count]->mNumIndices; k++)
                keys[count] += hash_vector(1, mesh->mVertices[faces[count]->mIndices[k]]);
        }
    }
    if (count == 0)
        return LAMBERT_OK;
    uint32_t *originals;
    TRY(ALLOCATE(im->memory, originals, count, im->error));
    TRY(find_duplicates(keys, sizeof *keys, count, originals, im->error));
    for (size_t f = 0; f < count; f++)
        if (faces[originals[f]] != faces[f])
            faces[f]->mNumIndices = 0;
    return LAMBERT_OK;
}

lambert_status prepare_meshes(importer *im, const uint32_t *first_uses) {
    size_t count = im->head.instance_count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool has_new_mesh = false;
        for (; end < count && im->instances[end].node == im->instances[first].node; end++)
            has_new_mesh |= first_uses[end] == end;
        if (has_new_mesh)
            TRY(drop_doubles(im, first, end));
    }
    return pose_meshes(im);
}

/* ---- Sending ----
 * Assimp gives each corner a vertex of its own. Equal ones are merged through a direct-mapped
 * cache, which needs little memory and misses only those that lie far apart in the file. */

enum { MAX_CACHE_SIZE = 1 << 17 };

typedef struct welded_mesh {
    const struct aiMesh *from;
    external_mesh head;
    uint32_t *kept; /* Assimp's index of each vertex */
    uint32_t *corners, *face_sizes;
} welded_mesh;

#define SAME_OR_ABSENT(array, a, b) (!(array) || !memcmp(&(array)[a], &(array)[b], sizeof *(array)))

static bool same_vertex(const struct aiMesh *mesh, size_t a, size_t b) {
    /* NOLINTBEGIN(bugprone-suspicious-memory-comparison): only identical bits may merge */
    bool is_same = SAME_OR_ABSENT(mesh->mVertices, a, b) && SAME_OR_ABSENT(mesh->mNormals, a, b) &&
                   SAME_OR_ABSENT(mesh->mColors[0], a, b);
    for (int set = 0; is_same && set < UV_SETS; set++)
        is_same = SAME_OR_ABSENT(mesh->mTextureCoords[set], a, b);
    /* NOLINTEND(bugprone-suspicious-memory-comparison) */
    return is_same;
}

/* The cache holds vertex numbers from 1, and its size is a power of two. */
static uint32_t weld_vertex(welded_mesh *w, uint32_t *cache, size_t cache_size, uint32_t given) {
    uint64_t hash = hash_vector(1, w->from->mVertices[given]);
    if (w->from->mNormals)
        hash = hash_vector(hash, w->from->mNormals[given]);
    uint32_t *slot = &cache[hash & (cache_size - 1)];
    if (*slot == 0 || !same_vertex(w->from, w->kept[*slot - 1], given)) {
        w->kept[w->head.vertex_count++] = given;
        *slot = (uint32_t)w->head.vertex_count;
    }
    return *slot - 1;
}

/* Leaves out points and lines. */
static lambert_status weld(welded_mesh *w, arena *memory, lambert_error *error) {
    const struct aiFace *faces = w->from->mFaces, *end = faces + w->from->mNumFaces;
    size_t corners = 0, cache_size = 1;
    for (const struct aiFace *face = faces; face < end; face++)
        corners += face->mNumIndices;
    while (cache_size < min_size(4 * corners, MAX_CACHE_SIZE))
        cache_size *= 2;
    uint32_t *cache;
    TRY(ALLOCATE(memory, cache, cache_size, error));
    TRY(ALLOCATE_UNSET(memory, w->kept, corners, error));
    TRY(ALLOCATE_UNSET(memory, w->corners, corners, error));
    TRY(ALLOCATE_UNSET(memory, w->face_sizes, w->from->mNumFaces, error));
    for (const struct aiFace *face = faces; face < end; face++) {
        if (face->mNumIndices < 3)
            continue;
        w->face_sizes[w->head.face_count++] = face->mNumIndices;
        for (size_t k = 0; k < face->mNumIndices; k++)
            w->corners[w->head.corner_count++] =
                weld_vertex(w, cache, cache_size, face->mIndices[k]);
    }
    return LAMBERT_OK;
}

static void send_vectors(const welded_mesh *w, const struct aiVector3D *vectors) {
    for (size_t i = 0; vectors && i < w->head.vertex_count; i++)
        child_send((vec3[]){vec_of(vectors[w->kept[i]])}, sizeof(vec3));
}

/* Assimp counts v from the bottom of the image. */
static void send_uvs(const welded_mesh *w, const struct aiVector3D *uvs) {
    for (size_t i = 0; uvs && i < w->head.vertex_count; i++)
        child_send(&(texcoord){uvs[w->kept[i]].x, 1 - uvs[w->kept[i]].y}, sizeof(texcoord));
}

static float linear(float encoded) {
    return (float)srgb_to_linear(clamp(encoded, 0, 1));
}

static void send_colors(const welded_mesh *w) {
    for (size_t i = 0; w->head.has_colors && i < w->head.vertex_count; i++) {
        struct aiColor4D c = w->from->mColors[0][w->kept[i]];
        child_send(&(color4){linear(c.r), linear(c.g), linear(c.b), 1}, sizeof(color4));
    }
}

/* A set of colours that is wholly black has never been painted. */
static bool has_colors(const struct aiMesh *mesh) {
    const struct aiColor4D *colors = mesh->mColors[0];
    for (size_t i = 0; colors && i < mesh->mNumVertices; i++)
        if (colors[i].r + colors[i].g + colors[i].b > 0)
            return true;
    return false;
}

lambert_status send_mesh(const importer *im, const import_instance *instance) {
    const struct aiMesh *mesh = im->scene->mMeshes[instance->mesh];
    welded_mesh w = {mesh, .head = {.material = instance->material,
                                    .has_normals = mesh->mNormals != NULL,
                                    .has_colors = has_colors(mesh)}};
    for (int set = 0; set < UV_SETS; set++)
        w.head.has_uvs[set] = mesh->mTextureCoords[set] != NULL;
    arena memory = {0};
    lambert_status status = weld(&w, &memory, im->error);
    if (status == LAMBERT_OK) {
        child_send(&w.head, sizeof w.head);
        send_vectors(&w, mesh->mVertices);
        send_vectors(&w, mesh->mNormals);
        for (int set = 0; set < UV_SETS; set++)
            send_uvs(&w, mesh->mTextureCoords[set]);
        send_colors(&w);
        child_send(w.corners, w.head.corner_count * sizeof *w.corners);
        child_send(w.face_sizes, w.head.face_count * sizeof *w.face_sizes);
    }
    arena_release(&memory);
    return status;
}
