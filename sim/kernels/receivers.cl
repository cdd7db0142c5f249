/* Stage 6: illuminance at given points. */

/* The first three kernels have one work-item for each batch of each probe. A probe's batches start
 * at `first_batch`. */
#define BATCH_ARGS                                                                                 \
    WORLD_ARGS, INPUT(receiver, receivers), uint count, uint first_batch, uint batches,            \
        gather_plan plan, OUTPUT(estimate, estimates)

__kernel void gather_batches(BATCH_ARGS) {
    uint item = get_global_id(0), index = item / batches;
    if (index >= count)
        return;
    world w = {WORLD};
    shading_point s = shading_point_of(receivers[index].point);
    estimates[item] = gather(&w, &s, &plan, first_batch + item % batches,
                             reseed(plan.seed, receivers[index].seed));
    count_rays(&w, item);
}

/* A batch is a run of lamps, each with the shadow of its middle. The batches' mean is the sum. */
__kernel void sum_lamps(BATCH_ARGS) {
    uint item = get_global_id(0), index = item / batches, first = item % batches * SUMMED_LAMPS;
    if (index >= count)
        return;
    world w = {WORLD};
    shading_point s = shading_point_of(receivers[index].point);
    float3 sum = 0;
    for (uint i = first; i < min(first + SUMMED_LAMPS, setup->lamp_count); i++) {
        light_sample b =
            sample_lamp_centre(&s, lamps + i, unshadowed_lamp_light(&w, &s, lamps + i, 0));
        if (largest(b.lux) > 0)
            sum += b.lux * light_visibility(&w, &s, &b);
    }
    estimates[item] = (estimate){pack(sum * (float)batches)};
    count_rays(&w, item);
}

/* What that sum misses: the light that the lamps' sizes add or take away in half shadow. */
__kernel void sample_penumbras(BATCH_ARGS) {
    uint item = get_global_id(0), index = item / batches;
    if (index >= count)
        return;
    world w = {WORLD};
    shading_point s = shading_point_of(receivers[index].point);
    uint first = (first_batch + item % batches) * plan.sampled;
    float3 sum = 0;
    for (uint i = first; i < first + plan.sampled; i++) {
        uint drawn;
        light_sample b = draw_lamp_sample(
            &w, &s, WHOLE_TREE, lattice(i, reseed(~plan.seed, receivers[index].seed)), &drawn);
        if (largest(b.lux) <= 0 || !has_size(lamps + drawn))
            continue;
        light_sample middle = sample_lamp_centre(&s, lamps + drawn, b.lux);
        sum += b.lux * (light_visibility(&w, &s, &b) - light_visibility(&w, &s, &middle));
    }
    estimates[item] = (estimate){pack(sum / (float)plan.sampled)};
    count_rays(&w, item);
}

/* One work-item a probe: the mean of its batches. */
__kernel void average_batches(INPUT(estimate, estimates), uint count, uint batches,
                              OUTPUT(estimate, means)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    float3 lux = 0;
    float2 rest = 0;
    for (uint i = item * batches; i < (item + 1) * batches; i++) {
        lux += unpack(estimates[i].lux);
        rest += (float2)(estimates[i].inverse_distance, estimates[i].back_share);
    }
    means[item] = (estimate){pack(lux / (float)batches), rest.x / batches, rest.y / batches};
}

/* One work-item a receiver: draws one of its rays in proportion to the light that it brings. */
__kernel void scout(WORLD_ARGS, INPUT(receiver, receivers), uint count, gather_plan plan,
                    OUTPUT(pilot_sample, sightings)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {WORLD};
    shading_point s = shading_point_of(receivers[item].point);
    guiding_distribution o;
    guiding_at(&w, &s, plan.flags, &o);
    uint seed = reseed(plan.seed, item);
    pilot_sample drawn = {receivers[item].point.position};
    float total = 0;
    for (uint first = 0; first < plan.rays; first += PACKET_RAYS) {
        ray_packet b;
        gather_result h;
        float weights[PACKET_RAYS];
        lane_mask live =
            draw_packet(&w, &s, &o, first, first_lanes(plan.rays - first), seed, &b, weights);
        float3 directions[PACKET_RAYS];
        FOR_LANES (i, live)
            directions[i] = b.direction[i];
        follow_rays(&w, &b, live, &plan, hash_bits(~seed) + first, &h);
        FOR_LANES (i, live) {
            float found = luminance(h.luminance[i]);
            total += weights[i] * found;
            if (to_unit(hash_bits(reseed(~seed, first + i))) * total < weights[i] * found)
                drawn = (pilot_sample){drawn.origin, pack(directions[i]), h.distance[i], found};
        }
    }
    drawn.contrast *= total > 0 ? M_PI_F * plan.rays / total : 0;
    sightings[item] = drawn;
    count_rays(&w, item);
}
