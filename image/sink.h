/* Collects in memory what stb's writers put out. */
#ifndef IMAGE_SINK_H
#define IMAGE_SINK_H

#include "base/text.h"

typedef struct sink {
    arena *memory;
    buffer file;
    lambert_status status;
    lambert_error *error;
} sink;

static inline void sink_append(void *context, void *bytes, int size) {
    sink *s = context;
    if (s->status == LAMBERT_OK)
        s->status = buffer_append(s->memory, &s->file, bytes, (size_t)size, s->error);
}

#endif
