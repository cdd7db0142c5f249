/* The light that comes straight from each bin of the sky; see unreflected.h. */

/* Of a receiver with a guide: its rays that the guide draws, for each of the others. */
#define GUIDED_PER_OTHER 4

/* The interval of `cumulative` that holds `*u`, which is rescaled to 0..1 for the caller to reuse.
 */
static inline uint draw_bin(__global const float *cumulative, uint count, float *u) {
    uint first = 0;
    for (; count > 1; count -= count / 2)
        first += cumulative[first + count / 2] <= *u ? count / 2 : 0;
    *u = (*u - cumulative[first]) / (cumulative[first + 1] - cumulative[first]);
    return first;
}

/* The index of a batch's sample `i`, in the order of the lattice's first coordinate. Successive
 * rays then go nearly the same way. `count` is a power of two above 1. */
static inline uint ordered_index(uint batch, uint count, uint i) {
    return batch * count + (reverse_bits(i) >> (clz(count) + 1));
}

/* One work-item a receiver's batch: its lx from 1 cd/m2 in each bin, and in `estimates` their sum.
 * `guides` has each receiver's cumulative distribution over the bins, or zeros. Its rays and the
 * portals' are combined by the balance heuristic. */
__kernel void trace_unreflected(WORLD_ARGS, RECEIVER_ARGS, INPUT(sky_patches, sky),
                                INPUT(sky_bin, bins), INPUT(float, guides), OUTPUT(float, lux)) {
    uint item = get_global_id(0), bin_count = 2 * sky->first[sky->rings];
    if (!HAS_GATHER_TASK(item))
        return;
    gather_task task = GATHER_TASK(item);
    world w = {WORLD};
    enter_space(&w, task.space);
    shading_point s = shading_point_of(task.receiver->point);
    guiding_distribution to_portals;
    guiding_at(&w, &s, plan.flags, &to_portals);
    __global const float *guide = guides + item / batches.count * (bin_count + 1);
    uint guided = guide[bin_count] > 0 ? task.plan.rays : 0;
    uint others = guided ? guided / GUIDED_PER_OTHER : task.plan.rays;
    float sum = 0;
    for (uint i = 0; i < guided + others; i++) {
        uint index = ordered_index(task.batches.first, i < guided ? guided : others, i), bin;
        float3 direction;
        float weight; /* as one of the others */
        if (i < guided) {
            float2 u = lattice(index, ~task.plan.seed);
            float within = u.x;
            bin = draw_bin(guide, bin_count, &within);
            direction = in_sky_bin(sky, bins[bin], (float2)(within, u.y));
            weight = direction_weight(&w, &s, &to_portals, direction);
        } else {
            direction = draw_direction(&w, &s, &to_portals, index, task.plan.seed, &weight);
            bin = sky_bin_of(sky, direction);
        }
        float cosine = dot(direction, s.normal);
        if (!(weight > 0 && cosine > 0))
            continue;
        float density = (guide[bin + 1] - guide[bin]) / steradians_of(bins[bin]);
        float found = luminance(transmission(&w, s.position, direction, INFINITY)) /
                      (others / weight + guided * density / cosine);
        lux[item * bin_count + bin] += found;
        sum += found;
    }
    estimates[item].lux = pack(sum);
    count_rays(&w, item);
}

/* One work-item a receiver's bin: the mean of its batches. */
__kernel void average_bins(INPUT(float, lux), uint count, uint bin_count, uint batches,
                           OUTPUT(float, means)) {
    uint item = get_global_id(0), first = item / bin_count * batches;
    if (item >= count)
        return;
    float sum = 0;
    for (uint batch = first; batch < first + batches; batch++)
        sum += lux[batch * bin_count + item % bin_count];
    means[item] = sum / batches;
}
