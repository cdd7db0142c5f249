#include "sim/transport/clusters.h"

#include "base/morton.h"
#include "base/sort.h"
#include "base/threads.h"

/* A node joins at the first level of which it is at most this share. */
#define JOINING_SHARE 0.75
/* A cluster is at most this share of the distance to its surroundings wide. Over a wider one, in a
 * gap or a corner, the mean would show far patches the bright places that are hidden from them. */
#define OPENNESS_SHARE 0.5
/* The widest clusters serve links this many free paths long. */
#define LONGEST_LINK 12

enum { FACING_BITS = 3, ALONE = 7 };

typedef struct forest {
    size_t patch_count, count;
    hierarchy_node *nodes;
    uint *parents, *sizes; /* by node; its size is the number of patches under it */
    size_t root_count;
    uint *roots; /* the nodes that have no parent yet */

    keyed *spare; /* for sorting */
    keyed *line;  /* the roots by voxel and facing; the next lines go by the place in it */
    cluster_candidate *candidates;
    uint *leaders, *made; /* whom a root joins, and the cluster that it leads */
    const device_buffer *patches;
    device_buffer *device_candidates, *device_leaders;
} forest;

static lambert_status plant(forest *f, workspace *scratch, lambert_error *error) {
    size_t count = f->count = f->root_count = f->patch_count;
    TRY(ALLOCATE_UNSET(&scratch->host, f->nodes, 2 * count, error));
    TRY(ALLOCATE_UNSET(&scratch->host, f->parents, 2 * count, error));
    TRY(ALLOCATE_UNSET(&scratch->host, f->sizes, 2 * count, error));
    TRY(ALLOCATE_UNSET(&scratch->host, f->roots, count, error));
    TRY(ALLOCATE_UNSET(&scratch->host, f->line, 2 * count, error));
    TRY(ALLOCATE_UNSET(&scratch->host, f->spare, 2 * count, error));
    TRY(ALLOCATE_UNSET(&scratch->host, f->candidates, count, error));
    TRY(ALLOCATE_UNSET(&scratch->host, f->leaders, count, error));
    TRY(ALLOCATE_UNSET(&scratch->host, f->made, count, error));
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++) {
        f->nodes[i].head = 0; /* so that all cores, not one, fault in what is read next */
        f->parents[i] = NONE;
        f->sizes[i] = 1;
        f->roots[i] = (uint)i;
    }
    TRY(buffer_read(f->patches, 0, count, f->nodes, error));
    TRY(BUFFER_CREATE(&scratch->device, &f->device_candidates, cluster_candidate, count, NULL,
                      error));
    return BUFFER_CREATE(&scratch->device, &f->device_leaders, uint, count, NULL, error);
}

/* One of six directions. The axes' odd weights keep a wall at 45 degrees in one of them. */
static uint64_t facing_of(xyz normal) {
    vec3 weighted = {normal.x, 1.03 * normal.y, 0.97 * normal.z};
    int axis = vec_main_axis(weighted);
    return 2U * (unsigned)axis + (vec_axis(weighted, axis) < 0);
}

static bool starts_run(const keyed *line, size_t i) {
    return i == 0 || line[i].key != line[i - 1].key || (line[i].key & ALONE) == ALONE;
}

static lambert_status line_up(forest *f, double width_m, lambert_error *error) {
    size_t count = f->root_count;
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++) {
        const hierarchy_node *node = &f->nodes[f->roots[i]];
        bool fits = node->width <= JOINING_SHARE * width_m &&
                    width_m * node->inverse_distance <= OPENNESS_SHARE;
        uint64_t facing = fits ? facing_of(node->normal) : ALONE;
        f->line[i] =
            (keyed){morton_code(unpack(node->visibility_point), width_m) << FACING_BITS | facing,
                    f->roots[i]};
    }
    TRY(sort_keyed_with(f->line, count, f->spare, error));
    IN_PARALLEL(count)
    for (size_t chunk = 0; chunk < chunk_count(count); chunk++) {
        size_t first = chunk_start(count, chunk);
        while (!starts_run(f->line, first))
            first--;
        FOR_CHUNK (i, count, chunk) {
            first = starts_run(f->line, i) ? i : first;
            f->roots[i] = f->line[i].value;
            f->candidates[i] = (cluster_candidate){f->nodes[f->roots[i]].head, (uint)first};
        }
    }
    return LAMBERT_OK;
}

