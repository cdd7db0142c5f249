/* Converts a .vs3 file to a model. Each surface becomes a face, an object and a material of its
 * name. Combined surfaces take the name and the emissivity of the first. */
#include "scene/view3d/vs3.h"

typedef struct assembler {
    arena *owner;
    vs3_file file;
    model *result;
    name_table face_names;
    size_t meshed_faces; /* the faces that the meshes so far account for */
} assembler;

static const vs3_surface *first_combined(const vs3_file *file, const vs3_surface *surface) {
    return surface->joins ? &file->surfaces[surface->joins - 1] : surface;
}

static lambert_status describe_material(const assembler *a, const vs3_surface *surface) {
    lambert_error *error = a->file.source->error;
    const vs3_surface *first = first_combined(&a->file, surface);
    buffer name = {0};
    TRY(first->name ? buffer_print(a->owner, &name, error, "%s", first->name)
                    : buffer_print(a->owner, &name, error, "%zu", first->number));
    a->result->materials[surface->number - 1] =
        (model_material){.name = name.bytes, .emissivity = first->emissivity};
    return LAMBERT_OK;
}

/* Sets a face's role and name. A name that is taken gets the surface's number appended. */
static lambert_status describe_face(assembler *a, const vs3_surface *surface) {
    const model_source *source = a->file.source;
    size_t index = surface->number - 1;
    scene_face *face = &a->result->faces[index];
    *face = (scene_face){
        .joins = (uint32_t)first_combined(&a->file, surface)->number - 1,
        .partner = (uint32_t)(surface->partner ? surface->partner - 1 : index),
        .role = surface->kind == 's'   ? FACE_RADIATES
                : surface->kind == 'm' ? FACE_MASKS
                                       : FACE_OBSTRUCTS,
    };
    if (surface->joins || face->role == FACE_OBSTRUCTS)
        return LAMBERT_OK;
    buffer name = {0};
    TRY(buffer_print(a->owner, &name, source->error, "%s", a->result->materials[index].name));
    while (names_find_exact(&a->face_names, name.bytes) != NAME_MISSING)
        TRY(buffer_print(a->owner, &name, source->error, "#%zu", surface->number));
    face->name = name.bytes;
    return names_add(source->memory, &a->face_names, face->name, index, source->error);
}

/* Triangulates a surface. The mesh also counts earlier faces that subsurfaces cover entirely. */
static lambert_status fill_mesh(assembler *a, const vs3_surface *surface, model_mesh *mesh) {
    lambert_error *error = a->file.source->error;
    size_t corners = 0;
    for (size_t i = 0; i < surface->piece_count; i++)
        corners += surface->pieces[i].count;
    *mesh = (model_mesh){.material = surface->number - 1,
                         .face_count = surface->number - a->meshed_faces};
    a->meshed_faces = surface->number;
    TRY(ALLOCATE(a->owner, mesh->positions, corners, error));
    TRY(ALLOCATE(a->owner, mesh->triangles, corners, error));
    for (size_t i = 0; i < surface->piece_count; i++) {
        uint32_t first = (uint32_t)mesh->vertex_count;
        for (uint32_t k = 0; k < surface->pieces[i].count; k++) {
            mesh->positions[mesh->vertex_count++] = surface->pieces[i].corners[k];
            if (k >= 2)
                mesh->triangles[mesh->triangle_count++] = (model_triangle){
                    {first, first + k - 1, first + k}, (uint32_t)mesh->face_count - 1};
        }
    }
    return LAMBERT_OK;
}

static lambert_status add_instance(assembler *a, const vs3_surface *surface, model_mesh *mesh) {
    model *result = a->result;
    const char *name = result->materials[surface->number - 1].name;
    TRY(fill_mesh(a, surface, mesh));
    result->nodes[result->node_count++] = (model_node){name, 0, transform_identity()};
    result->instances[result->instance_count++] = (model_instance){
        .mesh = mesh, .object = name, .node = result->node_count, .to_file = transform_identity()};
    result->vertex_count += mesh->vertex_count;
    result->triangle_count += mesh->triangle_count;
    return LAMBERT_OK;
}

/* Appends a surface for the part of its base that a mask covers, combined with that base. */
static lambert_status add_covered_piece(vs3_file *file, size_t mask_index) {
    const model_source *source = file->source;
    TRY(RESERVE(source->memory, file->surfaces, file->surface_count + 1, source->error));
    vs3_surface *mask = &file->surfaces[mask_index], *piece = &file->surfaces[file->surface_count];
    mask->partner = ++file->surface_count;
    *piece = (vs3_surface){.kind = 'm',
                           .number = mask->partner,
                           .joins = first_combined(file, &file->surfaces[mask->base - 1])->number,
                           .partner = mask->number,
                           .piece_count = 1};
    size_t count = mask->outline.count;
    TRY(ALLOCATE(source->memory, piece->pieces, 1, source->error));
    TRY(ALLOCATE(source->memory, piece->pieces->corners, count, source->error));
    for (piece->pieces->count = 0; count > 0; count--)
        piece->pieces->corners[piece->pieces->count++] = mask->outline.corners[count - 1];
    return LAMBERT_OK;
}

static lambert_status assemble(assembler *a) {
    lambert_error *error = a->file.source->error;
    model *result = a->result;
    size_t count = result->material_count = result->face_count = a->file.surface_count;
    model_mesh *meshes;
    TRY(ALLOCATE(a->owner, meshes, count, error));
    TRY(ALLOCATE(a->owner, result->materials, count, error));
    TRY(ALLOCATE(a->owner, result->faces, count, error));
    TRY(ALLOCATE(a->owner, result->nodes, count, error));
    TRY(ALLOCATE(a->owner, result->instances, count, error));
    for (const vs3_surface *s = a->file.surfaces; s < a->file.surfaces + count; s++) {
        TRY(describe_material(a, s));
        TRY(describe_face(a, s));
        if (s->piece_count > 0)
            TRY(add_instance(a, s, &meshes[result->instance_count]));
    }
    if (result->instance_count == 0)
        return FAIL_IN(a->file.source, "it has no faces");
    meshes[result->instance_count - 1].face_count += count - a->meshed_faces;
    return LAMBERT_OK;
}

lambert_status vs3_read(const model_source *source, model *result) {
    assembler a = {.owner = source->owner, .file.source = source, .result = result};
    TRY(vs3_parse(&a.file));
    TRY(vs3_check(&a.file));
    TRY(vs3_subtract_subsurfaces(&a.file));
    for (size_t i = 0, count = a.file.surface_count; i < count; i++)
        if (a.file.surfaces[i].kind == 'm')
            TRY(add_covered_piece(&a.file, i));
    *result = (model){.has_double_positions = true,
                      .unit_m = 1,
                      .knows_up = true,
                      .to_y_up = transform_rotation(0, -90),
                      .is_enclosure = a.file.is_enclosure,
                      .wants_script_f = a.file.wants_script_f};
    return assemble(&a);
}
