/* View factors between surfaces: quasi-Monte Carlo rays for all pairs, contour integrals for
 * unobstructed pairs, and least-squares closure of the rows. */
#ifndef THERMAL_VIEWFACTORS_FACTORS_H
#define THERMAL_VIEWFACTORS_FACTORS_H

#include "thermal/viewfactors/matrix.h"

struct lambert_factors {
    arena memory;
    const lambert_scene *scene; /* retained */
    lambert_radiator *surfaces;
    factor_matrix matrix;
    lambert_stats stats;
};

/* Checks that all ranks have the same scene, and builds the kernels for factors_build. */
lambert_status factors_prepare(job *j, const lambert_scene *scene);

/* Finds the matrix between a list's surfaces, in stages of its own. */
lambert_status factors_build(job *j, const lambert_scene *scene, const polygon_list *list,
                             factor_settings settings, factor_matrix *matrix, arena *owner);

/* Fails if there are too many surfaces for View3D's dense format. */
lambert_status view3d_check_size(const lambert_scene *scene, size_t surfaces, lambert_error *error);

#endif
