/* Embree's threads build a tree of pointers. Flattened depth first, it is the same in every run. */
#include "sim/geometry/bvh.h"

#include <float.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>

#include <rtcore.h>

#include "base/threads.h"

/* A sliver's edges move out by this many times the rounding error of its corners. */
#define SLIVER_MARGIN 32
/* SLIVER_MARGIN lengthens a sliver by at most this fraction. */
#define MAX_SLIVER_GROWTH 1e-3

typedef struct build_node {
    unsigned child_count; /* 0 in a leaf */
    uint triangle[BVH_LEAF_SIZE];
    struct {
        struct build_node *node;
        float bounds[6];
    } child[];
} build_node;

typedef struct build_counts {
    atomic_size_t nodes, leaves;
} build_counts;

static build_node *new_node(RTCThreadLocalAllocator allocator, unsigned child_count) {
    build_node *node = rtcThreadLocalAlloc(
        allocator, sizeof *node + child_count * sizeof *node->child, alignof(build_node));
    if (node)
        *node = (build_node){child_count, {NONE, NONE, NONE, NONE}};
    return node;
}

static void *create_node(RTCThreadLocalAllocator allocator, unsigned count, void *counts) {
    ((build_counts *)counts)->nodes++;
    return new_node(allocator, count);
}

static void set_children(void *parent, void **children, unsigned count, void *counts) {
    (void)counts;
    for (unsigned i = 0; parent && i < count; i++)
        ((build_node *)parent)->child[i].node = children[i];
}

static void set_bounds(void *parent, const struct RTCBounds **bounds, unsigned count,
                       void *counts) {
    (void)counts;
    for (unsigned i = 0; parent && i < count; i++) {
        const struct RTCBounds *b = bounds[i];
        float values[6] = {b->lower_x, b->upper_x, b->lower_y, b->upper_y, b->lower_z, b->upper_z};
        memcpy(((build_node *)parent)->child[i].bounds, values, sizeof values);
    }
}

/* The triangles are sorted, since the builder's threads leave them in any order. */
static void *create_leaf(RTCThreadLocalAllocator allocator,
                         const struct RTCBuildPrimitive *primitives, size_t count, void *counts) {
    ((build_counts *)counts)->leaves++;
    build_node *leaf = new_node(allocator, 0);
    for (size_t i = 0; leaf && i < count; i++) {
        size_t place = 0;
        for (size_t j = 0; j < count; j++)
            place += primitives[j].primID < primitives[i].primID;
        leaf->triangle[place] = primitives[i].primID;
    }
    return leaf;
}

/* Rounding opens hairline cracks at T-junctions, so a triangle with an open edge is scaled about
 * its incentre. Its edges move out by an eighth of its ray offset, or less if a sharp corner would
 * move by more than a ray offset. The long edges of a sliver, such as a row of merged voxels, still
 * move by SLIVER_MARGIN. */
static void grown_corners(const mesh *m, uint triangle, xyz corners[3]) {
    vec3 corner[3], weighted = {0};
    for (int i = 0; i < 3; i++) {
        corner[i] = mesh_corner(m, triangle, i);
        corners[i] = pack(corner[i]);
    }
    if (!m->triangles[triangle].open)
        return;
    double perimeter = 0, rounding = 0;
    for (int i = 0; i < 3; i++) {
        double opposite = vec_length(vec_sub(corner[(i + 1) % 3], corner[(i + 2) % 3]));
        weighted = vec_madd(weighted, corner[i], opposite);
        perimeter += opposite;
        rounding = greater(rounding, FLT_EPSILON * vec_largest(corner[i]));
    }
    vec3 incentre = vec_scale(weighted, 1 / perimeter);
    double inradius = 2 * m->triangles[triangle].area_m2 / perimeter;
    double ray_offset = m->attributes[triangle].ray_offset;
    double margin = lesser(SLIVER_MARGIN * rounding, ray_offset / 4);
    double growth = greater(ray_offset / greater(8 * inradius, perimeter / 2),
                            lesser(margin / inradius, MAX_SLIVER_GROWTH));
    for (int i = 0; i < 3; i++)
        corners[i] = pack(vec_madd(corner[i], vec_sub(corner[i], incentre), growth));
}

static struct RTCBuildPrimitive bound_triangle(const mesh *m, uint triangle) {
    xyz corners[3];
    grown_corners(m, triangle, corners);
    box3 box = box_empty();
    for (int i = 0; i < 3; i++)
        box = box_include(box, unpack(corners[i]));
    xyz low = pack(box.min), high = pack(box.max);
    return (struct RTCBuildPrimitive){low.x, low.y, low.z, 0, high.x, high.y, high.z, triangle};
}

static void fill_leaf(const mesh *m, bvh_leaf *leaf) {
    float lanes[3][3][BVH_LEAF_SIZE];
    for (int lane = 0; lane < BVH_LEAF_SIZE; lane++) {
        xyz corners[3] = {{NAN, NAN, NAN}, {NAN, NAN, NAN}, {NAN, NAN, NAN}};
        uint triangle = leaf->triangle[lane];
        if (triangle != NONE) {
            grown_corners(m, triangle, corners);
            leaf->triangle[lane] += m->triangles[triangle].non_opaque ? BVH_NON_OPAQUE : 0;
        }
        for (int i = 0; i < 3; i++) {
            lanes[i][0][lane] = corners[i].x;
            lanes[i][1][lane] = corners[i].y;
            lanes[i][2][lane] = corners[i].z;
        }
    }
    memcpy(leaf->corner, lanes, sizeof lanes);
}

