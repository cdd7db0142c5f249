/* Greedy meshing of a grid's squares, which voxels and height maps share. */
#ifndef SCENE_VOXELS_RECTANGLES_H
#define SCENE_VOXELS_RECTANGLES_H

#include "scene/model/model.h"

/* A grid ends in a border of cells that have no pending sides. */
typedef struct grid_cell {
    uint16_t value;  /* a colour or a height; squares with equal values merge */
    uint8_t pending; /* a bit for each side that shows and is in no rectangle yet */
} grid_cell;

/* Grows a rectangle from a cell whose `side` is pending: as far as it can along the first stride,
 * then along the second. Clears that bit in the cells that it covers. */
void rectangle_take(grid_cell *first, unsigned side, const size_t strides[2], size_t size[2]);

/* Allocates `count` quads in an empty mesh. */
lambert_status quads_allocate(arena *owner, model_mesh *mesh, size_t count, lambert_error *error);

/* Adds a quad whose front faces edge1 x edge2. */
void quad_add(model_mesh *mesh, vec3 corner, vec3 edge1, vec3 edge2);

#endif
