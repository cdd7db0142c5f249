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

/* As reference_measure, but `photons` carry the reflected light, and paths
 * only the direct light and the near field. The time grows with photons times sensors. */
lambert_status reference_measure_with_photons(const lambert_scene *scene, uint32_t samples,
                                              uint32_t photons, reference_reading *readings,
                                              lambert_error *error);

/* An error is relative to at least this fraction of the mean reading. */
#define REFERENCE_DARKNESS (1.0 / 300)

enum { REFERENCE_MAX_PORTALS = 16 };

/* A parallelogram that light passes along edge1 x edge2, such as a window or the gap of a door. */
typedef struct reference_portal {
    double corner[3], edge1[3], edge2[3];
} reference_portal;

/* When to stop. A run that the time stops is the only kind whose result depends on the machine. */
typedef struct reference_goal {
    double relative_error; /* the standard error of a typical reading */
    double processor_seconds;
    const reference_portal *portals; /* photons are aimed at these, which only lowers the noise */
    size_t portal_count;
} reference_goal;

/* As reference_measure_with_photons, but chooses the numbers of samples itself. */
lambert_status reference_measure_to_goal(const lambert_scene *scene, const reference_goal *goal,
                                         reference_reading *readings, lambert_error *error);

typedef struct reference_flow {
    double watts; /* lost */
    double standard_error_w;
} reference_flow;

/* Fills a flow for each of the scene's materials; 0 for those without a temperature. */
lambert_status reference_heat(const lambert_scene *scene, const reference_goal *goal,
                              reference_flow *flows, lambert_error *error);

/* The camera's column or row that a picture with a stride holds at `index`. */
static inline size_t reference_pixel(size_t index, size_t stride) {
    return index * stride + stride / 2;
}

/* Renders with `samples` paths a pixel. A `stride` above 1 keeps only the middle pixel of each
 * square of that side, so a large picture can be checked at full resolution in little time. */
lambert_status reference_render(const lambert_scene *scene, size_t camera, uint32_t samples,
                                uint32_t stride, lambert_image **image, lambert_error *error);

#endif
