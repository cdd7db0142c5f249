/* The radiosity: the light of one lighting on every patch, and the solver that adds its bounces.
 * The solver can stop at a deadline and resume. Stills, animations and the preview all use it. */
#ifndef SIM_RADIOSITY_RADIOSITY_H
#define SIM_RADIOSITY_RADIOSITY_H

#include "sim/transport/importance.h"
#include "sim/transport/transport.h"

#define NO_DEADLINE HUGE_VAL

/* When the solver is done. */
typedef struct solver_goal {
    const lambert_scene *scene; /* whose reflectances bound the error */
    int bounces;                /* to add to the patches, or BOUNCES_UNLIMITED */
    double tolerance;           /* relative, for unlimited bounces */

    bool is_interactive; /* the solver starts from the last lighting's bounces */
    int max_cycles;      /* if not 0, it gives up after that many, without a warning */
} solver_goal;

/* The goal for patches that a final gather will read. That gather adds the last bounce. */
solver_goal goal_for_gather(const lambert_scene *scene);

/* Jacobi iteration for a correction, in bfloat16. A sweep is data-parallel: one work-item a patch
 * gathers from one buffer into the other, and the two then swap their argument slots. */
typedef struct jacobi {
    const transport *transport;
    device_buffer *residual;
    device_launch sweep; /* its first two slots hold the corrections by node: from, to */
} jacobi;

lambert_status jacobi_create(const job *j, const transport *t, device_pool *pool, jacobi *it);

/* These only queue work. `residual` and `iterate` hold a float4 for each patch. */
lambert_status jacobi_start(const job *j, const jacobi *it, const device_buffer *residual);
lambert_status jacobi_sweep(const job *j, jacobi *it);
lambert_status jacobi_apply(const job *j, const jacobi *it, const device_buffer *iterate);

enum { SOLVER_HISTORY = 2 }; /* iterates before the present one */

/* An iterate's sums over all patches; see iterate_sums. The arrays go by colour. */
typedef struct iterate_totals {
    double aa[4], ab[4], bb[4], ar[4], br[4];
    double residual, bounces, bounce_residual, peak;
} iterate_totals;

/* The solver's working state. */
typedef struct solver {
    workspace memory;
    device_buffer *exitance;  /* by node, lm/m2: the iterate */
    device_buffer *received;  /* by patch, lx: what the links bring from the iterate */
    device_buffer *corrected; /* by patch: storage for a corrected source term */
    jacobi sweeps;
    device_buffer *iterates[SOLVER_HISTORY], *residuals[SOLVER_HISTORY]; /* rings */
    device_buffer *partial_sums;
    iterate_sums *host_sums; /* a copy of `partial_sums` */
    iterate_totals totals;
    double bounces;       /* the factor from the largest residual to the largest error */
    float exitance_floor; /* lm/m2: errors are relative to at least this exitance */
    vec3 flux_lm;         /* that the patches reflected of the last source term */
    double device_s;      /* the device's total time in sweeps before this lighting */
} solver;

/* What is known of the links under one lighting. Biased ones need a defect correction. */
typedef enum link_bias {
    LINKS_UNBIASED,
    LINKS_BIASED, /* as by coloured glass */
    LINKS_LEAK,   /* through fine patches, which no gather may read either */
} link_bias;

/* The error of a solution at one check point. Biases are relative root mean squares. */
typedef struct point_error {
    float lux;
    float whole, shared; /* the bias, and the part of it that the point's whole space has */
} point_error;

typedef struct error_estimate {
    uint count;
    point_error *points;
    double bias, sum_bias; /* the points' mean, and that of their summed light */
    double excess;         /* the error that the check has shown, over what the quality allows */
    double dark_lux;       /* errors are relative to at least this */
    uint worst_point;
} error_estimate;

/* What an independent check found of a solution; see sim/receivers/verification.h. */
typedef struct verdict {
    error_estimate sensors, view; /* either has no points if the focus lacks it */
    double excess;                /* the larger of theirs */
    link_bias link_bias;          /* that could explain an excess */
    importance_list sources;      /* where the error in excess arises */
} verdict;

/* The estimate for pictures, bakes and surfaces, and for sensors that were not checked. */
static inline const error_estimate *general_error(const verdict *v) {
    return v->view.count > 0 ? &v->view : &v->sensors;
}

/* Zeroed, it is ready for radiosity_reset. All light is in lx. */
typedef struct radiosity {
    const transport *transport;
    device_pool pool;
    arena memory;                      /* of the verdict */
    device_buffer *direct;             /* by patch: the caller fills it */
    device_buffer *illuminance;        /* by node: the result */
    device_buffer *before_last_bounce; /* by node: the result less its last bounce */
    bool has_before_last_bounce;       /* whether that buffer is in use */
    link_bias link_bias;
    bool is_corrected;          /* whether gather rays have taken the links' place */
    device_buffer *source_term; /* by patch: `direct`, or that with a defect correction */
    verdict verdict;

    solver solver;
    int steps; /* for this lighting: a start, and then cycles of sweeps */
    uint64_t sweeps;
    double error_bound;  /* relative, for any patch */
    double step_seconds; /* that the last cycle took */
    bool is_solved;
} radiosity;

/* The light of one bounce less. Among unlimited bounces that is the result itself. */
static inline const device_buffer *radiosity_before_last_bounce(const radiosity *r) {
    return r->has_before_last_bounce ? r->before_last_bounce : r->illuminance;
}

/* Begins a new lighting, with no direct light yet. A radiosity stays with its first transport. */
lambert_status radiosity_reset(const job *j, const transport *t, radiosity *r);
void radiosity_release(radiosity *r);

/* The first step of solving does this too. Until then the solver has received no light. */
lambert_status radiosity_create_solver(const job *j, radiosity *r);

/* Takes steps until the goal is met or the next would end after the deadline,
 * which is on the clock of now_s. Then `illuminance` holds all the light found so far. */
lambert_status radiosity_solve(job *j, solver_goal goal, double deadline_s, radiosity *r);

/* Defect correction. Between these two, the caller adds to `source_term` the light that rays bring
 * from `illuminance`. That term then becomes the direct light plus what the links miss of that
 * light, and the solver is ready to go on. */
lambert_status radiosity_begin_correction(const job *j, radiosity *r);
lambert_status radiosity_end_correction(const job *j, const radiosity *r);

/* Frees the solver's memory. The result stays, and a further solve starts from the direct light. */
void radiosity_release_solver(radiosity *r);

/* Gives an interactive radiosity the bounces of a better solution of the same lighting. */
lambert_status radiosity_seed_from(const job *j, const radiosity *better, radiosity *r);

/* Queues `lux` += `factor` * `more`, for a float4 by patch. With `colors`, each of the first three
 * components of `more` counts units of one of those; NULL stands for red, green and blue. */
lambert_status add_light(const job *j, const transport *t, const device_buffer *more,
                         const vec3 colors[3], double factor, const device_buffer *lux);

#endif
