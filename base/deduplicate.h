/* Finding equal records in linear time, with a lock-free hash table. */
#ifndef BASE_DEDUPLICATE_H
#define BASE_DEDUPLICATE_H

#include "base/memory.h"

/* Sets first[i] to the first record with the same bytes as record i. `size` is a multiple of 4. */
lambert_status find_duplicates(const void *records, size_t size, size_t count, uint32_t *first,
                               lambert_error *error);

#endif
