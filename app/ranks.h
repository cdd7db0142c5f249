/* The processes that mpirun starts for one job. Without it, there is one. */
#ifndef APP_RANKS_H
#define APP_RANKS_H

#include "app/network.h"

typedef struct ranks {
    lambert_crew crew;
    const network *network; /* NULL for a lone process */
    bool has_failed;        /* and all know it */
} ranks;

/* Fails unless `errand`, a fingerprint of what was asked, is the same in all ranks. */
lambert_status ranks_start(ranks *all, uint64_t errand, lambert_error *error);

/* Where all ranks meet. Gives each the failure of the first that has one; `proceeds`, if not NULL,
 * stays true only if it is so in all. Should a rank have failed while the others go on, it prints
 * its message and ends the job. */
lambert_status ranks_agree(ranks *all, lambert_status status, bool *proceeds, lambert_error *error);

/* No rank returns before all have called it, so print first. */
void ranks_finish(ranks *all);

#endif
