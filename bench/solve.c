/* A solve of a chosen size, and the time of its stages. */
#include "bench/bench.h"
#include "bench/edits.h"
#include "sim/transport/patches.h"

enum { MAX_ATTEMPTS = 12 };

typedef struct layout {
    double patches, patch_size_m, compile_s;
} layout;

lambert_status lay_patches(job *j, const lambert_scene *scene, simulation *s) {
    TRY(STAGE(j, "bvh", geometry_build(j, scene, &s->geometry)));
    return STAGE(j, "patches",
                 patches_build(j, scene, &(mesh_request){LAMBERT_FOCUS_CAMERAS, .scale = 1},
                               &s->geometry, &s->transport));
}

static lambert_status count_patches(lambert_device *device, const lambert_scene *scene,
                                    layout *laid, lambert_error *error) {
    lambert_stats stats = {0};
    job j = job_on(device, (lambert_listener){0}, &stats, error);
    simulation s = {0};
    lambert_status status = lay_patches(&j, scene, &s);
    double set_m = scene->solver.patch_size_m;
    laid->patches = s.transport.patch_count;
    laid->patch_size_m = set_m > 0 ? set_m : s.transport.cell_size_m;
    laid->compile_s += stage_seconds(&stats, "compile");
    simulation_release(&s);
    if (status == LAMBERT_OK && laid->patches == 0)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s has no surfaces", scene->path);
    return status;
}

/* Patches grow a little more slowly than 1 / size^2, so the guess is refined on the way up. */
lambert_status set_patch_count(lambert_device *device, lambert_scene **scene, size_t patches,
                               double *compile_s, lambert_error *error) {
    layout laid = {0};
    TRY(count_patches(device, *scene, &laid, error));
    for (int attempt = 0; patches > 0 && (attempt == 0 || laid.patches < (double)patches);
         attempt++) {
        if (attempt == MAX_ATTEMPTS)
            return FAIL(error, LAMBERT_BAD_INPUT, "%s does not reach %zu patches", (*scene)->path,
                        patches);
        double target = (attempt == 0 ? 0.25 : 1.04) * (double)patches;
        TRY(edit_scene(scene, error, "solver.patch_size=%.17g",
                       laid.patch_size_m * sqrt(laid.patches / target)));
        TRY(count_patches(device, *scene, &laid, error));
    }
    *compile_s = laid.compile_s;
    return LAMBERT_OK;
}

void report_solve(report *r, const timed_job *t) {
    const lambert_stats *stats = &t->stats;
    report_add(r, "triangles", (double)stats->triangles, "");
    report_add(r, "patch_size_m", t->solution->simulation.scene->solver.patch_size_m, "");
    report_add(r, "patches", (double)stats->patches, "");
    report_add(r, "clusters", t->solution->simulation.transport.cluster_count, "");
    report_add(r, "cluster_levels", (double)t->solution->simulation.transport.level_count, "");
    report_add(r, "links", (double)stats->links, "");
    report_add(r, "device_bytes_per_patch", (double)stats->device_bytes / (double)stats->patches,
               "at the peak");
    report_stages(r, stats);
    report_add(r, "precompute_s",
               stage_seconds(stats, "bvh") + stage_seconds(stats, "patches") +
                   stage_seconds(stats, "links"),
               "bvh, patches and links, which serve any lighting");
    report_add(r, "solve_s", t->seconds, "all stages");
    report_add(r, "sweeps", (double)stats->sweeps, "");
    report_add(r, "residual", stats->residual, "bound on the error that the sweeps left");
}
