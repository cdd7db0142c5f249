#include "report/schedule.h"

#include <string.h>

#include "scene/config/config.h"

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
           a->kelvin == b->kelvin && text_alike(a->group, b->group);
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

static size_t enter(schedule *s, const light_type *own) {
    s->lumens += own->lumens;
    s->watts += own->first->watts;
    s->dimmed_watts += own->first->watts * own->dim;
    s->unrated += own->first->watts == 0;

    size_t index = 0;
    while (index < s->type_count && !same_type(&s->types[index], own))
        index++;
    if (index == MOST_TYPES) {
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
        const scene_light *light = &scene->lights[i];
        while (section->kind != SECTION_LIGHT || strcmp(section->name, light->name) != 0)
            section++; /* the lights are in the order of their sections */
        light_type own = type_of(scene, section, light);
        s->type_of[i] = enter(s, &own);
    }
    return LAMBERT_OK;
}
