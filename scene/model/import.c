/* Reads model files: chooses a format by extension, and sends models to Assimp in batches. */
#include "base/file.h"
#include "base/paths.h"
#include "scene/model/imported.h"
#include "scene/model/precount.h"

/* ---- Models that go through Assimp ---- */

/* Starting a process takes longer than reading a small model, so small ones share one. */
enum { BATCH_MODELS = 64, BATCH_BYTES = 4 << 20 };

/* The models that wait for Assimp. */
typedef struct import_batch {
    arena memory;
    size_t count, bytes;
    import_task tasks[BATCH_MODELS];
    model_request *requests[BATCH_MODELS];
    model_request *current; /* the request that is being read, or that a failure refers to */
} import_batch;

static lambert_status finish_batch(import_batch *b) {
    size_t done;
    lambert_status status = import_in_subprocess(b->tasks, b->count, &done);
    for (size_t i = 0; i < b->count; i++) {
        b->current = b->requests[i];
        TRY(i < done ? model_convert(&b->tasks[i].source, &b->tasks[i].scene, &b->current->result)
                     : status);
    }
    b->count = b->bytes = 0;
    arena_release(&b->memory);
    return LAMBERT_OK;
}

static lambert_status read_unchanged(model_source *source) {
    return file_read(source->memory, source->path, SIZE_MAX, &source->bytes, source->error);
}

static lambert_status add_to_batch(model_source source, model_format format, const char *alias,
                                   lambert_status (*prepare)(model_source *)) {
    import_batch *b = source.batch;
    source.format = format;
    source.alias = alias;
    TRY(prepare(&source));
    b->tasks[b->count] = import_task_for(&source, b->current->min_triangles);
    b->bytes += b->tasks[b->count].content_bytes;
    b->requests[b->count++] = b->current;
    return LAMBERT_OK;
}

#define READ_BY_ASSIMP(name, ...)                                                                  \
    static lambert_status name(const model_source *source, model *result) {                        \
        (void)result;                                                                              \
        return add_to_batch(*source, __VA_ARGS__);                                                 \
    }

READ_BY_ASSIMP(read_fbx, FORMAT_FBX, "(model).fbx", source_read_fbx)
READ_BY_ASSIMP(read_3ds, FORMAT_3DS, "(model).3ds", read_unchanged)

/* ---- The formats ---- */

static lambert_status vox_read(const model_source *source, model *result) {
    model_source whole = *source;
    TRY(file_read(source->memory, source->path, SIZE_MAX, &whole.bytes, source->error));
    return vox_convert(&whole, result);
}

typedef struct format_spec {
    const char *extension;
    precount_function *count;
    model_reader *read;
} format_spec;

static const format_spec formats[] = {
    {".obj", precount_obj, obj_read},   {".ply", precount_ply, ply_read},
    {".stl", precount_stl, stl_read},   {".gltf", precount_gltf, gltf_read},
    {".glb", precount_gltf, gltf_read}, {".vox", NULL, vox_read},
    {".vs3", precount_vs3, vs3_read},   {".fbx", precount_fbx, read_fbx},
    {".3ds", precount_3ds, read_3ds},
};

static const format_spec *format_of(const char *path) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (path_has_extension(path, formats[i].extension))
            return &formats[i];
    return NULL;
}

bool model_format_known(const char *path) {
    return format_of(path) != NULL;
}

size_t model_precount(const char *path) {
    const format_spec *spec = format_of(path);
    if (!spec || !spec->count)
        return 0;
    arena scratch = {0};
    lambert_error ignored;
    model_source source = {&scratch, &scratch, path, &(lambert_listener){0}, .error = &ignored};
    scanner s;
    scanner_open(&s, path);
    size_t triangles = spec->count(&source, &s);
    scanner_close(&s);
    arena_release(&scratch);
    return min_size(triangles, MAX_TRIANGLES + 1);
}

static lambert_status read_model(model_source source, model_request *request) {
    source.path = request->path;
    const format_spec *spec = format_of(source.path);
    if (!spec)
        return FAIL_IN(&source, "a model's name must end in " MODEL_EXTENSIONS);
    request->result = (model){.unit_m = 1};
    return spec->read(&source, &request->result);
}

static lambert_status read_all(import_batch *b, model_source prototype, model_request *requests,
                               size_t count) {
    for (size_t i = 0; i < count; i++) {
        b->current = &requests[i];
        TRY(read_model(prototype, &requests[i]));
        if (b->count == 0 || b->count == BATCH_MODELS || b->bytes >= BATCH_BYTES || i + 1 == count)
            TRY(finish_batch(b));
    }
    return LAMBERT_OK;
}

lambert_status models_read(arena *owner, model_request *requests, size_t count,
                           const lambert_listener *listener, size_t *failed, lambert_error *error) {
    import_batch b = {.current = requests};
    model_source prototype = {
        .memory = &b.memory, .owner = owner, .listener = listener, .error = error, .batch = &b};
    lambert_status status = read_all(&b, prototype, requests, count);
    arena_release(&b.memory);
    *failed = status == LAMBERT_OK ? count : (size_t)(b.current - requests);
    return status;
}
