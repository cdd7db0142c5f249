/* A timed step of the work, with memory that lasts as long as it does. */
#ifndef SIM_STAGE_H
#define SIM_STAGE_H

#include "base/memory.h"
#include "sim/device/ranks.h"

typedef struct stage {
    lambert_solution *solution;
    const char *name;
    double started_s;
    workspace scratch;
} stage;

stage stage_begin(lambert_solution *solution, const char *name);

/* Releases the scratch memory and, if the work's `status` is good, waits for the device and adds
 * the stage's time and rays to the solution's statistics. */
lambert_status stage_end(stage *step, lambert_status status, lambert_error *error);

typedef struct method_step {
    const char *name;
    lambert_status (*run)(lambert_solution *solution, workspace *scratch, lambert_error *error);
} method_step;

/* A stage for each step, up to one that is all zero. */
lambert_status stages_run(lambert_solution *solution, const method_step *steps,
                          lambert_error *error);

/* Adds the times and rays of `more`, stage by stage. */
void stages_add(lambert_stats *total, const lambert_stats *more);

#endif
