/* Watertight traversal of an eight-wide BVH, with any-hit filtering for alpha masks and glass. A
 * step tests eight boxes or four triangles. */

#define BVH_STACK (7 * BVH_DEPTH + 1)

typedef struct hit {
    float distance;
    uint triangle; /* NONE for a miss */
} hit;

/* A ray, prepared for many tests. */
typedef struct precomputed_ray {
    float3 origin, inverse;
    float3 padded_inverse;  /* `inverse`, enlarged by the rounding error of a box test */
    int3 entry;             /* indices of the node's bounds that the ray meets first */
    int3 axis;              /* axes permuted so that the ray runs mostly along z */
    float3 permuted_origin; /* the origin on the permuted axes */
    float3 shear;           /* takes the direction to (0, 0, 1) */
} precomputed_ray;

static inline precomputed_ray precompute_ray(float3 origin, float3 direction) {
    float3 size = fabs(direction);
    int3 is_x = -(size.x > size.y & size.x > size.z), is_y = -(size.y > size.z);
    float3 d = is_x ? direction.yzx : is_y ? direction.zxy : direction;
    precomputed_ray r;
    r.origin = origin;
    r.inverse = 1 / (size < 1e-20F ? (float3)(1e-20F) : direction);
    r.padded_inverse = r.inverse * 1.000001F;
    r.entry = (int3)(0, 2, 4) - (r.inverse < 0);
    r.axis = is_x ? (int3)(1, 2, 0) : is_y ? (int3)(2, 0, 1) : (int3)(0, 1, 2);
    r.permuted_origin = is_x ? origin.yzx : is_y ? origin.zxy : origin;
    r.shear = (float3)(d.x, d.y, 1) / d.z;
    return r;
}

/* A key is a distance's bits, with a child's or triangle's slot in the lowest ones. A distance that
 * is not negative sorts as its bits do, and integers compare faster than floats. */
#define MISSED INT_MAX

static inline int8 distance_to(float8 planes, float origin, float inverse) {
    return as_int8((planes - origin) * inverse);
}

/* The slab test: for each child, the key of the distance to its box, or MISSED. */
static inline int8 test_boxes(__global const bvh_node *node, const precomputed_ray *r,
                              float limit) {
    __global const float8 *bounds = node->bounds;
    int8 in = max(max(distance_to(bounds[r->entry.x], r->origin.x, r->inverse.x),
                      distance_to(bounds[r->entry.y], r->origin.y, r->inverse.y)),
                  max(distance_to(bounds[r->entry.z], r->origin.z, r->inverse.z), (int8)(0)));
    int8 out = min(min(distance_to(bounds[r->entry.x ^ 1], r->origin.x, r->padded_inverse.x),
                       distance_to(bounds[r->entry.y ^ 1], r->origin.y, r->padded_inverse.y)),
                   min(distance_to(bounds[r->entry.z ^ 1], r->origin.z, r->padded_inverse.z),
                       (int8)(as_int(limit))));
    return in <= out ? (in & ~7) | (int8)(0, 1, 2, 3, 4, 5, 6, 7) : (int8)(MISSED);
}

static inline int least_key(int4 keys) {
    keys = min(keys, keys.zwxy);
    return min(keys, keys.yxwz).x;
}

/* The watertight test of Woop, Benthin and Wald (2013): for each triangle a key, or MISSED. The two
 * products of an edge function are compared, not subtracted, so that no compiler can fuse them and
 * round differently for two neighbours. */
