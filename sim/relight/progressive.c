#include "sim/relight/progressive.h"

#include "base/clock.h"
#include "scene/changes.h"
#include "sim/transport/patches.h"

/* Direct light gets this many batches before the links get any time. */
enum { FIRST_BATCHES = 4 };
/* The fewest tiles of links that one step casts. */
enum { LEAST_TILES = 8 };

#define INTERACTIVE_TOLERANCE 0.005
/* Stops the solver, since the bounces of a light that is switched off fade for ever. */
enum { MAX_INTERACTIVE_CYCLES = 12 };

static lambert_status allocate(job *j, progressive *p) {
    transport *t = &p->simulation.transport;
    TRY(links_allocate(j, t));
    TRY(patches_find_reflectance(j, &p->simulation.geometry, t));
    TRY(radiosity_reset(j, t, &p->interactive));
    TRY(radiosity_create_solver(j, &p->interactive));
    return BUFFER_CREATE(&p->interactive.pool, &p->sampled_direct, float4, t->patch_count, NULL,
                         j->error);
}

lambert_status progressive_create(job *j, const lambert_scene *scene, const mesh_request *request,
                                  progressive *p) {
    simulation *s = &p->simulation;
    lighting sources = lighting_of(scene);
    p->bounces = scene->solver.bounces;
    TRY(simulation_begin(j, scene, s));
    TRY(STAGE(j, "bvh", geometry_build(j, scene, &s->geometry)));
    TRY(STAGE(j, "patches", patches_build(j, scene, request, &s->geometry, &s->transport)));
    TRY(STAGE(j, "patches", allocate(j, p)));
    return basis_update(&p->basis, &sources, NULL, j->error);
}

void progressive_release(progressive *p) {
    radiosity_release(&p->interactive);
    basis_release(&p->basis);
    simulation_release(&p->simulation);
}

world progressive_world(progressive *p, lights *l) {
    world w = simulation_world(&p->simulation);
    w.lights = l;
    w.radiosity = &p->interactive;
    return w;
}

static lambert_status update(job *j, const lambert_scene *scene, const lambert_scene *before,
                             progressive *p) {
    simulation *s = &p->simulation;
    TRY(simulation_update(j, scene, s));
    if (!same_reflectance(scene, before))
        TRY(patches_find_reflectance(j, &s->geometry, &s->transport));
    if (has_lobes(&s->geometry) && mirroring_flag(scene) != mirroring_flag(before))
        basis_forget(&p->basis);
    if (!same_emission(scene, before))
        basis_forget_emitters(&p->basis);
    /* Even if the light is the same, the basis must let go of the last scene's luminaires. */
    lighting now = lighting_of(scene), old = lighting_of(before);
    return basis_update(&p->basis, &now, &old, j->error);
}

lambert_status progressive_update(job *j, const lambert_scene *scene, int bounces, progressive *p,
                                  bool *changed) {
    const lambert_scene *before = scene_retain(p->simulation.scene);
    *changed = !same_radiosity(scene, before);
    p->is_finished &= !*changed && scene->sensors == before->sensors;
    p->has_direct &= bounces == p->bounces && mirroring_flag(scene) == mirroring_flag(before) &&
                     same_reflectance(scene, before) && same_emission(scene, before) &&
                     same_lighting(scene, before);
    p->bounces = bounces;
    lambert_status status = scene == before ? LAMBERT_OK : update(j, scene, before, p);
    scene_release(&before);
    return status;
}

/* ---- Steps ---- */

static lambert_status sum_basis(const job *j, progressive *p) {
    const transport *t = &p->simulation.transport;
    TRY(radiosity_reset(j, t, &p->interactive));
    TRY(basis_add(j, t, &p->basis, 0, BASIS_SUN, p->interactive.direct));
    TRY(buffer_copy(p->sampled_direct, p->interactive.direct, t->patch_count, j->error));
    TRY(basis_add(j, t, &p->basis, BASIS_SUN, BASIS_SIZE, p->interactive.direct));
    p->has_direct = true;
    return LAMBERT_OK;
}