static lambert_status find_representatives(const job *j, const geometry *g, forest *f) {
    TRY(buffer_write(f->device_candidates, 0, f->root_count, f->candidates, j->error));
    device_launch launch = ray_launch(g, "find_representatives", f->root_count, 8);
    LAUNCH_ARGS(&launch, f->patches, f->device_candidates, VALUE(uint, (uint)f->root_count),
                f->device_leaders);
    TRY(device_run(j->device, &launch, j->error));
    return buffer_read(f->device_leaders, 0, f->root_count, f->leaders, j->error);
}

static void adopt(forest *f, uint cluster, uint member) {
    f->parents[member] = cluster;
    f->sizes[cluster] += f->sizes[member];
    hierarchy_node *whole = &f->nodes[cluster];
    const hierarchy_node *part = &f->nodes[member];
    whole->area += part->area;
    whole->inverse_distance +=
        (part->inverse_distance - whole->inverse_distance) * part->area / whole->area;
}

/* Where a chunk of the line starts, moved back so that no voxel is cut in two. */
static size_t border(const forest *f, size_t chunk) {
    size_t place = chunk_start(f->root_count, chunk);
    return place < f->root_count ? f->candidates[place].first : place;
}

/* Follows each root to its leader's leader. Counts the roots that remain, and the new clusters. */
static void count_clusters(forest *f, size_t chunk, uint *root_count, uint *cluster_count) {
    uint roots = 0, clusters = 0;
    for (size_t i = border(f, chunk), end = border(f, chunk + 1); i < end; i++) {
        uint leader = f->leaders[i] = f->leaders[f->leaders[i]];
        f->made[i] = NONE;
        if (leader == i)
            roots++;
        else if (f->made[leader] == NONE)
            f->made[leader] = clusters++;
    }
    *root_count = roots;
    *cluster_count = clusters;
}

/* A cluster takes its leader's anchor and normal. A root that nobody joins stays as it is. */
static void make_clusters(forest *f, size_t chunk, uint *roots, uint first_cluster, float width_m) {
    for (size_t i = border(f, chunk), end = border(f, chunk + 1); i < end; i++) {
        uint node = f->line[i].value, made = f->made[f->leaders[i]];
        if (made == NONE) {
            *roots++ = node;
            continue;
        }
        uint cluster = first_cluster + made;
        if (f->leaders[i] == i) {
            const hierarchy_node *own = &f->nodes[node];
            f->nodes[cluster] =
                (hierarchy_node){own->visibility_point, own->normal, own->head, 0, width_m, 0};
            f->parents[cluster] = NONE;
            f->sizes[cluster] = 0;
            *roots++ = cluster;
        }
        adopt(f, cluster, node);
    }
}

static void join_leaders(forest *f, double width_m) {
    uint roots[MAX_CHUNKS], clusters[MAX_CHUNKS];
    size_t chunks = chunk_count(f->root_count);
    IN_PARALLEL(f->root_count)
    for (size_t chunk = 0; chunk < chunks; chunk++)
        count_clusters(f, chunk, &roots[chunk], &clusters[chunk]);
    uint root_count = exclusive_prefix_sum(roots, chunks),
         cluster_count = exclusive_prefix_sum(clusters, chunks);
    IN_PARALLEL(f->root_count)
    for (size_t chunk = 0; chunk < chunks; chunk++)
        make_clusters(f, chunk, f->roots + roots[chunk], (uint)f->count + clusters[chunk],
                      (float)width_m);
    f->root_count = root_count;
    f->count += cluster_count;
}

static lambert_status grow_levels(const job *j, const geometry *g, forest *f, transport *t) {
    double width = t->cell_size_m;
    for (int level = 0; level < MAX_CLUSTER_LEVELS; level++) {
        width *= 2;
        size_t before = f->count;
        TRY(line_up(f, width, j->error));
        if (width > LINK_SPREAD * LONGEST_LINK * t->mean_free_path_m)
            break;
        TRY(find_representatives(j, g, f));
        join_leaders(f, width);
        if (f->count > before)
            t->levels[t->level_count++] =
                (row_range){(uint)(before - f->patch_count), (uint)(f->count - before)};
    }
    t->cluster_count = (uint)(f->count - f->patch_count);
    return LAMBERT_OK;
}

