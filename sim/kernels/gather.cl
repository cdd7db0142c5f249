/* Illuminance at a point: direct light, and a last bounce read from the solution. Patches, sensors
 * and pictures all use this routine. */

/* A ray that lands in one nook after another gives up after this many. */
#define MAX_GATHER_DEPTH 6

/* What a bundle of gather rays brings. */
typedef struct gather_result {
    float3 luminance[PACKET_RAYS]; /* less what the first hits emit */
    float3 carried[PACKET_RAYS];   /* the share of the next hit's light that arrives */
    float distance[PACKET_RAYS];   /* to the first hit */
    lane_mask backs;               /* whose first hit is a back side */
} gather_result;

static inline void note_first_hits(const ray_packet *b, lane_mask which, lane_mask landed,
                                   gather_result *h) {
    FOR_LANES (i, which) {
        h->distance[i] = b->hit[i].distance;
        h->backs |= (b->hit[i].side & 1) << i & landed;
    }
}

/* Adds the solution's light where rays landed. Returns those at a contact or in a nook. */
static inline lane_mask read_solution(world *w, ray_packet *b, lane_mask landed,
                                      const gather_plan *plan, bool is_first, gather_result *h) {
    lane_mask distant = 0;
    find_cells(w, b, landed);
    FOR_LANES (i, landed) {
        h->carried[i] *=
            reflectance_at_hit(w, &b->hit[i], b->origin[i], b->direction[i]) * M_1_PI_F;
        distant |= (b->hit[i].distance >= is_first * plan->near_field_cells * b->cell[i].size) << i;
    }
    lane_mask read = find_nodes(w, b, distant, plan->spread);
    FOR_LANES (i, read)
        h->luminance[i] += h->carried[i] * (is_first ? w->illuminance : w->earlier)[b->node[i]].xyz;
    return landed & ~read;
}

/* Adds the direct light at a ray's spot, and starts its next ray there. False if there is none. */
static inline bool continue_path(world *w, ray_packet *b, uint i, uint flags, uint seed,
                                 gather_result *h) {
    shading_point next = {b->hit[i].position, b->hit[i].normal, b->hit[i].normal, 0};
    float2 u = random2(seed);
    if (!(flags & GATHER_LATER))
        h->luminance[i] += h->carried[i] * sample_sources(w, &next, ~0U, u, WHOLE_TREE, u);
    guiding_distribution o;
    float weight;
    guiding_at(w, &next, flags, &o);
    b->origin[i] = next.position;
    b->direction[i] = draw_direction(w, &next, &o, seed & 1, ~seed, &weight);
    h->carried[i] *= weight;
    return weight > 0;
}

/* A ray ends at its first hit and reads the solution there. At a contact the patches are too coarse
 * for that, and in a nook there is none: the hit takes exact direct light and one more ray. */
static inline void follow_rays(world *w, ray_packet *b, lane_mask live, const gather_plan *plan,
                               uint seed, gather_result *h) {
    uint flags = plan->flags;
    h->backs = 0;
    FOR_LANES (i, live) {
        h->luminance[i] = 0;
        h->carried[i] = 1;
    }
    for (uint step = 0; step < MAX_GATHER_DEPTH && live; step++) {
        lane_mask landed = cast_packet(w, b, live, gather_glass_stop_scale(flags));
        if (step == 0)
            note_first_hits(b, live, landed, h);
        FOR_LANES (i, live)
            h->carried[i] *= b->hit[i].weight;
        FOR_LANES (i, flags & GATHER_SKY ? live & ~landed : 0)
            h->luminance[i] += h->carried[i] * sky_luminance(w, b->direction[i]);
        live = flags & GATHER_REFLECTED ? read_solution(w, b, landed, plan, step == 0, h) : 0;
        FOR_LANES (i, live)
            live ^= !continue_path(w, b, i, flags, reseed(seed + i, step), h) << i;
        flags |= flags & GATHER_LATER ? 0 : GATHER_SKY;
        flags &= flags & GATHER_DEEP ? ~0U : ~GATHER_REFLECTED;
    }
}

/* Fills a run of lanes with a site's rays; lane i gets number `first` + i. Returns those that have
 * a weight. */
