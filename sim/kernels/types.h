/* The records that host and kernels share. This file compiles as C and as OpenCL C.
 * Positions are in metres from the mesh's centre. */
#ifndef SIM_KERNELS_TYPES_H
#define SIM_KERNELS_TYPES_H

#ifndef __OPENCL_VERSION__
#include <stdint.h>
typedef uint32_t uint;
typedef struct uint2 {
    uint x, y;
} uint2;
typedef struct float4 {
    float x, y, z, w;
} float4;
typedef struct float8 {
    float s[8];
} float8;
typedef struct float16 {
    float s[16];
} float16;
#endif

#define NONE 0xffffffffU

/* Three floats in 12 bytes; a float3 takes 16. */
typedef struct xyz {
    float x, y, z;
} xyz;

/* Kernels count their rays in counters a cache line apart, so that they seldom meet at one. */
#define RAY_COUNTERS 256
#define RAY_COUNTER_STRIDE 16

/* Kernels are built without the features that a scene lacks. A GPU's compiler copies each into
 * every place where a ray is cast, which takes it minutes. */
#define FEATURE_TEXTURES 1U
#define FEATURE_ALPHA 2U
#define FEATURE_GLASS 4U
#define FEATURE_LUMINAIRES 8U
#define HAS(features) ((FEATURES & (features)) != 0)

/* ---- Geometry ---- */

#define BVH_DEPTH 24
#define BVH_LEAF 0x80000000U
#define BVH_NON_OPAQUE 0x80000000U

typedef struct bvh_node {
    float8 bounds[6]; /* low x, high x, low y, ...; inside out where there is no child */
    uint child[8];    /* a node, or BVH_LEAF + a leaf */
} bvh_node;

typedef struct bvh_leaf {
    float4 corner[3][3]; /* [corner][axis]; NaN where there is no triangle */
    uint triangle[4];    /* + BVH_NON_OPAQUE if light may pass it */
} bvh_leaf;

/* What a ray needs to know of the triangle that it hit. */
typedef struct triangle_attributes {
    xyz normal;
    float offset;     /* of its plane: normal . point */
    float ray_offset; /* rays start this far above it; what lies within half of that coincides */
    uint material, chart;
    uint priority;        /* among coincident faces the lowest wins */
    uint coplanar_losses; /* bit 0: a coincident face beats part of the front; bit 1: of the back */
    uint mapping;         /* NONE if its material is the same all over */
} triangle_attributes;

typedef struct surface_point {
    xyz position; /* lifted */
    uint side;    /* 2 * triangle, + 1 on its back; or NONE */
} surface_point;

typedef struct ray {
    xyz origin, direction;
} ray;

/* See lanes.cl. */
#define CPU_PACKET_RAYS 32
#define PACKET_RAYS (DEVICE_IS_GPU ? 1 : CPU_PACKET_RAYS)

/* ---- Paint ---- */

#define COLOR_MAP 0
#define EMISSION_MAP 1
#define OPACITY_MAP 2

/* A texel holds the square roots of three linear channels, or of an opacity. */
#define TEXEL_BITS 10
#define TEXEL_STEPS 1023
#define TEXEL_UNIT (1.0F / (TEXEL_STEPS * TEXEL_STEPS))

#define TEXTURE_LEVELS 15
#define TEXTURE_REPEATS 0
#define TEXTURE_MIRRORS 2

typedef struct texture_map {
    uint width, height;
    uint level_count;            /* each half as wide as the last; 0 without an image */
    uint levels[TEXTURE_LEVELS]; /* their first texels */
    uint wrap[2], is_nearest;
    xyz mean;
} texture_map;

/* See scene_glass. */
typedef struct glazing {
    float index; /* of refraction; 0 for what is not glass */
    xyz depth;   /* optical, straight through */
    xyz gain;
    xyz reflectance; /* its material's */
} glazing;

/* What multiplies a material's own values. */
typedef struct material_textures {
    texture_map maps[3];
    uint has_alpha;
    float opacity, cutoff;
    glazing glass;
} material_textures;

#define VERTEX_COLOR_STEPS 65535.0F

