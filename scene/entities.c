/* Turns entities, the lights and cameras of models, into sections of the config, with inherited
 * keys wherever the user gave none. Building, editing and queries then treat them as any other
 * section. */
#include "scene/build.h"

#include "scene/shape/outline.h"

static const config_place from_model = {.inherited = true};

static section_kind kind_of(const model_entity *item) {
    return item->kind == ENTITY_CAMERA ? SECTION_CAMERA
           : item->kind == ENTITY_SUN  ? SECTION_SUN
                                       : SECTION_LIGHT;
}

static config_section *section_named(const scene_config *config, section_kind kind,
                                     const char *name) {
    size_t index = names_find(&config->names[kind], name);
    return index < NAME_AMBIGUOUS ? &config->sections[index] : NULL;
}

static config_section *section_of(const scene_config *config, const model_entity *item) {
    return section_named(config, kind_of(item), item->name);
}

/* ---- Transforming ---- */

static bool is_usable(const model_entity *item) {
    double most = greater(greater(item->amount, vec_largest(item->color)), item->near);
    bool aimed = vec_length(item->forward) > 0.5 || item->kind == ENTITY_POINT;
    return aimed && most <= MAX_MAGNITUDE && vec_length(item->position) <= MAX_MAGNITUDE;
}

lambert_status entities_add(scene_builder *builder, const config_section *section,
                            const entity_list *own, const transform *to_scene) {
    entity_list *placed = &builder->entities;
    config_place place = config_place_of(section, MODEL_FILE);
    const char *path = config_text(section, MODEL_FILE);
    if (placed->count + own->count > MAX_LIGHTS)
        return FAIL_AT(builder->error, place, "%s: past the limit of %d lights and cameras", path,
                       MAX_LIGHTS);
    for (size_t i = 0; i < own->count; i++) {
        model_entity item = entity_transformed(own->items[i], to_scene);
        item.near *= vec_length(transform_vector(to_scene, own->items[i].forward));
        item.view_height *= vec_length(transform_vector(to_scene, own->items[i].up));
        if (!is_usable(&item)) {
            warn_at(builder->listener, place,
                    "%s: \"%.100s\" is left out: it is scaled to nothing, or has a number past %g",
                    path, item.name, MAX_MAGNITUDE);
            continue;
        }
        TRY(APPEND(&builder->scratch, placed->items, placed->count, builder->error, item));
    }
    return LAMBERT_OK;
}

/* ---- Keys ---- */

typedef struct entity_key {
    key_id key;
    vec3 numbers;
} entity_key;

enum { MAX_ENTITY_KEYS = 6 };

/* A numeric key, clamped to its range, which exporters overstep by rounding. */
static entity_key number_key(key_id key, double number) {
    const key_spec *spec = &key_specs[key];
    number = clamp(number, spec->low.limit, spec->high.kind ? spec->high.limit : MAX_MAGNITUDE);
    return (entity_key){key, {number, number, number}};
}

/* A camera's keys. The target is at the depth of the scene's centre, for the viewer to orbit. */
static size_t camera_keys(const lambert_scene *scene, const model_entity *camera,
                          entity_key *keys) {
    vec3 to_middle = vec_sub(box_centre(scene->outline->bounds), camera->position);
    double distance = greater(vec_dot(to_middle, camera->forward), 1);
    keys[0] = (entity_key){CAMERA_POSITION, camera->position};
    keys[1] = (entity_key){CAMERA_TARGET, vec_madd(camera->position, camera->forward, distance)};
    keys[2] = camera->view_height > 0 ? number_key(CAMERA_VIEW_HEIGHT, camera->view_height)
                                      : number_key(CAMERA_FOV, camera->angle_degrees);
    keys[3] = number_key(CAMERA_NEAR, camera->near);
    keys[4] = number_key(CAMERA_WIDTH, round(camera->aspect * config_number(NULL, CAMERA_HEIGHT)));
    if (camera->is_fisheye)
        keys[4] = (entity_key){CAMERA_PROJECTION,
                               {PROJECTION_FISHEYE, PROJECTION_FISHEYE, PROJECTION_FISHEYE}};
    return camera->aspect > 0 || camera->is_fisheye ? 5 : 4;
}

