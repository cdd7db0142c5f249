/* FBX: what Assimp drops or rounds is taken from the file's records. That is the axes and the unit,
 * the nodes' transforms and visibility, each instance's own materials, and far vertices. */
#ifndef IMPORTER_FBX_OBJECTS_H
#define IMPORTER_FBX_OBJECTS_H

#include "importer/importer.h"
#include "scene/model/fbx.h"

typedef enum property {
    TRANSLATION,
    ROTATION,
    SCALING,
    ROTATION_OFFSET,
    ROTATION_PIVOT,
    SCALING_OFFSET,
    SCALING_PIVOT,
    PRE_ROTATION,
    POST_ROTATION,
    ROTATION_ORDER,
    ROTATION_ACTIVE,
    ONLY_FOR_LIMITS,
    INHERIT_TYPE,
    MESH_TRANSLATION,
    MESH_ROTATION,
    MESH_SCALING,
    VISIBILITY,
    INHERITS_VISIBILITY,
    SHOW,
    DIFFUSE,
    DIFFUSE_FACTOR,
    EMISSIVE,
    EMISSIVE_FACTOR,
    TRANSPARENT,
    TRANSPARENT_FACTOR,
    OPACITY,
    SPECULAR,
    SPECULAR_FACTOR,
    EXPONENT,
    REFLECTION_FACTOR,
    METALLIC,
    ROUGHNESS,
    IS_GLOSSINESS,
    TEXTURE_ROTATION,
    RIGHT_AXIS,
    RIGHT_SIGN,
    UP_AXIS,
    UP_SIGN,
    FRONT_AXIS,
    FRONT_SIGN,
    UNIT_CM,
    PROPERTY_COUNT
} property;

/* Whether a node's rotation is applied before or after its parent's scale, or ignores that. */
enum { INHERIT_SCALE_FIRST, INHERIT_MATRIX, INHERIT_NO_SCALE };

typedef enum object_kind {
    OTHER,
    MODEL,
    GEOMETRY,
    MATERIAL,
    TEXTURE,
    LAYER,
    KIND_COUNT
} object_kind;

typedef struct object {
    int64_t id;
    object_kind kind;
    const char *name;
    vec3 *values; /* the properties of a model, a material or a layer */

    /* A geometry. */
    bool has_faces; /* or curved surfaces */
    bool is_curved;
    vec3 origin;                    /* subtracted from its vertices */
    const struct object *first_use; /* the model whose materials Assimp gives it */

    /* A material or a texture. */
    const char *image;
    bool is_lambert;
    uint32_t number; /* among the importer's materials, from 1 */

    /* A model. */
    bool is_lod_group;
    struct object *geometry, **children, **materials;
    size_t child_count, material_count;
} object;

typedef struct notes {
    vec3 settings[PROPERTY_COUNT], defaults[PROPERTY_COUNT];
    object *objects; /* the root has the id 0 */
    size_t count;
    bool is_from_blender;
} notes;

/* Reads the settings and objects into the notes, and moves far vertices near the origin. */
lambert_status fbx_amend(importer *im);

object *find_object(const notes *n, int64_t id);

/* Replaces a file of version 6 with a text of version 7. */
lambert_status fbx_upgrade(importer *im);

/* A value that is no number gives 0. */
double fbx_number(fbx_value value);

/* Whether the type of a geometry, or of a model in version 6, is that of a curved surface. */
bool fbx_is_curved(fbx_value type);

#endif
