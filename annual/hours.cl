/* What differs from step to step of a year: the direct sun, and the sky. */

/* One work-item a sensor and a sun: the lx for each lx that faces the sun. A sun of length 0 is
 * left out. */
__kernel void trace_suns(GEOMETRY_ARGS, INPUT(oriented_point, sensors), INPUT(xyz, suns),
                         uint sun_count, uint count, OUTPUT(float, lux)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {GEOMETRY};
    oriented_point sensor = sensors[item / sun_count];
    float3 sun = unpack(suns[item % sun_count]);
    float cosine = dot(sun, unpack(sensor.normal));
    lux[item] = cosine > 0
                    ? cosine * luminance(transmission(&w, unpack(sensor.position), sun, INFINITY))
                    : 0;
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
