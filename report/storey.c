/* Finds the storey that a report's plan shows, from the ceilings above the sensors, and places the
 * report's cameras. */
#include "report/storey.h"

#include "base/sort.h"
#include "scene/config/config.h"
#include "scene/shape/outline.h"

enum { PROBE_SIDE = 6, PROBES = PROBE_SIDE * PROBE_SIDE };

/* The limits of the two pictures, in pixels a side. */
enum { VIEW_PIXELS = 1200, OVERHEAD_PIXELS = 640 };

#define EYE_HEIGHT_M 1.5
#define WALL_CLEARANCE_M 0.2
#define SAME_CEILING_M 0.5
#define INDOOR_FOV_DEGREES 58

vec3 to_plan(const lambert_scene *scene, vec3 point) {
    return (vec3){point.x, vec_dot(point, plan_top(scene->up)), vec_dot(point, scene->up)};
}

vec3 from_plan(const lambert_scene *scene, vec3 point) {
    return vec_madd(vec_madd((vec3){point.x, 0, 0}, plan_top(scene->up), point.y), scene->up,
                    point.z);
}

static void plan_corners(const lambert_scene *scene, size_t triangle, vec3 corners[3]) {
    for (int k = 0; k < 3; k++)
        corners[k] = to_plan(scene, scene->positions[scene->triangles[triangle].vertex[k]]);
}

/* ---- Finding the storey ---- */

/* A point outside any solid, and the height of the nearest surface above it. */
typedef struct probe {
    vec3 at;
    double ceiling;
} probe;

size_t sensor_sections(const lambert_scene *scene) {
    size_t count = 0;
    while (count < scene->grid_count && scene->grids[count].member_count == 0)
        count++;
    return count;
}

/* Each section gets equally many probes, so that one fine grid does not outvote the others. */
static size_t probe_sensors(const lambert_scene *scene, const lambert_reading *readings,
                            probe *probes) {
    size_t sections = sensor_sections(scene), count = 0;
    for (size_t i = 0; i < PROBES && sections > 0; i++) {
        const scene_grid *grid = &scene->grids[i * sections / PROBES];
        if (grid->count == 0)
            continue;
        size_t index = grid->first + i * sections % PROBES * grid->count / PROBES;
        const scene_sensor *sensor = &scene->sensors[index];
        vec3 at = vec_madd(sensor->position, sensor->normal, WALL_CLEARANCE_M);
        if (!readings[index].buried)
            probes[count++] = (probe){to_plan(scene, at), HUGE_VAL};
    }
    return count;
}

static size_t probe_largest_object(const lambert_scene *scene, probe *probes) {
    box3 bounds = scene->main_object.name ? scene->main_object.bounds : scene->outline->bounds;
    vec3 corner = to_plan(scene, bounds.min), size = to_plan(scene, box_size(bounds));
    for (size_t i = 0; i < PROBES; i++) {
        size_t column = i % PROBE_SIDE, row = i / PROBE_SIDE;
        vec3 offset = {size.x * ((double)column + 0.5) / PROBE_SIDE,
                       size.y * ((double)row + 0.5) / PROBE_SIDE, lesser(size.z / 4, 1)};
        probes[i] = (probe){vec_add(corner, offset), HUGE_VAL};
    }
    return PROBES;
}

static void test_ceiling(probe *p, const vec3 corners[3]) {
    double weights[3], sum = 0, height = 0;
    for (int k = 0; k < 3; k++) {
        vec3 a = vec_sub(corners[(k + 1) % 3], p->at), b = vec_sub(corners[(k + 2) % 3], p->at);
        weights[k] = vec_cross(a, b).z;
        sum += weights[k];
        height += weights[k] * corners[k].z;
    }
    bool is_under =
        sum != 0 && weights[0] * sum >= 0 && weights[1] * sum >= 0 && weights[2] * sum >= 0;
    if (is_under && height / sum > p->at.z)
        p->ceiling = lesser(p->ceiling, height / sum);
}

/* Keeps the probes under the median ceiling, and returns its height: infinite under open sky. */
static double keep_storey(const lambert_scene *scene, probe *probes, size_t *count) {
    for (size_t triangle = 0; triangle < scene->triangle_count; triangle++) {
        vec3 corners[3];
        plan_corners(scene, triangle, corners);
        for (size_t i = 0; i < *count; i++)
            test_ceiling(&probes[i], corners);
    }
    double ceilings[PROBES];
    for (size_t i = 0; i < *count; i++)
        ceilings[i] = probes[i].ceiling;
    sort_doubles(ceilings, *count);
    double median = quantile(ceilings, *count, 0.5);
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (probes[i].ceiling == median || fabs(probes[i].ceiling - median) < SAME_CEILING_M)
            probes[kept++] = probes[i];
    *count = kept;
    return median;
}

