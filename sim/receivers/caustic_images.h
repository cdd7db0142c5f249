/* The images of the sun and of small or distant lights in any sequence of flat mirrors and panes,
 * whose sharp beams a disc of photons would blur. A photon that crosses a sensor's disc after only
 * such reflections names its image. The light of each image is then found at the sensors' own
 * points, and its later photons no longer count. */
#ifndef SIM_RECEIVERS_CAUSTIC_IMAGES_H
#define SIM_RECEIVERS_CAUSTIC_IMAGES_H

#include "sim/receivers/caustics.h"

/* It lives in the job's scratch memory. */
typedef struct image_set {
    device_buffer *facets, *facet_starts;
    size_t count, known; /* the first `known` images are older than the last run of photons */
    light_image *images;
    uint *keys; /* of their names, ascending */
    size_t entry_count;
    uint *entries; /* of their sequences */
} image_set;

lambert_status images_begin(job *j, const world *w, image_set *set);

/* Makes a run's photons pass over the set's images, and name others. */
lambert_status images_prepare_run(const job *j, const image_set *set, workspace *memory,
                                  photon_run *run);

/* Adds the images that such a run has named. */
lambert_status images_add_named(job *j, const world *w, const photon_run *run, workspace *memory,
                                image_set *set);

/* Adds the images' light at the centre of each disc to `sums`; see image_plan for `samples`. */
lambert_status images_sum(const job *j, const world *w, const image_set *set,
                          const device_buffer *discs, uint samples, workspace *memory,
                          image_sum *sums);

#endif