/* A light's keys. The type is omitted, so that aiming a point light makes it a spot. */
static size_t light_keys(const model_entity *light, entity_key *keys) {
    if (light->kind == ENTITY_SUN) {
        keys[0] = (entity_key){SUN_DIRECTION, vec_sub((vec3){0}, light->forward)};
        keys[1] = number_key(SUN_ILLUMINANCE, light->amount);
        keys[2] = (entity_key){SUN_COLOR, light->color};
        return 3;
    }
    keys[0] = (entity_key){LIGHT_POSITION, light->position};
    keys[1] = number_key(LIGHT_INTENSITY, light->amount);
    keys[2] = (entity_key){LIGHT_COLOR, light->color};
    keys[3] = (entity_key){LIGHT_DIRECTION, light->forward};
    keys[4] = number_key(LIGHT_CONE_ANGLE, light->angle_degrees);
    keys[5] = number_key(LIGHT_SOFTNESS, light->softness);
    return light->kind == ENTITY_SPOT ? 6 : 3;
}

static lambert_status inherit(const lambert_scene *scene, const model_entity *item,
                              lambert_error *error) {
    config_section *section = section_of(scene->config, item);
    entity_key keys[MAX_ENTITY_KEYS];
    size_t count =
        item->kind == ENTITY_CAMERA ? camera_keys(scene, item, keys) : light_keys(item, keys);
    for (const entity_key *own = keys; section && own < keys + count; own++)
        if (!config_given(section, own->key) && !config_alternative_given(section, own->key))
            TRY(config_store(scene->config, section, own->key, (key_value){.numbers = own->numbers},
                             from_model, error));
    return LAMBERT_OK;
}

lambert_status entities_restore_light_keys(const lambert_scene *scene, lambert_error *error) {
    for (size_t i = 0; i < scene->entities->all.count; i++)
        if (scene->entities->all.items[i].kind != ENTITY_CAMERA)
            TRY(inherit(scene, &scene->entities->all.items[i], error));
    return LAMBERT_OK;
}

/* ---- Creating sections ---- */

/* Adds an entity under a unique name: "lamp", "lamp 2" and so on. `copies` counts the repeats. */
static lambert_status add_named(scene_builder *builder, model_entity item, const char *name,
                                size_t *copies) {
    arena *memory = &builder->scene->memory;
    entity_table *table = builder->scene->entities;
    name_table *names = &table->names[kind_of(&item)];
    buffer unique = {0};
    TRY(buffer_print(memory, &unique, builder->error, "%s", name));
    size_t first = names_find(names, name);
    while (names_find(names, unique.bytes) != NAME_MISSING) {
        unique.size = 0;
        TRY(buffer_print(memory, &unique, builder->error, "%s %zu", name, ++copies[first] + 1));
    }
    item.name = unique.bytes;
    item.alias = NULL;
    table->all.items[table->all.count] = item;
    return names_add(memory, names, item.name, table->all.count++, builder->error);
}

/* An entity's name, or its alias if the config uses only that and no other entity has it. */
static const char *name_in_use(const scene_config *config, const model_entity *item,
                               const name_table *taken) {
    bool by_alias = item->alias && !section_of(config, item) &&
                    section_named(config, kind_of(item), item->alias) &&
                    names_find(taken, item->alias) == NAME_MISSING;
    return by_alias ? item->alias : item->name;
}

static lambert_status add_all_but_suns(scene_builder *builder, size_t *copies) {
    const model_entity *items = builder->entities.items;
    name_table taken = {0};
    for (size_t i = 0; i < builder->entities.count; i++)
        TRY(names_add(&builder->scratch, &taken, items[i].name, i, builder->error));
    for (size_t i = 0; i < builder->entities.count; i++)
        if (items[i].kind != ENTITY_SUN)
            TRY(add_named(builder, items[i], name_in_use(builder->scene->config, &items[i], &taken),
                          copies));
    return LAMBERT_OK;
}

