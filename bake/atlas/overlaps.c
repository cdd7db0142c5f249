/* Finds overlapping faces in a plane with a BVH whose nodes are bounded by half-planes. Boxes alone
 * would not do: the boxes of a fan's triangles all meet at its hub, and those of slanted strips
 * overlap too. */
#include "bake/atlas/atlas.h"

/* How far rounding may push a face into its neighbour, as a fraction of the width of all faces. */
#define TOLERANCE 1e-5

/* Below MAX_SPATIAL_DEPTH nodes are halved by count, which bounds the recursion. */
enum { LEAF_FACES = 8, MAX_SPATIAL_DEPTH = 64 };

/* A node's bounds: four sides of a box, two of a wedge and two of a strip. */
enum { NODE_BOUNDS = 8 };

/* No corner in a node is further than `reach` along the unit vector `outward`. */
typedef struct half_plane {
    point2 outward;
    double reach;
} half_plane;

typedef struct tree_node {
    half_plane bounds[NODE_BOUNDS];
    uint32_t first, count;   /* in the tree's order */
    uint32_t parent, second; /* the first child follows its parent; a leaf's `second` is 0 */
    bool has_accepted_face;
} tree_node;

typedef struct face_tree {
    const face *faces;
    double tolerance;
    uint32_t *order, *leaf_of;
    bool *is_accepted; /* by face: tested, and found to overlap no earlier face */
    uint32_t node_count;
    tree_node *nodes;
    arena memory;
    lambert_error *error;
} face_tree;

/* ---- Bounds ---- */

static double distance_along(point2 direction, point2 p) {
    return direction.x * p.x + direction.y * p.y;
}

static point2 left_of(point2 from, point2 to) {
    double length = distance2d(from, to);
    return length > 0 ? (point2){(from.y - to.y) / length, (to.x - from.x) / length}
                      : (point2){1, 0};
}

static const point2 *corners_of(const face_tree *t, size_t index) {
    return t->faces[t->order[index]].uv;
}

/* A corner that two triangles share, or else any corner of `a`. */
static point2 hub_of(const point2 *a, const point2 *b) {
    for (int i = 0; i < 9; i++)
        if (a[i / 3].x == b[i % 3].x && a[i / 3].y == b[i % 3].y)
            return a[i / 3];
    return a[0];
}

/* Orients two bounds along the outermost corners, as seen from the hub of a fan. For other shapes
 * the bounds are loose, but valid. */
static void orient_wedge(const face_tree *t, const tree_node *b, half_plane sides[2]) {
    const point2 *first = corners_of(t, b->first);
    point2 hub = hub_of(first, corners_of(t, b->first + b->count - 1));
    point2 left = first[distance2d(first[0], hub) == 0], right = left;
    for (size_t i = 0; i < 3 * (size_t)b->count; i++) {
        point2 corner = corners_of(t, b->first + i / 3)[i % 3];
        left = doubled_area(hub, left, corner) > 0 ? corner : left;
        right = doubled_area(hub, right, corner) < 0 ? corner : right;
    }
    sides[0].outward = left_of(hub, left);
    sides[1].outward = left_of(right, hub);
}

/* Orients two bounds along the longest edge of one face. */
static void orient_strip(const point2 *c, half_plane sides[2]) {
    int longest = 0;
    for (int i = 1; i < 3; i++)
        if (distance2d(c[i], c[(i + 1) % 3]) > distance2d(c[longest], c[(longest + 1) % 3]))
            longest = i;
    sides[0].outward = left_of(c[longest], c[(longest + 1) % 3]);
    sides[1].outward = (point2){-sides[0].outward.x, -sides[0].outward.y};
}

static void fit_bounds(const face_tree *t, tree_node *b) {
    static const point2 box[] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    for (int k = 0; k < NODE_BOUNDS; k++)
        b->bounds[k] = (half_plane){box[k % 4], -HUGE_VAL};
    orient_wedge(t, b, b->bounds + 4);
    orient_strip(corners_of(t, b->first), b->bounds + 6);
    for (size_t i = 0; i < 3 * (size_t)b->count; i++) {
        point2 corner = corners_of(t, b->first + i / 3)[i % 3];
        for (half_plane *f = b->bounds; f < b->bounds + NODE_BOUNDS; f++)
            f->reach = greater(f->reach, distance_along(f->outward, corner));
    }
}

