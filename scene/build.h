/* The steps that turn a config into a scene, and what they share. */
#ifndef SCENE_BUILD_H
#define SCENE_BUILD_H

#include "scene/config/config.h"
#include "scene/model/model.h"
#include "scene/scene.h"

/* A rectangle in a side of a box. Sides 0 to 5 lie at min x, max x, min y, max y, min z and max z.
 */
typedef struct side_piece {
    box3 box;
    int side;
} side_piece;

typedef struct piece_list {
    size_t count;
    side_piece *pieces;
} piece_list;

typedef struct scene_builder {
    lambert_scene *scene;
    arena scratch; /* released when the scene is built */
    const lambert_listener *listener;
    lambert_error *error;
    const lambert_arrays *arrays; /* NULL if the scene comes from a file */

    image_cache images;
    path_list dependencies; /* the files that were read, besides the models and sensor lists */
    uint32_t face_count;
    char *model_path;     /* anchored: that of the section being added, once a part has needed it */
    entity_list entities; /* of the models so far, in their places */
    piece_list *pieces;   /* by section: a room's sides in order, or an opening's panes */
} scene_builder;

/* ---- scene.c ---- */

/* A scene with one reference, and all else as in `like`: an empty scene, or the one to edit. */
lambert_status scene_create(const lambert_scene *like, lambert_scene **scene, lambert_error *error);

void solver_build(scene_builder *builder);

/* ---- arrays.c ---- */

/* Stands for the path of such a scene in messages, and names its object and its list of sensors. */
#define ARRAYS_NAME "arrays"

/* Checks the triangles, of which there is at least one, and copies them into memory of `owner`. */
lambert_status arrays_to_model(arena *owner, const lambert_arrays *arrays, model *result,
                               lambert_error *error);

/* Gives a scene that has none yet the sensors of the builder's arrays, if there are any. */
lambert_status arrays_add_sensors(scene_builder *builder);

/* ---- entities.c ---- */

/* In the scene's coordinates, each under the name of its section. Edits share it. */
typedef struct entity_table {
    entity_list all;
    name_table names[SECTION_KINDS]; /* to indices of `all` */
} entity_table;

/* Takes those of one [model] section. */
lambert_status entities_add(scene_builder *builder, const config_section *section,
                            const entity_list *own, const transform *to_scene);

/* Gives each a section, after the config's own. Needs the outline. */
lambert_status entities_create_sections(scene_builder *builder);

/* Gives a light that an edit started anew its model's keys again. A camera stays empty, and so
 * frames the scene. */
lambert_status entities_restore_light_keys(const lambert_scene *scene, lambert_error *error);

/* Whether one of them gives light as the model has it. */
bool entities_emit_light(const lambert_scene *scene);

/* Up for a camera: its model's idea of that while it has not been moved, else the scene's. */
vec3 entities_camera_up(const lambert_scene *scene, const config_section *camera);

/* Appends sections that turn off the lights which edits removed: loading brings them back. */
lambert_status entities_write_removed(arena *owner, const lambert_scene *scene, buffer *text,
                                      lambert_error *error);

/* ---- animation.c ---- */

/* Checks the keys that are given at frames, and sets the config to the scene's frame: the first
 * keyed one, unless the scene was animated before. */
lambert_status animation_build(scene_builder *builder);

/* Whether a section of that kind has a key at frames. */
bool animation_changes(const scene_config *config, section_kind kind);

/* ---- geometry.c, openings.c and shapes.c ---- */

lambert_status geometry_build(scene_builder *builder);

/* Makes the builder's pieces. */
lambert_status openings_cut(scene_builder *builder);

/* The number of triangles in a quad, box, room or opening; 0 for other sections. */
size_t shape_triangle_count(const scene_builder *builder, const config_section *section);

/* Adds one of those. The scene's arrays have room for it: two vertices a triangle. */
lambert_status shape_add(scene_builder *builder, const config_section *section);

