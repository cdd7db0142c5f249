/* A model file, checked and triangulated, in the file's own units and axes. */
#ifndef SCENE_MODEL_MODEL_H
#define SCENE_MODEL_MODEL_H

#include "scene/scene.h"
#include "scene/texture/cache.h"

#define WHITE ((vec3){1, 1, 1})

#define MODEL_EXTENSIONS                                                                           \
    ".obj, .gltf, .glb, .ply, .stl, .fbx, .3ds, .dae, .vox, .hbjson, .rad or .vs3"

enum { MAX_TRIANGLES = 50000000 };

typedef struct model_map {
    const image_source *source; /* NULL if there is no such map; valid while the scene loads */
    scene_texture layout;       /* without its image */
} model_map;

typedef struct model_material {
    const char *name;   /* NULL stands for no material */
    size_t gltf_number; /* its index in a glTF file, + 1; else 0 */
    bool has_color;
    vec3 reflectance, emission; /* finite, not negative, but a reflectance may reach 1 */
    model_map maps[MAP_KINDS];
    bool map_replaces_color; /* the reflectance only stands in for a missing colour map */
    bool ignores_alpha;      /* of its colour map */
    bool has_vertex_colors, has_vertex_alpha;
    bool is_single_sided;  /* cameras see through its back: glTF's default, and no other's */
    bool emits_both_sides; /* else from the front only */

    /* Partial opacity, such as glTF's alpha, MTL's d and Tr, or FBX's opacity: this fraction of the
     * light passes untinted at every angle, and the rest meets the surface. From 0 to 1. */
    double transparency;
    double cutoff; /* as in scene_material */

    /* As in scene_material, each from 0 to 1. Unless they are layered, they may add up to more. */
    vec3 specular, diffuse_transmittance;
    double roughness;
    bool is_layered;
    double grazing, metallic, translucency;
    bool may_be_height_map; /* its normal map, which the file calls a bump map */

    /* The fraction transmission * (1 - metallic) of the surface is glass, tinted by the reflectance
     * and colour map, and frosted by the roughness. */
    double transmission;
    model_map transmission_map;

    double emissivity; /* 0 if the file gives none */
} model_material;

static inline vec3 color_clamped(vec3 color) {
    return (vec3){clamp(color.x, 0, 1), clamp(color.y, 0, 1), clamp(color.z, 0, 1)};
}

/* What a dielectric of this refractive index reflects at normal incidence. */
static inline double reflectance_of_index(double index) {
    return (index - 1) * (index - 1) / ((index + 1) * (index + 1));
}

#define USUAL_INDEX 1.5

/* Gives a material glTF's layers. `weight` scales the dielectric's reflection at every angle. */
static inline void material_set_layers(model_material *m, vec3 f0, double weight, double metallic,
                                       double roughness) {
    m->is_layered = true;
    m->grazing = clamp(weight, 0, 1);
    m->specular = vec_scale(color_clamped(f0), m->grazing);
    m->metallic = clamp(metallic, 0, 1);
    m->roughness = clamp(roughness, 0, 1);
}

/* Gives a material Phong's highlight. A roughness map multiplies the exponent. */
static inline void material_set_phong(model_material *m, vec3 color, double exponent) {
    model_map *map = &m->maps[MAP_ROUGHNESS];
    exponent = clamp(exponent, 0, 1e30);
    m->specular = vec_scale(color, 1 / greater(vec_largest(color), 1));
    m->roughness = map->source ? 1 : roughness_of_exponent(exponent);
    map->layout.encoding = ENCODING_EXPONENT;
    map->layout.scale = (float)exponent;
}

/* Makes a map hold numbers rather than sRGB colours. */
static inline void map_set_linear(model_map *map, texture_channel channel) {
    map->layout.channel = channel;
    map->layout.encoding = ENCODING_LINEAR;
}

static inline void map_set_inverted(model_map *map, double scale) {
    map->layout.encoding = ENCODING_INVERTED;
    map->layout.scale = (float)scale;
}

typedef struct model_triangle {
    uint32_t vertex[3];
    uint32_t face; /* within the mesh */
} model_triangle;

/* Every vertex is finite, and a corner of some triangle. No two meshes share elements. */
typedef struct model_mesh {
    size_t vertex_count, triangle_count, face_count;
    vec3 *positions;
    vec3 *normals;          /* NULL if the file has none; of any length */
    texcoord *uvs[UV_SETS]; /* each NULL if the file has no such set */
    color4 *colors;         /* NULL if the file has none */
    model_triangle *triangles;
    size_t material;
    uint32_t *materials; /* of each triangle; NULL if all have `material` */
} model_mesh;

