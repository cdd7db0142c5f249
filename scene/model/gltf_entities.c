/* Reads glTF's cameras and the lights of KHR_lights_punctual from the JSON. Assimp ties each to one
 * node by name, so it loses instances and confuses nodes that share a name. */
#include "scene/config/keys.h"
#include "scene/model/gltf.h"

#include <string.h>

#define LIGHTS_EXTENSION "KHR_lights_punctual"

/* The file's lights or cameras, each of which any number of nodes may use. */
typedef struct definitions {
    const char *noun;
    json_table table;
    size_t *last_user; /* by definition: the index + 1 of its last entity, or 0 */
} definitions;

typedef struct entity_reader {
    model_source *source;
    const json_table *nodes;
    definitions lights, cameras;
} entity_reader;

/* Reads a JSON array of exactly `count` numbers; otherwise leaves `numbers` alone. */
static bool read_numbers(const cJSON *array, double *numbers, int count) {
    const cJSON *item;
    if (cJSON_GetArraySize(array) != count)
        return false;
    cJSON_ArrayForEach(item, array) {
        *numbers++ = number_or(item, NAN);
    }
    return true;
}

static vec3 vector_or(const cJSON *array, vec3 fallback) {
    double v[3] = {0};
    return read_numbers(array, v, 3) ? vec_load(v) : fallback;
}

/* Rotates by the quaternion x y z w, of any length. */
static vec3 rotated(vec3 v, const double q[4]) {
    vec3 axis = {q[0], q[1], q[2]}, across = vec_cross(axis, v);
    double norm = vec_dot(axis, axis) + q[3] * q[3];
    return norm > 0 ? vec_madd(v, vec_madd(vec_cross(axis, across), across, q[3]), 2 / norm) : v;
}

static transform transform_of(const cJSON *node) {
    double m[16] = {0}, q[4] = {0, 0, 0, 1};
    if (read_numbers(member(node, "matrix"), m, 16))
        return (transform){vec_load(m), vec_load(m + 4), vec_load(m + 8), vec_load(m + 12)};
    read_numbers(member(node, "rotation"), q, 4);
    transform size = transform_scaling(vector_or(member(node, "scale"), (vec3){1, 1, 1}));
    return (transform){rotated(size.x, q), rotated(size.y, q), rotated(size.z, q),
                       vector_or(member(node, "translation"), (vec3){0})};
}

static bool has_type(const cJSON *definition, const char *type) {
    const char *own = text_member(definition, "type");
    return own && strcmp(own, type) == 0;
}

static double degrees_or(const cJSON *angle, double fallback) {
    return number_or(angle, radians(fallback)) / radians(1);
}

/* glTF's colour filters a white light, so it reduces the intensity. */
static lambert_status read_light(const model_source *source, const cJSON *light, model_entity *to) {
    vec3 color = vector_or(member(light, "color"), (vec3){1, 1, 1});
    to->amount = number_or(member(light, "intensity"), 1) * luminance(color);
    to->color = vec_largest(color) > 0 ? color : (vec3){1, 1, 1};
    if (!(to->amount >= 0 && color.x >= 0 && color.y >= 0 && color.z >= 0))
        return FAIL_IN(source, "light \"%.100s\" has a negative colour or intensity", to->name);
    if (!has_type(light, "spot")) {
        to->kind = has_type(light, "point") ? ENTITY_POINT : ENTITY_SUN;
        return to->kind == ENTITY_POINT || has_type(light, "directional")
                   ? LAMBERT_OK
                   : FAIL_IN(source, "light \"%.100s\" is not point, spot or directional",
                             to->name);
    }
    double inner = degrees_or(member(member(light, "spot"), "innerConeAngle"), 0);
    double outer = degrees_or(member(member(light, "spot"), "outerConeAngle"), 45);
    to->kind = ENTITY_SPOT;
    to->angle_degrees = 2 * outer;
    to->softness = outer > 0 ? 1 - inner / outer : 0;
    return LAMBERT_OK;
}

