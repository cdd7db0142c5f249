/* The traversal that every ray shares: eight boxes or four triangles a step. */

#define BVH_STACK (7 * BVH_DEPTH + 1)

typedef struct hit {
    float distance;
    uint triangle; /* NONE for a miss */
} hit;

/* A ray, prepared for many tests. */
typedef struct precomputed_ray {
    float3 origin, inverse;
    float3 generous; /* the inverse, larger by the rounding of a box test */
    int3 entry;      /* which of a node's bounds it meets first */
    int3 axis;       /* renamed so that it runs mostly along z */
    float3 renamed;  /* the origin, on those axes */
    float3 shear;    /* takes its direction to (0, 0, 1) */
} precomputed_ray;

static inline precomputed_ray precompute_ray(float3 origin, float3 direction) {
    float3 size = fabs(direction);
    int z = size.x > size.y ? (size.x > size.z ? 0 : 2) : (size.y > size.z ? 1 : 2);
    float3 d = z == 0 ? direction.yzx : z == 1 ? direction.zxy : direction;
    precomputed_ray f;
    f.origin = origin;
    f.inverse = 1 / (size < 1e-20F ? (float3)(1e-20F) : direction);
    f.generous = f.inverse * 1.000001F;
    f.entry = (int3)(0, 2, 4) - (f.inverse < 0);
    f.axis = (int3)(z == 2 ? 0 : z + 1, z == 0 ? 2 : z - 1, z);
    f.renamed = z == 0 ? origin.yzx : z == 1 ? origin.zxy : origin;
    f.shear = (float3)(d.x, d.y, 1) / d.z;
    return f;
}

/* A distance that is not negative sorts as its bits do. Integers compare faster than floats, and
 * their low bits can name the lane that they came from. */
#define MISSED INT_MAX

static inline int8 distance_to(float8 planes, float origin, float inverse) {
    return as_int8((planes - origin) * inverse);
}

/* For each child the distance to its box, with the child's number in the low bits; or MISSED. */
static inline int8 test_boxes(__global const bvh_node *node, const precomputed_ray *f,
                              float limit) {
    __global const float8 *bounds = node->bounds;
    int8 in = max(max(distance_to(bounds[f->entry.x], f->origin.x, f->inverse.x),
                      distance_to(bounds[f->entry.y], f->origin.y, f->inverse.y)),
                  max(distance_to(bounds[f->entry.z], f->origin.z, f->inverse.z), (int8)(0)));
    int8 out = min(min(distance_to(bounds[f->entry.x ^ 1], f->origin.x, f->generous.x),
                       distance_to(bounds[f->entry.y ^ 1], f->origin.y, f->generous.y)),
                   min(distance_to(bounds[f->entry.z ^ 1], f->origin.z, f->generous.z),
                       (int8)(as_int(limit))));
    return in <= out ? (in & ~7) | (int8)(0, 1, 2, 3, 4, 5, 6, 7) : (int8)(MISSED);
}

static inline int least_key(int4 keys) {
    keys = min(keys, keys.zwxy);
    return min(keys, keys.yxwz).x;
}

/* Watertight, after Woop, Benthin and Wald (2013). The two products of an edge function are
 * compared, not subtracted, so that no compiler can fuse them and round differently for two
 * neighbours. Gives keys as test_boxes does. */
