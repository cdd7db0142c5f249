/* Finding things by the names that users type: in any letter case, or misspelt. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include "base/memory.h"

#define NAME_MISSING SIZE_MAX
#define NAME_AMBIGUOUS (SIZE_MAX - 1)

/* A hash table from names, which it borrows, to indices. Zeroed, it is empty and ready. */
typedef struct name_table {
    struct name_slot *slots, *blind_slots; /* by spelling, and blind to letter case */
    size_t count, capacity;
} name_table;

/* A name that is there already keeps its index. */
lambert_status names_add(arena *owner, name_table *table, const char *name, size_t index,
                         lambert_error *error);

/* The index of the same name, else of the only one that differs in letter case alone. */
size_t names_find(const name_table *table, const char *name);
size_t names_find_exact(const name_table *table, const char *name);

/* How many names are this one, in any letter case. */
size_t names_count_alike(const name_table *table, const char *name);

/* The Levenshtein distance between the first 64 letters of two names, ignoring letter case. */
size_t edit_distance(const char *a, const char *b);

/* Set `wanted`, offer each known name, and read `best`: NULL if none was offered. */
typedef struct nearest_name {
    const char *wanted, *best;
    size_t distance;
    char hint[160]; /* `; the nearest known name is "best"`, or "", to end a message with */
} nearest_name;

void nearest_offer(nearest_name *nearest, const char *known);

#endif
