/* Importance sampling of many lights with a light BVH (Conty Estevez and Kulla, 2018), stratified
 * by lightcuts (Walter and others, 2005). */

/* A point to be lit. */
typedef struct shading_point {
    float3 position, normal;
    float3 geometric_normal; /* the geometric normal; `normal` may be interpolated */
    float patch_area;        /* m2 of the patch being sampled, for photon_fraction; else 0 */
} shading_point;

/* ---- Importance ----
 * A bound is one long chain of square roots and divisions, so four nodes take no longer than one.
 */

#define OF_FOUR(tree, nodes, field)                                                                \
    ((float4)((tree)[(nodes).x].field, (tree)[(nodes).y].field, (tree)[(nodes).z].field,           \
              (tree)[(nodes).w].field))

static inline float4 sine_of(float4 cosine) {
    return sqrt(GREATER(1 - cosine * cosine, (float4)(0)));
}

/* cos(max(a - b, 0)) */
static inline float4 cos_clamped_difference(float4 cos_a, float4 cos_b, float4 sin_b) {
    return cos_a >= cos_b ? (float4)(1) : cos_a * cos_b + sine_of(cos_a) * sin_b;
}

/* A bound on the fraction of each node's intensity that its lamps send towards a point. */
static inline float4 profile_at(__global const light_node *tree, uint4 nodes, float4 off_axis,
                                float4 cos_size, float4 sin_size) {
    float4 off_axes = cos_clamped_difference(off_axis, OF_FOUR(tree, nodes, cos_axis_spread),
                                             OF_FOUR(tree, nodes, sin_axis_spread));
    float4 versine = 1 - cos_clamped_difference(off_axes, cos_size, sin_size);
    versine = GREATER(versine, (float4)(0)); /* within a node, `sin_size` exceeds 1 */
    int4 step = convert_int4(LESSER(versine, (float4)(BELOW_ONE)) * PROFILE_STEPS);
    int4 stored = (int4)(tree[nodes.x].profile[step.x], tree[nodes.y].profile[step.y],
                         tree[nodes.z].profile[step.z], tree[nodes.w].profile[step.w]);
    return convert_float4(stored * stored) * (1.0F / (255 * 255));
}

/* An approximate bound on the illuminance from each node's lights. Emitters shine up to a right
 * angle beyond the node's cone, lamps only within it. */
OUT_OF_LINE float4 importance(__global const light_node *tree, uint4 nodes, const shading_point *s,
                              bool emitters) {
    float4 x = s->position.x - OF_FOUR(tree, nodes, centre.x);
    float4 y = s->position.y - OF_FOUR(tree, nodes, centre.y);
    float4 z = s->position.z - OF_FOUR(tree, nodes, centre.z);
    float4 distance2 = x * x + y * y + z * z + 1e-18F, inverse = rsqrt(distance2);
    float4 radius = OF_FOUR(tree, nodes, radius), sin_size = radius * inverse;
    float4 cos_size = sine_of(sin_size);
    float4 off_axis = (x * OF_FOUR(tree, nodes, axis.x) + y * OF_FOUR(tree, nodes, axis.y) +
                       z * OF_FOUR(tree, nodes, axis.z)) *
                      inverse;
    float4 off_cone = cos_clamped_difference(off_axis, OF_FOUR(tree, nodes, cos_spread),
                                             OF_FOUR(tree, nodes, sin_spread));
    float4 sent = emitters ? cos_clamped_difference(off_cone, cos_size, sin_size)
                  : off_cone >= cos_size - 1e-6F
                      ? profile_at(tree, nodes, off_axis, cos_size, sin_size)
                      : (float4)(0);
    float4 facing = -(x * s->normal.x + y * s->normal.y + z * s->normal.z) * inverse;
    float4 taken = cos_clamped_difference(facing, cos_size, sin_size);
    float4 at_most = OF_FOUR(tree, nodes, intensity) / GREATER(distance2, radius * radius);
    return distance2 <= radius * radius
               ? at_most
               : at_most * GREATER(taken, (float4)(0)) * GREATER(sent, (float4)(0));
}

/* ---- Drawing a light ---- */

/* A subtree from which one light is drawn. Importance knows nothing of walls, so some draws go
 * straight to the lights of the shading point's own space: a defensive mixture. */
typedef struct light_subtree {
    uint node;
    float fraction;     /* of the subtree's light that the draw represents */
    uint own;           /* the node with the space's lights; at most `node` unless it lies below */
    float own_fraction; /* of the draws, that go straight there */
} light_subtree;

static inline light_subtree whole_tree(uint own) {
    return (light_subtree){0, 1, own, 0.5F};
}

static inline light_subtree sampled_lamps(const world *w) {
    light_subtree lamps = whole_tree(w->own_lamps);
    lamps.node = w->setup->sampled_node;
    return lamps;
}

/* The ways down from a node. A draw goes two levels at a time. */
typedef struct light_choice {
    uint4 nodes;    /* the grandchildren, in order; a child that is a leaf stands for both of its */
    float4 weights; /* of which such a leaf's second is 0 */
} light_choice;

