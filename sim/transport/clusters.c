/* The cluster hierarchy over the patches. Level by level, nodes in one voxel that face the same way
 * and see each other become a cluster. So clusters span charts, but never a wall. */
#include "sim/transport/transport.h"

#include "base/sort.h"
#include "base/threads.h"

/* A node can join a cluster if it is at most this fraction of the cluster's width. */
#define MAX_MEMBER_WIDTH 0.75
/* A cluster's width is at most this fraction of the distance to its surroundings. In a gap or a
 * corner, a wider cluster's mean would show far patches bright places that they cannot see. */
#define MAX_WIDTH_TO_DISTANCE 0.5
/* The widest clusters serve links this many free paths long. */
#define LONGEST_LINK 12

enum { NORMAL_BITS = 3, UNCLUSTERED = 7 };

typedef struct cluster_builder {
    size_t patch_count, count;
    hierarchy_node *nodes;
    uint *parents, *sizes; /* by node; the size counts the patches under the node */
    size_t root_count;
    uint *roots; /* the nodes that have no parent yet */

    keyed *sort_scratch;
    keyed *order; /* the roots by voxel and normal; the next arrays share its indices */
    cluster_candidate *candidates;
    uint *representatives, *cluster_ids; /* whom a root joins, and the cluster it represents */
    const device_buffer *patches;
    device_buffer *device_candidates, *device_representatives;
} cluster_builder;

static lambert_status builder_init(cluster_builder *b, workspace *scratch, lambert_error *error) {
    size_t count = b->count = b->root_count = b->patch_count;
    TRY(ALLOCATE_UNSET(&scratch->host, b->nodes, 2 * count, error));
    TRY(ALLOCATE_UNSET(&scratch->host, b->parents, 2 * count, error));
    TRY(ALLOCATE_UNSET(&scratch->host, b->sizes, 2 * count, error));
    TRY(ALLOCATE_UNSET(&scratch->host, b->roots, count, error));
    TRY(ALLOCATE_UNSET(&scratch->host, b->order, 2 * count, error));
    TRY(ALLOCATE_UNSET(&scratch->host, b->sort_scratch, 2 * count, error));
    TRY(ALLOCATE_UNSET(&scratch->host, b->candidates, count, error));
    TRY(ALLOCATE_UNSET(&scratch->host, b->representatives, count, error));
    TRY(ALLOCATE_UNSET(&scratch->host, b->cluster_ids, count, error));
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++) {
        b->nodes[i].patch = 0; /* so that all cores, not one, fault in what is read next */
        b->parents[i] = NONE;
        b->sizes[i] = 1;
        b->roots[i] = (uint)i;
    }
    TRY(buffer_read(b->patches, 0, count, b->nodes, error));
    TRY(BUFFER_CREATE(&scratch->device, &b->device_candidates, cluster_candidate, count, NULL,
                      error));
    return BUFFER_CREATE(&scratch->device, &b->device_representatives, uint, count, NULL, error);
}

static bool starts_run(const keyed *order, size_t i) {
    return i == 0 || order[i].key != order[i - 1].key ||
           (order[i].key & UNCLUSTERED) == UNCLUSTERED;
}

static lambert_status sort_roots(cluster_builder *b, double width_m, lambert_error *error) {
    size_t count = b->root_count;
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++) {
        const hierarchy_node *node = &b->nodes[b->roots[i]];
        bool fits = node->width <= MAX_MEMBER_WIDTH * width_m &&
                    width_m * node->inverse_distance <= MAX_WIDTH_TO_DISTANCE;
        uint64_t bin = fits ? normal_bin(unpack(node->normal)) : UNCLUSTERED;
        b->order[i] = (keyed){
            morton_code(unpack(node->visibility_point), width_m) << NORMAL_BITS | bin, b->roots[i]};
    }
    TRY(sort_keyed_with(b->order, count, b->sort_scratch, error));
    IN_PARALLEL(count)
    for (size_t chunk = 0; chunk < chunk_count(count); chunk++) {
        size_t first = chunk_start(count, chunk);
        while (!starts_run(b->order, first))
            first--;
        FOR_CHUNK (i, count, chunk) {
            first = starts_run(b->order, i) ? i : first;
            b->roots[i] = b->order[i].value;
            b->candidates[i] = (cluster_candidate){b->nodes[b->roots[i]].patch, (uint)first};
        }
    }
    return LAMBERT_OK;
}

