#include "sim/relight/animation.h"

#include "scene/changes.h"
#include "sim/receivers/caustics.h"
#include "sim/receivers/patch_light.h"
#include "sim/receivers/portals.h"
#include "sim/receivers/verification.h"

enum { MEAN_FRAMES = 6, BRIEF_CHECK_DIVISOR = 64 };

/* ---- Fixed and changing sources ---- */

static lambert_status note_changes(animation *a, long frame, lambert_error *error) {
    const lambert_scene *first = a->simulation->scene;
    lambert_scene *other;
    TRY(scene_at_frame(first, frame, &other, error));
    for (size_t i = 0; i < first->light_count; i++)
        a->lamp_changes[i] |= !same_light(&first->lights[i], &other->lights[i]);
    a->sun_changes |= !same_sun(first->sun, other->sun);
    /* Even if the sky's keyframes agree, the sun lights the ground differently between them. */
    a->sky_changes |= a->sun_changes || !same_sky(first->sky, other->sky);
    a->sky_turns |= !same_sky_map(&first->sky.map, &other->sky.map);
    a->has_changing |= !same_lighting(first, other);
    lambert_scene_destroy(&other);
    return LAMBERT_OK;
}

static lambert_status find_changes(animation *a, lambert_error *error) {
    for (size_t i = 0; i < key_sample_count(a->simulation->scene); i++)
        TRY(note_changes(a, key_sample(a->simulation->scene, i), error));
    return LAMBERT_OK;
}

/* A frame's changing sources, or its fixed ones. The lamps are valid until the next call. */
static lighting sources_of(const animation *a, const lambert_scene *frame, bool changing) {
    lighting part = {.lamps = a->lamps,
                     .has_emitters = !changing && lighting_of(frame).has_emitters};
    for (size_t i = 0; i < frame->light_count; i++)
        if (a->lamp_changes[i] == changing)
            a->lamps[part.lamp_count++] = frame->lights[i];
    part.sun = a->sun_changes == changing ? frame->sun : (scene_sun){.direction = frame->up};
    part.sky = a->sky_changes == changing ? frame->sky : (scene_sky){0};
    return part;
}

lambert_status animation_create(job *j, simulation *s, animation *a) {
    *a = (animation){.simulation = s, .memory = workspace_on(j->device)};
    TRY(ALLOCATE(&a->memory.host, a->lamp_changes, s->scene->light_count, j->error));
    TRY(ALLOCATE(&a->memory.host, a->lamps, s->scene->light_count, j->error));
    TRY(find_changes(a, j->error));

    const lights *fixed = &a->fixed.lights;
    TRY(lights_upload(j, s->scene, &s->geometry, &s->transport, sources_of(a, s->scene, false),
                      &a->fixed.lights));
    a->has_fixed = has_sky(fixed) || has_enumerated_lights(fixed) || has_sampled_lights(fixed) ||
                   !a->has_changing;
    TRY(BUFFER_CREATE(&a->memory.device, &a->sum, float4, s->transport.patch_count, NULL,
                      j->error));
    return patches_find_reflectance(j, &s->geometry, &s->transport);
}

void animation_release(animation *a) {
    animation_part *parts[] = {&a->whole, &a->fixed, &a->changing, &a->mean};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        radiosity_release(&parts[i]->radiosity);
        lights_release(&parts[i]->lights);
        scene_release(&parts[i]->frame);
    }
    basis_release(&a->basis);
    workspace_release(&a->memory);
}

/* ---- Direct light ---- */

static lambert_status begin_part(job *j, const world *w, lighting sources) {
    TRY(lights_upload(j, w->scene, w->geometry, w->transport, sources, w->lights));
    return radiosity_reset(j, w->transport, w->radiosity);
}

static lambert_status find_fixed_direct(job *j, animation *a, world w) {
    device_buffer *found, *kept;
    w.lights = &a->fixed.lights;
    TRY(BUFFER_CREATE(&j->scratch.device, &found, float4, w.transport->patch_count, NULL,
                      j->error));
    TRY(direct_light_add(j, &w, ALL_BATCHES, found));
    TRY(BUFFER_CREATE(&a->memory.device, &kept, float4, found->count, NULL, j->error));
    TRY(buffer_copy(kept, found, found->count, j->error));
    a->fixed_direct = kept; /* only now, since later calls trust it */
    return LAMBERT_OK;
}

/* Sets the world's direct light to that of the fixed sources. */
static lambert_status copy_fixed_direct(job *j, animation *a, const world *w) {
    if (!a->fixed_direct)
        TRY(STAGE(j, "direct", find_fixed_direct(j, a, *w)));
    return buffer_copy(w->radiosity->direct, a->fixed_direct, w->transport->patch_count, j->error);
}

/* Adds a fraction of a frame's changing light to the world's direct light. */
static lambert_status add_changing_direct(job *j, animation *a, const world *w,
                                          const lambert_scene *frame, double fraction) {
    lighting sources = sources_of(a, frame, true);
    TRY(basis_update(&a->basis, &sources, NULL, j->error));
    TRY(basis_advance(j, w, NO_DEADLINE, &a->basis));
    TRY(buffer_clear(a->sum, j->error));
    TRY(basis_add(j, w->transport, &a->basis, 0, BASIS_SIZE, a->sum));
    return add_light(j, w->transport, a->sum, NULL, fraction, w->radiosity->direct);
}

/* Gives the world the caustics of the basis and of any `fixed` sources. Among many lamps, those
 * enumerate other ones than the world does, which must then trace its own. */
