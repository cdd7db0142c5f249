/* The texels of a square atlas: what surrounds them, and their light in lx. */

#define TEXEL_ARGS INPUT(texel_face, faces), INPUT(texel, anchors), uint size

OUT_OF_LINE shading_point texel_site(world *w, __global const texel_face *faces, texel t) {
    __global const texel_face *f = faces + t.face;
    float3 normal = unpack(f->normal);
    shading_point s = {unpack(t.position) + normal * f->ray_offset, normal, normal, 0};
    smooth_shading_point(w, &f->smooth, &s);
    return s;
}

/* Each aligned square of texels shares out one run of a lattice, so that their errors cancel when
 * they are averaged. Its quarters take their turns at random, or a pattern would show (Ahmed and
 * Wonka, 2020). */
#define TILE_LEVELS 5

static inline uint texel_batch(uint item, uint size, uint *seed) {
    uint x = item % size, y = item / size, batch = 0;
    *seed = reseed(reseed(*seed, x >> TILE_LEVELS), y >> TILE_LEVELS);
    for (int level = TILE_LEVELS - 1; level >= 0; level--) {
        uint quarter = (x >> level & 1) + 2 * (y >> level & 1);
        uint dice = reseed(*seed, batch * TILE_LEVELS + level);
        batch = 4 * batch + (((quarter + dice) ^ dice >> 8) & 3);
    }
    return batch;
}

/* ---- Surroundings ---- */

#define SURVEY_RAYS 4

/* Neighbours whose shading normals are further apart than this many radians share no light. */
#define MOST_TURN 0.35F

/* A surface less than this share of a texel above another hides it. */
#define COVER_SHARE 0.25F

/* The ray rises on a curve, to clear the bulge between its ends. */
static inline uint find_way(world *w, __global const texel_face *faces, const shading_point *from,
                            uint island, texel to, float step, float *turn) {
    if (to.face == NONE || faces[to.face].island != island ||
        norm(unpack(to.position) - from->position) > 3 * step)
        return WAY_APART;
    shading_point next = texel_site(w, faces, to);
    float angle = norm(next.normal - from->normal);
    if (angle > MOST_TURN)
        return WAY_APART;
    *turn = GREATER(*turn, angle);
    float3 across = next.position - from->position;
    float3 rise = from->facing * (0.5F * norm(across) * norm(next.facing - from->facing));
    uint bar = norm(across) > 0 ? trace(w, from->position + rise, across, 1).triangle : NONE;
    return bar == NONE ? WAY_OPEN : bar;
}

/* One work-item a texel. */
__kernel void survey_texels(GEOMETRY_ARGS, TEXEL_ARGS, uint seed, OUTPUT(texel_survey, surveys)) {
    uint item = get_global_id(0);
    if (item >= size * size)
        return;
    texel_survey found = {{WAY_APART, WAY_APART}};
    if (anchors[item].face == NONE) {
        surveys[item] = found;
        return;
    }
    world w = {GEOMETRY};
    __global const texel_face *f = faces + anchors[item].face;
    shading_point s = texel_site(&w, faces, anchors[item]);
    found.normal = pack(s.normal);
    float right = norm(unpack(f->right)), down = norm(unpack(f->down));
    float step = found.step = GREATER(right, down);
    if (item % size + 1 < size)
        found.way[0] = find_way(&w, faces, &s, f->island, anchors[item + 1], step, &found.turn);
    if (item / size + 1 < size)
        found.way[1] = find_way(&w, faces, &s, f->island, anchors[item + size], step, &found.turn);
    found.covered =
        largest(transmission(&w, s.position, s.facing, COVER_SHARE * LESSER(right, down))) == 0;

    uint first = SURVEY_RAYS * texel_batch(item, size, &seed);
    for (uint i = first; i < first + SURVEY_RAYS; i++) {
        surface_hit met = cast(&w, s.position, cosine_direction(s.facing, lattice(i, seed)));
        found.inverse_distance += LESSER(step / met.distance, 1.0F) / SURVEY_RAYS;
        found.back_share += met.side != NONE && met.side & 1 ? 1.0F / SURVEY_RAYS : 0;
    }
    surveys[item] = found;
    count_rays(&w, item);
}

