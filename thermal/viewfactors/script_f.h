/* Hottel's total exchange factors, "script F", by Cholesky factorisation. With all reflections, the
 * net flow between two surfaces is area times script F times the difference of their black-body
 * emissive powers. */
#ifndef THERMAL_VIEWFACTORS_SCRIPT_F_H
#define THERMAL_VIEWFACTORS_SCRIPT_F_H

#include "base/memory.h"

/* Turns a dense, symmetric matrix of area times view factor into one of area times script F. */
lambert_status script_f_compute(double *exchange_m2, const lambert_radiator *surfaces, size_t count,
                                arena *scratch, lambert_error *error);

#endif
