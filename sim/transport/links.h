/* The form factors, by Monte Carlo: each patch casts LINKS_PER_ROW cosine-distributed rays, and
 * each hit becomes a link of equal weight to a node of the cluster hierarchy. */
#ifndef SIM_TRANSPORT_LINKS_H
#define SIM_TRANSPORT_LINKS_H

#include "sim/transport/transport.h"

/* Casts all links, or loads them from `cache_folder`, which may be NULL. */
lambert_status links_build(job *j, const geometry *g, const char *cache_folder, transport *t);

/* The same in steps. A range of rows starts at a multiple of TILE_ROWS. */
lambert_status links_allocate(const job *j, transport *t);
lambert_status links_cast(const job *j, const geometry *g, const transport *t, index_range rows);

/* Queues a kernel, one work-item a row, for each of this rank's blocks. The block's links and rows
 * are appended to the arguments of `start`. */
lambert_status links_run(const job *j, const transport *t, const device_launch *start);

#endif
