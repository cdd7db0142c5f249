/* Keyframe tracks: numbers interpolate linearly, and directions spherically. */
#include "scene/config/config.h"

#include <stdlib.h>
#include <string.h>

/* ---- Filling ---- */

/* Whole numbers cannot be animated: they give the number of lights and the size of the picture. */
static bool can_be_animated(const key_spec *key) {
    bool moves = key->section == SECTION_LIGHT || key->section == SECTION_GROUP ||
                 key->section == SECTION_SUN || key->section == SECTION_SKY ||
                 key->section == SECTION_CAMERA;
    return moves && (key->type == VALUE_NUMBER || key->type == VALUE_VECTOR ||
                     key->type == VALUE_DIRECTION || key->type == VALUE_COLOR ||
                     key->type == VALUE_TINT || key->type == VALUE_TIME);
}

static lambert_status parse_frame(const char *text, long *frame, lambert_error *error) {
    char *end;
    *frame = strtol(text, &end, 10);
    if (end == text || *end || *frame < -LAMBERT_MAX_FRAME || *frame > LAMBERT_MAX_FRAME)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "the frame after @ must be a whole number from %d to %d, not \"%.100s\"",
                    -LAMBERT_MAX_FRAME, LAMBERT_MAX_FRAME, text);
    return LAMBERT_OK;
}

lambert_status track_parse_key(section_kind kind, char *text, key_id *key, long *frame,
                               lambert_error *error) {
    char *at = strchr(text, '@');
    if (at)
        *at = '\0';
    *frame = NO_FRAME;
    TRY(config_parse_key(kind, text_trim(text), key, error));
    if (!at)
        return LAMBERT_OK;
    if (!can_be_animated(&key_specs[*key]))
        return FAIL(
            error, LAMBERT_BAD_INPUT,
            "%s in [%s] cannot be animated; the numbers of lights, groups, sun, sky and cameras "
            "can, except count, width and height",
            key_specs[*key].name, section_specs[kind].name);
    return parse_frame(text_trim(at + 1), frame, error);
}

lambert_status track_store(scene_config *config, config_section *section, key_id key, long frame,
                           key_value value, config_place place, lambert_error *error) {
    if (frame == NO_FRAME)
        return config_store(config, section, key, value, place, error);
    const config_entry *given = config_given(section, key);
    const config_entry *alternative = config_alternative_given(section, key);
    if (alternative && alternative->track)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s is given at frames, so %s cannot be as well",
                    key_specs[alternative->key].name, key_specs[key].name);
    if (!given || !given->track)
        TRY(config_store(config, section, key, value, place, error));

    config_entry *entry = section->entries;
    while (entry->key != key)
        entry = entry->next;
    if (!entry->track)
        TRY(ALLOCATE(config->memory, entry->track, 1, error));
    config_track *track = entry->track;
    size_t order = track->count++;
    TRY(RESERVE(config->memory, track->points, track->count, error));
    track->points[order] = (track_point){frame, value.numbers, place.line, order};
    return LAMBERT_OK;
}

static lambert_status copy_track(arena *owner, config_entry *entry, lambert_error *error) {
    const config_track *shared = entry->track;
    TRY(ALLOCATE(owner, entry->track, 1, error));
    TRY(ALLOCATE(owner, entry->track->points, shared->count, error));
    memcpy(entry->track->points, shared->points, shared->count * sizeof *shared->points);
    entry->track->count = shared->count;
    return LAMBERT_OK;
}

lambert_status tracks_copy(scene_config *config, lambert_error *error) {
    for (size_t i = 0; i < config->section_count; i++)
        for (config_entry *entry = config->sections[i].entries; entry; entry = entry->next)
            if (entry->track)
                TRY(copy_track(config->memory, entry, error));
    return LAMBERT_OK;
}

static int compare_points(const void *first, const void *second) {
    const track_point *a = first, *b = second;
    if (a->frame != b->frame)
        return a->frame < b->frame ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static lambert_status sort_track(const config_entry *entry, const char *path,
                                 lambert_error *error) {
    config_track *track = entry->track;
    qsort(track->points, track->count, sizeof *track->points, compare_points);
    size_t kept = 0;
    for (size_t i = 0; i < track->count; i++) {
        track_point point = track->points[i];
        bool repeats = kept > 0 && track->points[kept - 1].frame == point.frame;
        if (repeats && point.line > 0)
            return FAIL_AT(error, ((config_place){.source = path, .line = point.line}),
                           "repeated key \"%s@%ld\", first on line %zu", key_specs[entry->key].name,
                           point.frame, track->points[kept - 1].line);
        point.order = repeats ? kept - 1 : kept++;
        track->points[point.order] = point;
    }
    track->count = kept;
    return LAMBERT_OK;
}

lambert_status tracks_sort(scene_config *config, lambert_error *error) {
    for (size_t i = 0; i < config->section_count; i++)
        for (config_entry *entry = config->sections[i].entries; entry; entry = entry->next)
            if (entry->track)
                TRY(sort_track(entry, config->path, error));
    return LAMBERT_OK;
}

/* ---- Reading ---- */

size_t track_count_until(const config_track *track, long frame) {
    size_t low = 0, high = track->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (track->points[middle].frame <= frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Linear interpolation that keeps a constant exactly, so that nothing is recomputed for it. */
static double lerp(double from, double to, double fraction) {
    return from == to ? from : from + fraction * (to - from);
}

/* Spherical interpolation along the shorter arc. Opposite directions take the arc through `over`
 * or, if they lie along `over`, through +x. */
static vec3 slerp(vec3 from, vec3 to, double fraction, vec3 over) {
    const double parallel = 1e-9; /* a sine */
    vec3 start = vec_unit(from), end = vec_unit(to), side = perpendicular_part(end, start);
    double angle = atan2(vec_length(side), vec_dot(start, end));
    if (angle < parallel)
        return from;
    if (vec_length(side) < parallel)
        side = perpendicular_part(over, start);
    if (vec_length(side) < parallel)
        side = perpendicular_part((vec3){1, 0, 0}, start);
    return vec_madd(vec_scale(start, cos(fraction * angle)), vec_unit(side), sin(fraction * angle));
}

vec3 track_value(const config_entry *entry, long frame, vec3 up) {
    const config_track *track = entry->track;
    if (!track)
        return entry->value.numbers;
    size_t passed = track_count_until(track, frame);
    const track_point *last = &track->points[passed ? passed - 1 : 0], *next = last + 1;
    if (frame <= last->frame || passed == track->count)
        return last->numbers;

    vec3 from = last->numbers, to = next->numbers;
    double fraction = (double)(frame - last->frame) / (double)(next->frame - last->frame);
    if (key_specs[entry->key].type == VALUE_DIRECTION)
        return slerp(from, to, fraction, entry->key == SUN_DIRECTION ? up : vec_scale(up, -1));
    return (vec3){lerp(from.x, to.x, fraction), lerp(from.y, to.y, fraction),
                  lerp(from.z, to.z, fraction)};
}

void tracks_evaluate(scene_config *config, long frame, vec3 up) {
    for (size_t i = 0; i < config->section_count; i++)
        for (config_entry *entry = config->sections[i].entries; entry; entry = entry->next)
            if (entry->track)
                entry->value.numbers = track_value(entry, frame, up);
}
