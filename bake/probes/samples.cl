/* Samples of the direct light at probes. They are those of the final gather, but each is kept apart
 * with its direction. */

/* The direction whose cosine a sample of a lamp or, if `l` is null, of the sun has. That is the
 * centre's, but for a luminaire's opening and a photographed sun. */
static inline float3 direction_of(const world *w, const shading_point *s, __global const lamp *l,
                                  const light_sample *sample) {
    if (l ? has_opening(l) : HAS(FEATURE_SKY_IMAGE) && w->setup->sun_pixels.rows > 0)
        return sample->to_light;
    return l ? unpack(l->position) - s->position : unpack(w->setup->sun_direction);
}

/* Light `index` counts the enumerated lamps and the sun, and then their images in each mirror. */
static inline probe_sample enumerated_sample(world *w, const shading_point *s, uint index,
                                             float2 disc) {
    uint lights = w->setup->enumerated_count + 1;
    image_path p = {enumerated_lamp(w, index % lights), .receiver = s->position, .mirrored = *s};
    if (HAS(FEATURE_MIRRORS) && index >= lights) {
        p.mirrors = w->setup->mirrors + (index / lights - 1);
        p.order = 1;
        p.mirrored = mirrored_shading_point(p.mirrors, s);
    }
    light_sample sample = sample_at_image(w, &p, disc);
    if (largest(sample.lux) <= 0)
        return (probe_sample){0};
    float3 direction = direction_of(w, &p.mirrored, p.lamp, &sample);
    if (p.order == 0)
        return (probe_sample){pack(sample.lux * light_visibility(w, s, &sample)), pack(direction)};
    return (probe_sample){pack(along_path(w, &p, &sample)),
                          pack(mirrored_direction(p.mirrors, direction))};
}

/* The kinds are a ray that may hit an emitter, a point on an emitter, and a lamp. */
static inline probe_sample drawn_sample(world *w, const shading_point *s, uint kind, float2 u) {
    if (kind < 2 ? w->setup->emitter_count == 0
                 : w->setup->lamp_count == w->setup->enumerated_count)
        return (probe_sample){0};
    if (kind == 0)
        return (probe_sample){pack(trace_emitter_ray(w, s, u)),
                              pack(cosine_direction(s->normal, u))};
    uint drawn;
    light_sample sample = kind == 1 ? draw_emitter_sample(w, s, u)
                                    : draw_lamp_sample(w, s, sampled_lamps(w), u, &drawn);
    if (largest(sample.lux) <= 0)
        return (probe_sample){0};
    return (probe_sample){
        pack(sample.lux * light_visibility(w, s, &sample)),
        pack(kind == 1 ? sample.to_light : direction_of(w, s, w->lamps + drawn, &sample))};
}

/* One work-item a sample, of which a receiver has `each` in a block: first `drawn` ones, and then
 * those of the enumerated lights. They add up to its direct illuminance. */
__kernel void sample_probe_lights(WORLD_ARGS, INPUT(receiver, receivers), INPUT(uint, spaces),
                                  uint count, uint each, uint drawn, uint block, uint seed,
                                  OUTPUT(probe_sample, samples)) {
    uint item = get_global_id(0), slot = item % each;
    if (item >= count * each)
        return;
    world w = {WORLD, .has_many_samples = true};
    enter_space(&w, spaces[item / each]);
    shading_point s = shading_point_of(receivers[item / each].point);
    bool is_drawn = slot < drawn;
    uint run = is_drawn ? PROBE_DRAWN_SAMPLES : PROBE_ENUMERATED_SAMPLES;
    slot -= is_drawn ? 0 : drawn;
    float2 u = lattice(block * run + slot % run, reseed(seed, receivers[item / each].seed));
    probe_sample found = is_drawn ? drawn_sample(&w, &s, slot / run, u)
                                  : enumerated_sample(&w, &s, slot / run, in_disc(u));
    samples[item] = (probe_sample){pack(unpack(found.lux) / (float)run), found.direction};
    count_rays(&w, item);
}
