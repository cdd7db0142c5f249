/* A loaded scene: flat, read-only arrays in metres, joined by indices. All of it is checked:
 * numbers are finite, indices are in range and directions have unit length. */
#ifndef SCENE_SCENE_H
#define SCENE_SCENE_H

#include "base/digest.h"
#include "base/memory.h"
#include "base/vec.h"
#include "scene/light/sky.h"
#include "scene/material/glass.h"
#include "scene/model/transform.h"
#include "scene/photometry/luminaire.h"
#include "scene/texture/texture.h"

#include <stdatomic.h>

/* What a model's reflectance becomes if it reaches 1, at which a closed room never settles. */
#define LIMITED_REFLECTANCE 0.9

/* What a front does with radiant heat. */
typedef struct scene_thermal {
    double emissivity;    /* above 0, up to 1 */
    double temperature_k; /* negative if it follows from the flux */
    double heat_flux;     /* net W/m2 that leave; 0 if it is insulated, or has a temperature */
} scene_thermal;

/* Maps and vertex colours multiply its own values; scene/surface.h puts them together. */
typedef struct scene_material {
    const char *name;
    vec3 reflectance; /* from 0 to below 1; up to 1 with a colour map or vertex colours */
    vec3 emission;    /* cd/m2, from the front */
    scene_texture maps[MAP_KINDS];
    bool has_vertex_colors, has_vertex_alpha;
    double transparency; /* 1 - opacity */
    double cutoff;       /* if not 0, an opacity becomes 1 from here on, and 0 below */
    /* Glass has no paint and no emission. Its `reflectance` is of the light that does not pass. */
    scene_glass glass;
    scene_thermal thermal;
} scene_material;

/* As the file gave it: it may be doubled, or have no area. */
typedef struct scene_triangle {
    uint32_t vertex[3]; /* counter-clockwise from the front */
    uint32_t material;
    uint32_t face;    /* the polygon it was cut from, from 0; a face's triangles are adjacent */
    float rounding_m; /* how far reading the file in single precision may have moved a corner */
} scene_triangle;

typedef enum face_role {
    FACE_RADIATES,
    FACE_OBSTRUCTS, /* both of its sides count as backs */
    /* A mask, or the piece of its base that it covers. To other faces the pair is an obstruction,
     * and the two see nothing but each other. */
    FACE_MASKS,
} face_role;

typedef struct scene_face {
    const char *name; /* NULL if it goes by its number; no two of a model have the same */
    uint32_t joins;   /* the face that it is listed as: itself, or an earlier one that is */
    uint32_t partner; /* the other of such a pair */
    face_role role;
} scene_face;

#define NO_PARENT SIZE_MAX

/* Each section with triangles is a root, and its model's nodes follow it, each after its parent. */
typedef struct scene_node {
    const char *name; /* may be NULL */
    size_t parent;
    transform to_parent;
} scene_node;

/* A node's run of triangles, which ends where the next part begins. */
typedef struct scene_part {
    size_t node, first_triangle;
    const char *gltf;     /* the anchored path of the glTF file whose material it has, or NULL */
    size_t gltf_material; /* its index there */
} scene_part;

/* With c the cosine of the angle from `direction`, a point or spot light shines with
 * intensity * t^2, where t = clamp((c - cos_outer) / (cos_inner - cos_outer), 0, 1).
 * Equal cosines give a hard edge; a point light has both at -1. A photometric light shines with
 * intensity times its table, which ends within that edge. */
typedef struct scene_light {
    const char *name, *group; /* the latter may be NULL */
    vec3 position, direction;
    vec3 intensity; /* cd on the axis, or at a table's peak; tinted, dimmed and maintained */
    double cos_inner, cos_outer;
    /* Softens shadows only: they are those of a disc that faces the lit point. A point of the disc
     * that lies beyond a surface is drawn back to half the way there. */
    double radius_m;
    double full_cd; /* `intensity` when new and undimmed */
    double watts;   /* undimmed; 0 if unknown */

    /* The rest is zero unless it is photometric. */
    const luminaire *luminaire;
    uint64_t table_digest; /* for comparing copies that have outlived their scenes */
    vec3 c0;               /* across `direction`; C90 lies towards c0 x direction */
    luminous_opening opening;
} scene_light;

#define SUN_WIDTH_DEGREES 0.53

typedef struct scene_sun {
    vec3 direction;   /* towards it */
    vec3 illuminance; /* lx facing it, tinted; zero without a sun, or below the horizon */
} scene_sun;

/* At zenith angle Z above the horizon the luminance is horizon + (zenith - horizon) cos Z,
 * times the pattern. */
typedef struct scene_sky {
    vec3 zenith, horizon, ground; /* cd/m2; all zero without a sky */
    sky_pattern pattern;
} scene_sky;

typedef struct scene_camera {
    const char *name;
    vec3 position;
    vec3 right, up, forward; /* orthonormal; right = forward x up */
    double target_m;         /* along `forward`: to its target, else to the scene's middle */
    double fov_degrees;      /* vertical */
    double view_height_m;    /* if not 0, it is orthographic and the angle does not count */
    double near_m;           /* along `forward` */
    uint32_t width, height;
    double exposure_stops; /* from the automatic exposure */
    double white;          /* cd/m2 shown as white; 0 for automatic exposure */
} scene_camera;

/* The metres from the bottom to the top of its view, 1 m ahead. */
static inline double camera_span(const scene_camera *camera) {
    return camera->view_height_m > 0 ? camera->view_height_m
                                     : 2 * tan(radians(camera->fov_degrees) / 2);
}

