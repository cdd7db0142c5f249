/* The types that host and kernels share. This file compiles as C and as OpenCL C.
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

typedef struct index_range {
    uint first, count;
} index_range;

/* Kernels count their rays in many counters, a cache line apart, to avoid contention. */
#define RAY_COUNTERS 256
#define RAY_COUNTER_STRIDE 16

/* Kernels are built without the features that a scene lacks. A GPU's compiler inlines each feature
 * wherever a ray is cast, and the first four double its time. */
#define FEATURE_TEXTURES 1U
#define FEATURE_ALPHA 2U
#define FEATURE_GLASS 4U
#define FEATURE_LUMINAIRES 8U
#define FEATURE_SPECULAR 16U
#define FEATURE_TRANSLUCENCY 32U
#define FEATURE_MIRRORS 128U
#define FEATURE_SKY_IMAGE 256U
#define FEATURE_FISHEYE 512U
#define NON_OPAQUE_FEATURES (FEATURE_ALPHA | FEATURE_GLASS) /* that need any-hit filtering */
#define MIRRORING_FEATURES (FEATURE_SPECULAR | FEATURE_GLASS)
#define LOBE_FEATURES (MIRRORING_FEATURES | FEATURE_TRANSLUCENCY) /* that rays walk through */
#define HAS(features) ((FEATURES & (features)) != 0)

/* ---- Geometry ---- */

#define BVH_DEPTH 24
#define BVH_LEAF 0x80000000U
#define BVH_NON_OPAQUE 0x80000000U

typedef struct bvh_node {
    float8 bounds[6]; /* low x, high x, low y, ...; inverted where there is no child */
    uint child[8];    /* a node, or BVH_LEAF + a leaf */
} bvh_node;

typedef struct bvh_leaf {
    float4 corner[3][3]; /* [corner][axis]; NaN where there is no triangle */
    uint triangle[4];    /* + BVH_NON_OPAQUE if light may pass it */
} bvh_leaf;

/* The lobes that a material has beside its diffuse reflection; see bsdf.cl. */
#define LOBE_SPECULAR 1U
#define LOBE_TRANSMISSION 2U
#define LOBE_CURVED 4U /* its vertex normals differ from its own */
#define LOBE_MIRROR 8U /* times one more than the number of its flat_mirror */

/* In `exit_sides`: the solid may stand on a face, whose rays then start within it. */
#define MAY_HOLD_ORIGINS 4U

/* What a ray needs to know of the triangle that it hit. */
typedef struct triangle_attributes {
    xyz normal;
    float offset;     /* of the plane: normal . point */
    float ray_offset; /* m; rays start this far above the triangle */
    uint material, chart;
    uint priority; /* among coplanar faces; see coplanar.h */
    /* Bit 0: a coplanar face hides part of the front; bit 1: of the back. */
    unsigned char hidden_sides;
    unsigned char exit_sides; /* the same bits, for the sides by which rays leave a clear solid */
    unsigned char is_single_sided; /* camera rays pass its back */
    unsigned char lobes;
    uint mapping; /* index of the texture_mapping, or NONE if untextured */
} triangle_attributes;

typedef struct smooth_triangle {
    xyz corner[3], normal[3]; /* the normals are zero where the triangle is flat */
} smooth_triangle;

/* A narrower lobe is a mirror. */
#define MIRROR_ALPHA 0.002F

#define MAX_MIRRORS 31

/* Triangles of perfect mirrors or panes that lie in one plane: those of a range that have the same
 * LOBE_MIRROR as its first. A facet is such a range without gaps. */
typedef struct flat_mirror {
    xyz normal;
    float offset; /* as in triangle_attributes */
    xyz low, high;
    index_range triangles;
} flat_mirror;

typedef struct surface_point {
    xyz position; /* one ray offset above the surface */
    uint side;    /* 2 * triangle, + 1 on the back; or NONE */
} surface_point;

typedef struct ray {
    xyz origin, direction;
} ray;

/* Rays in a packet; see packet_trace.cl. */
#define CPU_PACKET_RAYS 32
#define PACKET_RAYS (DEVICE_IS_GPU ? 1 : CPU_PACKET_RAYS)

/* ---- Textures ---- */

#define COLOR_MAP 0
#define EMISSION_MAP 1
#define OPACITY_MAP 2
#define NORMAL_MAP 3
#define ROUGHNESS_MAP 4
#define METALLIC_MAP 5
#define SPECULAR_MAP 6
#define GRAZING_MAP 7
#define DIFFUSE_TRANSMITTANCE_MAP 8
#define TRANSLUCENCY_MAP 9
#define MAP_COUNT 10

