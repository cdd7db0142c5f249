/* The reflections in each pixel, from stratified paths of camera_paths.cl. */

/* Pixels in a square of this many bits a side share one lattice of samples. */
#define SHARED_LATTICE_BITS 8

/* A pixel's rank in its square along a scrambled Morton curve (Ahmed and Wonka, 2020). The samples
 * of any aligned block of pixels are then stratified, and so is what a filter averages. */
static inline uint morton_rank(uint x, uint y, uint seed) {
    uint rank = 0;
    for (int bit = SHARED_LATTICE_BITS - 1; bit >= 0; bit--)
        rank = 4 * rank + (((x >> bit & 1) + 2 * (y >> bit & 1)) ^
                           hash_bits(seed + SHARED_LATTICE_BITS * rank + bit) >> 30);
    return rank;
}

/* The luminance of the light that a glossy surface reflects, without its own colour. */
static inline float demodulated(float3 light, float3 albedo) {
    return luminance(light / (albedo + FLT_MIN));
}

static inline lobe_guide guide_of(const glossy_surface *s) {
    lobe_guide guide = s->guide;
    guide.normal = pack(unit(s->normals));
    return s->count > 0 ? guide : (lobe_guide){0};
}

/* The variance of the `mean` of `count` samples, from the sum of their squared `deviations`. Few
 * samples can agree by chance, so the pilots around them count too. */
static inline float variance_of_mean(float mean, float deviations, uint count,
                                     pilot_summary pilots) {
    float samples = max(count, 1U);
    float own = deviations / GREATER(samples - 1, 1.0F) +
                square(mean - pilots.mean) * LESSER(samples, 4 / samples);
    return GREATER(own, pilots.variance * LESSER(0.5F, 4 / samples)) / samples;
}

/* One work-item a pixel in a band. Without `needs` it takes one pilot sample in its middle. With
 * them it keeps that or, if it needs more, starts afresh: their number then does not depend on
 * them, and their mean is unbiased. `incoming` is the demodulated light and its variance. */
__kernel void trace_reflections(PATH_TRACER_ARGS, index_range band, INPUT(uint, needs),
                                INPUT(pilot_summary, tiles), uint limit, OUTPUT(lobe_guide, guides),
                                OUTPUT(float4, incoming), OUTPUT(pixel_reflection, reflections)) {
    uint item = get_global_id(0), x = item % v.width, y = item / v.width;
    if (y >= band.count)
        return;
    pilot_summary pilots = needs ? tiles[pilot_tile_of(v.width, x, y)] : (pilot_summary){0};
    uint count = needs ? granted_samples(needs[item], limit) : 1;
    if (needs && count == 1) {
        incoming[item].w = variance_of_mean(luminance(incoming[item].xyz), 0, 1, pilots);
        return;
    }
    y += band.first;
    world w = {WORLD};
    path_tracer t = {PATH_TRACER};
    pixel_paths p;
    begin_pixel(&p, (float2)(x, y) + 0.5F, count);
    p.seed =
        reseed(reseed(options.seed + count, x >> SHARED_LATTICE_BITS), y >> SHARED_LATTICE_BITS);
    p.index = morton_rank(x, y, p.seed) * count;
    float2 shift = random2(reseed(reseed(options.seed, x), y));
    float3 light[SHARP_SUM + 1] = {0}, albedo[GLOSSY_SURFACES] = {0};
    float squares[SHARP_SUM + 1] = {0};
    for (uint i = 0; i < count; i++, p.index++) {
        trace_path(&w, &t, &p, count > 1 ? (float2)(x, y) + area_position(i, count, shift) : p.at);
        for (uint k = 0; k <= SHARP_SUM; k++) {
            squares[k] += square(demodulated(p.light[k], k < SHARP_SUM ? p.surfaces[k].albedo : 1));
            light[k] += p.light[k];
            p.light[k] = 0;
            if (k < SHARP_SUM) {
                albedo[k] += p.surfaces[k].albedo;
                p.surfaces[k].albedo = 0;
            }
        }
    }
    uint major = largest(albedo[1]) > largest(albedo[0]), other = 1 - major;
    uint own = p.surfaces[major].count;
    float mean = demodulated(light[major], albedo[major]);
    float deviations = positive(squares[major] - own * square(mean));
    float sharp = positive(squares[SHARP_SUM] - square(luminance(light[SHARP_SUM])) / count);
    guides[item] = guide_of(p.surfaces + major);
    incoming[item] = (float4)(light[major] / (albedo[major] + FLT_MIN),
                              needs ? variance_of_mean(mean, deviations, own, pilots)
                                    : p.surfaces[major].inverse_distance);
    reflections[item] = (pixel_reflection){
        .sharp = pack(light[SHARP_SUM] / (float)count),
        .variance = count > 1 ? sharp / ((count - 1) * count * sqrt((float)count)) : 0,
        .albedo = pack(albedo[major] / (float)count),
        .other_count = p.surfaces[other].count,
        .other_guide = guide_of(p.surfaces + other),
        .other_albedo = pack(albedo[other] / (float)count),
        .other_incoming = pack(light[other] / (albedo[other] + FLT_MIN))};
    count_rays(&w, item);
}
