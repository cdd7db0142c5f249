#include "app/ranks.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

#include "app/console.h"

/* Found through the program's run path. */
#define MODULE "lambert-mpi.so"

static lambert_status join(ranks *self, lambert_error *error) {
    void *module = dlopen(MODULE, RTLD_NOW | RTLD_GLOBAL); /* MPI's own plug-ins need it global */
    self->mpi = module ? dlsym(module, "lambert_mpi") : NULL;
    if (!self->mpi)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "several ranks need a lambert that was built with MPI: %s", dlerror());
    if (!self->mpi->start(&self->crew))
        return OUT_OF_MEMORY(error);
    if (self->crew.size == 1)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "several ranks were started, but MPI finds only one; start them with the "
                    "mpirun of the MPI that lambert was built with");
    return LAMBERT_OK;
}

static lambert_status check_same_command(const ranks *self, uint64_t command_hash,
                                         lambert_error *error) {
    uint64_t root_hash = command_hash;
    self->mpi->broadcast(&root_hash, sizeof root_hash, 0);
    if (command_hash == root_hash)
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT,
                "its command differs from that of rank 0, but ranks share one job; to run "
                "separate jobs, unset OMPI_COMM_WORLD_SIZE, PMI_SIZE and PMIX_RANK");
}

lambert_status ranks_start(ranks *self, uint64_t command_hash, lambert_error *error) {
    *self = (ranks){.crew = {sizeof(lambert_crew), .size = 1}};
    if (!has_several_ranks())
        return LAMBERT_OK;
    TRY(join(self, error));
    return ranks_sync(self, check_same_command(self, command_hash, error), NULL, error);
}

lambert_status ranks_sync(ranks *self, lambert_status status, bool *proceed, lambert_error *error) {
    if (!self->mpi || self->has_failed)
        return status;
    const lambert_crew *crew = &self->crew;
    bool is_ok = status == LAMBERT_OK;
    rank_status shared = {(int)(is_ok ? crew->size : crew->rank), !proceed || *proceed};
    double timeout_s = crew->rank > 0 ? SECONDARY_TIMEOUT_S : ROOT_TIMEOUT_S;
    if (!self->mpi->reduce(&shared, is_ok ? HUGE_VAL : timeout_s))
        self->mpi->abort((int)report_as_rank(status, error));
    if (proceed)
        *proceed = shared.proceed;
    self->has_failed = shared.failed_rank < (int)crew->size;
    if (self->has_failed) {
        self->mpi->broadcast(&status, sizeof status, shared.failed_rank);
        self->mpi->broadcast(error, sizeof *error, shared.failed_rank);
    }
    if (self->has_failed && shared.failed_rank > 0) {
        lambert_error cause = *error;
        error_format(error, "rank %d: %s", shared.failed_rank, cause.message);
    }
    return status;
}

void ranks_finish(ranks *self) {
    if (self->mpi)
        self->mpi->finish();
    free(self->crew.user);
}
