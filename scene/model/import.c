/* Reads model files: chooses a format by extension, and sends models to Assimp in batches. */
#include "base/file.h"
#include "base/paths.h"
#include "scene/model/imported.h"
#include "scene/model/precount.h"

/* Starting a process takes longer than reading a small model, so small ones share one. */
enum { BATCH_MODELS = 64, BATCH_BYTES = 4 << 20 };

static lambert_status read_unchanged(model_source *source) {
    return file_read(source->memory, source->path, SIZE_MAX, &source->bytes, source->error);
}

typedef struct format_spec {
    const char *extension;
    model_format format;
    precount_function *count;
    lambert_status (*read)(model_source *source);
    const char *alias;
} format_spec;

static const format_spec formats[] = {
    {".obj", FORMAT_OBJ, precount_obj, source_read_obj, "(model).obj"},
    {".gltf", FORMAT_GLTF, precount_gltf, source_read_gltf, NULL},
    {".glb", FORMAT_GLTF, precount_gltf, source_read_gltf, NULL},
    {".ply", FORMAT_PLY, precount_ply, source_read_ply, "(model).ply"},
    {".stl", FORMAT_STL, precount_stl, source_read_stl, "(model).stl"},
    {".fbx", FORMAT_FBX, precount_fbx, source_read_fbx, "(model).fbx"},
    {".3ds", FORMAT_3DS, precount_3ds, read_unchanged, "(model).3ds"},
    {".vox", FORMAT_VOX, NULL, read_unchanged, NULL},
    {".vs3", FORMAT_VS3, precount_vs3, NULL, NULL},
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

/* The models that wait for Assimp. */
typedef struct batch {
    arena memory;
    size_t count, bytes;
    import_task tasks[BATCH_MODELS];
    model_request *requests[BATCH_MODELS];
    model_request *current; /* the request that a failure refers to */
} batch;

static lambert_status finish_batch(batch *b) {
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

static lambert_status begin_model(batch *b, model_source source, model_request *request) {
    b->current = request;
    source.path = request->path;
    const format_spec *spec = format_of(source.path);
    if (!spec)
        return FAIL_IN(&source, "a model's name must end in " MODEL_EXTENSIONS);
    if (spec->format == FORMAT_VS3)
        return vs3_read(&source, &request->result);
    source.format = spec->format;
    source.alias = spec->alias;
    TRY(spec->read(&source));
    if (spec->format == FORMAT_VOX)
        return vox_convert(&source, &request->result);
    import_task task = import_task_for(&source, request->min_triangles);
    b->bytes += task.content_bytes;
    b->tasks[b->count] = task;
    b->requests[b->count++] = request;
    return LAMBERT_OK;
}

static lambert_status read_all(batch *b, model_source prototype, model_request *requests,
                               size_t count) {
    for (size_t i = 0; i < count; i++) {
        TRY(begin_model(b, prototype, &requests[i]));
        if (b->count == 0 || b->count == BATCH_MODELS || b->bytes >= BATCH_BYTES || i + 1 == count)
            TRY(finish_batch(b));
    }
    return LAMBERT_OK;
}

lambert_status models_read(arena *owner, model_request *requests, size_t count,
                           const lambert_listener *listener, size_t *failed, lambert_error *error) {
    batch b = {.current = requests};
    model_source prototype = {
        .memory = &b.memory, .owner = owner, .listener = listener, .error = error};
    lambert_status status = read_all(&b, prototype, requests, count);
    arena_release(&b.memory);
    *failed = status == LAMBERT_OK ? count : (size_t)(b.current - requests);
    return status;
}
