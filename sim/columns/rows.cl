/* Traces the rows of the matrix: gather rays that keep where they end, and no light. */

typedef struct segment_writer {
    __global const sky_patches *sky;
    __global const patch *patches;
    __global const uint *patch_rows;
    __global const portal_set *portals; /* by space */
    float receiver_lux;                 /* see rough_receiver_lux */
    bool drops_unreflected;
    __global row_entry *entries;
    segment_sizes sizes;
    float back_fraction;
} segment_writer;

static inline void guide_by(world *w, __global const portal_set *by_space, uint space) {
    w->portals = by_space;
    enter_space(w, space);
}

/* Follows a packet's paths, of which each leaves at most one entry. Lane i has ray `first` + i of a
 * point in `space`. A path scatters by the portals of the space where it is. */
static inline void write_paths(world *w, ray_packet *b, lane_mask live, const float *weights,
                               const gather_plan *plan, uint space, uint first, uint seed,
                               segment_writer *to) {
    float3 throughput[PACKET_RAYS];
    float distance[PACKET_RAYS];
    uint flags = plan->flags, max_depth = max_path_depth(flags);
    FOR_LANES (i, live)
        throughput[i] = weights[i] / SEGMENT_RAYS;
    for (uint depth = 0; depth < max_depth && live; depth++) {
        lane_mask hits = walk_packet(w, b, live, gather_glass_stop_scale(flags), true, 0);
        FOR_LANES (i, depth == 0 ? b->first_backs : 0)
            to->back_fraction += weights[i] * M_1_PI_F / SEGMENT_RAYS;
        live = take_walks(b, live, flags, depth, throughput, distance);
        lane_mask escaped = to->sky ? live & ~hits : 0;
        FOR_LANES (i, escaped & (depth == 0 && to->drops_unreflected ? b->reflected : ~0U))
            to->entries[SEGMENT_RAYS - ++to->sizes.sky] =
                (row_entry){pack(throughput[i]), sky_patch_of(to->sky, b->direction[i])};
        if (!(flags & GATHER_REFLECTED) || (depth > 0 && depth == plan->path_bounces))
            return;
        lane_mask ended = find_patches(
            w, b, distant_hits(w, b, hits, plan, depth, to->patches, distance, to->receiver_lux));
        FOR_LANES (i, hits)
            throughput[i] *= albedo_at_end(w, b, i) * M_1_PI_F;
        FOR_LANES (i, ended)
            to->entries[to->sizes.patches++] =
                (row_entry){pack(throughput[i]), to->patch_rows[b->node[i]]};
        live = hits & ~ended;
        FOR_LANES (i, live) {
            shading_point s = scattering_point(b, i, flags);
            uint patch = any_patch_of(w, b->cell[i]);
            guide_by(w, to->portals, patch == NONE ? space : to->patches[patch].space);
            float weight =
                draw_scattered(w, &s, b, i, flags, scattering_sample(first + i, seed, depth));
            throughput[i] *= weight;
            live ^= (weight <= 0 || is_exhausted(flags, throughput[i] * SEGMENT_RAYS)) << i;
        }
    }
}

/* One work-item a segment, which is one run of its row's lattice; `pass` continues that.
 * `estimates` get only the backs. A receiver leaves the unreflected sky to trace_unreflected, so
 * its first rays have portals of their own. */
__kernel void trace_rows(WORLD_ARGS, RECEIVER_ARGS, INPUT(portal_set, first_portals),
                         INPUT(sky_patches, sky), INPUT(uint, patch_rows), INPUT(uint, starts),
                         INPUT(uint, owners), uint pass, OUTPUT(row_entry, entries),
                         OUTPUT(segment_sizes, sizes)) {
    uint item = get_global_id(0);
    if (item >= starts[count])
        return;
    uint owner = owners[item], row = receivers ? owner : patch_rows[owner];
    uint run = pass * (starts[row + 1] - starts[row]) + item - starts[row];
    gather_task task = GATHER_TASK(owner);
    world w = {WORLD};
    uint seed = reseed(task.plan.seed, 0), end = task.plan.rays ? (run + 1) * SEGMENT_RAYS : 0;
    segment_writer to = {sky,
                         patches,
                         patch_rows,
                         portals,
                         rough_receiver_lux(&w, &task),
                         receivers != 0,
                         entries + (size_t)item * SEGMENT_RAYS};
    /* A patch's points trade directions from segment to segment; see point_of_batch. */
    task.plan.seed += run;
    shading_point s;
    guiding_distribution guide;
    for (uint first = run * SEGMENT_RAYS; first < end; first += PACKET_RAYS) {
        ray_packet b;
        float weights[PACKET_RAYS];
        guide_by(&w, first_portals, task.space);
        lane_mask live = start_packet(&w, &task, first, end, seed, &s, &guide, &b, weights);
        write_paths(&w, &b, live, weights, &plan, task.space, first, hash_bits(~seed), &to);
    }
    sizes[item] = to.sizes;
    if (estimates)
        estimates[item].back_fraction = to.back_fraction;
    count_rays(&w, item);
}
