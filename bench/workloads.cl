/* Workloads for the device: copying memory, and tracing stored rays. */

__kernel void copy_memory(INPUT(float4, from), OUTPUT(float4, to), uint count) {
    uint i = get_global_id(0);
    if (i < count)
        to[i] = from[i];
}

/* One work-item a ray. Their origins run through the patches in order; directions are at random. */
__kernel void make_diffuse_rays(GEOMETRY_ARGS, INPUT(patch, patches), INPUT(surface_point, points),
                                uint patch_count, uint count, OUTPUT(ray, rays)) {
    uint i = get_global_id(0);
    if (i >= count)
        return;
    world w = {GEOMETRY};
    patch from = patches[(ulong)i * patch_count / count];
    surface_point start = points[from.first_point + reseed(0, i) % from.point_count];
    float3 direction = cosine_direction(side_normal(&w, start.side), random2(reseed(1, i)));
    rays[i] = (ray){start.position, pack(direction)};
}

__kernel void trace_stored_rays(GEOMETRY_ARGS, INPUT(ray, rays), uint count, OUTPUT(hit, hits)) {
    uint i = get_global_id(0);
    if (i >= count)
        return;
    world w = {GEOMETRY};
    hits[i] = trace(&w, unpack(rays[i].origin), unpack(rays[i].direction), INFINITY);
}
