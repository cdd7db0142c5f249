/* Wavefront OBJ and MTL files: the statements of both, and the libraries of materials. */
#ifndef SCENE_MODEL_WAVEFRONT_H
#define SCENE_MODEL_WAVEFRONT_H

#include "scene/model/source.h"

#include <string.h>

typedef struct obj_statement {
    char keyword[16]; /* its first letters, in lower case; may be "" */
    char *rest;
} obj_statement;

#define statement_is(statement, word) (memcmp((statement)->keyword, word, sizeof(word)) == 0)

/* Skips empty lines and comments, and joins lines that a backslash continues. False at the end. */
bool statement_next(line_reader *lines, obj_statement *statement);

/* A statement's arguments without the comment: as a row of numbers, as text, or as a name, which
 * loses its double quotes. */
char *statement_numbers(const obj_statement *statement);
char *statement_text(const obj_statement *statement);
char *statement_name(const obj_statement *statement);

/* The .mtl files of a model. Set `source` and `result`, and zero the rest. The result's material 0
 * must be there, and stands for none. */
typedef struct mtl_libraries {
    const model_source *source;
    model *result;
    name_table named, paths;
    name_table materials; /* names to indices in the result */
    size_t defined_count; /* the materials after these are in no library */
    bool warned_of_grey, warned_of_repeat, warned_of_second_color;
} mtl_libraries;

/* Reads the libraries that an "mtllib" statement on a line of the model names. */
lambert_status mtl_add_libraries(mtl_libraries *libraries, char *names, size_t line);

/* Finds the material that a "usemtl" statement names, or adds a grey one. Read all libraries
 * first. */
lambert_status mtl_find(mtl_libraries *libraries, const char *name, size_t line, size_t *material);

#endif
