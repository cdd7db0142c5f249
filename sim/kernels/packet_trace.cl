/* Branchless, interleaved BVH traversal of ray packets. One ray is a long chain of stalls, for
 * divisions, memory and mispredicted branches, and a CPU overlaps stalls only within a short loop
 * that has no branch. A GPU hides them with other work-items, so its packets hold one ray. */

/* A bit for each ray of a packet. */
typedef uint lane_mask;

static inline lane_mask first_lanes(uint count) {
    return ~0U >> (32 - min(count, (uint)PACKET_RAYS));
}

/* Runs the statement that follows for each lane that is set in `which` on entry. */
#if DEVICE_IS_GPU
#define FOR_LANES(i, which) for (uint i = 0; i < 1 && (which); i++)
#else
#define FOR_LANES(i, which)                                                                        \
    for (uint left_ = (which), i; i = lowest_bit(left_), left_; left_ &= left_ - 1)
#endif

/* 1 if a < b, for two distances' bits. A compiler would turn a comparison into a branch. */
static inline uint is_less(int a, int b) {
    return (uint)(a - b) >> 31;
}

/* `b` if `takes_b` is 1, `a` if it is 0. */
static inline uint pick(uint a, uint b, uint takes_b) {
    return a ^ ((a ^ b) & -takes_b);
}

/* A node's children that a ray has yet to visit. */
typedef struct stack_entry {
    int8 keys;
    int least;
    uint node;
} stack_entry;

/* One ray's traversal state. Entry 0 of the stack is unused. */
typedef struct traversal {
    precomputed_ray ray;
    uint current, top;
    stack_entry stack[BVH_DEPTH + 2];
} traversal;

static inline void visit_node(__global const bvh_node *nodes, traversal *d, float limit) {
    int8 keys = test_boxes(nodes + d->current, &d->ray, limit);
    int least = least_key(min(keys.lo, keys.hi));
    d->stack[d->top + 1] = (stack_entry){keys, least, d->current};
    d->top += is_less(least, MISSED);
}

static inline void visit_leaf(__global const bvh_leaf *leaves, const traversal *d, hit *nearest) {
    __global const bvh_leaf *leaf = leaves + (d->current - BVH_LEAF);
    int key = least_key(test_triangles(leaf, &d->ray)), limit = as_int(nearest->distance);
    uint entry = leaf->triangle[key & 3], is_nearer = is_less(key, limit);
    *nearest = (hit){as_float(pick(limit, key & ~3, is_nearer)),
                     pick(nearest->triangle, entry, is_nearer)};
}

/* Moves to the nearest child at the top of the stack. Returns 0 if it lies beyond `limit`. */
static inline uint pop_child(__global const bvh_node *nodes, traversal *d, float limit) {
    stack_entry *b = d->stack + d->top;
    int taken = b->least, beyond = (as_int(limit) | 7) + 1;
    d->current = nodes[b->node].child[taken & 7];
    b->keys = b->keys == taken ? (int8)(MISSED) : b->keys;
    b->least = least_key(min(b->keys.lo, b->keys.hi));
    d->top -= 1 - is_less(b->least, beyond);
    return is_less(taken, beyond);
}

/* The packet form of `traverse`, without any-hit filtering. In each round a ray tests a node or a
 * leaf, and then pops its next child. Returns the rays whose hit may let light pass. */
OUT_OF_LINE lane_mask traverse_packet(__global const bvh_node *nodes,
                                      __global const bvh_leaf *leaves, const float3 *origins,
                                      const float3 *directions, lane_mask lanes, float limit,
                                      bool any, hit *restrict hits) {
    traversal all[PACKET_RAYS];
    lane_mask which = lanes, non_opaque = 0;
    FOR_LANES (i, which) {
        all[i].ray = precompute_ray(origins[i], directions[i]);
        all[i].current = all[i].top = 0;
        hits[i] = (hit){limit, NONE};
    }
    for (lane_mask at_node = which, at_leaf = 0; which;) {
        FOR_LANES (i, at_node)
            visit_node(nodes, all + i, hits[i].distance);
        FOR_LANES (i, at_leaf) {
            visit_leaf(leaves, all + i, hits + i);
            all[i].top &= any ? is_less(as_int(hits[i].distance), as_int(limit)) - 1 : ~0U;
        }
        FOR_LANES (i, which)
            which ^= is_less(all[i].top, 1) << i;
        lane_mask moved = 0, leaf_lanes = 0;
        FOR_LANES (i, which) {
            moved |= pop_child(nodes, all + i, hits[i].distance) << i;
            leaf_lanes |= all[i].current >> 31 << i;
        }
        at_node = moved & ~leaf_lanes;
        at_leaf = moved & leaf_lanes;
    }
    FOR_LANES (i, HAS(NON_OPAQUE_FEATURES) ? lanes : 0) {
        uint is_marked = (hits[i].triangle & BVH_NON_OPAQUE) != 0 & hits[i].triangle != NONE;
        hits[i].triangle ^= is_marked * BVH_NON_OPAQUE;
        non_opaque |= is_marked << i;
    }
    return non_opaque;
}

/* Smaller packets are traced faster ray by ray. */
static inline bool is_worth_a_packet(lane_mask which) {
    return !DEVICE_IS_GPU && popcount(which) >= 8;
}

/* The nearest hits below `limit` or, if `any`, the first ones found. */
static inline void trace_packet(world *w, const float3 *origins, const float3 *directions,
                                lane_mask which, float limit, bool any, hit *hits) {
    w->rays += popcount(which);
    if (is_worth_a_packet(which)) {
        traverse_packet(w->nodes, w->leaves, origins, directions, which, limit, any, hits);
        return;
    }
    FOR_LANES (i, which)
        hits[i] = any ? traverse_any(w->nodes, w->leaves, origins[i], directions[i], limit)
                      : traverse_nearest(w->nodes, w->leaves, origins[i], directions[i], limit);
}

/* The nearest hits of rays of light. Returns those that are left to the any-hit filter, one by one;
 * their hit is the one that may let them pass, or none if they have not been traced. */
static inline lane_mask trace_opaque(world *w, const float3 *origins, const float3 *directions,
                                     lane_mask which, hit *hits) {
    if (!HAS(NON_OPAQUE_FEATURES)) {
        trace_packet(w, origins, directions, which, INFINITY, false, hits);
        return 0;
    }
    if (!is_worth_a_packet(which)) {
        FOR_LANES (i, which)
            hits[i].triangle = NONE;
        return which;
    }
    w->rays += popcount(which);
    return traverse_packet(w->nodes, w->leaves, origins, directions, which, INFINITY, false, hits);
}
