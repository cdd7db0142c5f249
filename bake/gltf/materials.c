/* Writes a GLB's materials. Each function sets `materials[i]` to the material of face i. */
#include "bake/gltf/model.h"

#include <string.h>

#include "base/names.h"
#include "base/sort.h"
#include "scene/material/surface.h"
#include "scene/model/gltf/document.h"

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
    const glb_image_format *format = glb_format_of(file);
    bool reusable =
        format && !format->extension && p->opacity == (colors && colors->has_alpha ? colors : NULL);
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
    size_t index;                   /* or OMITTED */
    const glb_image_format *format; /* of an image */
} copied_item;

typedef struct gltf_source {
    glb *file;
    bool keep_uvs;
    model_source source;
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

/* An image that lambert does not use was not checked on loading, and may be damaged. */
static lambert_status copy_image(gltf_source *o, const cJSON *image, int number,
                                 copied_item *copy) {
    buffer bytes = {0};
    lambert_status status = gltf_read_image(&o->document, image, o->source.memory, &bytes);
    if (status == LAMBERT_OUT_OF_MEMORY)
        return status;
    byte_span file = {(unsigned char *)bytes.bytes, status == LAMBERT_OK ? bytes.size : 0};
    *copy = (copied_item){.made = true, .format = glb_format_of(file)};
    if (copy->format)
        copy->index = glb_image(o->file, file, text_member(image, "name"));
    else
        report_warning(o->source.listener,
                       "%s: image %d is missing or in no format of glTF's, and is left out",
                       o->source.path, number);
    return LAMBERT_OK;
}

/* Gives a texture the "source" of `holder`, in the place that the image's format calls for. */
static lambert_status copy_source(gltf_source *o, const cJSON *holder, cJSON *texture) {
    const cJSON *number = member(holder, "source"), *image = item_for(&o->document.images, number);
    if (!image)
        return LAMBERT_OK;
    copied_item *copy = &o->images[(size_t)number->valuedouble];
    if (!copy->made)
        TRY(copy_image(o, image, number->valueint, copy));
    if (!copy->format)
        return LAMBERT_OK;
    const char *extension = copy->format->extension;
    cJSON *parent = extension ? glb_extension(o->file, texture, extension) : texture;
    if (!member(parent, "source"))
        glb_index(o->file, parent, "source", copy->index);
    return LAMBERT_OK;
}

/* Copies the settings that hold one of OpenGL's constants; old exporters write 0 for none. */
static void copy_sampler(const gltf_source *o, const cJSON *from, cJSON *to) {
    static const char *const keys[] = {"magFilter", "minFilter", "wrapS", "wrapT"};
    const cJSON *sampler = item_for(&o->document.samplers, member(from, "sampler"));
    size_t index;
    if (!sampler)
        return;
    cJSON *copy = glb_append(o->file, GLB_SAMPLERS, cJSON_CreateObject(), &index);
    glb_index(o->file, to, "sampler", index);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        double value = number_or(member(sampler, keys[i]), 0);
        if (value >= GL_NEAREST && (i > 0 || value <= GL_LINEAR))
            glb_number(o->file, copy, keys[i], value);
    }
}

/* Extensions offer the image in other formats, each as a "source" of its own. */
static lambert_status copy_sources(gltf_source *o, const cJSON *from, cJSON *texture) {
    const cJSON *extensions = member(from, "extensions"), *extension;
    TRY(copy_source(o, from, texture));
    cJSON_ArrayForEach(extension, extensions) {
        TRY(copy_source(o, extension, texture));
    }
    return LAMBERT_OK;
}

/* A texture without a PNG or JPEG image makes its extension a required one. */
static lambert_status copy_texture(gltf_source *o, const cJSON *from, size_t *index) {
    cJSON *to = cJSON_CreateObject();
    lambert_status status = copy_sources(o, from, to);
    o->file->failed |= !to;
    *index = OMITTED;
    if (status != LAMBERT_OK || o->file->failed || !to || !to->child) {
        cJSON_Delete(to);
        return status;
    }
    if (!member(to, "source"))
        glb_requires(o->file, member(to, "extensions")->child->string);
    glb_text(o->file, to, "name", text_member(from, "name"));
    copy_sampler(o, from, to);
    glb_append(o->file, GLB_TEXTURES, to, index);
    return LAMBERT_OK;
}

/* One material on its way into the file. */
typedef struct material_copy {
    gltf_source *from;
    gltf_uv_sets uv_sets;
    output_material *out;
} material_copy;

/* Points a material's texture reference at the copied texture. `kept` is false without a copy. */
static lambert_status renumber_reference(const material_copy *c, cJSON *reference, bool *kept) {
    gltf_source *o = c->from;
    cJSON *number = member(reference, "index");
    const cJSON *texture = item_for(&o->document.textures, number);
    unsigned set = gltf_uv_set_of(&c->uv_sets, reference);
    *kept = texture && set < UV_SETS;
    if (!*kept)
        return LAMBERT_OK;
    copied_item *known = &o->textures[(size_t)number->valuedouble];
    if (!known->made)
        TRY(copy_texture(o, texture, &known->index));
    known->made = true;
    *kept = known->index != OMITTED;
    cJSON_SetNumberHelper(number, (double)known->index);
    cJSON_DeleteItemFromObjectCaseSensitive(extension_of(reference, TRANSFORM_EXTENSION),
                                            "texCoord");
    cJSON_DeleteItemFromObjectCaseSensitive(reference, "texCoord");
    if (set > 0)
        glb_index(o->file, reference, "texCoord", written_set(set, o->keep_uvs));
    c->out->uv_sets = (unsigned)max_size(c->out->uv_sets, set + 1);
    return LAMBERT_OK;
}

