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

/* Bins the records and replaces the device's copy. Even an empty cache needs this before its use.
 */
lambert_status cache_upload(const job *j, const view *v, irradiance_cache *cache);
void cache_release(irradiance_cache *cache);

/* Appends the arguments that CACHE_ARGS declares. */
void launch_cache(device_launch *launch, const irradiance_cache *cache);

#endif
