/* The method: a few rounds with ever more patches. Each cuts tiles, finds their view factors and
 * solves for their radiosities, which tell the next where to be finer. */
#include "thermal/heat/heat.h"

#include <stdlib.h>

#include "base/options.h"
#include "thermal/viewfactors/masks.h"

static const double patch_budgets[] = {
    [QUALITY_DRAFT] = 600, [QUALITY_NORMAL] = 2400, [QUALITY_FINAL] = 5000};

/* Heat flows are sums over many factors, and need fewer rays than single factors do. */
static const factor_task rough_rays = {QUALITY_DRAFT, .thrift = 2};
enum { LAST_THRIFT = 1 };

enum { FIRST_PATCHES = 150, GROWTH = 4, MOST_PATCHES = 1000000 };

/* The share of a round's patches that spread evenly over the fronts. */
#define EVEN_SHARE 0.35

/* Sweeps cost little beside view factors, and a cold stage's flows may be a millionth of others. */
#define TOLERANCE 1e-9
#define ROUGH_TOLERANCE 1e-4

/* A back matters if its radiosity is over this share of that of the fronts; see solve_shining. */
#define LIT_BACK 1e-4

typedef struct heat_job {
    lambert_heat *heat;
    lambert_solution *solution;
    lambert_error *error;
    arena memory;
    mesh mesh;
    layered_scene layers;
    double area_m2;   /* of the fronts */
    heat_round round; /* before the first, its tiles are the panels */
} heat_job;

static double even_size_m(const heat_job *job, double patches) {
    return sqrt(job->area_m2 / (EVEN_SHARE * patches));
}

/* ---- Before the rounds ---- */

static lambert_status add_whole_tiles(heat_job *job) {
    const lambert_heat *heat = job->heat;
    tile_list *list = &job->round.tiles;
    TRY(ALLOCATE(&job->round.memory, list->tiles, 2 * heat->panels.count, job->error));
    for (uint i = 0; i < heat->panels.count; i++) {
        const panel *p = &heat->panels.panels[i];
        face_role role = scene_face_of(heat->scene, heat->scene->triangles[p->triangle].face).role;
        tile_kind kind = role == FACE_RADIATES ? TILE_FRONT : TILE_OBSTRUCTION;
        list->tiles[list->count++] = (tile){*p, i, .kind = kind};
        job->area_m2 += vec_length(panel_area_vector(p));
    }
    for (size_t i = 0; i < heat->panels.count; i++)
        if (list->tiles[i].kind == TILE_OBSTRUCTION && list->tiles[i].panel.element != NONE) {
            list->tiles[list->count] = list->tiles[i];
            list->tiles[list->count++].kind = TILE_MASKED;
        }
    return LAMBERT_OK;
}

static lambert_status prepare(heat_job *job, arena *scratch) {
    lambert_heat *heat = job->heat;
    TRY(panels_build(heat->scene, &heat->panels, &heat->memory, job->error));
    TRY(add_whole_tiles(job));
    double size_m = heat->scene->solver.patch_size_m;
    if (size_m > 0 && job->area_m2 / size_m / size_m > MOST_PATCHES)
        return FAIL(
            job->error, LAMBERT_OUT_OF_MEMORY,
            "%s: a patch_size of %g makes over %d patches for heat; raise it to %.2g or more",
            heat->scene->path, size_m, MOST_PATCHES, 1.05 * sqrt(job->area_m2 / MOST_PATCHES));
    job->layers = (layered_scene){heat->scene, {.mesh = &job->mesh}};
    TRY(mesh_build(heat->scene, &job->mesh, &job->memory, scratch, job->error));
    return bvh_build(&job->mesh, &job->layers.world.tree, &job->memory, job->error);
}

/* ---- One round ---- */

/* Replaces the last round with one whose tiles are cut from that one's. */
static lambert_status cut_round(heat_job *job, bool adds_backs, double patches) {
    heat_round *round = &job->round, last = *round;
    *round = (heat_round){.solution = job->solution, .is_closed = last.is_closed};
    lambert_status status =
        tiles_cut(&job->layers, &last.tiles, adds_backs, &round->tiles, &round->memory, job->error);
    arena_release(&last.memory);
    arena_release(&job->solution->kept.host);
    TRY(status);
    TRY(tiles_join(job->heat->scene, &round->tiles, (size_t)(2 * patches), job->error));
    TRY(ALLOCATE(&round->memory, round->first_tiles, round->tiles.patch_count, job->error));
    for (size_t i = round->tiles.count; i-- > 0;)
        round->first_tiles[round->tiles.tiles[i].panel.element] = &round->tiles.tiles[i];
    round->net.matrix = &round->matrix;
    return ALLOCATE(&round->memory, round->net.nodes, round->tiles.patch_count, job->error);
}

static lambert_status find_factors(heat_job *job, factor_task rays) {
    heat_round *round = &job->round;
    panel_list seen = {.element_count = round->tiles.open_count};
    panel_list masked = {.element_count = round->tiles.patch_count};
    TRY(ALLOCATE(&round->memory, seen.panels, round->tiles.count, job->error));
    for (const tile *t = round->tiles.tiles; t < round->tiles.tiles + round->tiles.count; t++) {
        if (t->kind == TILE_MASKED) {
            TRY(RESERVE(&round->memory, masked.panels, masked.count + 1, job->error));
            masked.panels[masked.count++] = t->panel;
        } else {
            seen.panels[seen.count] = t->panel;
            seen.panels[seen.count++].element = is_open(t) ? t->panel.element : NONE;
        }
    }
    TRY(factors_build(job->solution, &seen, rays, &round->matrix, job->error));
    return masks_add(job->heat->scene, &masked, &round->matrix, &round->memory, job->error);
}

