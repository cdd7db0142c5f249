/* The steps that build a scene from a config, and the state that they share. */
#ifndef SCENE_BUILD_H
#define SCENE_BUILD_H

#include "scene/config/config.h"
#include "scene/material/transmission.h"
#include "scene/model/model.h"

/* A rectangle in a side of a box. Sides 0 to 5 lie at the min and max of x, then y, then z. */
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
    bool knows_up;         /* some model says which way is up */
    char *model_path;      /* absolute path of the model being added; NULL until a part needs it */
    entity_list entities;  /* of the models added so far, in scene coordinates */
    name_table grid_names; /* of the models' grids so far, to indices of the scene's */
    piece_list *pieces;    /* by section: a room's sides in order, or an opening's panes */
} scene_builder;

/* A colour of luminance 1 times `amount`. */
static inline vec3 tinted(vec3 color, double amount) {
    return vec_scale(color, amount / luminance(color));
}

/* ---- scene.c ---- */

/* Creates a shallow copy of `like`, an empty scene or the one to edit, with one reference. */
lambert_status scene_create(const lambert_scene *like, lambert_scene **scene, lambert_error *error);

void solver_build(scene_builder *builder);

/* ---- arrays.c ---- */

/* The path in messages of a scene made from arrays, and the name of its object and sensors. */
#define ARRAYS_NAME "arrays"

/* Checks the triangles, of which there must be at least one, and copies them into `owner`. */
lambert_status arrays_to_model(arena *owner, const lambert_arrays *arrays, model *result,
                               lambert_error *error);

/* Adds the sensors of the builder's arrays, if any. The scene must have no sensors yet. */
lambert_status arrays_add_sensors(scene_builder *builder);

/* ---- entities.c ---- */

/* The models' lights and cameras in scene coordinates, named as their sections; shared by edits. */
typedef struct entity_table {
    entity_list all;
    name_table names[SECTION_KINDS]; /* to indices of `all` */
} entity_table;

/* Transforms the lights and cameras of one [model] section, and adds them to the builder's. */
lambert_status entities_add(scene_builder *builder, const config_section *section,
                            const entity_list *own, const transform *to_scene);

/* Gives each entity a section, after the config's own sections. Needs the outline. */
lambert_status entities_create_sections(scene_builder *builder);

/* Restores the model's keys in a light that an edit removed and added again. A camera stays empty,
 * and so frames the scene. */
lambert_status entities_restore_light_keys(const lambert_scene *scene, lambert_error *error);

/* Whether any model has a light that is on. */
bool entities_emit_light(const lambert_scene *scene);

/* A camera's up vector: its model's until the camera is moved, else the scene's. */
vec3 entities_camera_up(const lambert_scene *scene, const config_section *camera);

/* Appends sections that turn off the models' lights that edits removed, since loading would bring
 * them back. */
lambert_status entities_write_removed(arena *owner, const lambert_scene *scene, buffer *text,
                                      lambert_error *error);

/* ---- animation.c ---- */

/* Checks the animated keys, and evaluates the config at the scene's frame. That is the first key
 * frame, unless the scene was already animated. */
lambert_status animation_build(scene_builder *builder);

/* Whether any section of that kind has an animated key. */
bool animation_changes(const scene_config *config, section_kind kind);

/* ---- shape/geometry.c and shape/shapes.c ---- */

lambert_status triangles_build(scene_builder *builder);

/* Subtracts the openings from the rooms' sides, and fills the builder's `pieces`. */
lambert_status openings_cut(scene_builder *builder);

/* The number of triangles in a quad, box, room or opening; 0 for other sections. */
size_t shape_triangle_count(const scene_builder *builder, const config_section *section);

/* Adds a quad, box, room or opening. The scene's arrays need two vertices for each triangle. */
lambert_status shape_add(scene_builder *builder, const config_section *section);

/* ---- shape/hierarchy.c ---- */

/* Adds a section's root and, if it has a model, that model's nodes. */
lambert_status nodes_add(scene_builder *builder, const config_section *section, transform to_scene,
                         const model *source);

/* Copies a model's face names and roles. Call it before adding the model's triangles. */
lambert_status faces_add_info(scene_builder *builder, const model *source);

/* Starts a part of `node` for the next triangles. `gltf_number` is that of their material. */
lambert_status part_begin(scene_builder *builder, const config_section *section, size_t node,
                          size_t gltf_number);

/* ---- shape/hulls.c and shape/solids.c ---- */

/* Removes the triangles of outline hulls. Needs the outline's bounds, and slots for materials. */
lambert_status hulls_remove(scene_builder *builder);

/* Sets the scene's `exit_sides`. Needs the materials, the tree, and the lights and sensors. */
lambert_status solids_find(scene_builder *builder);

/* ---- material/materials.c ---- */

typedef struct material_slot {
    model_material own;
    const config_entry *reference; /* the key that names the material; NULL if `own` defines it */
    bool used;                     /* by some triangle */
    uint32_t index;                /* among the scene's materials, if used */
    transmission_sums transmission;
} material_slot;

/* The materials that the geometry defines or names, before [material] sections are applied. Edits
 * share the slots. */
typedef struct material_slots {
    material_slot *items;
    size_t count;
    name_table defined; /* names to the slots that define a material */
    uint32_t *used;     /* the slots that triangles use, in order of first use */
    size_t used_count;
    scene_texture (*bound_maps)[MAP_KINDS]; /* by material, with those that its section turns off */
} material_slots;

/* Creates the slots. Until materials_finish, a triangle's material is the index of a slot. */
lambert_status materials_begin(scene_builder *builder);

