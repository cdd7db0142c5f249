#include "sim/geometry/geometry.h"

#include "sim/geometry/bvh.h"
#include "sim/geometry/materials.h"

lambert_status geometry_update_attributes(lambert_solution *solution, lambert_error *error) {
    return buffer_write(solution->attributes, 0, solution->mesh.count, solution->mesh.attributes,
                        error);
}

/* Marks the faces that coincide with others, so that only rays which hit those look for a winner.
 */
static lambert_status mark_covered(lambert_solution *solution, size_t leaf_count,
                                   workspace *scratch, lambert_error *error) {
    mesh *m = &solution->mesh;
    device_buffer *found;
    uint *coplanar_losses;
    TRY(BUFFER_CREATE(&scratch->device, &found, uint, m->count, NULL, error));
    TRY(ALLOCATE(&scratch->host, coplanar_losses, m->count, error));
    device_launch launch = {.kernel = "find_coplanar", .items = 4 * leaf_count, .rays_per_item = 8};
    launch_geometry(&launch, solution);
    LAUNCH_ARGS(&launch, VALUE(uint, (uint)launch.items), found);
    TRY(device_run(solution->device, &launch, error));
    TRY(buffer_read(found, 0, m->count, coplanar_losses, error));
    for (size_t i = 0; i < m->count; i++)
        m->attributes[i].coplanar_losses = coplanar_losses[i];
    return geometry_update_attributes(solution, error);
}

lambert_status geometry_upload(lambert_solution *solution, workspace *scratch,
                               lambert_error *error) {
    mesh *m = &solution->mesh;
    device_pool *kept = &solution->kept.device;
    bvh tree;
    TRY(mesh_build(solution->scene, m, &solution->kept.host, &scratch->host, error));
    arena_release(&scratch->host);
    TRY(paints_upload(solution, &scratch->host, error));
    arena_release(&scratch->host);
    TRY(bvh_build(m, &tree, &scratch->host, error));
    TRY(BUFFER_CREATE(kept, &solution->nodes, bvh_node, tree.node_count, tree.nodes, error));
    TRY(BUFFER_CREATE(kept, &solution->leaves, bvh_leaf, tree.leaf_count, tree.leaves, error));
    TRY(BUFFER_CREATE(kept, &solution->attributes, triangle_attributes, m->count, m->attributes,
                      error));
    return mark_covered(solution, tree.leaf_count, scratch, error);
}
