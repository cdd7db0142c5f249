#include "sim/relight/animation.h"

#include "scene/changes.h"
#include "sim/radiosity/radiosity.h"
#include "sim/receivers/patch_light.h"
#include "sim/receivers/portals.h"

enum { MEAN_FRAMES = 6 };

/* ---- Parts ---- */

static lambert_status note_changes(animation *a, long frame, lambert_error *error) {
    const lambert_scene *first = a->keyed;
    lambert_scene *posed;
    TRY(scene_at_frame(first, frame, &posed, error));
    for (size_t i = 0; i < first->light_count; i++)
        a->lamp_moves[i] |= !same_light(&first->lights[i], &posed->lights[i]);
    a->sun_moves |= !same_sun(first->sun, posed->sun);
    /* Even if the keys agree: between them, the sun lights the ground in other ways. */
    a->sky_moves |= a->sun_moves || !same_sky(first->sky, posed->sky);
    a->has_moving |= !same_lighting(first, posed);
    lambert_scene_destroy(&posed);
    return LAMBERT_OK;
}

/* The keys alone do not tell: a lamp that brightens while it is dimmed may be dark at both. */
static lambert_status find_moving(animation *a, lambert_error *error) {
    const long *keys = a->keyed->key_frames;
    for (size_t i = 0; i < a->keyed->key_frame_count; i++) {
        TRY(note_changes(a, keys[i], error));
        if (i > 0 && keys[i] - keys[i - 1] > 1)
            TRY(note_changes(a, (keys[i - 1] + keys[i]) / 2, error));
    }
    return LAMBERT_OK;
}

/* They last until the next call. */
static sources sources_of_part(const animation *a, const lambert_scene *scene, bool moving) {
    sources part = {.lights = a->lamps, .emitters = !moving};
    for (size_t i = 0; i < scene->light_count; i++)
        if (a->lamp_moves[i] == moving)
            a->lamps[part.light_count++] = scene->lights[i];
    part.sun = a->sun_moves == moving ? scene->sun : (scene_sun){.direction = scene->up};
    part.sky = a->sky_moves == moving ? scene->sky : (scene_sky){0};
    return part;
}

lambert_status animation_create(lambert_solution *s, workspace *scratch, lambert_error *error) {
    (void)scratch;
    const lambert_scene *scene = s->scene;
    TRY(ALLOCATE(&s->kept.host, s->animation, 1, error));
    animation *a = s->animation;
    *a = (animation){.keyed = scene, .layers = {.solution = s}};
    TRY(ALLOCATE(&s->kept.host, a->lamp_moves, scene->light_count, error));
    TRY(ALLOCATE(&s->kept.host, a->lamps, scene->light_count, error));
    TRY(find_moving(a, error));
    TRY(surfaces_upload(s, error));
    sources still = sources_of_part(a, scene, false);
    TRY(sources_select(s, &still, error));
    a->has_still =
        has_sky(s) || has_enumerated_lights(s) || has_sampled_lights(s) || !a->has_moving;
    TRY(direct_allocate(s, error));
    TRY(BUFFER_CREATE(&s->kept.device, &a->direct, float4, s->patch_count, NULL, error));
    TRY(BUFFER_CREATE(&s->kept.device, &a->spare, float4, s->patch_count, NULL, error));
    return find_reflectance(s, error);
}

void animation_release(animation *a) {
    if (a && a->reel)
        a->release_reel(a->reel);
    if (a)
        lambert_scene_destroy(&a->posed);
}

/* ---- Frames ---- */

lambert_status lambert_solution_seek(lambert_solution *solution, long frame, lambert_error *error) {
    if (frame < -LAMBERT_MAX_FRAME || frame > LAMBERT_MAX_FRAME)
        return FAIL(error, LAMBERT_BAD_INPUT, "frame %ld is past the limit of %d", frame,
                    LAMBERT_MAX_FRAME);
    animation *a = solution->animation;
    if (!a)
        return LAMBERT_OK;
    lambert_scene *posed;
    TRY(scene_at_frame(a->keyed, frame, &posed, error));
    if (!same_lighting(posed, solution->scene))
        a->lit = PART_NONE;
    lambert_scene_destroy(&a->posed);
    solution->scene = a->posed = posed;
    return LAMBERT_OK;
}

lambert_status camera_stands(const lambert_scene *scene, size_t camera, bool *stands,
                             lambert_error *error) {
    *stands = false;
    for (long step = -1; step <= 1 && !*stands; step += 2) {
        long frame = scene->frame + step;
        /* Beyond its keys everything stands, which says nothing of the frames within them. */
        bool leaves = step < 0 ? scene->frame == scene->key_frames[0]
                               : scene->frame == scene->key_frames[scene->key_frame_count - 1];
        if (leaves && scene->key_frame_count > 1)
            continue;
        lambert_scene *posed;
        TRY(scene_at_frame(scene, frame, &posed, error));
        *stands = same_view(&posed->cameras[camera], &scene->cameras[camera]);
        lambert_scene_destroy(&posed);
    }
    return LAMBERT_OK;
}