/* Lines up all nodes by their parents, the roots last, and finds where each cluster's members
 * start.
 */
static lambert_status group_members(forest *f, uint *first_members, lambert_error *error) {
    IN_PARALLEL(f->count)
    for (size_t i = 0; i < f->count; i++)
        f->line[i] = (keyed){min_size(f->parents[i], f->count) - f->patch_count, (uint)i};
    TRY(sort_keyed_with(f->line, f->count, f->spare, error));
    IN_PARALLEL(f->count)
    for (size_t i = 0; i < f->count; i++)
        if (i == 0 || f->line[i].key != f->line[i - 1].key)
            first_members[f->line[i].key] = (uint)i;
    return LAMBERT_OK;
}

/* A node's rows start at some offset within its parent's. Each size becomes that offset, and a
 * patch's row is the sum of them up to its root. */
static void deal_rows(forest *f, const uint *first_members, uint *rows) {
    uint *offsets = f->sizes;
    IN_PARALLEL(f->count)
    for (size_t cluster = 0; cluster < f->count - f->patch_count; cluster++)
        for (uint i = first_members[cluster + 1], dealt = 0; i-- > first_members[cluster];) {
            uint size = f->sizes[f->line[i].value];
            offsets[f->line[i].value] = dealt;
            dealt += size;
        }
    for (uint i = 0, dealt = 0; i < f->root_count; i++) {
        uint size = f->sizes[f->roots[i]];
        offsets[f->roots[i]] = dealt;
        dealt += size;
    }
    IN_PARALLEL(f->count)
    for (size_t i = 0; i < f->patch_count; i++) {
        rows[i] = 0;
        for (size_t node = i; node != NONE; node = f->parents[node])
            rows[i] += offsets[node];
    }
}

static lambert_status upload(job *j, const forest *f, const uint *first_members, const uint *rows,
                             transport *t) {
    size_t clusters = t->cluster_count, member_count = f->count - f->root_count;
    parent_link *parent_links;
    cluster_member *members;
    TRY(ALLOCATE_UNSET(&j->scratch.host, parent_links, f->count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, members, member_count, j->error));
    IN_PARALLEL(f->count)
    for (size_t i = 0; i < f->count; i++) {
        uint own = f->line[i].value, parent = f->parents[own];
        uint node = own < f->patch_count ? rows[own] : own;
        parent_links[node] =
            (parent_link){parent, parent == NONE ? INFINITY : f->nodes[parent].width};
        if (parent != NONE)
            members[i] = (cluster_member){node, f->nodes[own].area / f->nodes[parent].area};
    }
    device_pool *kept = &t->memory.device;
    TRY(BUFFER_CREATE(kept, &t->parent_links, parent_link, f->count, parent_links, j->error));
    TRY(BUFFER_CREATE(kept, &t->first_members, uint, clusters + 1, first_members, j->error));
    return BUFFER_CREATE(kept, &t->members, cluster_member, member_count, members, j->error);
}

lambert_status clusters_build(job *j, const geometry *g, const device_buffer *patches,
                              device_buffer **rows, transport *t) {
    forest f = {.patch_count = t->patch_count, .patches = patches};
    TRY(plant(&f, &j->scratch, j->error));
    TRY(grow_levels(j, g, &f, t));
    uint *first_members, *dealt = f.made;
    TRY(ALLOCATE(&j->scratch.host, first_members, t->cluster_count + 1, j->error));
    TRY(group_members(&f, first_members, j->error));
    deal_rows(&f, first_members, dealt);
    TRY(upload(j, &f, first_members, dealt, t));
    return BUFFER_CREATE(&j->scratch.device, rows, uint, f.patch_count, dealt, j->error);
}

lambert_status clusters_run(const job *j, const transport *t, const char *kernel,
                            const device_buffer *values) {
    for (const row_range *level = t->levels; level < t->levels + t->level_count; level++)
        TRY(RUN_KERNEL(j, kernel, level->count, values, t->first_members, t->members,
                       VALUE(row_range, *level), VALUE(uint, t->patch_count)));
    return LAMBERT_OK;
}
