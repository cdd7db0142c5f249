/* PLY (Turk 1994), binary or text. A header declares elements and their properties, and the
 * body has a row of those properties for each element. */
#ifndef SCENE_MODEL_PLY_PLY_H
#define SCENE_MODEL_PLY_PLY_H

#include "scene/model/builder.h"
#include "scene/model/scanner.h"

typedef struct ply_type {
    const char *name, *other_name;
    size_t bytes;
    enum { UNSIGNED, SIGNED, REAL } kind;
} ply_type;

/* What a property means to this reader. Lists come last. */
typedef enum ply_role {
    X,
    Y,
    Z,
    NORMAL_X,
    NORMAL_Y,
    NORMAL_Z,
    U,
    V,
    RED,
    GREEN,
    BLUE,
    ALPHA,
    MATERIAL,
    TEXTURE,
    CORNERS,
    CORNER_UVS,
    UNUSED
} ply_role;

typedef struct ply_property {
    const ply_type *type;
    const ply_type *length_type; /* of the count before a list; NULL for a single value */
    ply_role role;
} ply_property;

/* In the order of reading, since each kind refers to the earlier ones. */
typedef enum element_kind { MATERIAL_TABLE, VERTEX, FACE, STRIPS, OTHER } element_kind;

typedef struct ply_element {
    const char *name;
    element_kind kind;
    size_t count, property_count;
    ply_property *properties;
    bool has[UNUSED + 1];
} ply_element;

typedef struct ply_list {
    double *values;
    size_t count;
} ply_list;

typedef struct ply_file {
    const model_source *source;
    scanner *s;
    model_builder builder;

    line_reader header;
    size_t header_bytes;
    bool is_text, is_big_endian, has_floats;
    bool has_alpha; /* of partial opacity; exporters write 0 or the maximum for none */
    ply_element *elements;
    size_t element_count;
    const char **images;
    size_t image_count;

    /* The current row */
    const ply_element *element;
    size_t row;
    double values[CORNERS];
    ply_list corners, uvs;
    size_t skipped; /* the triangles in the rows that were passed over */

    size_t vertex_count, material_count;
    vec3 *positions, *normals;
    texcoord *vertex_uvs;
    color4 *colors, *material_colors;
} ply_file;

/* Writes "path:line: cause" for a text, else "path: cause". */
#define FAIL_IN_ROW(file, ...)                                                                     \
    FAIL_IN_FILE((file)->source->error, (file)->source->path,                                      \
                 (file)->is_text ? (file)->s->line : 0, __VA_ARGS__)

/* ---- header.c ---- */

/* Reads the header, and fails unless it declares a mesh. */
lambert_status ply_read_header(ply_file *file);

/* ---- rows.c ---- */

/* Goes to the start of the first element. */
void ply_seek_body(ply_file *file);

/* Calls `visit` at the start of each row of an element. */
lambert_status ply_visit_rows(ply_file *file, const ply_element *element,
                              lambert_status (*visit)(ply_file *file));

/* Sets the file's `values`, `corners` and `uvs`. */
lambert_status ply_read_row(ply_file *file);

/* Passes over a row, and adds its triangles to the file's `skipped`. */
lambert_status ply_skip_row(ply_file *file);

/* Whether three vertices in a row of strips are a triangle. -1 separates strips, and a repeated
 * vertex joins them. */
static inline bool is_strip_triangle(const double v[3]) {
    return v[0] >= 0 && v[1] >= 0 && v[2] >= 0 && v[0] != v[1] && v[1] != v[2] && v[0] != v[2];
}

#endif
