/* Finds the pixels that may hold the edge of a surface or of a shadow, however thin, although their
 * corners agree. Shafts try a whole tile first, and then ever smaller blocks of it. */

/* A square of pixels, clipped to the band. */
typedef struct block {
    __global const pixel_corner *first;
    uint stride;
    uint2 position, size; /* pixels */
} block;

/* What the corners of a block's pixels tell. */
typedef struct block_summary {
    footprint footprint;
    float surface_depth; /* as footprint.depth, but of the surface and what is coplanar with it */
    shadows agreed;
    uint lights; /* that reach any corner, but for shadows */
    uint beams;  /* see narrow_beams */
    float lux;   /* summed */
} block_summary;

static inline __global const pixel_corner *corner_at(const block *b, uint x, uint y) {
    return b->first + y * b->stride + x;
}

static inline float3 corner_position(const block *b, uint x, uint y) {
    return unpack(corner_at(b, x, y)->position);
}

/* A bit for each spot whose beam is narrower than a footprint, and may fall between its corners. */
static inline uint narrow_beams(const world *w, const bounds *b) {
    float radius = norm(b->half_side[0]) + norm(b->half_side[1]) + b->radius;
    uint beams = 0;
    for (uint i = 0; i < w->setup->enumerated_count; i++) {
        __global const lamp *l = w->lamps + i;
        float3 offset = b->centre - unpack(l->position), axis = unpack(l->direction);
        float along = positive(dot(offset, axis)), beam = along * sqrt(2 * l->versine);
        if (l->versine < 1 && beam < radius && norm(offset - axis * along) < radius + beam)
            beams |= 1U << i;
    }
    return beams;
}

/* Returns false unless all corners lie on one surface. */
static inline bool summarise_block(const world *w, const view *v, const block *b,
                                   block_summary *s) {
    float3 top = corner_position(b, b->size.x, 0) - corner_position(b, 0, 0);
    float3 bottom = corner_position(b, b->size.x, b->size.y) - corner_position(b, 0, b->size.y);
    float3 middle = corner_position(b, 0, 0) + 0.5F * top;
    float3 down = 0.5F * (corner_position(b, 0, b->size.y) + 0.5F * bottom - middle);
    *s =
        (block_summary){{{middle + down, {0.25F * (top + bottom), down}}, corner_position(b, 0, 0)},
                        .agreed = ALL_SHADOWS};
    footprint *f = &s->footprint;
    if (b->first->side != NONE)
        f->normal = side_normal(w, b->first->side);
    float2 scale = 2 / convert_float2(b->size);
    for (uint y = 0; y <= b->size.y; y++) {
        for (uint x = 0; x <= b->size.x; x++) {
            __global const pixel_corner *c = corner_at(b, x, y);
            if (c->surface != b->first->surface || c->surface == NONE)
                return false;
            if (c->side == NONE)
                continue;
            __global const triangle_attributes *own = w->attributes + c->side / 2;
            float3 offset = unpack(c->position) - f->bounds.centre;
            float3 residual = offset - f->bounds.half_side[0] * (x * scale.x - 1) -
                              f->bounds.half_side[1] * (y * scale.y - 1);
            float depth = -dot(offset, f->normal);
            float height = fabs(dot(unpack(own->normal), unpack(c->position)) - own->offset);
            f->bounds.radius = GREATER(f->bounds.radius, dot(residual, residual));
            f->depth = GREATER(f->depth, depth);
            s->surface_depth =
                GREATER(s->surface_depth, (shows_backs(v) ? -(depth + height) : depth + height) +
                                              COPLANAR_GAP * own->ray_offset);
            s->agreed = intersect_shadows(s->agreed, c->shadows);
            s->lights |= lights_in(c->shadows);
            s->lux += c->lux;
        }
    }
    f->bounds.radius = sqrt(f->bounds.radius);
    s->beams = b->first->side != NONE ? narrow_beams(w, &f->bounds) : 0;
    return true;
}

/* The shaft of a block's camera rays, from the near plane to just behind the surface. A fisheye's
 * rays leave those of its local pinhole by less than the square of their angle to the middle. */
static inline shaft shaft_to_eye(const view *camera, const block *b, const block_summary *summary) {
    float2 low = convert_float2(b->position), high = convert_float2(b->position + b->size);
    view pinhole = local_pinhole(camera, 0.5F * (low + high)), *v = &pinhole;
    if (is_fisheye(camera)) {
        float3 half_diagonal = 0.5F * (on_image_plane(camera, high) - on_image_plane(camera, low));
        float error = dot(half_diagonal, half_diagonal);
        float3 right = unpack(v->right), down = unpack(v->down);
        float margin =
            error * (norm(right) + norm(down)) / (2 * norm(cross(right, down)) + FLT_MIN);
        low -= margin;
        high += margin;
        v->near *= 1 - error;
    }
    camera_ray middle = camera_ray_at(v, 0.5F * (low + high));
    shaft s = {middle.eye, .start = middle.eye + middle.forward * v->near, .is_view = true};
    for (int i = 0; i < SHAFT_BASE; i++) {
        camera_ray edge = camera_ray_at(v, i % 2 ? high : low);
        float3 normal = cross(edge.forward, unpack(i / 2 ? v->right : v->down));
        float3 outward = unpack(i / 2 ? v->down : v->right) * (i % 2 ? 1.0F : -1.0F);
        normal = unit(normal * sign(dot(normal, outward)));
        s.plane[i] = (float4)(normal, dot(normal, edge.eye - s.origin));
    }
    s.plane[SHAFT_CAP] = (float4)(-unpack(v->axis), -v->near);
    s.source.centre = v->parallel ? -DISTANT * middle.forward : 0;

    const footprint *f = &summary->footprint;
    float3 facing = shows_backs(v) ? -f->normal : f->normal;
    float depth = summary->surface_depth + dot(facing, s.origin - f->bounds.centre);
    float approach = -dot(facing, middle.forward);
    s.plane[SHAFT_BASE] = (float4)(-facing, depth);
    s.span = middle.forward * (approach > 0 ? depth / approach - v->near : DISTANT);
    return s;
}

