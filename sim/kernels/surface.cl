/* Ray casting: resolves a hit to the visible side among coplanar faces, follows rays through glass,
 * and looks up the cell, patch and cluster at a hit. */

static inline float3 side_normal(const world *w, uint side) {
    float3 normal = unpack(w->attributes[side / 2].normal);
    return side & 1 ? -normal : normal;
}

/* The side of a triangle that faces along `normal`. */
static inline uint side_towards(const world *w, uint triangle, float3 normal) {
    return 2 * triangle + (dot(unpack(w->attributes[triangle].normal), normal) < 0);
}

/* The curved surface that vertex normals imply, over a point of their triangle. */
typedef struct smooth_point {
    float3 normal;
    float rise;      /* m */
    float agreement; /* the least cosine between a vertex normal and the face's */
} smooth_point;

static inline smooth_point smooth_point_at(__global const smooth_triangle *t, float3 point,
                                           float3 face_normal) {
    float areas[3], sum = 0; /* of the parts opposite the corners */
    UNROLL_ON_CPU
    for (int i = 0; i < 3; i++) {
        float3 next = unpack(t->corner[(i + 1) % 3]), last = unpack(t->corner[(i + 2) % 3]);
        sum += areas[i] = dot(cross(next - point, last - point), face_normal);
    }
    smooth_point s = {(float3)(0), 0, 1};
    for (int i = 0; i < 3; i++) {
        float3 normal = unpack(t->normal[i]);
        float weight = saturate(areas[i] / sum), cosine = dot(normal, face_normal);
        normal *= cosine < 0 ? -1.0F : 1.0F;
        s.normal += weight * normal;
        s.rise += weight * positive(dot(unpack(t->corner[i]) - point, normal));
        s.agreement = LESSER(s.agreement, fabs(cosine));
    }
    if (!(dot(s.normal, s.normal) > 1e-6F))
        return (smooth_point){face_normal};
    s.normal = unit(s.normal);
    return s;
}

/* Where faces coincide, an opaque one hides a translucent one, and either hides glass. */
static inline int opacity_rank(const world *w, uint side) {
    return is_glass(w, side / 2) ? 0 : is_translucent(w, side / 2) ? 1 : 2;
}

/* Whether `side` is parallel to `other`, and hides it where they meet. */
static inline bool has_priority(const world *w, uint side, uint other) {
    if (dot(side_normal(w, side), side_normal(w, other)) < PARALLEL_COSINE)
        return false;
    if (opacity_rank(w, side) != opacity_rank(w, other))
        return opacity_rank(w, side) > opacity_rank(w, other);
    return side_hides(side, w->attributes[side / 2].priority, other,
                      w->attributes[other / 2].priority);
}

/* Whether a triangle crosses the z axis within `reach` of the origin. */
static inline bool crosses_axis(const polygon *p, float reach) {
    float3 a = p->corner[0], b = p->corner[1], c = p->corner[2];
    float3 bary = (float3)(b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x);
    bary /= bary.x + bary.y + bary.z;
    return largest(-bary) <= 1e-6F && fabs(dot(bary, (float3)(a.z, b.z, c.z))) <= reach;
}

/* The cube around a point on `side` in which coplanar sides lie. Its z axis is the normal. */
static inline region coplanar_region(const world *w, float3 point, uint side) {
    float reach = COPLANAR_GAP * w->attributes[side / 2].ray_offset;
    region r = {.origin = point, .low = -reach, .high = reach};
    r.axis[2] = side_normal(w, side);
    tangents(r.axis[2], &r.axis[0], &r.axis[1]);
    return r;
}

OUT_OF_LINE uint find_visible_side(const world *w, float3 point, uint side, alpha_sample alpha) {
    region r = coplanar_region(w, point, side);
    FOR_TRIANGLES_NEAR (w, &r, triangle, piece) {
        uint other = side_towards(w, triangle, r.axis[2]);
        if (has_priority(w, other, side) && crosses_axis(&piece, r.high.z) &&
            is_opaque_at(w, triangle, point, alpha))
            side = other;
    }
    return side;
}

