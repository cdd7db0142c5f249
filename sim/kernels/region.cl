/* Lists the triangles near a turned box, and clips them. */

typedef struct region {
    float3 origin, axis[3]; /* orthonormal */
    float3 low, high;       /* on those axes */
} region;

static inline float3 to_region(const region *r, float3 point) {
    float3 offset = point - r->origin;
    return (float3)(dot(offset, r->axis[0]), dot(offset, r->axis[1]), dot(offset, r->axis[2]));
}

static inline float3 from_region(const region *r, float3 point) {
    return r->origin + (r->axis[0] * point.x + r->axis[1] * point.y + r->axis[2] * point.z);
}

/* A triangle that has been clipped by at most six planes. */
typedef struct polygon {
    float3 corner[9];
    int count;
} polygon;

/* Keeps the part where normal . point <= offset. */
SHARED void clip(polygon *p, float3 normal, float offset) {
    polygon whole = *p;
    p->count = 0;
    for (int i = 0; i < whole.count; i++) {
        float3 a = whole.corner[i], b = whole.corner[i + 1 < whole.count ? i + 1 : 0];
        float over_a = dot(normal, a) - offset, over_b = dot(normal, b) - offset;
        if (over_a <= 0 && p->count < 9)
            p->corner[p->count++] = a;
        if ((over_a <= 0) != (over_b <= 0) && p->count < 9)
            p->corner[p->count++] = a + (b - a) * (over_a / (over_a - over_b));
    }
}

static inline void clip_axis(polygon *p, float3 axis, const region *r) {
    clip(p, axis, dot(axis, r->high));
    clip(p, -axis, -dot(axis, r->low));
}

static inline void clip_to_outline(polygon *p, const region *r) {
    clip_axis(p, (float3)(1, 0, 0), r);
    clip_axis(p, (float3)(0, 1, 0), r);
}

static inline void clip_to_height(polygon *p, const region *r) {
    clip_axis(p, (float3)(0, 0, 1), r);
}

static inline float3 leaf_corner(__global const bvh_leaf *leaf, uint lane, int corner) {
    __global const float *x = (__global const float *)leaf->corner[corner] + lane;
    return (float3)(x[0], x[4], x[8]);
}

typedef struct search {
    uint stack[BVH_STACK];
    int height;
    uint leaf, lane;
} search;

static inline void start_search(search *s) {
    s->stack[0] = 0;
    s->height = 1;
    s->lane = 4;
}

/* Stacks the children that neither the world's axes nor the region's separate from the region. */
static inline void open_node(search *s, const region *r, __global const bvh_node *node) {
    float3 middle = from_region(r, 0.5F * (r->low + r->high)),
           half_size = 0.5F * (r->high - r->low);
    float halves[3] = {half_size.x, half_size.y, half_size.z};
    float3 reach =
        fabs(r->axis[0]) * halves[0] + fabs(r->axis[1]) * halves[1] + fabs(r->axis[2]) * halves[2];
    __global const float8 *b = node->bounds;
    float8 x = 0.5F * (b[0] + b[1]) - middle.x, half_x = 0.5F * (b[1] - b[0]);
    float8 y = 0.5F * (b[2] + b[3]) - middle.y, half_y = 0.5F * (b[3] - b[2]);
    float8 z = 0.5F * (b[4] + b[5]) - middle.z, half_z = 0.5F * (b[5] - b[4]);
    int8 near = (fabs(x) <= half_x + reach.x) & (fabs(y) <= half_y + reach.y) &
                (fabs(z) <= half_z + reach.z);
#pragma unroll
    for (int i = 0; i < 3; i++) {
        float3 a = r->axis[i], size = fabs(a);
        near &= fabs(x * a.x + y * a.y + z * a.z) <=
                half_x * size.x + half_y * size.y + half_z * size.z + halves[i];
    }
    int is_near[8];
    vstore8(near, 0, is_near);
    for (int i = 0; i < 8; i++)
        if (is_near[i])
            s->stack[s->height++] = node->child[i];
}

/* The next triangle that may touch the region, or NONE. Its corners come in the region's frame. */
SHARED uint next_triangle(__global const bvh_node *nodes, __global const bvh_leaf *leaves,
                          search *s, const region *r, polygon *p) {
    while (s->lane == 4 || leaves[s->leaf].triangle[s->lane] == NONE) {
        if (s->height == 0)
            return NONE;
        uint current = s->stack[--s->height];
        s->leaf = current - BVH_LEAF;
        s->lane = current & BVH_LEAF ? 0 : 4;
        if (!(current & BVH_LEAF))
            open_node(s, r, nodes + current);
    }
    for (int i = 0; i < 3; i++)
        p->corner[i] = to_region(r, leaf_corner(leaves + s->leaf, s->lane, i));
    p->count = 3;
    return leaves[s->leaf].triangle[s->lane++] & ~BVH_NON_OPAQUE;
}

/* Runs the statement that follows for each such triangle. Once in a block. */
#define FOR_TRIANGLES_NEAR(w, r, triangle, piece)                                                  \
    search search_;                                                                                \
    polygon piece;                                                                                 \
    start_search(&search_);                                                                        \
    for (uint triangle;                                                                            \
         (triangle = next_triangle((w)->nodes, (w)->leaves, &search_, r, &piece)) != NONE;)
