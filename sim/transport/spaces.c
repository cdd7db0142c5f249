/* Spaces: groups of patches that mostly see each other, such as the rooms of a building. Each space
 * has its own portals and its own lights to sample first. Spaces only steer rays, so poor ones cost
 * noise and never bias. */
#include "sim/transport/transport.h"

#include "base/sort.h"
#include "base/union_find.h"
#include "scene/preset.h"

/* ---- Labels ---- */

enum { LABEL_ROUNDS = 8 };

/* Gives each patch its label, and the label of something that it sees, or NONE. */
static lambert_status find_labels(job *j, const transport *t, uint *labels, uint *seen) {
    uint nodes = (uint)node_count_of(t);
    device_buffer *by_node[2];
    for (size_t i = 0; i < 2; i++) {
        TRY(BUFFER_CREATE(&j->scratch.device, &by_node[i], uint, nodes, NULL, j->error));
        TRY(RUN_KERNEL(j, "start_labels", nodes, t->parent_links, VALUE(uint, t->patch_count),
                       VALUE(uint, nodes), by_node[i]));
    }
    for (uint round = 0; round <= LABEL_ROUNDS; round++) {
        const device_buffer *from = by_node[round % 2], *to = by_node[(round + 1) % 2];
        device_launch launch = {.kernel =
                                    round < LABEL_ROUNDS ? "propagate_labels" : "sample_labels"};
        LAUNCH_ARGS(&launch, from, to, VALUE(uint, stream_seed(t->scene, STREAM_SPACES) + round));
        TRY(clusters_run(j, t, "label_clusters", from));
        TRY(links_run(j, t, &launch));
        TRY(all_gather(to, t->patch_count, j->error));
    }
    TRY(buffer_read(by_node[LABEL_ROUNDS % 2], 0, t->patch_count, labels, j->error));
    return buffer_read(by_node[(LABEL_ROUNDS + 1) % 2], 0, t->patch_count, seen, j->error);
}

/* ---- Merging ----
 * Most links are short, so a long room ends up with several labels. */

enum { MERGING_ROUNDS = 4, MIN_SPACE_PATCHES = 128 };

/* A group joins another that fills this fraction of its view. A doorway fills far less. */
#define MERGING_FRACTION 0.15

/* Disjoint sets of labels. A root's entries count for its set. */
typedef struct label_sets {
    uint *parents, *patches;
    uint *spaces; /* 0 until the set has one */
} label_sets;

/* No set outgrows the patches of one room, so a wide hall stays divided. */
static lambert_status merge_sets(const job *j, const transport *t, const uint *labels,
                                 const uint *seen, keyed *pairs, label_sets sets) {
    size_t count = 0, most = 2 * preset_for(&t->scene->solver).patches;
    for (size_t i = 0; i < t->patch_count; i++) {
        uint own = find_root(sets.parents, labels[i]),
             other = seen[i] == NONE ? own : find_root(sets.parents, seen[i]);
        if (own != other)
            pairs[count++] = (keyed){(uint64_t)own << 32 | other, sets.patches[own]};
    }
    TRY(sort_keyed(pairs, count, j->error));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && pairs[end].key == pairs[first].key)
            end++;
        uint own = (uint)(pairs[first].key >> 32),
             other = find_root(sets.parents, (uint)pairs[first].key);
        bool is_unchanged = sets.parents[own] == own && sets.patches[own] == pairs[first].value;
        if (is_unchanged && own != other && sets.patches[own] + sets.patches[other] <= most &&
            (double)(end - first) >= MERGING_FRACTION * sets.patches[own]) {
            sets.parents[own] = other;
            sets.patches[other] += sets.patches[own];
        }
    }
    return LAMBERT_OK;
}

/* The spaces' numbers follow the rows, and so their space-filling curve. */
static lambert_status assign_spaces(job *j, transport *t) {
    uint *labels, *seen;
    label_sets sets;
    keyed *pairs;
    TRY(ALLOCATE_UNSET(&j->scratch.host, labels, t->patch_count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, seen, t->patch_count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, pairs, t->patch_count, j->error));
    TRY(ALLOCATE(&j->scratch.host, sets.parents, node_count_of(t), j->error));
    TRY(ALLOCATE(&j->scratch.host, sets.patches, node_count_of(t), j->error));
    TRY(ALLOCATE(&j->scratch.host, sets.spaces, node_count_of(t), j->error));
    TRY(find_labels(j, t, labels, seen));
    for (size_t i = 0; i < t->patch_count; i++) {
        sets.parents[labels[i]] = labels[i];
        sets.patches[labels[i]]++;
    }
    for (int round = 0; round < MERGING_ROUNDS; round++)
        TRY(merge_sets(j, t, labels, seen, pairs, sets));
    for (size_t i = 0; i < t->patch_count; i++) {
        uint own = find_root(sets.parents, labels[i]);
        if (!sets.spaces[own] && sets.patches[own] >= MIN_SPACE_PATCHES &&
            t->space_count <= UINT16_MAX)
            sets.spaces[own] = t->space_count++;
        t->host_patches[i].space = (uint16_t)sets.spaces[own];
    }
    return buffer_write(t->patches, 0, t->patch_count, t->host_patches, j->error);
}

