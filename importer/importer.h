/* What the files of lambert-import share. A model is amended where Assimp would misread it, read by
 * Assimp, listed in the flat arrays here, corrected by its format, and sent to the parent. */
#ifndef IMPORTER_IMPORTER_H
#define IMPORTER_IMPORTER_H

#include "base/child.h"
#include "scene/model/external.h"

#include <assimp/scene.h>

child_handler answer_model, answer_exr, answer_kernels;

typedef struct import_material {
    external_material record;
    const char *name, *map_names[EXTERNAL_MAPS];
} import_material;

/* Node 0 is Assimp's root, and stands for the model as a whole. Nodes are in depth-first order. */
typedef struct import_node {
    const struct aiNode *from;
    const char *name;
    size_t parent;
    transform to_parent, to_file; /* the second is set after the format's corrections */
} import_node;

/* Instances are in the order of their nodes. */
typedef struct import_instance {
    uint32_t mesh, material;
    size_t node;
    transform to_node;
    bool is_hidden;
    const transform *bind_shape; /* takes a skin to its bind pose; may be NULL */
} import_instance;

/* Parts of a file that are not read, and would change the light. */
typedef enum omission {
    OMITS_MORPHS,
    OMITS_POSES,
    OMITS_SUBDIVISION,
    OMITS_TEXTURE_LAYERS,
    OMITS_TEXTURE_ROTATION,
    OMISSION_COUNT
} omission;

typedef struct importer {
    arena *memory;
    lambert_error *error;
    buffer file; /* in `file_memory`, which may be released once Assimp has read it */
    arena file_memory;
    void *notes;        /* what the format's `amend` leaves for its `correct` */
    const char *damage; /* what `amend` found, if that would explain a failure of Assimp */
    buffer warnings;
    bool omits[OMISSION_COUNT];

    const struct aiScene *scene;
    external_model head;
    import_material *materials;
    import_node *nodes; /* one more than the head counts */
    import_instance *instances;
} importer;

typedef struct import_format {
    const char *extension;
    lambert_status (*amend)(importer *im);
    lambert_status (*correct)(importer *im);
    unsigned post_processing;
} import_format;

extern const import_format fbx_format, collada_format, max_3ds_format;

#define REFUSE(im, ...) FAIL((im)->error, LAMBERT_BAD_INPUT, __VA_ARGS__)

/* A newline ends each warning. */
#define WARN(im, ...) buffer_print((im)->memory, &(im)->warnings, (im)->error, __VA_ARGS__)

/* Beyond this distance from the origin, floats are over 0.1 mm apart. */
#define FAR_M 1024.0

/* What to subtract from a mesh's vertices before Assimp rounds them to floats. */
static inline vec3 origin_for(vec3 first_vertex, double unit_m) {
    return vec_largest(first_vertex) * unit_m > FAR_M
               ? (vec3){round(first_vertex.x), round(first_vertex.y), round(first_vertex.z)}
               : (vec3){0};
}

static inline vec3 vec_of(struct aiVector3D v) {
    return (vec3){v.x, v.y, v.z};
}

static inline transform transform_of(const struct aiMatrix4x4 *m) {
    return (transform){
        {m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}, {m->a4, m->b4, m->c4}};
}

static inline transform translation(vec3 shift) {
    transform map = transform_identity();
    map.origin = shift;
    return map;
}

/* Sets each node's `to_file`. The root's transform holds Assimp's idea of the axes and the unit,
 * which the head replaces. */
static inline void place_nodes(const importer *im) {
    im->nodes->to_file = transform_identity();
    for (import_node *node = im->nodes + 1; node <= im->nodes + im->head.node_count; node++)
        node->to_file = transform_then(node->to_parent, im->nodes[node->parent].to_file);
}

/* ---- holes.c ---- */

/* Makes one ring of a face that runs twice through its outline, and then twice through each of its
 * holes. Any other face stays as it is. */
lambert_status bridge_holes(importer *im, const struct aiMesh *mesh, struct aiFace *face);

/* ---- materials.c ---- */

lambert_status list_materials(importer *im);

/* Reads a material's property, given as one of Assimp's AI_MATKEY_ triples, if it is there. */
bool get_number(const struct aiMaterial *from, const char *key, unsigned type, unsigned index,
                double *number);

/* The index of an embedded image, or SIZE_MAX. It is named "*0", "*1" and so on, or else by the
 * file that it came from. */
size_t find_embedded(const struct aiScene *scene, const char *name);

/* ---- meshes.c ---- */

/* Poses skinned meshes by their bones, and drops the doubles of partly transparent faces. */
lambert_status prepare_meshes(importer *im, const uint32_t *first_uses);

lambert_status send_mesh(const importer *im, const import_instance *instance);

#endif
