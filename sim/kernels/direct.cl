/* The direct light of the final gather, sampled with shadow rays. Pixels and texels antialias the
 * enumerated lights' shadows themselves. */

/* With enough samples, each subtree of a lightcut gets its turn, with a sequence of its own. */
static inline float3 sample_many_lights(world *w, const shading_point *s, const gather_plan *plan,
                                        uint batch) {
    bool draws_lamps =
        w->setup->lamp_count > w->setup->enumerated_count && !(plan->flags & GATHER_NO_LAMPS);
    bool has_cut = draws_lamps && plan->sampled > 0 && plan->sampled % LIGHTCUT_SIZE == 0;
    uint kinds = SAMPLE_EMITTERS | (draws_lamps ? SAMPLE_LAMPS : 0), seed = reseed(plan->seed, 2);
    light_subtree cut[LIGHTCUT_SIZE];
    if (has_cut)
        build_lightcut(w, s, cut);
    float3 lux = 0;
    for (uint i = batch * plan->sampled; i < (batch + 1) * plan->sampled; i++) {
        float2 u = lattice(i, seed), lamp_u = u;
        light_subtree lamps = sampled_lamps(w);
        if (has_cut) {
            lamps = cut[i % LIGHTCUT_SIZE];
            lamps.fraction *= LIGHTCUT_SIZE;
            lamp_u = lattice(i / LIGHTCUT_SIZE, reseed(seed, i % LIGHTCUT_SIZE));
        }
        lux += sample_sources(w, s, kinds, u, lamps, lamp_u) / (float)plan->sampled;
    }
    return lux;
}

/* One work-item a gather_task: adds the direct light of the sun, the lamps and the emitters. */
__kernel void gather_direct(WORLD_ARGS, RECEIVER_ARGS) {
    uint item = get_global_id(0);
    if (!HAS_GATHER_TASK(item))
        return;
    world w = {WORLD, .has_many_samples = receivers && plan.enumerated};
    gather_task task = GATHER_TASK(item);
    enter_space(&w, task.space);
    uint skipped = plan.flags & GATHER_NO_LAMPS ? (1U << setup->enumerated_count) - 1 : 0;
    skipped |= task.receiver ? 0 : IMAGE_LIGHTS;
    float3 lux = 0;
    for (uint batch = task.batches.first; batch < task.batches.first + task.batches.count;
         batch++) {
        shading_point s = point_of_batch(&w, &task, batch);
        lux += sample_many_lights(&w, &s, &task.plan, batch);
        lux += sample_enumerated_lights(&w, &s, batch, plan.enumerated, task.plan.seed,
                                        (shadows){0, skipped});
    }
    add_batches(item, lux, estimates, patch_lux);
    count_rays(&w, item);
}
