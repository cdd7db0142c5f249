#include "scene/variants.h"

#include "scene/build.h"
#include "scene/sources.h"

lambert_status variant_create(const lambert_scene *scene, lambert_scene **variant,
                              lambert_error *error) {
    TRY(scene_create(scene, variant, error));
    (*variant)->config = scene->config;
    (*variant)->loaded = scene_retain(scene->loaded ? scene->loaded : scene);
    (*variant)->keyed = scene_retain(scene);
    (*variant)->is_animated = false;
    return LAMBERT_OK;
}

/* A variant without any light. Its materials are its own. */
static lambert_status dark_variant(const lambert_scene *scene, lambert_scene **variant,
                                   lambert_error *error) {
    TRY(variant_create(scene, variant, error));
    lambert_scene *dark = *variant;
    if (ALLOCATE(&dark->memory, dark->materials, scene->material_count, error) != LAMBERT_OK) {
        lambert_scene_destroy(variant);
        return LAMBERT_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < scene->material_count; i++) {
        dark->materials[i] = scene->materials[i];
        dark->materials[i].emission = (vec3){0};
    }
    dark->light_count = 0;
    dark->sun = (scene_sun){.direction = scene->up};
    dark->sky = (scene_sky){0};
    return LAMBERT_OK;
}

lambert_status scene_under_uniform_sky(const lambert_scene *scene, double ground_cd_m2,
                                       lambert_scene **variant, lambert_error *error) {
    TRY(dark_variant(scene, variant, error));
    (*variant)->sky = (scene_sky){WHITE, WHITE, vec_scale(WHITE, ground_cd_m2), .level_lux = PI};
    (*variant)->sky_image = NULL;
    return LAMBERT_OK;
}

lambert_status scene_with_colors(const lambert_scene *scene, const vec3 *colors,
                                 lambert_scene **variant, lambert_error *error) {
    TRY(dark_variant(scene, variant, error));
    lambert_scene *lit = *variant;
    if (ALLOCATE(&lit->memory, lit->lights, scene->light_count, error) != LAMBERT_OK) {
        lambert_scene_destroy(variant);
        return LAMBERT_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < scene->light_count; i++) {
        lit->lights[lit->light_count] = scene->lights[i];
        lit->lights[lit->light_count].intensity = colors[i];
        lit->light_count += vec_largest(colors[i]) > 0;
    }
    for (size_t i = 0; i < scene->material_count; i++)
        lit->materials[i].emission = colors[scene->light_count + i];
    const vec3 *daylight = colors + first_daylight_color(scene);
    lit->sun = scene->sun;
    lit->sun.illuminance = daylight[COLOR_SUN];
    lit->sky = (scene_sky){daylight[COLOR_ZENITH], daylight[COLOR_HORIZON], daylight[COLOR_GROUND],
                           scene->sky.pattern, .map = scene->sky.map};
    return LAMBERT_OK;
}
