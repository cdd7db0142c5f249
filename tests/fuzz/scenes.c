/* Checks the invariants of a scene that was loaded successfully. */
#include "tests/fuzz/scenes.h"

#include <string.h>

static bool is_finite(vec3 v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

static bool is_unit(vec3 v) {
    return fabs(vec_length(v) - 1) < 1e-6;
}

static bool is_light(vec3 v) {
    return is_finite(v) && v.x >= 0 && v.y >= 0 && v.z >= 0;
}

/* Reads a name to its end, so that ASan sees one that has outlived its arena. */
static bool is_text(const char *name) {
    return name && strlen(name) < INT32_MAX;
}

static void require_valid_geometry(const lambert_scene *scene) {
    for (size_t i = 0; i < scene->vertex_count; i++)
        REQUIRE(is_finite(scene->positions[i]) &&
                (!scene->normals || is_finite(scene->normals[i])));
    for (size_t i = 0; i < scene->triangle_count; i++) {
        const scene_triangle *triangle = &scene->triangles[i];
        for (int corner = 0; corner < 3; corner++)
            REQUIRE(triangle->vertex[corner] < scene->vertex_count);
        REQUIRE(triangle->material < scene->material_count);
        REQUIRE(isfinite(triangle->rounding_m));
    }
    for (size_t i = 0; i < scene->described_face_count; i++) {
        const scene_face *face = &scene->faces[i];
        REQUIRE(face->joins <= i && scene->faces[face->joins].joins == face->joins);
        REQUIRE(face->role != FACE_MASKS || face->partner < scene->described_face_count);
        REQUIRE(!face->name || is_text(face->name));
    }
    for (size_t i = 0; i < scene->node_count; i++)
        REQUIRE(scene->nodes[i].parent == NO_PARENT || scene->nodes[i].parent < i);
    for (size_t i = 0; i < scene->part_count; i++)
        REQUIRE(scene->parts[i].node < scene->node_count &&
                scene->parts[i].first_triangle <= scene->triangle_count);
}

static void require_valid_material(const scene_material *material) {
    REQUIRE(is_text(material->name));
    REQUIRE(is_light(material->reflectance) && vec_largest(material->reflectance) <= 1);
    REQUIRE(is_light(material->emission));
    REQUIRE(material->transparency >= 0 && material->transparency <= 1);
    REQUIRE(material->thermal.emissivity > 0 && material->thermal.emissivity <= 1);
}

static void require_valid_light(const scene_light *light) {
    REQUIRE(is_text(light->name));
    REQUIRE(is_finite(light->position));
    REQUIRE(is_unit(light->direction));
    REQUIRE(is_light(light->intensity));
    REQUIRE(light->cos_outer >= -1 && light->cos_outer <= light->cos_inner);
    REQUIRE(!light->luminaire || is_unit(light->c0));
}

static void require_valid_camera(const scene_camera *camera) {
    REQUIRE(is_text(camera->name));
    REQUIRE(is_finite(camera->position));
    REQUIRE(is_unit(camera->right) && is_unit(camera->up) && is_unit(camera->forward));
    REQUIRE(isfinite(camera_span(camera)) && isfinite(camera->target_m));
    REQUIRE(camera->width > 0 && camera->height > 0);
}

static void require_valid_sensors(const lambert_scene *scene) {
    for (size_t i = 0; i < scene->sensor_count; i++)
        REQUIRE(is_finite(scene->sensors[i].position) && is_unit(scene->sensors[i].normal));
    for (size_t i = 0; i < scene->grid_count; i++) {
        const scene_grid *grid = &scene->grids[i];
        REQUIRE(is_text(grid->name) && grid->first + grid->count <= scene->sensor_count);
        for (size_t k = 0; k < grid->member_count; k++)
            REQUIRE(grid->members[k] < scene->grid_count);
    }
}

void require_valid_scene(const lambert_scene *scene) {
    require_valid_geometry(scene);
    require_valid_sensors(scene);
    for (size_t i = 0; i < scene->material_count; i++)
        require_valid_material(&scene->materials[i]);
    for (size_t i = 0; i < scene->light_count; i++)
        require_valid_light(&scene->lights[i]);
    REQUIRE(scene->camera_count > 0);
    for (size_t i = 0; i < scene->camera_count; i++)
        require_valid_camera(&scene->cameras[i]);
    REQUIRE(is_unit(scene->up) && is_unit(scene->north));
    REQUIRE(is_finite(scene->sun.direction) && is_light(scene->sun.illuminance));
    REQUIRE(is_light(scene->sky.zenith) && is_light(scene->sky.horizon));
    REQUIRE(is_light(scene->sky.ground));
}

bool fuzz_load(const char *path) {
    lambert_scene_options options = lambert_scene_defaults();
    options.listener = fuzz_listener;
    lambert_scene *scene = NULL;
    bool loaded = fuzz_succeeded(lambert_scene_load(path, &options, &scene, &fuzz_error));
    REQUIRE(loaded == (scene != NULL));
    if (loaded)
        require_valid_scene(scene);
    lambert_scene_destroy(&scene);
    return loaded;
}