/* How a coat lies on one triangle. */
typedef struct texture_mapping {
    xyz corner, gradient[2]; /* of the barycentric weights of the other two corners */
    float in_image[3][6];    /* by map: u and v of that corner, then of the edges to the others */
    unsigned short vertex_colors[12]; /* each corner's colour and opacity */
    uint material;
    uint unmapped; /* a bit for each map that has its mean all over */
} texture_mapping;

/* ---- Patches ---- */

/* Nearly flat triangles in one frame. Grids 2 c and 2 c + 1 cover the two sides of chart c. */
typedef struct chart {
    xyz origin, u, v, normal;
    xyz low, high; /* bounds in that frame */
    float ray_offset;
} chart;

/* A rectangle of equal cells or, without columns, a fork into two grids. */
typedef struct grid {
    uint columns;
    uint rows;    /* of a fork: 0 if it divides u, 1 if v */
    uint first;   /* cell, or grid */
    uint side;    /* 2 * chart, + 1 on the side away from its normal */
    float low[2]; /* of a fork: where it divides */
    float cell_size[2];
} grid;

#define CELL_POINTS 16
#define MAX_SUB_PATCHES 4

/* A cell's entry is NONE, its only patch, or CELL_SPLIT + MAX_SUB_PATCHES * first + (count - 1) for
 * a run of parts. */
#define CELL_SPLIT 0x80000000U

/* Anchors stand this share of a cell above it, where there is room: high enough to look over a
 * curve, and for furniture that nearly touches the cell to split it. */
#define VISIBILITY_POINT_HEIGHT 0.3F

/* A hit in a guarded cell belongs to the first part whose anchor it sees. */
typedef struct sub_patch {
    xyz visibility_point;
    uint patch;
} sub_patch;

typedef struct cell_samples {
    float area_per_point;          /* m2 */
    float width, inverse_distance; /* see hierarchy_node */
    uint is_split;
    struct {
        xyz visibility_point, normal;
        uint point_count; /* 0 past the last part */
    } part[MAX_SUB_PATCHES];
} cell_samples;

typedef struct patch {
    uint first_point, point_count;
    float area; /* m2 */
} patch;

/* The pyramid holds one value a node: first the patches, then the clusters, then a zero. */
typedef struct parent_link {
    uint parent;
    float parent_width; /* infinite without a parent */
} parent_link;

typedef struct cluster_member {
    uint node;
    float share; /* of the cluster's area */
} cluster_member;

/* A patch or a cluster, while the pyramid is built. */
typedef struct hierarchy_node {
    xyz visibility_point, normal;
    uint head;              /* the patch whose anchor and normal those are */
    float area, width;      /* m2, m */
    float inverse_distance; /* the mean of 1 / distance to the surroundings */
} hierarchy_node;

typedef struct cluster_candidate {
    uint head;
    uint first; /* of the candidates in the same voxel */
} cluster_candidate;

/* Where a ray ended. */
typedef struct ray_result {
    surface_point point;
    uint patch; /* NONE in a nook, or if it escaped */
} ray_result;

/* ---- Links ---- */

#define LINK_RINGS 8
#define LINK_SECTORS 16
#define LINKS_PER_ROW 128

/* Rows are stored in tiles. A GPU interleaves a tile's rows, so that a warp reads one run of
 * memory; a CPU keeps each row whole. */
#define TILE_ROWS 32

/* One buffer's share of the matrix. */
typedef struct row_range {
    uint first, count;
} row_range;

/* One link of a patch, for a user to see. */
typedef struct link_end {
    xyz position;
    float lux; /* that it brings; negative for the sky */
} link_end;

/* Sums over some patches for one guess, a colour in each lane. With r, r1 and r2 the relative
 * residuals of the last three guesses, newest first, a = r - r1 and b = r1 - r2. */
typedef struct iterate_sums {
    float4 aa, ab, bb, ar, br;
    float residual; /* the largest, of the colours' mean */
    float order;    /* the largest mean number of bounces behind a patch's light */
    float lag;      /* the largest residual of that number */
    float peak;     /* the largest exitance */
} iterate_sums;

/* ---- Lights ---- */

typedef struct material {
    xyz reflectance, emission;
} material;

