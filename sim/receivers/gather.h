/* The final gather: the illuminance at any points. It is the direct light there, sampled exactly,
 * plus rays that end at their first hit and read the radiosity. Patches, sensors, pictures and
 * bakes all get their light this way. */
#ifndef SIM_RECEIVERS_GATHER_H
#define SIM_RECEIVERS_GATHER_H

#include "scene/preset.h"
#include "sim/lights/lights.h"
#include "sim/radiosity/radiosity.h"

/* Everything that a gather reads. It owns nothing, and may be copied and changed freely. */
typedef struct world {
    const lambert_scene *scene;
    quality_preset preset;
    const geometry *geometry;
    const transport *transport;
    lights *lights;
    radiosity *radiosity;
} world;

/* Starts a launch of a kernel whose first parameters are WORLD_ARGS. */
device_launch world_launch(const world *w, const char *kernel, size_t items, double rays_per_item);

/* A plan for `rays` gather rays a batch that bring what `flags` names, GATHER_SKY or
 * GATHER_REFLECTED, as far as the world has it and its bounces allow. Caustics are direct light
 * too, and come with the first. It may have no rays. */
gather_plan plan_rays(const world *w, uint flags, uint rays, random_stream stream);

/* A picture's records are averaged with their neighbours, so they have a smaller near field. */
#define USUAL_NEAR_FIELD ((near_field){2, 1, 0})
#define PICTURE_NEAR_FIELD ((near_field){1, 1, 0})

/* A sensor stands alone, and may stand in a shelf. The patches' own noise then shows in proportion
 * to their width over their distance, unless it is averaged away. Six cells keep it within a
 * promise of 1 %. Under a limit on bounces, only one hit may scatter. */
static inline near_field sensor_near_field(const world *w) {
    const scene_solver *settings = &w->scene->solver;
    double cells =
        lesser(6 * 0.01 / w->preset.sensor_promise, settings->averages_patches ? 2.5 : 6);
    return (near_field){(float)cells, settings->bounces == BOUNCES_UNLIMITED ? 2 : 1, true};
}

/* About the number of rays in one batch of a plan. */
double plan_cost(const world *w, const gather_plan *plan);

static inline uint guiding_flag(const lights *l) {
    return l->has_portals || l->header.image.density > 0 ? GATHER_GUIDED : 0;
}

/* Specular reflections count as no bounce, but direct light alone has none. */
static inline uint mirroring_flag(const lambert_scene *scene) {
    return scene->solver.bounces == 0 ? GATHER_UNMIRRORED : 0;
}

/* Receivers on the device, and where their light goes. */
typedef struct receiver_set {
    size_t count;
    const device_buffer *points; /* NULL for the patches, whose batches are their sample points */
    index_range batches;         /* that each receiver takes */

    /* The outputs, of which any may be NULL. They start zeroed, unless light is to be added. */
    const device_buffer *estimates; /* by batch */
    const device_buffer *patch_lux; /* by patch */
    const device_buffer *pilots;    /* by batch: one of its rays */
    const device_buffer *stored;    /* by batch, BATCH_ENTRIES each: its rays, for any lighting */

    bool is_local;             /* they are this rank's alone; else the ranks divide the work */
    double mean_factor;        /* of the receivers' sample counts, if above 1; sizes the slices */
    const char *direct_kernel; /* NULL, or a kernel that takes the place of gather_direct */
} receiver_set;

lambert_status gather(const job *j, const world *w, const receiver_set *r, gather_plan plan);

/* Queues the search for the patch behind each receiver, which tells its space. */
lambert_status find_behind(const job *j, const world *w, const receiver_set *r, device_pool *pool,
                           device_buffer **behind);

/* Starts a launch of a kernel that takes WORLD_ARGS and RECEIVER_ARGS. `behind` may be NULL. */
device_launch launch_over(const world *w, const char *kernel, const receiver_set *r,
                          const device_buffer *behind, gather_plan plan);

/* ---- Estimates on the host ---- */

/* Independent estimates of one value, whose scatter gives its standard error. */
enum { REPLICAS = 8 };

double replica_mean(const double values[REPLICAS]);
double replica_error(const double values[REPLICAS]); /* the standard error of that mean */

/* The bound in percent that holds for 19 gathered values in 20, given their relative standard
 * error. It includes the error of the radiosity. */
double error_percent_of(const world *w, double noise);

/* The same with a known relative root mean square of the radiosity's error. */
double error_percent(double noise, double bias);

/* The mean size of a normal error, over that bound. */
#define MEAN_OVER_BOUND 0.41

typedef struct gather_request {
    size_t count;
    const receiver *receivers;
    gather_plan plan;
    uint first_batch, batches; /* a later request may go on where this one ends */
    bool in_replicas;   /* a receiver gets REPLICAS estimates, each of a run of its batches */
    const char *kernel; /* as `direct_kernel` above */
} gather_request;

/* Gives each receiver the mean of its batches. */
lambert_status gather_estimates(const job *j, const world *w, const gather_request *request,
                                estimate *estimates);

/* Gives each receiver the estimate of one batch, and one of that batch's rays. */
lambert_status gather_pilots(const job *j, const world *w, gather_plan plan,
                             const receiver *receivers, size_t count, estimate *estimates,
                             pilot_sample *samples);

/* ---- Stored rays ---- */

/* The matrix G: gather rays that are kept as weights of nodes and of directions of the sky, so
 * that another lighting takes a pass over memory and no rays. */
typedef struct stored_rays {
    uint batches_each;
    device_buffer *points, *entries, *batches;
    device_buffer *means; /* by receiver: the estimates of the last evaluation */
} stored_rays;

/* Stores batches of BATCH_SAMPLES rays, guided by the world's portals, without direct light. */
lambert_status gather_store_rays(job *j, const world *w, const gather_request *request,
                                 device_pool *pool, stored_rays *stored);

/* Queues the work that sets the receivers' means. First hits read `illuminance`, which is one of
 * the world's values by node, or NULL for no reflected light. Caustics come from their map. */
lambert_status stored_rays_evaluate(const job *j, const world *w, const device_buffer *illuminance,
                                    const stored_rays *stored);

#endif