/* A texel holds the square roots of three linear channels, or of an opacity. */
#define TEXEL_BITS 10
#define TEXEL_STEPS 1023
#define TEXEL_UNIT (1.0F / (TEXEL_STEPS * TEXEL_STEPS))

#define TEXTURE_LEVELS 15
#define TEXTURE_REPEATS 0
#define TEXTURE_MIRRORS 2

typedef struct texture_map {
    uint width, height;
    uint level_count;            /* mip levels; 0 without an image */
    uint levels[TEXTURE_LEVELS]; /* each level's first texel */
    uint wrap[2], is_nearest;
    xyz mean;
    uint layout;         /* index into a texture_mapping's `uv` */
    uint channel;        /* the one that holds a number, from 1; 0 for a colour */
    uint repeats_texels; /* the previous map has the same texels and layout */
} texture_map;

/* A thin pane of glass; see scene_glass. */
typedef struct glazing {
    float index; /* of refraction; 0 if the material is not glass */
    xyz depth;   /* optical depth at normal incidence */
    xyz gain;    /* above 1 if a coating lets more through than bare glass would */
    float clear_fraction;
    xyz opaque_reflectance;
} glazing;

/* The maps and factors that multiply a material's constant values. */
typedef struct material_textures {
    texture_map maps[MAP_COUNT];
    uint has_alpha;
    float opacity, cutoff;
    glazing glass;
    uint lobe_maps; /* a bit for each map from ROUGHNESS_MAP on that has an image */
    float normal_scale;
    xyz clear_tint; /* see scene_material */
} material_textures;

#define VERTEX_COLOR_STEPS 65535.0F

/* The texture coordinates and vertex colours of one triangle. */
typedef struct texture_mapping {
    xyz corner, gradient[2]; /* of the barycentric weights of the other two corners */
    float uv[3][6];          /* by layout: u and v of `corner`, then of the two edges from there */
    unsigned short vertex_colors[12]; /* each corner's colour and opacity */
    uint material;
    uint unmapped; /* a bit for each map that is replaced by its mean */
} texture_mapping;

/* ---- Patches ---- */

/* Nearly flat triangles in one frame. Grids 2 c and 2 c + 1 cover the two sides of chart c. */
typedef struct chart {
    xyz origin, u, v, normal;
    xyz low, high; /* bounds along u, v and normal */
    float ray_offset;
} chart;

/* A rectangle of equal cells or, if `columns` is 0, a k-d split into two grids. */
typedef struct grid {
    uint columns;
    uint rows;    /* of a split: 0 if it divides u, 1 if v */
    uint first;   /* first cell; of a split, the first of two grids */
    uint side;    /* 2 * chart, + 1 on the side away from the chart's normal */
    float low[2]; /* of a split: low[0] is the dividing coordinate */
    float cell_size[2];
} grid;

#define CELL_POINTS 16
#define MAX_SUB_PATCHES 4

/* A cell's entry is NONE, its only patch, or CELL_SPLIT + MAX_SUB_PATCHES * first + (count - 1) for
 * a run of sub-patches. */
#define CELL_SPLIT 0x80000000U

/* Height of a visibility point above its cell, in cell widths, where there is room. It is enough to
 * look over a curve, and for furniture that nearly touches the cell to split it. */
#define VISIBILITY_POINT_HEIGHT 0.3F

/* A hit in a split cell belongs to the first sub-patch whose visibility point it sees. */
typedef struct sub_patch {
    xyz visibility_point;
    uint patch;
} sub_patch;

/* What the sample points of one cell found. */
typedef struct cell_samples {
    float area_per_point;          /* m2 */
    float width, inverse_distance; /* see hierarchy_node */
    unsigned short is_split, is_fine;
    struct {
        xyz visibility_point, normal;
        uint point_count; /* 0 past the last sub-patch */
    } sub[MAX_SUB_PATCHES];
} cell_samples;

typedef struct patch {
    uint first_point;
    unsigned char point_count;
    unsigned char is_fine; /* it lies in a gap that it is too wide to resolve */
    unsigned short space;  /* see sim/transport/spaces.c */
    float area;            /* m2 */
} patch;

/* A node's parent in the cluster hierarchy. Arrays over the hierarchy hold one value a node: first
 * the patches, then the clusters, then a zero. */
typedef struct parent_link {
    uint parent;
    float parent_width; /* infinite without a parent */
} parent_link;

typedef struct cluster_member {
    uint node;
    float area_fraction; /* fraction of the cluster's area */
} cluster_member;

