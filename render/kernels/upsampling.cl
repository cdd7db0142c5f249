/* Edge-aware upsampling of the irradiance cache. Lookups are costly and records far apart in a
 * large picture, so the cache is read on a grid a few pixels wide, and a point between four similar
 * nodes is interpolated bilinearly. */

/* Similar nodes differ by less than this fraction of their light, and have the point's normal. */
#define UPSAMPLING_CONTRAST 0.04F
#define UPSAMPLING_COSINE 0.999F

/* A hash of a side's chart, material and orientation; never NONE. */
static inline uint surface_id(const world *w, uint side) {
    __global const triangle_attributes *f = w->attributes + side / 2;
    return reseed(f->chart, 2 * f->material + (side & 1)) / 2;
}

/* One work-item a grid node: the cache's illuminance at the surface that is visible there. */
__kernel void fill_upsampling_grid(GEOMETRY_ARGS, INPUT(smooth_triangle, smooth), CACHE_ARGS(own),
                                   view v, upsampling_grid layout,
                                   OUTPUT(upsampling_node, upsampling)) {
    uint item = get_global_id(0);
    if (item >= layout.columns * layout.rows)
        return;
    world w = {GEOMETRY};
    float2 at = (float2)(item % layout.columns, item / layout.columns) * (float)layout.step;
    camera_hit s = trace_camera_ray(&w, &v, smooth, at);
    cache_fit f = {(float3)(0), 0, 0, 0};
    if (s.hit.side != NONE)
        f = interpolate(CACHE(own), &v, at, &s.point, s.pixel_size);
    uint surface = f.interpolation_weight < MIN_CACHE_WEIGHT ? NONE : surface_id(&w, s.hit.side);
    upsampling[item] = (upsampling_node){pack(f.lux), pack(s.point.normal), surface};
    count_rays(&w, item);
}

/* Interpolates `lux` at a point. Returns false unless the four nodes around it are similar. */
static inline bool upsample(__global const upsampling_node *upsampling, upsampling_grid layout,
                            float2 at, uint surface, float3 normal, float3 *lux) {
    if (layout.step == 0)
        return false;
    float2 in_steps = at / (float)layout.step,
           within = (float2)(fraction(in_steps.x), fraction(in_steps.y));
    __global const upsampling_node *first =
        upsampling + (uint)in_steps.y * layout.columns + (uint)in_steps.x;
    float3 low = INFINITY, high = 0;
    *lux = 0;
    for (int i = 0; i < 4; i++) {
        __global const upsampling_node *node = first + i / 2 * layout.columns + i % 2;
        if (node->surface != surface || dot(unpack(node->normal), normal) < UPSAMPLING_COSINE)
            return false;
        *lux += unpack(node->lux) *
                ((i % 2 ? within.x : 1 - within.x) * (i / 2 ? within.y : 1 - within.y));
        low = LESSER(low, unpack(node->lux));
        high = GREATER(high, unpack(node->lux));
    }
    return largest(high - low) <= UPSAMPLING_CONTRAST * largest(high);
}
