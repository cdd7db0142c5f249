/* Sizes the grids' cells. A cell's error grows with its size and its importance. For a given number
 * of cells, the errors' sum is least when size goes as the cube root of the area per importance
 * sample: a wall that is reached a thousand times less often gets cells ten times as wide. */
#include "sim/transport/charts.h"

#include "base/sort.h"
#include "base/threads.h"

/* A node is split only if it holds this many samples. */
#define MIN_SPLIT_SAMPLES 256
/* A split is kept only if some node below it is this many times as dense as the mean. */
#define MIN_SPLIT_CONTRAST 3
#define MAX_DEPTH 40

/* Added to every node's weight, so that a side that no walk reached still gets cells. */
#define PRIOR_WEIGHT 0.3

/* With a set patch size, cells still grow where they would be this many times the typical size. */
#define MAX_COARSENESS_RATIO 4

/* One work-item goes through all the triangles of a cell. */
#define TRIANGLES_PER_CELL 2048

/* A rectangle on one side of a chart. Each leaf becomes a uniform grid. */
typedef struct kd_node {
    double low[2], size[2];
    double weight;     /* of the importance samples inside */
    double fill;       /* the fraction of its chart's outline that is surface */
    double coarseness; /* proportional to the size that its cells should have */
    double max_cell_m; /* limits the triangles per cell */
    uint side;
    uint first_child; /* 0 in a leaf */
    int split_axis;
} kd_node;

typedef struct kd_tree {
    size_t count;
    kd_node *nodes;
} kd_tree;

typedef struct chart_sample {
    float at[2], weight;
} chart_sample;

/* Moves the samples below `limit` to the front, and counts them. */
static size_t partition(chart_sample *samples, size_t count, int axis, double limit) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        chart_sample swapped = samples[i];
        samples[i] = samples[below];
        samples[below] = swapped;
        below += swapped.at[axis] < limit;
    }
    return below;
}

/* Halves a node recursively as long as that isolates dense samples, and returns the highest density
 * found in it. The caller reserves room for the children. */
// NOLINTNEXTLINE(misc-no-recursion)
static double split_node(kd_tree *tree, size_t index, chart_sample *samples, size_t count,
                         int depth) {
    kd_node *parent = &tree->nodes[index];
    parent->weight = 0;
    for (size_t i = 0; i < count; i++)
        parent->weight += samples[i].weight;
    double density = parent->weight / (parent->size[0] * parent->size[1]);
    if (count < MIN_SPLIT_SAMPLES || depth == MAX_DEPTH)
        return density;
    int axis = parent->size[1] > parent->size[0];
    size_t first = tree->count;
    kd_node *children = &tree->nodes[first];
    tree->count += 2;
    children[0] = *parent;
    children[0].size[axis] /= 2;
    children[1] = children[0];
    children[1].low[axis] += children[0].size[axis];
    size_t below = partition(samples, count, axis, children[1].low[axis]);
    double peak = split_node(tree, first, samples, below, depth + 1);
    peak = greater(peak, split_node(tree, first + 1, samples + below, count - below, depth + 1));
    if (peak < MIN_SPLIT_CONTRAST * density) {
        tree->count = first;
    } else {
        parent->first_child = (uint)first;
        parent->split_axis = axis;
    }
    return peak;
}

static kd_node root_node(const chart_set *charts, size_t side) {
    const chart *frame = &charts->local_frames[side / 2];
    const chart_content *content = &charts->contents[side / 2];
    vec3 size = vec_sub(unpack(frame->high), unpack(frame->low));
    return (kd_node){
        .low = {frame->low.x, frame->low.y},
        .size = {greater(size.x, frame->ray_offset), greater(size.y, frame->ray_offset)},
        .fill = lesser(content->area_m2 / (size.x * size.y), 1),
        .max_cell_m = content->triangles > TRIANGLES_PER_CELL
                          ? sqrt(content->area_m2 * TRIANGLES_PER_CELL / (double)content->triangles)
                          : HUGE_VAL,
        .side = (uint)side};
}

/* Projects the importance samples onto their charts, sorted by chart side. */
static lambert_status sort_samples(const mesh *m, const chart_set *charts,
                                   const importance_list *importance, keyed *order,
                                   chart_sample *samples, lambert_error *error) {
    IN_PARALLEL(importance->count)
    for (size_t i = 0; i < importance->count; i++) {
        uint side = importance->samples[i].point.side;
        const triangle_attributes *a = &m->attributes[side / 2];
        bool flipped =
            vec_dot(unpack(a->normal), unpack(charts->local_frames[a->chart].normal)) < 0;
        order[i] = (keyed){2 * a->chart + ((side & 1) ^ flipped), (uint)i};
    }
    TRY(sort_keyed(order, importance->count, error));
    IN_PARALLEL(importance->count)
    for (size_t i = 0; i < importance->count; i++) {
        const importance_sample *sample = &importance->samples[order[i].value];
        vec3 at = chart_coordinates(&charts->local_frames[order[i].key / 2],
                                    unpack(sample->point.position));
        samples[i] = (chart_sample){{(float)at.x, (float)at.y}, sample->weight};
    }
    return LAMBERT_OK;
}

