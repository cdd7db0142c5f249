/* Builds the scene's materials from those of models and from [material] sections, whose keys take
 * precedence. They are resolved last, because a section may name a material of a later model. */
#include "scene/build.h"
#include "scene/material/surface.h"

#include <stdio.h>
#include <string.h>

/* ---- Material slots ---- */

lambert_status materials_begin(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    TRY(ALLOCATE(&scene->memory, scene->slots, 1, builder->error));
    scene->config->model_materials = &scene->slots->defined;
    return LAMBERT_OK;
}

static lambert_status add_slot(scene_builder *builder, material_slot slot, uint32_t *index) {
    material_slots *slots = builder->scene->slots;
    *index = (uint32_t)slots->count;
    return APPEND(&builder->scene->memory, slots->items, slots->count, builder->error, slot);
}

/* Maps of different models never match. */
static bool same_map(const model_map *a, const model_map *b) {
    return a->source == b->source && (!a->source || same_sampling(&a->layout, &b->layout));
}

/* Whether two materials have the same maps and alpha. */
static bool same_texturing(const model_material *a, const model_material *b) {
    for (int kind = 0; kind < MAP_KINDS; kind++)
        if (!same_map(&a->maps[kind], &b->maps[kind]))
            return false;
    return a->has_vertex_colors == b->has_vertex_colors &&
           a->has_vertex_alpha == b->has_vertex_alpha && a->transparency == b->transparency &&
           a->cutoff == b->cutoff &&
           (!a->maps[MAP_COLOR].source || a->ignores_alpha == b->ignores_alpha);
}

static bool same_lobes(const model_material *a, const model_material *b) {
    return same_vec(a->specular, b->specular) && a->roughness == b->roughness &&
           same_vec(a->diffuse_transmittance, b->diffuse_transmittance) &&
           a->is_layered == b->is_layered && a->grazing == b->grazing &&
           a->metallic == b->metallic && a->translucency == b->translucency &&
           a->transmission == b->transmission &&
           same_map(&a->transmission_map, &b->transmission_map);
}

static bool same_material(const model_material *a, const model_material *b) {
    return same_texturing(a, b) && a->has_color == b->has_color &&
           same_vec(a->reflectance, b->reflectance) && same_vec(a->emission, b->emission) &&
           same_lobes(a, b) && a->is_single_sided == b->is_single_sided &&
           a->emits_both_sides == b->emits_both_sides && a->emissivity == b->emissivity;
}

/* Two models may give one name different colours; each then keeps its own. */
lambert_status material_define(scene_builder *builder, const model_material *material,
                               uint32_t *slot) {
    lambert_scene *scene = builder->scene;
    material_slots *slots = scene->slots;
    size_t earlier = names_find_exact(&slots->defined, material->name);
    if (earlier != NAME_MISSING && same_material(&slots->items[earlier].own, material)) {
        *slot = (uint32_t)earlier;
        return LAMBERT_OK;
    }
    material_slot fresh = {.own = *material};
    TRY(text_own(&scene->memory, &fresh.own.name, builder->error));
    TRY(add_slot(builder, fresh, slot));
    return names_add(&scene->memory, &slots->defined, fresh.own.name, *slot, builder->error);
}

lambert_status material_reference(scene_builder *builder, const config_section *section, key_id key,
                                  const char *object, uint32_t *slot) {
    const config_entry *reference = config_given(section, key);
    if (!reference)
        return material_define(builder, &(model_material){.name = object}, slot);
    /* Every instance of a model makes the same reference, and one slot serves them all. */
    const material_slots *slots = builder->scene->slots;
    *slot = (uint32_t)slots->count - 1;
    if (slots->count > 0 && slots->items[*slot].reference == reference)
        return LAMBERT_OK;
    return add_slot(builder, (material_slot){.reference = reference}, slot);
}

/* ---- Resolving slots to materials ---- */

enum { MAX_UNUSED_WARNINGS = 20 };

/* The state of one pass that builds the scene's materials. */
typedef struct material_resolver {
    scene_builder *builder;
    lambert_scene *scene;
    lambert_error *error;
    scene_material **by_slot, **by_section; /* the material built for each so far, or NULL */
    size_t loss_counts[LOSS_KINDS];
    const char *first_with_loss[LOSS_KINDS];
} material_resolver;

