/* Runs Assimp on files served from memory, and flattens its result into plain arrays. */
#include "base/paths.h"
#include "scene/model/imported.h"

#include <assimp/GltfMaterial.h>
#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(struct aiVector3D) == sizeof(imported_vector) &&
                   sizeof(struct aiColor4D) == sizeof(color4),
               "Assimp must be built for single precision");

/* Faces of a 3DS file that meet at less than this many degrees are shaded as one curve. */
#define CREASE_DEGREES 40

enum { GLTF_NEAREST = 9728 };

typedef struct importer {
    const model_source *source;
    lambert_error *error;
    const struct aiScene *from;
    imported_scene *to;
    lambert_status serving; /* any failure to serve a file, which Assimp only sees as missing */
} importer;

/* ---- Files ---- */

typedef struct served_file {
    struct aiFile calls; /* first, so that Assimp's pointer also points to the whole struct */
    buffer content;
    size_t offset;
} served_file;

static size_t on_read(struct aiFile *calls, char *to, size_t size, size_t count) {
    served_file *file = (served_file *)calls;
    count = size > 0 ? min_size(count, (file->content.size - file->offset) / size) : 0;
    if (count > 0)
        memcpy(to, file->content.bytes + file->offset, size * count);
    file->offset += size * count;
    return count;
}

static size_t on_tell(struct aiFile *calls) {
    return ((served_file *)calls)->offset;
}

static size_t on_size(struct aiFile *calls) {
    return ((served_file *)calls)->content.size;
}

static aiReturn on_seek(struct aiFile *calls, size_t offset, enum aiOrigin origin) {
    served_file *file = (served_file *)calls;
    offset += origin == aiOrigin_CUR ? file->offset : origin == aiOrigin_END ? on_size(calls) : 0;
    if (offset > file->content.size)
        return aiReturn_FAILURE;
    file->offset = offset;
    return aiReturn_SUCCESS;
}

static const buffer *content_of(const model_source *source, const char *name) {
    name = path_leaf(name);
    if (strncmp(name, SOURCE_BUFFER, strlen(SOURCE_BUFFER)) == 0) {
        size_t index = strtoul(name + strlen(SOURCE_BUFFER), NULL, 10);
        return index < source->buffer_count ? &source->buffers[index] : NULL;
    }
    if (strcmp(name, SOURCE_LIBRARY) == 0)
        return &source->library;
    return strcmp(name, source->alias) == 0 ? &source->bytes : NULL;
}

static struct aiFile *on_open(struct aiFileIO *io, const char *name, const char *mode) {
    (void)mode;
    importer *im = (importer *)(void *)io->UserData;
    const buffer *content = content_of(im->source, name);
    if (!content || im->serving != LAMBERT_OK)
        return NULL;
    served_file *file;
    im->serving = ALLOCATE(im->source->memory, file, 1, im->error);
    if (im->serving != LAMBERT_OK)
        return NULL;
    file->calls = (struct aiFile){
        .ReadProc = on_read, .TellProc = on_tell, .FileSizeProc = on_size, .SeekProc = on_seek};
    file->content = *content;
    return &file->calls;
}

static void on_close(struct aiFileIO *io, struct aiFile *file) {
    (void)io; /* the arena owns the memory */
    (void)file;
}

/* ---- Materials ---- */

/* An embedded image's index. glTF names images "*0", "*1" and so on; FBX by their original path. */
static size_t find_embedded(const importer *im, const char *name) {
    if (name[0] == '*')
        return strtoul(name + 1, NULL, 10);
    size_t found = SIZE_MAX;
    for (size_t i = 0; im->source->format != FORMAT_GLTF && i < im->from->mNumTextures; i++) {
        const char *own = im->from->mTextures[i]->mFilename.data;
        if (strcmp(own, name) == 0)
            return i;
        if (text_equal_nocase(path_leaf(own), path_leaf(name)))
            found = i;
    }
    return found;
}

static size_t list_image(const importer *im, const char *name) {
    size_t index = find_embedded(im, name);
    const struct aiTexture *from =
        index < im->from->mNumTextures ? im->from->mTextures[index] : NULL;
    if (!from || from->mHeight > 0)
        return SIZE_MAX;
    im->to->images[index] =
        (imported_image){from->mFilename.data, from->pcData ? (const char *)from->pcData : "",
                         from->pcData ? from->mWidth : 0};
    return index;
}

static texture_wrap wrap_of(enum aiTextureMapMode mode) {
    return mode == aiTextureMapMode_Wrap     ? WRAP_REPEAT
           : mode == aiTextureMapMode_Mirror ? WRAP_MIRROR
                                             : WRAP_CLAMP;
}