static inline int4 test_triangles(__global const bvh_leaf *leaf, const precomputed_ray *f) {
    float4 x[3], y[3], z[3];
#pragma unroll
    for (int i = 0; i < 3; i++) {
        z[i] = leaf->corner[i][f->axis.z] - f->renamed.z;
        x[i] = (leaf->corner[i][f->axis.x] - f->renamed.x) - f->shear.x * z[i];
        y[i] = (leaf->corner[i][f->axis.y] - f->renamed.y) - f->shear.y * z[i];
    }
    float4 a0 = x[1] * y[2], a1 = y[1] * x[2];
    float4 b0 = x[2] * y[0], b1 = y[2] * x[0];
    float4 c0 = x[0] * y[1], c1 = y[0] * x[1];
    int4 inside = ((a0 >= a1) & (b0 >= b1) & (c0 >= c1)) | ((a0 <= a1) & (b0 <= b1) & (c0 <= c1));
    float4 a = a0 - a1, b = b0 - b1, c = c0 - c1;
    float4 t = (a * z[0] + b * z[1] + c * z[2]) * f->shear.z / (a + b + c);
    return (inside & (t > 0)) ? (as_int4(t) & ~3) | (int4)(0, 1, 2, 3) : (int4)(MISSED);
}

/* A ray's way through what is not opaque. */
typedef struct any_hit_state {
    world *world;
    float3 origin, direction;
    alpha_sample alpha; /* of a ray that seeks the nearest hit, */
    float behind;       /* which has passed the glass up to here */
    float passed;       /* of a ray that seeks any: the share of light that is left, */
    hit last;           /* the cut-out that it crossed last, */
    float last_opacity, passed_before; /* and what that did */
    float3 tint;                       /* what glass has left of it, */
    float last_pane;                   /* and where it was last crossed */
} any_hit_state;

/* On their common edge a ray meets two triangles, but crosses one surface. */
static inline bool is_same_crossing(const any_hit_state *p, hit h) {
    if (p->last.triangle == NONE)
        return false;
    __global const triangle_attributes *a = p->world->attributes + p->last.triangle,
                                       *b = p->world->attributes + h.triangle;
    float apart = (h.distance - p->last.distance) * dot(unpack(a->normal), p->direction);
    return a->material == b->material && fabs(apart) < 0.5F * a->ray_offset &&
           dot(unpack(a->normal), unpack(b->normal)) > 0;
}

/* Hits come in no order, so a ray that seeks the nearest ends at each pane and is cast again. */
static inline bool ends_at_pane(any_hit_state *p, hit h, bool any) {
    p->world->hit_glass = true;
    if (!any)
        return h.distance > p->behind;
    if (fabs(h.distance - p->last_pane) >
        coincidence(p->world, h.triangle, p->direction, h.distance))
        p->tint *= pane_at(p->world, h.triangle, p->direction).passed;
    p->last_pane = h.distance;
    return false;
}

static inline bool ends_at(any_hit_state *p, hit h, bool any) {
    if (!HAS(FEATURE_ALPHA) || is_glass(p->world, h.triangle))
        return ends_at_pane(p, h, any);
    float opacity = opacity_at(p->world, h.triangle, p->origin + p->direction * h.distance);
    p->world->hit_alpha = true;
    if (!any)
        return is_stopped(p->alpha, h.triangle, opacity);
    bool again = is_same_crossing(p, h);
    p->last = h;
    p->last_opacity = again ? GREATER(opacity, p->last_opacity) : opacity;
    p->passed_before = again ? p->passed_before : p->passed;
    p->passed = p->passed_before * (1 - p->last_opacity);
    return p->passed <= 0;
}

/* Takes a leaf's nearest hit that ends the ray. Without a passage, every hit does. */
static inline __attribute__((always_inline)) void
take_hit(__global const bvh_leaf *leaf, int4 keys, any_hit_state *p, bool any, hit *nearest) {
    for (int key; (key = least_key(keys)) < as_int(nearest->distance);) {
        uint entry = leaf->triangle[key & 3];
        hit h = {as_float(key & ~3), entry & ~BVH_NON_OPAQUE};
        if (!p || !SELDOM(entry & BVH_NON_OPAQUE) || ends_at(p, h, any)) {
            *nearest = h;
            return;
        }
        keys = keys == key ? (int4)(MISSED) : keys;
    }
}

typedef struct pending {
    uint node;
    int key;
} pending;