static lambert_status fail_undefined(const material_resolver *resolver,
                                     const config_entry *reference) {
    const scene_config *config = resolver->scene->config;
    const material_slots *slots = resolver->scene->slots;
    nearest_name nearest = {.wanted = reference->value.text};
    if (resolver->scene->loaded)
        return FAIL_AT(resolver->error, reference->place,
                       "material \"%.100s\" is needed here, so an edit cannot remove its section",
                       nearest.wanted);
    FOR_SECTIONS (section, config, SECTION_MATERIAL)
        nearest_consider(&nearest, section->name);
    for (size_t i = 0; i < slots->count; i++)
        if (!slots->items[i].reference)
            nearest_consider(&nearest, slots->items[i].own.name);
    return FAIL_AT(resolver->error, reference->place, "undefined material \"%.100s\"%s",
                   nearest.wanted, nearest.hint);
}

static lambert_status fail_ambiguous(const material_resolver *resolver, config_place place,
                                     const char *name) {
    return FAIL_AT(resolver->error, place,
                   "\"%.100s\" fits several materials that differ only in letter case", name);
}

static size_t find_section(const scene_config *config, const char *name) {
    return names_find(&config->names[SECTION_MATERIAL], name);
}

/* Finds the section that overrides a model's material, or NAME_MISSING. A match in another letter
 * case counts only if the section is not meant for another material. */
static lambert_status find_override(const material_resolver *resolver, const char *name,
                                    size_t *index) {
    const scene_config *config = resolver->scene->config;
    const name_table *defined = &resolver->scene->slots->defined;
    *index = find_section(config, name);
    if (*index == NAME_MISSING)
        return LAMBERT_OK;
    if (names_count_nocase(defined, name) > 1) {
        const config_section *found = *index == NAME_AMBIGUOUS ? NULL : &config->sections[*index];
        if (found && names_find(defined, found->name) == NAME_AMBIGUOUS)
            return fail_ambiguous(resolver, found->place, found->name);
        *index = names_find_exact(&config->names[SECTION_MATERIAL], name);
    }
    if (*index == NAME_AMBIGUOUS)
        return FAIL(resolver->error, LAMBERT_BAD_INPUT,
                    "%s: material \"%.100s\" fits several sections that differ only in letter case",
                    config->path, name);
    return LAMBERT_OK;
}

/* Returns the number of layouts. */
static uint32_t assign_layout_slots(scene_texture maps[MAP_KINDS]) {
    uint32_t count = 0;
    for (scene_texture *map = maps; map < maps + MAP_KINDS; map++) {
        const scene_texture *first = maps;
        while (first < map && !(first->image && same_layout(first, map)))
            first++;
        if (map->image)
            map->layout_slot = first < map ? first->layout_slot : count++;
    }
    return count;
}

static scene_thermal thermal_of(const model_material *own, const config_section *section) {
    bool keeps_own = own->emissivity > 0 && !config_given(section, MATERIAL_EMISSIVITY);
    bool has_temperature = config_given(section, MATERIAL_TEMPERATURE);
    return (scene_thermal){
        .emissivity = keeps_own ? own->emissivity : config_number(section, MATERIAL_EMISSIVITY),
        .temperature_k = has_temperature ? config_number(section, MATERIAL_TEMPERATURE) : -1,
        .heat_flux = config_number(section, MATERIAL_HEAT_FLUX),
    };
}

static lambert_status add_material(material_resolver *resolver, const material_slot *slot,
                                   size_t index, scene_material **added) {
    lambert_scene *scene = resolver->scene;
    const config_section *section = index == NAME_MISSING ? NULL : &scene->config->sections[index];
    size_t number = scene->material_count++;
    scene_texture *bound = scene->slots->bound_maps[number];
    if (!scene->loaded)
        TRY(maps_bind(resolver->builder, &slot->own, section, bound));

    scene_material *material = *added = &scene->materials[number];
    *material =
        (scene_material){.name = slot->own.name, .thermal = thermal_of(&slot->own, section)};
    memcpy(material->maps, bound, sizeof material->maps);
    bool losses[LOSS_KINDS] = {0};
    TRY(optics_resolve(slot, section, material, losses, resolver->error));
    losses[LOSS_LAYOUT] = assign_layout_slots(material->maps) > LAYOUT_SLOTS;
    losses[LOSS_ROUGHNESS] = config_number(section, MATERIAL_ROUGHNESS) > 0 &&
                             !material_is_specular(material) && slot->own.transmission == 0;
    material->emission = vec_scale(material->emission, scene->maintenance_factor);
    for (material_loss kind = 0; kind < LOSS_KINDS; kind++)
        if (losses[kind] && resolver->loss_counts[kind]++ == 0)
            resolver->first_with_loss[kind] = material->name;
    if (section)
        resolver->by_section[index] = material;
    return LAMBERT_OK;
}

