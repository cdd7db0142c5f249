/* Checks a glTF file and rewrites its JSON for Assimp, which drops a material's emissive strength,
 * invents names, takes URIs for paths and silently omits faces with bad indices. Also opens the
 * file unchanged, for callers that copy its materials and images. */

#include "scene/model/gltf.h"
#include "base/file.h"
#include "base/paths.h"
#include "scene/model/model.h"
#include "scene/model/precount.h"

#include <stdio.h>
#include <string.h>

enum { MAX_NODE_DEPTH = 1000 };
enum { MODE_TRIANGLES = 4, MODE_STRIP, MODE_FAN };

typedef struct gltf_file {
    model_source *source;
    cJSON *root;
    bool is_binary;
    buffer json, later_chunks;
    json_table scenes, nodes, meshes, accessors;
    bool *node_seen;
} gltf_file;

/* ---- The container ---- */

static lambert_status unpack(gltf_file *file) {
    model_source *source = file->source;
    buffer whole;
    TRY(file_read(source->memory, source->path, SIZE_MAX, &whole, source->error));
    file->json = whole;
    file->is_binary = strncmp(whole.bytes, "glTF", 4) == 0;
    source->alias = file->is_binary ? "(model).glb" : "(model).gltf";
    if (!file->is_binary)
        return LAMBERT_OK;

    const size_t start = GLB_HEADER_BYTES + GLB_CHUNK_HEADER_BYTES;
    size_t end = whole.size < start ? SIZE_MAX : little_endian(whole.bytes + 8);
    if (end > whole.size || end < start ||
        little_endian(whole.bytes + GLB_HEADER_BYTES) > end - start)
        return FAIL_IN(source, "it is cut short");
    file->json = (buffer){whole.bytes + start, little_endian(whole.bytes + GLB_HEADER_BYTES)};
    size_t next = min_size(start + 4 * divide_up(file->json.size, 4), end);
    file->later_chunks = (buffer){whole.bytes + next, end - next};
    return LAMBERT_OK;
}

static lambert_status pack(const gltf_file *file, buffer json) {
    model_source *source = file->source;
    buffer rest = file->is_binary ? file->later_chunks : json;
    if (file->is_binary)
        TRY(glb_start_file(source->memory, &source->bytes, json, rest.size, source->error));
    return buffer_append(source->memory, &source->bytes, rest.bytes, rest.size, source->error);
}

/* ---- Counting triangles ---- */

static lambert_status index_table(const gltf_file *file, const char *name, json_table *table) {
    return index_array(file->source, member(file->root, name), table);
}

static const cJSON *root_nodes(const gltf_file *file) {
    return member(item_at(&file->scenes, number_or(member(file->root, "scene"), 0)), "nodes");
}

static double triangles_in(const gltf_file *file, const cJSON *primitive) {
    const cJSON *positions = member(member(primitive, "attributes"), "POSITION");
    double accessor = number_or(member(primitive, "indices"), number_or(positions, -1));
    double corners = number_or(member(item_at(&file->accessors, accessor), "count"), 0);
    double mode = number_or(member(primitive, "mode"), MODE_TRIANGLES);
    if (!positions || corners < 3)
        return 0;
    if (mode == MODE_STRIP || mode == MODE_FAN)
        return corners - 2;
    return mode == MODE_TRIANGLES ? floor(corners / 3) : 0;
}

/* Nodes must form trees: Assimp would expand shared ones, and recurse to any depth. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static lambert_status count_nodes(gltf_file *file, const cJSON *indices, int depth,
                                  double *triangles) {
    if (depth > MAX_NODE_DEPTH)
        return FAIL_IN(file->source, "its nodes are nested more than %d deep", MAX_NODE_DEPTH);
    const cJSON *index, *primitive;
    cJSON_ArrayForEach(index, indices) {
        const cJSON *node = item_for(&file->nodes, index);
        if (!node || file->node_seen[(size_t)index->valuedouble])
            return FAIL_IN(file->source, "node %d is missing or has two parents", index->valueint);
        file->node_seen[(size_t)index->valuedouble] = true;
        const cJSON *mesh = item_for(&file->meshes, member(node, "mesh"));
        const cJSON *primitives = member(mesh, "primitives");
        cJSON_ArrayForEach(primitive, primitives) {
            *triangles += triangles_in(file, primitive);
        }
        TRY(count_nodes(file, member(node, "children"), depth + 1, triangles));
    }
    return LAMBERT_OK;
}

static lambert_status count_triangles(gltf_file *file) {
    model_source *source = file->source;
    TRY(index_table(file, "scenes", &file->scenes));
    TRY(index_table(file, "nodes", &file->nodes));
    TRY(index_table(file, "meshes", &file->meshes));
    TRY(index_table(file, "accessors", &file->accessors));
    TRY(ALLOCATE(source->memory, file->node_seen, file->nodes.count, source->error));
    double triangles = 0;
    TRY(count_nodes(file, root_nodes(file), 0, &triangles));
    source->expected_triangles = (size_t)lesser(triangles, MAX_TRIANGLES + 1);
    source->has_one_root = cJSON_GetArraySize(root_nodes(file)) == 1;
    return triangles > 0 ? LAMBERT_OK : FAIL_IN(source, "it has no faces");
}

/* ---- Rewriting ---- */

