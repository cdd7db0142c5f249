/* Runs Assimp on a model, lists its result, and sends the stream of scene/model/external.h. */
#include "base/file.h"
#include "base/paths.h"
#include "base/sort.h"
#include "importer/importer.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>

#include <float.h>
#include <stdio.h>
#include <string.h>

_Static_assert(sizeof(ai_real) == sizeof(float), "Assimp must be built for single precision");

/* Where normals are generated, faces that meet at less than this many degrees are one curve. */
#define CREASE_DEGREES 40

/* ---- Serving the amended file from memory ---- */

/* A file of this size is freed once Assimp has its own copy. Only smaller ones are read twice. */
enum { LARGE_FILE_BYTES = 1 << 20 };

#define ALIAS "(model)"

typedef struct served_file {
    struct aiFile calls; /* first, so that Assimp's pointer also points to the whole struct */
    importer *im;
    size_t offset;
} served_file;

static size_t on_tell(struct aiFile *calls) {
    return ((served_file *)calls)->offset;
}

static size_t on_size(struct aiFile *calls) {
    return ((served_file *)calls)->im->file.size;
}

static size_t on_read(struct aiFile *calls, char *to, size_t size, size_t count) {
    served_file *served = (served_file *)calls;
    buffer *file = &served->im->file;
    if (!file->bytes || size == 0)
        return 0;
    count = min_size(count, (file->size - served->offset) / size);
    memcpy(to, file->bytes + served->offset, size * count);
    served->offset += size * count;
    if (served->offset == file->size && file->size >= LARGE_FILE_BYTES) {
        arena_release(&served->im->file_memory);
        file->bytes = NULL;
    }
    return count;
}

static aiReturn on_seek(struct aiFile *calls, size_t offset, enum aiOrigin origin) {
    offset += origin == aiOrigin_CUR ? on_tell(calls) : origin == aiOrigin_END ? on_size(calls) : 0;
    if (offset > on_size(calls))
        return aiReturn_FAILURE;
    ((served_file *)calls)->offset = offset;
    return aiReturn_SUCCESS;
}

static struct aiFile *on_open(struct aiFileIO *io, const char *name, const char *mode) {
    (void)mode;
    served_file *served = (served_file *)(void *)io->UserData;
    served->offset = 0;
    return text_after(name, ALIAS) ? &served->calls : NULL;
}

static void on_close(struct aiFileIO *io, struct aiFile *file) {
    (void)io;
    (void)file;
}

static lambert_status run_assimp(importer *im, const import_format *format) {
    served_file served = {
        {.ReadProc = on_read, .TellProc = on_tell, .FileSizeProc = on_size, .SeekProc = on_seek},
        .im = im};
    struct aiFileIO io = {.OpenProc = on_open, .CloseProc = on_close, .UserData = (char *)&served};
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyFloat(settings, AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, CREASE_DEGREES);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, false);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_EMBEDDED_TEXTURES_LEGACY_NAMING,
                               true);
    char alias[32];
    snprintf(alias, sizeof alias, ALIAS "%s", format->extension);
    im->scene = aiImportFileExWithProperties(alias, format->post_processing, &io, settings);
    aiReleasePropertyStore(settings);
    if (im->scene)
        return im->scene->mRootNode ? LAMBERT_OK : REFUSE(im, "it has no faces");
    const char *cause = aiGetErrorString();
    if (strstr(cause, "bad_alloc"))
        return FAIL(im->error, LAMBERT_OUT_OF_MEMORY, "out of memory while reading it");
    if (im->damage)
        return REFUSE(im, "%s", im->damage);
    if (strstr(cause, ALIAS))
        cause = "it is cut short, or not what its extension says";
    return REFUSE(im, "cannot be read: %.*s", (int)min_size(strcspn(cause, "\n"), 400), cause);
}

/* ---- Nodes and instances ---- */

/* NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than Assimp's own did */
static lambert_status list_nodes(importer *im, const struct aiNode *from, size_t parent) {
    size_t node = from == im->scene->mRootNode ? 0 : ++im->head.node_count;
    TRY(RESERVE(im->memory, im->nodes, node + 1, im->error));
    im->nodes[node] =
        (import_node){from, .parent = parent, .to_parent = transform_of(&from->mTransformation)};
    char *name;
    TRY(text_copy(im->memory, from->mName.data, &name, im->error));
    im->nodes[node].name = text_trim(name);
    for (size_t i = 0; i < from->mNumMeshes; i++) {
        uint32_t mesh = from->mMeshes[i], material = im->scene->mMeshes[mesh]->mMaterialIndex;
        TRY(APPEND(im->memory, im->instances, im->head.instance_count, im->error,
                   (import_instance){mesh, material, node, .to_node = transform_identity()}));
    }
    for (size_t i = 0; i < from->mNumChildren; i++)
        TRY(list_nodes(im, from->mChildren[i], node));
    return LAMBERT_OK;
}

static lambert_status drop_hidden_instances(importer *im) {
    size_t count = im->head.instance_count, shown = 0;
    for (size_t i = 0; i < count; i++)
        if (!im->instances[i].is_hidden)
            im->instances[shown++] = im->instances[i];
    im->head.instance_count = shown;
    return shown == 0 && count > 0 ? REFUSE(im, "all of its objects are hidden") : LAMBERT_OK;
}

static lambert_status find_first_uses(const importer *im, uint32_t **first_uses) {
    size_t count = im->head.instance_count;
    uint32_t(*keys)[2];
    TRY(ALLOCATE(im->memory, keys, count, im->error));
    TRY(ALLOCATE(im->memory, *first_uses, count, im->error));
    for (size_t i = 0; i < count; i++) {
        keys[i][0] = im->instances[i].mesh;
        keys[i][1] = im->instances[i].material;
    }
    return find_duplicates(keys, sizeof *keys, count, *first_uses, im->error);
}

/* ---- Warnings ---- */

static lambert_status warn_of_lights(importer *im) {
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < im->scene->mNumLights; i++) {
        const struct aiLight *light = im->scene->mLights[i];
        if (light->mColorDiffuse.r + light->mColorDiffuse.g + light->mColorDiffuse.b > 0 &&
            count++ == 0)
            first = light->mName.data;
    }
    for (size_t i = 0; first && i <= im->head.node_count; i++)
        if (im->nodes[i].name && strcmp(im->nodes[i].from->mName.data, first) == 0)
            first = im->nodes[i].name;
    char others[48] = " is";
    if (count > 1)
        snprintf(others, sizeof others, " and %zu more are", count - 1);
    return first ? WARN(im,
                        "its light \"%.100s\"%s left out, since the format gives lights no "
                        "physical unit; add a [light] or [sun]\n",
                        first, others)
                 : LAMBERT_OK;
}

static lambert_status warn_of_omissions(importer *im) {
    static const char *const names[OMISSION_COUNT] = {
        [OMITS_MORPHS] = "the weights of morph targets",
        [OMITS_POSES] = "the poses of skins",
        [OMITS_SUBDIVISION] = "subdivision",
        [OMITS_TEXTURE_LAYERS] = "all but the first layer of a texture",
        [OMITS_TEXTURE_ROTATION] = "the rotation of textures"};
    size_t count = 0;
    for (omission kind = 0; kind < OMISSION_COUNT; kind++)
        if (im->omits[kind])
            TRY(WARN(im, "%s%s", count++ > 0 ? ", " : "left out: ", names[kind]));
    return count > 0 ? WARN(im, "\n") : LAMBERT_OK;
}

/* Rounding is worth a warning if it passes a millimetre, and if the model's distance from the
 * origin costs it two digits. A few vertices of each instance show its place and size. */
