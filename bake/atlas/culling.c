/* Hidden face removal. A face is cut into convex cells along all that touches it, as in a BSP tree.
 * A cell borders one space, so its centre decides for it, and no exposed strip is missed.
 *
 * A buried face is removed rather than left black: where two modules meet, the edges of their end
 * faces lie in the visible surface, and a rasteriser draws them as lines. */
#include "bake/atlas/atlas.h"

#include "bake/light/texels.h"
#include "bake/visibility.h"
#include "base/threads.h"
#include "base/union_find.h"
#include "scene/shape/outline.h"
#include "sim/geometry/surroundings.h"

/* ---- The cells of a face ---- */

/* A face is out of sight where another lies within this many ray offsets in front of it. */
#define GAP_RAY_OFFSETS 8

/* A face that takes more cuts or cells than this counts as visible. */
enum { MAX_CUTS = 192, MAX_CELLS = 512 };

/* A face that would leave more pieces than this stays whole. */
enum { MAX_PIECES = 4 };

typedef struct face_cutter {
    const visibility_map *map;
    uint side;
    int walks; /* from each cell */
    vec3 normal;
    double ray_offset;
    convex whole;
    size_t cut_count, cell_count;
    half_space cuts[MAX_CUTS];

    bool keeps_pieces; /* which takes a look at every cell */
    size_t buried_count, piece_count;
    convex pieces[MAX_PIECES]; /* the first of those that are not buried */
} face_cutter;

static visibility visibility_of_centre(const face_cutter *c, const convex *shape) {
    const visibility_map *map = c->map;
    vec3 centre = vec_madd(convex_centre(shape), c->normal, c->ray_offset);
    host_hit above = search_ray(&map->host, centre, c->normal);
    bool is_covered = above.side != NONE && side_is_opaque(map, above.side) &&
                      above.distance < GAP_RAY_OFFSETS * c->ray_offset;
    if (!is_covered && !c->keeps_pieces && map->is_reached[c->side])
        return VISIBLE;
    visibility found = visibility_at(map, centre, c->normal, c->walks);
    return is_covered && found == VISIBLE ? OUT_OF_SIGHT : found;
}

/* Lists the planes of the triangles that stand on a face, and the borders of those that lie over
 * it. Returns false if there are too many. */
static bool find_cuts(face_cutter *c) {
    double gap = GAP_RAY_OFFSETS * c->ray_offset;
    coplanar_slab slab = slab_around(&c->whole, c->ray_offset, 1);
    slab.space.bounds = box_grow(slab.space.bounds, gap);
    slab.space.sides[3] = inset(slab.plane, -gap);
    slab.space.sides[4] = other_half(inset(slab.plane, -COPLANAR_GAP * c->ray_offset));
    volume_search search;
    volume_search_begin(&search, &c->map->host, &slab.space);
    for (uint triangle; (triangle = volume_search_next(&search)) != NONE;) {
        if (c->cut_count + 4 > MAX_CUTS)
            return false;
        convex other;
        mesh_polygon(c->map->host.mesh, triangle, &other);
        half_space plane = convex_plane(&other);
        c->cuts[c->cut_count++] = plane;
        if (fabs(vec_dot(plane.normal, c->normal)) < PARALLEL_COSINE)
            continue;
        for (int edge = 0; edge < 3; edge++)
            c->cuts[c->cut_count++] = convex_border(&other, edge, plane.normal);
    }
    return true;
}

static bool is_cut_by(const face_cutter *c, const convex *shape, half_space cut) {
    return lesser(convex_height(shape, cut), convex_height(shape, other_half(cut))) > c->ray_offset;
}

/* The visibility of a cell's most visible part. A cell without buried parts is one piece. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static visibility visibility_of_cell(face_cutter *c, const convex *shape, size_t next_cut) {
    size_t buried_before = c->buried_count, pieces_before = c->piece_count;
    while (next_cut < c->cut_count && !is_cut_by(c, shape, c->cuts[next_cut]))
        next_cut++;
    visibility most = BURIED;
    if (shape->count == MAX_CORNERS || ++c->cell_count > MAX_CELLS) {
        most = VISIBLE;
    } else if (next_cut == c->cut_count) {
        most = visibility_of_centre(c, shape);
        c->buried_count += most == BURIED;
    } else {
        for (int i = 0; i < 2 && (most != VISIBLE || c->keeps_pieces); i++) {
            convex half = *shape;
            convex_clip(&half, i ? other_half(c->cuts[next_cut]) : c->cuts[next_cut]);
            most = (visibility)min_size(most, visibility_of_cell(c, &half, next_cut + 1));
        }
    }
    if (c->buried_count == buried_before) {
        c->piece_count = pieces_before + 1;
        if (pieces_before < MAX_PIECES)
            c->pieces[pieces_before] = *shape;
    }
    return most;
}

static visibility visibility_of_face(face_cutter *c) {
    if (!c->keeps_pieces && visibility_of_centre(c, &c->whole) == VISIBLE)
        return VISIBLE;
    return find_cuts(c) ? visibility_of_cell(c, &c->whole, 0) : VISIBLE;
}

/* ---- What becomes of a face ---- */

