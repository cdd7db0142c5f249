/* Makes a mesh of a PLY file's materials, vertices, faces and strips. */
#include "scene/model/ply/ply.h"

#include <float.h>

/* ---- Vertices and materials ---- */

static float to_float(double value) {
    return fabs(value) <= FLT_MAX ? (float)value : NAN;
}

static texcoord uv_of(const double values[2]) {
    return (texcoord){to_float(values[0]), to_float(1 - values[1])};
}

/* The row's own colour, else that of its material. False if it has neither. */
static bool find_color(const ply_file *file, color4 *color) {
    const bool *has = file->element->has;
    const double *values = file->values;
    *color = (color4){to_float(values[RED]), to_float(values[GREEN]), to_float(values[BLUE]), 1};
    if (has[RED] && has[GREEN] && has[BLUE])
        return true;
    *color = OPAQUE_WHITE;
    if (!has[MATERIAL] || file->material_count == 0)
        return false;
    if (values[MATERIAL] >= 0 && values[MATERIAL] < (double)file->material_count)
        *color = file->material_colors[(size_t)values[MATERIAL]];
    return true;
}

static lambert_status read_material(ply_file *file) {
    color4 color;
    TRY(ply_read_row(file));
    if (!find_color(file, &color))
        return LAMBERT_OK;
    return APPEND(file->source->memory, file->material_colors, file->material_count,
                  file->source->error, color);
}

static lambert_status read_vertex(ply_file *file) {
    arena *memory = file->source->memory;
    lambert_error *error = file->source->error;
    size_t count[3] = {file->row, file->row, file->row};
    color4 color;
    TRY(ply_read_row(file));
    if (file->element->has[NORMAL_X])
        TRY(APPEND(memory, file->normals, count[0], error, vec_load(&file->values[NORMAL_X])));
    if (file->element->has[U] && file->element->has[V])
        TRY(APPEND(memory, file->vertex_uvs, count[1], error, uv_of(&file->values[U])));
    if (find_color(file, &color))
        TRY(APPEND(memory, file->colors, count[2], error, color));
    return APPEND(memory, file->positions, file->vertex_count, error, vec_load(&file->values[X]));
}

/* ---- Faces ---- */

/* Adds a corner of the row's list. A vertex's colour overrides the face's. */
static lambert_status add_corner(ply_file *file, size_t index, const color4 *face_color) {
    double number = file->corners.values[index];
    if (!(number >= 0 && number < (double)file->vertex_count))
        return FAIL_IN_ROW(file, "a face uses vertex %.0f, but there are only %zu", number,
                           file->vertex_count);
    size_t vertex = (size_t)number;
    face_corner corner = {vertex,
                          &file->positions[vertex],
                          file->normals ? &file->normals[vertex] : NULL,
                          {file->vertex_uvs ? &file->vertex_uvs[vertex] : NULL},
                          file->colors ? &file->colors[vertex] : face_color};
    texcoord own;
    if (file->uvs.count == 2 * file->corners.count) {
        own = uv_of(&file->uvs.values[2 * index]);
        corner.uvs[0] = &own;
    }
    return model_add_corner(&file->builder, &corner);
}

/* Each image has its material, and a last one has no image. */
static void choose_material(ply_file *file) {
    double image = file->values[TEXTURE];
    bool has_image = image >= 0 && image < (double)file->image_count;
    model_use_material(&file->builder, has_image ? (size_t)image : file->image_count);
}

/* Faces of one or two corners are points and edges. */
static lambert_status read_face(ply_file *file) {
    TRY(ply_read_row(file));
    if (file->corners.count < 3)
        return LAMBERT_OK;
    color4 color;
    bool has_color = find_color(file, &color);
    choose_material(file);
    for (size_t i = 0; i < file->corners.count; i++)
        TRY(add_corner(file, i, has_color ? &color : NULL));
    return model_end_face(&file->builder);
}

/* Every other triangle of a strip runs clockwise. */
static lambert_status read_strips(ply_file *file) {
    TRY(ply_read_row(file));
    color4 color;
    bool has_color = find_color(file, &color);
    choose_material(file);
    for (size_t i = 0, start = 0; i + 2 < file->corners.count; i++) {
        start = file->corners.values[i] < 0 ? i + 1 : start;
        if (!is_strip_triangle(&file->corners.values[i]))
            continue;
        size_t odd = (i - start) % 2, order[3] = {i + odd, i + 1 - odd, i + 2};
        for (int k = 0; k < 3; k++)
            TRY(add_corner(file, order[k], has_color ? &color : NULL));
        TRY(model_end_face(&file->builder));
    }
    return LAMBERT_OK;
}

/* ---- The whole file ---- */

/* Reads the elements kind by kind. Going back is needed only if the file has another order. */
static lambert_status read_body(ply_file *file) {
    static lambert_status (*const readers[OTHER])(ply_file *) = {read_material, read_vertex,
                                                                 read_face, read_strips};
    size_t next = SIZE_MAX;
    for (element_kind kind = 0; kind < OTHER; kind++) {
        for (size_t i = 0; i < file->element_count; i++) {
            if (file->elements[i].kind != kind)
                continue;
            if (next > i) {
                ply_seek_body(file);
                next = file->skipped = 0;
            }
            while (next < i)
                TRY(ply_visit_rows(file, &file->elements[next++], ply_skip_row));
            TRY(ply_visit_rows(file, &file->elements[next++], readers[kind]));
        }
    }
    return LAMBERT_OK;
}

static lambert_status add_materials(const ply_file *file, model *result) {
    const model_source *source = file->source;
    result->material_count = file->image_count + 1;
    TRY(ALLOCATE(source->owner, result->materials, result->material_count, source->error));
    for (size_t i = 0; i < file->image_count; i++) {
        model_map *map = &result->materials[i].maps[MAP_COLOR];
        map->layout = PLAIN_TEXTURE;
        TRY(source_add_image(source, source->path, file->images[i], &map->source));
    }
    return LAMBERT_OK;
}

static bool has_face_attributes(const ply_file *file) {
    for (const ply_element *e = file->elements; e < file->elements + file->element_count; e++)
        if (e->has[CORNERS] && (e->has[CORNER_UVS] || e->has[RED] || e->has[MATERIAL]))
            return true;
    return false;
}

static lambert_status note_omissions(const ply_file *file) {
    for (const ply_element *e = file->elements; e < file->elements + file->element_count; e++)
        if (text_after(e->name, "multi_texture") && e->count > 0)
            TRY(source_leave_out(file->source, "multi_texture elements"));
    return file->has_alpha ? source_leave_out(file->source, "the alpha of colours") : LAMBERT_OK;
}

static lambert_status read_file(const model_source *source, scanner *s, model *result) {
    ply_file file = {source, s, .builder = {source, .result = result}};
    TRY(ply_read_header(&file));
    TRY(add_materials(&file, result));
    result->has_double_positions = file.is_text || !file.has_floats;
    file.builder.keys_are_vertices = !has_face_attributes(&file);
    TRY(model_begin_part(&file.builder, 0, 0));
    TRY(read_body(&file));
    TRY(note_omissions(&file));
    return model_finish(&file.builder);
}

lambert_status ply_read(const model_source *source, model *result) {
    return scan_file(source, result, read_file);
}
