/* From a ray to the side of a surface that it meets, and from there to a patch. */

/* Faces whose normals agree this well can coincide. */
#define PARALLEL_COSINE 0.99F

static inline float3 side_normal(const world *w, uint side) {
    float3 normal = unpack(w->attributes[side / 2].normal);
    return side & 1 ? -normal : normal;
}

/* The side of a triangle that looks along `normal`. */
static inline uint side_towards(const world *w, uint triangle, float3 normal) {
    return 2 * triangle + (dot(unpack(w->attributes[triangle].normal), normal) < 0);
}

/* Where two sides coincide glass loses, then a front beats a back, then the lower rank wins. */
static inline bool has_priority(const world *w, uint side, uint other) {
    if (dot(side_normal(w, side), side_normal(w, other)) < PARALLEL_COSINE)
        return false;
    if (is_glass(w, side / 2) != is_glass(w, other / 2))
        return is_glass(w, other / 2);
    if ((side ^ other) & 1)
        return other & 1;
    uint priority = w->attributes[side / 2].priority,
         other_rank = w->attributes[other / 2].priority;
    return priority != other_rank ? priority < other_rank : side < other;
}

/* Whether a triangle crosses the z axis within `reach` of the origin. */
static inline bool crosses_axis(const polygon *p, float reach) {
    float3 a = p->corner[0], b = p->corner[1], c = p->corner[2];
    float3 share = (float3)(b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x);
    share /= share.x + share.y + share.z;
    return largest(-share) <= 1e-6F && fabs(dot(share, (float3)(a.z, b.z, c.z))) <= reach;
}

SHARED uint find_visible_side(const world *w, float3 point, uint side, alpha_sample l) {
    float reach = 0.5F * w->attributes[side / 2].ray_offset;
    region r = {.origin = point, .low = -reach, .high = reach};
    r.axis[2] = side_normal(w, side);
    tangents(r.axis[2], &r.axis[0], &r.axis[1]);
    FOR_TRIANGLES_NEAR (w, &r, triangle, piece) {
        uint rival = side_towards(w, triangle, r.axis[2]);
        if (has_priority(w, rival, side) && crosses_axis(&piece, reach) &&
            is_there(w, triangle, point, l))
            side = rival;
    }
    return side;
}

/* The side that shows at a point on `side`: itself, or a coincident one that beats it. */
static inline uint visible_side(const world *w, float3 point, uint side, alpha_sample l) {
    return w->attributes[side / 2].coplanar_losses >> (side & 1) & 1
               ? find_visible_side(w, point, side, l)
               : side;
}

/* Where a ray landed. */
typedef struct surface_hit {
    float3 position; /* lifted */
    float3 normal;   /* of that side */
    float distance;  /* infinite if it escaped */
    uint side;       /* NONE if it escaped */
    float3 weight;   /* of the light from there: what glass on the way makes of it */
} surface_hit;

/* The spot is lifted by going back along the ray, which cannot take it through another wall. */
static inline surface_hit surface_hit_of(const world *w, float3 origin, float3 direction, hit h,
                                         alpha_sample l) {
    __global const triangle_attributes *f = w->attributes + h.triangle;
    float height = dot(unpack(f->normal), origin) - f->offset;
    float ray_offset = f->ray_offset + 4 * FLT_EPSILON * largest(fabs(origin));
    float descent = fabs(dot(unpack(f->normal), direction)) + FLT_MIN;
    float travel = positive(fabs(height) - ray_offset) / descent;
    uint side = visible_side(w, origin + direction * h.distance, 2 * h.triangle + (height < 0), l);
    return (surface_hit){origin + direction * LESSER(travel, h.distance), side_normal(w, side),
                         h.distance, side};
}

/* A ray gives up after this many. */
#define MAX_PANES 64

/* Takes a ray on from its first hit while that is glass, unless its lot ends it there. A pane that
 * lies in an opaque face counts for nothing. */
SHARED hit pass_panes(world *w, float3 origin, float3 direction, alpha_sample l, hit h,
                      float3 *weight) {
    for (int i = 0; h.triangle != NONE && is_glass(w, h.triangle); i++) {
        float behind = h.distance + coincidence(w, h.triangle, direction, h.distance);
        hit next = trace_light(w, origin, direction, l, behind);
        if (next.triangle != NONE && next.distance <= behind)
            return next;
        pane_shares pane = pane_at(w, h.triangle, direction);
        float chance = i == MAX_PANES ? 1 : l.at_panes * (1 - luminance(pane.passed));
        if (is_stopped(l, h.triangle, chance)) {
            *weight *= pane.reflected / (chance * unpack(glazing_of(w, h.triangle)->reflectance));
            return h;
        }
        *weight *= pane.passed / (1 - chance);
        h = next;
    }
    return h;
}