/* The side that is visible at a point on `side`: itself, or a coplanar one that has priority. */
static inline uint visible_side(const world *w, float3 point, uint side, alpha_sample alpha) {
    return w->attributes[side / 2].hidden_sides >> (side & 1) & 1
               ? find_visible_side(w, point, side, alpha)
               : side;
}

typedef struct surface_hit {
    float3 position; /* one ray offset above the surface */
    float3 normal;   /* of the side that was hit */
    float distance;  /* infinite for a miss */
    uint side;       /* NONE for a miss */
    float3 weight;   /* throughput of the glass along the ray */
} surface_hit;

/* Offsets the hit by stepping back along the ray, which cannot take it through another wall. */
static inline surface_hit surface_hit_of(const world *w, float3 origin, float3 direction, hit h,
                                         alpha_sample alpha) {
    __global const triangle_attributes *f = w->attributes + h.triangle;
    float height = dot(unpack(f->normal), origin) - f->offset;
    float ray_offset = f->ray_offset + 4 * FLT_EPSILON * largest(fabs(origin));
    float cosine = fabs(dot(unpack(f->normal), direction)) + FLT_MIN;
    float travel = positive(fabs(height) - ray_offset) / cosine;
    uint side =
        visible_side(w, origin + direction * h.distance, 2 * h.triangle + (height < 0), alpha);
    return (surface_hit){origin + direction * LESSER(travel, h.distance), side_normal(w, side),
                         h.distance, side};
}

/* The ray offset narrows a gap, and so dims the light through it by a percent. A ray that may
 * scatter many times therefore starts this much of the way back to the surface. */
#define OFFSET_REDUCTION 0.75F

static inline float3 close_to_hit(const surface_hit *s, float3 origin, float3 direction) {
    return mix(s->position, origin + direction * s->distance, OFFSET_REDUCTION);
}

/* A hit as it is seen from the other side of its sheet, where a coplanar face may hide its own. */
static inline surface_hit other_side(const world *w, const surface_hit *s) {
    __global const triangle_attributes *f = w->attributes + s->side / 2;
    float height = fabs(dot(unpack(f->normal), s->position) - f->offset);
    float3 point = s->position - s->normal * height;
    uint side = visible_side(w, point, s->side ^ 1, alpha_sample_of(point, s->normal));
    return (surface_hit){point - s->normal * f->ray_offset, side_normal(w, side), s->distance, side,
                         s->weight};
}

/* A translucent solid passes on the light of its faces' insides, which see through the opposite
 * faces. So a photon that enters one counts on the far face too, unless that is hidden. This
 * moves its hit there, and returns false if there is no such face. */
static inline bool move_to_far_face(world *w, surface_hit *s, float3 direction) {
    if (!is_translucent(w, s->side / 2) || !w->attributes[s->side / 2].exit_sides)
        return false;
    any_hit_state p = {w, s->position, direction, .seeks_exit = true};
    hit h = traverse_nearest_filtered(&p);
    if (h.triangle == NONE || !is_translucent(w, h.triangle))
        return false;
    s->side = side_towards(w, h.triangle, -direction);
    s->normal = side_normal(w, s->side);
    s->position += direction * h.distance + s->normal * w->attributes[h.triangle].ray_offset;
    s->distance += h.distance;
    return is_exit(w, h.triangle, direction);
}

/* The most panes, or backs of single-sided faces, that one ray passes. */
#define MAX_PANES 64

/* As a `glass_stop_scale`, makes the first pane stop a ray, whose weight it leaves alone. */
#define STOPS_AT_GLASS 2.0F

/* Whether a ray goes on through its pane number `index`, by Russian roulette. Updates the ray's
 * `weight`. */
