/* Rewrites the parts of glTF's materials and meshes that Assimp would drop or misread, and refuses
 * those that it would crash on. */
#include "scene/model/gltf.h"

#include <stdio.h>
#include <string.h>

/* ---- Materials and images ---- */

#define TRANSFORM_EXTENSION "KHR_texture_transform"

static lambert_status number_material(const model_source *source, cJSON *material, size_t index) {
    char fallback[32], name[512];
    const char *own = text_member(material, "name");
    snprintf(fallback, sizeof fallback, "material%zu", index);
    snprintf(name, sizeof name, "%zu%c%s", index, SOURCE_INDEX_END, own && *own ? own : fallback);
    cJSON_DeleteItemFromObjectCaseSensitive(material, "name");
    return name_if_unnamed(source, material, name);
}

static void fold_in_emissive_strength(cJSON *material) {
    cJSON *extension = member(member(material, "extensions"), "KHR_materials_emissive_strength");
    double strength = number_or(member(extension, "emissiveStrength"), 1);
    cJSON *factor = member(material, "emissiveFactor"), *channel;
    cJSON_ArrayForEach(channel, factor) {
        cJSON_SetNumberHelper(channel, channel->valuedouble * strength);
    }
}

/* KHR_texture_transform may name another set of coordinates, which Assimp overlooks. */
static lambert_status hoist_coordinate_set(const model_source *source, cJSON *texture) {
    cJSON *extension = member(member(texture, "extensions"), TRANSFORM_EXTENSION);
    const cJSON *set = member(extension, "texCoord");
    if (!cJSON_IsNumber(set))
        return LAMBERT_OK;
    cJSON_DeleteItemFromObjectCaseSensitive(texture, "texCoord");
    return cJSON_AddNumberToObject(texture, "texCoord", set->valuedouble) ? LAMBERT_OK
                                                                          : out_of_memory(source);
}

static bool is_pair_or_absent(const cJSON *array) {
    return !array || (cJSON_GetArraySize(array) == 2 && cJSON_IsNumber(array->child) &&
                      cJSON_IsNumber(array->child->next));
}

/* Checks texture transforms at any depth, since Assimp also reads textures that lambert ignores. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool has_valid_transforms(const cJSON *object) {
    const cJSON *own = member(object, TRANSFORM_EXTENSION), *item;
    cJSON_ArrayForEach(item, object) {
        if (!has_valid_transforms(item))
            return false;
    }
    return is_pair_or_absent(member(own, "offset")) && is_pair_or_absent(member(own, "scale"));
}

static lambert_status fix_material(const model_source *source, cJSON *material, size_t index) {
    if (!has_valid_transforms(material))
        return FAIL_IN(source, "in material %zu, a texture's offset or scale is not two numbers",
                       index);
    fold_in_emissive_strength(material);
    TRY(hoist_coordinate_set(source,
                             member(member(material, "pbrMetallicRoughness"), "baseColorTexture")));
    TRY(hoist_coordinate_set(source, member(material, "emissiveTexture")));
    return number_material(source, material, index);
}

/* Assimp looks past the slash of an embedded image's type, if it has a type. */
static lambert_status check_media_type(const model_source *source, const cJSON *image,
                                       size_t index) {
    const char *uri = text_member(image, "uri");
    const char *type = uri ? "" : text_member(image, "mimeType");
    if (uri && strncmp(uri, "data:", strlen("data:")) == 0)
        type = uri + strlen("data:");
    size_t length = type ? strcspn(type, uri ? "/;," : "/") : 0;
    if (length > 0 && type[length] != '/')
        return FAIL_IN(source, "the type of image %zu is \"%.*s\", not one such as image/png",
                       index, (int)min_size(length, 60), type);
    return LAMBERT_OK;
}

lambert_status gltf_fix_materials(const model_source *source, const cJSON *document) {
    cJSON *materials = member(document, "materials"), *images = member(document, "images"), *item;
    size_t material = 0, image = 0;
    cJSON_ArrayForEach(item, materials) {
        TRY(fix_material(source, item, material++));
    }
    cJSON_ArrayForEach(item, images) {
        TRY(check_media_type(source, item, image++));
    }
    return LAMBERT_OK;
}

enum { COMPONENT_SHORT = 5122, COMPONENT_INT = 5124, COMPONENT_FLOAT = 5126 };

typedef struct mesh_fixer {
    const model_source *source;
    json_table accessors, views;
} mesh_fixer;

/* ---- Accessors ---- */

static double component_bytes(const cJSON *object) {
    double type = number_or(member(object, "componentType"), COMPONENT_FLOAT);
    return type < COMPONENT_SHORT ? 1 : type < COMPONENT_INT ? 2 : 4;
}