/* ---- Pilots ----
 * Few walks from the viewpoints reach a shaft or the next room, although all light may come that
 * way. So every space gets pilots of its own. */

enum { MIN_PATCHES_PER_PILOT = 8, ENOUGH_PILOTS = 128 };

static lambert_status choose_patches(job *j, const transport *t, uint **chosen, size_t *count) {
    uint *sizes, *due;
    TRY(ALLOCATE(&j->scratch.host, sizes, t->space_count, j->error));
    TRY(ALLOCATE(&j->scratch.host, due, t->space_count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, *chosen, t->patch_count, j->error));
    for (size_t i = 0; i < t->patch_count; i++)
        sizes[t->host_patches[i].space]++;
    size_t all = preset_scaled(&t->scene->solver, t->scale).pilots;
    *count = 0;
    for (uint i = 0; i < t->patch_count; i++) {
        uint space = t->host_patches[i].space;
        size_t least = min_size(sizes[space] / MIN_PATCHES_PER_PILOT, ENOUGH_PILOTS);
        due[space] += (uint)max_size(space ? sizes[space] * all / t->patch_count : 0, least);
        if (due[space] >= sizes[space]) {
            due[space] %= sizes[space];
            (*chosen)[(*count)++] = i;
        }
    }
    return LAMBERT_OK;
}

static lambert_status add_pilots(job *j, const geometry *g, transport *t) {
    uint *chosen, *spaces, viewed = t->viewed_pilots;
    size_t count;
    surface_point *points;
    const receiver *first_pilots = t->pilots;
    TRY(choose_patches(j, t, &chosen, &count));
    TRY(draw_patch_points(j, t, chosen, count, &points));
    TRY(spaces_of_receivers(j, g, t, first_pilots, viewed, &spaces));
    TRY(ALLOCATE_UNSET(&t->memory.host, t->pilots, viewed + count, j->error));
    TRY(ALLOCATE_UNSET(&t->memory.host, t->pilot_spaces, viewed + count, j->error));
    t->pilot_count = viewed + (uint)count;
    for (uint i = 0; i < t->pilot_count; i++) {
        t->pilots[i] = i < viewed ? first_pilots[i] : receiver_on(&g->mesh, points[i - viewed], i);
        t->pilot_spaces[i] = i < viewed ? spaces[i] : t->host_patches[chosen[i - viewed]].space;
    }
    return LAMBERT_OK;
}

lambert_status spaces_build(job *j, const geometry *g, transport *t) {
    TRY(assign_spaces(j, t));
    return add_pilots(j, g, t);
}

/* ---- Queries ---- */

lambert_status spaces_hit_by(job *j, const geometry *g, const transport *t, const ray *rays,
                             size_t count, uint **spaces) {
    TRY(ALLOCATE(&j->scratch.host, *spaces, count, j->error));
    if (t->space_count == 1)
        return LAMBERT_OK;
    ray_result *ends;
    TRY(ALLOCATE_UNSET(&j->scratch.host, ends, count, j->error));
    TRY(query_rays(j, g, t, rays, count, ends));
    for (size_t i = 0; i < count; i++)
        (*spaces)[i] = ends[i].patch == NONE ? 0 : t->host_patches[ends[i].patch].space;
    return LAMBERT_OK;
}

lambert_status spaces_of_receivers(job *j, const geometry *g, const transport *t,
                                   const receiver *receivers, size_t count, uint **spaces) {
    ray *rays;
    TRY(ALLOCATE_UNSET(&j->scratch.host, rays, count, j->error));
    for (size_t i = 0; i < count; i++)
        rays[i] = (ray){receivers[i].point.position,
                        pack(vec_scale(unpack(receivers[i].point.geometric_normal), -1))};
    return spaces_hit_by(j, g, t, rays, count, spaces);
}
