/* What lambert_view_factors gives. */
#ifndef THERMAL_VIEWFACTORS_VIEW_FACTORS_H
#define THERMAL_VIEWFACTORS_VIEW_FACTORS_H

#include "thermal/viewfactors/factors.h"

struct lambert_factors {
    arena memory;
    const lambert_scene *scene; /* retained */
    lambert_radiator *surfaces;
    factor_matrix matrix;
    lambert_stats stats;
};

/* Fails if View3D's layout is not written for so many surfaces. */
lambert_status view3d_check_size(const lambert_scene *scene, size_t surfaces, lambert_error *error);

#endif