bool storey_section(const storey *s, const lambert_scene *scene, size_t triangle, vec3 ends[2]) {
    vec3 corners[3];
    plan_corners(scene, triangle, corners);
    size_t count = 0;
    for (int k = 0; k < 3; k++) {
        vec3 a = corners[k], b = corners[(k + 1) % 3];
        if ((a.z < s->viewpoint.z) != (b.z < s->viewpoint.z))
            ends[count++] = vec_madd(a, vec_sub(b, a), (s->viewpoint.z - a.z) / (b.z - a.z));
    }
    return count == 2;
}

static box3 extent_of(const storey *s, const lambert_scene *scene) {
    box3 box = box_include(box_empty(), s->viewpoint);
    vec3 ends[2];
    for (size_t i = 0; i < scene->triangle_count; i++)
        if (storey_section(s, scene, i, ends))
            box = box_include(box_include(box, ends[0]), ends[1]);
    for (size_t i = 0; i < scene->light_count; i++)
        box = box_include(box, to_plan(scene, scene->lights[i].position));
    for (size_t i = 0; i < scene->sensor_count; i++)
        box = box_include(box, to_plan(scene, scene->sensors[i].position));
    for (const scene_grid *g = scene->grids; g < scene->grids + scene->grid_count; g++)
        for (int k = 0; k < 4 && g->columns > 0; k++) {
            vec3 corner = vec_madd(vec_madd(g->corner, g->edge1, k & 1), g->edge2, k >> 1);
            box = box_include(box, to_plan(scene, corner));
        }

    /* Objects in a row still need a drawing with some width. */
    vec3 size = box_size(box), middle = box_centre(box);
    double longer = greater(size.x, size.y), half = longer > 1e-3 ? longer / 24 : 1;
    vec3 reach = {half, half, 0};
    return box_join(box, (box3){vec_sub(middle, reach), vec_add(middle, reach)});
}

static double level_distance(vec3 a, vec3 b) {
    return hypot(a.x - b.x, a.y - b.y);
}

storey storey_find(const lambert_scene *scene, const lambert_reading *readings) {
    probe probes[PROBES];
    size_t count = probe_sensors(scene, readings, probes);
    if (count == 0)
        count = probe_largest_object(scene, probes);
    double ceiling = keep_storey(scene, probes, &count), lowest = HUGE_VAL;
    for (size_t i = 0; i < count; i++)
        lowest = lesser(lowest, probes[i].at.z);
    double eye = lesser(lowest + 0.4 * (ceiling - lowest), lowest + EYE_HEIGHT_M);
    storey s = {.is_indoors = isfinite(ceiling),
                .viewpoint = {probes[0].at.x, probes[0].at.y, eye}};
    s.extent = extent_of(&s, scene);

    vec3 middle = box_centre(s.extent);
    for (size_t i = 1; i < count; i++)
        if (level_distance(probes[i].at, middle) > 1.001 * level_distance(s.viewpoint, middle))
            s.viewpoint = (vec3){probes[i].at.x, probes[i].at.y, eye};
    return s;
}

/* ---- Cameras ---- */

static bool is_placed(const lambert_scene *scene, size_t camera) {
    const config_section *section = scene->config->sections;
    for (size_t passed = 0; section->kind != SECTION_CAMERA || passed++ < camera;)
        section++;
    return config_given(section, CAMERA_POSITION) || config_given(section, CAMERA_TARGET) ||
           config_given(section, CAMERA_NEAR) || scene->cameras[camera].view_height_m > 0;
}

static void set_pixels(scene_camera *camera, double width, double height, double scale) {
    camera->width = (uint32_t)greater(round(width * scale), 1);
    camera->height = (uint32_t)greater(round(height * scale), 1);
}

scene_camera storey_view(const storey *s, const lambert_scene *scene, size_t camera) {
    scene_camera view = scene->cameras[camera];
    set_pixels(&view, view.width, view.height,
               lesser(VIEW_PIXELS / greater(view.width, view.height), 1));
    if (!s->is_indoors || is_placed(scene, camera))
        return view;
    vec3 ahead = vec_sub(box_centre(s->extent), s->viewpoint);
    double bearing = atan2(ahead.y, ahead.x);
    view.position = from_plan(scene, s->viewpoint);
    view.fov_degrees = view.is_fisheye ? view.fov_degrees : INDOOR_FOV_DEGREES;
    camera_aim(&view, from_plan(scene, vec_unit((vec3){cos(bearing), sin(bearing), -0.15})),
               scene->up);
    return view;
}

scene_camera storey_overhead(const storey *s, const lambert_scene *scene,
                             const scene_camera *view) {
    vec3 size = box_size(s->extent), eye = box_centre(s->extent);
    eye.z = s->is_indoors ? s->viewpoint.z : vec_dot(scene->outline->bounds.max, scene->up) + 1;
    scene_camera above = {.position = from_plan(scene, eye),
                          .target_m = 1,
                          .view_height_m = size.y,
                          .balance_k = view->balance_k};
    double pixels = lesser(greater(view->width, view->height), OVERHEAD_PIXELS);
    set_pixels(&above, size.x, size.y, pixels / greater(size.x, size.y));
    camera_aim(&above, vec_scale(scene->up, -1), scene->up);
    return above;
}
