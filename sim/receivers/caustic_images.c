#include "sim/receivers/caustic_images.h"

#include "base/sampling.h"
#include "base/sort.h"

/* Bounds the memory of the images' sequences. Further images are left to the photons. */
enum { MAX_SEQUENCE_ENTRIES = 1 << 23 };

/* The images are split into groups, so that there are about this many work-items. */
enum { SUMMING_ITEMS = 1 << 16 };

lambert_status images_begin(job *j, const world *w, image_set *set) {
    flat_mirror *facets;
    size_t count;
    *set = (image_set){0};
    TRY(mirrors_find_facets(w->scene, &w->geometry->mesh, &j->scratch.host, &facets, &count,
                            j->error));
    uint *starts;
    TRY(ALLOCATE_UNSET(&j->scratch.host, starts, count, j->error));
    for (size_t i = 0; i < count; i++)
        starts[i] = facets[i].triangles.first;
    TRY(BUFFER_CREATE(&j->scratch.device, &set->facet_starts, uint, count, starts, j->error));
    return BUFFER_CREATE(&j->scratch.device, &set->facets, flat_mirror, count, facets, j->error);
}

/* ---- Finding images ---- */

/* Only so many of a run's photons name their images. */
enum { MAX_NAMING_PHOTONS = 1 << 20 };

lambert_status images_prepare_run(const job *j, const image_set *set, workspace *memory,
                                  photon_run *run) {
    if (set->facets->count == 0)
        return LAMBERT_OK;
    device_buffer *keys, *names;
    TRY(BUFFER_CREATE(&memory->device, &keys, uint, set->count, set->keys, j->error));
    TRY(BUFFER_CREATE(&memory->device, &names, image_name,
                      min_size(run->photons.count, MAX_NAMING_PHOTONS), NULL, j->error));
    run->images = (image_search){set->facets, set->facet_starts, keys, .names = names};
    return LAMBERT_OK;
}

/* Appends an image for each distinct name, with the first photon that has it. */
static lambert_status append_named(job *j, const photon_run *run, arena *scratch, image_set *set) {
    size_t count = run->images.names->count;
    image_name *names;
    uint *first;
    TRY(ALLOCATE_UNSET(scratch, names, count, j->error));
    TRY(ALLOCATE_UNSET(scratch, first, count, j->error));
    TRY(buffer_read(run->images.names, 0, count, names, j->error));
    TRY(find_duplicates(names, sizeof *names, count, first, j->error));
    for (uint i = 0; i < count && set->entry_count < MAX_SEQUENCE_ENTRIES; i++) {
        if (first[i] != i || names[i].order == 0)
            continue;
        TRY(RESERVE(&j->scratch.host, set->keys, set->count + 1, j->error));
        set->keys[set->count] = names[i].key;
        TRY(APPEND(&j->scratch.host, set->images, set->count, j->error,
                   (light_image){.photon = run->photons.first + i,
                                 .sequence = {(uint)set->entry_count, names[i].order}}));
        set->entry_count += names[i].order;
    }
    return LAMBERT_OK;
}

/* Traces the new images' photons again, which now write their lights and sequences. */
static lambert_status describe_new(job *j, const world *w, photon_run run, device_pool *pool,
                                   image_set *set) {
    size_t count = set->count - set->known;
    light_image *fresh = set->images + set->known;
    size_t first = fresh->sequence.first;
    device_buffer *images, *sequences;
    TRY(BUFFER_CREATE(pool, &images, light_image, count, fresh, j->error));
    TRY(BUFFER_CREATE(pool, &sequences, uint, set->entry_count, NULL, j->error));
    TRY(caustics_trace(j, w,
                       &(photon_run){{0, (uint)count},
                                     run.strata,
                                     run.stream,
                                     .images = {set->facets, set->facet_starts, .described = images,
                                                .sequences = sequences}}));
    TRY(RESERVE(&j->scratch.host, set->entries, set->entry_count, j->error));
    TRY(buffer_read(images, 0, count, fresh, j->error));
    return buffer_read(sequences, first, set->entry_count - first, set->entries + first, j->error);
}

lambert_status images_add_named(job *j, const world *w, const photon_run *run, workspace *memory,
                                image_set *set) {
    set->known = set->count;
    if (run->images.names)
        TRY(append_named(j, run, &memory->host, set));
    if (set->count == set->known)
        return LAMBERT_OK;
    qsort(set->keys, set->count, sizeof *set->keys, compare_ids);
    return describe_new(j, w, *run, &memory->device, set);
}

/* ---- Their light ---- */

lambert_status images_sum(const job *j, const world *w, const image_set *set,
                          const device_buffer *discs, uint samples, workspace *memory,
                          image_sum *sums) {
    if (set->count == 0)
        return LAMBERT_OK;
    size_t groups = min_size(divide_up(SUMMING_ITEMS, discs->count), set->count);
    size_t items = groups * discs->count;
    image_plan plan = {
        (uint)discs->count, (uint)groups, (uint)set->count,
        (uint)set->known,   samples,      (uint)hash_bits(w->lights->caustics.plan.seed + samples)};
    device_buffer *images, *sequences, *found;
    device_pool *pool = &memory->device;
    TRY(BUFFER_CREATE(pool, &images, light_image, set->count, set->images, j->error));
    TRY(BUFFER_CREATE(pool, &sequences, uint, set->entry_count, set->entries, j->error));
    TRY(BUFFER_CREATE(pool, &found, image_sum, items, NULL, j->error));
    device_launch launch =
        world_launch(w, "sum_images", items, (double)(set->entry_count + samples) / (double)groups);
    LAUNCH_ARGS(&launch, set->facets, images, sequences, discs, VALUE(image_plan, plan), found);
    TRY(device_run(j->device, &launch, j->error));
    image_sum *parts;
    TRY(ALLOCATE_UNSET(&memory->host, parts, items, j->error));
    TRY(buffer_read(found, 0, items, parts, j->error));
    for (size_t i = 0; i < items; i++) {
        sums[i / groups].known_lux += parts[i].known_lux;
        sums[i / groups].new_lux += parts[i].new_lux;
        sums[i / groups].variance += parts[i].variance;
    }
    return LAMBERT_OK;
}
