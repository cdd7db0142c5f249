/* Kernels that each call a function of the engine's, so that the host can see its results. */

__kernel void expose_trace(GEOMETRY_ARGS, INPUT(ray, rays), INPUT(float, limits),
                           OUTPUT(uint, triangles), OUTPUT(float, distances),
                           OUTPUT(uint, occluded), uint count) {
    uint i = get_global_id(0);
    if (i >= count)
        return;
    world w = {GEOMETRY};
    float3 origin = unpack(rays[i].origin), direction = unpack(rays[i].direction);
    hit nearest = trace(&w, origin, direction, limits[i]);
    triangles[i] = nearest.triangle;
    distances[i] = nearest.distance;
    occluded[i] = blocked(&w, origin, direction, limits[i]);
}

__kernel void expose_emitter_probability(INPUT(light_node, emitter_tree), INPUT(emitter, emitters),
                                         INPUT(uint, emitter_leaves), oriented_point at, uint own,
                                         OUTPUT(float, probabilities), uint count) {
    uint i = get_global_id(0);
    world w = {.emitter_tree = emitter_tree, .own_emitters = own};
    shading_point s = shading_point_of(at);
    if (i < count)
        probabilities[i] = emitter_probability(&w, &s, emitter_leaves[emitters[i].side]);
}

/* Draws with evenly spaced numbers. */
__kernel void expose_draw_light(INPUT(light_node, tree), oriented_point at, uint own,
                                OUTPUT(uint, lights), OUTPUT(float, probabilities), uint count) {
    uint i = get_global_id(0);
    if (i >= count)
        return;
    shading_point s = shading_point_of(at);
    float u = (i + 0.5F) / count, probability;
    lights[i] = draw_light(tree, whole_tree(own), &s, true, &u, &probability);
    probabilities[i] = probability;
}

/* The weight goes into the fourth component. */
__kernel void expose_draw_direction(INPUT(portal_set, portals), oriented_point at, uint flags,
                                    uint seed, OUTPUT(float4, directions), uint count) {
    uint i = get_global_id(0);
    if (i >= count)
        return;
    world w = {.portals = portals};
    shading_point s = shading_point_of(at);
    guiding_distribution o;
    float weight;
    guiding_at(&w, &s, flags, &o);
    float3 direction = draw_direction(&w, &s, &o, i, seed, &weight);
    directions[i] = (float4)(direction, weight);
}

__kernel void expose_on_circle(INPUT(float, turns), OUTPUT(xyz, points), uint count) {
    uint i = get_global_id(0);
    if (i < count)
        points[i] = pack((float3)(on_circle(turns[i]), 0));
}

__kernel void expose_lattice(uint seed, OUTPUT(xyz, points), uint count) {
    uint i = get_global_id(0);
    if (i < count)
        points[i] = pack((float3)(lattice(i, seed), 0));
}
