#include "base/names.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

typedef struct name_slot {
    const char *name;
    size_t index;
    size_t spellings; /* the number of names that share the slot */
} name_slot;

/* The slot that holds a name, or the empty one where it belongs: FNV-1a with linear probing. */
static name_slot *slot_of(const name_table *table, const char *name, bool ignore_case) {
    uint32_t hash = 2166136261U;
    for (const char *c = name; *c; c++)
        hash = (hash ^ (uint32_t)(ignore_case ? lower_case(*c) : (unsigned char)*c)) * 16777619U;
    name_slot *slots = ignore_case ? table->folded_slots : table->slots;
    size_t i = hash % table->capacity;
    while (slots[i].name && !(ignore_case ? text_equal_nocase(slots[i].name, name)
                                          : strcmp(slots[i].name, name) == 0))
        i = (i + 1) % table->capacity;
    return &slots[i];
}

static void insert(name_table *table, const char *name, size_t index) {
    name_slot *slot = slot_of(table, name, false);
    if (slot->name)
        return;
    *slot = (name_slot){name, index, 1};
    slot = slot_of(table, name, true);
    *slot = (name_slot){name, index, slot->spellings + 1};
    table->count++;
}

static lambert_status grow(arena *owner, name_table *table, lambert_error *error) {
    name_table larger = {.capacity = 2 * table->capacity + 15};
    TRY(ALLOCATE(owner, larger.slots, 2 * larger.capacity, error));
    larger.folded_slots = larger.slots + larger.capacity;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].name)
            insert(&larger, table->slots[i].name, table->slots[i].index);
    *table = larger;
    return LAMBERT_OK;
}

lambert_status names_add(arena *owner, name_table *table, const char *name, size_t index,
                         lambert_error *error) {
    if (4 * table->count >= 3 * table->capacity)
        TRY(grow(owner, table, error));
    insert(table, name, index);
    return LAMBERT_OK;
}

static size_t find(const name_table *table, const char *name, bool ignore_case) {
    const name_slot *slot = table->count > 0 ? slot_of(table, name, ignore_case) : NULL;
    return !slot || !slot->name ? NAME_MISSING : slot->spellings > 1 ? NAME_AMBIGUOUS : slot->index;
}

size_t names_find_exact(const name_table *table, const char *name) {
    return find(table, name, false);
}

size_t names_find(const name_table *table, const char *name) {
    size_t found = find(table, name, false);
    return found != NAME_MISSING ? found : find(table, name, true);
}

size_t names_count_nocase(const name_table *table, const char *name) {
    return table->count > 0 ? slot_of(table, name, true)->spellings : 0;
}

size_t edit_distance(const char *a, const char *b) {
    enum { LETTERS = 64 };
    size_t row[LETTERS + 1];
    size_t length = strnlen(b, LETTERS);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; i < LETTERS && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < length; j++) {
            size_t replaced = diagonal + (lower_case(a[i]) != lower_case(b[j]));
            diagonal = row[j + 1];
            row[j + 1] = min_size(replaced, 1 + min_size(row[j], row[j + 1]));
        }
    }
    return row[length];
}

void nearest_consider(nearest_name *nearest, const char *known) {
    size_t distance = edit_distance(nearest->wanted, known);
    /* A substring, as "angle" is of "cone_angle", counts as one typing error. */
    if (strstr(known, nearest->wanted))
        distance = min_size(distance, 1);
    if (nearest->best && distance >= nearest->distance)
        return;
    nearest->best = known;
    nearest->distance = distance;
    snprintf(nearest->hint, sizeof nearest->hint, "; the nearest known name is \"%.100s\"", known);
}
