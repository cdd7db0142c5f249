/* The luminaire schedule, which groups a scene's lights by type, and the lighting power density. */
#include "report/report.h"

#include <string.h>

#include "scene/config/config.h"

/* ---- Types of light ---- */

bool same_curve(const scene_light *a, const scene_light *b) {
    return a->luminaire == b->luminaire && a->cos_inner == b->cos_inner &&
           a->cos_outer == b->cos_outer;
}

static bool about_equal(double a, double b) {
    return fabs(a - b) <= 1e-6 * greater(a, b);
}

static bool same_type(const light_type *a, const light_type *b) {
    return same_curve(a->first, b->first) && a->first->watts == b->first->watts &&
           about_equal(a->lumens, b->lumens) && about_equal(a->dim, b->dim) &&
           a->kelvin == b->kelvin && text_equal_nocase(a->group, b->group);
}

static light_type type_of(const lambert_scene *scene, const config_section *section,
                          const scene_light *light) {
    double maintained_cd = light->full_cd * scene->maintenance_factor;
    return (light_type){
        .first = light,
        .group = light->group ? light->group : "",
        .lumens = light->full_cd * light_steradians(light),
        .dim = maintained_cd > 0 ? luminance(light->intensity) / maintained_cd : 0,
        .kelvin = config_number(section, LIGHT_COLOR_TEMPERATURE),
    };
}

static size_t add_light(schedule *s, const light_type *own) {
    s->lumens += own->lumens;
    s->watts += own->first->watts;
    s->dimmed_watts += own->first->watts * own->dim;
    s->unrated += own->first->watts == 0;

    size_t index = 0;
    while (index < s->type_count && !same_type(&s->types[index], own))
        index++;
    if (index == MAX_TYPES) {
        s->unlisted++;
        return index;
    }
    if (index == s->type_count)
        s->types[s->type_count++] = *own;
    light_type *type = &s->types[index];
    type->count++;
    type->has_other_names |= strcmp(type->first->name, own->first->name) != 0;
    return index;
}

lambert_status schedule_build(const lambert_scene *scene, schedule *s, arena *owner,
                              lambert_error *error) {
    TRY(ALLOCATE(owner, s->type_of, scene->light_count, error));
    const config_section *section = scene->config->sections;
    for (size_t i = 0; i < scene->light_count; i++) {
        const scene_light *light = &scene->given_lights[i];
        while (section->kind != SECTION_LIGHT || strcmp(section->name, light->name) != 0)
            section++; /* the lights are in the order of their sections */
        light_type own = type_of(scene, section, light);
        s->type_of[i] = add_light(s, &own);
    }
    return LAMBERT_OK;
}

/* ---- Power density ---- */

/* Every plane is compared with every other, so their number is limited. */
enum { MAX_PLANES = 5000 };

/* Planes that differ less than this in height lie in one storey. */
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
    vec3 middle = vec_madd(inner->corner, vec_add(inner->edge1, inner->edge2), 0.5);
    vec3 offset = vec_sub(middle, outer->corner);
    double whole = vec_cross(outer->edge1, outer->edge2).z;
    double u = vec_cross(offset, outer->edge2).z / whole;
    double v = vec_cross(outer->edge1, offset).z / whole;
    return fabs(offset.z) < STOREY_M && lesser(u, v) > 0 && greater(u, v) < 1;
}

/* Whether a plane lies within a larger one, as a desk does within the working plane. Of two equal
 * planes, the first counts. */
static bool is_within_another(const plane *planes, size_t count, const plane *p) {
    for (const plane *other = planes; other < planes + count; other++)
        if ((other < p ? area_of(other) >= area_of(p) : area_of(other) > area_of(p)) &&
            holds_middle(other, p))
            return true;
    return false;
}

static double total_area(const plane *planes, size_t count, double *mean_lux) {
    double area = 0, lumens = 0;
    for (const plane *p = planes; count <= MAX_PLANES && p < planes + count; p++) {
        double own = is_within_another(planes, count, p) ? 0 : area_of(p);
        area += own;
        lumens += own * p->mean_lux;
    }
    *mean_lux = area > 0 ? lumens / area : 0;
    return area;
}

static size_t list_floors(const lambert_scene *scene, plane *planes) {
    size_t count = 0;
    FOR_SECTIONS (section, scene->config, SECTION_ROOM) {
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

lambert_status find_power_density(const lambert_scene *scene, const schedule *s,
                                  const lambert_reading *readings, power_density *found,
                                  arena *scratch, lambert_error *error) {
    plane *planes;
    TRY(ALLOCATE(scratch, planes, scene->config->section_count, error));
    double mean_lux, floors = total_area(planes, list_floors(scene, planes), &mean_lux);
    double grids = total_area(planes, list_level_grids(scene, readings, planes), &mean_lux);
    *found = (power_density){
        .is_floor = floors > 0, .area_m2 = floors > 0 ? floors : grids, .mean_lux = mean_lux};
    if (found->area_m2 == 0 || s->unrated > 0)
        return LAMBERT_OK;
    found->per_m2 = s->watts / found->area_m2;
    if (mean_lux > 0 && !has_daylight(scene) && !has_emission(scene))
        found->per_m2_100_lux = s->dimmed_watts / found->area_m2 / (mean_lux / 100);
    return LAMBERT_OK;
}