OUT_OF_LINE bool pass_pane(const world *w, uint triangle, int index, float3 direction,
                           alpha_sample alpha, float3 *weight) {
    if (alpha.glass_stop_scale == STOPS_AT_GLASS)
        return false;
    float3 passed = pane_response_at(w, triangle, direction).passed;
    float probability = index >= MAX_PANES ? 1 : alpha.glass_stop_scale * (1 - luminance(passed));
    if (is_stopped(alpha, triangle, probability)) {
        *weight *= (1 - luminance(passed)) / probability;
        return false;
    }
    *weight *= passed / (1 - probability);
    return true;
}

/* Follows a ray through glass and tints. A pane counts only once the next hit is known, since one
 * that is coplanar with an opaque face is ignored. `nearest` is the ray's nearest hit, if known. */
static inline hit trace_past_panes(world *w, float3 origin, float3 direction, alpha_sample alpha,
                                   hit nearest, float3 *weight) {
    *weight = 1;
    alpha.meets_tints = true;
    bool is_at_pane = nearest.triangle != NONE && is_glass(w, nearest.triangle) &&
                      !is_exit(w, nearest.triangle, direction);
    w->hit_glass |= is_at_pane;
    hit pane = {0, NONE};
    float behind = 0, opacity = 0; /* the latter is that of a tint */
    for (int i = 0;; i++) {
        hit h =
            i == 0 && is_at_pane ? nearest : trace_non_opaque(w, origin, direction, alpha, behind);
        if (!HAS(FEATURE_GLASS) || !UNLIKELY(w->hit_glass))
            return h;
        if (i > 0 && h.triangle != NONE && h.distance <= behind)
            return h;
        if (i > 0 && is_tinted(w, pane.triangle))
            *weight *= clear_tint(w, pane.triangle, opacity);
        else if (i > 0 && !pass_pane(w, pane.triangle, i - 1, direction, alpha, weight))
            return pane;
        if (h.triangle == NONE)
            return h;
        opacity = i < MAX_PANES && is_tinted(w, h.triangle) ? w->mask_opacity : 1;
        if (!is_glass(w, h.triangle) && is_stopped(alpha, h.triangle, opacity))
            return h;
        pane = h;
        behind = h.distance + coplanar_distance(w, h.triangle, direction, h.distance);
    }
}

static inline surface_hit cast_with_sample(world *w, float3 origin, float3 direction,
                                           alpha_sample alpha) {
    float3 weight;
    hit h = trace_past_panes(w, origin, direction, alpha, (hit){0, NONE}, &weight);
    surface_hit s = {origin, direction, INFINITY, NONE};
    if (h.triangle != NONE)
        s = surface_hit_of(w, origin, direction, h, alpha);
    s.weight = weight;
    return s;
}

static inline alpha_sample whole_ray_sample(float3 origin, float3 direction,
                                            float glass_stop_scale) {
    alpha_sample alpha = alpha_sample_of(origin, direction);
    alpha.glass_stop_scale = glass_stop_scale;
    alpha.is_whole = true;
    return alpha;
}

static inline surface_hit cast_through(world *w, float3 origin, float3 direction,
                                       float glass_stop_scale) {
    return cast_with_sample(w, origin, direction,
                            whole_ray_sample(origin, direction, glass_stop_scale));
}

/* Casts an unweighted ray: glass stops it as often as glass stops white light. */
static inline surface_hit cast(world *w, float3 origin, float3 direction) {
    return cast_through(w, origin, direction, 1);
}

/* Whether a camera ray goes on through a side: the back of a single-sided face. */
static inline bool is_culled(const world *w, uint side) {
    return side != NONE && side & w->attributes[side / 2].is_single_sided;
}

/* The distance along a ray to just behind its hit, and behind what is coplanar with that. */
static inline float distance_past(const world *w, const surface_hit *s, float3 direction) {
    return s->distance + coplanar_distance(w, s->side / 2, direction, s->distance);
}

