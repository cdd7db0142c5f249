/* View factors between elements, each of which is one panel or many. */
#ifndef THERMAL_VIEWFACTORS_FACTORS_H
#define THERMAL_VIEWFACTORS_FACTORS_H

#include "sim/solution.h"
#include "thermal/viewfactors/panels.h"

/* Area times view factor, in m2. It is symmetric to the bit and both halves are stored. A row and
 * its losses add up to its area. */
typedef struct factor_matrix {
    size_t count;
    double *area_m2;
    double (*lost_m2)[LAMBERT_LOSSES];
    size_t *starts; /* count + 1 places in the next two */
    uint *columns;  /* ascending in each row */
    float *exchange_m2;
    lambert_closure closure;
} factor_matrix;

static inline double row_losses_m2(const factor_matrix *m, size_t row) {
    const double *lost = m->lost_m2[row];
    return lost[LAMBERT_TO_SKY] + lost[LAMBERT_TO_GROUND] + lost[LAMBERT_TO_BACK];
}

typedef struct factor_task {
    scene_quality quality;
    int thrift; /* how often its rays are halved */
    bool warns; /* of an enclosure's holes and reversed faces */
} factor_task;

/* A solution without light, which holds the device, the listener and the statistics for the stages
 * of view factors and heat. One that failed to begin is still to be destroyed. */
lambert_status factors_begin(lambert_device *device, const lambert_scene *scene,
                             const lambert_listener *listener, lambert_solution **solution,
                             lambert_error *error);

/* Runs stages of its own. The matrix lives as long as the solution. */
lambert_status factors_build(lambert_solution *solution, const panel_list *list, factor_task task,
                             factor_matrix *matrix, lambert_error *error);

#endif
