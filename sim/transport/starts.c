#include "sim/transport/starts.h"

#include "base/sampling.h"
#include "scene/changes.h"
#include "scene/material/surface.h"
#include "scene/preset.h"

enum { CAMERA_FRAMES = 64 };

static ray ray_from_surface(vec3 point, vec3 normal, uint64_t *random) {
    return (ray){pack(point), pack(draw_cosine(normal, random))};
}

static ray ray_from_triangle(const mesh *m, size_t triangle, uint64_t *random) {
    double u = next_random(random), v = next_random(random);
    return ray_from_surface(mesh_point_on(m, triangle, u, v),
                            unpack(m->attributes[triangle].normal), random);
}

static ray ray_from_camera(const mesh *m, const scene_camera *camera, uint64_t *random) {
    double height = camera_span(camera);
    double x = (next_random(random) - 0.5) * height * camera->width / camera->height;
    double y = (next_random(random) - 0.5) * height;
    vec3 offset = vec_madd(vec_scale(camera->right, x), camera->up, y);
    bool is_parallel = camera->view_height_m > 0;
    vec3 origin = is_parallel ? vec_add(camera->position, offset) : camera->position;
    vec3 direction = is_parallel ? camera->forward : vec_add(camera->forward, offset);
    return (ray){pack(vec_madd(mesh_point(m, origin), direction, camera->near_m)),
                 pack(vec_unit(direction))};
}

/* In an animation, the rays are divided equally among frames from the first key to the last. */
static lambert_status start_at_cameras(const lambert_scene *scene, const mesh *m, ray *starts,
                                       size_t count, uint64_t *random, lambert_error *error) {
    size_t frames = scene->is_animated ? CAMERA_FRAMES : 1;
    for (size_t frame = 0; frame < frames; frame++) {
        lambert_scene *at_frame = NULL;
        if (scene->is_animated)
            TRY(scene_at_frame(scene, sampled_frame(scene, frame, frames), &at_frame, error));
        const scene_camera *cameras = (at_frame ? at_frame : scene)->cameras;
        for (size_t i = frame * count / frames; i < (frame + 1) * count / frames; i++)
            starts[i] = ray_from_camera(m, &cameras[i % scene->camera_count], random);
        lambert_scene_destroy(&at_frame);
    }
    return LAMBERT_OK;
}

/* Each triangle's front gets rays in proportion to a power of its area. */
static void start_on_triangles(const mesh *m, double power, ray *starts, size_t count,
                               uint64_t *random) {
    double total = 0, cumulative = 0;
    for (size_t i = 0; i < m->count; i++)
        total += pow(m->triangles[i].area_m2, power);
    for (size_t i = 0, next = 0; i < m->count; i++) {
        cumulative += pow(m->triangles[i].area_m2, power);
        while (next < count && ((double)next + 0.5) / (double)count * total <= cumulative)
            starts[next++] = ray_from_triangle(m, i, random);
    }
}

lambert_status start_at_viewpoints(const lambert_scene *scene, lambert_focus focus, const mesh *m,
                                   ray *starts, size_t count, lambert_error *error) {
    size_t from_sensors = scene->sensor_count == 0         ? 0
                          : focus == LAMBERT_FOCUS_SENSORS ? count
                          : focus == LAMBERT_FOCUS_ALL     ? count / 2
                                                           : 0;
    uint64_t random = (uint64_t)stream_seed(scene, STREAM_WALKS) << 32;
    if (focus == LAMBERT_FOCUS_SURFACES && m->count > 0) {
        /* By area alone, a wide ground would leave no rays for the building on it. */
        start_on_triangles(m, 1, starts, count / 2, &random);
        start_on_triangles(m, 0.5, starts + count / 2, count - count / 2, &random);
        return LAMBERT_OK;
    }
    for (size_t i = 0; i < from_sensors; i++) {
        const scene_sensor *sensor = &scene->sensors[i * scene->sensor_count / from_sensors];
        starts[i] = ray_from_surface(mesh_sensor_point(m, sensor), sensor->normal, &random);
    }
    return start_at_cameras(scene, m, starts + from_sensors, count - from_sensors, &random, error);
}

/* Approximate: ignores a spot light's falloff, and a luminaire's variation between C-planes. */
static double lamp_flux(const scene_light *light) {
    double steradians =
        light->luminaire ? light_steradians(light) : 2 * PI * (1 - light->cos_outer);
    return luminance(light->intensity) * steradians;
}

static vec3 draw_lamp_direction(const scene_light *light, uint64_t *random) {
    if (!light->luminaire)
        return draw_in_cone(light->direction, light->cos_outer, random);
    return draw_on_cone(light->direction,
                        luminaire_cosine_at(light->luminaire, next_random(random)), random);
}

/* Sources are the scene's lamps, then the mesh's triangles. */
static double source_flux(const lambert_scene *scene, const mesh *m, size_t source) {
    if (source < scene->light_count)
        return lamp_flux(&scene->lights[source]);
    size_t triangle = source - scene->light_count;
    vec3 emission = material_mean_emission(&scene->materials[m->attributes[triangle].material]);
    return luminance(emission) * PI * m->triangles[triangle].area_m2;
}

static ray ray_from_source(const lambert_scene *scene, const mesh *m, size_t source,
                           uint64_t *random) {
    if (source < scene->light_count) {
        const scene_light *light = &scene->lights[source];
        vec3 direction = draw_lamp_direction(light, random);
        return (ray){pack(vec_madd(mesh_point(m, light->position), direction, m->ray_offset_m)),
                     pack(direction)};
    }
    return ray_from_triangle(m, source - scene->light_count, random);
}

bool start_at_lights(const lambert_scene *scene, const mesh *m, ray *starts, size_t count) {
    size_t source_count = scene->light_count + m->count, next = 0;
    double total = 0, cumulative = 0;
    for (size_t i = 0; i < source_count; i++)
        total += source_flux(scene, m, i);
    uint64_t random = (uint64_t)~stream_seed(scene, STREAM_WALKS) << 32;
    for (size_t i = 0; i < source_count; i++) {
        cumulative += source_flux(scene, m, i);
        while (next < count && ((double)next + 0.5) / (double)count * total < cumulative)
            starts[next++] = ray_from_source(scene, m, i, &random);
    }
    return next == count;
}
