#include "bake/gltf/materials.h"

#include "bake/gltf/originals.h"
#include "base/deduplicate.h"
#include "scene/material/surface.h"

typedef enum alpha_mode { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND, ALPHA_MODES } alpha_mode;

static alpha_mode mode_of(const scene_material *material) {
    if (material_is_glass(material))
        return ALPHA_BLEND;
    return !material_has_alpha(material) ? ALPHA_OPAQUE
           : material->cutoff > 0        ? ALPHA_MASK
                                         : ALPHA_BLEND;
}

/* A matt one. Gives its "pbrMetallicRoughness". */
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

/* Gives the texture, and its sampler. */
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

/* Mipmaps would mix the charts, so the sampler asks for none. */
lambert_status materials_write_unlit(glb *g, const sheet *s, byte_span png, bool two_sided,
                                     const dress **dresses) {
    static const char *const names[ALPHA_MODES] = {"baked", "baked cut-out", "baked translucent"};
    cJSON *sampler, *materials[ALPHA_MODES] = {0};
    dress *own;
    TRY(ALLOCATE(g->memory, own, ALPHA_MODES, g->error));
    size_t texture = write_texture(g, glb_image(g, png, "baked"),
                                   &(scene_texture){.wrap = {WRAP_CLAMP, WRAP_CLAMP}}, &sampler);
    glb_number(g, sampler, "minFilter", GL_LINEAR);
    for (size_t i = 0; i < s->face_count; i++) {
        alpha_mode mode = mode_of(face_material(s, &s->faces[i]));
        dresses[i] = &own[mode];
        if (materials[mode])
            continue;
        cJSON *surface =
            begin_material(g, names[mode], mode, two_sided, &materials[mode], &own[mode].material);
        glb_index(g, glb_object(g, surface, "baseColorTexture"), "index", texture);
        glb_extension(g, materials[mode], "KHR_materials_unlit");
    }
    return LAMBERT_OK;
}

/* ---- Likenesses ---- */

/* An image as it is written. glTF has no opacity maps, so one joins the colours as their alpha. */
typedef struct picture {
    const scene_image *colors, *opacity;
} picture;

/* A material has a picture in the place of its colour map, and one in that of its emission map. */
typedef struct tailor {
    glb *file;
    const scene_material *materials;
    bool atlas_is_own;
    picture *pictures; /* by material, then kind of map */
    uint32_t *firsts;  /* the first that is the same */
    size_t *images;    /* of those: 1 + the index in the file; 0 until it is written */
} tailor;

static lambert_status list_pictures(tailor *t, size_t material_count) {
    glb *g = t->file;
    size_t count = MAP_KINDS * material_count;
    TRY(ALLOCATE(g->memory, t->pictures, count, g->error));
    TRY(ALLOCATE(g->memory, t->firsts, count, g->error));
    TRY(ALLOCATE(g->memory, t->images, count, g->error));
    for (size_t i = 0; i < material_count; i++) {
        const scene_texture *maps = t->materials[i].maps;
        picture *own = &t->pictures[MAP_KINDS * i];
        own[MAP_COLOR] = (picture){maps[MAP_COLOR].image, maps[MAP_OPACITY].image};
        own[MAP_EMISSION] = (picture){maps[MAP_EMISSION].image, NULL};
    }
    return find_duplicates(t->pictures, sizeof *t->pictures, count, t->firsts, g->error);
}

static image_texel texel_like(const scene_image *image, size_t x, size_t y, size_t width,
                              size_t height) {
    return image->texels[y * image->height / height * image->width + x * image->width / width];
}

static lambert_status compose(glb *g, const picture *p, arena *scratch, byte_span *png) {
    const scene_image *base = p->colors ? p->colors : p->opacity;
    size_t width = max_size(base->width, p->opacity ? p->opacity->width : 0);
    size_t height = max_size(base->height, p->opacity ? p->opacity->height : 0);
    image_texel *texels;
    TRY(ALLOCATE(scratch, texels, width * height, g->error));
    for (size_t i = 0; i < width * height; i++) {
        size_t x = i % width, y = i / width;
        texels[i] = p->colors ? texel_like(p->colors, x, y, width, height)
                              : (image_texel){255, 255, 255, 0};
        float alpha =
            p->opacity ? texel_value(p->opacity, texel_like(p->opacity, x, y, width, height)).a : 1;
        texels[i].a = (uint8_t)lroundf(255 * alpha);
    }
    return encode_png_srgb8(&texels->r, width, height, true, scratch, png, g->error);
}

static lambert_status write_picture(glb *g, const picture *p, size_t *image) {
    const scene_image *colors = p->colors;
    byte_span file = colors ? (byte_span){colors->file, colors->file_size} : (byte_span){0};
    bool serves =
        glb_media_type(file) && p->opacity == (colors && colors->has_alpha ? colors : NULL);
    arena scratch = {0};
    lambert_status status = serves ? LAMBERT_OK : compose(g, p, &scratch, &file);
    if (status == LAMBERT_OK)
        *image = 1 + glb_image(g, file, NULL);
    arena_release(&scratch);
    return status;
}