static bool is_outside(const tree_node *b, const point2 *c, double tolerance) {
    for (const half_plane *f = b->bounds; f < b->bounds + NODE_BOUNDS; f++) {
        double nearest = lesser(distance_along(f->outward, c[0]), distance_along(f->outward, c[1]));
        if (lesser(nearest, distance_along(f->outward, c[2])) >= f->reach - tolerance)
            return true;
    }
    return false;
}

/* ---- The tree ---- */

static vec3 corner_sum(const face_tree *t, size_t index) {
    const point2 *c = corners_of(t, index);
    return (vec3){c[0].x + c[1].x + c[2].x, c[0].y + c[1].y + c[2].y, 0};
}

/* Moves the faces centred in the lower half of the longer axis to the front, and counts them. */
static uint32_t partition(const face_tree *t, uint32_t first, uint32_t count) {
    box3 centroids = box_empty();
    for (uint32_t i = first; i < first + count; i++)
        centroids = box_include(centroids, corner_sum(t, i));
    int axis = vec_main_axis(box_size(centroids));
    double limit = vec_axis(box_centre(centroids), axis);
    uint32_t below = 0;
    for (uint32_t i = first; i < first + count; i++)
        if (vec_axis(corner_sum(t, i), axis) < limit) {
            uint32_t swapped = t->order[i];
            t->order[i] = t->order[first + below];
            t->order[first + below++] = swapped;
        }
    return below;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static lambert_status add_node(face_tree *t, tree_node b, int depth) {
    uint32_t index = t->node_count++;
    TRY(RESERVE(&t->memory, t->nodes, t->node_count, t->error));
    fit_bounds(t, &b);
    t->nodes[index] = b;
    if (b.count <= LEAF_FACES) {
        for (uint32_t i = b.first; i < b.first + b.count; i++)
            t->leaf_of[t->order[i]] = index;
        return LAMBERT_OK;
    }
    uint32_t below = depth < MAX_SPATIAL_DEPTH ? partition(t, b.first, b.count) : 0;
    below = below > 0 && below < b.count ? below : b.count / 2;
    TRY(add_node(t, (tree_node){.first = b.first, .count = below, .parent = index}, depth + 1));
    t->nodes[index].second = t->node_count;
    tree_node rest = {.first = b.first + below, .count = b.count - below, .parent = index};
    return add_node(t, rest, depth + 1);
}

/* ---- The search ---- */

/* Returns an accepted face under a node that overlaps face `own`, or `own` if there is none. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static uint32_t find_under(const face_tree *t, const tree_node *b, uint32_t own) {
    const point2 *corners = t->faces[own].uv;
    if (!b->has_accepted_face || is_outside(b, corners, t->tolerance))
        return own;
    if (b->second) {
        uint32_t under = find_under(t, b + 1, own);
        return under != own ? under : find_under(t, &t->nodes[b->second], own);
    }
    for (uint32_t i = b->first; i < b->first + b->count; i++)
        if (t->is_accepted[t->order[i]] &&
            triangles_overlap(corners, corners_of(t, i), t->tolerance))
            return t->order[i];
    return own;
}

/* Marks a face and its ancestors. The root is its own parent, which ends the loop. */
static void mark_accepted(const face_tree *t, uint32_t own) {
    t->is_accepted[own] = true;
    for (tree_node *b = &t->nodes[t->leaf_of[own]]; !b->has_accepted_face; b = &t->nodes[b->parent])
        b->has_accepted_face = true;
}

static lambert_status find(face_tree *t, uint32_t count, uint32_t *under) {
    TRY(ALLOCATE(&t->memory, t->order, count, t->error));
    TRY(ALLOCATE(&t->memory, t->leaf_of, count, t->error));
    TRY(ALLOCATE(&t->memory, t->is_accepted, count, t->error));
    for (uint32_t i = 0; i < count; i++)
        t->order[i] = i;
    TRY(add_node(t, (tree_node){.count = count}, 0));
    const half_plane *box = t->nodes->bounds;
    t->tolerance = TOLERANCE * greater(box[0].reach + box[1].reach, box[2].reach + box[3].reach);
    for (uint32_t i = 0; i < count; i++) {
        under[i] = find_under(t, t->nodes, i);
        if (under[i] == i)
            mark_accepted(t, i);
    }
    return LAMBERT_OK;
}

lambert_status overlaps_find(const face *faces, size_t count, uint32_t *under,
                             lambert_error *error) {
    face_tree tree = {.faces = faces, .error = error};
    lambert_status status = find(&tree, (uint32_t)count, under);
    arena_release(&tree.memory);
    return status;
}
