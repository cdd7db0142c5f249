#include "sim/lights/tree.h"

#include "base/sort.h"

/* Widens every cone, in radians, for the kernels' single precision. */
#define CONE_MARGIN 2e-3

static double angle_between(vec3 a, vec3 b) {
    return acos(clamp(vec_dot(a, b), -1, 1));
}

static light_bounds bounds_union(const light_bounds *a, const light_bounds *b) {
    vec3 sum = vec_add(a->axis, b->axis);
    vec3 axis = vec_length(sum) > 1e-6 ? vec_unit(sum) : a->axis;
    double to_a = angle_between(axis, a->axis), to_b = angle_between(axis, b->axis);
    light_bounds both = {box_join(a->box, b->box), axis,
                         greater(to_a + a->spread, to_b + b->spread), a->intensity + b->intensity,
                         .axis_spread = greater(to_a + a->axis_spread, to_b + b->axis_spread)};
    for (int i = 0; i < PROFILE_STEPS && both.intensity > 0; i++)
        both.profile[i] =
            (float)((a->intensity * a->profile[i] + b->intensity * b->profile[i]) / both.intensity);
    return both;
}

static light_node node_of(const light_bounds *bounds, uint second, uint light) {
    double spread = lesser(bounds->spread + CONE_MARGIN, PI),
           axis_spread = lesser(bounds->axis_spread, PI);
    light_node node = {.centre = pack(box_centre(bounds->box)),
                       .axis = pack(bounds->axis),
                       .radius = (float)(0.501 * vec_length(box_size(bounds->box))),
                       .cos_spread = (float)cos(spread),
                       .sin_spread = (float)sin(spread),
                       .intensity = (float)bounds->intensity,
                       .second = second,
                       .light = light,
                       .cos_axis_spread = (float)cos(axis_spread),
                       .sin_axis_spread = (float)sin(axis_spread)};
    for (int i = 0; i < PROFILE_STEPS; i++)
        node.profile[i] = (unsigned char)clamp(ceil(255.0 * sqrtf(bounds->profile[i])), 1, 255);
    return node;
}

/* Where the highest bit that differs among sorted keys changes; the middle if none does. */
static size_t find_split(const keyed *order, size_t count) {
    uint64_t differing = order[0].key ^ order[count - 1].key;
    if (!differing)
        return count / 2;
    while (differing & (differing - 1))
        differing &= differing - 1;
    size_t split = 1;
    while (!(order[split].key & differing))
        split++;
    return split;
}

/* From the top, a key has a bit for lights that are sampled, the light's space, and this many bits
 * of its Morton code. */
enum { MORTON_BITS = 45 };
#define SAMPLED_BIT (1ULL << 63)

/* Recurses once for each bit of the keys and of the count, at most. */
static light_bounds build_subtree(const light_bounds *bounds, // NOLINT(misc-no-recursion)
                                  const keyed *order, size_t count, const light_tree *tree,
                                  size_t at) {
    light_bounds all = bounds[order->value];
    size_t second = NONE;
    if (count > 1) {
        size_t split = find_split(order, count);
        second = at + 2 * split;
        light_bounds a = build_subtree(bounds, order, split, tree, at + 1);
        light_bounds b = build_subtree(bounds, order + split, count - split, tree, second);
        all = bounds_union(&a, &b);
    }
    tree->nodes[at] = node_of(&all, (uint)second, count > 1 ? NONE : order->value);
    if (order->key >> MORTON_BITS == order[count - 1].key >> MORTON_BITS)
        tree->own_nodes[bounds[order->value].space] = (uint)at; /* the highest comes last */
    return all;
}

lambert_status find_light_spaces(job *j, const geometry *g, const transport *t,
                                 light_bounds *bounds, size_t count) {
    if (count < 2) /* there is nothing to choose from */
        return LAMBERT_OK;
    ray *rays;
    uint *spaces;
    TRY(ALLOCATE_UNSET(&j->scratch.host, rays, count, j->error));
    for (size_t i = 0; i < count; i++)
        rays[i] = (ray){
            pack(vec_madd(box_centre(bounds[i].box), bounds[i].axis, 2 * g->mesh.ray_offset_m)),
            pack(bounds[i].axis)};
    TRY(spaces_hit_by(j, g, t, rays, count, &spaces));
    for (size_t i = 0; i < count; i++)
        bounds[i].space = spaces[i];
    return LAMBERT_OK;
}

lambert_status light_tree_build(job *j, const transport *t, const light_bounds *bounds,
                                size_t count, light_tree *tree) {
    keyed *order;
    TRY(ALLOCATE(&j->scratch.host, order, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, tree->nodes, light_tree_size(count), j->error));
    TRY(ALLOCATE(&j->scratch.host, tree->own_nodes, t->space_count, j->error));

    box3 all = box_empty();
    for (size_t i = 0; i < count; i++)
        all = box_join(all, bounds[i].box);
    double voxel = greater(vec_largest(box_size(all)) / (1 << 18), 1e-9);
    for (size_t i = 0; i < count; i++) {
        uint64_t code = morton_code(vec_sub(box_centre(bounds[i].box), all.min), voxel);
        order[i] =
            (keyed){(bounds[i].is_enumerated ? 0 : SAMPLED_BIT) |
                        (uint64_t)bounds[i].space << MORTON_BITS | code >> (60 - MORTON_BITS),
                    (uint)i};
    }
    TRY(sort_keyed(order, count, j->error));
    if (count > 0)
        build_subtree(bounds, order, count, tree, 0);
    bool is_mixed = count > 0 && (order[0].key ^ order[count - 1].key) & SAMPLED_BIT;
    tree->sampled_node = is_mixed ? tree->nodes[0].second : 0;
    return LAMBERT_OK;
}
