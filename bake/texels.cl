/* Lightmap texels: their adjacency and surroundings, and their illuminance in lx. */

#define TEXEL_ARGS INPUT(texel_face, faces), INPUT(texel, lightmap), uint size

OUT_OF_LINE shading_point texel_shading_point(world *w, __global const texel_face *faces, texel t) {
    __global const texel_face *f = faces + t.face;
    float3 normal = unpack(f->normal);
    shading_point s = {unpack(t.position) + normal * f->ray_offset, normal, normal, 0};
    if (!f->is_flat)
        smooth_shading_point(w, &f->smooth, &s);
    return s;
}

/* The texels of an aligned square divide one run of a lattice among them, so that their errors
 * cancel when averaged. The quadrants are permuted at random, or a pattern would show (Ahmed and
 * Wonka, 2020). */
#define BLOCK_LEVELS 5

static inline uint texel_batch(uint item, uint size, uint *seed) {
    uint x = item % size, y = item / size, batch = 0;
    *seed = reseed(reseed(*seed, x >> BLOCK_LEVELS), y >> BLOCK_LEVELS);
    for (int level = BLOCK_LEVELS - 1; level >= 0; level--) {
        uint quadrant = (x >> level & 1) + 2 * (y >> level & 1);
        uint bits = reseed(*seed, batch * BLOCK_LEVELS + level);
        batch = 4 * batch + (((quadrant + bits) ^ bits >> 8) & 3);
    }
    return batch;
}

static inline uint tiles_across(uint size) {
    return (size + TEXEL_TILE - 1) / TEXEL_TILE;
}

static inline uint tile_of_texel(uint texel, uint size) {
    return texel / size / TEXEL_TILE * tiles_across(size) + texel % size / TEXEL_TILE;
}

static inline uint2 corner_of_tile(uint tile, uint size) {
    return (uint2)(tile % tiles_across(size), tile / tiles_across(size)) * TEXEL_TILE;
}

/* ---- Surroundings ---- */

/* The rays of a texel at the edge of its component, which may be small. The others take one. */
#define EDGE_INSPECTION_RAYS 4

/* A texel is covered by a surface less than this fraction of its size above it. */
#define COVER_FRACTION 0.25F

/* So is a texel whose point lies in a wall, within this fraction of its size, as happens on a grid.
 * It would join the lit side of the wall to the buried one. */
#define IN_WALL_FRACTION 0.02F

/* How far a texel of an open tile may be out of place: in texels along the surface, since points
 * keep clear of a face's edges, and in ray offsets above it. */
#define TILE_SLIP 0.1F
#define TILE_RISE 0.25F

/* After this many triangles, a search has cost as much as the rays that it could save. */
#define MAX_TILE_TRIANGLES 64

/* Whether the texels of a tile, and the next row and column, continue the face of the first. */
static inline bool is_flat_tile(__global const texel_face *faces, __global const texel *first,
                                uint size) {
    __global const texel_face *f = faces + first->face;
    float3 right = unpack(f->right), down = unpack(f->down), normal = unpack(f->normal);
    float slip2 = square(TILE_SLIP) * LESSER(dot(right, right), dot(down, down));
    for (uint y = 0; y <= TEXEL_TILE; y++)
        for (uint x = 0; x <= TEXEL_TILE; x++) {
            texel t = first[y * size + x];
            if (t.face == NONE)
                return false;
            __global const texel_face *own = faces + t.face;
            float3 off = unpack(t.position) - unpack(first->position) - right * x - down * y;
            float3 turn = unpack(own->normal) - normal;
            if (own->island != f->island || !own->is_flat || dot(turn, turn) > 1e-6F ||
                !(dot(off, off) < slip2) ||
                fabs(dot(off, normal) + own->ray_offset - f->ray_offset) >
                    TILE_RISE * f->ray_offset)
                return false;
        }
    return true;
}

