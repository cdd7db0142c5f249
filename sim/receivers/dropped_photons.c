#include "sim/receivers/dropped_photons.h"

#include "base/sampling.h"
#include "base/sort.h"
#include "scene/material/surface.h"
#include "sim/receivers/caustics.h"
#include "sim/receivers/pilot_photons.h"

enum { WALKS = 1024, WALK_STEPS = 6, IMPORTANCE_SAMPLES = 1024 };

typedef struct walk {
    surface_point start, at;
    double flux_lm; /* that arrives there */
    uint source;    /* see dropped_step */
} walk;

/* Systematic sampling of the dropped photons, by their flux. */
static lambert_status start_at_photons(job *j, const caustics *c, walk *walks, size_t *count) {
    size_t watched = c->dropped->count;
    dropped_photon *photons;
    TRY(ALLOCATE_UNSET(&j->scratch.host, photons, watched, j->error));
    TRY(buffer_read(c->dropped, 0, watched, photons, j->error));
    double sum = 0, due = 0.5;
    for (size_t i = 0; i < watched; i++)
        sum += photons[i].flux;
    double each_lm = sum * c->plan.unit_lm / (double)watched / WALKS;
    *count = 0;
    for (const dropped_photon *p = photons; p < photons + watched && sum > 0; p++) {
        due += WALKS * p->flux / sum;
        while (*count < min_size((size_t)due, WALKS))
            walks[(*count)++] = (walk){p->point, p->point, .flux_lm = each_lm};
    }
    return LAMBERT_OK;
}

/* Systematic sampling of the patches that share a cell, by their caustic exitance. Flux
 * would draw the walks to wide patches, which no receiver needs. A patch's walks share the flux on
 * the area of one of its points. */
static lambert_status start_at_split_cells(job *j, const world *w, walk *walks, size_t *count) {
    const transport *t = w->transport;
    float4 *lux, *reflectance;
    double *exitance, sum = 0, due = 0.5;
    bool *is_shared; /* by occupied cell */
    TRY(ALLOCATE(&j->scratch.host, is_shared, t->points->count / CELL_POINTS, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, lux, t->patch_count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, reflectance, t->patch_count, j->error));
    TRY(ALLOCATE(&j->scratch.host, exitance, t->patch_count, j->error));
    TRY(buffer_read(w->lights->caustics.all, 0, t->patch_count, lux, j->error));
    TRY(buffer_read(t->reflectance, 0, t->patch_count, reflectance, j->error));
    for (const patch *own = t->host_patches; own < t->host_patches + t->patch_count; own++)
        is_shared[own->first_point / CELL_POINTS] |= own->first_point % CELL_POINTS > 0;
    for (size_t i = 0; i < t->patch_count; i++)
        if (is_shared[t->host_patches[i].first_point / CELL_POINTS])
            sum += exitance[i] = luminance(vec_mul(rgb_of(lux[i]), rgb_of(reflectance[i])));
    uint chosen[WALKS];
    *count = 0;
    for (uint i = 0; i < t->patch_count && sum > 0; i++) {
        const patch *own = &t->host_patches[i];
        due += WALKS * exitance[i] / sum;
        size_t end = min_size((size_t)due, WALKS), own_walks = end - *count;
        double flux_lm = luminance(rgb_of(lux[i])) * own->area / own->point_count;
        for (; *count < end; ++*count) {
            chosen[*count] = i;
            walks[*count] =
                (walk){.flux_lm = flux_lm / (double)own_walks, .source = 2 * i + *count % 2};
        }
    }
    surface_point *points;
    TRY(draw_patch_points(j, t, chosen, *count, &points));
    for (size_t i = 0; i < *count; i++)
        walks[i].start = walks[i].at = points[i];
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

/* Appends the steps of some walks, which it overwrites. */
static lambert_status follow_walks(job *j, const world *w, walk *walks, size_t count,
                                   dropped_light *found) {
    const transport *t = w->transport;
    ray *rays;
    ray_result *ends;
    TRY(ALLOCATE_UNSET(&j->scratch.host, rays, count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, ends, count, j->error));
    uint64_t random = (uint64_t)stream_seed(w->scene, STREAM_CAUSTICS) << 32;
    for (int step = 0; step < WALK_STEPS && count > 0; step++) {
        for (size_t i = 0; i < count; i++)
            rays[i] = draw_diffuse_ray(w, walks[i].at, &random);
        TRY(query_rays(j, w->geometry, t, rays, count, ends));
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            walk next = {walks[i].start, ends[i].point,
                         walks[i].flux_lm * albedo_at(w, walks[i].at, step == 0), walks[i].source};
            if (next.at.side == NONE || next.flux_lm <= 0)
                continue;
            walks[kept++] = next;
            if (ends[i].patch != NONE)
                TRY(APPEND(&j->scratch.host, found->steps, found->step_count, j->error,
                           (dropped_step){next.start, next.source,
                                          t->host_patches[ends[i].patch].space, next.flux_lm}));
        }
        count = kept;
    }
    return LAMBERT_OK;
}

