/* Reads glTF's materials and their textures. */
#include "scene/model/gltf/reader.h"

/* ---- Sets of texture coordinates ---- */

static unsigned set_in_file(const cJSON *reference) {
    const cJSON *set = member(extension_of(reference, TRANSFORM_EXTENSION), "texCoord");
    return (unsigned)clamp(number_or(set ? set : member(reference, "texCoord"), 0), 0, UINT16_MAX);
}

/* Adds the sets of all textures under an object, also of those that only a bake copies. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void list_sets(const cJSON *object, unsigned used[UV_SETS], size_t *count) {
    const cJSON *item;
    cJSON_ArrayForEach(item, object) {
        if (!is_texture_reference(item)) {
            list_sets(item, used, count);
            continue;
        }
        size_t i = 0;
        while (i < *count && used[i] != set_in_file(item))
            i++;
        if (i == *count && i < UV_SETS)
            used[(*count)++] = set_in_file(item);
    }
}

gltf_uv_sets gltf_choose_uv_sets(const cJSON *material) {
    unsigned used[UV_SETS] = {0};
    bool is_taken[UV_SETS] = {0};
    size_t count = 0;
    list_sets(material, used, &count);
    for (size_t i = 0; i < count; i++)
        if (used[i] < UV_SETS)
            is_taken[used[i]] = true;
    gltf_uv_sets sets;
    for (unsigned set = UV_SETS; set-- > 0;) {
        while (count > 0 && used[count - 1] < UV_SETS)
            count--;
        sets.in_file[set] = count > 0 && !is_taken[set] ? used[--count] : set;
    }
    return sets;
}

unsigned gltf_uv_set_of(const gltf_uv_sets *sets, const cJSON *reference) {
    unsigned set = 0;
    while (set < UV_SETS && sets->in_file[set] != set_in_file(reference))
        set++;
    return set;
}

/* ---- Textures ---- */

/* Describes an image once. An embedded one is copied, since the document's buffers do not last. */
static lambert_status read_image(gltf_reader *reader, const cJSON *number,
                                 const image_source **result) {
    const model_source *source = reader->source;
    size_t index;
    TRY(gltf_index(&reader->document, &reader->document.images, number, &index));
    const cJSON *json = reader->document.images.items[index];
    image_source *image = &reader->images[index];
    *result = image;
    if (image->name)
        return LAMBERT_OK;
    const char *uri = text_member(json, "uri");
    *image = (image_source){.name = uri, .referenced_by = source->path};
    if (uri && !is_data_uri(uri))
        return text_own(source->owner, &image->name, source->error);

    arena scratch = {0};
    buffer file, copy = {0}, numbered = {0};
    lambert_status status = gltf_read_image(&reader->document, json, &scratch, &file);
    if (status == LAMBERT_OK)
        status = buffer_append(source->owner, &copy, file.bytes, file.size, source->error);
    arena_release(&scratch);
    TRY(status);
    TRY(buffer_print(source->owner, &numbered, source->error, "%zu", index));
    TRY(gltf_read_name(&reader->document, json, &image->name));
    image->name = image->name ? image->name : numbered.bytes;
    image->embedded = copy.bytes;
    image->embedded_size = copy.size;
    return LAMBERT_OK;
}

static texture_wrap wrap_of(const cJSON *sampler, const char *axis) {
    double mode = number_or(member(sampler, axis), GL_REPEAT);
    return mode == GL_CLAMP_TO_EDGE     ? WRAP_CLAMP
           : mode == GL_MIRRORED_REPEAT ? WRAP_MIRROR
                                        : WRAP_REPEAT;
}

/* KHR_texture_transform scales, then rotates counter-clockwise in the image, then shifts. */
static void read_uv_transform(const cJSON *extension, scene_texture *layout) {
    double offset[2] = {0, 0}, scale[2] = {1, 1};
    read_numbers(member(extension, "offset"), offset, 2);
    read_numbers(member(extension, "scale"), scale, 2);
    double angle = number_or(member(extension, "rotation"), 0), c = cos(angle), s = sin(angle);
    layout->origin = (texcoord){(float)offset[0], (float)offset[1]};
    layout->along_u = (texcoord){(float)(scale[0] * c), (float)(-scale[0] * s)};
    layout->along_v = (texcoord){(float)(scale[1] * s), (float)(scale[1] * c)};
}

static bool is_pair_or_absent(const cJSON *array) {
    double pair[2] = {0};
    return !array || (read_numbers(array, pair, 2) && isfinite(pair[0] + pair[1]));
}

