#include "report/power.h"

#include "report/site.h"
#include "scene/config/config.h"

/* Each is compared with every other. */
enum { MOST_PLANES = 5000 };

/* Planes that are closer than this lie in one storey. */
#define STOREY_M 2

/* A floor, or a level grid, in a plan's coordinates. */
typedef struct plane {
    vec3 corner, edge1, edge2;
    double mean_lux;
} plane;

static double area_of(const plane *p) {
    return fabs(vec_cross(p->edge1, p->edge2).z);
}

static bool holds_middle(const plane *outer, const plane *inner) {
    vec3 middle = vec_step(inner->corner, vec_add(inner->edge1, inner->edge2), 0.5);
    vec3 offset = vec_sub(middle, outer->corner);
    double whole = vec_cross(outer->edge1, outer->edge2).z;
    double u = vec_cross(offset, outer->edge2).z / whole;
    double v = vec_cross(outer->edge1, offset).z / whole;
    return fabs(offset.z) < STOREY_M && lesser(u, v) > 0 && greater(u, v) < 1;
}

/* As a desk is within the working plane. Of two that are alike, the first counts. */
static bool is_within_another(const plane *planes, size_t count, const plane *p) {
    for (const plane *other = planes; other < planes + count; other++)
        if ((other < p ? area_of(other) >= area_of(p) : area_of(other) > area_of(p)) &&
            holds_middle(other, p))
            return true;
    return false;
}

static double total_area(const plane *planes, size_t count, double *mean_lux) {
    double area = 0, lumens = 0;
    for (const plane *p = planes; count <= MOST_PLANES && p < planes + count; p++) {
        double own = is_within_another(planes, count, p) ? 0 : area_of(p);
        area += own;
        lumens += own * p->mean_lux;
    }
    *mean_lux = area > 0 ? lumens / area : 0;
    return area;
}

static size_t list_floors(const lambert_scene *scene, plane *planes) {
    size_t count = 0;
    for (size_t i = 0; i < scene->config->section_count; i++) {
        const config_section *section = &scene->config->sections[i];
        if (section->kind != SECTION_ROOM)
            continue;
        vec3 min = to_plan(scene, config_vector(section, ROOM_MIN));
        vec3 size = vec_sub(to_plan(scene, config_vector(section, ROOM_MAX)), min);
        planes[count++] = (plane){min, {size.x, 0, 0}, {0, size.y, 0}, 0};
    }
    return count;
}

static size_t list_level_grids(const lambert_scene *scene, const lambert_reading *readings,
                               plane *planes) {
    size_t count = 0;
    for (size_t i = 0; i < scene->grid_count; i++) {
        const scene_grid *grid = &scene->grids[i];
        if (vec_dot(vec_unit(grid_area(grid)), scene->up) < cos(radians(5)))
            continue;
        lambert_summary sum = lambert_summarize(scene, i, readings);
        if (sum.points > 0)
            planes[count++] = (plane){to_plan(scene, grid->corner), to_plan(scene, grid->edge1),
                                      to_plan(scene, grid->edge2), sum.mean_lux};
    }
    return count;
}

bool has_daylight(const lambert_scene *scene) {
    return luminance(scene->sun.illuminance) + luminance(scene->sky.zenith) > 0;
}

bool has_emission(const lambert_scene *scene) {
    for (size_t i = 0; i < scene->material_count; i++)
        if (luminance(scene->materials[i].emission) > 0)
            return true;
    return false;
}

lambert_status power_of(const lambert_scene *scene, const schedule *s,
                        const lambert_reading *readings, power *found, arena *scratch,
                        lambert_error *error) {
    plane *planes;
    TRY(ALLOCATE(scratch, planes, scene->config->section_count, error));
    double mean_lux, floors = total_area(planes, list_floors(scene, planes), &mean_lux);
    double grids = total_area(planes, list_level_grids(scene, readings, planes), &mean_lux);
    *found = (power){
        .is_floor = floors > 0, .area_m2 = floors > 0 ? floors : grids, .mean_lux = mean_lux};
    if (found->area_m2 == 0 || s->unrated > 0)
        return LAMBERT_OK;
    found->per_m2 = s->watts / found->area_m2;
    if (mean_lux > 0 && !has_daylight(scene) && !has_emission(scene))
        found->per_m2_100_lux = s->dimmed_watts / found->area_m2 / (mean_lux / 100);
    return LAMBERT_OK;
}
