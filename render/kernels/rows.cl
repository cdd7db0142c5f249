/* Probes that keep their rays' hits as rows, so that any lighting takes a pass over memory. */

static inline ushort upper_half(float value) {
    return (as_uint(value) + 0x8000) >> 16;
}

static inline row_entry entry_of(uint kind, uint target, float3 weight) {
    return (row_entry){kind << ENTRY_KIND_SHIFT | target,
                       {upper_half(weight.x), upper_half(weight.y), upper_half(weight.z)}};
}

/* Follows a ray as follow_rays does, and returns the entry after those it wrote. A contact's direct
 * light is its patch's, and takes one of the spare entries. */
static inline __global row_entry *record_ray(world *w, float3 origin, float3 direction,
                                             float3 weight, const gather_plan *plan, uint seed,
                                             __global row_entry *next, uint *spare) {
    uint flags = plan->flags;
    for (uint step = 0; step < MAX_GATHER_DEPTH; step++) {
        surface_hit s = cast_through(w, origin, direction, gather_glass_stop_scale(flags));
        weight *= s.weight;
        if (s.side == NONE && flags & GATHER_SKY)
            *next++ = entry_of(ENTRY_SKY, pack_direction(direction), weight);
        if (s.side == NONE || !(flags & GATHER_REFLECTED))
            break;
        weight *= reflectance_at_hit(w, &s, origin, direction) * M_1_PI_F;
        cell c = find_cell(w, &s);
        uint node = find_patch(w, &s, c);
        bool contact = step == 0 && *spare > 0 && s.distance < plan->near_field_cells * c.size;
        if (node != NONE && !contact) {
            *next++ = entry_of(step == 0 ? ENTRY_ALL : ENTRY_EARLIER,
                               largest_cluster(w, node, plan->spread * s.distance), weight);
            break;
        }
        if (node != NONE) {
            *next++ = entry_of(ENTRY_DIRECT, node, weight);
            --*spare;
        }
        flags = node == NONE ? flags | GATHER_SKY : flags & ~GATHER_SKY;
        flags &= flags & GATHER_DEEP ? ~0U : ~GATHER_REFLECTED;
        origin = s.position;
        direction = cosine_direction(s.normal, random2(reseed(seed, step)));
        weight *= M_PI_F;
    }
    return next;
}

/* One work-item a batch of one probe's rays. The entries that it leaves are zero. */
__kernel void record_rows(WORLD_ARGS, INPUT(cache_record, records), row_range run, uint batches,
                          gather_plan plan, OUTPUT(row_entry, entries)) {
    uint item = get_global_id(0), index = run.first + item / batches;
    if (item / batches >= run.count)
        return;
    world w = {WORLD};
    shading_point s = shading_point_of(records[index].surface);
    guiding_distribution o;
    guiding_at(&w, &s, plan.flags, &o);
    __global row_entry *next = entries + (size_t)item * BATCH_ENTRIES;
    uint seed = reseed(plan.seed, index), spare = BATCH_ENTRIES - BATCH_SAMPLES;
    for (uint i = item % batches * BATCH_SAMPLES; i < (item % batches + 1) * BATCH_SAMPLES; i++) {
        float weight;
        float3 direction = draw_direction(&w, &s, &o, i, seed, &weight);
        if (weight > 0)
            next = record_ray(&w, s.position, direction, weight, &plan, reseed(~seed, i), next,
                              &spare);
    }
    count_rays(&w, item);
}

/* One work-item a probe: its illuminance under the present light. */
__kernel void replay_rows(INPUT(light_setup, setup), INPUT(float4, illuminance),
                          INPUT(float4, earlier), INPUT(float4, direct), INPUT(row_entry, entries),
                          row_range run, uint batches, OUTPUT(cache_record, records)) {
    uint item = get_global_id(0);
    if (item >= run.count)
        return;
    world w = {.setup = setup};
    float3 sum = 0;
    for (uint batch = item * batches; batch < (item + 1) * batches; batch++) {
        __global const row_entry *e = entries + (size_t)batch * BATCH_ENTRIES;
        for (int i = 0; i < BATCH_ENTRIES && e->target != 0; i++, e++) {
            uint kind = e->target >> ENTRY_KIND_SHIFT, at = e->target % (1U << ENTRY_KIND_SHIFT);
            __global const float4 *pyramid = kind == ENTRY_ALL      ? illuminance
                                             : kind == ENTRY_DIRECT ? direct
                                                                    : earlier;
            float3 found =
                kind == ENTRY_SKY ? sky_luminance(&w, unpack_direction(at)) : pyramid[at].xyz;
            sum += found * as_float3((uint3)(e->weight[0], e->weight[1], e->weight[2]) << 16);
        }
    }
    records[run.first + item].lux = pack(sum / (float)(batches * BATCH_SAMPLES));
}