/* Checks every texture transform under an object, also those that only a bake copies. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool has_valid_transforms(const cJSON *object) {
    const cJSON *own = member(object, TRANSFORM_EXTENSION), *item;
    cJSON_ArrayForEach(item, object) {
        if (!has_valid_transforms(item))
            return false;
    }
    return is_pair_or_absent(member(own, "offset")) && is_pair_or_absent(member(own, "scale"));
}

/* A texture whose only image is in a format that is left out counts as a missing one. */
static lambert_status read_map(gltf_reader *reader, const gltf_uv_sets *sets,
                               const cJSON *reference, model_map *map) {
    static const image_source left_out = {0};
    const gltf_document *document = &reader->document;
    size_t index;
    if (!member(reference, "index"))
        return LAMBERT_OK;
    TRY(gltf_index(document, &document->textures, member(reference, "index"), &index));
    const cJSON *texture = document->textures.items[index];
    const cJSON *sampler = item_for(&document->samplers, member(texture, "sampler"));
    const cJSON *image = member(extension_of(texture, "EXT_texture_webp"), "source");
    image = image ? image : member(texture, "source");
    map->source = &left_out;
    map->layout = (scene_texture){
        .uv_set = gltf_uv_set_of(sets, reference),
        .wrap = {wrap_of(sampler, "wrapS"), wrap_of(sampler, "wrapT")},
        .is_nearest = number_or(member(sampler, "magFilter"), GL_LINEAR) == GL_NEAREST};
    read_uv_transform(extension_of(reference, TRANSFORM_EXTENSION), &map->layout);
    if (map->layout.uv_set == UV_SETS) {
        map->layout.uv_set = 0;
        return source_leave_out(reader->source, "textures on a material's fifth UV set");
    }
    if (image)
        return read_image(reader, image, &map->source);
    return member(texture, "extensions")
               ? LAMBERT_OK
               : source_leave_out(reader->source, "textures without an image");
}

/* ---- Materials ---- */

#define GLOSSINESS_EXTENSION "KHR_materials_pbrSpecularGlossiness"
static double fraction_or(const cJSON *object, const char *name, double fallback) {
    return clamp(number_or(member(object, name), fallback), 0, 1);
}

static lambert_status read_base_color(gltf_reader *reader, const gltf_uv_sets *sets,
                                      const cJSON *json, model_material *to) {
    const cJSON *glossy = extension_of(json, GLOSSINESS_EXTENSION);
    const cJSON *surface = glossy ? glossy : member(json, "pbrMetallicRoughness");
    const cJSON *factor = member(surface, glossy ? "diffuseFactor" : "baseColorFactor");
    double color[4] = {1, 1, 1, 1}, cutoff = number_or(member(json, "alphaCutoff"), 0.5);
    if (!read_numbers(factor, color, 4))
        read_numbers(factor, color, 3);
    bool masks = has_text(json, "alphaMode", "MASK") && cutoff > 0;
    to->has_color = true;
    to->reflectance = vec_load(color);
    to->ignores_alpha = !masks && !has_text(json, "alphaMode", "BLEND");
    to->transparency = to->ignores_alpha ? 0 : 1 - clamp(color[3], 0, 1);
    to->cutoff = masks ? cutoff : 0;
    return read_map(reader, sets, member(surface, glossy ? "diffuseTexture" : "baseColorTexture"),
                    &to->maps[MAP_COLOR]);
}

static lambert_status read_emission(gltf_reader *reader, const gltf_uv_sets *sets,
                                    const cJSON *json, model_material *to) {
    const cJSON *strength =
        member(extension_of(json, "KHR_materials_emissive_strength"), "emissiveStrength");
    to->emission =
        vec_scale(vector_or(member(json, "emissiveFactor"), (vec3){0}), number_or(strength, 1));
    return read_map(reader, sets, member(json, "emissiveTexture"), &to->maps[MAP_EMISSION]);
}

/* Reads a map of numbers from one channel of its image. */
static lambert_status read_data_map(gltf_reader *reader, const gltf_uv_sets *sets,
                                    const cJSON *reference, texture_channel channel,
                                    model_map *map) {
    TRY(read_map(reader, sets, reference, map));
    map_set_linear(map, channel);
    return LAMBERT_OK;
}

static lambert_status read_normal_map(gltf_reader *reader, const gltf_uv_sets *sets,
                                      const cJSON *json, model_material *to) {
    const cJSON *reference = member(json, "normalTexture");
    TRY(read_data_map(reader, sets, reference, CHANNEL_ALL, &to->maps[MAP_NORMAL]));
    to->maps[MAP_NORMAL].layout.scale =
        (float)clamp(number_or(member(reference, "scale"), 1), -1e6, 1e6);
    return LAMBERT_OK;
}

static lambert_status read_specular_glossiness(gltf_reader *reader, const gltf_uv_sets *sets,
                                               const cJSON *extension, model_material *to) {
    const cJSON *reference = member(extension, "specularGlossinessTexture");
    double glossiness = fraction_or(extension, "glossinessFactor", 1);
    model_map *roughness = &to->maps[MAP_ROUGHNESS];
    TRY(read_map(reader, sets, reference, &to->maps[MAP_SPECULAR]));
    TRY(read_data_map(reader, sets, reference, CHANNEL_ALPHA, roughness));
    map_set_inverted(roughness, glossiness);
    material_set_layers(to, vector_or(member(extension, "specularFactor"), WHITE), 1, 0,
                        roughness->source ? 1 : 1 - glossiness);
    return LAMBERT_OK;
}

