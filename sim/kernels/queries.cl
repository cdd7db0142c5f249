/* Ray queries for the host. */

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
