/* The MPI ranks that share one run. Without mpirun there is one rank, and MPI is never loaded. */
#ifndef APP_RANKS_H
#define APP_RANKS_H

#include "lambert.h"

/* What the ranks exchange when they synchronise. Every rank gets the minimum of each field. */
typedef struct rank_status {
    int failed_rank; /* the number of ranks if none has failed */
    int proceed;
} rank_status;

/* The interface of the module built from mpi.c. */
typedef struct mpi_functions {
    bool (*start)(lambert_crew *crew);
    void (*finish)(void);
    void (*abort)(int exit_status); /* ends every rank */

    /* Reduces the status over all ranks. False if the others have not called it within the timeout.
     * It never matches one of the library's all-gathers. */
    bool (*reduce)(rank_status *status, double timeout_s);
    void (*broadcast)(void *bytes, size_t size, int from); /* every rank must call it */
} mpi_functions;

extern const mpi_functions lambert_mpi;

typedef struct ranks {
    lambert_crew crew;
    const mpi_functions *mpi; /* NULL for a lone process */
    bool has_failed;          /* every rank knows of a failure */
} ranks;

/* Joins the other ranks, if there are any. Fails unless `command_hash` is the same in all. */
lambert_status ranks_start(ranks *self, uint64_t command_hash, lambert_error *error);

/* A barrier that gives every rank the failure of the lowest rank that has one. `*proceed`, if not
 * NULL, stays true only if it is true in all ranks. A failed rank that waits for the others in vain
 * prints its message and aborts the run. */
lambert_status ranks_sync(ranks *self, lambert_status status, bool *proceed, lambert_error *error);

/* Finalises MPI. No rank returns before all have called it, so print any message first. */
void ranks_finish(ranks *self);

#endif