typedef enum face_fate { FACE_KEPT, FACE_TRIMMED, FACE_REMOVED } face_fate;

typedef struct culler {
    lightmap_mesh *mesh;
    bool is_unlit;
    visibility_map map;
    uint *mesh_triangles;
    box3 bounds;        /* of the scene's surfaces and lamps */
    double wall_m;      /* about the most that a wall is thick */
    double walks_per_m; /* of the root of a face's area */
    face_fate *fates;
} culler;

/* The faces share this many walks by the roots of their areas. In a large model, a small face that
 * is in doubt therefore stays, with few texels. */
enum { ALL_WALKS = 1 << 18, MIN_WALKS = 2 };

static void cutter_init(face_cutter *c, const culler *all, const face *f, uint triangle) {
    const mesh *m = all->map.host.mesh;
    double walks = all->walks_per_m * sqrtf(m->triangles[triangle].area_m2);
    *c = (face_cutter){&all->map,
                       2 * triangle + f->back,
                       (int)clamp(walks, MIN_WALKS, MAX_WALKS),
                       face_normal(all->mesh, f),
                       m->attributes[triangle].ray_offset,
                       .whole.count = 3};
    for (int i = 0; i < 3; i++)
        c->whole.corner[i] = mesh_point(m, face_corner(all->mesh, f, i));
}

/* Shading normals within a quarter of a degree of a face's change its light by under 0.5 %. */
#define FLAT_COSINE 0.99999

/* A flat face on the scene's bounds, such as a level's roof or underside, sees only sun and sky. */
static bool has_uniform_light(const culler *all, const face *f, const face_cutter *c) {
    for (int i = 0; i < 3; i++)
        if (box_holds(all->bounds,
                      vec_madd(face_corner(all->mesh, f, i), c->normal, c->ray_offset)) ||
            vec_dot(face_shading_normal(all->mesh, f, f->bary[i]), c->normal) < FLAT_COSINE)
            return false;
    return true;
}

static bool is_large(const culler *all, const convex *shape) {
    return vec_length(box_size(convex_bounds(shape))) > all->wall_m;
}

/* Whether a face is shaped like the end of a wall. Trimming a wide face would leave long
 * T-junctions in view, and trimming a small one would gain nothing. */
static bool is_strip(const culler *all, const convex *shape) {
    return convex_width(shape) < all->wall_m && is_large(all, shape);
}

/* Sets a face's density. Only the skin of a solid, whose back is buried, loses any part. */
static face_fate choose_fate(const culler *all, face *f, uint triangle) {
    static const double densities[] = {
        [VISIBLE] = 1, [OUT_OF_SIGHT] = LOW_DENSITY, [BURIED] = LEAST_DENSITY};
    face_cutter c;
    cutter_init(&c, all, f, triangle);
    c.keeps_pieces = is_strip(all, &c.whole);
    visibility front = visibility_of_face(&c);
    bool is_uniform = !all->is_unlit && has_uniform_light(all, f, &c);
    face_fate fate = front == BURIED ? FACE_REMOVED
                     : c.keeps_pieces && c.buried_count > 0 && c.piece_count <= MAX_PIECES
                         ? FACE_TRIMMED
                         : FACE_KEPT;
    f->density = densities[front];
    if (fate == FACE_KEPT && !is_uniform)
        return fate;
    face back = face_reversed(f);
    cutter_init(&c, all, &back, triangle);
    if (visibility_of_face(&c) != BURIED)
        return FACE_KEPT;
    f->density = is_uniform ? LOW_DENSITY : f->density;
    return fate;
}

static vec3 barycentrics_in(const face *f, const face_cutter *c, vec3 point) {
    const vec3 *t = c->whole.corner;
    double areas[3];
    for (int i = 0; i < 3; i++)
        areas[i] = vec_dot(
            vec_cross(vec_sub(t[(i + 1) % 3], point), vec_sub(t[(i + 2) % 3], point)), c->normal);
    return interpolate(f->bary, vec_scale(vec_load(areas), 1 / (areas[0] + areas[1] + areas[2])));
}

static lambert_status add_pieces(const culler *all, const face *f, lightmap_mesh *to,
                                 lambert_error *error) {
    face_cutter c;
    cutter_init(&c, all, f, all->mesh_triangles[f->triangle]);
    c.keeps_pieces = true;
    visibility_of_face(&c);
    for (const convex *piece = c.pieces; piece < c.pieces + c.piece_count; piece++)
        for (int i = 2; i < piece->count; i++) {
            face part = *f;
            part.region = NONE; /* or the light of a wall's two sides would meet in the atlas */
            for (int k = 0; k < 3; k++)
                part.bary[k] = barycentrics_in(f, &c, piece->corner[k ? i - 2 + k : 0]);
            if (face_has_area(to, &part))
                TRY(APPEND(to->memory, to->faces, to->face_count, error, part));
        }
    return LAMBERT_OK;
}

