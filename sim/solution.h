/* All that the stages build, in the order in which they build it. */
#ifndef SIM_SOLUTION_H
#define SIM_SOLUTION_H

#include "scene/preset.h"
#include "sim/geometry/mesh.h"
#include "sim/stage.h"

/* A link ends in a cluster at most this share of its length wide. */
#define LINK_SPREAD 0.125F

enum { MAX_CLUSTER_LEVELS = 12 };

typedef struct link_block {
    row_range rows;
    device_buffer *links;
} link_block;

/* The links of some rows, with those that fill up their last tile. */
static inline size_t stored_links(row_range rows) {
    return divide_up(rows.count, TILE_ROWS) * TILE_ROWS * LINKS_PER_ROW;
}

/* Each use of random numbers has a stream of its own. */
typedef enum stream {
    STREAM_WALKS,
    STREAM_POINTS,
    STREAM_LINKS,
    STREAM_DIRECT,
    STREAM_PHOTONS,
    STREAM_PILOTS,
    STREAM_SKY,
    STREAM_GUIDED_BOUNCES,
    STREAM_SENSORS,
    STREAM_SAMPLED_LIGHTS,
    STREAM_BOUNCED_LIGHT,
} stream;

struct lambert_solution {
    lambert_device *device;
    const struct host_bvh *host; /* takes its place in one that only plans its patches */
    const lambert_scene *scene;  /* the next line's, or a frame of that */
    const lambert_scene *given,
        *laid_for;      /* retained: the last, and the one that placed the patches */
    double laid_misfit; /* of the patches to the latter; 0 until it is needed */
    lambert_solve_options options;
    quality_preset preset;
    unsigned features; /* of the kernels; see kernels/types.h */
    lambert_stats stats;
    workspace kept; /* owns what follows, unless that has a pool of its own */
    device_buffer *ray_counts;

    /* Geometry */
    mesh mesh;
    device_buffer *nodes, *leaves, *attributes;
    device_pool paint_pool; /* owns the next line */
    device_buffer *mappings, *textures, *texels;

    /* Patches and clusters */
    double mean_free_path_m; /* the usual length of a ray, where the focus is */
    double cell_size_m;      /* the usual one there */
    bool has_narrow_gaps;    /* much of the light passes through narrow gaps */
    size_t pilot_count;
    device_buffer *pilots; /* receivers there; see light/aims.h */
    uint patch_count, cluster_count;
    device_buffer *charts, *grids, *cells, *sub_patches, *patches;
    device_pool point_pool; /* owns the next line, which is gone once it is `lit_once` */
    device_buffer *points;
    device_buffer *parent_links, *first_members, *members;
    size_t level_count;
    row_range levels[MAX_CLUSTER_LEVELS];

    /* This member's rows of the matrix, in as many blocks as the device's largest buffer requires
     */
    size_t block_count;
    link_block *blocks;

    /* Light */
    device_pool surface_pool; /* owns the next line, and is replaced when materials change */
    device_buffer *materials, *emitters, *emitter_tree, *emitter_leaves;
    uint emitter_count;
    device_pool lamp_pool; /* the same, when other sources are selected */
    device_buffer *setup, *lamps, *tables, *lamp_tree;
    light_setup light_header;
    device_buffer *reflectance; /* by patch */
    device_buffer *source;      /* by patch, lx: what the sweeps start from */
    device_buffer *illuminance; /* a pyramid, lx: direct light, then all light */
    device_buffer *earlier; /* the same buffer, unless bounces are counted: then one bounce less */
    device_buffer *spare;   /* for `earlier`, once that was needed */
    device_buffer *portals;
    bool has_portals;

    struct animation *animation; /* NULL if the scene has one frame, or a preview follows it */
};

/* Patches, clusters, and the zero that links to the sky read. */
static inline size_t node_count_of(const lambert_solution *solution) {
    return (size_t)solution->patch_count + solution->cluster_count + 1;
}

/* One on which no stage has run. It is to be destroyed on failure too. */
lambert_status solution_create(lambert_device *device, const lambert_scene *scene,
                               const lambert_solve_options *options, lambert_solution **solution,
                               lambert_error *error);

/* Follows a scene of the same structure. The one before is returned, for the caller to release. */
const lambert_scene *solution_exchange_scene(lambert_solution *solution,
                                             const lambert_scene *scene);

/* The method in parts, for those who cast the links and find the direct light themselves. The first
 * ends with the patches; the second starts from the direct light in `source`, and may be run again.
 * A solution that failed to begin is still to be destroyed. */
lambert_status solution_begin(lambert_device *device, const lambert_scene *scene,
                              const lambert_solve_options *options, lambert_solution **solution,
                              lambert_error *error);
lambert_status solution_finish(lambert_solution *solution, lambert_error *error);

extern const device_source sim_kernels;

/* A stage that builds a program, with the features that the scene needs. */
lambert_status solution_compile(lambert_solution *solution, const device_source *source,
                                lambert_error *error);

uint solution_seed(const lambert_solution *solution, stream use);

/* These append the groups of arguments that kernels/world.cl declares. */
void launch_geometry(device_launch *launch, const lambert_solution *solution);
void launch_patch_lookup(device_launch *launch, const lambert_solution *solution);
void launch_world(device_launch *launch, const lambert_solution *solution);

#endif
