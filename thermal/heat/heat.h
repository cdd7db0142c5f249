/* Radiant heat between grey, diffuse surfaces: the result, and the steps that lead to it. */
#ifndef THERMAL_HEAT_HEAT_H
#define THERMAL_HEAT_HEAT_H

#include "thermal/heat/network.h"
#include "thermal/heat/tiles.h"

#define STEFAN_BOLTZMANN 5.670374419e-8

typedef struct heat_patch {
    double temperature_k; /* NAN if nothing settles it */
    double heat_flux;     /* net W/m2 that leave */
    double sky_view;      /* the share of what leaves that escapes above the horizon */
} heat_patch;

static inline double patch_amount(const heat_patch *values, lambert_thermal quantity) {
    return quantity == LAMBERT_TEMPERATURE ? values->temperature_k
           : quantity == LAMBERT_HEAT_FLUX ? values->heat_flux
                                           : values->sky_view;
}

struct lambert_heat {
    arena memory;
    const lambert_scene *scene; /* retained */
    bool has_only_sky_view;
    panel_list panels; /* that the tiles were cut from */
    tile_list tiles;
    heat_patch *patches;
    lambert_balance balance;
    lambert_stats stats;
};

static inline uint32_t tile_material(const lambert_scene *scene, const tile *t) {
    return scene->triangles[t->panel.triangle].material;
}

/* The exchange among one set of patches. */
typedef struct heat_round {
    lambert_solution *solution;
    arena memory;
    tile_list tiles;
    const tile **first_tiles; /* of each patch */
    factor_matrix matrix;
    network net;
    bool is_closed; /* what escapes counts as rounding, and stays where it came from */
} heat_round;

/* ---- conditions.c ---- */

/* Fails unless some temperature is known. */
lambert_status conditions_check(const lambert_scene *scene, lambert_error *error);

/* Solves with every front black at a radiosity of 1, in surroundings at 0. */
lambert_status solve_shining(heat_round *round, lambert_error *error);

/* From that solution, sets `is_closed`. Fails if the scene is open and has no surroundings.
 * `ray_offset_m` is that of its mesh. */
lambert_status judge_openness(heat_round *round, double ray_offset_m, lambert_error *error);

/* Solves with the materials' temperatures and fluxes. */
lambert_status solve_conditions(heat_round *round, double tolerance, lambert_error *error);

/* ---- refining.c ---- */

/* Each tile's size for a next round of about `target` patches, of which none is wider than
 * `widest_m` unless it is a back. */
lambert_status refine_sizes(heat_round *round, double target, double widest_m,
                            lambert_error *error);

/* ---- results.c ---- */

/* Fills the patches and the balance. Fails if a flux cannot be met. */
lambert_status results_gather(const heat_round *round, lambert_heat *heat, lambert_error *error);

/* Fails if only the sky view was asked for. */
lambert_status heat_check_solved(const lambert_heat *heat, lambert_error *error);

#endif
