/* Lists a scene's key frames, and finds the errors that arise only between them. */
#include "scene/build.h"

#include <stdlib.h>

/* ---- Errors between key frames ---- */

/* The difference of two keys' values along some axes, which must not be zero at any frame. */
typedef struct key_difference {
    const config_entry *ends[2]; /* the first may be NULL, for the origin */
    vec3 axes;                   /* 1 for each axis that counts, else 0 */
} key_difference;

static vec3 end_at(const key_difference *difference, int end, long frame) {
    const config_entry *entry = difference->ends[end];
    return vec_mul(entry ? track_value(entry, frame, (vec3){0}) : (vec3){0}, difference->axes);
}

static vec3 difference_at(const key_difference *difference, long frame) {
    return vec_sub(end_at(difference, 1, frame), end_at(difference, 0, frame));
}

static const config_track *track_of(const key_difference *difference, int end) {
    return difference->ends[end] ? difference->ends[end]->track : NULL;
}

/* The next frame at which either end has a key; after the last, the frame itself. */
static long next_key(const key_difference *difference, long frame) {
    long next = LONG_MAX;
    for (int end = 0; end < 2; end++) {
        const config_track *track = track_of(difference, end);
        size_t passed = track ? track_count_until(track, frame) : 0;
        if (track && passed < track->count && track->points[passed].frame < next)
            next = track->points[passed].frame;
    }
    return next == LONG_MAX ? frame : next;
}

/* The frame from `key` to the next key frame at which the difference is zero, or NO_FRAME. The
 * difference is linear there, so only the frame of its minimum needs a test. */
static long find_zero_frame(const key_difference *difference, long key) {
    const double rounding = 1e-12;
    long next = next_key(difference, key);
    vec3 start = difference_at(difference, key),
         change = vec_sub(difference_at(difference, next), start);
    double square = vec_dot(change, change);
    double fraction = square > 0 ? clamp(-vec_dot(start, change) / square, 0, 1) : 0;
    long frame = key + lround(fraction * (double)(next - key));
    double size = vec_length(change) + vec_length(end_at(difference, 1, frame));
    return vec_length(difference_at(difference, frame)) <= rounding * size ? frame : NO_FRAME;
}

static lambert_status check_nonzero(key_difference difference, const char *message,
                                    lambert_error *error) {
    for (int end = 0; end < 2; end++) {
        const config_track *track = track_of(&difference, end);
        for (size_t i = 0; track && i < track->count; i++) {
            long frame = find_zero_frame(&difference, track->points[i].frame);
            if (frame != NO_FRAME)
                return FAIL_AT(error, difference.ends[1]->place, "%s at frame %ld", message, frame);
        }
    }
    return LAMBERT_OK;
}

static lambert_status check_aim(const config_section *section, key_id position, key_id target,
                                const char *message, lambert_error *error) {
    key_difference difference = {{config_given(section, position), config_given(section, target)},
                                 {1, 1, 1}};
    return difference.ends[0] && difference.ends[1] ? check_nonzero(difference, message, error)
                                                    : LAMBERT_OK;
}

static lambert_status check_light(const config_section *section, lambert_error *error) {
    for (int axis = 0; axis < 3; axis++) {
        key_difference difference = {{NULL, config_given(section, LIGHT_SPACING)},
                                     {axis == 0, axis == 1, axis == 2}};
        if (vec_axis(config_vector(section, LIGHT_COUNT), axis) > 1)
            TRY(check_nonzero(difference, "spacing puts the lights of a row in one place", error));
    }
    return check_aim(section, LIGHT_POSITION, LIGHT_TARGET, "target is where the light itself is",
                     error);
}

/* Each key's range is convex, so only a relation of two keys can fail between valid key frames. */
static lambert_status check_between_keys(const scene_config *config, lambert_error *error) {
    for (size_t i = 0; i < config->section_count; i++) {
        const config_section *section = &config->sections[i];
        if (section->kind == SECTION_LIGHT)
            TRY(check_light(section, error));
        if (section->kind == SECTION_CAMERA)
            TRY(check_aim(section, CAMERA_POSITION, CAMERA_TARGET,
                          "target is where the camera itself is", error));
    }
    return LAMBERT_OK;
}

/* ---- Key frames ---- */

static int compare_frames(const void *first, const void *second) {
    long a = *(const long *)first, b = *(const long *)second;
    return (a > b) - (a < b);
}

static lambert_status add_frames(lambert_scene *scene, const config_track *track,
                                 lambert_error *error) {
    TRY(RESERVE(&scene->memory, scene->key_frames, scene->key_frame_count + track->count, error));
    for (size_t i = 0; i < track->count; i++)
        scene->key_frames[scene->key_frame_count++] = track->points[i].frame;
    return LAMBERT_OK;
}

static lambert_status list_key_frames(lambert_scene *scene, lambert_error *error) {
    const scene_config *config = scene->config;
    scene->key_frames = NULL;
    scene->key_frame_count = 0;
    for (size_t i = 0; i < config->section_count; i++)
        for (const config_entry *entry = config->sections[i].entries; entry; entry = entry->next)
            if (entry->track)
                TRY(add_frames(scene, entry->track, error));
    if (!scene->key_frames)
        return LAMBERT_OK;

    long *frames = scene->key_frames;
    qsort(frames, scene->key_frame_count, sizeof *frames, compare_frames);
    size_t kept = 1;
    for (size_t i = 1; i < scene->key_frame_count; i++)
        if (frames[i] != frames[kept - 1])
            frames[kept++] = frames[i];
    scene->key_frame_count = kept;
    return LAMBERT_OK;
}

lambert_status animation_build(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    TRY(tracks_sort(scene->config, builder->error));
    TRY(check_between_keys(scene->config, builder->error));
    TRY(list_key_frames(scene, builder->error));
    if (scene->key_frame_count > 0 && !scene->is_animated)
        scene->frame = scene->key_frames[0];
    scene->is_animated = scene->key_frame_count > 0;
    tracks_evaluate(scene->config, scene->frame, scene->up);
    return LAMBERT_OK;
}

bool animation_changes(const scene_config *config, section_kind kind) {
    FOR_SECTIONS (section, config, kind)
        for (const config_entry *entry = section->entries; entry; entry = entry->next)
            if (entry->track)
                return true;
    return false;
}
