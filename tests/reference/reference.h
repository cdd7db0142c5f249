/* An unbiased tracer of paths and photons that gives tests their expected values. It shares the
 * scene loader with the engine, and nothing that carries light. It obeys the scene's `bounces` and
 * `seed`, uses every core, and gives the same bytes however many there are.
 *
 * Paths start at sensors and pixels, so they rarely find a small, brightly lit spot: a narrow beam
 * or a lamp close to a wall takes very many samples, or photons. Counts that are powers of two
 * converge best. */
#ifndef TESTS_REFERENCE_REFERENCE_H
#define TESTS_REFERENCE_REFERENCE_H

#include "lambert.h"

/* A sensor's samples fall into this many independent batches, whose scatter gives its error. */
enum { REFERENCE_BATCHES = 32 };

typedef struct reference_reading {
    double lux;
    double standard_error_lux;
} reference_reading;

/* Fills lambert_scene_sensor_count() readings. `samples` a sensor is rounded up to whole batches.
 */
lambert_status reference_measure(const lambert_scene *scene, uint32_t samples,
                                 reference_reading *readings, lambert_error *error);

/* As reference_measure, but `photons` from each kind of light carry the reflected light, and paths
 * only the direct light and the near field. The time grows with photons times sensors. */
lambert_status reference_measure_with_photons(const lambert_scene *scene, uint32_t samples,
                                              uint32_t photons, reference_reading *readings,
                                              lambert_error *error);

/* The camera's column or row that a picture with a stride holds at `index`. */
static inline size_t reference_pixel(size_t index, size_t stride) {
    return index * stride + stride / 2;
}

/* Renders with `samples` paths a pixel. A `stride` above 1 keeps only the middle pixel of each
 * square of that side, so a large picture can be checked at full resolution in little time. */
lambert_status reference_render(const lambert_scene *scene, size_t camera, uint32_t samples,
                                uint32_t stride, lambert_image **image, lambert_error *error);

#endif
