/* Daylight coefficients (Tregenza and Waters, 1983): each sensor's lx for 1 cd/m2 in each patch of
 * the sky, with every bounce. They depend on neither the weather nor north. */
#ifndef ANNUAL_COEFFICIENTS_H
#define ANNUAL_COEFFICIENTS_H

#include "annual/skies.h"
#include "sim/solve.h"

typedef struct coefficient_sensor {
    oriented_point point; /* where its rays start */
    /* Relative errors under a uniform sky: the standard errors of the light that comes straight and
     * of the reflected light, and the bias of the patches */
    float straight_noise, reflected_noise, bias;
    /* A reflected coefficient's variance over its size, which is constant as in a count of rays */
    float dispersion;
    uint is_buried;
} coefficient_sensor;

typedef struct daylight_coefficients {
    arena memory;
    simulation simulation; /* of which only the scene and the geometry stay */
    size_t columns;        /* the sky's patches, and the ground */
    coefficient_sensor *sensors;
    float *all, *reflected; /* by sensor and column */
    double shared_bias;     /* see SHARED_BOUND */
} daylight_coefficients;

/* Traces a scene's coefficients, or loads them from `cache_folder`, which may be NULL. They start
 * zeroed, and need coefficients_release even on failure. Runs stages of its own. */
lambert_status coefficients_find(job *j, const lambert_scene *scene, const sky_patches *sky,
                                 const char *cache_folder, daylight_coefficients *c);
void coefficients_release(daylight_coefficients *c);

/* What a sensor's reflections of the sun are to be multiplied by, so that their mean is right. */
double coefficients_sun_factor(const daylight_coefficients *c, size_t sensor, const mean_sky *mean);

/* The root mean square error in lx of a sensor's light under a mean sky, to which the direct sun
 * adds none. */
double coefficients_error_lux(const daylight_coefficients *c, size_t sensor, const mean_sky *mean);

/* The same for the reflections of 1 lx of the sun in one step. */
double coefficients_sun_error(const daylight_coefficients *c, size_t sensor,
                              const patch_weights *sun, const sunny_step *sunny);

#endif
