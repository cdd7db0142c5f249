/* Writes a GLB's materials. Each function sets `materials[i]` to the material of face i. */
#include "bake/gltf/model.h"

#include <string.h>

#include "base/names.h"
#include "base/sort.h"
#include "scene/material/surface.h"
#include "scene/model/gltf.h"

typedef enum alpha_mode { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND, ALPHA_MODES } alpha_mode;

static alpha_mode mode_of(const scene_material *material) {
    if (material_is_glass(material))
        return ALPHA_BLEND;
    return !material_has_alpha(material) ? ALPHA_OPAQUE
           : material->cutoff > 0        ? ALPHA_MASK
                                         : ALPHA_BLEND;
}

/* Begins a matt material, and returns its "pbrMetallicRoughness". */
static cJSON *begin_material(glb *g, const char *name, alpha_mode mode, bool two_sided,
                             cJSON **material, size_t *index) {
    *material = glb_append(g, GLB_MATERIALS, cJSON_CreateObject(), index);
    glb_text(g, *material, "name", name);
    if (mode != ALPHA_OPAQUE)
        glb_text(g, *material, "alphaMode", mode == ALPHA_MASK ? "MASK" : "BLEND");
    if (two_sided)
        glb_put(g, *material, "doubleSided", cJSON_CreateTrue());
    cJSON *surface = glb_object(g, *material, "pbrMetallicRoughness");
    glb_number(g, surface, "metallicFactor", 0);
    return surface;
}

/* Returns the texture's index, and gives its sampler. */
static size_t write_texture(glb *g, size_t image, const scene_texture *map, cJSON **sampler) {
    static const int wraps[] = {[WRAP_REPEAT] = GL_REPEAT,
                                [WRAP_CLAMP] = GL_CLAMP_TO_EDGE,
                                [WRAP_MIRROR] = GL_MIRRORED_REPEAT};
    size_t index, sampler_index;
    *sampler = glb_append(g, GLB_SAMPLERS, cJSON_CreateObject(), &sampler_index);
    glb_number(g, *sampler, "magFilter", map->is_nearest ? GL_NEAREST : GL_LINEAR);
    glb_number(g, *sampler, "wrapS", wraps[map->wrap[0]]);
    glb_number(g, *sampler, "wrapT", wraps[map->wrap[1]]);
    cJSON *texture = glb_append(g, GLB_TEXTURES, cJSON_CreateObject(), &index);
    glb_index(g, texture, "sampler", sampler_index);
    glb_index(g, texture, "source", image);
    return index;
}

/* ---- Unlit ---- */

/* Mipmaps would mix the islands, so the sampler asks for none. */
lambert_status materials_write_unlit(glb *g, const lightmap_mesh *lm, byte_span png, bool two_sided,
                                     const output_material **materials) {
    static const char *const names[ALPHA_MODES] = {"baked", "baked cut-out", "baked translucent"};
    cJSON *sampler, *written[ALPHA_MODES] = {0};
    output_material *own;
    TRY(ALLOCATE(g->memory, own, ALPHA_MODES, g->error));
    size_t texture = write_texture(g, glb_image(g, png, "baked"),
                                   &(scene_texture){.wrap = {WRAP_CLAMP, WRAP_CLAMP}}, &sampler);
    glb_number(g, sampler, "minFilter", GL_LINEAR);
    for (size_t i = 0; i < lm->face_count; i++) {
        alpha_mode mode = mode_of(face_material(lm, &lm->faces[i]));
        materials[i] = &own[mode];
        if (written[mode])
            continue;
        cJSON *surface =
            begin_material(g, names[mode], mode, two_sided, &written[mode], &own[mode].index);
        glb_index(g, glb_object(g, surface, "baseColorTexture"), "index", texture);
        glb_extension(g, written[mode], "KHR_materials_unlit");
    }
    return LAMBERT_OK;
}

/* ---- Materials converted from other formats ---- */

/* An image to write. glTF has no opacity maps, so opacity becomes the alpha of the colours. */
typedef struct output_image {
    const scene_image *colors, *opacity;
} output_image;

/* Each material has up to two output images: at MAP_COLOR and at MAP_EMISSION. */
typedef struct material_writer {
    glb *file;
    const scene_material *materials;
    bool keep_uvs;
    output_image *outputs; /* by material, then kind of map */
    uint32_t *firsts;      /* by output image: the first that is equal */
    size_t *images;        /* by first output image: 1 + its index in the file; 0 until written */
} material_writer;

