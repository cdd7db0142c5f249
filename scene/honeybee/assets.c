/* Reads a Honeybee model's sensor grids and views, and names its luminaires. */
#include "base/convex.h"
#include "scene/config/keys.h"
#include "scene/honeybee/hbjson.h"
#include "scene/radiance/primitives.h"

/* ---- Sensor grids ---- */

/* A grid's mesh has a face for each sensor, unless it is only for display. A collapsed face keeps a
 * trace of area, since 0 stands for an unknown one. */
static lambert_status read_areas(const hbjson_reader *r, const cJSON *json, model_grid *grid) {
    json_mesh mesh;
    TRY(read_mesh(r, member(json, "mesh"), json, &mesh));
    if (mesh.face_count != grid->count)
        return LAMBERT_OK;
    double largest = 0;
    for (size_t i = 0; i < grid->count; i++) {
        vec3 corners[4];
        for (size_t k = 0; k < mesh.faces[i].count; k++)
            corners[k] = mesh.vertices[mesh.faces[i].corners[k]];
        grid->sensors[i].area = vec_length(area_vector_of(corners, mesh.faces[i].count));
        largest = greater(largest, grid->sensors[i].area);
    }
    for (size_t i = 0; i < grid->count; i++)
        grid->sensors[i].area = greater(grid->sensors[i].area, 1e-9 * largest);
    return LAMBERT_OK;
}

/* A grid's groups become zones, by the slashes in its name. */
static lambert_status read_grid(const hbjson_reader *r, const cJSON *json) {
    const model_source *source = r->source;
    const cJSON *sensors = member(json, "sensors"), *item;
    const char *group = text_member(json, "group_identifier");
    buffer name = {0};
    TRY(buffer_print(source->owner, &name, source->error, "%s%s%s", group ? group : "",
                     group && *group ? "/" : "", identifier_of(json)));
    model_grid grid = {.name = name.bytes};
    TRY(ALLOCATE(source->owner, grid.sensors, (size_t)cJSON_GetArraySize(sensors), source->error));
    cJSON_ArrayForEach(item, sensors) {
        model_sensor *sensor = &grid.sensors[grid.count++];
        TRY(read_point(r, member(item, "pos"), json, &sensor->position));
        TRY(read_point(r, member(item, "dir"), json, &sensor->normal));
        sensor->normal = vec_unit(sensor->normal);
        if (vec_length(sensor->normal) == 0)
            return FAIL_IN(source, "sensor %zu of \"%.100s\" has no direction", grid.count,
                           grid.name);
    }
    if (grid.count == 0)
        return LAMBERT_OK;
    TRY(read_areas(r, json, &grid));
    model *result = r->builder.result;
    return APPEND(source->owner, result->grids, result->grid_count, source->error, grid);
}

/* ---- Views ---- */

/* Sets the projection from a view's type and sizes. False if there is no such camera. Every fisheye
 * becomes an equidistant one of the same field. */
static bool set_projection(const char *type, double width, double height, model_entity *camera) {
    if (!(width > 0 && height > 0) || strlen(type) != 1)
        return false;
    camera->is_fisheye = strchr("ahs", *type) != NULL;
    if (camera->is_fisheye) {
        camera->angle_degrees = greater(width, height);
    } else if (*type == 'l') {
        camera->view_height = height;
        camera->aspect = width / height;
    } else {
        camera->angle_degrees = height;
        camera->aspect = tan(radians(width / 2)) / tan(radians(height / 2));
        return *type == 'v' && (float)greater(width, height) < 180;
    }
    return true;
}

static lambert_status read_view(const hbjson_reader *r, const cJSON *json) {
    const model_source *source = r->source;
    const char *type = text_member(json, "view_type");
    model_entity camera = {.kind = ENTITY_CAMERA,
                           .name = identifier_of(json),
                           .up = vector_or(member(json, "up_vector"), (vec3){0, 0, 1}),
                           .near = number_or(member(json, "fore_clip"), 0)};
    if (!set_projection(type ? type : "v", number_or(member(json, "h_size"), 60),
                        number_or(member(json, "v_size"), 60), &camera))
        return leave_out_named(source, "view", camera.name, "");
    if (number_or(member(json, "shift"), 0) != 0 || number_or(member(json, "lift"), 0) != 0)
        TRY(leave_out_named(source, "shift and lift of view", camera.name, ""));
    TRY(read_point(r, member(json, "position"), json, &camera.position));
    TRY(read_point(r, member(json, "direction"), json, &camera.forward));
    camera.forward = vec_unit(camera.forward);
    camera.up = vec_unit(camera.up);
    TRY(text_own(source->owner, &camera.name, source->error));
    entity_list *list = &r->builder.result->entities;
    return APPEND(source->owner, list->items, list->count, source->error, camera);
}

lambert_status assets_read(hbjson_reader *r) {
    const cJSON *item;
    cJSON_ArrayForEach(item, member(r->radiance, "sensor_grids")) {
        TRY(read_grid(r, item));
    }
    cJSON_ArrayForEach(item, member(r->radiance, "views")) {
        TRY(read_view(r, item));
    }
    cJSON_ArrayForEach(item, member(r->radiance, "luminaires")) {
        TRY(leave_out_named(r->source, "luminaire", identifier_of(item), ""));
    }
    return LAMBERT_OK;
}
