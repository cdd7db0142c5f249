/* Meshing: divides both sides of every surface into patches, finest where importance is highest,
 * and builds the cluster hierarchy over them. */
#ifndef SIM_TRANSPORT_PATCHES_H
#define SIM_TRANSPORT_PATCHES_H

#include "sim/transport/charts.h"
#include "sim/transport/transport.h"

/* How many patches would fit on the device in place of the transport's. */
double room_for_patches(const job *j, const transport *t);

/* What the patches are laid out for. */
typedef struct mesh_request {
    lambert_focus focus;
    double scale;    /* of the preset's counts; see preset_scaled */
    int refinements; /* meshes before this one that missed their promise */

    importance_list sources; /* of the last solution's error, or none: they get half the weight */
} mesh_request;

/* Fills a zeroed transport but for its links and spaces, and labels the geometry's triangles with
 * their charts. The transport needs transport_release even on failure. */
lambert_status patches_build(job *j, const lambert_scene *scene, const mesh_request *request,
                             geometry *g, transport *t);

/* The most device memory that a patch takes: for its points, clusters and light, and for its links,
 * which the ranks divide. */
static inline double bytes_per_patch(double ranks) {
    return 500 + 550 / ranks;
}

/* Averages the materials' present reflectance over each patch. */
lambert_status patches_find_reflectance(const job *j, const geometry *g, transport *t);

/* The part of patches_build that needs no device: the charts, and the grids of cells over them. */
lambert_status patches_plan(const lambert_scene *scene, size_t budget, mesh *m,
                            const importance_list *importance, chart_set *charts, grid_set *grids,
                            arena *memory, lambert_error *error);

/* Whether the scene's emitters leave the patches on visible faces: of two coplanar fronts, an
 * emitter has priority. */
bool transport_fits_emitters(const lambert_scene *scene, const geometry *g, const transport *t);

/* Whether patches laid out for `scene`, which has the same structure, would be clearly better.
 * Takes up the points that it has in view. Runs stages of its own. */
lambert_status transport_needs_remeshing(job *j, const lambert_scene *scene, const geometry *g,
                                         transport *t, bool *needs);

#endif
