/* A loaded scene: flat, read-only arrays in metres, joined by indices. Numbers are finite, indices
 * are in range and directions have unit length. */
#ifndef SCENE_SCENE_H
#define SCENE_SCENE_H

#include "base/digest.h"
#include "image/image.h"
#include "scene/light/sky.h"
#include "scene/light/sky_image.h"
#include "scene/material/glass.h"
#include "scene/model/transform.h"
#include "scene/photometry/luminaire.h"
#include "scene/texture/texture.h"
#include "scene/weather/weather.h"

#include <stdatomic.h>

/* Replaces a model's reflectance of 1 or more, at which a closed room would never converge. */
#define LIMITED_REFLECTANCE 0.9

/* The thermal radiation properties of a material's front. */
typedef struct scene_thermal {
    double emissivity;    /* above 0, up to 1 */
    double temperature_k; /* negative if it follows from the flux */
    double heat_flux;     /* net W/m2 that leave; 0 if insulated, or at a given temperature */
} scene_thermal;

/* A material. Maps and vertex colours multiply its values; see scene/material/surface.h. */
typedef struct scene_material {
    const char *name;
    vec3 reflectance; /* from 0 to below 1; up to 1 with a colour map or vertex colours */
    vec3 specular, diffuse_transmittance; /* see surface_sample for these and the next five */
    double roughness;
    bool is_layered;
    double grazing, metallic, translucency;
    double albedo_limit; /* unless 0, lobes that add up to more are scaled to it, point by point */
    vec3 emission;       /* cd/m2, from the front */
    bool emits_both_sides; /* the back emits as the front does */
    bool is_single_sided;  /* camera rays pass its back; light does not. Never true of glass. */
    bool has_exits;        /* it is translucent and forms a solid; see scene_exit_sides */
    scene_texture maps[MAP_KINDS];
    bool has_vertex_colors, has_vertex_alpha;
    double transparency; /* 1 - opacity */
    vec3 clear_tint;     /* unless zero, multiplies the light that `transparency` lets pass */
    double cutoff; /* the alpha mask's threshold: opacity is 1 from it on, else 0; 0 for none */
    /* Glass has no textures or emission. Its `reflectance` applies to the untransmitted light. */
    scene_glass glass;
    scene_thermal thermal;
} scene_material;

/* A triangle as the file gave it, which may be a duplicate or have no area. */
typedef struct scene_triangle {
    uint32_t vertex[3]; /* counter-clockwise from the front */
    uint32_t material;
    uint32_t face;    /* the index of its polygon; a face's triangles are adjacent */
    float rounding_m; /* how far reading the file in single precision may have moved a corner */
} scene_triangle;

/* A ray offset is at least this fraction of the scene's size, for files with only six digits. */
#define RAY_OFFSET_PER_SIZE 2e-5
/* The scene's size raises a ray offset only this far, so that a large site keeps small details. */
#define MAX_RAY_OFFSET_BY_SIZE_M 2.5e-4
/* A ray offset is also at least this many times the rounding error of its triangle's corners. */
#define RAY_OFFSET_PER_ROUNDING 8

/* What a face does in view factors and heat. Only .vs3 files give other roles than the first. */
typedef enum face_role {
    FACE_RADIATES,
    FACE_OBSTRUCTS, /* both of its sides count as backs */
    /* A View3D mask, or the piece of its base that the mask covers. The two see only each other,
     * and obstruct all other faces. */
    FACE_MASKS,
} face_role;

typedef struct scene_face {
    const char *name; /* unique in its model; NULL if the face goes by its number */
    uint32_t joins;   /* the face that it is combined with in results: itself, or an earlier one */
    uint32_t partner; /* the other face of a FACE_MASKS pair */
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
    const char *gltf;     /* absolute path of the glTF file that defines its material, or NULL */
    size_t gltf_material; /* the material's index in that file */
} scene_part;

