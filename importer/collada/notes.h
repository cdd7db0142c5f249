/* Collada: the unit and up axis, transforms and far positions in double precision, hidden nodes,
 * and the exporters' senses of transparency. Assimp reads a copy of the file in which the name of
 * each node and geometry starts with a number, which leads back to the notes taken here. */
#ifndef IMPORTER_COLLADA_NOTES_H
#define IMPORTER_COLLADA_NOTES_H

#include "importer/importer.h"

#define NUMBER_END '\x7F'

/* A node or a geometry. */
typedef struct element {
    size_t parent;
    transform to_parent; /* for a geometry, the shift that its positions have lost */
    bool is_node, is_in_extra, is_hidden, has_other_transform;
    size_t first_instance; /* of a geometry, from 1 */
    transform *bind_shape; /* of a node's skin, or NULL */
} element;

typedef struct notes {
    element *elements; /* the first stands for any that has no number */
    size_t count, open;
    buffer copy;
    const char *copied_to; /* in the file */
    const char *positions; /* the tag of the open geometry's array */
    const char *image_path;
    const char *source_id, *array_id; /* of the open <source>, and of its array */
    name_table morphs;        /* the ids of their controllers, to the offsets of their sources */
    name_table vertex_counts; /* by the ids of geometries */
    name_table bind_shapes;   /* the ids of controllers, to the offsets of their matrices */
    size_t unweighted;        /* vertices of the open skin */
    bool has_asset, has_scene, has_holes, is_from_google, is_from_max, has_transparency_inverted;
} notes;

/* Replaces a file of version 1.3 with one of 1.4, and leaves a later one alone. */
lambert_status collada_upgrade(importer *im);

/* Replaces the file with its copy, and takes the notes. */
lambert_status collada_amend(importer *im);

#endif
