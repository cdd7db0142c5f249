#include "app/suggest.h"

#include <string.h>

#include "base/names.h"
#include "base/text.h"

void suggestion_consider(suggestion *best, const char *known) {
    const char *typed = best->typed + strspn(best->typed, "-"), *word = known + strspn(known, "-");
    bool is_abbreviation = *typed && text_after(word, typed);
    size_t distance = is_abbreviation ? 1 : edit_distance(typed, word);
    if (distance <= (strlen(word) + 2) / 3 && (!best->nearest || distance < best->distance)) {
        best->nearest = known;
        best->distance = distance;
    }
}
