/* Radiance scene files. Each is parsed once into statements, so that a scene's size is known before
 * any !xform is expanded. */
#ifndef SCENE_RADIANCE_RAD_H
#define SCENE_RADIANCE_RAD_H

#include "scene/model/region.h"
#include "scene/radiance/primitives.h"

enum { MAX_RAD_DEPTH = 32, MAX_RAD_COPIES = 1000000 };

/* The transforms from one -a or -i to the next. */
typedef struct xform_stage {
    transform step;
    size_t count;
    bool is_array; /* gives a copy at each of 0 to count - 1 steps; else one, at `count` steps */
} xform_stage;

typedef struct xform_command {
    const char *name, *modifier; /* of -n and -m, or NULL */
    bool is_inverted;
    size_t stage_count;
    xform_stage *stages;
    path_list paths;
    struct rad_file **files; /* by path */
} xform_command;

/* A primitive, or an !xform. Names of modifiers are numbers in the parser's `modifiers`. */
typedef struct rad_statement {
    const primitive_type *type; /* NULL for an !xform */
    const char *name;
    size_t modifier;  /* also an !xform's -m, or NAME_MISSING */
    size_t defined;   /* a modifier's own name */
    size_t reference; /* of an alias, or an illum's alternate material; else RAD_VOID */
    size_t line, first_real, real_count;
    const xform_command *xform;
} rad_statement;

/* What a file comes to with all that it includes. Doubles, so that they cannot overflow. */
typedef struct rad_size {
    double triangles, statements, copies, depth;
} rad_size;

typedef struct rad_file {
    const char *path;
    bool is_complete;
    size_t statement_count, real_count;
    rad_statement *statements;
    double *reals;
    rad_size size;
} rad_file;

enum { RAD_VOID, RAD_INHERIT }; /* the first two names of modifiers */

/* Start with `source` and `dependencies` set, and the rest zero. */
typedef struct rad_parser {
    const model_source *source;
    path_list *dependencies; /* receives each file but the first */
    name_table paths;        /* absolute, to indices of `files` */
    rad_file **files;
    name_table modifiers; /* to indices of `modifier_names` */
    const char **modifier_names;
    size_t depth;
} rad_parser;

/* Parses a file and those that it includes, unless that was done before. */
lambert_status rad_parse(rad_parser *parser, const char *path, rad_file **file);

/* Cuts the next word off a text in place, without its quotes. NULL if there is none. */
char *rad_take_word(char **text);

/* ---- xform.c ---- */

/* Interprets the text after a "!" on the line last read. Gives NULL, and names the command as left
 * out, unless it is one xform of files. */
lambert_status xform_parse(const model_source *source, const line_reader *lines, char *text,
                           xform_command **command);

double xform_copy_count(const xform_command *command);
transform xform_of_copy(const xform_command *command, size_t copy);

/* ---- surfaces.c ---- */

/* About the number of triangles that surface_add gives. */
size_t surface_triangle_count(const rad_statement *surface);

/* Adds a surface's faces to the part that the region's builder has begun. */
lambert_status surface_add(region *r, const rad_statement *surface, const double *reals,
                           const transform *to_model, bool is_inverted);

#endif
