/* Adds, copies, checks and looks up a config's sections and keys. */
#include "scene/config/config.h"

#include "base/locale.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

lambert_status config_parse_header(char *header, section_kind *kind, const char **name,
                                   lambert_error *error) {
    const char *word = text_take_word(&header);
    *name = text_unquote(header);
    for (*kind = 0; *kind < SECTION_KINDS; ++*kind) {
        const section_spec *spec = &section_specs[*kind];
        if (!text_equal_nocase(spec->name, word))
            continue;
        if (**name && !spec->takes_name)
            return FAIL(error, LAMBERT_BAD_INPUT, "[%s] takes no name: a scene has only one",
                        spec->name);
        return LAMBERT_OK;
    }
    nearest_name nearest = {.wanted = word};
    for (size_t i = 0; i < SECTION_KINDS; i++)
        nearest_consider(&nearest, section_specs[i].name);
    return FAIL(error, LAMBERT_BAD_INPUT, "unknown section \"%.100s\"%s", word, nearest.hint);
}

lambert_status config_parse_key(section_kind kind, const char *name, key_id *key,
                                lambert_error *error) {
    *key = key_find(kind, name);
    if (*key != KEY_COUNT)
        return LAMBERT_OK;
    nearest_name nearest = {.wanted = name};
    for (size_t i = 0; i < KEY_COUNT; i++)
        if (key_specs[i].section == kind)
            nearest_consider(&nearest, key_specs[i].name);
    return FAIL(error, LAMBERT_BAD_INPUT, "unknown key \"%.100s\" in [%s]%s", name,
                section_specs[kind].name, nearest.hint);
}

lambert_status config_add_section(scene_config *config, section_kind kind, const char *name,
                                  config_place place, config_section **section,
                                  lambert_error *error) {
    TRY(RESERVE(config->memory, config->sections, config->section_count + 1, error));
    *section = &config->sections[config->section_count++];
    **section = (config_section){.kind = kind,
                                 .named = *name != '\0',
                                 .name = *name ? name : section_specs[kind].name,
                                 .place = place};
    return names_add(config->memory, &config->names[kind], (*section)->name,
                     config->section_count - 1, error);
}

static bool lists_as_alternative(key_id a, key_id b) {
    return key_specs[a].alternative && strcmp(key_specs[a].alternative, key_specs[b].name) == 0;
}

static bool are_alternatives(key_id key, key_id other) {
    return lists_as_alternative(key, other) || lists_as_alternative(other, key);
}

lambert_status config_store(scene_config *config, config_section *section, key_id key,
                            key_value value, config_place place, lambert_error *error) {
    config_entry **link = &section->entries;
    while (*link && (*link)->key != key && !are_alternatives(key, (*link)->key))
        link = &(*link)->next;
    if (!*link)
        TRY(ALLOCATE(config->memory, *link, 1, error));
    **link = (config_entry){key, value, place, (*link)->next, NULL};
    for (config_entry *kept = *link; kept; kept = kept->next)
        while (kept->next && are_alternatives(key, kept->next->key))
            kept->next = kept->next->next;
    return LAMBERT_OK;
}

/* The source of a line is the config's path, which is shared. */
static lambert_status copy_place(arena *owner, config_place *place, lambert_error *error) {
    return place->source && place->line == 0 ? text_own(owner, &place->source, error) : LAMBERT_OK;
}

static lambert_status copy_section(scene_config *config, config_section section,
                                   lambert_error *error) {
    config_section *copy;
    TRY(text_own(config->memory, &section.name, error));
    TRY(copy_place(config->memory, &section.place, error));
    TRY(config_add_section(config, section.kind, section.named ? section.name : "", section.place,
                           &copy, error));
    config_entry **link = &copy->entries;
    for (const config_entry *given = section.entries; given; given = given->next) {
        config_entry *entry;
        TRY(ALLOCATE(config->memory, entry, 1, error));
        *entry = *given;
        TRY(copy_place(config->memory, &entry->place, error));
        if (key_takes_text(&key_specs[entry->key]))
            TRY(text_own(config->memory, &entry->value.text, error));
        *link = entry;
        link = &entry->next;
    }
    return LAMBERT_OK;
}

lambert_status config_copy(arena *owner, const scene_config *config, scene_config *copy,
                           lambert_error *error) {
    scene_config fresh = {
        .memory = owner, .path = config->path, .model_materials = config->model_materials};
    for (size_t i = 0; i < config->section_count; i++)
        if (!config->sections[i].removed)
            TRY(copy_section(&fresh, config->sections[i], error));
    *copy = fresh;
    return LAMBERT_OK;
}

/* Reports a missing key, and suggests a similar name: a section that a setting made is often a
 * misspelling of one in the file, and any section may misspell a model's light. */