static inline light_choice weigh_grandchildren(__global const light_node *tree, uint node,
                                               const shading_point *s, bool emitters) {
    uint4 children = (uint2)(node + 1, tree[node].second).xxyy;
    uint4 below =
        (uint4)(children.x + 1, tree[children.x].second, children.z + 1, tree[children.z].second);
    uint4 nodes = below.yyww == NONE ? children : below;
    return (light_choice){nodes,
                          below == NONE ? (float4)(0) : importance(tree, nodes, s, emitters)};
}

/* Marks the ways that lead to a node below, or into it. */
static inline int4 ways_to(const light_choice *c, uint target) {
    uint4 children = (c->nodes.xxzz == c->nodes.yyww ? c->nodes : c->nodes - 1).xxzz;
    uint4 next = (uint4)(c->nodes.y, children.z, c->nodes.w, NONE);
    return children == target | (c->nodes <= target & target < next);
}

/* The same, with probabilities as weights. They are NaN if no way can give light. */
static inline light_choice choice_at(__global const light_node *tree, light_subtree at,
                                     const shading_point *s, bool emitters) {
    light_choice c = weigh_grandchildren(tree, at.node, s, emitters);
    float4 own = ways_to(&c, at.own) ? c.weights : (float4)(0);
    c.weights /= sum4(c.weights);
    if (at.own > at.node && sum4(own) > 0)
        c.weights = mix(c.weights, own / sum4(own), at.own_fraction);
    return c;
}

/* Takes one of the ways, and returns its probability. */
static inline float descend(const light_choice *c, int4 taken, light_subtree *at) {
    float probability = sum4(taken ? c->weights : (float4)(0));
    uint4 node = c->nodes & as_uint4(taken);
    at->node = node.x | node.y | node.z | node.w;
    at->own = any(taken & ways_to(c, at->own)) ? at->own : 0;
    at->own_fraction = LESSER(at->own_fraction / probability, BELOW_ONE);
    return probability;
}

/* Marks the one of four probabilities that `u` selects. Rescales `u` to 0..1 for reuse. */
static inline int4 draw_of_four(float4 p, float *u) {
    float4 low = (float4)(0, p.x, p.x + p.y, p.x + p.y + p.z);
    int4 taken = low <= *u & *u < (float4)(low.yzw, INFINITY);
    *u = LESSER(sum4(taken ? (*u - low) / p : (float4)(0)), BELOW_ONE);
    return taken;
}

/* Draws a light, or NONE. Rescales `u` to 0..1 for the caller to reuse. */
static inline uint draw_light(__global const light_node *tree, light_subtree at,
                              const shading_point *s, bool emitters, float *u, float *probability) {
    *probability = 1;
    while (tree[at.node].second != NONE) {
        light_choice c = choice_at(tree, at, s, emitters);
        *probability *= descend(&c, draw_of_four(c.weights, u), &at);
        if (!(*probability > 0))
            return NONE;
    }
    return tree[at.node].light;
}

/* ---- Lightcuts ---- */

#define LIGHTCUT_SIZE 32

/* A second sample of one lamp only refines its shadow, so splitting a leaf matters less. */
#define LEAF_IMPORTANCE_SCALE 0.25F

static inline float2 split_priorities(__global const light_node *tree, uint2 nodes,
                                      const shading_point *s) {
    int2 is_leaf = (uint2)(tree[nodes.x].second, tree[nodes.y].second) == NONE;
    return importance(tree, nodes.xyxy, s, false).xy *
           (is_leaf ? (float2)(LEAF_IMPORTANCE_SCALE) : (float2)(1));
}

/* Builds a lightcut by splitting the most important subtree again and again. The lamps that matter
 * most then get a sample each, which leaves far less noise than as many draws from the root. Unused
 * entries have a fraction of 0. */
static inline void build_lightcut(const world *w, const shading_point *s, light_subtree *cut) {
    float priority[LIGHTCUT_SIZE];
    uint count = 1;
    cut[0] = sampled_lamps(w);
    priority[0] = 1;
    while (count < LIGHTCUT_SIZE) {
        uint top = 0;
        for (uint i = 1; i < count; i++)
            top = priority[i] > priority[top] ? i : top;
        if (!(priority[top] > 0))
            break;
        light_subtree a = cut[top], b = a;
        __global const light_node *node = w->lamp_tree + a.node;
        float2 both = 0;
        if (node->second != NONE) {
            a.node++;
            b.node = node->second;
            a.own = a.own < b.node ? a.own : 0;
            both = split_priorities(w->lamp_tree, (uint2)(a.node, b.node), s);
        } else if (has_size(w->lamps + node->light)) {
            a.fraction = b.fraction = a.fraction / 2;
            both = priority[top] / 2;
        }
        bool keeps_a = both.x >= both.y;
        cut[top] = keeps_a ? a : b;
        priority[top] = keeps_a ? both.x : both.y;
        cut[count] = keeps_a ? b : a;
        priority[count] = keeps_a ? both.y : both.x;
        count += priority[count] > 0;
    }
    for (; count < LIGHTCUT_SIZE; count++)
        cut[count] = (light_subtree){0, 0};
}
