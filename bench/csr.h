/* The classic sweep over a solution's own matrix. */
#ifndef BENCH_CSR_H
#define BENCH_CSR_H

#include "sim/solve.h"

typedef struct csr_sweeper {
    const job *job;
    const transport *transport;
    device_launch launch; /* its first two slots hold a float4 for each node: from, to */
    size_t entry_count;
} csr_sweeper;

/* Converts the matrix: links to the sky are dropped and columns sorted, and the permutation keeps
 * the engine's space-filling order of rows. Each link is one entry, unless `merged` makes one of
 * all that a row has to the same node. The direct light is the residual that is swept. */
lambert_status csr_start(const job *j, const simulation *s, bool merged, workspace *memory,
                         csr_sweeper *csr);

/* Queues one more bounce: the engine's cluster sums, which the columns refer to, then the rows. */
lambert_status csr_step(csr_sweeper *csr, lambert_error *error);

/* Writes the merged form, in 32-bit words of the host: the counts of rows, columns and entries,
 * then the rows' starts, the entries' columns, and their weights as floats. */
lambert_status csr_save(const transport *t, const char *path, arena *memory, lambert_error *error);

#endif