/* With KHR_materials_ior and KHR_materials_specular. An index of 0 stands for an infinite one. */
static lambert_status read_metallic_roughness(gltf_reader *reader, const gltf_uv_sets *sets,
                                              const cJSON *json, model_material *to) {
    const cJSON *surface = member(json, "pbrMetallicRoughness");
    const cJSON *both = member(surface, "metallicRoughnessTexture");
    const cJSON *specular = extension_of(json, "KHR_materials_specular");
    double index = number_or(member(extension_of(json, "KHR_materials_ior"), "ior"), USUAL_INDEX);
    vec3 f0 = vec_scale(vector_or(member(specular, "specularColorFactor"), WHITE),
                        reflectance_of_index(clamp(index, 0, 1e6)));
    material_set_layers(to, f0, fraction_or(specular, "specularFactor", 1),
                        fraction_or(surface, "metallicFactor", 1),
                        fraction_or(surface, "roughnessFactor", 1));
    TRY(read_data_map(reader, sets, both, CHANNEL_GREEN, &to->maps[MAP_ROUGHNESS]));
    TRY(read_data_map(reader, sets, both, CHANNEL_BLUE, &to->maps[MAP_METALLIC]));
    TRY(read_map(reader, sets, member(specular, "specularColorTexture"), &to->maps[MAP_SPECULAR]));
    return read_data_map(reader, sets, member(specular, "specularTexture"), CHANNEL_ALPHA,
                         &to->maps[MAP_GRAZING]);
}

static lambert_status read_diffuse_transmission(gltf_reader *reader, const gltf_uv_sets *sets,
                                                const cJSON *json, model_material *to) {
    const cJSON *extension = extension_of(json, "KHR_materials_diffuse_transmission");
    vec3 color = vector_or(member(extension, "diffuseTransmissionColorFactor"), WHITE);
    to->translucency = fraction_or(extension, "diffuseTransmissionFactor", 0);
    if (to->translucency == 0)
        return LAMBERT_OK;
    to->diffuse_transmittance = vec_scale(color_clamped(color), to->translucency);
    TRY(read_map(reader, sets, member(extension, "diffuseTransmissionColorTexture"),
                 &to->maps[MAP_DIFFUSE_TRANSMITTANCE]));
    return read_data_map(reader, sets, member(extension, "diffuseTransmissionTexture"),
                         CHANNEL_ALPHA, &to->maps[MAP_TRANSLUCENCY]);
}

static lambert_status read_lobes(gltf_reader *reader, const gltf_uv_sets *sets, const cJSON *json,
                                 model_material *to) {
    const cJSON *glossy = extension_of(json, GLOSSINESS_EXTENSION);
    const cJSON *clear = extension_of(json, "KHR_materials_transmission");
    TRY(glossy ? read_specular_glossiness(reader, sets, glossy, to)
               : read_metallic_roughness(reader, sets, json, to));
    TRY(read_diffuse_transmission(reader, sets, json, to));
    to->transmission = fraction_or(clear, "transmissionFactor", 0);
    if (to->transmission == 0)
        return LAMBERT_OK;
    return read_data_map(reader, sets, member(clear, "transmissionTexture"), CHANNEL_RED,
                         &to->transmission_map);
}

/* Of an unlit material, only the base colour counts; the rest is a fallback for other viewers. */
static lambert_status read_material(gltf_reader *reader, size_t index, model_material *to) {
    const model_source *source = reader->source;
    const cJSON *json = reader->document.materials.items[index];
    const gltf_uv_sets *sets = &reader->uv_sets[index];
    if (!has_valid_transforms(json))
        return FAIL_IN(source, "in material %zu, a texture's offset or scale is not two numbers",
                       index);
    TRY(gltf_read_name(&reader->document, json, &to->name));
    if (!to->name) {
        buffer numbered = {0};
        TRY(buffer_print(source->owner, &numbered, source->error, "material%zu", index));
        to->name = numbered.bytes;
    }
    to->gltf_number = index + 1;
    TRY(read_base_color(reader, sets, json, to));
    if (!extension_of(json, "KHR_materials_unlit")) {
        TRY(read_emission(reader, sets, json, to));
        TRY(read_normal_map(reader, sets, json, to));
        TRY(read_lobes(reader, sets, json, to));
    }
    return source_check_colors(source, to);
}

lambert_status gltf_read_materials(gltf_reader *reader) {
    const model_source *source = reader->source;
    const json_table *table = &reader->document.materials;
    model *result = reader->builder.result;
    result->material_count = table->count + 1;
    TRY(ALLOCATE(source->owner, result->materials, result->material_count, source->error));
    TRY(ALLOCATE(source->owner, reader->images, reader->document.images.count, source->error));
    TRY(ALLOCATE(source->memory, reader->uv_sets, result->material_count, source->error));
    for (size_t i = 0; i < result->material_count; i++) {
        const cJSON *json = item_at(table, (double)i);
        model_material *material = &result->materials[i];
        reader->uv_sets[i] = gltf_choose_uv_sets(json);
        material->emits_both_sides = cJSON_IsTrue(member(json, "doubleSided"));
        material->is_single_sided = !material->emits_both_sides;
        if (json)
            TRY(read_material(reader, i, material));
    }
    return LAMBERT_OK;
}
