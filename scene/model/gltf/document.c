#include "scene/model/gltf/document.h"

#include "base/file.h"
#include "base/paths.h"

/* ---- Indices and names ---- */

lambert_status gltf_index(const gltf_document *document, const json_table *table,
                          const cJSON *number, size_t *index) {
    if (!cJSON_IsNumber(number))
        return FAIL_IN(document->source, "the number of a %s is missing", table->noun);
    if (!item_for(table, number))
        return FAIL_IN(document->source, "it uses %s %d, which is not there", table->noun,
                       number->valueint);
    *index = (size_t)number->valuedouble;
    return LAMBERT_OK;
}

lambert_status gltf_read_name(const gltf_document *document, const cJSON *object,
                              const char **name) {
    const char *own = text_member(object, "name");
    char *copy;
    TRY(text_copy(document->source->owner, own ? own : "", &copy, document->source->error));
    for (char *c = copy; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    copy = text_trim(copy);
    *name = *copy ? copy : NULL;
    return LAMBERT_OK;
}

/* ---- Opening ---- */

#define FAIL_VERSION(source, format, version)                                                      \
    FAIL_IN(source, "it is glTF " format "; only glTF 1 and 2 are read, so convert it", version)

/* Reads the JSON, and of a GLB nothing after it. */
static lambert_status read_json(gltf_document *document, arena *memory, buffer *json) {
    const model_source *source = document->source;
    const size_t start = GLB_HEADER_BYTES + GLB_CHUNK_HEADER_BYTES;
    size_t size;
    buffer head;
    TRY(file_size(source->path, &size, source->error));
    TRY(file_read(memory, source->path, start, &head, source->error));
    if (strncmp(head.bytes, "glTF", 4) != 0)
        return file_read(memory, source->path, SIZE_MAX, json, source->error);
    if (head.size < start || little_endian(head.bytes + 8) > size)
        return FAIL_IN(source, "it is cut short");
    uint32_t version = little_endian(head.bytes + 4);
    if (version != 1 && version != 2)
        return FAIL_VERSION(source, "%u.0", version);

    size_t length = little_endian(head.bytes + GLB_HEADER_BYTES);
    TRY(file_read(memory, source->path, start + length, json, source->error));
    if (json->size < start || json->size - start < length)
        return FAIL_IN(source, "it is cut short");
    *json = (buffer){json->bytes + start, length};
    document->binary_start = start + length + (version == 2 ? GLB_CHUNK_HEADER_BYTES : 0);
    return LAMBERT_OK;
}

static lambert_status parse(gltf_document *document, arena *memory) {
    buffer json;
    TRY(read_json(document, memory, &json));
    if (!memchr(json.bytes, '{', json.size) && json.size > 0)
        return FAIL_IN(document->source, "it is neither glTF's JSON nor a GLB");
    return json_parse(document->source, json, &document->root);
}

/* Before 2.0, the version could be a number, or absent. */
static lambert_status adopt_version(const gltf_document *document) {
    const cJSON *version = member(member(document->root, "asset"), "version");
    const char *text = cJSON_GetStringValue(version);
    if (!text && !cJSON_IsNumber(version) && !cJSON_IsObject(member(document->root, "meshes")))
        return FAIL_IN(document->source, "it is not glTF 2: its JSON has no asset.version");
    double number = number_or(version, 1), major = text ? text[0] - '0' : floor(number);
    if (major == 1 || major == 2)
        return major == 1 ? gltf_upgrade(document) : gltf_upgrade_materials(document);
    return text ? FAIL_VERSION(document->source, "%.20s", text)
                : FAIL_VERSION(document->source, "%.1f", number);
}

static lambert_status index_tables(gltf_document *d) {
    const struct {
        json_table *table;
        const char *name, *noun;
    } tables[] = {
        {&d->scenes, "scenes", "scene"},       {&d->nodes, "nodes", "node"},
        {&d->meshes, "meshes", "mesh"},        {&d->skins, "skins", "skin"},
        {&d->cameras, "cameras", "camera"},    {&d->accessors, "accessors", "accessor"},
        {&d->buffers, "buffers", "buffer"},    {&d->views, "bufferViews", "buffer view"},
        {&d->images, "images", "image"},       {&d->materials, "materials", "material"},
        {&d->textures, "textures", "texture"}, {&d->samplers, "samplers", "sampler"},
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        tables[i].table->noun = tables[i].noun;
        TRY(json_index_array(d->source, member(d->root, tables[i].name), tables[i].table));
    }
    d->lights.noun = "light";
    return json_index_array(d->source, member(extension_of(d->root, LIGHTS_EXTENSION), "lights"),
                            &d->lights);
}

lambert_status gltf_open(const model_source *source, gltf_document *document) {
    *document = (gltf_document){.source = source};
    arena text = {0};
    lambert_status status = parse(document, &text);
    arena_release(&text);
    TRY(status);
    TRY(adopt_version(document));
    TRY(index_tables(document));
    TRY(ALLOCATE(source->memory, document->decoded, document->views.count, source->error));
    return ALLOCATE(source->memory, document->opened, document->buffers.count, source->error);
}

void gltf_close(gltf_document *document) {
    cJSON_Delete(document->root);
    document->root = NULL;
}

/* ---- Buffers ---- */

/* Decodes the base64 of a data URI. Padding and line breaks are skipped. */
static lambert_status decode_data_uri(const model_source *source, const char *uri, arena *owner,
                                      buffer *bytes) {
    const char *mark = strstr(uri, ";base64,");
    if (!mark)
        return FAIL_IN(source, "the data URI \"%.40s\" is not in base64", uri);
    unsigned char values[256] = {0}; /* of the digits, + 1 */
    for (unsigned char i = 0; i < 64; i++)
        values[(unsigned char)BASE64_DIGITS[i]] = i + 1;
    const char *text = mark + strlen(";base64,");
    char *decoded;
    size_t size = 0;
    TRY(ALLOCATE(owner, decoded, strlen(text) / 4 * 3 + 3, source->error));
    for (size_t count = 0, bits = 0; *text; text++) {
        if (values[(unsigned char)*text] == 0)
            continue;
        bits = bits << 6 | (values[(unsigned char)*text] - 1U);
        if (count % 4 > 0)
            decoded[size++] = (char)(bits >> (6 - 2 * (count % 4)));
        count++;
    }
    *bytes = (buffer){decoded, size};
    return LAMBERT_OK;
}

/* Buffers that name the same file share what has been read of it. */
static lambert_status open_buffer_file(gltf_document *document, const char *uri, size_t index) {
    const model_source *source = document->source;
    char *path, *name;
    TRY(search_beside(source->memory, source->path, uri, &path, source->error));
    if (!path) {
        TRY(text_copy(source->memory, uri, &name, source->error));
        decode_uri(name);
        TRY(path_resolve(source->memory, source->path, name, &path, source->error));
    }
    size_t earlier = names_find_exact(&document->paths, path);
    if (earlier != NAME_MISSING) {
        document->opened[index] = document->opened[earlier];
        return LAMBERT_OK;
    }
    TRY(names_add(source->memory, &document->paths, path, index, source->error));
    TRY(path_list_add(source->owner, &document->files, path, source->error));
    document->opened[index]->path = path;
    lambert_status status = file_size(path, &document->opened[index]->size, source->error);
    if (status != LAMBERT_OK)
        error_locate(source->error, source->path, 0);
    return status;
}

static lambert_status open_buffer(gltf_document *document, size_t index) {
    const model_source *source = document->source;
    cJSON *json = (cJSON *)document->buffers.items[index];
    const char *uri = text_member(json, "uri");
    TRY(ALLOCATE(source->memory, document->opened[index], 1, source->error));
    gltf_buffer *to = document->opened[index];
    if (uri && !is_data_uri(uri))
        return open_buffer_file(document, uri, index);
    if (uri) {
        buffer bytes;
        TRY(decode_data_uri(source, uri, source->memory, &bytes));
        *to = (gltf_buffer){.size = bytes.size, .bytes = bytes.bytes};
        cJSON_DeleteItemFromObjectCaseSensitive(json, "uri"); /* to free its text */
        return LAMBERT_OK;
    }
    if (index > 0 || document->binary_start == 0)
        return FAIL_IN(source, "buffer %zu has no URI", index);
    size_t size;
    TRY(file_size(source->path, &size, source->error));
    size_t start = min_size(document->binary_start, size);
    *to = (gltf_buffer){.path = source->path, .start = start, .size = size - start};
    return LAMBERT_OK;
}

static lambert_status fail_range(const gltf_document *document, size_t index, size_t view) {
    const cJSON *json = document->buffers.items[index];
    const char *uri = text_member(json, "uri");
    if (document->opened[index]->size >= size_member(json, "byteLength"))
        return FAIL_IN(document->source, "buffer view %zu ends past its buffer", view);
    return uri && !is_data_uri(uri)
               ? FAIL_IN(document->source, "its buffer \"%.200s\" is cut short", uri)
               : FAIL_IN(document->source, "its buffer %zu is cut short", index);
}

static lambert_status read_exactly(const model_source *source, const gltf_buffer *from,
                                   size_t offset, size_t size, arena *owner, char **bytes) {
    buffer part;
    TRY(file_read_part(owner, from->path, from->start + offset, size, &part, source->error));
    if (part.size < size)
        return FAIL_IN(source, "it changed while it was read");
    *bytes = part.bytes;
    return LAMBERT_OK;
}

/* Gives the bytes that an object's "buffer", "byteOffset" and "byteLength" describe. */
static lambert_status read_range(gltf_document *document, const cJSON *range, size_t view,
                                 arena *scratch, buffer *bytes) {
    const model_source *source = document->source;
    size_t index;
    TRY(gltf_index(document, &document->buffers, member(range, "buffer"), &index));
    if (!document->opened[index])
        TRY(open_buffer(document, index));
    gltf_buffer *from = document->opened[index];
    uint64_t offset = size_member(range, "byteOffset"), length = size_member(range, "byteLength");
    if (offset + length > from->size || from->size == 0)
        return fail_range(document, index, view);
    bytes->size = (size_t)length;
    from->bytes_read += bytes->size;
    if (!from->bytes && from->bytes_read <= from->size)
        return read_exactly(source, from, (size_t)offset, bytes->size, scratch, &bytes->bytes);
    if (!from->bytes)
        TRY(read_exactly(source, from, 0, from->size, source->memory, &from->bytes));
    bytes->bytes = from->bytes + offset;
    return LAMBERT_OK;
}

lambert_status gltf_read_view(gltf_document *document, const cJSON *object, arena *scratch,
                              buffer *bytes) {
    size_t index;
    TRY(gltf_index(document, &document->views, member(object, "bufferView"), &index));
    const cJSON *view = document->views.items[index];
    const cJSON *meshopt = extension_of(view, "KHR_meshopt_compression");
    meshopt = meshopt ? meshopt : extension_of(view, "EXT_meshopt_compression");
    if (!meshopt)
        return read_range(document, view, index, scratch, bytes);
    buffer *decoded = &document->decoded[index];
    if (!decoded->bytes) {
        TRY(read_range(document, meshopt, index, scratch, bytes));
        TRY(meshopt_read_view(document->source, meshopt, index, *bytes, decoded));
    }
    *bytes = *decoded;
    return LAMBERT_OK;
}

lambert_status gltf_read_image(gltf_document *document, const cJSON *image, arena *scratch,
                               buffer *file) {
    const model_source *source = document->source;
    const char *uri = text_member(image, "uri");
    if (!uri)
        return gltf_read_view(document, image, scratch, file);
    if (is_data_uri(uri))
        return decode_data_uri(source, uri, scratch, file);
    char *path;
    *file = (buffer){0};
    TRY(search_beside(source->memory, source->path, uri, &path, source->error));
    return path ? file_read(scratch, path, SIZE_MAX, file, source->error) : LAMBERT_OK;
}
