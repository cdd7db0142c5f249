/* From the cells of the grids to patches. All that is known of a cell stays on the device; the host
 * only numbers things off. */
#ifndef SIM_TRANSPORT_CELLS_H
#define SIM_TRANSPORT_CELLS_H

#include "sim/transport/grids.h"

/* The buffers of numbers have one more at their end: the total. */
typedef struct cell_set {
    uint count, occupied_count, sub_patch_count;
    device_buffer *grids, *slots; /* by cell: its grid, and the occupied cells before it */
    device_buffer *surveys;       /* by slot */
    device_buffer *first_nodes, *first_parts; /* by slot: the patches before it, and the guarded */
} cell_set;

/* Sets the solution's points and its patch_count, or refuses more than the device has room for. */
lambert_status cells_survey(lambert_solution *solution, const grid_set *grids, cell_set *cells,
                            workspace *scratch, lambert_error *error);

/* A hierarchy_node for each patch, in the order of the cells. */
lambert_status cells_list_parts(const lambert_solution *solution, const cell_set *cells,
                                device_buffer **nodes, device_pool *pool, lambert_error *error);

/* Stores those patches in their `rows`, and the way to them from the cells. */
lambert_status cells_store_patches(lambert_solution *solution, const cell_set *cells,
                                   const device_buffer *rows, lambert_error *error);

#endif
