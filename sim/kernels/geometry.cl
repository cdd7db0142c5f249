/* Detection of overlapping coplanar faces, and random walks that sample visual importance. */

/* Whether `other` overlaps a triangle by more than `rim`. Both are in the frame of `r`, where the
 * triangle lies in z = 0. */
static inline bool overlaps(polygon *other, const region *r, const float3 corner[3], float rim) {
    UNROLL_ON_CPU
    for (int i = 0; i < 3; i++) {
        float3 edge = corner[(i + 1) % 3] - corner[i];
        float3 outward = unit((float3)(edge.y, -edge.x, 0));
        clip(other, outward, dot(outward, corner[i]) - rim);
    }
    clip_to_axes(other, r, 2, 3);
    return other->count > 0;
}

/* A triangle's oriented bounding box, along its longest edge. Moves the corners into that frame. */
static inline region frame_triangle(float3 corner[3], float3 normal, float reach) {
    float3 longest = 0;
    for (int i = 0; i < 3; i++) {
        float3 edge = corner[(i + 1) % 3] - corner[i];
        longest = dot(edge, edge) > dot(longest, longest) ? edge : longest;
    }
    region r = {corner[0], {unit(longest), cross(normal, unit(longest)), normal}, 0, 0};
    for (int i = 0; i < 3; i++) {
        corner[i] = to_region(&r, corner[i]);
        r.low = LESSER(r.low, corner[i]);
        r.high = GREATER(r.high, corner[i]);
    }
    r.low.z = -reach;
    r.high.z = reach;
    return r;
}

/* One work-item a triangle slot of a BVH leaf: finds the triangle's `hidden_sides`. */
__kernel void find_coplanar(GEOMETRY_ARGS, uint count, OUTPUT(uint, hidden_sides)) {
    uint item = get_global_id(0);
    if (item >= count || leaves[item / 4].triangle[item % 4] == NONE)
        return;
    world w = {GEOMETRY};
    uint own = leaves[item / 4].triangle[item % 4] & ~BVH_NON_OPAQUE, sides = 0;
    float3 corner[3];
    for (int i = 0; i < 3; i++)
        corner[i] = leaf_corner(leaves + item / 4, item % 4, i);
    float ray_offset = attributes[own].ray_offset;
    region r = frame_triangle(corner, unpack(attributes[own].normal), COPLANAR_GAP * ray_offset);
    FOR_TRIANGLES_NEAR (&w, &r, triangle, piece) {
        uint other = side_towards(&w, triangle, r.axis[2]);
        uint lost = has_priority(&w, other, 2 * own) | has_priority(&w, other ^ 1, 2 * own + 1)
                                                           << 1;
        if (lost & ~sides && overlaps(&piece, &r, corner, 2 * ray_offset))
            sides |= lost;
        if (sides == 3)
            break;
    }
    hidden_sides[own] = sides;
}

/* The next direction of a walk, from a lobe that is drawn by its albedo. */
static inline float3 scatter_walk(const world *w, surface_hit *s, float3 direction, uint seed) {
    if (s->side != NONE && has_lobes(w, s->side / 2)) {
        bsdf b = lobes_at(w, s->side, s->position, 0, -dot(direction, s->normal));
        float3 specular, to = sample_specular(&b, s->normal, -direction, random2(seed), &specular);
        float2 u = random2(~seed);
        if (u.x * luminance(specular + b.reflectance + b.transmittance) < luminance(specular))
            return to;
        draw_side(w, &b, u.y, false, s);
    }
    return cosine_direction(s->normal, random2(seed));
}

/* One work-item a random walk: stores each step's hit, and the cosine to the sun there times the
 * sun's visibility. `sun` may be zero. The walks from `first_camera` on start as camera rays. If it
 * is NONE they start at lights, and every other one crosses a translucent solid as photons do. */
__kernel void trace_random_walks(GEOMETRY_ARGS, INPUT(material, materials), INPUT(ray, starts),
                                 uint count, uint first_camera, uint steps, xyz sun, uint seed,
                                 OUTPUT(surface_point, points), OUTPUT(float, sunlit)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {GEOMETRY, .materials = materials};
    surface_hit s = {unpack(starts[item].origin), (float3)(0), 0, 0};
    float3 direction = unpack(starts[item].direction);
    for (uint i = item * steps; i < (item + 1) * steps; i++) {
        uint culls = i == item * steps && item >= first_camera ? MAX_PANES : 0;
        for (float3 origin = s.position; s.side != NONE;
             origin += direction * distance_past(&w, &s, direction)) {
            s = cast(&w, origin, direction);
            if (culls-- == 0 || !is_culled(&w, s.side))
                break;
        }
        surface_hit far = s;
        if (first_camera == NONE && i == item * steps && item % 2 && s.side != NONE &&
            move_to_far_face(&w, &far, direction))
            s = far;
        points[i] = (surface_point){pack(s.position), s.side};
        float cosine = s.side == NONE ? 0 : dot(s.normal, unpack(sun));
        sunlit[i] =
            cosine > 0 ? cosine * largest(transmission(&w, s.position, unpack(sun), INFINITY)) : 0;
        direction = scatter_walk(&w, &s, direction, reseed(seed, i));
    }
    count_rays(&w, item);
}