/* One work-item a tile: whether it is open. */
__kernel void find_open_tiles(GEOMETRY_ARGS, TEXEL_ARGS, OUTPUT(uint, is_open)) {
    uint item = get_global_id(0);
    uint2 at = corner_of_tile(item, size);
    if (max(at.x, at.y) + TEXEL_TILE >= size)
        return;
    __global const texel *first = lightmap + at.y * size + at.x;
    if (first->face == NONE || !is_flat_tile(faces, first, size))
        return;
    world w = {GEOMETRY};
    __global const texel_face *f = faces + first->face;
    float3 right = unpack(f->right), down = unpack(f->down), normal = unpack(f->normal);
    region r = {unpack(first->position) + (right + down) * (0.5F * (TEXEL_TILE - 1)),
                {unit(right), cross(normal, unit(right)), normal}};
    float reach = 0.5F * (TEXEL_TILE + 1) + 2 * TILE_SLIP;
    r.high = (float3)(reach * (norm(right) + fabs(dot(down, r.axis[0]))),
                      reach * fabs(dot(down, r.axis[1])),
                      (1 + TILE_RISE) * f->ray_offset + COVER_FRACTION * norm(right));
    r.low = (float3)(-r.high.xy, (1 - 2 * TILE_RISE) * f->ray_offset);
    uint tried = 0;
    FOR_TRIANGLES_NEAR (&w, &r, triangle, piece) {
        if (tried++ == MAX_TILE_TRIANGLES)
            return;
        if (GREATER(piece.corner[0].z, GREATER(piece.corner[1].z, piece.corner[2].z)) < r.low.z)
            continue;
        clip_to_axes(&piece, &r, 0, 3);
        if (piece.count > 0)
            return;
    }
    is_open[item] = true;
}

/* Finds the adjacency between two texels, and raises `turn` to the angle between their normals. On
 * a curved surface the ray is raised to clear the bulge between its ends. It reaches a little past
 * both, so a wall through a texel's point blocks both its neighbours. */
static inline uint find_adjacency(world *w, __global const texel_face *faces,
                                  const shading_point *from, uint island, texel to, float step,
                                  float *turn) {
    if (to.face == NONE || faces[to.face].island != island ||
        norm(unpack(to.position) - from->position) > 3 * step)
        return ADJACENCY_NONE;
    shading_point next = texel_shading_point(w, faces, to);
    float angle = norm(next.normal - from->normal);
    if (angle > MAX_TURN)
        return ADJACENCY_NONE;
    *turn = GREATER(*turn, angle);
    float3 across = next.position - from->position;
    float3 rise = from->geometric_normal *
                  (0.5F * norm(across) * norm(next.geometric_normal - from->geometric_normal));
    float3 start = from->position + rise - across * (0.5F * IN_WALL_FRACTION);
    uint blocker = norm(across) > 0 ? trace(w, start, across, 1 + IN_WALL_FRACTION).triangle : NONE;
    return blocker == NONE ? ADJACENCY_OPEN : blocker;
}

/* One work-item a texel: finds its adjacency to two neighbours, and samples its surroundings. */
__kernel void inspect_texels(GEOMETRY_ARGS, TEXEL_ARGS, INPUT(uint, is_open), uint seed,
                             OUTPUT(texel_info, info)) {
    uint item = get_global_id(0);
    if (item >= size * size)
        return;
    texel_info found = {{ADJACENCY_NONE, ADJACENCY_NONE}};
    if (lightmap[item].face == NONE) {
        info[item] = found;
        return;
    }
    world w = {GEOMETRY};
    __global const texel_face *f = faces + lightmap[item].face;
    shading_point s = texel_shading_point(&w, faces, lightmap[item]);
    float right = norm(unpack(f->right)), down = norm(unpack(f->down));
    float step = GREATER(right, down), turn = 0;
    bool is_clear = is_open[tile_of_texel(item, size)];
    for (int axis = 0; axis < 2; axis++)
        if ((axis ? item / size : item % size) + 1 < size)
            found.adjacency[axis] =
                is_clear ? ADJACENCY_OPEN
                         : find_adjacency(&w, faces, &s, f->island,
                                          lightmap[item + (axis ? size : 1)], step, &turn);
    float3 aside = IN_WALL_FRACTION * (unpack(f->right) + 0.7F * unpack(f->down));
    for (int i = 0; i < (is_clear ? 0 : norm(aside) > 0 ? 2 : 1); i++)
        found.covered |=
            largest(transmission(&w, i ? s.position - aside : s.position,
                                 i ? unit(aside) : s.geometric_normal,
                                 i ? 2 * norm(aside) : COVER_FRACTION * LESSER(right, down))) == 0;

    bool is_inner = found.adjacency[0] == ADJACENCY_OPEN && found.adjacency[1] == ADJACENCY_OPEN;
    uint rays = is_inner ? 1 : EDGE_INSPECTION_RAYS, first = rays * texel_batch(item, size, &seed);
    float inverse_distance = 0, backs = 0;
    for (uint i = first; i < first + rays; i++) {
        surface_hit nearest =
            cast(&w, s.position, cosine_direction(s.geometric_normal, lattice(i, seed)));
        inverse_distance += LESSER(step / nearest.distance, 1.0F);
        backs += nearest.side != NONE && nearest.side & 1;
    }
    found.inverse_distance = (ushort)(inverse_distance / rays * DISTANCE_STEPS + 0.5F);
    found.turn = (uchar)(turn / MAX_TURN * BYTE_STEPS + 0.5F);
    found.back_fraction = (uchar)(backs / rays * BYTE_STEPS + 0.5F);
    int3 normal = convert_int3_rte(s.normal * BYTE_STEPS);
    found.normal[0] = normal.x;
    found.normal[1] = normal.y;
    found.normal[2] = normal.z;
    info[item] = found;
    count_rays(&w, item);
}

