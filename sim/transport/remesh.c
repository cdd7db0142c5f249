#include "sim/transport/remesh.h"

#include "scene/changes.h"
#include "sim/transport/importance.h"

/* Remeshing is due when the mesh error ratio has grown by this factor. */
#define MOST_ERROR_GROWTH 1.25

/* Adds the weight of each importance sample to its patch. */
static lambert_status sum_importance(job *j, const lambert_scene *scene, const geometry *g,
                                     const transport *t, double *weights) {
    importance_list list;
    ray *rays;
    ray_result *results;
    TRY(importance_sample_scene(j, scene, t->focus, g, &list));
    TRY(ALLOCATE(&j->scratch.host, rays, list.count, j->error));
    TRY(ALLOCATE(&j->scratch.host, results, list.count, j->error));
    for (size_t i = 0; i < list.count; i++) {
        surface_point at = list.samples[i].point;
        rays[i] = (ray){at.position, pack(mesh_side_normal(&g->mesh, at.side ^ 1))};
    }
    TRY(query_rays(j, g, t, rays, list.count, results));
    for (size_t i = 0; i < list.count; i++)
        if (results[i].patch != NONE)
            weights[results[i].patch] += list.samples[i].weight;
    return LAMBERT_OK;
}

/* The error that grids.c minimises, the sum of importance times width, over the least that as many
 * patches could give: S^(3/2) / sqrt(N), where S is the sum of the cube roots of importance^2 times
 * area. The ratio is above 1 even for fresh patches. */
static lambert_status find_error_ratio(job *j, const lambert_scene *scene, const geometry *g,
                                       const transport *t, double *ratio) {
    size_t count = t->patch_count;
    double *weights, sum = 0, roots = 0;
    patch *patches;
    TRY(ALLOCATE(&j->scratch.host, weights, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, patches, count, j->error));
    TRY(sum_importance(j, scene, g, t, weights));
    TRY(buffer_read(t->patches, 0, count, patches, j->error));
    for (size_t i = 0; i < count; i++) {
        sum += weights[i] * sqrt((double)patches[i].area);
        roots += cbrt(weights[i] * weights[i] * patches[i].area);
    }
    *ratio = roots > 0 ? sum * sqrt((double)count) / pow(roots, 1.5) : 1;
    return LAMBERT_OK;
}

static bool has_coplanar_fronts(const mesh *m) {
    bool found = false;
    for (size_t i = 0; i < m->count; i++)
        found |= m->attributes[i].hidden_sides & 1;
    return found;
}

lambert_status transport_needs_remeshing(job *j, const lambert_scene *scene, const geometry *g,
                                         transport *t, bool *needs) {
    /* Of two coplanar fronts an emitter has priority, and the patches lie on that one. */
    *needs = !same_emitters(scene, t->scene) && has_coplanar_fronts(&g->mesh);
    if (*needs || scene == t->scene)
        return LAMBERT_OK;
    double ratio = 0;
    if (t->mesh_error == 0)
        TRY(STAGE(j, "patches", find_error_ratio(j, t->scene, g, t, &t->mesh_error)));
    TRY(STAGE(j, "patches", find_error_ratio(j, scene, g, t, &ratio)));
    *needs = ratio > MOST_ERROR_GROWTH * t->mesh_error;
    return LAMBERT_OK;
}