/* ---- Flat regions, which join modules across T-junctions and rounding errors ---- */

enum { MAX_NEIGHBOURS = 64, TRIANGLES_AT_ONCE = 1 << 14 };

typedef struct neighbour_list {
    uint count, triangles[MAX_NEIGHBOURS];
} neighbour_list;

/* Lists the coplanar triangles that touch a large one but do not overlap it. */
static void find_neighbours(const culler *all, uint triangle, neighbour_list *found) {
    const mesh *m = all->map.host.mesh;
    convex shape;
    mesh_polygon(m, triangle, &shape);
    found->count = 0;
    if (!is_large(all, &shape))
        return;
    double ray_offset = m->attributes[triangle].ray_offset;
    coplanar_slab outer = slab_around(&shape, ray_offset, -1),
                  inner = slab_around(&shape, ray_offset, 1);
    volume_search search;
    volume_search_begin(&search, &all->map.host, &outer.space);
    uint other;
    for (int i = 0; i < MAX_NEIGHBOURS && (other = volume_search_next(&search)) != NONE; i++)
        if (lies_in_slab(m, other, &outer) && !lies_in_slab(m, other, &inner))
            found->triangles[found->count++] = other;
}

static lambert_status find_regions(job *j, const culler *all, lightmap_mesh *lm) {
    const mesh *m = all->map.host.mesh;
    uint32_t *parents; /* by triangle of the scene */
    TRY(ALLOCATE_UNSET(&j->scratch.host, parents, lm->scene->triangle_count, j->error));
    for (uint32_t i = 0; i < lm->scene->triangle_count; i++)
        parents[i] = i;
    neighbour_list *lists;
    TRY(ALLOCATE_UNSET(&j->scratch.host, lists, min_size(m->count, TRIANGLES_AT_ONCE), j->error));
    for (size_t first = 0; first < m->count; first += TRIANGLES_AT_ONCE) {
        size_t count = min_size(m->count - first, TRIANGLES_AT_ONCE);
        IN_PARALLEL(64 * count)
        for (size_t i = 0; i < count; i++)
            find_neighbours(all, (uint)(first + i), &lists[i]);
        for (size_t i = 0; i < count; i++)
            for (size_t k = 0; k < lists[i].count; k++)
                unite(parents, m->triangles[first + i].source,
                      m->triangles[lists[i].triangles[k]].source);
    }
    for (face *f = lm->faces; f < lm->faces + lm->face_count; f++)
        f->region = f->region == NONE ? NONE : find_root(parents, f->triangle);
    return LAMBERT_OK;
}

/* ---- All faces ---- */

static lambert_status culler_init(job *j, const world *w, culler *all) {
    const lightmap_mesh *lm = all->mesh;
    bool *turned;
    TRY(ALLOCATE(&j->scratch.host, turned, w->geometry->mesh.count, j->error));
    TRY(find_mesh_triangles(w, &all->mesh_triangles, &j->scratch.host, j->error));
    for (const face *f = lm->faces; f < lm->faces + lm->face_count; f++)
        if (f->back)
            turned[all->mesh_triangles[f->triangle]] = true;
    TRY(visibility_map_build(j, w, all->is_unlit, turned, &all->map));
    double roots_m = 1e-30;
    for (size_t i = 0; i < w->geometry->mesh.count; i++)
        roots_m += sqrtf(w->geometry->mesh.triangles[i].area_m2);
    all->walks_per_m = ALL_WALKS / roots_m;
    all->bounds = w->scene->outline->bounds;
    for (size_t i = 0; i < w->scene->light_count; i++)
        all->bounds = box_include(all->bounds, w->scene->lights[i].position);
    return ALLOCATE(&j->scratch.host, all->fates, lm->face_count, j->error);
}

/* A face that the solver's mesh omits is kept. */
lambert_status faces_cull(job *j, const world *w, bool is_unlit, lightmap_mesh *lm) {
    culler all = {lm, is_unlit, .wall_m = room_path(w->scene) / 4};
    TRY(culler_init(j, w, &all));
    IN_PARALLEL(256 * lm->face_count)
    for (size_t i = 0; i < lm->face_count; i++) {
        uint triangle = all.mesh_triangles[lm->faces[i].triangle];
        all.fates[i] = triangle == NONE ? FACE_KEPT : choose_fate(&all, &lm->faces[i], triangle);
    }
    lightmap_mesh kept = {lm->scene, .memory = lm->memory};
    for (size_t i = 0; i < lm->face_count; i++)
        if (all.fates[i] == FACE_KEPT)
            TRY(APPEND(kept.memory, kept.faces, kept.face_count, j->error, lm->faces[i]));
        else if (all.fates[i] == FACE_TRIMMED)
            TRY(add_pieces(&all, &lm->faces[i], &kept, j->error));
    if (kept.face_count > 0)
        *lm = kept;
    return find_regions(j, &all, lm);
}
