/* The public handle: a simulation, with what an animation adds to it. */
#ifndef SOLUTION_SOLUTION_H
#define SOLUTION_SOLUTION_H

#include "render/frame_cache.h"
#include "sim/relight/shares.h"

struct lambert_solution {
    lambert_device *device;
    lambert_solve_options options;
    lambert_stats stats;  /* of the work so far */
    double error_percent; /* of the last picture or bake, or NaN */
    simulation simulation;
    share_matrix shares; /* of the sensors */

    /* Only for a still scene */
    bool is_dimmed;       /* the last edit changed only the brightness or colour of sources */
    bool is_stale;        /* the simulation's light is that of an earlier scene */
    size_t unmixed_edits; /* such edits since the matrix was last read */

    /* Only for an animated scene */
    const lambert_scene *frame; /* retained: the scene at the frame that was last sought */
    animation animation;
    frame_cache pictures;
    bool is_planned;           /* whether `shares` and `only_dims` are set */
    bool only_dims;            /* no source changes but in brightness or colour */
    share_matrix frame_shares; /* by source, and apart so that it changes no frame's readings */
};

/* The job of one call on a solution. */
job solution_job(lambert_solution *solution, lambert_error *error);

/* The scene at the current frame. */
const lambert_scene *solution_scene(const lambert_solution *solution);

/* The lit world at the current frame, which is solved now if it has not been. */
lambert_status solution_world(job *j, lambert_solution *solution, world *w);

/* Keeps the error of a picture or bake, and warns if its noise misses the promise. */
void solution_set_error(lambert_solution *solution, double error_percent);

#endif
