/* Probes are dear to interpolate and far apart in a large picture. So they are asked at knots, a
 * few pixels apart, and a point between four like knots takes its light from those. */

/* Like knots differ by less than this share of their light, and face the point's way. */
#define KNOT_CONTRAST 0.04F
#define KNOT_COSINE 0.999F

static inline uint surface_of(const world *w, uint side) {
    __global const triangle_attributes *f = w->attributes + side / 2;
    return reseed(f->chart, 2 * f->material + (side & 1)) / 2;
}

/* One work-item a knot. */
__kernel void fill_upsampling_grid(GEOMETRY_ARGS, INPUT(smooth_triangle, smooth), CACHE_ARGS(own),
                                   view v, upsampling_grid net,
                                   OUTPUT(upsampling_node, upsampling)) {
    uint item = get_global_id(0);
    if (item >= net.columns * net.rows)
        return;
    world w = {GEOMETRY};
    float2 at = (float2)(item % net.columns, item / net.columns) * (float)net.step;
    seen s = trace_camera_ray(&w, &v, smooth, at);
    fit f = {(float3)(0), 0, 0, 0};
    if (s.hit.side != NONE)
        f = interpolate(CACHE(own), &v, at, &s.point, s.pixel_size);
    uint surface = f.interpolation_weight < LEAST_WEIGHT ? NONE : surface_of(&w, s.hit.side);
    upsampling[item] = (upsampling_node){pack(f.lux), pack(s.point.normal), surface};
    count_rays(&w, item);
}

/* False unless the four knots around a point are alike. */
static inline bool upsample(__global const upsampling_node *upsampling, upsampling_grid net,
                            float2 at, uint surface, float3 normal, float3 *lux) {
    if (net.step == 0)
        return false;
    float2 place = at / (float)net.step, within = (float2)(fraction(place.x), fraction(place.y));
    __global const upsampling_node *first =
        upsampling + (uint)place.y * net.columns + (uint)place.x;
    float3 low = INFINITY, high = 0;
    *lux = 0;
    for (int i = 0; i < 4; i++) {
        __global const upsampling_node *k = first + i / 2 * net.columns + i % 2;
        if (k->surface != surface || dot(unpack(k->normal), normal) < KNOT_COSINE)
            return false;
        *lux += unpack(k->lux) *
                ((i % 2 ? within.x : 1 - within.x) * (i / 2 ? within.y : 1 - within.y));
        low = LESSER(low, unpack(k->lux));
        high = GREATER(high, unpack(k->lux));
    }
    return largest(high - low) <= KNOT_CONTRAST * largest(high);
}
