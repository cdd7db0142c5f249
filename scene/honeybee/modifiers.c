/* Finds the modifier of each object in a Honeybee model, and makes it a material. */
#include "scene/honeybee/hbjson.h"
#include "scene/radiance/primitives.h"

/* ---- Honeybee's defaults, which a file may name without defining them ---- */

typedef struct generic_modifier {
    const char *identifier, *type;
    double grey; /* reflectance or transmissivity */
} generic_modifier;

enum { WALL, FLOOR, CEILING, WINDOW, INNER_WINDOW, DOOR, OUTDOOR_SHADE, INDOOR_SHADE, CONTEXT };

static const generic_modifier generics[] = {
    [WALL] = {"generic_wall_0.50", "plastic", 0.5},
    [FLOOR] = {"generic_floor_0.20", "plastic", 0.2},
    [CEILING] = {"generic_ceiling_0.80", "plastic", 0.8},
    [WINDOW] = {"generic_exterior_window_vis_0.64", "glass", 0.697576},
    [INNER_WINDOW] = {"generic_interior_window_vis_0.88", "glass", 0.958415},
    [DOOR] = {"generic_opaque_door_0.50", "plastic", 0.5},
    [OUTDOOR_SHADE] = {"generic_exterior_shade_0.35", "plastic", 0.35},
    [INDOOR_SHADE] = {"generic_interior_shade_0.50", "plastic", 0.5},
    [CONTEXT] = {"generic_context_0.20", "plastic", 0.2},
};

static const struct {
    const char *subset, *key; /* in a modifier set; a NULL subset is the set itself */
    int generic;
} roles[] = {
    [ROLE_OUTER_WALL] = {"wall_set", "exterior_modifier", WALL},
    [ROLE_INNER_WALL] = {"wall_set", "interior_modifier", WALL},
    [ROLE_OUTER_FLOOR] = {"floor_set", "exterior_modifier", FLOOR},
    [ROLE_INNER_FLOOR] = {"floor_set", "interior_modifier", FLOOR},
    [ROLE_ROOF] = {"roof_ceiling_set", "exterior_modifier", CEILING},
    [ROLE_CEILING] = {"roof_ceiling_set", "interior_modifier", CEILING},
    [ROLE_WINDOW] = {"aperture_set", "window_modifier", WINDOW},
    [ROLE_SKYLIGHT] = {"aperture_set", "skylight_modifier", WINDOW},
    [ROLE_OPERABLE_WINDOW] = {"aperture_set", "operable_modifier", WINDOW},
    [ROLE_INNER_WINDOW] = {"aperture_set", "interior_modifier", INNER_WINDOW},
    [ROLE_OUTER_DOOR] = {"door_set", "exterior_modifier", DOOR},
    [ROLE_OVERHEAD_DOOR] = {"door_set", "overhead_modifier", DOOR},
    [ROLE_INNER_DOOR] = {"door_set", "interior_modifier", DOOR},
    [ROLE_OUTER_GLASS_DOOR] = {"door_set", "exterior_glass_modifier", WINDOW},
    [ROLE_INNER_GLASS_DOOR] = {"door_set", "interior_glass_modifier", INNER_WINDOW},
    [ROLE_OUTDOOR_SHADE] = {"shade_set", "exterior_modifier", OUTDOOR_SHADE},
    [ROLE_INDOOR_SHADE] = {"shade_set", "interior_modifier", INDOOR_SHADE},
    [ROLE_CONTEXT] = {NULL, "context_modifier", CONTEXT},
};

/* ---- Finding modifiers and sets ---- */

static const cJSON *global_set(const hbjson_reader *r) {
    return member(r->radiance, "global_modifier_set");
}

/* Of two items with one identifier, the first counts. */
static lambert_status index_add(const model_source *source, json_index *index, const cJSON *array) {
    const cJSON *item;
    cJSON_ArrayForEach(item, array) {
        size_t count = index->names.count;
        TRY(RESERVE(source->memory, index->items, count + 1, source->error));
        index->items[count] = item;
        TRY(names_add(source->memory, &index->names, identifier_of(item), count, source->error));
    }
    return LAMBERT_OK;
}

/* The object that a property names, or holds itself; NULL if there is none. */
static const cJSON *index_find(const json_index *index, const cJSON *property) {
    if (!cJSON_IsString(property))
        return cJSON_IsObject(property) ? property : NULL;
    size_t found = names_find_exact(&index->names, property->valuestring);
    return found == NAME_MISSING ? NULL : index->items[found];
}

lambert_status modifiers_index(hbjson_reader *r) {
    TRY(index_add(r->source, &r->modifiers, member(r->radiance, "modifiers")));
    TRY(index_add(r->source, &r->modifiers, member(global_set(r), "modifiers")));
    return index_add(r->source, &r->sets, member(r->radiance, "modifier_sets"));
}

