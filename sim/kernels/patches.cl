/* Meshing for hierarchical radiosity: samples the cells of each chart's grid, splits cells into
 * patches by visibility, and groups patches into clusters. */

typedef struct cell_points {
    float3 position[CELL_POINTS];
    uint side[CELL_POINTS];
    uint found; /* a bit for each valid point */
} cell_points;

/* The box that a cell cuts through its chart, with z along the normal of the cell's side. */
static inline region cell_column(__global const chart *c, __global const grid *g, uint index) {
    float2 size = (float2)(g->cell_size[0], g->cell_size[1]);
    float2 low =
        (float2)(g->low[0], g->low[1]) + size * (float2)(index % g->columns, index / g->columns);
    bool away = g->side & 1;
    return (region){unpack(c->origin),
                    {unpack(c->u), unpack(c->v), unpack(c->normal) * (away ? -1.0F : 1.0F)},
                    (float3)(low, (away ? -c->high.z : c->low.z) - c->ray_offset),
                    (float3)(low + size, (away ? -c->low.z : c->high.z) + c->ray_offset)};
}

static inline float fan_area(const polygon *p, int i) {
    return 0.5F * norm(cross(p->corner[i - 1] - p->corner[0], p->corner[i] - p->corner[0]));
}

/* The area of chart `own` in a column, and its range of z. Stops once the area exceeds `enough`. */
static inline float measure_cell(const world *w, const region *r, uint own, float enough,
                                 float2 *heights) {
    float area = 0;
    *heights = (float2)(INFINITY, -INFINITY);
    FOR_TRIANGLES_NEAR (w, r, triangle, piece) {
        if (w->attributes[triangle].chart != own)
            continue;
        clip_to_outline(&piece, r);
        for (int i = 0; i < piece.count; i++) {
            area += i >= 2 ? fan_area(&piece, i) : 0;
            *heights = (float2)(LESSER((*heights).x, piece.corner[i].z),
                                GREATER((*heights).y, piece.corner[i].z));
        }
        if (area > enough)
            break;
    }
    return area;
}

/* One work-item a cell: 1 if any of its chart lies in it. Often a third of the cells are empty. */
__kernel void find_occupied(GEOMETRY_ARGS, INPUT(chart, charts), INPUT(grid, grids),
                            INPUT(uint, cell_grids), uint count, OUTPUT(uint, occupied)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {GEOMETRY};
    __global const grid *g = grids + cell_grids[item];
    region column = cell_column(charts + g->side / 2, g, item - g->first);
    float2 heights;
    occupied[item] = measure_cell(&w, &column, g->side / 2, 0, &heights) > 0;
}

/* Places stratified points, in the column's frame, on the `area` of chart `own` within a column. */
static inline void scatter_points(const world *w, const region *r, uint own, float area, uint seed,
                                  cell_points *points) {
    float2 shift = random2(seed);
    float passed = 0, stratum = area / CELL_POINTS;
    int next = 0;
    FOR_TRIANGLES_NEAR (w, r, triangle, piece) {
        if (w->attributes[triangle].chart != own)
            continue;
        clip_to_outline(&piece, r);
        for (int i = 2; i < piece.count; i++) {
            float fan = fan_area(&piece, i);
            for (; next < CELL_POINTS && (next + shift.x) * stratum < passed + fan; next++) {
                float2 u = (float2)(saturate(((next + shift.x) * stratum - passed) / fan),
                                    fraction(next * GOLDEN_FRACTION + shift.y));
                float3 apex = piece.corner[0];
                points->position[next] =
                    apex + in_triangle(piece.corner[i - 1] - apex, piece.corner[i] - apex, u);
                points->side[next] = side_towards(w, triangle, r->axis[2]);
            }
            passed += fan;
        }
    }
    points->found = (1U << next) - 1;
}

/* The space above a flat cell: a little wider than it, but clear of walls at the chart's rim. */
static inline region clearance_box(region r, __global const chart *c, float top, float height) {
    float3 margin = (float3)(c->ray_offset, c->ray_offset, 0);
    r.low = GREATER(r.low - 0.5F * margin, unpack(c->low) + margin);
    r.high = LESSER(r.high + 0.5F * margin, unpack(c->high) - margin);
    r.low.z = top + 0.5F * c->ray_offset;
    r.high.z = top + c->ray_offset + height;
    return r;
}

static inline bool is_empty(const world *w, const region *r) {
    FOR_TRIANGLES_NEAR (w, r, triangle, piece) {
        clip_to_axes(&piece, r, 0, 3);
        if (piece.count > 0)
            return false;
    }
    return true;
}

