#include "sim/receivers/sunbeams.h"

#include "base/sampling.h"

enum { BEAM_SAMPLES = 1024 };

lambert_status sunbeams_find(job *j, const world *w, const float4 *illuminance,
                             space_sunbeam **by_space) {
    const transport *t = w->transport;
    photon_hits hits;
    double *areas_m2;
    TRY(photons_of_sun(j, w, &hits));
    TRY(ALLOCATE(&j->scratch.host, *by_space, t->space_count, j->error));
    TRY(ALLOCATE(&j->scratch.host, areas_m2, t->space_count, j->error));
    for (size_t i = 0; i < t->patch_count && hits.count > 0; i++) {
        const patch *own = &t->host_patches[i];
        space_sunbeam *beam = &(*by_space)[own->space];
        areas_m2[own->space] += own->area;
        beam->mean_lux +=
            (luminance(rgb_of(illuminance[i])) - beam->mean_lux) * own->area / areas_m2[own->space];
    }
    for (const photon_hit *hit = hits.items; hit < hits.items + hits.count; hit++) {
        if (hit->at.patch == NONE)
            continue;
        const patch *own = &t->host_patches[hit->at.patch];
        vec3 normal = mesh_side_normal(&w->geometry->mesh, hit->at.point.side);
        double lux = luminance(w->scene->sun.illuminance) *
                     vec_dot(normal, w->scene->sun.direction) * own->area / CELL_POINTS /
                     areas_m2[own->space];
        space_sunbeam *beam = &(*by_space)[own->space];
        if (lux > beam->uncertain_lux)
            *beam = (space_sunbeam){beam->mean_lux, lux, hit};
    }
    return LAMBERT_OK;
}

/* The samples cover the penumbra, and the space between the patch's points. */
lambert_status sunbeam_add_importance(job *j, const world *w, const space_sunbeam *beam,
                                      importance_list *list) {
    ray_result at = beam->hit->at;
    vec3 normal = mesh_side_normal(&w->geometry->mesh, at.point.side);
    double radius_m = greater(
        beam->hit->width_m, sqrt((double)w->transport->host_patches[at.patch].area / CELL_POINTS));
    TRY(RESERVE(&j->scratch.host, list->samples, list->count + BEAM_SAMPLES, j->error));
    for (int i = 0; i < BEAM_SAMPLES; i++) {
        vec3 position =
            vec_madd(unpack(at.point.position), cone_direction(normal, 0, i * GOLDEN_TURN),
                     radius_m * sqrt((i + 0.5) / BEAM_SAMPLES));
        list->samples[list->count++] = (importance_sample){{pack(position), at.point.side}, 1};
    }
    return LAMBERT_OK;
}