/* Stacks the children that were hit, but for the nearest, in no order. Returns the new height. */
static inline int stack_others(__global const bvh_node *node, int8 keys, int nearest,
                               pending *stack, int height) {
    int key[8];
    vstore8(keys, 0, key);
#if DEVICE_IS_GPU
#pragma unroll
    for (int i = 0; i < 8; i++)
        if (key[i] != MISSED && key[i] != nearest)
            stack[height++] = (pending){node->child[i], key[i]};
#else
    int8 bits = (keys != MISSED) & (int8)(1, 2, 4, 8, 16, 32, 64, 128);
    int4 four = bits.lo | bits.hi;
    four |= four.zwxy;
    for (int others = (four | four.yxwz).x ^ 1 << (nearest & 7); others; others &= others - 1) {
        int i = lowest_bit(others);
        stack[height++] = (pending){node->child[i], key[i]};
    }
#endif
    return height;
}

/* The nearest hit below `limit` or, if `any`, the first one found. */
static inline __attribute__((always_inline)) hit traverse(__global const bvh_node *nodes,
                                                          __global const bvh_leaf *leaves,
                                                          float3 origin, float3 direction,
                                                          float limit, bool any, any_hit_state *p) {
    precomputed_ray f = precompute_ray(origin, direction);
    hit nearest = {limit, NONE};
    pending stack[BVH_STACK];
    int height = 0;
    uint current = 0;
    for (;;) {
        if (current & BVH_LEAF) {
            __global const bvh_leaf *leaf = leaves + (current - BVH_LEAF);
            take_hit(leaf, test_triangles(leaf, &f), p, any, &nearest);
            if (any && nearest.triangle != NONE)
                return nearest;
        } else {
            __global const bvh_node *node = nodes + current;
            int8 keys = test_boxes(node, &f, nearest.distance);
            int first = least_key(min(keys.lo, keys.hi));
            if (first != MISSED) {
                height = stack_others(node, keys, first, stack, height);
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

SHARED hit traverse_nearest(__global const bvh_node *nodes, __global const bvh_leaf *leaves,
                            float3 origin, float3 direction, float limit) {
    return traverse(nodes, leaves, origin, direction, limit, false, 0);
}

SHARED hit traverse_any(__global const bvh_node *nodes, __global const bvh_leaf *leaves,
                        float3 origin, float3 direction, float limit) {
    return traverse(nodes, leaves, origin, direction, limit, true, 0);
}

/* These ask about the shape of things, and take cut-outs and glass for whole. `limit` is in lengths
 * of `direction`. */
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

SHARED hit pass_to_nearest(any_hit_state *p) {
    world *w = p->world;
    w->rays++;
    return traverse(w->nodes, w->leaves, p->origin, p->direction, INFINITY, false, p);
}

SHARED bool pass_to_end(any_hit_state *p, float limit) {
    world *w = p->world;
    w->rays++;
    return traverse(w->nodes, w->leaves, p->origin, p->direction, limit, true, p).triangle == NONE;
}

/* Light passes cut-outs: this ray by its lot, */
static inline hit trace_light(world *w, float3 origin, float3 direction, alpha_sample l,
                              float behind) {
    if (!HAS(FEATURE_ALPHA | FEATURE_GLASS))
        return trace(w, origin, direction, INFINITY);
    any_hit_state p = {w, origin, direction, l, behind};
    return pass_to_nearest(&p);
}

/* and this one in part. Gives the share that arrives. */
static inline float3 transmission(world *w, float3 origin, float3 direction, float limit) {
    if (!HAS(FEATURE_ALPHA | FEATURE_GLASS))
        return blocked(w, origin, direction, limit) ? 0.0F : 1.0F;
    any_hit_state p = {w,
                       origin,
                       direction,
                       .passed = 1,
                       .last.triangle = NONE,
                       .tint = 1,
                       .last_pane = -INFINITY};
    return pass_to_end(&p, limit) ? p.passed * p.tint : 0;
}
