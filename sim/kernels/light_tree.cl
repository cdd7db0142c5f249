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

/* The probability of descending to a node's first child; NaN if neither child can give light. */
static inline float first_child_probability(__global const light_node *tree, uint node,
                                            const shading_point *s, bool emitters) {
    float first = importance(tree + node + 1, s, emitters);
    return first / (first + importance(tree + tree[node].second, s, emitters));
}

/* Draws a light below a node, or NONE. Rescales `u` to 0..1 for the caller to reuse. */
static inline uint draw_light(__global const light_node *tree, uint node, const shading_point *s,
                              bool emitters, float *u, float *probability) {
    *probability = 1;
    while (tree[node].second != NONE) {
        float p = first_child_probability(tree, node, s, emitters);
        if (!(p >= 0))
            return NONE;
        bool first = *u < p;
        float taken = first ? p : 1 - p;
        *u = LESSER((first ? *u : *u - p) / taken, BELOW_ONE);
        *probability *= taken;
        node = first ? node + 1 : tree[node].second;
    }
    return tree[node].light;
}

/* A subtree from which one light is drawn. */
typedef struct light_subtree {
    uint node;
    float fraction; /* of the subtree's light that the draw represents */
} light_subtree;

#define WHOLE_TREE ((light_subtree){0, 1})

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
    cut[0] = WHOLE_TREE;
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
            priority_a = split_priority(w, s, ++a.node);
            priority_b = split_priority(w, s, b.node = node->second);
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
