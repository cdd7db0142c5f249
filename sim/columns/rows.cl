/* Traces the rows of the matrix: gather rays that keep where they end, and no light. */

static inline uint sky_patch_of(__global const sky_patches *sky, float3 direction) {
    float2 level = (float2)(dot(direction, unpack(sky->u)), dot(direction, unpack(sky->v)));
    float rise = dot(direction, unpack(sky->up));
    if (rise < 0)
        return sky->first[sky->rings];
    float altitude = angle_of((float2)(sqrt(dot(level, level)), rise));
    uint ring = min((uint)(altitude * M_2_PI_F * sky->rings), sky->rings - 1);
    uint count = sky->first[ring + 1] - sky->first[ring];
    return sky->first[ring] + min((uint)(angle_of(level) * (0.5F * M_1_PI_F) * count), count - 1);
}

typedef struct segment_writer {
    __global const sky_patches *sky;
    __global const patch *patches;
    float receiver_lux; /* see rough_receiver_lux */
    bool drops_unreflected;
    __global row_entry *entries;
    segment_sizes sizes;
    float back_fraction;
} segment_writer;

/* As follow_paths, but each path leaves at most one entry. */
static inline void write_paths(world *w, ray_packet *b, lane_mask live, const float *weights,
                               const gather_plan *plan, uint seed, segment_writer *to) {
    float3 throughput[PACKET_RAYS];
    float distance[PACKET_RAYS];
    uint flags = plan->flags, max_depth = max_path_depth(flags);
    FOR_LANES (i, live)
        throughput[i] = weights[i] / SEGMENT_RAYS;
    for (uint depth = 0; depth < max_depth && live; depth++) {
        lane_mask hits = walk_packet(w, b, live, gather_glass_stop_scale(flags), true, 0);
        FOR_LANES (i, depth == 0 ? live : 0) {
            distance[i] = first_distance(b, i);
            to->back_fraction += weights[i] * (b->first_backs >> i & 1) * M_1_PI_F / SEGMENT_RAYS;
        }
        live &= flags & GATHER_UNMIRRORED ? ~b->reflected : ~0U;
        FOR_LANES (i, live)
            throughput[i] *= b->hit[i].weight;
        FOR_LANES (i, live & ~hits & (depth == 0 && to->drops_unreflected ? b->reflected : ~0U))
            to->entries[SEGMENT_RAYS - ++to->sizes.sky] =
                (row_entry){pack(throughput[i]), sky_patch_of(to->sky, b->direction[i])};
        if (!(flags & GATHER_REFLECTED) || (depth > 0 && depth == plan->path_bounces))
            return;
        lane_mask ended = find_patches(
            w, b, distant_hits(w, b, hits, plan, depth, to->patches, distance, to->receiver_lux));
        FOR_LANES (i, hits)
            throughput[i] *= albedo_at_end(w, b, i) * M_1_PI_F;
        FOR_LANES (i, ended)
            to->entries[to->sizes.patches++] = (row_entry){pack(throughput[i]), b->node[i]};
        live = hits & ~ended;
        FOR_LANES (i, live) {
            shading_point s = scattering_point(b, i, flags);
            float weight = draw_scattered(w, &s, b, i, flags, reseed(seed + i, depth));
            throughput[i] *= weight;
            live ^= (weight <= 0 || is_exhausted(flags, throughput[i] * SEGMENT_RAYS)) << i;
        }
    }
}

/* One work-item a gather_task of SEGMENT_RAYS rays: a segment. `estimates` get only the backs.
 * A receiver leaves the unreflected sky to trace_unreflected, so its first rays have portals of
 * their own. */
__kernel void trace_rows(WORLD_ARGS, RECEIVER_ARGS, INPUT(portal_set, first_portals),
                         INPUT(sky_patches, sky), OUTPUT(row_entry, entries),
                         OUTPUT(segment_sizes, sizes)) {
    uint item = get_global_id(0);
    if (!HAS_GATHER_TASK(item))
        return;
    gather_task task = GATHER_TASK(item);
    world w = {WORLD};
    segment_writer to = {sky, patches, rough_receiver_lux(&w, &task), receivers != 0,
                         entries + (size_t)item * SEGMENT_RAYS};
    uint space = task.space, seed = reseed(task.plan.seed, 0),
         first = task.batches.first * task.plan.rays;
    uint end = first + task.batches.count * task.plan.rays;
    /* A patch's points trade directions from segment to segment; see point_of_batch. */
    task.plan.seed += first / SEGMENT_RAYS;
    shading_point s;
    guiding_distribution guide;
    for (; first < end; first += PACKET_RAYS) {
        ray_packet b;
        float weights[PACKET_RAYS];
        w.portals = first_portals + space;
        lane_mask live = start_packet(&w, &task, first, end, seed, &s, &guide, &b, weights);
        w.portals = portals + space;
        write_paths(&w, &b, live, weights, &plan, hash_bits(~seed) + first, &to);
    }
    sizes[item] = to.sizes;
    if (estimates)
        estimates[item].back_fraction = to.back_fraction;
    count_rays(&w, item);
}

/* One work-item a receiver's batch: its lx from 1 cd/m2 in each patch of the sky and the ground,
 * without any reflection. */
__kernel void trace_unreflected(WORLD_ARGS, RECEIVER_ARGS, INPUT(sky_patches, sky),
                                OUTPUT(float, lux)) {
    uint item = get_global_id(0), columns = sky->first[sky->rings] + 1;
    if (!HAS_GATHER_TASK(item))
        return;
    gather_task task = GATHER_TASK(item);
    world w = {WORLD};
    enter_space(&w, task.space);
    shading_point s = shading_point_of(task.receiver->point);
    guiding_distribution guide;
    guiding_at(&w, &s, plan.flags, &guide);
    for (uint i = task.batches.first * plan.rays; i < (task.batches.first + 1) * plan.rays; i++) {
        float weight;
        float3 direction = draw_direction(&w, &s, &guide, i, task.plan.seed, &weight);
        if (weight > 0)
            weight *= luminance(transmission(&w, s.position, direction, INFINITY));
        if (weight > 0)
            lux[item * columns + sky_patch_of(sky, direction)] += weight / plan.rays;
    }
    count_rays(&w, item);
}