/* Nodes are numbered from 1, each after its parent; 0 stands for the model as a whole. */
typedef struct model_node {
    const char *name; /* NULL if the file gives it none */
    size_t parent;
    transform to_parent;
} model_node;

typedef struct model_instance {
    const model_mesh *mesh;
    const char *object; /* NULL if the file gives it no name */
    size_t node;
    transform to_file;
    double largest_shift; /* the largest translation of its nodes, in the file's units */
} model_instance;

/* Entities are the lights and cameras that a model holds. */
typedef enum entity_kind { ENTITY_POINT, ENTITY_SPOT, ENTITY_SUN, ENTITY_CAMERA } entity_kind;

typedef struct model_entity {
    entity_kind kind;
    const char *name;
    const char *alias; /* a second name, or NULL */
    vec3 position, forward, up;

    vec3 color;           /* not all 0 */
    double amount;        /* cd or lx, of the tinted light */
    double angle_degrees; /* a spot's full width, or a camera's vertical one */
    double softness;
    double aspect; /* width over height; 0 if it has none */
    double near;
    double view_height; /* of an orthographic camera; else 0 */
    bool is_fisheye;    /* the angle is then that across its circle */
} model_entity;

typedef struct entity_list {
    size_t count;
    model_entity *items;
} entity_list;

/* Transforms an entity's position and axes. Scaling changes neither intensity nor cone. */
static inline model_entity entity_transformed(model_entity from, const transform *map) {
    from.position = transform_point(map, from.position);
    from.forward = vec_unit(transform_vector(map, from.forward));
    from.up = vec_unit(transform_vector(map, from.up));
    return from;
}

typedef struct model_sensor {
    vec3 position, normal;
    double area; /* 0 if unknown */
} model_sensor;

typedef struct model_grid {
    const char *name;
    size_t count; /* at least 1 */
    model_sensor *sensors;
} model_grid;

typedef struct model {
    model_material *materials;
    size_t material_count;
    model_instance *instances;
    size_t instance_count;
    model_node *nodes;
    size_t node_count;
    entity_list entities;
    model_grid *grids;
    size_t grid_count;
    path_list dependencies; /* its .mtl files, buffers or included files */

    size_t vertex_count, triangle_count; /* over all instances */
    bool has_normals;
    bool has_double_positions; /* the file can hold more digits than single precision */

    /* Face names and roles, and View3D's controls; zero except for a .vs3 file. */
    size_t face_count;
    scene_face *faces;
    bool is_enclosure, wants_script_f;

    double unit_m;
    bool knows_up;         /* the format says which way is up, and `to_y_up` turns that to +y */
    bool is_up_by_package; /* against what the file states; see is_z_up_by_package */
    transform to_y_up;
} model;

bool model_format_known(const char *path);

/* A quick lower bound on a file's triangles, at most MAX_TRIANGLES + 1; 0 if unreadable. */
size_t model_precount(const char *path);

typedef struct model_request {
    const char *path;
    size_t min_triangles;
    model result; /* has at least one triangle */
} model_request;

/* Reads the requested models. On failure the message starts with a path, and `*failed` is the index
 * of the request. */
lambert_status models_read(arena *owner, model_request *requests, size_t count,
                           const lambert_listener *listener, size_t *failed, lambert_error *error);

/* ---- Terrain from a greyscale PNG image ---- */

typedef struct heightmap_options {
    double cell_m, white_m;
    bool smooth; /* else blocks */
} heightmap_options;

/* Gives a model without a material, whose origin is the south-west corner at the height of black.
 * Messages start with the path. */
lambert_status heightmap_read(arena *owner, const char *path, heightmap_options options,
                              model *result, lambert_error *error);

/* ---- The files around a model ---- */

/* Sets `*found` to the file that the file `path` calls `name`, or to NULL. The name may have
 * backslashes, URI escapes, Latin-1, and another letter case if only one file fits. Failing that,
 * ever shorter suffixes of the name are tried, also in a folder "textures". */
lambert_status search_beside(arena *owner, const char *path, const char *name, char **found,
                             lambert_error *error);

/* Whether a model lies in the folder "meshes" of a Gazebo model or a ROS package, where z is up,
 * and is not tilted by a pose in that model's SDF file. */
lambert_status is_z_up_by_package(arena *scratch, const char *path, bool *is_z_up,
                                  lambert_error *error);

/* Turns "my%20model.bin" into the file's name, in place. */
void decode_uri(char *uri);

#endif