static lambert_status resolve_defined(material_resolver *resolver, size_t slot) {
    if (resolver->by_slot[slot])
        return LAMBERT_OK;
    const material_slot *defined = &resolver->scene->slots->items[slot];
    size_t section;
    TRY(find_override(resolver, defined->own.name, &section));
    return add_material(resolver, defined, section, &resolver->by_slot[slot]);
}

/* Resolves a name to a model's material, or else to one that only a section defines. */
static lambert_status resolve_reference(material_resolver *resolver, size_t slot) {
    const scene_config *config = resolver->scene->config;
    const material_slots *slots = resolver->scene->slots;
    const config_entry *reference = slots->items[slot].reference;
    const char *name = reference->value.text;
    size_t section = find_section(config, name), defined = names_find(&slots->defined, name);
    const char *own_name = defined < NAME_AMBIGUOUS ? slots->items[defined].own.name : NULL;
    if (own_name && find_section(config, own_name) == section) {
        TRY(resolve_defined(resolver, defined));
        resolver->by_slot[slot] = resolver->by_slot[defined];
        return LAMBERT_OK;
    }
    if (section == NAME_MISSING && defined == NAME_MISSING)
        return fail_undefined(resolver, reference);
    if (section >= NAME_AMBIGUOUS)
        return fail_ambiguous(resolver, reference->place, name);
    if (!resolver->by_section[section])
        return add_material(resolver, &(material_slot){.own.name = config->sections[section].name},
                            section, &resolver->by_slot[slot]);
    resolver->by_slot[slot] = resolver->by_section[section];
    return LAMBERT_OK;
}

/* Builds the materials that triangles use, in order of first use. */
static lambert_status resolve_all(scene_builder *builder, material_resolver *resolver) {
    lambert_scene *scene = builder->scene;
    const material_slots *slots = scene->slots;
    *resolver = (material_resolver){.builder = builder, .scene = scene, .error = builder->error};
    TRY(ALLOCATE(&builder->scratch, resolver->by_slot, slots->count, resolver->error));
    TRY(ALLOCATE(&builder->scratch, resolver->by_section, scene->config->section_count,
                 resolver->error));
    TRY(ALLOCATE(&scene->memory, scene->materials, slots->used_count, resolver->error));
    scene->material_count = 0;
    for (const uint32_t *slot = slots->used; slot < slots->used + slots->used_count; slot++)
        TRY(slots->items[*slot].reference ? resolve_reference(resolver, *slot)
                                          : resolve_defined(resolver, *slot));
    return LAMBERT_OK;
}

static void warn_of_unused(const material_resolver *resolver, const lambert_listener *listener) {
    const lambert_scene *scene = resolver->scene;
    const scene_config *config = scene->config;
    size_t unused = 0;
    FOR_SECTIONS (section, config, SECTION_MATERIAL) {
        if (resolver->by_section[section - config->sections] || ++unused > MAX_UNUSED_WARNINGS)
            continue;
        nearest_name nearest = {.wanted = section->name};
        for (size_t k = 0; k < scene->material_count; k++)
            nearest_consider(&nearest, scene->materials[k].name);
        warn_at(listener, section->place, "nothing uses material \"%.100s\"%s", section->name,
                nearest.hint);
    }
    if (unused > MAX_UNUSED_WARNINGS)
        report_warning(listener, "%s: nothing uses %zu more materials", config->path,
                       unused - MAX_UNUSED_WARNINGS);
}

#define QUOTED(text) #text
#define TEXT_OF(macro) QUOTED(macro)