/* Angles from the axis are versines, 1 - cos, which stay precise in a narrow beam. */
typedef struct lamp {
    xyz position, direction, intensity;
    float versine;    /* at the edge of the beam */
    float steepness;  /* of the falloff, per versine */
    float steradians; /* that its photons spread over; for a table, weighted by its envelope */
    float radius;
    float clearance; /* it may lie on a surface: its rays ignore what is nearer than this */

    /* Where its numbers start among the tables, or NONE if it is not photometric. They are the
     * rings' angles, their versines, the share of the envelope within each, the planes' angles and
     * then each plane's values. */
    uint table;
    uint ring_count, plane_count;
    xyz c0;
    float half_size[2]; /* of its opening, along C0 and C90 */
    uint is_round;
} lamp;

/* An emitting triangle's entry among the emitter leaves is its node in the tree or, if it is cut
 * into pieces, EMITTER_CUT + the place of a table: the number of cuts n, then two nodes for each of
 * n x n squares of barycentric weights. */
#define EMITTER_CUT 0x80000000U

typedef struct emitter {
    xyz corner, edge[2];
    float area;
    uint triangle;
} emitter;

#define PROFILE_STEPS 8

/* A sphere and a cone of directions that bound some lights. Its first child follows it. */
typedef struct light_node {
    xyz centre, axis;
    float radius, cos_spread, sin_spread;
    float intensity; /* cd, summed */
    uint second;     /* child, or NONE at a leaf */
    uint light;      /* at a leaf */

    /* Of lamps: the cone of their axes, and the most that they send beyond each angle from those,
     * in equal steps of the versine from 0 to 1, as 255 times the root of its share of `intensity`.
     */
    float cos_scatter, sin_scatter;
    unsigned char profile[PROFILE_STEPS];
} light_node;

/* Up to this many lamps are each evaluated, and cast sharp shadows; more are sampled. */
#define ENUMERATED_LAMPS 16

/* A sensor sums more than those, in runs of this many. */
#define SUMMED_LAMPS 64

/* A bit for each listed lamp, then one for the sun. */
typedef struct shadows {
    uint seen, hidden;
} shadows;

/* A sky_pattern: (1 + a exp(b / cos Z)) (base + c exp(d X) + e cos^2 X). */
typedef struct sky_shape {
    float a, b, base, c, d, e; /* without a pattern, base is 0 */
    xyz sun;
} sky_shape;

typedef struct light_setup {
    xyz up, sky_zenith, sky_horizon, ground;
    sky_shape sky;
    xyz sun_direction, sun_illuminance;
    float sun_radius; /* at a distance of 1 */
    uint lamp_count, emitter_count;
    uint photons_per_lamp;
    float units_per_lumen; /* photons deposit whole numbers, whose sum has no order */
} light_setup;

/* ---- Gathering ---- */

#define PORTAL_COUNT 16

/* Boxes through which much of the light arrives, such as windows and sun patches. */
typedef struct portal_set {
    float16 low[3], high[3];
    float16 weight; /* 0 where there is no box */
} portal_set;

#define GATHER_SKY 1U       /* rays that escape bring the sky's light */
#define GATHER_REFLECTED 2U /* rays that hit bring the surface's */
#define GATHER_GUIDED 4U    /* every other ray goes to an aim */
#define GATHER_DEEP 8U      /* the extra ray at a contact brings reflected light too */
#define GATHER_LATER 16U    /* the pyramid holds a later bounce: no direct light joins it */
#define GATHER_NO_LAMPS 32U /* the soft samples are of emitters alone */

/* What one batch of samples includes. Counts are powers of two, or 0. */
typedef struct gather_plan {
    uint enumerated; /* samples of the sun and the listed lamps */
    uint sampled;    /* samples of emitters and sampled lamps */
    uint rays;
    uint flags;
    float near_field_cells; /* a hit nearer than this many of its cells is a contact */
    float spread;           /* a hit reads a cluster up to this share of its distance wide */
    uint seed;
    shadows known; /* without a ray */
} gather_plan;

typedef struct receiver {
    xyz position, normal;
    xyz facing; /* the surface's own normal, where `normal` is a smoothed one */
} receiver;

typedef struct estimate {
    xyz lux;
    float inverse_distance; /* mean of 1 / distance to the surroundings */
    float back_share;       /* of the view, taken by back sides */
} estimate;

/* One of a receiver's rays, drawn in proportion to the light that it brought. */
typedef struct pilot_sample {
    xyz origin, direction;
    float distance; /* infinite for the sky */
    float contrast; /* its luminance over the mean */
} pilot_sample;

#endif
