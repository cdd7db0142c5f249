#include "scene/voxels/rectangles.h"

/* The number of cells, up to `most`, that can join a rectangle of that value. */
static size_t run_length(const grid_cell *cell, size_t stride, size_t most, unsigned side,
                         uint16_t value) {
    size_t length = 0;
    for (; length < most && (cell->pending & side) && cell->value == value; cell += stride)
        length++;
    return length;
}

void rectangle_take(grid_cell *first, unsigned side, const size_t strides[2], size_t size[2]) {
    size[0] = run_length(first, strides[0], SIZE_MAX, side, first->value);
    size[1] = 0;
    for (grid_cell *row = first;
         run_length(row, strides[0], size[0], side, first->value) == size[0]; row += strides[1]) {
        for (size_t i = 0; i < size[0]; i++)
            row[i * strides[0]].pending &= (uint8_t)~side;
        size[1]++;
    }
}

lambert_status quads_allocate(arena *owner, model_mesh *mesh, size_t count, lambert_error *error) {
    TRY(ALLOCATE(owner, mesh->positions, 4 * count, error));
    return ALLOCATE(owner, mesh->triangles, 2 * count, error);
}

void quad_add(model_mesh *mesh, vec3 corner, vec3 edge1, vec3 edge2) {
    uint32_t first = (uint32_t)mesh->vertex_count, face = (uint32_t)mesh->face_count++;
    vec3 next = vec_add(corner, edge1);
    const vec3 corners[4] = {corner, next, vec_add(next, edge2), vec_add(corner, edge2)};
    for (int i = 0; i < 4; i++)
        mesh->positions[mesh->vertex_count++] = corners[i];
    for (uint32_t i = 1; i <= 2; i++)
        mesh->triangles[mesh->triangle_count++] =
            (model_triangle){.vertex = {first, first + i, first + i + 1}, .face = face};
}