static lambert_status sum_caustics(job *j, const animation *a, const world *w,
                                   const lights *fixed) {
    if (!has_caustics(w) || w->scene->light_count > ENUMERATED_LAMPS)
        return LAMBERT_OK;
    caustic_part parts[BASIS_SIZE + 1];
    size_t count = 0;
    if (fixed)
        parts[count++] = (caustic_part){&fixed->caustics, NULL};
    for (const basis_entry *e = a->basis.entries; e < a->basis.entries + BASIS_SIZE; e++)
        if (basis_entry_is_lit(e))
            parts[count++] = (caustic_part){&e->unit.caustics, e->colors};
    return caustics_sum(j, w, parts, count);
}

/* ---- The parts ---- */

/* Changing light is paid for in every frame, so only light in narrow gaps gets a correction. */
static lambert_status bounce_changing(job *j, const world *w) {
    TRY(solve_radiosity(j, w, w->transport->has_narrow_gaps));
    w->lights->has_portals = false;
    return LAMBERT_OK;
}

static lambert_status bounce_and_verify(job *j, animation *a, const world *w) {
    TRY(solve_bounces(j, w, a->simulation->known_bias, false));
    a->has_warned = a->has_warned || warn_of_bias(j, w);
    return LAMBERT_OK;
}

typedef lambert_status part_solver(job *j, animation *a, const world *w);

/* Gives a part's world, and solves it unless the part already holds the frame's light. */
static lambert_status solve_part(job *j, animation *a, animation_part *part, part_solver *find,
                                 const lambert_scene *frame, world *w) {
    *w = simulation_world(a->simulation);
    w->scene = frame;
    w->lights = &part->lights;
    w->radiosity = &part->radiosity;
    bool serves_all_frames = part == &a->fixed || part == &a->mean;
    if (part->frame && (serves_all_frames || same_lighting(part->frame, frame)))
        return LAMBERT_OK;
    scene_release(&part->frame);
    TRY(find(j, a, w));
    part->frame = scene_retain(frame);
    return LAMBERT_OK;
}

static lambert_status solve_fixed(job *j, animation *a, const world *w) {
    TRY(radiosity_reset(j, w->transport, w->radiosity));
    TRY(copy_fixed_direct(j, a, w));
    return bounce_and_verify(j, a, w);
}

lambert_status animation_solve_fixed(job *j, animation *a, const lambert_scene *frame, world *w) {
    return solve_part(j, a, &a->fixed, solve_fixed, frame, w);
}

static lambert_status solve_whole(job *j, animation *a, const world *w) {
    TRY(STAGE(j, "direct", begin_part(j, w, lighting_of(w->scene))));
    TRY(copy_fixed_direct(j, a, w));
    TRY(add_changing_direct(j, a, w, w->scene, 1));
    TRY(STAGE(j, "direct", sum_caustics(j, a, w, &a->fixed.lights)));
    return bounce_and_verify(j, a, w);
}

lambert_status animation_solve_frame(job *j, animation *a, const lambert_scene *frame, world *w) {
    if (!a->has_changing)
        return animation_solve_fixed(j, a, frame, w);
    return solve_part(j, a, &a->whole, solve_whole, frame, w);
}

static lambert_status solve_changing(job *j, animation *a, const world *w) {
    TRY(STAGE(j, "direct", begin_part(j, w, sources_of(a, w->scene, true))));
    TRY(add_changing_direct(j, a, w, w->scene, 1));
    TRY(STAGE(j, "direct", sum_caustics(j, a, w, NULL)));
    TRY(bounce_changing(j, w));
    world brief = *w;
    brief.preset.verifying_walks /= BRIEF_CHECK_DIVISOR;
    if (w->scene->solver.bounces == BOUNCES_UNLIMITED)
        TRY(STAGE(j, "verify", verify(j, &brief)));
    verdict *found =
        &w->radiosity->verdict; /* which can show a gross bias, but not size an error */
    found->view.bias = found->sensors.bias = a->simulation->known_error;
    return LAMBERT_OK;
}

lambert_status animation_solve_changing(job *j, animation *a, const lambert_scene *frame,
                                        world *w) {
    return solve_part(j, a, &a->changing, solve_changing, frame, w);
}

static lambert_status solve_mean(job *j, animation *a, const world *w) {
    lighting mean = {.sun = {.direction = w->scene->up}};
    TRY(radiosity_reset(j, w->transport, w->radiosity));
    for (size_t i = 0; i < MEAN_FRAMES; i++) {
        lambert_scene *frame;
        TRY(scene_at_frame(w->scene, sampled_frame(w->scene, i, MEAN_FRAMES), &frame, j->error));
        lambert_status status = add_changing_direct(j, a, w, frame, 1.0 / MEAN_FRAMES);
        scene_sky sky = sources_of(a, frame, true).sky;
        lambert_scene_destroy(&frame);
        TRY(status);
        mean.sky.map = sky.map;
        mean.sky.zenith = vec_madd(mean.sky.zenith, sky.zenith, 1.0 / MEAN_FRAMES);
        mean.sky.horizon = vec_madd(mean.sky.horizon, sky.horizon, 1.0 / MEAN_FRAMES);
        mean.sky.ground = vec_madd(mean.sky.ground, sky.ground, 1.0 / MEAN_FRAMES);
    }
    TRY(STAGE(j, "direct", lights_upload(j, w->scene, w->geometry, w->transport, mean, w->lights)));
    TRY(bounce_changing(j, w));
    return STAGE(j, "aims", portals_find_for_receivers(j, w));
}

lambert_status animation_solve_mean(job *j, animation *a, const lambert_scene *frame, world *w) {
    return solve_part(j, a, &a->mean, solve_mean, frame, w);
}
