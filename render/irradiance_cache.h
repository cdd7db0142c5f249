/* A field: probes of one kind of light, and for each bin of the picture those that reach into it.
 */
#ifndef RENDER_IRRADIANCE_CACHE_H
#define RENDER_IRRADIANCE_CACHE_H

#include "render/camera.h"

typedef struct irradiance_cache {
    size_t count;
    cache_record *records;
    device_pool pool;
    device_buffer *device_probes, *first_entries, *entries;
} irradiance_cache;

/* Bins the probes and replaces the device's copy. A field must be sent, even empty, before use. */
lambert_status cache_upload(irradiance_cache *f, const studio *t, lambert_error *error);

/* Appends what CACHE_ARGS declares. */
void launch_cache(device_launch *launch, const irradiance_cache *f);

#endif
