/* Assembles a model from what a format's reader finds: checks meshes, triangulates their polygons,
 * places them by nodes, and counts their instances against the limit of triangles. */
#ifndef SCENE_MODEL_BUILDER_H
#define SCENE_MODEL_BUILDER_H

#include "scene/model/source.h"

/* ---- Triangulation ---- */

/* Working memory, kept from one polygon to the next. Start with all but `memory` zero. */
typedef struct triangulator {
    arena *memory;
    struct polygon_corner *corners;
    const struct polygon_corner **by_x; /* the corners sorted by x, to find those inside an ear */
    size_t count;
} triangulator;

/* Writes the vertices of count - 2 triangles with the polygon's winding. The polygon may be concave
 * or warped, and may touch itself, as around a hole. A convex quad is split from corner 0 to 2. */
lambert_status polygon_triangulate(triangulator *ears, const vec3 *positions,
                                   const uint32_t *vertices, size_t count,
                                   model_triangle *triangles, lambert_error *error);

/* ---- The builder ---- */

/* Set `source` and `result`, and zero the rest. The reader fills in the result's materials, unit
 * and axes itself. What is built lies in the source's `owner`. */
typedef struct model_builder {
    const model_source *source;
    model *result;
    bool has_float_shifts;  /* the nodes' translations were rounded to single precision */
    bool keys_are_vertices; /* there is one part, whose corners are equal if their keys are */

    model_instance *placed; /* for each node, what its instances share */
    model_mesh *mesh;       /* the one that faces are added to */
    bool is_part;           /* `mesh` is still to be placed, at `part_node` */
    size_t part_node;
    uint32_t material; /* of the next face */
    uint32_t *latest;  /* for each key of a corner, the vertex that it had last */
    size_t key_count;
    uint32_t *corners; /* the vertices of the open face */
    size_t corner_count, face_count;
    triangulator ears;
} model_builder;

/* ---- Whole meshes, which nodes may share ---- */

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

/* Does the same checks on a mesh that a reader has filled itself, without unused vertices. */
lambert_status model_check_mesh(const model_builder *builder, model_mesh *mesh);

/* Adds a node below an earlier one, or below 0, and gives its number. Its name is copied. */
lambert_status model_add_node(model_builder *builder, model_node node, size_t *number);

/* Adds a node that only names what lies under it. */
static inline lambert_status model_add_object(model_builder *builder, const char *name,
                                              size_t parent, size_t *number) {
    return model_add_node(builder, (model_node){name, parent, transform_identity()}, number);
}

/* Places a mesh at a node, or at 0, and names it after that node. `to_node` is a further transform,
 * or NULL. A mesh without triangles is left out. */
lambert_status model_add_instance(model_builder *builder, const model_mesh *mesh, size_t node,
                                  const transform *to_node);

/* ---- Instead of whole meshes: parts, which are built face by face and placed once ---- */

/* Attributes that a corner lacks are NULL. */
typedef struct face_corner {
    size_t key; /* corners with the same key and attributes may share a vertex; keep it small */
    const vec3 *position, *normal;
    const texcoord *uvs[UV_SETS];
    const color4 *color; /* of a part: opaque sRGB, in which white is 1, 255 or 65535 */
} face_corner;

/* Makes the faces that follow part of a node, or of 0, with a material that the result has. */
lambert_status model_begin_part(model_builder *builder, size_t node, size_t material);

/* Gives the part's further faces another material. All of its materials must be without a name. */
static inline void model_use_material(model_builder *builder, size_t material) {
    builder->material = (uint32_t)material;
}

lambert_status model_add_corner(model_builder *builder, const face_corner *corner);

/* Makes a face of the corners since the last face, which must be at least 3. */
lambert_status model_end_face(model_builder *builder);

/* Completes the model. Fails if it has no faces. */
lambert_status model_finish(model_builder *builder);

#endif
