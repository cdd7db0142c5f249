/* The bins of the sky on the device; see sky_patches and sky_bin. */

static inline uint sky_bin_of(__global const sky_patches *sky, float3 direction) {
    float2 level = (float2)(dot(direction, unpack(sky->u)), dot(direction, unpack(sky->v)));
    float rise = dot(direction, unpack(sky->up));
    float altitude = angle_of((float2)(sqrt(dot(level, level)), fabs(rise)));
    uint ring = min((uint)(altitude * M_2_PI_F * sky->rings), sky->rings - 1);
    uint count = sky->first[ring + 1] - sky->first[ring];
    return (rise < 0 ? sky->first[sky->rings] : 0) + sky->first[ring] +
           min((uint)(angle_of(level) * (0.5F * M_1_PI_F) * count), count - 1);
}

/* All bins below the horizon are the ground. */
static inline uint sky_patch_of(__global const sky_patches *sky, float3 direction) {
    return min(sky_bin_of(sky, direction), sky->first[sky->rings]);
}

/* A uniformly distributed direction. The circle of on_circle starts opposite `u`. */
static inline float3 in_sky_bin(__global const sky_patches *sky, sky_bin c, float2 u) {
    float rise = c.rise + u.x * c.height;
    float2 level = -on_circle(c.turn + u.y * c.width) * sqrt(positive(1 - square(rise)));
    return unpack(sky->up) * rise + unpack(sky->u) * level.x + unpack(sky->v) * level.y;
}

static inline float steradians_of(sky_bin c) {
    return 2 * M_PI_F * c.height * c.width;
}
