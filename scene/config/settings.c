/* Parses settings and removals, and applies them to a config. */
#include "scene/config/config.h"

#include "base/file.h"
#include "base/paths.h"

#include <stdio.h>
#include <string.h>

/* ---- Parsing ---- */

static lambert_status parse_section(arena *owner, char *text, config_setting *setting,
                                    lambert_error *error) {
    const char *gap = text + strspn(text, BLANKS);
    gap += strcspn(gap, BLANKS);
    setting->literal = gap + (*gap != '\0');
    TRY(text_own(owner, &setting->literal, error));
    return config_parse_header(text, &setting->kind, &setting->name, error);
}

/* The dot before the key. A frame's decimal point is skipped: that error has its own message. */
static char *find_dot(char *text) {
    char *dot = strrchr(text, '.'), *at = strrchr(text, '@');
    if (!at || at[1 + strspn(at + 1, BLANKS DIGITS "+-.")] != '\0')
        return dot;
    *at = '\0';
    dot = strrchr(text, '.');
    *at = '@';
    return dot;
}

static lambert_status parse_key(arena *owner, char *text, config_setting *setting,
                                lambert_error *error) {
    char *dot = find_dot(text);
    if (!dot)
        return FAIL(error, LAMBERT_BAD_INPUT, "expected section.key=value");
    *dot = '\0';
    TRY(parse_section(owner, text, setting, error));
    return track_parse_key(setting->kind, dot + 1, &setting->key, &setting->frame, error);
}

/* Whether a setting's `word`, up to its =, is a key of its kind that takes a name or path. */
static bool is_text_key(const char *setting, const char *word) {
    char kind[16], key[32];
    setting += strspn(setting, BLANKS);
    word += strspn(word, BLANKS);
    snprintf(kind, sizeof kind, "%.*s", (int)strcspn(setting, BLANKS "."), setting);
    snprintf(key, sizeof key, "%.*s", (int)strcspn(word, BLANKS "="), word);
    for (const key_spec *spec = key_specs; spec < key_specs + KEY_COUNT; spec++)
        if (key_takes_text(spec) && text_equal_nocase(spec->name, key) &&
            text_equal_nocase(section_specs[spec->section].name, kind))
            return true;
    return false;
}

/* The = before the value. Section names may also hold an =, and so may names and paths. */
static char *find_equals(char *setting) {
    char *last = strrchr(setting, '=');
    const char *word = NULL;
    for (char *at = setting; last && at != last; at++) {
        if (*at == '=' && word && is_text_key(setting, word))
            return at;
        if (*at == '.' || *at == '=')
            word = *at == '.' ? at + 1 : NULL;
    }
    return last;
}

static lambert_status parse_setting(arena *owner, char *text, config_setting *setting,
                                    lambert_error *error) {
    char *equals = find_equals(text);
    if (!equals)
        return FAIL(error, LAMBERT_BAD_INPUT, "expected section.key=value");
    *equals = '\0';
    TRY(parse_key(owner, text, setting, error));
    return value_parse(&key_specs[setting->key], equals + 1, &setting->value, error);
}

/* Initialises a setting with its place, and gives a copy of the text for parsing in place. */
static lambert_status begin(arena *owner, const char *text, config_setting *setting, char **copy,
                            lambert_error *error) {
    buffer source = {0};
    TRY(buffer_print(owner, &source, error, "setting \"%.200s\"", text));
    *setting = (config_setting){.key = KEY_COUNT, .place.source = source.bytes};
    return text_copy(owner, text, copy, error);
}

lambert_status setting_parse(arena *owner, const char *text, config_setting *setting,
                             lambert_error *error) {
    char *copy;
    TRY(begin(owner, text, setting, &copy, error));
    return blame(setting->place, parse_setting(owner, copy, setting, error), error);
}

lambert_status setting_parse_removal(arena *owner, const char *text, config_setting *setting,
                                     lambert_error *error) {
    char *copy;
    TRY(begin(owner, text, setting, &copy, error));
    return blame(setting->place, parse_section(owner, copy + 1, setting, error), error);
}

lambert_status setting_parse_key(arena *owner, const char *text, config_setting *setting,
                                 lambert_error *error) {
    char *copy;
    TRY(begin(owner, text, setting, &copy, error));
    return parse_key(owner, copy, setting, error);
}

