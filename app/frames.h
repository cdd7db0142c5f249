/* --frames: the range of an animation's frames, and the names of their files. */
#ifndef APP_FRAMES_H
#define APP_FRAMES_H

#include <limits.h>

#include "app/command.h"

/* Without --frames there is one frame, which has no number: the scene as it was loaded. */
typedef struct frame_range {
    bool numbered;
    long first, step;
    size_t count;
} frame_range;

lambert_status frames_parse(const arguments *args, frame_range *frames, lambert_error *error);

static inline long frame_number(const frame_range *frames, size_t index) {
    return frames->first + (long)index * frames->step;
}

/* Moves a solution to the frame at `index` in the range. */
lambert_status frame_seek(const frame_range *frames, size_t index, lambert_solution *solution,
                          lambert_error *error);

/* Writes the frame's number, padded with zeros, over the last run of # in the file's name. Fails if
 * several frames would get one name. */
lambert_status frame_path(const frame_range *frames, size_t index, const char *pattern,
                          char path[PATH_MAX], lambert_error *error);

#endif