/* Moves the points to world space, one ray offset above the surface. Drops points that a coplanar
 * face hides, and points in the holes of an alpha mask, but keeps one of the latter if no other is
 * left. The points of an unsplit cell are clamped to `clearance`, which is known to be empty. */
static inline void offset_points(const world *w, const region *clearance, bool is_split,
                                 float ray_offset, cell_points *points) {
    uint holes = 0;
    for (int i = 0; i < CELL_POINTS && points->found >> i; i++) {
        float3 point = points->position[i];
        if (!is_split)
            point.xy =
                clamp(point.xy, clearance->low.xy + ray_offset, clearance->high.xy - ray_offset);
        point = from_region(clearance, point);
        uint side = points->side[i];
        alpha_sample alpha = alpha_sample_of(point, point);
        if (visible_side(w, point, side, alpha) != side)
            points->found &= ~(1U << i);
        else if (!is_opaque_at(w, side / 2, point, alpha))
            holes |= 1U << i;
        points->position[i] = point + side_normal(w, side) * w->attributes[side / 2].ray_offset;
    }
    points->found = points->found == holes ? holes & -holes : points->found & ~holes;
}

/* Raises each point in `among` by its `room`, and returns the highest, then the most central. */
static inline float3 choose_visibility_point(const world *w, const cell_points *points,
                                             const float *room, uint among) {
    float3 centre = 0, visibility_point = 0;
    for (int i = 0; i < CELL_POINTS; i++)
        if (among >> i & 1)
            centre += points->position[i] / (float)popcount(among);
    float best = -INFINITY;
    for (int i = 0; i < CELL_POINTS; i++) {
        if (!(among >> i & 1))
            continue;
        float score = 16 * room[i] - norm(points->position[i] - centre);
        if (score > best) {
            best = score;
            visibility_point = points->position[i] + side_normal(w, points->side[i]) * room[i];
        }
    }
    return visibility_point;
}

/* Assigns each point to the first visibility point that it sees, as find_patch does with hits, and
 * stores the points by sub-patch. Returns the number of sub-patches. */
static inline uint split_cell(world *w, const cell_points *points, float height,
                              __global cell_samples *samples, __global surface_point *stored) {
    float room[CELL_POINTS];
    for (int i = 0; i < CELL_POINTS; i++) {
        room[i] = height;
        if (samples->is_split && points->found >> i & 1) {
            float3 up = side_normal(w, points->side[i]);
            room[i] = 0.5F * trace(w, points->position[i], up, 2 * height).distance;
        }
    }
    uint left = points->found, sub_count = 0;
    for (int sub = 0; sub < MAX_SUB_PATCHES && left; sub++) {
        float3 visibility_point = choose_visibility_point(w, points, room, left), normal = 0;
        uint count = 0;
        for (int i = 0; i < CELL_POINTS; i++) {
            if (!(left >> i & 1) ||
                (samples->is_split && !sees(w, points->position[i], visibility_point)))
                continue;
            left &= ~(1U << i);
            normal += side_normal(w, points->side[i]);
            stored[count++] = (surface_point){pack(points->position[i]), points->side[i]};
        }
        stored += count;
        samples->sub[sub].visibility_point = pack(visibility_point);
        samples->sub[sub].normal = pack(unit(normal));
        samples->sub[sub].point_count = count;
        sub_count += count > 0;
    }
    return sub_count;
}

/* A cell is fine if surfaces parallel to it, within this many of its widths, fill this fraction of
 * its view. A wall at right angles does not count, so a room's corners are coarse. */
#define GAP_WIDTHS 3.6F
#define GAP_VIEW_FRACTION 0.1F

/* Sets a cell's `inverse_distance` and `is_fine`, from one ray a point. For the first, distances
 * are at least `least`, which bounds the variance of so few rays. */
static inline void sample_surroundings(world *w, const cell_points *points, float least, uint seed,
                                       __global cell_samples *samples) {
    float inverse_distances = 0, parallel = 0, count = max(popcount(points->found), 1U);
    for (int i = 0; i < CELL_POINTS; i++) {
        if (!(points->found >> i & 1))
            continue;
        float3 normal = side_normal(w, points->side[i]);
        hit h = trace(w, points->position[i], cosine_direction(normal, lattice(i, seed)), INFINITY);
        inverse_distances += 1 / GREATER(h.distance, least);
        if (h.distance < GAP_WIDTHS * samples->width)
            parallel += square(dot(normal, side_normal(w, 2 * h.triangle)));
    }
    samples->inverse_distance = inverse_distances / count;
    samples->is_fine = parallel > GAP_VIEW_FRACTION * count;
}

