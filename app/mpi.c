/* All the calls to MPI. Its default handler ends the job on any error. The crew's arrays travel in
 * a communicator of their own, and meetings in the world's. */
#include <limits.h>
#include <stdlib.h>
#include <time.h>

#include <mpi.h>

#include "app/network.h"

enum { NAP_NS = 200000 };

typedef struct channel {
    MPI_Comm ranks;
    size_t size;
    int numbers[]; /* each rank's count, then its start */
} channel;

static bool gather(void *user, void *elements, size_t element_bytes, const size_t *starts) {
    channel *c = user;
    if (starts[c->size] > INT_MAX)
        return false;
    int *counts = c->numbers, *firsts = c->numbers + c->size;
    for (size_t i = 0; i < c->size; i++) {
        counts[i] = (int)(starts[i + 1] - starts[i]);
        firsts[i] = (int)starts[i];
    }
    MPI_Datatype element;
    MPI_Type_contiguous((int)element_bytes, MPI_BYTE, &element);
    MPI_Type_commit(&element);
    MPI_Allgatherv(MPI_IN_PLACE, 0, element, elements, counts, firsts, element, c->ranks);
    MPI_Type_free(&element);
    return true;
}

/* The caller frees the crew's `user`. */
static bool start(lambert_crew *crew) {
    int granted, rank, size, seat;
    MPI_Comm host;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &granted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &seat);
    MPI_Comm_free(&host);
    channel *c = malloc(sizeof *c + 2 * (size_t)size * sizeof *c->numbers);
    if (!c)
        return false;
    c->size = (size_t)size;
    MPI_Comm_dup(MPI_COMM_WORLD, &c->ranks);
    *crew = (lambert_crew){sizeof *crew, (unsigned)rank, (unsigned)size, (unsigned)seat, gather, c};
    return true;
}

static void finish(void) {
    MPI_Finalize();
}

static void abort_job(int exit_status) {
    MPI_Abort(MPI_COMM_WORLD, exit_status);
}

/* It naps, since MPI's own waits would take a core from a rank that still works. */
static bool meet(roll_call *call, double patience_s) {
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, call, 2, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    int have_come = 0;
    for (double until_s = MPI_Wtime() + patience_s; !have_come && MPI_Wtime() < until_s;) {
        MPI_Test(&request, &have_come, MPI_STATUS_IGNORE);
        nanosleep(&(struct timespec){.tv_nsec = have_come ? 0 : NAP_NS}, NULL);
    }
    return have_come; // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): the job is then aborted
}

static void broadcast(void *bytes, size_t size, int from) {
    MPI_Bcast(bytes, (int)size, MPI_BYTE, from, MPI_COMM_WORLD);
}

const network lambert_network = {start, finish, abort_job, meet, broadcast};