/* ---- Finding the section ---- */

static bool is_model_material(const scene_config *config, section_kind kind, const char *name) {
    return kind == SECTION_MATERIAL && config->model_materials &&
           names_find_exact(config->model_materials, name) != NAME_MISSING;
}

const char *setting_name(const scene_config *config, const config_setting *setting) {
    bool known =
        names_find_exact(&config->names[setting->kind], setting->literal) != NAME_MISSING ||
        is_model_material(config, setting->kind, setting->literal);
    return known ? setting->literal : setting->name;
}

/* Without a name, a setting means the unnamed section, or else the only one of its kind. */
static lambert_status find_nameless(const scene_config *config, section_kind kind,
                                    config_section **section, lambert_error *error) {
    const char *word = section_specs[kind].name;
    size_t unnamed = names_find_exact(&config->names[kind], word), count = 0;
    if (unnamed != NAME_MISSING) {
        *section = &config->sections[unnamed];
        return LAMBERT_OK;
    }
    *section = config_first(config, kind);
    for (size_t i = 0; i < config->section_count; i++)
        if (config->sections[i].kind == kind && !config->sections[i].removed && count++ == 0)
            *section = &config->sections[i];
    if (count <= 1)
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT, "there are %zu [%s] sections; name one, as in \"%s %s\"",
                count, word, word, (*section)->name);
}

lambert_status setting_find(const scene_config *config, const config_setting *setting,
                            config_section **section, lambert_error *error) {
    const char *name = setting_name(config, setting);
    const name_table *names = &config->names[setting->kind];
    if (!*name)
        return find_nameless(config, setting->kind, section, error);

    /* Materials whose names differ only in letter case each need their own section. */
    bool exact = is_model_material(config, setting->kind, name) &&
                 names_count_nocase(config->model_materials, name) > 1;
    size_t index = exact ? names_find_exact(names, name) : names_find(names, name);
    if (index == NAME_AMBIGUOUS)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "\"%.100s\" fits several sections that differ only in letter case", name);
    *section = index == NAME_MISSING ? NULL : &config->sections[index];
    return LAMBERT_OK;
}

/* ---- Applying ---- */

/* Resolves a path against the scene's folder or, as a shell completes paths, the working folder. */
static lambert_status resolve_path(const scene_config *config, key_value *value,
                                   lambert_error *error) {
    char *beside, *typed;
    TRY(path_resolve(config->memory, config->path, value->text, &beside, error));
    TRY(path_resolve(config->memory, "", value->text, &typed, error));
    bool is_beside = file_exists(beside) || (!file_exists(typed) && path_correct_case(beside));
    value->text = is_beside || !path_correct_case(typed) ? beside : typed;
    return LAMBERT_OK;
}

static lambert_status store(scene_config *config, const config_setting *setting,
                            lambert_error *error) {
    config_section *section;
    TRY(setting_find(config, setting, &section, error));
    if (!section)
        TRY(config_add_section(config, setting->kind, setting_name(config, setting), setting->place,
                               &section, error));
    if (section->removed)
        section->place = setting->place;
    section->removed = false;
    key_value value = setting->value;
    if (key_specs[setting->key].type == VALUE_PATH)
        TRY(resolve_path(config, &value, error));
    return track_store(config, section, setting->key, setting->frame, value, setting->place, error);
}

static lambert_status remove_section(scene_config *config, const config_setting *setting,
                                     lambert_error *error) {
    config_section *section;
    TRY(setting_find(config, setting, &section, error));
    if (section && !section->removed) {
        section->removed = true;
        section->entries = NULL;
        return LAMBERT_OK;
    }
    nearest_name nearest = {.wanted = setting->name};
    FOR_SECTIONS (other, config, setting->kind)
        if (!other->removed)
            nearest_consider(&nearest, other->name);
    return FAIL(error, LAMBERT_BAD_INPUT, "there is no [%s%s%.100s] to remove%s",
                section_specs[setting->kind].name, *setting->name ? " " : "", setting->name,
                nearest.hint);
}

lambert_status setting_apply(scene_config *config, const config_setting *setting,
                             lambert_error *error) {
    lambert_status status = setting->key == KEY_COUNT ? remove_section(config, setting, error)
                                                      : store(config, setting, error);
    return blame(setting->place, status, error);
}
