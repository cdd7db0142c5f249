/* What the parts of the glTF reader share. Start reading at nodes.c. */
#ifndef SCENE_MODEL_GLTF_READER_H
#define SCENE_MODEL_GLTF_READER_H

#include "base/child.h"
#include "scene/model/builder.h"
#include "scene/model/gltf/document.h"

/* ---- accessors.c ---- */

/* Elements in a buffer view, whose components have a GL type. */
typedef struct strided_array {
    const char *bytes; /* NULL stands for zeros */
    size_t stride;
    int type;
} strided_array;

/* An accessor whose elements have been checked to lie in their buffers. */
typedef struct gltf_accessor {
    size_t count, sparse_count;
    int width; /* the components of an element */
    bool is_normalized;
    strided_array dense, sparse_indices, sparse_values;
} gltf_accessor;

typedef struct gltf_reader {
    const model_source *source;
    gltf_document document;
    model_builder builder;
    child_process draco;
    bool *is_sorted;   /* by accessor: its sparse indices have been checked */
    uint32_t *numbers; /* by index: a vertex's number in its mesh, from 1; 0 between meshes */
    size_t number_count;
    gltf_uv_sets *uv_sets;              /* by material */
    image_source *images;               /* each filled when first needed */
    size_t *light_users, *camera_users; /* by definition: the number of its last entity, or 0 */
} gltf_reader;

/* Opens an accessor that needs at least `width` components. It lasts as long as `scratch`. */
lambert_status gltf_open_accessor(gltf_reader *reader, const cJSON *number, int width,
                                  arena *scratch, gltf_accessor *accessor);

/* The count that an accessor declares, without opening it; 0 if there is no such accessor. */
uint64_t gltf_accessor_count(const gltf_document *document, const cJSON *number);

/* The bytes of a component of a GL type; 0 for an unknown type. */
size_t component_size(int type);

/* Reads an element, up to `width` components of it. Any that the accessor lacks are left alone. */
void accessor_read(const gltf_accessor *accessor, size_t index, double *values, int width);

/* Reads an element as an index; UINT32_MAX if it can be none. */
uint32_t accessor_index(const gltf_accessor *accessor, size_t index);

/* ---- extensions.c ---- */

/* Refuses a required extension that is not understood, and notes those that are left out. */
lambert_status gltf_check_extensions(const gltf_document *document);

/* ---- materials.c ---- */

/* Reads all materials in their order, and adds one for primitives without a material. */
lambert_status gltf_read_materials(gltf_reader *reader);

/* ---- meshes.c ---- */

/* What deforms a mesh at one node. */
typedef struct gltf_pose {
    const cJSON *weights;    /* of the morph targets, or NULL */
    const transform *joints; /* from the bind pose to the instance's frame; NULL without a skin */
    size_t joint_count;
} gltf_pose;

/* The triangles that a primitive declares. Points and lines have none. */
uint64_t gltf_count_triangles(const gltf_document *document, const cJSON *primitive);

/* Gives NULL for a primitive without triangles. */
lambert_status gltf_read_primitive(gltf_reader *reader, const cJSON *primitive,
                                   const gltf_pose *pose, const model_mesh **mesh);

/* ---- entities.c ---- */

/* Adds a node's camera, and its light if the node is visible. */
lambert_status gltf_read_entities(const gltf_reader *reader, const cJSON *node,
                                  const model_instance *place, bool is_visible);

#endif
