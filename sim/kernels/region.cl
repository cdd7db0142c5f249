/* BVH range queries with an oriented box, and Sutherland-Hodgman clipping of what they find. */

typedef struct region {
    float3 origin, axis[3]; /* orthonormal */
    float3 low, high;       /* along `axis`, from `origin` */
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
OUT_OF_LINE void clip(polygon *p, float3 normal, float offset) {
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

/* Clips to the region's bounds on the axes from `first` up to `end`. */
static inline void clip_to_axes(polygon *p, const region *r, int first, int end) {
    UNROLL_ON_CPU
    for (int i = 2 * first; i < 2 * end; i++) {
        float3 normal = (float3)(i / 2 == 0, i / 2 == 1, i / 2 == 2) * (i % 2 ? -1.0F : 1.0F);
        clip(p, normal, dot(normal, i % 2 ? r->low : r->high));
    }
}

static inline void clip_to_outline(polygon *p, const region *r) {
    clip_to_axes(p, r, 0, 2);
}

static inline float3 leaf_corner(__global const bvh_leaf *leaf, uint lane, int corner) {
    __global const float *x = (__global const float *)leaf->corner[corner] + lane;
    return (float3)(x[0], x[4], x[8]);
}

typedef struct region_query {
    uint stack[BVH_STACK];
    int height;
    uint leaf, lane;
} region_query;

static inline void start_query(region_query *s) {
    s->stack[0] = 0;
    s->height = 1;
    s->lane = 4;
}

/* Pushes the children that pass a separating-axis test on the world's axes and the region's. */
static inline void push_overlapping_children(region_query *s, const region *r,
                                             __global const bvh_node *node) {
    float3 middle = from_region(r, 0.5F * (r->low + r->high)),
           half_size = 0.5F * (r->high - r->low);
    float halves[3] = {half_size.x, half_size.y, half_size.z};
    __global const float8 *b = node->bounds;
    float8 x = 0.5F * (b[0] + b[1]) - middle.x, half_x = 0.5F * (b[1] - b[0]);
    float8 y = 0.5F * (b[2] + b[3]) - middle.y, half_y = 0.5F * (b[3] - b[2]);
    float8 z = 0.5F * (b[4] + b[5]) - middle.z, half_z = 0.5F * (b[5] - b[4]);
    int8 near = -1;
    float3 reach = 0;
    UNROLL_ON_CPU
    for (int i = 0; i < 3; i++) {
        float3 a = r->axis[i], size = fabs(a);
        near &= fabs(x * a.x + y * a.y + z * a.z) <=
                half_x * size.x + half_y * size.y + half_z * size.z + halves[i];
        reach += size * halves[i];
    }
    near &= (fabs(x) <= half_x + reach.x) & (fabs(y) <= half_y + reach.y) &
            (fabs(z) <= half_z + reach.z);
    int is_near[8];
    vstore8(near, 0, is_near);
    for (int i = 0; i < 8; i++)
        if (is_near[i])
            s->stack[s->height++] = node->child[i];
}

/* The next triangle that may touch the region, or NONE. Its corners come in the region's frame. */
OUT_OF_LINE uint next_triangle(__global const bvh_node *nodes, __global const bvh_leaf *leaves,
                               region_query *s, const region *r, polygon *p) {
    while (s->lane == 4 || leaves[s->leaf].triangle[s->lane] == NONE) {
        if (s->height == 0)
            return NONE;
        uint current = s->stack[--s->height];
        s->leaf = current - BVH_LEAF;
        s->lane = current & BVH_LEAF ? 0 : 4;
        if (!(current & BVH_LEAF))
            push_overlapping_children(s, r, nodes + current);
    }
    for (int i = 0; i < 3; i++)
        p->corner[i] = to_region(r, leaf_corner(leaves + s->leaf, s->lane, i));
    p->count = 3;
    return leaves[s->leaf].triangle[s->lane++] & ~BVH_NON_OPAQUE;
}

/* Runs the statement that follows for each triangle that may touch a region. It declares variables,
 * so a block can use it only once. */
#define FOR_TRIANGLES_NEAR(w, r, triangle, piece)                                                  \
    region_query query_;                                                                           \
    polygon piece;                                                                                 \
    start_query(&query_);                                                                          \
    for (uint triangle;                                                                            \
         (triangle = next_triangle((w)->nodes, (w)->leaves, &query_, r, &piece)) != NONE;)
