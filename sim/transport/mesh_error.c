#include "sim/transport/mesh_error.h"

#include "sim/transport/importance.h"
#include "sim/transport/queries.h"

/* Adds each visit's weight to its patch. */
static lambert_status weigh_patches(const lambert_solution *solution, double *weights,
                                    workspace *scratch, lambert_error *error) {
    visit_list list;
    ray *rays;
    ray_result *landings;
    TRY(visits_find(solution, &list, scratch, error));
    TRY(ALLOCATE(&scratch->host, rays, list.count, error));
    TRY(ALLOCATE(&scratch->host, landings, list.count, error));
    for (size_t i = 0; i < list.count; i++) {
        surface_point at = list.visits[i].point;
        rays[i] = (ray){at.position, pack(mesh_side_normal(&solution->mesh, at.side ^ 1))};
    }
    TRY(query_rays(solution, rays, list.count, landings, error));
    for (size_t i = 0; i < list.count; i++)
        if (landings[i].patch != NONE)
            weights[landings[i].patch] += list.visits[i].weight;
    return LAMBERT_OK;
}

/* The error is the sum of weight times width. With N cells it is at least S^(3/2) / sqrt(N), where
 * S is the sum of the cube roots of weight^2 times area. */
lambert_status patches_misfit(const lambert_solution *solution, double *misfit, workspace *scratch,
                              lambert_error *error) {
    size_t count = solution->patch_count;
    double *weights, sum = 0, roots = 0;
    patch *patches;
    TRY(ALLOCATE(&scratch->host, weights, count, error));
    TRY(ALLOCATE(&scratch->host, patches, count, error));
    TRY(weigh_patches(solution, weights, scratch, error));
    TRY(buffer_read(solution->patches, 0, count, patches, error));
    for (size_t i = 0; i < count; i++) {
        sum += weights[i] * sqrt((double)patches[i].area);
        roots += cbrt(weights[i] * weights[i] * patches[i].area);
    }
    *misfit = roots > 0 ? sum * sqrt((double)count) / pow(roots, 1.5) : 1;
    return LAMBERT_OK;
}
