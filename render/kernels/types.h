/* The types that host and kernels share for pictures. Picture coordinates are in pixels from the
 * top left corner. */
#ifndef RENDER_KERNELS_TYPES_H
#define RENDER_KERNELS_TYPES_H

#ifndef __OPENCL_VERSION__
#include "sim/kernels/types.h"
#endif

/* Cache records are listed in square bins, this many G-buffer samples wide. */
#define BIN_POSITIONS 4

typedef struct view {
    xyz position;
    xyz corner, right, down; /* the ray through (x, y) is corner + x right + y down */
    float near;              /* in lengths of the ray, which advances 1 m along the camera's axis */
    uint parallel; /* if set, rays start at position + the sum above, and run along `axis` */
    xyz axis;
    float rim; /* of a fisheye, in radians; else 0. The sum is then the ray's turn from `axis`. */
    uint width, height;
    uint smooth;            /* whether there are vertex normals */
    float glow_gain;        /* see scene_glow_gain */
    float max_mirror_alpha; /* a narrower lobe is a mirror */
    uint shows_backs; /* if set, rays find only translucent sheets, and end on their far sides */

    /* The G-buffer: a grid of positions for cache records, `step` pixels apart. */
    uint step, columns, rows;
} view;

/* The surface that is visible at one position of the G-buffer. */
typedef struct gbuffer_sample {
    oriented_point point;
    uint surface;     /* see surface_id */
    float pixel_size; /* m, at the surface; 0 for the sky */
    float importance; /* the fraction of the pixel's light that the surface gives */
} gbuffer_sample;

/* A record of the irradiance cache. It is used within `support`, wherever the point also lies
 * within `radius` or `min_support`. */
typedef struct cache_record {
    float x, y;
    float support;     /* pixels */
    float radius;      /* m */
    float min_support; /* pixels */
    float weight;
    oriented_point point;
    float pixel_size; /* m, at the point */
    xyz lux;
    float noise_sample;      /* lx: half the difference between the two halves of its samples */
    float smoothing;         /* the sum of its steps in denoise_records */
    float variance;          /* of the luminance of `lux` */
    uint batches;            /* of samples taken */
    float relative_variance; /* as the record was gathered, for when it is relit */
} cache_record;

/* A position needs no new record if the records near it give this much coverage, and agree within
 * this fraction of its light. */
typedef struct coverage_goal {
    float coverage, tolerance;
    uint at_edges; /* if set, a position at a concave edge always needs a record */
} coverage_goal;

/* The caches' illuminance at one node of the upsampling grid. */
typedef struct upsampling_node {
    xyz lux, normal;
    float variance; /* lx2 */
    uint surface;   /* NONE where a cache has no value */
} upsampling_node;

typedef struct upsampling_grid {
    uint step; /* pixels; 0 without upsampling */
    uint columns, rows;
} upsampling_grid;

/* What a picture includes. */
typedef struct shading {
    uint direct;                  /* emission, the visible sky, and enumerated lights */
    uint patches;                 /* the solver's values instead of the irradiance cache's */
    uint incident;                /* the illuminance, in lx, instead of the luminance */
    uint samples;                 /* in a pixel that may hold an edge */
    uint has_sampled, has_bounce; /* whether each cache is read */
    uint seed;
    upsampling_grid upsampling;
} shading;

/* The picture at a point where four pixels meet. */
typedef struct pixel_corner {
    xyz luminance; /* or, on a textured triangle, the illuminance */
    uint surface;  /* equal on one smooth surface; NONE if the pixel must be sampled */
    shadows shadows;
    float lux;       /* in the brightest colour */
    float noise;     /* the caches' standard error, relative to `lux` */
    xyz position;    /* of the shading point */
    uint side;       /* NONE for the sky */
    xyz highlight;   /* cd/m2, beside `luminance` */
    float cosine;    /* see surface_sample */
    uint has_relief; /* whether shade_lights has changed `luminance`; it never changes `lux` */
} pixel_corner;

/* What may change within a pixel: the surface, or the shadow of a light with a bit in `shadows`. */
#define UNRESOLVED_SURFACE (1U << 31)

/* The samples that a pixel or texel needs; see shadows.cl. */
typedef struct shadow_plan {
    uint unresolved;
    uint penumbras, penumbra_samples; /* the lights that get samples of their own, and how many */
    uint needs_samples;               /* whether what is unresolved may exceed the allowed error */
} shadow_plan;

