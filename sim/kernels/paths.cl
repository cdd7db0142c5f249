/* The paths of gather rays: where they start, and at which hit they end.
 *
 * A ray ends at its first hit and reads the patch there. In the near field the patches are too
 * coarse for that, and some hits have no patch: there the ray scatters. So it does on a fine patch,
 * if the plan says so. */

/* ---- The start ---- */

/* Starts a point's rays in some lanes; lane i gets number `first` + i of the point's sequence.
 * Returns the lanes that have a weight. */
static inline lane_mask draw_rays(const world *w, const shading_point *s,
                                  const guiding_distribution *guide, uint first, lane_mask lanes,
                                  uint seed, ray_packet *b, float *weights) {
    lane_mask live = 0, guided = guide->any ? lanes & (first & 1 ? 0x55555555U : 0xaaaaaaaaU) : 0;
    float2 u[PACKET_RAYS];
    FOR_LANES (i, lanes)
        u[i] = sequence_point(guide, first + i, seed);
    FOR_LANES (i, lanes & ~guided)
        b->direction[i] = cosine_direction(s->normal, u[i]);
    FOR_LANES (i, guided)
        b->direction[i] = guided_direction(w, s, guide, u[i]);
    FOR_LANES (i, lanes) {
        weights[i] = direction_weight(w, s, guide, b->direction[i]);
        b->origin[i] = s->position;
        b->direction[i] = above_surface(s, b->direction[i]);
        live |= (weights[i] > 0) << i;
    }
    return live;
}

/* Fills a packet with a task's rays from number `first` on, but before `end`. A packet may span
 * several batches, or be part of one; `s` and `guide` keep the present batch's point. */
static inline lane_mask start_packet(const world *w, const gather_task *task, uint first, uint end,
                                     uint seed, shading_point *s, guiding_distribution *guide,
                                     ray_packet *b, float *weights) {
    uint rays = task->plan.rays;
    lane_mask live = 0;
    for (uint lane = 0; lane < PACKET_RAYS && first + lane < end; lane += rays) {
        if (((first + lane) & (rays - 1)) == 0) {
            *s = point_of_batch(w, task, (first + lane) / rays);
            guiding_at(w, s, task->plan.flags, guide);
        }
        live |= draw_rays(w, s, guide, first, first_lanes(rays) << lane, seed, b, weights);
    }
    return live;
}

/* ---- The end ---- */

/* All patches of a cell are fine or none is, so this holds for a hit without a patch too. */
static inline bool is_in_fine_cell(const world *w, __global const patch *patches, cell c) {
    uint patch = any_patch_of(w, c);
    return patch != NONE && patches[patch].is_fine;
}

/* A whole cell may bring this fraction of a receiver's light. If it would bring more, the receiver
 * most likely sees only a sliver of it, through a gap. */
#define MAX_CELL_FRACTION 0.25F

static inline bool is_dominant(const world *w, cell c, float distance, float receiver_lux) {
    return lux_near(w, c) * square(c.size / distance) > M_PI_F * MAX_CELL_FRACTION * receiver_lux;
}

/* A leak matters where the light around a cell differs by this factor, and its bright side has this
 * many times the receiver's. */
#define LEAK_CONTRAST 2
#define LEAK_BRIGHTNESS 4

/* Visibility points see through the holes of a screen, so the patches of a cell that one splits mix
 * the light of both sides. The cells around tell: a patch's own noise would bias the choice. */
static inline bool may_leak(const world *w, const surface_hit *s, cell c, float receiver_lux) {
    if (!(w->cells[c.index] & CELL_SPLIT))
        return false;
    float least = INFINITY, most = 0;
#pragma unroll 1
    for (int i = 0; i < 4; i++) {
        float2 offset = (i & 1 ? (float2)(1, 0) : (float2)(0, 1)) * (i & 2 ? 1.0F : -1.0F);
        float lux = lux_near(w, cell_beside(w, *s, c, offset));
        least = LESSER(least, lux);
        most = GREATER(most, lux);
    }
    return most > LEAK_CONTRAST * least && most > LEAK_BRIGHTNESS * receiver_lux;
}

/* The light of the patch behind a receiver, or infinity if the plan does not ask for it. */
static inline float rough_receiver_lux(const world *w, const gather_task *task) {
    return task->plan.near.counts_light && task->backdrop != NONE
               ? luminance(w->illuminance[task->backdrop].xyz)
               : INFINITY;
}

