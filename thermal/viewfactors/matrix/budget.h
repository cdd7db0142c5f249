/* How many rays each row gets. */
#ifndef THERMAL_VIEWFACTORS_MATRIX_BUDGET_H
#define THERMAL_VIEWFACTORS_MATRIX_BUDGET_H

#include "thermal/viewfactors/factors.h"
#include "thermal/viewfactors/matrix/layout.h"

/* Sets the rays of the rows that have some area, unless they are marked as `is_spared`. */
lambert_status budget_share_out(const lambert_scene *scene, factor_task task, const bool *is_spared,
                                layout *l, arena *scratch, lambert_error *error);

#endif