/* One work-item a cell: stores its area, sample points and sub-patches in its slot among the
 * occupied cells. A cell is split unless it is flat with nothing just above it, in which case no
 * wall can run through it. */
__kernel void sample_cells(GEOMETRY_ARGS, INPUT(chart, charts), INPUT(grid, grids),
                           INPUT(uint, cell_grids), uint count, INPUT(uint, slots), uint seed,
                           OUTPUT(cell_samples, samples), OUTPUT(surface_point, stored),
                           OUTPUT(uint, patch_counts), OUTPUT(uint, split_counts)) {
    uint item = get_global_id(0);
    if (item >= count || slots[item] == slots[item + 1])
        return;
    world w = {GEOMETRY};
    __global const grid *g = grids + cell_grids[item];
    __global const chart *c = charts + g->side / 2;
    region column = cell_column(c, g, item - g->first);
    float2 heights;
    float area = measure_cell(&w, &column, g->side / 2, INFINITY, &heights);
    if (!(area > 0))
        return;
    cell_points points;
    scatter_points(&w, &column, g->side / 2, area, reseed(seed, item), &points);

    float width = GREATER(g->cell_size[0], g->cell_size[1]),
          height = VISIBILITY_POINT_HEIGHT * width;
    region clearance = clearance_box(column, c, heights.y, height);
    float2 size = clearance.high.xy - clearance.low.xy;
    bool is_split = heights.y - heights.x > 0.5F * c->ray_offset ||
                    LESSER(size.x, size.y) < 2 * c->ray_offset || !is_empty(&w, &clearance);
    offset_points(&w, &clearance, is_split, c->ray_offset, &points);
    size_t slot = slots[item];
    samples[slot].area_per_point = area / CELL_POINTS;
    samples[slot].width = width;
    sample_surroundings(&w, &points, 2 * height, reseed(~seed, item), samples + slot);
    samples[slot].is_split = is_split;
    uint sub_patches = split_cell(&w, &points, height, samples + slot, stored + slot * CELL_POINTS);
    patch_counts[slot] = sub_patches;
    split_counts[slot] = is_split ? sub_patches : 0;
    count_rays(&w, item);
}

/* One work-item an occupied cell: a hierarchy node for each of its sub-patches. */
__kernel void list_sub_patches(INPUT(cell_samples, samples), INPUT(uint, first_nodes), uint count,
                               OUTPUT(hierarchy_node, nodes)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    __global const cell_samples *s = samples + item;
    for (uint i = 0, node = first_nodes[item]; node < first_nodes[item + 1]; i++, node++)
        nodes[node] = (hierarchy_node){s->sub[i].visibility_point,
                                       s->sub[i].normal,
                                       node,
                                       s->area_per_point * s->sub[i].point_count,
                                       s->width,
                                       s->inverse_distance};
}

/* One work-item a cell: stores its patches in their matrix rows, and its entry in `cells`. */
__kernel void store_patches(INPUT(uint, slots), INPUT(cell_samples, samples),
                            INPUT(uint, first_nodes), INPUT(uint, first_subs), INPUT(uint, rows),
                            uint count, OUTPUT(uint, cells), OUTPUT(sub_patch, sub_patches),
                            OUTPUT(patch, patches)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    uint slot = slots[item], node = first_nodes[slot], point = slot * CELL_POINTS;
    uint sub_count = first_nodes[slots[item + 1]] - node;
    __global const cell_samples *s = samples + slot;
    cells[item] = sub_count == 0 ? NONE
                  : s->is_split  ? CELL_SPLIT + MAX_SUB_PATCHES * first_subs[slot] + (sub_count - 1)
                                 : rows[node];
    for (uint i = 0; i < sub_count; i++) {
        uint row = rows[node + i], point_count = s->sub[i].point_count;
        patches[row] = (patch){point, point_count, s->is_fine, 0, s->area_per_point * point_count};
        point += point_count;
        if (s->is_split)
            sub_patches[first_subs[slot] + i] = (sub_patch){s->sub[i].visibility_point, row};
    }
}

/* Members of a cluster face the same way within about 30 degrees. */
#define CLUSTER_COSINE 0.85F

/* One work-item a node: finds the first node in its voxel that faces the same way and is visible
 * from it, or else the node itself. */
