/* Assembles a model from what a format's reader finds: checks meshes, triangulates their polygons,
 * places them by nodes, and counts their instances against the limit of triangles. */
#ifndef SCENE_MODEL_BUILDER_H
#define SCENE_MODEL_BUILDER_H

#include "scene/model/source.h"

/* Set `source` and `result`, and zero the rest. The reader fills in the result's materials, unit
 * and axes itself. What is built lies in the source's `owner`. */
typedef struct model_builder {
    const model_source *source;
    model *result;
    bool has_float_shifts; /* the nodes' translations were rounded to single precision */

    model_instance *placed; /* for each node, what its instances share */
    uint32_t *numbers;      /* each given vertex's number in its mesh, from 1; 0 between meshes */
    size_t number_count;
    triangulator ears;
} model_builder;

/* A mesh as a file gives it, unchecked. Attributes that it lacks are NULL. */
typedef struct polygon_mesh {
    size_t vertex_count, corner_count, face_count;
    const vec3 *positions, *normals;
    const texcoord *uvs[UV_SETS]; /* v runs down from the top of the image */
    const color4 *colors;         /* linear, from 0 to 1 */
    const uint32_t *corners;      /* the vertices of all faces; NULL for 0, 1, 2 and so on */
    const uint32_t *face_sizes;   /* NULL if all faces are triangles */
    size_t material;              /* one that the result has already */
} polygon_mesh;

/* Copies a mesh without its unused vertices, and tells its material of its vertex colours. A normal
 * or texture coordinate that is not finite counts as none. */
lambert_status model_add_mesh(model_builder *builder, const polygon_mesh *from,
                              const model_mesh **mesh);

/* Adds a node below an earlier one, or below 0, and gives its number. Its name is copied. */
lambert_status model_add_node(model_builder *builder, model_node node, size_t *number);

/* Places a mesh at a node, or at 0, and names it after that node. `to_node` is a further transform,
 * or NULL. A mesh without triangles is left out. */
lambert_status model_add_instance(model_builder *builder, const model_mesh *mesh, size_t node,
                                  const transform *to_node);

/* Fails if no instance has been added. */
lambert_status model_finish(const model_builder *builder);

#endif
