/* Finds where an enclosure has holes, reversed faces, or back sides in view. */
#ifndef THERMAL_VIEWFACTORS_MATRIX_FAULTS_H
#define THERMAL_VIEWFACTORS_MATRIX_FAULTS_H

#include "sim/solution.h"
#include "thermal/viewfactors/factors.h"
#include "thermal/viewfactors/matrix/layout.h"

/* `lost_share` is what all rows together lose: the less it is, the longer the search. Of an open
 * scene it only says what is shut in by back sides. */
lambert_status faults_report(const lambert_solution *solution, const layout *l,
                             const factor_matrix *by_row, double lost_share, arena *scratch,
                             lambert_error *error);

#endif