static lambert_status check_readable(const gltf_file *file) {
    const char *version = text_member(member(file->root, "asset"), "version");
    if (!version || version[0] != '2')
        return FAIL_IN(file->source, "it is not glTF 2");
    static const char *const unknown[] = {"EXT_meshopt_compression", "KHR_meshopt_compression",
                                          "KHR_mesh_quantization", "EXT_mesh_gpu_instancing"};
    const cJSON *required = member(file->root, "extensionsRequired"), *extension;
    cJSON_ArrayForEach(extension, required) {
        for (size_t i = 0; i < COUNT_OF(unknown); i++)
            if (cJSON_IsString(extension) && strcmp(extension->valuestring, unknown[i]) == 0)
                return FAIL_IN(file->source, "it needs %s; export it without that", unknown[i]);
    }
    return LAMBERT_OK;
}

/* Reads a buffer's file once. `paths` maps the files already read to their indices. */
static lambert_status read_buffer(model_source *source, name_table *paths, const char *uri,
                                  size_t *index) {
    char *path;
    TRY(search_beside(source->memory, source->path, uri, &path, source->error));
    if (!path)
        TRY(path_resolve(source->memory, source->path, uri, &path, source->error));
    *index = names_find_exact(paths, path);
    if (*index != NAME_MISSING)
        return LAMBERT_OK;
    *index = source->buffer_count++;
    TRY(names_add(source->memory, paths, path, *index, source->error));
    TRY(path_list_add(source->owner, &source->dependencies, path, source->error));
    TRY(RESERVE(source->memory, source->buffers, source->buffer_count, source->error));
    lambert_status status =
        file_read(source->memory, path, SIZE_MAX, &source->buffers[*index], source->error);
    if (status != LAMBERT_OK)
        error_locate(source->error, source->path, 0);
    return status;
}

/* Reads the external buffers. Assimp opens no files, and gets them from memory by index. */
static lambert_status read_buffers(const gltf_file *file) {
    model_source *source = file->source;
    name_table paths = {0};
    cJSON *buffers = member(file->root, "buffers"), *item;
    cJSON_ArrayForEach(item, buffers) {
        char *uri = text_member(item, "uri"), alias[32];
        if (!uri || strncmp(uri, "data:", strlen("data:")) == 0)
            continue;
        size_t index;
        decode_uri(uri);
        TRY(read_buffer(source, &paths, uri, &index));
        if ((double)source->buffers[index].size < number_or(member(item, "byteLength"), 0))
            return FAIL_IN(source, "its buffer \"%.200s\" is cut short", uri);
        snprintf(alias, sizeof alias, SOURCE_BUFFER "%zu", index);
        if (!cJSON_SetValuestring(member(item, "uri"), alias))
            return out_of_memory(source);
    }
    return LAMBERT_OK;
}

static lambert_status check_and_rewrite(gltf_file *file) {
    TRY(check_readable(file));
    TRY(count_triangles(file));
    TRY(gltf_read_entities(file->source, file->root, &file->nodes, root_nodes(file)));
    TRY(gltf_fix_materials(file->source, file->root));
    TRY(gltf_fix_meshes(file->source, file->root));
    cJSON *nodes = member(file->root, "nodes"), *item;
    cJSON_ArrayForEach(item, nodes) {
        TRY(name_if_unnamed(file->source, item, SOURCE_UNNAMED));
    }
    TRY(read_buffers(file));
    char *json = cJSON_PrintUnformatted(file->root);
    lambert_status status =
        json ? pack(file, (buffer){json, strlen(json)}) : out_of_memory(file->source);
    cJSON_free(json);
    return status;
}

static lambert_status fail_syntax(const gltf_file *file, const char *where) {
    size_t line = 1;
    for (const char *c = file->json.bytes; where && c < where; c++)
        line += *c == '\n';
    return FAIL(file->source->error, LAMBERT_BAD_INPUT, "%s:%zu: its JSON is broken or cut short",
                file->source->path, line);
}