/* A copy without control characters or outer blanks; NULL if nothing is left. */
static lambert_status read_name(const model_source *source, const cJSON *object,
                                const char **name) {
    const char *own = text_member(object, "name");
    char *copy;
    TRY(text_copy(source->owner, own ? own : "", &copy, source->error));
    for (char *c = copy; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    copy = text_trim(copy);
    *name = *copy ? copy : NULL;
    return LAMBERT_OK;
}

/* Adds an entity named after its node. An unshared definition's name becomes its alias. */
static lambert_status add_entity(model_source *source, const definitions *among, const cJSON *node,
                                 const cJSON *index, const transform *to_file,
                                 model_entity **added) {
    entity_list *list = &source->entities;
    const cJSON *definition = item_for(&among->table, index);
    if (!definition)
        return FAIL_IN(source, "a node uses %s %d, which is not there", among->noun,
                       index->valueint);
    if (list->count == MAX_LIGHTS)
        return FAIL_IN(source, "past the limit of %d lights and cameras", MAX_LIGHTS);
    model_entity own =
        entity_transformed((model_entity){.forward = {0, 0, -1}, .up = {0, 1, 0}}, to_file);
    TRY(read_name(source, node, &own.name));
    TRY(read_name(source, definition, &own.alias));
    if (!own.name) {
        buffer numbered = {0};
        TRY(buffer_print(source->owner, &numbered, source->error, "%s%d", among->noun,
                         index->valueint));
        own.name = own.alias ? own.alias : numbered.bytes;
    }
    size_t *last = &among->last_user[index->valueint];
    if (*last)
        own.alias = list->items[*last - 1].alias = NULL;
    TRY(RESERVE(source->owner, list->items, list->count + 1, source->error));
    *added = &list->items[list->count];
    **added = own;
    *last = ++list->count;
    return LAMBERT_OK;
}

static lambert_status add_camera(const entity_reader *reader, const cJSON *node, const cJSON *index,
                                 const transform *to_file) {
    const cJSON *definition = item_for(&reader->cameras.table, index);
    const cJSON *lens = member(definition, "perspective");
    const cJSON *box = lens ? NULL : member(definition, "orthographic");
    double half_height = fabs(number_or(member(box, "ymag"), 0));
    if (definition && !lens && !(half_height > 0)) {
        report_warning(reader->source->listener,
                       "%s: camera %d is left out: it is not perspective, and has no ymag",
                       reader->source->path, index->valueint);
        return LAMBERT_OK;
    }
    model_entity *camera;
    TRY(add_entity(reader->source, &reader->cameras, node, index, to_file, &camera));
    camera->kind = ENTITY_CAMERA;
    if (box) {
        camera->view_height = 2 * half_height;
        camera->aspect = fabs(number_or(member(box, "xmag"), 0)) / half_height;
        camera->near = number_or(member(box, "znear"), 0);
        return LAMBERT_OK;
    }
    camera->angle_degrees = degrees_or(member(lens, "yfov"), 0);
    camera->aspect = number_or(member(lens, "aspectRatio"), 0);
    camera->near = number_or(member(lens, "znear"), 0);
    if (camera->angle_degrees > 0 && (float)camera->angle_degrees < 180)
        return LAMBERT_OK;
    return FAIL_IN(reader->source, "the yfov of camera \"%.100s\" is not between 0 and pi",
                   camera->name);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static lambert_status read_nodes(const entity_reader *reader, const cJSON *indices,
                                 const transform *parent) {
    const cJSON *index;
    cJSON_ArrayForEach(index, indices) {
        const cJSON *node = item_at(reader->nodes, index->valuedouble);
        const cJSON *light = member(member(member(node, "extensions"), LIGHTS_EXTENSION), "light");
        transform to_file = transform_then(transform_of(node), *parent);
        if (light) {
            model_entity *added;
            TRY(add_entity(reader->source, &reader->lights, node, light, &to_file, &added));
            TRY(read_light(reader->source, reader->lights.table.items[light->valueint], added));
        }
        if (member(node, "camera"))
            TRY(add_camera(reader, node, member(node, "camera"), &to_file));
        TRY(read_nodes(reader, member(node, "children"), &to_file));
    }
    return LAMBERT_OK;
}

static lambert_status index_definitions(const model_source *source, const cJSON *array,
                                        definitions *indexed) {
    TRY(index_array(source, array, &indexed->table));
    return ALLOCATE(source->memory, indexed->last_user, indexed->table.count, source->error);
}

lambert_status gltf_read_entities(model_source *source, const cJSON *document,
                                  const json_table *nodes, const cJSON *roots) {
    entity_reader reader = {source, nodes, {.noun = "light"}, {.noun = "camera"}};
    const cJSON *extension = member(member(document, "extensions"), LIGHTS_EXTENSION);
    TRY(index_definitions(source, member(extension, "lights"), &reader.lights));
    TRY(index_definitions(source, member(document, "cameras"), &reader.cameras));
    transform unmoved = transform_identity();
    TRY(read_nodes(&reader, roots, &unmoved));

    /* Remove the lights and cameras, so that Assimp cannot fail on them. */
    cJSON *all = member(document, "nodes"), *node;
    cJSON_ArrayForEach(node, all) {
        cJSON_DeleteItemFromObjectCaseSensitive(node, "camera");
        cJSON_DeleteItemFromObjectCaseSensitive(member(node, "extensions"), LIGHTS_EXTENSION);
    }
    return LAMBERT_OK;
}
