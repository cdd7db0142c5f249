/* Stage 3: the matrix. Each patch gets LINKS_PER_ROW links of equal weight into the pyramid. */
#ifndef SIM_TRANSPORT_LINKS_H
#define SIM_TRANSPORT_LINKS_H

#include "sim/solution.h"

/* Takes them from the cache, if the options name one and it has them. */
lambert_status links_build(lambert_solution *solution, workspace *scratch, lambert_error *error);

/* The same in parts. A range of rows starts at a multiple of TILE_ROWS. */
lambert_status links_allocate(lambert_solution *solution, lambert_error *error);
lambert_status links_cast(const lambert_solution *solution, row_range rows, lambert_error *error);

/* Queues a kernel, one work-item a row, for each of this member's blocks. The block's links and
 * rows are appended to the arguments of `start`. */
lambert_status links_follow(const lambert_solution *solution, const device_launch *start,
                            lambert_error *error);

#endif