/* Appends a leaf with only its triangle indices; fill_leaf adds the corners. */
static uint add_leaf(const build_node *from, bvh *tree) {
    memcpy(tree->leaves[tree->leaf_count].triangle, from->triangle, sizeof from->triangle);
    return BVH_LEAF + (uint)tree->leaf_count++;
}

static uint add_childless_node(bvh *tree) {
    for (int bound = 0; bound < 6; bound++)
        for (int i = 0; i < BVH_BRANCHES; i++)
            tree->nodes[tree->node_count].bounds[bound].s[i] = bound % 2 ? -INFINITY : INFINITY;
    return (uint)tree->node_count++;
}

/* Appends a subtree, and returns its entry for bvh_node.child. Recurses at most BVH_DEPTH deep. */
static uint flatten(const build_node *from, bvh *tree) { // NOLINT(misc-no-recursion)
    if (from->child_count == 0)
        return add_leaf(from, tree);
    uint index = add_childless_node(tree);
    bvh_node *node = &tree->nodes[index];
    for (unsigned i = 0; i < from->child_count; i++) {
        for (int bound = 0; bound < 6; bound++)
            node->bounds[bound].s[i] = from->child[i].bounds[bound];
        node->child[i] = flatten(from->child[i].node, tree);
    }
    return index;
}

/* A tree that is a single leaf gets a root above it, whose one box holds everything. */
static void flatten_root(const build_node *root, bvh *tree) {
    if (root->child_count > 0) {
        flatten(root, tree);
        return;
    }
    bvh_node *node = &tree->nodes[add_childless_node(tree)];
    for (int bound = 0; bound < 6; bound++)
        node->bounds[bound].s[0] = bound % 2 ? 1e15F : -1e15F;
    node->child[0] = add_leaf(root, tree);
}

static lambert_status bound_triangles(const mesh *m, struct RTCBuildPrimitive **primitives,
                                      arena *memory, lambert_error *error) {
    char *bytes;
    size_t alignment = alignof(struct RTCBuildPrimitive);
    TRY(ALLOCATE_UNSET(memory, bytes, m->count * sizeof **primitives + alignment, error));
    *primitives = (void *)(bytes + alignment - (uintptr_t)bytes % alignment);
    IN_PARALLEL(3 * m->count)
    for (size_t i = 0; i < m->count; i++)
        (*primitives)[i] = bound_triangle(m, (uint)i);
    return LAMBERT_OK;
}

static lambert_status build_with(RTCDevice embree, RTCBVH handle, const mesh *m, bvh *tree,
                                 arena *memory, lambert_error *error) {
    build_counts counts = {0};
    struct RTCBuildArguments arguments = rtcDefaultBuildArguments();
    TRY(bound_triangles(m, &arguments.primitives, memory, error));
    arguments.primitiveCount = arguments.primitiveArrayCapacity = m->count;
    arguments.bvh = handle;
    arguments.maxBranchingFactor = BVH_BRANCHES;
    arguments.maxDepth = BVH_DEPTH;
    arguments.sahBlockSize = arguments.minLeafSize = arguments.maxLeafSize = BVH_LEAF_SIZE;
    arguments.createNode = create_node;
    arguments.setNodeChildren = set_children;
    arguments.setNodeBounds = set_bounds;
    arguments.createLeaf = create_leaf;
    arguments.userPtr = &counts;
    const build_node *root = handle ? rtcBuildBVH(&arguments) : NULL;
    enum RTCError failure = rtcGetDeviceError(embree);
    bool lacks_memory = failure == RTC_ERROR_OUT_OF_MEMORY;
    if (!root || failure != RTC_ERROR_NONE)
        return FAIL(error, lacks_memory ? LAMBERT_OUT_OF_MEMORY : LAMBERT_DEVICE_FAILED,
                    "Embree could not build a BVH of %zu triangles (error %d)", m->count, failure);
    TRY(ALLOCATE(memory, tree->nodes, counts.nodes + 1, error));
    TRY(ALLOCATE_UNSET(memory, tree->leaves, counts.leaves, error));
    flatten_root(root, tree);
    IN_PARALLEL(3 * m->count)
    for (size_t i = 0; i < tree->leaf_count; i++)
        fill_leaf(m, &tree->leaves[i]);
    return LAMBERT_OK;
}

lambert_status bvh_build(const mesh *m, bvh *tree, arena *memory, lambert_error *error) {
    *tree = (bvh){0};
    RTCDevice embree = rtcNewDevice(NULL);
    RTCBVH handle = embree ? rtcNewBVH(embree) : NULL;
    lambert_status status = build_with(embree, handle, m, tree, memory, error);
    if (handle)
        rtcReleaseBVH(handle);
    if (embree)
        rtcReleaseDevice(embree);
    return status;
}
