/* Reference counting of scenes, and queries of their values. */
#include "scene/build.h"

#include "base/file.h"
#include "scene/material/surface.h"

#include <stdlib.h>

/* A scene and its reference count. The count lies outside, so that the scene stays constant while
 * other threads retain it. */
typedef struct scene_block {
    lambert_scene scene;
    atomic_size_t references;
    scene_config config;
} scene_block;

lambert_status scene_create(const lambert_scene *like, lambert_scene **scene,
                            lambert_error *error) {
    scene_block *block = calloc(1, sizeof *block);
    *scene = block ? &block->scene : NULL;
    if (!block)
        return OUT_OF_MEMORY(error);
    atomic_init(&block->references, 1);
    block->scene = *like;
    block->scene.memory = (arena){0};
    block->scene.references = &block->references;
    block->scene.loaded = NULL;
    block->scene.keyed = NULL;
    block->scene.config = &block->config;
    return LAMBERT_OK;
}

const lambert_scene *scene_retain(const lambert_scene *scene) {
    if (scene)
        atomic_fetch_add(scene->references, 1);
    return scene;
}

void scene_release(const lambert_scene **scene) {
    lambert_scene *dropped = (lambert_scene *)*scene;
    *scene = NULL;
    if (!dropped || atomic_fetch_sub(dropped->references, 1) > 1)
        return;
    scene_release(&dropped->keyed);
    scene_release(&dropped->loaded);
    arena_release(&dropped->memory);
    free(dropped);
}

void lambert_scene_destroy(lambert_scene **scene) {
    const lambert_scene *dropped = *scene;
    *scene = NULL;
    scene_release(&dropped);
}

void solver_build(scene_builder *builder) {
    const config_section *section = config_first(builder->scene->config, SECTION_SOLVER);
    bool limited = config_given(section, SOLVER_BOUNCES);
    builder->scene->solver = (scene_solver){
        .quality = (scene_quality)config_choice(section, SOLVER_QUALITY),
        .patch_size_m = config_number(section, SOLVER_PATCH_SIZE),
        .tolerance = config_number(section, SOLVER_TOLERANCE) / 100,
        .bounces = limited ? (int)config_number(section, SOLVER_BOUNCES) : BOUNCES_UNLIMITED,
        .seed = (uint32_t)config_number(section, SOLVER_SEED),
    };
}

const char *lambert_scene_file(const lambert_scene *scene, size_t index) {
    return index < scene->file_count ? scene->files[index].path : NULL;
}

static bool material_value(const lambert_scene *scene, const scene_material *material,
                           const config_section *section, key_id key, vec3 *value) {
    if (key == MATERIAL_TEMPERATURE || key == MATERIAL_HEAT_FLUX) {
        *value = config_vector(section, key);
        return config_given(section, key);
    }
    /* A sheet's values apply to what its clear share leaves. */
    if (material_is_translucent(material) && config_given(section, MATERIAL_TRANSMITTANCE) &&
        key != MATERIAL_EMISSIVITY && (key != MATERIAL_REFLECTANCE || config_given(section, key))) {
        *value = config_vector(section, key);
        return true;
    }
    double number = key == MATERIAL_ROUGHNESS ? material->roughness : material->thermal.emissivity;
    *value = key == MATERIAL_REFLECTANCE             ? material->reflectance
             : key == MATERIAL_EMISSION              ? emission_when_new(scene, material)
             : key == MATERIAL_TRANSMITTANCE         ? material_transmittance(material)
             : key == MATERIAL_SPECULAR              ? material->specular
             : key == MATERIAL_DIFFUSE_TRANSMITTANCE ? material->diffuse_transmittance
                                                     : (vec3){number, number, number};
    return true;
}

