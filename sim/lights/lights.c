#include "sim/lights/lights.h"

#include "sim/lights/lamps.h"

lighting lighting_of(const lambert_scene *scene) {
    bool emits = false;
    for (size_t i = 0; i < scene->material_count; i++)
        emits |= vec_largest(scene->materials[i].emission) > 0;
    return (lighting){scene->lights, scene->light_count, scene->sun, scene->sky, emits};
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

lambert_status lights_upload(job *j, const lambert_scene *scene, const geometry *g,
                             lighting sources, lights *l) {
    pool_release(&l->pool);
    *l = (lights){.pool = {.device = j->device}, .emitters = l->emitters};
    TRY(emitters_upload(j, sources.has_emitters ? scene : NULL, &g->mesh, &l->emitters));
    l->header = (light_setup){.up = pack(scene->up),
                              .sky_zenith = pack(sources.sky.zenith),
                              .sky_horizon = pack(sources.sky.horizon),
                              .ground = pack(sources.sky.ground),
                              .sky = shape_of(&sources.sky.pattern),
                              .sun_direction = pack(sources.sun.direction),
                              .sun_illuminance = pack(sources.sun.illuminance),
                              .sun_radius = (float)tan(radians(SUN_WIDTH_DEGREES / 2)),
                              .emitter_count = (uint)l->emitters.triangles->count};
    TRY(lamps_upload(j, scene, &g->mesh, sources, l));
    TRY(BUFFER_CREATE(&l->pool, &l->portals, portal_set, 1, &(portal_set){0}, j->error));
    return BUFFER_CREATE(&l->pool, &l->setup, light_setup, 1, &l->header, j->error);
}

void lights_release(lights *l) {
    pool_release(&l->pool);
    emitters_release(&l->emitters);
}

void launch_lights(device_launch *launch, const geometry *g, const lights *l) {
    launch->features |= l->features;
    LAUNCH_ARGS(launch, l->setup, g->materials, l->lamps, l->tables, l->lamp_tree,
                l->emitters.triangles, l->emitters.tree, l->emitters.leaves, l->portals);
}

static bool shines(xyz color) {
    return luminance(unpack(color)) > 0;
}

bool has_sky(const lights *l) {
    return shines(l->header.sky_zenith) || shines(l->header.sky_horizon) ||
           shines(l->header.ground);
}

bool has_enumerated_lights(const lights *l) {
    uint lamps = l->header.lamp_count;
    return shines(l->header.sun_illuminance) || (lamps > 0 && lamps <= ENUMERATED_LAMPS);
}

bool has_sampled_lights(const lights *l) {
    return l->header.emitter_count > 0 || l->header.lamp_count > ENUMERATED_LAMPS;
}