/* A patch or a cluster, while the hierarchy is built. */
typedef struct hierarchy_node {
    xyz visibility_point, normal;
    uint patch;             /* the one that supplied the visibility point and normal */
    float area, width;      /* m2, m */
    float inverse_distance; /* the mean of 1 / distance to the surroundings */
} hierarchy_node;

typedef struct cluster_candidate {
    uint patch; /* see hierarchy_node */
    uint first; /* the first candidate in the same voxel */
} cluster_candidate;

/* Where a ray ended. */
typedef struct ray_result {
    surface_point point;
    uint patch; /* NONE for a miss, or a hit without a patch */
} ray_result;

/* ---- Links ---- */

#define LINK_RINGS 8
#define LINK_SECTORS 16
#define LINKS_PER_ROW 128

/* A link is a node and, from this bit on, a bit for each colour that mirrors have absorbed. */
#define LINK_COLOR_SHIFT 29
#define NODE_OF_LINK(link) ((link) % (1U << LINK_COLOR_SHIFT))

/* Rows are stored in tiles. A GPU interleaves a tile's rows, so that a warp reads one run of
 * memory; a CPU keeps each row whole. */
#define TILE_ROWS 32

/* Limits the reflectance of a patch with lobes; see link_reflectance. */
#define MAX_LINK_REFLECTANCE 0.99F

/* The far end of one link, for display. */
typedef struct link_end {
    xyz position;
    float lux; /* that the link contributes; negative for the sky */
} link_end;

/* Inner products for Anderson acceleration and maxima for the error bound, over some patches, with
 * a colour in each component. With r, r1 and r2 the relative residuals of the last three iterates,
 * newest first, a = r - r1 and b = r1 - r2. */
typedef struct iterate_sums {
    float4 aa, ab, bb, ar, br;
    float residual;        /* the largest relative residual, averaged over the colours */
    float bounces;         /* the largest mean number of bounces behind a patch's light */
    float bounce_residual; /* the largest relative residual of the bounce count */
    float peak;            /* the largest exitance */
} iterate_sums;

/* ---- Lights ---- */

typedef struct material {
    xyz reflectance;
    xyz emission[2]; /* of the front and the back */
    xyz diffuse_transmittance, specular;
    float roughness, grazing, metallic, translucency, albedo_limit; /* see scene_material */
    uint is_layered;
} material;

/* Angles from the axis are versines, 1 - cos, which stay precise in a narrow beam. */
typedef struct lamp {
    xyz position, direction, intensity;
    float versine;    /* at the edge of the beam */
    float steepness;  /* of the falloff, per versine */
    float steradians; /* solid angle of the photons; for a table, weighted by its envelope */
    float radius;
    float clearance; /* m; shadow rays stop this short, as a lamp may lie on a surface */

    /* Start of the lamp's photometric table in `tables`, or NONE. A table holds the rings' gamma
     * angles, their versines, the envelope's cumulative distribution over the rings, the C planes'
     * angles and then each plane's values. */
    uint table;
    uint ring_count, plane_count;
    xyz c0;
    float half_size[2]; /* of the luminous opening, along C0 and C90 */
    uint is_round;
} lamp;

/* An emitting side's entry in `emitter_leaves` is its node in the light BVH or, if it is
 * subdivided, EMITTER_SUBDIVIDED + the index of a table: the number of divisions n, then two nodes
 * for each of n x n squares of barycentric coordinates. */
#define EMITTER_SUBDIVIDED 0x80000000U

typedef struct emitter {
    xyz corner, edge[2];
    float area;
    uint side;
} emitter;

#define PROFILE_STEPS 8

/* A node of a light BVH: a bounding sphere and a cone of directions. The first child is the next
 * node in the array. */
typedef struct light_node {
    xyz centre, axis;
    float radius, cos_spread, sin_spread;
    float intensity; /* cd, summed */
    uint second;     /* child, or NONE at a leaf */
    uint light;      /* at a leaf */

    /* For lamps: the cone that bounds their axes, and a bound on their intensity beyond each angle
     * from the axes. The profile has equal steps of the versine from 0 to 1, and stores 255 times
     * the square root of the fraction of `intensity`. */
    float cos_axis_spread, sin_axis_spread;
    unsigned char profile[PROFILE_STEPS];
} light_node;

/* Up to this many lamps are enumerated and cast sharp shadows; the others are sampled. */
#define ENUMERATED_LAMPS 16

/* Beyond ENUMERATED_LAMPS, a sensor sums all lamps in batches of this many. */
#define SUMMED_LAMPS 64

/* The bit in `shadows` for all image lights. It can be marked occluded, but is never found so. */
#define IMAGE_LIGHTS (1U << 30)