static void write_layout(glb *g, cJSON *use, const scene_texture *map) {
    double turn = atan2f(-map->along_u.v, map->along_u.u);
    double offset[] = {map->origin.u, map->origin.v};
    double scale[] = {hypotf(map->along_u.u, map->along_u.v),
                      map->along_v.u * sin(turn) + map->along_v.v * cos(turn)};
    if (turn == 0 && offset[0] == 0 && offset[1] == 0 && scale[0] == 1 && scale[1] == 1)
        return;
    cJSON *layout = glb_extension(g, use, "KHR_texture_transform");
    glb_numbers(g, layout, "offset", offset, 2);
    glb_number(g, layout, "rotation", turn);
    glb_numbers(g, layout, "scale", scale, 2);
}

static lambert_status write_map(tailor *t, cJSON *parent, const char *name,
                                const scene_material *from, map_kind kind, dress *d) {
    uint32_t first = t->firsts[MAP_KINDS * (size_t)(from - t->materials) + kind];
    const picture *p = &t->pictures[first];
    if (!p->colors && !p->opacity)
        return LAMBERT_OK;
    if (t->images[first] == 0)
        TRY(write_picture(t->file, p, &t->images[first]));
    size_t image = t->images[first] - 1;
    const scene_texture *leading = &from->maps[p->colors ? kind : MAP_OPACITY];
    cJSON *use = glb_object(t->file, parent, name), *sampler;
    glb_index(t->file, use, "index", write_texture(t->file, image, leading, &sampler));
    glb_index(t->file, use, "texCoord", written_set(leading->uv_set, t->atlas_is_own));
    write_layout(t->file, use, leading);
    d->uv_sets = (unsigned)max_size(d->uv_sets, leading->uv_set + 1);
    return LAMBERT_OK;
}

static lambert_status write_emission(tailor *t, cJSON *material, const scene_material *from,
                                     dress *d) {
    double strength = greater(vec_largest(from->emission), 1), factor[3];
    if (vec_largest(from->emission) == 0)
        return LAMBERT_OK;
    vec3 e = from->emission;
    vec_store((vec3){e.x / strength, e.y / strength, e.z / strength}, factor);
    glb_numbers(t->file, material, "emissiveFactor", factor, 3);
    if (strength > 1)
        glb_number(t->file, glb_extension(t->file, material, "KHR_materials_emissive_strength"),
                   "emissiveStrength", strength);
    return write_map(t, material, "emissiveTexture", from, MAP_EMISSION, d);
}

static lambert_status write_likeness(tailor *t, const scene_material *from, dress *d) {
    cJSON *material;
    cJSON *surface =
        begin_material(t->file, from->name, mode_of(from), true, &material, &d->material);
    double color[4] = {[3] = 1 - (material_is_glass(from) ? luminance(from->glass.transmittance)
                                                          : from->transparency)};
    vec_store(from->reflectance, color);
    glb_numbers(t->file, surface, "baseColorFactor", color, 4);
    if (mode_of(from) == ALPHA_MASK)
        glb_number(t->file, material, "alphaCutoff", from->cutoff);
    TRY(write_map(t, surface, "baseColorTexture", from, MAP_COLOR, d));
    return write_emission(t, material, from, d);
}

static lambert_status dress_all(tailor *t, const sheet *s, originals *files,
                                const dress **dresses) {
    dress *likenesses;
    TRY(list_pictures(t, s->scene->material_count));
    TRY(ALLOCATE(t->file->memory, likenesses, s->scene->material_count, t->file->error));
    for (size_t i = 0; i < s->face_count; i++) {
        const scene_material *material = face_material(s, &s->faces[i]);
        const scene_part *part = face_part(s, &s->faces[i]);
        dress *d = &likenesses[material - s->scene->materials];
        if (part->gltf)
            TRY(originals_copy(files, part, &d));
        else if (d->uv_sets == 0) {
            d->uv_sets = 1;
            TRY(write_likeness(t, material, d));
        }
        d->normals = true;
        d->colors |=
            s->scene->colors && (material->has_vertex_colors || material->has_vertex_alpha);
        dresses[i] = d;
    }
    return LAMBERT_OK;
}

lambert_status materials_write_own(glb *g, const sheet *s, bool atlas_is_own,
                                   const lambert_listener *listener, const dress **dresses) {
    tailor t = {.file = g, .materials = s->scene->materials, .atlas_is_own = atlas_is_own};
    originals files = {.file = g, .atlas_is_own = atlas_is_own, .listener = listener};
    lambert_status status = dress_all(&t, s, &files, dresses);
    originals_close(&files);
    return status;
}
