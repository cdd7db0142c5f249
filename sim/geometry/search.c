#include "sim/geometry/search.h"

enum { STACK_SIZE = BVH_BRANCHES * (BVH_DEPTH + 1) };

/* ---- Rays ---- */

enum { MOST_LEAVES = 256 };

typedef struct ray_search {
    vec3 origin, direction;
    float from[3], inverse[3];
    double rank; /* the best hit's distance, with a back's handicap */
    host_hit hit;
} ray_search;

typedef struct pending_node {
    uint node;
    float entry;
} pending_node;

static void try_triangle(const mesh *m, uint triangle, ray_search *s) {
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
    double rank = distance + (back ? f->ray_offset / 2 / slope : 0);
    if (distance <= 0 || rank >= s->rank)
        return;
    vec3 normal = mesh_side_normal(m, 2 * triangle + back);
    vec3 position = vec_step(vec_step(s->origin, s->direction, distance), normal, f->ray_offset);
    s->hit = (host_hit){2 * triangle + back, normal, position, distance};
    s->rank = rank;
}

/* Pushes the children that the ray meets, the nearest last, and gives their number. */
static size_t push_children(const bvh_node *node, const ray_search *s, pending_node *top) {
    const float rounding = 1.000001F;
    float entry[BVH_BRANCHES] = {0}, leave[BVH_BRANCHES];
    for (int i = 0; i < BVH_BRANCHES; i++)
        leave[i] = (float)s->rank;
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

host_hit search_ray(const host_bvh *world, vec3 origin, vec3 direction) {
    ray_search s = {origin, direction, .rank = HUGE_VAL, .hit.side = NONE};
    for (int axis = 0; axis < 3; axis++) {
        double step = vec_axis(direction, axis);
        s.from[axis] = (float)vec_axis(origin, axis);
        s.inverse[axis] = (float)(1 / (fabs(step) > 1e-20 ? step : 1e-20));
    }
    pending_node stack[STACK_SIZE];
    stack[0] = (pending_node){0};
    for (size_t count = 1, leaves = 0; count > 0 && leaves < MOST_LEAVES;) {
        pending_node next = stack[--count];
        if (next.entry > s.rank)
            continue;
        if (next.node < BVH_LEAF) {
            count += push_children(&world->tree.nodes[next.node], &s, stack + count);
            continue;
        }
        leaves++;
        const uint *triangles = world->tree.leaves[next.node - BVH_LEAF].triangle;
        for (int i = 0; i < BVH_LEAF_SIZE && triangles[i] != NONE; i++)
            try_triangle(world->mesh, triangles[i] & ~BVH_NON_OPAQUE, &s);
    }
    return s.hit;
}

/* ---- Boxes ---- */

static size_t push_touched(const bvh_node *node, xyz low, xyz high, uint *top) {
    const float8 *b = node->bounds;
    size_t count = 0;
    for (int i = 0; i < BVH_BRANCHES; i++)
        if (b[0].s[i] <= high.x && b[1].s[i] >= low.x && b[2].s[i] <= high.y &&
            b[3].s[i] >= low.y && b[4].s[i] <= high.z && b[5].s[i] >= low.z)
            top[count++] = node->child[i];
    return count;
}

size_t search_box(const host_bvh *world, box3 box, uint *triangles, size_t capacity) {
    uint stack[STACK_SIZE];
    stack[0] = 0;
    size_t found = 0;
    for (size_t count = 1, steps = 0; count > 0 && steps < capacity && found < capacity; steps++) {
        uint next = stack[--count];
        if (next < BVH_LEAF) {
            count +=
                push_touched(&world->tree.nodes[next], pack(box.min), pack(box.max), stack + count);
            continue;
        }
        const uint *own = world->tree.leaves[next - BVH_LEAF].triangle;
        for (int i = 0; i < BVH_LEAF_SIZE && own[i] != NONE && found < capacity; i++)
            triangles[found++] = own[i] & ~BVH_NON_OPAQUE;
    }
    return found;
}
