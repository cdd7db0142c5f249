/* Walks the records of an FBX file, text or binary, without building a tree. A record has a name,
 * values and nested records. Damage ends the walk, and is left for Assimp to report. */
#ifndef SCENE_MODEL_FBX_H
#define SCENE_MODEL_FBX_H

#include "base/memory.h"

enum { FBX_MAX_DEPTH = 8 };

typedef struct fbx_reader {
    const char *start, *next, *end;
    size_t width;       /* of a binary record's counts, in bytes; 0 for text */
    uint32_t version;   /* of a binary file, such as 7400 */
    bool is_big_endian; /* such a file has no records here */

    char name[32]; /* of the current record */
    size_t depth;  /* 1 at the top */

    size_t open_count; /* the records that enclose `next` */
    const char *values_end, *ends[FBX_MAX_DEPTH];
} fbx_reader;

/* The types are the letters of the binary form. A text has only 'S', and 'T' for any other word. */
typedef struct fbx_value {
    char type; /* 0 if the record has no more values */
    const char *bytes;
    size_t size;
    size_t count; /* of a binary array's elements */
    bool is_deflated;
} fbx_value;

fbx_reader fbx_open(const char *bytes, size_t size);
bool fbx_next_record(fbx_reader *r);
fbx_value fbx_next_value(fbx_reader *r);

/* Moves to the values of the current record's array, which a text nests in a further record. */
bool fbx_enter_array(fbx_reader *r);

bool fbx_is_record(const fbx_reader *r, size_t depth, const char *name);
bool fbx_is_text(fbx_value value, const char *text);

/* A value that is no such number gives 0. */
int64_t fbx_integer(fbx_value value);

#endif
