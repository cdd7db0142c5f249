/* Stage 3: the matrix. */

/* Links are stored in fours. A row's fours lie INTERLEAVE apart, from first_quad on. */
#define INTERLEAVE (DEVICE_IS_GPU ? TILE_ROWS : 1)
#define QUADS_PER_ROW (LINKS_PER_ROW / 4)

static inline size_t first_quad(uint row) {
    return (size_t)(row / INTERLEAVE) * (INTERLEAVE * QUADS_PER_ROW) + row % INTERLEAVE;
}

/* A ray that lands in a nook without a patch is drawn again, this often at most. */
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

/* One work-item a bundle of links. Those are of neighbouring patches and look the same way, so they
 * visit the same boxes now and the same clusters in every sweep. A patch that finds only nooks
 * keeps the light itself. */
__kernel void cast_links(GEOMETRY_ARGS, PATCH_LOOKUP_ARGS, INPUT(patch, patches),
                         INPUT(surface_point, points), row_range rows, float spread, uint sky,
                         uint seed, OUTPUT(uint, links)) {
    uint item = get_global_id(0), first = item * PACKET_RAYS;
    uint row = first / (TILE_ROWS * LINKS_PER_ROW) * TILE_ROWS + first % TILE_ROWS;
    uint link = first / TILE_ROWS % LINKS_PER_ROW, self = rows.first + row;
    if (row >= rows.count)
        return;
    world w = {GEOMETRY, PATCH_LOOKUP};
    ray_packet b;
    lane_mask all = first_lanes(rows.count - row), open = all;
    for (uint attempt = 0; attempt < LINK_ATTEMPTS && open; attempt++) {
        FOR_LANES (i, open)
            draw_link(&w, points, patches[self + i], link, attempt, reseed(seed, self + i),
                      &b.origin[i], &b.direction[i]);
        lane_mask landed = cast_packet(&w, &b, open, 1);
        FOR_LANES (i, open & ~landed)
            b.node[i] = sky;
        find_cells(&w, &b, landed);
        open = landed & ~find_nodes(&w, &b, landed, spread);
    }
    FOR_LANES (i, all)
        links[4 * (first_quad(row + i) + link / 4 * INTERLEAVE) + link % 4] =
            open >> i & 1 ? self + i : b.node[i];
    count_rays(&w, item);
}