typedef struct scene_sensor {
    vec3 position, normal;
    const char *name; /* of its section */
} scene_sensor;

/* A [sensors] section, or a zone of grids. */
typedef struct scene_grid {
    const char *name;
    size_t first, count;  /* its sensors; a zone has none of its own */
    size_t columns, rows; /* 0 unless it is a grid */
    vec3 corner, edge1, edge2;
    size_t member_count;
    size_t *members; /* a zone's grids */
} scene_grid;

typedef enum scene_quality { QUALITY_DRAFT, QUALITY_NORMAL, QUALITY_FINAL } scene_quality;

enum { BOUNCES_UNLIMITED = -1 };

typedef struct scene_solver {
    scene_quality quality;
    double patch_size_m; /* 0: follows from the quality */
    double tolerance;    /* a share, not a percentage; 0: follows from the quality */
    int bounces;         /* 0 is direct light only */
    uint32_t seed;
} scene_solver;

/* The model or room whose least extent is the largest. */
typedef struct scene_main_object {
    const char *name; /* of its section; NULL if the scene has neither */
    box3 bounds;
    double unit_m;           /* of its file */
    bool is_model, is_sized; /* the latter: by `units` or `scale` */
} scene_main_object;

typedef struct scene_file {
    const char *path;
    char *absolute_path;
} scene_file;

/* An edited scene has the very arrays of vertices, triangles and sensors that the loaded one has,
 * and its materials in the same order. */
struct lambert_scene {
    arena memory;
    atomic_size_t *references;
    const lambert_scene *loaded; /* owns all that edits leave alone; NULL if this is that scene */
    const lambert_scene *keyed;  /* owns all that scene_at_frame leaves alone, if that made this */

    /* What edits start from. Only this layer looks inside. */
    struct scene_config *config;
    struct material_slots *slots;
    struct entity_table *entities;
    struct luminaire_cache *luminaires;
    struct scene_outline *outline;

    bool is_from_arrays; /* its path is then no file's */
    const char *path;
    char *absolute_path; /* from the root, so that the working folder no longer matters */
    size_t file_count;
    scene_file *files; /* those that the config names, in its order; then their companions */
    vec3 up, north;    /* at right angles */
    double maintenance_factor; /* which lights and emission already have */
    scene_solver solver;

    /* Lights, daylight and cameras are those of `frame`. A loaded scene stands at its first keyed
     * frame, or at 0 if it has none; an edit of an animated scene stays where that was. */
    bool is_animated;
    long frame;
    size_t key_frame_count;
    long *key_frames; /* every frame at which some key is given, ascending */

    size_t vertex_count;
    vec3 *positions;
    vec3 *normals; /* for shading; zero where a vertex has none, NULL if no vertex has one */
    texcoord *uvs[UV_SETS]; /* NO_UV where a vertex has none, NULL if no vertex has that set */
    color4 *colors;         /* white where a vertex has none, NULL if no vertex has one */

    scene_main_object main_object;

    size_t triangle_count; /* may be 0 */
    scene_triangle *triangles;

    /* The faces up to the last of a .vs3 file, if there is one; see scene_face_of. */
    size_t described_face_count;
    scene_face *faces;
    bool is_enclosure, wants_script_f; /* its `encl` and `emit` */

    size_t node_count, part_count;
    scene_node *nodes;
    scene_part *parts;

    size_t material_count;
    scene_material *materials;

    size_t light_count;
    scene_light *lights;
    scene_sun sun;
    scene_sky sky;
    double surroundings_k; /* negative if it is not given */

    size_t camera_count; /* at least 1 */
    scene_camera *cameras;

    size_t sensor_count;
    scene_sensor *sensors;
    size_t grid_count;
    scene_grid *grids; /* the sections, then the zones */
};

static inline scene_face scene_face_of(const lambert_scene *scene, uint32_t face) {
    return face < scene->described_face_count ? scene->faces[face]
                                              : (scene_face){.joins = face, .partner = face};
}

static inline const scene_part *scene_part_of(const lambert_scene *scene, size_t triangle) {
    const scene_part *first = scene->parts;
    for (size_t count = scene->part_count; count > 1; count -= count / 2)
        if (first[count / 2].first_triangle <= triangle)
            first += count / 2;
    return first;
}

/* Lumens for each candela of a light's intensity. */
double light_steradians(const scene_light *light);

/* Fails unless there is a camera of that number. */
lambert_status scene_check_camera(const lambert_scene *scene, size_t camera, lambert_error *error);

/* The scene at another frame. Only lights, daylight and cameras are new, and they keep their
 * indices. What does not change between two frames is the same to the bit. */
lambert_status scene_at_frame(const lambert_scene *scene, long frame, lambert_scene **posed,
                              lambert_error *error);

#define ANY_LIGHT "a [light], a [sun] above the horizon, a [sky] or a material's emission"

/* At some frame, as far as the keys tell. */
bool scene_has_light(const lambert_scene *scene);

/* As lambert_solution_sky_lux. */
double scene_sky_lux(const lambert_scene *scene);

/* A digest of the files that the scene was read from, as they are now. */
digest scene_digest(const lambert_scene *scene);

/* Keeps a scene alive until the matching release, on any thread. Both accept a NULL scene. */
const lambert_scene *scene_retain(const lambert_scene *scene);
void scene_release(const lambert_scene **scene);

#endif
