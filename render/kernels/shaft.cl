/* Shaft culling (Haines and Wallace, 1991), which extends the result of one ray to a bundle of
 * rays. A ray that moves within the bundle changes what it hits only where it crosses a silhouette
 * edge, so the result holds for all rays if the shaft around them contains no such edge. */

/* The sides of a shaft, and its two ends. */
#define SHAFT_PLANES 6
#define SHAFT_BASE 4
#define SHAFT_CAP 5

/* After this many leaves a search has cost as much as the rays that it could save. */
#define MAX_SHAFT_LEAVES 64

/* m; a source at this distance stands for one at infinity. */
#define DISTANT 1e15F

/* All points within `radius` of a parallelogram. */
typedef struct bounds {
    float3 centre, half_side[2];
    float radius;
} bounds;

/* How far the bounds reach from their centre along a unit vector. */
static inline float reach_along(const bounds *b, float3 direction) {
    return fabs(dot(b->half_side[0], direction)) + fabs(dot(b->half_side[1], direction)) +
           b->radius;
}

/* The piece of a surface where a bundle of rays starts. */
typedef struct footprint {
    bounds bounds;
    float3 point;  /* the start of one of the rays */
    float3 normal; /* geometric, at `point` */
    float depth;   /* m: how far the lowest ray starts below the centre, along the normal */
} footprint;

typedef struct shaft {
    float3 origin;
    float4 plane[SHAFT_PLANES]; /* inside, xyz . (point - origin) <= w */
    bounds source;              /* the light or the eye, relative to the origin */
    float3 start, span;         /* one segment of the bundle */
    bool is_view;               /* whether the borders of charts and materials count as edges */
} shaft;

/* The shaft from a footprint to an enumerated lamp or, if `l` is null, the sun. */
static inline shaft shaft_to_light(const world *w, const footprint *f, __global const lamp *l) {
    shaft s = {f->bounds.centre, .start = f->point};
    bool is_flat = l && has_opening(l);
    s.source.centre =
        l ? unpack(l->position) - s.origin : unpack(w->setup->sun_direction) * DISTANT;
    s.source.radius = !l ? w->setup->sun_radius * DISTANT : is_flat ? 0 : l->radius;
    if (is_flat) {
        s.source.half_side[0] = unpack(l->c0) * l->half_size[0];
        s.source.half_side[1] = c90_of(l) * l->half_size[1];
    }
    float length = norm(s.source.centre), clearance = l ? l->clearance : 0;
    float3 axis = s.source.centre / length, u, v;
    s.span = s.source.centre + (s.origin - s.start);
    s.span *= 1 - clearance / norm(s.span);

    tangents(axis, &u, &v);
    float near_depth = reach_along(&f->bounds, axis), far_depth = reach_along(&s.source, axis);
    for (int i = 0; i < SHAFT_BASE; i++) {
        float3 outward = (i / 2 ? v : u) * (i % 2 ? -1.0F : 1.0F);
        float near = reach_along(&f->bounds, outward), far = reach_along(&s.source, outward);
        float slope = (far - near) / (length + (far > near ? -far_depth : far_depth));
        s.plane[i] = length > far_depth
                         ? (float4)(outward - axis * slope, near + fabs(slope) * near_depth)
                         : (float4)(outward, GREATER(near, far));
    }
    s.plane[SHAFT_BASE] = (float4)(-f->normal, f->depth);

    /* The cap leaves out a ceiling on which the lamp lies, as the shadow rays' clearance does. */
    float3 cap = is_flat ? unpack(l->direction) * sign(dot(unpack(l->direction), axis)) : axis;
    float height = dot(cap, s.source.centre), near_height = reach_along(&f->bounds, cap);
    float tilt = s.source.radius * GREATER(s.plane[0].w, s.plane[2].w) / length;
    s.plane[SHAFT_CAP] =
        (float4)(cap, GREATER(height * (1 - 0.5F * clearance / length) + tilt, near_height));
    return s;
}

/* For each child of a node, whether its box reaches inside all planes. */
static inline int8 boxes_in_shaft(const shaft *s, __global const bvh_node *node) {
    __global const float8 *b = node->bounds;
    int8 inside = b[0] <= b[1];
    UNROLL_ON_CPU
    for (int i = 0; i < SHAFT_PLANES; i++) {
        float4 p = s->plane[i];
        inside &= (b[0 + (p.x < 0)] - s->origin.x) * p.x + (b[2 + (p.y < 0)] - s->origin.y) * p.y +
                      (b[4 + (p.z < 0)] - s->origin.z) * p.z <=
                  p.w;
    }
    return inside;
}