static inline int4 test_triangles(__global const bvh_leaf *leaf, const precomputed_ray *r) {
    float4 x[3], y[3], z[3];
#pragma unroll
    for (int i = 0; i < 3; i++) {
        z[i] = leaf->corner[i][r->axis.z] - r->permuted_origin.z;
        x[i] = (leaf->corner[i][r->axis.x] - r->permuted_origin.x) - r->shear.x * z[i];
        y[i] = (leaf->corner[i][r->axis.y] - r->permuted_origin.y) - r->shear.y * z[i];
    }
    float4 a0 = x[1] * y[2], a1 = y[1] * x[2];
    float4 b0 = x[2] * y[0], b1 = y[2] * x[0];
    float4 c0 = x[0] * y[1], c1 = y[0] * x[1];
    int4 inside = ((a0 >= a1) & (b0 >= b1) & (c0 >= c1)) | ((a0 <= a1) & (b0 <= b1) & (c0 <= c1));
    float4 a = a0 - a1, b = b0 - b1, c = c0 - c1;
    float4 t = (a * z[0] + b * z[1] + c * z[2]) * r->shear.z / (a + b + c);
    return (inside & (t > 0)) ? (as_int4(t) & ~3) | (int4)(0, 1, 2, 3) : (int4)(MISSED);
}

/* The state of a ray that may pass alpha masks and glass. */
typedef struct any_hit_state {
    world *world;
    float3 origin, direction;
    alpha_sample alpha; /* nearest-hit rays: decides which alpha masks stop the ray */
    float behind;       /* nearest-hit rays: glass up to this distance is ignored */
    float passed;       /* shadow rays: transmittance of the alpha masks so far */
    hit last;           /* shadow rays: the last alpha mask crossed */
    float last_opacity, passed_before; /* opacity of `last`, and `passed` before it */
    float3 glass_passed;               /* shadow rays: transmittance of the glass so far */
    float last_pane;                   /* shadow rays: distance to the last pane crossed */
    uint last_leaf;                    /* shadow rays: the one in which the ray was stopped */

    /* See must_count_exit. A ray that starts with a `first_crossing` of 0 passes all exits. */
    float first_crossing, counted_exit; /* distances to faces of solids that may hold the origin */
    bool starts_inside;
    bool seeks_exit; /* only exits and opaque faces stop the ray */
} any_hit_state;

/* Whether a hit repeats the last one: on an edge a ray meets two triangles of one surface. */
static inline bool is_same_crossing(const any_hit_state *p, hit h) {
    if (p->last.triangle == NONE)
        return false;
    __global const triangle_attributes *a = p->world->attributes + p->last.triangle,
                                       *b = p->world->attributes + h.triangle;
    float apart = (h.distance - p->last.distance) * dot(unpack(a->normal), p->direction);
    return a->material == b->material && fabs(apart) < COPLANAR_GAP * a->ray_offset &&
           dot(unpack(a->normal), unpack(b->normal)) > 0;
}

/* Hits come in no order, so a nearest-hit ray stops at each pane and is cast again. A shadow ray is
 * attenuated and goes on. */
static inline bool glass_stops_ray(any_hit_state *p, hit h, bool any) {
    p->world->hit_glass = true;
    if (!any)
        return h.distance > p->behind;
    if (fabs(h.distance - p->last_pane) >
        coplanar_distance(p->world, h.triangle, p->direction, h.distance))
        p->glass_passed *= pane_response_at(p->world, h.triangle, p->direction).passed;
    p->last_pane = h.distance;
    return false;
}

/* The any-hit filter for a triangle that is not opaque. */
static inline bool hit_stops_ray(any_hit_state *p, hit h, bool any) {
    bool exits = is_exit(p->world, h.triangle, p->direction);
    if (p->seeks_exit)
        return exits;
    if (p->world->attributes[h.triangle].exit_sides & MAY_HOLD_ORIGINS &&
        h.distance < p->first_crossing) {
        p->first_crossing = h.distance;
        p->starts_inside = exits;
    }
    if (exits && h.distance > p->counted_exit)
        return false;
    if (!HAS(FEATURE_ALPHA) || is_glass(p->world, h.triangle))
        return glass_stops_ray(p, h, any);
    float opacity = opacity_at(p->world, h.triangle, p->origin + p->direction * h.distance);
    p->world->hit_alpha = true;
    if (!any) {
        bool stops = is_stopped(p->alpha, h.triangle, opacity) ||
                     (p->alpha.meets_tints && opacity > 0 && is_tinted(p->world, h.triangle) &&
                      glass_stops_ray(p, h, false));
        p->world->mask_opacity = stops ? opacity : p->world->mask_opacity;
        return stops;
    }
    bool again = is_same_crossing(p, h);
    if (!again && is_tinted(p->world, h.triangle))
        p->glass_passed *= clear_tint(p->world, h.triangle, opacity);
    p->last = h;
    p->last_opacity = again ? GREATER(opacity, p->last_opacity) : opacity;
    p->passed_before = again ? p->passed_before : p->passed;
    p->passed = p->passed_before * (1 - p->last_opacity);
    return p->passed <= 0;
}