static void warn_of_losses(const material_resolver *resolver, const lambert_listener *listener) {
    static const char *const texts[LOSS_KINDS] = {
        [LOSS_WHITE] = "would reflect all light; limited to " TEXT_OF(LIMITED_REFLECTANCE),
        [LOSS_GLASS] = "will pass light without some of the pattern or colour of the glass; give "
                       "each pane and frame a plain material of its own",
        [LOSS_LAYOUT] =
            "would need a fourth layout of texture coordinates; maps with it take their mean",
        [LOSS_ROUGHNESS] = "would need a specular share for roughness to have an effect"};
    for (material_loss kind = 0; kind < LOSS_KINDS; kind++) {
        size_t count = resolver->loss_counts[kind];
        char others[48] = "";
        if (count > 1)
            snprintf(others, sizeof others, " and %zu more", count - 1);
        if (count > 0)
            report_warning(listener, "%s: material \"%.100s\"%s %s", resolver->scene->path,
                           resolver->first_with_loss[kind], others, texts[kind]);
    }
}

static lambert_status load_transmission_maps(scene_builder *builder, const model_material *own,
                                             transmission_maps *maps) {
    const scene_config *config = builder->scene->config;
    size_t index = find_section(config, own->name);
    TRY(maps_bind(builder, own, index < NAME_AMBIGUOUS ? &config->sections[index] : NULL,
                  maps->of_kind));
    return map_load(builder, &own->transmission_map, &maps->transmission);
}

/* Fills the `transmission` of each slot, while the triangles still name slots. */
static lambert_status sum_transmission(scene_builder *builder) {
    const lambert_scene *scene = builder->scene;
    transmission_maps **maps;
    TRY(ALLOCATE(&builder->scratch, maps, scene->slots->count, builder->error));
    for (size_t i = 0; i < scene->triangle_count; i++) {
        uint32_t index = scene->triangles[i].material;
        material_slot *slot = &scene->slots->items[index];
        if (slot->own.transmission == 0)
            continue;
        if (!maps[index]) {
            TRY(ALLOCATE(&builder->scratch, maps[index], 1, builder->error));
            TRY(load_transmission_maps(builder, &slot->own, maps[index]));
        }
        transmission_add_triangle(scene, i, &slot->own, maps[index], &slot->transmission);
    }
    return LAMBERT_OK;
}

static void use_slot(material_slots *slots, uint32_t slot) {
    if (!slots->items[slot].used)
        slots->used[slots->used_count++] = slot;
    slots->items[slot].used = true;
}

lambert_status materials_finish(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    material_slots *slots = scene->slots;
    TRY(ALLOCATE(&scene->memory, slots->used, slots->count, builder->error));
    for (size_t i = 0; i < scene->triangle_count; i++)
        use_slot(slots, scene->triangles[i].material);
    for (size_t i = 0; i < scene->blinds_count; i++)
        use_slot(slots, scene->blinds[i].material);
    material_resolver resolver;
    TRY(ALLOCATE(&scene->memory, slots->bound_maps, slots->used_count, builder->error));
    TRY(sum_transmission(builder));
    TRY(resolve_all(builder, &resolver));
    for (const uint32_t *slot = slots->used; slot < slots->used + slots->used_count; slot++)
        slots->items[*slot].index = (uint32_t)(resolver.by_slot[*slot] - scene->materials);
    for (size_t i = 0; i < scene->triangle_count; i++)
        scene->triangles[i].material = slots->items[scene->triangles[i].material].index;
    for (size_t i = 0; i < scene->blinds_count; i++)
        scene->blinds[i].material = slots->items[scene->blinds[i].material].index;
    warn_of_unused(&resolver, builder->listener);
    warn_of_losses(&resolver, builder->listener);
    maps_finish(builder);
    return LAMBERT_OK;
}

/* Fails if a slot would change its material: among names that differ only in letter case, removing
 * a section may redirect a reference. */
lambert_status materials_rebuild(scene_builder *builder) {
    const lambert_scene *scene = builder->scene;
    const material_slots *slots = scene->slots;
    material_resolver resolver;
    TRY(maps_check_unchanged(builder));
    TRY(resolve_all(builder, &resolver));
    for (const uint32_t *slot = slots->used; slot < slots->used + slots->used_count; slot++) {
        uint32_t index = slots->items[*slot].index;
        const char *name = scene->loaded->materials[index].name;
        if (resolver.by_slot[*slot] != &scene->materials[index] ||
            strcmp(resolver.by_slot[*slot]->name, name) != 0)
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
    size_t defined = names_find(&scene->slots->defined, name);
    if (material || defined >= NAME_AMBIGUOUS)
        return material;
    return find_exactly(scene, scene->slots->items[defined].own.name);
}