static lambert_status cast_some_links(job *j, double seconds, progressive *p) {
    transport *t = &p->simulation.transport;
    double affordable = p->row_seconds > 0 ? seconds / p->row_seconds : 0;
    size_t tiles = (size_t)clamp(affordable / TILE_ROWS, LEAST_TILES, t->patch_count);
    index_range rows = {p->linked_rows,
                        (uint)min_size(tiles * TILE_ROWS, t->patch_count - p->linked_rows)};
    TRY(STAGE(j, "links", links_cast(j, &p->simulation.geometry, t, rows)));
    p->linked_rows += rows.count;
    p->row_seconds = j->stage_seconds / rows.count;
    if (!progressive_is_linked(p))
        return LAMBERT_OK;
    TRY(STAGE(j, "aims", spaces_build(j, &p->simulation.geometry, t)));
    if (t->space_count > 2) /* light that was cast without them is noisy */
        basis_forget(&p->basis);
    return LAMBERT_OK;
}

/* A frame without any cycle of sweeps would lag visibly, so the first cycle after a change may run
 * over by as long as the whole step. */
static lambert_status bounce(job *j, double deadline_s, double seconds, progressive *p) {
    radiosity *r = &p->interactive;
    solver_goal goal = {p->simulation.scene, p->bounces, INTERACTIVE_TOLERANCE,
                        .is_interactive = true, MAX_INTERACTIVE_CYCLES};
    TRY(radiosity_solve(j, goal, deadline_s, r));
    if (r->steps == 1 && !r->is_solved && now_s() + r->step_seconds < deadline_s + seconds)
        TRY(radiosity_solve(j, goal, deadline_s, r));
    return LAMBERT_OK;
}

bool progressive_has_converged(const progressive *p) {
    return p->has_direct && basis_batches(&p->basis) == CELL_POINTS && progressive_is_linked(p) &&
           p->interactive.is_solved;
}

lambert_status progressive_advance(job *j, double seconds, progressive *p, bool *improved) {
    double deadline_s = now_s() + seconds;
    bool is_linked = progressive_is_linked(p);
    if (basis_batches(&p->basis) < (is_linked ? CELL_POINTS : FIRST_BATCHES)) {
        world w = progressive_world(p, NULL);
        p->has_direct = false;
        TRY(basis_advance(j, &w, deadline_s - lesser(p->interactive.step_seconds, seconds / 2),
                          &p->basis));
    }
    *improved = !p->has_direct || is_linked;
    if (!p->has_direct)
        TRY(sum_basis(j, p));
    if (!is_linked)
        return *improved ? LAMBERT_OK : cast_some_links(j, seconds, p);
    return STAGE(j, "sweeps", bounce(j, deadline_s, seconds, p));
}

static lambert_status begin_finished(job *j, progressive *p) {
    simulation *s = &p->simulation;
    TRY(lights_upload(j, s->scene, &s->geometry, &s->transport, lighting_of(s->scene), &s->lights));
    TRY(radiosity_reset(j, &s->transport, &s->radiosity));
    return buffer_copy(s->radiosity.direct, p->interactive.direct, s->transport.patch_count,
                       j->error);
}

lambert_status progressive_finish(job *j, progressive *p) {
    if (p->is_finished)
        return LAMBERT_OK;
    world w = simulation_world(&p->simulation);
    TRY(geometry_check_moves(j, w.scene, FOR_PICTURES | FOR_SENSORS, &p->simulation.geometry));
    TRY(STAGE(j, "direct", begin_finished(j, p)));
    TRY(solve_bounces(j, &w, LINKS_UNBIASED, true));
    /* Guided rays have gathered these bounces with less noise than the links. */
    if (p->bounces == BOUNCES_UNLIMITED)
        TRY(radiosity_seed_from(j, w.radiosity, &p->interactive));
    p->is_finished = true;
    return LAMBERT_OK;
}