/* A ray from the face on which a clear solid stands never enters that solid, so the face by which
 * it leaves counts instead. Hits come in no order, so such a ray is cast again, which this
 * prepares. */
static inline bool must_count_exit(any_hit_state *p) {
    bool must = p->starts_inside;
    p->counted_exit = p->first_crossing;
    p->first_crossing = 0;
    p->starts_inside = false;
    return UNLIKELY(must);
}

/* Updates `nearest` with a leaf's nearest hit that stops the ray. If `p` is null, all do. */
static inline __attribute__((always_inline)) void accept_leaf_hit(__global const bvh_leaf *leaf,
                                                                  int4 keys, any_hit_state *p,
                                                                  bool any, hit *nearest) {
    for (int key; (key = least_key(keys)) < as_int(nearest->distance);) {
        uint entry = leaf->triangle[key & 3];
        hit h = {as_float(key & ~3), entry & ~BVH_NON_OPAQUE};
        if (!p || !UNLIKELY(entry & BVH_NON_OPAQUE) || hit_stops_ray(p, h, any)) {
            *nearest = h;
            return;
        }
        keys = keys == key ? (int4)(MISSED) : keys;
    }
}

typedef struct pending_node {
    uint node;
    int key;
} pending_node;

/* Pushes the children that were hit, but the nearest, in no order. Returns the stack's height. */
static inline int push_far_children(__global const bvh_node *node, int8 keys, int nearest,
                                    pending_node *stack, int height) {
#if DEVICE_IS_GPU
    int key[8] = {keys.s0, keys.s1, keys.s2, keys.s3, keys.s4, keys.s5, keys.s6, keys.s7};
#pragma unroll
    for (int i = 0; i < 8; i++)
        if (key[i] != MISSED && key[i] != nearest)
            stack[height++] = (pending_node){node->child[i], key[i]};
#else
    int key[8];
    vstore8(keys, 0, key);
    int8 bits = (keys != MISSED) & (int8)(1, 2, 4, 8, 16, 32, 64, 128);
    int4 four = bits.lo | bits.hi;
    four |= four.zwxy;
    for (int others = (four | four.yxwz).x ^ 1 << (nearest & 7); others; others &= others - 1) {
        int i = lowest_bit(others);
        stack[height++] = (pending_node){node->child[i], key[i]};
    }
#endif
    return height;
}

/* The nearest hit below `limit` or, if `any`, the first one found. */
static inline __attribute__((always_inline)) hit traverse(__global const bvh_node *nodes,
                                                          __global const bvh_leaf *leaves,
                                                          float3 origin, float3 direction,
                                                          float limit, bool any, any_hit_state *p) {
    precomputed_ray r = precompute_ray(origin, direction);
    hit nearest = {limit, NONE};
    pending_node stack[BVH_STACK];
    int height = 0;
    uint current = 0;
    for (;;) {
        if (current & BVH_LEAF) {
            __global const bvh_leaf *leaf = leaves + (current - BVH_LEAF);
            accept_leaf_hit(leaf, test_triangles(leaf, &r), p, any, &nearest);
            if (any && nearest.triangle != NONE) {
                if (p)
                    p->last_leaf = current - BVH_LEAF;
                return nearest;
            }
        } else {
            __global const bvh_node *node = nodes + current;
            int8 keys = test_boxes(node, &r, nearest.distance);
            int first = least_key(min(keys.lo, keys.hi));
            if (first != MISSED) {
                height = push_far_children(node, keys, first, stack, height);
                current = node->child[first & 7];
                continue;
            }
        }
        do {
            if (height == 0)
                return nearest;
            height--;
        } while (!any && (stack[height].key & ~7) > as_int(nearest.distance));
        current = stack[height].node;
    }
}

