/* Fills fields with probes, level by level: each tile of the picture, from larger ones down to
 * single sites, gets a probe if some site in it is not yet served. */
#ifndef RENDER_PLACEMENT_H
#define RENDER_PLACEMENT_H

#include "render/irradiance_cache.h"

/* Rays read clusters about as wide as the gaps between them, which tames tiny bright spots. */
#define PROBE_SPREAD 0.04F

gather_plan plan_for_probes(gather_plan bounce);

/* The least spacing between probes on one surface, in pixels. */
double least_spacing(const studio *t);

/* Sky and reflected light. A probe reaches as far as its surroundings are distant, so probes crowd
 * at contacts and on small parts, down to a spacing that does not depend on the resolution. */
lambert_status place_bounce_probes(studio *t, gather_plan plan, irradiance_cache *bounce,
                                   const irradiance_cache *sampled, lambert_error *error);

/* Emitters and sampled lamps. Probes crowd where they disagree, at the edges of shadows. */
lambert_status place_soft_probes(studio *t, gather_plan plan, irradiance_cache *sampled,
                                 const irradiance_cache *bounce, lambert_error *error);

#endif
