/* --frames: which frames of an animation to work on, and what to call their files. */
#ifndef APP_FRAMES_H
#define APP_FRAMES_H

#include <limits.h>

#include "app/arguments.h"

/* Without the flag there is one frame, which has no number: the scene as it was loaded. */
typedef struct frame_range {
    bool numbered;
    long first, step;
    size_t count;
} frame_range;

lambert_status frames_parse(const arguments *given, frame_range *frames, lambert_error *error);

static inline long frame_number(const frame_range *frames, size_t index) {
    return frames->first + (long)index * frames->step;
}

/* Brings a solution to the frame. */
lambert_status frame_seek(const frame_range *frames, size_t index, lambert_solution *solution,
                          lambert_error *error);

/* The last run of # in the file's own name takes the frame's number, padded with zeros. It is an
 * error if several frames would get one name. */
lambert_status frame_path(const frame_range *frames, size_t index, const char *pattern,
                          char path[PATH_MAX], lambert_error *error);

#endif