/* ---- hierarchy.c ---- */

/* Adds a section's root and, if it has a model, that model's nodes. */
lambert_status nodes_add(scene_builder *builder, const config_section *section, transform to_scene,
                         const model *source);

/* Keeps what a model says of its faces, which are added next. */
lambert_status faces_add_info(scene_builder *builder, const model *source);

/* The triangles that are added next belong to that node. `gltf_number` is their material's. */
lambert_status part_begin(scene_builder *builder, const config_section *section, size_t node,
                          size_t gltf_number);

/* ---- stock.c and materials.c ---- */

typedef struct material_slot {
    model_material own;
    const config_entry *reference; /* the key that asked for it by name, if one did */
    bool used;                     /* by some triangle */
    uint32_t index;                /* among the scene's materials, if worn */
} material_slot;

/* Once loaded it is constant, and edits share it. */
typedef struct material_slots {
    material_slot *items;
    size_t count;
    name_table defined; /* the uses that bring a material, rather than ask for one */
    uint32_t *used;     /* the uses that triangles have, in the order of their first */
    size_t used_count;
} material_slots;

/* Until materials_finish, a triangle's material is the number of a use. */
lambert_status materials_begin(scene_builder *builder);

/* A material that a model brings. */
lambert_status material_define(scene_builder *builder, const model_material *material,
                               uint32_t *slot);

/* The material that the key names; if the key is not given, a plain one named `object`. */
lambert_status material_reference(scene_builder *builder, const config_section *section, key_id key,
                                  const char *object, uint32_t *slot);

/* Joins uses and [material] sections into the scene's materials: at first, and after an edit. */
lambert_status materials_finish(scene_builder *builder);
lambert_status materials_rebuild(scene_builder *builder);

/* The first of the scene's materials that a name means, or NULL. */
const scene_material *material_find(const lambert_scene *scene, const char *name);

/* As its key would give it: without the maintenance factor. */
static inline vec3 emission_when_new(const lambert_scene *scene, const scene_material *aged) {
    return vec_scale(aged->emission, 1 / scene->maintenance_factor);
}

/* ---- painting.c ---- */

/* ---- photometric.c and groups.c ---- */

/* Reads the files that lights name, before the lights are first built. */
lambert_status luminaires_load(scene_builder *builder);

/* Warns of groups without lights. */
lambert_status groups_check(scene_builder *builder);

/* ---- lights.c, daylight.c, outline.c, cameras.c and sensors.c ---- */

lambert_status north_build(scene_builder *builder);
lambert_status lights_count(const scene_config *config, size_t *count, lambert_error *error);
lambert_status lights_build(scene_builder *builder);
lambert_status sensors_build(scene_builder *builder);

/* Needs the geometry. */
lambert_status outline_build(scene_builder *builder);

/* Needs the outline. Adds a [camera] to a config that has none. */
lambert_status cameras_build(scene_builder *builder);

/* Warns of a setting that makes a new camera, but probably means another. */
void cameras_check_names(const scene_builder *builder);

/* Adds sun and sky to the config of a bare model, unless it is `lit`. Needs the cameras. */
lambert_status daylight_add_default(scene_builder *builder, bool lit);
lambert_status daylight_build(scene_builder *builder);

/* ---- grids.c ---- */

enum { MAX_SENSORS = 10000000 };

/* Takes a list's points from `*room`, or refuses them, without reading it into memory. */
lambert_status points_precount(const char *path, size_t *capacity, lambert_error *error);

/* Adds sensors of that name to the scene, which may grow to `limit` of them. */
lambert_status points_read(lambert_scene *scene, line_reader *lines, const char *name, size_t limit,
                           lambert_error *error);

/* A colour of luminance 1 times `amount`. */
static inline vec3 tinted(vec3 color, double amount) {
    return vec_scale(color, amount / luminance(color));
}

#endif
