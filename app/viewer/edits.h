/* Reading and editing a scene's keys, and the undo history of the edited scenes. */
#ifndef APP_VIEWER_EDITS_H
#define APP_VIEWER_EDITS_H

#include "app/console.h"
#include "app/viewer/geometry.h"

/* As sprintf, into memory from malloc, for names of any length. NULL if memory ran out. */
char *allocate_string(const char *format, ...) PRINTF_LIKE(1, 2);

enum { MAX_EDITS = 8 };

/* Edits for lambert_scene_edit. Start from zeros. A line is NULL if memory ran out, and edits_apply
 * then fails. */
typedef struct edits {
    char *lines[MAX_EDITS];
    size_t count;
} edits;

void edits_add(edits *list, const char *format, ...) PRINTF_LIKE(2, 3);

/* Edits are rounded so that a saved file reads well: to four digits, or for a position to a
 * hundred-thousandth of the `distance` that it is seen from. */
void edits_add_number(edits *list, const char *section, const char *key, double value);
void edits_add_vector(edits *list, const char *section, const char *key, vec3 value);
void edits_add_position(edits *list, const char *section, const char *key, vec3 value,
                        double distance);

/* Sets a camera's exposure, clamped to the key's range. */
void edits_add_stops(edits *list, const char *section, double stops);

/* Makes the edited scene, and empties the list even on failure. */
lambert_status edits_apply(edits *list, const lambert_scene *scene, lambert_scene **edited,
                           lambert_error *error);

/* A section's name without its kind: "light desk" gives "desk". */
const char *section_name(const char *section);

bool scene_has(const lambert_scene *scene, const char *section, const char *key);

/* A key's value, or zero if it has none. A single number fills all three components. */
vec3 scene_get(const lambert_scene *scene, const char *section, const char *key);

enum { MAX_VERSIONS = 100 };

typedef struct version {
    lambert_scene *scene;
    bool is_edited; /* false if it is as loaded from a file */
    bool was_saved;
} version;

typedef struct history {
    version versions[MAX_VERSIONS];
    size_t count, current;
    bool is_open; /* the next edit joins the last undo step, as during a drag */
} history;

/* The history takes ownership of the scene. A loaded scene replaces a current version that was
 * loaded too, but follows an edited one, so that undo brings the edits back. */
void history_add_edited(history *self, lambert_scene *scene);
void history_add_loaded(history *self, lambert_scene *scene);

/* Undoes for a `direction` of -1, and redoes for 1. False if there is no such step. */
bool history_step(history *self, int direction);

void history_release(history *self);

#endif
