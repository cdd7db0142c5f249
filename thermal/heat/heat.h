/* Radiant heat between grey, diffuse surfaces, by adaptive refinement. Each pass subdivides the
 * elements, finds their view factors and solves for radiosities, which guide the next pass. */
#ifndef THERMAL_HEAT_HEAT_H
#define THERMAL_HEAT_HEAT_H

#include "thermal/heat/enclosure.h"

struct lambert_heat {
    arena memory;
    const lambert_scene *scene; /* retained */
    bool has_only_sky_view;
    double promised_error; /* of a flow, relative */
    polygon_list polygons; /* from which the elements were cut */
    element_list elements;
    heat_patch *patches;
    lambert_balance balance;
    lambert_stats stats;
};

static inline double element_value(const lambert_heat *heat, const element *e,
                                   lambert_thermal quantity) {
    const heat_patch *values = &heat->patches[element_patch(e)];
    return quantity == LAMBERT_TEMPERATURE ? values->temperature_k
           : quantity == LAMBERT_HEAT_FLUX ? values->heat_flux
                                           : values->sky_view;
}

/* Fails if only the sky view was solved for. */
lambert_status heat_check_solved(const lambert_heat *heat, lambert_error *error);

/* ---- surfaces.c ---- */

typedef struct flow_errors {
    size_t count;
    const lambert_heat_surface *surfaces;
    double *percents;
    size_t missed, worst; /* how many surfaces miss the promise, and which has the largest error */
} flow_errors;

lambert_status flow_errors_find(const lambert_heat *heat, lambert_grouping by, flow_errors *errors,
                                arena *owner, lambert_error *error);

#endif