/* Reads one of a material's maps, unless `to` is already filled. */
static lambert_status list_map(const importer *im, const struct aiMaterial *from,
                               enum aiTextureType type, imported_map *to) {
    struct aiString name = {0};
    unsigned set = 0;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    aiGetMaterialTexture(from, type, 0, &name, NULL, &set, NULL, NULL, modes, NULL);
    if (to->name || !name.data[0])
        return LAMBERT_OK;
    int filter = 0;
    aiGetMaterialIntegerArray(from, AI_MATKEY_GLTF_MAPPINGFILTER_MAG(type, 0), &filter, NULL);
    float t[5] = {0}; /* as struct aiUVTransform */
    unsigned count = COUNT_OF(t);
    aiReturn placed = aiGetMaterialFloatArray(from, AI_MATKEY_UVTRANSFORM(type, 0), t, &count);
    *to = (imported_map){.name = name.data,
                         .image = list_image(im, name.data),
                         .uv_set = set,
                         .wrap = {(int)wrap_of(modes[0]), (int)wrap_of(modes[1])},
                         .is_nearest = filter == GLTF_NEAREST,
                         .has_transform = placed == aiReturn_SUCCESS && count == COUNT_OF(t),
                         .shift = {t[0], t[1]},
                         .scale = {t[2], t[3]},
                         .rotation = t[4]};
    return text_own(im->source->memory, &to->name, im->error);
}

static bool get_color(const struct aiMaterial *from, const char *key, unsigned type, unsigned index,
                      color4 *to) {
    struct aiColor4D color = {0, 0, 0, 1};
    bool is_given = aiGetMaterialColor(from, key, type, index, &color) == aiReturn_SUCCESS;
    *to = (color4){color.r, color.g, color.b, color.a};
    return is_given;
}

static lambert_status list_material(const importer *im, const struct aiMaterial *from,
                                    imported_material *to) {
    struct aiString name = {0}, mode = {0};
    *to = (imported_material){.opacity = 1, .cutoff = 0.5F};
    to->has_color = get_color(from, AI_MATKEY_COLOR_DIFFUSE, &to->color);
    get_color(from, AI_MATKEY_COLOR_EMISSIVE, &to->emission);
    aiGetMaterialFloatArray(from, AI_MATKEY_OPACITY, &to->opacity, NULL);
    aiGetMaterialFloatArray(from, AI_MATKEY_TRANSMISSION_FACTOR, &to->transmission, NULL);
    aiGetMaterialFloatArray(from, AI_MATKEY_GLTF_ALPHACUTOFF, &to->cutoff, NULL);
    aiGetMaterialString(from, AI_MATKEY_GLTF_ALPHAMODE, &mode);
    to->alpha_mode = strcmp(mode.data, "MASK") == 0    ? ALPHA_MASK
                     : strcmp(mode.data, "BLEND") == 0 ? ALPHA_BLEND
                                                       : ALPHA_OPAQUE;
    TRY(list_map(im, from, aiTextureType_DIFFUSE, &to->maps[MAP_COLOR]));
    TRY(list_map(im, from, aiTextureType_BASE_COLOR, &to->maps[MAP_COLOR]));
    TRY(list_map(im, from, aiTextureType_EMISSIVE, &to->maps[MAP_EMISSION]));
    TRY(list_map(im, from, aiTextureType_EMISSION_COLOR, &to->maps[MAP_EMISSION]));
    TRY(list_map(im, from, aiTextureType_OPACITY, &to->maps[MAP_OPACITY]));
    aiGetMaterialString(from, AI_MATKEY_NAME, &name);
    to->name = name.data;
    return text_own(im->source->memory, &to->name, im->error);
}

/* ---- Geometry ---- */

static lambert_status list_mesh(const importer *im, const struct aiMesh *from, imported_mesh *to) {
    if (!from || !from->mFaces)
        return LAMBERT_OK;
    *to = (imported_mesh){.vertex_count = from->mNumVertices,
                          .material = from->mMaterialIndex,
                          .positions = (const imported_vector *)from->mVertices,
                          .colors = (const color4 *)from->mColors[0],
                          .normals = (const imported_vector *)from->mNormals};
    for (int set = 0; set < UV_SETS; set++)
        to->uvs[set] = (const imported_vector *)from->mTextureCoords[set];
    /* An STL facet's normal is no vertex normal, and programs disagree about its colour. */
    if (im->source->format == FORMAT_STL) {
        to->normals = NULL;
        to->colors = NULL;
    }
    TRY(ALLOCATE(im->source->memory, to->face_sizes, from->mNumFaces, im->error));
    TRY(RESERVE(im->source->memory, to->corners, 3 * (size_t)from->mNumFaces, im->error));
    for (size_t i = 0; i < from->mNumFaces; i++) {
        unsigned size = from->mFaces[i].mNumIndices;
        if (size < 3)
            continue;
        TRY(RESERVE(im->source->memory, to->corners, to->corner_count + size, im->error));
        for (size_t k = 0; k < size; k++)
            to->corners[to->corner_count++] = from->mFaces[i].mIndices[k];
        to->face_sizes[to->face_count++] = size;
    }
    return LAMBERT_OK;
}

