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

/* One work-item a viewer's cosine, at a point of triangle 0. Its four results are the albedos of
 * the diffuse lobes, and that of the specular lobe from `samples` samples of the lobe, and from as
 * many of the hemisphere. The fourth components are beam_factor, the red diffuse albedo over all
 * viewers, and for both of the last the mean of the light's sine towards the viewer.
 */
__kernel void expose_bsdf(GEOMETRY_ARGS, INPUT(material, materials), INPUT(float, cosines),
                          uint samples, OUTPUT(float4, albedos), uint count) {
    uint i = get_global_id(0);
    if (i >= count)
        return;
    world w = {GEOMETRY, .materials = materials};
    float3 normal = (float3)(0, 0, 1),
           viewer = (float3)(sqrt(1 - square(cosines[i])), 0, cosines[i]);
    bsdf b = bsdf_at(&w, 0, (float3)(0), 0, cosines[i]);
    float4 sampled = 0, integrated = 0;
    float diffuse = 0;
    for (uint k = 0; k < samples; k++) {
        float3 weight, to = sample_specular(&b, normal, viewer, lattice(k, 1), &weight);
        sampled += (float4)(weight, weight.x * to.x);
        to = cosine_direction(normal, lattice(k, 2));
        bsdf other = bsdf_at(&w, 0, (float3)(0), 0, to.z);
        diffuse += other.reflectance.x + other.transmittance.x;
        weight = b.alpha > 0 ? specular_response(&b, normal, viewer, to) * M_PI_F : 0;
        integrated += (float4)(weight, weight.x * to.x);
    }
    albedos[4 * i] = (float4)(b.reflectance, beam_factor(b.top, cosines[i]));
    albedos[4 * i + 1] = (float4)(b.transmittance, diffuse / (float)samples);
    albedos[4 * i + 2] = sampled / (float)samples;
    albedos[4 * i + 3] = integrated / (float)samples;
}

/* One work-item a side. */
__kernel void expose_mapped_normal(GEOMETRY_ARGS, OUTPUT(xyz, normals), uint count) {
    uint i = get_global_id(0);
    world w = {GEOMETRY};
    if (i < count)
        normals[i] = pack(mapped_normal(&w, i, (float3)(0), 0, side_normal(&w, i)));
}