/* An accessor's components per element; 0 for a matrix, which no vertex has. */
static int component_count(const cJSON *accessor) {
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    const char *type = text_member(accessor, "type");
    for (int i = 0; type && i < (int)COUNT_OF(types); i++)
        if (strcmp(type, types[i]) == 0)
            return i + 1;
    return 0;
}

static const cJSON *view_of(const mesh_fixer *m, const cJSON *object) {
    return item_for(&m->views, member(object, "bufferView"));
}

static bool lies_in_its_view(const mesh_fixer *m, const cJSON *part, double bytes) {
    double offset = number_or(member(part, "byteOffset"), 0);
    return bytes > 0 && offset >= 0 &&
           offset + bytes <= number_or(member(view_of(m, part), "byteLength"), 0);
}

static lambert_status check_sparse(const mesh_fixer *m, const cJSON *number) {
    const cJSON *accessor = item_for(&m->accessors, number);
    const cJSON *sparse = member(accessor, "sparse"), *indices = member(sparse, "indices");
    if (!sparse)
        return LAMBERT_OK;
    double count = number_or(member(sparse, "count"), 0);
    double bytes = component_count(accessor) * component_bytes(accessor);
    if (!lies_in_its_view(m, indices, count * component_bytes(indices)) ||
        !lies_in_its_view(m, member(sparse, "values"), count * bytes))
        return FAIL_IN(m->source, "sparse accessor %d lacks some of its indices or values",
                       number->valueint);
    if (number_or(member(view_of(m, accessor), "byteStride"), bytes) > bytes)
        return FAIL_IN(m->source, "accessor %d is both sparse and interleaved; export it as either",
                       number->valueint);
    return LAMBERT_OK;
}

static bool holds_floats(const cJSON *accessor) {
    return number_or(member(accessor, "componentType"), 0) == COMPONENT_FLOAT;
}

static lambert_status check_positions(const mesh_fixer *m, const cJSON *number) {
    const cJSON *accessor = item_for(&m->accessors, number);
    if (accessor && !(holds_floats(accessor) && component_count(accessor) == 3))
        return FAIL_IN(m->source, "the positions in accessor %d are not three floats each",
                       number->valueint);
    return LAMBERT_OK;
}

/* ---- Meshes ---- */

/* Removes integer texture coordinates, which Assimp would read as floats. A later warning reports
 * them missing. */
static void drop_quantized_coordinates(const mesh_fixer *m, cJSON *attributes) {
    bool drops = false; /* later sets are dropped too, since Assimp allows no gap */
    for (int set = 0;; set++) {
        char name[32];
        snprintf(name, sizeof name, "TEXCOORD_%d", set);
        const cJSON *accessor = item_for(&m->accessors, member(attributes, name));
        if (!accessor)
            return;
        drops |= !holds_floats(accessor);
        if (drops)
            cJSON_DeleteItemFromObjectCaseSensitive(attributes, name);
    }
}

static lambert_status fix_primitive(const mesh_fixer *m, cJSON *primitive) {
    cJSON *attributes = member(primitive, "attributes"), *attribute;
    cJSON_DeleteItemFromObjectCaseSensitive(primitive, "targets");
    drop_quantized_coordinates(m, attributes);
    TRY(check_positions(m, member(attributes, "POSITION")));
    cJSON_ArrayForEach(attribute, attributes) {
        TRY(check_sparse(m, attribute));
    }
    return check_sparse(m, member(primitive, "indices"));
}

/* Only the rest pose is used, and Assimp crashes on a skin without its optional matrices. */
static void drop_animation(cJSON *document) {
    cJSON_DeleteItemFromObjectCaseSensitive(document, "animations");
    cJSON_DeleteItemFromObjectCaseSensitive(document, "skins");
    cJSON *nodes = member(document, "nodes"), *node;
    cJSON_ArrayForEach(node, nodes) {
        cJSON_DeleteItemFromObjectCaseSensitive(node, "skin");
    }
}

lambert_status gltf_fix_meshes(const model_source *source, cJSON *document) {
    mesh_fixer m = {.source = source};
    TRY(index_array(source, member(document, "accessors"), &m.accessors));
    TRY(index_array(source, member(document, "bufferViews"), &m.views));
    drop_animation(document);
    cJSON *meshes = member(document, "meshes"), *mesh, *primitive;
    cJSON_ArrayForEach(mesh, meshes) {
        cJSON *primitives = member(mesh, "primitives");
        cJSON_ArrayForEach(primitive, primitives) {
            TRY(fix_primitive(&m, primitive));
        }
    }
    return LAMBERT_OK;
}
