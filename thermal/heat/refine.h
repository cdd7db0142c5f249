/* Where to refine the mesh for heat. A patch has one radiosity, although its irradiation varies.
 * Rays on the host sample that variation, and the dual-weighted residual method turns it into the
 * error of each material's heat flow. */
#ifndef THERMAL_HEAT_REFINE_H
#define THERMAL_HEAT_REFINE_H

#include "thermal/heat/enclosure.h"

/* An error is relative to at least this fraction of the mean flow. */
#define MIN_FLOW_FRACTION (1.0 / 300)

typedef struct patch_error {
    double error;     /* the patch's part of the whole `error` */
    double variation; /* the integral of the irradiation's squared deviation from its mean */
    double span_m;
    /* The irradiation's gradient, scaled to a rise of 1 along the patch's steepest edge, and the
     * rise along the other edges. Without a clear gradient these are 0 and 1. */
    vec3 gradient;
    double cross_slope;
} patch_error;

typedef struct error_estimate {
    double error; /* the greatest relative error of a flow, without the noise of the view factors */
    size_t worst_patch;
    double patches_for_unit_error; /* without strips, an error e takes this number over e */
    patch_error *patches;
} error_estimate;

/* Estimates the error of a solved enclosure, in whose memory the estimate lives. */
lambert_status refine_estimate(job *j, enclosure *enc, error_estimate *errors);

/* Sets the patches' `flux_errors`, for an enclosure that was solved with view factors from `rays`.
 * `worst_patch` is where the irradiation is least resolved. */
lambert_status estimate_flux_errors(job *j, enclosure *enc, factor_settings rays,
                                    heat_patch *patches, size_t *worst_patch);

/* Sets the elements' sizes so that the error falls to `goal`, or as far as `max_patches` allow. */
void refine_for_flows(const enclosure *enc, const error_estimate *errors, double goal,
                      double max_patches);

/* Sets the elements' sizes for about `target` patches that resolve the irradiation, as pictures
 * need. None but backs are wider than `widest_m`. */
void refine_for_pictures(const enclosure *enc, const error_estimate *errors, double target,
                         double widest_m);

#endif
