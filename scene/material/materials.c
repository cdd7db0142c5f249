/* Materials come from models, from [material] sections, or from both: the section's keys win. They
 * are joined last, because a section may name a material of a model further down. */
#include "scene/build.h"

#include "scene/material/stock.h"
#include "scene/material/surface.h"

#include <stdio.h>
#include <string.h>

enum { MAX_UNUSED_WARNINGS = 20 };

/* One pass that makes the scene's materials. */
typedef struct material_join {
    scene_builder *builder;
    lambert_scene *scene;
    lambert_error *error;
    scene_material **of_use, **of_section; /* what was made from each so far, or NULL */
    vec3 grey;
    size_t limited_count;
    const char *first_limited;
} material_join;

static lambert_status fail_undefined(const material_join *join, const config_entry *request) {
    const scene_config *config = join->scene->config;
    const material_stock *stock = join->scene->stock;
    nearest_name nearest = {.wanted = request->value.text};
    if (join->scene->loaded)
        return FAIL_AT(join->error, request->place,
                       "material \"%.100s\" is needed here, so an edit cannot remove its section",
                       nearest.wanted);
    for (size_t i = 0; i < config->section_count; i++)
        if (config->sections[i].kind == SECTION_MATERIAL)
            nearest_offer(&nearest, config->sections[i].name);
    for (size_t i = 0; i < stock->use_count; i++)
        if (!stock->uses[i].request)
            nearest_offer(&nearest, stock->uses[i].own.name);
    return FAIL_AT(join->error, request->place, "undefined material \"%.100s\"%s", nearest.wanted,
                   nearest.hint);
}

static lambert_status fail_ambiguous(const material_join *join, config_place place,
                                     const char *name) {
    return FAIL_AT(join->error, place,
                   "\"%.100s\" fits several materials that differ only in letter case", name);
}

static size_t find_section(const scene_config *config, const char *name) {
    return names_find(&config->names[SECTION_MATERIAL], name);
}

/* The index of the section that overrides an offered material, or NAME_MISSING. One that matches in
 * another letter case counts only if it is not meant for another material. */
static lambert_status find_override(const material_join *join, const char *name, size_t *index) {
    const scene_config *config = join->scene->config;
    const name_table *offered = &join->scene->stock->offered;
    *index = find_section(config, name);
    if (*index == NAME_MISSING)
        return LAMBERT_OK;
    if (names_count_alike(offered, name) > 1) {
        const config_section *found = *index == NAME_AMBIGUOUS ? NULL : &config->sections[*index];
        if (found && names_find(offered, found->name) == NAME_AMBIGUOUS)
            return fail_ambiguous(join, found->place, found->name);
        *index = names_find_exact(&config->names[SECTION_MATERIAL], name);
    }
    if (*index == NAME_AMBIGUOUS)
        return FAIL(join->error, LAMBERT_BAD_INPUT,
                    "%s: material \"%.100s\" fits several sections that differ only in letter case",
                    config->path, name);
    return LAMBERT_OK;
}

/* Under a map or vertex colours it is only a factor, which may be white; see material_texel_limit.
 * The white of a map that is missing says nothing about the surface. */
static vec3 own_reflectance(material_join *join, const model_material *own,
                            const scene_material *painted) {
    bool had_map = own->maps[MAP_COLOR].source, has_map = painted->maps[MAP_COLOR].image;
    bool is_factor = has_map || own->has_vertex_colors;
    if (had_map && has_map && (own->map_replaces_color || !own->has_color))
        return (vec3){1, 1, 1};
    if (!own->has_color)
        return own->has_vertex_colors ? (vec3){1, 1, 1} : join->grey;
    double largest = vec_largest(own->reflectance);
    if (largest < 1)
        return own->reflectance;
    if (is_factor)
        return (vec3){own->reflectance.x / largest, own->reflectance.y / largest,
                      own->reflectance.z / largest};
    if (had_map)
        return vec_scale(own->reflectance, join->grey.x / largest);
    if (join->limited_count++ == 0)
        join->first_limited = own->name;
    return vec_scale(own->reflectance, LIMITED_REFLECTANCE / largest);
}

/* Without its map, an emission that is only a factor would light up the whole surface. */
static vec3 own_emission(const model_material *own, const scene_material *painted) {
    bool lost_map = own->maps[MAP_EMISSION].source && !painted->maps[MAP_EMISSION].image;
    return lost_map ? (vec3){0} : own->emission;
}

