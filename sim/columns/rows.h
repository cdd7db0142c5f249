/* A sparse matrix whose rows are gather rays, kept as weights of the patches and the parts of the
 * sky at which they end. The rays are guided and pass fine geometry as the world's final gather
 * does. A block is BLOCK_FLOATS for each row. */
#ifndef SIM_COLUMNS_ROWS_H
#define SIM_COLUMNS_ROWS_H

#include "sim/columns/sky_patches.h"
#include "sim/receivers/gather.h"

typedef struct matrix_rows {
    size_t count;
    device_buffer *starts; /* each row's first segment, and then their number */
    device_buffer *owners; /* each segment's patch or receiver */
    device_buffer *entries, *sizes;
    uint multiplied; /* the most segments of a row that a product reads; at first all */

    /* Of receivers; NULL for the patches */
    device_buffer *points, *behind, *backs;
} matrix_rows;

/* Between two bounds that are powers of two. */
static inline uint nearest_power_of_two(double wanted, uint least, uint most) {
    return (uint)exp2(round(log2(clamp(wanted, least, most))));
}

lambert_status prepare_column_kernels(const job *j, const world *w);

/* Where rays may end. */
typedef struct row_targets {
    const world *world;
    device_buffer *sky;        /* the sky_patches, or NULL if rays that escape are dropped */
    device_buffer *patch_rows; /* by patch */
    uint *row_patches;         /* its inverse */
} row_targets;

lambert_status row_targets_create(job *j, const world *w, const sky_patches *sky, workspace *memory,
                                  row_targets *to);

/* Makes rows for some receivers or, if that is NULL, for all patches or none. Each of those gets
 * room for its `segments`, a power of two. */
lambert_status rows_create(job *j, const row_targets *to, device_pool *pool,
                           const receiver *receivers, const uint *segments, size_t count,
                           matrix_rows *rows);

lambert_status block_create(const job *j, device_pool *pool, const matrix_rows *rows,
                            device_buffer **block);

/* Traces the rows anew. REPLICAS passes, from a multiple of that on, interleave in one lattice.
 * `first_portals` guide the first rays. */
lambert_status rows_trace(const job *j, const row_targets *to, const device_buffer *first_portals,
                          uint pass, const matrix_rows *rows);

/* Gives the fraction of each receiver's view that back sides fill. `fractions` start zeroed. */
lambert_status rows_find_backs(job *j, const matrix_rows *rows, double *fractions);

/* These queue the kernels sum_sky_entries and sweep_columns. */
lambert_status rows_sum_sky(const job *j, const matrix_rows *rows, index_range sky, uint channels,
                            const device_buffer *block);
lambert_status rows_multiply(const job *j, const matrix_rows *rows, const device_buffer *from,
                             const device_buffer *source, sweep_weights weights,
                             const device_buffer *to);

#endif
