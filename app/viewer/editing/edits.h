/* The keys of a scene, written and read by section. */
#ifndef APP_VIEWER_EDITING_EDITS_H
#define APP_VIEWER_EDITING_EDITS_H

#include "app/console.h"
#include "app/viewer/space.h"

/* For names from a scene, which may have any length. To be freed; NULL if memory ran out. */
char *new_text(const char *format, ...) PRINTF_LIKE(1, 2);

enum { MAX_EDITS = 8 };

/* Starts as zero. A line that memory did not suffice for is NULL, and fails edits_apply. */
typedef struct edits {
    char *lines[MAX_EDITS];
    size_t count;
} edits;

void edits_add(edits *list, const char *format, ...) PRINTF_LIKE(2, 3);

/* These round to what can be seen, so that a saved file reads well: to four digits, or a position
 * to a hundred-thousandth of the distance that it is seen from. */
void edits_add_number(edits *list, const char *section, const char *key, double value);
void edits_add_vector(edits *list, const char *section, const char *key, vec3 value);
void edits_add_position(edits *list, const char *section, const char *key, vec3 value,
                        double distance);

/* Sets a camera's exposure, as far as the key's range allows. */
void edits_add_stops(edits *list, const char *section, double stops);

/* Empties the list, also on failure. */
lambert_status edits_apply(edits *list, const lambert_scene *scene, lambert_scene **edited,
                           lambert_error *error);

/* "light desk" gives "desk". */
const char *section_name(const char *section);

bool scene_has(const lambert_scene *scene, const char *section, const char *key);

/* Zero if there is no such value. One number fills all three. */
vec3 scene_get(const lambert_scene *scene, const char *section, const char *key);

#endif