/* One work-item a point on a triangle side: ranks that side among the coplanar ones. */
__kernel void order_coplanar_sides(GEOMETRY_ARGS, INPUT(surface_point, points), uint count,
                                   OUTPUT(coplanar_order, orders)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {GEOMETRY};
    uint side = points[item].side;
    float3 offset = side_normal(&w, side) * attributes[side / 2].ray_offset;
    region r = coplanar_region(&w, unpack(points[item].position) - offset, side);
    coplanar_order found = {false, NONE};
    FOR_TRIANGLES_NEAR (&w, &r, triangle, piece) {
        uint other = side_towards(&w, triangle, r.axis[2]);
        if (!crosses_axis(&piece, r.high.z))
            continue;
        found.hidden |= has_priority(&w, other, side);
        if (has_priority(&w, side, other) &&
            (found.under == NONE || has_priority(&w, other, found.under)))
            found.under = other;
    }
    orders[item] = found;
}

/* ---- Light ---- */

/* The shading point at `within`, from 0 to 1 across a footprint, or short of an obstacle on the way
 * there. If `clear` is true on entry, no ray is cast. */
static inline shading_point point_within(world *w, const footprint *area, shading_point s,
                                         float2 within, bool *clear) {
    float3 offset = area->bounds.half_side[0] * (2 * within.x - 1) +
                    area->bounds.half_side[1] * (2 * within.y - 1);
    hit wall = *clear ? (hit){1, NONE} : trace(w, s.position, offset, 1);
    *clear = wall.triangle == NONE;
    s.position += offset * (*clear ? 1 : 0.5F * wall.distance);
    return s;
}

/* The samples of a texel without the edge of a shadow. */
#define SMOOTH_TEXEL_SAMPLES 4

/* A light counts as seen if the corners of a texel this near in the atlas see it. */
#define SEEN_REACH 4

static inline uint lights_seen_near(__global const texel_corners *corners, uint item, uint size) {
    uint2 at = (uint2)(item % size, item / size), low = sub_sat(at, (uint2)(SEEN_REACH));
    uint seen = 0;
    for (uint y = low.y; y <= at.y + SEEN_REACH && y < size; y++)
        for (uint x = low.x; x <= at.x + SEEN_REACH && x < size; x++)
            seen |= corners[y * size + x].seen;
    return seen;
}

/* Those of some lights whose shadows are the same all over a footprint. */
static inline uint coherent_lights(const world *w, const footprint *area, uint lights,
                                   uint occluded) {
    for (uint left = lights; left; left &= left - 1) {
        uint index = lowest_bit(left);
        shaft bundle = shaft_to_light(w, area, enumerated_lamp(w, index));
        lights ^= (uint)!is_coherent(w, &bundle, occluded >> index & 1) << index;
    }
    return lights;
}

/* Three runs share this kernel, so that a GPU inlines their rays only once. In the first, a
 * work-item fills an open tile's entry of `tiles`. In the second it fills a texel's `corners`, for
 * the lights that its tile has left unresolved. In the third it adds a texel's mean light from the
 * enumerated lights to the other light in `lux`, within a relative standard error of `noise`. */
