/* The final gather. The illuminance at a point is its direct light, sampled in direct.cl, plus
 * what gather rays bring from the sky and from the radiosity. The two serve patches, sensors, cache
 * records, pixels and texels. */

/* ---- Gather rays; see paths.cl ---- */

/* The paths of a packet. What a path finds is either summed, or stored for any lighting. */
typedef struct gather_paths {
    float3 throughput[PACKET_RAYS]; /* lx at the receiver, for 1 cd/m2 along the present ray */
    float3 lux[PACKET_RAYS];
    float distance[PACKET_RAYS];      /* to the first hit */
    lane_mask backs;                  /* whose first hit is a back side */
    lane_mask has_read;               /* that ended by reading a node */
    lane_mask has_sky;                /* whose last hit has had the sky's light already */
    __global stored_hit *next_stored; /* the next free entry; NULL if the light is summed */
    uint spare_entries;
    __global const patch *patches;
    float receiver_lux;  /* roughly, or infinite if the plan does not ask; see near_field */
    float max_highlight; /* see receiver; 0 for none */
    __global const float4 *caustics; /* by node; NULL if there are none */
    caustic_texels texels;
} gather_paths;

/* Only a sensor is a point, whose first rays need a sky that `is_sharp`. */
static inline void add_sky(const world *w, const ray_packet *b, lane_mask escaped, bool is_sharp,
                           gather_paths *p) {
    FOR_LANES (i, escaped & ~p->has_sky) {
        float3 weight = p->throughput[i] * sky_factor(w, b->direction[i], is_sharp);
        if (p->next_stored)
            *p->next_stored++ = stored_hit_of(ENTRY_SKY, pack_direction(b->direction[i]), weight);
        else
            p->lux[i] += weight * sky_model(w, b->direction[i]);
    }
}

/* Shadow rays cannot be stored, so a near-field hit stores its patch's direct light, in one of the
 * spare entries. Returns the paths that end here. */
static inline lane_mask store_hits(const ray_packet *b, lane_mask found, lane_mask distant,
                                   bool is_first, gather_paths *p) {
    p->has_sky = 0;
    FOR_LANES (i, found) {
        uint is_near = !(distant >> i & 1) && p->spare_entries > 0;
        uint kind = is_near ? ENTRY_DIRECT : is_first ? ENTRY_ALL : ENTRY_BEFORE_LAST_BOUNCE;
        *p->next_stored++ = stored_hit_of(kind, b->node[i], p->throughput[i] * M_1_PI_F);
        p->spare_entries -= is_near;
        p->has_sky |= is_near << i;
    }
    return found & ~p->has_sky;
}

/* Reads the radiosity at the hits, and applies their reflectance. Returns the paths that go on. */
static inline lane_mask read_radiosity(world *w, ray_packet *b, lane_mask hits,
                                       const gather_plan *plan, uint depth, gather_paths *p) {
    bool is_first = depth == 0;
    lane_mask distant =
        distant_hits(w, b, hits, plan, depth, p->patches, p->distance, p->receiver_lux);
    bool has_caustics = HAS(MIRRORING_FEATURES) && p->caustics && !p->next_stored;
    lane_mask found =
        find_nodes(w, b, p->next_stored || has_caustics ? hits : distant, plan->cluster_angle);
    lane_mask ended = p->next_stored ? store_hits(b, found, distant, is_first, p) : found & distant;
    FOR_LANES (i, hits)
        p->throughput[i] *= albedo_at_end(w, b, i) * M_1_PI_F;
    FOR_LANES (i, has_caustics ? found & ~ended : 0)
        p->lux[i] += p->throughput[i] *
                     caustics_at(p->texels, b->node[i], b->cell[i], p->caustics[b->node[i]].xyz);
    FOR_LANES (i, p->next_stored ? 0 : ended)
        p->lux[i] +=
            p->throughput[i] * (is_first ? w->illuminance : w->before_last_bounce)[b->node[i]].xyz;
    p->has_read |= ended;
    return hits & ~ended;
}

/* Adds the direct light at a path's hit, and draws its next ray. Returns false if there is none. */
static inline bool scatter(world *w, ray_packet *b, uint i, uint flags, uint seed,
                           gather_paths *p) {
    if (is_exhausted(flags, p->throughput[i]))
        return false;
    shading_point s = scattering_point(b, i, flags);
    float2 u = random2(seed);
    if (!p->next_stored)
        p->lux[i] += p->throughput[i] * sample_sources(w, &s, ~0U, u, whole_tree(w->own_lamps), u);
    float weight = draw_scattered(w, &s, b, i, flags, random2(~seed));
    p->throughput[i] *= weight;
    return weight > 0;
}

static inline void follow_paths(world *w, ray_packet *b, lane_mask live, const gather_plan *plan,
                                uint seed, gather_paths *p) {
    uint flags = plan->flags, max_depth = max_path_depth(flags);
    p->backs = p->has_read = p->has_sky = 0;
    for (uint depth = 0; depth < max_depth && live; depth++) {
        lane_mask hits = walk_packet(
            w, b, live, gather_glass_stop_scale(flags),
            flags & (GATHER_REFLECTED | GATHER_HIGHLIGHTS) && !p->next_stored, p->max_highlight);
        FOR_LANES (i, p->max_highlight > 0 ? live : 0)
            p->lux[i] += p->throughput[i] * b->highlight[i];
        p->backs = depth == 0 ? b->first_backs : p->backs;
        live = take_walks(b, live, flags, depth, p->throughput, p->distance);
        add_sky(w, b, flags & GATHER_SKY ? live & ~hits : 0, depth == 0 && plan->near.counts_light,
                p);
        live = flags & GATHER_REFLECTED ? read_radiosity(w, b, hits, plan, depth, p) : 0;
        FOR_LANES (i, live)
            live ^= !scatter(w, b, i, flags, reseed(seed + i, depth), p) << i;
        flags |= GATHER_SKY;
        if (!(flags & GATHER_MULTIPLE_BOUNCES) || depth + 1 == plan->path_bounces)
            flags &= ~GATHER_REFLECTED;
    }
}