/* A scene has one sun: the brightest directional light that shines from above. */
static lambert_status add_sun(scene_builder *builder, size_t *copies) {
    const lambert_scene *scene = builder->scene;
    const model_entity *sun = NULL;
    size_t count = 0;
    for (size_t i = 0; i < builder->entities.count; i++) {
        const model_entity *item = &builder->entities.items[i];
        if (item->kind != ENTITY_SUN)
            continue;
        const config_section *same_name = section_named(scene->config, SECTION_LIGHT, item->name);
        if (same_name && !config_given(same_name, LIGHT_POSITION) &&
            names_find(&scene->entities->names[SECTION_LIGHT], item->name) == NAME_MISSING)
            return FAIL_AT(builder->error, same_name->place,
                           "the model's light \"%.100s\" is directional; override it in [sun]",
                           item->name);
        count++;
        if (vec_dot(item->forward, scene->up) <= 0 && (!sun || item->amount > sun->amount))
            sun = item;
    }
    if (count > (sun != NULL))
        report_warning(builder->listener,
                       "%s: %zu of %zu directional lights left out; only the brightest from above "
                       "the horizon becomes the sun",
                       scene->path, count - (sun != NULL), count);
    return sun ? add_named(builder, *sun, section_specs[SECTION_SUN].name, copies) : LAMBERT_OK;
}

lambert_status entities_create_sections(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    size_t *copies;
    TRY(ALLOCATE(&builder->scratch, copies, builder->entities.count, builder->error));
    TRY(ALLOCATE(&scene->memory, scene->entities, 1, builder->error));
    entity_list *all = &scene->entities->all;
    TRY(ALLOCATE(&scene->memory, all->items, builder->entities.count, builder->error));
    TRY(add_all_but_suns(builder, copies));
    TRY(add_sun(builder, copies));
    for (const model_entity *item = all->items; item < all->items + all->count; item++) {
        config_section *added;
        if (!section_of(scene->config, item))
            TRY(config_add_section(scene->config, kind_of(item),
                                   item->kind == ENTITY_SUN ? "" : item->name, from_model, &added,
                                   builder->error));
        TRY(inherit(scene, item, builder->error));
    }
    return LAMBERT_OK;
}

/* ---- Queries ---- */

bool entities_emit_light(const lambert_scene *scene) {
    for (size_t i = 0; i < scene->entities->all.count; i++)
        if (scene->entities->all.items[i].amount > 0)
            return true;
    return false;
}

vec3 entities_camera_up(const lambert_scene *scene, const config_section *camera) {
    size_t index = names_find(&scene->entities->names[SECTION_CAMERA], camera->name);
    if (index == NAME_MISSING || !config_given(camera, CAMERA_POSITION) ||
        config_typed(camera, CAMERA_POSITION) || config_typed(camera, CAMERA_TARGET))
        return scene->up;
    const model_entity *own = &scene->entities->all.items[index];
    return vec_length(vec_cross(own->forward, own->up)) > 1e-6 ? own->up : scene->up;
}

lambert_status entities_write_removed(arena *owner, const lambert_scene *scene, buffer *text,
                                      lambert_error *error) {
    for (size_t i = 0; i < scene->entities->all.count; i++) {
        const model_entity *item = &scene->entities->all.items[i];
        if (item->kind == ENTITY_CAMERA || section_of(scene->config, item))
            continue;
        bool is_lamp = item->kind != ENTITY_SUN;
        config_entry off = {.key = is_lamp ? LIGHT_DIM : SUN_ILLUMINANCE};
        config_section section = {
            .kind = kind_of(item), .named = is_lamp, .name = item->name, .entries = &off};
        TRY(buffer_print(owner, text, error, "\n"));
        TRY(config_write_section(owner, &section, NULL, text, error));
    }
    return LAMBERT_OK;
}