static lambert_status build_trees(const mesh *m, const chart_set *charts,
                                  const importance_list *importance, kd_tree *tree, arena *memory,
                                  lambert_error *error) {
    keyed *order;
    chart_sample *samples;
    tree->count = 2 * charts->count;
    TRY(ALLOCATE(memory, tree->nodes, tree->count, error));
    TRY(ALLOCATE_UNSET(memory, order, importance->count, error));
    TRY(ALLOCATE_UNSET(memory, samples, importance->count, error));
    TRY(sort_samples(m, charts, importance, order, samples, error));
    for (size_t side = 0, end = 0; side < 2 * charts->count; side++) {
        size_t first = end;
        while (end < importance->count && order[end].key == side)
            end++;
        size_t max_splits = (end - first) / MIN_SPLIT_SAMPLES * MAX_DEPTH;
        TRY(RESERVE(memory, tree->nodes, tree->count + 2 * max_splits, error));
        tree->nodes[side] = root_node(charts, side);
        split_node(tree, side, samples + first, end - first, 0);
    }
    IN_PARALLEL(tree->count)
    for (kd_node *node = tree->nodes; node < tree->nodes + tree->count; node++)
        node->coarseness =
            cbrt(node->size[0] * node->size[1] * node->fill / (node->weight + PRIOR_WEIGHT));
    return LAMBERT_OK;
}

/* The geometric mean over the leaves, weighted by importance. */
static double typical_coarseness(const kd_tree *tree) {
    double sum = 0, total = 0;
    for (const kd_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        double weight = node->first_child ? 0 : node->weight + 1e-6;
        sum += weight * log(node->coarseness);
        total += weight;
    }
    return total > 0 ? exp(sum / total) : 1;
}

/* Cells are `scale` times a node's coarseness wide, but no less than `min_m`. */
typedef struct sizing {
    double scale, min_m;
} sizing;

static double cells_along(const kd_node *node, int axis, sizing rule) {
    double size = lesser(greater(rule.scale * node->coarseness, rule.min_m), node->max_cell_m);
    return greater(floor(node->size[axis] / size + 0.7), 1);
}

static double cells_of(const kd_node *node, sizing rule) {
    return cells_along(node, 0, rule) * cells_along(node, 1, rule);
}

/* The cells that a leaf has at any size are not counted, or many small parts would use up the
 * walls' budget. Empty cells get no patch, but still cost a little. */
static double count_patches(const kd_tree *tree, sizing rule) {
    double counts[MAX_CHUNKS] = {0};
    IN_PARALLEL(tree->count)
    for (size_t chunk = 0; chunk < chunk_count(tree->count); chunk++) {
        double count = 0;
        FOR_CHUNK (i, tree->count, chunk) {
            const kd_node *node = &tree->nodes[i];
            if (!node->first_child)
                count += (cells_of(node, rule) - cells_of(node, (sizing){HUGE_VAL, 0})) *
                         greater(node->fill, 0.25);
        }
        counts[chunk] = count;
    }
    return sum_chunks(counts);
}

static sizing fit_budget(const kd_tree *tree, double budget) {
    double low = 1e-6, high = 1e6;
    while (high > 1.01 * low) {
        double middle = sqrt(low * high);
        *(count_patches(tree, (sizing){middle, 0}) > budget ? &low : &high) = middle;
    }
    return (sizing){high, 0};
}

static grid grid_of(const kd_node *node, sizing rule, double *cell_count) {
    if (node->first_child)
        return (grid){
            .rows = (uint)node->split_axis,
            .first = node->first_child,
            .low = {(float)(node->low[node->split_axis] + node->size[node->split_axis] / 2)}};
    double columns = cells_along(node, 0, rule), rows = cells_along(node, 1, rule),
           first = *cell_count;
    *cell_count += columns * rows;
    if (*cell_count > NONE)
        return (grid){0}; /* the caller refuses this many */
    return (grid){.columns = (uint)columns,
                  .rows = (uint)rows,
                  .first = (uint)first,
                  .side = node->side,
                  .low = {(float)node->low[0], (float)node->low[1]},
                  .cell_size = {(float)(node->size[0] / columns), (float)(node->size[1] / rows)}};
}

lambert_status grids_lay(const lambert_scene *scene, size_t budget, const mesh *m,
                         const chart_set *charts, const importance_list *importance, grid_set *laid,
                         arena *memory, lambert_error *error) {
    kd_tree tree;
    TRY(build_trees(m, charts, importance, &tree, memory, error));
    double typical = typical_coarseness(&tree), set_size = scene->solver.patch_size_m;
    sizing rule = set_size > 0 ? (sizing){set_size / (MAX_COARSENESS_RATIO * typical), set_size}
                               : fit_budget(&tree, (double)budget);
    *laid = (grid_set){.count = tree.count, .cell_size_m = greater(rule.scale * typical, set_size)};
    TRY(ALLOCATE(memory, laid->grids, tree.count, error));
    for (size_t i = 0; i < tree.count; i++)
        laid->grids[i] = grid_of(&tree.nodes[i], rule, &laid->cell_count);
    return LAMBERT_OK;
}
