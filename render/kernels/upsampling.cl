/* Edge-aware upsampling of the irradiance caches. Lookups are costly and records far apart in a
 * large picture, so the caches are read on a grid a few pixels wide, and a point between four
 * similar nodes is interpolated bilinearly. */

/* Similar nodes differ by less than this fraction of their light, and have the point's normal. */
#define UPSAMPLING_CONTRAST 0.1F
#define UPSAMPLING_COSINE 0.999F

/* Interpolates `lux` at a point. Returns false unless the four nodes around it are similar. */
static inline bool upsample(__global const upsampling_node *upsampling, upsampling_grid layout,
                            float2 at, uint surface, float3 normal, float3 *lux, float *variance) {
    if (layout.step == 0)
        return false;
    float2 in_steps = at / (float)layout.step,
           within = (float2)(fraction(in_steps.x), fraction(in_steps.y));
    __global const upsampling_node *first =
        upsampling + (uint)in_steps.y * layout.columns + (uint)in_steps.x;
    float3 low = INFINITY, high = 0;
    *lux = 0;
    *variance = first->variance;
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