/* The keys whose defaults depend on the projection. */
static bool camera_value(const lambert_scene *scene, const config_section *section, key_id key,
                         vec3 *value) {
    const scene_camera *camera = scene->cameras;
    FOR_SECTIONS (other, scene->config, SECTION_CAMERA)
        camera += other < section;
    double number = key == CAMERA_FOV     ? camera->fov_degrees
                    : key == CAMERA_WIDTH ? camera->width
                                          : camera->height;
    *value = (vec3){number, number, number};
    return true;
}

static bool weather_value(const lambert_scene *scene, key_id key, vec3 *value) {
    double number = key == SUN_LATITUDE      ? scene->weather->place.latitude
                    : key == SUN_LONGITUDE   ? scene->weather->place.longitude
                    : key == SUN_ILLUMINANCE ? luminance(scene->sun.illuminance)
                                             : scene->sky.level_lux;
    *value = (vec3){number, number, number};
    return key != SKY_MODEL && key != SKY_IMAGE;
}

static bool find_value(const lambert_scene *scene, const config_setting *wanted, vec3 *value) {
    config_section *section;
    lambert_error ignored;
    if (setting_find(scene->config, wanted, &section, &ignored) != LAMBERT_OK)
        return false;
    if (wanted->kind == SECTION_MATERIAL) {
        const scene_material *material =
            material_find(scene, section ? section->name : setting_name(scene->config, wanted));
        return material && material_value(scene, material, section, wanted->key, value);
    }
    if (weather_replaces(scene->config, wanted->key))
        return weather_value(scene, wanted->key, value);
    if (wanted->key == SKY_ILLUMINANCE && section) {
        *value = vec_scale((vec3){1, 1, 1}, scene->sky.level_lux);
        return true;
    }
    if (wanted->key == SUN_DIRECTION && config_given(section, SUN_TIME)) {
        *value = scene->sun.direction;
        return true;
    }
    if (section &&
        (wanted->key == CAMERA_FOV || wanted->key == CAMERA_WIDTH || wanted->key == CAMERA_HEIGHT))
        return camera_value(scene, section, wanted->key, value);
    const key_spec *key = &key_specs[wanted->key];
    bool applies = section || wanted->kind == SECTION_SCENE || wanted->kind == SECTION_SOLVER;
    bool by_default = applies && key->fallback && !config_alternative_given(section, wanted->key);
    if (key_takes_text(key) || !(by_default || config_given(section, wanted->key)))
        return false;
    *value = config_vector(section, wanted->key);
    return true;
}

bool lambert_scene_value(const lambert_scene *scene, const char *key, double value[3]) {
    arena scratch = {0};
    config_setting wanted;
    lambert_error ignored;
    vec3 numbers;
    bool found = setting_parse_key(&scratch, key, &wanted, &ignored) == LAMBERT_OK &&
                 wanted.frame == NO_FRAME && find_value(scene, &wanted, &numbers);
    arena_release(&scratch);
    if (found)
        vec_store(numbers, value);
    return found;
}

double scene_sky_lux(const lambert_scene *scene) {
    double others = scene->sky.map.lends_sun ? 0 : luminance(scene->sun.illuminance);
    for (size_t i = 0; i < scene->light_count; i++)
        others += luminance(scene->lights[i].intensity);
    for (size_t i = 0; i < scene->material_count; i++)
        others += luminance(scene->materials[i].emission);
    return others > 0 || daylight_follows_weather(scene->config) ? -1 : scene->sky.level_lux;
}

/* A file that cannot be read, such as a missing .mtl, adds nothing. */
static void digest_file(digest *sum, const char *path) {
    mapped_file file;
    lambert_error ignored;
    if (file_map(path, &file, &ignored) == LAMBERT_OK)
        digest_add(sum, file.bytes, file.size);
    file_unmap(&file);
}

digest scene_digest(const lambert_scene *scene) {
    digest sum = {0};
    digest_file(&sum, scene->absolute_path);
    for (size_t i = 0; i < scene->file_count; i++)
        digest_file(&sum, scene->files[i].absolute_path);
    return sum;
}