static lambert_status list_output_images(material_writer *w, size_t material_count) {
    glb *g = w->file;
    size_t count = MAP_KINDS * material_count;
    TRY(ALLOCATE(g->memory, w->outputs, count, g->error));
    TRY(ALLOCATE(g->memory, w->firsts, count, g->error));
    TRY(ALLOCATE(g->memory, w->images, count, g->error));
    for (size_t i = 0; i < material_count; i++) {
        const scene_texture *maps = w->materials[i].maps;
        output_image *own = &w->outputs[MAP_KINDS * i];
        own[MAP_COLOR] = (output_image){maps[MAP_COLOR].image, maps[MAP_OPACITY].image};
        own[MAP_EMISSION] = (output_image){maps[MAP_EMISSION].image, NULL};
    }
    return find_duplicates(w->outputs, sizeof *w->outputs, count, w->firsts, g->error);
}

static image_texel resample_nearest(const scene_image *image, size_t x, size_t y, size_t width,
                                    size_t height) {
    return image->texels[y * image->height / height * image->width + x * image->width / width];
}

static lambert_status compose(glb *g, const output_image *p, arena *scratch, byte_span *png) {
    const scene_image *base = p->colors ? p->colors : p->opacity;
    size_t width = max_size(base->width, p->opacity ? p->opacity->width : 0);
    size_t height = max_size(base->height, p->opacity ? p->opacity->height : 0);
    image_texel *texels;
    TRY(ALLOCATE(scratch, texels, width * height, g->error));
    for (size_t i = 0; i < width * height; i++) {
        size_t x = i % width, y = i / width;
        texels[i] = p->colors ? resample_nearest(p->colors, x, y, width, height)
                              : (image_texel){255, 255, 255, 0};
        float alpha =
            p->opacity
                ? texel_value(p->opacity, resample_nearest(p->opacity, x, y, width, height)).a
                : 1;
        texels[i].a = (uint8_t)lroundf(255 * alpha);
    }
    return encode_png_srgb8(&texels->r, width, height, true, scratch, png, g->error);
}

static lambert_status write_image(glb *g, const output_image *p, size_t *image) {
    const scene_image *colors = p->colors;
    byte_span file = colors ? (byte_span){colors->file, colors->file_size} : (byte_span){0};
    bool reusable =
        glb_media_type(file) && p->opacity == (colors && colors->has_alpha ? colors : NULL);
    arena scratch = {0};
    lambert_status status = reusable ? LAMBERT_OK : compose(g, p, &scratch, &file);
    if (status == LAMBERT_OK)
        *image = 1 + glb_image(g, file, NULL);
    arena_release(&scratch);
    return status;
}

static void write_transform(glb *g, cJSON *reference, const scene_texture *map) {
    double turn = atan2f(-map->along_u.v, map->along_u.u);
    double offset[] = {map->origin.u, map->origin.v};
    double scale[] = {hypotf(map->along_u.u, map->along_u.v),
                      map->along_v.u * sin(turn) + map->along_v.v * cos(turn)};
    if (turn == 0 && offset[0] == 0 && offset[1] == 0 && scale[0] == 1 && scale[1] == 1)
        return;
    cJSON *uv_transform = glb_extension(g, reference, "KHR_texture_transform");
    glb_numbers(g, uv_transform, "offset", offset, 2);
    glb_number(g, uv_transform, "rotation", turn);
    glb_numbers(g, uv_transform, "scale", scale, 2);
}

static lambert_status write_map(material_writer *w, cJSON *parent, const char *name,
                                const scene_material *from, map_kind kind, output_material *out) {
    uint32_t first = w->firsts[MAP_KINDS * (size_t)(from - w->materials) + kind];
    const output_image *p = &w->outputs[first];
    if (!p->colors && !p->opacity)
        return LAMBERT_OK;
    if (w->images[first] == 0)
        TRY(write_image(w->file, p, &w->images[first]));
    size_t image = w->images[first] - 1;
    const scene_texture *leading = &from->maps[p->colors ? kind : MAP_OPACITY];
    cJSON *reference = glb_object(w->file, parent, name), *sampler;
    glb_index(w->file, reference, "index", write_texture(w->file, image, leading, &sampler));
    glb_index(w->file, reference, "texCoord", written_set(leading->uv_set, w->keep_uvs));
    write_transform(w->file, reference, leading);
    out->uv_sets = (unsigned)max_size(out->uv_sets, leading->uv_set + 1);
    return LAMBERT_OK;
}

static lambert_status write_emission(material_writer *w, cJSON *material,
                                     const scene_material *from, output_material *out) {
    double strength = greater(vec_largest(from->emission), 1), factor[3];
    if (vec_largest(from->emission) == 0)
        return LAMBERT_OK;
    vec3 e = from->emission;
    vec_store((vec3){e.x / strength, e.y / strength, e.z / strength}, factor);
    glb_numbers(w->file, material, "emissiveFactor", factor, 3);
    if (strength > 1)
        glb_number(w->file, glb_extension(w->file, material, "KHR_materials_emissive_strength"),
                   "emissiveStrength", strength);
    return write_map(w, material, "emissiveTexture", from, MAP_EMISSION, out);
}

