#include "sim/geometry/search.h"

/* ---- Rays ---- */

enum { MAX_LEAVES = 256 };

typedef struct ray_search {
    vec3 origin, direction;
    float from[3], inverse[3];
    double limit; /* the best hit's distance, plus the coplanar gap if the hit is on a back */
    host_hit hit;
} ray_search;

typedef struct pending_node {
    uint node;
    float entry;
} pending_node;

static void intersect_triangle(const mesh *m, uint triangle, ray_search *s) {
    vec3 corner[3];
    for (int i = 0; i < 3; i++)
        corner[i] = vec_sub(mesh_corner(m, triangle, i), s->origin);
    double u = vec_dot(s->direction, vec_cross(corner[1], corner[2]));
    double v = vec_dot(s->direction, vec_cross(corner[2], corner[0]));
    double w = vec_dot(s->direction, vec_cross(corner[0], corner[1]));
    if (lesser(u, lesser(v, w)) < 0 && greater(u, greater(v, w)) > 0)
        return;
    const triangle_attributes *f = &m->attributes[triangle];
    double slope = vec_dot(s->direction, unpack(f->normal));
    if (slope == 0)
        return;
    bool back = slope > 0;
    double distance = vec_dot(corner[0], unpack(f->normal)) / slope;
    double limit = distance + (back ? COPLANAR_GAP * f->ray_offset / slope : 0);
    if (distance <= 0 || limit >= s->limit)
        return;
    vec3 normal = mesh_side_normal(m, 2 * triangle + back);
    vec3 position = vec_madd(vec_madd(s->origin, s->direction, distance), normal, f->ray_offset);
    s->hit = (host_hit){2 * triangle + back, normal, position, distance};
    s->limit = limit;
}

/* Pushes the children that the ray meets, the nearest last, and counts them. */
static size_t push_children(const bvh_node *node, const ray_search *s, pending_node *top) {
    const float rounding = 1.000001F;
    float entry[BVH_BRANCHES] = {0}, leave[BVH_BRANCHES];
    for (int i = 0; i < BVH_BRANCHES; i++)
        leave[i] = (float)s->limit;
    for (int axis = 0; axis < 3; axis++) {
        int first = 2 * axis + (s->inverse[axis] < 0);
        for (int i = 0; i < BVH_BRANCHES; i++) {
            float in = (node->bounds[first].s[i] - s->from[axis]) * s->inverse[axis];
            float out = (node->bounds[first ^ 1].s[i] - s->from[axis]) * s->inverse[axis];
            entry[i] = in > entry[i] ? in : entry[i];
            leave[i] = out < leave[i] ? out : leave[i];
        }
    }
    size_t count = 0;
    for (int i = 0; i < BVH_BRANCHES; i++) {
        if (entry[i] > leave[i] * rounding)
            continue;
        size_t place = count++;
        for (; place > 0 && top[place - 1].entry < entry[i]; place--)
            top[place] = top[place - 1];
        top[place] = (pending_node){node->child[i], entry[i]};
    }
    return count;
}

host_hit search_ray(const host_bvh *host, vec3 origin, vec3 direction) {
    ray_search s = {origin, direction, .limit = HUGE_VAL, .hit.side = NONE};
    for (int axis = 0; axis < 3; axis++) {
        double step = vec_axis(direction, axis);
        s.from[axis] = (float)vec_axis(origin, axis);
        s.inverse[axis] = (float)(1 / (fabs(step) > 1e-20 ? step : 1e-20));
    }
    pending_node stack[SEARCH_STACK];
    stack[0] = (pending_node){0};
    for (size_t count = 1, leaves = 0; count > 0 && leaves < MAX_LEAVES;) {
        pending_node next = stack[--count];
        if (next.entry > s.limit)
            continue;
        if (next.node < BVH_LEAF) {
            count += push_children(&host->tree.nodes[next.node], &s, stack + count);
            continue;
        }
        leaves++;
        const uint *triangles = host->tree.leaves[next.node - BVH_LEAF].triangle;
        for (int i = 0; i < BVH_LEAF_SIZE && triangles[i] != NONE; i++)
            intersect_triangle(host->mesh, triangles[i] & ~BVH_NON_OPAQUE, &s);
    }
    return s.hit;
}

