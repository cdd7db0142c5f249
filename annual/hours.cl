/* What differs from step to step of a year: the direct sun, and the sky. */

/* The directions in which a point certainly sees one of a leaf's opaque triangles: those whose
 * product with each of that triangle's three normals is above 1. Zeroed, it has none. */
typedef struct occluder {
    float4 normal[3][3]; /* [edge][axis], of the planes through the point */
} occluder;

/* Far more than the rounding error, relative to the square of a triangle's distance. */
#define OCCLUDER_MARGIN 1e-5F

static inline occluder occluder_of(__global const bvh_leaf *leaf, float3 point) {
    float4 x[3], y[3], z[3], farthest = 0;
#pragma unroll
    for (int i = 0; i < 3; i++) {
        x[i] = leaf->corner[i][0] - point.x;
        y[i] = leaf->corner[i][1] - point.y;
        z[i] = leaf->corner[i][2] - point.z;
        farthest = GREATER(farthest, x[i] * x[i] + y[i] * y[i] + z[i] * z[i]);
    }
    occluder o;
#pragma unroll
    for (int i = 0; i < 3; i++) {
        int a = (i + 1) % 3, b = (i + 2) % 3;
        o.normal[i][0] = y[a] * z[b] - z[a] * y[b];
        o.normal[i][1] = z[a] * x[b] - x[a] * z[b];
        o.normal[i][2] = x[a] * y[b] - y[a] * x[b];
    }
    float4 volume = x[0] * o.normal[0][0] + y[0] * o.normal[0][1] + z[0] * o.normal[0][2];
    float4 margin = OCCLUDER_MARGIN * farthest;
    int4 counts =
        (vload4(0, leaf->triangle) < BVH_NON_OPAQUE) & (fabs(volume) > margin * sqrt(farthest));
    float4 scale = counts ? copysign(1 / margin, volume) : (float4)(0);
#pragma unroll
    for (int i = 0; i < 9; i++)
        o.normal[i / 3][i % 3] *= scale;
    return o;
}

static inline bool occludes(const occluder *o, float3 d) {
    int4 inside = -1;
#pragma unroll
    for (int i = 0; i < 3; i++)
        inside &= o->normal[i][0] * d.x + o->normal[i][1] * d.y + o->normal[i][2] * d.z > 1;
    return any(inside);
}

/* One work-item a sensor and a run of SUN_RUN suns: the lx for each lx that faces the sun. A sun of
 * length 0 is left out. Most suns are hidden by what hid the one before, and take no ray. */
__kernel void trace_suns(GEOMETRY_ARGS, INPUT(oriented_point, sensors), INPUT(xyz, suns), uint runs,
                         uint count, OUTPUT(float, lux)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {GEOMETRY};
    float3 position = unpack(sensors[item / runs].position);
    float3 normal = unpack(sensors[item / runs].normal);
    occluder last = {0};
    for (uint i = 0; i < SUN_RUN; i++) {
        float3 sun = unpack(suns[item % runs * SUN_RUN + i]);
        float cosine = dot(sun, normal), passed = 0;
        if (cosine > 0 && (DEVICE_IS_GPU || !occludes(&last, sun))) {
            any_hit_state p = shadow_ray(&w, position, sun);
            if (traverse_transmission(&p, INFINITY))
                passed = cosine * p.passed * luminance(p.glass_passed);
            else if (!DEVICE_IS_GPU) /* whose warp would wait for its one ray anyway */
                last = occluder_of(leaves + p.last_leaf, position);
        }
        lux[item * SUN_RUN + i] = passed;
    }
    count_rays(&w, item);
}

/* One work-item a tile: the sensors' coefficients times the steps' skies. A sensor has one
 * coefficient more than a sky has patches, for the ground. */
__kernel void sum_skies(INPUT(float, coefficients), INPUT(float, skies), uint patches,
                        uint step_tiles, uint count, OUTPUT(float, lux)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    __global const float *rows = coefficients + item / step_tiles * TILE_SENSORS * (patches + 1);
    __global const float16 *sky = (__global const float16 *)skies + item % step_tiles * patches;
    float16 sum[TILE_SENSORS] = {0};
    for (size_t k = 0; k < patches; k++) {
#pragma unroll
        for (size_t i = 0; i < TILE_SENSORS; i++)
            sum[i] += rows[i * (patches + 1) + k] * sky[k];
    }
#pragma unroll
    for (uint i = 0; i < TILE_SENSORS; i++)
        ((__global float16 *)lux)[item * TILE_SENSORS + i] = sum[i];
}
