/* Fills an irradiance cache adaptively, level by level. Each tile of the picture, from large ones
 * down to single positions of the G-buffer, gets a record if the cache does not yet serve all of
 * it. */
#ifndef RENDER_PLACEMENT_H
#define RENDER_PLACEMENT_H

#include "render/irradiance_cache.h"

/* Rays read clusters about as wide as the gaps between the rays, which tames tiny bright spots. */
#define RECORD_CLUSTER_ANGLE 0.04F

/* The plan for a batch of one record's gather rays. */
gather_plan plan_for_records(gather_plan bounce);

/* The least spacing between records on one surface, in pixels. */
double min_record_spacing(const world *w, const view *v);

/* Caches sky and reflected light. A record reaches as far as its surroundings are distant, so
 * records crowd in corners and on small parts, down to a spacing that does not depend on the
 * resolution. Errors are judged against the light of both caches. */
lambert_status place_bounce_records(job *j, const world *w, const gbuffer *g, gather_plan plan,
                                    const irradiance_cache *sampled, irradiance_cache *bounce);

/* Caches emitters and sampled lamps. Records crowd where they disagree, at the edges of shadows. */
lambert_status place_sampled_records(job *j, const world *w, const gbuffer *g, gather_plan plan,
                                     const irradiance_cache *bounce, irradiance_cache *sampled);

#endif