/* With c the cosine of the angle from `direction`, a point or spot light shines with
 * intensity * t^2, where t = clamp((c - cos_outer) / (cos_inner - cos_outer), 0, 1).
 * Equal cosines give a hard edge; a point light has both at -1. A photometric light shines with
 * intensity times its table, which ends within that edge. */
typedef struct scene_light {
    const char *name, *group; /* `group` may be NULL */
    vec3 position, direction;
    vec3 intensity; /* cd on the axis, or at a table's peak; tinted, dimmed and maintained */
    double cos_inner, cos_outer;
    /* The radius of a disc facing the lit point, which only softens shadows. A point of the disc
     * that lies beyond a surface is moved back to half that surface's distance. */
    double radius_m;
    double full_cd;       /* `intensity` when new and undimmed */
    double watts;         /* undimmed; 0 if unknown */
    bool is_in_partition; /* it lies between two fronts and aims at neither, so it lights both */

    /* The remaining fields are zero unless the light is photometric. */
    const luminaire *luminaire;
    uint64_t table_digest; /* for comparing copies that have outlived their scenes */
    vec3 c0;               /* across `direction`; C90 lies towards c0 x direction */
    luminous_opening opening;
} scene_light;

#define SUN_WIDTH_DEGREES 0.53

typedef struct scene_sun {
    vec3 direction;   /* towards the sun */
    vec3 illuminance; /* lx at normal incidence; zero without a sun, or below the horizon */
    double photographed_radius; /* radians, if it comes from the sky's image; else 0 */
    vec3 picture_centre;        /* of that image; see sky_map */
} scene_sun;

static inline double sun_radius(const scene_sun *sun) {
    return sun->photographed_radius > 0 ? sun->photographed_radius : radians(SUN_WIDTH_DEGREES / 2);
}

/* At zenith angle Z above the horizon the luminance is horizon + (zenith - horizon) cos Z,
 * times the pattern and the map. A map also multiplies the ground, unless it `has_ground`. */
typedef struct scene_sky {
    vec3 zenith, horizon, ground; /* cd/m2; all zero without a sky */
    sky_pattern pattern;
    sky_map map;
    double level_lux; /* on open level ground, with the sun of an image but no other */
} scene_sky;

typedef struct scene_camera {
    const char *name;
    vec3 position;
    vec3 right, up, forward; /* orthonormal; right = forward x up */
    double target_m;         /* along `forward`: to its target, else to the scene's middle */
    double fov_degrees;      /* vertical, or across the circle of a fisheye */
    bool is_fisheye;         /* equidistant; its circle fits the shorter side */
    double view_height_m;    /* of an orthographic camera, which ignores `fov_degrees`; else 0 */
    double near_m;           /* along `forward`, or along each ray of a fisheye */
    uint32_t width, height;
    double exposure_stops; /* from the automatic exposure */
    double white;          /* cd/m2 shown as white; 0 for automatic exposure */
    double balance_k;      /* see lambert_image */
} scene_camera;

/* The height of a camera's view in metres, 1 m ahead; of a fisheye's, in radians. */
double camera_span(const scene_camera *camera);

/* Maps the unit square evenly onto a camera's picture, and gives the ray there: its start at the
 * near distance, and its unit direction. */
void camera_sample_ray(const scene_camera *camera, double u, double v, vec3 *origin,
                       vec3 *direction);

/* Gives an image the view, exposure and white balance of the camera that took it. */
void camera_describe_image(const scene_camera *camera, lambert_image *image);

typedef struct scene_sensor {
    vec3 position, normal;
    const char *name;  /* of its grid */
    const char *label; /* from its list's column "name"; or NULL */
    double area_m2;    /* that it stands for, such as a grid's cell; 0 if unknown */
} scene_sensor;

/* A [sensors] section, a model's grid, or a zone of grids. */
typedef struct scene_grid {
    const char *name;
    size_t first, count;  /* its sensors; a zone has none of its own */
    size_t columns, rows; /* 0 unless it is a grid */
    vec3 corner, edge1, edge2;
    size_t member_count;
    size_t *members; /* a zone's grids */
} scene_grid;

