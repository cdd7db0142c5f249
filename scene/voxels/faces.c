/* From voxels to rectangles. Only the cells of a block's voxels are visited, so a file of many
 * large and nearly empty blocks costs no more than its length. */
#include "scene/voxels/vox_file.h"

#include "base/sort.h"

enum { SIDES = 6 };

/* Sides 0 to 5 of a voxel face -x, +x, -y, +y, -z and +z. A face spans the two axes that follow
 * that of its side. */
typedef struct vox_face {
    voxel first;
    uint8_t side;
    uint16_t size[2];
} vox_face;

static size_t cell_of(const face_merger *merger, const voxel *v) {
    const size_t *strides = merger->strides;
    return (v->at[0] + 1U) * strides[0] + (v->at[1] + 1U) * strides[1] +
           (v->at[2] + 1U) * strides[2];
}

static voxel voxel_in(const face_merger *merger, size_t cell) {
    voxel v = {.color = (uint8_t)merger->cells[cell].value};
    for (int axis = 0; axis < 3; axis++)
        v.at[axis] = (uint8_t)(cell % merger->strides[axis + 1] / merger->strides[axis] - 1);
    return v;
}

static uint8_t open_sides(const grid_cell *cell, const size_t strides[3]) {
    unsigned sides = 0;
    for (int axis = 0; axis < 3; axis++) {
        sides |= (unsigned)((cell - strides[axis])->value == 0) << 2 * axis;
        sides |= (unsigned)((cell + strides[axis])->value == 0) << (2 * axis + 1);
    }
    return (uint8_t)sides;
}

/* Lists the cells with an open side in the grid's order, so that the file's does not matter. */
static size_t find_surface(face_merger *merger, const vox_block *block) {
    size_t count = 0;
    for (size_t i = 0; i < block->voxel_count; i++) {
        size_t index = cell_of(merger, &block->voxels[i]);
        grid_cell *cell = &merger->cells[index];
        if (cell->value != 0 && !cell->pending &&
            (cell->pending = open_sides(cell, merger->strides)))
            merger->surface[count++] = (uint32_t)index;
    }
    qsort(merger->surface, count, sizeof *merger->surface, compare_ids);
    return count;
}

/* Adds the rectangles that start in a cell. */
static lambert_status take_faces(face_merger *merger, const model_source *source, size_t cell,
                                 vox_block *block) {
    TRY(RESERVE(source->memory, block->faces, block->face_count + SIDES, source->error));
    const size_t *strides = merger->strides;
    voxel first = voxel_in(merger, cell);
    for (unsigned side = 0; side < SIDES; side++) {
        if (!(merger->cells[cell].pending & 1U << side))
            continue;
        size_t size[2];
        const size_t across[2] = {strides[(side / 2 + 1) % 3], strides[(side / 2 + 2) % 3]};
        rectangle_take(&merger->cells[cell], 1U << side, across, size);
        block->faces[block->face_count++] =
            (vox_face){first, (uint8_t)side, {(uint16_t)size[0], (uint16_t)size[1]}};
        merger->face_total++;
    }
    return 2 * merger->face_total > MAX_TRIANGLES ? FAIL_TOO_LARGE(source) : LAMBERT_OK;
}

lambert_status faces_begin(face_merger *merger, const vox_file *file) {
    *merger = (face_merger){.strides = {1}};
    for (int axis = 0; axis < 3; axis++) {
        size_t side = 0;
        for (size_t i = 0; i < file->block_count; i++)
            side = max_size(side, file->blocks[i].size[axis]);
        merger->strides[axis + 1] = merger->strides[axis] * (side + 2);
    }
    return ALLOCATE(file->source->memory, merger->cells, merger->strides[3], file->source->error);
}

lambert_status faces_merge(face_merger *merger, const model_source *source, vox_block *block) {
    TRY(RESERVE(source->memory, merger->surface, block->voxel_count, source->error));
    TRY(RESERVE(source->memory, block->faces, SIDES, source->error));
    const voxel *end = block->voxels + block->voxel_count;
    for (const voxel *v = block->voxels; v < end; v++)
        merger->cells[cell_of(merger, v)].value = v->color;
    size_t count = find_surface(merger, block);
    for (size_t i = 0; i < count; i++)
        TRY(take_faces(merger, source, merger->surface[i], block));
    for (const voxel *v = block->voxels; v < end; v++)
        merger->cells[cell_of(merger, v)].value = 0;
    return LAMBERT_OK;
}

static void add_face(model_mesh *mesh, const vox_face *face) {
    static const vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    int axis = face->side / 2;
    vec3 corner = {face->first.at[0], face->first.at[1], face->first.at[2]};
    vec3 u = vec_scale(axes[(axis + 1) % 3], face->size[0]);
    vec3 v = vec_scale(axes[(axis + 2) % 3], face->size[1]);
    if (face->side % 2)
        quad_add(mesh, vec_add(corner, axes[axis]), u, v);
    else
        quad_add(mesh, corner, v, u);
}

lambert_status faces_to_meshes(arena *owner, vox_block *block, lambert_error *error) {
    size_t counts[VOX_COLORS] = {0};
    model_mesh *of_color[VOX_COLORS];
    const vox_face *end = block->faces + block->face_count;
    for (const vox_face *face = block->faces; face < end; face++)
        block->mesh_count += counts[face->first.color]++ == 0;
    TRY(ALLOCATE(owner, block->meshes, block->mesh_count, error));
    model_mesh *next = block->meshes;
    for (size_t color = 0; color < VOX_COLORS; color++) {
        of_color[color] = next;
        if (counts[color] == 0)
            continue;
        next->material = color;
        TRY(quads_allocate(owner, next++, counts[color], error));
    }
    for (const vox_face *face = block->faces; face < end; face++)
        add_face(of_color[face->first.color], face);
    return LAMBERT_OK;
}
