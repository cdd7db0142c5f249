/* --frames: the range of an animation's frames, and the names of their files. */
#include "app/task.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"

/* Bounds the time spent checking every frame's outputs before the first is rendered. */
enum { MAX_FRAMES_PER_RUN = 1000000 };

const flag frames_flag = {
    .name = "--frames",
    .value = "FIRST[:LAST[:STEP]]",
    .help = "These frames of the scene's animation, LAST included. Default: its first keyed frame.",
};

/* Parses a text such as "1:48:2", and returns the count of numbers; 0 if the text is malformed. */
static size_t split_numbers(const char *text, long numbers[3]) {
    for (size_t count = 0; count < 3;) {
        char *end;
        long number = numbers[count++] = strtol(text, &end, 10);
        if (end == text || number < -LAMBERT_MAX_FRAME || number > LAMBERT_MAX_FRAME)
            return 0;
        if (*end != ':')
            return *end ? 0 : count;
        text = end + 1;
    }
    return 0;
}

lambert_status frames_parse(const arguments *args, frame_range *frames, lambert_error *error) {
    const char *text = flag_value(args, &frames_flag);
    *frames = (frame_range){.count = 1};
    if (!text)
        return LAMBERT_OK;
    long numbers[3];
    size_t count = split_numbers(text, numbers);
    if (count == 0)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "--frames takes %s, whole numbers from %d to %d such as 0:48, not '%s'",
                    frames_flag.value, -LAMBERT_MAX_FRAME, LAMBERT_MAX_FRAME, text);
    long first = numbers[0], last = count > 1 ? numbers[1] : first;
    long step = count > 2 ? numbers[2] : 1;
    if (last < first)
        return FAIL(error, LAMBERT_BAD_INPUT, "--frames %s: LAST is before FIRST", text);
    if (step < 1)
        return FAIL(error, LAMBERT_BAD_INPUT, "--frames %s: STEP must be 1 or more", text);
    *frames = (frame_range){true, first, step, (size_t)((last - first) / step) + 1};
    if (frames->count > MAX_FRAMES_PER_RUN)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "--frames %s: %zu frames are past the limit of %d for one run", text,
                    frames->count, MAX_FRAMES_PER_RUN);
    return LAMBERT_OK;
}

lambert_status frame_seek(const frame_range *frames, size_t index, lambert_solution *solution,
                          lambert_error *error) {
    return frames->numbered ? lambert_solution_seek(solution, frame_number(frames, index), error)
                            : LAMBERT_OK;
}

lambert_status frame_path(const frame_range *frames, size_t index, const char *pattern,
                          char path[PATH_MAX], lambert_error *error) {
    const char *last = strrchr(pattern, '#'), *first = last;
    int length;
    if (frames->numbered && last && !strchr(last, '/')) {
        while (first > pattern && first[-1] == '#')
            first--;
        length = snprintf(path, PATH_MAX, "%.*s%0*ld%s", (int)(first - pattern), pattern,
                          (int)(last + 1 - first), frame_number(frames, index), last + 1);
    } else if (frames->count == 1) {
        length = snprintf(path, PATH_MAX, "%s", pattern);
    } else {
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "%s: all %zu frames would go to this one file; put a run of # in its name for "
                    "their numbers, as in shot-####%s",
                    pattern, frames->count, path_extension(pattern));
    }
    return length < PATH_MAX ? LAMBERT_OK
                             : FAIL(error, LAMBERT_BAD_INPUT, "%.200s: the name is too long", path);
}
