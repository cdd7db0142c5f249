#include "thermal/viewfactors/volume.h"

void volume_search_begin(volume_search *s, const host_bvh *world, const volume *space) {
    s->world = world;
    s->space = space;
    s->stack[0] = 0;
    s->height = 1;
    s->lane = BVH_LEAF_SIZE;
}

/* Pushes the children whose boxes are not wholly outside the volume's box or one of its sides. */
static void open_node(volume_search *s, const bvh_node *node) {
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
    part.count = 3;
    for (int i = 0; i < 3; i++)
        part.corner[i] = mesh_corner(s->world->mesh, triangle, i);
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
    const bvh *tree = &s->world->tree;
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
            open_node(s, &tree->nodes[next]);
        } else {
            s->leaf = next - BVH_LEAF;
            s->lane = 0;
        }
    }
}
