/* Finds the surfaces and patches at which given rays end. */
#ifndef SIM_TRANSPORT_QUERIES_H
#define SIM_TRANSPORT_QUERIES_H

#include "sim/solution.h"

lambert_status query_rays(const lambert_solution *solution, const ray *rays, size_t count,
                          ray_result *landings, lambert_error *error);

#endif
