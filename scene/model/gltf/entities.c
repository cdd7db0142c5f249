/* Reads glTF's cameras and the lights of KHR_lights_punctual. Any number of nodes may use each. */
#include "scene/config/keys.h"
#include "scene/model/gltf/reader.h"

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
    if (!has_text(light, "type", "spot")) {
        to->kind = has_text(light, "type", "point") ? ENTITY_POINT : ENTITY_SUN;
        return to->kind == ENTITY_POINT || has_text(light, "type", "directional")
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

/* Adds an entity named after its node. An unshared definition's name becomes its alias. */
static lambert_status add_entity(const gltf_reader *reader, const json_table *definitions,
                                 size_t index, size_t *users, model_entity own,
                                 model_entity **added) {
    const model_source *source = reader->source;
    entity_list *list = &reader->builder.result->entities;
    if (list->count == MAX_LIGHTS)
        return FAIL_IN(source, "past the limit of %d lights and cameras", MAX_LIGHTS);
    TRY(gltf_read_name(&reader->document, definitions->items[index], &own.alias));
    if (!own.name) {
        buffer numbered = {0};
        TRY(buffer_print(source->owner, &numbered, source->error, "%s%zu", definitions->noun,
                         index));
        own.name = own.alias ? own.alias : numbered.bytes;
    }
    if (users[index])
        own.alias = list->items[users[index] - 1].alias = NULL;
    TRY(APPEND(source->owner, list->items, list->count, source->error, own));
    *added = &list->items[list->count - 1];
    users[index] = list->count;
    return LAMBERT_OK;
}

static lambert_status add_light(const gltf_reader *reader, const cJSON *number,
                                model_entity placed) {
    const json_table *lights = &reader->document.lights;
    size_t index;
    model_entity *light;
    TRY(gltf_index(&reader->document, lights, number, &index));
    TRY(add_entity(reader, lights, index, reader->light_users, placed, &light));
    return read_light(reader->source, lights->items[index], light);
}

static lambert_status add_camera(const gltf_reader *reader, const cJSON *number,
                                 model_entity placed) {
    const json_table *cameras = &reader->document.cameras;
    size_t index;
    TRY(gltf_index(&reader->document, cameras, number, &index));
    const cJSON *definition = cameras->items[index];
    const cJSON *lens = member(definition, "perspective");
    const cJSON *box = lens ? NULL : member(definition, "orthographic");
    double half_height = fabs(number_or(member(box, "ymag"), 0));
    if (!lens && !(half_height > 0)) {
        report_warning(reader->source->listener,
                       "%s: camera %zu is left out: it is not perspective, and has no ymag",
                       reader->source->path, index);
        return LAMBERT_OK;
    }
    model_entity *camera;
    TRY(add_entity(reader, cameras, index, reader->camera_users, placed, &camera));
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

lambert_status gltf_read_entities(const gltf_reader *reader, const cJSON *node,
                                  const model_instance *place, bool is_visible) {
    model_entity local = {.name = place->object, .forward = {0, 0, -1}, .up = {0, 1, 0}};
    model_entity placed = entity_transformed(local, &place->to_file);
    const cJSON *light = member(extension_of(node, LIGHTS_EXTENSION), "light");
    if (light && is_visible)
        TRY(add_light(reader, light, placed));
    return member(node, "camera") ? add_camera(reader, member(node, "camera"), placed) : LAMBERT_OK;
}
