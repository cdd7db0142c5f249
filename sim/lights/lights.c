#include "sim/lights/lights.h"

#include "sim/lights/emitters.h"
#include "sim/lights/lamps.h"

lambert_status materials_update(const lambert_solution *solution, lambert_error *error) {
    const lambert_scene *scene = solution->scene;
    arena scratch = {0};
    material *materials;
    TRY(ALLOCATE(&scratch, materials, scene->material_count, error));
    for (size_t i = 0; i < scene->material_count; i++)
        materials[i] =
            (material){pack(scene->materials[i].reflectance), pack(scene->materials[i].emission)};
    lambert_status status =
        buffer_write(solution->materials, 0, scene->material_count, materials, error);
    arena_release(&scratch);
    return status;
}

static void renew(device_pool *pool, lambert_device *device) {
    pool_release(pool);
    *pool = (device_pool){.device = device};
}

lambert_status surfaces_upload(lambert_solution *solution, lambert_error *error) {
    renew(&solution->surface_pool, solution->device);
    TRY(BUFFER_CREATE(&solution->surface_pool, &solution->materials, material,
                      solution->scene->material_count, NULL, error));
    TRY(materials_update(solution, error));
    arena scratch = {0};
    lambert_status status = emitters_upload(solution, &scratch, error);
    arena_release(&scratch);
    return status;
}

static sky_shape shape_of(const sky_pattern *p) {
    return (sky_shape){.a = (float)p->a,
                       .b = (float)p->b,
                       .base = (float)(p->scale * (1 - p->c * exp(p->d * PI / 2))),
                       .c = (float)(p->scale * p->c),
                       .d = (float)p->d,
                       .e = (float)(p->scale * p->e),
                       .sun = pack(p->sun)};
}

lambert_status sources_select(lambert_solution *solution, const sources *chosen,
                              lambert_error *error) {
    solution->light_header =
        (light_setup){.up = pack(solution->scene->up),
                      .sky_zenith = pack(chosen->sky.zenith),
                      .sky_horizon = pack(chosen->sky.horizon),
                      .ground = pack(chosen->sky.ground),
                      .sky = shape_of(&chosen->sky.pattern),
                      .sun_direction = pack(chosen->sun.direction),
                      .sun_illuminance = pack(chosen->sun.illuminance),
                      .sun_radius = (float)tan(radians(SUN_WIDTH_DEGREES / 2)),
                      .emitter_count = chosen->emitters ? solution->emitter_count : 0};
    renew(&solution->lamp_pool, solution->device);
    arena scratch = {0};
    lambert_status status =
        lamps_upload(solution, chosen->lights, chosen->light_count, &scratch, error);
    arena_release(&scratch);
    TRY(status);
    return BUFFER_CREATE(&solution->lamp_pool, &solution->setup, light_setup, 1,
                         &solution->light_header, error);
}

lambert_status sources_upload(lambert_solution *solution, lambert_error *error) {
    sources all = sources_of(solution->scene);
    TRY(surfaces_upload(solution, error));
    return sources_select(solution, &all, error);
}

static bool shines(xyz color) {
    return luminance(unpack(color)) > 0;
}

bool has_sky(const lambert_solution *solution) {
    const light_setup *l = &solution->light_header;
    return shines(l->sky_zenith) || shines(l->sky_horizon) || shines(l->ground);
}

bool has_enumerated_lights(const lambert_solution *solution) {
    uint lamps = solution->light_header.lamp_count;
    return shines(solution->light_header.sun_illuminance) ||
           (lamps > 0 && lamps <= ENUMERATED_LAMPS);
}

bool has_sampled_lights(const lambert_solution *solution) {
    return solution->light_header.emitter_count > 0 ||
           solution->light_header.lamp_count > ENUMERATED_LAMPS;
}
