/* The direct light of many lamps at sensors, with a control variate: every lamp is summed once,
 * with the shadow of its centre, and only the difference that its size makes is sampled. These
 * kernels take the place of gather_direct. */

/* One work-item a batch of SUMMED_LAMPS lamps. The mean of all batches is the sum of all lamps. */
__kernel void sum_lamps(WORLD_ARGS, RECEIVER_ARGS) {
    uint item = get_global_id(0);
    if (!HAS_GATHER_TASK(item))
        return;
    world w = {WORLD, .has_many_samples = true};
    gather_task task = GATHER_TASK(item);
    shading_point s = shading_point_of(task.receiver->point);
    uint first = task.batches.first * SUMMED_LAMPS;
    float3 sum = 0;
    for (uint i = first; i < min(first + SUMMED_LAMPS, setup->lamp_count); i++) {
        light_sample centre =
            sample_lamp_centre(&s, lamps + i, unshadowed_lamp_light(&w, &s, lamps + i, 0));
        if (largest(centre.lux) > 0)
            sum += centre.lux * light_visibility(&w, &s, &centre);
    }
    add_batches(item, sum * (float)batches.count, estimates, patch_lux);
    count_rays(&w, item);
}

/* One work-item a batch: the light that the lamps' sizes add or take away in their penumbras. */
__kernel void sample_penumbras(WORLD_ARGS, RECEIVER_ARGS) {
    uint item = get_global_id(0);
    if (!HAS_GATHER_TASK(item))
        return;
    world w = {WORLD};
    gather_task task = GATHER_TASK(item);
    enter_space(&w, task.space);
    shading_point s = shading_point_of(task.receiver->point);
    float3 sum = 0;
    for (uint i = task.batches.first * plan.sampled; i < (task.batches.first + 1) * plan.sampled;
         i++) {
        uint drawn;
        light_sample sample = draw_lamp_sample(&w, &s, whole_tree(w.own_lamps),
                                               lattice(i, reseed(task.plan.seed, 3)), &drawn);
        if (largest(sample.lux) <= 0 || !has_size(lamps + drawn))
            continue;
        light_sample both[2] = {sample_lamp_centre(&s, lamps + drawn, sample.lux), sample};
        float3 difference = 0;
#pragma unroll 1 /* so that a GPU inlines one traversal */
        for (int k = 0; k < 2; k++)
            difference = light_visibility(&w, &s, &both[k]) - difference;
        sum += sample.lux * difference;
    }
    add_batches(item, sum / (float)plan.sampled, estimates, patch_lux);
    count_rays(&w, item);
}