static inline hit trace_past_panes(world *w, float3 origin, float3 direction, alpha_sample l,
                                   float3 *weight) {
    *weight = 1;
    hit h = trace_light(w, origin, direction, l, 0);
    if (HAS(FEATURE_GLASS) && SELDOM(w->hit_glass))
        h = pass_panes(w, origin, direction, l, h, weight);
    return h;
}

static inline surface_hit cast_with_sample(world *w, float3 origin, float3 direction,
                                           alpha_sample l) {
    float3 weight;
    hit h = trace_past_panes(w, origin, direction, l, &weight);
    surface_hit s = {origin, direction, INFINITY, NONE};
    if (h.triangle != NONE)
        s = surface_hit_of(w, origin, direction, h, l);
    s.weight = weight;
    return s;
}

static inline surface_hit cast_through(world *w, float3 origin, float3 direction, float at_panes) {
    alpha_sample l = alpha_sample_of(origin, direction);
    l.at_panes = at_panes;
    return cast_with_sample(w, origin, direction, l);
}

/* For rays that all weigh the same: glass stops them as often as it stops white light. */
static inline surface_hit cast(world *w, float3 origin, float3 direction) {
    return cast_through(w, origin, direction, 1);
}

/* For gather rays. Far more light comes through a window than from it, so few end there. */
static inline float gathering_at_panes(uint flags) {
    return flags & GATHER_REFLECTED ? 0.25F : 0;
}

/* A ray among many reads a texture over this share of its length, which spares it the noise. */
#define RAY_WIDTH (1.0F / 32)

/* Where a ray from `origin` landed. */
static inline float3 reflectance_met(const world *w, const surface_hit *s, float3 origin,
                                     float3 direction) {
    return reflectance_at(w, s->side, origin + direction * s->distance, RAY_WIDTH * s->distance);
}

typedef struct cell {
    uint index;
    float size;    /* its longer side */
    float2 extent; /* along its chart's u and v */
    float2 within; /* where the spot lies, from 0 to 1 */
} cell;

typedef struct grid_place {
    __global const grid *grid;
    float at[2]; /* along its chart's u and v */
} grid_place;

static inline grid_place place_in_chart(const world *w, const surface_hit *s) {
    uint index = w->attributes[s->side / 2].chart;
    __global const chart *c = w->charts + index;
    float3 offset = s->position - unpack(c->origin);
    return (grid_place){w->grids + 2 * index + (dot(s->normal, unpack(c->normal)) < 0),
                        {dot(offset, unpack(c->u)), dot(offset, unpack(c->v))}};
}

static inline bool is_fork(const grid_place *p) {
    return p->grid->columns == 0;
}

static inline void take_fork(const world *w, grid_place *p) {
    __global const grid *g = p->grid;
    p->grid = w->grids + g->first + ((g->rows ? p->at[1] : p->at[0]) >= g->low[0]);
}

static inline cell cell_at(const grid_place *p) {
    __global const grid *g = p->grid;
    float2 extent = (float2)(g->cell_size[0], g->cell_size[1]);
    float2 place = (float2)(p->at[0] - g->low[0], p->at[1] - g->low[1]) / extent;
    float last_column = g->columns - 1, last_row = g->rows - 1;
    int column = (int)LESSER(positive(place.x), last_column);
    int row = (int)LESSER(positive(place.y), last_row);
    return (cell){g->first + row * g->columns + column, GREATER(extent.x, extent.y), extent,
                  place - (float2)(column, row)};
}

static inline cell find_cell(const world *w, const surface_hit *s) {
    grid_place p = place_in_chart(w, s);
    while (is_fork(&p))
        take_fork(w, &p);
    return cell_at(&p);
}

/* NONE in a nook too small to have been found. Such a spot never borrows a neighbour's patch: there
 * may be a wall between them. */
static inline uint find_patch(world *w, const surface_hit *s, cell c) {
    uint entry = w->cells[c.index];
    if (entry == NONE || !(entry & CELL_SPLIT))
        return entry;
    __global const sub_patch *part = w->sub_patches + (entry - CELL_SPLIT) / MAX_SUB_PATCHES;
    for (uint i = 0; i <= entry % MAX_SUB_PATCHES; i++)
        if (sees(w, s->position, unpack(part[i].visibility_point)))
            return part[i].patch;
    return NONE;
}

/* The largest node of the pyramid, from a patch upwards, that is at most `width` wide. */
static inline uint widen(const world *w, uint node, float width) {
    while (w->parent_links[node].parent_width <= width)
        node = w->parent_links[node].parent;
    return node;
}