/* ---- Direct light ---- */

static lambert_status find_still(lambert_solution *s, workspace *scratch, lambert_error *error) {
    animation *a = s->animation;
    sources still = sources_of_part(a, s->scene, false);
    TRY(buffer_clear(a->spare, error));
    TRY(sources_select(s, &still, error));
    TRY(direct_add(s, (row_range){0, CELL_POINTS}, a->spare, scratch, error));
    device_buffer *found;
    TRY(BUFFER_CREATE(&s->kept.device, &found, float4, s->patch_count, NULL, error));
    TRY(buffer_copy(found, a->spare, s->patch_count, error));
    a->still = found; /* only now, since later calls trust it */
    return LAMBERT_OK;
}

/* Adds that share of a frame's moving part to `direct`. The solution's source is working room. */
static lambert_status add_moving(lambert_solution *s, const lambert_scene *scene, double share,
                                 lambert_error *error) {
    animation *a = s->animation;
    sources moving = sources_of_part(a, scene, true);
    TRY(layers_follow(&a->layers, &moving, NULL, error));
    TRY(layers_advance(&a->layers, HUGE_VAL, error));
    TRY(layers_mix(&a->layers, s->source, a->spare, error));
    return add_light(s, a->spare, share, a->direct, error);
}

/* No one frame's lamps belong to the mean, so it has only a sky: the mean one, without a pattern.
 */
static lambert_status add_mean(lambert_solution *s, sources *chosen, lambert_error *error) {
    *chosen = (sources){.sun = {.direction = s->scene->up}};
    for (size_t i = 0; i < MEAN_FRAMES; i++) {
        lambert_scene *posed;
        TRY(scene_at_frame(s->scene, sampled_frame(s->scene, i, MEAN_FRAMES), &posed, error));
        lambert_status status = add_moving(s, posed, 1.0 / MEAN_FRAMES, error);
        scene_sky sky = sources_of_part(s->animation, posed, true).sky;
        lambert_scene_destroy(&posed);
        TRY(status);
        chosen->sky.zenith = vec_step(chosen->sky.zenith, sky.zenith, 1.0 / MEAN_FRAMES);
        chosen->sky.horizon = vec_step(chosen->sky.horizon, sky.horizon, 1.0 / MEAN_FRAMES);
        chosen->sky.ground = vec_step(chosen->sky.ground, sky.ground, 1.0 / MEAN_FRAMES);
    }
    return LAMBERT_OK;
}

/* Puts the part's direct light into `direct` and the solution's source, and selects its sources. */
static lambert_status find_direct(lambert_solution *s, light_part part, lambert_error *error) {
    animation *a = s->animation;
    bool with_still = part == PART_ALL || part == PART_STILL;
    if (with_still && !a->still)
        TRY(stages_run(s, (const method_step[]){{"direct", find_still}, {0}}, error));
    TRY(with_still ? buffer_copy(a->direct, a->still, s->patch_count, error)
                   : buffer_clear(a->direct, error));
    sources chosen = sources_of(s->scene);
    if (part == PART_MEAN)
        TRY(add_mean(s, &chosen, error));
    if (part == PART_ALL || part == PART_MOVING)
        TRY(add_moving(s, s->scene, 1, error));
    if (part == PART_STILL || part == PART_MOVING)
        chosen = sources_of_part(a, s->scene, part == PART_MOVING);
    TRY(buffer_copy(s->source, a->direct, s->patch_count, error));
    return sources_select(s, &chosen, error);
}

/* ---- Bounces ---- */

/* The moving part is paid for in every frame, so only light in gaps is worth aimed rays. Its
 * probes have their rays already, and need no aims. */
static lambert_status bounce_moving(lambert_solution *s, lambert_error *error) {
    const method_step steps[] = {
        {"direct", s->has_narrow_gaps ? direct_spill : direct_start}, {"sweeps", solver_run}, {0}};
    TRY(stages_run(s, steps, error));
    s->has_portals = false;
    return LAMBERT_OK;
}

lambert_status animation_light(lambert_solution *s, light_part part, lambert_error *error) {
    animation *a = s->animation;
    if (!a || a->lit == (a->has_moving ? part : PART_STILL))
        return LAMBERT_OK;
    part = a->has_moving ? part : PART_STILL;
    a->lit = PART_NONE;
    TRY(find_direct(s, part, error));
    if (part == PART_MOVING || part == PART_MEAN)
        TRY(bounce_moving(s, error));
    else
        TRY(solution_finish(s, error));
    if (part == PART_MEAN)
        TRY(stages_run(s, (const method_step[]){{"aims", aims_for_probes}, {0}}, error));
    a->lit = part;
    return LAMBERT_OK;
}