/* The errors of the patches' areas are independent. So this scales their steps to sum, in each
 * space, to the root of the patches' summed squares. A square is the product of two halves of the
 * patch's walks, which is free of their noise. */
static lambert_status add_in_quadrature(job *j, size_t space_count, dropped_light *found) {
    dropped_step *steps = found->steps;
    size_t count = found->step_count;
    keyed *order;
    double *variances;
    TRY(ALLOCATE_UNSET(&j->scratch.host, order, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, variances, space_count, j->error));
    for (uint i = 0; i < count; i++)
        order[i] = (keyed){(uint64_t)steps[i].space << 32 | steps[i].source / 2, i};
    TRY(sort_keyed(order, count, j->error));
    for (size_t first = 0, end = 0; first < count; first = end) {
        double halves[2] = {0};
        for (; end < count && order[end].key == order[first].key; end++)
            halves[steps[order[end].value].source % 2] += steps[order[end].value].flux_lm;
        double square = 4 * halves[0] * halves[1];
        variances[order[first].key >> 32] += square;
        for (size_t i = first; i < end; i++)
            steps[order[i].value].flux_lm *= square / (halves[0] + halves[1]);
    }
    for (size_t i = 0; i < count; i++)
        steps[i].flux_lm /= sqrt(variances[steps[i].space]) + 1e-300;
    return LAMBERT_OK;
}

static lambert_status sum_bounced(job *j, const world *w, const float4 *illuminance,
                                  double *flux_lm) {
    const transport *t = w->transport;
    float4 *direct;
    TRY(ALLOCATE_UNSET(&j->scratch.host, direct, t->patch_count, j->error));
    TRY(buffer_read(w->radiosity->direct, 0, t->patch_count, direct, j->error));
    for (size_t i = 0; i < t->patch_count; i++)
        flux_lm[t->host_patches[i].space] +=
            t->host_patches[i].area *
            greater(luminance(vec_sub(rgb_of(illuminance[i]), rgb_of(direct[i]))), 0);
    return LAMBERT_OK;
}

lambert_status dropped_light_find(job *j, const world *w, const float4 *illuminance,
                                  dropped_light *found) {
    size_t space_count = w->transport->space_count, count;
    walk *walks;
    *found = (dropped_light){0};
    TRY(ALLOCATE(&j->scratch.host, found->flux_lm, space_count, j->error));
    TRY(ALLOCATE(&j->scratch.host, found->bounced_lm, space_count, j->error));
    if (!has_caustics(w) || lacks_caustics(w))
        return LAMBERT_OK;
    TRY(sum_bounced(j, w, illuminance, found->bounced_lm));
    TRY(ALLOCATE_UNSET(&j->scratch.host, walks, WALKS, j->error));
    TRY(start_at_split_cells(j, w, walks, &count));
    TRY(follow_walks(j, w, walks, count, found));
    TRY(add_in_quadrature(j, space_count, found));
    TRY(start_at_photons(j, &w->lights->caustics, walks, &count));
    TRY(follow_walks(j, w, walks, count, found));
    for (size_t i = 0; i < found->step_count; i++)
        found->flux_lm[found->steps[i].space] += found->steps[i].flux_lm;
    return LAMBERT_OK;
}

/* Many samples may come from one photon, so they scatter over a typical cell. */
lambert_status dropped_light_add_importance(job *j, const world *w, const dropped_light *found,
                                            uint space, importance_list *list) {
    uint64_t random = space;
    double due = 0.5;
    size_t added = 0;
    for (const dropped_step *s = found->steps; s < found->steps + found->step_count; s++) {
        if (s->space != space || s->flux_lm == 0)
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
