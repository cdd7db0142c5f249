/* Looking up names as users type them: in any letter case, or misspelt. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include "base/memory.h"

#define NAME_MISSING SIZE_MAX
#define NAME_AMBIGUOUS (SIZE_MAX - 1)

/* A hash table from borrowed names to indices. A zeroed table is empty and ready. */
typedef struct name_table {
    struct name_slot *slots, *folded_slots; /* by exact spelling, and ignoring letter case */
    size_t count, capacity;
} name_table;

/* Adds a name. A name that is already there keeps its index. */
lambert_status names_add(arena *owner, name_table *table, const char *name, size_t index,
                         lambert_error *error);

/* The index of an exact match, else of the only match that ignores letter case. Otherwise
 * NAME_MISSING or NAME_AMBIGUOUS. */
size_t names_find(const name_table *table, const char *name);
size_t names_find_exact(const name_table *table, const char *name);

/* How many names match, ignoring letter case. */
size_t names_count_nocase(const name_table *table, const char *name);

/* The Levenshtein distance between the first 64 letters of two names, ignoring letter case. */
size_t edit_distance(const char *a, const char *b);

/* The known name nearest to a misspelt one. Set `wanted`, call nearest_consider for each known
 * name, and read `best`, which is NULL if there were none. */
typedef struct nearest_name {
    const char *wanted, *best;
    size_t distance;
    char hint[160]; /* `; the nearest known name is "best"`, or "", to end a message with */
} nearest_name;

void nearest_consider(nearest_name *nearest, const char *known);

#endif
