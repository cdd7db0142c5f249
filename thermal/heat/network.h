/* Radiant exchange as a network of conductances in m2, whose potentials are radiosities in W/m2. */
#ifndef THERMAL_HEAT_NETWORK_H
#define THERMAL_HEAT_NETWORK_H

#include "thermal/viewfactors/factors.h"

typedef struct network_node {
    double held_m2, held; /* to a black body at its own temperature, and what that emits */
    double open_m2;       /* to the surroundings */
    double source_w;

    /* The solution */
    bool is_adrift; /* nothing that is held or open can be reached from it, so it has none */
    double radiosity;
    double outflow_w; /* to other patches and the surroundings */
} network_node;

typedef struct network {
    const factor_matrix *matrix;
    network_node *nodes;
    double surroundings; /* what they emit */
} network;

/* Solves until the nodes' imbalances add up to the share `tolerance` of all flows. A stage. */
lambert_status network_solve(lambert_solution *solution, network *net, double tolerance,
                             lambert_error *error);

#endif