static lambert_status convert_material(material_writer *w, const scene_material *from,
                                       output_material *out) {
    cJSON *material;
    cJSON *surface =
        begin_material(w->file, from->name, mode_of(from), true, &material, &out->index);
    double color[4] = {[3] = 1 - (material_is_glass(from) ? luminance(from->glass.transmittance)
                                                          : from->transparency)};
    vec_store(from->reflectance, color);
    glb_numbers(w->file, surface, "baseColorFactor", color, 4);
    if (mode_of(from) == ALPHA_MASK)
        glb_number(w->file, material, "alphaCutoff", from->cutoff);
    TRY(write_map(w, surface, "baseColorTexture", from, MAP_COLOR, out));
    return write_emission(w, material, from, out);
}

/* ---- Materials copied from glTF files, with all that lambert does not read ---- */

#define OMITTED SIZE_MAX

typedef struct copied_item {
    bool made;
    size_t index; /* or OMITTED */
} copied_item;

typedef struct gltf_source {
    glb *file;
    bool keep_uvs;
    gltf_document document;
    output_material *materials;
    copied_item *textures, *images;
} gltf_source;

typedef struct gltf_sources {
    glb *file;
    bool keep_uvs;
    const lambert_listener *listener;
    arena memory;
    name_table paths; /* to indices of `sources` */
    size_t count;
    gltf_source **sources;
} gltf_sources;

static lambert_status copy_image(const gltf_source *o, const cJSON *number, size_t *index) {
    const cJSON *image = item_for(&o->document.images, number);
    *index = OMITTED;
    if (!image)
        return LAMBERT_OK;
    copied_item *known = &o->images[(size_t)number->valuedouble];
    if (!known->made) {
        buffer bytes;
        TRY(gltf_read_image(&o->document, image, &bytes));
        byte_span file = {(unsigned char *)bytes.bytes, bytes.size};
        const char *name = text_member(image, "name");
        *known =
            (copied_item){true, glb_media_type(file) ? glb_image(o->file, file, name) : OMITTED};
        if (known->index == OMITTED)
            report_warning(o->document.source.listener,
                           "%s: image %d is missing or in no format of glTF's, and is left out",
                           o->document.source.path, number->valueint);
    }
    *index = known->index;
    return LAMBERT_OK;
}

static void copy_sampler(const gltf_source *o, const cJSON *from, cJSON *to) {
    const cJSON *sampler = item_for(&o->document.samplers, member(from, "sampler"));
    size_t index;
    if (!sampler)
        return;
    glb_append(o->file, GLB_SAMPLERS, cJSON_Duplicate(sampler, true), &index);
    glb_index(o->file, to, "sampler", index);
}

/* Extensions offer the image in other formats, each as a "source" of its own. */
static lambert_status copy_texture(const gltf_source *o, const cJSON *from, size_t *index) {
    size_t image;
    TRY(copy_image(o, member(from, "source"), &image));
    *index = OMITTED;
    if (image == OMITTED && !member(from, "extensions"))
        return LAMBERT_OK;
    cJSON *to = glb_append(o->file, GLB_TEXTURES, cJSON_CreateObject(), index);
    glb_text(o->file, to, "name", text_member(from, "name"));
    copy_sampler(o, from, to);
    if (image != OMITTED)
        glb_index(o->file, to, "source", image);
    const cJSON *extensions = member(from, "extensions"), *extension;
    cJSON_ArrayForEach(extension, extensions) {
        TRY(copy_image(o, member(extension, "source"), &image));
        if (image != OMITTED && extension->string)
            glb_index(o->file, glb_extension(o->file, to, extension->string), "source", image);
    }
    return LAMBERT_OK;
}

static void renumber_set(const gltf_source *o, cJSON *set, output_material *out) {
    if (!cJSON_IsNumber(set))
        return;
    unsigned old = (unsigned)clamp(set->valuedouble, 0, UV_SETS - 1);
    out->uv_sets = (unsigned)max_size(out->uv_sets, old + 1);
    cJSON_SetNumberHelper(set, written_set(old, o->keep_uvs));
}

/* Points a material's texture reference at the copied texture. `kept` is false without a copy. */
static lambert_status renumber_reference(const gltf_source *o, cJSON *reference,
                                         output_material *out, bool *kept) {
    cJSON *number = member(reference, "index");
    const cJSON *texture = item_for(&o->document.textures, number);
    *kept = texture != NULL;
    if (!texture)
        return LAMBERT_OK;
    copied_item *known = &o->textures[(size_t)number->valuedouble];
    if (!known->made)
        TRY(copy_texture(o, texture, &known->index));
    known->made = true;
    *kept = known->index != OMITTED;
    cJSON_SetNumberHelper(number, (double)known->index);
    renumber_set(o, member(reference, "texCoord"), out);
    renumber_set(
        o, member(member(member(reference, "extensions"), "KHR_texture_transform"), "texCoord"),
        out);
    return LAMBERT_OK;
}