/* Gives the slot of a material that a model defines. */
lambert_status material_define(scene_builder *builder, const model_material *material,
                               uint32_t *slot);

/* Gives the slot of the material that a key names, or else of a default one named `object`. */
lambert_status material_reference(scene_builder *builder, const config_section *section, key_id key,
                                  const char *object, uint32_t *slot);

/* Resolve slots and [material] sections to the scene's materials: on loading, and after an edit. */
lambert_status materials_finish(scene_builder *builder);
lambert_status materials_rebuild(scene_builder *builder);

/* The scene's first material of that name, or NULL. */
const scene_material *material_find(const lambert_scene *scene, const char *name);

/* A material's emission without the maintenance factor, as its key would give it. */
static inline vec3 emission_when_new(const lambert_scene *scene, const scene_material *aged) {
    return vec_scale(aged->emission, 1 / scene->maintenance_factor);
}

/* ---- blinds.c ---- */

/* Lists the groups. Until materials_finish, their materials are slots. */
lambert_status blinds_begin(scene_builder *builder);

/* Finds the glass that each covers. Needs the materials and the outline. */
lambert_status blinds_finish(scene_builder *builder);

/* ---- material/maps.c and material/optics.c; a `section` may be NULL ---- */

/* Loads a map's image. Without one, `to` is left alone. */
lambert_status map_load(scene_builder *builder, const model_map *from, scene_texture *to);

/* Loads a material's maps, which must be zero. */
lambert_status maps_bind(scene_builder *builder, const model_material *own,
                         const config_section *section, scene_texture maps[MAP_KINDS]);

/* Gives the last warnings about textures, once the triangles have their materials. */
void maps_finish(const scene_builder *builder);

/* Fails if an edit has given, replaced or taken away a section's texture. */
lambert_status maps_check_unchanged(const scene_builder *builder);

/* How a material falls short of its model's. */
typedef enum material_loss {
    LOSS_WHITE,     /* its colour would have reflected all light */
    LOSS_GLASS,     /* see transmission_mix */
    LOSS_LAYOUT,    /* see LAYOUT_SLOTS */
    LOSS_ROUGHNESS, /* it is given, but has no lobe to spread */
    LOSS_KINDS
} material_loss;

/* Sets all that a material does to light. It has only its name and its maps so far. */
lambert_status optics_resolve(const material_slot *slot, const config_section *section,
                              scene_material *material, bool losses[LOSS_KINDS],
                              lambert_error *error);

/* ---- light/lights.c and light/mounting.c ---- */

/* Reads the files that lights name, before the lights are first built. */
lambert_status luminaires_load(scene_builder *builder);

/* Warns of groups without lights. */
lambert_status groups_check(scene_builder *builder);

lambert_status lights_count(const scene_config *config, size_t *count, lambert_error *error);
lambert_status lights_build(scene_builder *builder);

/* Makes each light that lies in a surface shine on one side of it. Needs the materials. */
lambert_status lights_mount(scene_builder *builder);

/* ---- light/daylight.c ---- */

lambert_status north_build(scene_builder *builder);

/* Reads the image that the [sky] names, before the daylight is first built. */
lambert_status daylight_load_image(scene_builder *builder);
lambert_status daylight_build(scene_builder *builder);

/* Whether sun and sky are those of the weather at the [sun]'s time. */
bool daylight_follows_weather(const scene_config *config);

/* Whether a key has no effect for that reason. */
bool weather_replaces(const scene_config *config, key_id key);

/* Warns of the keys of sun and sky that are given, but have no effect. */
void daylight_check_keys(const scene_builder *builder);

#define REPLACED_BY_WEATHER "%s has no effect: the [weather] gives place, sun and sky"

/* ---- weather/weather.c ---- */

/* Builds the weather, before the daylight. Its file is read unless the scene has a weather. */
lambert_status weather_build(scene_builder *builder);

/* ---- bare/up.c ---- */

/* Makes z the scene's up axis, if it seems to be a bare model's. Needs the geometry. */
lambert_status bare_guess_up(scene_builder *builder);

/* ---- bare/camera.c and bare/lighting.c; both need the cameras and the triangle tree ---- */

/* Moves a bare model's camera inside, if the model is an interior. */
lambert_status bare_enter_interior(scene_builder *builder);

/* Adds lights to the config of a bare model, unless it `has_lamps` or its emitters light it. */
lambert_status bare_add_lights(scene_builder *builder, bool has_lamps);

/* ---- shape/outline.c and cameras.c ---- */

/* Measures the scene's bounds and chooses its default view. Needs the geometry. */
lambert_status outline_build(scene_builder *builder);

/* Builds the cameras, and adds a [camera] to a config that has none. Needs the outline. */
lambert_status cameras_build(scene_builder *builder);

/* Warns of a setting that adds a camera, but probably misspells an existing one. */
void cameras_check_names(const scene_builder *builder);

/* ---- sensor/sensors.c and sensor/points.c ---- */

enum { MAX_SENSORS = 10000000 };

lambert_status sensors_build(scene_builder *builder);

/* Adds the grids of a [model] section's file, after those of the [sensors] sections. */
lambert_status sensors_add_model(scene_builder *builder, const config_section *section,
                                 const model *source, const transform *to_scene);

/* Adds the zones that the names of the scene's grids form, once it has all grids. */
lambert_status zones_build(scene_builder *builder);

/* Subtracts a list's number of points from `*capacity`, or fails, in constant memory. */
lambert_status points_precount(const char *path, size_t *capacity, lambert_error *error);

/* Adds sensors of that name to the scene, which may grow to `limit` of them. */
lambert_status points_read(lambert_scene *scene, line_reader *lines, const char *name, size_t limit,
                           lambert_error *error);

#endif