/* Other extensions, such as shaders and metadata, point into tables that are not copied. */
static bool is_self_contained(const char *extension) {
    return strcmp(extension, TRANSFORM_EXTENSION) == 0 || text_after(extension, "KHR_materials_") ||
           text_after(extension, "EXT_materials_") || text_after(extension, "ADOBE_materials_");
}

/* Renumbers all texture references under an object, and lists its extensions as used. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static lambert_status renumber(const material_copy *c, cJSON *object) {
    bool lists_extensions = object->string && strcmp(object->string, "extensions") == 0;
    for (cJSON *item = object->child, *next; item; item = next) {
        next = item->next;
        if (!item->string || strcmp(item->string, "extras") == 0)
            continue;
        bool kept = lists_extensions ? is_self_contained(item->string) : !cJSON_IsNull(item);
        if (kept && lists_extensions)
            glb_uses(c->from->file, item->string);
        else if (kept && is_texture_reference(item))
            TRY(renumber_reference(c, item, &kept));
        if (kept)
            TRY(renumber(c, item));
        else
            cJSON_Delete(cJSON_DetachItemViaPointer(object, item));
    }
    return LAMBERT_OK;
}

/* Clamps a number, or each in an array, to glTF's range for a factor. */
static void clamp_factor(cJSON *factor, double divisor) {
    cJSON *item;
    if (cJSON_IsNumber(factor))
        cJSON_SetNumberHelper(factor, clamp(factor->valuedouble, 0, 1));
    cJSON_ArrayForEach(item, factor) {
        cJSON_SetNumberHelper(item, clamp(item->valuedouble / divisor, 0, 1));
    }
}

/* Exporters write a colour without alpha, an unknown alpha mode, factors above 1, and emission
 * above 1 without the extension for its strength. */
static void make_valid(glb *g, cJSON *material) {
    static const char *const keys[] = {"baseColorFactor", "metallicFactor", "roughnessFactor"};
    cJSON *surface = member(material, "pbrMetallicRoughness");
    if (cJSON_GetArraySize(member(surface, "baseColorFactor")) == 3)
        glb_number(g, member(surface, "baseColorFactor"), NULL, 1);
    if (!has_text(material, "alphaMode", "MASK") && !has_text(material, "alphaMode", "BLEND"))
        cJSON_DeleteItemFromObjectCaseSensitive(material, "alphaMode");
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        clamp_factor(member(surface, keys[i]), 1);
    double largest = vec_largest(vector_or(member(material, "emissiveFactor"), (vec3){0}));
    if (!(largest > 1))
        return;
    clamp_factor(member(material, "emissiveFactor"), largest);
    cJSON *extension = glb_extension(g, material, "KHR_materials_emissive_strength");
    double strength = number_or(member(extension, "emissiveStrength"), 1);
    cJSON_DeleteItemFromObjectCaseSensitive(extension, "emissiveStrength");
    glb_number(g, extension, "emissiveStrength", strength * largest);
}

/* Viewers derive a tangent space from a normal map's coordinates, and need TANGENT without one. */
static bool needs_tangents(const cJSON *material) {
    const cJSON *clearcoat = extension_of(material, "KHR_materials_clearcoat");
    return !member(material, "normalTexture") &&
           (extension_of(material, "KHR_materials_anisotropy") ||
            member(clearcoat, "clearcoatNormalTexture"));
}

static lambert_status open_source(gltf_sources *files, const char *path) {
    lambert_error *error = files->file->error;
    gltf_source *o;
    TRY(ALLOCATE(&files->memory, o, 1, error));
    TRY(RESERVE(&files->memory, files->sources, files->count + 1, error));
    TRY(names_add(&files->memory, &files->paths, path, files->count, error));
    files->sources[files->count++] = o;
    *o = (gltf_source){files->file, files->keep_uvs,
                       .source = {.memory = &files->memory,
                                  .owner = &files->memory,
                                  .path = path,
                                  .listener = files->listener,
                                  .error = error}};
    TRY(gltf_open(&o->source, &o->document));
    TRY(ALLOCATE(files->file->memory, o->materials, o->document.materials.count, error));
    TRY(ALLOCATE(&files->memory, o->textures, o->document.textures.count, error));
    return ALLOCATE(&files->memory, o->images, o->document.images.count, error);
}

/* Gives the output material of a part from a glTF file, and writes the material on first use. */
static lambert_status copy_material(gltf_sources *files, const scene_part *part,
                                    output_material **out) {
    if (!files->sources || names_find_exact(&files->paths, part->gltf) == NAME_MISSING)
        TRY(open_source(files, part->gltf));
    gltf_source *o = files->sources[names_find_exact(&files->paths, part->gltf)];
    const cJSON *from = item_at(&o->document.materials, (double)part->gltf_material);
    if (!from)
        return FAIL_IN(&o->source, "it has changed since it was loaded");
    *out = &o->materials[part->gltf_material];
    if ((*out)->uv_sets > 0)
        return LAMBERT_OK;
    (*out)->uv_sets = 1;
    cJSON *to = glb_append(o->file, GLB_MATERIALS, cJSON_Duplicate(from, true), &(*out)->index);
    if (!to)
        return LAMBERT_OK;
    TRY(renumber(&(material_copy){o, gltf_choose_uv_sets(from), *out}, to));
    make_valid(o->file, to);
    (*out)->tangents = needs_tangents(to);
    return LAMBERT_OK;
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
