/* Reads model files, each with the reader that its extension chooses. */
#include "base/child.h"
#include "base/file.h"
#include "base/paths.h"
#include "scene/model/scanner.h"

#include <string.h>

typedef struct format_spec {
    const char *extension;
    precount_function *count;
    model_reader *read;
} format_spec;

static const format_spec formats[] = {
    {".obj", precount_obj, obj_read},      {".ply", precount_ply, ply_read},
    {".stl", precount_stl, stl_read},      {".gltf", precount_gltf, gltf_read},
    {".glb", precount_gltf, gltf_read},    {".vox", NULL, vox_read},
    {".vs3", precount_vs3, vs3_read},      {".fbx", precount_fbx, external_read},
    {".3ds", precount_3ds, external_read}, {".dae", precount_collada, external_read},
    {".rad", precount_rad, rad_read},      {".hbjson", NULL, hbjson_read},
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

/* Replaces a reader's message if the file holds no model at all, as after a failed download. */
static lambert_status explain_failure(const model_source *source) {
    buffer head;
    lambert_error ignored;
    if (file_read(source->memory, source->path, 64, &head, &ignored) != LAMBERT_OK)
        return LAMBERT_BAD_INPUT;
    const char *text = head.bytes + strspn(head.bytes, BLANKS "\r\n");
    if (text_after(text, "version https://git-lfs"))
        return FAIL_IN(source, "it is a Git LFS pointer; fetch the model with \"git lfs pull\"");
    if (text_after(text, "<!DOCTYPE html") || text_after(text, "<html"))
        return FAIL_IN(source, "it is a web page; download the raw file instead");
    return head.size == 0 ? FAIL_IN(source, "the file is empty") : LAMBERT_BAD_INPUT;
}

/* Voxel and block editors mean each texel as a square of one colour, which only glTF can say. They
 * name themselves near the start of a file, also of one that was converted. */
static lambert_status sharpen_pixel_art(const model_source *source, model *result) {
    enum { HEAD_BYTES = 1024 };
    static const char *const editors[] = {"Blockbench", "Mineways", "VoxelShop"};
    buffer head;
    TRY(file_read(source->memory, source->path, HEAD_BYTES, &head, source->error));
    bool is_pixel_art = false;
    for (const char *text = head.bytes; text < head.bytes + head.size; text += strlen(text) + 1)
        for (size_t i = 0; i < COUNT_OF(editors); i++)
            is_pixel_art |= strstr(text, editors[i]) != NULL;
    for (size_t i = 0; is_pixel_art && i < result->material_count; i++)
        for (map_kind kind = 0; kind < MAP_KINDS; kind++)
            result->materials[i].maps[kind].layout.is_nearest = true;
    return LAMBERT_OK;
}

static lambert_status read_model(const model_source *source, model *result) {
    const format_spec *spec = format_of(source->path);
    if (!spec)
        return FAIL_IN(source, "a model's name must end in " MODEL_EXTENSIONS);
    *result = (model){.unit_m = 1};
    lambert_status status = spec->read(source, result);
    if (status == LAMBERT_OK && (spec->read == obj_read || spec->read == external_read))
        status = sharpen_pixel_art(source, result);
    if (status == LAMBERT_OK && source->omissions->text.bytes)
        report_warning(source->listener, "%s: left out: %s", source->path,
                       source->omissions->text.bytes);
    return status == LAMBERT_BAD_INPUT ? explain_failure(source) : status;
}

lambert_status models_read(arena *owner, model_request *requests, size_t count,
                           const lambert_listener *listener, size_t *failed, lambert_error *error) {
    child_process importer = {"model", "Assimp", listener, .error = error};
    lambert_status status = LAMBERT_OK;
    for (*failed = 0; *failed < count; ++*failed) {
        model_request *request = &requests[*failed];
        arena memory = {0};
        omission_list omissions = {0};
        status = read_model(&(model_source){&memory, owner, request->path, listener, error,
                                            request->min_triangles, &importer, &omissions},
                            &request->result);
        arena_release(&memory);
        if (status != LAMBERT_OK)
            break;
    }
    child_stop(&importer);
    return status;
}
