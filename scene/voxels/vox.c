/* Converts a .vox file to a model. The scene graph is traversed twice. The first pass visits each
 * node once, checks it and counts its triangles, so a few nodes that multiply into billions are
 * refused before any is placed. */
#include "scene/voxels/vox.h"

#include "base/sort.h"

/* ---- Greedy meshing ----
 * Only the cells of a block's voxels are visited, so many large and nearly empty blocks cost no
 * more than the file's length. */

/* Working memory, reused from block to block. */
typedef struct face_merger {
    grid_cell *cells;  /* room for any of the blocks, with a border */
    size_t strides[4]; /* along x, y and z; then the number of cells */
    uint32_t *surface;
    size_t face_total;
} face_merger;

enum { SIDES = 6 };

/* Sides 0 to 5 of a voxel face -x, +x, -y, +y, -z and +z. A face spans the two axes that follow
 * that of its side. */
typedef struct vox_face {
    voxel first;
    uint8_t side;
    uint16_t size[2];
} vox_face;

static size_t cell_of(const face_merger *merger, const voxel *v) {
    const size_t *strides = merger->strides;
    return (v->at[0] + 1U) * strides[0] + (v->at[1] + 1U) * strides[1] +
           (v->at[2] + 1U) * strides[2];
}

static voxel voxel_in(const face_merger *merger, size_t cell) {
    voxel v = {.color = (uint8_t)merger->cells[cell].value};
    for (int axis = 0; axis < 3; axis++)
        v.at[axis] = (uint8_t)(cell % merger->strides[axis + 1] / merger->strides[axis] - 1);
    return v;
}

static uint8_t open_sides(const grid_cell *cell, const size_t strides[3]) {
    unsigned sides = 0;
    for (int axis = 0; axis < 3; axis++) {
        sides |= (unsigned)((cell - strides[axis])->value == 0) << 2 * axis;
        sides |= (unsigned)((cell + strides[axis])->value == 0) << (2 * axis + 1);
    }
    return (uint8_t)sides;
}

/* Lists the cells with an exposed side in grid order, so that the file's order does not matter. */
static size_t find_surface(face_merger *merger, const vox_block *block) {
    size_t count = 0;
    for (size_t i = 0; i < block->voxel_count; i++) {
        size_t index = cell_of(merger, &block->voxels[i]);
        grid_cell *cell = &merger->cells[index];
        if (cell->value != 0 && !cell->pending &&
            (cell->pending = open_sides(cell, merger->strides)))
            merger->surface[count++] = (uint32_t)index;
    }
    qsort(merger->surface, count, sizeof *merger->surface, compare_ids);
    return count;
}

/* Adds the rectangles that start in a cell. */
static lambert_status take_faces(face_merger *merger, const model_source *source, size_t cell,
                                 vox_block *block) {
    TRY(RESERVE(source->memory, block->faces, block->face_count + SIDES, source->error));
    const size_t *strides = merger->strides;
    voxel first = voxel_in(merger, cell);
    for (unsigned side = 0; side < SIDES; side++) {
        if (!(merger->cells[cell].pending & 1U << side))
            continue;
        size_t size[2];
        const size_t across[2] = {strides[(side / 2 + 1) % 3], strides[(side / 2 + 2) % 3]};
        rectangle_take(&merger->cells[cell], 1U << side, across, size);
        block->faces[block->face_count++] =
            (vox_face){first, (uint8_t)side, {(uint16_t)size[0], (uint16_t)size[1]}};
        merger->face_total++;
    }
    return 2 * merger->face_total > MAX_TRIANGLES ? FAIL_TOO_LARGE(source) : LAMBERT_OK;
}

static lambert_status faces_begin(face_merger *merger, const vox_file *file) {
    *merger = (face_merger){.strides = {1}};
    for (int axis = 0; axis < 3; axis++) {
        size_t side = 0;
        for (size_t i = 0; i < file->block_count; i++)
            side = max_size(side, file->blocks[i].size[axis]);
        merger->strides[axis + 1] = merger->strides[axis] * (side + 2);
    }
    return ALLOCATE(file->source->memory, merger->cells, merger->strides[3], file->source->error);
}

