/* Restates the JSON of glTF 1.0 as that of 2.0, in place. Version 1.0 keeps its objects in
 * dictionaries and refers to them by id, gives a node several meshes, and describes a material by
 * the parameters of a shader. So do the extensions that the drafts of 2.0 took over from it. */
#include "scene/model/gltf/document.h"

#include <string.h>

#define BINARY_EXTENSION "KHR_binary_glTF"

typedef struct upgrade {
    const model_source *source;
    cJSON *root;
    bool is_out_of_memory;
} upgrade;

/* ---- Editing JSON: a failure is noted, and gives NULL ---- */

/* Gives an object a member, or an array an item if `name` is NULL. The name must be a literal. */
static cJSON *add(upgrade *u, cJSON *parent, const char *name, cJSON *item) {
    if (name ? cJSON_AddItemToObjectCS(parent, name, item) : cJSON_AddItemToArray(parent, item))
        return item;
    u->is_out_of_memory = true;
    cJSON_Delete(item);
    return NULL;
}

static void add_number(upgrade *u, cJSON *parent, const char *name, double number) {
    add(u, parent, name, cJSON_CreateNumber(number));
}

static void remove_member(cJSON *object, const char *name) {
    cJSON_DeleteItemFromObjectCaseSensitive(object, name);
}

/* The items of an array or dictionary, and nothing of any other value. */
#define FOR_EACH(item, parent)                                                                     \
    for (cJSON *item = cJSON_GetArrayItem(parent, 0); item; item = item->next)

/* ---- From ids to indices ---- */

/* Replaces the ids at a path by their indices, or by -1. Steps end in '/', and "*" is any item. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each step */
static void number_ids(const name_table *ids, cJSON *json, const char *path) {
    if (!*path && cJSON_IsString(json)) {
        size_t index = names_find_exact(ids, json->valuestring);
        cJSON_free(json->valuestring);
        json->valuestring = NULL;
        json->type = cJSON_Number | (json->type & cJSON_StringIsConst);
        cJSON_SetNumberHelper(json, index == NAME_MISSING ? -1 : (double)index);
    }
    size_t length = strcspn(path, "/");
    FOR_EACH (item, *path ? json : NULL)
        if (*path == '*' || (item->string && strlen(item->string) == length &&
                             strncmp(item->string, path, length) == 0))
            number_ids(ids, item, path + length + 1);
}

/* The readers take a dictionary's members as an array's items, so only references change. */
static lambert_status number_references(const upgrade *u) {
    static const struct {
        const char *dictionary, *paths[3];
    } references[] = {
        {"accessors", {"meshes/*/primitives/*/attributes/*/", "meshes/*/primitives/*/indices/"}},
        {"buffers", {"bufferViews/*/buffer/"}},
        {"bufferViews",
         {"accessors/*/bufferView/", "images/*/extensions/" BINARY_EXTENSION "/bufferView/"}},
        {"cameras", {"nodes/*/camera/"}},
        {"images", {"textures/*/source/"}},
        {"materials", {"meshes/*/primitives/*/material/"}},
        {"meshes", {"nodes/*/meshes/*/"}},
        {"nodes", {"scenes/*/nodes/*/", "nodes/*/children/*/"}},
        {"samplers", {"textures/*/sampler/"}},
        {"scenes", {"scene/"}},
        {"techniques", {"materials/*/technique/"}},
        {"textures", {"materials/*/values/*/", "materials/*/extensions/*/values/*/"}},
    };
    for (size_t i = 0; i < COUNT_OF(references); i++) {
        name_table ids = {0};
        size_t index = 0;
        FOR_EACH (item, member(u->root, references[i].dictionary))
            TRY(names_add(u->source->memory, &ids, item->string ? item->string : "", index++,
                          u->source->error));
        for (const char *const *path = references[i].paths; *path; path++)
            number_ids(&ids, u->root, *path);
    }
    return LAMBERT_OK;
}

/* ---- Buffers, images and nodes ---- */

/* A GLB's own buffer has a reserved id. In 2.0 it comes first, and has no URI. */
static void upgrade_buffers(upgrade *u) {
    cJSON *buffers = member(u->root, "buffers"), *own = member(buffers, "binary_glTF");
    own = own ? own : member(buffers, BINARY_EXTENSION);
    remove_member(own, "uri");
    for (cJSON *first; own && (first = buffers->child) != own;)
        add(u, buffers, NULL, cJSON_DetachItemViaPointer(buffers, first));
}

static void upgrade_image(upgrade *u, cJSON *image) {
    const cJSON *view = member(extension_of(image, BINARY_EXTENSION), "bufferView");
    if (!view)
        return;
    remove_member(image, "uri");
    add_number(u, image, "bufferView", number_or(view, -1));
}

/* Each mesh after a node's first gets a new child. */
static lambert_status upgrade_nodes(upgrade *u) {
    cJSON *nodes = member(u->root, "nodes");
    int count = cJSON_GetArraySize(nodes);
    FOR_EACH (node, nodes) {
        cJSON *children = member(node, "children"), *meshes = member(node, "meshes");
        if (member(node, "skin"))
            TRY(source_leave_out(u->source, "the skins of glTF 1.0"));
        remove_member(node, "skin");
        FOR_EACH (mesh, meshes) {
            cJSON *holder = node;
            if (mesh != meshes->child) {
                children = children ? children : add(u, node, "children", cJSON_CreateArray());
                add_number(u, children, NULL, count++);
                holder = add(u, nodes, NULL, cJSON_CreateObject());
            }
            add_number(u, holder, "mesh", number_or(mesh, -1));
        }
    }
    return LAMBERT_OK;
}

