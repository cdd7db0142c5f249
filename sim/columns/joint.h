/* The bounces of many lightings of one transport, solved jointly. Their rays are traced once, and
 * take the place of each lighting's defect correction. No lighting's result depends on the others.
 * The rays are not guided, so the caller must verify each result. */
#ifndef SIM_COLUMNS_JOINT_H
#define SIM_COLUMNS_JOINT_H

#include "sim/columns/blocks.h"

/* Zeroed, it has no columns. */
typedef struct joint_solver {
    workspace memory;
    uint columns; /* the lightings that it takes at once; 0 if it cannot serve the scene */
    row_targets targets;
    block_solver block;
} joint_solver;

/* The world's lights must be dark, and its radiosity new. Needs joint_release even on failure. */
lambert_status joint_create(job *j, const world *w, bool is_colored, joint_solver *s);
void joint_release(joint_solver *s);

/* These queue work: a radiosity's direct light becomes a column, block_solve adds the bounces of
 * all, and a column becomes a solved radiosity. */
lambert_status joint_store(const job *j, const joint_solver *s, uint column, const radiosity *r);
lambert_status joint_load(const job *j, const joint_solver *s, uint column, const transport *t,
                          radiosity *r);

#endif