static lambert_status begin_round(heat_job *job, bool adds_backs, double patches,
                                  factor_task rays) {
    stage step = stage_begin(job->solution, "patches");
    TRY(stage_end(&step, cut_round(job, adds_backs, patches), job->error));
    return find_factors(job, rays);
}

static lambert_status solve_round(heat_job *job, double tolerance) {
    return job->heat->has_only_sky_view ? solve_shining(&job->round, job->error)
                                        : solve_conditions(&job->round, tolerance, job->error);
}

/* ---- All rounds ---- */

static void set_sizes(const tile_list *list, double size_m) {
    for (size_t i = 0; i < list->count; i++)
        list->tiles[i].size_m = (float)size_m;
}

/* Such as those inside solids, and outside a closed room. */
static lambert_status mark_idle_backs(heat_job *job, bool **is_idle) {
    const heat_round *round = &job->round;
    TRY(ALLOCATE(&job->memory, *is_idle, round->matrix.count, job->error));
    for (size_t i = 0; i < round->matrix.count; i++) {
        const network_node *node = &round->net.nodes[i];
        (*is_idle)[i] = round->first_tiles[i]->kind == TILE_BACK &&
                        (node->is_adrift || node->radiosity < LIT_BACK);
    }
    return LAMBERT_OK;
}

static void drop_idle(tile_list *list, const bool *is_idle) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!is_idle[list->tiles[i].panel.element])
            list->tiles[kept++] = list->tiles[i];
    list->count = kept;
}

/* It has every back side, and finds which of them matter and whether the scene is closed. A given
 * patch size divides its own evenly. */
static lambert_status survey(heat_job *job, bool **is_idle) {
    bool wants_heat = !job->heat->has_only_sky_view;
    double given_m = job->heat->scene->solver.patch_size_m;
    double size_m = sqrt(job->area_m2 / FIRST_PATCHES);
    if (given_m > 0)
        size_m = given_m * exp2(greater(round(log2(size_m / given_m)), 0));
    set_sizes(&job->round.tiles, size_m);
    TRY(begin_round(job, wants_heat, 2 * FIRST_PATCHES, rough_rays));
    TRY(solve_shining(&job->round, job->error));
    TRY(mark_idle_backs(job, is_idle));
    return wants_heat ? judge_openness(&job->round, job->mesh.ray_offset_m, job->error)
                      : LAMBERT_OK;
}

static lambert_status run_rounds(heat_job *job) {
    const scene_solver *settings = &job->heat->scene->solver;
    double budget = patch_budgets[settings->quality], given_m = settings->patch_size_m;
    factor_task last_rays = {settings->quality, .thrift = LAST_THRIFT};
    bool *is_idle;
    TRY(survey(job, &is_idle));
    for (double patches = FIRST_PATCHES; patches < budget; is_idle = NULL) {
        patches = (double)job->round.tiles.open_count > GROWTH * budget ? budget : GROWTH * patches;
        if (given_m > 0) {
            patches = greater(budget, job->area_m2 / given_m / given_m);
            set_sizes(&job->round.tiles, given_m);
        } else {
            patches = 1.5 * patches > budget ? budget : patches;
            TRY(solve_round(job, ROUGH_TOLERANCE));
            TRY(refine_sizes(&job->round, patches, even_size_m(job, patches), job->error));
        }
        if (is_idle)
            drop_idle(&job->round.tiles, is_idle);
        TRY(begin_round(job, false, patches, patches < budget ? rough_rays : last_rays));
    }
    return solve_round(job, settings->tolerance > 0 ? settings->tolerance : TOLERANCE);
}

static lambert_status run(heat_job *job, lambert_device *device, const lambert_listener *listener) {
    lambert_heat *heat = job->heat;
    if (!heat->has_only_sky_view)
        TRY(conditions_check(heat->scene, job->error));
    TRY(factors_begin(device, heat->scene, listener, &job->solution, job->error));
    stage step = stage_begin(job->solution, "panels");
    TRY(stage_end(&step, prepare(job, &step.scratch.host), job->error));
    TRY(run_rounds(job));
    const factor_matrix *m = &job->round.matrix;
    heat->stats = job->solution->stats;
    heat->stats.triangles = job->mesh.count;
    heat->stats.patches = m->count;
    heat->stats.links = m->starts[m->count];
    heat->stats.device_bytes = device_memory_use(device).peak_bytes;
    return results_gather(&job->round, heat, job->error);
}

lambert_status lambert_solve_heat(lambert_device *device, const lambert_scene *scene,
                                  const lambert_heat_options *options, lambert_heat **heat,
                                  lambert_error *error) {
    *heat = NULL;
    lambert_heat_options given;
    TRY(TAKE_OPTIONS(&given, options, error));
    *heat = malloc(sizeof **heat);
    if (!*heat)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory");
    **heat = (lambert_heat){.scene = scene_retain(scene), .has_only_sky_view = given.only_sky_view};
    heat_job job = {.heat = *heat, .error = error};
    lambert_status status = run(&job, device, &given.listener);
    arena_release(&job.round.memory);
    arena_release(&job.memory);
    lambert_solution_destroy(&job.solution);
    if (status != LAMBERT_OK)
        lambert_heat_destroy(heat);
    return status;
}

void lambert_heat_destroy(lambert_heat **heat) {
    if (!*heat)
        return;
    scene_release(&(*heat)->scene);
    arena_release(&(*heat)->memory);
    free(*heat);
    *heat = NULL;
}

lambert_balance lambert_heat_balance(const lambert_heat *heat) {
    return heat->balance;
}

lambert_stats lambert_heat_stats(const lambert_heat *heat) {
    return heat->stats;
}
