#include "sim/device/choice.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank(const device_candidate *offer) {
    if (strcmp(offer->info.type, "gpu") == 0)
        return offer->is_discrete ? 3 : 2;
    return strcmp(offer->info.type, "cpu") == 0 ? 1 : 0;
}

static uint64_t speed(const device_candidate *offer) {
    return (uint64_t)offer->info.compute_units * offer->clock_mhz;
}

static bool is_better(const device_candidate *a, const device_candidate *b) {
    return rank(a) != rank(b) ? rank(a) > rank(b) : speed(a) > speed(b);
}

/* The best device of a type, or of any if that is NULL. The list's count stands for none. */
static size_t best_of_type(candidate_list list, const char *type) {
    size_t best = list.count;
    for (size_t i = 0; i < list.count; i++) {
        if (type && !text_equal_nocase(list.candidates[i].info.type, type))
            continue;
        if (best == list.count || is_better(&list.candidates[i], &list.candidates[best]))
            best = i;
    }
    return best;
}

size_t candidates_default(candidate_list list) {
    return best_of_type(list, NULL);
}

static bool starts_with(const char *name, const char *start) {
    while (*start && lower_case(*name++) == lower_case(*start))
        start++;
    return !*start;
}

static bool contains(const char *name, const char *choice) {
    for (; *choice && *name; name++)
        if (starts_with(name, choice))
            return true;
    return false;
}

/* Counts the devices whose names match, and leaves the last of them in `index`. */
static size_t count_named(candidate_list list, const char *choice,
                          bool (*matches)(const char *name, const char *choice), size_t *index) {
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++) {
        if (matches(list.candidates[i].info.name, choice)) {
            *index = i;
            count++;
        }
    }
    return count;
}

/* More than two digits, such as 4090, are part of a name. */
static bool is_device_number(const char *choice) {
    size_t digits = strspn(choice, "0123456789");
    return digits >= 1 && digits <= 2 && choice[digits] == '\0';
}

static size_t count_matches(candidate_list list, const char *choice, size_t *index) {
    if (text_equal_nocase("cpu", choice) || text_equal_nocase("gpu", choice)) {
        *index = best_of_type(list, choice);
        return *index < list.count;
    }
    if (is_device_number(choice)) {
        *index = strtoul(choice, NULL, 10);
        return *index < list.count;
    }
    size_t count = count_named(list, choice, text_equal_nocase, index);
    return count > 0 ? count : count_named(list, choice, contains, index);
}

static void append_devices(candidate_list list, lambert_error *error) {
    for (size_t i = 0; i < list.count; i++) {
        const lambert_device_info *info = &list.candidates[i].info;
        size_t used = strlen(error->message);
        snprintf(error->message + used, sizeof error->message - used, "%s %u (%s) %s",
                 i == 0 ? "; the devices are" : ",", info->number, info->type, info->name);
    }
}

lambert_status candidates_choose(candidate_list list, const char *choice, size_t *index,
                                 lambert_error *error) {
    if (!choice) {
        *index = candidates_default(list);
        return LAMBERT_OK;
    }
    size_t matches = count_matches(list, choice, index);
    if (matches == 1)
        return LAMBERT_OK;
    lambert_status status =
        matches == 0 ? FAIL(error, LAMBERT_DEVICE_FAILED, "no device matches '%.200s'", choice)
                     : FAIL(error, LAMBERT_BAD_INPUT,
                            "'%.200s' matches %zu devices, so give a number", choice, matches);
    append_devices(list, error);
    return status;
}

size_t candidates_next_alike(candidate_list list, size_t index, unsigned steps) {
    const device_candidate *first = &list.candidates[index];
    while (steps > 0) {
        index = (index + 1) % list.count;
        const device_candidate *next = &list.candidates[index];
        steps -= next->platform == first->platform &&
                 text_equal_nocase(next->info.name, first->info.name);
    }
    return index;
}