/* A group of blinds, which only a year's study closes; see scene/blinds.h. */
typedef struct scene_blinds {
    const char *name;
    uint32_t material;
} scene_blinds;

typedef enum scene_quality { QUALITY_DRAFT, QUALITY_NORMAL, QUALITY_FINAL } scene_quality;

enum { BOUNCES_UNLIMITED = -1 };

typedef struct scene_solver {
    scene_quality quality;
    double patch_size_m; /* 0: follows from the quality */
    double tolerance;    /* a fraction, not a percentage; 0: follows from the quality */
    int bounces;         /* 0 is direct light only */
    uint32_t seed;
    bool averages_patches; /* sensors read the mean of many solutions on the same patches */
} scene_solver;

/* The model or room whose smallest extent is the largest. */
typedef struct scene_main_object {
    const char *name; /* of its section; NULL if the scene has neither */
    box3 bounds;
    double unit_m;           /* of its file */
    bool is_model, is_sized; /* `is_sized`: the section gives `units` or `scale` */
} scene_main_object;

typedef struct scene_file {
    const char *path;
    char *absolute_path;
} scene_file;

/* An edited scene shares the loaded one's vertices, triangles and sensors, and has its materials in
 * the same order. */
struct lambert_scene {
    arena memory;
    atomic_size_t *references;
    const lambert_scene *loaded; /* owns what edits share; NULL in the loaded scene itself */
    const lambert_scene *keyed;  /* the scene of which this is a frame or a variant, or NULL */

    /* The state from which edits are built. */
    struct scene_config *config;
    struct material_slots *slots;
    struct entity_table *entities;
    struct luminaire_cache *luminaires;
    struct scene_outline *outline;
    struct triangle_tree *triangle_tree;
    struct covered_glass *covered_glass;

    bool is_from_arrays; /* `path` then names no file */
    const char *path;
    char *absolute_path; /* independent of the working folder */
    size_t file_count;
    scene_file *files;         /* those that the config names, in order; then their dependencies */
    vec3 up, north;            /* at right angles */
    double maintenance_factor; /* already applied to lights and emission */
    scene_solver solver;

    /* Lights, daylight and cameras are those of `frame`. A loaded scene is at its first key frame,
     * or at 0 without any; an edit of an animated scene keeps the frame. */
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
    /* By triangle, the sides that rays pass untouched, so that a clear solid counts once: bit 0 for
     * the front, bit 1 for the back, and THICK_SOLID. NULL without any; see scene/shape/solids.c.
     */
    uint8_t *exit_sides;

    /* The faces up to the last of a .vs3 file, if there is one; see scene_face_of. */
    size_t described_face_count;
    scene_face *faces;
    bool is_enclosure, wants_script_f; /* View3D's controls `encl` and `emit` */

    size_t node_count, part_count;
    scene_node *nodes;
    scene_part *parts;

    size_t material_count;
    scene_material *materials;

    size_t blinds_count;
    scene_blinds *blinds;

    size_t light_count;
    scene_light *lights;             /* as they shine, once mounted in surfaces */
    const scene_light *given_lights; /* the same, as their keys describe them */
    scene_sun sun;
    scene_sky sky;
    const sky_image *sky_image;   /* that the scene was loaded with, or NULL; edits share it */
    const scene_weather *weather; /* NULL without one; it lights the scene only at a [sun] time */
    bool has_default_daylight;    /* of a bare model */
    double surroundings_k;        /* the temperature of the surroundings; negative if not given */

    size_t camera_count; /* at least 1 */
    scene_camera *cameras;

    size_t sensor_count;
    scene_sensor *sensors;
    size_t grid_count;
    scene_grid *grids; /* the sections, the models' grids, then the zones */
};

static inline scene_face scene_face_of(const lambert_scene *scene, uint32_t face) {
    return face < scene->described_face_count ? scene->faces[face]
                                              : (scene_face){.joins = face, .partner = face};
}

