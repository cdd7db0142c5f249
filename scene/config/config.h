/* A scene file and its settings, as sections of typed values that remember where they came from. */
#ifndef SCENE_CONFIG_CONFIG_H
#define SCENE_CONFIG_CONFIG_H

#include "base/names.h"
#include "scene/config/keys.h"

#include <limits.h>

/* A line of a file, or a setting: then `source` quotes it and `line` is 0. What nobody typed, such
 * as the section of a bare model, has no source. */
typedef struct config_place {
    const char *source;
    size_t line;
    bool inherited; /* from a model's own light or camera */
} config_place;

typedef struct config_entry {
    key_id key;
    key_value value; /* at the scene's frame, if there is a track */
    config_place place;
    struct config_entry *next;
    struct config_track *track; /* if the key is given at frames */
} config_entry;

typedef struct config_section {
    section_kind kind;
    bool named;
    bool removed;     /* by an edit; it keeps its place in case a later one brings it back */
    const char *name; /* its kind's, unless it is named */
    config_place place;
    config_entry *entries;
} config_section;

typedef struct scene_config {
    arena *memory;
    const char *path;
    config_section *sections; /* in the order given; they move when one is added */
    size_t section_count;
    name_table names[SECTION_KINDS];   /* to indices of sections */
    const name_table *model_materials; /* their names, once the models are read; else NULL */
} scene_config;

enum { MAX_CONFIG_BYTES = 16 << 20 };

/* ---- Filling ---- */

/* Reads the INI file at config->path. */
lambert_status config_read(scene_config *config, lambert_error *error);

/* Fills `copy` in the arena `owner`, without the removed sections. It may be `config` itself. The
 * path, the tracks and the models' materials are shared. */
lambert_status config_copy(arena *owner, const scene_config *config, scene_config *copy,
                           lambert_error *error);

/* Splits "kind name" in place; the name may be "". */
lambert_status config_parse_header(char *header, section_kind *kind, const char **name,
                                   lambert_error *error);
lambert_status config_parse_key(section_kind kind, const char *name, key_id *key,
                                lambert_error *error);

lambert_status config_add_section(scene_config *config, section_kind kind, const char *name,
                                  config_place place, config_section **section,
                                  lambert_error *error);

/* Replaces what the section had for the key, or for its rivals. */
lambert_status config_store(scene_config *config, config_section *section, key_id key,
                            key_value value, config_place place, lambert_error *error);

/* Fails if a section lacks a key that it needs. Lights and the sun pass until the models are
 * read, since those may supply it. */
lambert_status config_check_complete(const scene_config *config, lambert_error *error);

/* ---- Tracks: keys given at frames, such as "position@48" ---- */

#define NO_FRAME LONG_MIN /* of a key that is given plainly */

typedef struct track_point {
    long frame;
    vec3 numbers;
    size_t line;  /* 0 in a setting */
    size_t order; /* in which the points came */
} track_point;

/* Once settled, the points ascend and no two share a frame. */
typedef struct config_track {
    size_t count;
    track_point *points;
} config_track;

/* Reads "key" or "key@frame". The text is changed. */
lambert_status track_parse_key(section_kind kind, char *text, key_id *key, long *frame,
                               lambert_error *error);

/* Adds a point to the key's track, which replaces a plain value. With NO_FRAME, it is config_store.
 * The entry's own value is stale until tracks_evaluate. */
lambert_status track_store(scene_config *config, config_section *section, key_id key, long frame,
                           key_value value, config_place place, lambert_error *error);

/* Gives a copied config tracks of its own, which may then be added to. */
lambert_status tracks_copy(scene_config *config, lambert_error *error);

/* Sorts all tracks. Of two points at one frame the later stays, unless both are from the file. */
lambert_status tracks_sort(scene_config *config, lambert_error *error);

/* The number of points up to and including a frame. */
size_t track_count_until(const config_track *track, long frame);

/* The key's value at a frame, whether it is animated or not. `up` steers a half turn. */
vec3 track_value(const config_entry *entry, long frame, vec3 up);

/* Sets the value of every animated entry. */
void tracks_evaluate(scene_config *config, long frame, vec3 up);

/* ---- Settings, "section.key=value", which override the file; and removals, "-section" ---- */

typedef struct config_setting {
    section_kind kind;
    const char *name;    /* trimmed and unquoted; "" if there is none */
    const char *literal; /* the name as it stands, since blanks and quotes may be part of it */
    key_id key;          /* KEY_COUNT in a removal */
    long frame;          /* after an @, else NO_FRAME */
    key_value value;
    config_place place;
} config_setting;

/* These read "section.key=value", "-section" and "section.key". Texts are copied to `owner`. */
lambert_status setting_parse(arena *owner, const char *text, config_setting *setting,
                             lambert_error *error);
lambert_status setting_parse_removal(arena *owner, const char *text, config_setting *setting,
                                     lambert_error *error);
lambert_status setting_parse_key(arena *owner, const char *text, config_setting *setting,
                                 lambert_error *error);

/* The name that it means in this config. */
const char *setting_name(const scene_config *config, const config_setting *setting);

/* The section that it means, which may be a removed one; NULL if there is none yet. */
lambert_status setting_find(const scene_config *config, const config_setting *setting,
                            config_section **section, lambert_error *error);

/* A removed section stays in the config until config_copy. */
lambert_status setting_apply(scene_config *config, const config_setting *setting,
                             lambert_error *error);

/* ---- Writing ---- */

/* Appends a section as config_read would read it back, without inherited keys. `file` stands for
 * the path that it gives. */
lambert_status config_write_section(arena *owner, const config_section *section, const char *file,
                                    buffer *text, lambert_error *error);

/* ---- Looking up ---- */

/* Loops over the sections of one kind. None may be added meanwhile. */
#define FOR_SECTIONS(section, config, of_kind)                                                     \
    for (const config_section *section = config_first(config, of_kind); section;                   \
         section = config_next(config, section))

/* The next section of the same kind, or NULL. */
const config_section *config_next(const scene_config *config, const config_section *section);

/* The first section of a kind, or NULL. */
config_section *config_first(const scene_config *config, section_kind kind);

/* NULL if the key was not given. Here and below, a NULL section is one without keys. */
const config_entry *config_given(const config_section *section, key_id key);
const config_entry *config_typed(const config_section *section, key_id key); /* not inherited */
const config_entry *config_alternative_given(const config_section *section, key_id key);

/* What was given, else the key's default, else zero or NULL. */
vec3 config_vector(const config_section *section, key_id key);
double config_number(const config_section *section, key_id key);
int config_choice(const config_section *section, key_id key);
const char *config_text(const config_section *section, key_id key);

/* The path of the model, height map, luminaire or sensor list that a section names, or NULL. */
const char *config_file(const config_section *section);

/* By its type, or else by having a file. Such a light needs no intensity. */
bool config_is_photometric(const config_section *light);

/* Where the key was given, else where the section was. */
config_place config_place_of(const config_section *section, key_id key);

/* ---- Blaming ---- */

/* Puts the place before the message, if the status says that the input was at fault. */
lambert_status blame(config_place place, lambert_status status, lambert_error *error);

#define FAIL_AT(error, place, ...)                                                                 \
    (blame(place, FAIL(error, LAMBERT_BAD_INPUT, __VA_ARGS__), error), LAMBERT_BAD_INPUT)

void warn_at(const lambert_listener *listener, config_place place, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
