/* Where patches should be fine: the places that random walks from the cameras and sensors reach,
 * and above all the narrow gaps through which the light has to bounce. */
#ifndef SIM_TRANSPORT_IMPORTANCE_H
#define SIM_TRANSPORT_IMPORTANCE_H

#include "sim/solution.h"

typedef struct visit {
    surface_point point;
    float weight;
} visit;

typedef struct visit_list {
    size_t count, viewed_count; /* those from the viewpoints come first */
    visit *visits;
    double mean_free_path_m; /* the usual step from the viewpoints, or a guess if none took a second
                                one */
} visit_list;

lambert_status visits_find(const lambert_solution *solution, visit_list *list, workspace *memory,
                           lambert_error *error);

#endif