static lambert_status warn_of_rounding(importer *im) {
    enum { SAMPLES = 16 };
    box3 bounds = box_empty();
    double largest = 0;
    for (size_t i = 0; i < im->head.instance_count; i++) {
        const import_instance *instance = &im->instances[i];
        const struct aiMesh *mesh = im->scene->mMeshes[instance->mesh];
        transform map = transform_then(instance->to_node, im->nodes[instance->node].to_file);
        for (size_t k = 0; k < mesh->mNumVertices; k += 1 + mesh->mNumVertices / SAMPLES) {
            vec3 vertex = vec_of(mesh->mVertices[k]), placed = transform_point(&map, vertex);
            bounds = box_include(bounds, placed);
            largest = greater(largest, im->head.has_float_shifts
                                           ? vec_largest(placed)
                                           : vec_largest(vertex) * transform_stretch(&map));
        }
    }
    double error_m = FLT_EPSILON / 2 * largest * im->head.unit_m;
    if (!(error_m > 1e-3 && largest > 100 * vec_largest(box_size(bounds))))
        return LAMBERT_OK;
    return WARN(im,
                "it lies %.3g km from its origin in single precision, so a vertex may be off by "
                "%.2g m; export it near the origin, and move it with position\n",
                largest * im->head.unit_m / 1000, error_m);
}

/* ---- The reply ---- */

static void send_images(const importer *im) {
    for (size_t i = 0; i < im->head.image_count; i++) {
        const struct aiTexture *image = im->scene->mTextures[i];
        size_t size = image->pcData && image->mHeight == 0 ? image->mWidth : 0;
        child_send(&size, sizeof size);
        child_send_text(path_leaf(image->mFilename.data));
        child_send(image->pcData, size);
    }
}

static lambert_status send_model(const importer *im, const uint32_t *first_uses) {
    child_send(&im->head, sizeof im->head);
    child_send_text(im->warnings.bytes);
    send_images(im);
    for (const import_material *m = im->materials; m < im->materials + im->head.material_count;
         m++) {
        child_send(&m->record, sizeof m->record);
        child_send_text(m->name);
        for (int kind = 0; kind < EXTERNAL_MAPS; kind++)
            child_send_text(m->map_names[kind]);
    }
    for (const import_node *node = im->nodes + 1; node <= im->nodes + im->head.node_count; node++) {
        child_send(&(external_node){node->parent, node->to_parent}, sizeof(external_node));
        child_send_text(node->name);
    }
    for (size_t i = 0; i < im->head.instance_count; i++) {
        const import_instance *instance = &im->instances[i];
        child_send(&(external_instance){instance->node, first_uses[i], instance->to_node},
                   sizeof(external_instance));
        if (first_uses[i] == i)
            TRY(send_mesh(im, instance));
    }
    return LAMBERT_OK;
}

static lambert_status import(importer *im, const char *path) {
    const import_format *format = path_has_extension(path, ".fbx")   ? &fbx_format
                                  : path_has_extension(path, ".dae") ? &collada_format
                                                                     : &max_3ds_format;
    uint32_t *first_uses;
    TRY(file_read(&im->file_memory, path, SIZE_MAX, &im->file, im->error));
    TRY(format->amend(im));
    TRY(run_assimp(im, format));
    TRY(RESERVE(im->memory, im->instances, 1, im->error));
    TRY(list_nodes(im, im->scene->mRootNode, 0));
    TRY(list_materials(im));
    TRY(format->correct(im));
    place_nodes(im);
    TRY(drop_hidden_instances(im));
    TRY(warn_of_omissions(im));
    TRY(warn_of_lights(im));
    TRY(warn_of_rounding(im));
    TRY(find_first_uses(im, &first_uses));
    TRY(prepare_meshes(im, first_uses));
    return send_model(im, first_uses);
}

lambert_status answer_model(buffer path, arena *memory, lambert_error *error) {
    importer im = {memory, error, .head.unit_m = 1};
    lambert_status status = import(&im, path.bytes);
    arena_release(&im.file_memory);
    aiReleaseImport(im.scene);
    return status;
}
