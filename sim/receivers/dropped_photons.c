#include "sim/receivers/dropped_photons.h"

#include "base/sampling.h"
#include "scene/material/surface.h"
#include "sim/receivers/caustics.h"
#include "sim/receivers/pilot_photons.h"

enum { WALKS = 1024, WALK_STEPS = 6, IMPORTANCE_SAMPLES = 1024 };

typedef struct walk {
    surface_point start, at;
    double flux_lm; /* that arrives there */
} walk;

/* Systematic sampling of the dropped photons, by their flux. */
static lambert_status start_walks(job *j, const caustics *c, walk *walks, size_t *count) {
    size_t watched = c->dropped->count;
    dropped_photon *photons;
    TRY(ALLOCATE_UNSET(&j->scratch.host, photons, watched, j->error));
    TRY(buffer_read(c->dropped, 0, watched, photons, j->error));
    double sum = 0, due = 0.5;
    for (size_t i = 0; i < watched; i++)
        sum += photons[i].flux;
    double each_lm = sum * c->plan.unit_lm / (double)watched / WALKS;
    for (const dropped_photon *p = photons; p < photons + watched && sum > 0; p++) {
        due += WALKS * p->flux / sum;
        while (*count < min_size((size_t)due, WALKS))
            walks[(*count)++] = (walk){p->point, p->point, each_lm};
    }
    return LAMBERT_OK;
}

/* The walks only tell how much light goes to which space, so they scatter at mirrors too. But the
 * dropped photon's own reflection has gone on. */
static double albedo_at(const world *w, surface_point at, bool is_start) {
    const scene_material *m =
        &w->scene->materials[w->geometry->mesh.attributes[at.side / 2].material];
    return luminance(
               vec_add(material_mean_reflectance(m), material_mean_diffuse_transmittance(m))) +
           (is_start ? 0 : luminance(material_mean_specular(m)));
}

lambert_status dropped_light_find(job *j, const world *w, dropped_light *found) {
    const transport *t = w->transport;
    walk *walks;
    ray *rays;
    ray_result *ends;
    size_t count = 0;
    *found = (dropped_light){0};
    TRY(ALLOCATE(&j->scratch.host, found->flux_lm, t->space_count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, walks, WALKS, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, rays, WALKS, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, ends, WALKS, j->error));
    if (has_caustics(w) && !lacks_caustics(w))
        TRY(start_walks(j, &w->lights->caustics, walks, &count));
    uint64_t random = (uint64_t)stream_seed(w->scene, STREAM_CAUSTICS) << 32;
    for (int step = 0; step < WALK_STEPS && count > 0; step++) {
        for (size_t i = 0; i < count; i++)
            rays[i] = draw_diffuse_ray(w, walks[i].at, &random);
        TRY(query_rays(j, w->geometry, t, rays, count, ends));
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            walk next = {walks[i].start, ends[i].point,
                         walks[i].flux_lm * albedo_at(w, walks[i].at, step == 0)};
            if (next.at.side == NONE || next.flux_lm <= 0)
                continue;
            walks[kept++] = next;
            if (ends[i].patch == NONE)
                continue;
            uint space = t->host_patches[ends[i].patch].space;
            found->flux_lm[space] += next.flux_lm;
            TRY(APPEND(&j->scratch.host, found->steps, found->step_count, j->error,
                       (dropped_step){next.start, space, (float)next.flux_lm}));
        }
        count = kept;
    }
    return LAMBERT_OK;
}

/* Many samples may come from one photon, so they scatter over a typical cell. */
lambert_status dropped_light_add_importance(job *j, const world *w, const dropped_light *found,
                                            uint space, importance_list *list) {
    uint64_t random = space;
    double due = 0.5;
    size_t added = 0;
    for (const dropped_step *s = found->steps; s < found->steps + found->step_count; s++) {
        if (s->space != space)
            continue;
        vec3 normal = mesh_side_normal(&w->geometry->mesh, s->start.side);
        due += IMPORTANCE_SAMPLES * s->flux_lm / found->flux_lm[space];
        for (; added < (size_t)due; added++) {
            double radius_m = w->transport->cell_size_m * next_random(&random);
            vec3 at =
                vec_madd(unpack(s->start.position), draw_on_cone(normal, 0, &random), radius_m);
            TRY(APPEND(&j->scratch.host, list->samples, list->count, j->error,
                       (importance_sample){{pack(at), s->start.side}, 1}));
        }
    }
    return LAMBERT_OK;
}
