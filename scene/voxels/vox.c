/* Walks the scene graph twice. The first walk visits each node once, checks it and counts its
 * triangles, so a few nodes that multiply into billions are refused before any is placed. */
#include "scene/voxels/vox.h"

#include "base/sort.h"
#include "scene/voxels/vox_file.h"

#define VOXEL_M 0.1

enum { MAX_DEPTH = 256 };

/* What the first walk learns of a node. */
typedef struct branch {
    enum { UNSEEN, ENTERED, COUNTED } state;
    size_t triangle_count;
    size_t height;     /* of the nodes below it */
    size_t part_count; /* its children that have triangles */
    size_t *parts;     /* their indices */
} branch;

typedef struct graph {
    arena *owner;
    model *result;
    vox_file file;
    face_merger merger;
    branch *branches; /* by node */
} graph;

/* ---- Counting ---- */

static lambert_status sort_ids(vox_file *file) {
    qsort(file->nodes, file->node_count, sizeof *file->nodes, compare_ids);
    if (file->hidden_layers)
        qsort(file->hidden_layers, file->hidden_layer_count, sizeof(uint32_t), compare_ids);
    for (size_t i = 1; i < file->node_count; i++)
        if (file->nodes[i].id == file->nodes[i - 1].id)
            return FAIL_IN(file->source, "two nodes have the id %u", file->nodes[i].id);
    return LAMBERT_OK;
}

static lambert_status find_node(const vox_file *file, uint32_t id, size_t *index) {
    const vox_node *node = bsearch(&id, file->nodes, file->node_count, sizeof *node, compare_ids);
    if (!node)
        return FAIL_IN(file->source, "its scene graph needs node %d, which is not there",
                       (int32_t)id);
    *index = (size_t)(node - file->nodes);
    return LAMBERT_OK;
}

static bool shows(const vox_file *file, const vox_node *node) {
    return !node->hidden && !(file->hidden_layers &&
                              bsearch(&node->layer, file->hidden_layers, file->hidden_layer_count,
                                      sizeof(uint32_t), compare_ids));
}

static lambert_status count_shape(graph *g, const vox_node *node, branch *own) {
    if (node->block >= g->file.block_count)
        return FAIL_IN(g->file.source, "node %u shows model %d, but the last model is %zu",
                       node->id, (int32_t)node->block, g->file.block_count - 1);
    vox_block *block = &g->file.blocks[node->block];
    if (!block->faces)
        TRY(faces_merge(&g->merger, g->file.source, block));
    own->triangle_count = 2 * block->face_count;
    return LAMBERT_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static lambert_status count_node(graph *g, size_t index, size_t depth) {
    const model_source *source = g->file.source;
    const vox_node *node = &g->file.nodes[index];
    branch *own = &g->branches[index];
    if (own->state == ENTERED)
        return FAIL_IN(source, "its scene graph has a cycle: node %u contains itself", node->id);
    if (depth + own->height > MAX_DEPTH)
        return FAIL_IN(source, "its scene graph is more than %d nodes deep", MAX_DEPTH);
    if (own->state == COUNTED || !shows(&g->file, node))
        return LAMBERT_OK;

    own->state = ENTERED;
    if (node->is_shape)
        TRY(count_shape(g, node, own));
    TRY(ALLOCATE(source->memory, own->parts, node->child_count, source->error));
    for (size_t i = 0, child; i < node->child_count; i++) {
        TRY(find_node(&g->file, node->children[i], &child));
        TRY(count_node(g, child, depth + 1));
        const branch *below = &g->branches[child];
        own->height = max_size(own->height, below->height + 1);
        own->triangle_count += below->triangle_count;
        if (own->triangle_count > MAX_TRIANGLES)
            return FAIL_TOO_LARGE(source);
        if (below->triangle_count > 0)
            own->parts[own->part_count++] = child;
    }
    own->state = COUNTED;
    return LAMBERT_OK;
}

/* ---- Placing ---- */

/* A block's pivot is its middle, rounded down to a corner between voxels. */
static vec3 pivot_of(const vox_block *block) {
    const uint32_t *size = block->size;
    return (vec3){floor(size[0] / 2.0), floor(size[1] / 2.0), floor(size[2] / 2.0)};
}

static lambert_status place_block(const graph *g, vox_block *block, transform to_file) {
    lambert_error *error = g->file.source->error;
    model *result = g->result;
    if (!block->meshes)
        TRY(faces_to_meshes(g->owner, block, error));
    to_file.origin = transform_point(&to_file, vec_scale(pivot_of(block), -1));
    TRY(RESERVE(g->owner, result->instances, result->instance_count + block->mesh_count, error));
    for (const model_mesh *mesh = block->meshes; mesh < block->meshes + block->mesh_count; mesh++) {
        result->instances[result->instance_count++] =
            (model_instance){.mesh = mesh, .to_file = to_file};
        result->vertex_count += mesh->vertex_count;
        result->triangle_count += mesh->triangle_count;
    }
    return LAMBERT_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static lambert_status place_node(const graph *g, size_t index, const transform *parent_to_file) {
    const vox_node *node = &g->file.nodes[index];
    const branch *own = &g->branches[index];
    transform to_file = transform_then(node->to_parent, *parent_to_file);
    if (node->is_shape)
        return place_block(g, &g->file.blocks[node->block], to_file);
    for (size_t i = 0; i < own->part_count; i++)
        TRY(place_node(g, own->parts[i], &to_file));
    return LAMBERT_OK;
}

/* Without a scene graph, the blocks are the frames of an animation. The first is shown, with its
 * corner at the origin. */
static lambert_status provide_root(vox_file *file) {
    const model_source *source = file->source;
    if (file->block_count > 1)
        report_warning(source->listener,
                       "%s: it has %zu models and no scene graph; only the first is shown",
                       source->path, file->block_count);
    TRY(ALLOCATE(source->memory, file->nodes, ++file->node_count, source->error));
    *file->nodes =
        (vox_node){.layer = NO_LAYER, .to_parent = transform_identity(), .is_shape = true};
    file->nodes->to_parent.origin = pivot_of(file->blocks);
    return LAMBERT_OK;
}

lambert_status vox_convert(arena *owner, const model_source *source, model *result) {
    *result = (model){.unit_m = VOXEL_M, .knows_up = true, .to_y_up = transform_rotation(0, -90)};
    graph g = {.owner = owner, .result = result, .file.source = source};
    TRY(chunks_read(&g.file));
    TRY(g.file.node_count > 0 ? sort_ids(&g.file) : provide_root(&g.file));

    size_t root;
    TRY(ALLOCATE(source->memory, g.branches, g.file.node_count, source->error));
    TRY(faces_begin(&g.merger, &g.file));
    TRY(find_node(&g.file, 0, &root));
    TRY(count_node(&g, root, 1));
    if (g.branches[root].triangle_count == 0)
        return FAIL_IN(source, "it has no voxels, or all of them are hidden");
    TRY(palette_to_materials(owner, &g.file, result));
    transform unmoved = transform_identity();
    return place_node(&g, root, &unmoved);
}