/* Whether a luminaire's opening may lie before a block's surface, or in it. */
static inline bool may_show_opening(const world *w, const view *v, const block *b,
                                    const block_summary *s) {
    float2 size = convert_float2(b->size);
    cone_segment rays = camera_cone(v, convert_float2(b->position) + 0.5F * size,
                                    sqrt(dot(size + 1, size + 1)), DISTANT);
    const bounds *seen = &s->footprint.bounds;
    if (b->first->side != NONE)
        rays.length = norm(seen->centre - rays.origin) + reach_along(seen, rays.direction);
    uint next = 0;
    float coverage;
    return !shows_backs(v) && next_opening(w, &rays, &next, &coverage);
}

/* Clears the bits of `unresolved` that hold for a whole block. */
static inline uint resolve_block(const world *w, const view *v, const block *b,
                                 const block_summary *s, uint unresolved) {
    unresolved &= s->lights | UNRESOLVED_SURFACE;
    if (shows_backs(v) && b->first->side == NONE)
        return 0;
    if (HAS(FEATURE_LUMINAIRES) && unresolved & UNRESOLVED_SURFACE && may_show_opening(w, v, b, s))
        return unresolved;
    if (s->beams)
        return unresolved | UNRESOLVED_SURFACE;
    for (uint left = unresolved & (lights_in(s->agreed) | UNRESOLVED_SURFACE), index; left;
         left ^= 1U << index) {
        index = 31 - clz(left);
        shaft bundle = 1U << index == UNRESOLVED_SURFACE
                           ? shaft_to_eye(v, b, s)
                           : shaft_to_light(w, &s->footprint, enumerated_lamp(w, index));
        if (is_coherent(w, &bundle, !bundle.is_view && s->agreed.occluded >> index & 1))
            unresolved ^= 1U << index;
        else if (bundle.is_view && b->size.x * b->size.y > 1)
            break;
    }
    return unresolved;
}

/* The lights that any corner of the band sees, in a tile or the eight around it. */
static inline uint lights_seen_near(const block *band, uint2 tile) {
    uint2 low = sub_sat(tile, (uint2)(EDGE_TILE)), high = min(tile + 2 * EDGE_TILE, band->size);
    uint seen = 0;
    for (uint y = low.y; y <= high.y; y++)
        for (uint x = low.x; x <= high.x; x++)
            seen |=
                corner_at(band, x, y)->shadows.visible | corner_at(band, x, y)->shadows.filtered;
    return seen;
}

static inline block block_within(const block *whole, uint2 at, uint side) {
    return (block){corner_at(whole, at.x, at.y), whole->stride, whole->position + at,
                   min(whole->size - at, (uint2)(side))};
}

/* One work-item a tile of a band: plans its pixels, for a relative standard error of `noise`. */
__kernel void find_edges(WORLD_ARGS, INPUT(pixel_corner, corners), view v, index_range band,
                         uint samples, float noise, OUTPUT(tile_edges, tiles)) {
    uint item = get_global_id(0), columns = (v.width + EDGE_TILE - 1) / EDGE_TILE;
    if (item / columns * EDGE_TILE >= band.count)
        return;
    world w = {WORLD};
    block whole = {corners, v.width + 1, (uint2)(0, band.first), (uint2)(v.width, band.count)};
    uint2 first = (uint2)(item % columns, item / columns) * EDGE_TILE;
    block tile = block_within(&whole, first, EDGE_TILE);
    uint seen = lights_seen_near(&whole, first);
    __global shadow_plan *plans = tiles[item].pixels;
    for (uint i = 0; i < EDGE_TILE * EDGE_TILE; i++)
        plans[i] = (shadow_plan){~0U, .needs_samples = true};
    for (uint side = EDGE_TILE; side > 0; side /= 2) {
        for (uint y = 0; y < tile.size.y; y += side) {
            for (uint x = 0; x < tile.size.x; x += side) {
                __global shadow_plan *own = plans + y * EDGE_TILE + x;
                block b = block_within(&tile, (uint2)(x, y), side);
                block_summary s;
                bool may_miss_detail = b.first->side == NONE && !shows_backs(&v) &&
                                       sky_has_detail(&w, pixel_angle(&v));
                if (!own->unresolved || may_miss_detail || !summarise_block(&w, &v, &b, &s))
                    continue;
                shadow_plan plan = {resolve_block(&w, &v, &b, &s, own->unresolved)};
                plan.needs_samples = plan.unresolved != 0;
                if (side == 1 && plan.needs_samples)
                    plan = plan_shadows(&w, &s.footprint, plan.unresolved, seen, noise * s.lux / 4,
                                        samples);
                if (side == 1 && s.beams) {
                    plan.penumbras |= s.beams;
                    plan.penumbra_samples = MAX_PENUMBRA_FACTOR * samples;
                }
                for (uint i = 0; i < side * side; i++)
                    own[i / side * EDGE_TILE + i % side] = plan;
            }
        }
    }
}