/* ---- Materials ---- */

/* The drafts of 2.0 put even a single number into an array. */
static const cJSON *parameter(const cJSON *values, const char *name) {
    const cJSON *value = member(values, name);
    return cJSON_GetArraySize(value) == 1 ? value->child : value;
}

/* Restates a parameter, which is a colour or a texture's index, as a factor and a texture. */
static void add_color(upgrade *u, cJSON *to, const cJSON *value, const char *factor,
                      const char *texture, double alpha, int width) {
    double color[4] = {1, 1, 1, 1};
    if (!read_numbers(value, color, 4))
        read_numbers(value, color, 3);
    color[3] *= alpha;
    cJSON *numbers = add(u, to, factor, cJSON_CreateArray());
    for (int i = 0; i < width; i++)
        add_number(u, numbers, NULL, isnan(color[i]) ? 1 : clamp(color[i], 0, 1));
    if (cJSON_IsNumber(value))
        add_number(u, add(u, to, texture, cJSON_CreateObject()), "index", value->valuedouble);
}

/* Exporters give their shaders' parameters the names that KHR_materials_common does. A material
 * that has only an emission is unlit. */
static lambert_status upgrade_material(upgrade *u, const json_table *techniques, cJSON *material) {
    const cJSON *common = extension_of(material, COMMON_EXTENSION);
    const cJSON *values = member(common ? common : material, "values");
    const cJSON *diffuse = parameter(values, "diffuse"), *emission = parameter(values, "emission");
    const cJSON *technique = item_for(techniques, member(material, "technique"));
    bool blends = cJSON_IsTrue(parameter(values, "transparent")) ||
                  cJSON_IsTrue(member(common, "transparent"));
    bool culls = common && !cJSON_IsTrue(parameter(values, "doubleSided")) &&
                 !cJSON_IsTrue(member(common, "doubleSided"));
    FOR_EACH (state, common ? NULL : member(member(technique, "states"), "enable")) {
        blends |= state->valueint == GL_BLEND;
        culls |= state->valueint == GL_CULL_FACE;
    }
    if (!diffuse && !emission && technique)
        TRY(source_leave_out(u->source, "the shaders of glTF 1.0"));
    cJSON *surface = add(u, material, "pbrMetallicRoughness", cJSON_CreateObject());
    add_number(u, surface, "metallicFactor", 0);
    add_color(u, surface, diffuse ? diffuse : emission, "baseColorFactor", "baseColorTexture",
              number_or(parameter(values, "transparency"), 1), 4);
    if (diffuse && emission)
        add_color(u, material, emission, "emissiveFactor", "emissiveTexture", 1, 3);
    add(u, material, "alphaMode", cJSON_CreateString(blends ? "BLEND" : "OPAQUE"));
    add(u, material, "doubleSided", cJSON_CreateBool(!culls));
    remove_member(material, "values");
    remove_member(material, "technique");
    remove_member(material, "extensions");
    return LAMBERT_OK;
}

/* Only version 1.0 gives a material an id. */
static bool gives_parameters(const cJSON *material) {
    return material->string ||
           (!member(material, "pbrMetallicRoughness") &&
            (member(material, "technique") || extension_of(material, COMMON_EXTENSION)));
}

lambert_status gltf_upgrade_materials(const gltf_document *document) {
    upgrade u = {document->source, .root = document->root};
    json_table techniques = {0};
    TRY(json_index_array(u.source, member(u.root, "techniques"), &techniques));
    FOR_EACH (material, member(u.root, "materials"))
        if (gives_parameters(material))
            TRY(upgrade_material(&u, &techniques, material));
    if (member(extension_of(u.root, COMMON_EXTENSION), "lights"))
        TRY(source_leave_out(u.source, "the lights of " COMMON_EXTENSION));
    return u.is_out_of_memory ? OUT_OF_MEMORY(u.source->error) : LAMBERT_OK;
}

lambert_status gltf_upgrade(const gltf_document *document) {
    upgrade u = {document->source, .root = document->root};
    upgrade_buffers(&u);
    TRY(number_references(&u));
    FOR_EACH (image, member(u.root, "images"))
        upgrade_image(&u, image);
    TRY(gltf_upgrade_materials(document));
    TRY(upgrade_nodes(&u));

    /* Version 1.0 does not tell which extensions a reader can do without. */
    cJSON *required = add(&u, u.root, "extensionsRequired", cJSON_CreateArray());
    FOR_EACH (name, member(u.root, "extensionsUsed"))
        if (cJSON_IsString(name) && strcmp(name->valuestring, BINARY_EXTENSION) != 0)
            add(&u, required, NULL, cJSON_CreateString(name->valuestring));
    remove_member(u.root, "extensionsUsed");
    return u.is_out_of_memory ? OUT_OF_MEMORY(u.source->error) : LAMBERT_OK;
}