static inline vec3 scene_corner(const lambert_scene *scene, size_t triangle, int corner) {
    return scene->positions[scene->triangles[triangle].vertex[corner]];
}

/* A triangle's normal, as long as its area. */
static inline vec3 scene_area_vector(const lambert_scene *scene, size_t triangle) {
    vec3 first = scene_corner(scene, triangle, 0);
    return vec_scale(vec_cross(vec_sub(scene_corner(scene, triangle, 1), first),
                               vec_sub(scene_corner(scene, triangle, 2), first)),
                     0.5);
}

/* The point of a triangle at which its corners 1 and 2 have these weights. */
static inline vec3 scene_point_on(const lambert_scene *scene, size_t triangle, double weight1,
                                  double weight2) {
    vec3 first = scene_corner(scene, triangle, 0);
    vec3 point = vec_madd(first, vec_sub(scene_corner(scene, triangle, 1), first), weight1);
    return vec_madd(point, vec_sub(scene_corner(scene, triangle, 2), first), weight2);
}

/* Marks the faces of a solid that is thicker than a pane, and so may stand on much of a face. */
enum { THICK_SOLID = 4 };

static inline unsigned scene_exit_sides(const lambert_scene *scene, size_t triangle) {
    return scene->exit_sides ? scene->exit_sides[triangle] % THICK_SOLID : 0;
}

static inline bool scene_bounds_thick_solid(const lambert_scene *scene, size_t triangle) {
    return scene->exit_sides && scene->exit_sides[triangle] & THICK_SOLID;
}

/* Whether camera rays pass a triangle's back. Of a solid they must meet one face, however wound. */
static inline bool scene_is_single_sided(const lambert_scene *scene, size_t triangle) {
    return scene->materials[scene->triangles[triangle].material].is_single_sided &&
           !(scene_exit_sides(scene, triangle) & 1);
}

/* The triangle after a part's last. */
static inline size_t scene_part_end(const lambert_scene *scene, size_t part) {
    return part + 1 < scene->part_count ? scene->parts[part + 1].first_triangle
                                        : scene->triangle_count;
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

/* Whether the beam is under about 20 degrees wide. */
static inline bool light_is_narrow(const scene_light *light) {
    return light_steradians(light) < 0.1;
}

/* The direction that a light points in; zero for a point light. */
vec3 light_aim(const scene_light *light);

/* Whether nearly all of a light's flux leaves within 90 degrees of its aim. */
bool light_shines_forward(const scene_light *light);

bool scene_has_fisheye(const lambert_scene *scene);

/* Fails unless there is a camera of that number. */
lambert_status scene_check_camera(const lambert_scene *scene, size_t camera, lambert_error *error);

/* Derives the scene at another frame. Only lights, daylight and cameras are rebuilt, and they keep
 * their indices. Values that do not change between two frames are bitwise equal. */
lambert_status scene_at_frame(const lambert_scene *scene, long frame, lambert_scene **at_frame,
                              lambert_error *error);

#define ANY_LIGHT "a [light], a [sun] above the horizon, a [sky] or a material's emission"

static inline bool scene_has_daylight(const lambert_scene *scene) {
    return luminance(scene->sun.illuminance) + luminance(scene->sky.zenith) > 0;
}

/* Whether anything gives light, or may at some frame or in some step of the weather. */
bool scene_has_light(const lambert_scene *scene);

/* The factor by which pictures brighten emission that they show directly. It is 1 but under the
 * default daylight, which would drown the glow that a bare model's author saw. */
double scene_glow_gain(const lambert_scene *scene);

/* Implements lambert_solution_sky_lux. */
double scene_sky_lux(const lambert_scene *scene);

/* A digest of the files that the scene was read from, as they are now. */
digest scene_digest(const lambert_scene *scene);

/* Keeps a scene alive until the matching release, on any thread. Both accept a NULL scene. */
const lambert_scene *scene_retain(const lambert_scene *scene);
void scene_release(const lambert_scene **scene);

#endif
