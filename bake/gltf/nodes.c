#include "bake/gltf/nodes.h"

/* glTF allows no shear, and a map that flattens cannot be undone. Such a node keeps only its
 * origin, and the vertices below it take the rest. */
static transform make_regular(transform map) {
    vec3 x = vec_unit(map.x), y = vec_unit(map.y), z = vec_unit(map.z);
    double shear = fabs(vec_dot(x, y)) + fabs(vec_dot(y, z)) + fabs(vec_dot(z, x));
    if (shear < 1e-5 && isnormal((float)transform_determinant(&map)))
        return map;
    transform shift = transform_identity();
    shift.origin = map.origin;
    return shift;
}

static bool is_identity(const transform *map) {
    transform same = transform_identity();
    return vec_largest(vec_sub(map->x, same.x)) + vec_largest(vec_sub(map->y, same.y)) +
               vec_largest(vec_sub(map->z, same.z)) + vec_largest(map->origin) ==
           0;
}

/* The only section needs no node of its own if that would neither move nor hold anything. */
static bool root_is_idle(const lambert_scene *scene, const transform *map) {
    bool idle = is_identity(map);
    for (size_t i = 1; i < scene->node_count; i++)
        idle &= scene->nodes[i].parent != NO_PARENT;
    for (size_t i = 0; i < scene->part_count; i++)
        idle &= scene->parts[i].node != 0;
    return idle;
}

static cJSON *write_node(glb *g, const char *name, const transform *map, cJSON *siblings) {
    size_t index;
    cJSON *node = glb_append(g, GLB_NODES, cJSON_CreateObject(), &index);
    glb_index(g, siblings, NULL, index);
    glb_text(g, node, "name", name);
    double matrix[16] = {[15] = 1};
    const vec3 columns[] = {map->x, map->y, map->z, map->origin};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        vec_store(columns[i], &matrix[4 * i]);
    if (!is_identity(map))
        glb_numbers(g, node, "matrix", matrix, 16);
    return node;
}

lambert_status nodes_write(glb *g, const lambert_scene *scene, written_node **nodes) {
    TRY(ALLOCATE(g->memory, *nodes, scene->node_count, g->error));
    transform to_y_up = transform_rotation(0, scene->up.z > 0 ? -90 : 0);
    size_t index;
    cJSON *roots = glb_array(g, glb_append(g, GLB_SCENES, cJSON_CreateObject(), &index), "nodes");
    glb_index(g, g->root, "scene", index);
    for (size_t i = 0; i < scene->node_count; i++) {
        const scene_node *from = &scene->nodes[i];
        const written_node *parent = from->parent == NO_PARENT ? NULL : &(*nodes)[from->parent];
        written_node *to = &(*nodes)[i];
        transform local =
            make_regular(parent ? from->to_parent : transform_then(from->to_parent, to_y_up));
        to->to_world = parent ? transform_then(local, parent->to_world) : local;
        to->from_scene = transform_then(to_y_up, transform_inverse(&to->to_world));
        if (i > 0 || !root_is_idle(scene, &local))
            to->json =
                write_node(g, from->name, &local,
                           parent && parent->json ? glb_array(g, parent->json, "children") : roots);
    }
    return LAMBERT_OK;
}
