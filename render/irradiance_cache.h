/* An irradiance cache (Ward, Rubinstein and Clear, 1988) in screen space: records of one kind of
 * light, and for each bin of the picture those that reach into it. */
#ifndef RENDER_IRRADIANCE_CACHE_H
#define RENDER_IRRADIANCE_CACHE_H

#include "render/camera.h"

typedef struct irradiance_cache {
    arena memory;
    size_t count;
    cache_record *records;
    device_pool pool;
    device_buffer *device_records, *first_entries, *entries;
} irradiance_cache;

/* Bins the records and replaces the device's copy. Even an empty cache needs this before use. */
lambert_status cache_upload(const job *j, const view *v, irradiance_cache *cache);

/* Smooths the device's copy where its records are noisy and show no detail. */
lambert_status cache_denoise(job *j, const world *w, const view *v, const irradiance_cache *cache);

void cache_release(irradiance_cache *cache);

/* Appends the arguments that CACHE_ARGS declares. */
void launch_cache(device_launch *launch, const irradiance_cache *cache);

/* One set of the surfaces that a picture shows, with the caches of their light. */
typedef struct picture_layer {
    bool is_used;
    gbuffer gbuffer;
    irradiance_cache bounce;  /* sky and reflected light */
    irradiance_cache sampled; /* emitters, and lamps that are too many to enumerate */
} picture_layer;

/* ---- Placing records: placement.c ---- */

/* Rays read clusters about as wide as the gaps between the rays, which tames tiny bright spots. */
#define RECORD_CLUSTER_ANGLE 0.04F

/* The plan for a batch of one record's gather rays. */
gather_plan plan_for_records(gather_plan bounce);

/* The least spacing between records of bounced light on one surface, in pixels. */
double min_record_spacing(const world *w, const view *v);

/* Shadows have finer detail, so records of sampled lights have this fraction of that spacing. */
#define SAMPLED_SPACING_FRACTION 0.5

/* Caches sky and reflected light. A record reaches as far as its surroundings are distant, so
 * records crowd in corners and on small parts, down to a spacing that does not depend on the
 * resolution. Errors are judged against the light of both caches. */
lambert_status place_bounce_records(job *j, const world *w, gather_plan plan, picture_layer *layer);

/* Caches emitters and sampled lamps. Records crowd where they disagree, at the edges of shadows. */
lambert_status place_sampled_records(job *j, const world *w, gather_plan plan,
                                     picture_layer *layer);

#endif
