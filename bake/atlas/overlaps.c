/* Faces are sorted into a tree of bunches. Boxes alone would not do as their bounds: those of a
 * fan's triangles all meet at its hub, and those of slanted strips overlap too. */
#include "bake/atlas/overlaps.h"

/* As a share of the whole's width: what rounding may push one face into its neighbour. */
#define SLACK 1e-5

/* Deeper bunches are halved by their count, which bounds the recursion. */
enum { LEAF_FACES = 8, MOST_SPATIAL_DEPTH = 64 };

/* A box, the sides of a wedge and those of a strip. */
enum { FENCES = 8 };

/* No corner of a bunch is further along `outward`, a unit vector, than `reach`. */
typedef struct fence {
    point2 outward;
    double reach;
} fence;

typedef struct bunch {
    fence fences[FENCES];
    uint32_t first, count;   /* in the tree's order */
    uint32_t parent, second; /* the first child follows it; a leaf's `second` is 0 */
    bool has_clear_face;
} bunch;

typedef struct face_tree {
    const face *faces;
    double slack;
    uint32_t *order, *leaf_of;
    bool *is_clear; /* false until a face has had its turn */
    uint32_t bunch_count;
    bunch *bunches;
    arena memory;
    lambert_error *error;
} face_tree;

/* ---- Fences ---- */

static double distance_along(point2 direction, point2 p) {
    return direction.x * p.x + direction.y * p.y;
}

static point2 left_of(point2 from, point2 to) {
    double length = distance2d(from, to);
    return length > 0 ? (point2){(from.y - to.y) / length, (to.x - from.x) / length}
                      : (point2){1, 0};
}

static const point2 *corners_of(const face_tree *t, size_t place) {
    return t->faces[t->order[place]].at;
}

/* A corner that the two share, if there is one. */
static point2 hub_of(const point2 *a, const point2 *b) {
    for (int i = 0; i < 9; i++)
        if (a[i / 3].x == b[i % 3].x && a[i / 3].y == b[i % 3].y)
            return a[i / 3];
    return a[0];
}

/* Along the outermost corners, as seen from the hub of a fan. Any other bunch gets two fences that
 * are of little use, but hold. */
static void aim_at_wedge(const face_tree *t, const bunch *b, fence sides[2]) {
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

/* Along the longest edge of one face. */
static void aim_at_strip(const point2 *c, fence sides[2]) {
    int longest = 0;
    for (int i = 1; i < 3; i++)
        if (distance2d(c[i], c[(i + 1) % 3]) > distance2d(c[longest], c[(longest + 1) % 3]))
            longest = i;
    sides[0].outward = left_of(c[longest], c[(longest + 1) % 3]);
    sides[1].outward = (point2){-sides[0].outward.x, -sides[0].outward.y};
}

static void fence_in(const face_tree *t, bunch *b) {
    static const point2 box[] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    for (int k = 0; k < FENCES; k++)
        b->fences[k] = (fence){box[k % 4], -HUGE_VAL};
    aim_at_wedge(t, b, b->fences + 4);
    aim_at_strip(corners_of(t, b->first), b->fences + 6);
    for (size_t i = 0; i < 3 * (size_t)b->count; i++) {
        point2 corner = corners_of(t, b->first + i / 3)[i % 3];
        for (fence *f = b->fences; f < b->fences + FENCES; f++)
            f->reach = greater(f->reach, distance_along(f->outward, corner));
    }
}

static bool is_fenced_out(const bunch *b, const point2 *c, double slack) {
    for (const fence *f = b->fences; f < b->fences + FENCES; f++) {
        double nearest = lesser(distance_along(f->outward, c[0]), distance_along(f->outward, c[1]));
        if (lesser(nearest, distance_along(f->outward, c[2])) >= f->reach - slack)
            return true;
    }
    return false;
}

/* ---- The tree ---- */

static vec3 corner_sum(const face_tree *t, size_t place) {
    const point2 *c = corners_of(t, place);
    return (vec3){c[0].x + c[1].x + c[2].x, c[0].y + c[1].y + c[2].y, 0};
}

/* Moves the faces whose middles are in the lower half of the longer side to the front, and counts
 * them. */
static uint32_t partition(const face_tree *t, uint32_t first, uint32_t count) {
    box3 middles = box_empty();
    for (uint32_t i = first; i < first + count; i++)
        middles = box_include(middles, corner_sum(t, i));
    int axis = vec_main_axis(box_size(middles));
    double limit = vec_axis(box_centre(middles), axis);
    uint32_t below = 0;
    for (uint32_t i = first; i < first + count; i++)
        if (vec_axis(corner_sum(t, i), axis) < limit) {
            uint32_t held = t->order[i];
            t->order[i] = t->order[first + below];
            t->order[first + below++] = held;
        }
    return below;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static lambert_status add_bunch(face_tree *t, bunch b, int depth) {
    uint32_t index = t->bunch_count++;
    TRY(RESERVE(&t->memory, t->bunches, t->bunch_count, t->error));
    fence_in(t, &b);
    t->bunches[index] = b;
    if (b.count <= LEAF_FACES) {
        for (uint32_t i = b.first; i < b.first + b.count; i++)
            t->leaf_of[t->order[i]] = index;
        return LAMBERT_OK;
    }
    uint32_t below = depth < MOST_SPATIAL_DEPTH ? partition(t, b.first, b.count) : 0;
    below = below > 0 && below < b.count ? below : b.count / 2;
    TRY(add_bunch(t, (bunch){.first = b.first, .count = below, .parent = index}, depth + 1));
    t->bunches[index].second = t->bunch_count;
    bunch rest = {.first = b.first + below, .count = b.count - below, .parent = index};
    return add_bunch(t, rest, depth + 1);
}

/* ---- The search ---- */

/* A clear face in a bunch that a face overlaps, or else that face. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static uint32_t find_under(const face_tree *t, const bunch *b, uint32_t own) {
    const point2 *corners = t->faces[own].at;
    if (!b->has_clear_face || is_fenced_out(b, corners, t->slack))
        return own;
    if (b->second) {
        uint32_t under = find_under(t, b + 1, own);
        return under != own ? under : find_under(t, &t->bunches[b->second], own);
    }
    for (uint32_t i = b->first; i < b->first + b->count; i++)
        if (t->is_clear[t->order[i]] && triangles_overlap(corners, corners_of(t, i), t->slack))
            return t->order[i];
    return own;
}

/* The root is its own parent. */
static void mark_clear(const face_tree *t, uint32_t own) {
    t->is_clear[own] = true;
    for (bunch *b = &t->bunches[t->leaf_of[own]]; !b->has_clear_face; b = &t->bunches[b->parent])
        b->has_clear_face = true;
}

static lambert_status find(face_tree *t, uint32_t count, uint32_t *under) {
    TRY(ALLOCATE(&t->memory, t->order, count, t->error));
    TRY(ALLOCATE(&t->memory, t->leaf_of, count, t->error));
    TRY(ALLOCATE(&t->memory, t->is_clear, count, t->error));
    for (uint32_t i = 0; i < count; i++)
        t->order[i] = i;
    TRY(add_bunch(t, (bunch){.count = count}, 0));
    const fence *box = t->bunches->fences;
    t->slack = SLACK * greater(box[0].reach + box[1].reach, box[2].reach + box[3].reach);
    for (uint32_t i = 0; i < count; i++) {
        under[i] = find_under(t, t->bunches, i);
        if (under[i] == i)
            mark_clear(t, i);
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
