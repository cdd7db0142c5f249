/* Importance sampling of many lights with a light BVH (Conty Estevez and Kulla, 2018), stratified
 * by lightcuts (Walter and others, 2005). */

/* A point to be lit. */
typedef struct shading_point {
    float3 position, normal;
    float3 geometric_normal; /* the geometric normal; `normal` may be interpolated */
    float patch_area;        /* m2 of the patch being sampled, for photon_fraction; else 0 */
} shading_point;

/* cos(max(a - b, 0)) */
static inline float cos_clamped_difference(float cos_a, float cos_b, float sin_b) {
    return cos_a >= cos_b ? 1 : cos_a * cos_b + sqrt(positive(1 - cos_a * cos_a)) * sin_b;
}

/* A bound on the fraction of a node's intensity that its lamps send towards a point. */
static inline float profile_at(__global const light_node *node, float off_axis, float cos_size,
                               float sin_size) {
    float off_axes = cos_clamped_difference(off_axis, node->cos_axis_spread, node->sin_axis_spread);
    float steps =
        LESSER(1 - cos_clamped_difference(off_axes, cos_size, sin_size), BELOW_ONE) * PROFILE_STEPS;
    return square(node->profile[(int)steps] * (1.0F / 255));
}

/* An approximate bound on the illuminance from a node's lights. Emitters shine up to a right angle
 * beyond the node's cone, lamps only within it. */
static inline float importance(__global const light_node *node, const shading_point *s,
                               bool emitters) {
    float3 offset = s->position - unpack(node->centre);
    float distance2 = dot(offset, offset) + 1e-18F, radius2 = square(node->radius);
    if (distance2 <= radius2)
        return node->intensity / radius2;
    float inverse = rsqrt(distance2);
    float sin_size = node->radius * inverse, cos_size = sqrt(positive(1 - sin_size * sin_size));
    float off_axis = dot(offset, unpack(node->axis)) * inverse;
    float off_cone = cos_clamped_difference(off_axis, node->cos_spread, node->sin_spread);
    float sent =
        emitters ? cos_clamped_difference(off_cone, cos_size, sin_size)
                 : (off_cone >= cos_size - 1e-6F) * profile_at(node, off_axis, cos_size, sin_size);
    float taken = cos_clamped_difference(-dot(offset, s->normal) * inverse, cos_size, sin_size);
    return node->intensity * positive(sent) * positive(taken) / distance2;
}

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

/* The probability of descending to the first child; NaN if neither child can give light. */
static inline float first_child_probability(__global const light_node *tree, light_subtree at,
                                            const shading_point *s, bool emitters) {
    uint second = tree[at.node].second;
    float first = importance(tree + at.node + 1, s, emitters);
    float p = first / (first + importance(tree + second, s, emitters));
    bool is_mixed = at.own > at.node && p > 0 && p < 1;
    return is_mixed ? mix(p, (float)(at.own < second), at.own_fraction) : p;
}

/* Moves to a child, which is taken with that probability. */
static inline void descend(__global const light_node *tree, bool first, float probability,
                           light_subtree *at) {
    uint second = tree[at->node].second;
    at->own = first == (at->own < second) ? at->own : 0;
    at->own_fraction = LESSER(at->own_fraction / probability, BELOW_ONE);
    at->node = first ? at->node + 1 : second;
}

/* Draws a light, or NONE. Rescales `u` to 0..1 for the caller to reuse. */
static inline uint draw_light(__global const light_node *tree, light_subtree at,
                              const shading_point *s, bool emitters, float *u, float *probability) {
    *probability = 1;
    while (tree[at.node].second != NONE) {
        float p = first_child_probability(tree, at, s, emitters);
        if (!(p >= 0))
            return NONE;
        bool first = *u < p;
        float taken = first ? p : 1 - p;
        *u = LESSER((first ? *u : *u - p) / taken, BELOW_ONE);
        *probability *= taken;
        descend(tree, first, taken, &at);
    }
    return tree[at.node].light;
}

#define LIGHTCUT_SIZE 32

/* A second sample of one lamp only refines its shadow, so splitting a leaf matters less. */
#define LEAF_IMPORTANCE_SCALE 0.25F

static inline float split_priority(const world *w, const shading_point *s, uint node) {
    __global const light_node *own = w->lamp_tree + node;
    return importance(own, s, false) * (own->second == NONE ? LEAF_IMPORTANCE_SCALE : 1);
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
        float priority_a = 0, priority_b = 0;
        if (node->second != NONE) {
            descend(w->lamp_tree, true, 1, &a);
            descend(w->lamp_tree, false, 1, &b);
            priority_a = split_priority(w, s, a.node);
            priority_b = split_priority(w, s, b.node);
        } else if (has_size(w->lamps + node->light)) {
            a.fraction = b.fraction = a.fraction / 2;
            priority_a = priority_b = priority[top] / 2;
        }
        bool keeps_a = priority_a >= priority_b;
        cut[top] = keeps_a ? a : b;
        priority[top] = keeps_a ? priority_a : priority_b;
        cut[count] = keeps_a ? b : a;
        priority[count] = keeps_a ? priority_b : priority_a;
        count += priority[count] > 0;
    }
    for (; count < LIGHTCUT_SIZE; count++)
        cut[count] = (light_subtree){0, 0};
}
