/* The patches and device memory of a run. Its cells are laid as the run would lay them, from walks
 * on the host; the patches in them are counted in a sample. */
#include "check/check.h"

#include "base/sampling.h"
#include "check/cells.h"
#include "render/picture.h"
#include "sim/geometry/textures.h"
#include "sim/transport/patches.h"

enum { SAMPLED_CELLS = 4096, IMPORTANCE_SAMPLES = 1 << 16 };

/* Nodes of the pyramid for each patch. */
#define PYRAMID_SHARE 1.4

typedef struct run_size {
    double charts, grids, cells, occupied_cells, patches;
} run_size;

static run_size size_of(const inspection *in, const chart_set *charts, const grid_set *laid) {
    double cells = laid->cell_count;
    run_size size = {(double)charts->count, (double)laid->count, cells, cells, cells};
    if (cells == 0 || cells > NONE) /* too many to have been numbered */
        return size;
    const grid *g = laid->grids;
    uint64_t random = 0;
    double occupied = 0, patches = 0;
    for (int i = 0; i < SAMPLED_CELLS; i++) {
        uint cell = (uint)((i + next_random(&random)) / SAMPLED_CELLS * cells);
        while (g->columns == 0 || cell >= g->first + g->columns * g->rows)
            g++;
        double count = cell_patch_count(&in->world, charts, g, cell - g->first, &random);
        occupied += count > 0;
        patches += count;
    }
    size.occupied_cells *= occupied / SAMPLED_CELLS;
    size.patches *= patches / SAMPLED_CELLS;
    return size;
}

/* Each front gets samples by its area. */
static void sample_fronts(const mesh *m, importance_list *list) {
    double total = 0, passed = 0;
    uint64_t random = 0;
    for (size_t i = 0; i < m->count; i++)
        total += m->triangles[i].area_m2;
    for (uint i = 0, next = 0; i < m->count; i++) {
        passed += m->triangles[i].area_m2;
        for (; next < list->count && (next + 0.5) / (double)list->count * total <= passed; next++) {
            double u = next_random(&random), v = next_random(&random);
            list->samples[next] = (importance_sample){{pack(mesh_point_on(m, i, u, v)), 2 * i}, 1};
        }
    }
}

static lambert_status size_run(inspection *in, run_size *size) {
    importance_list fronts = {.count = in->mesh.count ? IMPORTANCE_SAMPLES : 0,
                              .mean_free_path_m = 1};
    chart_set charts;
    grid_set grids;
    TRY(ALLOCATE(&in->scratch, fronts.samples, fronts.count, in->error));
    sample_fronts(&in->mesh, &fronts);
    TRY(patches_plan(in->scene, &in->mesh, &fronts, &charts, &grids, &in->scratch, in->error));
    *size = size_of(in, &charts, &grids);
    return LAMBERT_OK;
}

static double geometry_bytes(const inspection *in) {
    const mesh *m = &in->mesh;
    size_t emitters = 0;
    for (size_t i = 0; i < m->count; i++)
        emitters += vec_largest(in->scene->materials[m->attributes[i].material].emission) > 0;
    return (double)(in->world.tree.node_count * sizeof(bvh_node) +
                    in->world.tree.leaf_count * sizeof(bvh_leaf) +
                    m->count * sizeof(triangle_attributes) +
                    m->mapping_count * sizeof(texture_mapping) +
                    emitters * (sizeof(emitter) + 2 * sizeof(light_node)) +
                    in->scene->light_count * (sizeof(lamp) + 2 * sizeof(light_node)));
}

static double solution_bytes(run_size size) {
    double by_patch =
        LINKS_PER_ROW * sizeof(uint) + sizeof(patch) + sizeof(sub_patch) + 2 * sizeof(float4);
    double by_node = sizeof(parent_link) + sizeof(cluster_member) + sizeof(float4);
    return size.charts * sizeof(chart) + size.grids * sizeof(grid) + size.cells * sizeof(uint) +
           size.patches * (by_patch + PYRAMID_SHARE * by_node);
}

/* Three guesses with their residuals, what is received and sent, and the 16-bit corrections. */
static double solver_bytes(run_size size) {
    return size.patches *
           ((7 + PYRAMID_SHARE) * sizeof(float4) + (1 + 2 * PYRAMID_SHARE) * sizeof(uint2));
}

static double picture_bytes(const inspection *in) {
    const scene_camera *camera = &in->scene->cameras[0];
    quality_preset e = preset_for(&in->scene->solver);
    double pixels = (double)camera->width * camera->height;
    double step = ceil(sqrt(pixels / (double)e.picture_positions));
    return (double)(in->scene->normals ? in->mesh.count * sizeof(smooth_triangle) : 0) +
           pixels / (step * step) * sizeof(gbuffer_sample) +
           (double)(e.picture_records * sizeof(cache_record)) +
           lesser(pixels, BAND_PIXELS) * (sizeof(pixel_corner) + sizeof(xyz));
}

/* The solver's buffers are released before a picture takes its own, and a still's points before
 * both. */
static lambert_status forecast(inspection *in, double picture, lambert_cost *cost) {
    run_size size;
    TRY(size_run(in, &size));
    uint64_t texels;
    TRY(texels_count(in->scene, &texels, &in->scratch, in->error));
    double points = size.occupied_cells * CELL_POINTS * sizeof(surface_point);
    double later = greater(solver_bytes(size), picture);
    double bytes = geometry_bytes(in) + (double)(texels * sizeof(uint)) + solution_bytes(size) +
                   (in->scene->is_animated ? points + later : greater(points, later));
    *cost = (lambert_cost){round(size.patches), round(bytes)};
    return LAMBERT_OK;
}

lambert_status forecast_run(inspection *in) {
    arena_release(&in->scratch);
    if (in->scene->sensor_count > 0)
        TRY(forecast(in, 0, &in->checkup->measure));
    return forecast(in, picture_bytes(in), &in->checkup->render);
}