/* Renumbers all texture references under an object. In glTF and its extensions, each has "Texture"
 * in its name. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static lambert_status renumber(const gltf_source *o, cJSON *object, output_material *out) {
    bool lists_extensions = object->string && strcmp(object->string, "extensions") == 0;
    for (cJSON *item = object->child, *next; item; item = next) {
        next = item->next;
        if (!cJSON_IsObject(item) || !item->string || strcmp(item->string, "extras") == 0)
            continue;
        bool kept = true;
        if (lists_extensions)
            glb_uses(o->file, item->string);
        else if (strstr(item->string, "Texture"))
            TRY(renumber_reference(o, item, out, &kept));
        if (kept)
            TRY(renumber(o, item, out));
        else
            cJSON_Delete(cJSON_DetachItemViaPointer(object, item));
    }
    return LAMBERT_OK;
}

static lambert_status open_source(gltf_sources *files, const char *path) {
    lambert_error *error = files->file->error;
    gltf_source *o;
    TRY(ALLOCATE(&files->memory, o, 1, error));
    TRY(RESERVE(&files->memory, files->sources, files->count + 1, error));
    TRY(names_add(&files->memory, &files->paths, path, files->count, error));
    files->sources[files->count++] = o;
    *o = (gltf_source){
        files->file, files->keep_uvs,
        .document.source = {
            .memory = &files->memory, .path = path, .listener = files->listener, .error = error}};
    TRY(gltf_open(&o->document));
    TRY(ALLOCATE(files->file->memory, o->materials, o->document.materials.count, error));
    TRY(ALLOCATE(&files->memory, o->textures, o->document.textures.count, error));
    return ALLOCATE(&files->memory, o->images, o->document.images.count, error);
}

/* Gives the output material of a part from a glTF file, and writes the material on first use. */
static lambert_status copy_material(gltf_sources *files, const scene_part *part,
                                    output_material **out) {
    if (!files->sources || names_find_exact(&files->paths, part->gltf) == NAME_MISSING)
        TRY(open_source(files, part->gltf));
    const gltf_source *o = files->sources[names_find_exact(&files->paths, part->gltf)];
    const cJSON *from = item_at(&o->document.materials, (double)part->gltf_material);
    if (!from)
        return FAIL_IN(&o->document.source, "it has changed since it was loaded");
    *out = &o->materials[part->gltf_material];
    if ((*out)->uv_sets > 0)
        return LAMBERT_OK;
    (*out)->uv_sets = 1;
    cJSON *to = glb_append(o->file, GLB_MATERIALS, cJSON_Duplicate(from, true), &(*out)->index);
    return to ? renumber(o, to, *out) : LAMBERT_OK;
}

/* ---- The scene's materials ---- */

static lambert_status write_scene_materials(material_writer *w, const lightmap_mesh *lm,
                                            gltf_sources *files,
                                            const output_material **materials) {
    output_material *converted;
    TRY(list_output_images(w, lm->scene->material_count));
    TRY(ALLOCATE(w->file->memory, converted, lm->scene->material_count, w->file->error));
    for (size_t i = 0; i < lm->face_count; i++) {
        const scene_material *material = face_material(lm, &lm->faces[i]);
        const scene_part *part = face_part(lm, &lm->faces[i]);
        output_material *out = &converted[material - lm->scene->materials];
        if (part->gltf)
            TRY(copy_material(files, part, &out));
        else if (out->uv_sets == 0) {
            out->uv_sets = 1;
            TRY(convert_material(w, material, out));
        }
        out->normals = true;
        out->colors |=
            lm->scene->colors && (material->has_vertex_colors || material->has_vertex_alpha);
        materials[i] = out;
    }
    return LAMBERT_OK;
}

lambert_status materials_write_scene(glb *g, const lightmap_mesh *lm, bool keep_uvs,
                                     const lambert_listener *listener,
                                     const output_material **materials) {
    material_writer w = {.file = g, .materials = lm->scene->materials, .keep_uvs = keep_uvs};
    gltf_sources files = {.file = g, .keep_uvs = keep_uvs, .listener = listener};
    lambert_status status = write_scene_materials(&w, lm, &files, materials);
    for (size_t i = 0; files.sources && i < files.count; i++)
        gltf_close(&files.sources[i]->document);
    arena_release(&files.memory);
    return status;
}