/* A penumbra takes at most this many times the samples of an edge. */
#define MAX_PENUMBRA_FACTOR 16

/* Edges are sought in square tiles, this many pixels wide. */
#define EDGE_TILE 8

typedef struct tile_edges {
    shadow_plan pixels[EDGE_TILE * EDGE_TILE];
} tile_edges;

/* The relative standard errors of a row's pixels that show a lit surface. */
typedef struct row_noise {
    float sum;
    uint count;
    float noise_lux, lux; /* sums of the absolute noise, and of the light */
} row_noise;

/* ---- Reflections ---- */

typedef struct reflection_options {
    uint direct, indirect;        /* which light the picture shows */
    uint past_fine;               /* see GATHER_PAST_FINE */
    uint guiding;                 /* GATHER_ flags, for guiding_at */
    uint has_records;             /* whether the reflected G-buffer has been served */
    uint has_sampled, has_bounce; /* whether each of its caches is read */
    uint seed;
} reflection_options;

/* The first glossy lobe on a pixel's paths, which guides the filter. */
typedef struct lobe_guide {
    xyz position, normal, to_viewer;
    float alpha; /* 0 if there is none */
} lobe_guide;

/* A pixel on an edge keeps the glossy surfaces on its two sides apart. */
#define GLOSSY_SURFACES 2

/* A pixel's reflections are `sharp`, plus each glossy surface's albedo times its incoming light. */
typedef struct pixel_reflection {
    xyz sharp;                /* cd/m2 */
    float variance;           /* of `sharp`, and of `detail` times `albedo` */
    xyz detail;               /* of the incoming light, which the filter has put back */
    xyz albedo, other_albedo; /* with the fraction of the pixel that each surface covers */
    xyz other_incoming;
    uint other_count; /* of samples */
    lobe_guide other_guide;
} pixel_reflection;

/* Pilot samples are summarised for square tiles, this many pixels wide. */
#define PILOT_TILE 4

typedef struct pilot_summary {
    float mean, variance;   /* of one sample's incoming luminance */
    float inverse_distance; /* the mean, from glossy surfaces to what they show */
} pilot_summary;

static inline uint pilot_tile_of(uint width, uint x, uint y) {
    return y / PILOT_TILE * ((width + PILOT_TILE - 1) / PILOT_TILE) + x / PILOT_TILE;
}

/* The squared luminance of one level of a pixel's detail, and the most that counts as noise. */
typedef struct detail_energy {
    float found, noise;
} detail_energy;

/* A pixel's need is the binary logarithm of the samples that would make it quiet. */
#define MAX_NEED 12
#define MAX_GRANTED_NEED 9

/* A short budget is best spent in proportion to the needs' square roots. `limit` is the largest
 * need that is met in full, plus MAX_NEED. */
static inline uint granted_samples(uint need, uint limit) {
    uint granted = need + limit > MAX_NEED ? (need + limit - MAX_NEED) / 2 : 0;
    granted = granted < need ? granted : need;
    return 1U << (granted < MAX_GRANTED_NEED ? granted : MAX_GRANTED_NEED);
}

/* ---- Previews ---- */

/* A patch's neighbours are listed by row in a square of three, without its middle. */
#define NEIGHBOURS 8

/* A pixel's relation to the patch whose links are being inspected. */
#define ROLE_NONE 0
#define ROLE_SOURCE 1
#define ROLE_INSPECTED 2

/* What a preview's pixel sees. */
typedef struct pixel_info {
    float distance; /* from the start of the ray; infinite for the sky */
    float lux;
    uint material;
    signed char normal[3]; /* times 127 */
    signed char role;
} pixel_info;

typedef struct draw_options {
    uint direct, patches, incident; /* as in shading */
    uint inspected;                 /* the inspected patch, or NONE */
    uint known;                     /* a bit for each enumerated light whose shadows still hold */
} draw_options;

/* Steps in the table of 8-bit sRGB codes, which is indexed by the square root of a channel. */
#define SRGB_TABLE_STEPS 1024

typedef struct tone_options {
    float gain, headroom;
    xyz balance[3];                      /* the rows of the white balance */
    float least_lux, steps_per_doubling; /* of false colours; 0 steps for true colours */
    uint inspected;                      /* whether pixels are tinted by their role */
} tone_options;

#endif