static transform transform_of(const struct aiMatrix4x4 *m) {
    return (transform){
        {m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}, {m->a4, m->b4, m->c4}};
}

/* Recursion goes no deeper than Assimp's own did. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static lambert_status list_nodes(const importer *im, const struct aiNode *from, size_t parent) {
    imported_scene *to = im->to;
    size_t index = to->node_count++;
    TRY(RESERVE(im->source->memory, to->nodes, to->node_count, im->error));
    to->nodes[index] = (imported_node){from->mName.data, parent, from->mNumMeshes,
                                       transform_of(&from->mTransformation), from->mMeshes};
    for (size_t i = 0; i < from->mNumChildren; i++)
        TRY(list_nodes(im, from->mChildren[i], index));
    return LAMBERT_OK;
}

static double setting_or(const struct aiMetadata *settings, const char *key, double fallback) {
    for (size_t i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (!entry->mData || strcmp(settings->mKeys[i].data, key) != 0)
            continue;
        if (entry->mType == AI_INT32)
            return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT)
            return *(const float *)entry->mData;
        if (entry->mType == AI_DOUBLE)
            return *(const double *)entry->mData;
    }
    return fallback;
}

static void list_axes(const struct aiMetadata *settings, imported_scene *to) {
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    for (int i = 0; i < 3; i++) {
        to->axes[i] = setting_or(settings, keys[i][0], i);
        to->axis_signs[i] = setting_or(settings, keys[i][1], 1);
    }
    to->unit_cm = setting_or(settings, "UnitScaleFactor", 1);
}

/* ---- The scene ---- */

static lambert_status list_scene(const importer *im) {
    const struct aiScene *from = im->from;
    imported_scene *to = im->to;
    *to = (imported_scene){from->mNumTextures, from->mNumMaterials, .mesh_count = from->mNumMeshes};
    TRY(ALLOCATE(im->source->memory, to->images, to->image_count, im->error));
    TRY(ALLOCATE(im->source->memory, to->materials, to->material_count, im->error));
    TRY(ALLOCATE(im->source->memory, to->meshes, to->mesh_count, im->error));
    for (size_t i = 0; i < to->material_count; i++)
        TRY(list_material(im, from->mMaterials[i], &to->materials[i]));
    for (size_t i = 0; i < to->mesh_count; i++)
        TRY(list_mesh(im, from->mMeshes[i], &to->meshes[i]));
    list_axes(from->mMetaData, to);

    /* Assimp builds a stand-in mesh for a file with only a skeleton, and flags it. */
    bool is_whole = from->mRootNode && !(from->mFlags & AI_SCENE_FLAGS_INCOMPLETE);
    return is_whole ? list_nodes(im, from->mRootNode, 0) : LAMBERT_OK;
}

static lambert_status fail_import(const importer *im) {
    const char *cause = aiGetErrorString();
    if (strstr(cause, "bad_alloc"))
        return FAIL(im->error, LAMBERT_OUT_OF_MEMORY, "out of memory while reading it");
    if (strstr(cause, im->source->alias))
        cause = "it is cut short, or not what its extension says";
    return FAIL(im->error, LAMBERT_BAD_INPUT, "%.*s", (int)strcspn(cause, "\n"), cause);
}

/* Post-processing works in single precision and triangulates wrongly, so there is none but for 3DS.
 * That format has no normals, and Assimp would round off every edge that is in no smoothing
 * group. */
lambert_status assimp_import(const model_source *source, imported_scene *scene,
                             lambert_error *error) {
    importer im = {source, error, .to = scene};
    struct aiFileIO io = {.OpenProc = on_open, .CloseProc = on_close, .UserData = (char *)&im};
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyFloat(settings, AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, CREASE_DEGREES);
    unsigned steps =
        source->format == FORMAT_3DS ? aiProcess_GenSmoothNormals | aiProcess_ForceGenNormals : 0;
    im.from = aiImportFileExWithProperties(source->alias, steps, &io, settings);
    aiReleasePropertyStore(settings);
    TRY(im.serving);
    return im.from ? list_scene(&im) : fail_import(&im);
}