/* One work-item a gather_task: adds the light that its rays bring. A packet may span several of a
 * patch's batches. With `stored`, a batch of BATCH_SAMPLES rays is stored instead. With `pilots`,
 * one ray is kept by reservoir sampling, in proportion to its light. */
__kernel void gather_rays(WORLD_ARGS, RECEIVER_ARGS, INPUT(float4, caustics),
                          INPUT(uint, texel_starts), INPUT(float, texel_differences),
                          OUTPUT(stored_hit, stored), OUTPUT(pilot_sample, pilots)) {
    uint item = get_global_id(0);
    if (!HAS_GATHER_TASK(item))
        return;
    gather_task task = GATHER_TASK(item);
    uint rays = task.plan.rays, seed = reseed(task.plan.seed, 0);
    if (rays == 0)
        return;
    world w = {WORLD};
    enter_space(&w, task.space);
    gather_paths paths;
    paths.next_stored = stored ? stored + (size_t)item * BATCH_ENTRIES : 0;
    paths.patches = patches;
    paths.caustics = caustics;
    paths.texels = (caustic_texels){texel_starts, texel_differences};
    paths.max_highlight =
        HAS(FEATURE_SPECULAR) && plan.flags & GATHER_HIGHLIGHTS ? task.receiver->max_highlight : 0;
    paths.receiver_lux = rough_receiver_lux(&w, &task);
    paths.spare_entries = BATCH_ENTRIES - BATCH_SAMPLES;
    shading_point s;
    guiding_distribution guide;
    float3 lux = 0;
    float inverse_distance = 0, backs = 0;
    uint end = (task.batches.first + task.batches.count) * rays;
    for (uint first = task.batches.first * rays; first < end; first += PACKET_RAYS) {
        ray_packet b;
        float weights[PACKET_RAYS];
        float3 directions[PACKET_RAYS];
        lane_mask live = start_packet(&w, &task, first, end, seed, &s, &guide, &b, weights);
        FOR_LANES (i, live) {
            directions[i] = b.direction[i];
            paths.throughput[i] = weights[i];
            paths.lux[i] = 0;
        }
        follow_paths(&w, &b, live, &plan, hash_bits(~seed) + first, &paths);
        FOR_LANES (i, live) {
            lux += paths.lux[i];
            inverse_distance += weights[i] / paths.distance[i];
            backs += weights[i] * (paths.backs >> i & 1);
            if (pilots && to_unit(hash_bits(reseed(~seed, first + i))) * luminance(lux) <
                              luminance(paths.lux[i]))
                pilots[item] = (pilot_sample){pack(s.position),
                                              pack(directions[i]),
                                              paths.distance[i],
                                              luminance(paths.lux[i]) / weights[i],
                                              {{pack(b.hit[i].position), b.hit[i].side},
                                               paths.has_read >> i & 1 ? b.node[i] : NONE},
                                              pack(paths.throughput[i] / luminance(paths.lux[i]))};
        }
    }
    add_batches(item, lux / (float)rays, estimates, patch_lux);
    if (estimates) {
        estimates[item].inverse_distance = inverse_distance * M_1_PI_F / rays;
        estimates[item].back_fraction = backs * M_1_PI_F / rays;
    }
    if (pilots && luminance(lux) > 0) {
        pilots[item].contrast *= M_PI_F * rays / luminance(lux);
        pilots[item].weight = pack(unpack(pilots[item].weight) * (luminance(lux) / rays));
    }
    count_rays(&w, item);
}

/* ---- After the gather ---- */

/* One work-item a stored batch: its estimate. Without `illuminance`, only the sky counts. */
__kernel void evaluate_stored_rays(INPUT(light_setup, setup), INPUT(float4, reflectance),
                                   INPUT(float4, illuminance), INPUT(float4, before_last_bounce),
                                   INPUT(float4, direct), INPUT(stored_hit, stored), uint count,
                                   OUTPUT(estimate, estimates)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {.setup = setup};
    float3 lux = 0;
    __global const stored_hit *e = stored + (size_t)item * BATCH_ENTRIES;
    for (int i = 0; i < BATCH_ENTRIES && e->target != 0; i++, e++) {
        uint kind = e->target >> ENTRY_KIND_SHIFT, at = e->target % (1U << ENTRY_KIND_SHIFT);
        __global const float4 *light = kind == ENTRY_ALL      ? illuminance
                                       : kind == ENTRY_DIRECT ? direct
                                                              : before_last_bounce;
        if (kind == ENTRY_SKY)
            lux += weight_of_entry(e) * sky_model(&w, unpack_direction(at));
        else if (illuminance)
            lux += weight_of_entry(e) * (reflectance[at] * light[at]).xyz;
    }
    estimates[item] = (estimate){pack(lux / BATCH_SAMPLES)};
}

/* One work-item a run of batches: their mean. */
__kernel void average_batches(INPUT(estimate, estimates), uint count, uint batches,
                              OUTPUT(estimate, means)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    float3 lux = 0;
    float2 rest = 0;
    for (uint i = item * batches; i < (item + 1) * batches; i++) {
        lux += unpack(estimates[i].lux);
        rest += (float2)(estimates[i].inverse_distance, estimates[i].back_fraction);
    }
    means[item] = (estimate){pack(lux / (float)batches), rest.x / batches, rest.y / batches};
}