/* ---- Convex volumes ---- */

void volume_search_begin(volume_search *s, const host_bvh *host, const volume *space) {
    s->host = host;
    s->space = space;
    s->stack[0] = 0;
    s->height = 1;
    s->lane = BVH_LEAF_SIZE;
}

/* Pushes the children whose boxes are not wholly outside the volume's box or one of its sides. */
static void push_overlapping_children(volume_search *s, const bvh_node *node) {
    const float8 *b = node->bounds;
    xyz low = pack(s->space->bounds.min), high = pack(s->space->bounds.max);
    int near[BVH_BRANCHES];
    for (int i = 0; i < BVH_BRANCHES; i++)
        near[i] = (b[0].s[i] <= high.x) & (b[1].s[i] >= low.x) & (b[2].s[i] <= high.y) &
                  (b[3].s[i] >= low.y) & (b[4].s[i] <= high.z) & (b[5].s[i] >= low.z);
    for (int side = 0; side < s->space->side_count; side++) {
        xyz n = pack(s->space->sides[side].normal);
        float offset = (float)s->space->sides[side].offset;
        const float *x = b[n.x < 0].s, *y = b[2 + (n.y < 0)].s, *z = b[4 + (n.z < 0)].s;
        for (int i = 0; i < BVH_BRANCHES; i++)
            near[i] &= n.x * x[i] + n.y * y[i] + n.z * z[i] <= offset;
    }
    for (int i = 0; i < BVH_BRANCHES; i++)
        if (near[i])
            s->stack[s->height++] = node->child[i];
}

static bool reaches_in(const volume_search *s, uint triangle) {
    convex part;
    mesh_polygon(s->host->mesh, triangle, &part);
    /* Most triangles lie wholly outside one side, which is quicker to test than to clip. */
    for (int side = 0; side < s->space->side_count; side++) {
        half_space h = s->space->sides[side];
        if (lesser(height_over(h, part.corner[0]),
                   lesser(height_over(h, part.corner[1]), height_over(h, part.corner[2]))) >= 0)
            return false;
    }
    for (int side = 0; side < s->space->side_count && part.count > 0; side++)
        convex_clip(&part, s->space->sides[side]);
    return part.count > 0;
}

uint volume_search_next(volume_search *s) {
    const bvh *tree = &s->host->tree;
    for (;;) {
        while (s->lane < BVH_LEAF_SIZE) {
            uint entry = tree->leaves[s->leaf].triangle[s->lane++];
            if (entry != NONE && reaches_in(s, entry & ~BVH_NON_OPAQUE))
                return entry & ~BVH_NON_OPAQUE;
        }
        if (s->height == 0)
            return NONE;
        uint next = s->stack[--s->height];
        if (next < BVH_LEAF) {
            push_overlapping_children(s, &tree->nodes[next]);
        } else {
            s->leaf = next - BVH_LEAF;
            s->lane = 0;
        }
    }
}

/* ---- Coplanar triangles ---- */

coplanar_slab slab_around(const convex *triangle, double ray_offset, double rim) {
    coplanar_slab slab = {{box_grow(convex_bounds(triangle), ray_offset), .side_count = 5},
                          convex_plane(triangle),
                          ray_offset};
    half_space *sides = slab.space.sides;
    for (int edge = 0; edge < 3; edge++)
        sides[edge] = inset(convex_border(triangle, edge, slab.plane.normal), rim * ray_offset);
    sides[3] = inset(slab.plane, -COPLANAR_GAP * ray_offset);
    sides[4] = inset(other_half(slab.plane), -COPLANAR_GAP * ray_offset);
    return slab;
}

bool lies_in_slab(const mesh *m, uint triangle, const coplanar_slab *slab) {
    if (vec_dot(unpack(m->attributes[triangle].normal), slab->plane.normal) < PARALLEL_COSINE)
        return false;
    convex part;
    mesh_polygon(m, triangle, &part);
    for (int edge = 0; edge < 3; edge++)
        convex_clip(&part, slab->space.sides[edge]);
    double above = convex_height(&part, slab->plane),
           below = convex_height(&part, other_half(slab->plane));
    double gap = COPLANAR_GAP * slab->ray_offset;
    return lesser(above, below) >= -gap && greater(above, below) <= 2 * gap;
}
