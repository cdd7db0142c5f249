/* The links of a preview's sensors, which bring them the sky's light and the patches'. */

/* One work-item a batch of one station's links. A ray that is not cast leaves one of no weight. */
__kernel void link_stations(WORLD_ARGS, INPUT(receiver, stations), uint count, uint batches,
                            gather_plan plan, OUTPUT(station_link, links)) {
    uint item = get_global_id(0), index = item / batches;
    if (index >= count)
        return;
    world w = {WORLD};
    shading_point s = shading_point_of(stations[index].point);
    guiding_distribution o;
    guiding_at(&w, &s, plan.flags, &o);
    for (uint i = 0; i < BATCH_SAMPLES; i++) {
        float weight;
        float3 direction = draw_direction(&w, &s, &o, item % batches * BATCH_SAMPLES + i,
                                          reseed(plan.seed, index), &weight);
        if (weight == 0)
            continue;
        surface_hit end =
            cast_through(&w, s.position, direction, gather_glass_stop_scale(plan.flags));
        weight *= luminance(end.weight) / BATCH_SAMPLES;
        uint node = end.side == NONE ? NONE : find_any_patch(&w, &end, find_cell(&w, &end));
        __global station_link *link = links + item * BATCH_SAMPLES + i;
        if (end.side == NONE)
            *link = (station_link){STATION_SKY | pack_direction(direction), weight};
        else if (node != NONE)
            *link = (station_link){largest_cluster(&w, node, plan.spread * end.distance),
                                   weight * M_1_PI_F};
    }
    count_rays(&w, item);
}

/* One work-item a batch of links: its estimate of the illuminance. */
__kernel void read_stations(INPUT(light_setup, setup), INPUT(float4, exitance),
                            INPUT(station_link, links), uint has_bounces, uint count,
                            OUTPUT(float, lux)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {.setup = setup};
    float3 sum = 0;
    for (uint i = item * BATCH_SAMPLES; i < (item + 1) * BATCH_SAMPLES; i++) {
        station_link link = links[i];
        if (link.target & STATION_SKY)
            sum += link.weight * sky_luminance(&w, unpack_direction(link.target));
        else if (has_bounces)
            sum += link.weight * exitance[link.target].xyz;
    }
    lux[item] = luminance(sum);
}
