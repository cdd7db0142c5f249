/* The matrix of sensors by unit lightings. Many columns are swept together, but each is verified
 * and read as a scene of its own, so it keeps the promise however faint it was beside the others.
 * Any mix of the columns then takes no rays. */
#ifndef SIM_RELIGHT_SHARES_H
#define SIM_RELIGHT_SHARES_H

#include "sim/relight/lightings.h"
#include "sim/solve.h"

/* Zeroed, it is empty and ready. */
typedef struct share_matrix {
    lighting_set lightings;
    arena memory;
    struct share_column *columns; /* by lighting */
} share_matrix;

void shares_release(share_matrix *m);

/* The columns that the present factors need, and that are not solved. */
size_t shares_missing(const share_matrix *m);

/* Solves those, or `all` that are not. `scene` is the simulation's, or a frame of it. No column
 * depends on the others, and the simulation's own light stays. Runs stages of its own. */
lambert_status shares_solve(job *j, simulation *s, const lambert_scene *scene, bool all,
                            share_matrix *m);

/* If one lighting is all of a scene's light, takes the scene's readings as its column. */
lambert_status shares_adopt(share_matrix *m, const lambert_scene *scene,
                            const lambert_reading *readings, double shared_bias,
                            lambert_error *error);

/* Gives the readings under the present factors: of one source, or of all if it is NULL. No
 * column may be missing. For `shared_bias`, see warn_of_readings. */
lambert_status shares_mix(const share_matrix *m, const lambert_scene *scene,
                          const light_source *source, lambert_reading *readings,
                          double *shared_bias, lambert_error *error);

/* The illuminance to which the errors of darker readings are relative. */
double dark_lux_of(const lambert_reading *readings, size_t count);

#endif
