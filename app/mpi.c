/* All calls to MPI, in a module that is loaded only under mpirun. MPI's default error handler
 * aborts the run on any error. The library's all-gathers use a communicator of their own, and the
 * program's reductions and broadcasts use MPI_COMM_WORLD. */
#include <limits.h>
#include <stdlib.h>
#include <time.h>

#include <mpi.h>

#include "app/ranks.h"

enum { POLL_INTERVAL_NS = 200000 };

typedef struct communicator {
    MPI_Comm ranks;
    size_t size;
    int numbers[]; /* each rank's count, then each rank's offset */
} communicator;

static bool gather(void *user, void *elements, size_t element_bytes, const size_t *starts) {
    communicator *c = user;
    if (starts[c->size] > INT_MAX)
        return false;
    int *counts = c->numbers, *offsets = c->numbers + c->size;
    for (size_t i = 0; i < c->size; i++) {
        counts[i] = (int)(starts[i + 1] - starts[i]);
        offsets[i] = (int)starts[i];
    }
    MPI_Datatype element;
    MPI_Type_contiguous((int)element_bytes, MPI_BYTE, &element);
    MPI_Type_commit(&element);
    MPI_Allgatherv(MPI_IN_PLACE, 0, element, elements, counts, offsets, element, c->ranks);
    MPI_Type_free(&element);
    return true;
}

/* Initialises MPI and fills `crew`. The caller frees `crew->user`. */
static bool start(lambert_crew *crew) {
    int provided, rank, size, local_rank;
    MPI_Comm host;
    /* PoCL's linker runs in a child process. Unless RDMA libraries are told before they start,
     * a fork can corrupt their buffers, and libfabric's EFA provider aborts. */
    setenv("RDMAV_FORK_SAFE", "1", 0);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &local_rank);
    MPI_Comm_free(&host);
    communicator *c = malloc(sizeof *c + 2 * (size_t)size * sizeof *c->numbers);
    if (!c)
        return false;
    c->size = (size_t)size;
    MPI_Comm_dup(MPI_COMM_WORLD, &c->ranks);
    *crew = (lambert_crew){sizeof *crew,         (unsigned)rank, (unsigned)size,
                           (unsigned)local_rank, gather,         c};
    return true;
}

static void finish(void) {
    MPI_Finalize();
}

static void abort_job(int exit_status) {
    MPI_Abort(MPI_COMM_WORLD, exit_status);
}

/* Polls and sleeps, since MPI's own waits spin, and would take a core from a rank that still
 * works. */
static bool reduce(rank_status *status, double timeout_s) {
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, status, 2, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    int is_complete = 0;
    for (double until_s = MPI_Wtime() + timeout_s; !is_complete && MPI_Wtime() < until_s;) {
        MPI_Test(&request, &is_complete, MPI_STATUS_IGNORE);
        nanosleep(&(struct timespec){.tv_nsec = is_complete ? 0 : POLL_INTERVAL_NS}, NULL);
    }
    return is_complete; // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): the job is then aborted
}

static void broadcast(void *bytes, size_t size, int from) {
    MPI_Bcast(bytes, (int)size, MPI_BYTE, from, MPI_COMM_WORLD);
}

const mpi_functions lambert_mpi = {start, finish, abort_job, reduce, broadcast};