/* One work-item a point on a side. */
__kernel void survey_stacks(GEOMETRY_ARGS, INPUT(surface_point, points), uint count,
                            OUTPUT(stacking, stackings)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {GEOMETRY};
    uint side = points[item].side;
    float reach = 0.5F * attributes[side / 2].ray_offset;
    region r = {.low = -reach, .high = reach};
    r.axis[2] = side_normal(&w, side);
    r.origin = unpack(points[item].position) - r.axis[2] * attributes[side / 2].ray_offset;
    tangents(r.axis[2], &r.axis[0], &r.axis[1]);
    stacking found = {false, NONE};
    FOR_TRIANGLES_NEAR (&w, &r, triangle, piece) {
        uint rival = side_towards(&w, triangle, r.axis[2]);
        if (!crosses_axis(&piece, reach))
            continue;
        found.beaten |= has_priority(&w, rival, side);
        if (has_priority(&w, side, rival) &&
            (found.under == NONE || has_priority(&w, rival, found.under)))
            found.under = rival;
    }
    stackings[item] = found;
}

/* ---- Light ---- */

/* The site at `within`, from 0 to 1 across a texel, or short of whatever stands in the way. */
static inline shading_point site_within(world *w, __global const texel_face *f, shading_point s,
                                        float2 within, bool *clear) {
    float3 offset = unpack(f->right) * (within.x - 0.5F) + unpack(f->down) * (within.y - 0.5F);
    hit wall = *clear ? (hit){1, NONE} : trace(w, s.position, offset, 1);
    *clear = wall.triangle == NONE;
    s.position += offset * (*clear ? 1 : 0.5F * wall.distance);
    return s;
}

/* One work-item a texel: adds the mean light of the sun and the listed lamps. Its corners look at
 * the corners of a square around each light's disc, and only if they disagree are more rays cast.
 */
__kernel void light_texels(WORLD_ARGS, TEXEL_ARGS, gather_plan plan, OUTPUT(xyz, lux)) {
    uint item = get_global_id(0);
    if (item >= size * size || anchors[item].face == NONE)
        return;
    world w = {WORLD};
    __global const texel_face *f = faces + anchors[item].face;
    shading_point middle = texel_site(&w, faces, anchors[item]);
    shadows agreed = {~0U, ~0U};
    uint doubted = 0;
    bool open = true;
    for (uint i = 0; i < 4; i++) {
        float2 corner = (float2)(i % 2, i / 2);
        shadows found = {0, 0};
        bool clear = false;
        shading_point s = site_within(&w, f, middle, corner, &clear);
        enumerated_light(&w, &s, 2 * corner - 1, &found);
        agreed = (shadows){agreed.seen & found.seen, agreed.hidden & found.hidden};
        doubted |= found.seen | found.hidden;
        open &= clear;
    }
    bool plain = !(doubted & ~(agreed.seen | agreed.hidden));
    uint count = plain ? 4 : plan.enumerated, seed = reseed(plan.seed, item);
    float3 sum = 0;
    for (uint i = 0; i < count; i++) {
        float2 within = (float2)((i + 0.5F) / count, fraction(i * GOLDEN_FRACTION + 0.5F / count));
        shadows known = agreed;
        bool clear = open && plain;
        shading_point s = site_within(&w, f, middle, within, &clear);
        sum += enumerated_light(&w, &s, in_disc(lattice(i, seed).yx), &known);
    }
    lux[item] = pack(unpack(lux[item]) + sum / (float)count);
    count_rays(&w, item);
}

/* One work-item a texel: a probe with the plan's samples times its own number. */
__kernel void gather_texels(WORLD_ARGS, TEXEL_ARGS, gather_plan plan, INPUT(uint, samples),
                            OUTPUT(xyz, lux)) {
    uint item = get_global_id(0);
    if (item >= size * size || samples[item] == 0)
        return;
    world w = {WORLD};
    shading_point s = texel_site(&w, faces, anchors[item]);
    gather_plan own = plan;
    own.sampled *= samples[item];
    own.rays *= samples[item];
    uint seed = plan.seed, batch = texel_batch(item, size, &seed);
    lux[item] = gather(&w, &s, &own, batch, seed).lux;
    count_rays(&w, item);
}
