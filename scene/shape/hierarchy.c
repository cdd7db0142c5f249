/* Records the nodes, parts and faces that triangles came from, for reports and exports. */
#include "scene/build.h"

#include "base/paths.h"

static lambert_status add_node(scene_builder *builder, scene_node node) {
    lambert_scene *scene = builder->scene;
    TRY(text_own(&scene->memory, &node.name, builder->error));
    return APPEND(&scene->memory, scene->nodes, scene->node_count, builder->error, node);
}

lambert_status nodes_add(scene_builder *builder, const config_section *section, transform to_scene,
                         const model *source) {
    size_t root = builder->scene->node_count;
    builder->model_path = NULL;
    TRY(add_node(builder, (scene_node){section->name, NO_PARENT, to_scene}));
    for (size_t i = 0; source && i < source->node_count; i++) {
        const model_node *node = &source->nodes[i];
        TRY(add_node(builder, (scene_node){node->name, root + node->parent, node->to_parent}));
    }
    return LAMBERT_OK;
}

lambert_status faces_add_info(scene_builder *builder, const model *source) {
    lambert_scene *scene = builder->scene;
    uint32_t first = builder->face_count;
    if (!source->faces)
        return LAMBERT_OK;
    TRY(RESERVE(&scene->memory, scene->faces, first + source->face_count, builder->error));
    for (uint32_t i = (uint32_t)scene->described_face_count; i < first; i++)
        scene->faces[i] = scene_face_of(scene, i);
    for (size_t i = 0; i < source->face_count; i++) {
        scene_face own = source->faces[i];
        TRY(text_own(&scene->memory, &own.name, builder->error));
        scene->faces[first + i] =
            (scene_face){own.name, first + own.joins, first + own.partner, own.role};
    }
    scene->described_face_count = first + source->face_count;
    scene->is_enclosure |= source->is_enclosure;
    scene->wants_script_f |= source->wants_script_f;
    return LAMBERT_OK;
}

lambert_status part_begin(scene_builder *builder, const config_section *section, size_t node,
                          size_t gltf_number) {
    lambert_scene *scene = builder->scene;
    if (gltf_number && !builder->model_path)
        TRY(path_absolute(&scene->memory, config_file(section), &builder->model_path,
                          builder->error));
    return APPEND(&scene->memory, scene->parts, scene->part_count, builder->error,
                  (scene_part){node, scene->triangle_count,
                               gltf_number ? builder->model_path : NULL, gltf_number - 1});
}