static lambert_status fail_incomplete(const scene_config *config, const config_section *section,
                                      const key_spec *key, lambert_error *error) {
    nearest_name nearest = {.wanted = section->name};
    FOR_SECTIONS (other, config, section->kind)
        if (other->place.inherited || (other < section && section->place.line == 0))
            nearest_consider(&nearest, other->name);
    return FAIL_AT(error, section->place, "[%s%s%.100s] needs %s%s%s%s",
                   section_specs[section->kind].name, section->named ? " " : "",
                   section->named ? section->name : "", key->name, key->alternative ? " or " : "",
                   key->alternative ? key->alternative : "", nearest.hint);
}

lambert_status config_check_complete(const scene_config *config, lambert_error *error) {
    for (size_t i = 0; i < config->section_count; i++) {
        const config_section *section = &config->sections[i];
        if (!config->model_materials &&
            (section->kind == SECTION_LIGHT || section->kind == SECTION_SUN))
            continue;
        for (key_id key = 0; key < KEY_COUNT; key++) {
            const key_spec *spec = &key_specs[key];
            if (key == LIGHT_INTENSITY && config_is_photometric(section))
                continue;
            if ((key == SUN_LATITUDE || key == SUN_LONGITUDE) &&
                config_first(config, SECTION_WEATHER))
                continue;
            if (spec->required && spec->section == section->kind && !config_given(section, key) &&
                !config_alternative_given(section, key))
                return fail_incomplete(config, section, spec, error);
        }
    }
    return LAMBERT_OK;
}

config_section *config_first(const scene_config *config, section_kind kind) {
    for (size_t i = 0; i < config->section_count; i++)
        if (config->sections[i].kind == kind)
            return &config->sections[i];
    return NULL;
}

const config_section *config_next(const scene_config *config, const config_section *section) {
    const config_section *end = config->sections + config->section_count;
    for (const config_section *next = section + 1; next < end; next++)
        if (next->kind == section->kind)
            return next;
    return NULL;
}

const config_entry *config_given(const config_section *section, key_id key) {
    const config_entry *entry = section ? section->entries : NULL;
    while (entry && entry->key != key)
        entry = entry->next;
    return entry;
}

const config_entry *config_typed(const config_section *section, key_id key) {
    const config_entry *entry = config_given(section, key);
    return entry && !entry->place.inherited ? entry : NULL;
}

const config_entry *config_alternative_given(const config_section *section, key_id key) {
    const config_entry *entry = section ? section->entries : NULL;
    while (entry && !are_alternatives(key, entry->key))
        entry = entry->next;
    return entry;
}

static vec3 default_of(const key_spec *key) {
    char text[32];
    key_value value;
    lambert_error unused;
    snprintf(text, sizeof text, "%s", key->fallback);
    return value_parse(key, text, &value, &unused) == LAMBERT_OK ? value.numbers : (vec3){0};
}

vec3 config_vector(const config_section *section, key_id key) {
    const config_entry *entry = config_given(section, key);
    if (entry)
        return entry->value.numbers;
    return key_specs[key].fallback ? default_of(&key_specs[key]) : (vec3){0};
}

double config_number(const config_section *section, key_id key) {
    return config_vector(section, key).x;
}

int config_choice(const config_section *section, key_id key) {
    return (int)config_number(section, key);
}

const char *config_text(const config_section *section, key_id key) {
    const config_entry *entry = config_given(section, key);
    return entry ? entry->value.text : NULL;
}

const char *config_file(const config_section *section) {
    key_id file = section->kind == SECTION_MATERIAL ? MATERIAL_TEXTURE
                  : section->kind == SECTION_SKY    ? SKY_IMAGE
                                                    : key_find(section->kind, "file");
    return file < KEY_COUNT ? config_text(section, file) : NULL;
}

bool config_is_photometric(const config_section *light) {
    if (config_given(light, LIGHT_TYPE))
        return config_choice(light, LIGHT_TYPE) == TYPE_PHOTOMETRIC;
    return config_given(light, LIGHT_FILE);
}

config_place config_place_of(const config_section *section, key_id key) {
    const config_entry *entry = config_given(section, key);
    return entry ? entry->place : section->place;
}

lambert_status blame(config_place place, lambert_status status, lambert_error *error) {
    if (status == LAMBERT_BAD_INPUT && place.source)
        error_locate(error, place.source, place.line);
    return status;
}

void warn_at(const lambert_listener *listener, config_place place, const char *format, ...) {
    lambert_error text;
    va_list values;
    va_start(values, format);
    plain_vprint(text.message, sizeof text.message, format, values);
    va_end(values);
    blame(place, LAMBERT_BAD_INPUT, &text);
    report_warning(listener, "%s", text.message);
}