/* What shadow rays have found: a bit for each enumerated lamp, then the sun's. */
typedef struct shadows {
    uint visible, occluded;
    uint filtered; /* partly visible, through glass or an alpha mask */
} shadows;

/* A sky_pattern: (1 + a exp(b / cos Z)) (base + c exp(d X) + e cos^2 X). */
typedef struct sky_shape {
    float a, b, base, c, d, e; /* without a pattern, base is 0 */
    xyz sun;
} sky_shape;

/* A distribution over a window of an equirectangular grid; see sky_table. */
typedef struct sky_window {
    xyz centre; /* see sky_map */
    uint first_cell;
    uint left, top, columns, rows;
    uint width, height; /* of the whole grid */
} sky_window;

/* A sky_map. Its buffer holds the image's tables, in cells of four words, and then the texels. */
typedef struct sky_layout {
    xyz centre;
    uint has_ground;
    xyz sun;
    float sun_cosine; /* of the cone in which the table lacks light that the texels have */
    uint columns, rows, first_cell; /* no rows without an image */
    float mean, density; /* of guided rays, per unit of luminance above the mean; 0 for none */
    uint width, height, first_texel;
    float texel_unit;
} sky_layout;

typedef struct light_setup {
    xyz up, sky_zenith, sky_horizon, ground;
    sky_shape sky;
    sky_layout image;
    xyz sun_direction, sun_illuminance;
    float sun_radius;      /* at a distance of 1 */
    sky_window sun_pixels; /* no rows unless the sun is photographed */
    uint lamp_count, emitter_count, space_count;
    uint enumerated_count; /* the first lamps */
    uint sampled_node;     /* of the lamps' tree, with all the others */
    uint photons_per_lamp;
    float units_per_lumen; /* photons add fixed-point flux, so their order does not matter */
    uint mirror_count;
    flat_mirror mirrors[MAX_MIRRORS];
} light_setup;

/* ---- Caustics ---- */

/* A photon is a function of one position in this range, which the sources divide among them. Equal
 * strata of the range get unequal numbers of photons. */
#define CAUSTIC_RANGE 0x80000000U
#define CAUSTIC_STRATA 8192U

/* The steps of a fixed-point sum, for each unit. */
#define CAUSTIC_STEPS 0x1p28F

typedef struct caustic_plan {
    uint sources;    /* the lamps, the emitters, and then the specular sides that face the sun */
    float unit_lm;   /* about the flux of them all */
    float cell_size; /* m, of a patch whose importance is 1 */
    uint seed;
} caustic_plan;

/* A light as it appears in a sequence of facets. */
typedef struct light_image {
    uint photon;          /* one that takes that way */
    index_range sequence; /* entries of a list of facets, from the light on */
    uint light;           /* a lamp, an emitter after all lamps, or NONE for the sun */
    xyz source;           /* the mirrored light's centre, or the mirrored sun's direction */
} light_image;

typedef struct image_name {
    uint key;   /* a hash of the light and the facets */
    uint order; /* the number of reflections; 0 for no image */
} image_name;

/* The lengths of the lists that photons use. */
typedef struct photon_lists {
    uint discs, disc_leaves, facets, known_keys, names, dropped;
} photon_lists;

/* The last hit of a photon that found no patch, and its flux at all such hits. */
typedef struct dropped_photon {
    surface_point point;
    float flux;
} dropped_photon;

typedef struct image_plan {
    uint sensors, groups;
    uint count, known; /* of the images */
    uint samples;      /* of an image that could bring all of a sensor's light; a power of two */
    uint seed;
} image_plan;

typedef struct image_sum {
    float known_lux, new_lux, variance;
} image_sum;

#define DISC_SECTORS 8
#define DISC_RINGS 6

/* A bin, one sector of one ring, holds three fixed-point sums: the photons' flux, its square, and
 * the flux of those that name an image. */
#define BIN_WORDS 6

/* After a disc's bins comes one for its connections. */
#define DISC_WORDS (BIN_WORDS * (DISC_RINGS * DISC_SECTORS + 1))

/* A photon's hit on a rough lobe is connected to at most this many sensors. */
#define MAX_CONNECTIONS 16

/* The area around a sensor in which photons count. Each ring is half as wide as the one before. */
typedef struct sensor_disc {
    xyz centre, normal, tangent;
    float radius;
    float lux;                 /* about all of the sensor's light; above 0 */
    float max_highlight;       /* see receiver */
    float max_density;         /* per m2; see connect_sensors */
    float importance;          /* of a photon in the outermost ring; at most 1 */
    float reach[DISC_SECTORS]; /* the radius or, before a wall, less; from the tangent on */
} sensor_disc;