lambert_status modifier_set_find(const hbjson_reader *r, const cJSON *property, const cJSON **set) {
    *set = index_find(&r->sets, property);
    const char *name = cJSON_GetStringValue(property);
    return *set || !name || strcmp(name, "Generic_Interior_Visible_Modifier_Set") == 0
               ? LAMBERT_OK
               : FAIL_IN(r->source, "the modifier set \"%.100s\" is not defined", name);
}

static bool is_modifier(const cJSON *property) {
    return cJSON_IsString(property) ||
           (cJSON_IsObject(property) && !has_text(property, "type", "Void"));
}

static const char *name_of_modifier(const cJSON *property) {
    return cJSON_IsString(property) ? property->valuestring : identifier_of(property);
}

static const cJSON *modifier_in_set(const cJSON *set, modifier_role role) {
    return member(roles[role].subset ? member(set, roles[role].subset) : set, roles[role].key);
}

/* ---- Materials ---- */

enum { MAX_REALS = 7 };

/* The keys of a type's real arguments, in Radiance's order. */
static const char *const *keys_of(primitive_kind kind) {
    static const char *const glass[MAX_REALS] = {"r_transmissivity", "g_transmissivity",
                                                 "b_transmissivity", "refraction_index"};
    static const char *const light[MAX_REALS] = {"r_emittance", "g_emittance", "b_emittance"};
    static const char *const others[MAX_REALS] = {
        "r_reflectance", "g_reflectance",    "b_reflectance",   "specularity",
        "roughness",     "transmitted_diff", "transmitted_spec"};
    return kind == PRIMITIVE_GLASS ? glass : kind == PRIMITIVE_LIGHT ? light : others;
}

static double default_real(primitive_kind kind, size_t index) {
    if (index == 3)
        return kind == PRIMITIVE_GLASS ? GLASS_INDEX : kind == PRIMITIVE_METAL ? 0.9 : 0;
    return kind == PRIMITIVE_MIRROR ? 1 : 0;
}

static lambert_status read_modifier(const model_source *source, const cJSON *modifier,
                                    model_material *material) {
    const char *type_name = text_member(modifier, "type");
    const primitive_type *type = type_name ? primitive_type_named(type_name) : NULL;
    if (!type || is_surface(type) || type->kind >= PRIMITIVE_OTHER_MATERIAL || type->is_anisotropic)
        return leave_out_named(source, type ? type->name : "modifier", material->name, STAYS_GREY);
    double reals[MAX_REALS] = {0};
    const char *const *keys = keys_of(type->kind);
    for (size_t i = 0; i < MAX_REALS && keys[i]; i++) {
        const cJSON *given = member(modifier, keys[i]);
        bool is_absent = !given || cJSON_IsNull(given);
        reals[i] = is_absent ? default_real(type->kind, i) : cJSON_GetNumberValue(given);
        if (!(reals[i] >= 0 && reals[i] <= MAX_COLOR))
            return FAIL_IN(source, "%s of the modifier \"%.100s\" must be a number from 0 to %g",
                           keys[i], material->name, MAX_COLOR);
    }
    primitive_set_material(type, reals, MAX_REALS, material);
    const cJSON *pattern = member(modifier, "modifier");
    return is_modifier(pattern) && !text_equal_nocase(name_of_modifier(pattern), "void")
               ? leave_out_named(source, "pattern", name_of_modifier(pattern), "")
               : LAMBERT_OK;
}

static lambert_status read_generic(const model_source *source, model_material *material) {
    for (const generic_modifier *g = generics; g < generics + COUNT_OF(generics); g++) {
        if (strcmp(g->identifier, material->name) != 0)
            continue;
        const double reals[MAX_REALS] = {g->grey, g->grey, g->grey};
        const primitive_type *type = primitive_type_named(g->type);
        primitive_set_material(type, reals, type->reals, material);
        return LAMBERT_OK;
    }
    return FAIL_IN(source, "the modifier \"%.100s\" is not defined", material->name);
}

lambert_status modifier_material(hbjson_reader *r, const cJSON *property, const cJSON *set,
                                 modifier_role role, size_t *material) {
    const model_source *source = r->source;
    model *result = r->builder.result;
    if (!is_modifier(property))
        property = modifier_in_set(set, role);
    if (!is_modifier(property))
        property = modifier_in_set(global_set(r), role);
    bool is_given = is_modifier(property);
    model_material fresh = {.name = is_given ? name_of_modifier(property)
                                             : generics[roles[role].generic].identifier};
    *material = names_find_exact(&r->materials, fresh.name);
    if (*material != NAME_MISSING)
        return LAMBERT_OK;
    *material = result->material_count;
    TRY(text_own(source->owner, &fresh.name, source->error));
    const cJSON *modifier = is_given ? index_find(&r->modifiers, property) : NULL;
    TRY(modifier ? read_modifier(source, modifier, &fresh) : read_generic(source, &fresh));
    TRY(names_add(source->memory, &r->materials, fresh.name, *material, source->error));
    return APPEND(source->owner, result->materials, result->material_count, source->error, fresh);
}