/* Finds the faces that no neighbour hides, and joins those of one colour into rectangles. */
static lambert_status faces_merge(face_merger *merger, const model_source *source,
                                  vox_block *block) {
    TRY(RESERVE(source->memory, merger->surface, block->voxel_count, source->error));
    TRY(RESERVE(source->memory, block->faces, SIDES, source->error));
    const voxel *end = block->voxels + block->voxel_count;
    for (const voxel *v = block->voxels; v < end; v++)
        merger->cells[cell_of(merger, v)].value = v->color;
    size_t count = find_surface(merger, block);
    for (size_t i = 0; i < count; i++)
        TRY(take_faces(merger, source, merger->surface[i], block));
    for (const voxel *v = block->voxels; v < end; v++)
        merger->cells[cell_of(merger, v)].value = 0;
    return LAMBERT_OK;
}

static void add_face(model_mesh *mesh, const vox_face *face) {
    static const vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    int axis = face->side / 2;
    vec3 corner = {face->first.at[0], face->first.at[1], face->first.at[2]};
    vec3 u = vec_scale(axes[(axis + 1) % 3], face->size[0]);
    vec3 v = vec_scale(axes[(axis + 2) % 3], face->size[1]);
    if (face->side % 2)
        quad_add(mesh, vec_add(corner, axes[axis]), u, v);
    else
        quad_add(mesh, corner, v, u);
}

static lambert_status faces_to_meshes(arena *owner, vox_block *block, lambert_error *error) {
    size_t counts[VOX_COLORS] = {0};
    model_mesh *of_color[VOX_COLORS];
    const vox_face *end = block->faces + block->face_count;
    for (const vox_face *face = block->faces; face < end; face++)
        block->mesh_count += counts[face->first.color]++ == 0;
    TRY(ALLOCATE(owner, block->meshes, block->mesh_count, error));
    model_mesh *next = block->meshes;
    for (size_t color = 0; color < VOX_COLORS; color++) {
        of_color[color] = next;
        if (counts[color] == 0)
            continue;
        next->material = color;
        TRY(quads_allocate(owner, next++, counts[color], error));
    }
    for (const vox_face *face = block->faces; face < end; face++)
        add_face(of_color[face->first.color], face);
    return LAMBERT_OK;
}

/* ---- Scene graph ---- */

#define VOXEL_M 0.1

enum { MAX_DEPTH = 256 };

/* What the first pass learns of a node. */
typedef struct node_info {
    enum { UNSEEN, ENTERED, COUNTED } state;
    size_t triangle_count;
    size_t height;     /* of the nodes below it */
    size_t part_count; /* its children that have triangles */
    size_t *parts;     /* their indices */
} node_info;

typedef struct graph {
    arena *owner;
    model *result;
    vox_file file;
    face_merger merger;
    node_info *infos; /* by node */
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

static lambert_status count_shape(graph *g, const vox_node *node, node_info *own) {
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
    node_info *own = &g->infos[index];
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
        const node_info *below = &g->infos[child];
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
        if (g->file.palette.passes_light[mesh->material])
            TRY(source_leave_out(g->file.source, "the transparency of glass and cloud voxels"));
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
    const node_info *own = &g->infos[index];
    transform to_file = transform_then(node->to_parent, *parent_to_file);
    if (node->is_shape)
        return place_block(g, &g->file.blocks[node->block], to_file);
    for (size_t i = 0; i < own->part_count; i++)
        TRY(place_node(g, own->parts[i], &to_file));
    return LAMBERT_OK;
}

/* Without a scene graph, the blocks are the frames of an animation. The first is shown, with its
 * corner at the origin. */
static lambert_status add_default_root(vox_file *file) {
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

lambert_status vox_read(const model_source *source, model *result) {
    *result = (model){.unit_m = VOXEL_M, .knows_up = true, .to_y_up = transform_rotation(0, -90)};
    graph g = {.owner = source->owner, .result = result, .file.source = source};
    TRY(chunks_read(&g.file));
    TRY(g.file.node_count > 0 ? sort_ids(&g.file) : add_default_root(&g.file));

    size_t root;
    TRY(ALLOCATE(source->memory, g.infos, g.file.node_count, source->error));
    TRY(faces_begin(&g.merger, &g.file));
    TRY(find_node(&g.file, 0, &root));
    TRY(count_node(&g, root, 1));
    if (g.infos[root].triangle_count == 0)
        return FAIL_IN(source, "it has no voxels, or all of them are hidden");
    TRY(palette_to_materials(g.owner, &g.file, result));
    transform unmoved = transform_identity();
    return place_node(&g, root, &unmoved);
}