static lambert_status find_representatives(const job *j, const geometry *g, cluster_builder *b) {
    TRY(buffer_write(b->device_candidates, 0, b->root_count, b->candidates, j->error));
    device_launch launch = ray_launch(g, "find_representatives", b->root_count, 8);
    LAUNCH_ARGS(&launch, b->patches, b->device_candidates, VALUE(uint, (uint)b->root_count),
                b->device_representatives);
    TRY(device_run(j->device, &launch, j->error));
    return buffer_read(b->device_representatives, 0, b->root_count, b->representatives, j->error);
}

static void add_member(cluster_builder *b, uint cluster, uint member) {
    b->parents[member] = cluster;
    b->sizes[cluster] += b->sizes[member];
    hierarchy_node *parent = &b->nodes[cluster];
    const hierarchy_node *child = &b->nodes[member];
    parent->area += child->area;
    parent->inverse_distance +=
        (child->inverse_distance - parent->inverse_distance) * child->area / parent->area;
}

/* The start of a chunk of `order`, moved back so that no voxel is cut in two. */
static size_t chunk_boundary(const cluster_builder *b, size_t chunk) {
    size_t index = chunk_start(b->root_count, chunk);
    return index < b->root_count ? b->candidates[index].first : index;
}

/* Replaces each representative by its own, and counts the remaining roots and the new clusters. */
static void count_clusters(cluster_builder *b, size_t chunk, uint *root_count,
                           uint *cluster_count) {
    uint roots = 0, clusters = 0;
    for (size_t i = chunk_boundary(b, chunk), end = chunk_boundary(b, chunk + 1); i < end; i++) {
        uint representative = b->representatives[i] = b->representatives[b->representatives[i]];
        b->cluster_ids[i] = NONE;
        if (representative == i)
            roots++;
        else if (b->cluster_ids[representative] == NONE)
            b->cluster_ids[representative] = clusters++;
    }
    *root_count = roots;
    *cluster_count = clusters;
}

/* A cluster takes its representative's visibility point and normal. A lone root stays a root. */
static void make_clusters(cluster_builder *b, size_t chunk, uint *roots, uint first_cluster,
                          float width_m) {
    for (size_t i = chunk_boundary(b, chunk), end = chunk_boundary(b, chunk + 1); i < end; i++) {
        uint node = b->order[i].value, id = b->cluster_ids[b->representatives[i]];
        if (id == NONE) {
            *roots++ = node;
            continue;
        }
        uint cluster = first_cluster + id;
        if (b->representatives[i] == i) {
            const hierarchy_node *own = &b->nodes[node];
            b->nodes[cluster] =
                (hierarchy_node){own->visibility_point, own->normal, own->patch, 0, width_m, 0};
            b->parents[cluster] = NONE;
            b->sizes[cluster] = 0;
            *roots++ = cluster;
        }
        add_member(b, cluster, node);
    }
}

static void merge_roots(cluster_builder *b, double width_m) {
    uint roots[MAX_CHUNKS], clusters[MAX_CHUNKS];
    size_t chunks = chunk_count(b->root_count);
    IN_PARALLEL(b->root_count)
    for (size_t chunk = 0; chunk < chunks; chunk++)
        count_clusters(b, chunk, &roots[chunk], &clusters[chunk]);
    uint root_count = exclusive_prefix_sum(roots, chunks),
         cluster_count = exclusive_prefix_sum(clusters, chunks);
    IN_PARALLEL(b->root_count)
    for (size_t chunk = 0; chunk < chunks; chunk++)
        make_clusters(b, chunk, b->roots + roots[chunk], (uint)b->count + clusters[chunk],
                      (float)width_m);
    b->root_count = root_count;
    b->count += cluster_count;
}

static lambert_status build_levels(const job *j, const geometry *g, cluster_builder *b,
                                   transport *t) {
    double width = t->cell_size_m;
    for (int level = 0; level < MAX_CLUSTER_LEVELS; level++) {
        width *= 2;
        size_t before = b->count;
        TRY(sort_roots(b, width, j->error));
        if (width > LINK_CLUSTER_ANGLE * LONGEST_LINK * t->mean_free_path_m)
            break;
        TRY(find_representatives(j, g, b));
        merge_roots(b, width);
        if (b->count > before)
            t->levels[t->level_count++] =
                (index_range){(uint)(before - b->patch_count), (uint)(b->count - before)};
    }
    t->cluster_count = (uint)(b->count - b->patch_count);
    return LAMBERT_OK;
}

