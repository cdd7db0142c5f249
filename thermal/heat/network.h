/* The radiation network (Oppenheim 1956): conductances in m2 between nodes whose potentials are
 * radiosities in W/m2. Conjugate gradients solve it, preconditioned by Jacobi sweeps. */
#ifndef THERMAL_HEAT_NETWORK_H
#define THERMAL_HEAT_NETWORK_H

#include "thermal/viewfactors/matrix.h"

typedef struct network_node {
    double surface_m2,
        emissive_power; /* conductance to the node's black-body emissive power, and that power */
    double ambient_m2;  /* conductance to the surroundings */
    double source_w;

    /* The solution */
    bool is_floating; /* no path leads to a fixed potential, so the radiosity is undefined */
    double radiosity;
    double outflow_w; /* to other patches and the surroundings */
} network_node;

typedef struct network {
    const factor_matrix *matrix;
    network_node *nodes;
    double surroundings; /* their emissive power, W/m2 */
} network;

/* Solves until the sum of the residuals is the fraction `tolerance` of all flows. Runs the stages
 * "compile" and "sweeps". */
lambert_status network_solve(job *j, network *net, double tolerance);

#endif