/* Far more light comes through a window than from it, so few gather rays stop at glass. */
static inline float gather_glass_stop_scale(uint flags) {
    return flags & GATHER_UNMIRRORED ? 0 : 0.25F;
}

/* A gather ray filters textures over this fraction of its length, which reduces noise. */
#define RAY_WIDTH (1.0F / 32)

/* The filtered reflectance at the hit of a ray from `origin`. */
static inline float3 reflectance_at_hit(const world *w, const surface_hit *s, float3 origin,
                                        float3 direction) {
    return reflectance_at(w, s->side, origin + direction * s->distance, RAY_WIDTH * s->distance);
}

typedef struct cell {
    uint index;
    float size;    /* m, the longer side */
    float2 extent; /* along the chart's u and v */
    float2 within; /* the hit's position in the cell, from 0 to 1 */
} cell;

typedef struct grid_position {
    __global const grid *grid;
    float at[2]; /* along the chart's u and v */
} grid_position;

static inline grid_position chart_position(const world *w, const surface_hit *s) {
    uint index = w->attributes[s->side / 2].chart;
    __global const chart *c = w->charts + index;
    float3 offset = s->position - unpack(c->origin);
    return (grid_position){w->grids + 2 * index + (dot(s->normal, unpack(c->normal)) < 0),
                           {dot(offset, unpack(c->u)), dot(offset, unpack(c->v))}};
}

static inline bool is_kd_split(const grid_position *p) {
    return p->grid->columns == 0;
}

static inline void descend_kd_split(const world *w, grid_position *p) {
    __global const grid *g = p->grid;
    p->grid = w->grids + g->first + ((g->rows ? p->at[1] : p->at[0]) >= g->low[0]);
}

static inline cell cell_at(const grid_position *p) {
    __global const grid *g = p->grid;
    float2 extent = (float2)(g->cell_size[0], g->cell_size[1]);
    float2 in_cells = (float2)(p->at[0] - g->low[0], p->at[1] - g->low[1]) / extent;
    float last_column = g->columns - 1, last_row = g->rows - 1;
    int column = (int)LESSER(positive(in_cells.x), last_column);
    int row = (int)LESSER(positive(in_cells.y), last_row);
    return (cell){g->first + row * g->columns + column, GREATER(extent.x, extent.y), extent,
                  in_cells - (float2)(column, row)};
}

static inline cell find_cell(const world *w, const surface_hit *s) {
    grid_position p = chart_position(w, s);
    while (is_kd_split(&p))
        descend_kd_split(w, &p);
    return cell_at(&p);
}

/* The cell that lies `offset` from a hit in its own cell `c`, in widths of that one. */
static inline cell cell_beside(const world *w, surface_hit s, cell c, float2 offset) {
    __global const chart *frame = w->charts + w->attributes[s.side / 2].chart;
    offset *= c.extent;
    s.position += unpack(frame->u) * offset.x + unpack(frame->v) * offset.y;
    return find_cell(w, &s);
}

/* The first patch of a cell, or NONE. */
static inline uint any_patch_of(const world *w, cell c) {
    uint entry = w->cells[c.index];
    return entry != NONE && entry & CELL_SPLIT
               ? w->sub_patches[(entry - CELL_SPLIT) / MAX_SUB_PATCHES].patch
               : entry;
}

/* The patch at a hit, or NONE in a recess that the cell's sample points missed. Such a hit never
 * borrows a neighbour's patch: there may be a wall between them. */
static inline uint find_patch(world *w, const surface_hit *s, cell c) {
    uint entry = w->cells[c.index];
    if (entry == NONE || !(entry & CELL_SPLIT))
        return entry;
    __global const sub_patch *sub = w->sub_patches + (entry - CELL_SPLIT) / MAX_SUB_PATCHES;
    for (uint i = 0; i <= entry % MAX_SUB_PATCHES; i++)
        if (sees(w, s->position, unpack(sub[i].visibility_point)))
            return sub[i].patch;
    return NONE;
}
