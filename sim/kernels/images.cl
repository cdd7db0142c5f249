/* The method of images at sensors: the light of the sun, a lamp or an emitter by way of any
 * sequence of flat mirrors and panes. Photons find the sequences; see
 * sim/receivers/caustic_images.c. */

/* An image's samples form this many interleaved lattices, whose scatter gives the variance. */
#define IMAGE_REPLICAS 8
#define MAX_IMAGE_SAMPLES 16384

typedef struct image_estimate {
    float lux, variance, unshadowed_lux;
    bool is_partial; /* some samples arrive, and some do not */
} image_estimate;

static inline light_sample sample_start(world *w, const image_path *p, float2 u) {
    if (!p->emitter)
        return sample_at_image(w, p, in_disc(u));
    float density = 1;
    light_sample sample = sample_emitter(w, &p->mirrored, p->emitter, u, &density);
    if (sample.limit > 0)
        sample.lux *= dot(unit(sample.to_light), p->mirrored.normal) / density;
    return sample;
}

/* Takes one sample, or a power of two from IMAGE_REPLICAS on. Replicas can agree by chance in a
 * penumbra, so there the variance is at least that of one sample more or less. */
static inline image_estimate sample_image(world *w, const image_path *p, uint count, uint seed) {
    uint each = max(count / IMAGE_REPLICAS, 1U), arrived = 0;
    float sum = 0, replica = 0, squares = 0, unshadowed = 0;
    for (uint i = 0; i < count; i++) {
        light_sample sample = sample_start(w, p, lattice(i, seed));
        float lux = luminance(along_path(w, p, &sample));
        unshadowed = GREATER(luminance(sample.lux), unshadowed);
        arrived += lux > 0;
        replica += lux / each;
        if ((i + 1) % each == 0) {
            sum += replica;
            squares += square(replica);
            replica = 0;
        }
    }
    image_estimate e = {sum * each / count, 0, unshadowed, arrived % count != 0};
    if (count > 1)
        e.variance = positive(squares / IMAGE_REPLICAS - square(e.lux)) / (IMAGE_REPLICAS - 1) +
                     (e.is_partial ? square(e.lux / arrived) : 0);
    return e;
}

/* A light of some size takes `per_lux` samples for each lx that it could bring. Of more than
 * `pilots`, that many first look for a penumbra. Each pass starts afresh, so the mean is unbiased.
 */
static inline image_estimate estimate_image(world *w, const image_path *p, float per_lux,
                                            uint pilots, uint seed) {
    uint wanted = 1;
    for (uint pass = 0, count = 1;; pass++) {
        image_estimate e = sample_image(w, p, count, reseed(seed, pass));
        if (pass == 0 && size_at_start(w, p) > 0) {
            float needed = LESSER(per_lux * e.unshadowed_lux, (float)MAX_IMAGE_SAMPLES);
            for (wanted = IMAGE_REPLICAS; wanted < needed;)
                wanted *= 2;
        }
        if (count == wanted || pass == 2)
            return e;
        count = e.is_partial ? wanted : min(wanted, pilots);
    }
}

/* One work-item a sensor and one of `plan.groups` groups of the images: their illuminance. */
__kernel void sum_images(WORLD_ARGS, INPUT(flat_mirror, facets), INPUT(light_image, images),
                         INPUT(uint, sequences), INPUT(sensor_disc, discs), image_plan plan,
                         OUTPUT(image_sum, sums)) {
    uint item = get_global_id(0), sensor = item / plan.groups;
    if (!HAS(MIRRORING_FEATURES) || sensor >= plan.sensors)
        return;
    world w = {WORLD, .has_many_samples = true};
    float3 normal = unpack(discs[sensor].normal);
    image_path p = {.mirrors = facets, .receiver = unpack(discs[sensor].centre)};
    image_sum sum = {0, 0, 0};
    for (uint i = item % plan.groups; i < plan.count; i += plan.groups) {
        uint light = images[i].light;
        p.lamp = light < setup->lamp_count ? lamps + light : 0;
        p.emitter = p.lamp || light == NONE ? 0 : emitters + (light - setup->lamp_count);
        p.sequence = sequences + images[i].sequence.first;
        p.order = images[i].sequence.count;
        if (!may_reach(&w, &p, unpack(images[i].source)))
            continue;
        p.mirrored = (shading_point){p.receiver, normal, normal, 0};
        for (uint k = p.order; k-- > 0;)
            p.mirrored = mirrored_shading_point(mirror_at(&p, k), &p.mirrored);
        image_estimate e = estimate_image(&w, &p, plan.samples / discs[sensor].lux,
                                          plan.samples / 4, reseed(reseed(plan.seed, sensor), i));
        sum.known_lux += i < plan.known ? e.lux : 0;
        sum.new_lux += i < plan.known ? 0 : e.lux;
        sum.variance += e.variance;
    }
    sums[item] = sum;
    count_rays(&w, item);
}