/* Sorts all nodes by parent, the roots last, and finds where each cluster's members start. */
static lambert_status group_members(cluster_builder *b, uint *first_members, lambert_error *error) {
    IN_PARALLEL(b->count)
    for (size_t i = 0; i < b->count; i++)
        b->order[i] = (keyed){min_size(b->parents[i], b->count) - b->patch_count, (uint)i};
    TRY(sort_keyed_with(b->order, b->count, b->sort_scratch, error));
    IN_PARALLEL(b->count)
    for (size_t i = 0; i < b->count; i++)
        if (i == 0 || b->order[i].key != b->order[i - 1].key)
            first_members[b->order[i].key] = (uint)i;
    return LAMBERT_OK;
}

/* A node's rows start at an offset within its parent's. The offsets overwrite the sizes, and a
 * patch's row is the sum of the offsets up to its root. */
static void assign_rows(cluster_builder *b, const uint *first_members, uint *rows) {
    uint *offsets = b->sizes;
    IN_PARALLEL(b->count)
    for (size_t cluster = 0; cluster < b->count - b->patch_count; cluster++)
        for (uint i = first_members[cluster + 1], offset = 0; i-- > first_members[cluster];) {
            uint size = b->sizes[b->order[i].value];
            offsets[b->order[i].value] = offset;
            offset += size;
        }
    for (uint i = 0, offset = 0; i < b->root_count; i++) {
        uint size = b->sizes[b->roots[i]];
        offsets[b->roots[i]] = offset;
        offset += size;
    }
    IN_PARALLEL(b->count)
    for (size_t i = 0; i < b->patch_count; i++) {
        rows[i] = 0;
        for (size_t node = i; node != NONE; node = b->parents[node])
            rows[i] += offsets[node];
    }
}

static lambert_status upload(job *j, const cluster_builder *b, const uint *first_members,
                             const uint *rows, transport *t) {
    size_t clusters = t->cluster_count, member_count = b->count - b->root_count;
    parent_link *parent_links;
    cluster_member *members;
    TRY(ALLOCATE_UNSET(&j->scratch.host, parent_links, b->count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, members, member_count, j->error));
    IN_PARALLEL(b->count)
    for (size_t i = 0; i < b->count; i++) {
        uint own = b->order[i].value, parent = b->parents[own];
        uint node = own < b->patch_count ? rows[own] : own;
        parent_links[node] =
            (parent_link){parent, parent == NONE ? INFINITY : b->nodes[parent].width};
        if (parent != NONE)
            members[i] = (cluster_member){node, b->nodes[own].area / b->nodes[parent].area};
    }
    device_pool *pool = &t->memory.device;
    TRY(BUFFER_CREATE(pool, &t->parent_links, parent_link, b->count, parent_links, j->error));
    TRY(BUFFER_CREATE(pool, &t->first_members, uint, clusters + 1, first_members, j->error));
    return BUFFER_CREATE(pool, &t->members, cluster_member, member_count, members, j->error);
}

lambert_status clusters_build(job *j, const geometry *g, const device_buffer *patches,
                              device_buffer **rows, transport *t) {
    cluster_builder b = {.patch_count = t->patch_count, .patches = patches};
    TRY(builder_init(&b, &j->scratch, j->error));
    TRY(build_levels(j, g, &b, t));
    uint *first_members, *patch_rows = b.cluster_ids; /* reuses the array */
    TRY(ALLOCATE(&j->scratch.host, first_members, t->cluster_count + 1, j->error));
    TRY(group_members(&b, first_members, j->error));
    assign_rows(&b, first_members, patch_rows);
    TRY(upload(j, &b, first_members, patch_rows, t));
    return BUFFER_CREATE(&j->scratch.device, rows, uint, b.patch_count, patch_rows, j->error);
}

lambert_status clusters_run(const job *j, const transport *t, const char *kernel,
                            const device_buffer *values) {
    for (const index_range *level = t->levels; level < t->levels + t->level_count; level++)
        TRY(RUN_KERNEL(j, kernel, level->count, values, t->first_members, t->members,
                       VALUE(index_range, *level), VALUE(uint, t->patch_count)));
    return LAMBERT_OK;
}