__kernel void light_texels(WORLD_ARGS, TEXEL_ARGS, uint edge_samples, float noise, uint seed,
                           INPUT(uint, is_open), OUTPUT(texel_corners, tiles),
                           OUTPUT(texel_corners, corners), OUTPUT(xyz, lux), uint run) {
    uint item = get_global_id(0);
    bool is_tile = run == AT_TILE_CORNERS, at_corners = run != WITHIN_TEXELS;
    uint2 at = is_tile ? corner_of_tile(item, size) : (uint2)(item % size, item / size);
    uint index = at.y * size + at.x, tile = tile_of_texel(index, size);
    if (at.y >= size || lightmap[index].face == NONE || (is_tile && !is_open[tile]))
        return;
    texel_corners c = at_corners ? tiles[tile] : corners[item];
    if (run == AT_TEXEL_CORNERS && c.are_clear && !c.unresolved) {
        corners[item] = c;
        return;
    }
    world w = {WORLD};
    __global const texel_face *f = faces + lightmap[index].face;
    shading_point middle = texel_shading_point(&w, faces, lightmap[index]);
    float half_side = is_tile ? 0.5F * TEXEL_TILE : 0.5F;
    middle.position += (unpack(f->right) + unpack(f->down)) * (half_side - 0.5F);
    footprint area = {
        {middle.position, {half_side * unpack(f->right), half_side * unpack(f->down)}},
        middle.position,
        middle.geometric_normal};
    shadow_plan plan = {c.unresolved};
    if (!at_corners && c.unresolved)
        plan = plan_shadows(&w, &area, c.unresolved, lights_seen_near(corners, item, size),
                            noise * (c.lux + largest(unpack(lux[item]))), edge_samples);
    seed = reseed(seed, index);
    uint count = at_corners ? 4 : plan.needs_samples ? edge_samples : SMOOTH_TEXEL_SAMPLES;
    float2 shift = plan.unresolved ? random2(~seed) : (float2)(0.5F, 0.5F / count);
    texel_corners found = {ALL_SHADOWS, .are_clear = true};
    uint reached = 0;
    float3 mean = 0;
    for (uint i = 0; i < count + plan.penumbra_samples; i++) {
        area_sample sample = area_sample_at(i, count, shift, plan, c.agreed);
        float2 within = at_corners ? (float2)(i % 2, i / 2) : sample.position;
        float2 disc =
            at_corners ? in_quadrant(i, seed + i + 1) : in_disc(lattice(sample.index, seed));
        bool clear = is_open[tile] || (c.are_clear && !plan.unresolved);
        shading_point s = point_within(&w, &area, middle, within, &clear);
        mean += enumerated_light(&w, &s, disc, &sample.known) / (float)sample.count;
        reached |= lights_in(sample.known);
        found.agreed = intersect_shadows(found.agreed, sample.known);
        found.seen |= sample.known.visible | sample.known.filtered;
        found.are_clear &= clear;
    }
    if (at_corners) {
        uint resolved = lights_in(c.agreed) & ~c.unresolved;
        resolved |=
            coherent_lights(&w, &area, lights_in(found.agreed) & ~resolved, found.agreed.occluded);
        found.unresolved = reached & ~resolved;
        found.lux = largest(mean);
        (is_tile ? tiles : corners)[item] = found;
    } else {
        lux[item] = pack(unpack(lux[item]) + mean);
    }
    count_rays(&w, item);
}

/* One work-item a receiver, two for each block: it stands on any of the block's texels, and takes
 * their part of the lattice. */
__kernel void list_texel_receivers(GEOMETRY_ARGS, TEXEL_ARGS, INPUT(texel_block, blocks),
                                   uint count, uint seed, OUTPUT(receiver, receivers)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {GEOMETRY};
    texel_block block = blocks[item / 2];
    receiver listed = {.seed = reseed(seed, item % 2),
                       .sample_factor = block.samples,
                       .ray_factor = block.samples};
    uint bits = reseed(~listed.seed, block.first), side = block.side;
    shading_point s = texel_shading_point(
        &w, faces, lightmap[block.first + bits % side + (bits >> 8) % side * size]);
    listed.point = oriented_point_of(&s);
    listed.first_batch = texel_batch(block.first, size, &listed.seed) / (side * side);
    receivers[item] = listed;
    count_rays(&w, item);
}
