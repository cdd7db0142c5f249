/* Choosing among many lights, by what each may give a site. */

/* A point to be lit. */
typedef struct shading_point {
    float3 position, normal;
    float3 facing;    /* the surface's own normal, where `normal` is a smoothed one */
    float patch_area; /* if it samples a patch, which then leaves near lamps to photons; else 0 */
} shading_point;

/* cos(max(a - b, 0)) */
static inline float cos_beyond(float cos_a, float cos_b, float sin_b) {
    return cos_a >= cos_b ? 1 : cos_a * cos_b + sqrt(positive(1 - cos_a * cos_a)) * sin_b;
}

static inline float profile_at(__global const light_node *node, float off_axis, float cos_size,
                               float sin_size) {
    float off_axes = cos_beyond(off_axis, node->cos_scatter, node->sin_scatter);
    float steps = LESSER(1 - cos_beyond(off_axes, cos_size, sin_size), BELOW_ONE) * PROFILE_STEPS;
    return square(node->profile[(int)steps] * (1.0F / 255));
}

/* About the most that a node's lights can give a site (Conty Estevez and Kulla, 2018). Emitters
 * shine up to a right angle beyond the node's cone, lamps only within it. */
static inline float importance(__global const light_node *node, const shading_point *s,
                               bool emitters) {
    float3 offset = s->position - unpack(node->centre);
    float distance2 = dot(offset, offset) + 1e-18F, radius2 = square(node->radius);
    if (distance2 <= radius2)
        return node->intensity / radius2;
    float inverse = rsqrt(distance2);
    float sin_size = node->radius * inverse, cos_size = sqrt(positive(1 - sin_size * sin_size));
    float off_axis = dot(offset, unpack(node->axis)) * inverse;
    float off_cone = cos_beyond(off_axis, node->cos_spread, node->sin_spread);
    float sent =
        emitters ? cos_beyond(off_cone, cos_size, sin_size)
                 : (off_cone >= cos_size - 1e-6F) * profile_at(node, off_axis, cos_size, sin_size);
    float taken = cos_beyond(-dot(offset, s->normal) * inverse, cos_size, sin_size);
    return node->intensity * positive(sent) * positive(taken) / distance2;
}

/* The chance of going to a node's first child; NaN if neither child can give light. */
static inline float first_chance(__global const light_node *tree, uint node, const shading_point *s,
                                 bool emitters) {
    float first = importance(tree + node + 1, s, emitters);
    return first / (first + importance(tree + tree[node].second, s, emitters));
}

/* Draws a light below a node, or NONE. What is left of `u` is stretched to 0..1 again, for the
 * caller to use. */
static inline uint draw_light(__global const light_node *tree, uint node, const shading_point *s,
                              bool emitters, float *u, float *chance) {
    *chance = 1;
    while (tree[node].second != NONE) {
        float p = first_chance(tree, node, s, emitters);
        if (!(p >= 0))
            return NONE;
        bool first = *u < p;
        float taken = first ? p : 1 - p;
        *u = LESSER((first ? *u : *u - p) / taken, BELOW_ONE);
        *chance *= taken;
        node = first ? node + 1 : tree[node].second;
    }
    return tree[node].light;
}

/* A subtree from which one light is drawn. */
typedef struct branch {
    uint node;
    float share; /* of its light, for which that draw stands */
} branch;

#define WHOLE_TREE ((branch){0, 1})

#define CUT_BRANCHES 32

/* Asking one lamp twice only refines its shadow, which is worth this much less. */
#define SHADOW_WORTH 0.25F

static inline float worth_of(const world *w, const shading_point *s, uint node) {
    __global const light_node *own = w->lamp_tree + node;
    return importance(own, s, false) * (own->second == NONE ? SHADOW_WORTH : 1);
}

/* Cuts the lamps' tree into branches by splitting the worthiest, after Walter and others (2005).
 * The lamps that matter most are then each asked once, which leaves far less noise than as many
 * draws from the root. Branches without light have no share. */
static inline void cut_tree(const world *w, const shading_point *s, branch *cut) {
    float worth[CUT_BRANCHES];
    uint count = 1;
    cut[0] = WHOLE_TREE;
    worth[0] = 1;
    while (count < CUT_BRANCHES) {
        uint top = 0;
        for (uint i = 1; i < count; i++)
            top = worth[i] > worth[top] ? i : top;
        if (!(worth[top] > 0))
            break;
        branch a = cut[top], b = a;
        __global const light_node *node = w->lamp_tree + a.node;
        float worth_a = 0, worth_b = 0;
        if (node->second != NONE) {
            worth_a = worth_of(w, s, ++a.node);
            worth_b = worth_of(w, s, b.node = node->second);
        } else if (has_size(w->lamps + node->light)) {
            a.share = b.share = a.share / 2;
            worth_a = worth_b = worth[top] / 2;
        }
        bool keeps_a = worth_a >= worth_b;
        cut[top] = keeps_a ? a : b;
        worth[top] = keeps_a ? worth_a : worth_b;
        cut[count] = keeps_a ? b : a;
        worth[count] = keeps_a ? worth_b : worth_a;
        count += worth[count] > 0;
    }
    for (; count < CUT_BRANCHES; count++)
        cut[count] = (branch){0, 0};
}
