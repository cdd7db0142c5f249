#include "bake/gltf/originals.h"

#include <string.h>

#include "scene/model/gltf_document.h"

#define LEFT_OUT SIZE_MAX

typedef struct copy {
    bool made;
    size_t index; /* or LEFT_OUT */
} copy;

typedef struct original {
    glb *file;
    bool atlas_is_own;
    gltf_document document;
    dress *dresses;
    copy *textures, *images;
} original;

/* ---- Textures ---- */

static lambert_status copy_image(const original *o, const cJSON *number, size_t *index) {
    const cJSON *image = item_at(&o->document.images, number_or(number, -1));
    *index = LEFT_OUT;
    if (!image)
        return LAMBERT_OK;
    copy *known = &o->images[(size_t)number->valuedouble];
    if (!known->made) {
        buffer bytes;
        TRY(gltf_read_image(&o->document, image, &bytes));
        byte_span file = {(unsigned char *)bytes.bytes, bytes.size};
        const char *name = cJSON_GetStringValue(member(image, "name"));
        *known = (copy){true, glb_media_type(file) ? glb_image(o->file, file, name) : LEFT_OUT};
        if (known->index == LEFT_OUT)
            report_warning(o->document.source.listener,
                           "%s: image %d is missing or in no format of glTF's, and is left out",
                           o->document.source.path, number->valueint);
    }
    *index = known->index;
    return LAMBERT_OK;
}

static void copy_sampler(const original *o, const cJSON *from, cJSON *to) {
    const cJSON *sampler = item_at(&o->document.samplers, number_or(member(from, "sampler"), -1));
    size_t index;
    if (!sampler)
        return;
    glb_append(o->file, GLB_SAMPLERS, cJSON_Duplicate(sampler, true), &index);
    glb_index(o->file, to, "sampler", index);
}

/* Extensions offer the image in other formats, each as a "source" of its own. */
static lambert_status copy_texture(const original *o, const cJSON *from, size_t *index) {
    size_t image;
    TRY(copy_image(o, member(from, "source"), &image));
    *index = LEFT_OUT;
    if (image == LEFT_OUT && !member(from, "extensions"))
        return LAMBERT_OK;
    cJSON *to = glb_append(o->file, GLB_TEXTURES, cJSON_CreateObject(), index);
    glb_text(o->file, to, "name", cJSON_GetStringValue(member(from, "name")));
    copy_sampler(o, from, to);
    if (image != LEFT_OUT)
        glb_index(o->file, to, "source", image);
    const cJSON *extensions = member(from, "extensions"), *extension;
    cJSON_ArrayForEach(extension, extensions) {
        TRY(copy_image(o, member(extension, "source"), &image));
        if (image != LEFT_OUT && extension->string)
            glb_index(o->file, glb_extension(o->file, to, extension->string), "source", image);
    }
    return LAMBERT_OK;
}

/* ---- Materials ---- */

static void renumber_set(const original *o, cJSON *set, dress *d) {
    if (!cJSON_IsNumber(set))
        return;
    unsigned old = (unsigned)clamp(set->valuedouble, 0, UV_SETS - 1);
    d->uv_sets = (unsigned)max_size(d->uv_sets, old + 1);
    cJSON_SetNumberHelper(set, written_set(old, o->atlas_is_own));
}

/* Points a material's use of a texture at the copy. False if there is none. */
static lambert_status renumber_use(const original *o, cJSON *use, dress *d, bool *kept) {
    cJSON *number = member(use, "index");
    const cJSON *texture = item_at(&o->document.textures, number_or(number, -1));
    *kept = texture != NULL;
    if (!texture)
        return LAMBERT_OK;
    copy *known = &o->textures[(size_t)number->valuedouble];
    if (!known->made)
        TRY(copy_texture(o, texture, &known->index));
    known->made = true;
    *kept = known->index != LEFT_OUT;
    cJSON_SetNumberHelper(number, (double)known->index);
    renumber_set(o, member(use, "texCoord"), d);
    renumber_set(o, member(member(member(use, "extensions"), "KHR_texture_transform"), "texCoord"),
                 d);
    return LAMBERT_OK;
}

/* In glTF and all of its extensions, a use of a texture has "Texture" in its name. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static lambert_status renumber(const original *o, cJSON *object, dress *d) {
    bool lists_extensions = object->string && strcmp(object->string, "extensions") == 0;
    for (cJSON *item = object->child, *next; item; item = next) {
        next = item->next;
        if (!cJSON_IsObject(item) || !item->string || strcmp(item->string, "extras") == 0)
            continue;
        bool kept = true;
        if (lists_extensions)
            glb_uses(o->file, item->string);
        else if (strstr(item->string, "Texture"))
            TRY(renumber_use(o, item, d, &kept));
        if (kept)
            TRY(renumber(o, item, d));
        else
            cJSON_Delete(cJSON_DetachItemViaPointer(object, item));
    }
    return LAMBERT_OK;
}

static lambert_status open_original(originals *files, const char *path) {
    lambert_error *error = files->file->error;
    original *o;
    TRY(ALLOCATE(&files->memory, o, 1, error));
    TRY(RESERVE(&files->memory, files->sources, files->count + 1, error));
    TRY(names_add(&files->memory, &files->paths, path, files->count, error));
    files->sources[files->count++] = o;
    *o = (original){
        files->file, files->atlas_is_own,
        .document.source = {
            .memory = &files->memory, .path = path, .listener = files->listener, .error = error}};
    TRY(gltf_open(&o->document));
    TRY(ALLOCATE(files->file->memory, o->dresses, o->document.materials.count, error));
    TRY(ALLOCATE(&files->memory, o->textures, o->document.textures.count, error));
    return ALLOCATE(&files->memory, o->images, o->document.images.count, error);
}

lambert_status originals_copy(originals *files, const scene_part *part, dress **d) {
    if (names_find_exact(&files->paths, part->gltf) == NAME_MISSING)
        TRY(open_original(files, part->gltf));
    const original *o = files->sources[names_find_exact(&files->paths, part->gltf)];
    const cJSON *from = item_at(&o->document.materials, (double)part->gltf_material);
    if (!from)
        return FAIL_IN(&o->document.source, "it has changed since it was loaded");
    *d = &o->dresses[part->gltf_material];
    if ((*d)->uv_sets > 0)
        return LAMBERT_OK;
    (*d)->uv_sets = 1;
    cJSON *to = glb_append(o->file, GLB_MATERIALS, cJSON_Duplicate(from, true), &(*d)->material);
    return to ? renumber(o, to, *d) : LAMBERT_OK;
}

void originals_close(originals *files) {
    for (size_t i = 0; files->sources && i < files->count; i++)
        gltf_close(&files->sources[i]->document);
    arena_release(&files->memory);
}
