/* Luminaires that shine both ways from a surface. No ray is stopped by what coincides with its
 * start, so their uplight passes the ceiling. */
#include "check/check.h"

/* Less of the light than about this share is a stray. */
#define STRAY_SHARE 0.02

static bool shines_both_ways(const scene_light *light) {
    const luminaire *l = light->luminaire;
    return l && luminance(light->intensity) > 0 && luminaire_cosine_at(l, STRAY_SHARE) > 0 &&
           luminaire_cosine_at(l, 1 - STRAY_SHARE) < 0;
}

static bool lies_in_surface(const inspection *in, const scene_light *light) {
    const mesh *m = in->world.mesh;
    vec3 point = mesh_point(m, light->position);
    host_hit hit = search_ray(&in->world, vec_step(point, light->direction, 8 * m->ray_offset_m),
                              vec_scale(light->direction, -1));
    if (hit.side == NONE)
        return false;
    const triangle_attributes *f = &m->attributes[hit.side / 2];
    return !material_passes_light(&in->scene->materials[f->material]) &&
           fabs(plane_distance(f, point)) < f->ray_offset;
}

void check_uplight(inspection *in) {
    for (size_t i = 0; i < in->scene->light_count; i++) {
        const scene_light *light = &in->scene->lights[i];
        if (shines_both_ways(light) && lies_in_surface(in, light))
            report_finding(in, "lights_in_surfaces",
                           "What each sends backward passes through. Move it at least "
                           "1 cm into the room.",
                           light->position, "light \"%.100s\"", light->name);
    }
}
