/* Stage 4: the direct light on every patch, and the source from which the sweeps start. */
#ifndef SIM_RECEIVERS_PATCH_LIGHT_H
#define SIM_RECEIVERS_PATCH_LIGHT_H

#include "sim/solution.h"

/* Puts the light of all sources into `source`. */
lambert_status direct_light(lambert_solution *solution, workspace *scratch, lambert_error *error);

/* Its parts. Light is found in CELL_POINTS rounds, each from one point of every patch and with an
 * equal share of the photons; direct_add adds the share of some rounds, for the selected sources.
 */
lambert_status direct_allocate(lambert_solution *solution, lambert_error *error);
lambert_status find_reflectance(const lambert_solution *solution, lambert_error *error);
lambert_status direct_add(lambert_solution *solution, row_range rounds, const device_buffer *lux,
                          workspace *scratch, lambert_error *error);

/* Both start `illuminance` from `source`. In the second, the bounces that links would miss then
 * replace the source. */
lambert_status direct_start(lambert_solution *solution, workspace *scratch, lambert_error *error);
lambert_status direct_spill(lambert_solution *solution, workspace *scratch, lambert_error *error);

/* These queue the work that adds `factor` times `more` to `lux`, each a float4 a patch. Clusters
 * are left alone. With a tint, each lane of `more` stands for one of its colours. */
lambert_status add_light(const lambert_solution *solution, const device_buffer *more, double factor,
                         const device_buffer *lux, lambert_error *error);
lambert_status add_tinted(const lambert_solution *solution, const device_buffer *more,
                          const vec3 tint[3], double factor, const device_buffer *lux,
                          lambert_error *error);

#endif