OUT_OF_LINE hit traverse_nearest(__global const bvh_node *nodes, __global const bvh_leaf *leaves,
                                 float3 origin, float3 direction, float limit) {
    return traverse(nodes, leaves, origin, direction, limit, false, 0);
}

OUT_OF_LINE hit traverse_any(__global const bvh_node *nodes, __global const bvh_leaf *leaves,
                             float3 origin, float3 direction, float limit) {
    return traverse(nodes, leaves, origin, direction, limit, true, 0);
}

/* Geometric queries: trace, blocked and sees treat alpha masks and glass as opaque. `limit` is in
 * lengths of `direction`. */
static inline hit trace(world *w, float3 origin, float3 direction, float limit) {
    w->rays++;
    return traverse_nearest(w->nodes, w->leaves, origin, direction, limit);
}

static inline bool blocked(world *w, float3 origin, float3 direction, float limit) {
    w->rays++;
    return traverse_any(w->nodes, w->leaves, origin, direction, limit).triangle != NONE;
}

static inline bool sees(world *w, float3 from, float3 to) {
    return !blocked(w, from, to - from, 1);
}

OUT_OF_LINE hit traverse_nearest_filtered(any_hit_state *p) {
    world *w = p->world;
    w->rays++;
    hit h;
    do
        h = traverse(w->nodes, w->leaves, p->origin, p->direction, INFINITY, false, p);
    while (p->first_crossing < h.distance && must_count_exit(p));
    return h;
}

OUT_OF_LINE bool traverse_transmission(any_hit_state *p, float limit) {
    world *w = p->world;
    w->rays++;
    while (traverse(w->nodes, w->leaves, p->origin, p->direction, limit, true, p).triangle ==
           NONE) {
        if (!must_count_exit(p))
            return true;
        limit = p->counted_exit * (1 + 8 * FLT_EPSILON); /* the rest has been counted */
    }
    return false;
}

/* The nearest hit that stops a ray of light. Alpha masks stop it at random, and glass does so
 * beyond the distance `behind`. */
static inline hit trace_non_opaque(world *w, float3 origin, float3 direction, alpha_sample alpha,
                                   float behind) {
    if (!HAS(NON_OPAQUE_FEATURES))
        return trace(w, origin, direction, INFINITY);
    any_hit_state p = {w, origin, direction, alpha, behind};
    p.first_crossing = alpha.is_whole ? INFINITY : 0;
    return traverse_nearest_filtered(&p);
}

static inline any_hit_state shadow_ray(world *w, float3 origin, float3 direction) {
    return (any_hit_state){w,
                           origin,
                           direction,
                           .passed = 1,
                           .last.triangle = NONE,
                           .glass_passed = 1,
                           .last_pane = -INFINITY,
                           .first_crossing = INFINITY};
}

/* The fraction of light that passes alpha masks and glass up to `limit`. */
static inline float3 transmission(world *w, float3 origin, float3 direction, float limit) {
    if (!HAS(NON_OPAQUE_FEATURES))
        return blocked(w, origin, direction, limit) ? 0.0F : 1.0F;
    any_hit_state p = shadow_ray(w, origin, direction);
    return traverse_transmission(&p, limit) ? p.passed * p.glass_passed : 0;
}

/* The same for the glass alone, along a ray that is known to have passed the rest. */
static inline float3 glass_transmission(world *w, float3 origin, float3 direction, float limit) {
    any_hit_state p = shadow_ray(w, origin, direction);
    traverse_transmission(&p, limit);
    return p.glass_passed;
}