/* For each triangle of a leaf, bit i tells whether the edge from corner i enters the shaft. */
static inline int4 edges_in_shaft(const shaft *s, __global const bvh_leaf *leaf) {
    int4 edges = 0;
    UNROLL_ON_CPU
    for (int edge = 0; edge < 3; edge++) {
        __global const float4 *a = leaf->corner[edge], *b = leaf->corner[(edge + 1) % 3];
        float4 enters = 0, leaves = 1;
        UNROLL_ON_CPU
        for (int i = 0; i < SHAFT_PLANES; i++) {
            float4 p = s->plane[i];
            float4 over_a = (a[0] - s->origin.x) * p.x + (a[1] - s->origin.y) * p.y +
                            (a[2] - s->origin.z) * p.z - p.w;
            float4 over_b = (b[0] - s->origin.x) * p.x + (b[1] - s->origin.y) * p.y +
                            (b[2] - s->origin.z) * p.z - p.w;
            float4 crossing = over_a / (over_a - over_b);
            enters = over_a > 0 ? (over_b > 0 ? (float4)(2) : GREATER(crossing, enters)) : enters;
            leaves = over_b > 0 ? LESSER(crossing, leaves) : leaves;
        }
        edges |= (enters <= leaves) & 1 << edge;
    }
    return edges;
}

/* The sum of a hash of some of a triangle's edges. The hash changes sign with the edge's direction,
 * so it cancels between two triangles of one `kind` that continue each other. */
static inline uint hash_edges(__global const bvh_leaf *leaf, uint lane, int edges, uint kind) {
    uint corner[3], sum = 0;
    for (int i = 0; i < 3; i++) {
        uint3 bits = as_uint3(leaf_corner(leaf, lane, i));
        corner[i] = hash_bits(bits.x + hash_bits(bits.y + hash_bits(bits.z)));
    }
    for (int i = 0; i < 3; i++) {
        uint a = corner[i], b = corner[(i + 1) % 3];
        sum += edges >> i & 1 ? (a - b) * (hash_bits(a + b + kind) | 1) : 0;
    }
    return sum;
}

/* Whether all rays of a shaft cross the same surfaces or, if the shaft's segment `is_blocked`, are
 * all blocked. An edge is a silhouette unless a second triangle continues on its other side, as
 * seen from all over the source, and so is the horizon of the shaft's base. False may also mean
 * that the search gave up. */
OUT_OF_LINE bool is_coherent(const world *w, const shaft *s, bool is_blocked) {
    float4 base = s->plane[SHAFT_BASE];
    if (dot(base.xyz, s->source.centre) + reach_along(&s->source, base.xyz) > base.w)
        return false;
    precomputed_ray segment = precompute_ray(s->start, s->span);
    uint stack[BVH_STACK], unpaired = 0;
    bool varies = false;
    stack[0] = 0;
    for (int height = 1, leaves = 0; height > 0;) {
        uint current = stack[--height];
        if (!(current & BVH_LEAF)) {
            int inside[8];
            vstore8(boxes_in_shaft(s, w->nodes + current), 0, inside);
            for (int i = 0; i < 8; i++) {
                stack[height] = w->nodes[current].child[i];
                height -= inside[i];
            }
            continue;
        }
        if (leaves++ == MAX_SHAFT_LEAVES)
            return false;
        __global const bvh_leaf *leaf = w->leaves + (current - BVH_LEAF);
        int edges[4], crossed[4];
        vstore4(edges_in_shaft(s, leaf), 0, edges);
        vstore4(is_blocked || HAS(FEATURE_ALPHA) ? test_triangles(leaf, &segment) < as_int(1.0F)
                                                 : (int4)(0),
                0, crossed);
        for (uint lane = 0; lane < 4 && leaf->triangle[lane] != NONE; lane++) {
            uint triangle = leaf->triangle[lane] & ~BVH_NON_OPAQUE;
            bool is_opaque = triangle == leaf->triangle[lane];
            if (is_blocked && is_opaque && crossed[lane] && !edges[lane])
                return true;
            varies |= crossed[lane] && has_alpha(w, triangle);
            if (!edges[lane])
                continue;
            __global const triangle_attributes *f = w->attributes + triangle;
            float3 normal = unpack(f->normal);
            float facing = dot(normal, s->source.centre + s->origin) - f->offset;
            uint kind = s->is_view ? reseed(f->chart, f->material) : is_opaque ? NONE : f->material;
            uint hash = hash_edges(leaf, lane, edges[lane], kind);
            unpaired += facing < 0 ? -hash : hash;
            varies |= fabs(facing) <= reach_along(&s->source, normal);
        }
        if (varies && !is_blocked)
            return false;
    }
    return !varies && unpaired == 0;
}
