/* Stage 6: illuminance at any points, from the finished solution. */
#ifndef SIM_RECEIVERS_GATHER_H
#define SIM_RECEIVERS_GATHER_H

#include "sim/solution.h"

typedef struct probe_job {
    size_t count;
    const receiver *receivers;
    const uint *seeds; /* one a receiver */
    gather_plan plan;
    uint first_batch, batches; /* a later job may go on where this one ends */
    const char *kernel;        /* another of kernels/probes.cl than the usual one; or NULL */
    bool in_replicas; /* a receiver gets REPLICAS estimates, each of a run of its batches */
} probe_job;

/* Gives each receiver the mean of its batches. */
lambert_status probes_gather(const lambert_solution *solution, const probe_job *job,
                             estimate *estimates, lambert_error *error);

/* A plan for `rays` gather rays a batch that bring what `flags` names, GATHER_SKY or
 * GATHER_REFLECTED, as far as the scene has it and its bounces allow. It may have no rays. */
gather_plan plan_rays(const lambert_solution *solution, uint flags, uint rays, stream use);

/* About the number of rays in one batch. */
double plan_cost(const lambert_solution *solution, const gather_plan *plan);

/* Separate estimates of one value, whose scatter tells its error. */
enum { REPLICAS = 8 };

double replica_mean(const double values[REPLICAS]);
double replica_error(const double values[REPLICAS]); /* the standard error of that mean */

#endif
