/* The scene's buffers as kernel arguments, in groups that the host appends in the same order.
 * A kernel declares the groups it needs and collects them: world w = {GEOMETRY, PATCH_LOOKUP}; */

#define INPUT(type, name) __global const type *restrict name
#define OUTPUT(type, name) __global type *restrict name

typedef struct world {
    __global const bvh_node *nodes;
    __global const bvh_leaf *leaves;
    __global const triangle_attributes *attributes;
    __global const texture_mapping *mappings;
    __global const material_textures *textures; /* by material */
    __global const uint *texels;
    __global uint *ray_counts;
    uint rays;          /* cast by this work-item */
    bool hit_alpha;     /* whether any ray has met an alpha mask */
    bool hit_glass;     /* whether any ray has met glass */
    float mask_opacity; /* where the last ray ended, if that was on an alpha mask */

    __global const chart *charts;
    __global const grid *grids;
    __global const uint *cells;
    __global const sub_patch *sub_patches;
    __global const parent_link *parent_links;

    __global const light_setup *setup;
    __global const material *materials;
    __global const lamp *lamps;
    __global const float *tables; /* of photometric lamps */
    __global const light_node *lamp_tree;
    __global const emitter *emitters;
    __global const light_node *emitter_tree;
    __global const uint *emitter_leaves; /* see EMITTER_SUBDIVIDED */
    __global const uint2 *own_lights;    /* by space: its nodes in the lamps' and emitters' trees */
    __global const portal_set *portals;  /* by space */
    __global const uint *sky_image;      /* see sky_layout */
    uint own_lamps, own_emitters;        /* see enter_space */
    bool has_many_samples;               /* see sample_sun and luminaire_light */

    __global const float4 *illuminance;        /* lx, by node of the cluster hierarchy */
    __global const float4 *before_last_bounce; /* the illuminance less its last bounce */
} world;

#define GEOMETRY_ARGS                                                                              \
    INPUT(bvh_node, nodes), INPUT(bvh_leaf, leaves),                                               \
        __global const triangle_attributes *attributes, INPUT(texture_mapping, mappings),          \
        INPUT(material_textures, textures), INPUT(uint, texels), __global uint *ray_counts
#define GEOMETRY                                                                                   \
    .nodes = nodes, .leaves = leaves, .attributes = attributes, .mappings = mappings,              \
    .textures = textures, .texels = texels, .ray_counts = ray_counts

#define PATCH_LOOKUP_ARGS                                                                          \
    INPUT(chart, charts), INPUT(grid, grids), INPUT(uint, cells), INPUT(sub_patch, sub_patches),   \
        INPUT(parent_link, parent_links)
#define PATCH_LOOKUP                                                                               \
    .charts = charts, .grids = grids, .cells = cells, .sub_patches = sub_patches,                  \
    .parent_links = parent_links

#define LIGHT_ARGS                                                                                 \
    INPUT(light_setup, setup), INPUT(material, materials), INPUT(lamp, lamps),                     \
        INPUT(float, tables), INPUT(light_node, lamp_tree), INPUT(emitter, emitters),              \
        INPUT(light_node, emitter_tree), INPUT(uint, emitter_leaves), INPUT(uint2, own_lights),    \
        INPUT(portal_set, portals), INPUT(uint, sky_image)
#define LIGHT                                                                                      \
    .setup = setup, .materials = materials, .lamps = lamps, .tables = tables,                      \
    .lamp_tree = lamp_tree, .emitters = emitters, .emitter_tree = emitter_tree,                    \
    .emitter_leaves = emitter_leaves, .own_lights = own_lights, .portals = portals,                \
    .sky_image = sky_image

#define WORLD_ARGS                                                                                 \
    GEOMETRY_ARGS, PATCH_LOOKUP_ARGS, LIGHT_ARGS, INPUT(float4, illuminance),                      \
        INPUT(float4, before_last_bounce)
#define WORLD                                                                                      \
    GEOMETRY, PATCH_LOOKUP, LIGHT, .illuminance = illuminance,                                     \
                                   .before_last_bounce = before_last_bounce

/* Picks the portals and lights of one space. Lights may be older than the spaces. */
static inline void enter_space(world *w, uint space) {
    space = space < w->setup->space_count ? space : 0;
    w->portals += space;
    w->own_lamps = w->own_lights[space].x;
    w->own_emitters = w->own_lights[space].y;
}

/* Links are stored in quads of four. A row's quads lie INTERLEAVE apart, from first_quad on. */
#define INTERLEAVE (DEVICE_IS_GPU ? TILE_ROWS : 1)
#define QUADS_PER_ROW (LINKS_PER_ROW / 4)

static inline size_t first_quad(uint row) {
    return (size_t)(row / INTERLEAVE) * (INTERLEAVE * QUADS_PER_ROW) + row % INTERLEAVE;
}

static inline size_t link_index(uint row, uint link) {
    return 4 * (first_quad(row) + link / 4 * INTERLEAVE) + link % 4;
}

/* Adds a work-item's rays to the statistics. A kernel that casts rays calls this last. */
static inline void count_rays(const world *w, uint item) {
    if (w->rays)
        atomic_add(w->ray_counts + item / 64 % RAY_COUNTERS * RAY_COUNTER_STRIDE, w->rays);
}