/* A model's glass that emits, such as a bulb, is taken for its light. */
static lambert_status glaze(const material_join *join, const model_material *own,
                            const config_section *section, scene_material *material) {
    const config_entry *given = config_given(section, MATERIAL_TRANSMITTANCE);
    bool emits = vec_largest(material->emission) > 0;
    color4 tint = !own->gltf_number ? OPAQUE_WHITE : material_map_mean(material, MAP_COLOR);
    vec3 t = emits ? (vec3){0} : own->transmittance;
    material->glass =
        glass_of(given ? given->value.numbers : (vec3){t.x * tint.r, t.y * tint.g, t.z * tint.b});
    if (given && emits && material_is_glass(material))
        return FAIL_AT(join->error, given->place,
                       "glass cannot emit; give \"%.100s\" emission = 0, or no transmittance",
                       own->name);
    return LAMBERT_OK;
}

/* Glass that absorbs nothing would reach 1, at which the solver's bound fails. */
static vec3 glass_reflectance(const scene_glass *glass) {
    const double most = 0.99;
    vec3 share = vec_scale(glass->reflectance, 1 / glass->stopped);
    return (vec3){lesser(share.x, most), lesser(share.y, most), lesser(share.z, most)};
}

static scene_thermal thermal_of(const model_material *own, const config_section *section) {
    bool keeps_own = own->emissivity > 0 && !config_given(section, MATERIAL_EMISSIVITY);
    bool is_held = config_given(section, MATERIAL_TEMPERATURE);
    return (scene_thermal){
        .emissivity = keeps_own ? own->emissivity : config_number(section, MATERIAL_EMISSIVITY),
        .temperature_k = is_held ? config_number(section, MATERIAL_TEMPERATURE) : -1,
        .heat_flux = config_number(section, MATERIAL_HEAT_FLUX),
    };
}

static lambert_status add_material(material_join *join, const model_material *own, size_t index,
                                   scene_material **added) {
    lambert_scene *scene = join->scene;
    const config_section *section = index == NAME_MISSING ? NULL : &scene->config->sections[index];
    size_t number = scene->material_count++;
    scene_material *material = *added = &scene->materials[number];
    if (!scene->loaded)
        TRY(material_paint(join->builder, own, section, material));
    else if (number < scene->loaded->material_count)
        memcpy(material->maps, scene->loaded->materials[number].maps, sizeof material->maps);

    const config_entry *reflectance = config_given(section, MATERIAL_REFLECTANCE);
    const config_entry *emission = config_given(section, MATERIAL_EMISSION);
    material->name = own->name;
    material->emission = emission ? emission->value.numbers : own_emission(own, material);
    material->emission = vec_scale(material->emission, scene->maintenance_factor);
    TRY(glaze(join, own, section, material));
    material->reflectance = material_is_glass(material) ? glass_reflectance(&material->glass)
                            : reflectance               ? reflectance->value.numbers
                                                        : own_reflectance(join, own, material);
    material->has_vertex_colors = own->has_vertex_colors;
    material->has_vertex_alpha = own->has_vertex_alpha;
    material->transparency = own->transparency;
    material->cutoff = own->cutoff;
    material->thermal = thermal_of(own, section);
    if (section)
        join->of_section[index] = material;
    return LAMBERT_OK;
}

static lambert_status join_offered(material_join *join, size_t use) {
    if (join->of_use[use])
        return LAMBERT_OK;
    const model_material *own = &join->scene->stock->uses[use].own;
    size_t section;
    TRY(find_override(join, own->name, &section));
    return add_material(join, own, section, &join->of_use[use]);
}

/* A request means an offered material, or else a plain one that a section alone defines. */
static lambert_status join_request(material_join *join, size_t use) {
    const scene_config *config = join->scene->config;
    const material_stock *stock = join->scene->stock;
    const config_entry *request = stock->uses[use].request;
    const char *name = request->value.text;
    size_t section = find_section(config, name), offered = names_find(&stock->offered, name);
    const char *own_name = offered < NAME_AMBIGUOUS ? stock->uses[offered].own.name : NULL;
    if (own_name && find_section(config, own_name) == section) {
        TRY(join_offered(join, offered));
        join->of_use[use] = join->of_use[offered];
        return LAMBERT_OK;
    }
    if (section == NAME_MISSING && offered == NAME_MISSING)
        return fail_undefined(join, request);
    if (section >= NAME_AMBIGUOUS)
        return fail_ambiguous(join, request->place, name);
    if (!join->of_section[section])
        return add_material(join, &(model_material){.name = config->sections[section].name},
                            section, &join->of_use[use]);
    join->of_use[use] = join->of_section[section];
    return LAMBERT_OK;
}