/* A straight part of a photon's path. One is drawn by its flux, and stands for all of them. */
typedef struct photon_leg {
    xyz origin, direction;
    xyz color; /* with a luminance of 1 */
    float length, flux;
} photon_leg;

typedef struct disc_bounds {
    xyz low, high;
} disc_bounds;

/* ---- Gathering ---- */

#define PORTAL_COUNT 16

/* Boxes through which much of the light of one space arrives, such as windows and sun patches. */
typedef struct portal_set {
    float16 low[3], high[3];
    float16 weight; /* 0 where there is no box */
} portal_set;

#define GATHER_SKY 1U       /* rays that escape bring the sky's light */
#define GATHER_REFLECTED 2U /* rays that hit bring the surface's reflected light */
#define GATHER_GUIDED 4U    /* every other ray goes to a portal or a bright part of the sky */
#define GATHER_MULTIPLE_BOUNCES 8U /* a near-field hit's extra ray brings reflected light too */
#define GATHER_NO_LAMPS 16U        /* direct light comes from the sun and the emitters only */
#define GATHER_PAST_FINE 32U       /* rays scatter off fine patches instead of reading them */
#define GATHER_CAUSTICS 64U        /* a receiver on a surface takes those of its patch */
#define GATHER_UNMIRRORED 128U     /* rays that a specular lobe reflects bring nothing */
#define GATHER_HIGHLIGHTS 256U     /* rays bring the sun's highlights; see add_highlight */
#define GATHER_UNFILTERED 512U     /* those caustics are read as a scattering ray reads them */

/* Where patches are too coarse to stand for the surface: at a path's first `hits`, while it is
 * shorter than so many widths of the cell that it hits. At most two hits. */
typedef struct near_field {
    float cells;
    uint hits;
    uint counts_light; /* 1 if a first hit is near, too, where its cell is dominant or may leak */
} near_field;

/* What one batch of samples includes. Counts are powers of two, or 0. */
typedef struct gather_plan {
    uint enumerated; /* samples of the sun and the enumerated lamps */
    uint sampled;    /* samples of emitters and sampled lamps */
    uint rays;
    uint flags;
    near_field near;
    float cluster_angle; /* the most width over distance of a cluster that a hit reads */
    uint seed;
    uint path_bounces; /* if not 0, rays read no patch, and scatter that many times */
} gather_plan;

typedef struct oriented_point {
    xyz position, normal;
    xyz geometric_normal; /* the geometric normal; `normal` may be interpolated */
} oriented_point;

/* A point at which light is gathered. */
typedef struct receiver {
    oriented_point point;
    uint seed;                                /* of its random numbers, together with the plan's */
    uint first_batch;                         /* lets receivers with one seed share a lattice */
    unsigned short sample_factor, ray_factor; /* multiply the plan's `sampled` and `rays` */
    float max_highlight;                      /* cd/m2, under GATHER_HIGHLIGHTS */
} receiver;

typedef struct estimate {
    xyz lux;
    float inverse_distance; /* mean of 1 / distance to the surroundings */
    float back_fraction;    /* fraction of the view that back faces fill */
} estimate;

/* The rays in a batch that is stored, or that goes into a record of the irradiance cache. */
#define BATCH_SAMPLES 32

/* A stored batch has room for this many entries, since a near-field hit takes two. */
#define BATCH_ENTRIES 48

/* What an entry reads. The first three kinds are multiplied by the node's reflectance. No entry is
 * 0, which ends a batch. */
#define ENTRY_KIND_SHIFT 29
#define ENTRY_ALL 1U                /* a node's illuminance */
#define ENTRY_BEFORE_LAST_BOUNCE 2U /* the same, less its last bounce */
#define ENTRY_DIRECT 3U             /* a patch's direct light */
#define ENTRY_SKY 4U                /* the sky's model in a direction; the weight has its image */

typedef struct stored_hit {
    uint target;              /* the kind, and the node or direction */
    unsigned short weight[3]; /* bfloat16 */
} stored_hit;

/* One of a receiver's rays, drawn in proportion to its contribution. */
typedef struct pilot_sample {
    xyz origin, direction;
    float distance; /* infinite for the sky */
    float contrast; /* the ray's luminance over the mean; 0 if no ray brought light */
    ray_result end; /* where the ray's path read a node; the patch is NONE if it read none */
    xyz weight;     /* the receiver's lx for each lx there, over the probability of the draw */
} pilot_sample;

#endif