/* Takes up the walks that walk_packet has made: their weights and, at `depth` 0, their distances to
 * the first hit. Returns the paths that count. */
static inline lane_mask take_walks(const ray_packet *b, lane_mask live, uint flags, uint depth,
                                   float3 *throughput, float *first_distances) {
    FOR_LANES (i, depth == 0 ? live : 0)
        first_distances[i] = is_reflected(b, i) ? b->first_leg[i] : b->hit[i].distance;
    live &= flags & GATHER_UNMIRRORED ? ~b->reflected : ~0U;
    FOR_LANES (i, live)
        throughput[i] *= b->hit[i].weight;
    return live;
}

/* Finds the cells of the hits. Returns those hits that may read their patch. */
static inline lane_mask distant_hits(const world *w, ray_packet *b, lane_mask hits,
                                     const gather_plan *plan, uint depth,
                                     __global const patch *patches, const float *first_distances,
                                     float receiver_lux) {
    float near_cells = depth < plan->near.hits ? plan->near.cells : 0;
    lane_mask distant = 0, fine = 0;
    find_cells(w, b, hits);
    FOR_LANES (i, plan->flags & GATHER_PAST_FINE ? hits : 0)
        fine |= (plan->path_bounces || is_in_fine_cell(w, patches, b->cell[i])) << i;
    FOR_LANES (i, hits & ~fine)
        distant |= (walk_length(b, i) + (depth == 0 ? 0 : first_distances[i]) >=
                    near_cells * b->cell[i].size)
                   << i;
    FOR_LANES (i, depth == 0 && receiver_lux < INFINITY ? distant : 0)
        distant ^= (is_dominant(w, b->cell[i], walk_length(b, i), receiver_lux) ||
                    may_leak(w, &b->hit[i], b->cell[i], receiver_lux))
                   << i;
    return distant;
}

/* ---- Scattering ---- */

/* A path that finds no patch gives up after this many hits. */
#define MAX_GATHER_DEPTH 6

/* A path through fine geometry goes on for longer, until next to nothing is left of it. */
#define MAX_FINE_DEPTH 64
#define MIN_FINE_THROUGHPUT 1e-5F

static inline uint max_path_depth(uint flags) {
    return flags & GATHER_PAST_FINE ? MAX_FINE_DEPTH : MAX_GATHER_DEPTH;
}

static inline bool is_exhausted(uint flags, float3 throughput) {
    return flags & GATHER_PAST_FINE && largest(throughput) < MIN_FINE_THROUGHPUT;
}

static inline shading_point scattering_point(const ray_packet *b, uint i, uint flags) {
    const surface_hit *s = &b->hit[i];
    return (shading_point){flags & GATHER_PAST_FINE ? close_to_hit(s, b->origin[i], b->direction[i])
                                                    : s->position,
                           s->normal, s->normal, 0};
}

/* The sample with which ray `number` of a point scatters. At its first hit that is two further
 * dimensions of its lattice, in which the guided rays have their own as in sequence_point. */
static inline float2 scattering_sample(uint number, uint seed, uint depth) {
    if (depth > 0)
        return random2(reseed(seed + number, depth));
    uint x = reverse_bits(number >> 1);
    seed += number & 1;
    return (float2)(to_unit(x * 430681U + reseed(seed, 0)), to_unit(x * 170731U + reseed(seed, 1)));
}

/* Gives lane `i` its next ray, and returns that ray's direction_weight. Rays through fine geometry
 * are not guided: the weights of many guided bounces would multiply into noise. */
static inline float draw_scattered(const world *w, const shading_point *s, ray_packet *b, uint i,
                                   uint flags, float2 u) {
    guiding_distribution guide;
    float weight;
    guiding_at(w, s, (flags & GATHER_PAST_FINE ? flags & ~GATHER_GUIDED : flags) | GATHER_SKY,
               &guide);
    b->origin[i] = s->position;
    bool is_guided = guide.any && u.x >= 0.5F;
    u.x = guide.any ? 2 * u.x - is_guided : u.x;
    b->direction[i] = direction_at(w, s, &guide, is_guided, u, &weight);
    return weight;
}
