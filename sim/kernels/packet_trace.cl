/* Rays that go through each step together. One ray is a long chain of waits, for divisions, memory
 * and mispredicted branches, and a CPU overlaps them only within a short loop that has no branch. A
 * GPU has other work-items for that, and its bundles are of one ray. */

/* A bit for each ray of a bundle. */
typedef uint lane_mask;

static inline lane_mask first_lanes(uint count) {
    return ~0U >> (32 - min(count, (uint)PACKET_RAYS));
}

/* Runs the statement that follows for each lane that `which` had at first. */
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

/* A ray's way through the BVH. The bottom of its stack is empty. */
typedef struct descent {
    precomputed_ray ray;
    uint current, top;
    stack_entry stack[BVH_DEPTH + 2];
} descent;

static inline void open_boxes(__global const bvh_node *nodes, descent *d, float limit) {
    int8 keys = test_boxes(nodes + d->current, &d->ray, limit);
    int least = least_key(min(keys.lo, keys.hi));
    d->stack[d->top + 1] = (stack_entry){keys, least, d->current};
    d->top += is_less(least, MISSED);
}

static inline void open_leaf(__global const bvh_leaf *leaves, const descent *d, hit *nearest) {
    __global const bvh_leaf *leaf = leaves + (d->current - BVH_LEAF);
    int key = least_key(test_triangles(leaf, &d->ray)), limit = as_int(nearest->distance);
    uint entry = leaf->triangle[key & 3] & ~BVH_NON_OPAQUE, is_nearer = is_less(key, limit);
    *nearest = (hit){as_float(pick(limit, key & ~3, is_nearer)),
                     pick(nearest->triangle, entry, is_nearer)};
}

/* Goes to the nearest child at the top of the stack. Returns 0 if that lies beyond the limit. */
static inline uint take_child(__global const bvh_node *nodes, descent *d, float limit) {
    stack_entry *b = d->stack + d->top;
    int taken = b->least, beyond = (as_int(limit) | 7) + 1;
    d->current = nodes[b->node].child[taken & 7];
    b->keys = b->keys == taken ? (int8)(MISSED) : b->keys;
    b->least = least_key(min(b->keys.lo, b->keys.hi));
    d->top -= 1 - is_less(b->least, beyond);
    return is_less(taken, beyond);
}

/* As `traverse` without a passage. Each ray is at a node, at a leaf, or about to choose. */
SHARED void traverse_packet(__global const bvh_node *nodes, __global const bvh_leaf *leaves,
                            const float3 *origins, const float3 *directions, lane_mask which,
                            float limit, bool any, hit *restrict hits) {
    descent all[PACKET_RAYS];
    FOR_LANES (i, which) {
        all[i].ray = precompute_ray(origins[i], directions[i]);
        all[i].current = all[i].top = 0;
        hits[i] = (hit){limit, NONE};
    }
    for (lane_mask at_node = which, at_leaf = 0; which;) {
        FOR_LANES (i, at_node)
            open_boxes(nodes, all + i, hits[i].distance);
        FOR_LANES (i, at_leaf) {
            open_leaf(leaves, all + i, hits + i);
            all[i].top &= any ? (int)hits[i].triangle >> 31 : -1;
        }
        FOR_LANES (i, which)
            which ^= is_less(all[i].top, 1) << i;
        lane_mask moved = 0, leafy = 0;
        FOR_LANES (i, which) {
            moved |= take_child(nodes, all + i, hits[i].distance) << i;
            leafy |= all[i].current >> 31 << i;
        }
        at_node = moved & ~leafy;
        at_leaf = moved & leafy;
    }
}

/* Fewer rays are quicker one by one. */
#define LEAST_LANES 8

/* The nearest hits below `limit` or, if `any`, the first ones found. */
static inline void trace_packet(world *w, const float3 *origins, const float3 *directions,
                                lane_mask which, float limit, bool any, hit *hits) {
    w->rays += popcount(which);
    if (!DEVICE_IS_GPU && popcount(which) >= LEAST_LANES) {
        traverse_packet(w->nodes, w->leaves, origins, directions, which, limit, any, hits);
        return;
    }
    FOR_LANES (i, which)
        hits[i] = any ? traverse_any(w->nodes, w->leaves, origins[i], directions[i], limit)
                      : traverse_nearest(w->nodes, w->leaves, origins[i], directions[i], limit);
}
