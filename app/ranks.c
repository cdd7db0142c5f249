#include "app/ranks.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

#include "app/console.h"

/* The program's run path leads to it. */
#define MODULE "lambert-mpi.so"

static lambert_status join(ranks *all, lambert_error *error) {
    void *module = dlopen(MODULE, RTLD_NOW | RTLD_GLOBAL); /* MPI's own plug-ins need it global */
    all->network = module ? dlsym(module, "lambert_network") : NULL;
    if (!all->network)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "several ranks need a lambert that was built with MPI: %s", dlerror());
    if (!all->network->start(&all->crew))
        return OUT_OF_MEMORY(error);
    if (all->crew.size == 1)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "several ranks were started, but MPI finds only one; start them with the "
                    "mpirun of the MPI that lambert was built with");
    return LAMBERT_OK;
}

static lambert_status check_errand(const ranks *all, uint64_t errand, lambert_error *error) {
    uint64_t leaders = errand;
    all->network->broadcast(&leaders, sizeof leaders, 0);
    if (errand == leaders)
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT,
                "its command differs from that of rank 0, but ranks share one job; to run "
                "separate jobs, unset OMPI_COMM_WORLD_SIZE and PMI_SIZE");
}

lambert_status ranks_start(ranks *all, uint64_t errand, lambert_error *error) {
    *all = (ranks){.crew = {sizeof(lambert_crew), .size = 1}};
    if (!is_one_of_several())
        return LAMBERT_OK;
    TRY(join(all, error));
    return ranks_agree(all, check_errand(all, errand, error), NULL, error);
}

lambert_status ranks_agree(ranks *all, lambert_status status, bool *proceeds,
                           lambert_error *error) {
    if (!all->network || all->has_failed)
        return status;
    const lambert_crew *crew = &all->crew;
    bool is_well = status == LAMBERT_OK;
    roll_call call = {(int)(is_well ? crew->size : crew->rank), !proceeds || *proceeds};
    double patience_s = crew->rank > 0 ? FOLLOWER_PATIENCE_S : LEADER_PATIENCE_S;
    if (!all->network->meet(&call, is_well ? HUGE_VAL : patience_s))
        all->network->abort((int)report_as_rank(status, error));
    if (proceeds)
        *proceeds = call.proceeds;
    all->has_failed = call.failed_rank < (int)crew->size;
    if (all->has_failed) {
        all->network->broadcast(&status, sizeof status, call.failed_rank);
        all->network->broadcast(error, sizeof *error, call.failed_rank);
    }
    if (all->has_failed && call.failed_rank > 0) {
        lambert_error cause = *error;
        error_format(error, "rank %d: %s", call.failed_rank, cause.message);
    }
    return status;
}

void ranks_finish(ranks *all) {
    if (all->network)
        all->network->finish();
    free(all->crew.user);
}
