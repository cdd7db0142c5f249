/* A scene file and its settings, as sections of typed values with their source locations. */
#ifndef SCENE_CONFIG_CONFIG_H
#define SCENE_CONFIG_CONFIG_H

#include "base/names.h"
#include "scene/config/keys.h"

#include <limits.h>

/* A source location: a line of a file, or a setting, which `source` quotes with `line` 0. Generated
 * sections and keys, such as a bare model's, have no source. */
typedef struct config_place {
    const char *source;
    size_t line;
    bool inherited; /* from a model's own light or camera */
} config_place;

typedef struct config_entry {
    key_id key;
    key_value value; /* at the scene's frame, if the key is animated */
    config_place place;
    struct config_entry *next;
    struct config_track *track; /* NULL unless the key is animated */
} config_entry;

typedef struct config_section {
    section_kind kind;
    bool named;
    bool removed; /* by an edit; the section keeps its position in case a later edit restores it */
    const char *name; /* the name of its kind, unless `named` */
    config_place place;
    config_entry *entries;
} config_section;

typedef struct scene_config {
    arena *memory;
    const char *path;
    config_section *sections; /* in the order given; they move when one is added */
    size_t section_count;
    name_table names[SECTION_KINDS];   /* to indices of sections */
    const name_table *model_materials; /* their names; NULL until the models are read */
} scene_config;

enum { MAX_CONFIG_BYTES = 16 << 20 };

/* ---- Filling ---- */

/* Reads the INI file at config->path. */
lambert_status config_read(scene_config *config, lambert_error *error);

/* Copies a config into `owner`, without removed sections. `copy` may be `config` itself. The path,
 * the tracks and the models' materials are shared. */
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

/* Stores a value, replacing any that the section has for the key or its alternatives. */
lambert_status config_store(scene_config *config, config_section *section, key_id key,
                            key_value value, config_place place, lambert_error *error);

/* Fails if a section lacks a required key. Lights and the sun pass until the models are read, since
 * a model may supply their keys. */
lambert_status config_check_complete(const scene_config *config, lambert_error *error);

/* ---- Tracks: keys given at frames, such as "position@48" ---- */

#define NO_FRAME LONG_MIN /* the frame of a key that is not animated */

typedef struct track_point {
    long frame;
    vec3 numbers;
    size_t line;  /* 0 in a setting */
    size_t order; /* of insertion, to make sorting stable */
} track_point;

/* An animated key's values. After tracks_sort, the frames strictly ascend. */
typedef struct config_track {
    size_t count;
    track_point *points;
} config_track;

/* Parses "key" or "key@frame", and modifies the text. */
lambert_status track_parse_key(section_kind kind, char *text, key_id *key, long *frame,
                               lambert_error *error);

/* Adds a point to the key's track, which replaces a plain value. With NO_FRAME, calls config_store.
 * The entry's `value` is stale until tracks_evaluate. */
lambert_status track_store(scene_config *config, config_section *section, key_id key, long frame,
                           key_value value, config_place place, lambert_error *error);

/* Replaces a copied config's shared tracks with copies that may be modified. */
lambert_status tracks_copy(scene_config *config, lambert_error *error);

/* Sorts all tracks. Of two points at one frame the later stays; two from the file are an error. */
lambert_status tracks_sort(scene_config *config, lambert_error *error);

/* The number of points up to and including a frame. */
size_t track_count_until(const config_track *track, long frame);

/* The key's value at a frame, animated or not. `up` chooses the arc between opposite directions. */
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

/* Parse "section.key=value", "-section" and "section.key", copying texts to `owner`. */
lambert_status setting_parse(arena *owner, const char *text, config_setting *setting,
                             lambert_error *error);
lambert_status setting_parse_removal(arena *owner, const char *text, config_setting *setting,
                                     lambert_error *error);
lambert_status setting_parse_key(arena *owner, const char *text, config_setting *setting,
                                 lambert_error *error);

/* The name of the section that a setting refers to. */
const char *setting_name(const scene_config *config, const config_setting *setting);

/* Finds a setting's section, which may be a removed one; NULL if there is none yet. */
lambert_status setting_find(const scene_config *config, const config_setting *setting,
                            config_section **section, lambert_error *error);

/* Stores a value or removes a section. A removed section stays in the config until config_copy. */
lambert_status setting_apply(scene_config *config, const config_setting *setting,
                             lambert_error *error);

/* ---- Writing ---- */

/* Appends a section as config_read would read it back, without inherited keys. `file` replaces the
 * section's path. */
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

/* A key's entry, or NULL if it was not given. All these lookups take a NULL section as empty. */
const config_entry *config_given(const config_section *section, key_id key);
const config_entry *config_typed(const config_section *section, key_id key); /* not inherited */
const config_entry *config_alternative_given(const config_section *section, key_id key);

/* A key's value, else its default, else zero or NULL. */
vec3 config_vector(const config_section *section, key_id key);
double config_number(const config_section *section, key_id key);
int config_choice(const config_section *section, key_id key);
const char *config_text(const config_section *section, key_id key);

/* The path of the file that a section names, such as a model or an image; or NULL. */
const char *config_file(const config_section *section);

/* Whether a light is photometric, by its type or else by having a file. */
bool config_is_photometric(const config_section *light);

/* Where the key was given, else where the section was. */
config_place config_place_of(const config_section *section, key_id key);

/* ---- Messages ---- */

/* Prefixes the error's message with the place, if the status is LAMBERT_BAD_INPUT. */
lambert_status blame(config_place place, lambert_status status, lambert_error *error);

#define FAIL_AT(error, place, ...)                                                                 \
    (blame(place, FAIL(error, LAMBERT_BAD_INPUT, __VA_ARGS__), error), LAMBERT_BAD_INPUT)

void warn_at(const lambert_listener *listener, config_place place, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
