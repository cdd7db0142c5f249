/* Guesses the up axis of a bare model whose file states none, such as OBJ, PLY and STL. */
#include "scene/build.h"

#include "base/file.h"
#include "base/paths.h"

#include <string.h>

enum { HEADER_BYTES = 256 };

/* Fractions of a model's height. It stands on a plane if its lowest point is within the first of
 * the plane, or within the second while it is further than the third from the other plane. */
#define GROUND_TOLERANCE 1e-3
#define BASE_HEIGHT 0.02
#define FAR_FROM_GROUND 0.2
/* A base covers this fraction of the model's plan. It is this many times the size of the top, and
 * of what the model would rest on if the other axis were up. */
#define MIN_BASE_FRACTION 0.15
#define MIN_BASE_OVER_TOP 2
#define MIN_BASE_OVER_SIDE 5
/* A northing is this many times any height, and the model's own size. */
#define MIN_MAP_RATIO 100

/* Programs that name themselves in a file's first lines, and write z up by default. */
static const char *const z_up_exporters[] = {
    "IfcOpenShell", "FreeCAD", "comment Created by Blender", "comment Created in Blender"};

/* Whether a setting says which way is up, or relies on it. */
static bool is_up_settled(const lambert_scene *scene) {
    const config_section *settings = config_first(scene->config, SECTION_SCENE);
    const config_section *section = config_first(scene->config, SECTION_MODEL);
    static const section_kind shapes[] = {SECTION_QUAD, SECTION_BOX, SECTION_ROOM,
                                          SECTION_HEIGHTMAP, SECTION_SENSORS};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (config_first(scene->config, shapes[i]))
            return true;
    return config_given(settings, SCENE_UP) || config_given(settings, SCENE_NORTH) ||
           config_given(section, MODEL_UP) || config_given(section, MODEL_ROTATION) ||
           config_given(section, MODEL_POSITION) || scene->config->names[SECTION_MODEL].count > 1;
}

/* How a model would stand with one axis up. */
typedef struct stance {
    double elevation; /* of its lowest point from 0, either way, over its height */
    double base, top; /* the fractions of its plan that its lowest and highest vertices span */
    bool is_stable;   /* its centroid lies over its base */
} stance;

static vec3 centroid_of(const lambert_scene *scene) {
    vec3 sum = {0};
    double total_m2 = 0;
    for (size_t i = 0; i < scene->triangle_count; i++) {
        double area_m2 = vec_length(scene_area_vector(scene, i));
        sum = vec_madd(sum, scene_point_on(scene, i, 1.0 / 3, 1.0 / 3), area_m2);
        total_m2 += area_m2;
    }
    return vec_scale(sum, 1 / total_m2);
}

static double plan_area(box3 box, vec3 up) {
    return box_size(box).x * (up.y > 0 ? box_size(box).z : box_size(box).y);
}

static stance stance_of(const lambert_scene *scene, vec3 centroid, vec3 up) {
    box3 bounds = scene->main_object.bounds, base = box_empty(), top = box_empty();
    double low_m = vec_dot(bounds.min, up), height_m = vec_dot(box_size(bounds), up);
    for (const vec3 *at = scene->positions; at < scene->positions + scene->vertex_count; at++) {
        double level = (vec_dot(*at, up) - low_m) / height_m;
        if (level < BASE_HEIGHT)
            base = box_include(base, perpendicular_part(*at, up));
        else if (level > 1 - BASE_HEIGHT)
            top = box_include(top, *at);
    }
    return (stance){fabs(low_m) / height_m, plan_area(base, up) / plan_area(bounds, up),
                    plan_area(top, up) / plan_area(bounds, up),
                    box_holds(base, perpendicular_part(centroid, up))};
}

static bool is_on_ground(stance own, stance other) {
    return (own.elevation <= GROUND_TOLERANCE && other.elevation > GROUND_TOLERANCE) ||
           (own.elevation <= BASE_HEIGHT && other.elevation > FAR_FROM_GROUND);
}

static bool has_base(stance own, stance other) {
    return own.is_stable && own.base > MIN_BASE_FRACTION &&
           own.base > greater(MIN_BASE_OVER_TOP * own.top, MIN_BASE_OVER_SIDE * other.base);
}

/* STL comes from CAD and 3D printing, where z is mostly up. */
static bool looks_z_up(const lambert_scene *scene, const char *header, bool is_stl) {
    for (size_t i = 0; i < COUNT_OF(z_up_exporters); i++)
        if (strstr(header, z_up_exporters[i]))
            return true;
    box3 bounds = scene->main_object.bounds;
    vec3 size = box_size(bounds);
    if (fabs(bounds.min.y) > MIN_MAP_RATIO * greater(fabs(bounds.min.z), vec_largest(size)))
        return true;
    if (lesser(size.y, size.z) <= GROUND_TOLERANCE * vec_largest(size))
        return false; /* a sheet is seen well either way */
    vec3 centroid = centroid_of(scene);
    stance y = stance_of(scene, centroid, (vec3){0, 1, 0});
    stance z = stance_of(scene, centroid, (vec3){0, 0, 1});
    /* Blender writes OBJ with y up unless it is told not to. What hangs on a wall is shallow. */
    if (strstr(header, "# Blender"))
        return is_on_ground(z, y) && size.z > greater(size.x, size.y);
    if (is_on_ground(y, z) || is_on_ground(z, y))
        return is_on_ground(z, y);
    return has_base(z, y) || (is_stl && !has_base(y, z));
}

lambert_status bare_guess_up(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    const char *path = config_file(config_first(scene->config, SECTION_MODEL));
    if (builder->knows_up || is_up_settled(scene))
        return LAMBERT_OK;
    buffer header;
    bool is_in_package;
    TRY(is_z_up_by_package(&builder->scratch, path, &is_in_package, builder->error));
    TRY(file_read(&builder->scratch, path, HEADER_BYTES, &header, builder->error));
    if (!is_in_package && !looks_z_up(scene, header.bytes, path_has_extension(path, ".stl")))
        return LAMBERT_OK;
    scene->up = (vec3){0, 0, 1};
    config_section *section = config_first(scene->config, SECTION_SCENE);
    if (!section)
        TRY(config_add_section(scene->config, SECTION_SCENE, "", (config_place){0}, &section,
                               builder->error));
    TRY(config_store(scene->config, section, SCENE_UP, (key_value){.numbers = {UP_Z, UP_Z, UP_Z}},
                     (config_place){0}, builder->error));
    return north_build(builder);
}
