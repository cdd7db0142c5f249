/* The records that host and kernels share for pictures. Places in a picture are in pixels from its
 * top left corner. */
#ifndef RENDER_KERNELS_TYPES_H
#define RENDER_KERNELS_TYPES_H

#ifndef __OPENCL_VERSION__
#include "sim/kernels/types.h"
#endif

/* The bins that list probes are this many sites wide. */
#define BIN_POSITIONS 4

typedef struct view {
    xyz position;
    xyz corner, right, down; /* the ray through (x, y) is corner + x right + y down */
    float near; /* in lengths of that ray, which advances 1 m along the camera's axis */
    uint
        parallel; /* if so, that sum is the ray's start from `position`, and it runs along `axis` */
    xyz axis;
    uint width, height;
    uint smooth; /* whether there are vertex normals */

    /* Probes may stand on a lattice of sites, `step` pixels apart. */
    uint step, columns, rows;
} view;

typedef struct smooth_triangle {
    xyz corner[3], normal[3]; /* the normals are zero where the triangle is flat */
} smooth_triangle;

/* What a site sees. */
typedef struct gbuffer_sample {
    receiver surface;
    float pixel_size; /* m, there; 0 for the sky */
} gbuffer_sample;

typedef struct cache_record {
    float x, y;
    float reach;       /* pixels within which it is used, */
    float radius;      /* if also within this many metres, */
    float least_reach; /* or else within this many pixels */
    float weight;
    receiver surface;
    xyz lux;
    float variance; /* of its luminance */
    uint batches;   /* that it took */
} cache_record;

#define BATCH_SAMPLES 32

/* A kept row has room for this many entries a batch, since a contact takes two. */
#define BATCH_ENTRIES 48

/* What an entry reads: a node of one of the solution's pyramids, a patch's direct light, or the sky
 * in some direction. No target is 0, which ends a batch. */
#define ENTRY_KIND_SHIFT 29
#define ENTRY_ALL 1U
#define ENTRY_EARLIER 2U
#define ENTRY_DIRECT 3U
#define ENTRY_SKY 4U

typedef struct row_entry {
    uint target;
    unsigned short weight[3]; /* the upper halves of floats */
} row_entry;

/* A site is served if its probes give this much cover, and agree within this share of its light. */
typedef struct coverage_goal {
    float cover, tolerance;
    uint seams; /* a site in a corner is never served */
} coverage_goal;

/* The probes' light at one of a grid of places in the picture. */
typedef struct upsampling_node {
    xyz lux, normal;
    uint surface; /* NONE where they have no say */
} upsampling_node;

typedef struct upsampling_grid {
    uint step; /* pixels; 0 if there are no knots */
    uint columns, rows;
} upsampling_grid;

/* What a picture includes. */
typedef struct shading {
    uint direct;   /* emission, the sky itself, and hard lights */
    uint patches;  /* the solver's values instead of probes */
    uint incident; /* the illuminance, in lx, instead of the luminance */
    uint samples;  /* in a pixel that is not plain */
    gather_plan sampled,
        bounce; /* for a sample that no probe serves; empty if that light is left out */
    upsampling_grid upsampling;
} shading;

/* The picture at a point where four pixels meet. */
typedef struct pixel_corner {
    xyz luminance; /* or, on paint, the illuminance */
    uint surface;  /* equal on one smooth surface; NONE where the value is in doubt */
    shadows shadows;
    uint painted; /* 1 + the side that shows, if it has paint; else 0 */
} pixel_corner;

/* ---- Previews ---- */

/* A patch's neighbours are listed by row in a square of three, without its middle. */
#define NEIGHBOURS 8

/* What a pixel of a traced patch's picture shows. */
#define ROLE_NONE 0
#define ROLE_SOURCE 1
#define ROLE_TRACED 2

/* What a preview's pixel sees. */
typedef struct pixel_info {
    float distance; /* from the start of its ray; infinite for the sky */
    float lux;
    uint material;
    signed char normal[3]; /* times 127 */
    signed char role;
} pixel_info;

typedef struct draw_options {
    uint direct, patches, incident; /* as in shading */
    uint traced;                    /* a patch, or NONE */
    uint known;                     /* a bit for each hard light whose last shadows still hold */
} draw_options;

/* A station's link ends in a node of the pyramid, or in this + a direction of the sky. */
#define STATION_SKY 0x80000000U

typedef struct station_link {
    uint target;
    float weight; /* lx, for a unit of that node's exitance or of the sky's luminance */
} station_link;

/* Steps in the table of sRGB codes, which goes by the square root of a channel. */
#define SRGB_TABLE_STEPS 1024

typedef struct tone_options {
    float gain, headroom;
    float least_lux, steps_per_doubling; /* of false colours; there are none if this is 0 */
    uint traced;                         /* whether pixels are tinted by their role */
} tone_options;

#endif