__kernel void find_representatives(GEOMETRY_ARGS, INPUT(hierarchy_node, patch_nodes),
                                   INPUT(cluster_candidate, candidates), uint count,
                                   OUTPUT(uint, representatives)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {GEOMETRY};
    __global const hierarchy_node *own = patch_nodes + candidates[item].patch;
    uint representative = item, first = candidates[item].first, end = min(item, first + 256);
    for (uint i = first; i < end && representative == item && w.rays < 24; i++) {
        __global const hierarchy_node *other = patch_nodes + candidates[i].patch;
        if (dot(unpack(other->normal), unpack(own->normal)) > CLUSTER_COSINE &&
            sees(&w, unpack(own->visibility_point), unpack(other->visibility_point)))
            representative = i;
    }
    representatives[item] = representative;
    count_rays(&w, item);
}

/* ---- Reflectance ---- */

#define TRIANGLE_SAMPLES 32

/* The mean colour of a triangle's opaque part. */
static inline float3 triangle_color(const world *w, __global const texture_mapping *p, uint seed) {
    float4 sum = 0;
    for (uint i = 0; i < TRIANGLE_SAMPLES; i++) {
        float2 bary = in_triangle((float3)(1, 0, 0), (float3)(0, 1, 0), lattice(i, seed)).xy;
        sum += (float4)(filtered_color(w, p, bary, 1), 1) * (opacity_in(w, p, bary) + 1e-6F);
    }
    return sum.xyz / sum.w;
}

/* The reflectance of the square, `width` metres wide, that a patch's point stands for. A point in a
 * hole, or on a triangle smaller than that square, stands for its triangle. */
static inline float3 point_reflectance(const world *w, surface_point point, float width,
                                       uint seed) {
    __global const triangle_attributes *f = w->attributes + point.side / 2;
    float3 own = unpack(w->materials[f->material].reflectance);
    if (!is_textured(f))
        return own;
    __global const texture_mapping *p = w->mappings + f->mapping;
    float2 bary = barycentrics_of(p, unpack(point.position));
    float relative = relative_width(p, width);
    bool is_typical = relative < M_SQRT1_2_F && opacity_in(w, p, bary) > 0;
    return final_reflectance(own, is_typical ? filtered_color(w, p, bary, relative)
                                             : triangle_color(w, p, seed));
}

static inline float3 diffuse_reflectance(const world *w, __global const surface_point *points,
                                         patch p, float width) {
    float3 sum = 0;
    for (uint i = p.first_point; i < p.first_point + p.point_count; i++)
        sum += point_reflectance(w, points[i], width, i);
    return sum / (float)p.point_count;
}

#define LOBE_SAMPLES 64

/* A link may be reflected, or cross a sheet; see lobes.cl. Those that end on a patch with such
 * lobes therefore bring its two diffuse albedos, over their own probability. */
static inline float3 link_reflectance(const world *w, __global const surface_point *points,
                                      uint count, float width, uint seed) {
    float4 sum = 0;
    for (uint i = 0; i < LOBE_SAMPLES; i++) {
        surface_point point = points[i % count];
        float3 normal = side_normal(w, point.side), specular = 0;
        float3 view = cosine_direction(normal, (float2)((i + 0.5F) / LOBE_SAMPLES, 0));
        bsdf b = lobes_at(w, point.side, unpack(point.position), width, dot(view, normal));
        sample_specular(&b, normal, view, lattice(i, seed), &specular);
        sum += (float4)(b.reflectance + b.transmittance,
                        1 - reflection_probability(&b, specular, false));
    }
    return LESSER(sum.xyz / sum.w, (float3)(MAX_LINK_REFLECTANCE));
}

/* One work-item a patch: its mean reflectance, with the largest colour's as fourth component. */
__kernel void find_reflectance(GEOMETRY_ARGS, INPUT(material, materials), INPUT(patch, patches),
                               INPUT(surface_point, points), uint count,
                               OUTPUT(float4, reflectance)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {GEOMETRY, .materials = materials};
    patch p = patches[item];
    float width = sqrt(p.area / p.point_count);
    bool lobes = false;
    for (uint i = p.first_point; i < p.first_point + p.point_count; i++)
        lobes |= has_lobes(&w, points[i].side / 2);
    float3 mean = lobes ? link_reflectance(&w, points + p.first_point, p.point_count, width, item)
                        : diffuse_reflectance(&w, points, p, width);
    reflectance[item] = (float4)(mean, largest(mean));
}
