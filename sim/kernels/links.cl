/* The form-factor matrix by Monte Carlo ray casting: each stratified, cosine-distributed ray from a
 * patch becomes one link, of equal weight, to a node of the cluster hierarchy. */

/* The most rays cast for one link, while they find hits without a patch. */
#define LINK_ATTEMPTS 4

/* Starts a ray from a patch, in one of the hemisphere's equal strata. */
static inline void draw_link(const world *w, __global const surface_point *points, patch from,
                             uint link, uint attempt, uint seed, float3 *origin,
                             float3 *direction) {
    uint turn = reseed(seed, LINKS_PER_ROW) % CELL_POINTS + 7 * link + 3 * (link / LINK_SECTORS);
    surface_point start = points[from.first_point + (turn + attempt) % from.point_count];
    float2 u =
        (float2)(link / LINK_SECTORS, link % LINK_SECTORS) + random2(reseed(seed + attempt, link));
    u = LESSER(u / (float2)(LINK_RINGS, LINK_SECTORS), (float2)(BELOW_ONE));
    *origin = unpack(start.position);
    *direction = cosine_direction(side_normal(w, start.side), u);
}

/* One work-item a packet of links. The links belong to neighbouring patches and share a stratum, so
 * they visit the same boxes now and the same clusters in every sweep. A link that finds no patch in
 * any attempt points back to its own patch. */
__kernel void cast_links(GEOMETRY_ARGS, PATCH_LOOKUP_ARGS, INPUT(material, materials),
                         INPUT(patch, patches), INPUT(surface_point, points), index_range rows,
                         float cluster_angle, uint sky, uint seed, OUTPUT(uint, links)) {
    uint item = get_global_id(0), first = item * PACKET_RAYS;
    uint row = first / (TILE_ROWS * LINKS_PER_ROW) * TILE_ROWS + first % TILE_ROWS;
    uint link = first / TILE_ROWS % LINKS_PER_ROW, self = rows.first + row;
    if (row >= rows.count)
        return;
    world w = {GEOMETRY, PATCH_LOOKUP, .materials = materials};
    ray_packet packet;
    lane_mask all = first_lanes(rows.count - row), unresolved = all;
    for (uint attempt = 0; attempt < LINK_ATTEMPTS && unresolved; attempt++) {
        FOR_LANES (i, unresolved)
            draw_link(&w, points, patches[self + i], link, attempt, reseed(seed, self + i),
                      &packet.origin[i], &packet.direction[i]);
        lane_mask hit_lanes = walk_packet(&w, &packet, unresolved, 1, false, 0);
        FOR_LANES (i, unresolved & ~hit_lanes)
            packet.node[i] = sky;
        find_cells(&w, &packet, hit_lanes);
        lane_mask found = find_nodes(&w, &packet, hit_lanes, cluster_angle);
        FOR_LANES (i, found & packet.reflected)
            packet.node[i] |= packet.absorbed[i] << LINK_COLOR_SHIFT;
        unresolved = hit_lanes & ~found;
    }
    FOR_LANES (i, all)
        links[link_index(row + i, link)] = unresolved >> i & 1 ? self + i : packet.node[i];
    count_rays(&w, item);
}