static inline lane_mask draw_packet(const world *w, const shading_point *s,
                                    const guiding_distribution *o, uint first, lane_mask all,
                                    uint seed, ray_packet *b, float *weights) {
    lane_mask live = 0, aimed = o->any ? all & (first & 1 ? 0x55555555U : 0xaaaaaaaaU) : 0;
    float2 u[PACKET_RAYS];
    FOR_LANES (i, all)
        u[i] = sequence_point(o, first + i, seed);
    FOR_LANES (i, all & ~aimed)
        b->direction[i] = cosine_direction(s->normal, u[i]);
    FOR_LANES (i, aimed)
        b->direction[i] = portal_direction(w, s, o, u[i]);
    FOR_LANES (i, all) {
        weights[i] = direction_weight(w, s, o, b->direction[i]);
        b->origin[i] = s->position;
        b->direction[i] = above_surface(s, b->direction[i]);
        live |= (weights[i] > 0) << i;
    }
    return live;
}

static inline estimate gather_rays(world *w, const shading_point *s, const gather_plan *plan,
                                   uint batch, uint seed) {
    guiding_distribution o;
    guiding_at(w, s, plan->flags, &o);
    float3 lux = 0;
    float inverse_distance = 0, backs = 0;
    for (uint done = 0; done < plan->rays; done += PACKET_RAYS) {
        ray_packet b;
        gather_result h;
        float weights[PACKET_RAYS];
        uint first = batch * plan->rays + done;
        lane_mask live =
            draw_packet(w, s, &o, first, first_lanes(plan->rays - done), seed, &b, weights);
        follow_rays(w, &b, live, plan, hash_bits(~seed) + first, &h);
        FOR_LANES (i, live) {
            lux += weights[i] * h.luminance[i];
            inverse_distance += weights[i] / h.distance[i];
            backs += weights[i] * (h.backs >> i & 1);
        }
    }
    float scale = 1.0F / plan->rays;
    return (estimate){pack(lux * scale), inverse_distance * scale * M_1_PI_F,
                      backs * scale * M_1_PI_F};
}

/* Samples that can, go round a cut of the lamps' tree, each branch with a sequence of its own. */
static inline float3 sample_soft_lights(world *w, const shading_point *s, const gather_plan *plan,
                                        uint batch, uint seed) {
    bool draws_lamps = w->setup->lamp_count > ENUMERATED_LAMPS && !(plan->flags & GATHER_NO_LAMPS);
    bool cuts = draws_lamps && plan->sampled > 0 && plan->sampled % LIGHTCUT_SIZE == 0;
    uint kinds = SAMPLE_EMITTERS | (draws_lamps ? SAMPLE_LAMPS : 0);
    light_subtree cut[LIGHTCUT_SIZE];
    if (cuts)
        build_lightcut(w, s, cut);
    float3 lux = 0;
    for (uint i = batch * plan->sampled; i < (batch + 1) * plan->sampled; i++) {
        float2 u = lattice(i, seed), lamp_u = u;
        light_subtree lamps = WHOLE_TREE;
        if (cuts) {
            lamps = cut[i % LIGHTCUT_SIZE];
            lamps.fraction *= LIGHTCUT_SIZE;
            lamp_u = lattice(i / LIGHTCUT_SIZE, reseed(seed, i % LIGHTCUT_SIZE));
        }
        lux += sample_sources(w, s, kinds, u, lamps, lamp_u) / (float)plan->sampled;
    }
    return lux;
}

/* One batch of a site's samples of direct light. */
static inline float3 sample_lights(world *w, const shading_point *s, const gather_plan *plan,
                                   uint batch, uint seed) {
    float3 lux = sample_soft_lights(w, s, plan, batch, reseed(seed, 2));
    for (uint i = batch * plan->enumerated; i < (batch + 1) * plan->enumerated; i++) {
        shadows known = plan->known;
        lux += enumerated_light(w, s, in_disc(lattice(i, reseed(seed, 1))), &known) /
               (float)plan->enumerated;
    }
    return lux;
}

/* One batch of a site's samples. The batches of one seed interleave, so their mean is as even as
 * one large batch. */
OUT_OF_LINE estimate gather(world *w, const shading_point *s, const gather_plan *plan, uint batch,
                            uint seed) {
    estimate e = {{0, 0, 0}, 0, 0};
    if (plan->rays)
        e = gather_rays(w, s, plan, batch, reseed(seed, 0));
    e.lux = pack(unpack(e.lux) + sample_lights(w, s, plan, batch, seed));
    return e;
}

static inline shading_point shading_point_of(oriented_point r) {
    return (shading_point){unpack(r.position), unpack(r.normal), unpack(r.facing), 0};
}