static lambert_status parse(gltf_file *file) {
    TRY(unpack(file));
    const char *end = NULL;
    file->root = cJSON_ParseWithLengthOpts(file->json.bytes, file->json.size, &end, false);
    return file->root ? LAMBERT_OK : fail_syntax(file, end);
}

lambert_status source_read_gltf(model_source *source) {
    gltf_file file = {.source = source};
    TRY(parse(&file));
    lambert_status status = check_and_rewrite(&file);
    cJSON_Delete(file.root);
    return status;
}

/* Of a GLB, only the JSON is read. */
size_t precount_gltf(model_source *source, scanner *s) {
    bool is_binary = scan_has_more(s) && strncmp(s->block, "glTF", 4) == 0;
    size_t start = is_binary ? GLB_HEADER_BYTES + GLB_CHUNK_HEADER_BYTES : 0;
    scan_seek(s, GLB_HEADER_BYTES);
    size_t end = is_binary ? start + scan_uint(s, 4) : SIZE_MAX;
    buffer head;
    if (file_read(source->memory, source->path, end, &head, source->error) != LAMBERT_OK ||
        head.size < start)
        return 0;
    gltf_file file = {source, .root = cJSON_ParseWithLength(head.bytes + start, head.size - start)};
    count_triangles(&file);
    cJSON_Delete(file.root);
    return source->expected_triangles;
}

/* ---- Unchanged documents ---- */

lambert_status gltf_open(gltf_document *document) {
    model_source *source = &document->source;
    gltf_file file = {.source = source};
    TRY(parse(&file));
    document->root = file.root;
    buffer rest = file.later_chunks;
    if (rest.size >= GLB_CHUNK_HEADER_BYTES)
        document->binary =
            (buffer){rest.bytes + GLB_CHUNK_HEADER_BYTES, rest.size - GLB_CHUNK_HEADER_BYTES};
    TRY(index_table(&file, "materials", &document->materials));
    TRY(index_table(&file, "textures", &document->textures));
    TRY(index_table(&file, "samplers", &document->samplers));
    TRY(index_table(&file, "images", &document->images));
    TRY(index_table(&file, "bufferViews", &document->views));
    TRY(index_table(&file, "buffers", &document->buffers));
    return ALLOCATE(source->memory, document->contents, document->buffers.count, source->error);
}

void gltf_close(gltf_document *document) {
    cJSON_Delete(document->root);
    document->root = NULL;
}

/* Decodes up to the first character that is not a base64 digit. */
static lambert_status decode_base64(const model_source *source, const char *text, buffer *bytes) {
    static const char digits[] = BASE64_DIGITS;
    size_t count = strspn(text, digits);
    TRY(ALLOCATE(source->memory, bytes->bytes, count, source->error));
    for (size_t i = 0, bits = 0; i < count; i++) {
        bits = bits << 6 | (size_t)(strchr(digits, text[i]) - digits);
        if (i % 4 > 0)
            bytes->bytes[bytes->size++] = (char)(bits >> (6 - 2 * (i % 4)));
    }
    return LAMBERT_OK;
}

static lambert_status read_uri(const model_source *source, const char *uri, buffer *bytes) {
    const char *comma = strchr(uri, ',');
    if (strncmp(uri, "data:", strlen("data:")) == 0)
        return comma ? decode_base64(source, comma + 1, bytes) : LAMBERT_OK;
    char *path;
    TRY(search_beside(source->memory, source->path, uri, &path, source->error));
    return path ? file_read(source->memory, path, SIZE_MAX, bytes, source->error) : LAMBERT_OK;
}

static lambert_status read_view(const gltf_document *document, const cJSON *view, buffer *bytes) {
    double number = number_or(member(view, "buffer"), -1);
    const cJSON *described = item_at(&document->buffers, number);
    if (!described)
        return LAMBERT_OK;
    buffer *whole = &document->contents[(size_t)number];
    const char *uri = text_member(described, "uri");
    if (!uri)
        *whole = document->binary;
    else if (!whole->bytes)
        TRY(read_uri(&document->source, uri, whole));
    double offset = number_or(member(view, "byteOffset"), 0);
    double length = number_or(member(view, "byteLength"), 0);
    if (offset >= 0 && length >= 1 && offset + length <= (double)whole->size)
        *bytes = (buffer){whole->bytes + (size_t)offset, (size_t)length};
    return LAMBERT_OK;
}

lambert_status gltf_read_image(const gltf_document *document, const cJSON *image, buffer *file) {
    *file = (buffer){0};
    const char *uri = text_member(image, "uri");
    const cJSON *view = item_for(&document->views, member(image, "bufferView"));
    return uri ? read_uri(&document->source, uri, file) : read_view(document, view, file);
}
