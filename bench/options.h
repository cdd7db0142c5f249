/* The benchmark's command line. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "base/memory.h"

typedef enum mode {
    MODE_ALL,
    MODE_MATRIX,
    MODE_CASE,
    MODE_SCALING,
    MODE_PREVIEW,
    MODE_FRAMES,
    MODE_SHARES,
    MODE_STREET,
    MODE_OFFICE,
    MODE_EXPORT
} mode;

typedef struct bench_options {
    mode mode;
    const char *subject;                    /* the value of the mode's flag, if it has one */
    const char *scene_path, *device_choice; /* NULL if not given */
    size_t patches;                         /* 0 if not given */
    size_t lamps;                           /* of --shares */
    size_t runs;
    bool as_json;
    lambert_scene_options scene_options;
} bench_options;

extern const char USAGE[];

lambert_status bench_options_read(int count, char **words, bench_options *given, arena *memory,
                                  lambert_error *error);

#endif
