/* The metrics of a sensor, from its light in each step. */
#ifndef ANNUAL_METRICS_H
#define ANNUAL_METRICS_H

#include "annual/hours.h"

/* Sets the metrics that go by a model without blinds. `steps` are those of the batch's `slot`;
 * `scratch` has room for as many values. */
void measure_unshaded(const hour_batch *b, size_t slot, const step_light *steps, float *scratch,
                      lambert_year_metrics *metrics);

double mean_occupied_lux(const year_skies *skies, const step_light *steps);

/* Sets the other metrics, given their `error_percent`. */
void measure_operated(const year_skies *skies, const step_light *steps,
                      lambert_year_metrics *metrics);

/* The weight of a sensor in its grid: its area, or 1 in a list; 0 inside a solid. */
static inline double weight_in_grid(const scene_sensor *sensor, bool is_buried) {
    return is_buried ? 0 : sensor->area_m2 > 0 ? sensor->area_m2 : 1;
}

/* Implements lambert_year_summarize. */
lambert_year_summary summarize_year(const lambert_scene *scene, size_t grid_index,
                                    const lambert_year_reading *readings);

#endif
