/* The net radiation method for an enclosure of grey, diffuse patches: from the materials'
 * temperatures and fluxes to the radiation network, and from its radiosities to the results. */
#ifndef THERMAL_HEAT_ENCLOSURE_H
#define THERMAL_HEAT_ENCLOSURE_H

#include "thermal/heat/elements.h"
#include "thermal/viewfactors/matrix.h"

/* ---- The radiation network (Oppenheim 1956): network.c ----
 * Conductances in m2 between nodes whose potentials are radiosities in W/m2. */

typedef struct network_node {
    double emissive_power; /* of a black body at the node's temperature */
    double surface_m2;     /* conductance to that power */
    double ambient_m2;     /* conductance to the surroundings */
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

/* Solves until the residuals sum to `tolerance` of all flows, in stages of its own. */
lambert_status network_solve(job *j, network *net, double tolerance);

/* ---- The enclosure: enclosure.c ---- */

typedef struct enclosure {
    const lambert_scene *scene;
    arena memory;
    element_list elements;
    const element **first_elements; /* by patch */
    polygon_list exposed;           /* the elements as rays see them */
    factor_matrix matrix;
    network net;
    bool is_closed; /* escaping radiation counts as rounding error, and stays at its source */
} enclosure;

enum { ERROR_REPLICAS = 4 };

typedef struct heat_patch {
    double temperature_k; /* NAN if undetermined */
    double heat_flux;     /* net W/m2 that leave */
    double sky_view;      /* the view factor to the sky */

    /* Samples of the flux's error. Summed over any patches, their mean estimates the bias of the
     * mesh, and their scatter the noise of the rays and of that estimate. */
    float flux_errors[ERROR_REPLICAS];
} heat_patch;

/* The emissive power in W/m2. */
double black_body(double temperature_k);

/* Fails unless some temperature is known. */
lambert_status check_boundary_conditions(const lambert_scene *scene, lambert_error *error);

/* Solves with every front black at a radiosity of 1, in surroundings at 0. */
lambert_status enclosure_solve_unit(job *j, enclosure *enc);

/* Sets `is_closed` from the solution of enclosure_solve_unit. Fails if the scene is open and its
 * surroundings have no temperature. `ray_offset_m` is that of the scene's mesh. */
lambert_status enclosure_check_closed(enclosure *enc, double ray_offset_m, lambert_error *error);

/* Marks the shields: sheets without a condition, where their backs see another surface's front.
 * Each bare front must be followed by its back. */
void enclosure_mark_shields(const enclosure *enc);

/* Adds the conductances between the two sides of shields to the matrix. */
lambert_status enclosure_link_shields(enclosure *enc, lambert_error *error);

/* Solves with the materials' temperatures and fluxes. */
lambert_status enclosure_solve(job *j, enclosure *enc, double tolerance);

/* Finds the patches' temperatures and fluxes, and the energy balance, from the solution of
 * enclosure_solve. Fails if a given flux cannot be met. */
lambert_status enclosure_evaluate(const job *j, enclosure *enc, heat_patch *patches,
                                  lambert_balance *balance);

#endif
