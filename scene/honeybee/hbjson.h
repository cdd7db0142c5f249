/* Honeybee's models, as version 2.3 of its schema describes them. A null counts as absent. */
#ifndef SCENE_HONEYBEE_HBJSON_H
#define SCENE_HONEYBEE_HBJSON_H

#include "scene/model/json.h"
#include "scene/model/region.h"

/* JSON objects by their identifiers. */
typedef struct json_index {
    name_table names;
    const cJSON **items;
} json_index;

typedef struct hbjson_reader {
    const model_source *source;
    model_builder builder;
    const cJSON *radiance; /* the model's Radiance properties */

    json_index modifiers, sets;
    name_table materials; /* identifiers of the modifiers in use, to the model's materials */
} hbjson_reader;

/* ---- hbjson.c ---- */

/* Never NULL or empty. */
const char *identifier_of(const cJSON *object);

/* Reads three numbers, which belong to the object `of`. */
lambert_status read_point(const hbjson_reader *r, const cJSON *array, const cJSON *of, vec3 *point);

typedef struct json_face {
    uint32_t count, corners[4];
} json_face;

/* A Mesh3D. */
typedef struct json_mesh {
    size_t vertex_count, face_count;
    vec3 *vertices;
    json_face *faces;
} json_mesh;

lambert_status read_mesh(const hbjson_reader *r, const cJSON *json, const cJSON *of,
                         json_mesh *mesh);

/* ---- modifiers.c ---- */

/* What an object is, as far as a modifier set tells objects apart. */
typedef enum modifier_role {
    ROLE_OUTER_WALL,
    ROLE_INNER_WALL,
    ROLE_OUTER_FLOOR,
    ROLE_INNER_FLOOR,
    ROLE_ROOF,
    ROLE_CEILING,
    ROLE_WINDOW,
    ROLE_SKYLIGHT,
    ROLE_OPERABLE_WINDOW,
    ROLE_INNER_WINDOW,
    ROLE_OUTER_DOOR,
    ROLE_OVERHEAD_DOOR,
    ROLE_INNER_DOOR,
    ROLE_OUTER_GLASS_DOOR,
    ROLE_INNER_GLASS_DOOR,
    ROLE_OUTDOOR_SHADE,
    ROLE_INDOOR_SHADE,
    ROLE_CONTEXT,
} modifier_role;

lambert_status modifiers_index(hbjson_reader *r);

/* Finds the set that a room's property "modifier_set" names or holds; NULL if it has none. */
lambert_status modifier_set_find(const hbjson_reader *r, const cJSON *property, const cJSON **set);

/* Gives the model's material for a property "modifier". Without one, the role takes that of the
 * set, else of the model's global set, else Honeybee's default. */
lambert_status modifier_material(hbjson_reader *r, const cJSON *property, const cJSON *set,
                                 modifier_role role, size_t *material);

/* ---- assets.c ---- */

/* Reads the sensor grids and views, and names the luminaires as left out. */
lambert_status assets_read(hbjson_reader *r);

#endif