/* Only materials that a triangle has become the scene's, in the order of their first triangle. */
static lambert_status join_all(scene_builder *builder, material_join *join) {
    lambert_scene *scene = builder->scene;
    const material_stock *stock = scene->stock;
    *join = (material_join){.builder = builder,
                            .scene = scene,
                            .error = builder->error,
                            .grey = config_vector(NULL, MATERIAL_REFLECTANCE)};
    TRY(ALLOCATE(&builder->scratch, join->of_use, stock->use_count, join->error));
    TRY(ALLOCATE(&builder->scratch, join->of_section, scene->config->section_count, join->error));
    TRY(ALLOCATE(&scene->memory, scene->materials, stock->worn_count, join->error));
    scene->material_count = 0;
    for (const uint32_t *use = stock->worn; use < stock->worn + stock->worn_count; use++)
        TRY(stock->uses[*use].request ? join_request(join, *use) : join_offered(join, *use));
    return LAMBERT_OK;
}

static void warn_of_unused(const material_join *join, const lambert_listener *listener) {
    const lambert_scene *scene = join->scene;
    const scene_config *config = scene->config;
    size_t unused = 0;
    for (size_t i = 0; i < config->section_count; i++) {
        const config_section *section = &config->sections[i];
        if (section->kind != SECTION_MATERIAL || join->of_section[i] ||
            ++unused > MAX_UNUSED_WARNINGS)
            continue;
        nearest_name nearest = {.wanted = section->name};
        for (size_t k = 0; k < scene->material_count; k++)
            nearest_offer(&nearest, scene->materials[k].name);
        warn_at(listener, section->place, "nothing uses material \"%.100s\"%s", section->name,
                nearest.hint);
    }
    if (unused > MAX_UNUSED_WARNINGS)
        report_warning(listener, "%s: nothing uses %zu more materials", config->path,
                       unused - MAX_UNUSED_WARNINGS);
}

static void warn_of_limited(const material_join *join, const lambert_listener *listener) {
    char others[48] = "";
    if (join->limited_count > 1)
        snprintf(others, sizeof others, " and %zu more", join->limited_count - 1);
    if (join->limited_count > 0)
        report_warning(listener, "%s: material \"%.100s\"%s would reflect all light; limited to %g",
                       join->scene->path, join->first_limited, others, LIMITED_REFLECTANCE);
}

lambert_status materials_finish(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    material_stock *stock = scene->stock;
    TRY(ALLOCATE(&scene->memory, stock->worn, stock->use_count, builder->error));
    for (size_t i = 0; i < scene->triangle_count; i++) {
        uint32_t use = scene->triangles[i].material;
        if (!stock->uses[use].worn)
            stock->worn[stock->worn_count++] = use;
        stock->uses[use].worn = true;
    }
    material_join join;
    TRY(join_all(builder, &join));
    for (const uint32_t *use = stock->worn; use < stock->worn + stock->worn_count; use++)
        stock->uses[*use].index = (uint32_t)(join.of_use[*use] - scene->materials);
    for (size_t i = 0; i < scene->triangle_count; i++)
        scene->triangles[i].material = stock->uses[scene->triangles[i].material].index;
    warn_of_unused(&join, builder->listener);
    warn_of_limited(&join, builder->listener);
    painting_finish(builder);
    return LAMBERT_OK;
}

/* Among names that differ in letter case alone, removing a section may turn a request elsewhere. */
lambert_status materials_rebuild(scene_builder *builder) {
    const lambert_scene *scene = builder->scene;
    const material_stock *stock = scene->stock;
    material_join join;
    TRY(painting_check_unchanged(builder));
    TRY(join_all(builder, &join));
    for (const uint32_t *use = stock->worn; use < stock->worn + stock->worn_count; use++) {
        uint32_t index = stock->uses[*use].index;
        const char *name = scene->loaded->materials[index].name;
        if (join.of_use[*use] != &scene->materials[index] ||
            strcmp(join.of_use[*use]->name, name) != 0)
            return FAIL(builder->error, LAMBERT_BAD_INPUT,
                        "%s: an edit cannot give the faces of material \"%.100s\" another one",
                        scene->path, name);
    }
    return LAMBERT_OK;
}

static const scene_material *find_exactly(const lambert_scene *scene, const char *name) {
    for (size_t i = 0; i < scene->material_count; i++)
        if (strcmp(scene->materials[i].name, name) == 0)
            return &scene->materials[i];
    return NULL;
}

const scene_material *material_find(const lambert_scene *scene, const char *name) {
    const scene_material *material = find_exactly(scene, name);
    size_t offered = names_find(&scene->stock->offered, name);
    if (material || offered >= NAME_AMBIGUOUS)
        return material;
    return find_exactly(scene, scene->stock->uses[offered].own.name);
}
