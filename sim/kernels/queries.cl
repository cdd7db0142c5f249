/* Ray queries for the host, and kernels that find where they start. */

/* One work-item a ray: the side and the patch at which it ends. */
__kernel void query_rays(GEOMETRY_ARGS, PATCH_LOOKUP_ARGS, INPUT(ray, rays), uint count,
                         OUTPUT(ray_result, results)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {GEOMETRY, PATCH_LOOKUP};
    surface_hit s = cast(&w, unpack(rays[item].origin), unpack(rays[item].direction));
    uint found = s.side == NONE ? NONE : find_patch(&w, &s, find_cell(&w, &s));
    results[item] = (ray_result){{pack(s.position), s.side}, found};
    count_rays(&w, item);
}

/* One work-item a receiver: the ray to the surface behind it. */
__kernel void make_rays_behind(INPUT(receiver, receivers), uint count, OUTPUT(ray, rays)) {
    uint item = get_global_id(0);
    if (item < count)
        rays[item] = (ray){receivers[item].point.position,
                           pack(-unpack(receivers[item].point.geometric_normal))};
}

/* One work-item an entry of `chosen`: one of that patch's points. */
__kernel void draw_patch_points(INPUT(patch, patches), INPUT(surface_point, points),
                                INPUT(uint, chosen), uint count, OUTPUT(surface_point, drawn)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    patch own = patches[chosen[item]];
    drawn[item] = points[own.first_point + hash_bits(item) % own.point_count];
}
